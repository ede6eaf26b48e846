"""Evaluating the step that joins, filters and computes."""

from dataclasses import dataclass, replace

from ...model import Flow, Relation
from ..model import UntraceableError
from .matching import subquery_hop
from .parents import Parent, Rows, query
from .plans import Condition, Generated, Group, Joined, Names, Plan, Select, Term
from .running import Outer, Run
from .storing import stored
from .writing import is_idle, live, needs


@dataclass(frozen=True, eq=False)
class _Ready(Plan):
    """An input that has been evaluated."""

    rows: Rows
    columns: Names

    @property
    def makes(self) -> Names:
        return self.columns


def run_select(run: Run, plan: Select, wanted: Names, outer: Outer | None) -> Rows:
    if is_idle(plan, wanted) and not outer:
        return run.rows_or_groups(plan.inputs[0], wanted)
    plan = _without_laterals(run, plan, wanted, outer)
    first = plan.inputs[0] if plan.items else None
    if outer and not (isinstance(first, _Ready) or (first and _is_correlated(first))):
        if any(item.side in ("RIGHT", "FULL") or item.method for item in plan.items):
            raise UntraceableError("a correlated subquery has a RIGHT, FULL or ASOF join")
        ready = _Ready(run.outer_rows(outer), outer.columns | {outer.key})
        plan = replace(plan, items=(Joined(ready), *plan.items))
    below = needs(plan, wanted)
    if len(plan.inputs) == 1 and isinstance(first, Group | Select) and not outer:
        inputs = [run.rows_or_groups(first, below)]
        if inputs[0].grouped and len(plan.where) + inputs[0].doubtful > 1:
            inputs = [run.store.store(inputs[0], sorted(below & first.gives))]
    else:
        inputs = [
            _input(run, it, below, None if at else outer) for at, it in enumerate(plan.inputs)
        ]
    outputs = live(plan, wanted)
    testing = {one: None for each in plan.conditions for one in each.term.subqueries}
    subqueries = {**testing, **{one: None for it in outputs.values() for one in it.subqueries}}

    parents = [
        _filtered(run, plan, at, parent, diagnose=not outer)
        for at, rows in enumerate(inputs)
        for parent in rows.parents
    ]
    for each in subqueries:
        for parent in () if each.matches else run.write.subquery(each).parents:
            flows = tuple(
                Flow(it.column, "filter") for it in parent.follow(map(Flow, parent.cells))
            )
            parents.append(replace(parent.excluding(each.reason), cells={each.name: flows}))
    parents = [_projected(plan, outputs, parent) for parent in parents]
    traced = [each for each in subqueries if each.matches]
    more = [each.id for each in parents if each.id]
    for each in traced:
        more += run.write.named(each.operands)
    passed = wanted.union(*(each.plan.free for each in traced))
    rows = Rows(run.write.select(plan, [it.sql for it in inputs], passed, more), tuple(parents))
    functions = [each for each in plan.inputs if isinstance(each, Generated)]
    if not (traced or any(each.volatile for each in (*plan.terms, *functions))):
        return rows

    table, id = run.store.numbered(rows.sql)
    size, hops = run.store.hops(table, id, rows, wanted)
    for each in traced:
        parent, sets = subquery_hop(run, each, table, id, size)
        hop = _projected(plan, outputs, parent).hop(wanted, None, sets)
        if each in testing:
            hops.append(replace(hop, influence="filter", exact=each.exact))
        else:
            hops.append(replace(hop, incidental=True, exact=each.exact))
    return stored(table, id, Relation(size, tuple(sorted(wanted)), tuple(hops)))


def _is_correlated(plan: Plan) -> bool:
    return bool(plan.free) and not isinstance(plan, Generated)


def _input(run: Run, plan: Plan, wanted: Names, outer: Outer | None) -> Rows:
    if isinstance(plan, _Ready):
        return plan.rows
    return (
        Rows(run.write.generated(plan))
        if isinstance(plan, Generated)
        else run.rows(plan, wanted, outer)
    )


def _without_laterals(run: Run, plan: Select, wanted: Names, outer: Outer | None) -> Select:
    """What stands before a lateral subquery is stored, and joined to its rows by position."""
    at = max((at for at, each in enumerate(plan.inputs) if _is_correlated(each)), default=0)
    if not at:
        return plan
    item, after = plan.items[at], plan.items[at + 1 :]
    if item.side in ("RIGHT", "FULL") or item.method:
        raise UntraceableError("a lateral subquery is in a RIGHT, FULL or ASOF join")
    before = Select(plan.items[:at])
    known = before.gives | (outer.columns | {outer.key} if outer else set())
    early: tuple[Condition, ...] = ()
    if not any(each.side in ("RIGHT", "FULL") or each.method for each in after):
        early = tuple(it for it in plan.where if it.term.reads <= known and not it.term.volatile)
    below = needs(plan, wanted)
    columns = (below | item.plan.free) & known
    left = run.store.store(run.rows(replace(before, where=early), columns, outer), sorted(columns))
    [whole], key = left.parents, run.ctx.name("k")
    sql = query([f"{whole.id} AS {key}", *sorted(item.plan.free)], f"FROM {left.table}")
    own = below & item.plan.gives
    right = run.rows(item.plan, own, Outer(sql, key, item.plan.free, whole.relation))
    link = Condition(Term(f"{whole.id} = {key}"), _lateral_reason(item), "join")
    lateral = replace(item, plan=_Ready(right, own), on=(link, *item.on), unpaired="")
    where = tuple(each for each in plan.where if each not in early)
    return Select((Joined(_Ready(left, columns)), lateral, *after), where, plan.outputs)


def _lateral_reason(item: Joined) -> str:
    """The innermost condition that ties the subquery to the rows before it."""
    waiting, reason = [item.plan], ""
    while waiting:
        plan = waiting.pop()
        waiting += plan.inputs
        for each in plan.conditions if isinstance(plan, Select) else ():
            reason = each.reason if each.term.reads & item.plan.free else reason
    return reason


def _projected(plan: Select, outputs: dict[str, Term], parent: Parent) -> Parent:
    for each in plan.inputs:
        if isinstance(each, Generated):
            parent = parent.computing({name: term.flows for name, term in each.columns.items()})
    for condition in plan.conditions:
        parent = parent.deciding(condition.term.flows, condition.influence)
    return parent.computing({name: term.flows for name, term in outputs.items()})


def _filtered(run: Run, plan: Select, at: int, parent: Parent, diagnose: bool) -> Parent:
    """With the conditions that may drop its rows, those that name its columns first."""
    if not (origin := parent.origin):
        return parent
    joins = [
        item
        for place, item in enumerate(plan.items)
        if not item.side or (item.side, True) in (("LEFT", at == place), ("RIGHT", at < place))
    ]
    conditions = [*(each for item in joins for each in item.on), *plan.where]
    tests, near, far = list(parent.tests), [], []
    for each in conditions:
        term = each.term
        again = not (term.volatile or any(one.plan.free for one in term.subqueries))
        again &= not (run.ctx.duckdb and term.subqueries and not each.harmless)
        if diagnose and again and term.reads and term.reads <= origin.columns:
            sql = run.write.term(term)
            if run.ctx.duckdb and not each.harmless:
                sql = f"TRY({sql})"  # an error would end the transaction
            tests.append((sql, each.reason))
        elif each.reason:
            (near if term.reads & parent.cells.keys() else far).append(each.reason)
    for item in plan.items[at + 1 :]:
        if isinstance(item.plan, Generated) and item.plan.free and not item.side:
            far.append(item.plan.reason)
    far += (item.unpaired for item in joins if _is_product(plan, item, conditions))
    return replace(parent, tests=tuple(tests)).dropping(near + far)


def _is_product(plan: Select, item: Joined, conditions: list[Condition]) -> bool:
    """Whether a join may drop a row that passes every condition, since one side is empty."""
    if not item.unpaired or item.method == "POSITIONAL" or item.plan.free:
        return False
    every = frozenset().union(*(each.gives for each in plan.inputs))
    sides = plan.inputs[:2] if item is plan.items[1] else (item.plan,)
    return not all(
        any(it.term.reads & side.gives and it.term.reads & every - side.gives for it in conditions)
        for side in sides
    )
