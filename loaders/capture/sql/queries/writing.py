"""A plan's steps as SQL."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ....sql.dialects import quote
from ...model import Flow
from .parents import Origin, Parent, Rows, query
from .plans import (
    Generated,
    Group,
    Names,
    Plan,
    Scan,
    Select,
    Shared,
    Sort,
    Subquery,
    Term,
    Union,
    Window,
    WindowCall,
    reads_of,
)
from .scopes import Context


def live(plan: Select, wanted: Names) -> dict[str, Term]:
    """The outputs that are computed. The rest, like the database, we leave out."""
    return {
        name: term
        for name, term in plan.outputs.items()
        if name in wanted or term.expands or term.volatile
    }


def is_idle(plan: Select, wanted: Names) -> bool:
    """Whether it would only pass its one input on."""
    lone = len(plan.items) == 1 and not isinstance(plan.inputs[0], Generated)
    return lone and not (plan.where or live(plan, wanted))


def needs(plan: Select, wanted: Names) -> Names:
    terms = (*live(plan, wanted).values(), *(each.term for each in plan.conditions))
    functions = (each.free for each in plan.inputs if isinstance(each, Generated))
    return wanted.difference(plan.outputs).union(reads_of(terms), *functions)


def window_of(call: WindowCall, key: str | None = None) -> str:
    partition = ", ".join(filter(None, (key, *call.partition)))
    return f"OVER ({partition and 'PARTITION BY '}{partition} {call.frame})"


class Writer:
    """`plain` writes a plan with no lineage, for a subquery that the database evaluates."""

    def __init__(self, ctx: Context, evaluate: Callable[[Shared], Rows]) -> None:
        self.ctx = ctx
        self._evaluate = evaluate
        self._written: dict[Subquery, Rows] = {}

    def term(self, term: Term) -> str:
        sql = term.sql
        for each in reversed(term.subqueries):  # those in an operand come before their test
            sql = sql.replace(f"\0{each.name}\0", f"({each.opening} {self.subquery(each).sql})")
        return sql

    def subquery(self, subquery: Subquery) -> Rows:
        """Its parents are all that it reads, with the columns that it reads of them."""
        if subquery not in self._written:
            rows = self.plain(subquery.plan, frozenset(subquery.columns))
            # PostgreSQL makes a join of EXISTS only if its own WHERE names the outer row.
            if subquery.columns:
                sql = f"(SELECT {', '.join(subquery.columns)} FROM {rows.sql} q)"
                rows = Rows(sql, rows.parents)
            self._written[subquery] = rows
        return self._written[subquery]

    def scan(self, plan: Scan, wanted: Names, id: str | None) -> Rows:
        names = {name: own for name, own in plan.columns.items() if name in wanted}
        columns = [f'"t".{quote(own)} AS {name}' for name, own in names.items()]
        if id:
            columns.append(plan.table.row_id('"t"') + f" AS {id}")
        sql = query(columns, f'FROM {plan.sql} AS "t"')
        relation = plan.table.relation
        parent = Parent(
            relation,
            id,
            {name: (Flow(own),) for name, own in names.items() if own in relation.columns},
            plan.table.positions,
            origin=Origin(sql, id, wanted) if id else None,
            via=plan.via,
        )
        return Rows(sql, (parent,))

    def shared(self, plan: Shared, wanted: Names, id: str | None) -> Rows:
        rows = self._evaluate(plan)
        [whole] = rows.parents
        names = {name: own for name, own in plan.columns.items() if name in wanted}
        columns = [f"{own} AS {name}" for name, own in names.items()]
        sql = query(columns + [f"{whole.id} AS {id}"] * bool(id), f"FROM {rows.table}")
        cells = {name: (Flow(own),) for name, own in names.items()}
        origin = Origin(sql, id, wanted) if id else None
        return Rows(sql, (Parent(whole.relation, id, cells, origin=origin),))

    def generated(self, plan: Generated) -> str:
        return query(["*"], f"FROM ({plan.sql}) {self.ctx.name('s')}({', '.join(plan.columns)})")

    def select(self, plan: Select, inputs: Sequence[str], wanted: Names, more: list[str]) -> str:
        """A comma is kept where it can be, since PostgreSQL reorders only so many JOINs."""
        rest = ""
        joins = max(
            (at for at, it in enumerate(plan.items) if it.on or it.side or it.method), default=0
        )
        for at, (item, sql) in enumerate(zip(plan.items, inputs, strict=True)):
            lateral = "LATERAL " if at and item.plan.free and not self.ctx.duckdb else ""
            sql = f"{lateral}{sql} {self.ctx.name('s')}"
            if not at:
                rest = f"FROM {sql}"
            elif item.method == "POSITIONAL":
                rest += f" POSITIONAL JOIN {sql}"
            elif item.on or item.side:
                on = self._all(each.term for each in item.on) or "TRUE"
                rest += f" {item.method} {item.side} JOIN {sql} ON {on}"
            else:
                rest += f" CROSS JOIN {sql}" if at < joins else f", {sql}"
        if plan.where:
            rest += f" WHERE {self._all(each.term for each in plan.where)}"
        outputs = live(plan, wanted)
        return query([*sorted(wanted.difference(outputs)), *self.named(outputs), *more], rest)

    def named(self, terms: Mapping[str, Term]) -> list[str]:
        return [f"{self.term(term)} AS {name}" for name, term in terms.items()]

    def group(self, plan: Group, rows: str, wanted: Names, more: list[str], key: str = "") -> str:
        terms = {name: each.term for name, each in plan.aggregates.items() if name in wanted}
        by = ", ".join(filter(None, (key, plan.sets or ", ".join(plan.keys))))
        columns = [*(name for name in plan.keys if name in wanted), *self.named(terms), *more]
        if not by:
            columns.append("count(*) AS _rows")  # it gives one row, whatever is left out
        return query(columns, f"FROM {rows} q {by and 'GROUP BY '}{by}")

    def _all(self, terms: Iterable[Term]) -> str:
        return " AND ".join(f"({self.term(each)})" for each in terms)

    def plain(self, plan: Plan, wanted: Names) -> Rows:
        wanted &= plan.gives
        if isinstance(plan, Select) and is_idle(plan, wanted):
            return self.plain(plan.inputs[0], wanted)
        if isinstance(plan, Scan):
            return self.scan(plan, wanted, None)
        if isinstance(plan, Shared):
            return self.shared(plan, wanted, None)
        if isinstance(plan, Generated):
            return Rows(self.generated(plan))
        below = wanted | reads_of(plan.terms)
        if isinstance(plan, Select):
            below = needs(plan, wanted).union(*(each.free for each in plan.inputs))
        elif isinstance(plan, Group | Sort):
            below |= set(plan.keys)
        inputs = [self.plain(each, below) for each in plan.inputs]
        nested = [self.subquery(each) for term in plan.terms for each in term.subqueries]
        parents = tuple(parent for rows in (*inputs, *nested) for parent in rows.parents)
        return Rows(self._plain(plan, [each.sql for each in inputs], wanted), parents)

    def _plain(self, plan: Plan, inputs: list[str], wanted: Names) -> str:
        if isinstance(plan, Select):
            return self.select(plan, inputs, wanted, [])
        if isinstance(plan, Group):
            return self.group(plan, inputs[0], wanted, [])
        if isinstance(plan, Window):
            calls = (f"{it.term.sql} {window_of(it)} AS {name}" for name, it in plan.calls.items())
            return query(["*", *calls], f"FROM {inputs[0]} q")
        if isinstance(plan, Sort):
            return self.sort(plan, inputs[0], sorted(wanted))
        assert isinstance(plan, Union)
        return self.union(plan, inputs, wanted, [[] for _ in inputs])

    def sort(self, plan: Sort, rows: str, columns: Iterable[str]) -> str:
        return query(
            columns, f"FROM {rows} q {plan.order and 'ORDER BY '}{plan.order} {plan.limit}"
        )

    def union(self, plan: Union, inputs: list[str], wanted: Names, more: list[list[str]]) -> str:
        arms = []
        for arm, sql, own in zip(plan.arms, inputs, more, strict=True):
            terms = {n: it for n, it in zip(plan.columns, arm.terms, strict=True) if n in wanted}
            arms.append(query([*self.named(terms), *own], f"FROM {sql} q")[1:-1])
        return f"({' UNION ALL '.join(arms)})"
