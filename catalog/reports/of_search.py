"""What there is to show of a search."""

from collections.abc import Mapping

from ..questions.shapes import Search
from .model import Block, Document, Note, Sheet, Span, table
from .wording import CUT_SHORT, count, listed, notice_row, one_line

_HEADERS = ("Name", "Type", "Namespace", "Matched", "Tags", "Description")
_COLUMNS = (
    *("record", "type", "namespace", "dataset", "column", "name", "matched", "description"),
    *("tags", "id", "message"),
)


def document(search: Search) -> Document:
    rows = [
        (
            Span(match["name"], "name"),
            match["type"],
            match["namespace"],
            match["matched"],
            listed(match["tags"]),
            one_line(match.get("description")),
        )
        for match in search["matches"]
    ]
    blocks: list[Block] = [table(_HEADERS, rows)] if rows else []
    if search["truncated"]:
        blocks.append(Note(CUT_SHORT, "warning"))
    return Document(count(len(rows), "match", "matches") if rows else "No matches", blocks)


def sheet(search: Search) -> Sheet:
    rows: list[Mapping[str, object]] = [{**it, "record": "match"} for it in search["matches"]]
    if search["truncated"]:
        rows.append(notice_row("truncated", CUT_SHORT))
    return Sheet(_COLUMNS, rows)
