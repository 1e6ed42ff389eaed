"""The shared artifacts; and LibreOffice and Chromium as judges of what the scanner delivers."""
import gzip
import http.server
import os
import random
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from PIL import Image

from support.program import DATA
from support.scan import assert_clean, scan_each, scan_folder, scan_one, write_files
from support.scan_files import active_html, active_svg, unzipped
from support.scan_tables import FORMULA_CELLS, table, tangles

FULL = bool(os.environ.get("AIRLOCK_FULL"))


def test_public_files_are_delivered_unchanged():
    results = scan_folder(DATA / "artifacts" / "public")
    assert results.pop("pdf/pdflatex-forms.pdf").rules == {"pdf.action"}
    assert len(results) > 60
    assert_clean(results)


def test_generated_files_change_only_in_text_cells_and_scripts():
    def defused(data, encoding="latin-1"):
        return re.sub("(?=@team|- bullet)", "'", data.decode(encoding)).encode(encoding)

    folder = DATA / "artifacts" / "generated"
    results = scan_folder(folder)
    assert results.pop("plotly_cdn.html").rules == {"html.script"}
    assert unzipped(results.pop("bundle.zip").output) == {
        name: defused(data) if name.endswith(".csv") else data
        for name, data in unzipped((folder / "bundle.zip").read_bytes()).items()}
    assert gzip.decompress(results.pop("data.csv.gz").output) == defused(
        gzip.decompress((folder / "data.csv.gz").read_bytes()))
    for name in [name for name in results if re.fullmatch(r"data.*\.[ct]sv", name)]:
        assert results.pop(name).output == defused(
            (folder / name).read_bytes(), "utf-16-le" if "utf16" in name else "latin-1")
    assert_clean(results)


def count_formulas(names, separators):
    subprocess.run(
        ["soffice", f"-env:UserInstallation={Path('profile').absolute().as_uri()}", "--headless",
         f"--infilter=Text - txt - csv (StarCalc):{separators},34,76,1", "--convert-to", "fods",
         "--outdir", separators, *names], check=True, capture_output=True)
    return [(Path(separators) / name).with_suffix(".fods").read_text().count("table:formula")
            for name in names]


@pytest.mark.parametrize("separators", ["44", "59", "9", "44/59/9"])
def test_libreoffice_finds_no_formula_in_a_sanitised_table(separators):
    rows = [[cell, "a", cell] for cell in FORMULA_CELLS]
    generator = random.Random(7)
    originals = [
        "".join(table(rows, delimiter=separator) for separator in ",;\t")
        + 'x,"y;=1+1;"\nx;"y\t=1+1\t"\nx\t"y,=1+1,"\n',
        table(rows).encode("utf-16"), "a".encode("utf-16") + b"\n=1+1\n",
        *("".join(tangles(generator, 3)) for _ in range(300 if FULL else 4))]
    files = {f"{number}.csv": result.output
             for number, result in enumerate(scan_each("csv", originals)) if result.output}
    write_files(".", {"original.csv": originals[0], **files})
    before, *after = count_formulas(["original.csv", *files], separators)
    assert before > 0
    assert [files[name] for name, count in zip(files, after) if count] == []


@pytest.fixture
def site(tmp_path):
    """Serves the test's folder on loopback, and records each path asked for."""
    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            server.paths.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def browse(url, *flags):
    subprocess.run(
        [shutil.which("chromium"), "--headless", "--disable-gpu", "--disable-quic",
         "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--virtual-time-budget=3000",
         f"--user-data-dir={Path('profile').absolute()}", "--window-size=300,300",
         *(["--no-sandbox"] if os.geteuid() == 0 else []), *flags, url],
        check=True, capture_output=True, timeout=200)


def test_chromium_runs_and_loads_nothing_from_a_sanitised_page(site):
    def pages(label, extension, build):
        """Each page reports to a path of its own."""
        count = sum(map(len, build(site.url).values()))
        return [sum(build(f"{site.url}/hit/{label}/{extension}{n}").values(), [])[n]
                for n in range(count)]

    files = {}
    for extension, build in (("html", active_html), ("svg", active_svg)):
        sanitised = scan_each(extension, pages("after", extension, build))
        for n, (original, result) in enumerate(zip(pages("before", extension, build), sanitised)):
            files |= {f"before{n}.{extension}": original, f"after{n}.{extension}": result.output}
    write_files(".",
                {**files, "index.html": "".join(f"<iframe src={name}></iframe>" for name in files)})
    browse(f"{site.url}/index.html", "--dump-dom")
    assert {f"/{name}" for name in files} <= set(site.paths)
    assert len({path for path in site.paths if path.startswith("/hit/before/")}) > 25
    assert [path for path in site.paths if path.startswith("/hit/after/")] == []


def test_chromium_draws_an_isolated_page_which_cannot_use_the_network(site):
    hit = f"{site.url}/hit"
    page = (f"<body><img src={hit}><script src={hit}></script><script>fetch('{hit}');"
            f"navigator.sendBeacon('{hit}');window.open('{hit}');"
            "document.body.style.background='rgb(0,128,0)'</script>")
    leaving = f"<script>try{{top.location='{hit}'}}catch{{}};location='{hit}'</script>"
    policy = {"artifacts": {"html": "isolate"}}
    write_files(".", {"a.html": scan_one("a.html", page, policy=policy).output,
                      "b.html": scan_one("b.html", leaving, policy=policy).output,
                      "index.html": "<iframe src=a.html></iframe><iframe src=b.html></iframe>"})
    browse(f"{site.url}/index.html", "--screenshot=page.png")
    with Image.open("page.png") as picture:
        assert picture.convert("RGB").getpixel((100, 80)) == (0, 128, 0)
    assert "/b.html" in site.paths and "/hit" not in site.paths
