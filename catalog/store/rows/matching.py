"""Recognising a table whose rows the catalog already has, perhaps after a trip through a file."""

import math
from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from ....loaders.formats.rows import RowFile
from ....loaders.formats.tables import Value, key_text
from ..connection import Database, Transaction
from .keys import RowRef, property_name
from .loads import State


def same_rows(db: Database, state: State, file: RowFile) -> list[RowRef] | None:
    """The stored row for each of the file's, if they are the same rows, in any order.

    Only the columns that both have are compared, and every one of the file's must be among them.
    """
    stored = [{column.casefold(): column for column in batch.columns} for batch in state.batches]
    if any(header.casefold() not in each for header in file.stored for each in stored):
        return None

    def read(tx: Transaction) -> dict[tuple[str, ...], list[RowRef]]:
        rows = defaultdict(list)
        for batch, columns in zip(state.batches, stored, strict=True):
            names = [property_name(columns[header.casefold()]) for header in file.stored]
            given = {"batch": batch.id, "upserts": state.upserts_after(batch), "properties": names}
            for *row, values in sorted(tx.values("rows/values_of", **given), key=lambda e: e[0]):
                rows[tuple(map(_loosely, values))].append(RowRef(batch.id, *row))
        return {values: each[::-1] for values, each in rows.items()}

    waiting, found = db.read(read), []
    for values in (values for chunk in file.chunks() for values in chunk.values):
        equal = waiting.get(tuple(map(_loosely, values)))
        if not equal:
            return None
        found.append(equal.pop())
    return None if any(waiting.values()) else found


def _loosely(value: Value) -> str:
    """A value as text, the same whether it was read as text or as a number, date or boolean."""
    text = key_text(value)
    with suppress(ValueError):
        return str(int(text))
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return key_text(number if number.is_integer() else float(f"{number:.12g}"))
    if text.lower() in ("true", "false"):
        return text.lower()
    is_time = len(text) >= 19 and text[4] == "-" and text[10] in " T" and text[13] == ":"
    if is_time:
        with suppress(ValueError):
            return datetime.fromisoformat(text).isoformat().removesuffix("T00:00:00")
    return "" if text in ("NULL", "null", "NA", "N/A", "NaN", "nan", "None") else text
