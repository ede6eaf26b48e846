"""The FROM clause: tables, subqueries and joins."""

from collections.abc import Sequence

from sqlglot import exp

from .aliasing import renamed
from .context import Context
from .expressions import evaluate, influence, operate
from .pivots import pivoted
from .relations import Field, Relation, Rest
from .scopes import Entry, Scope, column_of
from .table_functions import function_entry
from .values import TRANSFORMATION, Value, either
from .wording import listed

_NAMES = (exp.Identifier, exp.Dot, exp.Var, exp.Literal, exp.Parameter, exp.Placeholder)


def add_source(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    if _is_bracketed_join(node) and not node.alias:
        add_source(ctx, scope, node.this)
    else:
        scope.add(source_entry(ctx, scope, node))
    add_joins(ctx, scope, node)


def add_joins(ctx: Context, scope: Scope, node: exp.Expr) -> None:
    for each in node.args.get("laterals") or ():
        scope.add(source_entry(ctx, scope, each))
    for each in node.args.get("joins") or ():
        _join(ctx, scope, each)


def source_entry(ctx: Context, scope: Scope, node: exp.Expr) -> Entry:
    """One item of a FROM clause. `scope` holds those before it."""
    node = node.this if isinstance(node, exp.Final) else node
    alias = node.args.get("alias")
    key = ctx.rules.key_of(alias.this) if alias and alias.this else None
    inner = node.this if isinstance(node, exp.Lateral) else node
    if isinstance(node, exp.Table) and is_named(node):
        entry = _table(ctx, scope, node, key)
    elif isinstance(inner, exp.Subquery | exp.Values | exp.Select | exp.SetOperation):
        # DuckDB needs no LATERAL for a subquery to see the tables before it.
        sideways = inner is not node or ctx.rules.name == "duckdb"
        if inner is not node and not alias:
            alias = inner.args.get("alias")
            key = ctx.rules.key_of(alias.this) if alias and alias.this else None
        relation = ctx.query(inner, scope if sideways else scope.outer or Scope())
        entry = Entry(key, renamed(ctx, relation, alias), key or "the subquery")
    elif isinstance(node, exp.MatchRecognize):
        rows = source_entry(ctx, scope, node.this).relation.rows
        unknown = ctx.gap("sql_unsupported", "MATCH_RECOGNIZE is not followed.", node)
        entry = Entry(key, Relation(rests=[Rest(value=unknown)], rows=rows), key or "the matches")
    else:
        entry = function_entry(ctx, scope, node, key)
    for pivot in node.args.get("pivots") or ():
        alias = pivot.args.get("alias")
        key = ctx.rules.key_of(alias.this) if alias and alias.this else entry.key
        relation = pivoted(ctx, entry, pivot, scope.outer or Scope())
        entry = Entry(key, renamed(ctx, relation, alias), key or "the pivot")
    return entry


def is_named(table: exp.Table) -> bool:
    this = table.this
    if isinstance(this, exp.DynamicIdentifier):
        return this.this.is_string
    return isinstance(this, _NAMES) and not (isinstance(this, exp.Dot) and this.find(exp.Func))


def _is_bracketed_join(node: exp.Expr) -> bool:
    inner = node.this if isinstance(node, exp.Subquery) and not node.args.get("pivots") else None
    if isinstance(inner, exp.Subquery):
        return bool(inner.alias or inner.args.get("joins")) or _is_bracketed_join(inner)
    return isinstance(inner, exp.Table)


def _table(ctx: Context, scope: Scope, node: exp.Table, key: str | None) -> Entry:
    alias, last = node.args.get("alias"), node.parts[-1]
    own = ctx.rules.key_of(last)
    if not node.args.get("db") and (cte := scope.cte(own)):
        cte.used = True
        relation = _tell_apart(ctx, node, cte.relation)
        return Entry(key or own, renamed(ctx, relation, alias), node.name)
    if isinstance(node.this, exp.Placeholder):
        unknown = ctx.gap("dynamic_name", "A table's name is a parameter.", node)
        return Entry(key, Relation(rests=[Rest(value=unknown)]), "the table")
    if node.db and ctx.rules.name in ("redshift", "bigquery"):
        holder = ctx.rules.key_of(node.parts[0])
        if any(level.entry(holder) for level in scope.outward()):  # an array inside that table
            return function_entry(ctx, scope, node, key)
    if ctx.rules.name in ("oracle", "mysql", "snowflake") and own.lower() == "dual":
        return Entry(key or own, Relation(), "dual")
    state = ctx.existing(node)
    relation = ctx.read(state, node.alias or node.name)
    relation = renamed(
        ctx, _tell_apart(ctx, node, relation) if state.temporary else relation, alias
    )
    if ctx.names.is_file(state.name):
        own = ctx.rules.key(node.name.rpartition("/")[2].partition(".")[0])
    qualifiers = () if key else tuple(state.name.name.lower().split(".")[:-1])
    return Entry(key or own, relation, state.name.name, qualifiers, state=state)


def _tell_apart(ctx: Context, node: exp.Table, relation: Relation) -> Relation:
    """A CTE or temporary table that is joined to itself gives its alias to its sources."""
    query = node.parent_select
    joins = query.args.get("joins") if query else None
    if not (query and joins and query.args.get("from_")):
        return relation
    items = [each.this for each in (query.args["from_"], *joins)]
    if sum(type(each) is exp.Table and each.name == node.name for each in items) < 2:
        return relation
    ctx.step.rejoined.update(each.table for each in relation.rows.links)
    via = node.alias or node.name
    fields = [each._replace(value=each.value.through(via)) for each in relation.fields]
    return Relation(fields, relation.rests, relation.rows, relation.placed)


def _join(ctx: Context, scope: Scope, join: exp.Join) -> None:
    node, kind = join.this, join.kind
    if kind == "ARRAY":
        _array_join(ctx, scope, join)
        return
    left = Relation(scope.fields, list(scope.rests))
    entries = len(scope.entries)
    if _is_bracketed_join(node) or node.args.get("joins"):
        nested = Scope(scope.outer)
        add_source(ctx, nested, node)
        right = nested.relation()
        scope.entries += nested.entries
        scope.extend(right)
    else:
        entry = source_entry(ctx, scope, node)
        right = entry.relation
        scope.add(entry)
    names = [(ctx.rules.column(each), each) for each in join.args.get("using") or ()]
    if join.method == "NATURAL":
        names = [(name, join) for name in _common(ctx, scope, join, left, right)]
    if names:
        _merge(ctx, scope, join, left, right, names)
    for clause in ("on", "match_condition"):
        influence(ctx, scope, join.args.get(clause), "join", scope.rows)
    if kind in ("SEMI", "ANTI") and ctx.rules.name != "clickhouse":  # which keeps both sides
        is_right = join.side == "RIGHT"
        scope.entries = scope.entries[entries:] if is_right else scope.entries[:entries]
        kept = right if is_right else left
        scope.show(kept.fields)
        scope.rests = list(kept.rests)


def _common(
    ctx: Context, scope: Scope, join: exp.Join, left: Relation, right: Relation
) -> list[str]:
    ctx.expose(scope.relation())
    if left.rests or right.rests:
        message = "A NATURAL JOIN compares columns that are not known. Ingest the tables' schemas."
        ctx.gap("unknown_position", message, join)
    names = list(dict.fromkeys(each.name for each in left.fields if right.find(each.key)))
    if ctx.differs((id(join), "natural"), frozenset(map(ctx.rules.key, names))):
        if not names and ctx.rules.name == "duckdb":
            ctx.fail("unknown_column", "The NATURAL JOIN has no column to compare.", join)
        why = f"The NATURAL JOIN now compares {listed(names, 'and') or 'no column'}."
        scope.rows.note(ctx.changed(why, join))
    return names


def _merge(
    ctx: Context,
    scope: Scope,
    join: exp.Join,
    left: Relation,
    right: Relation,
    names: Sequence[tuple[str, exp.Expr]],
) -> None:
    """Makes one column of each pair that USING compares."""
    merged: dict[str, Field] = {}
    for name, node in names:
        ours = column_of(ctx, left, name, node, "the left side of the join")
        theirs = column_of(ctx, right, name, node, "the right side of the join")
        both = either(ours.value, theirs.value)
        ctx.use(both)
        path = ctx.path(node)
        scope.rows.absorb(both, path.influencing("join"), named=True)
        operate(ctx, exp.EQ, node, [ours.value.type, theirs.value.type], scope.rows)
        value = {"RIGHT": theirs.value, "FULL": both}.get(join.side, ours.value)
        merged[ours.key] = ours._replace(value=value)
    others = [each for each in right.fields if each.key not in merged]
    if ctx.rules.lenient:
        first = [merged.get(each.key, each) for each in left.fields]
        first += (each for key, each in merged.items() if not left.find(key))
    else:
        first = [*merged.values(), *(each for each in left.fields if each.key not in merged)]
    scope.show(first + others)
    scope.rests = [each.without((e.name, e.key) for e in merged.values()) for each in scope.rests]
    scope.placed = 0


def _array_join(ctx: Context, scope: Scope, join: exp.Join) -> None:
    for each in (join.this, *join.expressions):
        name, array = each.alias_or_name, evaluate(ctx, scope, each)
        value = Value(members=array.members).absorb(array, ctx.path(each).raised(TRANSFORMATION))
        others = [field for field in scope.fields if field.key != name]
        scope.show([*others, Field(name, name, value, id(each))])
