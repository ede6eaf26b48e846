"""One form for each value, so that 7, 7.0 and "7" are equal, and so are two spellings of a date."""

import json
import math
import re
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

Cell = float | str | datetime

EXACT_INTEGERS = 2**53  # a float cannot tell larger ones apart, so they are compared as text
NULL_WORDS = frozenset({"", "null", "none", "nan", "nat", "<na>", "n/a", "#n/a", "\\n"})
_INFINITIES = frozenset({"inf", "-inf", "+inf", "infinity", "-infinity", "+infinity"})
_NUMBER = re.compile(r"-?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]\d+)?", re.ASCII)
_DATE = re.compile(r"\d{4}([-/])\d\d\1\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)


def canonical(value: Any) -> Cell | None:
    """A number as a float, a time in UTC with no zone, a null as None, and the rest as text."""
    if isinstance(value, str):
        return _from_text(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | np.integer):
        return float(value) if abs(int(value)) < EXACT_INTEGERS else str(value)
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None
    if isinstance(value, np.floating | Decimal):
        return _from_text(str(value))
    if value is None or value is pd.NaT or value is pd.NA:
        return None
    if isinstance(value, date):
        return _from_text(value.isoformat())
    return _from_text(as_text(value))


def as_text(value: Any) -> str:
    """Any cell as text that is equal for equal cells, including those that cannot be hashed."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        value = sorted(map(str, value))
    if isinstance(value, dict):
        value = dict(sorted(((str(k), v) for k, v in value.items()), key=lambda item: item[0]))
    if isinstance(value, bytes | bytearray | memoryview):
        return "0x" + value.hex()
    if isinstance(value, list | tuple | dict):
        try:
            return json.dumps(value, default=as_text)
        except (TypeError, ValueError):
            pass
    return str(value)


def plain(cell: Cell | None) -> Any:
    """A cell as JSON would have it."""
    if isinstance(cell, datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < EXACT_INTEGERS else float(cell)
    return cell


def _from_text(text: str) -> Cell | None:
    bare = text.strip()
    if _NUMBER.fullmatch(bare):
        number = float(bare)
        if abs(number) >= EXACT_INTEGERS and bare.lstrip("-").isdigit():
            return bare
        return number + 0.0 if math.isfinite(number) else None  # adding zero drops its sign
    if _DATE.fullmatch(bare):
        try:
            time = datetime.fromisoformat(bare.replace("/", "-"))
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
        except (ValueError, OverflowError):
            return text
    lower = bare.lower()
    if lower in NULL_WORDS or lower in _INFINITIES:
        return None
    return lower if lower in ("true", "false") else text
