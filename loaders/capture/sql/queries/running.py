"""What the steps of a plan share while it is evaluated."""

from collections.abc import Callable
from dataclasses import dataclass

from ...model import Relation, passed_on
from .parents import Parent, Rows, query
from .plans import Names, Plan, Shared
from .scopes import Context
from .storing import Store
from .writing import Writer


@dataclass(frozen=True)
class Outer:
    """The outer rows of a correlated plan, which is evaluated for them all at once.

    Each step passes `key` on, and keeps the rows of different keys apart.
    """

    sql: str
    key: str
    columns: Names
    # With LATERAL, the rows that the keys are positions in. Otherwise the plan has been evaluated
    # already, within an expression, and only its lineage is wanted.
    relation: Relation | None = None


class Run:
    def __init__(
        self, ctx: Context, step: Callable[["Run", Plan, Names, Outer | None], Rows]
    ) -> None:
        self.ctx = ctx
        self.store = Store(ctx)
        self.write = Writer(ctx, self._shared)
        self._step = step
        self._evaluated: dict[Plan, Rows] = {}

    def rows(self, plan: Plan, wanted: Names, outer: Outer | None = None) -> Rows:
        """They have those of the wanted columns that the plan or `outer` has, and `outer`'s key."""
        rows = self.rows_or_groups(plan, wanted, outer)
        return self.store.store(rows, sorted(wanted & plan.gives)) if rows.grouped else rows

    def rows_or_groups(self, plan: Plan, wanted: Names, outer: Outer | None = None) -> Rows:
        """For a step that joins and groups nothing, and so can pass lists of ids on."""
        if outer:
            wanted = wanted & (plan.gives | outer.columns) | {outer.key}
        return self._step(self, plan, wanted if outer else wanted & plan.gives, outer)

    def stored(self, plan: Plan, wanted: Names) -> Rows:
        return self.store.store(self.rows_or_groups(plan, wanted), sorted(wanted))

    def outer_rows(self, outer: Outer) -> Rows:
        if not outer.relation:
            return Rows(outer.sql)
        id = self.ctx.name("i")
        parent = Parent(outer.relation, id, passed_on(outer.columns))
        return Rows(query(["*", f"{outer.key} AS {id}"], f"FROM {outer.sql} q"), (parent,))

    def _shared(self, plan: Shared) -> Rows:
        if plan.plan not in self._evaluated:
            self._evaluated[plan.plan] = self.stored(plan.plan, frozenset(plan.columns.values()))
        return self._evaluated[plan.plan]
