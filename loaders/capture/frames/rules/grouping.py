"""`groupby`, and what is done with the groups."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable

from ...model import Positions, Relation
from ..calls import Call, follows
from ..finding import heard_take, levels_of, located, moved
from ..operands import aggregating, column, constant
from ..shadows import (
    Cell,
    NotFollowed,
    Shadow,
    counted,
    deciding,
    derived,
    inexact,
    labels_of,
    merged,
    only_where,
    positions,
    spread,
    taken,
)
from .filling import grid, neighbours, shifted
from .reducing import REDUCTIONS, RUNNING, grouped, windowed

_BY_ROW = {*RUNNING.split(), "cumcount", "ngroup", "shift", "diff", "pct_change", "ffill", "bfill"}


class Grouping(NamedTuple):
    rows: Relation
    keys: list[Cell]


@follows("DataFrame Series", "groupby")
def groupby(call: Call) -> None:
    me, by, level, made = call.me, call.arg("by"), call.arg("level"), call.result.obj
    if call.across():
        return
    if made is not call.subject:  # a Grouper with a frequency sorts it
        rows = np.arange(me.size) if made.index.equals(me.index) else moved(call, made)
        call.ledger.put(made, taken(me, rows))
        me = call.ledger.look(made, call.site)
    if by is None:
        keys = [me.level(each) for each in (level if isinstance(level, list | tuple) else [level])]
    else:
        keys = [_key(call, me, each) for each in (by if isinstance(by, list) else [by])]
    call.ledger.keep(call.result, Grouping(me.rows, keys))


def _key(call: Call, me: Shadow, key: Any) -> Cell:
    if isinstance(key, pd.Grouper):
        key = vars(key)
        return me.level(key["level"] or 0) if key["key"] is None else me.named(key["key"])
    if callable(key) or isinstance(key, dict):
        return derived(merged([*me.levels, constant(call, key, me.size)]), call.text)
    if not is_hashable(key):
        return column(call, key, me.index)
    return me.level(key) if call.subject.ndim == 1 else me.named(key)


@follows("groupby", "__getitem__")
def some_columns(call: Call) -> None:
    made, me = call.result.obj, call.me
    if made is not call.subject:
        call.ledger.put(made, me.having(me.under(labels_of(made))))
    call.ledger.keep(call.result, _grouping(call))


def _grouping(call: Call) -> Grouping:
    found = call.ledger.kept(call.args[0])
    if found is None or found.rows is not call.me.rows:
        raise NotFollowed
    return found


def _grouper(call: Call) -> Any:
    # ngroup() is public, but does not number the groups as results do where a key is categorical.
    own = vars(call.args[0])
    return own["_grouper"] if "_grouper" in own else own["grouper"]


def _groups(call: Call) -> Positions:
    grouper = _grouper(call)
    return positions(grouper.ids if hasattr(grouper, "ids") else grouper.group_info[0])


def _sources(call: Call, labels: Any) -> list[Cell]:
    return list(call.me.cells) * len(labels) if call.subject.ndim == 1 else call.me.under(labels)


@follows("groupby", f"{REDUCTIONS} first last size agg aggregate")
def aggregate(call: Call) -> Shadow:
    me, made, keys = call.me, call.result, _grouping(call).keys
    index, labels, count = _grouper(call).result_index, labels_of(made), 0
    if len(keys) != index.nlevels or np.ndim(call.arg("q")):
        raise NotFollowed
    if call.args[0].as_index:
        found = levels_of(made.index)
    else:
        heads, count = labels.get_level_values(0), len(keys)
        if any(a is not None and a != b for a, b in zip(index.names, heads, strict=False)):
            raise NotFollowed
        found = [made.iloc[:, each] for each in range(count)]
    groups = _groups(call)
    if not (call.args[0].as_index and made.index.equals(index)):
        places = located(levels_of(index), found)
        if (places[groups[groups >= 0]] < 0).any():
            raise NotFollowed
        groups = np.r_[places, -1][groups]
    values = _aggregated(call, labels[count:])
    levels, leading = ([()], keys) if count else (keys, [])
    return grouped(call, me, groups, len(made), values, levels, keys, leading)


def _aggregated(call: Call, labels: Any) -> list[Cell]:
    me, func = call.me, call.arg("func") if call.method.startswith("agg") else call.method
    if isinstance(func, str) and func == "size":
        return [counted(me, call.text)] * len(labels)
    if isinstance(func, str) and func in _BY_ROW:
        raise NotFollowed
    if func is None:
        return [_named_aggregate(call, call.kwargs[each]) for each in labels]
    if call.subject.ndim == 1:
        cells = list(me.cells) * len(labels)
    elif labels.nlevels > me.labels.nlevels:
        cells = [me.named(each) for each in labels.droplevel(-1)]
    else:
        cells = me.under(labels)
    extra = aggregating(call, func, passed=True)
    return [merged([cell, extra]) for cell in cells]


def _named_aggregate(call: Call, given: Any) -> Cell:
    if call.subject.ndim == 1:
        return merged([call.me.whole, aggregating(call, given)])
    label, how = (given.column, given.aggfunc) if hasattr(given, "column") else given
    return merged([call.me.named(label), aggregating(call, how)])


@follows("groupby", "transform")
def transform(call: Call) -> Shadow:
    me, func = call.me, call.arg("func")
    keys = deciding(merged(_grouping(call).keys), "window", call.text)
    if not call.result.index.equals(me.index):
        raise NotFollowed
    labels, named = labels_of(call.result), func if isinstance(func, str) else None
    if named in ("size", "cumcount", "ngroup"):
        cells = [counted(me, call.text)] * len(labels)
    elif named or call.subject.ndim == 1:
        cells = _sources(call, labels)
    else:  # the function may be handed all of the group's columns
        cells = [inexact(merged(_sources(call, labels)))] * len(labels)
    extra = aggregating(call, func, passed=True)
    cells = [derived(merged([cell, extra]), call.text, "aggregation") for cell in cells]
    exact = named is not None and named not in _BY_ROW
    return me.having(spread(me, cells, _groups(call), keys, exact))


@follows("groupby", RUNNING)
def running(call: Call) -> Shadow:
    cells = _sources(call, labels_of(call.result))
    return windowed(call, call.me, cells, _groups(call), merged(_grouping(call).keys))


@follows("groupby", "cumcount ngroup")
def number(call: Call) -> Shadow:
    me, keys = call.me, merged(_grouping(call).keys)
    if call.method == "ngroup":
        return me.having([derived(keys, call.text)])
    return me.having([deciding(spread(me, [keys], _groups(call))[0], "window", call.text)])


@follows("groupby", "shift diff pct_change ffill bfill")
def from_neighbours(call: Call) -> Shadow:
    labels, groups = labels_of(call.result), _groups(call)
    me, keys = call.me.having(_sources(call, labels)), merged(_grouping(call).keys)
    if call.arg("freq") is not None:
        raise NotFollowed
    within = np.where(groups < 0, np.nan, groups)
    if call.method in ("ffill", "bfill"):
        missing = grid((call.subject[labels] if call.subject.ndim == 2 else call.subject).isna())
        filled, cells = missing & grid(call.result.notna()), []
        for own, gaps, rows in zip(me.cells, missing, filled, strict=True):
            new = neighbours(me, own, gaps, call.method == "ffill", within)
            cells.append(derived(merged([own, only_where(me.size, new, rows)]), call.text))
    else:
        cells = shifted(call, me, pd.Series(np.arange(me.size)).groupby(within)).cells
    return me.having(merged([cell, deciding(keys, "window", call.text)]) for cell in cells)


@follows("groupby", "head tail filter")
def some_rows(call: Call) -> Shadow:
    me, keys, groups = call.me, merged(_grouping(call).keys), _groups(call)
    cells = _sources(call, labels_of(call.result))
    if call.method == "filter":
        if call.arg("dropna", True) is not True:
            raise NotFollowed
        rows = heard_take(call)
        keys = merged([keys, spread(me, [inexact(merged(cells))], groups)[0]])
    else:
        probe = pd.Series(np.arange(me.size)).groupby(np.where(groups < 0, np.nan, groups))
        rows = getattr(probe, call.method)(call.arg("n", 5))
    decides = deciding(keys, "filter", call.text)
    return taken(me.having(cells), rows, decides, call.site.drop("the filter"))
