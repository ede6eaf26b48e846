"""Changes in place, and frames that are built from others."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable, is_list_like

from ..calls import Call, Steps, follows
from ..operands import column, columns, constant, in_order, onto
from ..shadows import (
    FRAMES,
    Cell,
    NotFollowed,
    Shadow,
    assembled,
    labels_of,
    matched,
    taken,
    width_of,
)
from .filling import chosen, where_true
from .joining import side_by_side
from .selecting import EVERYTHING, chooser, is_everything, is_mask, keys_of, pick

_MOST_WRITES = 100  # by one line. Each keeps an array as long as the frame
_IN_A_LOOP = f"Cells that one line sets more than {_MOST_WRITES} times are not followed"


@follows("DataFrame", "__setitem__", changes=True, callbacks=True)
def set_columns(call: Call) -> Steps:
    key, value = call.args[1:]
    key_before = key.copy() if is_mask(key) else key  # it may be a view of what is changed
    yield
    me, frame, key = call.me, call.subject, call.answer(key)
    if isinstance(key, pd.DataFrame):
        return where_true(call, key, value, keeps=False)
    if isinstance(key, slice) or is_mask(key):
        how = "" if isinstance(key, slice) else "loc"
        return _set_cells(call, key, key if callable(key_before) else key_before, EVERYTHING, how)
    if not me.size and len(frame):  # an empty frame takes the rows of its first column
        other = call.look(value)
        me = other.having([()] * len(me.cells))
    now = replace(me, labels=frame.columns)
    cells = [*me.cells, *[()] * (frame.shape[1] - len(me.cells))]
    places = now.places(key) if is_hashable(key) else [i for e in key for i in now.places(e)]
    if isinstance(value, pd.DataFrame):
        if is_hashable(key) and len(places) > 1:
            raise NotFollowed
        new = list(onto(call, call.look(value), frame.index).cells)
    elif is_hashable(key):
        node = call.site.keyword(key) or (call.site.given[0] if _is_statement(call) else None)
        new = [column(call, value, frame.index, node)] * len(places)
    else:
        new = [constant(call, value, len(frame))] * len(places)
    for place, cell in zip(places, new, strict=True):
        cells[place] = cell
    return me.having(cells)


def _is_statement(call: Call) -> bool:
    return len(call.site.given) == 1 and hasattr(call.site.node, "ctx")


@follows("Series", "__setitem__", changes=True, callbacks=True)
@follows("loc iloc at iat", "__setitem__", changes=True, callbacks=True)
def set_cells(call: Call) -> Steps:
    is_series = call.owner == "Series"
    key = call.args[1][0] if type(call.args[1]) is tuple else call.args[1]
    before = key.copy() if is_mask(key) else None
    yield
    rows, labels = (call.answer(call.args[1]), EVERYTHING) if is_series else keys_of(call)
    how = "" if is_series else call.owner
    return _set_cells(call, rows, rows if before is None else before, labels, how)


def _set_cells(call: Call, key: Any, rows: Any, labels: Any, how: str) -> Shadow:
    me, frame, value = call.me, call.subject, call.args[2]
    size, index = len(frame), frame.index
    across = pick(labels_of(frame), labels, how or "loc")
    call.site.writes += not is_everything(rows)
    if size != me.size:  # a new label adds a row
        if call.site.writes > _MOST_WRITES:
            raise NotFollowed
        me = taken(me, np.r_[np.arange(me.size), np.full(size - me.size, -1)])
    cells = [*me.cells, *[()] * (width_of(frame) - len(me.cells))]
    if call.site.writes > _MOST_WRITES:
        lost = call.lost(size, _IN_A_LOOP)
        return me.having(lost if i in across.places else cell for i, cell in enumerate(cells))
    down = pick(index, rows, how)
    mask = np.zeros(size, dtype=bool)
    mask[down.places] = True
    test = chooser(call, key) if size == call.me.size and not down.single else ()
    by_label = how == "loc" or (how == "" and is_mask(rows) and frame.ndim == 1)
    new: list[Cell]
    if isinstance(value, FRAMES):
        one = across.single or frame.ndim == 1
        if not by_label or down.single or (value.ndim == 1) != one:
            new = [call.lost(size)] * len(across.places)
        elif call.owner == "DataFrame":  # brackets match rows by label, and columns by position
            new = list(onto(call, call.look(value), index).cells)
        else:
            new = columns(call, value, index, labels_of(frame)[across.places], down=True)
    else:
        new = [constant(call, value, size)] * len(across.places)
    for place, cell in zip(across.places, new, strict=True):
        cells[place] = cell if is_everything(rows) else chosen(call, mask, cell, cells[place], test)
    return me.having(cells)


@follows("DataFrame", "insert", changes=True)
def insert(call: Call) -> Shadow:
    cells = list(call.me.cells)
    cells.insert(call.arg("loc"), column(call, call.arg("value"), call.me.index))
    return call.me.having(cells)


@follows("DataFrame", "__delitem__ pop", changes=True)
def remove(call: Call) -> Shadow:
    me = call.me
    gone = me.places(call.args[1] if len(call.args) > 1 else call.kwargs["item"])
    if call.result is not None:
        call.ledger.put(call.result, me.having(me.cells[each] for each in gone))
    return me.having(cell for place, cell in enumerate(me.cells) if place not in gone)


@follows("DataFrame Series", "__init__", changes=True)
def construct(call: Call) -> Shadow:
    data, frame = call.arg("data"), call.subject
    size, width, index = len(frame), width_of(frame), frame.index
    if isinstance(data, FRAMES):
        other = call.look(data)
        cells = other.under(frame.columns) if data.ndim == 2 else other.cells
        return onto(call, other.having(cells), index)
    given = data if isinstance(data, dict) and frame.ndim == 2 else {}
    series = {name: call.look(each) for name, each in given.items() if isinstance(each, pd.Series)}
    if series:
        rows = [matched(each.index, index) for each in series.values()]
        both = side_by_side(call, list(series.values()), rows, index)
        found = dict(zip(series, both.cells, strict=True))
        return both.having(
            found[name] if name in found else constant(call, given.get(name), size)
            for name in frame.columns
        )
    if size and is_list_like(data) and not call.site.spells(data):
        raise NotFollowed
    cell = () if is_list_like(data) else constant(call, data, size)
    level = in_order(call, call.arg("index"), index)
    return assembled(size, width, index.nlevels).having([cell] * width, [level] * index.nlevels)
