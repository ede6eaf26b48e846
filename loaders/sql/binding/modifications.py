"""INSERT, UPDATE, DELETE and MERGE. Each gives the relation of its RETURNING clause."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from ..model import Wanted
from .context import Context
from .expressions import evaluate, influence
from .filling import begin_write, fill, fill_by_name, named_slot, put
from .relations import Field, Relation, Rest
from .scopes import Cte, Entry, Scope, resolve
from .selects import project
from .sources import add_joins, add_source, is_named
from .tables import TableState
from .values import TRANSFORMATION, Value


def target_of(ctx: Context, node: exp.Expr) -> tuple[TableState, list[exp.Expr]]:
    """The table that a statement writes, and the columns that it lists."""
    if isinstance(node, exp.Directory):
        return ctx.state(Wanted(ctx.names.file(node.name), False)), []
    listed = isinstance(node, exp.Schema)
    table = node.this if listed else node
    if not (isinstance(table, exp.Table) and is_named(table)):
        raise NotImplementedError
    alias = table.args.get("alias")
    return ctx.existing(table), list(node.expressions if listed else alias.columns if alias else [])


def insert(ctx: Context, node: exp.Expr, scope: Scope, source: Relation | None = None) -> Relation:
    state, names = target_of(ctx, node.this)
    table = node.this.this if isinstance(node.this, exp.Schema) else node.this
    if query := None if source else node.expression or node.args.get("source"):
        source = ctx.query(query, scope)
    partition = table.args.get("partition") or node.args.get("partition")
    parts = partition.expressions if isinstance(partition, exp.Partition) else []
    fixed = [each for each in parts if isinstance(each, exp.EQ)]
    if node.args.get("overwrite") and not parts:
        state.empty()
    if source is None:
        begin_write(ctx, state, Value())
    elif node.args.get("by_name"):
        fill_by_name(ctx, state, source, node)
    else:
        if fixed and not names and state.complete:
            given = {ctx.rules.key_of(each.this) for each in fixed}
            names = [exp.to_identifier(e.name, True) for e in state.slots if e.key not in given]
        fill(ctx, state, names, source, node)
    _assign(ctx, state, fixed, scope)
    conflict = node.args.get("conflict")
    if not (conflict or node.args.get("returning")):
        return Relation()
    inner, new = Scope(scope), _inserted(ctx, state)
    key = _key(ctx, table)
    if conflict:
        inner.add(Entry(key, _own_rows(ctx, state, table), state.name.name))
        alias = node.expression.alias if node.expression else ""
        proposed = ctx.rules.key(alias) or ctx.rules.key_of(exp.Var(this="excluded"))
        inner.entries.append(Entry(proposed, new, state.name.name))
        rows = Value()
        for each in conflict.args.get("conflict_keys") or ():
            influence(ctx, inner, each, "join", rows)
        influence(ctx, inner, conflict.args.get("where"), "filter", rows)
        if ctx.rules.mysql:  # it also sees the columns of the query
            inner.outer = _query_scope(ctx, node.expression, scope)
        begin_write(ctx, state, rows)
        _assign(ctx, state, conflict.expressions, inner, new)
    returning = Scope(scope)
    returning.add(Entry(key, new, state.name.name))
    return _returning(ctx, node, returning)


def _query_scope(ctx: Context, query: exp.Expr | None, outer: Scope) -> Scope:
    scope = Scope(outer)
    if isinstance(query, exp.Select) and query.args.get("from_"):
        add_source(ctx, scope, query.args["from_"].this)
        add_joins(ctx, scope, query)
    return scope


def _inserted(ctx: Context, state: TableState) -> Relation:
    values = ctx.step.writes.get(state, {})
    fields = [Field(e.name, e.key, values.get(e.name) or Value(), e.id) for e in state.slots]
    rests = [] if state.complete else [Rest()]
    return Relation(fields, rests, Value().absorb(state.rows))


def _key(ctx: Context, table: exp.Expr) -> str:
    alias = table.args.get("alias")
    return ctx.rules.key_of(alias.this if alias and alias.this else table.this)


def _own_rows(ctx: Context, state: TableState, table: exp.Expr) -> Relation:
    """A statement's target is its input only as far as it uses the target's columns."""
    relation = state.read(table.alias or table.name)
    relation.rows = Value()
    return relation


def _assign(
    ctx: Context,
    state: TableState,
    pairs: Sequence[exp.Expr],
    scope: Scope,
    proposed: Relation | None = None,
    deciding: Value | None = None,
) -> None:
    assigned: list[tuple[exp.Expr, Value]] = []
    for pair in pairs:
        left, right = pair.this, pair.expression
        if isinstance(left, exp.Tuple):
            if isinstance(right, exp.Subquery):
                found = ctx.query(right, scope)
                values = [Value().absorb(e.value).absorb(found.rows) for e in found.fields]
            else:
                values = [evaluate(ctx, scope, each) for each in right.expressions]
            if len(values) != len(left.expressions):
                message = f"{len(values)} values are given for {len(left.expressions)} columns."
                values = [ctx.fail("column_count", message, pair)] * len(left.expressions)
            assigned += zip(left.expressions, values, strict=True)
        elif not isinstance(left, exp.Parameter | exp.Placeholder):
            inner = Scope(scope, proposed=proposed) if proposed else scope
            assigned.append((left, evaluate(ctx, inner, right)))
    for column, value in assigned:
        owner, name, whole = _assigned_column(ctx, state, scope, column)
        if not whole:
            value = Value().absorb(value, ctx.path(column.parent or column).raised(TRANSFORMATION))
        if slot := named_slot(ctx, owner, name, column):
            value = value.noted(deciding.notes) if deciding else value
            put(ctx, owner, slot, Field(name, slot.key, value, id(column)), column)


def _assigned_column(
    ctx: Context, state: TableState, scope: Scope, node: exp.Expr
) -> tuple[TableState, str, bool]:
    """The table and column on the left of `=`, and whether all of the column is set."""
    column = node.find(exp.Column)
    if column is None:
        return state, ctx.rules.column(node), True
    parts = column.parts
    entry = scope.entry(ctx.rules.key_of(parts[-2])) if len(parts) > 1 else None
    if len(parts) > 1 and entry is None:
        return state, ctx.rules.column(parts[0]), False
    owner = entry.state if entry and entry.state else state
    if entry is None and ctx.rules.mysql and not state.slot(ctx.rules.key_of(column)):
        holders = (e.state for e in scope.entries if e.relation.find(ctx.rules.key_of(column)))
        owner = next(holders, None) or state
    return owner, ctx.rules.column(column), column is node


def _target(ctx: Context, table: exp.Expr, others: Sequence[exp.Expr]) -> exp.Table:
    """It may be a table of its own, or stand for one that FROM names."""
    if not (isinstance(table, exp.Table) and is_named(table)):
        raise NotImplementedError
    key, items = _key(ctx, table), [each for other in others for each in _joined(other)]
    listed = [each for each in items if isinstance(each, exp.Table) and is_named(each)]
    is_top = table.name.lower() == "top" and table.alias_column_names  # as the parser reads TOP (n)
    if is_top or any(
        isinstance(each, exp.Subquery) and each.alias.lower() == table.sql().lower()
        for each in items
    ):
        raise NotImplementedError
    same = [each for each in listed if _key(ctx, each) == key]
    if not same and ctx.rules.tsql:
        same = [each for each in listed if each.name.lower() == table.name.lower()]
    return same[0] if same and not table.alias else table


def _target_scope(
    ctx: Context, named: exp.Expr, others: Sequence[exp.Expr], outer: Scope
) -> tuple[TableState, Scope]:
    table, scope = _target(ctx, named, others), Scope(outer)
    cte = _cte(ctx, table, outer)
    if cte:  # T-SQL writes through a CTE, to the one table that it reads
        read = {each.table for each in cte.relation.rows.links if each.role == "read"}
        cte.used = True
        if len(read) != 1:
            raise NotImplementedError
        state = ctx.tables[read.pop()]
    else:
        state = ctx.existing(table)
    if table is named:
        relation = cte.relation if cte else _own_rows(ctx, state, table)
        qualifiers = () if table.alias else tuple(state.name.name.lower().split(".")[:-1])
        scope.add(Entry(_key(ctx, table), relation, state.name.name, qualifiers, state=state))
        add_joins(ctx, scope, table)
    for each in others:
        add_source(ctx, scope, each)
    return state, scope


def _cte(ctx: Context, table: exp.Table, scope: Scope) -> Cte | None:
    return None if table.db else scope.cte(ctx.rules.key_of(table.this))


def _joined(node: exp.Expr) -> list[exp.Expr]:
    return [node, *(each.this for each in node.args.get("joins") or ())]


def _filter(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    influence(ctx, scope, node.args.get("where"), "filter", scope.rows)
    for each in node.args["order"].expressions if node.args.get("order") else ():
        influence(ctx, scope, each, "sort", scope.rows)


def update(ctx: Context, node: exp.Expr, outer: Scope) -> Relation:
    clause = node.args.get("from_")
    state, scope = _target_scope(ctx, node.this, [clause.this] if clause else [], outer)
    _filter(ctx, node, scope)
    # Other rows being chosen changes only the columns that are set.
    _assign(ctx, state, node.expressions, scope, deciding=scope.rows)
    for each in list(ctx.step.writes) or [state]:
        begin_write(ctx, each, Value(scope.rows.links))
    return _returning(ctx, node, scope)


def delete(ctx: Context, node: exp.Expr, outer: Scope) -> Relation:
    targets, others = node.args.get("tables") or [], list(node.args.get("using") or ())
    if targets and node.this:
        others.insert(0, node.this)
    result = Relation()
    for named in targets or [node.this]:
        state, scope = _target_scope(ctx, named, others, outer)
        table = _target(ctx, named, others)
        _filter(ctx, node, scope)
        result = _returning(ctx, node, scope)
        is_part = node.args.get("limit") or table.args.get("partition") or _cte(ctx, table, outer)
        if len(scope.entries) == 1 and not is_part and _always(node.args.get("where")):
            state.empty()
            ctx.step.writes.setdefault(state, {})
        else:
            begin_write(ctx, state, scope.rows)
    return result


def _always(where: exp.Expr | None) -> bool:
    test = where.this.unnest() if where else exp.true()
    if isinstance(test, exp.EQ):
        return isinstance(test.this, exp.Literal) and test.this == test.expression
    return test == exp.true()


def merge(ctx: Context, node: exp.Expr, outer: Scope) -> Relation:
    state, both = _target_scope(ctx, node.this, [], outer)
    own, source = Scope(outer), Scope(outer)
    own.add(both.entries[0])
    add_source(ctx, source, node.args["using"])
    both.entries += source.entries
    both.extend(source.relation())
    influence(ctx, both, node.args.get("on"), "join", both.rows)
    for each in node.args.get("using_cond") or ():
        for side in (own, source):
            found = resolve(ctx, side, each, [each.this if type(each) is exp.Column else each])
            both.rows.absorb(found.value, ctx.path(each).influencing("join"), named=True)
    for when in node.args["whens"].expressions:
        scope = both
        if not when.args.get("matched"):  # only one side has a row, and its names come first
            scope = own if when.args.get("source") else source
            scope.outer = both
        influence(ctx, scope, when.args.get("condition"), "filter", both.rows)
        action = when.args["then"]
        if isinstance(action, exp.Update | exp.Insert):
            influence(ctx, both, action.args.get("where"), "filter", both.rows)
            _merge_action(ctx, state, action, scope, source.relation())
    begin_write(ctx, state, both.rows)
    return _returning(ctx, node, both)


def _merge_action(
    ctx: Context, state: TableState, action: exp.Expr, scope: Scope, source: Relation
) -> None:
    given = action.args.get("expressions")
    # The parser takes the words of INSERT BY NAME and of INSERT DEFAULT VALUES for names.
    words = [each.name.upper() for each in action.find_all(exp.Identifier, bfs=False)]
    if (
        isinstance(action, exp.Update)
        and isinstance(given, list)
        and given
        and type(given[0]) is exp.EQ
    ):
        _assign(ctx, state, given, scope)
    elif isinstance(action, exp.Insert) and action.expression:
        cells = action.expression.expressions or [action.expression.unnest()]
        fields = [Field(e.output_name, "", evaluate(ctx, scope, e), id(e)) for e in cells]
        names = (action.this.expressions or [action.this.unnest()]) if action.this else []
        fill(ctx, state, names, Relation(fields), action)
    elif words[:1] == ["DEFAULT"]:
        begin_write(ctx, state, Value())
    elif ctx.rules.name in ("bigquery", "duckdb") and words != ["BY", "NAME"]:
        fill(ctx, state, [], source, action)
    else:
        known = [e for e in source.fields if state.slot(e.key) or not state.complete]
        fill_by_name(ctx, state, Relation(known, source.rests, source.rows), action)


def _returning(ctx: Context, node: exp.Expr, scope: Scope) -> Relation:
    clause = node.args.get("returning")
    if not clause:
        return Relation()
    for alias in ("inserted", "deleted", "old", "new"):
        scope.entries.append(scope.entries[0]._replace(key=alias))
    columns = [each for each in clause.expressions if each.name != "$action"]
    result = project(ctx, columns, scope)
    result.rows = Value().absorb(scope.rows)
    return result


MODIFYING: dict[type, Callable[[Context, Any, Scope], Relation]] = {
    exp.Insert: insert,
    exp.Update: update,
    exp.Delete: delete,
    exp.Merge: merge,
}
