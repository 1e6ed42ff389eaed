"""What reaches a real terminal."""
import os
import pty
import subprocess

from support.program import AIRLOCK, airlock, environment


def on_terminal(*arguments, env=None):
    ours, theirs = pty.openpty()
    with subprocess.Popen([AIRLOCK, *arguments], stdout=theirs, stderr=theirs,
                          env=environment({"TERM": "xterm", "NO_COLOR": "1", **(env or {})})):
        os.close(theirs)
        seen = b""
        try:
            while chunk := os.read(ours, 4096):
                seen += chunk
        except OSError:  # how Linux reports that the other end has closed
            pass
    os.close(ours)
    return seen.decode().replace("\r\n", "\n")


def test_the_code_cannot_drive_the_terminal():
    code = (r"print('\033]0;title\a \x9b2J \u202e')" "\n"
            r"open('a\033[2J.txt', 'w').close()" "\n"
            r"raise ValueError('\033[31m')")
    seen = on_terminal("run", "-c", code)
    assert r"\x1b]0;title\x07 \x9b2J \u202e" in seen
    assert not set(seen) & set("\033\a\x9b\u202e")


def test_a_character_split_between_writes_stays_whole():
    code = r"import os, time; os.write(1, b'\xc2'); time.sleep(0.1); _ = os.write(1, b'\xb5')"
    assert on_terminal("run", "--policy", "audit", "-c", code).endswith("µ\n")


def test_a_pipe_gets_the_bytes_as_written():
    done = airlock("run", "-c", r"import sys; _ = sys.stdout.buffer.write(b'\033\xff')")
    assert done.raw_stdout == b"\033\xff"


def test_colour_only_on_a_terminal_that_wants_it():
    arguments = ("run", "-c", "eval(x)")
    assert "\033[" in on_terminal(*arguments, env={"NO_COLOR": ""})
    assert "\033[" not in on_terminal(*arguments) + airlock(*arguments).stderr


def test_the_caret_sits_under_the_culprit():
    lines = airlock("run", "-c", "年齢 = eval(x)").stderr.splitlines()
    assert lines[0].startswith("<string>:1:6: reject: ")
    assert lines[1:3] == ["    年齢 = eval(x)", "           ^^^^"]
    assert lines[3].startswith("  hint: ")
