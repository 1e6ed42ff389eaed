"""A whole cold run against bubblewrap, the cost of confinement, and the supervisor's size."""
import json
import os
import subprocess
import time
from pathlib import Path

from bench.measure import command, medians, report
from support.program import AIRLOCK, PYTHON, airlock, environment

BUBBLEWRAP = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev",
              "--proc", "/proc", "--tmpfs", "/tmp"]
CPU_BOUND = """
import time
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
start = time.perf_counter()
fibonacci(30), sorted(str(n) for n in range(300_000))
print(time.perf_counter() - start)
"""
FLOOD = "for _ in range(1 << 14): print('x' * 65535)"


def cold_start(what, code, rounds, **target):
    ours, theirs = medians([command(AIRLOCK, "run", "-c", code),
                            command(*BUBBLEWRAP, PYTHON, "-I", "-c", code)], rounds, pause=0.02)
    report(f"cold run of {what}: airlock", ours * 1e3, "ms")
    report(f"cold run of {what}: bubblewrap and python -I", theirs * 1e3, "ms")
    report(f"cold run of {what}: airlock / bubblewrap", ours / theirs, "x", **target)


def cpu_bound():
    inside, bare = [], []
    for _ in range(15):
        inside.append(float(airlock("run", "-c", CPU_BOUND).stdout))
        bare.append(float(subprocess.check_output([PYTHON, "-c", CPU_BOUND])))
    report("CPU-bound code: airlock / bare Python", min(inside) / min(bare), "x", at_most=1.03)


def flood():
    """The supervisor's own peak: wait4() would give the interpreter's."""
    peak = 0
    with subprocess.Popen([AIRLOCK, "run", "--json", "-c", FLOOD], stdout=subprocess.PIPE,
                          env=environment()) as process:
        os.set_blocking(process.stdout.fileno(), False)
        output = b""
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
            peak = int(status[0]) if status else peak
            output += process.stdout.read() or b""
            time.sleep(0.005)
        result = json.loads(output + (process.stdout.read() or b""))
    assert len(result["stdout"]) + result["dropped_bytes"]["stdout"] == 1 << 30
    report("supervisor's peak memory while the code prints 1 GB", peak / 1024, "MB", at_most=10)
    report("output taken in", 1e3 / result["usage"]["wall_ms"], "GB/s")


def main():
    cold_start("1 + 1", "1 + 1", 200, at_most=1.0)
    cold_start("import pandas", "import pandas", 10)
    cpu_bound()
    flood()
