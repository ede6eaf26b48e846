"""Spark's operations, one to one, as a Plan."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson

from ...errors import shortened
from ...records import Field, Name, Operation, Plan
from .conditions import SPARK_ID, condition_of
from .datatypes import type_name
from .graph import Graph, Node, Operator
from .rendering import LONGEST, Renderer

_LONGEST_PARAMETER = 2000
_SAID_ELSEWHERE = frozenset({"cteDefs", "projectList", "aggregateExpressions", "windowExpressions"})
_ADDRESS = re.compile(r"(?<=RDD)\[\d+\]|(?<=\$Lambda)[$/][\w$/.]+|(?<=\w)@[0-9a-f]{6,8}(?![\w.-])")


def plan_of(
    graph: Graph, nodes: Iterable[Node], datasets: Mapping[Operator, Sequence[Name]]
) -> Plan:
    """An operation produces the fields that first appear in it. `nodes` come upstream first."""
    renderer = Renderer(nodes, expand=False)
    positions = {operator: position for position, operator in enumerate(graph.operators)}
    attributes = dict.fromkeys(node for operator in graph.operators for node in operator.output)
    ids = {node: position for position, node in enumerate(attributes)}
    fields = tuple(
        Field(id_, n.name, type_name(n.type), renderer.definition(n), _fields_in(n.children, ids))
        for n, id_ in ids.items()
    )
    operations = []
    produced: set[int] = set()
    for operator in graph.operators:
        schema = tuple(ids[node] for node in operator.output)
        outputs = tuple(each for each in dict.fromkeys(schema) if each not in produced)
        produced.update(outputs)
        inputs = [source for each in outputs for source in fields[each].inputs]
        made = (fields[each] for each in outputs if fields[each].expression)
        expression = ", ".join(f"{each.expression} AS {each.name}" for each in made)
        if condition := condition_of(operator):
            inputs += _fields_in([*condition.nodes, *condition.doubtful], ids)
            expression = condition.text or renderer.listed(condition.nodes)
        names = datasets.get(operator, ())
        operations.append(
            Operation(
                operator.name,
                operator.type,
                tuple(dict.fromkeys(schema if operator.type == "write" else inputs)),
                outputs,
                names[0] if names else None,
                f"The first of {len(names)} datasets that it reads." if len(names) > 1 else None,
                shortened(expression, LONGEST) or None,
                condition.influence if condition else None,
                follows=tuple(dict.fromkeys(positions[each] for each in operator.children)),
                schema=schema,
                parameters=_parameters(operator, renderer),
            )
        )
    return Plan(tuple(operations), fields)


def _fields_in(nodes: Iterable[Node], ids: Mapping[Node, int]) -> tuple[int, ...]:
    """The fields that these expressions refer to."""
    seen = set(nodes)
    pending = list(seen)
    while pending:
        node = pending.pop()
        if node not in ids:
            new = set(node.children) - seen
            seen |= new
            pending += new
    return tuple(sorted(ids[node] for node in seen if node in ids))


def _parameters(operator: Operator, renderer: Renderer) -> str | None:
    """Without the numbers that Spark and the JVM hand out, so that equal runs share a plan."""

    def plain(value: Any) -> Any:
        options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_SORT_KEYS
        text = orjson.dumps(value, default=renderer.text, option=options).decode()
        text = _ADDRESS.sub("", SPARK_ID.sub("", text))
        fits = len(text) <= _LONGEST_PARAMETER
        return orjson.loads(text) if fits else shortened(text, _LONGEST_PARAMETER)

    kept = {
        key: plain(value)
        for key, value in operator.params.items()
        if key not in _SAID_ELSEWHERE and value not in (None, "")
    }
    return orjson.dumps(kept, option=orjson.OPT_SORT_KEYS).decode() if kept else None
