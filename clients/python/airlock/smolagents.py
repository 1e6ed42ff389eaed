"""An executor for smolagents' CodeAgent. It does not import that package.

    agent = CodeAgent(tools=[...], model=model, executor=AirlockExecutor(preload=["pandas"]))
"""
from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Callable

from ._client import Airlock, Session
from ._errors import UnknownSession
from ._results import Artifact, RunResult

FINAL_ANSWER = "final_answer"
STATE_LOST = "The session has ended. Variables, imports and files from earlier steps are lost."


@dataclass
class CodeOutput:
    output: Any
    logs: str
    is_final_answer: bool

    def __iter__(self) -> Iterator[Any]:
        """Older versions of smolagents unpack a tuple."""
        return iter((self.output, self.logs, self.is_final_answer))


class ExecutionError(ValueError):
    """The step failed. The agent shows the message to the model, which can try again."""


def explain(result: RunResult) -> str:
    parts = [result.error, *result.gate.findings, None if result.session_alive else STATE_LOST]
    return "\n".join(str(part) for part in parts if part) or f"The run ended as {result.status}."


class AirlockExecutor:
    """Runs the agent's steps in one session. Its tools run here, outside the sandbox.

    `options` are those of Airlock, unless a `client` is given. `artifacts` collects the files
    that the steps make.
    """

    def __init__(self, client: Airlock | None = None, **options: Any) -> None:
        self._client = client or Airlock(**options)
        self._owns_client = client is None
        self._session: Session | None = None
        self._tools: dict[str, Callable[..., Any]] = {}
        self._variables: dict[str, Any] = {}
        self._unsent: dict[str, Any] = {}
        self.artifacts: list[Artifact] = []
        # The agent reads a failed step's output from here.
        self.state: dict[str, Any] = {"_print_outputs": ""}

    def send_tools(self, tools: Mapping[str, Callable[..., Any]]) -> None:
        self._tools = dict(tools)

    def send_variables(self, variables: Mapping[str, Any]) -> None:
        self._variables.update(variables)
        self._unsent.update(variables)

    def __call__(self, code_action: str) -> CodeOutput:
        self.state["_print_outputs"] = ""
        result = self._step(code_action)
        logs = self.state["_print_outputs"] = result.stdout + result.stderr
        self.artifacts += result.artifacts
        if not result.ok:
            raise ExecutionError(explain(result))
        value = result.value
        output = value and (value.json if value.has_json else value.text)
        if result.final and callable(self._tools.get(FINAL_ANSWER)):
            output = self._tools[FINAL_ANSWER](output)
        return CodeOutput(output, logs, result.final)

    def _step(self, code: str) -> RunResult:
        if not self._session:
            self._session = self._client.session(self._variables)
            self._unsent = {}
        try:
            result = self._session.run(code, self._unsent, tools=self._tools, final=FINAL_ANSWER)
        except UnknownSession:
            self._session = None
            raise ExecutionError(f"{STATE_LOST} This step did not run.") from None
        if result.status != "rejected":
            self._unsent = {}
        if not result.session_alive:
            self._session = None
        return result

    def cleanup(self) -> None:
        if self._session:
            self._session.close()
            self._session = None
        if self._owns_client:
            self._client.close()

    def __enter__(self) -> AirlockExecutor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cleanup()
