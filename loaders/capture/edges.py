"""Edges from a table's rows to some relation's, and how they grow as they cross a hop.

A *holder* is a row of the table, or if it is negative, the row set `~holder`. A set is made
wherever n holders would otherwise each get the same m edges, so the edges stay linear.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .model import Hop, Positions

NONE: Positions = np.empty(0, np.int64)

_SET_COST = 4  # a set must save more edges than this
_MANY = 100  # a row with more parents than this has them in a set, whose size can be shown


class Pairs(NamedTuple):
    near: Positions
    far: Positions

    def where(self, mask: np.ndarray) -> "Pairs":
        return self if mask.all() else Pairs(self.near[mask], self.far[mask])

    def distinct(self) -> "Pairs":
        if not len(self.near):
            return self
        seen = np.zeros(self.far.max() + 1, bool)
        seen[self.far] = True
        if np.count_nonzero(seen) == len(self.far):
            return self
        low, bits = self.near.min(), len(seen).bit_length()
        codes = np.sort((self.near - low) << bits | self.far)
        codes = codes[np.append(True, codes[1:] != codes[:-1])]
        return Pairs((codes >> bits) + low, codes & (2**bits - 1))


def joined(parts: list[Pairs]) -> Pairs:
    near, far = zip(Pairs(NONE, NONE), *parts, strict=True)
    return Pairs(np.concatenate(near), np.concatenate(far))


def pairs_of(hop: Hop, size: int) -> Pairs:
    """Each row of the hop's child, which has `size`, with each of its parents."""
    rows = np.arange(size) if hop.rows is None else hop.rows
    parents = np.arange(len(rows)) if hop.parents is None else hop.parents
    if min(rows.min(initial=0), parents.min(initial=0)) >= 0:
        return Pairs(rows, parents)
    return Pairs(rows, parents).where((rows >= 0) & (parents >= 0))


@dataclass(frozen=True, eq=False)
class Edges:
    rows: Pairs  # from holders to rows of the relation
    sets: tuple[Pairs, ...] = ()  # from holders to sets
    repeats: bool = False  # `rows` may have a pair twice

    def same_as(self, other: "Edges") -> bool:
        if list(map(id, self.sets)) != list(map(id, other.sets)):
            return False
        ends = zip(self.rows, other.rows, strict=True)
        return all(ours is theirs or np.array_equal(ours, theirs) for ours, theirs in ends)

    def where(self, mask: np.ndarray) -> "Edges":
        return replace(self, rows=self.rows.where(mask))

    def moved(self, positions: Positions) -> "Edges":
        """To the rows that `positions` gives, for those where it is not -1."""
        far = positions[self.rows.far]
        return Edges(Pairs(self.rows.near, far).where(far >= 0), self.sets, repeats=True)

    def holders(self) -> Positions:
        """The table's rows that have any edge, by themselves or through sets."""
        found, sets = np.unique(self.rows.near), joined(list(self.sets))
        while len(more := np.setdiff1d(sets.near[np.isin(~sets.far, found)], found)):
            found = np.union1d(found, more)
        return found[found >= 0]


def union(parts: list[Edges]) -> Edges:
    sets = {id(each): each for part in parts for each in part.sets}
    rows = joined([part.rows for part in parts]).distinct()
    return Edges(rows, tuple(sets.values()))


class Crossing:
    """Takes edges across hops. It numbers the sets of one table."""

    def __init__(self) -> None:
        self._sets = 0

    def cross(self, edges: Edges, hop: Hop, size: int) -> Edges:
        if hop.rows is None:
            return edges if hop.parents is None else edges.moved(hop.parents)
        held = edges.rows.distinct() if edges.repeats else edges.rows
        pairs = pairs_of(hop, size)
        parents = np.bincount(pairs.near, minlength=size)
        holders = np.bincount(held.far, minlength=size)
        shared = np.flatnonzero(holders * parents > holders + parents + _SET_COST)
        sets = edges.sets
        if len(shared):
            numbers = self._numbered(shared, size)
            into = Pairs(held.near, numbers[held.far])
            sets = (*sets, into.where(into.far >= 0))
            held = joined([held.where(into.far < 0), Pairs(~numbers[shared], shared)])
            holders[shared] = 1
        if holders.max(initial=0) <= 1:  # as after a GROUP BY: no sorting is needed
            holder_of = np.zeros(size, np.int64)
            holder_of[held.far] = held.near
            found = Pairs(holder_of[pairs.near], pairs.far)
            found = found if holders.all() else found.where(holders[pairs.near] > 0)
            return Edges(found, sets, repeats=True)
        ordered = pairs.far[np.argsort(pairs.near, kind="stable")]
        counts = parents[held.far]
        shifts = (np.cumsum(parents) - parents)[held.far] - (np.cumsum(counts) - counts)
        far = ordered[np.repeat(shifts, counts) + np.arange(counts.sum())]
        return Edges(Pairs(np.repeat(held.near, counts), far), sets, repeats=True)

    def _numbered(self, chosen: Positions, size: int) -> Positions:
        numbers = np.full(size, -1)
        numbers[chosen] = np.arange(self._sets, self._sets + len(chosen))
        self._sets += len(chosen)
        return numbers

    def finish(self, edges: Edges) -> "Finished":
        rows, sets = edges.rows.distinct() if edges.repeats else edges.rows, list(edges.sets)
        if not len(rows.near):
            return Finished(rows, rows, NONE)
        # Holders are counted from the lowest, so that sets and rows share one array.
        low = min(rows.near.min(), 0)
        places = rows.near - low if low else rows.near
        counts = np.bincount(places)
        holders = np.arange(low, low + len(counts))
        if len(crowded := np.flatnonzero((counts > _MANY) & (holders >= 0))):
            numbers = self._numbered(crowded, len(counts))[crowded]
            sets.append(Pairs(holders[crowded], numbers))
            holders[crowded] = ~numbers
        if not sets:
            return Finished(rows, Pairs(NONE, NONE), NONE)
        own = np.bincount(~holders[holders < 0], counts[holders < 0], self._sets)
        into, sizes, renumbered = _without_idle_sets(joined(sets).distinct(), own)
        return Finished(Pairs(renumbered(holders)[places], rows.far), into, sizes)


class Finished(NamedTuple):
    """Edges as they are stored. Every set has members and holders, and they count from 0."""

    rows: Pairs
    sets: Pairs
    sizes: Positions  # of each set. Where it holds other sets, a row may be counted twice


def _without_idle_sets(
    sets: Pairs, own: np.ndarray
) -> tuple[Pairs, Positions, Callable[[Positions], Positions]]:
    """From how many rows each set has itself: the sets that have any, and their new numbers."""
    nested, sizes = sets.where(sets.near < 0), own
    while True:
        grown = own + np.bincount(~nested.near, sizes[nested.far], len(own))
        if np.array_equal(grown, sizes):
            break
        sizes = grown
    numbers = np.cumsum(sizes > 0) - 1

    def renumbered(holders: Positions) -> Positions:
        return np.where(holders < 0, ~numbers[(~holders).clip(0)], holders)

    sets = sets.where(sizes[sets.far] > 0)
    kept = sizes[sizes > 0].clip(0, 2**62).astype(np.int64)
    return Pairs(renumbered(sets.near), numbers[sets.far]), kept, renumbered
