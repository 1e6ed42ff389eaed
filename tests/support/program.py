"""Starts the program under test."""
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AIRLOCK = Path(os.environ.get("AIRLOCK_BIN") or ROOT / "build" / "airlock")
BUILD = AIRLOCK.parent
DATA = Path(os.environ.get("AIRLOCK_DATA") or ROOT.parent / "shared" / "data")
SANITIZED = bool(os.environ.get("AIRLOCK_SANITIZED"))
# The interpreter inside the sandbox: the one that runs the tests, which has their packages.
PYTHON = os.environ.get("AIRLOCK_TEST_PYTHON") or sys.executable


@dataclass
class Finished:
    code: int
    raw_stdout: bytes
    stderr: str

    @property
    def stdout(self):
        return self.raw_stdout.decode()

    @property
    def lines(self):
        """Each line of --json output."""
        return [json.loads(line) for line in self.raw_stdout.splitlines()]

    @property
    def json(self):
        """The one object that --json printed."""
        assert len(self.lines) == 1, (self.raw_stdout, self.stderr)
        return self.lines[0]


def environment(extra=None):
    return {**os.environ, "AIRLOCK_PYTHON": PYTHON, **(extra or {})}


def airlock(*arguments, stdin=b"", env=None, timeout=120, **popen):
    """Runs airlock to its end. A crash or a sanitizer's report fails the test."""
    done = subprocess.run(
        [AIRLOCK, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True, env=environment(env), timeout=timeout, **popen)
    stderr = done.stderr.decode(errors="replace")
    assert 0 <= done.returncode <= 5, (done.returncode, stderr)
    assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
    return Finished(done.returncode, done.stdout, stderr)


def read_jsonl(name):
    """Rows of a conformance data file."""
    with open(DATA / name, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
