"""Each command on a usual input and on ten times as much. The gate's own is in bench_gate.py."""
import json
import tempfile
from pathlib import Path

from bench.measure import command, medians, peak_megabytes, report
from support.program import AIRLOCK
from support.scan import write_files
from support.scan_files import office, zipped

# Ten is linear. The rest is room for noise, and for caches that the larger input outgrows.
LINEAR = 15
WRITER = "for n in range({}): open(f'{{n}}.txt', 'w').write('a' * 1000)"


def scan(name, make):
    return lambda n: ({name: make(n)}, ["scan", name, "--fail-on", "flag"])


def request(n):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "run",
                       "params": {"code": "len(x)", "vars": {"x": [{"a": 1.5}] * n}}}) + "\n"


# What grows, its usual count, and a function from a count to the files and the arguments.
CASES = [
    ("scan, CSV rows", 100_000, scan("a.csv", lambda n: 'a,-1.5,"b, c"\n' * n)),
    ("scan, HTML rows", 10_000, scan("a.html", lambda n: "<table>" + "<tr><td>a<td>1" * n)),
    ("scan, SVG paths", 10_000, scan("a.svg", lambda n: (
        '<svg xmlns="http://www.w3.org/2000/svg">' + '<path d="M0 0L1 1"/>' * n + "</svg>"))),
    ("scan, Markdown links", 10_000, scan("a.md", lambda n: "[a](b.md) `c` *d*\n\n" * n)),
    ("scan, JSON records", 100_000, scan("a.json", lambda n: json.dumps([{"a": 1.5}] * n))),
    ("scan, workbook formulas", 10_000, scan("a.xlsx", lambda n: office(
        {"xl/worksheets/a.xml": "<worksheet>" + "".join(
            f'<c r="A{row}"><f>SUM(B{row})</f></c>' for row in range(n)) + "</worksheet>"}))),
    ("scan, zip members", 1000, scan("a.zip", lambda n: zipped(
        {f"{member}.txt": "a" for member in range(n)}))),
    ("scan, files", 500, lambda n: ({f"in/{file}.txt": "a" for file in range(n)}, ["scan", "in"])),
    ("calc, CSV rows", 100_000, lambda n: (
        {"a.csv": "weight,height\n" + "70,175\n" * n}, ["calc", "--formula=bmi", "--csv=a.csv"])),
    ("calc, lines of code", 2000, lambda n: (
        {"a.py": "".join(f"v{line} = {line} * 1.5\n" for line in range(n))},
        ["calc", "--file=a.py"])),
    ("run, records in --var", 100_000, lambda n: (
        {"x.json": json.dumps([{"a": 1.5}] * n)}, ["run", "-c", "len(x)", "--var=x=@x.json"])),
    ("run, input files", 500, lambda n: (
        {f"in/{file}.txt": "a" for file in range(n)}, ["run", "-c", "1", "--input=in"])),
    ("run, artifacts", 100, lambda n: ({}, ["run", "-c", WRITER.format(n)])),
    ("serve, records in a request", 100_000, lambda n: ({"stdin": request(n)}, ["serve"])),
]


def measure(files, arguments):
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder, {"stdin": "", **files})
        argv = ["env", "-C", folder, AIRLOCK, *arguments]
        stdin = Path(folder) / "stdin"
        return medians([command(*argv, stdin=stdin)], 5)[0], peak_megabytes(*argv, stdin=stdin)


def main():
    for what, usual, make in CASES:
        small, large = (measure(*make(count)) for count in (usual, 10 * usual))
        report(f"{what}: time, ten times as many", large[0] / small[0], "x", at_most=LINEAR)
        report(f"{what}: memory, ten times as many", large[1] / small[1], "x", at_most=LINEAR)
