"""What each client adds to a session step, over the same request written to the pipe by hand."""
import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

from bench.measure import medians, report
from support import node
from support.program import AIRLOCK, PYTHON, ROOT
from support.server import Stdio

ROUNDS = 500
PAUSE = 0.002


def report_overhead(name, bare_ms, client_ms):
    report(f"{name}: a session step", client_ms, "ms")
    report(f"{name}: added by the client", client_ms - bare_ms, "ms", at_most=0.5)


def python_clients():
    sys.path.insert(0, str(ROOT / "clients" / "python"))
    from airlock import Airlock, AsyncAirlock

    loop = asyncio.new_event_loop()
    concurrent = AsyncAirlock(binary=AIRLOCK, python=PYTHON)
    with Stdio() as server, Airlock(binary=AIRLOCK, python=PYTHON) as blocking:
        params = {"code": "1 + 1", "session": server.session()}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "run", "params": params}) + "\n"
        session, async_session = blocking.session(), loop.run_until_complete(concurrent.session())
        bare, *clients = medians([
            lambda: (server.write(line), server.read_line()),
            lambda: session.run("1 + 1"),
            lambda: loop.run_until_complete(async_session.run("1 + 1")),
        ], ROUNDS, PAUSE)
    loop.run_until_complete(concurrent.close())
    loop.close()
    for name, seconds in zip(["Python", "Python asyncio"], clients):
        report_overhead(name, bare * 1e3, seconds * 1e3)


def node_client():
    with tempfile.TemporaryDirectory() as folder:
        node.install_client(Path(folder))
        script = shutil.copy(Path(__file__).with_name("client_overhead.mjs"), folder)
        report_overhead("Node", *json.loads(node.run("node", script, ROUNDS, PAUSE * 1e3)))


def main():
    python_clients()
    node_client()
