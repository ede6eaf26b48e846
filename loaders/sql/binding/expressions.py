"""Binds an expression: which columns reach it, in which roles, and its type."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlglot import exp

from ...errors import counted, shortened
from . import operators
from .context import Context
from .inference import result_type
from .relations import Field, Relation
from .rendering import expression_text
from .retyping import Verdict, judge, judge_conversion
from .scopes import Scope, column_of, member, resolve
from .sqltypes import BOOLEAN, DECIMAL, INTEGER, NULL, UNKNOWN, SqlType, type_of
from .stars import expand, is_star
from .values import AGGREGATION, TRANSFORMATION, Note, Path, Role, Value, bounded

_LEAVES = frozenset({exp.Identifier, exp.Var, exp.DataType, exp.Placeholder, exp.JSONPath})
_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values)
_CHAINED = (exp.Add, exp.Sub, exp.Mul, exp.DPipe)
_OFFSETS = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue)
_PERCENTILES = (exp.PercentileCont, exp.PercentileDisc)
_DATE_PARTS = frozenset(
    "year quarter month week day hour minute second millisecond microsecond "  # noqa: SIM905
    "dayofweek isoweek yy qq mm wk dd hh mi ss ms".split()
)


def evaluate(ctx: Context, scope: Scope, node: exp.Expr) -> Value:
    """The value of an expression that fills a column."""
    while type(node) in (exp.Paren, exp.Alias):
        node = node.this
    path = ctx.path(node)
    if held := _held(ctx, scope, node, path):
        return held.passed(path, named=True)
    value = Value()
    if isinstance(node, exp.Struct):
        value.members = bounded(dict(_members(ctx, scope, node)))
        for each in value.members.values():
            value.absorb(each, path.raised(TRANSFORMATION))
        return value
    value.type = Walk(ctx, scope, value).visit(node, path)
    return value


def influence(ctx: Context, scope: Scope, node: exp.Expr | None, role: Role, rows: Value) -> None:
    """Adds a condition to what decides the rows. Each part of a conjunction stands alone."""
    walk, pending = Walk(ctx, scope, rows), [node] if node else []
    while pending:
        each = pending.pop()
        if type(each) is exp.And:
            pending += (each.expression, each.this)
        elif type(each) in (exp.Paren, exp.Where, exp.Having, exp.Qualify, exp.PreWhere):
            pending.append(each.this)
        elif role in ("filter", "join"):
            walk.condition(each, ctx.path(each).influencing(role))
        else:
            walk.visit(each, ctx.path(each).influencing(role))


def report(ctx: Context, verdict: Verdict, node: exp.Expr, value: Value) -> None:
    if verdict is None:
        return
    effect, why = verdict
    if effect == "breaks":
        ctx.fail("wrong_type", why, node)
    value.note(Note(effect, why, ctx.line(node)))


def operate(
    ctx: Context, kind: type, node: exp.Expr, types: Sequence[SqlType], value: Value
) -> SqlType:
    """The type of an operation's result. What new types do to it is noted on `value`."""
    if ctx.alterations and any(each.was for each in types):
        label = "The set operation" if isinstance(node, exp.SetOperation) else _label(ctx, node)
        report(ctx, judge(kind, label, types, ctx.rules), node, value)
    return result_type(kind, types, ctx.rules)


def _label(ctx: Context, node: exp.Expr) -> str:
    return f"`{shortened(expression_text(node, ctx.rules), 60)}`"


def _held(ctx: Context, scope: Scope, node: exp.Expr, path: Path) -> Value | None:
    """The value of a column or of a field inside one, if the expression is no more than that."""
    kind = type(node)
    if isinstance(node, exp.Column) and type(node.this) is exp.Identifier:
        aliases = path.rank < AGGREGATION
        return resolve(ctx, scope, node, node.parts, aliases).value
    if kind is exp.Identifier:  # a lambda's parameter, or the column in `name.lower()`
        return resolve(ctx, scope, node, [node]).value
    if (kind is exp.Dot and type(node.expression) is exp.Identifier) or (
        kind is exp.StructExtract and node.expression.is_string
    ):
        name = node.expression.name
    elif kind is exp.Bracket and len(node.expressions) == 1 and node.expressions[0].is_string:
        name = node.expressions[0].name
    else:
        return None
    found = member(ctx, evaluate(ctx, scope, node.this), name, node)
    ctx.use(found)
    return found


def _members(ctx: Context, scope: Scope, node: exp.Expr) -> Iterator[tuple[str, Value]]:
    for position, each in enumerate(node.expressions, 1):
        if is_star(each):
            relation = expand(ctx, scope, each, evaluate)
            yield from ((field.name, field.value) for field in relation.fields)
            yield from ((f"_{position}", rest.whole()) for rest in relation.rests)
        elif isinstance(each, exp.PropertyEQ):
            yield each.this.name, evaluate(ctx, scope, each.expression)
        else:
            yield each.output_name or f"_{position}", evaluate(ctx, scope, each)


class Walk:
    """Pours all that an expression refers to into one value."""

    __slots__ = ("ctx", "scope", "value")

    def __init__(self, ctx: Context, scope: Scope, value: Value) -> None:
        self.ctx, self.scope, self.value = ctx, scope, value

    def visit(self, node: exp.Expr, path: Path) -> SqlType:
        kind = type(node)
        if kind in _LEAVES:
            return UNKNOWN
        return _HANDLERS.get(kind, Walk.operation)(self, node, path)

    def operation(self, node: exp.Expr, path: Path) -> SqlType:
        kind = type(node)
        aggregates = isinstance(node, exp.AggFunc) and not isinstance(node, _OFFSETS)
        path = path.raised(AGGREGATION if aggregates else TRANSFORMATION)
        if kind in operators.HASHES or (
            kind is exp.Anonymous and node.name.lower() in operators.HASH_NAMES
        ):
            path = path._replace(masked=True)
        arguments = [each for each in node.iter_expressions() if type(each) not in _LEAVES]
        if kind is exp.Anonymous and arguments and _is_date_part(node, arguments[0]):
            del arguments[0]
        lambdas = [each for each in arguments if type(each) is exp.Lambda]
        types = [self.visit(each, path) for each in arguments if type(each) is not exp.Lambda]
        for each in lambdas:
            self._with_parameters(each.expressions).visit(each.this, path)
        quantified = kind in operators.EQUALITY and type(node.expression) in (exp.Any, exp.All)
        if quantified or (kind is exp.In and node.args.get("query")):
            kind = exp.SubqueryPredicate
        return operate(self.ctx, kind, node, types, self.value)

    def condition(self, node: exp.Expr, path: Path) -> None:
        found = self.visit(node, path)
        if found.was:
            operate(self.ctx, exp.And, node, [found], self.value)

    def _with_parameters(self, names: Sequence[exp.Expr]) -> "Walk":
        """A parameter stands for parts of the other arguments, which are counted already."""
        inner = Scope(self.scope)
        keys = [self.ctx.rules.key_of(each) for each in names]
        inner.show([Field(key, key, Value(), key) for key in keys])
        return Walk(self.ctx, inner, self.value)

    def _column(self, node: exp.Expr, path: Path) -> SqlType:
        if held := _held(self.ctx, self.scope, node, path):
            self.value.absorb(held, path, named=True)
            return held.type
        if is_star(node):
            return self._star(node, path)
        if type(node) is exp.Column:
            return self.visit(node.this, path)
        if type(node) is exp.Dot and type(node.this) is exp.Identifier:  # a method, or a package
            if self.ctx.rules.name == "duckdb" and self.scope.find(node.this.name.lower()):
                self._column(node.this, path.raised(TRANSFORMATION))
            return self.visit(node.expression, path)
        return self.operation(node, path)

    def _star(self, node: exp.Expr, path: Path) -> SqlType:
        relation = expand(self.ctx, self.scope, node, evaluate)
        self._pour(relation, node, path.raised(TRANSFORMATION))
        return UNKNOWN

    def _pour(self, relation: Relation, node: exp.Expr, path: Path) -> None:
        self.value.absorb(relation.whole(), path)
        if self.ctx.differs((id(node), "all"), tuple(each.id for each in relation.fields)):
            why = f"{_label(self.ctx, node)} now takes other columns."
            self.value.note(self.ctx.changed(why, node))

    def _literal(self, node: exp.Expr, path: Path) -> SqlType:
        if node.args["is_string"]:
            return SqlType("literal", literal=node.this)
        return INTEGER if str(node.this).isdecimal() else DECIMAL

    def _variable(self, node: exp.Expr, path: Path) -> SqlType:
        if node.name.isdecimal() and self.ctx.rules.name == "snowflake":
            return self._position(node, path)
        return UNKNOWN

    def _unknown_function(self, node: exp.Expr, path: Path) -> SqlType:
        if node.name.lower() == "now" and not node.expressions:
            return result_type(exp.CurrentTimestamp, (), self.ctx.rules)
        levels = self.scope.outward() if node.name.upper() == "VALUES" else ()
        proposed = next((each.proposed for each in levels if each.proposed), None)
        if proposed is None:
            return self.operation(node, path)
        name = self.ctx.rules.column(node.expressions[0])
        held = column_of(self.ctx, proposed, name, node, "the inserted row").value
        self.value.absorb(held, path, named=True)
        return held.type

    def _position(self, node: exp.Expr, path: Path) -> SqlType:
        relation, at = self.scope.relation(), int(node.name) - 1
        self.ctx.expose(relation)
        if 0 <= at < len(relation.positioned):
            self.ctx.use(relation.fields[at].value)
            self._pour(Relation([relation.fields[at]]), node, path)
            return relation.fields[at].value.type
        if relation.rests:
            message = f"Column {at + 1} is taken by position, from columns that are not known."
            self.value.absorb(self.ctx.gap("unknown_position", message, node))
        else:
            self.value.absorb(
                self.ctx.fail("unknown_column", f"There is no column {at + 1}.", node)
            )
        return UNKNOWN

    def _dynamic(self, node: exp.Expr, path: Path) -> SqlType:
        if node.this.is_string:
            parts = exp.to_column(node.name, dialect=self.ctx.rules.name or None).parts
            held = resolve(self.ctx, self.scope, node, parts).value
        else:
            held = self.ctx.gap("dynamic_name", "A column's name is computed as it runs.", node)
        self.value.absorb(held, path, named=True)
        return held.type

    def _through(self, node: exp.Expr, path: Path) -> SqlType:
        return self.visit(node.this, path)

    def _connective(self, node: exp.Expr, path: Path) -> SqlType:
        path = path.raised(TRANSFORMATION)
        for each in node.flatten():
            self.condition(each, path)
        return BOOLEAN

    def _chain(self, node: exp.Expr, path: Path) -> SqlType:
        """A loop, because generated SQL adds or joins hundreds of columns."""
        path, chain = path.raised(TRANSFORMATION), [node]
        while type(chain[-1].this) in _CHAINED:
            chain.append(chain[-1].this)
        found = self.visit(chain[-1].this, path)
        for each in reversed(chain):
            types = [found, self.visit(each.expression, path)]
            found = operate(self.ctx, type(each), each, types, self.value)
        return found

    def _cast(self, node: exp.Expr, path: Path) -> SqlType:
        rules = self.ctx.rules
        found = self.visit(node.this, path.raised(TRANSFORMATION))
        into = type_of(node.args.get("to"), rules)
        if found.was:
            verdict = judge_conversion(found, into, _label(self.ctx, node), rules, cast=True)
            report(self.ctx, verdict, node, self.value)
        return into

    def _case(self, node: exp.Expr, path: Path) -> SqlType:
        path = path.raised(TRANSFORMATION)
        deciding = path.influencing("conditional")
        simple = type(node) is exp.Case and node.this
        subject = self.visit(node.this, deciding) if simple else None
        results = [node.args.get("default") or node.args.get("false")]
        for branch in node.args.get("ifs") or [node]:
            results.append(branch.args.get("true"))
            if subject:
                types = [subject, self.visit(branch.this, deciding)]
                operate(self.ctx, exp.EQ, node, types, self.value)
            else:
                self.condition(branch.this, deciding)
        types = [self.visit(each, path) for each in results if each]
        return operate(self.ctx, exp.Case, node, types, self.value)

    def _count(self, node: exp.Expr, path: Path) -> SqlType:
        if node.this is None or is_star(node.this):
            return result_type(exp.Count, (), self.ctx.rules)
        return self.operation(node, path)

    def _filtered(self, node: exp.Expr, path: Path) -> SqlType:
        self.condition(node.expression.this, path.raised(AGGREGATION).influencing("conditional"))
        return self.visit(node.this, path)

    def _ordered(self, node: exp.Expr, path: Path) -> SqlType:
        for each in node.expressions:
            self.visit(each, path.influencing("order"))
        return self.visit(node.this, path) if node.this else UNKNOWN

    def _within_group(self, node: exp.Expr, path: Path) -> SqlType:
        """A percentile's value comes from what it orders by. A list is only sorted by it."""
        path = path.raised(AGGREGATION)
        sorts = not isinstance(node.this, _PERCENTILES) and node.this.find(exp.Column) is not None
        for each in node.expression.expressions:
            self.visit(each, path.influencing("order") if sorts else path)
        return self.visit(node.this, path)

    def _window(self, node: exp.Expr, path: Path) -> SqlType:
        framing, seen = path.influencing("window"), set[str]()
        window: exp.Expr | None = node
        while window:
            order, spec = window.args.get("order"), window.args.get("spec")
            for each in (*(window.args.get("partition_by") or ()), order, spec):
                if each:
                    self.visit(each, framing)
            name = window.text("alias").lower()
            window = None if name in seen else self.scope.windows.get(name)
            seen.add(name)
        return self.visit(node.this, path.raised(TRANSFORMATION))

    def _query(self, node: exp.Expr, path: Path) -> SqlType:
        relation = self.ctx.query(node, self.scope)
        self.value.absorb(relation.rows)
        self._pour(relation, node, path)
        if relation.rests or not relation.fields:
            return UNKNOWN
        if self.ctx.differs((id(node), "width"), len(relation.fields)):
            message = f"The subquery now gives {counted(len(relation.fields), 'column')}."
            self.value.absorb(self.ctx.fail("column_count", message, node))
        return relation.fields[0].value.type if len(relation.fields) == 1 else UNKNOWN

    def _exists(self, node: exp.Expr, path: Path) -> SqlType:
        if not isinstance(node.this, _QUERIES):
            return self.operation(node, path)
        self.value.absorb(self.ctx.query(node.this, self.scope).rows)
        return BOOLEAN

    def _comprehension(self, node: exp.Expr, path: Path) -> SqlType:
        path = path.raised(TRANSFORMATION)
        self.visit(node.args["iterator"], path)
        names = [node.expression, node.args.get("position")]
        inner = self._with_parameters([each for each in names if each])
        if condition := node.args.get("condition"):
            inner.visit(condition, path.influencing("conditional"))
        inner.visit(node.this, path)
        return UNKNOWN

    def _named_argument(self, node: exp.Expr, path: Path) -> SqlType:
        return self.visit(node.expression, path)


def _is_date_part(call: exp.Expr, argument: exp.Expr) -> bool:
    """The parser takes `day` for a column in a function of dates that it does not know."""
    name = call.name.lower()
    takes_numbers = len(call.expressions) < 2 or "make" in name or name.endswith("parts")
    dated = ("date" in name or "time" in name) and not takes_numbers
    return dated and type(argument) is exp.Column and argument.name.lower() in _DATE_PARTS


_HANDLERS: dict[type, Callable[[Walk, Any, Path], SqlType]] = {
    **dict.fromkeys((exp.Column, exp.Dot, exp.Bracket, exp.StructExtract), Walk._column),
    **dict.fromkeys((exp.Star, exp.Columns), Walk._star),
    **dict.fromkeys((exp.Paren, exp.Alias), Walk._through),
    **dict.fromkeys((exp.And, exp.Or), Walk._connective),
    **dict.fromkeys((exp.Cast, exp.TryCast), Walk._cast),
    **dict.fromkeys((exp.Case, exp.If), Walk._case),
    **dict.fromkeys((exp.Kwarg, exp.PropertyEQ), Walk._named_argument),
    **dict.fromkeys((exp.Select, exp.Subquery, exp.Values), Walk._query),
    **dict.fromkeys((exp.Union, exp.Intersect, exp.Except), Walk._query),
    **dict.fromkeys(_CHAINED, Walk._chain),
    exp.Literal: Walk._literal,
    exp.Null: lambda *_: NULL,
    exp.Boolean: lambda *_: BOOLEAN,
    exp.Parameter: Walk._variable,
    exp.PositionalColumn: Walk._position,
    exp.DynamicIdentifier: Walk._dynamic,
    exp.Anonymous: Walk._unknown_function,
    exp.Count: Walk._count,
    exp.Filter: Walk._filtered,
    exp.Order: Walk._ordered,
    exp.WithinGroup: Walk._within_group,
    exp.Window: Walk._window,
    exp.Exists: Walk._exists,
    exp.Comprehension: Walk._comprehension,
    exp.NextValueFor: lambda *_: INTEGER,
}
