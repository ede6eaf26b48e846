"""CREATE TABLE AS, SELECT INTO and INSERT: the query is evaluated once, and its rows are stored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlglot import exp

from ...records import Column
from ...sql.dialects import quote
from ...sql.text.scanning import closing, dotted_end, find, outermost
from ..model import Flow, Hop, Positions
from .engines import Entry
from .ledger import State, kept, survivors
from .matching import located, nowhere
from .model import TracedQuery, UntraceableError
from .statements import Statement
from .step import Step

_QUERIES = ("SELECT", "WITH", "FROM", "VALUES", "TABLE")
_KINDS = ("TEMP", "TEMPORARY", "UNLOGGED", "LOCAL", "GLOBAL", "TABLE")


def create_as(step: Step, tree: exp.Create) -> None:
    statement, table = step.statement, tree.this.find(exp.Table)
    start, end = find(statement.lexemes, 0, ("AS",)) + 1, len(statement.lexemes)
    tail = [each.key for each in statement.lexemes[-3:]]
    if tail == ["WITH", "NO", "DATA"] or (tree.args.get("exists") and step.engine.find(table)):
        return step.run()
    if tail[1:] == ["WITH", "DATA"]:
        end -= 2
    _create(step, tree.expression, statement.part(start, end), f"{statement.part(0, start)} ", "")


def select_into(step: Step, tree: exp.Query) -> None:
    statement = step.statement
    start = find(statement.lexemes, 0, ("INTO",))
    name = start + 1
    while statement.key(name) in _KINDS and statement.key(name + 1) not in ("FROM", ""):
        name += 1
    end, query = dotted_end(statement.lexemes, name), tree.copy()
    for each in list(query.find_all(exp.Into)):
        each.pop()
    text = f"{statement.part(0, start)} {statement.part(end)}"
    _create(step, query, text, "", statement.part(start, end))


def _create(step: Step, query: exp.Expr, text: str, head: str, into: str) -> None:
    engine = step.engine
    _check_order(step)
    if isinstance(query.unnest(), exp.Pivot) and not text.startswith("("):
        query = query.unnest()
    wanted = engine.describe(text)
    step.reading.check_meaning(text, query)
    traced = step.trace(query)
    _check_types(step, wanted, traced)
    named = [f"{a} AS {quote(b.name)}" for a, b in zip(traced.columns, wanted, strict=True)]
    with engine.attempt():
        step.outcome = engine.run(head + _select(traced, named, into))
    for entry in step.made():
        scan = step.ledger.scan(engine, entry)
        if len(scan.ids) != traced.relation.size:
            raise UntraceableError("its rows could not be found again")
        flows = ((Flow(name),) for name in traced.relation.columns)
        hop = Hop(traced.relation, cells=dict(zip(scan.names, flows, strict=False)))
        made = replace(scan.relation([hop]), names_from_values=bool(query.find(exp.Pivot)))
        step.write(entry, State(made, scan))


def insert_query(step: Step, tree: exp.Insert) -> None:
    engine, entry = step.engine, step.target(tree.this, inserting=True)
    _check_order(step)
    before, generated = step.ledger.current(engine, entry), engine.generated(entry)
    query, (head, text) = source_of(tree), _halves(step.statement)
    wanted = engine.describe(text)
    step.reading.check_meaning(text, query)
    given = [each.name for each in wanted]
    names = filled(step, tree, before, entry, given)
    traced = step.trace(query)
    _check_types(step, wanted, traced)
    values = _with_literals(query, traced.columns, engine.dialect)
    named = [f"{value} AS {quote(name)}" for value, name in zip(values, given, strict=True)]
    with engine.attempt():
        step.outcome, ids = engine.insert(f"{head} {_select(traced, named)}", entry)
    cells = {a: (Flow(b),) for a, b in zip(names, traced.relation.columns, strict=False)}
    if "USER" in step.statement.keys and "OVERRIDING" in step.statement.keys:
        raise UntraceableError("it has OVERRIDING USER VALUE")
    hop = Hop(traced.relation, cells=step.with_generated(cells, generated))
    append(step, entry, before, hop, ids)


def append(
    step: Step, entry: Entry, before: State, source: Hop | None, ids: Positions | None = None
) -> None:
    """Record rows that were added: from nothing, or one for each row of a hop's parent."""
    scan = step.ledger.scan(step.engine, entry)
    old = survivors(before, scan)
    step.check_count(entry, before, old, adds=True)
    hops = [kept(before, old)]
    if source:
        new = np.flatnonzero(old < 0) if ids is None else located(ids, scan.ids)
        if len(new) != source.parent.size or not np.array_equal(
            np.sort(new), np.flatnonzero(old < 0)
        ):
            raise UntraceableError("its rows could not be found again")
        parents = nowhere(len(old))
        parents[new] = np.arange(len(new))
        hops.append(Hop(source.parent, parents=parents, cells=source.cells))
    step.write(entry, State(scan.relation(hops), scan))


def source_of(tree: exp.Insert) -> exp.Expr:
    """The query, with the CTEs that stand before INSERT."""
    query = tree.expression.copy()
    if ctes := tree.args.get("with_"):
        if query.args.get("with_") or not isinstance(query, exp.Select | exp.SetOperation):
            query = exp.select("*").from_(exp.Subquery(this=query, alias="_rows"))
        query.set("with_", ctes.copy())
    return query


def filled(
    step: Step, tree: exp.Insert, before: State, entry: Entry, given: Sequence[str]
) -> list[str]:
    """The table's columns that an INSERT fills, in the order of its query's."""
    names, alias = before.scan.names, tree.this.args.get("alias")
    if tree.args.get("by_name"):
        return [step.spelled(exp.to_identifier(each), names) for each in given]
    if listed := tree.this.expressions or (alias and alias.columns):
        return [step.spelled(each, names) for each in listed]
    generated = step.engine.generated(entry) if step.engine.dialect == "duckdb" else ()
    return [each for each in names if each not in generated][: len(given)]


def _halves(statement: Statement) -> tuple[str, str]:
    """The text from INSERT to its query, and the text of the query."""
    lexemes = statement.lexemes
    start = find(lexemes, 0, ("INSERT",))
    at = dotted_end(lexemes, find(lexemes, start, ("INTO",)) + 1)
    while at < len(lexemes) and statement.key(at) not in _QUERIES:
        if statement.key(at) == "(" and statement.key(at + 1) in (*_QUERIES, "("):
            break
        at = closing(lexemes, at) + 1 if statement.key(at) == "(" else at + 1
    if at >= len(lexemes) or any(statement.key(each) == "RETURNING" for each in outermost(lexemes)):
        raise UntraceableError("its query could not be told from the rest")
    text = statement.part(at)
    if start and statement.key(at) == "WITH":
        text = f"SELECT * FROM ({text}) AS q"
    return statement.part(start, at), f"{statement.part(0, start)} {text}"


def _with_literals(query: exp.Expr, columns: Sequence[str], dialect: str) -> list[str]:
    """A bare string or NULL takes its type from the column that it fills, so it is said again."""
    values, query = list(columns), query.unnest()
    selects = query.expressions if isinstance(query, exp.Select) else []
    for indexes in (range(len(selects)), range(-1, -len(selects) - 1, -1)):
        for index in indexes:
            value = selects[index].unalias()
            if value.is_star or value.find(exp.Columns, exp.Explode, exp.Unnest):
                break
            is_rolled_up = query.find(exp.Rollup, exp.Cube, exp.GroupingSets)
            if isinstance(value, exp.Null) or (value.is_string and not is_rolled_up):
                values[index] = value.sql(dialect)
    return values


def _select(traced: TracedQuery, values: Sequence[str], into: str = "") -> str:
    order = f"{traced.table}.{traced.position}"
    return f"SELECT {', '.join(values)} {into} FROM {traced.table} ORDER BY {order}"


def _check_order(step: Step) -> None:
    if setting := step.engine.disorder(storing=True):
        raise UntraceableError(setting)


def _check_types(step: Step, wanted: Sequence[Column], traced: TracedQuery) -> None:
    got = step.engine.describe(f"SELECT {', '.join(traced.columns)} FROM {traced.table}")
    for ours, theirs in zip(got, wanted, strict=True):
        if ours.type != theirs.type and theirs.type != '"NULL"':  # no table can hold that
            raise UntraceableError("tracing it would change the type of a column")
