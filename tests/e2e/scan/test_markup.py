import base64
import html
import re
import xml.etree.ElementTree as ElementTree

import pytest

from support.scan import assert_all_clean, assert_verdicts, scan_each, scan_one
from support.scan_files import active_html, active_svg, png, svg

HOST = "http://remote.invalid"
PIXEL = "data:image/png;base64," + base64.b64encode(png()).decode()
ISOLATE = {"artifacts": {"html": "isolate"}}


@pytest.mark.parametrize("rule", active_html(HOST))
def test_active_html_is_removed(rule):
    pages = ["<p>kept</p>" + payload for payload in active_html(HOST)[rule]]
    for page, result in zip(pages, scan_each("html", pages)):
        assert result.verdict == "sanitized" and rule in result.rules, (page, result.findings)
        assert b"<p>kept</p>" in result.output
        assert not re.search(rb"<script|<[^<>]*(\son\w+=|src=.http|javascript)", result.output)


@pytest.mark.parametrize("rule", active_svg(HOST))
def test_active_svg_is_removed(rule):
    pictures = active_svg(HOST)[rule]
    for picture, result in zip(pictures, scan_each("svg", pictures)):
        assert result.verdict == "sanitized" and rule in result.rules, (picture, result.findings)
        assert "kept" in ElementTree.fromstring(result.output).itertext()
        assert not re.search(rb"script|remote\.invalid|onload", result.output)


def test_ordinary_html_passes():
    assert_all_clean("html", [
        f'<!DOCTYPE html><meta charset=utf-8><img src="{PIXEL}"><img src="plots/a.png" alt="a<b>">',
        '<a href="https://example.org/?a=1&b=2" target=_blank>x</a><a href="mailto:a@b.c">y</a>',
        "<p>javascript: onclick=1 &lt;script&gt; 1 < 2</p><!-- <script>old()</script> -->",
        '<table border=1><tr><th halign="left"><NA><td><class \'int\'></table>',
        '<html lang=en><body class=a></body></html><html lang=en><body class=a>',
        f'<style><!-- a>b{{content:"url(http://x)";background:url({PIXEL})}} --></style>',
        '<link rel=stylesheet href=style.css><input type=checkbox id=a><label for=a>x</label>',
        '<svg><use href="#a" clip-path="url(#b)"/></svg><math><mi>x</mi></math>',
        "<p>é</p>".encode("utf-16"), "<p>é</p>".encode("cp1252")])


def test_a_sanitised_page_keeps_its_look_and_its_encoding():
    page = ('<!DOCTYPE html>\n<html><head><meta charset="{0}"><style>a>b{{top:0}}</style></head>'
            '<body><pre>\n\nü&nbsp;&#26481;&lt;</pre><p class="a" style="color:red;background:{1}">'
            '<br></p><svg viewBox="0 0 1 1"><use xlink:href="#a"></use></svg></body></html>')
    for encoding in ("utf-8", "cp1252"):
        result = scan_one("a.html", page.format(encoding, f"url({HOST})").encode(encoding))
        assert result.output == page.format(encoding, "none").encode(encoding)
    wide = scan_one("a.html", "ü<script>1</script>".encode("utf-16"))
    assert "ü" in wide.output.decode("utf-8-sig")


def test_isolate_keeps_the_page_inside_a_sandboxed_frame():
    page = '<p title="&amp;">é</p><script>draw()</script>'
    assert "html: isolate" in scan_one("a.html", page).findings[0]["hint"]
    wrapper = scan_one("a.html", page, policy=ISOLATE).output.decode()
    assert "default-src 'none'" in wrapper and 'sandbox="allow-scripts"' in wrapper
    assert html.unescape(re.search('srcdoc="([^"]*)"', wrapper)[1]) == page
    static, forged = scan_each("html", ["<p>x", wrapper.replace("draw()", '" onload="1')],
                               policy=ISOLATE)
    assert (static.verdict, forged.verdict) == ("clean", "sanitized")


def test_depth_is_bounded():
    for extension, nest in (("html", lambda depth: "<div>" * (depth - 2) + "x"),
                            ("svg", lambda depth: svg("<g>" * (depth - 1) + "</g>" * (depth - 1)))):
        under, over = scan_each(extension, [nest(512), nest(513)])
        assert (under.verdict, over.rules) == ("clean", {f"{extension}.corrupt"})


def test_what_cannot_be_read_or_rewritten_is_blocked():
    laughs = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
    assert_verdicts("blocked", {
        "cut.svg": (svg("")[:-3], "svg.corrupt"),
        "bomb.svg": (svg("&a9;", f'<!DOCTYPE svg [<!ENTITY a0 "{"x" * 99}">{laughs}]>'),
                     "svg.corrupt"),
        "other.svg": ("<html/>", "file.mismatch"),
        "unmarked.html": ("<p>text</p>".encode("utf-16-le"), "file.mismatch"),
        "page.xml": ('<a><script xmlns="http://www.w3.org/1999/xhtml"/></a>', "content.active"),
        "picture.xml": (svg('<g onclick="1"/>'), "content.active"),
        "entity.xml": ('<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]><a>&b;</a>', "content.active"),
        "styled.xml": ('<?xml-stylesheet href="a.xml"?><a/>', "content.active"),
        "cut.xml": ("<a>", "content.corrupt"),
        "a.css": (f"@import url({HOST});", "content.active"),
    })


def test_ordinary_xml_passes():
    assert_all_clean("xml", [
        '<a><script onset="1">x</script><link href="http://example.org"/></a>',
        '<Patient><div xmlns="http://www.w3.org/1999/xhtml"><p>Note</p></div></Patient>',
        '<?xml version="1.0" encoding="windows-1252"?><a>é</a>'.encode("cp1252"),
        "<?xml version='1.0' encoding='utf8'?><a>é</a>",
        '<?xml version="1.0" encoding="utf-16"?><a>é</a>'.encode("utf-16")])
