"""Reads a pandas DataFrame, and never changes it."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...errors import InputError, quoted
from ...records import Column
from .arrow import arrow_columns, arrow_values, distinct
from .names import check_headers
from .table import Rows, Table
from .values import NestingError, Value, key_text, text_size, to_value

LABEL = "DataFrame"

_BLOCK_ROWS = 2048  # part of the checksum's definition


def read_frame(frame: pd.DataFrame) -> Table:
    named = list(_named_series(frame))
    headers = check_headers([name for name, _ in named], LABEL)
    series = dict(zip(headers, (values for _, values in named), strict=True))
    columns = distinct(c for name, values in series.items() for c in _columns(name, values.dtype))
    count = len(frame)

    def blocks(digest: Any) -> Iterator[list[list[Value]]]:
        digest.update(json.dumps(headers).encode())
        for start in range(0, count, _BLOCK_ROWS):
            block = [_values(name, values, start) for name, values in series.items()]
            digest.update(json.dumps(block).encode())
            yield block

    original = hashlib.sha256()
    for _ in blocks(original):
        pass

    def rows() -> Rows:
        digest, position = hashlib.sha256(), 0
        for block in blocks(digest):
            for row in map(list, zip(*block, strict=True)):
                position += 1
                yield position, row, text_size(row)
        if digest.digest() != original.digest():
            raise InputError("The DataFrame changed while it was being read. Pass a copy of it.")

    return Table(None, LABEL, original.hexdigest(), headers, columns, rows)


def _named_series(frame: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    columns = [(label_text(label), frame.iloc[:, i]) for i, label in enumerate(frame.columns)]
    for level, label in enumerate(frame.index.names):
        if label is None:
            continue
        name, index = label_text(label), frame.index.get_level_values(level)
        # set_index(drop=False) leaves the same column in both places.
        if not any(name == other and index.equals(pd.Index(values)) for other, values in columns):
            yield name, pd.Series(index)
    yield from columns


def label_text(label: Any) -> str:
    """The label of a column or of a level, whose parts are joined if it has several."""
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(text for part in parts if (text := key_text(to_value(part))))


def _columns(name: str, dtype: Any) -> Iterator[Column]:
    if isinstance(dtype, pd.ArrowDtype):
        yield from arrow_columns(name, dtype.pyarrow_dtype)
    else:
        yield Column(name, "string" if isinstance(dtype, pd.StringDtype) else str(dtype))


def _values(name: str, series: Any, start: int) -> list[Value]:
    part = series.iloc[start : start + _BLOCK_ROWS]
    try:
        if isinstance(part.dtype, pd.ArrowDtype):
            return arrow_values(part.array.__arrow_array__())
        if str(part.dtype) in ("int64", "bool"):
            return part.tolist()
        narrow = str(part.dtype).lower() in ("float32", "float16")  # tolist() would widen them
        return list(map(to_value, part.array if narrow else part.tolist()))
    except NestingError as error:
        raise InputError(f"{LABEL} column {quoted(name)}: {error}. Flatten it.") from error
