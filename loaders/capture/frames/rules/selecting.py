"""Brackets, `loc`, `iloc`, `at` and `iat`, when they read."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_hashable, is_scalar

from ...model import Positions
from ..calls import Call, follows
from ..operands import column, constant
from ..shadows import (
    FRAMES,
    Cell,
    NotFollowed,
    Shadow,
    deciding,
    numbered,
    positions,
    taken,
)
from .filling import where_true
from .reducing import transposed

EVERYTHING = slice(None)


class Picked(NamedTuple):
    places: Positions
    single: bool  # one label, so the axis is gone from the result


def is_mask(key: Any) -> bool:
    return isinstance(key, pd.Series | np.ndarray) and is_bool_dtype(key.dtype)


def is_everything(key: Any) -> bool:
    return isinstance(key, slice) and all(e is None for e in (key.start, key.stop, key.step))


def pick(index: Any, key: Any, how: str) -> Picked:
    """What a key picks from one axis. `how` is the indexer's name, or nothing for brackets."""
    if isinstance(key, pd.Series) and key.dtype == bool and key.index.equals(index):
        return Picked(np.flatnonzero(key.to_numpy()), False)
    probe = numbered(index)
    found = probe.iloc[key] if how in ("iloc", "iat") else probe.loc[key] if how else probe[key]
    return Picked(positions(np.atleast_1d(found)), not isinstance(found, pd.Series))


def keys_of(call: Call) -> tuple[Any, Any]:
    """An indexer's keys for rows and for columns."""
    key = call.answer(call.args[1])
    if getattr(call.args[0], "axis", None) is not None:
        raise NotFollowed
    if type(key) is not tuple or call.subject.ndim == 1:
        return key, EVERYTHING
    key, index = tuple(map(call.answer, key)), call.me.index
    levels = call.owner == "loc" and index.nlevels > 1 and all(map(is_scalar, key))
    if levels and key in index:
        return key, EVERYTHING
    rows, columns = key
    return rows, columns


def chooser(call: Call, key: Any) -> Cell:
    """What decided which rows a key picks."""
    if isinstance(key, pd.Series) and is_mask(key):
        return column(call, key, call.me.index)
    return () if isinstance(key, slice) else constant(call, key, call.me.size)


@follows("DataFrame", "__getitem__ get", callbacks=True)
def brackets(call: Call) -> Shadow | None:
    key, me = call.answer(call.args[1]), call.me
    if not isinstance(call.result, FRAMES):
        return None
    if isinstance(key, pd.DataFrame):
        return where_true(call, key, None)
    listed_mask = isinstance(key, list) and key and all(isinstance(e, bool | np.bool_) for e in key)
    if isinstance(key, slice) or is_mask(key) or listed_mask:
        return _rows(call, me, key, pick(me.index, key, "" if isinstance(key, slice) else "loc"))
    if len(call.result) != me.size:
        raise NotFollowed
    places = me.places(key) if is_hashable(key) else pick(me.labels, key, "loc").places
    return me.having(me.cells[each] for each in places)


@follows("Series", "__getitem__", callbacks=True)
def series_brackets(call: Call) -> Shadow | None:
    key = call.answer(call.args[1])
    return _rows(call, call.me, key, pick(call.me.index, key, ""))


@follows("loc iloc at iat", "__getitem__", callbacks=True)
def indexer(call: Call) -> Shadow | None:
    (rows, columns), me = keys_of(call), call.me
    across = pick(me.labels, columns, call.owner)
    me = me.having(me.cells[each] for each in across.places)
    if is_everything(rows):
        return me
    down = pick(me.index, rows, call.owner)
    if down.single and not across.single and call.subject.ndim == 2:
        return transposed(taken(me, down.places, drop=call.site.drop("not picked by")))
    return _rows(call, me, rows, down)


def _rows(call: Call, me: Shadow, key: Any, picked: Picked) -> Shadow | None:
    why = call.site.drop("the filter")
    if isinstance(key, pd.Series) and not is_mask(key) and len(key) == len(picked.places):
        labels = deciding(call.look(key).whole, "filter", call.text)  # as from idxmax()
        found = taken(taken(me, picked.places, drop=why), np.arange(len(key)), labels)
    else:
        decides = () if picked.single else deciding(chooser(call, key), "filter", call.text)
        found = taken(me, picked.places, decides, why)
    if picked.single:
        call.ledger.put_scalar(call.result, found.cells[0])
        return None
    names, before = list(call.result.index.names), list(me.index.names)
    if len(names) == len(before):
        return found
    if None in names:
        return found.having(levels=[call.lost(found.size)] * len(names))
    return found.having(levels=[found.levels[before.index(each)] for each in names])
