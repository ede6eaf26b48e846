"""Where the rows of a result were before."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..model import Positions
from .calls import Call
from .shadows import NotFollowed, positions


def moved(call: Call, made: Any, replay: Callable[[], Any] | None = None) -> Positions:
    """For a method that picks or reorders rows: as pandas took them, by label, or by `replay`."""
    index, relabelled = call.me.index, call.arg("ignore_index")
    for name, args, kwargs in reversed(call.inner):
        if name == "take" and args[0] is call.manager:
            axis = args[2] if len(args) > 2 else kwargs.get("axis", 1)
            rows = args[1] if len(args) > 1 else kwargs["indexer"]
            if axis == 1 and len(rows) == len(made):
                return positions(rows)
    if not len(made):
        return positions([])
    if index.is_unique and not relabelled:
        found = positions(index.get_indexer(made.index))
        if (found >= 0).all():
            return found
    if replay is None or len(found := positions(replay())) != len(made):
        raise NotFollowed
    return found


def kept(call: Call, made: Any, replay: Callable[[], Any] | None = None) -> Positions:
    """The same, for a method that keeps the rows' order."""
    return np.arange(len(made)) if len(made) == call.me.size else moved(call, made, replay)


def heard_take(call: Call) -> Any:
    """The positions of the last `take` that pandas made of a frame as long as the subject."""
    for name, args, kwargs in reversed(call.inner):
        if name == "take" and hasattr(args[0], "iloc") and len(args[0]) == call.me.size:
            return args[1] if len(args) > 1 else kwargs["indices"]
    raise NotFollowed


def levels_of(index: Any) -> list[Any]:
    return [index.get_level_values(each) for each in range(index.nlevels)]


def located(wanted: Sequence[Any], among: Sequence[Any]) -> Positions:
    """For each key, its place among some distinct keys, or -1. Both come column by column.

    Every kind of missing value counts as the same one.
    """
    count = len(among[0])
    codes = np.zeros(count + len(wanted[0]), dtype=np.int64)
    for mine, theirs in zip(wanted, among, strict=True):
        both = pd.concat([pd.Series(theirs), pd.Series(mine)], ignore_index=True)
        level, distinct = pd.factorize(both)
        codes = pd.factorize(codes * (len(distinct) + 1) + level + 1)[0]
    if not np.array_equal(codes[:count], np.arange(count)):
        raise NotFollowed
    return positions(np.where(codes[count:] < count, codes[count:], -1))


def values_of(call: Call, label: Any) -> Any:
    """A column of the subject, or a level of its index."""
    if places := call.me.places(label):
        [place] = places
        return call.subject.iloc[:, place]
    return call.me.index.get_level_values(label)
