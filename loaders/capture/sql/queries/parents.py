"""The relations that a step's rows come from, while that step is still only SQL.

A step that filters, joins or computes is not stored. It is a subquery of the next, and passes on
the id of each parent's row, so the database plans the two as it would have without us.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ....records import Influence
from ...model import Drop, Flow, Hop, Positions, Relation
from .plans import Names

NO_ROWS: Positions = np.empty(0, np.int64)


@dataclass(frozen=True)
class Origin:
    """Where a parent's own rows can be read, to find which filter each one fails."""

    sql: str
    id: str
    columns: Names


@dataclass(frozen=True)
class Parent:
    relation: Relation
    id: str | None  # the column that has its rows' ids. None: it only keeps rows out
    cells: Mapping[str, tuple[Flow, ...]]  # from the step's columns to the relation's
    positions: Callable[[Positions], Positions] = lambda ids: ids
    decides: tuple[Flow, ...] = ()
    origin: Origin | None = None  # None: why its rows are dropped is not asked
    tests: tuple[tuple[str, str], ...] = ()  # SQL that `origin` can answer, and its reason
    reasons: tuple[str, ...] = ()  # what else may drop a row
    many: bool = False  # `id` holds a list, as it does for a group's members
    via: str | None = None

    def follow(self, flows: Iterable[Flow]) -> tuple[Flow, ...]:
        """From flows of the step's columns to flows of the relation's."""
        found: dict[Flow, None] = {}
        for flow in flows:
            if flow.column is not None:
                found |= {flow.after(each): None for each in self.cells.get(flow.column, ())}
            elif self.id:
                found[flow] = None
        return tuple(found)

    def computing(self, columns: Mapping[str, Iterable[Flow]]) -> "Parent":
        cells = {name: found for name, flows in columns.items() if (found := self.follow(flows))}
        return replace(self, cells={**self.cells, **cells}) if cells else self

    def deciding(self, flows: Iterable[Flow], influence: Influence) -> "Parent":
        found = (Flow(each.column, influence) for each in self.follow(flows) if each.column)
        return replace(self, decides=tuple(dict.fromkeys((*self.decides, *found))))

    def dropping(self, reasons: Iterable[str]) -> "Parent":
        more = tuple(dict.fromkeys((*self.reasons, *reasons)))
        return replace(self, reasons=more) if self.origin else self

    def excluding(self, reason: str) -> "Parent":
        """As the far side of NOT IN or EXCEPT."""
        return replace(self, id=None, origin=None, tests=(), reasons=(reason,))

    def hop(
        self,
        columns: Iterable[str],
        rows: Positions | None,
        parents: Positions | None,
        drops: tuple[Drop, ...] = (),
    ) -> Hop:
        if not self.id:
            rows = parents = NO_ROWS
        return Hop(
            self.relation,
            rows,
            parents,
            {name: self.cells[name] for name in columns if name in self.cells},
            self.decides,
            drops,
            influence=None if self.id else "filter",
            via=self.via,
        )


@dataclass(frozen=True)
class Rows:
    """What a step gives: SQL that can stand in a FROM clause, and where its rows come from."""

    sql: str
    parents: tuple[Parent, ...] = ()
    table: str | None = field(default=None, compare=False)  # if it is stored, with one parent

    @property
    def ids(self) -> list[str]:
        return [each.id for each in self.parents if each.id]

    @property
    def grouped(self) -> bool:
        return any(each.many for each in self.parents)

    @property
    def doubtful(self) -> bool:
        """Whether another clause that drops rows could not be told from those before it."""
        return any(each.reasons for each in self.parents if each.id)


def query(columns: Iterable[str], rest: str) -> str:
    return f"(SELECT {', '.join(dict.fromkeys(columns)) or '1 AS _none'} {rest})"
