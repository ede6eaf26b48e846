"""Row files as records: each row's line, key, values and pointers."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..errors import InputError, quoted
from ..records import Name
from .tables import Table, Value, key_text

CHUNK_ROWS = 10_000
MAX_KEY_LENGTH = 2000  # four bytes a character still fit in an index key
MAX_RUNS = 10_000
LINK_COLUMNS = ("source_dataset", "source_key", "target_dataset", "target_key")

Role = Literal["from", "lookup", "origin"]


class Pointer(NamedTuple):
    """These columns of the file hold the key of a row of `dataset`."""

    role: Role
    dataset: Name
    columns: tuple[str, ...]


@dataclass
class Rows:
    """Some consecutive rows, column by column. An empty pointer is an empty text."""

    lines: list[int]
    values: list[list[Value]]
    keys: list[str] | None
    pointers: list[list[str]]
    runs: list[str] | None


class Link(NamedTuple):
    """With no `source_key`, it says that the target row was generated."""

    line: int
    source_dataset: str
    source_key: str
    target_dataset: str
    target_key: str


class Discard(NamedTuple):
    line: int
    key: str
    reason: str


def composite_key(parts: Sequence[str]) -> str:
    return json.dumps(list(parts), ensure_ascii=False, separators=(",", ":"))


def key_as_stored(text: str, width: int) -> str:
    """A key as someone typed it, as the catalog holds it for a key of `width` columns.

    A composite key may be a JSON array, however spaced, or its parts with commas between.
    """
    if width < 2:
        return text
    try:
        parts = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        parts = None
    if not isinstance(parts, list):
        parts = text.split(",")
    if len(parts) != width or any(isinstance(part, list | dict) for part in parts):
        return text
    return composite_key([key_text(part) for part in parts])


class RowFile:
    """A table, read with the options of a load. Misspelt columns are refused before any row."""

    def __init__(
        self,
        table: Table,
        *,
        key: Sequence[str],
        pointers: Sequence[Pointer],
        run_column: str | None,
        omit: Sequence[str],
        keys_only: bool,
    ) -> None:
        self.table = table
        self.key = self._headers(key)
        self.pointers = [each._replace(columns=self._headers(each.columns)) for each in pointers]
        self.run_column = self._headers([run_column])[0] if run_column else None
        left_out = set(self._headers(omit))
        self.stored = () if keys_only else tuple(h for h in table.headers if h not in left_out)

    def chunks(self) -> Iterator[Rows]:
        table = self.table
        kept = [table.index(header) for header in self.stored]
        whole = len(kept) == len(table.headers)
        keys = _key_reader(table, self.key) if self.key else None
        pointers = [_key_reader(table, each.columns, blank=True) for each in self.pointers]
        runs = _key_reader(table, [self.run_column]) if self.run_column else None
        for lines, rows in table.chunks(CHUNK_ROWS):
            yield Rows(
                lines,
                rows if whole else [[row[i] for i in kept] for row in rows],
                keys(lines, rows) if keys else None,
                [read(lines, rows) for read in pointers],
                runs(lines, rows) if runs else None,
            )

    def _headers(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.table.headers[self.table.index(name)] for name in names)


def read_links(table: Table) -> Iterator[list[Link]]:
    readers = [_key_reader(table, [column]) for column in LINK_COLUMNS]
    for lines, rows in table.chunks(CHUNK_ROWS):
        columns = [read(lines, rows) for read in readers]
        links = [
            Link(line, source.strip(), source_key, target.strip(), target_key)
            for line, source, source_key, target, target_key in zip(lines, *columns, strict=True)
        ]
        for link in links:
            needed = ["target_dataset", "target_key", *["source_dataset"] * bool(link.source_key)]
            if blank := [column for column in needed if not getattr(link, column)]:
                raise InputError(
                    f"{table.place(link.line)}: {blank[0]} is empty. Fill it in, or drop the line."
                )
        yield links


def read_discards(
    table: Table, key: Sequence[str], reason: str | None, reason_column: str | None
) -> Iterator[list[Discard]]:
    keys = _key_reader(table, key)
    column = None if reason_column is None else table.index(reason_column)
    for lines, rows in table.chunks(CHUNK_ROWS):
        reasons = [
            ("" if column is None else key_text(row[column]).strip()) or reason or ""
            for row in rows
        ]
        if "" in reasons:
            raise InputError(
                f"{table.place(lines[reasons.index('')])}: the reason is empty. "
                "Fill it in, or give --reason for the rows that have none."
            )
        yield list(map(Discard, lines, keys(lines, rows), reasons))


def _key_reader(
    table: Table, columns: Sequence[str], *, blank: bool = False
) -> Callable[[list[int], list[list[Value]]], list[str]]:
    """With `blank`, a composite whose parts are all empty is itself empty."""
    indexes = [table.index(column) for column in columns]

    def read(lines: list[int], rows: list[list[Value]]) -> list[str]:
        parts = [[key_text(row[index]) for row in rows] for index in indexes]
        keys = parts[0]
        if len(parts) > 1:
            each_row = zip(*parts, strict=True)
            keys = [composite_key(each) if any(each) or not blank else "" for each in each_row]
        if max(map(len, keys), default=0) > MAX_KEY_LENGTH:
            line = next(n for n, key in zip(lines, keys, strict=True) if len(key) > MAX_KEY_LENGTH)
            raise InputError(
                f"{table.place(line)}: {quoted(','.join(columns))} holds more than "
                f"{MAX_KEY_LENGTH:,} characters, the limit for a key. Name a shorter column."
            )
        return keys

    return read
