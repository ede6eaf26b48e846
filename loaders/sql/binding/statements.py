"""Binds a script, statement by statement."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from ...records import ColumnName, Script
from ..model import Alteration, Wanted
from ..text import Parsed
from ..text.limits import MAX_WIDTH
from . import reshaping
from .altering import apply_alterations
from .context import Context, Finder, Step
from .definitions import create, define, fresh, replacement
from .expressions import influence
from .filling import begin_write, fill, named_slot, possible_slot
from .modifications import MODIFYING, insert, target_of
from .queries import bind_query, with_ctes
from .relations import Relation
from .scopes import Entry, Scope
from .targets import fill_target
from .unparsed import note_unread
from .values import TooWideError, Value, either

_QUERIES = (exp.Query, exp.Values, exp.Pivot, exp.Table)
_HARMLESS = (exp.Transaction, exp.Commit, exp.Rollback, exp.Uncache, exp.Refresh, exp.Semicolon)
_SEARCH_PATH = re.compile(r"(?is)\s*set\s+(?:\w+\s+)?(?:search_path|schema)\s*(?:=|to\b)?(.*)")


def bind(
    script: Script,
    statements: Sequence[Parsed],
    find: Finder,
    alterations: Sequence[Alteration] = (),
    before: Context | None = None,
    assumed: frozenset[ColumnName] = frozenset(),
) -> Context:
    """Whether a table outlives the script shows only at its end, so a second pass may follow."""
    transient = before.transient if before else frozenset()
    while True:
        ctx = Context(script, find, bind_query, transient, alterations, before, assumed)
        for position, statement in enumerate(statements):
            _statement(ctx, statement, position, last=position == len(statements) - 1)
        if not statements:
            ctx.step = Step(Parsed(None, "", script.first_line), 0)
        if script.target and not any(each.result for each in ctx.steps):
            fill_target(ctx, None)
        if ctx.short_lived <= transient:
            return ctx
        transient |= ctx.short_lived


def _statement(ctx: Context, statement: Parsed, position: int, last: bool) -> None:
    step = ctx.step = Step(statement, position)
    ctx.steps.append(step)
    tree = statement.tree
    if statement.problem:
        step.gaps.append(statement.problem)
    try:
        if tree is None:
            note_unread(ctx)
        else:
            _dispatch(ctx, tree, last)
    except RecursionError:
        ctx.gap("sql_limit", "A statement is nested too deeply to be followed. Use CTEs.", None)
        note_unread(ctx)
    except TooWideError:
        message = f"A query has more than the limit of {MAX_WIDTH:,} columns. Select fewer."
        ctx.gap("sql_limit", message, None)
        note_unread(ctx)
    except MemoryError:
        raise
    except Exception:  # sqlglot has more shapes of tree than any list here could foresee
        message = "This form of statement is not understood, so its lineage is missing."
        ctx.gap("sql_unsupported", message, None)
        note_unread(ctx)
    for state in step.writes:
        state.gaps = list(dict.fromkeys((*state.gaps, *step.gaps)))
        if state.made == "query" and state.made_at == position and not state.temporary:
            for each in sorted(ctx.assumed):
                if each.dataset == state.name:
                    possible_slot(ctx, state, each.column)
            apply_alterations(state, ctx.alterations, ctx.rules)


def _dispatch(ctx: Context, tree: exp.Expr, last: bool) -> None:
    scope = Scope()
    if type(tree) in MODIFYING:
        bind_query(ctx, tree, scope)
    elif isinstance(tree, _QUERIES):
        _query(ctx, tree, scope, last)
    elif handler := _HANDLERS.get(type(tree)):
        handler(ctx, tree, with_ctes(ctx, tree, scope))
    elif not isinstance(tree, _HARMLESS):
        raise NotImplementedError


def _query(ctx: Context, node: exp.Expr, scope: Scope, last: bool) -> None:
    result, first = bind_query(ctx, node, scope), node
    while isinstance(first, exp.SetOperation | exp.Subquery):
        first = first.this
    into = first.args.get("into") if isinstance(first, exp.Select) else None
    if into and isinstance(into.this, exp.Table) and not isinstance(into.this.this, exp.Parameter):
        define(ctx, fresh(ctx, into.this, bool(into.args.get("temporary"))), result, node)
    elif last and ctx.script.target:
        ctx.step.result = result
        fill_target(ctx, result)
    elif not ctx.script.target:
        ctx.step.result = result


def _create(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    if node.text("kind").upper() in reshaping.KINDS:
        create(ctx, node, scope)
    else:
        _only_reads(ctx, node, scope)


def _only_reads(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    for each in node.walk(prune=lambda inner: isinstance(inner, exp.Query)):
        if isinstance(each, exp.Query):
            ctx.query(each, scope)


def _cache(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    if node.expression:
        source = ctx.query(node.expression, scope)
        define(ctx, fresh(ctx, node.this, True), source, node)


def _declare(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    for item in node.expressions:
        if isinstance(columns := item.args.get("kind"), exp.Schema):
            name = item.this[0] if isinstance(item.this, list) else item.this
            schema = columns.copy()
            schema.set("this", exp.Table(this=name.copy()))
            create(ctx, exp.Create(this=schema, kind="TABLE"), scope)
    _only_reads(ctx, node, scope)


def _set(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    if found := _SEARCH_PATH.match(ctx.step.statement.text):
        words = re.findall(r'"([^"]+)"|([\w$]+)', found[1])
        schemas = [exp.to_identifier(quoted or plain, bool(quoted)) for quoted, plain in words]
        names = [ctx.names.part(each) for each in schemas]
        names = [each for each in names if each not in ("$user", "pg_catalog", "pg_temp")]
        ctx.names.schemas = names or [""]
    _only_reads(ctx, node, scope)


def _use(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    kind, names = node.text("kind").upper(), ctx.names
    if kind not in ("", "DATABASE", "CATALOG", "SCHEMA") or not isinstance(node.this, exp.Table):
        return
    parts = names.parts(node.this)
    means_schema = ctx.rules.name in ("spark", "spark2", "databricks", "trino", "presto", "athena")
    if len(parts) > 1:
        names.database, names.schemas = parts[-2], parts[-1:]
    elif kind == "SCHEMA" or ctx.rules.two_levels or (means_schema and kind != "CATALOG"):
        names.schemas = parts
    else:
        names.database = parts[0]
        if ctx.rules.name == "snowflake":
            names.schemas = ["PUBLIC"]


def _copy(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    files, this = node.args.get("files") or [], node.this
    if node.args.get("kind") and not ctx.names.file_of(this):
        state, names = target_of(ctx, this)
        for each in files:
            if isinstance(each, exp.Query):
                fill(ctx, state, names, ctx.query(each, scope), node)
            else:
                _load(ctx, node, this, each)
        return
    outputs, source = ([this], files[0]) if node.args.get("kind") else (files, this)
    if isinstance(source, exp.Schema):
        table, columns = source.this, [exp.Column(this=e.copy()) for e in source.expressions]
        source = ctx.derived(source, lambda: exp.select(*columns).from_(table.copy()))
    result = ctx.query(source, scope)
    for file in filter(None, map(ctx.names.file_of, outputs)):
        state = replacement(ctx, Wanted(file, False))
        define(ctx, state, result, node)


def _load(ctx: Context, node: exp.Expr, table: exp.Expr, path: exp.Expr) -> None:
    state, names = target_of(ctx, table)
    file = ctx.names.file_of(path)
    if node.args.get("overwrite") and not node.args.get("partition"):
        state.empty()
    source = ctx.read(ctx.state(Wanted(file, False)), None) if file else Relation()
    if file and not source.rests:
        fill(ctx, state, names, source, node)
        return
    begin_write(ctx, state, source.rows)
    slots = [named_slot(ctx, state, ctx.rules.column(each), each) for each in names]
    if file:
        message = f"It is not known which field of {file.name} fills which column."
        unknown = ctx.gap("unknown_position", message, node)
        for slot in filter(None, slots or state.slots):
            slot.value = either(slot.value or Value(), unknown)


def _load_data(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    _load(ctx, node, node.this, node.args["inpath"])


def _multiple_inserts(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    source = node.args["source"]
    if not node.args.get("kind"):  # Hive's FROM first, with a SELECT for each table
        for each in node.expressions:
            whole = ctx.derived(each, each.copy)
            if not whole.expression.args.get("from_"):
                whole.expression.set("from_", exp.From(this=source.copy()))
            insert(ctx, whole, scope)
        return
    result = ctx.query(source, scope)
    for each in node.expressions:
        inner = Scope(scope)
        inner.add(Entry(None, result, "the query"))
        influence(ctx, inner, each.expression, "filter", inner.rows)
        values = each.this.expression
        given = ctx.query(values, inner) if values else result
        insert(ctx, each.this, scope, Relation(given.fields, given.rests, inner.rows, given.placed))


_HANDLERS: dict[type, Callable[[Context, Any, Scope], None]] = {
    exp.Create: _create,
    exp.Alter: reshaping.alter,
    exp.Drop: reshaping.drop,
    exp.TruncateTable: reshaping.truncate,
    exp.Comment: reshaping.comment,
    exp.Cache: _cache,
    exp.Declare: _declare,
    exp.Set: _set,
    exp.Use: _use,
    exp.Copy: _copy,
    exp.LoadData: _load_data,
    exp.MultitableInserts: _multiple_inserts,
    exp.Return: _only_reads,
}
