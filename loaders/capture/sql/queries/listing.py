"""Binding a SELECT list, with its stars."""

from typing import NamedTuple

from sqlglot import exp

from ..model import UntraceableError
from .expressions import bind, unwrapped, with_aliases
from .functions import bare_call, called
from .scopes import Context, Field, Scope, refuse_others


class Item(NamedTuple):
    label: str
    value: exp.Expr
    text: str | None = None
    aliased: bool = False


def select_list(ctx: Context, nodes: list[exp.Expr], scope: Scope) -> list[Item]:
    items: list[Item] = []
    aliases: dict[str, exp.Expr] = {}
    scope = with_aliases(ctx, scope, aliases)
    for node in nodes:
        if isinstance(node, exp.Star | exp.Column) and node.is_star:
            items += _star(ctx, node, scope)
            continue
        items.append(item := _item(ctx, node, scope))
        if item.aliased:
            aliases[item.label] = item.value
    if not items:
        raise UntraceableError("it selects no column")
    return items


def _item(ctx: Context, node: exp.Expr, scope: Scope) -> Item:
    aliased = isinstance(node, exp.Alias)
    value = unwrapped(node.this if aliased else node)
    text = None if isinstance(value, exp.Column) else ctx.text(value)
    label = ctx.fold(node.args["alias"]) if aliased else _label(ctx, value, text or "")
    return Item(label, bind(ctx, value, scope), text, aliased)


def _label(ctx: Context, node: exp.Expr, text: str) -> str:
    """The name that the database gives an expression, in the cases that queries rely on."""
    while not ctx.duckdb and isinstance(node, exp.Cast | exp.Window | exp.Paren | exp.Bracket):
        node = node.this
    if isinstance(node, exp.Column | exp.Dot):
        return ctx.fold(node.this if isinstance(node, exp.Column) else node.expression)
    if ctx.duckdb:
        return text.lower().replace("count(*)", "count_star()")
    call = bare_call(node)
    return ctx.sql(call).partition("(")[0].lower() if called(call) else "?column?"


def _star(ctx: Context, node: exp.Expr, scope: Scope) -> list[Item]:
    star = node.this if isinstance(node, exp.Column) else node
    refuse_others(star, "except_", "replace", "rename")
    if star is node:
        fields = [each for each in scope.fields if each.starred]
    else:
        table = ctx.fold(node.args["table"])
        fields = [each for each in scope.fields if each.table == table and not each.system]
    if not fields:
        raise UntraceableError(f"{ctx.text(node)} stands for no table's columns")

    def names(column: exp.Expr, field: Field) -> bool:
        table = column.args.get("table")
        if table and not field.table and ctx.fold(column.this) == field.label:
            raise UntraceableError("its star names one side of a column of USING")
        return ctx.fold(column.this) == field.label and (
            not table or ctx.fold(table) == field.table
        )

    changes = {ctx.fold(each.args["alias"]): each for each in star.args.get("replace") or ()}
    items = []
    for field in fields:
        if any(names(each, field) for each in star.args.get("except_") or ()):
            continue
        if field.label in changes:
            items.append(_item(ctx, changes[field.label], scope))
            continue
        renames = [each for each in star.args.get("rename") or () if names(each.this, field)]
        label = ctx.fold(renames[0].args["alias"]) if renames else field.label
        items.append(Item(label, field.value.copy()))
    return items
