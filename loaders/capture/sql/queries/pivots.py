"""DuckDB's PIVOT and UNPIVOT, as the grouping and the union that they stand for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from sqlglot import exp

from ..model import UntraceableError
from .expressions import rebuilt
from .plans import Arm, Condition, Shared, Sort, Term, Union, Window, WindowCall, column_term, over
from .scopes import Bound, Context, Scope, refuse_others

# What the parser notes of how columns are named.
_NOTES = (
    *("columns", "identify_pivot_strings", "prefixed_pivot_columns", "pivot_column_naming"),
    "value_columns_first",
)


def pivoted(ctx: Context, node: exp.Expr, scope: Scope) -> Bound:
    """For a table or a subquery that a PIVOT or UNPIVOT clause follows."""
    source = node.copy()
    *earlier, pivot = source.args["pivots"]
    source.set("pivots", earlier)
    refuse_others(
        pivot, "expressions", "fields", "unpivot", "include_nulls", "group", "alias", *_NOTES
    )
    fields = pivot.args["fields"]
    if not pivot.args.get("unpivot"):
        return _pivot(ctx, pivot, source, fields, pivot.expressions, scope)
    if len(fields) != 1:
        raise UntraceableError("its UNPIVOT has several name columns")
    names = [fields[0].this, *pivot.expressions]
    return _unpivot(ctx, pivot, source, fields[0].expressions, names, scope)


def pivot_query(ctx: Context, node: exp.Pivot, scope: Scope) -> Bound:
    """For the form that is a statement of its own."""
    refuse_others(node, "this", "expressions", "using", "group", "unpivot", "into", "with_")
    pivot = node.copy()
    if pivot.args.get("unpivot"):
        into = pivot.args.get("into")
        names = (
            [into.this, *into.expressions] if into else [exp.column("name"), exp.column("value")]
        )
        return _unpivot(ctx, pivot, pivot.this, pivot.expressions, names, scope)
    aggregates = pivot.args.get("using") or [exp.Count(this=exp.Star())]
    fields = [
        each if isinstance(each, exp.In) else _with_values(ctx, pivot.this, each, scope)
        for each in pivot.expressions
    ]
    return _pivot(ctx, pivot, pivot.this, fields, aggregates, scope)


def _everything(source: exp.Expr) -> exp.Select:
    return exp.Select(expressions=[exp.Star()], from_=exp.From(this=source.copy()))


def _others(ctx: Context, source: exp.Expr, used: list[exp.Expr], scope: Scope) -> list[exp.Expr]:
    named = {each.name.lower() for node in used for each in node.find_all(exp.Column)}
    labels = ctx.query(_everything(source), scope).labels
    return [exp.column(label, quoted=True) for label in labels if label not in named]


def _with_values(ctx: Context, source: exp.Expr, key: exp.Expr, scope: Scope) -> exp.In:
    """With no list of values, the database finds them, and names a column after each."""
    if ctx.query(_everything(source), scope).plan.volatile or any(
        each.name.lower() in scope.tables for each in source.find_all(exp.Table)
    ):
        raise UntraceableError("its PIVOT of a CTE or of volatile rows does not list its values")
    rows = f"(SELECT {ctx.sql(key)} AS k FROM {ctx.sql(source)})"
    values = [each.name for each in ctx.db.describe(f"PIVOT {rows} ON k USING count(*)")]
    listed = ", ".join(ctx.sql(exp.Literal.string(each)) for each in values)
    named = f"SELECT count(DISTINCT k) FROM {rows} WHERE CAST(k AS VARCHAR) IN ({listed})"
    if ctx.db.integers(named)[0][0] != len(values):
        raise UntraceableError("the values of its PIVOT cannot be told from its columns' names")
    text = exp.Cast(this=key.copy(), to=exp.DataType.build("VARCHAR"))
    return exp.In(this=text, expressions=[exp.Literal.string(each) for each in values])


def _pivot(
    ctx: Context,
    pivot: exp.Expr,
    source: exp.Expr,
    fields: list[exp.In],
    aggregates: Sequence[exp.Expr],
    scope: Scope,
) -> Bound:
    if not fields or any(not it.expressions or isinstance(it.this, exp.Tuple) for it in fields):
        raise UntraceableError("its PIVOT does not list single values")
    group = pivot.args.get("group")
    used = [*aggregates, *(each.this for each in fields)]
    keys = group.expressions if group else _others(ctx, source, used, scope)
    columns = []
    for values in product(*(each.expressions for each in fields)):
        tests = [
            exp.NullSafeEQ(this=field.this.copy(), expression=_constant(value.unalias()))
            for field, value in zip(fields, values, strict=True)
        ]
        label = "_".join(each.alias_or_name for each in values)
        for aggregate in aggregates:
            suffix = aggregate.alias or (ctx.sql(aggregate) if len(aggregates) > 1 else "")
            value = _filtered(ctx, aggregate.unalias(), exp.and_(*tests))
            columns.append(exp.alias_(value, f"{label}_{suffix}" if suffix else label, quoted=True))
    query = exp.Select(
        expressions=[*(each.copy() for each in keys), *columns],
        from_=exp.From(this=source.copy()),
        group=exp.Group(expressions=[each.copy() for each in keys]) if keys else None,
    )
    return ctx.query(query, scope)


def _constant(value: exp.Expr) -> exp.Expr:
    """A bare word among the values is a string."""
    return exp.Literal.string(value.name) if isinstance(value, exp.Column) else value.copy()


def _filtered(ctx: Context, node: exp.Expr, test: exp.Expr) -> exp.Expr:
    def change(each: exp.Expr) -> exp.Expr | None:
        if isinstance(each, exp.Filter):
            raise UntraceableError("an aggregate of its PIVOT has a FILTER")
        if ctx.functions.kind(each) == "aggregate":
            return exp.Filter(this=each.copy(), expression=exp.Where(this=test.copy()))
        return None

    return rebuilt(node, change)


def _unpivot(
    ctx: Context,
    pivot: exp.Expr,
    source: exp.Expr,
    columns: list[exp.Expr],
    into: Sequence[exp.Expr],
    scope: Scope,
) -> Bound:
    """The rows are numbered first, since DuckDB gives the values of each one together."""
    plan, labels, names = ctx.query(_everything(source), scope)
    known = dict(zip(labels, names, strict=True))
    values = [each.unalias() for each in columns]
    plain = all(isinstance(it, exp.Column) and it.name.lower() in known for it in values)
    if plan.free or not plain or len(into) != 2 or isinstance(into[1], exp.Tuple):
        raise UntraceableError("its UNPIVOT does not turn single columns into one")
    kept = [label for label in labels if label not in {each.name.lower() for each in values}]
    position = ctx.name()
    plan = Window(plan, {position: WindowCall(Term("row_number()"), (), "", "none")})
    rows = Shared(plan, {name: name for name in (*names, position)})
    arms = []
    for at, (column, value) in enumerate(zip(columns, values, strict=True)):
        cell = column_term(known[value.name.lower()])
        label = Term(ctx.sql(exp.Literal.string(column.alias or _spelled(ctx, value.name))))
        terms = (*(column_term(known[it]) for it in kept), label, cell, column_term(position))
        filled = replace(cell, sql=f"{cell.sql} IS NOT NULL")
        tests = [Condition(filled, ctx.reason(value, "UNPIVOT", "leaves out NULL"))]
        arms.append(
            Arm(
                over(rows, () if pivot.args.get("include_nulls") else tests),
                (*terms, Term(str(at))),
            )
        )
    made = tuple(ctx.name() for _ in arms[0].terms)
    ordered = Sort(Union(tuple(arms), made), made[-2:], ", ".join(made[-2:]))
    return Bound(ordered, (*kept, *(each.name.lower() for each in into)), made[:-2])


def _spelled(ctx: Context, name: str) -> str:
    """UNPIVOT gives a column's name as it was defined, whatever the case that it is asked in."""
    if ctx.spellings.get(name.lower(), {name}) != {name}:
        raise UntraceableError(f"its UNPIVOT spells {name} in another case than its table may")
    return name
