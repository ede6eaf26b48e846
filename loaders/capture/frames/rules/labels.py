"""Methods that change labels and types, and leave each value where it is."""

from typing import Any

import pandas as pd
from pandas.api.types import is_dict_like, is_hashable

from ..calls import Call, follows
from ..labelling import labelled
from ..operands import constant, in_order
from ..shadows import FRAMES, NotFollowed, Shadow, derived, items_of, merged


@follows("DataFrame Series", "copy __copy__ __deepcopy__ rename_axis add_prefix add_suffix")
@follows("DataFrame Series", "convert_dtypes infer_objects squeeze")
@follows("Series", "to_frame")
def same(call: Call) -> Shadow:
    if not isinstance(call.made, FRAMES):
        raise NotFollowed
    return call.me


@follows("DataFrame Series", "rename")
def rename(call: Call) -> Shadow:
    given = {"index": call.arg("index"), "columns": call.arg("columns")}
    if (mapper := call.arg("mapper")) is not None:
        given["columns" if call.across() else "index"] = mapper
    me, mapper = _named(call, given["columns"]), given["index"]
    if not (callable(mapper) or is_dict_like(mapper)):  # a Series also takes its name there
        return me
    extra = constant(call, mapper, me.size)
    return me.having(levels=(derived(merged([each, extra]), call.text) for each in me.levels))


def _named(call: Call, names: Any) -> Shadow:
    return labelled(call.me, call.look(names).whole) if isinstance(names, pd.Series) else call.me


@follows("DataFrame Series", "astype")
def astype(call: Call) -> Shadow:
    me, types = call.me, call.arg("dtype")
    some = isinstance(types, dict)
    pairs = zip(me.labels, me.cells, strict=True)
    return me.having(
        c if some and name not in types else derived(c, call.text) for name, c in pairs
    )


@follows("DataFrame", "select_dtypes")
def some_columns(call: Call) -> Shadow:
    return call.me.having(call.me.under(call.result.columns))


@follows("DataFrame Series", "set_axis")
def set_axis(call: Call) -> Shadow:
    return (_named if call.across() else _indexed)(call, call.arg("labels"))


@follows("DataFrame Series", "__setattr__", changes=True)
def set_labels(call: Call) -> Shadow:
    """Only `frame.index = ...` comes here, and `frame.columns = ...` with a Series."""
    return (_indexed if call.args[1] == "index" else _named)(call, call.args[2])


def _indexed(call: Call, labels: Any) -> Shadow:
    if labels is call.me.index:
        return call.me
    return call.me.having(levels=[in_order(call, labels, call.me.index)] * call.made.index.nlevels)


@follows("DataFrame", "set_index")
def set_index(call: Call) -> Shadow:
    me, keys = call.me, call.arg("keys")
    levels = list(me.levels) if call.arg("append") else []
    for key in keys if isinstance(keys, list) else [keys]:
        levels.append(me.named(key) if is_hashable(key) else in_order(call, key, me.index))
    return me.having(me.under(call.made.columns), levels)


@follows("DataFrame Series", "reset_index droplevel")
def reset_index(call: Call) -> Shadow:
    me, level = call.me, call.arg("level")
    if call.across():
        return me
    names, count = list(me.index.names), len(me.levels)
    given = items_of(level)
    gone = {names.index(each) if each in names else each % count for each in given}
    gone = sorted(gone) if given else range(count)
    dropped = call.arg("drop") or call.method == "droplevel"
    moved = [] if dropped else [me.levels[each] for each in gone]
    staying = [cell for place, cell in enumerate(me.levels) if place not in gone]
    return me.having([*moved, *me.cells], staying or [()])
