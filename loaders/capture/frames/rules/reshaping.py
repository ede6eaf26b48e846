"""Rows that become columns, and columns or lists that become rows."""

from typing import Any

import numpy as np
import pandas as pd

from ..calls import Call, follows
from ..finding import levels_of, located, values_of
from ..labelling import labelled
from ..operands import aggregating
from ..shadows import (
    Cell,
    NotFollowed,
    Shadow,
    all_cells,
    assembled,
    column_names,
    counted,
    deciding,
    derived,
    hop,
    items_of,
    listed,
    merged,
    taken,
)

Keys = list[tuple[Any, Cell]]  # each one's values, and its cell


@follows("DataFrame Series", "explode")
def explode(call: Call) -> Shadow:
    me, labels = call.me, listed(call.arg("column"))
    values = values_of(call, labels[0]) if labels else call.subject
    found = taken(me, values.reset_index(drop=True).explode().index)
    places = {place for each in labels for place in me.places(each)} if labels else {0}
    cells = [derived(c, call.text) if i in places else c for i, c in enumerate(found.cells)]
    return found.having(cells, [()] if call.arg("ignore_index") else None)


@follows("DataFrame pandas", "melt")
def melt(call: Call) -> Shadow:
    me, made, ids = call.me, call.result, items_of(call.arg("id_vars"))
    width, size = made.shape[1], me.size
    if me.labels.nlevels > 1 or not me.labels.is_unique or width != len(ids) + 2:
        raise NotFollowed
    levels = [()] if call.arg("ignore_index", True) else me.levels
    cells = all_cells(me.having([*map(me.named, ids), (), ()], levels))
    everyone, value = np.arange(size), column_names(width, 0)[-1]
    melted = made.iloc[::size, -2] if size else []
    hops = [hop(me.rows, cells, parents=np.tile(everyone, len(melted)))]
    for block, label in enumerate(melted):
        rows = everyone + block * size
        hops.append(hop(me.rows, {value: me.named(label)}, rows=rows, incidental=True))
    return assembled(len(made), width, len(levels), hops)


@follows("DataFrame pandas", "pivot pivot_table")
def pivot(call: Call) -> Shadow:
    me, made, values = call.me, call.result, call.arg("values")
    if call.arg("margins") or me.labels.nlevels > 1 or made.ndim == 1:
        raise NotFollowed
    down, across = (
        [(values_of(call, each), me.named(each)) for each in items_of(call.arg(name))]
        for name in ("index", "columns")
    )
    if not down and call.method == "pivot":
        down = list(zip(levels_of(me.index), me.levels, strict=True))
    heads, cells = made.columns.nlevels - len(across), []
    extra = aggregating(call, call.arg("aggfunc"), passed=True)
    for label in made.columns:
        parts = (label if made.columns.nlevels > 1 else (label,))[:heads]
        if isinstance(call.arg("aggfunc"), list):
            parts = parts[1:]
        if call.method == "pivot_table" and call.arg("aggfunc") == "size":
            cell = counted(me, call.text)
        else:
            cell = me.named(values if values is not None and np.ndim(values) == 0 else parts[0])
            cell = merged([cell, extra])
        cells.append(cell if call.method == "pivot" else derived(cell, call.text, "aggregation"))
    return _pivoted(call, down, across, cells)


@follows("DataFrame Series", "unstack")
def unstack(call: Call) -> Shadow:
    me, made, names = call.me, call.result, list(call.me.index.names)
    given = items_of(call.arg("level", -1))
    moved = [names.index(each) if each in names else each % len(names) for each in given]
    if made.ndim == 1 or me.labels.nlevels > 1 or call.arg("sort") is False:
        raise NotFollowed
    keys = list(zip(levels_of(me.index), me.levels, strict=True))
    if call.subject.ndim == 1:
        cells = list(me.cells) * made.shape[1]
    else:
        cells = [me.named(each) for each in made.columns.get_level_values(0)]
    down = [key for level, key in enumerate(keys) if level not in moved]
    return _pivoted(call, down, [keys[each] for each in moved], cells)


def _pivoted(call: Call, down: Keys, across: Keys, cells: list[Cell]) -> Shadow:
    """One hop for the rows, and one for each column from just the rows that fill it."""
    me, made = call.me, call.result
    if not down:
        raise NotFollowed
    rows = located([values for values, _ in down], levels_of(made.index))
    mine, theirs = np.zeros(me.size, np.int64), np.zeros(len(cells), np.int64)
    if across:
        heads = pd.DataFrame(dict(enumerate(levels_of(made.columns)[-len(across) :])))
        distinct = [each for _, each in heads.drop_duplicates().items()]
        theirs = located([each for _, each in heads.items()], distinct)
        mine = located([values for values, _ in across], distinct)
    rows = np.where(mine < 0, -1, rows)
    names = column_names(len(cells), len(down))
    levels = dict(zip(names[len(cells) :], (cell for _, cell in down), strict=True))
    keys = deciding(merged(cell for _, cell in (*down, *across)), "group_by", call.text)
    hops = [hop(me.rows, levels, keys, rows=rows, drops=(call.site.drop("left out by"),))]
    order = np.flatnonzero(rows >= 0)
    order = order[np.argsort(mine[order], kind="stable")]
    bounds = np.searchsorted(mine[order], np.arange(len(cells) + 1))
    for name, cell, code in zip(names, cells, theirs, strict=False):
        parents = order[bounds[code] : bounds[code + 1]]
        hops.append(
            hop(me.rows, {name: cell}, rows=rows[parents], parents=parents, incidental=True)
        )
    found = assembled(len(made), len(cells), len(down), hops)
    return labelled(found, merged(cell for _, cell in across))
