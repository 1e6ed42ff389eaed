"""Each limit ends a run under its own name. Every hog stops by itself at a few times the limit."""
import pytest

from support.containment import SETUPS, SLOWDOWN

PREAMBLE = """
import contextlib, mmap, os, signal, tempfile, threading, time
print("started", flush=True)
with open("so-far.txt", "w") as file:
    file.write("kept")
MEGABYTE = b"x" * (1 << 20)

def fill(file):
    for _ in range(amount):
        file.write(MEGABYTE)
    file.flush()

def in_children(count, work):
    for _ in range(count):
        if os.fork() == 0:
            held = work()
            time.sleep(hold)
            os._exit(0)

def reap():
    with contextlib.suppress(ChildProcessError):
        while os.wait():
            pass
"""
MEMORY, DISK = ["--memory", "64M"], ["--disk", "4M"]
PROCESSES, TIMEOUT = ["--processes", "16"], ["--timeout", f"{int(1500 * SLOWDOWN)}ms"]

# Name, limit, options, an amount under the limit and one over it, and the code.
HOGS = [
    ("heap", "memory", MEMORY, 8, 160, "held = MEGABYTE * amount"),
    ("shared mapping", "memory", MEMORY, 8, 160, "held = mmap.mmap(-1, amount << 20); fill(held)"),
    ("children", "memory", MEMORY, 2, 40, "in_children(4, lambda: MEGABYTE * amount)"),
    ("forks", "processes", PROCESSES, 4, 48, "in_children(amount, list)"),
    ("threads", "processes", PROCESSES, 4, 48,
     "for _ in range(amount): threading.Thread(target=time.sleep, args=[hold]).start()"),
    ("workspace", "disk", DISK, 1, 16, "fill(open('big.txt', 'wb'))"),
    ("many files", "disk", DISK, 1, 16,
     "for name in range(amount): open(f'{name}.txt', 'wb').write(MEGABYTE)"),
    ("unlinked scratch", "disk", DISK, 1, 16,
     "held = [tempfile.TemporaryFile() for _ in range(amount)]\n"
     "for file in held: file.write(MEGABYTE)"),
    ("deaf sleeper", "timeout", TIMEOUT, 0, 0,
     "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())"),
]
# Warm sandboxes are watched as cold ones are, so one hog for each limit is enough there.
WARM_HOGS = ("heap", "forks", "workspace", "deaf sleeper")
CASES = [pytest.param(setup, hog, id=f"{setup}-{hog[0]}") for setup in SETUPS for hog in HOGS
         if setup.endswith("cold") or hog[0] in WARM_HOGS]


def program(code, amount, hold=0):
    """What it took is held for `hold` seconds, so that a limit that is only sampled sees it."""
    return f"amount, hold = {amount}, {hold}\n{PREAMBLE}\n{code}\ntime.sleep(hold)\nprint('done')"


@pytest.mark.parametrize("setup, hog", CASES, indirect=["setup"])
def test_a_limit_ends_the_run_by_name(setup, hog):
    _, limit, options, _, over, code = hog
    result = setup.run(program(code, over, hold=10 * SLOWDOWN), *options)
    assert (result["status"], result["limit"]) == ("limit", limit), result
    assert result["error"]["hint"]
    assert result["stdout"] == "started\n"
    assert "so-far.txt" in [artifact["path"] for artifact in result["artifacts"]]


def test_work_under_the_limits_is_left_alone(setup):
    steps = [f"amount = {under}\n{code}\nreap()" for _, _, _, under, _, code in HOGS]
    result = setup.run(program("\n".join(steps), 0), *MEMORY, *PROCESSES, *DISK)
    assert (result["status"], result["stdout"]) == ("ok", "started\ndone\n"), result


def test_the_hogs_finish_when_there_is_no_sandbox(caller):
    steps = [f"amount = {over}\n{code}\nreap()" for _, _, _, _, over, code in HOGS]
    output = caller.run_bare(program("\n".join(steps), 0), cwd=caller.make_folder())
    assert output == "started\ndone\n"


def test_a_flood_of_output_is_cut_and_the_run_goes_on(setup):
    result = setup.run("print('first', 'x' * (8 << 20), 'last')", "--max-output", "4K")
    assert result["status"] == "ok"
    assert (result["stdout"][:5], result["stdout"][-5:]) == ("first", "last\n")
    assert len(result["stdout"]) < 4200 and result["dropped_bytes"]["stdout"] > 8_000_000
