"""Binding a query, evaluating it, and handing back its rows with their lineage."""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp
from sqlglot.errors import SqlglotError

from ..model import Database, TracedQuery, UntraceableError
from .binding import bind_query
from .plans import column_term, over
from .running import Run
from .scopes import Context, Scope
from .steps import run_step


def trace_query(query: exp.Expr, db: Database, place: Callable[[exp.Expr], str]) -> TracedQuery:
    """Evaluate a query once. `place` says where a node stands, as in "nightly.sql line 14"."""
    try:
        return _trace(Context(db, place, bind_query), query)
    except RecursionError:
        raise UntraceableError("it is nested too deeply") from None
    except SqlglotError:
        raise UntraceableError("part of it cannot be written out again") from None


def _trace(ctx: Context, query: exp.Expr) -> TracedQuery:
    plan, _, names = bind_query(ctx, query, Scope())
    if ctx.presumed and len(ctx.db.describe(ctx.sql(query))) != len(names):
        raise UntraceableError("one of its expressions gives several columns")
    columns = tuple(ctx.name() if it in names[:at] else it for at, it in enumerate(names))
    copies = {new: column_term(old) for new, old in zip(columns, names, strict=True) if new != old}
    rows = Run(ctx, run_step).stored(over(plan, outputs=copies), frozenset(columns))
    [whole] = rows.parents
    assert rows.table and whole.id
    quoted = tuple(f'"{name}"' for name in columns)
    return TracedQuery(rows.table, quoted, whole.id, replace(whole.relation, columns=columns))
