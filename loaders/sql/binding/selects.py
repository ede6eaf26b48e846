"""The clauses of one SELECT."""

from collections.abc import Iterator

from sqlglot import exp

from .context import Context
from .expressions import evaluate, influence, operate
from .relations import Field, Relation
from .rendering import expression_text
from .scopes import Entry, Scope, resolve
from .sources import add_joins, add_source
from .stars import expand, is_star, spread
from .values import AGGREGATION, TRANSFORMATION, Role, Value

_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)
_SORTS = ("order", "sort", "cluster", "distribute")


def select(ctx: Context, node: exp.Select, outer: Scope) -> Relation:
    args, scope = node.args, Scope(outer)
    if clause := args.get("from_"):
        add_source(ctx, scope, clause.this)
    add_joins(ctx, scope, node)
    scope.windows = {each.name.lower(): each for each in args.get("windows") or ()}
    scope.hierarchical = bool(args.get("connect"))
    group = args.get("group")
    grouped: list[Field] | None = [] if group and group.args.get("all") else None
    result = project(ctx, node.expressions, scope, grouped)
    rows = result.rows = scope.rows
    outputs = {each.key: each for each in reversed(result.fields)}
    named = {key: e for key, e in outputs.items() if isinstance(e.id, int)}

    scope.aliases = named if ctx.rules.aliases_in_where else {}
    for clause in ("prewhere", "where"):
        influence(ctx, scope, args.get(clause), "filter", rows)
    influence(ctx, scope, args.get("connect"), "join", rows)
    scope.aliases = named
    keys = list(_group_keys(args.get("group")))
    scope.preferred = named if ctx.rules.name in ("bigquery", "clickhouse") else {}
    for each in keys:
        _key(ctx, scope, result, each, "group_by", {})
    if group and grouped is not None:
        _all(ctx, group, grouped, "group_by", rows)
    if not ctx.rules.postgres:  # in HAVING, a column that is not grouped gives way to an alias
        taken = {ctx.rules.key_of(each) for each in keys if type(each) is exp.Column}
        scope.preferred = {key: each for key, each in named.items() if key not in taken}
    influence(ctx, scope, args.get("having"), "filter", rows)
    scope.preferred = scope.preferred if keys else {}
    influence(ctx, scope, args.get("qualify"), "filter", rows)
    if distinct := args.get("distinct"):
        if on := distinct.args.get("on"):
            for each in _group_keys(on):
                _key(ctx, scope, result, each, "group_by", outputs)
        else:
            deduplicate(ctx, node, result)
    _order(ctx, node, scope, result, outputs)
    return result


def order_result(ctx: Context, node: exp.Expr, outer: Scope, result: Relation) -> Relation:
    """ORDER BY and LIMIT after a set operation or a query in parentheses."""
    if not (node.args.get("order") or node.args.get("limit")):
        return result
    scope = Scope(outer)
    scope.add(Entry(None, result, "the result"))
    result = Relation(result.fields, result.rests, scope.rows, result.placed)
    outputs = {each.key: each for each in reversed(result.fields)}
    for spelled, at in _branch_columns(ctx, node):
        if at < len(result.positioned):
            outputs.setdefault(spelled, result.fields[at])
    _order(ctx, node, scope, result, outputs)
    return result


def _branch_columns(ctx: Context, node: exp.Expr) -> Iterator[tuple[str, int]]:
    """Such an ORDER BY may also repeat what one of the queries selects."""
    pending = [node]
    while pending:
        each = pending.pop()
        if isinstance(each, exp.SetOperation | exp.Subquery):
            pending += filter(None, (each.args.get("expression"), each.this))
        elif isinstance(each, exp.Select):
            for at, column in enumerate(each.expressions):
                yield ctx.rules.key(column.output_name), at
                if type(column.unalias()) is exp.Column:
                    yield _dotted(ctx, column.unalias()), at


def _dotted(ctx: Context, column: exp.Expr) -> str:
    table = column.args.get("table")
    return (f"{ctx.rules.key_of(table)}." if table else "") + ctx.rules.key_of(column)


def deduplicate(ctx: Context, node: exp.Expr, result: Relation) -> None:
    """Which rows are distinct depends on every column, so what alters one alters the rows."""
    for each in result.fields:
        result.rows.note(*(note for note in each.value.notes if note.effect != "unexplained"))
    if ctx.differs((id(node), "distinct"), frozenset(each.id for each in result.fields)):
        result.rows.note(ctx.changed("Duplicates are now judged by other columns.", node))


def project(
    ctx: Context, columns: list[exp.Expr], scope: Scope, grouped: list[Field] | None = None
) -> Relation:
    """The result's columns. Those that GROUP BY ALL takes are added to `grouped`."""
    result = Relation()
    for position, each in enumerate(columns):
        part = _projection(ctx, scope, each, position)
        if not result.rests:
            result.placed = len(result.fields) + len(part.positioned)
        result.fields += part.fields
        result.rests += part.rests
        if len(part.fields) > 1:  # before the next star adds as many again
            result.check_width()
        if grouped is not None and not each.find(exp.AggFunc, exp.Window):
            grouped += (e for e in part.fields if not _aggregates_by_alias(scope, each))
        if type(each) is exp.Alias and ctx.rules.aliases_in_select and part.fields:
            scope.aliases[part.fields[0].key] = part.fields[0]
    return result


def _aggregates_by_alias(scope: Scope, node: exp.Expr) -> bool:
    keys = (each.name.lower() for each in node.find_all(exp.Column))
    aliases = (scope.aliases[key] for key in keys if key in scope.aliases and not scope.find(key))
    return any(link.rank == AGGREGATION for e in aliases for link in e.value.links.values())


def _projection(ctx: Context, scope: Scope, node: exp.Expr, position: int) -> Relation:
    if is_star(node):
        return expand(ctx, scope, node, evaluate)
    if type(node) is exp.Column and type(node.this) is exp.Identifier:
        found = resolve(ctx, scope, node, node.parts)
        value = found.value.passed(ctx.path(node), named=True)
        name = found.name if found.id is not None else ctx.rules.column(node)
        return Relation([Field(name, ctx.rules.key_of(node), value, id(node))])
    if ctx.rules.name == "duckdb" and (many := _repeating(node)):
        return _for_each_column(ctx, scope, node, many)
    if ctx.rules.name == "duckdb" and type(node) is exp.Explode:
        struct = evaluate(ctx, scope, node.this)
        if struct.members and (struct.type.family == "struct" or node.args.get("expressions")):
            return spread(ctx, struct, node)
    value = evaluate(ctx, scope, node.this if isinstance(node, exp.Aliases) else node)
    if isinstance(node, exp.Aliases):
        names = [ctx.rules.column(each) for each in node.expressions]
    else:
        names = [_name(ctx, node, position)]
    return Relation([Field(name, ctx.rules.key(name), value, id(node)) for name in names])


def _repeating(node: exp.Expr) -> exp.Expr | None:
    many = node.find(exp.Columns)
    own = many and many.parent_select is node.parent and not many.args.get("unpack")
    return many if own else None


def _for_each_column(ctx: Context, scope: Scope, node: exp.Expr, many: exp.Expr) -> Relation:
    """An expression around COLUMNS(...) is repeated for each of them."""
    result = expand(ctx, scope, many, evaluate)
    path = ctx.path(node).raised(AGGREGATION if node.find(exp.AggFunc) else TRANSFORMATION)
    shared = Value()
    for each in node.find_all(exp.Column):
        if not each.find_ancestor(exp.Columns):
            shared.absorb(evaluate(ctx, scope, each), path)
    for at, each in enumerate(result.fields):
        value = Value().absorb(each.value, path).absorb(shared)
        operate(ctx, exp.Anonymous, node, [each.value.type], value)
        result.fields[at] = each._replace(value=value)
    return result


def _name(ctx: Context, node: exp.Expr, position: int) -> str:
    """A column's name, which the database makes up if the query gives none."""
    rules = ctx.rules
    if alias := node.args.get("alias") if type(node) is exp.Alias else None:
        return rules.column(alias)
    while type(node) is exp.Paren or (rules.postgres and isinstance(node, exp.Cast | exp.Window)):
        node = node.this
    last = node.this if type(node) is exp.Column else node.args.get("expression")
    if type(node) in (exp.Column, exp.Dot) and isinstance(last, exp.Identifier):
        return rules.column(last)
    if rules.postgres or rules.name == "redshift":
        called = expression_text(node, rules).partition("(")[0].lower()
        return called if called.isidentifier() and isinstance(node, exp.Func) else "?column?"
    if rules.name in ("bigquery", "trino", "presto", "athena", "hive"):
        return {"bigquery": "f{}_", "hive": "_c{}"}.get(rules.name, "_col{}").format(position)
    text = expression_text(node, rules)
    if rules.name == "duckdb":
        return text.lower().replace("count(*)", "count_star()")
    return text.upper() if rules.columns == "upper" else text


def _group_keys(node: exp.Expr | None) -> Iterator[exp.Expr]:
    for each in node.iter_expressions() if node else ():
        if isinstance(each, _GROUPINGS):
            yield from _group_keys(each)
        else:
            yield each


def _order(
    ctx: Context, node: exp.Expr, scope: Scope, result: Relation, outputs: dict[str, Field]
) -> None:
    for clause in filter(None, map(node.args.get, _SORTS)):
        for each in clause.expressions:
            key = each.this if isinstance(each, exp.Ordered) else each
            if isinstance(key, exp.Var) and key.name.upper() == "ALL":
                _all(ctx, each, result.fields, "sort", result.rows)
            else:
                _key(ctx, scope, result, key, "sort", outputs)
    for clause in filter(None, map(node.args.get, ("limit", "offset"))):
        influence(ctx, scope, clause.args.get("expression"), "filter", result.rows)


def _key(
    ctx: Context,
    scope: Scope,
    result: Relation,
    node: exp.Expr,
    role: Role,
    outputs: dict[str, Field],
) -> None:
    """A key of GROUP BY or ORDER BY: a position, the name of an output, or an expression."""
    found = outputs.get(_dotted(ctx, node)) if type(node) is exp.Column else None
    if type(node) is exp.Literal and node.is_int:
        at = int(node.name)
        if not 0 < at <= len(result.positioned):
            if result.rests:
                ctx.gap("unknown_position", f"It is not known which column is number {at}.", node)
            else:
                ctx.fail("unknown_column", f"The query has no column number {at}.", node)
            return
        found = result.fields[at - 1]
    if found:
        value = found.value
        ctx.use(value)
        if ctx.differs(id(node), found.id):
            result.rows.note(ctx.changed(f"The key {node.name} is now {found.name}.", node))
    else:
        value = evaluate(ctx, scope, node)
    result.rows.absorb(value, ctx.path(node).influencing(role), named=True)
    if role == "sort" and value.type.was:
        operate(ctx, exp.Ordered, node, [value.type], result.rows)


def _all(ctx: Context, node: exp.Expr, fields: list[Field], role: Role, rows: Value) -> None:
    for each in fields:
        rows.absorb(each.value, ctx.path(node).influencing(role)._replace(site=None))
        if role == "sort":
            operate(ctx, exp.Ordered, node, [each.value.type], rows)
    if ctx.differs((id(node), "all"), tuple(each.id for each in fields)):
        rows.note(ctx.changed("ALL now stands for other columns.", node))
