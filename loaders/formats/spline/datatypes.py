"""A plan's table of data types, and the columns that attributes of those types make."""

import re
from collections.abc import Sequence
from typing import Any

from ...errors import shortened
from ...records import Column
from .checks import loose_text, new_identifier, objects, text
from .graph import DataType, Node, upstream_first

_LONGEST_NAME = 1000
_MOST_DEPTH = 20
_MOST_NESTED = 10_000  # types are shared, so a few lines can describe billions of fields
_TYPE_NAME = re.compile(r"[A-Za-z][\w(),<>: ]*")


class DataTypes:
    def __init__(self, entries: Any) -> None:
        self._types: dict[str, DataType] = {}
        listed = list(objects(entries, "extraInfo.dataTypes"))
        for entry, place in listed:
            self._types[new_identifier(entry, place, self._types)] = DataType(place)
        for (entry, place), made in zip(listed, self._types.values(), strict=True):
            made.name = loose_text(entry, "name")
            made.element = self.find(entry.get("elementDataTypeId"))
            made.fields = [
                (text(each.get("name"), f"{at}.name", "_"), self.find(each.get("dataTypeId")))
                for each, at in objects(entry.get("fields"), f"{place}.fields")
            ]
        for made in upstream_first(self._types.values(), _parts):
            made.name = shortened(_spelled(made), _LONGEST_NAME)

    def find(self, key: Any) -> DataType | None:
        """Producers without a table of types may give a type's name in place of its id."""
        if not isinstance(key, str | int):
            return None
        if found := self._types.get(str(key)):
            return found
        return DataType("", str(key)) if _TYPE_NAME.fullmatch(str(key)) else None


def type_name(datatype: DataType | None) -> str | None:
    return (datatype.name or None) if datatype else None


def columns_of(attributes: Sequence[Node]) -> tuple[Column, ...]:
    """A column for each attribute, followed by one for each field of a struct."""
    columns: dict[str, Column] = {}
    room = _MOST_NESTED
    pending: list[tuple[str, DataType | None, str | None, int]] = [
        (each.name, each.type, None, 0) for each in reversed(attributes)
    ]
    while pending:
        name, datatype, parent, depth = pending.pop()
        columns.setdefault(name, Column(name, type_name(datatype), parent=parent))
        if datatype and depth < _MOST_DEPTH and len(datatype.fields) <= room:
            room -= len(datatype.fields)
            pending += [(f"{name}.{n}", t, name, depth + 1) for n, t in reversed(datatype.fields)]
    return tuple(columns.values())


def _parts(datatype: DataType) -> list[DataType]:
    return [each for each in (datatype.element, *(t for _, t in datatype.fields)) if each]


def _spelled(datatype: DataType) -> str:
    if datatype.element:
        return f"array<{datatype.element.name}>"
    if datatype.fields:
        fields = (f"{name}:{type_name(each) or 'unknown'}" for name, each in datatype.fields)
        return f"struct<{','.join(fields)}>"
    return datatype.name
