"""Two replicas behind a real nginx on loopback, with the routing that the docs give."""
import re
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from airlock import Airlock, UnknownSession
from support.program import ROOT
from support.server import FOREVER, Http, wait_until

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    %s
    server {
        listen 127.0.0.1:%d reuseport;
        location / { proxy_pass http://airlock; }
    }
}
"""


@contextmanager
def nginx(replicas):
    documented = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/serve.md").read_text(), re.S)[1]
    servers = "".join(f"server 127.0.0.1:{replica.port};" for replica in replicas)
    routing, count = re.subn(r"(server \S+;\s*)+", servers, documented)
    assert count == 1
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        Path("nginx.conf").write_text(CONFIGURATION % (routing, port))
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen([program, "-e", "stderr", "-p", ".", "-c", "nginx.conf"]) as proxy:
            try:
                wait_until(Path("nginx.pid").exists)
                yield f"http://127.0.0.1:{port}"
            finally:
                proxy.terminate()


def value_or_lost(session):
    try:
        return session.run("n").value.json
    except UnknownSession:
        return None


def test_sessions_stay_on_their_replica_while_the_other_drains():
    with Http("--pool", "1", token="t") as staying, Http("--pool", "1", token="t") as leaving, \
            nginx([staying, leaving]) as url, Airlock(url, "t") as airlock:
        sessions, is_leaving = [], []
        while len(sessions) < 6 or len(set(is_leaving)) < 2:
            sessions.append(airlock.session({"n": len(sessions)}))
            is_leaving.append(leaving.metric("sessions") > sum(is_leaving))
        assert [value_or_lost(session) for session in sessions] == list(range(len(sessions)))

        with ThreadPoolExecutor() as threads:
            in_flight = threads.submit(sessions[is_leaving.index(True)].run, FOREVER,
                                       limits={"timeout": "2s"})
            leaving.wait_for("running", 1)
            leaving.stop()
            wait_until(leaving.refuses_connections)
            assert [airlock.run(str(i)).value.json for i in range(8)] == list(range(8))
            assert in_flight.result().limit == "timeout"
        leaving.wait()
        assert [value_or_lost(session) for session in sessions] == [
            None if lost else n for n, lost in enumerate(is_leaving)]
