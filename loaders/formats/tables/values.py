"""Turns the values of every format into the few kinds that a row can hold."""

import json
import math
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from .limits import MAX_NESTING

Value = str | int | float | bool | None

_INT64 = 2**63


class NestingError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"a value is nested deeper than the limit of {MAX_NESTING} levels")


def key_text(value: Value) -> str:
    """The text by which a value is a key, so that 7, 7.0 and "7" all meet."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < _INT64:
        return str(int(value))
    return str(value)


def to_value(raw: Any) -> Value:
    """Any Python, NumPy or pandas value as a `Value`."""
    plain = _plain(raw, 0)
    if isinstance(plain, list | dict):
        return json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
    if isinstance(plain, int) and not -_INT64 <= plain < _INT64:
        return str(Decimal(plain))  # str() of an int stops at 4,300 digits
    return plain


def clean_text(text: str) -> str:
    """Lone surrogates cannot be stored. Escaping them keeps different keys different."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def text_size(row: list[Value]) -> int:
    return sum([len(value) for value in row if type(value) is str])


def _plain(raw: Any, depth: int) -> Any:
    """The value in JSON's own types."""
    if raw is None or isinstance(raw, bool):
        return raw
    if isinstance(raw, str):
        return clean_text(str.__str__(raw))
    if isinstance(raw, int):
        return int(raw)
    if isinstance(raw, float):
        return float(raw) if math.isfinite(raw) else None if math.isnan(raw) else str(raw)
    if isinstance(raw, Mapping | list | tuple | set | frozenset):
        return _nested(raw, depth + 1)
    if type(raw).__name__ in ("NAType", "NaTType"):  # by name, so as not to import pandas
        return None
    if isinstance(raw, date | time):
        return raw.isoformat()
    if isinstance(raw, timedelta):
        return _duration(raw)
    if isinstance(raw, Decimal):
        return None if raw.is_nan() else format(raw, "f")
    if isinstance(raw, bytes | bytearray | memoryview):
        return raw.hex()
    if type(raw).__module__ == "numpy" and hasattr(raw, "dtype"):
        return _plain(_from_numpy(raw), depth)
    return clean_text(str(raw))


def _nested(raw: Any, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise NestingError
    if isinstance(raw, Mapping):
        return {key_text(to_value(key)): _plain(item, depth) for key, item in raw.items()}
    items = [_plain(item, depth) for item in raw]
    # A set's order differs from one process to the next.
    return sorted(items, key=repr) if isinstance(raw, set | frozenset) else items


def _from_numpy(raw: Any) -> Any:
    if raw.ndim:
        return list(raw)
    if raw.dtype.kind == "f":
        return float(str(raw))  # a float32's 0.1, and not 0.10000000149
    if raw.dtype.kind in "mM" and isinstance(raw.item(), int):  # nanoseconds
        return raw.astype(f"{raw.dtype.kind}8[us]").item()
    return raw.item()


def _duration(span: timedelta) -> str:
    size = abs(span)
    minutes, seconds = divmod(size.days * 86_400 + size.seconds, 60)
    hours, minutes = divmod(minutes, 60)
    fraction = f".{size.microseconds:06}".rstrip("0.")
    return f"{'-' if span < timedelta() else ''}PT{hours}H{minutes}M{seconds}{fraction}S"
