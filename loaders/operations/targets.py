"""All that a job's write operations do to one dataset."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import quoted
from ..records import ColumnEdge, Gap, Name, WriteMode
from .fields import Value
from .flows import Flow
from .names import STAR
from .origins import Read, Route, Source, sources_of, stronger
from .problems import SpecError

MAX_EDGES = 1_000_000


class Link(NamedTuple):
    source: Source
    target: str | None
    route: Route
    expression: str | None


@dataclass
class Target:
    dataset: Name
    modes: set[WriteMode | None] = field(default_factory=set)
    last_write: int | None = None  # a write operation's position; None if the job only lists it
    _links: dict[Link, None] = field(default_factory=dict)
    _generated: set[str] = field(default_factory=set)

    def add(self, columns: list[tuple[str, Value]], flows: list[Flow], position: int) -> None:
        """Take in one write: each column's value, and what influenced the values' flows."""
        fed = [(None if name == STAR else name, v.origins, v.expression) for name, v in columns]
        fed += [(None, *influence) for flow in flows for influence in flow.influences]
        links: dict[Link, None] = {}
        for target, origins, expression in fed:
            for source, route in sources_of(origins):
                if (link := Link(source, target, route, expression)) not in self._links:
                    links[link] = None
            if len(self._links) + len(links) > MAX_EDGES:
                raise SpecError(
                    f"{quoted(self.dataset.name)} would get more than the limit of {MAX_EDGES:,} "
                    "column edges. Each output of a transform derives from all its inputs, so "
                    "split the wide transforms."
                )
        self._links |= links
        self._generated.update(name for name, value in columns if not value.origins)
        self.last_write = position

    @property
    def mode(self) -> WriteMode | None:
        """An overwrite and then appends replace the dataset all the same."""
        return next((mode for mode in ("overwrite", "append") if mode in self.modes), None)

    def reads(self) -> set[Read]:
        return {link.source.read for link in self._links}

    def generated(self) -> tuple[str, ...]:
        return tuple(sorted(self._generated - {link.target for link in self._links}))

    def edges(self, reread: Container[Name]) -> tuple[tuple[ColumnEdge, ...], tuple[Gap, ...]]:
        """One edge for all the routes between two columns, and a gap for each guessed edge."""
        routes: dict[tuple[object, ...], list[Link]] = defaultdict(list)
        for link in self._links:
            # Two filters on one column are two edges, so that each keeps its expression.
            condition = link.expression if link.target is None and link.route.influence else None
            routes[link.source, link.target, link.route.influence, condition].append(link)
        edges, doubts = [], set()
        for links in routes.values():
            edges.append(edge := _edge(links, reread))
            if not edge.exact:
                doubts.update((link.target or "", link.route.doubt or "") for link in links)
        gaps = (Gap("ambiguous_field", text, column=name or None) for name, text in sorted(doubts))
        return tuple(sorted(edges, key=_order)), tuple(gaps)


def _edge(links: list[Link], reread: Container[Name]) -> ColumnEdge:
    (read, column, excluding), target, route, expression = links[-1]
    subtype = route.subtype
    for link in reversed(links):
        subtype, expression = stronger(subtype, link.route.subtype), expression or link.expression
    return ColumnEdge(
        read.dataset,
        column,
        target,
        influence=route.influence,
        subtype=None if route.influence else subtype,
        expression=expression,
        via=read.via if read.dataset in reread else None,
        excluding=tuple(sorted(excluding)),
        exact=any(link.route.doubt is None for link in links),
    )


def _order(edge: ColumnEdge) -> tuple[object, ...]:
    texts = (edge.target, edge.column, edge.influence, edge.via, edge.expression)
    return *(text or "" for text in texts), edge.source, edge.excluding
