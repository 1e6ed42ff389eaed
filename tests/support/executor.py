"""Runs code with the gate out of the way, to test the executor."""
import tempfile
import textwrap

import pytest

from support.program import airlock

both_levels = pytest.mark.parametrize("level", ["full", "landlock"])


def run(code, *options, level="full", **keywords):
    with tempfile.TemporaryDirectory() as out:
        return airlock("run", "--json", "--policy", "audit", "--isolation", level, "--out", out,
                       *options, "-", stdin=textwrap.dedent(code).lstrip("\n"), **keywords).json


def value(code, *options, **keywords):
    result = run(code, *options, **keywords)
    assert result["status"] == "ok", (result["error"], result.get("stderr"))
    return result["value"]["json"]


def artifacts(result):
    return sorted(artifact["path"] for artifact in result["artifacts"])
