"""Models' replies and notebook habits."""
import pytest

from support.syntax import read


@pytest.mark.parametrize("reply, code", [
    ("a = 1", "a = 1"),
    ("Here's it:\n```python\na\n```\nDone.", "\n\na\n"),
    ("```\na\n```\ntext\n~~~ Py3 title\nb\n~~~", "\na\n\n\n\nb\n"),
    ("```bash\npip install x\n```\n```{python}\na\n```", "\n\n\n\na\n"),
    ("```text\n<code>x</code>\n```\n```py\na\n```", "\n\n\n\na\n"),
    ("1. Run:\n   ```python\n   if a:\n       b\n   ```", "\n\nif a:\n    b\n"),
    ("- ```python\n  a\n  ```", "\na\n"),
    ("> ```python\n> if a:\n>     b\n> ```", "\nif a:\n    b\n"),
    ("```python\n    a\n\n    b\n```", "\na\n\nb\n"),
    ("Sure: ```python\na\n```", "\na\n"),
    ("```python\r\na\r\n```\r\n", "\na\n"),
    ("```python\na\nb", "\na\nb\n"),
    ("```python\na```", "\na\n"),
    ("```python\na\n```\n```", "\na\n"),
    ("````python\n'''\n```\n'''\n````", "\n'''\n```\n'''\n"),
    ("```\nif a:\n    '''\n    ```\n    '''\n```", "\nif a:\n    '''\n    ```\n    '''\n"),
    ("Thought.\n<code>\na\n</code>\nMore.", "\n\na\n"),
    ("Run <code>a</code> and <code class=\"x\">b</code>.\n\n<code>c", "a\nb\nc\n"),
    ("<code>\n```python\na\n```\n</code>", "\n\na\n"),
    ("Use `<code>` tags.\n```python\na\n```", "\n\na\n"),
    ("a\n</code>", "a\n"), ("a\n<code>", "a\n"), ("a\n```\n", "a\n"),
    ("a = '<code>b</code>'", "a = '<code>b</code>'"),
    ("f('''\n```\nb\n```\n''')", "f('''\n```\nb\n```\n''')"),
    ("# Use <code>a</code>", "a\n"),
    ("```python\n```", ""),
])
def test_the_code_of_a_reply(reply, code):
    reading = read(reply, "mc")
    assert (reading.status, reading.code) == ("ok", code)


@pytest.mark.parametrize("reply, place", [
    ("é\n\n1. x\n   ```python\n   é = f(x)\n   ```", "@5:8-5:12"),
    ("Très <code>a</code>, <code> f()</code>", "@1:29-1:32"),
])
def test_locations_count_in_the_reply(reply, place):
    assert place in read(reply, "m").tree


@pytest.mark.parametrize("reply, line", [
    ("I cannot do that.", 1), ("Run:\n```sh\nls\n```", 2), ("x\n```python\n\nif a\n```", 4),
])
def test_a_reply_without_valid_python_is_refused(reply, line):
    reading = read(reply, "m")
    assert (reading.status, reading.line) == ("invalid", line)


def test_fences_are_no_code_unless_asked_for():
    assert "markdown" in read("```python\na\n```").hint


@pytest.mark.parametrize("magic", [
    "%matplotlib inline", "  %matplotlib inline  # shows (all) plots", "%load_ext autoreload",
    "%config InlineBackend.figure_format = 'retina'", "%%time",
])
def test_harmless_magics_become_blank(magic):
    assert read(f"a\n{magic}\nb", "c").code == f"a\n{' ' * len(magic)}\nb"


@pytest.mark.parametrize("source", ["'''\n%matplotlib inline\n!ls\n'''", "(a\n%matplotlib)",
                                    "a \\\n%matplotlib", "(a\n!= b)"])
def test_what_only_looks_like_a_magic_stays(source):
    assert read(source, "c").code == source


@pytest.mark.parametrize("line, hint", [
    ("!pip install x", "install"), ("%pip install x", "install"), ("  !ls", "in Python"),
    ("%%bash", "in Python"), ("%run x.py", "in Python"), ("%timeit f()", "perf_counter"),
    ("%load_ext other", "Remove"), ("%config A.b = f()", "Remove"), ("%matplotlib {x}", "Remove"),
    ("%config A.b = '#'; f()", "Remove"),
])
def test_other_notebook_lines_are_refused(line, hint):
    reading = read(f"a\n{line}")
    assert (reading.status, reading.line) == ("shell", 2) and hint in reading.hint
