"""Taking the window functions out of a SELECT's expressions, into a step of their own."""

from dataclasses import replace

from sqlglot import exp

from ...model import Flow
from .aggregates import Inputs
from .expressions import rebuilt
from .functions import arguments, bare_call, called
from .plans import Plan, Term, Window, WindowCall, over
from .scopes import Context, reference
from .terms import flows_of, term

_RANKING = ("row_number", "rank", "dense_rank", "rank_dense", "percent_rank", "cume_dist", "ntile")
_PICKING = ("lag", "lead", "first_value", "last_value", "nth_value")


class Windowing:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.inputs = Inputs(ctx)
        self._names: dict[exp.Expr, str] = {}
        self._calls: dict[str, WindowCall] = {}

    def after(self, node: exp.Expr, text: str | None) -> exp.Expr:
        """The expression in terms of the windows' columns."""
        if not node.find(exp.Window):
            return node
        return rebuilt(
            node, lambda it: reference(self._name(it, text)) if type(it) is exp.Window else None
        )

    def step(self, plan: Plan) -> Plan:
        return Window(over(plan, outputs=self.inputs.terms), self._calls) if self._calls else plan

    def _name(self, node: exp.Expr, text: str | None) -> str:
        if node not in self._names:
            call = self._call(self.inputs.without_subqueries(node, text), text)
            self._names[node] = name = self.ctx.define(call.term)
            self._calls[name] = call
        return self._names[node]

    def _call(self, node: exp.Expr, text: str | None) -> WindowCall:
        ctx = self.ctx
        partition = tuple(self.inputs.name(each) for each in node.args.get("partition_by") or ())
        order, spec = node.args.get("order"), node.args.get("spec")
        for each in order.expressions if order else ():
            each.set("this", reference(self.inputs.name(each.this)))
        framing = [term(ctx, each) for each in (order, spec) if each]
        frame = " ".join(each.sql for each in framing)
        keys = frozenset(partition).union(*(each.reads for each in framing))
        framed = tuple(Flow(name, "window", "transformation", text) for name in sorted(keys))
        function, call = term(ctx, node.this), bare_call(node.this)
        name, given = called(call), arguments(call)
        path = Flow(None, None, "transformation", text)

        def made(flows: tuple[Flow, ...]) -> Term:
            return replace(function, flows=flows + framed, reads=function.reads | keys)

        if name in _RANKING:
            return WindowCall(made(flows_of(ctx, call, path)), partition, frame, "rank", own=framed)
        if (
            name in _PICKING
            and call is node.this
            and not (function.volatile or call.find(exp.Order, exp.IgnoreNulls))
        ):
            picked = ", ".join(["\0", *(term(ctx, each).sql for each in given[1:2])])
            pick = f"{name}({picked})"
            own = tuple(
                it for each in given[2:] for it in flows_of(ctx, each, path._replace(exact=False))
            )
            flows = flows_of(ctx, given[0], path)
            return WindowCall(made(flows), partition, frame, "row", pick, own + framed)
        path = path._replace(subtype="aggregation")
        flows = flows_of(ctx, node.this, path)
        flows = flows if any(not each.influence for each in flows) else (path, *flows)
        whole = _is_whole(order, spec) and call is node.this and name not in _PICKING
        return WindowCall(made(flows), partition, frame, "whole" if whole else "frame")


def _is_whole(order: exp.Expr | None, spec: exp.Expr | None) -> bool:
    if not spec:
        return not order
    ends = (str(spec.args.get(key)).upper() for key in ("start", "end"))
    return all(end == "UNBOUNDED" for end in ends) and not spec.args.get("exclude")
