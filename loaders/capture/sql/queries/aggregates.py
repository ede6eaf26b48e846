"""Taking the aggregates out of a SELECT's expressions, into a step of their own."""

from sqlglot import exp

from ...model import Flow
from ..model import UntraceableError
from .expressions import NestedQuery, rebuilt, unwrapped, with_children
from .functions import arguments, bare_call, called
from .plans import Aggregate, Group, Plan, Term, over
from .scopes import Context, reference
from .terms import flows_of, term

_COUNTING = ("count", "regr_count", "approx_distinct", "approx_count_distinct")
_KEEPING_NULLS = ("array_agg", "list", "first", "last", "arbitrary", "json")


class Inputs:
    """Expressions that are computed before the step that uses them, each once."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.names: dict[exp.Expr, str] = {}
        self.terms: dict[str, Term] = {}

    def name(self, node: exp.Expr, text: str | None = None, again: bool = False) -> str:
        """With `again`, a volatile expression is computed anew though it has been seen."""
        node = unwrapped(node)
        if isinstance(node, exp.Column) and not (again and node.name in self.ctx.untyped):
            return node.name
        name = self.names.get(node)
        if name is None or (again and self.terms[name].volatile):
            made = term(self.ctx, node, text)
            self.terms[name := self.ctx.define(made)] = made
            self.names.setdefault(node, name)
        return name

    def without_subqueries(self, node: exp.Expr, text: str | None) -> exp.Expr:
        return rebuilt(
            node,
            lambda each: reference(self.name(each, text)) if type(each) is NestedQuery else None,
        )


def has_aggregate(ctx: Context, node: exp.Expr) -> bool:
    if isinstance(node, exp.Window):
        call = bare_call(node.this)
        inner = node.walk(prune=lambda each: each is not node and not _wraps(each, call))
        return any(
            has_aggregate(ctx, it) for it in inner if it is not node and not _wraps(it, call)
        )
    return ctx.functions.kind(node) == "aggregate" or any(
        has_aggregate(ctx, each) for each in node.iter_expressions()
    )


def _wraps(node: exp.Expr, call: exp.Expr) -> bool:
    return bare_call(node) is call


class Grouping:
    def __init__(self, ctx: Context, plan: Plan) -> None:
        self.ctx = ctx
        self.plan = plan
        self.inputs = Inputs(ctx)
        self.keys: dict[str, None] = {}
        self.sets: str | None = None
        self._computed: dict[exp.Expr, str] = {}
        self._calls: dict[exp.Expr, str] = {}
        self._aggregates: dict[str, Aggregate] = {}

    def key(self, node: exp.Expr, text: str | None) -> str:
        node = unwrapped(node)
        if isinstance(node, exp.Column) and node.name not in self.plan.gives:
            node = exp.Coalesce(this=node.copy(), expressions=[node.copy()])  # an outer column
        name = self.inputs.name(node, text)
        self.keys[name] = None
        if not isinstance(node, exp.Column | exp.Literal):
            self._computed[node] = name
        return name

    def after(self, node: exp.Expr, text: str | None) -> exp.Expr:
        """The expression in terms of the groups' columns."""

        def change(each: exp.Expr) -> exp.Expr | None:
            if self._computed and each in self._computed:
                return reference(self._computed[each])
            if isinstance(each, exp.Window):
                return windowed(each, bare_call(each.this))
            if self.ctx.functions.kind(each) == "aggregate":
                return reference(self._aggregate(each, text))
            if isinstance(each, exp.Column):
                self._carry(each.name)
            elif isinstance(each, NestedQuery):
                for name in sorted(self.ctx.nested[each.this].bound.plan.free):
                    self._carry(name)
            return None

        def windowed(each: exp.Expr, call: exp.Expr) -> exp.Expr:
            return with_children(
                each, lambda it: windowed(it, call) if _wraps(it, call) else rebuilt(it, change)
            )

        return rebuilt(node, change)

    def step(self) -> Group:
        rows = over(self.plan, outputs=self.inputs.terms)
        return Group(rows, tuple(self.keys), self._aggregates, self.sets)

    def _carry(self, name: str) -> None:
        """PostgreSQL allows a column that the keys determine, so it may be a key too."""
        if name in self.plan.gives and name not in self.keys:
            if self.ctx.duckdb or self.sets or self._computed or not self.keys:
                raise UntraceableError("it uses a column that is not among those it groups by")
            self.keys[name] = None
            self.ctx.presumed = True

    def _aggregate(self, node: exp.Expr, text: str | None) -> str:
        if node in self._calls:
            return self._calls[node]
        if called(node) in ("grouping", "grouping_id"):
            keys = [self.inputs.name(each) for each in arguments(node)]
            made = Aggregate(Term(f"GROUPING({', '.join(keys)})", reads=frozenset(keys)), {})
        else:
            call = self.inputs.without_subqueries(node, text)
            whole = term(self.ctx, call)
            if whole.reads and not whole.reads & (self.plan.gives | self.inputs.terms.keys()):
                raise UntraceableError("a subquery aggregates the columns of the outer query")
            feeds = _feeds(self.ctx, call, text, split=not whole.volatile)
            made = Aggregate(whole, feeds, called(bare_call(call)) in _COUNTING)
        name = self.ctx.name()
        self.ctx.flows[name] = tuple(flow for each in made.feeds.values() for flow in each)
        self._aggregates[name] = made
        if not made.term.volatile:
            self._calls[node] = name
        return name


def _feeds(
    ctx: Context, node: exp.Expr, text: str | None, split: bool
) -> dict[str, tuple[Flow, ...]]:
    """Which rows feed an aggregate, as FILTER and a CASE that is its whole argument say."""
    path = Flow(None, None, "aggregation", text)
    deciding = path._replace(influence="conditional")

    def fed(value: exp.Expr, way: Flow = path) -> tuple[Flow, ...]:
        flows = flows_of(ctx, value, way)
        return flows if any(not each.influence for each in flows) else (way, *flows)

    if not split:
        return {"": fed(node, path._replace(exact=False) if node.find(exp.Filter) else path)}
    test, decided = "", ()
    if isinstance(node, exp.Filter):
        condition, node = node.expression.this, node.this
        test, decided = term(ctx, condition).sql, flows_of(ctx, condition, deciding)
    name, given = called(node), arguments(node)
    if len(given) == 1 and isinstance(given[0], exp.Distinct):
        given = given[0].expressions
    case = unwrapped(given[0]) if len(given) == 1 and name else None
    if isinstance(case, exp.If):
        case = exp.Case(ifs=[case.copy()], default=case.args.get("false"))
    if not isinstance(case, exp.Case):
        return {test: fed(node) + decided}
    values = [*(each.args["true"] for each in case.args["ifs"]), case.args.get("default")]
    numbered = exp.Case(
        this=case.this and case.this.copy(),
        ifs=[
            exp.If(this=each.this.copy(), true=exp.Literal.number(at))
            for at, each in enumerate(case.args["ifs"])
        ],
        default=exp.Literal.number(len(values) - 1),
    )
    decided += flows_of(ctx, numbered, deciding)
    branch = term(ctx, numbered).sql
    if test:
        branch = f"CASE WHEN {test} THEN {branch} END"
    return {
        f"{branch} = {at}": fed(value or exp.Null()) + decided
        for at, value in enumerate(values)
        if not _adds_nothing(name, value)
    }


def _adds_nothing(aggregate: str, value: exp.Expr | None) -> bool:
    if value is None or isinstance(value, exp.Null):
        return not aggregate.replace("_s_o_", "so").startswith(_KEEPING_NULLS)
    return aggregate == "sum" and value.is_number and value.to_py() == 0
