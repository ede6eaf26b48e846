"""Joining an engine's hops up, into links between the tables that are stored.

The walk goes back from each written table. It carries *strands*: edges from the table's rows to
the relation that it has come to, with the columns that flow along them. Strands that meet are
merged, so the cost is that of the relations and not of the paths through them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..records import Gap, Influence, Name
from . import edges, flows
from .edges import Crossing, Edges, Finished, Pairs
from .fates import Fates, fates_of
from .flows import Flows
from .homes import Homes, Side, ancestry, parents_of
from .model import Capture, CapturedTable, Hop, Positions, Relation, Unknown


@dataclass(frozen=True)
class Link:
    """Some edges into one table, along all of which the same columns flow."""

    parent: Side
    edges: Finished
    flows: Flows
    influence: Influence | None
    exact: bool
    via: str | None


class Hole(NamedTuple):
    """Rows that come from more than their links tell, and the cells of theirs that do."""

    gap: Gap
    rows: Positions
    columns: tuple[str, ...]


@dataclass
class Lineage:
    """How the rows that a run left in one table came about."""

    kept: Positions  # for each, the found row that it is, or -1. These have no links
    follows: Positions  # for each, the found row that it is or was updated from, or -1
    fates: dict[Side, Fates]
    links: list[Link] = field(default_factory=list)
    holes: list[Hole] = field(default_factory=list)
    unsure: dict[Side, Gap] = field(default_factory=dict)  # what the holes may come from


@dataclass(frozen=True)
class _Strand:
    edges: Edges
    flows: Flows
    influence: Influence | None = None
    exact: bool = True
    via: str | None = None
    own: bool = True  # it has only come to earlier states of the table's very rows

    @property
    def kind(self) -> object:
        return self.influence is None, self.exact, self.own


def compose(capture: Capture) -> dict[Name, Lineage]:
    """The lineage of each table that the run wrote."""
    homes = Homes(capture.tables)
    written = (side for side in homes.relations if side.when == "left")
    return {side.dataset: _Walk(side, homes).lineage() for side in written}


def compose_one(relation: Relation, tables: Sequence[CapturedTable]) -> Lineage:
    """The lineage of a relation that is no table."""
    homes, side = Homes(tables), Side(Name("", ""), "left")
    homes.settle(side, relation)
    return _Walk(side, homes).lineage()


class _Walk:
    def __init__(self, target: Side, homes: Homes) -> None:
        self._target = target
        self._homes = homes
        self._crossing = Crossing()
        self._arrived: dict[Side, list[_Strand]] = defaultdict(list)
        self._found = Lineage(
            homes.predecessors(target.dataset, ("kept",)),
            homes.predecessors(target.dataset, ("kept", "updated")),
            fates_of(target, homes),
        )

    def lineage(self) -> Lineage:
        left, new = self._homes.relations[self._target], np.flatnonzero(self._found.kept < 0)
        pending = defaultdict(list)
        pending[left].append(_Strand(Edges(Pairs(new, new)), Flows.of(left.columns)))
        for relation in ancestry(left):
            for strand in self._not_yet_home(_merged(pending.pop(relation, [])), relation):
                for unknown in relation.unknowns:
                    self._hole(strand, unknown)
                for hop in relation.hops:
                    if onward := self._across(strand, hop, relation.size):
                        pending[hop.parent].append(onward)
        self._found.links = [
            Link(side, self._crossing.finish(s.edges), s.flows, s.influence, s.exact, s.via)
            for side, strands in self._arrived.items()
            for s in _merged(strands)
        ]
        return self._found

    def _not_yet_home(self, strands: list[_Strand], relation: Relation) -> Iterator[_Strand]:
        home = self._homes.get(relation)
        for strand in strands:
            if home is None or (strand.own and home.side == self._target):
                yield strand
                continue
            places = home.positions
            if not (strand.own and home.side.dataset == self._target.dataset):
                stored = strand.edges if places is None else strand.edges.moved(places)
                self._arrived[home.side].append(replace(strand, edges=stored, own=False))
            if places is not None and (away := places[strand.edges.rows.far] < 0).any():
                yield replace(strand, edges=strand.edges.where(away))

    def _across(self, strand: _Strand, hop: Hop, size: int) -> _Strand | None:
        if (onward := strand.flows.across(hop)) is None:
            return None
        influence: Influence | None = strand.influence or hop.influence
        if hop.incidental and not influence and not onward.has_values:
            influence = next(onward.each())[1].influence
        return _Strand(
            self._crossing.cross(strand.edges, hop, size),
            onward,
            influence,
            strand.exact and hop.exact,
            hop.via or strand.via,
            strand.own and hop.succession == "kept",
        )

    def _hole(self, strand: _Strand, unknown: Unknown) -> None:
        if (columns := strand.flows.using(unknown.columns)) is None:
            return
        reaching = strand.edges
        if unknown.rows is not None:
            reaching = reaching.where(np.isin(reaching.rows.far, unknown.rows))
        self._found.holes.append(Hole(unknown.gap, reaching.holders(), columns))
        pending, seen = list(unknown.reads), set(unknown.reads)
        while pending:
            relation = pending.pop()
            if (home := self._homes.get(relation)) and home.side != self._target:
                self._found.unsure.setdefault(home.side, unknown.gap)
            else:
                pending += (each for each in set(parents_of(relation)) if each not in seen)
                seen.update(parents_of(relation))


def _merged(strands: list[_Strand]) -> list[_Strand]:
    """Those with the same edges share their columns, and then those with the same columns."""
    if len(strands) < 2:
        return strands
    alike: list[list[_Strand]] = []
    for strand in strands:
        same = (g for g in alike if g[0].kind == strand.kind and g[0].edges.same_as(strand.edges))
        if (group := next(same, None)) is None:
            alike.append(group := [])
        group.append(strand)
    by_columns = defaultdict(list)
    for group in alike:
        strand = _as_one(group, group[0].edges)
        by_columns[strand.kind, strand.flows.signature].append(strand)
    return [
        _as_one(group, edges.union([each.edges for each in group])) if group[1:] else group[0]
        for group in by_columns.values()
    ]


def _as_one(group: list[_Strand], shared: Edges) -> _Strand:
    first = group[0]
    via = first.via if all(each.via == first.via for each in group) else None
    return replace(first, edges=shared, flows=flows.union([e.flows for e in group]), via=via)
