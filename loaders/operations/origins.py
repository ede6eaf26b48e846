"""Which source columns a value comes from, and in what way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..records import Influence, Name
from .datasets import Schema

Subtype = Literal["identity", "transformation", "aggregation"]

_STRENGTH: dict[Subtype, int] = {"identity": 0, "transformation": 1, "aggregation": 2}
_MOST_TO_COPY = 32


@dataclass(frozen=True, eq=False)
class Read:
    """One read operation. `position` is its place in the plan, and `via` its alias or name."""

    dataset: Name
    position: int
    via: str
    schema: Schema | None


class Route(NamedTuple):
    """What happened to a value on its way. `doubt` explains a guess, if one was made."""

    subtype: Subtype = "identity"
    influence: Influence | None = None
    doubt: str | None = None

    def then(self, later: "Route") -> "Route":
        return Route(
            stronger(self.subtype, later.subtype),
            later.influence or self.influence,
            self.doubt or later.doubt,
        )


class Source(NamedTuple):
    """A column of a read or, with no `column`, all of them but `excluding`."""

    read: Read
    column: str | None
    excluding: frozenset[str] = frozenset()


@dataclass(eq=False)
class Bundle:
    """Many origins held as one, so that a chain of operations need not copy them at each step."""

    origins: "Origins"
    opened: list[tuple[Source, Route]] | None = None


Origins = tuple[tuple[Source | Bundle, Route], ...]


def stronger(one: Subtype, other: Subtype) -> Subtype:
    return one if _STRENGTH[one] >= _STRENGTH[other] else other


def derive(inputs: Iterable[Origins], step: Route) -> Origins:
    origins = tuple({(base, route.then(step)): None for each in inputs for base, route in each})
    return origins if len(origins) <= _MOST_TO_COPY else ((Bundle(origins), Route()),)


def sources_of(origins: Origins) -> list[tuple[Source, Route]]:
    found: list[tuple[Source, Route]] = []
    for base, route in origins:
        if isinstance(base, Source):
            found.append((base, route))
        else:
            found += [(source, earlier.then(route)) for source, earlier in _open(base)]
    return found


def _open(bundle: Bundle) -> list[tuple[Source, Route]]:
    if bundle.opened is None:
        reached = dict.fromkeys(bundle.origins)
        waiting = list(reached)
        while waiting:
            base, route = waiting.pop()
            if isinstance(base, Bundle):
                for inner, earlier in base.origins:
                    if (origin := (inner, earlier.then(route))) not in reached:
                        reached[origin] = None
                        waiting.append(origin)
        bundle.opened = [(base, route) for base, route in reached if isinstance(base, Source)]
    return bundle.opened
