"""Runs code with the gate out of the way, to test the executor."""
import json
import tempfile
import textwrap

import pytest

from support.program import airlock

both_levels = pytest.mark.parametrize("level", ["full", "landlock"])
# For a module whose runs should also go through the server.
cold_and_warm = pytest.mark.usefixtures("each_temperature")
is_warm = False


def run(code, *options, level="full", **keywords):
    code = textwrap.dedent(code).lstrip("\n")
    options = ["--json", "--policy", "audit", "--isolation", level, *options]
    if is_warm:
        request = {"jsonrpc": "2.0", "id": 1, "method": "run", "params": {"code": code}}
        answer = airlock("serve", "--pool", 1, *options, stdin=json.dumps(request), **keywords).json
        # A server that fails to start prints the failure itself.
        return answer.get("result") or answer["error"].get("data", answer)
    with tempfile.TemporaryDirectory() as out:
        return airlock("run", "--out", out, *options, "-", stdin=code, **keywords).json


def value(code, *options, **keywords):
    result = run(code, *options, **keywords)
    assert result["status"] == "ok", (result["error"], result.get("stderr"))
    return result["value"]["json"]


def artifacts(result):
    return sorted(artifact["path"] for artifact in result["artifacts"])
