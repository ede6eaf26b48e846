"""What there is to show of a search."""

from collections.abc import Mapping

from ...loaders.errors import counted
from ..questions.shapes import Search
from . import of_tags
from .model import Block, Document, Note, Route, Sheet, Span, table
from .wording import CUT_SHORT, listed, notice_row, one_line

_HEADERS = ("Name", "Type", "Namespace", "Matched", "Tags", "Inherits", "Path", "Description")
_COLUMNS = (
    *("record", "type", "namespace", "dataset", "column", "name", "matched", "description"),
    *("tags", "id", "message", "inherited"),
)


def document(search: Search) -> Document:
    matches = search["matches"]
    rows = [
        (
            Span(match["name"], "name"),
            match["type"],
            match["namespace"],
            match["matched"],
            listed(match["tags"]),
            inherited and of_tags.name(inherited),
            inherited and Route(inherited["path"]),
            one_line(match.get("description")),
        )
        for match in matches
        for inherited in match.get("inherited") or [None]
    ]
    blocks: list[Block] = [table(_HEADERS, rows)] if rows else []
    blocks += of_tags.doubts(each for match in matches for each in match.get("inherited", ()))
    if search["truncated"]:
        blocks.append(Note(CUT_SHORT, "warning"))
    return Document(counted(len(matches), "match", "matches") if rows else "No matches", blocks)


def sheet(search: Search) -> Sheet:
    rows: list[Mapping[str, object]] = [{**it, "record": "match"} for it in search["matches"]]
    if search["truncated"]:
        rows.append(notice_row("truncated", CUT_SHORT))
    return Sheet(_COLUMNS, rows)
