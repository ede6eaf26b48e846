"""A PostgreSQL table's rows, held as the text that COPY gives until their values are asked for."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ....formats.tables import Value, to_value
from .base import Contents

# With these, a value has one text, whatever the script or the login has set.
SETTINGS = """
    SET LOCAL timezone = 'UTC'; SET LOCAL datestyle = 'ISO'; SET LOCAL intervalstyle = 'postgres';
    SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex';
    SET LOCAL client_encoding = 'UTF8'
"""
_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("smallint", "integer", "bigint"), int),
    **dict.fromkeys(("real", "double"), float),
    **dict.fromkeys(("json", "jsonb", "array"), json.loads),
    "boolean": lambda text: text == "t",
    "bytea": lambda text: text[2:],
    "numeric": lambda text: None if text == "NaN" else text,
    "timestamp": datetime.fromisoformat,
    "time": time.fromisoformat,
    "interval": lambda text: timedelta(seconds=float(text)),
}
_BLOCK_ROWS = 4096


def _kind(type: str) -> str:
    return "array" if type.endswith("[]") else type.partition("(")[0].partition(" ")[0]


def exported(value: str, type: str) -> str:
    """SQL for a column in a form that `read_contents` can read."""
    forms = {"array": f"to_json({value})", "interval": f"extract(epoch FROM {value})"}
    return forms.get(_kind(type), value)


def read_contents(data: memoryview, types: Sequence[str]) -> Contents:
    """Each line has a row's id, its hash and its values."""
    if not data:
        return Contents(np.empty(0, np.int64), np.empty(0, np.int64), lambda: iter(()))
    names = [str(index) for index in range(len(types) + 2)]
    kinds = dict.fromkeys(names, pa.large_string()) | dict.fromkeys(names[:2], pa.int64())
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=names, block_size=min(len(data) + 1, 1 << 30)),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            column_types=kinds,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    if (np.diff(table.column(0).to_numpy()) < 0).any():
        table = table.sort_by("0")
    readers = [_READERS.get(_kind(type)) for type in types]

    def blocks() -> Iterator[list[list[Value]]]:
        for batch in table.to_batches(_BLOCK_ROWS):
            yield list(map(_values, batch.columns[2:], readers))

    return Contents(table.column(0).to_numpy(), table.column(1).to_numpy(), blocks)


def _values(array: Any, read: Callable[[str], Any] | None) -> list[Value]:
    if read is int:
        return array.cast(pa.int64()).to_pylist()
    texts = array.to_pylist()
    return [None if text is None else _value(text, read) for text in texts] if read else texts


def _value(text: str, read: Callable[[str], Any]) -> Value:
    try:
        return to_value(read(text))
    except (ValueError, OverflowError, RecursionError):  # as with a timestamp of infinity
        return text
