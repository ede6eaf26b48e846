"""Evaluating each kind of step."""

from dataclasses import replace

from ...model import Flow, Relation
from ..model import UntraceableError
from .gathering import run_group, run_window
from .joining import run_select
from .parents import Rows, query
from .plans import Group, Joined, Names, Plan, Scan, Select, Shared, Sort, Union, Window, reads_of
from .running import Outer, Run
from .storing import stored


def run_step(run: Run, plan: Plan, wanted: Names, outer: Outer | None) -> Rows:
    if isinstance(plan, Select):
        return run_select(run, plan, wanted, outer)
    if plan.free or not outer:
        if isinstance(plan, Scan):
            return run.write.scan(plan, wanted, run.ctx.name("i"))
        if isinstance(plan, Shared):
            return run.write.shared(plan, wanted, run.ctx.name("i"))
        if isinstance(plan, Group):
            return run_group(run, plan, wanted, outer)
        if isinstance(plan, Window):
            return run_window(run, plan, wanted, outer)
        if isinstance(plan, Sort):
            return _sort(run, plan, wanted, outer)
        if isinstance(plan, Union):
            return _union(run, plan, wanted, outer)
    return run_select(run, Select((Joined(plan),)), wanted, outer)


def _sort(run: Run, plan: Sort, wanted: Names, outer: Outer | None) -> Rows:
    below = wanted.union(plan.keys)
    rows = run.rows_or_groups(plan.input, below, outer)
    if plan.limit and (plan.keys or rows.grouped) and rows.doubtful:
        rows = run.store.store(rows, sorted(below))  # to tell LIMIT's drops from a join's
    parents = tuple(
        each.deciding(map(Flow, plan.keys), "sort").dropping([plan.reason] * bool(plan.limit))
        for each in rows.parents
    )
    columns = [*sorted(wanted), *rows.ids]
    if outer and plan.limit:
        return _limit_each(run, plan, Rows(rows.sql, parents), wanted, outer)
    return run.store.store(Rows(run.write.sort(plan, rows.sql, columns), parents), sorted(wanted))


def _limit_each(run: Run, plan: Sort, rows: Rows, wanted: Names, outer: Outer) -> Rows:
    """LIMIT for each outer row. Where the database has chosen already, any tie may be its pick."""
    if not plan.span:
        raise UntraceableError("the LIMIT of a correlated subquery is not a plain number")
    skipped, kept = plan.span
    end = skipped + kept if kept is not None else 2**62
    window = f"OVER (PARTITION BY {outer.key} {plan.order and 'ORDER BY '}{plan.order})"
    if outer.relation:
        places = f"row_number() {window} AS _first"
        last = "_first"
    else:
        places = f"rank() {window} AS _first, count(*) {window} AS _last"
        last = "_last"
    tied = f"CAST(_first <= {skipped} OR {last} > {end} AS INTEGER) AS _tied"
    rest = (
        f"FROM (SELECT *, {places} FROM {rows.sql} q) q "
        f"WHERE {last} > {skipped} AND _first <= {end} ORDER BY {outer.key}, _first"
    )
    table, id = run.store.numbered(query([*sorted(wanted), *rows.ids, tied], rest))
    size, hops = run.store.hops(table, id, rows, wanted)
    exact = run.ctx.db.integers(f"SELECT max(_tied) FROM {table}")[0][0] < 1
    hops = tuple(replace(hop, exact=bool(exact)) for hop in hops)
    return stored(table, id, Relation(size, tuple(sorted(wanted)), hops))


def _union(run: Run, plan: Union, wanted: Names, outer: Outer | None) -> Rows:
    passed = sorted(wanted - plan.gives)
    inputs, parents = [], []
    for arm in plan.arms:
        terms = {n: it for n, it in zip(plan.columns, arm.terms, strict=True) if n in wanted}
        rows = run.rows(arm.plan, reads_of(terms.values()).union(passed), outer)
        own = [
            it.computing({name: term.flows for name, term in terms.items()}) for it in rows.parents
        ]
        if arm.excludes:
            own = [
                replace(it.deciding(map(Flow, terms), "filter").excluding(arm.excludes), cells={})
                for it in own
            ]
        inputs.append(Rows(rows.sql, tuple(own)))
        parents += own
    ids = [id for rows in inputs for id in rows.ids]
    more = [
        passed + [id if id in rows.ids else f"CAST(NULL AS BIGINT) AS {id}" for id in ids]
        for rows in inputs
    ]
    return Rows(run.write.union(plan, [it.sql for it in inputs], wanted, more), tuple(parents))
