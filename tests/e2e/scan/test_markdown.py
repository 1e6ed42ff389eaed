import random
import re

from markdown_it import MarkdownIt

from support.scan import assert_all_clean, scan_each

URL = "http://remote.invalid/a.png"
SCRIPT = "<script>run()</script>"


def is_active(text):
    """Whether a real renderer, with HTML allowed, makes a page that runs or loads something."""
    renderer = MarkdownIt("commonmark").enable("table")
    renderer.validateLink = lambda url: True
    return re.search(r'<script|<img[^<>]*src="?(http|//)|<a href="javascript',
                     renderer.render(text))


def test_ordinary_markdown_passes():
    assert_all_clean("md", [
        f"# Title\n\n```html\n{SCRIPT}\n\n![a]({URL})\n```\n", f"~~~\n```\n{SCRIPT}\n~~~\n",
        f"Use `{SCRIPT}` or ``a`{SCRIPT}``.", f"Text\n\n    {SCRIPT}\n",
        f"1. Step\n   ```\n   {SCRIPT}\n   ```\n2. Next\n\n   ```\n   {SCRIPT}\n   ```\n",
        f"> ```\n> {SCRIPT}\n> ```\n", f"```\r\n{SCRIPT}\r\n```\r\n",
        f"# Title\n```\n{SCRIPT}\n```\n", f"| a | b |\n|---|---|\n| `{SCRIPT}` | <NA> |\n",
        f"<details>\n<summary>Code</summary>\n\n```\n{SCRIPT}\n```\n\n</details>\n",
        f"![Mean [mg/dL]](plots/a.png 'title') [source]({URL}) <{URL}> <a@example.org>",
        f"![a][1] [b][2]\n\n[1]: a.png\n[2]: {URL}\n[^3]: Note: text\n",
        "p<0.05, a <b and c> d, x<y, List<int>, H<sub>2</sub>O<br>", '<img src="a.png" width=9>',
        "![a](data:image/png;base64,AAAA)", "<style>\ntd{color:red}\n</style>\n"])


def test_only_the_unsafe_part_is_edited():
    edits = {
        f"a ![chart]({URL} 'x') b": "a [chart] b",
        f"![a][Ref]\n\n[ref]: {URL}": f"[a][Ref]\n\n[ref]: {URL}",
        f"a\n\n{SCRIPT}\n\nb": "a\n\n\n\nb",
        f'a <img src="{URL}"> b': "a  b",
        "the <script> tag": "the &lt;script> tag",
        "[a](javascript:run(1)) b": "[a](#) b",
        "[a]: <JavaScript&colon;run()>": "[a]: <#>",
        "<javascript:run()>": "&lt;javascript:run()>",
    }
    results = scan_each("md", list(edits))
    assert [result.output.decode() for result in results] == list(edits.values())
    assert results[2].places == ["line 3"]


def test_disguised_addresses_and_labels_are_seen_through():
    texts = [
        "[a](&#x6A;avascript:run())", "[a](&#106avascript:run())", "[a](&#160;javascript:run())",
        "[a](\u00a0javascript:run())", f"![É a]\n\n[é  A]: {URL}", f"![a\\]b]\n\n[a\\]b]: {URL}",
        f"![a\\[b]({URL})", f"![a [b](c) d]({URL})", f"![a]({URL} b", f"<img src={URL} ",
        "<script ",
        f"a <style>b{{c:url({URL})}}</style>", "![a](data:image/svg+xml,%3Cscript%3E)"]
    assert {text: result.verdict for text, result in zip(texts, scan_each("md", texts))} == {
        text: "sanitized" for text in texts}
    assert b"script" not in scan_each("md", [f"é\n\n{SCRIPT}".encode("utf-16")])[0].output


def test_what_only_looks_like_code_is_judged():
    texts = [f"<div>\n```\n{SCRIPT}\n```", f"- a\n  ```\n{SCRIPT}", f"a\n    {SCRIPT}",
             f"\\`{SCRIPT}`", f"`a\n`{SCRIPT}`", f"| a | b |\n|-|-|\n| `a | {SCRIPT}` |",
             f'a <b title="`">{SCRIPT}`', f"[a](`){SCRIPT}`", f"- a\n\n    {SCRIPT}",
             f"> <img\n> src={URL}>", f"![a `]` b]({URL})", f"![a](\n{URL})",
             f"![a](h&#116;tp\\:{URL[5:]})", f"<scr{SCRIPT}ipt>", f"```\r```\r{SCRIPT}"]
    for text, result in zip(texts, scan_each("md", texts)):
        assert is_active(text), text
        assert not is_active(result.output.decode()), text


def test_a_renderer_finds_nothing_active_in_any_sanitised_tangle():
    pieces = ["\n", "\n", "\n", "\n\n", "```", "~~~", "`", " ", "  ", "    ", "\t", "> ", "- ",
              "1. ",
              "a", "!", "[", "]", "(", ")", "<div>", "<pre>", "</pre>", "<!--", "-->", "\\", "|",
              '"',
              SCRIPT, SCRIPT, f"![a]({URL})", "![a]", f"[a]: {URL}", f"<img src={URL}>"]
    generator = random.Random(3)
    texts = ["".join(generator.choices(pieces, k=generator.randint(3, 16))) for _ in range(600)]
    assert [text for text, result in zip(texts, scan_each("md", texts))
            if result.output and is_active(result.output.decode())] == []
