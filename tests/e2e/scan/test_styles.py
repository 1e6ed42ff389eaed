"""CSS and addresses, read as a browser reads them."""
import base64

from support.scan import assert_all_clean, scan_each
from support.scan_files import svg

URL = "http://remote.invalid/a"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def test_ordinary_css_passes():
    assert_all_clean("css", [
        f"/* url({URL}) */ a{{top:calc(1px / 2)}}", f"a{{content:'url({URL})\\''}}",
        f"@namespace url({URL}); @media print{{é{{top:0}}}}", "a{--" + "b" * 40 + ":\\e9}",
        "a{background:url( 'a.png' )}", "a{content:'open", "a\\\n{behavior-like:0} behavior{}",
        "@font-face{src:url(data:application/font-woff;base64,AA==),url(data:font/ttf,a),"
        "url(data:application/octet-stream;base64,AA==)}"])


def test_css_that_loads_or_runs_is_blocked():
    sheets = [
        f"a{{b:\\000075rl({URL})}}", f"a{{b:\\75\r\nrl({URL})}}", f"a{{b:u\\rl({URL})}}",
        f"a{{b:url({URL}) url({URL})}}", f"a{{}}@namespace url({URL});", "a{b:url(a/*)}",
        f"a{{content:'open\nb:url({URL})}}", f"a{{b:image-set((a) '{URL}'", "@import 'a.css'",
        "a{b:expression(1)}", "a{behavior:b}", "a{content:'é\\'}", "a{content:'\x1b'}",
        "a{b:url(data:application/pdf,a)}", "a{b:url(data:text/html,a)}"]
    assert {sheet: result.rules for sheet, result in zip(sheets, scan_each("css", sheets))} == {
        sheet: {"content.active"} for sheet in sheets}


def test_local_and_inert_markup_passes():
    assert_all_clean("html", [
        "<link rel=icon href=a.png><link rel='shortcut icon' href=a.png>",
        f"<p data-source='{URL}' aria-label='{URL}'>", "<img srcset='a.png, b.png 2x,'>",
        f"<img src='data:image/svg+xml;base64,{encoded(svg(''))}'>",
        "<img src='data:image/svg+xml,%3Csvg\n%20xmlns=%22http://www.w3.org/2000/svg%22/%3E'>",
        "<svg><animate attributeName=opacity to=1 /></svg>"])


def test_markup_that_reaches_elsewhere_is_sanitised():
    pages = [
        f"<link rel=icon href={URL}>", "<link rel=stylesheet href=a.txt>", "<meta charset=utf-7>",
        "<link rel=stylesheet href='a?.css'>", f"<img srcset='a.png, {URL} 2x'>",
        f"<img src='data:image/svg+xml;base64,{encoded(svg('<script/>'))}'>",
        "<img src='data:image/svg+xml;base64,!'>", "<img src='data:image/svg+xml,%zz%3z'>",
        "<img src='data:image/a+xml,a'>", f"<p unknown='{URL}'>"]
    assert {page: result.verdict for page, result in zip(pages, scan_each("html", pages))} == {
        page: "sanitized" for page in pages}


def test_markup_that_browsers_read_differently_is_sanitised():
    pages = ["<!--[if IE]><script></script><![endif]-->",
             "<svg><style>a{}<!-- b --></style></svg>",
             "<svg><style>a{}<g/></style></svg>", "<p>\x1b(B", "<p>\x1b$B",
             "<a href='" + "a" * 40 + ":b'>"]
    pictures = [svg(f"<g xml:base='{URL}'/>"), svg("<g xmlns='' onload='1'/>"),
                svg("<style><g/></style>"), svg("", "<!DOCTYPE svg SYSTEM 'a.dtd'>"),
                svg("<include xmlns='http://www.w3.org/2001/XInclude'/>")]
    results = scan_each("html", pages) + scan_each("svg", pictures)
    assert {text: result.verdict for text, result in zip(pages + pictures, results)} == {
        text: "sanitized" for text in pages + pictures}
