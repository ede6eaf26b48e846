"""What there is to show of a trace."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ...loaders.errors import counted
from ..questions.shapes import Edge, Node, Trace
from .forest import Visit, ends, trees
from .model import Arrow, Block, Box, Branch, Diagram, Document, Note, Sheet, Span, Tree
from .remarks import cell_value, edge_marks, node_marks, row_values
from .wording import (
    WALK_CUT_SHORT,
    gap_rows,
    gap_section,
    gap_sentences,
    labels,
    listed,
    notice_row,
    one_line,
    some,
    where,
)

_INEXACT = "This answer is inexact: it may include more than the true lineage."

_OF_EACH_END = ("namespace", "dataset", "column", "key")
_OF_THE_EDGE = ("kind", "subtype", "basis", "confidence", "exact", "expression", "masking", "job")
_OF_THE_FAR_END = ("depth", "end", "version", "current", "file", "sheet", "line", "run")
_COLUMNS = (
    "record",
    *(f"{side}_{key}" for side in ("source", "target") for key in _OF_EACH_END),
    *_OF_THE_EDGE,
    "edge_run",
    *_OF_THE_FAR_END,
    *("values", "discards", "id", "reached_from", "code", "message", "edge_file", "edge_line"),
)


def document(trace: Trace) -> Document:
    nodes = {node["id"]: node for node in trace["nodes"]}
    names = labels(trace["nodes"])
    blocks: list[Block] = [Note(_summary(trace), "muted")]
    for tree in trees(trace):
        branches = [
            Branch(visit.level, visit.last, _line(visit, nodes.get(visit.id), names))
            for visit in tree
        ]
        blocks.append(Tree(branches))
    blocks += gap_section(trace["gaps"], names)
    blocks += [Note(sentence, "warning") for sentence in caveats(trace).values()]
    return Document(title(trace), blocks)


def title(trace: Trace) -> str:
    starts = some([node["name"] for node in trace["nodes"] if node["depth"] == 0])
    return f"{trace['direction'].capitalize()} of {starts or 'nothing'}"


def _summary(trace: Trace) -> str:
    nodes = trace["nodes"]
    if not trace["edges"]:
        found = "was followed" if "truncated" in caveats(trace) else "is recorded"
        return f"No {trace['direction']} {trace['grain']} lineage {found}."
    reached = [node for node in nodes if node["depth"]]
    kinds = Counter(
        "cell"
        if node["type"] == "row" and node.get("column") is not None
        else node["type"].replace("rowset", "row set")
        for node in reached
    )
    if not kinds:
        return f"{counted(len(trace['edges']), 'edge')}, leading back to the start."
    farthest = max(node["depth"] for node in reached)
    distance = "1 step" if farthest == 1 else f"up to {farthest:,} steps"
    return f"{listed(counted(number, kind) for kind, number in kinds.items())}, {distance} away."


def _line(visit: Visit, node: Node | None, names: Mapping[str, str]) -> list[Span]:
    name = Span(names.get(visit.id, visit.id), "name")
    edge = _edge_spans(visit.edge) if visit.edge else []
    if visit.seen:
        return [name, *edge, Span(f"(see {visit.seen})", "muted")]
    if node is None:
        return [name, *edge]
    if visit.part and visit.level == 0:
        return [name, Span(f"(part {visit.part}, from depth {node['depth']:,})", "muted")]
    spans = [name]
    if value := cell_value(node):
        spans.append(Span(value))
    spans += edge + _bracketed(node_marks(node))
    if values := row_values(node):
        spans.append(Span(values))
    if visit.part:
        spans.append(Span(f"(continues in part {visit.part})", "muted"))
    return spans


def _edge_spans(edge: Edge) -> list[Span]:
    maker, expression = _maker(edge), one_line(edge.get("expression"))
    spans = [Span(f"via {' at '.join(maker)}", "muted")] if maker else []
    if expression:
        spans.append(Span(expression, "code"))
    return spans + _bracketed(edge_marks(edge))


def _maker(edge: Edge) -> list[str]:
    """The job and the place in its code. A script that is named after its file is given once."""
    job, place = edge.get("job"), where(edge)
    return [*([job] if job and job != edge.get("file") else []), *([place.text] if place else [])]


def _bracketed(marks: list[Span]) -> list[Span]:
    return [Span(f"[{mark.text}]", mark.style) for mark in marks]


def caveats(trace: Trace) -> dict[str, str]:
    found = {} if trace["exact"] else {"inexact": _INEXACT}
    if trace["truncated"] or any(node.get("end") == "limit" for node in trace["nodes"]):
        found["truncated"] = WALK_CUT_SHORT
    return found


def sheet(trace: Trace) -> Sheet:
    return Sheet(_COLUMNS, _rows(trace))


def _rows(trace: Trace) -> Iterator[Mapping[str, object]]:
    near, far = ends(trace)
    nodes: dict[str, Mapping[str, object]] = {node["id"]: node for node in trace["nodes"]}

    def end(side: str, id: str) -> dict[str, object]:
        return {f"{side}_{key}": nodes.get(id, {}).get(key) for key in _OF_EACH_END}

    reached = {edge[far] for edge in trace["edges"]}
    for node in trace["nodes"]:
        if node["depth"] == 0 or node["id"] not in reached:
            record = "node" if node["depth"] else "start"
            yield {**node, **end(near, node["id"]), "record": record}
    for edge in trace["edges"]:
        yield {
            **nodes.get(edge[far], {}),
            **end("source", edge["source"]),
            **end("target", edge["target"]),
            **{key: edge.get(key) for key in _OF_THE_EDGE},
            "record": "edge",
            **{f"edge_{key}": edge.get(key) for key in ("run", "file", "line")},
            "id": edge[far],
            "reached_from": edge[near],
        }
    yield from gap_rows(trace["gaps"])
    yield from (notice_row(record, message) for record, message in caveats(trace).items())


def diagram(trace: Trace) -> Diagram:
    names = labels(trace["nodes"])
    return Diagram(
        [_box(node, names[node["id"]]) for node in trace["nodes"]],
        [_arrow(edge) for edge in trace["edges"]],
        [*gap_sentences(trace["gaps"], names), *caveats(trace).values()],
    )


def _box(node: Node, name: str) -> Box:
    marks = node_marks(node)
    lines = [name, *filter(None, [cell_value(node)]), *(mark.text for mark in marks)]
    style = "name" if node["depth"] == 0 else marks[-1].style if marks else "normal"
    return Box(node["id"], lines, style)


def _arrow(edge: Edge) -> Arrow:
    marks = (mark.text for mark in edge_marks(edge))
    lines = list(filter(None, [*_maker(edge), one_line(edge.get("expression")), *marks]))
    return Arrow(edge["source"], edge["target"], lines, dotted=edge["kind"] == "indirect")
