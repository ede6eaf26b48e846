"""Frames that are merged, stacked, or put side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable

from ...model import Positions
from ..calls import Call, follows
from ..shadows import (
    Cell,
    NotFollowed,
    Shadow,
    assembled,
    column_names,
    deciding,
    derived,
    hop,
    labels_of,
    matched,
    merged,
    positions,
)


class _Side:
    """One side of a merge, and what it gives to the result."""

    def __init__(self, call: Call, frame: Any, merge: Any, which: str, rows: Any) -> None:
        self.shadow = shadow = call.look(frame)
        self.rows = np.arange(len(call.result)) if rows is None else positions(rows)
        self.labels = getattr(merge, which).columns  # without a key that the other side gives
        self.by_index = getattr(merge, f"{which}_index")
        self.cells: dict[str, Cell] = {}
        given = getattr(merge, f"{which}_on")
        given = [] if given is None or call.arg("how") == "cross" else list(given)
        self.names = [each if is_hashable(each) else None for each in given if each is not None]
        self.keys = [self._key(call, each) for each in given if each is not None]
        if self.by_index:
            self.names += shadow.index.names
            self.keys += shadow.levels

    def _key(self, call: Call, key: Any) -> Cell:
        if isinstance(key, pd.Series):
            return call.look(key).cells[0]
        return self.shadow.named(key) if is_hashable(key) else call.lost(self.shadow.size)

    def gives(self, other: "_Side", suffix: str | None) -> dict[Any, Any]:
        """Its labels, by what the result calls them."""
        own = (each for each in self.labels if self.shadow.places(each))
        return {f"{e}{suffix}" if suffix and e in other.labels else e: e for e in own}


@follows("DataFrame", "merge join")
@follows("pandas", "merge merge_asof")
def merge(call: Call) -> Shadow:
    heard = [args for name, args, _ in call.inner if name == "_reindex_and_concat"]
    other, made = call.arg("right", call.arg("other")), call.result
    if len(heard) != 1 or isinstance(other, list | tuple) or not made.columns.is_unique:
        raise NotFollowed
    operation, _, *rows = heard[0]
    left = _Side(call, call.arg("left", call.subject), operation, "left", rows[0])
    right = _Side(call, other, operation, "right", rows[1])
    if made.columns.nlevels > 1 or len(left.rows) != len(made):
        raise NotFollowed
    width, depth = made.shape[1], made.index.nlevels
    names, hops, lost = column_names(width, depth), [], []
    given = left.gives(right, operation.suffixes[0]), right.gives(left, operation.suffixes[1])

    def fill(name: str, side: _Side, partner: _Side, key: int, values: Any) -> None:
        """Where a key's own side has no row, pandas may take it from the other."""
        if (rest := side.rows < 0).any() and (rest := rest & np.asarray(pd.notna(values))).any():
            parents = np.where(rest, partner.rows, -1)
            cells = {name: partner.keys[key]}
            hops.append(hop(partner.shadow.rows, cells, parents=parents, incidental=True))

    for place, (name, label) in enumerate(zip(names, made.columns, strict=False)):
        for side, partner, labels in ((left, right, given[0]), (right, left, given[1])):
            if label in labels:
                side.cells[name] = side.shadow.named(labels[label])
                if labels[label] in side.names and (side.rows < 0).any():
                    fill(name, side, partner, side.names.index(labels[label]), made.iloc[:, place])
                break
        else:
            if label == ("_merge" if call.arg("indicator") is True else call.arg("indicator")):
                for side in (left, right):
                    side.cells[name] = derived(merged(side.keys), call.text)
            elif label in left.names:
                left.cells[name] = left.keys[left.names.index(label)]
                fill(name, left, right, left.names.index(label), made.iloc[:, place])
            else:
                lost.append(place)
    for level, (name, label) in enumerate(zip(names[width:], made.index.names, strict=True)):
        paired = left.by_index and right.by_index
        if paired and len(left.keys) == len(right.keys) == depth == 1:
            key = 0
        elif label is not None and label in left.names and label in right.names:
            key = left.names.index(label) if left.names == right.names else None
        elif not (left.by_index or right.by_index or label is not None):
            continue
        elif right.by_index and not paired and (left.rows >= 0).all():
            if made.index.equals(left.shadow.index.take(left.rows)):
                left.cells[name] = left.shadow.levels[level]
                continue
            key = None
        else:
            key = None
        if key is None:
            lost.append(width + level)
        else:
            left.cells[name] = left.keys[key]
            fill(name, left, right, key, made.index.get_level_values(level))
    why = (call.site.drop("no match in the join"),)
    for side in (left, right):
        keys = deciding(merged(side.keys), "join", call.text)
        hops.append(hop(side.shadow.rows, side.cells, keys, parents=side.rows, drops=why))
    found = assembled(len(made), width, depth, hops)
    cells = [*found.cells, *found.levels]
    for place in lost:
        cells[place] = call.lost(len(made))
    return found.having(cells[:width], cells[width:])


@follows("pandas", "concat")
def concat(call: Call) -> Shadow:
    given, made = call.arg("objs"), call.result
    if isinstance(given, Mapping):
        given = [given[each] for each in call.arg("keys", given)]
    elif not isinstance(given, list | tuple):
        given = list(given) if iter(given) is not given else []
    frames = [each for each in given if each is not None]
    shadows, index = [call.look(each) for each in frames], made.index
    if call.across():
        return side_by_side(call, shadows, [matched(each.index, index) for each in shadows], index)
    if sum(map(len, frames)) != len(made) or any(each.ndim != made.ndim for each in frames):
        raise NotFollowed
    labels, hops, start = labels_of(made), [], 0
    names = column_names(len(labels), index.nlevels)
    for shadow in shadows:
        cells = list(shadow.cells)
        if made.ndim == 2 and not shadow.labels.equals(labels):
            cells = [cells[i] if i >= 0 else () for i in shadow.labels.get_indexer(labels)]
        flows = dict(zip(names, cells, strict=False))
        if not call.arg("ignore_index"):
            flows |= _levels(names[len(labels) :], shadow)
        hops.append(hop(shadow.rows, flows, rows=np.arange(start, start + shadow.size)))
        start += shadow.size
    return assembled(len(made), len(labels), index.nlevels, hops)


def side_by_side(
    call: Call, shadows: Sequence[Shadow], rows: Sequence[Positions | None], index: Any
) -> Shadow:
    """All of their columns, with each one's rows at the given positions."""
    pairs = list(zip(shadows, rows, strict=True))
    if all(each.rows is shadows[0].rows and parents is None for each, parents in pairs):
        return shadows[0].having(cell for each in shadows for cell in each.cells)
    width, hops, start = sum(len(each.cells) for each in shadows), [], 0
    names, why = column_names(width, index.nlevels), (call.site.drop("no label matches in"),)
    for shadow, parents in pairs:
        cells = dict(zip(names[start:], shadow.cells, strict=False))
        keys = deciding(merged(shadow.levels), "join", call.text)
        cells |= _levels(names[width:], shadow)
        hops.append(hop(shadow.rows, cells, keys, parents=parents, drops=why))
        start += len(shadow.cells)
    return assembled(len(index), width, index.nlevels, hops)


def _levels(names: list[str], shadow: Shadow) -> dict[str, Cell]:
    """`keys` add levels in front, and unlike indexes become one level of tuples."""
    if len(shadow.levels) > len(names):
        return {names[-1]: merged(shadow.levels)}
    return dict(zip(reversed(names), reversed(shadow.levels), strict=False))
