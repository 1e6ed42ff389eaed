"""JSON for the values that callers really have: dates, Decimals, arrays, data frames."""
from __future__ import annotations

import dataclasses
import datetime
import decimal
import enum
import json
import os
import uuid
from collections.abc import Mapping, Set
from typing import Any


def simplify(value: Any) -> Any:
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (os.PathLike, uuid.UUID)):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (Set, range)):
        return list(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return value.to_dict("records")
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} has no JSON form; pass it as a file")


ENCODER = json.JSONEncoder(separators=(",", ":"), default=simplify)


def encode(value: Any) -> bytes:
    return ENCODER.encode(value).encode()


def decode(text: bytes) -> Any:
    try:
        return json.loads(text.decode())
    except ValueError:
        # int() refuses more than 4,300 digits, and sandboxed code can return that many.
        return json.loads(text, parse_int=lambda digits: int(decimal.Decimal(digits)))
