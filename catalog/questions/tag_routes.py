"""The steps that a tag can take, read from either end."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from ..store.facts.standing import LATEST
from ..store.ids import dataset_of, is_column
from ..store.view.model import ColumnInfo, Edge
from ..store.view.reader import View


class Spot(NamedTuple):
    """Where a tag can be: on a column, or on a dataset in one of three ways.

    It is on the `whole` of it, or is `leaving` or `entering` by a job whose column lineage is
    not known. So such a job costs n + m steps for n columns read and m written.
    """

    id: str
    role: Literal["column", "whole", "leaving", "entering"] = "column"


class Hop(NamedTuple):
    source: Spot
    target: Spot
    doubt: Edge | None = None  # the edge that may not carry the value
    own_only: bool = False  # not for a tag that the source only inherits


class Routes:
    def __init__(self, view: View) -> None:
        self._view = view
        self._fetched: set[tuple[str, bool]] = set()
        self.holders = cache(lambda dataset: holders(view.columns_of[dataset]))
        self._fields = cache(self._fields_of)

    def hops(self, spots: Sequence[Spot], *, down: bool) -> dict[Spot, list[Hop]]:
        self._fetch([spot.id for spot in spots], down)
        return {spot: list(self._out_of(spot) if down else self._into(spot)) for spot in spots}

    def _fetch(self, ids: list[str], down: bool) -> None:
        """In the present, one query finds what would take one for each level of the walk."""
        view = self._view
        ids = [each for each in ids if (each, down) not in self._fetched]
        if view.at == LATEST and (columns := list(filter(is_column, ids))):
            ids += view.tx.values("tags/downstream" if down else "tags/upstream", ids=columns)
        self._fetched.update((each, down) for each in ids)
        datasets = set(map(dataset_of, ids))
        view.datasets(datasets)
        view.columns_of(datasets)
        view.columns(filter(is_column, ids))
        view.edges(down=down)([*ids, *datasets])

    def _out_of(self, spot: Spot) -> Iterator[Hop]:
        view, dataset = self._view, dataset_of(spot.id)
        leaving = Spot(dataset, "leaving")
        if spot.role == "leaving":
            for edge in view.edges_from[dataset]:
                yield from self._unknown(edge)
            return
        if spot.role == "column":
            yield from _flows(view.edges_from[spot.id])
            yield from self._fields(dataset).get(spot.id, ())
        else:
            yield from (Hop(spot, Spot(each.id)) for each in view.columns_of[dataset])
        if spot.role != "entering" or not view.datasets[dataset].has_schema:
            yield Hop(spot, leaving)

    def _into(self, spot: Spot) -> Iterator[Hop]:
        view, dataset = self._view, dataset_of(spot.id)
        whole, entering = Spot(dataset, "whole"), Spot(dataset, "entering")
        if spot.role == "leaving":
            yield Hop(whole, spot)
            yield from (Hop(Spot(each.id), spot) for each in view.columns_of[dataset])
            if not view.datasets[dataset].has_schema:
                yield Hop(entering, spot)
        elif spot.role != "whole":
            for edge in view.edges_into[dataset]:
                yield from (hop for hop in self._unknown(edge) if hop.target == spot)
        if spot.role == "column":
            yield from (Hop(whole, spot), Hop(entering, spot), *_flows(view.edges_into[spot.id]))
            yield from self._from_holders(view.columns[spot.id])

    def _unknown(self, edge: Edge) -> Iterator[Hop]:
        """The hops along an edge between datasets, where it leaves column lineage open."""
        source = Spot(edge.source, "leaving")
        if edge.opaque:
            yield Hop(source, Spot(edge.target, "entering"), edge)
        elif names := tuple(f"{each}.".casefold() for each in edge.unexplained):
            for column in self._view.columns_of[edge.target]:
                if f"{column.name}.".casefold().startswith(names):
                    yield Hop(source, Spot(column.id), edge)

    def _from_holders(self, field: ColumnInfo) -> Iterator[Hop]:
        """A field that a schema lists has edges of its own.

        What its holder inherits may be from another field, and so is not passed to it.
        """
        above, holder = self.holders(dataset_of(field.id)), field.id
        while holder := above.get(holder):
            yield Hop(Spot(holder), Spot(field.id), own_only=field.parent is not None)

    def _fields_of(self, dataset: str) -> dict[str, list[Hop]]:
        fields = defaultdict(list)
        for column in self._view.columns_of[dataset]:
            for hop in self._from_holders(column):
                fields[hop.source.id].append(hop)
        return fields


def holders(columns: Sequence[ColumnInfo]) -> dict[str, str]:
    """The id of each nested field, and of the column that holds it."""
    ids = {each.name: each.id for each in columns}
    found = {}
    for each in columns:
        holder = each.parent or (None if each.declared else each.name.rpartition(".")[0])
        if holder and holder in ids and len(holder) < len(each.name):
            found[each.id] = ids[holder]
    return found


def _flows(edges: list[Edge]) -> Iterator[Hop]:
    for edge in edges:
        if not (edge.indirect or edge.masking):
            yield Hop(Spot(edge.source), Spot(edge.target), None if edge.exact else edge)
