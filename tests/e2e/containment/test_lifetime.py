"""Nothing of a run outlives it. The code's processes share a lock on a canary, which is free again
once the last of them is gone."""
import fcntl
import os
import signal

import pytest

from support.containment import PATIENCE, eventually

# Leaves a daemon that ignores all it can, and that ends by itself when the canary is emptied.
DAEMON = """
import contextlib, fcntl, os, signal, time
canary = open({path!r})
started, tell = os.pipe()
if os.fork() == 0:
    for leave in (os.setpgrp, os.setsid):
        if os.fork():
            os._exit(0)
        with contextlib.suppress(OSError):
            leave()
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    fcntl.flock(canary, fcntl.LOCK_SH)
    os.write(tell, b"!")
    os.closerange(0, canary.fileno())
    deadline = time.monotonic() + {patience}
    while os.fstat(canary.fileno()).st_size and time.monotonic() < deadline:
        time.sleep(0.05)
    os._exit(0)
os.read(started, 1)
"""


class Lock:
    def __init__(self, caller):
        self.path = caller.make_folder() / "lock"
        self.path.write_text("held")
        self.path.chmod(0o644)
        self.code = DAEMON.format(path=str(self.path), patience=PATIENCE)
        self.waiting_code = self.code + f"time.sleep({PATIENCE})"
        self.options = ["--mount", self.path]

    def is_held(self):
        with open(self.path) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


@pytest.fixture
def lock(caller):
    made = Lock(caller)
    yield made
    made.path.write_text("")


def test_a_daemon_outlives_a_run_with_no_sandbox(caller, lock):
    caller.run_bare(lock.code)
    assert lock.is_held()


def test_no_process_is_left_when_the_result_comes(setup, lock):
    with setup.start(lock.code, *lock.options) as process:
        assert setup.result(process)["status"] == "ok"
        assert eventually(lambda: not lock.is_held()) if setup.warm else not lock.is_held()
    assert setup.leftovers(process) == []


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_no_process_outlives_a_killed_airlock(setup, lock, kill):
    with setup.start(lock.waiting_code, *lock.options, start_new_session=True) as process:
        assert eventually(lock.is_held)
        kill(process.pid, signal.SIGKILL)
    assert eventually(lambda: not lock.is_held())
    # A later run clears away the cgroups, once the last process has left them.
    assert eventually(lambda: setup.run("1") and setup.caller.remove_ended_scopes()
                      and not setup.leftovers(process))


def test_an_interrupt_ends_the_run_and_returns_what_there_is(setup, lock):
    code = "print('so far', flush=True)\n" + lock.waiting_code
    with setup.start(code, *lock.options, start_new_session=True) as process:
        assert eventually(lock.is_held)
        os.killpg(process.pid, signal.SIGINT)
        if not setup.warm:
            result = setup.result(process)
            assert (result["status"], result["stdout"]) == ("cancelled", "so far\n")
    assert eventually(lambda: not lock.is_held())
    assert setup.leftovers(process) == []
