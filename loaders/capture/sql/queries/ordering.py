"""Binding ORDER BY, LIMIT and OFFSET."""

from sqlglot import exp

from ..model import UntraceableError
from .expressions import bind, unwrapped
from .listing import Item
from .plans import Plan, Sort
from .scopes import Context, Scope, reference


def is_all(nodes: list[exp.Expr]) -> bool:
    return len(nodes) == 1 and isinstance(nodes[0], exp.Var) and nodes[0].name.upper() == "ALL"


def listed(ctx: Context, node: exp.Expr, items: list[Item], scope: Scope) -> int | exp.Expr:
    """The place in the SELECT list that a key names, or else the key's expression."""
    node = unwrapped(node)
    if isinstance(node, exp.Literal) and node.is_int:
        if not 0 < int(node.name) <= len(items):
            raise UntraceableError(f"it has no column number {node.name}")
        return int(node.name) - 1
    if isinstance(node, exp.Column) and not node.table:
        label = ctx.fold(node.this)
        places = [at for at, each in enumerate(items) if each.label == label]
        if places:
            return ([at for at in places if items[at].aliased] or places[:1])[-1]
    if isinstance(node, exp.Collate) and ctx.duckdb:
        key = listed(ctx, node.this, items, scope)
        value = exp.Paren(this=items[key].value.copy()) if isinstance(key, int) else key
        return exp.Collate(this=value, expression=exp.Var(this=ctx.sql(node.expression)))
    return bind(ctx, node, scope)


def ordering(
    ctx: Context, node: exp.Expr, items: list[Item], scope: Scope
) -> list[tuple[int | exp.Expr, str]]:
    """Each key, and the words that follow it."""
    keys = order.expressions if (order := node.args.get("order")) else []

    def way(key: exp.Expr) -> str:
        return ctx.sql(exp.Ordered(**{**key.args, "this": reference("k")}), copy=False)[1:]

    if is_all([each.this for each in keys]):
        return [(at, way(keys[0])) for at in range(len(items))]
    return [(listed(ctx, each.this, items, scope), way(each)) for each in keys]


def sorted_plan(ctx: Context, node: exp.Expr, plan: Plan, keys: list[tuple[str, str]]) -> Plan:
    limit, offset = node.args.get("limit"), node.args.get("offset")
    names, order = tuple(name for name, _ in keys), ", ".join(name + way for name, way in keys)
    clauses = [each for each in (limit, offset) if each]
    if not clauses:
        return Sort(plan, names, order) if keys else plan
    ctx.functions.refuse_effects("LIMIT")
    read = (it for each in clauses for it in each.find_all(exp.Query, exp.Column))
    if any(each.name.upper() != "ALL" for each in read):
        raise UntraceableError("its LIMIT or OFFSET is computed from data")
    if isinstance(limit, exp.Fetch):
        clauses.reverse()
    sql = " ".join(ctx.sql(each).strip() for each in clauses)
    return Sort(plan, names, order, sql, ctx.reason(clauses[0], "", sql), _span(limit, offset))


def _span(limit: exp.Expr | None, offset: exp.Expr | None) -> tuple[int, int | None] | None:
    options = limit.args.get("limit_options") if limit else None
    if options and (options.args.get("percent") or options.args.get("with_ties")):
        return None
    kept = limit and (limit.expression or limit.args.get("count") or exp.Literal.number(1))
    skipped = offset and offset.expression
    if any(each and not each.is_int for each in (kept, skipped)):
        return None
    return int(skipped.to_py()) if skipped else 0, int(kept.to_py()) if kept else None
