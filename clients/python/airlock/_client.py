"""The blocking client."""
from __future__ import annotations

import contextlib
import queue
from typing import Any, TypeVar

from . import _requests as requests
from ._base import BaseClient, refuse_deadlock, serving_tool_of
from ._errors import AirlockError, ServerError, UnknownSession
from ._requests import Files, Request, SessionKey, Tools, Values
from ._results import Artifact, CalcResult, CheckResult, RunResult, ScanResult
from ._transport import Event, ToolCall

T = TypeVar("T")


def call_tool(request: Request[Any], call: ToolCall) -> None:
    try:
        with serving_tool_of(request):
            call.succeed(request.tools[call.name](*call.args, **call.kwargs))
    except Exception as error:
        call.fail(error)


class Airlock(BaseClient):
    """A connection to a server. Threads may share it."""

    def run(self, code: str, vars: Values = None, *, files: Files = None, tools: Tools = None,
            final: str | None = None, limits: Values = None, result: str | None = None,
            markdown: bool | None = None, label: str | None = None) -> RunResult:
        """Gates the code, runs it in a fresh sandbox and scans what it wrote.

        The code can call `tools`, which run here, on the calling thread. Calling the function
        named `final` ends the run with its argument as the value.
        """
        return self._call(
            requests.run(None, code, vars, files, tools, final, limits, result, markdown, label))

    def check(self, code: str, *, markdown: bool | None = None) -> CheckResult:
        """The gate alone. A pass does not make a bare exec() safe."""
        return self._call(requests.check(code, markdown))

    def calc(self, code: str | None = None, vars: Values = None, *, formula: str | None = None,
             explain: bool = False, markdown: bool | None = None) -> CalcResult:
        """Evaluates `code`, or the library's `formula`, with no sandbox."""
        return self._call(requests.calc(code, vars, formula, explain, markdown))

    def formulas(self) -> list[dict[str, Any]]:
        return self._call(requests.formulas())

    def scan(self, files: Files) -> ScanResult:
        return self._call(requests.scan(files))

    def session(self, vars: Values = None, *, files: Files = None,
                limits: Values = None) -> Session:
        """Opens a sandbox that keeps its globals and files between runs."""
        return Session(self, self._call(requests.open_session(vars, files, limits)))

    def close(self) -> None:
        """Cancels what is in flight. A private server has exited when this returns."""
        self._finalizer()

    def __enter__(self) -> Airlock:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call(self, request: Request[T]) -> T:
        refuse_deadlock(request)
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        cancel = self._transport.start(request, events.put)
        try:
            while isinstance(event := events.get(timeout=self._request_timeout), ToolCall):
                call_tool(request, event)
        except queue.Empty:
            cancel()
            raise self._timed_out() from None
        except BaseException:
            cancel()
            raise
        if isinstance(event, AirlockError):
            raise event
        return request.read(event.json)


class Session:
    """From Airlock.session(). Its runs take turns, in order."""

    def __init__(self, client: Airlock, key: SessionKey) -> None:
        self._client = client
        self._key = key
        self.id = key.id

    def run(self, code: str, vars: Values = None, *, files: Files = None, tools: Tools = None,
            final: str | None = None, limits: Values = None, result: str | None = None,
            markdown: bool | None = None, label: str | None = None) -> RunResult:
        """As Airlock.run. The result lists only the files that this run changed."""
        return self._client._call(requests.run(
            self._key, code, vars, files, tools, final, limits, result, markdown, label))

    def read(self, path: str) -> Artifact:
        return self._client._call(requests.read_file(self._key, path))

    def close(self) -> None:
        """Does nothing if the session or its server is gone already."""
        with contextlib.suppress(UnknownSession, ServerError):
            self._client._call(requests.close_session(self._key))

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
