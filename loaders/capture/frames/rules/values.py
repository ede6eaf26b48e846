"""Work within each row: arithmetic, comparisons, `.str`, `.dt`, conversions and look-ups."""

from typing import Any

import numpy as np
import pandas as pd

from ...model import Flow, Hop, Relation
from ..calls import Call, follows
from ..finding import located
from ..labelling import labelled
from ..operands import column, columns, constant, function
from ..shadows import (
    FRAMES,
    VALUE,
    Cell,
    NotFollowed,
    Shadow,
    cell_of,
    deciding,
    derived,
    hop,
    listed,
    merged,
    numbered,
    spread,
    taken,
    width_of,
)
from .joining import side_by_side

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_OPERATORS = [f"__r{each}__" for each in (*_ARITHMETIC, "and", "or", "xor")]
_OPERATORS += [f"__{each}__" for each in (*_ARITHMETIC, *_COMPARISONS, "and", "or", "xor")]
_OPERATORS += [*_ARITHMETIC, *_COMPARISONS, *(f"r{each}" for each in _ARITHMETIC)]
_OPERATORS += ["div", "rdiv", "divide", "multiply", "subtract"]
_IN_PLACE = [f"__i{each}__" for each in (*_ARITHMETIC, "and", "or", "xor")]


@follows("DataFrame Series", " ".join(_OPERATORS))
@follows("DataFrame Series", " ".join(_IN_PLACE), changes=True)
def operator(call: Call) -> Shadow:
    if call.arg("level") is not None:
        raise NotFollowed
    other = call.args[1] if len(call.args) > 1 else call.kwargs["other"]
    return _combined(call, [call.subject, other], down=call.arg("axis") in (0, "index", "rows"))


@follows("DataFrame Series", "__array_ufunc__")
def ufunc(call: Call) -> Shadow:
    _, func, how, *inputs = call.args
    if "out" in call.kwargs:
        for each in call.kwargs["out"]:
            call.ledger.entries.pop(id(each), None)
    if how != "__call__" or call.kwargs or func.signature:
        raise NotFollowed
    return _combined(call, inputs, down=False)


def _combined(call: Call, operands: list[Any], down: bool) -> Shadow:
    made, me = call.made, call.me
    if made.ndim != call.subject.ndim:
        raise NotFollowed
    index, others = made.index, [each for each in operands if each is not call.subject]
    peers = [e for e in others if isinstance(e, FRAMES) and (e.ndim == made.ndim or down)]
    if not index.equals(me.index):
        return _outer(call, peers[0])
    if made.ndim == 1:
        cell = merged([me.cells[0], *(column(call, each, index) for each in others)])
        return me.having([derived(cell, call.text)])
    sides = [columns(call, each, index, made.columns, down) for each in (call.subject, *others)]
    return me.having(derived(merged(each), call.text) for each in zip(*sides, strict=True))


def _outer(call: Call, peer: Any) -> Shadow:
    """Two Series with different labels give a row for each pair of equal ones, and for the rest."""
    left, right = numbered(call.me.index).align(numbered(peer.index))
    if call.made.ndim == 2 or not left.index.equals(call.made.index):
        raise NotFollowed
    rows = [each.fillna(-1).to_numpy(dtype=np.int64) for each in (left, right)]
    both = side_by_side(call, [call.me, call.look(peer)], rows, call.made.index)
    return both.having([derived(both.whole, call.text)])


@follows("DataFrame Series", "__neg__ __pos__ __abs__ __invert__ __round__ abs round")
@follows("DataFrame Series", "isna isnull notna notnull clip replace")
@follows("Series", "between")
@follows("pandas", "isna isnull notna notnull to_numeric to_timedelta")
def each_value(call: Call) -> Shadow | None:
    if call.subject is None or not isinstance(call.made, FRAMES):
        return None
    me, given = call.me, [*call.args[1:], *call.kwargs.values()]
    if call.method == "replace":
        valued = len(call.args) > 2 or "value" in call.kwargs
        if call.arg("method") or not (valued or any(isinstance(e, dict) for e in given)):
            raise NotFollowed  # pandas 2 then fills from the row above
        extra = merged(constant(call, each, me.size) for each in given)
    elif call.subject.ndim == 1:
        extra = merged(column(call, each, me.index) for each in given)
    else:
        extra = merged(constant(call, each, me.size) for each in given)
    return me.having(derived(merged([cell, extra]), call.text) for cell in me.cells)


@follows("str", "* __getitem__")
@follows("dt", "*")
@follows("pandas", "to_datetime cut")
def from_all(call: Call) -> Shadow | None:
    """Each column of the result comes from all of the subject's, in the same row."""
    if call.subject is None:
        return None
    me, made = call.me, call.result
    if not isinstance(made, FRAMES) or not made.index.equals(me.index):
        raise NotFollowed
    if call.method == "cut" and isinstance(call.arg("bins"), int):  # its edges come from all rows
        return me.having([call.lost(me.size)])
    given = [*call.args[1:], *call.kwargs.values()]
    if call.method == "cat":  # no other lines a Series up with the rows
        given = [each for one in given for each in (one if isinstance(one, list) else [one])]
        extra = [column(call, each, me.index) for each in given]
    else:
        extra = [constant(call, each, me.size) for each in given if each is not call.subject]
    cell = merged([me.whole, *extra])
    found = me.having([derived(cell, call.text)] * width_of(made))
    return labelled(found, me.whole) if call.method == "get_dummies" else found


@follows("Series", "map")
def look_up(call: Call) -> Shadow:
    me = call.me
    table = call.args[1] if len(call.args) > 1 else call.arg("arg", call.arg("func"))
    if not isinstance(table, pd.Series):
        return me.having([derived(merged([me.whole, function(call, table, me.size)]), call.text)])
    other = call.look(table)
    rows = table.index.get_indexer(call.subject)
    if call.arg("na_action"):
        rows = np.where(call.subject.isna(), -1, rows)
    keys = deciding(merged(other.levels), "join", call.text)
    found = taken(other, rows, keys, call.site.drop("no match in the look-up"))
    return me.having([merged([found.cells[0], deciding(me.whole, "join", call.text)])])


@follows("DataFrame Series", "isin")
def is_in(call: Call) -> Shadow:
    me, values = call.me, call.arg("values")
    if isinstance(values, pd.Series) and call.subject.ndim == 1:
        extra = _matches(call, values)
    else:
        extra = constant(call, values, me.size)
    return me.having(derived(merged([cell, extra]), call.text) for cell in me.cells)


def _matches(call: Call, values: Any) -> Cell:
    """The equal rows of another Series. They influence the answer, as those of SQL's IN do."""
    other, (groups, distinct) = call.look(values), pd.factorize(values, use_na_sentinel=False)
    rows = np.where(call.result.to_numpy(dtype=bool), located([call.subject], [distinct]), -1)
    why = (call.site.drop("no match in"),)
    gather = hop(other.rows, {VALUE: other.whole}, rows=groups.astype(np.int64))
    equal = Relation(len(distinct), (VALUE,), (gather,))
    flows = {VALUE: (Flow(VALUE, "filter", expression=call.text),)}
    back = Hop(equal, parents=rows, cells=flows, drops=why, influence="filter")
    return cell_of(Relation(call.me.size, (VALUE,), (back,)))


@follows("DataFrame Series", "duplicated")
def duplicated(call: Call) -> Shadow:
    me, frame = call.me, pd.DataFrame(call.subject)
    subset = listed(call.arg("subset"))
    cell = merged(map(me.named, subset)) if subset else me.whole
    keys = [frame.iloc[:, i] for each in subset or me.labels for i in me.places(each)]
    groups = frame.groupby([each.array for each in keys], dropna=False, observed=True).ngroup()
    others = spread(me, [cell], groups.to_numpy(dtype=np.int64), exact=False)[0]
    return me.having([merged([derived(cell, call.text), deciding(others, "window", call.text)])])
