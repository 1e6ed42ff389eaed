"""--allow-host through a whole run, against loopback servers."""
import ssl
import subprocess

import pytest

from support.hosts import web_server
from support.program import airlock

FETCH = """
import json, urllib.request
def fetch(url, context=None):
    return json.load(urllib.request.urlopen(url, context=context, timeout=30))["path"]
"""


def run(code, *options):
    return airlock("run", "--json", "-c", FETCH + code, *options).json


@pytest.fixture
def server():
    with web_server() as started:
        yield started


def test_http_reaches_an_allowed_host_under_the_default_policy(server):
    host = f"127.0.0.1:{server.server_port}"
    result = run(f"fetch('http://{host}/labs')", "--allow-host", host)
    assert (result["status"], result["value"]["json"]) == ("ok", "/labs"), result


def test_https_is_verified_end_to_end():
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
                   "-subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key.pem "
                   "-out cert.pem".split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with web_server(tls) as server:
        host = f"localhost:{server.server_port}"
        result = run(f"""
import ssl
context = ssl.create_default_context()
authorities = context.cert_store_stats()["x509_ca"]
context.load_verify_locations("cert.pem")
fetch("https://{host}/labs", context), authorities > 0
""", "--policy", "audit", "--input", "cert.pem", "--allow-host", host, "--allow-host", "127.0.0.1")
    assert result["value"]["json"] == ["/labs", True], result


@pytest.mark.parametrize("name, allowed", [
    ("127.0.0.1", "example.invalid"), ("localhost", "localhost:{port}")])
def test_a_refusal_is_listed_and_hinted_at(server, name, allowed):
    host = f"{name}:{server.server_port}"
    allowed = allowed.format(port=server.server_port)
    result = run(f"fetch('http://{host}/')", "--allow-host", allowed)
    assert (result["status"], server.paths) == ("error", [])
    assert result["refused_hosts"] == [host]
    assert host in result["error"]["hint"]


@pytest.mark.parametrize("level", ["full", "landlock"])
def test_the_proxy_is_the_only_way(server, level):
    code = f"import socket\nsocket.create_connection(('127.0.0.1', {server.server_port}), 30)"
    result = run(code, "--policy", "audit", "--isolation", level,
                 "--allow-host", f"127.0.0.1:{server.server_port}")
    assert result["status"] in ("error", "failed") and result["error"]["hint"]


def test_a_malformed_host_is_bad_usage():
    done = airlock("run", "-c", "1", "--allow-host", "https://example.org/")
    assert done.code == 2 and "HOST:PORT" in done.stderr
