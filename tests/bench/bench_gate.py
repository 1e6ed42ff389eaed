"""`airlock check` beside ruff, Bandit and the bare tree-sitter parse."""
import os
import tempfile
from pathlib import Path

from bench.measure import command, conda_program, medians, peak_megabytes, report
from support.program import AIRLOCK, BUILD, DATA, read_jsonl

FUNCTION = '''
def summarise_{n}(path, analyte="creatinine", limit=110.0):
    """Each ward's mean, and the patients above the limit."""
    labs = pd.read_csv(path, parse_dates=["taken"])
    rows = labs[(labs["analyte"] == analyte) & labs["value"].notna()]
    means = rows.groupby("ward")["value"].agg(["mean", "count"]).round(1)
    high = sorted({{row.patient for row in rows.itertuples() if row.value > limit}})
    for ward, mean in means["mean"].items():
        print(f"{{ward:<12}} {{mean:6.1f}} ({{math.log(mean):.2f}})")
    with open(os.path.join("out", "high.json"), "w") as file:
        json.dump({{"limit": limit, "patients": high}}, file, indent=2)
    return means
'''
IMPORTS = "import json\nimport math\nimport os\nimport pandas as pd\n"
FUNCTION_LINES = FUNCTION.count("\n")


def write_script(path, functions):
    path.write_text(IMPORTS + "".join(FUNCTION.format(n=n) for n in range(functions)))
    return path


def check(*paths):
    return command(AIRLOCK, "check", *paths, ok=(0, 1, 3))


def ruff(*paths):
    return command(conda_program("ruff"), "check", "--select", "S", "--no-cache", "--isolated",
                   *paths, ok=(0, 1))


def one_script(folder):
    script = write_script(folder / "job.py", 40 // FUNCTION_LINES)
    ours, ruffs = medians([check(script), ruff(script)], 100)
    bandits, = medians([command(conda_program("bandit"), "-q", script, ok=(0, 1))], 10)
    report("40 lines, whole process: airlock", ours * 1e3, "ms")
    report("ruff check --select S, over airlock", ruffs / ours, "x", at_least=4)
    report("Bandit, over airlock", bandits / ours, "x", at_least=50)
    report("40 lines: peak memory", peak_megabytes(AIRLOCK, "check", script), "MB", at_most=10)


def write_corpus(folder):
    """The public programs that compile, or made-up ones where those are not at hand."""
    folder.mkdir()
    if not (DATA / "programs").is_dir():
        return [write_script(folder / f"{n}.py", 3) for n in range(1000)]
    rows = [row for name in ("humaneval", "mbpp", "ds1000")
            for row in read_jsonl(f"programs/{name}.jsonl") if row.get("compiles", True)]
    for n, row in enumerate(rows):
        (folder / f"{n}.py").write_text(row["code"], encoding="utf-8")
    return list(folder.iterdir())


def in_bulk(folder):
    files = write_corpus(folder)
    runs = [check(folder), ruff(folder), command(BUILD / "tests/drivers/bare_parse", *files)]
    ours, ruffs = medians(runs[:2], 5)
    report(f"{len(files)} files, all cores: airlock", ours * 1e3, "ms")
    report("all cores: airlock, over ruff", ours / ruffs, "x")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    ours, ruffs, bare = medians(runs, 5)
    os.sched_setaffinity(0, cores)
    report("one core: airlock, over ruff", ours / ruffs, "x")
    report("one core: airlock, over the bare tree-sitter parse", ours / bare, "x", at_most=1.5)


def growth(folder):
    scripts = [write_script(folder / f"{size}.py", size // len(FUNCTION))
               for size in (100_000, 1_000_000)]
    small, large = medians([check(script) for script in scripts], 5)
    report("1 MB of source", large * 1e3, "ms")
    report("time, 1 MB over 100 KB", large / small, "x", at_most=12)
    small, large = (peak_megabytes(AIRLOCK, "check", script) for script in scripts)
    report("1 MB of source: peak memory", large, "MB")
    report("memory, 1 MB over 100 KB", large / small, "x", at_most=12)


def main():
    with tempfile.TemporaryDirectory() as name:
        one_script(Path(name))
        in_bulk(Path(name) / "bulk")
        growth(Path(name))
