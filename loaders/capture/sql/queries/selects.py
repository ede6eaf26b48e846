"""Binding a SELECT, clause by clause in the order that they are evaluated."""

from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from ...model import Flow
from ..model import UntraceableError
from .aggregates import Grouping, Inputs, has_aggregate
from .expressions import NestedQuery, bind, conjuncts, rebuilt, unwrapped, with_aliases
from .listing import Item, select_list
from .ordering import is_all, listed, ordering, sorted_plan
from .plans import Condition, Group, Plan, Select, Term, Window, WindowCall, column_term, over
from .pushdown import pushed
from .scopes import Bound, Context, Scope, refuse_others
from .sources import Sources, bind_sources
from .terms import conditions, term
from .windows import Windowing

_CLAUSES = (
    *("with_", "expressions", "distinct", "from_", "joins", "where", "group", "having"),
    *("qualify", "windows", "order", "limit", "offset"),
)


class _Test(NamedTuple):
    value: exp.Expr
    reason: str


def bind_select(ctx: Context, node: exp.Select, scope: Scope) -> Bound:
    refuse_others(node, *_CLAUSES)
    sources = Sources()
    if first := node.args.get("from_"):
        sources = bind_sources(ctx, first.this, node.args.get("joins") or [], scope)
    windows = {ctx.fold(each.this): each for each in node.args.get("windows") or ()}
    scope = replace(scope, fields=tuple(sources.fields), windows=windows)
    items = select_list(ctx, node.expressions, scope)
    aliases = {each.label: each.value for each in items if each.aliased}
    scope = with_aliases(ctx, scope, aliases)
    if where := node.args.get("where"):
        sources.where += conditions(ctx, where.this, scope, "WHERE")
    plan: Plan = pushed(Select(tuple(sources.items), tuple(sources.where)))

    grouping = Grouping(ctx, plan)
    if group := node.args.get("group"):
        _group_by(ctx, grouping, group, items, scope)
    having = [
        _Test(
            bind(ctx, _aliases_first(ctx, each, scope, grouping), scope), ctx.reason(each, "HAVING")
        )
        for each in _conjuncts(node, "having")
    ]
    qualify = [
        _Test(bind(ctx, each, scope), ctx.reason(each, "QUALIFY"))
        for each in _conjuncts(node, "qualify")
    ]
    order = ordering(ctx, node, items, scope)
    distinct = node.args.get("distinct")
    on = distinct.args.get("on") if distinct else None
    firsts = [listed(ctx, each, items, scope) for each in (on.expressions if on else ())]
    extra = [each for each in (*(key for key, _ in order), *firsts) if isinstance(each, exp.Expr)]

    values = [(each.value, each.text) for each in items] + [(each, None) for each in extra]
    values += [(each.value, None) for each in qualify]
    # GROUP BY ALL may find no key, and then groups nothing.
    keyed = group and (grouping.keys or not group.args.get("all"))
    if keyed or having or any(has_aggregate(ctx, value) for value, _ in values):
        values = [(grouping.after(value, text), text) for value, text in values]
        tests = [Condition(term(ctx, grouping.after(it, None)), reason) for it, reason in having]
        plan = over(grouping.step(), tests)
    windowing = Windowing(ctx)
    values = [(windowing.after(value, text), text) for value, text in values]
    computed = len(items) + len(extra)
    tests = [
        Condition(term(ctx, value), each.reason)
        for (value, _), each in zip(values[computed:], qualify, strict=True)
    ]
    outputs = Inputs(ctx)
    names = [
        outputs.name(*each, again=at < len(items)) for at, each in enumerate(values[:computed])
    ]
    plan = over(over(windowing.step(plan), tests), outputs=outputs.terms)

    columns, others = tuple(names[: len(items)]), iter(names[len(items) :])
    keys = [(columns[key] if isinstance(key, int) else next(others), way) for key, way in order]
    if outer := sorted(set(names) - plan.gives):
        plan, renamed = _own(ctx, plan, outer)
        columns = tuple(renamed.get(name, name) for name in columns)
        keys = [(renamed.get(name, name), way) for name, way in keys]
    if distinct and on:
        partition = tuple(columns[key] if isinstance(key, int) else next(others) for key in firsts)
        plan = _first_of_each(ctx, plan, partition, keys, ctx.reason(on, "DISTINCT ON"))
    elif distinct:
        if any(name not in columns for name, _ in keys):
            raise UntraceableError("it sorts distinct rows by what it does not select")
        plan = Group(plan, tuple(dict.fromkeys(columns)))
    labels = tuple(each.label for each in items)
    return Bound(sorted_plan(ctx, node, plan, keys), labels, columns)


def _own(ctx: Context, plan: Plan, outer: list[str]) -> tuple[Plan, dict[str, str]]:
    """Columns of an outer query that are selected as they are need names of their own."""
    terms = {name: column_term(name) for name in outer}
    renamed = {name: ctx.define(each) for name, each in terms.items()}
    return over(plan, outputs={renamed[name]: terms[name] for name in outer}), renamed


def _conjuncts(node: exp.Select, clause: str) -> list[exp.Expr]:
    return conjuncts(found.this) if (found := node.args.get(clause)) else []


def _aliases_first(ctx: Context, node: exp.Expr, scope: Scope, grouping: Grouping) -> exp.Expr:
    """In DuckDB's HAVING, a column that is no key gives way to an alias of its name."""

    def change(each: exp.Expr) -> exp.Expr | None:
        if isinstance(each, exp.Query) or ctx.functions.kind(each) == "aggregate":
            return each.copy()
        if isinstance(each, exp.Column) and not each.table:
            label = ctx.fold(each.this)
            found = scope.find(None, label) if label in scope.aliases else None
            if found and found.name not in grouping.keys:
                return exp.column(f"\0{label}")
        return None

    return rebuilt(node, change) if scope.aliases else node


def _group_by(
    ctx: Context, grouping: Grouping, group: exp.Group, items: list[Item], scope: Scope
) -> None:
    refuse_others(group, "expressions", "grouping_sets", "cube", "rollup", "all")
    given: list[exp.Expr] = list(group.iter_expressions())
    if (group.args.get("all") and not given) or is_all(given):
        for item in items:
            if has_aggregate(ctx, item.value) or item.value.find(exp.Window):
                continue
            if item.value.find(exp.Column, NestedQuery):
                grouping.key(item.value, item.text)
        return
    if group.args.get("all") is False and ctx.sql(group).upper().startswith("GROUP BY DISTINCT"):
        raise UntraceableError("it uses GROUP BY DISTINCT")

    def written(node: exp.Expr) -> str:
        node = unwrapped(node)
        if isinstance(node, exp.Tuple | exp.Rollup | exp.Cube | exp.GroupingSets):
            word = {exp.Tuple: "", exp.GroupingSets: "GROUPING SETS"}.get(type(node), node.key)
            return f"{word}({', '.join(map(written, node.expressions))})"
        bare = isinstance(node, exp.Column) and not node.table
        if node.is_int or (bare and not scope.find(None, ctx.fold(node.this))):
            key = listed(ctx, node, items, scope)
            if isinstance(key, int):
                return grouping.key(items[key].value, items[key].text)
        text = None if isinstance(node, exp.Column) else ctx.text(node)
        return grouping.key(bind(ctx, node, scope), text)

    clause = ", ".join(map(written, given))
    if any(isinstance(each, exp.Rollup | exp.Cube | exp.GroupingSets) for each in given):
        grouping.sets = clause
        if any(each.untyped or each.sql.isdigit() for each in grouping.inputs.terms.values()):
            raise UntraceableError("a constant is in one of its grouping sets")


def _first_of_each(
    ctx: Context, plan: Plan, partition: tuple[str, ...], keys: list[tuple[str, str]], reason: str
) -> Plan:
    reads = frozenset(partition) | {name for name, _ in keys}
    flows = tuple(Flow(name, "group_by" if name in partition else "sort") for name in sorted(reads))
    frame = "ORDER BY " + ", ".join(name + way for name, way in keys) if keys else ""
    call = WindowCall(Term("row_number()", (), reads), partition, frame, "none", own=flows)
    name = ctx.name()
    first = Term(f"{name} = 1", (Flow(name),), frozenset({name}))
    return over(Window(plan, {name: call}), [Condition(first, reason)])
