"""Public programs behave in the sandbox as they do on a bare interpreter."""
import os
import subprocess

import pytest

from support.program import PYTHON, airlock, read_jsonl

SHARDS = 4
# One DS-1000 program in this many is run, since each imports a second's worth of libraries.
DS1000_STEP = 1 if os.environ.get("AIRLOCK_FULL") else 97
# The control has no network, no view of other processes, and only its own folder to write in.
BARE = ("bwrap --unshare-all --die-with-parent --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp "
        "--chdir /tmp --clearenv --setenv HOME /tmp --setenv MPLBACKEND agg").split()


def run_confined(code):
    return airlock("run", "--json", "--policy", "audit", "--timeout", "100s", "-", stdin=code).json


def passes_bare(code):
    return subprocess.run(["timeout", "100", *BARE, PYTHON, "-"], input=code.encode(),
                          capture_output=True).returncode == 0


def exercises():
    return read_jsonl("programs/humaneval.jsonl") + read_jsonl("programs/mbpp.jsonl")


@pytest.mark.parametrize("shard", range(SHARDS))
def test_humaneval_and_mbpp_end_ok(shard):
    results = {row["id"]: run_confined(row["code"]) for row in exercises()[shard::SHARDS]}
    assert len(results) >= (164 + 974) // SHARDS
    assert {name: run["error"] for name, run in results.items() if run["status"] != "ok"} == {}


def test_the_default_policy_rejects_only_the_exercise_that_calls_eval(tmp_path):
    for number, row in enumerate(exercises()):
        (tmp_path / f"{number}.py").write_text(row["code"], encoding="utf-8")
    reports = airlock("check", "--json", tmp_path).lines
    assert len(reports) == 164 + 974
    rejected = [[found["rule"] for found in report["findings"] if found["action"] == "reject"]
                for report in reports if report["verdict"] == "reject"]
    assert rejected == [["eval.builtin"]]


@pytest.mark.timeout(0)
@pytest.mark.parametrize("shard", range(SHARDS))
def test_what_passes_bare_in_ds1000_passes_confined(shard):
    assert passes_bare("import pandas") and not passes_bare("assert False")
    rows = read_jsonl("programs/ds1000.jsonl")[::DS1000_STEP][shard::SHARDS]
    results = [(row, run_confined(row["code"])) for row in rows]
    failed = [(row, found) for row, found in results if found["status"] != "ok"]
    assert len(failed) < len(rows)
    assert {row["id"]: found["error"] for row, found in failed if passes_bare(row["code"])} == {}
