"""Adds the derivations that the agent leaves out.

It links nothing through a CTE or an Expand, and under version 1 of the API it links nothing at
all. What follows from Spark's own rules for an operation is added here, and no more.
"""

from collections.abc import Iterator, Sequence

from .graph import Graph, Node, Operator, nodes_in, upstream_first

_LISTS = {"Project": "projectList", "Aggregate": "aggregateExpressions"}
_BY_POSITION = frozenset({"Union", "SubqueryAlias", "View", "CTERelationRef"})


def link(graph: Graph) -> None:
    _attach_ctes(graph)
    renamed: dict[Operator, dict[Node, Node]] = {}
    known: set[Node] = set()
    for operator in graph.operators:
        renamed[operator] = _separate_unions(operator, renamed)
        if not known.issuperset(operator.output):
            for attribute, sources in _derivations(operator):
                if attribute not in known and not attribute.children and attribute not in sources:
                    attribute.children = list(sources)
        known.update(operator.output)


def _attach_ctes(graph: Graph) -> None:
    """A reference is a leaf with attributes of its own, and only `cteId` tells its definition."""
    definitions = {
        each.params["id"]: each
        for each in graph.operators
        if each.name == "CTERelationDef" and isinstance(each.params.get("id"), int | str)
    }
    for each in graph.operators:
        key = each.params.get("cteId") if each.name == "CTERelationRef" else None
        if isinstance(key, int | str) and key in definitions and not each.children:
            each.children = [definitions[key]]
    if definitions:
        roots = [graph.write, *graph.operators]
        graph.operators = upstream_first(roots, lambda each: each.children)


def _derivations(operator: Operator) -> Iterator[tuple[Node, Sequence[Node]]]:
    name, params, output = operator.name, operator.params, operator.output
    if name in _LISTS:
        yield from _aligned(output, [list(nodes_in(params.get(_LISTS[name])))])
    elif name in _BY_POSITION:
        yield from _aligned(output, [child.output for child in operator.children])
    elif name == "Expand" and isinstance(rows := params.get("projections"), list):
        yield from _aligned(output, [list(nodes_in(row)) for row in rows])
    elif name == "Window" and (added := list(nodes_in(params.get("windowExpressions")))):
        yield from _aligned(output[-len(added) :], [added])
    elif name == "Generate":
        generator = list(nodes_in(params.get("generator")))
        yield from ((each, generator) for each in nodes_in(params.get("generatorOutput")))


def _aligned(output: list[Node], rows: list[list[Node]]) -> Iterator[tuple[Node, Sequence[Node]]]:
    if rows and all(len(row) == len(output) for row in rows):
        yield from zip(output, zip(*rows, strict=True), strict=True)


def _separate_unions(
    operator: Operator, renamed: dict[Operator, dict[Node, Node]]
) -> dict[Node, Node]:
    """Gives a union attributes of its own, and returns the replacements that hold from here on.

    Old agents keep Spark's ids, by which a union's columns are those of its first branch.
    """
    first = operator.children[0].output if operator.children else []
    names = {old: new for child in operator.children for old, new in renamed[child].items()}
    given = operator.output
    if names:
        operator.output = [names.get(each, each) for each in given]
        _replace(operator, names)
    if operator.name == "Union" and len(operator.children) > 1 and operator.output == first:
        operator.output = [Node("attribute", each.place, each.name, each.type) for each in first]
        names.update(zip(given, operator.output, strict=True))
    return names


def _replace(operator: Operator, names: dict[Node, Node]) -> None:
    seen: set[Node] = set()
    pending: list[dict | list] = [operator.params]
    while pending:
        holder = pending.pop()
        for key, each in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(each, dict | list):
                pending.append(each)
            elif isinstance(each, Node) and each in names:
                holder[key] = names[each]
            elif isinstance(each, Node) and each.kind == "function" and each not in seen:
                seen.add(each)
                pending.append(each.children)
