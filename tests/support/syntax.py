"""Our reading of Python sources, and its differences from CPython's."""
import functools
import os
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support.program import BUILD

FULL = bool(os.environ.get("AIRLOCK_FULL"))
ORACLE = Path(__file__).with_name("syntax_oracle.py")


@dataclass
class Reading:
    status: str
    tree: str = ""
    line: int = 0
    column: int = 0
    message: str = ""
    hint: str = ""

    @property
    def code(self):
        """What the flag "c" printed."""
        return bytes.fromhex(self.tree).decode()


def as_bytes(source):
    return source.encode() if isinstance(source, str) else source


def read_all(sources, flags="", **popen):
    """See tests/drivers/syntax_dump.c for the flags."""
    framed = b"".join(b"%d %s\n%s" % (len(source), flags.encode(), source)
                      for source in map(as_bytes, sources))
    done = subprocess.run([BUILD / "tests/drivers/syntax_dump"], input=framed,
                          capture_output=True, **popen)
    assert (done.returncode, done.stderr) == (0, b""), done.stderr.decode(errors="replace")
    readings = []
    for line in done.stdout.decode().split("\n")[:-1]:
        if line.startswith("ok"):
            tree = re.sub(r"big:(\w+)", lambda number: f"big:{int(number[1], 0):#x}", line[2:])
            readings.append(Reading("ok", tree))
        else:
            status, row, column, message, hint = line.split("\t")
            readings.append(Reading(status, "", int(row), int(column), message, hint))
    assert len(readings) == len(sources)
    return readings


def read(source, flags=""):
    return read_all([source], flags)[0]


@functools.cache
def interpreters():
    """One CPython of each version from 3.9 to 3.13 that is at hand, by its minor number."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    found = {}
    for minor in range(9, 14):
        for python in [*pyenv.glob(f"versions/3.{minor}.*/bin/python"),
                       shutil.which(f"python3.{minor}")]:
            if python and not subprocess.run([python, "-Sc", ""], capture_output=True).returncode:
                found[minor] = str(python)
                break
    return found or {sys.version_info.minor: sys.executable}


def cpython_read_all(python, sources):
    done = subprocess.run([python, "-I", "-S", ORACLE], stdout=subprocess.PIPE, check=True,
                          input=pickle.dumps(list(map(as_bytes, sources)), 4))
    return pickle.loads(done.stdout)


def first_difference(ours, theirs):
    if " @" not in theirs:
        ours = re.sub(r" @[-:\d]+", "", ours)
    if ours == theirs:
        return None
    at = max(0, len(os.path.commonprefix([ours, theirs])) - 80)
    return f"ours {ours[at:at + 160]!r}, CPython's {theirs[at:at + 160]!r}"


def differences(sources, pythons, strict=True):
    """(source, why) wherever our reading is that of none of `pythons`, which go from old to new.

    Without `strict`, accepting what they all refuse is no difference: a newer Python may not."""
    readings = read_all(sources)
    verdicts = {index: [] for index in range(len(sources))}
    for python in reversed(pythons):
        pending = list(verdicts)
        for index, theirs in zip(pending, cpython_read_all(python, [sources[i] for i in pending])):
            verdicts[index].append(theirs)
            if isinstance(theirs, str) and not first_difference(readings[index].tree, theirs):
                del verdicts[index]
    found = []
    for index, all_theirs in verdicts.items():
        ours, trees = readings[index], [one for one in all_theirs if isinstance(one, str)]
        if trees:
            found.append((sources[index], first_difference(ours.tree, trees[0]) if ours.tree
                          else f"only we refuse it: {ours}"))
        elif ours.tree and strict:
            found.append((sources[index], f"only we accept it: {all_theirs[0]}"))
    return found
