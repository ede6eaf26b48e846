"""Binding a FROM clause."""

from dataclasses import dataclass, field, replace

from sqlglot import exp

from ..model import UntraceableError, View
from .expressions import bind, nested_query
from .generators import generated
from .pivots import pivoted
from .plans import Condition, Generated, Joined, Plan, Scan, Select, Shared, Term, shared
from .scopes import Bound, CommonTable, Context, Field, Nested, Scope, reference, refuse_others
from .terms import conditions, term

_SYSTEM_COLUMNS = {"duckdb": ("rowid",), "postgres": ("ctid", "tableoid", "xmin", "xmax")}


@dataclass
class Sources:
    items: list[Joined] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    where: list[Condition] = field(default_factory=list)  # semi and anti joins

    def plan(self) -> Plan:
        if len(self.items) == 1 and not self.where:
            return self.items[0].plan
        return Select(tuple(self.items), tuple(self.where))


def bind_sources(ctx: Context, first: exp.Expr, joins: list[exp.Join], scope: Scope) -> Sources:
    """A comma binds more loosely than JOIN, which shows in USING and in a RIGHT or FULL join."""
    runs: list[tuple[exp.Expr, list[exp.Join]]] = [(first, [])]
    for join in joins:
        if any(value for key, value in join.args.items() if key != "this"):
            runs[-1][1].append(join)
        else:
            runs.append((join.this, []))
    found = Sources()
    for head, tail in runs:
        before = tuple(found.fields)
        plan, fields = _source(ctx, head, scope, before)
        run = Sources([Joined(plan)], fields)
        for join in tail:
            _join(ctx, run, join, scope, before)
        if found.items and any(each.side in ("RIGHT", "FULL") or each.method for each in run.items):
            run = Sources([Joined(run.plan())], run.fields)
        if found.items:
            run.items[0] = replace(run.items[0], unpaired=_unpaired(ctx, head, "the join with"))
        found.items += run.items
        found.fields += run.fields
        found.where += run.where
    return found


def _join(
    ctx: Context, left: Sources, join: exp.Join, scope: Scope, before: tuple[Field, ...]
) -> None:
    refuse_others(join, "this", "on", "side", "kind", "using", "method")
    plan, fields = _source(ctx, join.this, scope, (*before, *left.fields))
    inner = replace(scope, fields=(*left.fields, *fields))
    if before:
        inner = replace(inner, outer=replace(scope, fields=before))
    clause = " ".join(filter(None, (join.method, join.side, join.kind, "JOIN")))
    on = conditions(ctx, it, inner, f"{clause} ON", "join") if (it := join.args.get("on")) else ()
    labels = [ctx.fold(each) for each in join.args.get("using") or ()]
    if join.method == "NATURAL":
        theirs = {each.label for each in fields if each.starred}
        labels = [each.label for each in left.fields if each.starred and each.label in theirs]
    merged: dict[str, exp.Expr] = {}
    for label in labels:
        this, that = (Scope(tuple(side)).find(None, label) for side in (left.fields, fields))
        if not (this and that):
            raise UntraceableError(f"the column {label} of USING is not on both sides")
        compare = exp.GTE if join.method == "ASOF" and label == labels[-1] else exp.EQ
        reason = ctx.reason(join, clause, f"USING ({', '.join(labels)})")
        test = term(ctx, compare(this=this.copy(), expression=that.copy()))
        on += (Condition(test, reason, "join"),)
        merged[label] = _merged(ctx, join.side, this, that)
    if join.kind in ("SEMI", "ANTI"):
        if join.side not in ("", "LEFT") or join.method not in ("", "NATURAL"):
            raise UntraceableError(f"it has a {clause}")
        reason = ctx.reason(join, "")
        matches = Bound(Select((Joined(plan),), on), (), ())
        exists = nested_query(ctx, Nested(matches, "EXISTS", reason), [])
        test = term(ctx, exp.Not(this=exists) if join.kind == "ANTI" else exists)
        left.where.append(Condition(test, reason))
        return
    if left.where and (join.side in ("RIGHT", "FULL") or join.method == "POSITIONAL"):
        left.items, left.where = [Joined(left.plan())], []
    matches = (one.matches for each in on for one in each.term.subqueries)
    if join.side and any(each and each.free for each in matches):
        raise UntraceableError("an outer join has IN or a correlated subquery in its condition")
    method = "" if join.method == "NATURAL" else join.method
    item = Joined(plan, join.side, on, method)  # pyright: ignore[reportArgumentType]
    left.items.append(replace(item, unpaired=_unpaired(ctx, join.this, clause)))
    left.fields = _joined_fields(ctx, left.fields, fields, merged)


def _unpaired(ctx: Context, source: exp.Expr, clause: str) -> str:
    name = source.alias_or_name or "a subquery"
    return ctx.reason(source, clause, f"{name}, with no row on the other side")


def _merged(ctx: Context, side: str, this: exp.Expr, that: exp.Expr) -> exp.Expr:
    """The one column that USING makes of two."""
    if side == "FULL":
        return exp.Coalesce(this=this.copy(), expressions=[that.copy()])
    kept, other = (that, this) if side == "RIGHT" else (this, that)
    types = {ctx.types.get(each.name) for each in (this, that)}
    if ctx.duckdb or len(types) == 1 or None in types:
        return kept
    # PostgreSQL gives it the type that both have in common.
    nothing = exp.Case(ifs=[exp.If(this=exp.false(), true=other.copy())])
    return exp.Coalesce(this=kept.copy(), expressions=[nothing])


def _joined_fields(
    ctx: Context, left: list[Field], right: list[Field], merged: dict[str, exp.Expr]
) -> list[Field]:
    """PostgreSQL puts the columns of USING first, and DuckDB leaves them where they were."""
    common = {label: Field("", label, value) for label, value in merged.items()}
    fields = [] if ctx.duckdb else list(common.values())
    for each in (*left, *right):
        if each.starred and each.label in merged:
            if ctx.duckdb and each.label in common:
                fields.append(common.pop(each.label))
            each = each._replace(starred=False)
        fields.append(each)
    return fields


def _source(
    ctx: Context, node: exp.Expr, scope: Scope, before: tuple[Field, ...]
) -> tuple[Plan, list[Field]]:
    if joins := node.args.get("joins"):
        head = node.copy()
        head.set("joins", None)
        found = bind_sources(ctx, head, joins, scope)
        return found.plan(), found.fields
    pivots = node.args.get("pivots")
    alias = (pivots[-1] if pivots else node).args.get("alias")
    table = ctx.fold(alias.this) if alias and alias.this else ""
    beside = replace(scope, fields=before)
    lateral = isinstance(node, exp.Lateral)
    inner = node.this if lateral else node
    system: list[Field] = []
    if pivots:
        bound = pivoted(ctx, node, replace(scope, fields=()))
    elif isinstance(inner, exp.Table) and isinstance(inner.this, exp.Identifier):
        table = table or ctx.fold(inner.this)
        bound, system = _table(ctx, inner, scope, table)
    elif isinstance(inner, exp.Subquery) and _holds_tables(inner):
        refuse_others(inner, "this", "alias")
        plan, fields = _source(ctx, inner.this, scope, before)
        if not alias:
            return plan, fields
        fields = [each for each in fields if each.starred]
        return plan, _renamed(ctx, [each._replace(table=table) for each in fields], alias)
    elif isinstance(inner, exp.Subquery | exp.Values):
        outer = beside if lateral or ctx.duckdb else scope.outer
        bound = ctx.query(inner, replace(scope, fields=(), outer=outer))
        if scope.repeated and not bound.plan.free:
            bound = bound._replace(plan=shared(bound.plan, bound.columns))
    else:
        bound, table = generated(ctx, node, beside, table)
    labels = _distinct(bound.labels) if ctx.duckdb else bound.labels
    pairs = zip(labels, bound.columns, strict=True)
    table = table or ctx.name("s")
    fields = [Field(table, label, reference(name)) for label, name in pairs]
    for name in bound.columns:
        ctx.untyped.pop(name, None)
    return bound.plan, _renamed(ctx, fields, alias) + system


def _holds_tables(node: exp.Subquery) -> bool:
    inner = node.this
    if isinstance(inner, exp.Subquery):
        return bool(inner.args.get("joins") or inner.alias) or _holds_tables(inner)
    return isinstance(inner, exp.Table)


def _distinct(labels: tuple[str, ...]) -> list[str]:
    """As DuckDB tells a subquery's columns apart."""
    found: dict[str, None] = {}
    for label in labels:
        name, number = label, 0
        while name in found:
            number += 1
            name = f"{label}_{number}"
        found[name] = None
    return list(found)


def _renamed(ctx: Context, fields: list[Field], alias: exp.TableAlias | None) -> list[Field]:
    labels = [ctx.fold(each) for each in alias.columns] if alias else []
    named = [each._replace(label=label) for each, label in zip(fields, labels, strict=False)]
    return named + fields[len(named) :]


def _table(ctx: Context, node: exp.Table, scope: Scope, table: str) -> tuple[Bound, list[Field]]:
    refuse_others(node, "this", "db", "catalog", "alias", "only")
    if not node.db and (common := scope.tables.get(ctx.fold(node.this))):
        return _common(ctx, common, scope), []
    found = ctx.db.resolve(node)
    labels = tuple(ctx.fold(each.name) for each in found.columns)
    via = scope.via or node.alias_or_name
    if isinstance(found, View):
        bound = ctx.query(found.query, Scope(via=via, repeated=scope.repeated))
        if len(bound.columns) != len(labels):
            raise UntraceableError(f"the view {node.name} no longer has the columns of its query")
        return bound._replace(labels=labels), []
    columns = {ctx.name(): each.name for each in found.columns}
    ctx.types.update(zip(columns, (each.type for each in found.columns), strict=True))
    hidden = {ctx.name(): each for each in _SYSTEM_COLUMNS[ctx.db.dialect] if each not in labels}
    sql = "ONLY " * bool(node.args.get("only")) + ".".join(map(ctx.sql, node.parts))
    scan = Scan(found, sql, columns | hidden, via)
    system = [Field(table, label, reference(name), False, True) for name, label in hidden.items()]
    return Bound(scan, labels, tuple(columns)), system


def _common(ctx: Context, common: CommonTable, scope: Scope) -> Bound:
    bound = common.bound or ctx.query(common.node.this, common.scope)
    labels = tuple(ctx.fold(each) for each in common.node.args["alias"].columns)
    bound = bound._replace(labels=(labels + bound.labels[len(labels) :])[: len(bound.labels)])
    if bound.plan.free:
        return bound
    if not (common.reread or scope.repeated or common.node.args.get("materialized")):
        return bound
    common.bound = bound
    names = {ctx.name(): each for each in bound.columns}
    ctx.types.update({new: ctx.types.get(old) for new, old in names.items()})
    return Bound(Shared(bound.plan, names), bound.labels, tuple(names))


def bind_values(ctx: Context, node: exp.Values, scope: Scope) -> Bound:
    rows = [
        [term(ctx, bind(ctx, each, scope)) for each in row.expressions or [row.this]]
        for row in node.expressions
    ]
    if any(each.subqueries for row in rows for each in row):
        raise UntraceableError("it has a subquery in VALUES")
    columns = {}
    for terms in zip(*rows, strict=False):
        flows = {flow._replace(exact=len(rows) == 1): None for it in terms for flow in it.flows}
        reads = frozenset().union(*(each.reads for each in terms))
        merged = Term("", tuple(flows), reads, (), any(each.volatile for each in terms))
        columns[ctx.define(merged)] = merged
    sql = "VALUES " + ", ".join(f"({', '.join(each.sql for each in row)})" for row in rows)
    labels = (f"col{at}" if ctx.duckdb else f"column{at + 1}" for at in range(len(columns)))
    return Bound(Generated(sql, columns), tuple(labels), tuple(columns))
