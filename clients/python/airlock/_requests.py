"""From a caller's arguments to a request, for both the blocking and the asyncio client."""
from __future__ import annotations

import base64
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Generic, Optional, TypeVar, Union

from . import _results as results

T = TypeVar("T")
AnyPath = Union[str, "os.PathLike[str]"]
# Host paths; or by name in the sandbox, the bytes, the text or a pathlib.Path.
Files = Union[Iterable[AnyPath], Mapping[str, Union[bytes, str, "os.PathLike[str]"]], None]
Tools = Union[Iterable[Callable[..., Any]], Mapping[str, Callable[..., Any]], None]
Values = Optional[Mapping[str, Any]]


@dataclass
class Request(Generic[T]):
    method: str
    params: dict[str, Any]
    read: Callable[[Any], T]
    tools: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # A proxy hashes this to pick a replica, so all requests of a session share one.
    affinity: str | None = None

    def __post_init__(self) -> None:
        self.params = {name: value for name, value in self.params.items() if value is not None}


@dataclass(frozen=True)
class SessionKey:
    id: str
    affinity: str


def new_affinity() -> str:
    return os.urandom(8).hex()


def encode_file(path: str, contents: bytes | str | os.PathLike[str]) -> dict[str, str]:
    if isinstance(contents, os.PathLike):
        contents = Path(contents).read_bytes()
    elif isinstance(contents, str):
        contents = contents.encode()
    return {"path": path, "base64": base64.b64encode(contents).decode()}


def encode_files(files: Files) -> list[dict[str, str]] | None:
    if files is None:
        return None
    if isinstance(files, Mapping):
        return [encode_file(name, contents) for name, contents in files.items()]
    paths = [Path(files)] if isinstance(files, (str, os.PathLike)) else map(Path, files)
    return [encode_file(path.name, path) for path in paths]


def run(session: SessionKey | None, code: str, vars: Values, files: Files, tools: Tools,
        final: str | None, limits: Values, result: str | None, markdown: bool | None,
        label: str | None) -> Request[results.RunResult]:
    functions = tools if isinstance(tools, Mapping) else {f.__name__: f for f in tools or ()}
    names: list[object] = [name for name in functions if name != final]
    if final:
        names.append({"name": final, "final": True})
    params = {"code": code, "vars": vars, "files": encode_files(files), "tools": names or None,
              "limits": limits, "result": result, "markdown": markdown, "label": label,
              "session": session and session.id}
    affinity = session.affinity if session else None
    return Request("run", params, results.read_run, functions, affinity)


def check(code: str, markdown: bool | None) -> Request[results.CheckResult]:
    return Request("check", {"code": code, "markdown": markdown}, results.read_check)


def calc(code: str | None, vars: Values, formula: str | None, explain: bool,
         markdown: bool | None) -> Request[results.CalcResult]:
    params = {"code": code, "formula": formula, "vars": vars, "explain": explain,
              "markdown": markdown}
    return Request("calc", params, results.read_calc)


def formulas() -> Request[list[dict[str, Any]]]:
    return Request("calc.list", {}, lambda json: list(json["formulas"]))


def scan(files: Files) -> Request[results.ScanResult]:
    return Request("scan", {"files": encode_files(files)}, results.read_scan)


def open_session(vars: Values, files: Files, limits: Values) -> Request[SessionKey]:
    affinity = new_affinity()
    return Request("session.open", {"vars": vars, "files": encode_files(files), "limits": limits},
                   lambda json: SessionKey(json["session"], affinity), affinity=affinity)


def read_file(session: SessionKey, path: str) -> Request[results.Artifact]:
    return Request("session.read", {"session": session.id, "path": path}, results.read_artifact,
                   affinity=session.affinity)


def close_session(session: SessionKey) -> Request[None]:
    return Request("session.close", {"session": session.id}, lambda json: None,
                   affinity=session.affinity)
