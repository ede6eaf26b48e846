"""Binding the functions that give rows in a FROM clause."""

from dataclasses import replace

from sqlglot import exp

from ..model import UntraceableError
from .expressions import bind
from .functions import arguments, called
from .plans import Generated, Term
from .scopes import Bound, Context, Scope
from .terms import term

_ONE_COLUMN = (
    *("generate_series", "range", "generate_subscripts", "regexp_split_to_table"),
    *("string_to_table", "regexp_matches", "json_object_keys", "jsonb_object_keys"),
)
_POSTGRES_COLUMNS = {
    f"{kind}_{name}{suffix}": labels
    for kind in ("json", "jsonb")
    for name, labels in (("each", ("key", "value")), ("array_elements", ("value",)))
    for suffix in ("", "_text")
}


def generated(ctx: Context, node: exp.Expr, scope: Scope, table: str) -> tuple[Bound, str]:
    """The function's rows, and the name that they go by."""
    call = node.this if isinstance(node, exp.Lateral | exp.Table) else node
    numbered = node.args.get("ordinality") or call.args.get("offset")
    if isinstance(call, exp.Unnest | exp.Explode):
        name = "unnest"
    elif isinstance(call, exp.GenerateSeries):
        name = "range" if call.args.get("is_end_exclusive") else "generate_series"
    else:
        name = called(call) if call else ""
    given = call.expressions if isinstance(call, exp.Unnest) else arguments(call) if call else []
    terms = [term(ctx, bind(ctx, each, scope), ctx.text(each)) for each in given]
    whole = Term(
        "",
        tuple(flow for each in terms for flow in each.flows),
        frozenset().union(*(each.reads for each in terms)),
        volatile=any(each.volatile for each in terms),
    )
    if name == "unnest" and len(terms) > 1 and not ctx.duckdb:
        made = [(name, each) for each in terms]
    elif name in _ONE_COLUMN or (name == "unnest" and len(terms) == 1):
        made = [(name if ctx.duckdb else table or name, whole)]
    elif name in _POSTGRES_COLUMNS and not ctx.duckdb:
        made = [(label, whole) for label in _POSTGRES_COLUMNS[name]]
    else:
        raise UntraceableError(f"it reads from the function {name or ctx.text(node)}")
    if any(each.subqueries for each in terms):
        raise UntraceableError(f"it has a subquery in the arguments of {name}")
    if numbered:  # the parser takes the last of UNNEST's names for this column's
        made.append((ctx.fold(numbered) if isinstance(numbered, exp.Expr) else "ordinality", whole))
    ctx.presumed = True  # an array of records gives a column for each field
    columns = {}
    for _, each in made:
        flows = tuple(flow._replace(subtype="transformation") for flow in each.flows)
        each = replace(each, flows=flows)
        columns[ctx.define(each)] = each
    sql = f"{name}({', '.join(each.sql for each in terms)})" + " WITH ORDINALITY" * bool(numbered)
    labels = tuple(label for label, _ in made)
    plan = Generated(f"SELECT * FROM {sql}", columns, ctx.reason(call, "no rows from"))
    return Bound(plan, labels, tuple(columns)), table or name
