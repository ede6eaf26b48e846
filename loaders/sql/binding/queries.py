"""Binds a query to the relation that it gives."""

from sqlglot import exp

from .aliasing import renamed
from .context import Context
from .expressions import evaluate, influence, operate
from .modifications import MODIFYING
from .pivots import pivoted
from .relations import Field, Relation
from .scopes import Cte, Scope
from .selects import order_result, select
from .set_operations import combine
from .sources import add_source, source_entry
from .values import Value, either

_MOST_ROUNDS = 20


def bind_query(ctx: Context, node: exp.Expr, outer: Scope) -> Relation:
    if modify := MODIFYING.get(type(node)):
        return modify(ctx, node, with_ctes(ctx, node, outer))
    scope = with_ctes(ctx, node, outer)
    relation = _body(ctx, node, scope)
    relation.check_width()
    if scope is not outer and ctx.rules.lenient:
        _forgive(ctx, scope)
    return relation


def _forgive(ctx: Context, scope: Scope) -> None:
    """Some databases never look inside a CTE that nothing reads."""
    for cte in scope.ctes.values():
        for at in () if cte.used else cte.problems:
            ctx.problems[at] = ctx.problems[at]._replace(fatal=False)


def with_ctes(ctx: Context, node: exp.Expr, outer: Scope) -> Scope:
    clause = node.args.get("with_")
    if not clause:
        return outer
    scope = Scope(outer)
    recursive = clause.args.get("recursive") or ctx.rules.recursion_unmarked
    for each in clause.expressions:
        alias, body = each.args["alias"], each.this
        key, first = ctx.rules.key_of(alias.this), len(ctx.problems)
        if each.args.get("scalar"):
            scope.aliases[key] = Field(key, key, evaluate(ctx, scope, body), id(each))
            continue
        if recursive and isinstance(body.unnest(), exp.SetOperation):
            relation = _recursive(ctx, scope, key, body.unnest(), alias)
        else:
            relation = renamed(ctx, bind_query(ctx, body, scope), alias)
        scope.ctes[key] = Cte(relation, range(first, len(ctx.problems)))
    return scope


def _recursive(ctx: Context, scope: Scope, key: str, body: exp.Expr, alias: exp.Expr) -> Relation:
    """Binds it again and again, until no more sources reach its columns."""
    anchor = body
    while isinstance(anchor, exp.SetOperation):
        anchor = anchor.this
    problems, gaps = len(ctx.problems), len(ctx.step.gaps)
    relation = renamed(ctx, bind_query(ctx, anchor, with_ctes(ctx, body, scope)), alias)
    ids = [each.id for each in relation.fields]
    for _ in range(_MOST_ROUNDS + len(ids)):
        del ctx.problems[problems:], ctx.step.gaps[gaps:]
        cte = scope.ctes[key] = Cte(relation)
        size, relation = _size(relation), renamed(ctx, bind_query(ctx, body, scope), alias)
        if not cte.used:
            break
        if len(ids) == len(relation.fields):  # so that each round makes the same choices
            relation.fields = [e._replace(id=i) for e, i in zip(relation.fields, ids, strict=True)]
        if _size(relation) == size:
            break
    return relation


def _size(relation: Relation) -> list[tuple[int, int]]:
    values = (relation.rows, *(each.value for each in relation.fields))
    return [(len(each.links), len(each.notes)) for each in values]


def _body(ctx: Context, node: exp.Expr, scope: Scope) -> Relation:
    if isinstance(node, exp.Select):
        return select(ctx, node, scope)
    if isinstance(node, exp.SetOperation):
        return order_result(ctx, node, scope, _chain(ctx, node, scope))
    if isinstance(node, exp.Subquery | exp.Paren):
        return order_result(ctx, node, scope, bind_query(ctx, node.this, scope))
    if isinstance(node, exp.Values):
        return _values(ctx, node, scope)
    if isinstance(node, exp.Pivot):
        relation = pivoted(ctx, source_entry(ctx, Scope(scope), node.this), node, scope)
        return order_result(ctx, node, scope, relation)
    inner = Scope(scope)
    add_source(ctx, inner, node)
    ctx.expose(inner.relation())
    influence(ctx, inner, node.args.get("where"), "filter", inner.rows)
    return inner.relation()


def _chain(ctx: Context, node: exp.SetOperation, scope: Scope) -> Relation:
    """A loop, because generated SQL joins thousands of queries by UNION ALL."""
    chain = [node]
    while isinstance(left := chain[-1].this, exp.SetOperation) and not left.args.get("with_"):
        chain.append(left)
    relation = bind_query(ctx, left, scope)
    for each in reversed(chain):
        relation = combine(ctx, each, relation, bind_query(ctx, each.expression, scope))
    return relation


def _values(ctx: Context, node: exp.Values, scope: Scope) -> Relation:
    columns: list[Value] = []
    for row in node.expressions:
        cells = row.expressions if isinstance(row, exp.Tuple) else [row]
        for at, cell in enumerate(cells):
            if at == len(columns):
                columns.append(evaluate(ctx, scope, cell))
            elif type(cell) is not exp.Literal or columns[at].type.text:
                value = evaluate(ctx, scope, cell)
                types = [columns[at].type, value.type]
                columns[at] = either(columns[at], value)
                columns[at].type = operate(ctx, exp.Coalesce, cell, types, columns[at])
    prefix, first = ("col", 0) if ctx.rules.name == "duckdb" else ("column", 1)
    prefix = "col" if ctx.rules.name in ("spark", "databricks") else prefix
    names = [ctx.rules.column(exp.Var(this=f"{prefix}{at + first}")) for at in range(len(columns))]
    pairs = zip(names, columns, strict=True)
    return Relation([Field(n, ctx.rules.key(n), value, (id(node), n)) for n, value in pairs])
