"""Recognising rows that the catalog already has, perhaps after a trip through a file and pandas."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal

from ....loaders.formats.rows import RowFile
from ....loaders.formats.tables import Value, key_text
from ..connection import Database
from ..forgetting.recognising import recognise
from ..forgetting.tombstones import NULL_WORDS
from ..transaction import Transaction
from .keys import RowRef, property_name
from .loads import State

# Of stored rows that look the same: any may be taken, or only all of them together, or none.
Twins = Literal["any", "all", "none"]


def stored_rows(
    tx: Transaction, state: State, columns: Sequence[str] = ()
) -> Iterator[tuple[RowRef, list[Value]]]:
    """A dataset's rows with these values, in the order in which they were loaded."""
    for batch in state.batches:
        spelled = {each.casefold(): each for each in batch.columns}
        spelled |= {each: each for each in batch.columns}
        stored = (spelled.get(each) or spelled.get(each.casefold()) for each in columns)
        names = [property_name(each) if each else "_absent" for each in stored]
        given = {"batch": batch.id, "upserts": state.upserts_after(batch), "properties": names}
        for *row, values in sorted(tx.values("rows/values_of", **given), key=lambda e: e[0]):
            yield RowRef(batch.id, *row), values


def same_rows(db: Database, state: State, file: RowFile) -> tuple[list[RowRef], bool] | None:
    """The stored row for each of the file's, and whether those are all the stored rows.

    The file may have fewer columns, and any order. None if it has a column or row of its own.
    """
    matched, whole = _match(db, state, file)
    found = list(filter(None, matched))
    return (found, whole) if found and len(found) == len(matched) else None


def matching_rows(db: Database, state: State, file: RowFile, twins: Twins) -> list[RowRef | None]:
    """The stored row, if any, for each of the file's. None at all if no values can tell."""
    return _match(db, state, file, twins)[0] if file.stored else []


def _match(
    db: Database, state: State, file: RowFile, twins: Twins = "any"
) -> tuple[list[RowRef | None], bool]:
    stored = [{column.casefold() for column in batch.columns} for batch in state.batches]
    rows = [values for chunk in file.chunks() for values in chunk.values]
    if not rows or any(h.casefold() not in each for h in file.stored for each in stored):
        return [], False
    types = {column.name: column.type or "" for column in file.table.columns}
    readers = list(map(_reader, zip(*rows, strict=True), (types[h] for h in file.stored)))

    def comparable(values: Sequence[Value]) -> tuple[str, ...]:
        return tuple(read(value) for read, value in zip(readers, values, strict=True))

    def read(tx: Transaction) -> dict[tuple[str, ...], list[RowRef]]:
        found = defaultdict(list)
        for row, values in stored_rows(tx, state, file.stored):
            found[comparable(values)].append(row)
        return {values: each[::-1] for values, each in found.items()}

    waiting, wanted = db.read(read), list(map(comparable, rows))
    for values, count in Counter(wanted).items() if twins != "any" else ():
        if len(waiting.get(values, ())) not in (1, count if twins == "all" else 1):
            waiting.pop(values, None)
    matched = [equal.pop() if (equal := waiting.get(each)) else None for each in wanted]
    unmatched = [position for position, row in enumerate(matched) if row is None]
    forgotten = recognise(db, state, file.table, unmatched)
    matched = [row or forgotten.get(position) for position, row in enumerate(matched)]
    known = set(forgotten.values())
    return matched, all(known.issuperset(each) for each in waiting.values())


def _reader(values: Sequence[Value], type: str) -> Callable[[Value], str]:
    """Reads a stored value as pandas did for this column. Text is compared exactly with text."""
    texts = {each for each in values if isinstance(each, str)}
    nulls, is_time = NULL_WORDS - texts, type.startswith(("date", "timestamp"))

    def read(value: Value) -> str:
        text = key_text(value)
        if text in nulls:
            return ""
        with suppress(ValueError, OverflowError):
            if is_time:
                return datetime.fromisoformat(text).isoformat()
            if not texts:
                return _number(text)
        return text if texts else text.lower()

    return read


def _number(text: str) -> str:
    with suppress(ValueError):
        return str(int(text))
    number = float(text)  # pandas' fast parser can miss the last digit of a float
    return key_text(number if number.is_integer() else float(f"{number:.15g}"))
