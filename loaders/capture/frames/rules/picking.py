"""Methods that keep some rows, or put them in another order."""

import ast
from typing import Any

import numpy as np
import pandas as pd

from ..calls import Call, Steps, follows
from ..finding import heard_take, kept, moved
from ..operands import constant, in_order
from ..origins import expressions
from ..shadows import (
    Cell,
    NotFollowed,
    Shadow,
    deciding,
    items_of,
    matched,
    merged,
    numbered,
    only_where,
    taken,
)
from .functions import mentioned


def _result(call: Call, rows: Any, decides: Cell = (), why: str | None = None) -> Shadow:
    found = taken(call.me, rows, decides, call.site.drop(why) if why else None)
    return found.having(levels=[()]) if call.arg("ignore_index") else found


def _again(call: Call, frame: Any) -> Any:
    """The positions that the same call gives on the same data under new labels."""
    kwargs = {k: v for k, v in call.kwargs.items() if k not in ("inplace", "ignore_index")}
    if callable(kwargs.get("key")):  # a function of the user's is never run twice
        raise NotFollowed
    probe = frame.copy(deep=False)
    if call.method == "sort_index":
        return type(numbered(frame.index)).sort_index(numbered(frame.index), **kwargs)
    probe.index = pd.RangeIndex(len(frame))
    return call.real(probe, *call.args[1:], **kwargs).index


def _before(call: Call) -> Any:
    return call.subject.copy(deep=False) if call.inplace else call.subject


def _among(call: Call, labels: Any) -> Cell:
    if labels is None or call.subject.ndim == 1:
        return call.me.whole
    is_one = isinstance(labels, tuple) and call.me.places(labels)
    return merged(map(call.me.named, [labels] if is_one else items_of(labels)))


@follows("DataFrame Series", "head tail")
def ends(call: Call) -> Shadow:
    count, size = len(call.result), call.me.size
    start = 0 if call.method == "head" else size - count
    return _result(call, np.arange(start, start + count), why="left out by")


@follows("DataFrame Series", "sample take")
def sample(call: Call) -> Shadow:
    if call.across():
        return call.me.having(call.me.under(call.result.columns))
    rows = call.arg("indices") if call.method == "take" else heard_take(call)
    return _result(call, np.arange(call.me.size)[rows], why="left out by")


@follows("DataFrame Series", "sort_values sort_index nlargest nsmallest")
def sort(call: Call) -> Steps:
    before, me = _before(call), call.me
    yield
    if call.across():
        return me.having(me.under(call.made.columns))
    by = call.arg("by", call.arg("columns"))
    keys = merged(me.levels) if call.method == "sort_index" else _among(call, by)
    rows = moved(call, call.made, lambda: _again(call, before))
    why = None if call.method.startswith("sort") else "left out by"
    return _result(call, rows, deciding(keys, "sort", call.text), why)


@follows("DataFrame Series", "drop_duplicates dropna")
def thin(call: Call) -> Steps:
    before, me = _before(call), call.me
    yield
    if call.across():
        return me.having(me.under(call.made.columns))
    rows = kept(call, call.made, lambda: _again(call, before))
    decides = deciding(_among(call, call.arg("subset")), "filter", call.text)
    why = "the filter" if call.method == "dropna" else "the deduplication"
    return _result(call, rows, decides, why)


@follows("DataFrame", "query")
def query(call: Call) -> Shadow:
    decides = deciding(mentioned(call, call.me, call.arg("expr")), "filter", call.text)
    return _result(call, kept(call, call.made), decides, "the filter")


@follows("DataFrame Series", "drop")
def drop(call: Call) -> Shadow:
    me, made = call.me, call.made
    cells = me.under(made.columns) if made.ndim == 2 else me.cells
    if len(made) == me.size:
        return me.having(cells)
    labels = call.arg("index", call.arg("labels"))
    rows = numbered(me.index).drop(labels, level=call.arg("level"), errors="ignore")
    match expressions(call, labels):
        case [
            ast.Subscript(value=ast.Attribute(attr="index"), slice=ast.Constant() | ast.UnaryOp())
        ]:
            decides = deciding(merged(me.levels), "filter", call.text)  # as in `df.index[0]`
        case _:
            decides = deciding(constant(call, labels, me.size), "filter", call.text)
    return taken(me.having(cells), rows, decides, call.site.drop("the filter"))


@follows("DataFrame Series", "reindex filter")
def reindex(call: Call) -> Shadow:
    me, made = call.me, call.result
    if call.arg("method") or call.arg("level") is not None:
        raise NotFollowed
    if made.ndim == 2 and not made.columns.equals(me.labels):
        cells = [merged(me.cells[i] for i in me.places(each)) for each in made.columns]
        me = me.having(cells)
    if (rows := matched(me.index, made.index)) is None:
        return me
    found = taken(me, rows, drop=call.site.drop("left out by"))
    if (rows >= 0).all():
        return found
    given = in_order(call, call.arg("index", call.arg("labels")), made.index)
    new = only_where(found.size, given, rows < 0)  # labels that it did not have
    return found.having(levels=(merged([each, new]) for each in found.levels))
