"""Which of a relation's columns reach which of a table's, and how that crosses a hop."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from .model import Flow, Hop, passed_on


@dataclass(frozen=True)
class Flows:
    cells: Mapping[str, tuple[Flow, ...]]  # by the table's column
    decides: tuple[Flow, ...] = ()

    @classmethod
    def of(cls, columns: Iterable[str]) -> "Flows":
        return cls(passed_on(columns))

    def each(self) -> Iterator[tuple[str | None, Flow]]:
        """With the column that it reaches, or None if it decides on whole rows."""
        yield from ((to, flow) for to, flows in self.cells.items() for flow in flows)
        yield from ((None, flow) for flow in self.decides)

    @property
    def signature(self) -> object:
        """It leaves out the wording, so that there are few however many paths there are."""
        return frozenset((to, flow.column, flow.influence) for to, flow in self.each())

    @property
    def has_values(self) -> bool:
        return any(not flow.influence for flows in self.cells.values() for flow in flows)

    def using(self, columns: Iterable[str] | None) -> tuple[str, ...] | None:
        """The table's columns that take their values from these. None if these play no part."""
        wanted = None if columns is None else set(columns)

        def used(flow: Flow) -> bool:
            return wanted is None or flow.column in wanted

        fed = {to: list(filter(used, flows)) for to, flows in self.cells.items()}
        if wanted is not None and not any(fed.values()) and not any(map(used, self.decides)):
            return None
        return tuple(to for to, flows in fed.items() if any(not f.influence for f in flows))

    def across(self, hop: Hop) -> "Flows | None":
        """None if the hop is incidental, and nothing that it gives is used."""
        if hop.succession == "kept":
            return self
        cells = {
            to: found for to, flows in self.cells.items() if (found := _merged(_back(flows, hop)))
        }
        decides = list(_back(self.decides, hop))
        if hop.incidental and not (cells or decides):
            return None
        if not hop.incidental:
            return Flows(cells, _merged([*decides, *hop.decides]))
        # What chose the rows of a window or a subquery bears only on the cells that it gives.
        cells = {to: _merged([*flows, *hop.decides]) for to, flows in cells.items()}
        return Flows(cells, _merged([*decides, *(hop.decides if decides else ())]))


def union(parts: list[Flows]) -> Flows:
    targets = {to: None for part in parts for to in part.cells}
    return Flows(
        {to: _merged(f for part in parts for f in part.cells.get(to, ())) for to in targets},
        _merged(flow for part in parts for flow in part.decides),
    )


def _back(flows: Iterable[Flow], hop: Hop) -> Iterator[Flow]:
    for near in flows:
        if near.column is None:
            if not (hop.influence or hop.incidental):
                yield near
            continue
        way = near._replace(influence=near.influence or hop.influence) if hop.influence else near
        yield from map(way.after, hop.cells.get(near.column, ()))


def _merged(flows: Iterable[Flow]) -> tuple[Flow, ...]:
    """One for each column and role. One that surely flows outweighs one that may."""
    found: dict[object, Flow] = {}
    for flow in flows:
        known = found.setdefault((flow.column, flow.influence), flow)
        if (flow.exact, flow.subtype != "identity") > (known.exact, known.subtype != "identity"):
            found[flow.column, flow.influence] = flow
    return tuple(found.values())
