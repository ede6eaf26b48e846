"""The table that every reader returns."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ...errors import InputError, quoted, suggest
from ...records import Column
from .limits import CHUNK_TEXT
from .names import fold
from .values import Value

# For each row: where it starts, its values, and how many characters of text they hold.
Rows = Generator[tuple[int, list[Value], int], None, None]

_TOTALS = ("total", "totals", "grand total")
_SOME_ROWS = 10_000
_CELL_COST = 8  # so that very wide rows of numbers or blanks also end a chunk


class Chunk(NamedTuple):
    lines: list[int]
    rows: list[list[Value]]


@dataclass
class Table:
    """An open row file or DataFrame. Reading the rows can add to `notes`, so show them last."""

    file: str | None
    label: str
    checksum: str
    headers: tuple[str, ...]
    columns: tuple[Column, ...]
    read: Callable[[], Rows] = field(repr=False)
    unit: Literal["line", "row"] = "row"
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)
    nulls: frozenset[str] = frozenset()
    verify: Callable[[], None] | None = field(default=None, repr=False)

    def index(self, name: str) -> int:
        """The position in each row of the column that the user named."""
        if (position := self._positions.get(fold(name))) is not None:
            return position
        found = ", ".join(map(quoted, self.headers[:30]))
        more = f" and {len(self.headers) - 30} more" if len(self.headers) > 30 else ""
        raise InputError(
            f"{self.label}: there is no column {quoted(name)}.{suggest(name, self.headers)} "
            f"The columns are {found}{more}."
        )

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {fold(header): position for position, header in enumerate(self.headers)}

    def place(self, line: int) -> str:
        return f"{self.label} {self.unit} {line}"

    def chunks(self, size: int) -> Iterator[Chunk]:
        """All rows from the first, at most `size` at a time, and fewer when they are wide."""
        try:
            yield from self._chunks(size)
        except InputError:
            self._verify()  # a file that is being rewritten looks damaged, and is not
            raise
        self._verify()

    def rows(self) -> Iterator[list[Value]]:
        return (row for chunk in self.chunks(_SOME_ROWS) for row in chunk.rows)

    def lines(self) -> list[int]:
        """Where each row starts."""
        return [line for chunk in self.chunks(_SOME_ROWS) for line in chunk.lines]

    def _verify(self) -> None:
        if self.verify is not None:
            self.verify()

    def _chunks(self, size: int) -> Iterator[Chunk]:
        nulls, overhead = self.nulls, _CELL_COST * len(self.headers)
        lines: list[int] = []
        rows: list[list[Value]] = []
        line, row, weight = 0, [], 0
        with closing(self.read()) as records:
            for line, row, characters in records:
                if nulls and not nulls.isdisjoint(row):
                    row = [None if value in nulls else value for value in row]
                lines.append(line)
                rows.append(row)
                weight += characters + overhead
                if len(rows) >= size or weight >= CHUNK_TEXT:
                    yield Chunk(lines, rows)
                    lines, rows, weight = [], [], 0
        if row and isinstance(row[0], str) and fold(row[0]).rstrip(":") in _TOTALS:
            add_note(self.notes, f"{self.place(line)} looks like a total, and was read as a row.")
        if rows:
            yield Chunk(lines, rows)


def add_note(notes: list[str], note: str) -> None:
    """Adds a note once, however often the rows are read."""
    if note not in notes:
        notes.append(note)
