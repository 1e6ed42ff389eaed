"""A shared server, spoken to over HTTP. No request is ever sent twice."""
from __future__ import annotations

import contextlib
import http.client
import os
import selectors
import socket
import threading
import time
from typing import Any, Callable
from urllib.parse import quote, urlsplit

from . import _json
from ._errors import ServerError, error_from
from ._requests import Request, new_affinity
from ._transport import Answer, Deliver, Event

CONNECT_SECONDS = 10
# Less than servers and proxies keep an idle connection, so it does not close as it is reused.
REUSE_SECONDS = 30
ROUTES = {
    "run": "POST /v1/run",
    "check": "POST /v1/check",
    "calc": "POST /v1/calc",
    "calc.list": "GET /v1/formulas",
    "scan": "POST /v1/scan",
    "session.open": "POST /v1/sessions",
    "session.read": "GET /v1/sessions/{session}/files/{path}",
    "session.close": "DELETE /v1/sessions/{session}",
}


def is_quiet(connection: http.client.HTTPConnection) -> bool:
    """An idle connection is readable only once the other side has closed it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return not selector.select(0)


def event_from(status: int, body: bytes) -> Event:
    try:
        json = _json.decode(body)
        return Answer(json) if status == 200 else error_from(json)
    except (ValueError, LookupError, TypeError):
        return ServerError(f"HTTP {status} did not come from airlock: {body[:100]!r}")


class Exchange:
    """One request. Cancelling it drops its connection, which cancels the run."""

    def __init__(self, connection: http.client.HTTPConnection) -> None:
        self.connection = connection
        self.lock = threading.Lock()
        self.cancelled = self.finished = False

    def cancel(self) -> None:
        with self.lock, contextlib.suppress(OSError):
            self.cancelled = True
            if not self.finished and (sock := self.connection.sock):
                sock.shutdown(socket.SHUT_RDWR)

    def perform(self, verb: str, path: str, body: bytes | None, headers: dict[str, str]) -> Event:
        if not self.connection.sock:
            self.connection.connect()
            self.connection.sock.settimeout(None)
        if self.cancelled:
            raise ConnectionAbortedError("the request was cancelled")
        self.connection.request(verb, path, body, headers)
        response = self.connection.getresponse()
        event = event_from(response.status, response.read())
        with self.lock:
            self.finished = not self.cancelled
        return event


class HttpTransport:
    def __init__(self, url: str, token: str | None) -> None:
        self.url = urlsplit(url)
        if self.url.scheme not in ("http", "https") or not self.url.hostname:
            raise ValueError(f"{url!r} is not an http:// or https:// URL")
        self.headers = {"Content-Type": "application/json"}
        if token:
            self.headers["Authorization"] = f"Bearer {token.strip()}"
        self.lock = threading.RLock()  # the garbage collector may call close() on any thread
        self.idle: list[tuple[http.client.HTTPConnection, float, int]] = []
        self.exchanges: set[Exchange] = set()
        self.closed = False

    def take_connection(self) -> http.client.HTTPConnection:
        while self.idle:
            connection, since, owner = self.idle.pop()
            is_fresh = time.monotonic() - since < REUSE_SECONDS and owner == os.getpid()
            if is_fresh and is_quiet(connection):
                return connection
            connection.close()
        if self.url.scheme == "https":
            return http.client.HTTPSConnection(self.url.netloc, timeout=CONNECT_SECONDS)
        return http.client.HTTPConnection(self.url.netloc, timeout=CONNECT_SECONDS)

    def start(self, request: Request[Any], deliver: Deliver) -> Callable[[], None]:
        verb, path = ROUTES[request.method].split()
        body = _json.encode(request.params) if verb == "POST" else None
        if body is None:
            path = path.format_map({key: quote(value) for key, value in request.params.items()})
        headers = {**self.headers, "Airlock-Affinity": request.affinity or new_affinity()}
        with self.lock:
            if self.closed:
                raise ServerError("the client is closed")
            exchange = Exchange(self.take_connection())
            self.exchanges.add(exchange)

        def work() -> None:
            try:
                event = exchange.perform(verb, self.url.path.rstrip("/") + path, body, headers)
            except Exception as error:
                event = ServerError(f"no answer from {self.url.geturl()}: {error}",
                                    "Nothing was retried.")
            self.finish(exchange)
            deliver(event)

        threading.Thread(target=work, name="airlock", daemon=True).start()
        return exchange.cancel

    def finish(self, exchange: Exchange) -> None:
        with self.lock:
            self.exchanges.discard(exchange)
            if exchange.finished and exchange.connection.sock and not self.closed:
                self.idle.append((exchange.connection, time.monotonic(), os.getpid()))
            else:
                exchange.connection.close()

    def close(self) -> None:
        with self.lock:
            self.closed = True
            for exchange in self.exchanges:
                exchange.cancel()
            while self.idle:
                self.idle.pop()[0].close()
