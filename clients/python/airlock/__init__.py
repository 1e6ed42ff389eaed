"""Run Python that a model wrote in airlock's sandbox.

    with Airlock() as airlock:
        result = airlock.run("sum(values)", vars={"values": [1, 2, 3]})
"""
from ._async_client import AsyncAirlock, AsyncSession
from ._client import Airlock, Session
from ._errors import AirlockError, ServerError, UnknownSession
from ._results import (Artifact, CalcResult, CheckResult, ErrorInfo, Finding, Isolation, RunResult,
                       ScanResult, Usage, Value)

__all__ = [
    "Airlock", "AirlockError", "Artifact", "AsyncAirlock", "AsyncSession", "CalcResult",
    "CheckResult", "ErrorInfo", "Finding", "Isolation", "RunResult", "ScanResult", "ServerError",
    "Session", "UnknownSession", "Usage", "Value",
]
