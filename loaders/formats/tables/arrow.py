"""Arrow's types as columns, and its arrays as values."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from ...records import Column
from .names import fold, trim
from .values import Value, key_text, to_value


def arrow_columns(name: str, type: Any, parent: str | None = None) -> Iterator[Column]:
    """A column, then the fields of any struct that it is or lists."""
    yield Column(name, _type_name(type), parent=parent)
    while _is_list(type):
        type = type.value_type
    if pa.types.is_struct(type):
        for field in type:
            yield from arrow_columns(f"{name}.{trim(field.name)}", field.type, name)


def distinct(columns: Iterable[Column]) -> tuple[Column, ...]:
    """A column named `a.b` wins over the field `b` of a column `a`."""
    columns = list(columns)
    taken = {fold(column.name) for column in columns if column.parent is None}
    kept: list[Column] = []
    for column in columns:
        if column.parent is None or fold(column.name) not in taken:
            taken.add(fold(column.name))
            kept.append(column)
    return tuple(kept)


def arrow_values(array: Any) -> list[Value]:
    type = array.type
    if pa.types.is_float32(type):  # through text, so that 0.1 is not 0.10000000149
        array = array.cast(pa.string()).cast(pa.float64())
    values = array.to_pylist()
    if pa.types.is_signed_integer(type) or _type_name(type) in ("string", "bool"):
        return values
    if "map<" in str(type):
        values = [_with_maps(value, type) for value in values]
    return list(map(to_value, values))


def _with_maps(value: Any, type: Any) -> Any:
    """pyarrow gives a map as a list of pairs, which only its type tells from a list."""
    if value is None:
        return None
    if pa.types.is_map(type):
        return {key_text(to_value(key)): _with_maps(item, type.item_type) for key, item in value}
    if pa.types.is_struct(type):
        return {field.name: _with_maps(value[field.name], field.type) for field in type}
    if _is_list(type):
        return [_with_maps(item, type.value_type) for item in value]
    return value


def _is_list(type: Any) -> bool:
    return isinstance(type, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and (
        not pa.types.is_map(type)
    )


def _type_name(type: Any) -> str:
    """Arrow's name, less what concerns only storage and so differs between writers."""
    if pa.types.is_dictionary(type):
        return _type_name(type.value_type)
    if pa.types.is_map(type):
        return f"map<{_type_name(type.key_type)}, {_type_name(type.item_type)}>"
    if _is_list(type):
        return f"list<{_type_name(type.value_type)}>"
    if pa.types.is_struct(type):
        fields = ", ".join(f"{field.name}: {_type_name(field.type)}" for field in type)
        return f"struct<{fields}>"
    if pa.types.is_date(type):
        return "date"
    return str(type).removeprefix("large_").removesuffix("_view")
