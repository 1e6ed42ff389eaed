"""A warm run is as fresh, and as confined, as a cold one."""
import pytest

from support.program import airlock
from support.server import FOREVER, Http, Stdio, kill_template, value_of

LEAVE_TRACES = """
import builtins, json, os, pandas, time
secret = builtins.leaked = json.leaked = pandas.leaked = os.environ["LEAKED"] = "x"
for folder in (".", "/tmp", "/dev/shm"):
    open(folder + "/leaked.txt", "w").close()
if os.fork() == 0:
    time.sleep(100)
"""
FIND_TRACES = """
import builtins, json, os, pandas
[name for name, found in {
    "global": "secret" in globals(), "environment": "LEAKED" in os.environ,
    **{m.__name__: hasattr(m, "leaked") for m in (builtins, json, pandas)},
    **{f: os.path.exists(f + "/leaked.txt") for f in (".", "/tmp", "/dev/shm")},
}.items() if found]
"""
PROCESSES = "import os\nsum(name.isdigit() for name in os.listdir('/proc'))"


def test_nothing_passes_from_one_run_to_the_next(unguarded):
    session = unguarded.session()
    unguarded.run(LEAVE_TRACES, session=session)
    assert len(value_of(unguarded.run(FIND_TRACES, session=session))) == 8, "the control"
    unguarded.call("session.close", session=session)
    processes = value_of(unguarded.run(PROCESSES))
    assert unguarded.run(LEAVE_TRACES)["status"] == "ok"
    for _ in range(6):
        assert value_of(unguarded.run(FIND_TRACES)) == []
    assert value_of(unguarded.run(PROCESSES)) == processes


def test_random_state_is_fresh(unguarded):
    code = ("import numpy, pandas, random, tempfile\n[random.random(), numpy.random.random(), "
            "tempfile.mktemp(), str(pandas.Series(range(999)).sample(9).tolist())]")
    draws = [value_of(unguarded.run(code)) for _ in range(6)]
    assert [len(set(column)) for column in zip(*draws)] == [6] * 4


def comparable(result):
    for artifact in result["artifacts"]:
        artifact.pop("base64", None)
    return {key: value for key, value in result.items() if key not in ("run_id", "usage")}


def test_warm_and_cold_results_are_equal(unguarded):
    for code in [
        "print('a')\n{'k': (1, 2.5)}",
        "def f():\n    raise KeyError('k')\nf()",
        "import sys\nprint('e', file=sys.stderr)\nsys.exit(3)",
        "import atexit\natexit.register(print, 'bye')\nf = open('t.csv', 'w')\nf.write('=a()')",
        "input()",
        "import os, sys\n[__name__, sys.argv, sys.path, os.getcwd(), os.getuid(), os.listdir(), "
        "dict(os.environ), sorted(globals())]",
        "[line for line in open('/proc/self/status') if line.startswith(('Cap', 'NoNew', 'Sec'))]",
    ]:
        cold = airlock("run", "--json", "--policy", "audit", "-c", code).json
        assert comparable(unguarded.run(code)) == comparable(cold)


def test_bombs_harm_no_other_run(unguarded):
    session = unguarded.session(vars={"x": 1})
    endless = unguarded.start_running(FOREVER)
    bombs = {
        "memory": ("a = []\nwhile True: a.append(b'x' * 2 ** 20)", {"memory": "150M"}),
        "processes": ("import os, time\nfor _ in range(50):\n    if not os.fork(): time.sleep(99)",
                      {"processes": 8}),
        "timeout": ("while True: pass", {"timeout": "200ms"}),
    }
    ids = {name: unguarded.start("run", code=code, limits=limits)
           for name, (code, limits) in bombs.items()}
    assert [value_of(unguarded.run(str(i))) for i in range(5)] == list(range(5))
    assert {name: unguarded.result(id)["limit"] for name, id in ids.items()} == {
        name: name for name in bombs}
    assert value_of(unguarded.run("x", session=session)) == 1
    unguarded.cancel(endless)
    assert unguarded.result(endless)["status"] == "cancelled"


def test_a_template_that_dies_is_restarted():
    with Http("--pool", "2") as server:
        server.wait_for("pool_waiting", 2)
        kill_template(server.pid)
        assert [value_of(server.run(str(i))) for i in range(5)] == list(range(5))
        assert server.metric("template_restarts_total") == 1


def test_it_works_under_landlock_alone():
    if airlock("run", "--isolation", "landlock", "-c", "1").code == 5:
        pytest.skip("THIS KERNEL HAS NO LANDLOCK: serving without namespaces is untested")
    with Stdio("--isolation", "landlock", "--preload", "json") as server:
        session = server.session(vars={"x": 1})
        assert value_of(server.run("x + 1", session=session)) == 2
        assert server.run("1")["isolation"]["level"] == "landlock"
