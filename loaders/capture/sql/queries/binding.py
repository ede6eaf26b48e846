"""Binding a query: its common tables and its set operations."""

from collections import Counter
from dataclasses import replace

from sqlglot import exp

from ...model import Flow
from ..model import UntraceableError
from .listing import Item
from .ordering import ordering, sorted_plan
from .pivots import pivot_query
from .plans import (
    Aggregate,
    Arm,
    Condition,
    Group,
    Plan,
    Term,
    Union,
    column_term,
    over,
)
from .scopes import Bound, CommonTable, Context, Field, Scope, reference, refuse_others
from .selects import bind_select
from .sources import bind_values
from .terms import term

_ENDINGS = ("with_", "order", "limit", "offset")


def bind_query(ctx: Context, node: exp.Expr, scope: Scope) -> Bound:
    if clause := node.args.get("with_"):
        scope = _with(ctx, node, clause, scope)
    if isinstance(node, exp.Select):
        return bind_select(ctx, node, scope)
    if isinstance(node, exp.Pivot):
        return pivot_query(ctx, node, scope)
    if isinstance(node, exp.SetOperation):
        refuse_others(node, "this", "expression", "distinct", "by_name", *_ENDINGS)
        bound = _set_operation(ctx, node, scope)
    elif isinstance(node, exp.Subquery | exp.Paren):
        refuse_others(node, "this", "alias", *_ENDINGS)
        bound = bind_query(ctx, node.this, scope)
    elif isinstance(node, exp.Values):
        refuse_others(node, "expressions", "alias", *_ENDINGS)
        bound = bind_values(ctx, node, scope)
    else:
        raise UntraceableError(f"it has {node.key.upper()} where a SELECT is expected")
    return _sorted(ctx, node, bound, scope)


def _with(ctx: Context, node: exp.Expr, clause: exp.With, scope: Scope) -> Scope:
    read = Counter(each.name.lower() for each in node.find_all(exp.Table) if not each.db)
    for common in clause.expressions:
        name = common.alias.lower()
        if not isinstance(common.this, exp.Query | exp.Values | exp.Pivot):
            raise UntraceableError("it changes a table within WITH")
        inner = (each.name.lower() for each in common.this.find_all(exp.Table) if not each.db)
        if clause.args.get("recursive"):
            later = clause.expressions[common.index :]
            if {each.alias.lower() for each in later}.intersection(inner):
                raise UntraceableError("it has a recursive CTE")
        table = CommonTable(common, scope, read[name] > 1)
        scope = replace(scope, tables={**scope.tables, ctx.fold(common.args["alias"].this): table})
    return scope


def _sorted(ctx: Context, node: exp.Expr, bound: Bound, scope: Scope) -> Bound:
    pairs = list(zip(bound.labels, map(reference, bound.columns), strict=True))
    scope = replace(scope, fields=tuple(Field("", *each) for each in pairs))
    keys, computed = [], {}
    for key, way in ordering(ctx, node, [Item(*each) for each in pairs], scope):
        if isinstance(key, int):
            keys.append((bound.columns[key], way))
        else:
            computed[name := ctx.name()] = term(ctx, key)
            keys.append((name, way))
    return bound._replace(plan=sorted_plan(ctx, node, over(bound.plan, outputs=computed), keys))


def _operands(node: exp.SetOperation) -> list[exp.Expr]:
    """A chain of one kind of UNION is one step."""
    found = [node.expression]
    while (
        isinstance(node, exp.Union)
        and isinstance(left := node.this, exp.Union)
        and bool(left.args.get("distinct")) == bool(node.args.get("distinct"))
        and not any(left.args.get(key) for key in ("by_name", *_ENDINGS))
        and not node.args.get("by_name")
    ):
        node = left
        found.append(node.expression)
    return [node.this, *reversed(found)]


def _regrouped(node: exp.SetOperation) -> exp.SetOperation:
    """INTERSECT binds more tightly than UNION and EXCEPT, which the parser leaves unsaid."""
    left = node.this
    if not (isinstance(node, exp.Intersect) and isinstance(left, exp.SetOperation)):
        return node
    left = _regrouped(left)
    if isinstance(left, exp.Intersect):
        return node
    tight = exp.Intersect(
        this=left.expression.copy(),
        expression=node.expression.copy(),
        distinct=node.args.get("distinct"),
    )
    return type(left)(**{**left.args, "this": left.this.copy(), "expression": tight})


def _set_operation(ctx: Context, node: exp.SetOperation, scope: Scope) -> Bound:
    node = _regrouped(node)
    sides = [bind_query(ctx, each, scope) for each in _operands(node)]
    labels = sides[0].labels
    terms = [[ctx.untyped.get(name) or column_term(name) for name in it.columns] for it in sides]
    if node.args.get("by_name"):
        labels = tuple(dict.fromkeys(label for side in sides for label in side.labels))
        named = [
            dict(zip(it.labels, own, strict=True)) for it, own in zip(sides, terms, strict=True)
        ]
        terms = [[own.get(label, Term("NULL")) for label in labels] for own in named]
    if any(len(each) != len(labels) for each in terms):
        raise UntraceableError("the sides of a set operation differ in their number of columns")
    columns = tuple(
        ctx.define(Term("", tuple(flow for it in each for flow in it.flows)))
        for each in zip(*terms, strict=True)
    )
    arms = [Arm(side.plan, tuple(own)) for side, own in zip(sides, terms, strict=True)]
    if not isinstance(node, exp.Union):
        return Bound(_compared(ctx, node, arms, columns), labels, columns)
    plan = Union(tuple(arms), columns)
    return Bound(Group(plan, columns) if node.args.get("distinct") else plan, labels, columns)


def _compared(
    ctx: Context, node: exp.SetOperation, arms: list[Arm], columns: tuple[str, ...]
) -> Plan:
    """INTERSECT and EXCEPT: equal rows are grouped, and each side's are counted."""
    distinct, excepts = node.args.get("distinct"), isinstance(node, exp.Except)
    reason = ctx.reason(node.expression, node.key.upper() + ("" if distinct else " ALL"))
    side, left, right = ctx.name(), ctx.name(), ctx.name()
    arms = [replace(arm, terms=(*arm.terms, Term(str(at)))) for at, arm in enumerate(arms)]
    if excepts:
        arms[1] = replace(arms[1], excludes=reason)
    counts = {
        name: Aggregate(Term(f"count(*) FILTER (WHERE {side} = {at})", (), frozenset({side})), {})
        for at, name in enumerate((left, right))
    }
    groups = Group(Union(tuple(arms), (*columns, side)), columns, counts)
    copies = f"{left} - {right}" if excepts else f"least({left}, {right})"
    test = f"{right} = 0" if excepts and distinct else f"{copies} > 0"
    reads = frozenset(counts)
    flows = tuple(Flow(name) for name in columns)
    plan = over(groups, [Condition(Term(test, flows, reads | set(columns)), reason)])
    if distinct:
        return plan
    series = f"generate_series(1, {copies})"
    repeat = Term(f"unnest({series})" if ctx.duckdb else series, (), reads, expands=True)
    return over(plan, outputs={ctx.name(): repeat})
