"""Gives a relation's columns the names of an alias list."""

from collections.abc import Sequence

from sqlglot import exp

from ...errors import counted
from .context import Context
from .relations import Field, Relation


def renamed(ctx: Context, relation: Relation, alias: exp.Expr | None) -> Relation:
    names = alias.args.get("columns") if alias else None
    return numbered(ctx, with_names(ctx, relation, names) if names else relation)


def with_names(ctx: Context, relation: Relation, names: Sequence[exp.Expr]) -> Relation:
    ctx.expose(relation)
    placed, fields = relation.positioned, []
    for at, each in enumerate(names):
        name = ctx.rules.column(each.this if isinstance(each, exp.ColumnDef) else each)
        if at < len(placed):
            value, origin = placed[at].value, placed[at].id
        elif relation.rests:
            message = f"{name} is taken by position, from columns that are not known."
            value, origin = ctx.gap("unknown_position", message, each), None
        elif ctx.rules.name == "duckdb" and isinstance(each.find_ancestor(exp.CTE), exp.CTE):
            break
        else:
            message = (
                f"The list has {counted(len(names), 'name')} for {counted(len(placed), 'column')}."
            )
            value, origin = ctx.fail("column_count", message, each), None
        fields.append(Field(name, ctx.rules.key(name), value, origin))
    if len(names) > len(placed):
        return Relation(fields, [], relation.rows)
    return Relation(
        fields + relation.fields[len(names) :], relation.rests, relation.rows, len(placed)
    )


def numbered(ctx: Context, relation: Relation) -> Relation:
    """Where a query may repeat a name, the first column keeps it and the others are numbered."""
    if not ctx.rules.lenient or len({e.key for e in relation.fields}) == len(relation.fields):
        return relation
    mark = ":" if ctx.rules.name == "sqlite" else "_"
    fields: dict[str, Field] = {}
    for each in relation.fields:
        name, count = each.name, 0
        while ctx.rules.key(name) in fields:
            count += 1
            name = f"{each.name}{mark}{count}"
        fields[ctx.rules.key(name)] = each._replace(name=name, key=ctx.rules.key(name))
    return Relation(list(fields.values()), relation.rests, relation.rows, relation.placed)
