"""Turns the fields of a trigger's or a loop's row into reads of what the row comes from."""

from collections.abc import Mapping

from sqlglot import exp

from .limits import MAX_COPIED
from .placeholders import is_assigned


def replace_rows(tree: exp.Expr, origins: Mapping[str, exp.Expr]) -> list[exp.Expr]:
    """`new.a` becomes `(SELECT new.a FROM t AS new)`. An origin is a table or a query.

    Gives the nodes that it made, in which no variable is left.
    """
    made: list[exp.Expr] = []
    if not origins:
        return made
    own = {each.alias_or_name.lower() for each in tree.find_all(exp.Table, exp.Subquery)}
    sizes = {name: sum(1 for _ in origin.walk()) for name, origin in origins.items()}
    copied = 0
    for column in list(tree.find_all(exp.Column)):
        first = column.parts[0]
        name = first.name.lower()
        if name not in origins or name in own or is_assigned(column):
            continue
        origin = origins[name].copy()
        is_table = isinstance(origin, exp.Table)
        copied += 0 if is_table else sizes[name]
        if copied > MAX_COPIED or not (column.table or is_table):
            continue  # it stays a variable
        if is_table:  # so that an edge has the line of the reference
            for each in origin.find_all(exp.Identifier):
                each.meta["line"] = first.meta_get("line")
        source = origin if is_table else exp.Subquery(this=origin)
        source.set("alias", exp.TableAlias(this=first.copy()))
        if column.is_star and _spread(column, source):
            made += column, source
        else:
            made.append(column.replace(_read(column, source)))
    return made


def _read(column: exp.Column, source: exp.Expr) -> exp.Expr:
    field: exp.Expr = column.copy()
    if column.is_star or not column.table:
        star = exp.Column(this=exp.Star(), table=column.parts[0].copy())
        field = exp.Anonymous(this="ROW", expressions=[star])
    read = exp.Subquery(this=exp.Select(expressions=[field], from_=exp.From(this=source)))
    if isinstance(column.parent, exp.Select) and column.arg_key == "expressions":
        return exp.Alias(this=read, alias=column.this.copy())
    return read


def _spread(star: exp.Column, source: exp.Expr) -> bool:
    """Where `new.*` stands for several values, its query gets the source."""
    holder = star.parent
    values = holder.parent if isinstance(holder, exp.Tuple) else None
    if holder and isinstance(values, exp.Values) and len(values.expressions) == 1:
        holder = values.replace(exp.Select(expressions=holder.expressions))
    if not isinstance(holder, exp.Select):
        return False
    if holder.args.get("from_"):
        holder.append("joins", exp.Join(this=source, kind="CROSS"))
    else:
        holder.set("from_", exp.From(this=source))
    return True
