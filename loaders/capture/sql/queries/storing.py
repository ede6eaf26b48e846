"""Storing a step's rows, and reading back where they came from."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...model import Drop, Hop, Positions, Relation, passed_on
from ..model import UntraceableError
from .parents import NO_ROWS, Origin, Parent, Rows, query
from .scopes import Context

_MOST_REASONS = 4


class Store:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.db = ctx.db

    def numbered(self, sql: str) -> tuple[str, str]:
        """A table of the rows, and its column that has each one's position."""
        id = self.ctx.name("i")
        return self.db.materialize(f"SELECT row_number() OVER () - 1 AS {id}, * FROM {sql} q"), id

    def ordered(self, table: str, id: str, columns: Sequence[str]) -> tuple[int, list[Positions]]:
        """The number of rows, and some columns of integers by position."""
        ids, *found = self.db.integers(f"SELECT {', '.join((id, *columns))} FROM {table}")
        if (ids[1:] < ids[:-1]).any():
            order = np.argsort(ids)
            found = [each[order] for each in found]
        return len(ids), found

    def hops(
        self, table: str, id: str, rows: Rows, columns: Iterable[str]
    ) -> tuple[int, list[Hop]]:
        pairs: list[tuple[Positions | None, Positions]]
        if rows.grouped:
            size, pairs = self._members(table, id, rows.ids)
        else:
            size, found = self.ordered(table, id, rows.ids)
            pairs = [(None, each) for each in found]
        by_id, hops = dict(zip(rows.ids, pairs, strict=True)), []
        for each in rows.parents:
            near, ids = by_id[each.id] if each.id else (None, NO_ROWS)
            hops.append(each.hop(columns, near, each.positions(ids), self.drops(each)))
        return size, hops

    def _members(
        self, table: str, id: str, lists: list[str]
    ) -> tuple[int, list[tuple[Positions | None, Positions]]]:
        """Shorter lists are padded with NULL, and the last one keeps a group that has no member."""
        unnested = ", ".join(f"unnest({each})" for each in (*lists, "ARRAY[0]"))
        names = [self.ctx.name("i") for _ in lists]
        groups, *found = self.db.integers(
            f"SELECT {', '.join((id, *names))} "
            f"FROM (SELECT {id}, {unnested} FROM {table}) q({', '.join((id, *names))})"
        )
        present = (slice(None) if ids.min(initial=0) >= 0 else ids >= 0 for ids in found)
        pairs = [(groups[some], ids[some]) for some, ids in zip(present, found, strict=True)]
        return int(groups.max(initial=-1)) + 1, list(pairs)

    def store(self, rows: Rows, columns: Sequence[str]) -> Rows:
        if rows.table:
            return rows
        table, id = self.numbered(rows.sql)
        size, hops = self.hops(table, id, rows, columns)
        return stored(table, id, Relation(size, tuple(columns), tuple(hops)))

    def drops(self, parent: Parent) -> tuple[Drop, ...]:
        tests, rest = list(parent.tests), list(parent.reasons)
        if tests and not rest:
            rest = [tests.pop()[1]]
        drops = []
        if tests and parent.origin:
            try:
                drops = self._failures(parent, parent.origin, tests)
            except UntraceableError:  # a test fails on a row that the query never put to it
                rest = [reason for _, reason in tests] + rest
        if len(rest) > _MOST_REASONS:
            rest[_MOST_REASONS:] = ["another condition"]
        return (*drops, Drop(", or ".join(rest))) if rest else tuple(drops)

    def _failures(self, parent: Parent, origin: Origin, tests: list[tuple[str, str]]) -> list[Drop]:
        """Only the rows that pass the first test are fetched, since they tend to be the fewer."""
        columns = [origin.id]
        if later := [f"WHEN ({sql}) IS NOT TRUE THEN {at}" for at, (sql, _) in enumerate(tests)][
            1:
        ]:
            columns.append(f"CASE {' '.join(later)} END")
        ids, *failed = self.db.integers(
            f"SELECT {', '.join(columns)} FROM {origin.sql} q WHERE {tests[0][0]}"
        )
        passed = parent.positions(ids)
        first = np.ones(parent.relation.size, bool)
        first[passed] = False
        found = [np.flatnonzero(first), *(passed[failed[0] == at] for at in range(1, len(tests)))]
        return [Drop(reason, rows) for (_, reason), rows in zip(tests, found, strict=True)]


def stored(table: str, id: str, relation: Relation) -> Rows:
    sql = query((*relation.columns, id), f"FROM {table}")
    origin = Origin(sql, id, frozenset(relation.columns))
    return Rows(sql, (Parent(relation, id, passed_on(relation.columns), origin=origin),), table)
