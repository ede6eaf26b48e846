"""Values that become the names of columns, as in a pivot."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ..model import Relation
from .calls import Call
from .finding import levels_of
from .operands import constant
from .shadows import FRAMES, Cell, Shadow, all_cells, cell_of, hop, items_of, merged


def labelled(shadow: Shadow, cell: Cell) -> Shadow:
    """The same rows and cells, in columns that are named after the values of `cell`."""
    sources = [(part.relation, part.flow.column) for part in cell if part.flow.column]
    if not sources:
        return shadow
    cells = all_cells(shadow)
    relation = Relation(
        shadow.size, tuple(cells), (hop(shadow.rows, cells),), (), tuple(dict.fromkeys(sources))
    )
    new, width = [cell_of(relation, name) for name in cells], len(shadow.cells)
    return replace(shadow, rows=relation).having(new[:width], new[width:])


def label_sources(call: Call) -> Cell:
    """The cells whose values name the result's columns, where its rule does not know them."""
    if not isinstance(call.made, pd.DataFrame):
        return ()
    given = [call.subject, *call.args, *call.kwargs.values()]
    given = [e for each in given for e in (each if isinstance(each, list | tuple) else [each])]
    frames = list({id(each): each for each in given if isinstance(each, FRAMES)}.values())
    if call.method == "crosstab":
        across = call.arg("columns")
        frames = across if isinstance(across, list) else [across]
        return merged(
            call.look(each).whole if isinstance(each, FRAMES) else constant(call, each, 1)
            for each in frames
        )
    if frames and call.method in ("transpose", "unstack", "get_dummies", "pivot", "pivot_table"):
        return _by_method(call, frames[0])
    return merged(_by_value(call, each) for each in frames if each is not call.made)


def _by_method(call: Call, frame: Any) -> Cell:
    me = call.look(frame)
    if call.method == "get_dummies":
        kept = me.labels.isin(call.made.columns) & (frame.ndim == 2)
        return merged(cell for cell, stays in zip(me.cells, kept, strict=True) if not stays)
    if call.method.startswith("pivot"):
        across = call.arg("columns")
        keys = items_of(across)
        if all(isinstance(each, str | int) and me.places(each) for each in keys):
            return merged(map(me.named, keys))
        others = [call.look(each).whole for each in (across, *keys) if isinstance(each, FRAMES)]
        return merged([me.whole, *me.levels, *others])
    return merged(me.levels)


def _by_value(call: Call, frame: Any) -> Cell:
    """Its columns and levels that hold one of the result's new names."""
    me, found = call.look(frame), []
    names = {name for level in levels_of(call.made.columns) for name in level}
    names -= {name for level in levels_of(me.labels) for name in level}
    if not names or isinstance(call.made.columns, pd.RangeIndex):
        return ()
    columns = [frame] if frame.ndim == 1 else [frame.iloc[:, i] for i in range(frame.shape[1])]
    pairs = zip([*columns, *levels_of(frame.index)], (*me.cells, *me.levels), strict=True)
    for values, cell in pairs:
        with suppress(TypeError, ValueError):  # values that cannot be names
            found += [cell] if values.isin(list(names)).any() else []
    return merged(found)
