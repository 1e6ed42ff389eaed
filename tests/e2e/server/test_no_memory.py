"""Whichever allocation fails, each request gets one answer: the usual one, or InternalError."""
import json
import os

import pytest

from support.program import BUILD, SANITIZED, airlock

ATTEMPTS = 10 ** 6 if os.environ.get("AIRLOCK_FULL") else 12
FILES = [{"path": "a.txt", "base64": "aGk="}, {"path": "b.txt", "text": "b"}]
CONVERSATIONS = {
    "serve": [("run", {"code": "open('a.txt').read() * n", "vars": {"n": 2}, "files": FILES}),
              ("run", {"code": "import subprocess", "tools": ["f"]}), ("session.open", {}),
              ("run", {"cod": "1"}), ("calc", {"code": "1 + 1"}), ("nothing", {})],
    "mcp": [("initialize", {}), ("tools/list", {}),
            ("tools/call", {"name": "run_python", "arguments": {"code": "6 * 7"}}),
            ("tools/call", {"name": "check_python", "arguments": {"code": "import subprocess"}}),
            ("tools/call", {"name": "calculate", "arguments": {"cod": "1"}})],
}


def gist(answer):
    result = answer.get("result") or answer["error"]["data"]
    result = result.get("structuredContent", result)
    return (*map(result.get, ("status", "value", "verdict", "tools")),
            (result.get("error") or {}).get("type"))


@pytest.mark.skipif(SANITIZED, reason="NOT TESTED here: the sanitizer has its own allocator")
@pytest.mark.parametrize("command", CONVERSATIONS)
def test_allocations_failing_in_turn(command):
    lines = [json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}) + "\n"
             for id, (method, params) in enumerate(CONVERSATIONS[command])]

    def failing(number):
        done = airlock(command, "--pool", "0", "--out", "out", stdin="".join(lines), env={
            "LD_PRELOAD": str(BUILD / "tests" / "fail_allocation.so"),
            "FAIL_ALLOCATION": str(number)})
        return done, sorted(done.lines, key=lambda answer: answer["id"])

    failing(0)  # fills the caches
    done, usual = failing(0)
    count = int(done.stderr.split()[-1])
    for number in range(1, count + 1, 1 + count // ATTEMPTS):
        done, answers = failing(number)
        if done.code == 5 and not answers:
            continue
        assert (done.code, [answer["id"] for answer in answers]) == (0, list(range(len(lines))))
        for answer, expected in zip(answers, usual):
            assert gist(answer) == gist(expected) or gist(answer)[-1] == "InternalError", number
