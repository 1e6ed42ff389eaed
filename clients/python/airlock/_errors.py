"""Failures that are no verdict. A verdict on the code is a result, never an exception."""
from __future__ import annotations

from typing import Any


class AirlockError(Exception):
    """The request got no verdict. `type` is the server's name for why, such as "UsageError"."""

    def __init__(self, message: str, hint: str | None = None, type: str | None = None) -> None:
        super().__init__(f"{message} (hint: {hint})" if hint else message)
        self.message = message
        self.hint = hint
        self.type = type or self.__class__.__name__


class UnknownSession(AirlockError):
    """The session was closed, expired or died. The request did not run."""


class ServerError(AirlockError):
    """The server is missing, died or cannot be reached. A run may have started; none is retried."""


def error_from(failed: Any) -> AirlockError:
    """The exception for a server's `failed` object."""
    error = failed["error"]
    kind = UnknownSession if error["type"] == "UnknownSession" else AirlockError
    return kind(error["message"], error.get("hint"), error["type"])
