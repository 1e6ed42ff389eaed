"""What the clients need of a connection to a server."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Protocol, Union

from . import _json
from ._errors import AirlockError
from ._requests import Request


@dataclass
class Answer:
    json: Any


@dataclass
class ToolCall:
    id: str
    name: str
    args: list[Any]
    kwargs: dict[str, Any]
    send: Callable[[bytes], None]

    def succeed(self, value: Any) -> None:
        self.send(_json.encode({"jsonrpc": "2.0", "id": self.id, "result": value}))

    def fail(self, error: Exception) -> None:
        fault = {"code": -32000, "message": f"{type(error).__name__}: {error}"}
        self.send(_json.encode({"jsonrpc": "2.0", "id": self.id, "error": fault}))


Event = Union[Answer, ToolCall, AirlockError]
Deliver = Callable[[Event], object]


class Transport(Protocol):
    def start(self, request: Request[Any], deliver: Deliver) -> Callable[[], None]:
        """Sends the request once, without blocking, and returns a function that cancels it.

        `deliver` gets any tool calls and then one Answer or error, on another thread.
        """

    def close(self) -> None:
        """Fails the requests in flight, and all later ones."""
