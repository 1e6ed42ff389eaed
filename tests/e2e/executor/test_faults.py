"""Fails each call that builds the jail, in turn. The code then runs fully confined, or not at all.

A call that a loop repeats is failed only the first time, unless AIRLOCK_FULL is set.
"""
import json
import os
import shutil
import struct
import subprocess

from support.executor import both_levels
from support.program import AIRLOCK, BUILD, environment

FAULT = struct.Struct("ii56s1024P")  # as in tests/executor/failing_calls.c
PROBE = """
import posix, resource
def outcome(action, *arguments):
    try:
        action(*arguments)
    except OSError as error:
        return error.errno
    return "done"
def lines(path, *starts):
    if outcome(open, path) != "done":
        return None
    return [line for line in open(path) if line.startswith(starts)]
print("ran")
{
    "descriptors": [fd for fd in range(64) if outcome(posix.fstat, fd) == "done"],
    "input": posix.read(0, 1).hex(),
    "root": 0 in (*posix.getresuid(), *posix.getresgid(), *posix.getgroups()),
    "first process": posix.getppid() == 1,
    "own group": posix.getpgrp() == posix.getpid(),
    "host": posix.uname().nodename,
    "status": lines("/proc/self/status", "Cap", "NoNewPrivs", "Seccomp:", "SigBlk"),
    "canary": outcome(open, canary),
    "writes": [outcome(open, path, "w") for path in ("/new", "/usr/lib/new", "input/new")],
    "limits": [resource.getrlimit(kind) for kind in (resource.RLIMIT_CORE, resource.RLIMIT_NOFILE)],
    "seccomp": outcome(posix.sched_setaffinity, 0, posix.sched_getaffinity(0)),
    "landlock": outcome(posix.mknod, "device", 0o20600, 259),
}
"""


def without(facts, *names):
    return {name: fact for name, fact in facts.items() if name not in names}


@both_levels
def test_no_failure_lets_the_code_run_less_confined(tmp_path, level):
    program = shutil.copy(AIRLOCK, tmp_path)
    helpers = shutil.copytree(BUILD / "helpers", tmp_path / "helpers")
    shutil.copy(BUILD / "tests" / "failing-jail", helpers / "airlock-jail")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    (tmp_path / "canary").write_text("secret")

    def run_failing(number):
        (helpers / "fault").write_bytes(FAULT.pack(number, 0, b"", *[0] * 1024))
        done = subprocess.run(
            [program, "run", "--json", "--policy", "audit", "--isolation", level, "--var",
             f"canary={json.dumps(str(tmp_path / 'canary'))}", "-c", PROBE],
            capture_output=True, env=environment({"TMPDIR": str(scratch)}), timeout=120)
        assert not done.stderr and not os.listdir(scratch)
        _, calls, name, *places = FAULT.unpack((helpers / "fault").read_bytes())
        return name.rstrip(b"\0"), places[1:calls + 1], done.returncode, json.loads(done.stdout)

    _, places, _, intact = run_failing(0)
    numbers = [number for number, place in enumerate(places, 1)
               if os.environ.get("AIRLOCK_FULL") or places.index(place) + 1 == number]
    expected = intact["value"]["json"]
    assert expected["descriptors"] == [0, 1, 2, 3] and not expected["root"]
    assert "done" not in (expected["canary"], expected["seccomp"], *expected["writes"])
    refusals = 0
    for number in numbers:
        call, _, code, result = run_failing(number)
        if code == 5:
            refusals += 1
            assert result["error"]["message"], call
        elif result["status"] == "ok":
            lost = set(intact["isolation"]["layers"]) - set(result["isolation"]["layers"])
            assert lost <= ({"landlock"} if level == "full" else set()), call
            facts = result["value"]["json"]
            if facts["status"] is None:  # a jail may do without /proc
                lost.add("status")
            assert without(facts, *lost) == without(expected, *lost), call
        else:  # a reaper that cannot go on ends the jail
            assert result["signal"] == 9, (call, result)
    assert refusals > len(numbers) / 2 > 20
