"""A table's key, from metadata, then names, then values."""

from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from .model import KnownBy
from .naming import is_key_name, is_measure, names_own_rows
from .profiles import Profile, Table, combine

_WIDEST = 3
_PARTS_TRIED = 7
_LONGEST_TEXT = 64  # prose is unique too


class Key(NamedTuple):
    columns: tuple[Profile, ...]
    known_by: KnownBy


def find_key(table: Table) -> Key | None:
    if declared := table.named(table.input.key):
        return Key(declared, "metadata")
    usable = [column for column in table.columns if can_identify(column)]
    complete = [column for column in usable if column.filled == table.rows]
    named = [column for column in complete if is_key_name(column)]
    own = [column for column in named if names_own_rows(column, table)]
    if found := _single(own) or _single(named):
        return Key(found, "names")
    others = [column for column in complete if not is_measure(column)]
    # Keys come first in a table, and a later column may be unique by luck.
    if found := _single(others[:1]):
        return Key(found, "values")
    if found := _composite(named, table.rows):
        return Key(found, "names")
    leading = [column for column in others if column.position < _PARTS_TRIED]
    found = (
        _composite([c for c in leading if c.position < 2 and not c.unique], table.rows)
        or _single([column for column in others if column.kind == "integer"])
        or _single(others)
        or _composite(leading, table.rows)
    )
    return Key(found, "values") if found else None


def can_identify(column: Profile) -> bool:
    if column.kind == "text":
        return column.varies and all(len(str(v)) <= _LONGEST_TEXT for v in column.values[:50])
    return column.varies and column.kind in ("integer", "date")


def _single(columns: list[Profile]) -> tuple[Profile, ...]:
    return next(((column,) for column in columns if column.unique), ())


def _composite(columns: list[Profile], rows: int) -> tuple[Profile, ...]:
    for width in range(2, _WIDEST + 1):
        for parts in combinations(columns[:_PARTS_TRIED], width):
            if prod(part.distinct for part in parts) < rows:
                continue
            if len(np.unique(combine([part.cells for part in parts]))) == rows:
                return parts
    return ()
