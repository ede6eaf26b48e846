"""Finding the line of a seed's file that each row of its table was loaded from.

A database may keep rows in any order, and dbt gives the file's text types. So rows are matched
by their values, in the columns that loading left recognisable.
"""

import csv
import hashlib
import io
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from pathlib import Path

from ...formats.tables import Table, Value
from ...formats.tables.table import Rows


def with_lines(table: Table, path: Path, shown: str, delimiter: str) -> Table | None:
    """The table, with its rows placed in the file. None unless every one can be, for sure."""
    try:
        content = path.read_bytes()
        starts, written = _records(content.decode("utf-8-sig"), delimiter)
    except (OSError, UnicodeError, csv.Error, TypeError):
        return None
    if (order := align(list(table.rows()), written)) is None:
        return None
    lines = [starts[each] for each in order]

    def read() -> Rows:
        for line, (_, row, characters) in zip(lines, table.read(), strict=True):
            yield line, row, characters

    checksum = hashlib.sha256(table.checksum.encode() + content).hexdigest()
    return replace(table, file=shown, label=shown, checksum=checksum, unit="line", read=read)


def align(loaded: Sequence[Sequence[Value]], written: Sequence[Sequence[str]]) -> list[int] | None:
    """For each loaded row, the position of its record. Equal records are taken in order."""
    if len(loaded) != len(written) or len({len(each) for each in (*loaded, *written)}) > 1:
        return None
    ours = [list(map(_plain, column)) for column in zip(*loaded, strict=True)]
    theirs = [list(map(_plain, column)) for column in zip(*written, strict=True)]
    same = [n for n, column in enumerate(ours) if Counter(column) == Counter(theirs[n])]
    waiting: dict[tuple[Hashable, ...], list[int]] = defaultdict(list)
    for position in reversed(range(len(written))):
        alike = waiting[tuple(theirs[n][position] for n in same)]
        if alike and written[alike[0]] != written[position]:
            return None
        alike.append(position)
    order = []
    for position in range(len(loaded)):
        if not (alike := waiting[tuple(ours[n][position] for n in same)]):
            return None
        order.append(alike.pop())
    return order


def _records(text: str, delimiter: str) -> tuple[list[int], list[list[str]]]:
    """The records below the header, and the line at which each starts."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    next(reader, None)
    starts, records, line = [], [], reader.line_num + 1
    for record in reader:
        if record:
            starts.append(line)
            records.append(record)
        line = reader.line_num + 1
    return starts, records


def _plain(value: Value) -> Hashable:
    """The same for a text and for the number, truth value, date or null that dbt makes of it."""
    text = "" if value is None else str(value).strip()
    if (word := text.lower()) in ("", "null", "true", "false"):
        return word or "null"
    try:
        number = Decimal(text)
    except InvalidOperation:
        return text
    return number if number.is_finite() else word
