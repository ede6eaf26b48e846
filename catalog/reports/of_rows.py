"""What there is to show of a page of rows."""

from collections.abc import Iterable, Iterator, Mapping

from ...loaders.errors import counted
from ..questions.graph_shapes import RowPage
from ..questions.shapes import Node, Value
from .model import Block, Cell, Document, Note, Sheet, Span, Table
from .wording import listed, where

_PLACE = ("key", "version", "file", "sheet", "line", "id")


def document(page: RowPage) -> Document:
    stored, rows = _stored(page), page["rows"]
    lines = [
        (Span(row.get("key", ""), "name"), *map(_cell, _values(row, stored)), where(row), row["id"])
        for row in rows
    ]
    blocks: list[Block] = [Table(("Key", *stored, "From", "Id"), lines)] if rows else []
    if page["omitted"]:
        blocks.append(Note(f"The values of {listed(page['omitted'])} are not stored.", "muted"))
    if page["more"]:
        blocks.append(Note(_more(page), "warning"))
    return Document(_title(page), blocks)


def sheet(page: RowPage, rows: Iterable[Node] | None = None) -> Sheet:
    """The dataset's own columns, then ours, whose names begin with enough underscores to differ."""
    stored, mark = _stored(page), "_"
    while any(mark + name in stored for name in (*_PLACE, "note")):
        mark += "_"
    columns = [*stored, *(mark + name for name in _PLACE)]

    def records() -> Iterator[Mapping[str, object]]:
        for row in page["rows"] if rows is None else rows:
            yield dict(zip(columns, [*_values(row, stored), *map(row.get, _PLACE)], strict=True))
        if page["more"]:
            yield {f"{mark}note": _more(page)}

    return Sheet([*columns, *[f"{mark}note"] * page["more"]], records())


def _stored(page: RowPage) -> list[str]:
    return [each for each in page["columns"] if each not in page["omitted"]]


def _values(row: Node, columns: list[str]) -> list[Value]:
    """An earlier load may have spelled a header in another case."""
    values = row.get("values", {})
    if all(each in values for each in columns):
        return [values[each] for each in columns]
    folded = {name.casefold(): value for name, value in values.items()}
    return [folded.get(each.casefold()) for each in columns]


def _cell(value: Value) -> Cell:
    return str(value).lower() if isinstance(value, bool) else value


def _title(page: RowPage) -> str:
    shown, first, total = len(page["rows"]), page["offset"] + 1, page["total"]
    name = page["dataset"] + ("" if page["version"] is None else f", version {page['version']}")
    if shown == total:
        return f"{counted(shown, 'row')} of {name}"
    among = "" if total is None else f" of {total:,}"
    if not shown:
        return f"No rows from {first:,} on{among} in {name}"
    return f"Rows {first:,} to {first + shown - 1:,}{among} in {name}"


def _more(page: RowPage) -> str:
    after = page["offset"] + len(page["rows"])
    return f"There are more rows. Pass --offset {after} for the next, or --limit 0 for all."
