"""The scanner: a large CSV against Python and xsv, its memory, and the cost of one small file."""
import random
import shutil
import sys
import tempfile
from pathlib import Path

from bench.measure import command, conda_program, medians, peak_megabytes, report
from support.program import AIRLOCK

PYTHON_ESCAPE = """
import csv, sys
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as target:
    csv.writer(target).writerows(
        ["'" + cell if cell.startswith(("=", "+", "-", "@")) else cell for cell in row]
        for row in csv.reader(source))
"""


def write_results(path, megabytes, notes):
    """Lab results, with negative numbers, dates and quoted text."""
    generator = random.Random(1)
    block = "".join(
        f"P{row:07},2024-{row % 12 + 1:02}-{row % 28 + 1:02},"
        f"{generator.choice(['sodium', 'creatinine', 'glucose'])},{generator.gauss(0, 5):.3f},"
        f"{generator.gauss(0, 1):.6f},mmol/L,{generator.choice(notes)}\n" for row in range(20000))
    with open(path, "w") as file:
        for _ in range(round(megabytes * 1e6 / len(block))):
            file.write(block)


def compare(folder, label, notes):
    source, out = folder / "results.csv", folder / "out"
    write_results(source, 50, notes)

    def clear():
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()

    peers = [command(AIRLOCK, "scan", source, "--out", out),
             command(conda_program("xsv"), "fmt", source, "-o", out / "a.csv"),
             command(sys.executable, "-c", PYTHON_ESCAPE, source, out / "a.csv")]
    ours, xsv, python = medians([step for peer in peers for step in (clear, peer)], 5)[1::2]
    report(f"50 MB CSV, {label}: scanned, hashed and written", source.stat().st_size / 1e6 / ours,
           "MB/s")
    report("  times as fast as Python's csv with an escape", python / ours, "x", at_least=15)
    report("  times as fast as xsv fmt", xsv / ours, "x", at_least=1)


def main():
    notes = ["ok", "see note", '"Smith, J"']
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare(folder, "clean", notes)
        compare(folder, "a formula in 1% of rows", notes * 33 + ["=1+1"])
        write_results(folder / "large.csv", 500, notes * 33 + ["=1+1"])
        report("peak memory on a 500 MB CSV",
               peak_megabytes(AIRLOCK, "scan", folder / "large.csv", "--out", folder / "large"),
               "MB", at_most=32)
        (folder / "small.csv").write_text("a,b\n1,-2\n")
        small, = medians([command(AIRLOCK, "scan", folder / "small.csv")], 100)
        report("one small CSV, whole process", small * 1e3, "ms")
