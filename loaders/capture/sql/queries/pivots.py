from sqlglot import exp

from ..model import UntraceableError
from .scopes import Context, Scope


def pivoted(ctx: Context, node: exp.Expr, scope: Scope) -> exp.Expr:
    raise UntraceableError("it has a PIVOT")


def pivot_query(ctx: Context, node: exp.Pivot, scope: Scope) -> exp.Expr:
    raise UntraceableError("it has a PIVOT")
