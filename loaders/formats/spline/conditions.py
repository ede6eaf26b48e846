"""What decides which rows an operation passes on, and in what order."""

import re
from collections import Counter
from typing import NamedTuple

from ...records import Influence
from .checks import loose_text
from .graph import Graph, Node, Operator, nodes_in, upstream_first

SPARK_ID = re.compile(r"(?<=\w)#\d+L?")  # as in `amount#498`; it differs from run to run

_MENTION = re.compile(r"\b(\w+)#(\d+)")
_BY_PARAMETER: dict[str, tuple[Influence, str]] = {
    "Filter": ("filter", "condition"),
    "Join": ("join", "condition"),
    "LateralJoin": ("join", "condition"),
    "Aggregate": ("group_by", "groupingExpressions"),
    "Deduplicate": ("group_by", "keys"),
    "FlatMapGroupsInPandas": ("group_by", "groupingAttributes"),
    "Sort": ("sort", "order"),
}
_BY_WHOLE_ROWS: dict[str, Influence] = {
    "Distinct": "group_by",
    "Intersect": "filter",
    "Except": "filter",
}


class Condition(NamedTuple):
    influence: Influence
    nodes: list[Node]
    text: str | None = None  # where the agent sends text in place of expressions
    doubtful: tuple[Node, ...] = ()  # the text names one of these, and does not tell which


def condition_of(operator: Operator) -> Condition | None:
    if operator.name in _BY_PARAMETER:
        influence, key = _BY_PARAMETER[operator.name]
        nodes = list(nodes_in(operator.params.get(key)))
        return Condition(influence, nodes) if nodes else None
    if operator.name in _BY_WHOLE_ROWS:
        return Condition(_BY_WHOLE_ROWS[operator.name], _incoming(operator))
    if text := loose_text(operator.params, "condition"):
        if operator.name.startswith("MergeInto"):
            return _from_text("join", text, operator)
        if operator.name.startswith(("DeleteCommand", "UpdateCommand")):
            return _from_text("filter", text, operator)
    return None


def effective(graph: Graph) -> list[Operator]:
    """The operations whose rows reach the write. A CTE counts only where it is referred to."""
    return upstream_first(
        [graph.write], lambda each: each.children[-1:] if each.name == "WithCTE" else each.children
    )


def _incoming(operator: Operator) -> list[Node]:
    return list(dict.fromkeys(node for child in operator.children for node in child.output))


def _from_text(influence: Influence, text: str, operator: Operator) -> Condition:
    """Spark's ids in the text are not the plan's, but they tell how many columns have a name."""
    mentioned = Counter(name for name, _ in set(_MENTION.findall(text)))
    candidates = [node for node in _incoming(operator) if node.name in mentioned]
    available = Counter(node.name for node in candidates)
    certain = [node for node in candidates if mentioned[node.name] >= available[node.name]]
    doubtful = tuple(node for node in candidates if mentioned[node.name] < available[node.name])
    return Condition(influence, certain, SPARK_ID.sub("", text), doubtful)
