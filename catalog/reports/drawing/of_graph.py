"""The picture of a graph: datasets as cards, jobs as pills and groups as stacks."""

from collections.abc import Iterator

from ....loaders.errors import counted
from ...questions.graph_shapes import ColumnEdge, Graph, GraphColumn, GraphEdge, GraphNode
from ..model import Span
from ..wording import one_line
from .names import doubts, heading, lighting
from .picture import Card, Control, End, Entry, Link, Picture, Shape

_SHAPES: dict[str, Shape] = {"dataset": "card", "group": "stack"}
_STATES = {
    "failed": Span("last run failed", "bad"),
    "stale": Span("stale", "warning"),
    "dropped": Span("dropped", "bad"),
}
_CHANGES = {
    "added": Span("+ added", "good"),
    "removed": Span("\N{MINUS SIGN} removed", "bad"),
    "changed": Span("~ changed", "warning"),
}


def picture(graph: Graph) -> Picture:
    nodes = {node["id"]: node for node in graph["nodes"]}
    spread = len({node["namespace"] for node in nodes.values() if node["type"] == "dataset"}) > 1
    ends = {id: End(id) for id in nodes}
    for id, node in nodes.items():
        ends.update((column["id"], End(id, column["id"])) for column in node["columns"] or ())
    # Where columns carry the lit path, the links through its jobs do not compete with them.
    carried = {edge["job_id"] for edge in graph["column_edges"] if edge["lit"]}

    def link(edge: GraphEdge | ColumnEdge) -> Link:
        source, target = edge["source"], edge["target"]
        quiet = edge["lit"] and "job_id" not in edge and (source in carried or target in carried)
        light = () if quiet else lighting(edge["lit"], graph["lit"])
        marks = (*doubts(edge), *light, *filter(None, [edge["change"]]))
        tip = one_line(edge.get("expression"))
        return Link(ends[source], ends[target], marks, tip, edge.get("job_id"))

    edges = (*graph["edges"], *graph["column_edges"])
    start = nodes.get(graph["start"] or "")
    notes = ["Some datasets and jobs are left out, because of the limit."] * graph["truncated"]
    return Picture(
        f"Lineage around {start['name']}" if start else "Lineage of the catalog",
        [_card(node, graph, spread) for node in nodes.values()],
        [link(edge) for edge in edges if edge["source"] in ends and edge["target"] in ends],
        notes if nodes else ["There is nothing to draw."],
        graph["truncated"],
    )


def _card(node: GraphNode, graph: Graph, spread: bool) -> Card:
    kind, name = node["type"], node["name"]
    title, place = name, []
    if kind == "dataset":
        title, place = heading(name, node["namespace"] if spread else None)
    elif kind != "group":
        title, place = heading(name)[0], [Span(kind, "muted")] * (kind != "job")
    remarks = [_STATES[node["state"]]] if node["state"] else []
    remarks += [Span(counted(node["gap_count"], "gap"), "warning")] * bool(node["gap_count"])
    remarks += [_CHANGES[node["change"]]] if node["change"] else []
    marks = [
        *["start"] * (node["id"] == graph["start"]),
        *lighting(node["lit"], graph["lit"]),
        *["gap"] * bool(node["gap_count"]),
        *filter(None, (node["state"], node["change"])),
    ]
    return Card(
        node["id"],
        kind,
        ", ".join([name if kind == "group" else f"{kind} {name}", *(r.text for r in remarks)]),
        title,
        _SHAPES.get(kind, "pill"),
        [*place, *remarks],
        [_entry(column, graph["lit"]) for column in node["columns"] or ()],
        marks,
        {"namespace": node["namespace"], "name": name},
        list(_controls(node)),
    )


def _entry(column: GraphColumn, anything_lit: bool) -> Entry:
    aside = Span(column["type"].lower(), "muted") if column["type"] else None
    if column["change"]:
        aside = _CHANGES[column["change"]]
    elif column["gap"]:
        aside = Span("gap", "warning")
    marks = [
        *lighting(column["lit"], anything_lit),
        *["gap"] * column["gap"],
        *filter(None, [column["change"]]),
    ]
    return Entry(column["id"], column["name"], aside, marks=marks)


def _controls(node: GraphNode) -> Iterator[Control]:
    name, total, listed = node["name"], node["column_count"], node["columns"]
    if node["type"] == "group":
        yield Control("ungroup", "show more", f"Show some of the {name}", "grouped")
    if more := node["more_up"]:
        yield Control("up", f"← {more:,}", f"Show {more:,} more upstream of {name}", f"+{more:,}")
    if listed is not None and len(listed) >= total:
        words = counted(total, "column")
        yield Control("close", f"{words} ▴", f"Hide the columns of {name}", words)
    elif total:
        words = f"{len(listed):,} of {total:,} columns" if listed else counted(total, "column")
        yield Control("open", f"{words} ▾", f"Show the columns of {name}", words)
    if more := node["more_down"]:
        yield Control(
            "down", f"{more:,} →", f"Show {more:,} more downstream of {name}", f"+{more:,}"
        )
