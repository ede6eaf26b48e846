"""Whole columns that are reduced to one value, ranked, or added up as they go."""

import numpy as np
import pandas as pd

from ...model import Positions
from ..calls import Call, follows
from ..finding import levels_of, located, values_of
from ..operands import aggregating
from ..shadows import (
    Cell,
    NotFollowed,
    Shadow,
    assembled,
    column_names,
    deciding,
    derived,
    hop,
    listed,
    merged,
    spread,
)

REDUCTIONS = "sum mean median min max count nunique std var sem prod any all quantile idxmin idxmax"
RUNNING = "cumsum cumprod cummin cummax rank"


def transposed(row: Shadow) -> Shadow:
    """One row as a Series, which has a row for each of its cells."""
    [name], zero = column_names(1, 0), np.zeros(1, dtype=np.int64)
    hops = (
        hop(row.rows, {name: cell}, rows=zero + place, parents=zero)
        for place, cell in enumerate(row.cells)
    )
    return assembled(len(row.cells), 1, 1, hops)


def _total(call: Call, cells: list[Cell]) -> Shadow:
    me, names = call.me, column_names(len(cells), 0)
    cells = [merged([cell, aggregating(call, call.method)]) for cell in cells]
    flows = {n: derived(c, call.text, "aggregation") for n, c in zip(names, cells, strict=True)}
    return assembled(1, len(cells), 0, [hop(me.rows, flows, rows=np.zeros(me.size, np.int64))])


@follows("DataFrame Series", REDUCTIONS)
def reduce(call: Call) -> Shadow | None:
    me, made = call.me, call.result
    if call.subject.ndim == 2 and call.across():
        if call.arg("numeric_only"):
            numeric = call.subject.select_dtypes(["number", "bool"], "timedelta").columns
            me = me.having(me.under(numeric))
        return me.having([derived(me.whole, call.text)])
    if not isinstance(made, pd.Series | pd.DataFrame):
        call.ledger.put_scalar(made, _total(call, [me.whole]).cells[0])
        return None
    if call.subject.ndim == 1 or made.ndim == 2:
        raise NotFollowed
    return transposed(_total(call, me.under(made.index)))


@follows("DataFrame Series", RUNNING)
def running(call: Call) -> Shadow:
    me = call.me
    if call.across():
        raise NotFollowed
    cells = me.under(call.result.columns) if call.result.ndim == 2 else list(me.cells)
    return windowed(call, me, cells, np.zeros(me.size, np.int64), ())


def windowed(call: Call, me: Shadow, cells: list[Cell], groups: Positions, keys: Cell) -> Shadow:
    """A running value is given its whole group, which is too wide. A rank is only influenced."""
    keys = deciding(keys, "window", call.text)
    if call.method == "rank":
        pairs = zip(cells, spread(me, cells, groups, keys), strict=True)
        return me.having(
            merged([derived(own, call.text), deciding(others, "window", call.text)])
            for own, others in pairs
        )
    totals = [derived(cell, call.text, "aggregation") for cell in cells]
    return me.having(spread(me, totals, groups, keys, exact=False))


@follows("DataFrame Series", "value_counts")
def value_counts(call: Call) -> Shadow:
    me, made = call.me, call.result
    if call.arg("bins") is not None:
        raise NotFollowed
    if call.subject.ndim == 1:
        values, keys = [call.subject], list(me.cells)
    else:
        labels = listed(call.arg("subset")) or list(me.labels)
        values, keys = [values_of(call, e) for e in labels], [me.named(e) for e in labels]
    groups = located(values, levels_of(made.index))
    counts = grouped(call, me, groups, len(made), [derived(merged(keys), None)], keys, keys)
    if not call.arg("normalize"):
        return counts
    total = spread(counts, counts.cells, np.zeros(counts.size, np.int64))[0]
    return counts.having([derived(merged([counts.cells[0], total]), call.text)])


def grouped(
    call: Call,
    me: Shadow,
    groups: Positions,
    size: int,
    values: list[Cell],
    levels: list[Cell],
    keys: list[Cell],
    leading: list[Cell] | None = None,
) -> Shadow:
    """A row for each group: the `leading` cells and `levels` as they are, `values` aggregated."""
    cells = [*(leading or []), *(derived(each, call.text, "aggregation") for each in values)]
    named = dict(zip(column_names(len(cells), len(levels)), [*cells, *levels], strict=True))
    decides = deciding(merged(keys), "group_by", call.text)
    why = (call.site.drop("an empty key in"),)
    link = hop(me.rows, named, decides, rows=groups, drops=why)
    return assembled(size, len(cells), len(levels), [link])
