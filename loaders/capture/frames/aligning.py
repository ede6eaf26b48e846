"""Finds a frame's rows and columns in a table, or says that it cannot be sure of them."""

import math
import re
from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...formats.tables import Table, Value, key_text, to_value
from ...formats.tables.names import fold
from ..model import Positions
from .shadows import positions

_SAMPLE = 2000  # rows whose values are compared, where the counts agree as well
_UNNAMED = re.compile(r"Unnamed: (\d+)|column_(\d+)")


class Alignment(NamedTuple):
    rows: Positions  # for each of the frame's, and -1 for a blank one that the table leaves out
    columns: list[str | None]  # None: the row numbers of an index, which the table leaves out


def lines_of(table: Table) -> Positions:
    return positions(table.lines())


def frame_of(table: Table) -> Any:
    return pd.DataFrame(list(table.rows()), columns=list(table.headers), dtype=object)


def aligned(
    flat: Any,
    table: Table,
    candidates: Positions,
    *,
    whole: bool = True,
    converted: bool = False,
    thorough: bool = False,
) -> Alignment | None:
    """The frame's rows are the `candidates` in order, or unless `whole`, the first of them."""
    columns = _columns(list(flat.columns), table)
    if columns is None or (converted and not whole and len(flat) != len(candidates)):
        return None
    named = [name is not None for name in columns]
    everything = np.ones(len(flat), dtype=bool)
    for present in (everything, flat.loc[:, named].notna().any(axis=1).to_numpy()):
        count = int(present.sum())
        if count == len(candidates) or (count < len(candidates) and not whole):
            rows = np.full(len(flat), -1, dtype=np.int64)
            rows[present] = candidates[:count]
            sampled = count == len(candidates) and not thorough
            if converted or _agree(flat, table, Alignment(rows, columns), sampled):
                return Alignment(rows, columns)
    return None


def without_lines(lines: Positions, skipped: Container[int]) -> Positions:
    if not skipped:
        return np.arange(len(lines))
    return positions([i for i, line in enumerate(lines.tolist()) if line - 1 not in skipped])


def by_content(flat: Any, other: Any) -> Positions:
    """For each row, an equal row of `other` that no earlier one has taken, or -1."""
    free: dict[tuple[str, ...], list[int]] = {}
    for place, row in reversed(list(enumerate(_texts(other[list(flat.columns)])))):
        free.setdefault(row, []).append(place)
    return positions([free[row].pop() if free.get(row) else -1 for row in _texts(flat)])


def _texts(flat: Any) -> list[tuple[str, ...]]:
    rows = flat.itertuples(index=False, name=None)
    return [tuple(key_text(to_value(each)) for each in row) for row in rows]


def _columns(labels: list[str], table: Table) -> list[str | None] | None:
    headers = {fold(each): each for each in table.headers}
    found: list[str | None] = []
    for label in labels:
        if fold(label) in headers:
            found.append(headers[fold(label)])
        elif unnamed := _UNNAMED.fullmatch(label):
            found.append(headers.get(f"column_{unnamed[2] or int(unnamed[1]) + 1}"))
        else:
            return None
    return found if any(found) else None


def _agree(flat: Any, table: Table, alignment: Alignment, sampled: bool) -> bool:
    mine = np.flatnonzero(alignment.rows >= 0)
    if sampled and len(mine) > _SAMPLE:
        mine = mine[np.linspace(0, len(mine) - 1, _SAMPLE).astype(int)]
    values = flat.iloc[mine].itertuples(index=False, name=None)
    wanted = dict(zip(alignment.rows[mine].tolist(), values, strict=True))
    pairs = [(i, table.index(name)) for i, name in enumerate(alignment.columns) if name]
    for place, row in enumerate(table.rows()):
        if not wanted:
            break
        if own := wanted.pop(place, None):
            if any(_contradicts(own[i], row[j]) for i, j in pairs):
                return False
            if place and all(pd.isna(each) is True for each in own) and not sampled:
                return False  # it may be a blank line, which the table leaves out
    return True


def _contradicts(own: Any, theirs: Value) -> bool:
    """Dates and the like have many spellings, and any text may have been read as missing."""
    if isinstance(own, str):
        if isinstance(theirs, str):
            return own.split() != theirs.split()
        return theirs is None and bool(own.strip())
    if isinstance(own, bool) or not isinstance(own, int | float | np.number):
        return False
    if math.isnan(own):
        return False
    try:
        return theirs is None or not math.isclose(own, float(theirs), rel_tol=1e-3, abs_tol=1e-7)
    except ValueError:
        return False
