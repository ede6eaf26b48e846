"""What there is to show of a list of records, such as a query's."""

from collections.abc import Mapping, Sequence

from ...loaders.errors import counted
from .model import Cell, Document, Note, Sheet, Table
from .wording import json_text

Records = Sequence[Mapping[str, object]]


def document(records: Records) -> Document:
    columns = _columns(records)
    if not columns:
        return Document(None, [Note(f"{counted(len(records), 'result')}.", "muted")])
    rows = [[_cell(record.get(column)) for column in columns] for record in records]
    return Document(None, [Table(columns, rows)])


def sheet(records: Records) -> Sheet:
    return Sheet(_columns(records), records)


def _columns(records: Records) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def _cell(value: object) -> Cell:
    if isinstance(value, bool) or not isinstance(value, str | int | float | None):
        return json_text(value)
    return value
