"""PIVOT and UNPIVOT, as clauses and as DuckDB's statements."""

from itertools import product

from sqlglot import exp

from .context import Context
from .expressions import evaluate, operate
from .relations import Field, Relation, Rest
from .rendering import expression_text
from .scopes import Entry, Scope, resolve
from .stars import expand, is_star
from .values import TRANSFORMATION, Value


def pivoted(ctx: Context, source: Entry, node: exp.Expr, outer: Scope) -> Relation:
    scope = Scope(outer)
    scope.add(source)
    ctx.expose(source.relation)
    return (_unpivot if node.args.get("unpivot") else _pivot)(ctx, scope, node)


def _pivot(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    statement = node.this is not None
    keys = node.expressions if statement else node.args.get("fields") or []
    measures = (node.args.get("using") or []) if statement else node.expressions
    deciding, taken = Value(), list[exp.Expr](measures)
    for each in keys:
        column = each.this if isinstance(each, exp.In) else each
        path = ctx.path(column).influencing("conditional")
        deciding.absorb(evaluate(ctx, scope, column), path)
        taken.append(column)
        if query := each.args.get("query"):
            deciding.absorb(evaluate(ctx, scope, query), path)
    values = [Value().absorb(evaluate(ctx, scope, e)).absorb(deciding) for e in measures]
    values = values or [deciding]
    if group := node.args.get("group"):
        columns = [column for each in group.expressions for column in each.find_all(exp.Column)]
        result = Relation([resolve(ctx, scope, each, each.parts) for each in columns])
    else:
        named = [column for each in taken for column in each.find_all(exp.Column)]
        result = _others(scope, [(ctx.rules.column(e), ctx.rules.key_of(e)) for e in named])
    result.rows = scope.rows
    for each in (*(e.value for e in result.fields), *(e.whole() for e in result.rests)):
        result.rows.absorb(each, ctx.path(node).influencing("group_by")._replace(site=None))
    if ctx.differs((id(node), "groups"), frozenset(each.id for each in result.fields)):
        result.rows.note(ctx.changed("The PIVOT now groups by other columns.", node))
    names = _pivot_names(ctx, node, keys, measures)
    for at, name in enumerate(names):
        result.fields.append(
            Field(name, ctx.rules.key(name), values[at % len(values)], (id(node), at))
        )
    if not names:
        ctx.gap("dynamic_columns", "The data decides which columns the PIVOT gives.", node)
        anything = Value()
        for each in values:
            anything.absorb(each)
        result.rests.append(Rest(value=anything))
    return result


def _pivot_names(
    ctx: Context, node: exp.Expr, keys: list[exp.Expr], measures: list[exp.Expr]
) -> list[str]:
    lists = [each.expressions if isinstance(each, exp.In) else [] for each in keys]
    if not all(lists) or any(isinstance(e, exp.PivotAny | exp.Query) for x in lists for e in x):
        return []
    if known := node.args.get("columns"):
        return [ctx.rules.column(each) for each in known]
    suffixes = [
        each.alias or (expression_text(each, ctx.rules).lower() if len(measures) > 1 else "")
        for each in measures
    ]
    labels = [[each.alias_or_name for each in values] for values in lists]
    return ["_".join(filter(None, parts)) for parts in product(*labels, suffixes or [""])]


def _unpivot(ctx: Context, scope: Scope, node: exp.Expr) -> Relation:
    if node.this is not None:
        into, items = node.args.get("into"), node.expressions
        label = into.this if into else exp.Var(this="name")
        targets = into.expressions if into else [exp.Var(this="value")]
    else:
        clause = node.args["fields"][0]
        label, items, targets = clause.this, clause.expressions, node.expressions
    targets = [part for each in targets for part in _spread(each)]
    values, taken = [Value() for _ in targets], list[Field]()
    path = ctx.path(node).raised(TRANSFORMATION)._replace(site=None)
    for item in items:
        for at, each in enumerate(_spread(item.this if item.args.get("alias") else item)):
            value = values[at % len(values)]
            if is_star(each):
                found = expand(ctx, scope, each, evaluate)
                fields = found.fields
                for rest in found.rests:
                    value.absorb(rest.whole(), path)
                taken += fields
            else:
                fields = [Field("", "", evaluate(ctx, scope, each), None)]
                taken += (resolve(ctx, scope, e, e.parts) for e in each.find_all(exp.Column))
            for field in fields:
                types = [value.type, field.value.type] if value.links else [field.value.type]
                value.absorb(field.value, path)
                value.type = operate(ctx, exp.Coalesce, each, types, value)
    result = _others(scope, [(each.name, each.key) for each in taken])
    result.rows = scope.rows
    if ctx.differs((id(node), "taken"), tuple(each.name for each in taken)):
        result.rows.note(ctx.changed("The UNPIVOT now takes other columns.", node))
    made = [(label, Value()), *zip(targets, values, strict=True)]
    if ctx.rules.tsql or ctx.rules.name == "bigquery":
        made = [*made[1:], made[0]]
    for each, value in made:
        name = ctx.rules.column(each)
        result.fields.append(Field(name, ctx.rules.key(name), value, id(each)))
    return result


def _spread(node: exp.Expr) -> list[exp.Expr]:
    return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]


def _others(scope: Scope, taken: list[tuple[str, str]]) -> Relation:
    keys = {key for _, key in taken}
    fields = [each for each in scope.fields if each.key not in keys]
    return Relation(fields, [each.without(taken) for each in scope.rests])
