"""Binding the names in an expression to a plan's columns."""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp
from sqlglot.expressions.core import Expression

from ..model import UntraceableError
from .functions import called
from .plans import shared
from .scopes import Context, Nested, Scope

_COMPARISONS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values)


class NestedQuery(Expression):
    """Stands for a subquery. `this` is its key in `Context.nested`, `expressions` its operands."""

    arg_types = {"this": True, "expressions": False}  # noqa: RUF012


def rebuilt(node: exp.Expr, change: Callable[[exp.Expr], exp.Expr | None]) -> exp.Expr:
    """A copy, in which the outermost nodes that `change` has something for are replaced."""
    if (changed := change(node)) is not None:
        return changed
    return with_children(node, lambda child: rebuilt(child, change))


def with_children(node: exp.Expr, change: Callable[[exp.Expr], exp.Expr]) -> exp.Expr:
    def each(value: object) -> object:
        if isinstance(value, list):
            return [each(item) for item in value]
        return change(value) if isinstance(value, exp.Expr) else value

    return type(node)(**{key: each(value) for key, value in node.args.items()})


def unwrapped(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def conjuncts(node: exp.Expr) -> list[exp.Expr]:
    found, waiting = [], [node]
    while waiting:
        each = unwrapped(waiting.pop())
        if isinstance(each, exp.And):
            waiting += each.expression, each.this
        else:
            found.append(each)
    return found


def bind(
    ctx: Context, node: exp.Expr, scope: Scope, parameters: frozenset[str] = frozenset()
) -> exp.Expr:
    """A copy that speaks of the plan's columns. `parameters` are those of comprehensions."""

    def change(each: exp.Expr) -> exp.Expr | None:
        if isinstance(each, exp.Column):
            if ctx.fold(each.parts[0]) in parameters:
                return _path(each.parts[0].copy(), each.parts[1:])
            return _column(ctx, each, scope)
        if isinstance(each, exp.Comprehension):
            names = (each.expression, each.args.get("position"))
            inner = parameters | {name.name.lower() for name in names if name}
            return with_children(each, lambda child: bind(ctx, child, scope, inner))
        if isinstance(each, exp.Window) and each.args.get("alias"):
            return bind(ctx, _spelled_out(ctx, each, scope), scope, parameters)
        _refuse_unbindable(each)
        return _nested(ctx, each, scope)

    return rebuilt(node, change)


def _refuse_unbindable(node: exp.Expr) -> None:
    if isinstance(node, exp.Columns | exp.PositionalColumn | exp.Placeholder | exp.Parameter):
        raise UntraceableError("it picks columns by a pattern or a number, or has a parameter")
    if isinstance(node, exp.Star) and not (node.parent and called(node.parent) == "count"):
        raise UntraceableError("it has a star within an expression")
    name = called(node)
    if name in ("alias", "current_query"):
        raise UntraceableError(f"it calls {name}, which gives part of the query's own text")
    fields = node.expressions[1:] if name in ("struct_insert", "struct_update") else ()
    if name in ("struct", "struct_pack", "union_value", "xmlforest", "xmlattributes"):
        fields = node.expressions
    if any(isinstance(unwrapped(each), exp.Column | exp.Dot) for each in fields):
        raise UntraceableError("it names a struct's fields after columns")


def _column(ctx: Context, node: exp.Column, scope: Scope) -> exp.Expr:
    if node.is_star:
        raise UntraceableError("it has a star within an expression")
    parts = node.parts
    names = [ctx.fold(part) for part in parts]
    for level in scope.levels():
        for at in reversed(range(len(names))):  # what comes after the column is a struct's field
            if found := level.find(names[at - 1] if at else None, names[at]):
                return _path(found.copy(), parts[at + 1 :])
        if found := level.aliases.get(names[0].removeprefix("\0")):  # NUL: it is no column
            if level is not scope and found.find(exp.AggFunc, exp.Window, NestedQuery):
                break
            return _path(exp.Paren(this=found.copy()), parts[1:])
    raise UntraceableError(f"{ctx.text(node)} is not a column of what it reads")


def _path(node: exp.Expr, fields: list) -> exp.Expr:
    for each in fields:
        node = exp.Dot(this=exp.Paren(this=node), expression=each.copy())
    return node


def _spelled_out(ctx: Context, node: exp.Window, scope: Scope) -> exp.Window:
    window = node.copy()
    for _ in range(len(scope.windows) + 1):
        if not (name := window.args.get("alias")):
            return window
        if not (base := scope.windows.get(ctx.fold(name))):
            break
        base = base.copy()
        for key in ("partition_by", "order", "spec"):
            window.set(key, window.args.get(key) or base.args.get(key))
        window.set("alias", base.args.get("alias"))
    raise UntraceableError("it names a window that it does not define")


def _nested(ctx: Context, node: exp.Expr, scope: Scope) -> exp.Expr | None:
    operand, right = None, node.args.get("expression")
    if isinstance(node, exp.In) and node.args.get("query"):
        query, test, operand = node.args["query"], "IN", node.this
    elif isinstance(right, exp.Any | exp.All) and isinstance(unwrapped(right.this), _QUERIES):
        if type(node) not in _COMPARISONS:
            raise UntraceableError("it matches a pattern against ANY or ALL of a subquery")
        query, operand = unwrapped(right.this), node.this
        test = f"{_COMPARISONS[type(node)]} {right.key.upper()}"
    elif isinstance(node, exp.Exists):
        query, test = node.this, "EXISTS"
    elif isinstance(node, exp.Array) and node.expressions[:1] and _is_bare(node.expressions[0]):
        query, test = node.expressions[0], "ARRAY"
    elif isinstance(node, _QUERIES):
        query, test = node, ""
    else:
        return None
    inner = Scope((), scope, scope.tables, via=scope.via, repeated=True)
    bound = ctx.query(query, inner)
    if not bound.plan.free:
        if test == "EXISTS":
            ctx.functions.refuse_effects("EXISTS")
        bound = bound._replace(plan=shared(bound.plan, () if test == "EXISTS" else bound.columns))
    operands = []
    if operand:
        row = unwrapped(operand)
        several = isinstance(row, exp.Tuple) and len(bound.columns) > 1
        operands = [bind(ctx, each, scope) for each in (row.expressions if several else [operand])]
    if test != "EXISTS" and len(bound.columns) != max(len(operands), 1):
        raise UntraceableError("a subquery's columns do not pair up with what it is compared to")
    return nested_query(ctx, Nested(bound, test, ctx.reason(node, "")), operands)


def _is_bare(node: exp.Expr) -> bool:
    return isinstance(node, exp.Select | exp.SetOperation)


def nested_query(ctx: Context, nested: Nested, operands: list[exp.Expr]) -> NestedQuery:
    key = ctx.name("q")
    ctx.nested[key] = nested
    return NestedQuery(this=key, expressions=operands)


def with_aliases(ctx: Context, scope: Scope, aliases: dict[str, exp.Expr]) -> Scope:
    """Only DuckDB lets an expression use the names of the SELECT list."""
    return replace(scope, aliases=aliases) if ctx.duckdb else scope
