"""What a report has to show, whatever its format.

All text here is raw, and any of it may be a user's. Escaping is the formats' job.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

Style = Literal["normal", "name", "code", "muted", "good", "warning", "bad"]


class Span(NamedTuple):
    text: str
    style: Style = "normal"


class Route(NamedTuple):
    """Names in the order that a change travels."""

    names: Sequence[str]


Cell = str | int | float | Span | Route | None


class Heading(NamedTuple):
    text: str
    style: Style = "name"


class Note(NamedTuple):
    text: str
    style: Style = "normal"


class Facts(NamedTuple):
    pairs: Sequence[tuple[str, Cell]]


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers, and so aligns to the right."""
        kinds = ({type(cell) for cell in column} for column in zip(*self.rows, strict=True))
        return [kind - {type(None)} in ({int}, {float}, {int, float}) for kind in kinds]


class Branch(NamedTuple):
    level: int
    last: bool  # of its parent's children
    spans: Sequence[Span]


class Tree(NamedTuple):
    """Branches in reading order: flat, so that no format has to recurse."""

    branches: Sequence[Branch]


Block = Heading | Note | Facts | Table | Tree


class Document(NamedTuple):
    """For people: text, Markdown and HTML."""

    title: str | None
    blocks: Sequence[Block]


class Sheet(NamedTuple):
    """For CSV. A row may lack some columns, and its keys that are not columns are ignored."""

    columns: Sequence[str]
    rows: Iterable[Mapping[str, object]]


class Box(NamedTuple):
    id: str
    lines: Sequence[str]
    style: Style


class Arrow(NamedTuple):
    source: str
    target: str
    lines: Sequence[str]
    dotted: bool


class Diagram(NamedTuple):
    """For Mermaid."""

    boxes: Sequence[Box]
    arrows: Sequence[Arrow]
    notes: Sequence[str]


def span_of(cell: Cell, arrow: str = "→") -> Span:
    if isinstance(cell, Span):
        return cell
    if isinstance(cell, Route):
        return Span(f" {arrow} ".join(cell.names), "code")
    return Span("" if cell is None else str(cell))


def facts(*pairs: tuple[str, Cell]) -> Facts:
    """The facts that have a value."""
    return Facts([(label, cell) for label, cell in pairs if _filled(cell)])


def table(headers: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Table:
    """A table without the columns that are empty all the way down."""
    kept = [i for i in range(len(headers)) if i == 0 or any(_filled(row[i]) for row in rows)]
    return Table([headers[i] for i in kept], [[row[i] for i in kept] for row in rows])


def section(
    title: str, headers: Sequence[str], rows: Sequence[Sequence[Cell]], style: Style = "name"
) -> list[Block]:
    """A table under a heading, or nothing if there are no rows."""
    return [Heading(title, style), table(headers, rows)] if rows else []


def _filled(cell: Cell) -> bool:
    return cell is not None and cell != ""
