"""The asyncio client. It has the blocking one's methods. Cancelling a task cancels its run."""
from __future__ import annotations

import asyncio
import contextlib
import inspect
from collections.abc import Generator
from typing import Any, TypeVar

from . import _requests as requests
from ._base import BaseClient, refuse_deadlock, serving_tool_of
from ._errors import AirlockError, ServerError, UnknownSession
from ._requests import Files, Request, SessionKey, Tools, Values
from ._results import Artifact, CalcResult, CheckResult, RunResult, ScanResult
from ._transport import Event, ToolCall

T = TypeVar("T")


async def call_tool(request: Request[Any], call: ToolCall) -> None:
    """A plain function runs on a thread, so that it cannot stall the event loop."""
    try:
        function = request.tools[call.name]
        with serving_tool_of(request):
            if inspect.iscoroutinefunction(function):
                value = function(*call.args, **call.kwargs)
            else:
                value = await asyncio.to_thread(lambda: function(*call.args, **call.kwargs))
            call.succeed(await value if inspect.isawaitable(value) else value)
    except Exception as error:
        call.fail(error)


class AsyncAirlock(BaseClient):
    async def run(self, code: str, vars: Values = None, *, files: Files = None,
                  tools: Tools = None, final: str | None = None, limits: Values = None,
                  result: str | None = None, markdown: bool | None = None,
                  label: str | None = None) -> RunResult:
        return await self._call(
            requests.run(None, code, vars, files, tools, final, limits, result, markdown, label))

    async def check(self, code: str, *, markdown: bool | None = None) -> CheckResult:
        return await self._call(requests.check(code, markdown))

    async def calc(self, code: str | None = None, vars: Values = None, *,
                   formula: str | None = None, explain: bool = False,
                   markdown: bool | None = None) -> CalcResult:
        return await self._call(requests.calc(code, vars, formula, explain, markdown))

    async def formulas(self) -> list[dict[str, Any]]:
        return await self._call(requests.formulas())

    async def scan(self, files: Files) -> ScanResult:
        return await self._call(requests.scan(files))

    def session(self, vars: Values = None, *, files: Files = None,
                limits: Values = None) -> OpeningSession:
        """Await it, or use it in `async with`."""
        return OpeningSession(self, requests.open_session(vars, files, limits))

    async def close(self) -> None:
        await asyncio.to_thread(self._finalizer)

    async def __aenter__(self) -> AsyncAirlock:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _next(self, events: asyncio.Queue[Event | None]) -> Event:
        timeout = self._request_timeout
        timer = timeout and asyncio.get_running_loop().call_later(timeout, events.put_nowait, None)
        try:
            event = await events.get()
        finally:
            if isinstance(timer, asyncio.TimerHandle):
                timer.cancel()
        if event is None:
            raise self._timed_out()
        return event

    async def _call(self, request: Request[T]) -> T:
        refuse_deadlock(request)
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Event | None] = asyncio.Queue()

        def deliver(event: Event) -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(events.put_nowait, event)

        cancel = self._transport.start(request, deliver)
        tool_tasks = []
        try:
            while isinstance(event := await self._next(events), ToolCall):
                tool_tasks.append(loop.create_task(call_tool(request, event)))
        except BaseException:
            cancel()
            raise
        finally:
            for task in tool_tasks:
                task.cancel()
        if isinstance(event, AirlockError):
            raise event
        return request.read(event.json)


class AsyncSession:
    def __init__(self, client: AsyncAirlock, key: SessionKey) -> None:
        self._client = client
        self._key = key
        self.id = key.id

    async def run(self, code: str, vars: Values = None, *, files: Files = None,
                  tools: Tools = None, final: str | None = None, limits: Values = None,
                  result: str | None = None, markdown: bool | None = None,
                  label: str | None = None) -> RunResult:
        return await self._client._call(requests.run(
            self._key, code, vars, files, tools, final, limits, result, markdown, label))

    async def read(self, path: str) -> Artifact:
        return await self._client._call(requests.read_file(self._key, path))

    async def close(self) -> None:
        with contextlib.suppress(UnknownSession, ServerError):
            await self._client._call(requests.close_session(self._key))

    async def __aenter__(self) -> AsyncSession:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class OpeningSession:
    def __init__(self, client: AsyncAirlock, request: Request[SessionKey]) -> None:
        self._client = client
        self._request = request

    def __await__(self) -> Generator[Any, None, AsyncSession]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> AsyncSession:
        self._session = AsyncSession(self._client, await self._client._call(self._request))
        return self._session

    async def __aexit__(self, *exception: object) -> None:
        await self._session.close()
