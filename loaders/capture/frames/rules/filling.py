"""Methods that take each value from one of several places."""

from typing import Any

import numpy as np
import pandas as pd

from ..calls import Call, Steps, follows
from ..operands import column, columns
from ..shadows import (
    Cell,
    NotFollowed,
    Shadow,
    deciding,
    derived,
    merged,
    only_where,
    taken,
    width_of,
)


def grid(frame: Any) -> Any:
    """A frame of truth values, with a row for each column."""
    return frame.to_numpy(dtype=bool).reshape(len(frame), width_of(frame)).T


def _each(call: Call, value: Any, down: bool) -> list[Cell]:
    me = call.me
    if call.subject.ndim == 1:
        return [column(call, value, me.index)]
    return columns(call, value, me.index, me.labels, down)


@follows("DataFrame Series", "fillna ffill bfill")
@follows("Series", "combine_first")
def fill(call: Call) -> Steps:
    me, missing = call.me, grid(call.subject.isna())
    yield
    if call.across() or not call.made.index.equals(me.index):
        raise NotFollowed
    filled, method = missing & grid(call.made.notna()), call.arg("method") or call.method
    value = call.arg("value", call.arg("other"))
    if method in ("fillna", "combine_first"):
        fills = _each(call, value, down=False)
    else:
        forward = method in ("ffill", "pad")
        fills = [neighbours(me, *each, forward) for each in zip(me.cells, missing, strict=True)]
    named = value if isinstance(value, dict) and call.subject.ndim == 2 else me.labels
    return me.having(
        derived(merged([own, only_where(me.size, new, rows)]), call.text) if label in named else own
        for label, own, new, rows in zip(me.labels, me.cells, fills, filled, strict=True)
    )


def neighbours(me: Shadow, cell: Cell, missing: Any, forward: bool, groups: Any = None) -> Cell:
    """The nearest cell that has a value, above or below, and within a group if there are any."""
    probe: Any = pd.Series(np.where(missing, np.nan, np.arange(me.size)))
    probe = probe if groups is None else probe.groupby(groups)
    rows = (probe.ffill() if forward else probe.bfill()).fillna(-1)
    return taken(me.having([cell], []), rows).cells[0]


@follows("DataFrame Series", "where mask", callbacks=True)
def where(call: Call) -> Steps:
    condition = call.arg("cond")
    if call.inplace and condition is call.subject:
        raise NotFollowed
    yield
    return where_true(call, call.answer(condition), call.arg("other"), call.method == "where")


def where_true(call: Call, condition: Any, other: Any, keeps: bool = True) -> Shadow:
    """The subject's own values where the condition is `keeps`, and elsewhere the other's."""
    me = call.me
    plain = isinstance(condition, pd.Series | pd.DataFrame) and condition.index.equals(me.index)
    if plain and condition.ndim == 2:
        plain = condition.columns.equals(me.labels)
    if not plain or call.across() or grid(condition.isna()).any():
        return me.having([call.lost(me.size)] * len(me.cells))
    own = np.broadcast_to(grid(condition) == keeps, (len(me.cells), me.size))
    tests, others = _each(call, condition, down=True), _each(call, other, down=True)
    return me.having(
        chosen(call, ~rows, new, old, test)
        for old, new, test, rows in zip(me.cells, others, tests, own, strict=True)
    )


def chosen(call: Call, rows: Any, new: Cell, old: Cell, test: Cell) -> Cell:
    """`new` in some rows, and `old` in the rest."""
    size = len(rows)
    either = merged([only_where(size, new, rows), only_where(size, old, ~rows)])
    return merged([derived(either, call.text), deciding(test, "conditional", call.text)])


@follows("DataFrame Series", "shift diff pct_change")
def shift(call: Call) -> Shadow:
    me = call.me
    if call.across() or call.arg("freq") is not None:
        raise NotFollowed
    return shifted(call, me, pd.Series(np.arange(me.size)))


def shifted(call: Call, me: Shadow, probe: Any) -> Shadow:
    if call.method == "pct_change" and call.subject.isna().to_numpy().any():
        return me.having([call.lost(me.size)] * len(me.cells))  # pandas 2 fills them first
    rows = probe.shift(call.arg("periods", 1)).fillna(-1)
    earlier = taken(me.having(levels=[]), rows).cells
    if call.method == "shift":
        return me.having(earlier)
    pairs = zip(me.cells, earlier, strict=True)
    return me.having(derived(merged(each), call.text) for each in pairs)
