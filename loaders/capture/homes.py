"""Which rows of which relations are stored, and in what order relations are walked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ..records import Name
from .edges import pairs_of
from .model import CapturedTable, Hop, Positions, Relation


class Side(NamedTuple):
    """A table as the run found it, or as it left it."""

    dataset: Name
    when: Literal["found", "left"]


class Home(NamedTuple):
    side: Side
    # For each of a relation's rows, the stored one that it is, or -1. None: they are the same.
    positions: Positions | None = None


class Homes:
    def __init__(self, tables: Sequence[CapturedTable]) -> None:
        self._homes: dict[Relation, Home] = {}
        self.relations: dict[Side, Relation] = {}
        for table in tables:
            if table.found:
                self.settle(Side(table.dataset, "found"), table.found.relation)
        for table in tables:
            if table.left:
                self.settle(Side(table.dataset, "left"), table.left.relation)
        for side, relation in self.relations.items():
            if side.when == "left":
                for state, positions in self._states(relation, ("kept",)):
                    self._homes.setdefault(state, Home(side, positions))

    def settle(self, side: Side, relation: Relation) -> None:
        if relation in self._homes:  # as when a table is renamed, and nothing more
            relation = replace(relation, hops=(Hop(relation, succession="kept"),), unknowns=())
        self.relations[side] = relation
        self._homes[relation] = Home(side)

    def get(self, relation: Relation) -> Home | None:
        return self._homes.get(relation)

    def predecessors(self, dataset: Name, successions: tuple[str, ...]) -> Positions:
        """For each row that was left, the found one that it follows in these ways, or -1."""
        left = self.relations[Side(dataset, "left")]
        found, before = self.relations.get(Side(dataset, "found")), np.full(left.size, -1)
        for state, positions in self._states(left, successions):
            if state is found:
                before[positions[positions >= 0]] = np.flatnonzero(positions >= 0)
        return before

    def _states(
        self, left: Relation, successions: tuple[str, ...]
    ) -> Iterator[tuple[Relation, Positions]]:
        """The table's earlier states, each with the rows of `left` that its own became."""
        pending, stored = {left: np.arange(left.size)}, set(self.relations.values())
        for state in ancestry(left):
            if (positions := pending.pop(state, None)) is None:
                continue
            yield state, positions
            for hop in state.hops if state is left or state not in stored else ():
                if hop.succession in successions:
                    rows, parents = pairs_of(hop, state.size)
                    known = pending.setdefault(hop.parent, np.full(hop.parent.size, -1))
                    known[parents] = np.maximum(known[parents], positions[rows])


def parents_of(relation: Relation) -> list[Relation]:
    unsure = (each for unknown in relation.unknowns for each in unknown.reads)
    return [*(hop.parent for hop in relation.hops), *unsure]


def ancestry(start: Relation) -> list[Relation]:
    """A relation and all that it comes from, each before its parents."""
    order: list[Relation] = []
    seen, path = {start}, [(start, iter(parents_of(start)))]
    while path:
        parent = next((each for each in path[-1][1] if each not in seen), None)
        if parent is None:
            order.append(path.pop()[0])
        else:
            seen.add(parent)
            path.append((parent, iter(parents_of(parent))))
    return order[::-1]
