"""From request to answer on stdio, against a cold bubblewrap sandbox with the same interpreter."""
import json
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bench.measure import command, report, sample
from support.program import PYTHON
from support.server import Stdio, descendants, megabytes, value_of

# An agent's requests are seconds apart. This is long enough for the pool to refill.
PAUSE = 0.05
PANDAS_JOB = """\
import pandas as pd
labs = pd.DataFrame({"ward": ["a", "b", "c", "d"] * 25, "value": range(100)})
labs.groupby("ward")["value"].mean().to_dict()
"""


def bubblewrap(code):
    paths = {"/usr", "/lib", "/lib64", "/bin", "/etc/alternatives", "/etc/ld.so.cache", sys.prefix}
    binds = [word for path in sorted(paths) for word in ("--ro-bind-try", path, path)]
    return command("bwrap", "--unshare-all", "--die-with-parent", "--clearenv", *binds,
                   "--setenv", "OPENBLAS_NUM_THREADS", "1", "--proc", "/proc", "--dev", "/dev",
                   "--tmpfs", "/tmp", PYTHON, "-c", code)


@contextmanager
def timed_request(server, **params):
    """A function that only writes the line and reads the answer, which is checked afterwards."""
    request = {"jsonrpc": "2.0", "id": 0, "method": "run", "params": params}
    line = json.dumps(request).encode() + b"\n"
    write, read, answers = server.process.stdin.write, server.process.stdout.read, []
    yield lambda: (write(line), answers.append(read(4096)))
    for answer in answers:
        value_of(json.loads(answer)["result"])


def compare_latency(what, server, rounds, target, **params):
    """Ten warm requests to each cold one, which gives the warm side a p99 worth the name."""
    with timed_request(server, **params) as warm:
        cold = bubblewrap(params["code"])
        *warm_samples, cold_times = sample([warm] * 10 + [cold], rounds, PAUSE)
    figures = {}
    for name, times in [("airlock", sum(warm_samples, [])), ("bubblewrap", cold_times)]:
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        figures[name] = {"p50": cuts[49], "p99": cuts[98]}
        for cut, seconds in figures[name].items():
            report(f"{what}: {name}, {cut}", seconds * 1e3, "ms")
    for cut in ("p50", "p99"):
        report(f"{what}: bubblewrap / airlock, {cut}",
               figures["bubblewrap"][cut] / figures["airlock"][cut], "x",
               at_least=target if cut == "p50" else None)


def per_second(count, work):
    start = time.perf_counter()
    work(count)
    return count / (time.perf_counter() - start)


def compare_throughput(what, server, code, counts, target):
    """Both sides keep every CPU busy."""
    def warm(count):
        for id in [server.start("run", code=code) for _ in range(count)]:
            value_of(server.result(id))

    def cold(count):
        run = bubblewrap(code)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
            list(threads.map(lambda _: run(), range(count)))

    warm(20)  # drains the pool
    ours, theirs = per_second(counts[0], warm), per_second(counts[1], cold)
    report(f"{what}, back to back: airlock", ours, "runs/s")
    report(f"{what}, back to back: bubblewrap", theirs, "runs/s")
    report(f"{what}, back to back: airlock / bubblewrap", ours / theirs, "x", at_least=target)


def main():
    with Stdio() as server:
        compare_latency("1 + 1", server, 20, 15, code="1 + 1")
        compare_latency("session step", server, 20, 50, code="1 + 1", session=server.session())
        compare_throughput("1 + 1", server, "1 + 1", (600, 150), 3)
    with Stdio("--preload", "pandas") as server:
        compare_latency("pandas job", server, 15, 25, code=PANDAS_JOB)
        compare_throughput("pandas job", server, PANDAS_JOB, (200, 16), 10)
        for _ in range(10):
            value_of(server.run(PANDAS_JOB, session=server.session()))
        time.sleep(1)
        report("ten live pandas sessions: PSS, with server, template and pool",
               megabytes([server.pid, *descendants(server.pid)]), "MB", at_most=250)
