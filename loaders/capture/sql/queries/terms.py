"""Bound expressions as SQL, with what flows into them."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from ....records import Influence
from ...model import Flow
from ..model import UntraceableError
from .expressions import NestedQuery, bind, conjuncts, rebuilt, unwrapped
from .functions import arguments, called
from .plans import Condition, Group, Plan, Subquery, Term, column_term, over, reads_of
from .scopes import Context, Scope

_COMPARING = (
    *(exp.And, exp.Or, exp.Not, exp.Paren, exp.Is, exp.In, exp.Between, exp.Like),
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE),
)
_ORDERED_TYPES = ("INTEGER", "BIGINT", "DECIMAL", "DOUBLE", "DATE", "TIMESTAMP", "BOOLEAN")


def term(ctx: Context, node: exp.Expr, text: str | None = None) -> Term:
    node = unwrapped(node)
    if isinstance(node, exp.Column):
        return column_term(node.name)
    subqueries: list[Subquery] = []
    reads: set[str] = set()
    kinds: set[str] = set()

    def change(each: exp.Expr) -> exp.Expr | None:
        if isinstance(each, exp.Column):
            reads.add(each.name)
        elif isinstance(each, NestedQuery):
            subquery, operands = _subquery(ctx, each)
            subqueries.extend((*(one for it in operands for one in it.subqueries), subquery))
            reads.update(reads_of(operands), subquery.plan.free)
            return exp.Var(this=f"\0{subquery.name}\0")
        elif isinstance(each, exp.Func):
            kinds.add(ctx.functions.kind(each))
        return None

    sql = ctx.sql(rebuilt(node, change), copy=False)
    ctx.presumed |= "expands" in kinds  # DuckDB's unnest of a struct gives several columns
    return Term(
        sql,
        flows_of(ctx, node, Flow(None, None, "transformation", text)),
        frozenset(reads),
        tuple(subqueries),
        volatile="volatile" in kinds,
        expands="expands" in kinds,
        untyped=isinstance(node, exp.Null) or node.is_string,
    )


def conditions(
    ctx: Context, node: exp.Expr, scope: Scope, clause: str, influence: Influence = "filter"
) -> tuple[Condition, ...]:
    tests = ((bind(ctx, it, scope), ctx.reason(it, clause)) for it in _with_ranges(conjuncts(node)))
    return tuple(
        Condition(term(ctx, test), reason, influence, _is_harmless(ctx, test))
        for test, reason in tests
    )


def _is_harmless(ctx: Context, test: exp.Expr) -> bool:
    """It only compares tables' columns and constants, and DuckDB casts no text to do so."""
    types = set()
    for column in test.find_all(exp.Column):
        types.add(ctx.types.get(column.name))
        above = column.parent
        while isinstance(above, (*_COMPARING, NestedQuery)):
            above = above.parent
        if above:
            return False
    if types == {"VARCHAR"}:
        return all(isinstance(it, _COMPARING) or it.is_string for it in _beside_columns(test))
    return all(each and each.startswith(_ORDERED_TYPES) for each in types)


def _beside_columns(test: exp.Expr) -> Iterator[exp.Expr]:
    return (each for each in test.walk() if not isinstance(each, exp.Column | exp.Identifier))


def _with_ranges(tests: list[exp.Expr]) -> list[exp.Expr]:
    """`d >= x AND d < y` is one test, as BETWEEN is. Far fewer rows pass it than either half."""
    found: list[exp.Expr] = []
    for each in tests:
        last = found[-1] if found else None
        if (
            isinstance(last, exp.GT | exp.GTE)
            and isinstance(each, exp.LT | exp.LTE)
            and isinstance(each.this, exp.Column)
            and each.this == last.this
            and not any(it.expression.find(exp.Column, exp.Query) for it in (last, each))
        ):
            found[-1] = exp.And(this=last.copy(), expression=each.copy())
        else:
            found.append(each)
    return found


def flows_of(ctx: Context, node: exp.Expr, path: Flow) -> tuple[Flow, ...]:
    return tuple(dict.fromkeys(_flows(ctx, node, path)))


def _flows(ctx: Context, node: exp.Expr, path: Flow) -> Iterator[Flow]:
    def deciding(influence: Influence) -> Flow:
        return path._replace(influence=path.influence or influence)

    if isinstance(node, exp.Column):
        yield path._replace(column=node.name)
        return
    parts: list[tuple[exp.Expr | None, Flow]]
    maybe = path._replace(exact=False)
    if isinstance(node, NestedQuery):
        yield path._replace(column=node.this)
        yield from (path.after(each) for each in _outer_flows(ctx, node))
        parts = [(each, path) for each in node.expressions]
    elif isinstance(node, exp.Case):
        parts = [(node.this, deciding("conditional")), (node.args.get("default"), maybe)]
        parts += [(each, path) for each in node.args["ifs"]]
    elif isinstance(node, exp.Coalesce) and _only_lends_a_type(node.expressions):
        parts = [(node.this, path)]
    elif isinstance(node, exp.If):
        parts = [(node.this, deciding("conditional"))]
        parts += [(node.args.get(key), maybe) for key in ("true", "false")]
    elif called(node) in ("coalesce", "ifnull", "if"):
        parts = [(each, maybe) for each in arguments(node)]
    elif isinstance(node, exp.Filter):
        parts = [(node.this, path), (node.expression, deciding("conditional"))]
    elif isinstance(node, exp.Order) and node.this:
        parts = [(node.this, path), *((each, deciding("sort")) for each in node.expressions)]
    else:
        parts = [(each, path) for each in node.iter_expressions()]
    for part, way in parts:
        if part:
            yield from _flows(ctx, part, way)


def _only_lends_a_type(others: list[exp.Expr]) -> bool:
    """As `CASE WHEN FALSE THEN x END` does, for the column that USING makes of two."""
    return all(
        isinstance(each, exp.Case)
        and not each.args.get("default")
        and all(it.this == exp.false() for it in each.args["ifs"])
        and not each.this
        for each in others
    )


def _outer_flows(ctx: Context, node: NestedQuery) -> Iterator[Flow]:
    """What the outer row's own columns do to a correlated subquery's value."""
    bound, test, _ = ctx.nested[node.this]
    free, seen = bound.plan.free, set[Flow]()
    waiting = [Flow(name) for name in bound.columns if free and test != "EXISTS"]
    while waiting:
        if (flow := waiting.pop()) not in seen:
            seen.add(flow)
            waiting += (flow.after(each) for each in ctx.flows.get(flow.column or "", ()))
    valued = sorted((flow for flow in seen if flow.column in free), key=repr)
    yield from valued
    yield from (Flow(name, "filter") for name in sorted(free - {each.column for each in valued}))


def _negated(node: exp.Expr) -> bool:
    odd = False
    while isinstance(node.parent, exp.Not | exp.Paren | exp.And | exp.Or):
        node = node.parent
        odd ^= isinstance(node, exp.Not)
    return odd


def _subquery(ctx: Context, node: NestedQuery) -> tuple[Subquery, list[Term]]:
    (plan, _, columns), test, reason = ctx.nested[node.this]
    operands = [term(ctx, each) for each in node.expressions]
    if plan.volatile or any(each.volatile for each in operands):
        raise UntraceableError("a volatile function is in a correlated subquery, or before IN")
    opening = f"({', '.join(each.sql for each in operands)}) {test}" if operands else test
    equal = test in ("IN", "= ANY", "<> ALL")
    matches: Plan | None = plan
    values: dict[str, Term] = {}
    exact = True
    if test not in ("", "ARRAY") and _negated(node) != test.endswith("ALL"):
        # Rows that fail ALL are matches. One that passes it has been compared with every row.
        matches = plan if test.endswith("ALL") and not equal else None
    elif equal and not (plan.free and _aggregates(plan)):  # a sum may differ the second time
        tests = []
        for operand, column in zip(operands, columns, strict=True):
            left, reads = f"({operand.sql})", {column}
            if operand.reads or operand.subqueries:
                values[left := ctx.name()] = operand
                reads.add(left)
            equality = Term(f"{left} = {column}", (Flow(column),), frozenset(reads))
            tests.append(Condition(equality, reason))
        matches = over(plan, tests)
    else:
        exact = not operands
    columns = () if test == "EXISTS" else columns
    subquery = Subquery(node.this, plan, columns, opening, matches, values, reason)
    return replace(subquery, exact=exact), operands


def _aggregates(plan: Plan) -> bool:
    return (isinstance(plan, Group) and bool(plan.aggregates)) or any(map(_aggregates, plan.inputs))
