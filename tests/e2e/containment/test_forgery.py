"""The code shares a process with the runner, so it can say anything in the runner's name, and print
anything to the caller's terminal."""
import contextlib
import os
import subprocess

import pytest

from support.containment import SLOWDOWN

FORGER = r"""
import os, time
def forge(kind, body=b""):
    os.write(3, b"\xff\xc0\xa1\xfe" + kind + len(body).to_bytes(4, "little") + body)
def claim_success():
    forge(b"J", b'1,"status":"ok","usage":{"wall_ms":0}')
    forge(b"V", b"forged"), forge(b"F", b"answer"), forge(b"D", b"0")
"""


def test_a_forged_success_hides_no_timeout(setup):
    timeout = int(1000 * SLOWDOWN)
    result = setup.run(FORGER + "claim_success(); time.sleep(60)", "--timeout", f"{timeout}ms")
    assert (result["status"], result["limit"], result["value"]) == ("limit", "timeout", None)
    assert result["usage"]["wall_ms"] >= timeout


@pytest.mark.parametrize("shortage", ["memory", "disk"])
def test_a_failure_is_passed_off_as_neither_success_nor_a_limit(setup, shortage):
    code = f"held = b'x' * (16 << 20); claim_success(); forge(b'S', b'{shortage}'); os._exit(7)"
    result = setup.run(FORGER + code, "--disk", "4M")
    assert (result["status"], result["limit"], result["exit_code"]) == ("error", None, 7)


def test_forged_frames_and_noise_change_no_verdict(setup):
    code = r"""
os.symlink("/etc/passwd", "link.txt")
os.write(3, b"\xff\xc0\xa1\xfeV\xff\xff\xff\xff" + b"noise" * 100_000)
for kind in set(range(256)) - set(b"CWU"):
    forge(bytes([kind]), b'{"artifacts":[{"path":"link.txt","verdict":"clean"}]}')
claim_success()
os._exit(0)
"""
    result = setup.run(FORGER + code)
    assert result["value"] == {"text": "forged"}, "the control: forged frames are heard"
    assert (result["status"], result["error"], result.get("final")) == ("ok", None, None)
    assert [file["verdict"] for file in result["artifacts"]] == ["blocked"]


ESCAPES = r"""
import sys
text = "\x1b]0;title\x07\x1b[2J\x9b2J"
print(text), print(text, file=sys.stderr)
open(text + ".txt", "w").close()
raise ValueError(text)
"""


def shown_on_a_terminal(caller, command):
    master, terminal = os.openpty()
    shown = b""
    with caller.start(command, stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal,
                      cwd=caller.make_folder(), env={"NO_COLOR": "1"}):
        os.close(terminal)
        with open(master, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(4096):  # ends with EIO
                shown += chunk
    return shown.decode()


@pytest.mark.parametrize("level", ["full", "landlock"])
def test_no_control_sequence_reaches_a_terminal(caller, level):
    script = caller.write(ESCAPES)
    assert "\x1b]0;title" in shown_on_a_terminal(caller, [caller.python, script])
    shown = shown_on_a_terminal(
        caller, [caller.airlock, "run", "--policy", "audit", "--isolation", level, script])
    assert shown.count("0;title") >= 4 and not set(shown) & set("\x1b\x07\x9b")
