"""Which tags follow values to here, and by what path?

Nothing inherited is stored, so the answer holds for any time. See docs/personal-data.md.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..store.ids import dataset_of, is_column
from ..store.view.model import DatasetInfo, Edge
from ..store.view.reader import View
from . import nodes
from .shapes import InheritedTag
from .tag_routes import Hop, Routes, Spot

SENSITIVE = frozenset(
    "ccpa confidential gdpr hipaa pci personal phi pii restricted secret sensitive".split()  # noqa: SIM905
)
_DENIALS = frozenset({"0", "false", "free", "no", "non", "none", "not"})

Onward = Callable[[Sequence[Spot]], Mapping[Spot, Sequence[Hop]]]


def describes_values(tag: str) -> bool:
    """Whether a tag on a whole dataset is about what it holds, and so follows its columns."""
    words = set(re.findall(r"[^\W_]+", tag.casefold()))
    return bool(words & SENSITIVE) and not words & _DENIALS


class _Arrival(NamedTuple):
    tag: str  # as its origin spells it
    before: Spot | None = None
    doubt: Edge | None = None  # the first on the way


class Inheritance:
    """Where some tags have spread to. Each reaches a spot once, by a sure path if there is one."""

    def __init__(self, view: View, routes: Routes) -> None:
        self._view = view
        self._routes = routes
        self._arrivals: dict[Spot, dict[str, _Arrival]] = defaultdict(dict)  # by folded tag

    def heirs(self) -> dict[str, bool]:
        """The datasets and columns that inherit a tag, and whether any surely does."""
        found = ((spot.id, self._inherited(spot)) for spot in self._arrivals if _can_inherit(spot))
        return {key: any(not each.doubt for each in got.values()) for key, got in found if got}

    def of(self, key: str) -> list[InheritedTag]:
        spot = Spot(key, "column" if is_column(key) else "entering")
        return [self._explained(spot, tag) for tag in sorted(self._inherited(spot))]

    def spread(
        self, origins: Iterable[Spot], wanted: Callable[[str], bool], onward: Onward
    ) -> None:
        offers = [
            (spot, _Arrival(tag))
            for spot in origins
            for tag in self._own(spot)
            if wanted(tag) and (spot.role == "column" or describes_values(tag))
        ]
        doubtful: list[tuple[Spot, _Arrival]] = []
        while offers:
            settled = self._settle(offers)
            hops, offers = onward(list(dict.fromkeys(spot for spot, _ in settled))), []
            for spot, arrival in settled:
                for hop in hops.get(spot, ()):
                    if hop.own_only and arrival.before:
                        continue
                    offer = hop.target, _Arrival(arrival.tag, spot, arrival.doubt or hop.doubt)
                    (doubtful if hop.doubt and not arrival.doubt else offers).append(offer)
            if not offers:
                offers, doubtful = doubtful, []

    def _settle(self, offers: list[tuple[Spot, _Arrival]]) -> list[tuple[Spot, _Arrival]]:
        """Ties go by id, so that a walk from either end gives the same path."""
        nodes.preload(self._view, {spot.id for spot, _ in offers})
        self._view.columns_of({dataset_of(spot.id) for spot, _ in offers})
        settled = []
        for spot, arrival in sorted(offers, key=lambda each: each[1].before or each[0]):
            tag = arrival.tag.casefold()
            if tag not in self._arrivals[spot] and not (arrival.before and self._stops(spot, tag)):
                self._arrivals[spot][tag] = arrival
                settled.append((spot, arrival))
        return settled

    def _stops(self, spot: Spot, tag: str) -> bool:
        if spot.role == "leaving":  # what a column of its own brings goes on
            return False
        dataset = dataset_of(spot.id)
        stops, column = list(self._view.datasets[dataset].stops), spot.id
        while column and is_column(column):
            stops += self._view.columns[column].stops
            column = self._routes.holders(dataset).get(column)
        return tag in map(str.casefold, stops)

    def _own(self, spot: Spot) -> tuple[str, ...]:
        return (self._view.columns if is_column(spot.id) else self._view.datasets)[spot.id].tags

    def _inherited(self, spot: Spot) -> dict[str, _Arrival]:
        own = {tag.casefold() for tag in self._own(spot)}
        return {tag: each for tag, each in self._arrivals.get(spot, {}).items() if tag not in own}

    def _explained(self, spot: Spot, tag: str) -> InheritedTag:
        arrival = self._arrivals[spot][tag]
        path = [each.id for each in self._back_from(spot, tag) if each.role != "leaving"][::-1]
        origin = nodes.node(self._view, path[0], 0)
        return {
            "tag": arrival.tag,
            "origin": {
                "namespace": origin["namespace"],
                "dataset": origin["dataset"] or "",
                "column": origin["column"],
            },
            "path": [nodes.label(self._view, each) for each in path],
            "exact": arrival.doubt is None,
            "why": arrival.doubt and self._why(arrival.doubt),
        }

    def _back_from(self, spot: Spot | None, tag: str) -> Iterator[Spot]:
        while spot:
            yield spot
            spot = self._arrivals[spot][tag].before

    def _why(self, edge: Edge) -> str:
        source, target = (nodes.label(self._view, each) for each in (edge.source, edge.target))
        if is_column(edge.source):
            return f"It is not certain that {edge.job} fills {target} from {source}."
        return f"Which columns of {source} {edge.job} puts in {target} is not known."


def inherited_by(view: View, dataset: DatasetInfo) -> Inheritance:
    """What reaches a dataset and its columns. It reads only what is upstream of them."""
    routes = Routes(view)
    frontier = [Spot(dataset.id, "entering"), *(Spot(e.id) for e in view.columns_of[dataset.id])]
    onward: dict[Spot, list[Hop]] = {spot: [] for spot in frontier}
    while frontier:
        into, frontier = routes.hops(frontier, down=False), []
        for hop in (hop for hops in into.values() for hop in hops):
            if hop.source not in onward:
                frontier.append(hop.source)
            onward.setdefault(hop.source, []).append(hop)
    found = Inheritance(view, routes)
    origins = (spot for spot in onward if spot.role in ("column", "whole"))
    found.spread(origins, lambda _: True, lambda _: onward)
    return found


def inherited_from(view: View, tagged: Iterable[str], wanted: Callable[[str], bool]) -> Inheritance:
    """Where the `wanted` tags of these datasets and columns go."""
    routes = Routes(view)
    found = Inheritance(view, routes)
    origins = (Spot(key, "column" if is_column(key) else "whole") for key in tagged)
    found.spread(origins, wanted, lambda spots: routes.hops(spots, down=True))
    return found


def _can_inherit(spot: Spot) -> bool:
    return spot.role in ("column", "entering")
