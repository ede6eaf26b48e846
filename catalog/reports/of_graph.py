"""What there is to say, in words, of the graph around a dataset or a job."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...loaders.errors import counted
from ..questions.graph_shapes import ColumnEdge, Graph, GraphEdge, GraphNode
from .model import Block, Cell, Document, Note, Sheet, Span, section
from .wording import CUT_SHORT, gap_rows, gap_section, listed, notice_row, one_line

_COLUMNS = (
    *("record", "id", "type", "namespace", "name", "owners", "tags", "state", "count"),
    *("more_up", "more_down", "source", "target", "source_name", "target_name", "job", "kind"),
    *("subtype", "basis", "exact", "expression", "lit", "change", "code", "message"),
)


def document(graph: Graph) -> Document:
    names, nodes = _names(graph), graph["nodes"]
    sources, targets = defaultdict(list), defaultdict(list)
    for edge in graph["edges"]:
        marks = f" ({listed(found)})" if (found := _marks(edge)) else ""
        sources[edge["target"]].append(names[edge["source"]] + marks)
        targets[edge["source"]].append(names[edge["target"]] + marks)
    datasets = [
        (Span(names[each["id"]], "name"), each["column_count"] or None, *_about(each))
        for each in nodes
        if each["type"] == "dataset"
    ]
    jobs = [
        (
            Span(names[each["id"]], "name"),
            None if each["type"] == "job" else each["type"],
            listed(sorted(sources[each["id"]])),
            listed(sorted(targets[each["id"]])),
            *_about(each),
        )
        for each in nodes
        if each["type"] not in ("dataset", "group")
    ]
    groups = [
        (each["name"], listed(sources[each["id"]]), listed(targets[each["id"]]), each["id"])
        for each in nodes
        if each["type"] == "group"
    ]
    about = ("Owners", "State", "Notes", "Not shown")
    blocks: list[Block] = [
        *section("Datasets", ("Dataset", "Columns", *about), datasets),
        *section("Jobs", ("Job", "Type", "Reads", "Writes", *about), jobs),
        *section("Groups", ("Group", "After", "Before", "For --ungroup"), groups),
        *_column_sections(graph, names),
        *gap_section(graph["gaps"], names),
    ]
    if graph["truncated"]:
        blocks.append(Note(CUT_SHORT, "warning"))
    title = f"{counted(len(datasets), 'dataset')} and {counted(len(jobs), 'job')}"
    return Document(f"{title} around {names[graph['start']]}" if graph["start"] else title, blocks)


def sheet(graph: Graph) -> Sheet:
    return Sheet(_COLUMNS, _records(graph, _names(graph)))


def _records(graph: Graph, names: Mapping[str, str]) -> Iterator[Mapping[str, object]]:
    for node in graph["nodes"]:
        yield {**node, "record": "node"}
        for column in node["columns"] or ():
            where = {"namespace": node["namespace"], "name": f"{node['name']}.{column['name']}"}
            yield {**column, "record": "column", **where}
    for edge in graph["edges"]:
        yield {**edge, "record": "edge", **_ends(edge, names)}
    for edge in graph["column_edges"]:
        job = names.get(edge["job_id"])
        yield {**edge, "record": "column_edge", **_ends(edge, names), "job": job}
    yield from gap_rows(graph["gaps"])
    if graph["truncated"]:
        yield notice_row("truncated", CUT_SHORT)


def _ends(edge: GraphEdge | ColumnEdge, names: Mapping[str, str]) -> dict[str, str]:
    return {"source_name": names[edge["source"]], "target_name": names[edge["target"]]}


def _names(graph: Graph) -> dict[str, str]:
    """Of nodes and columns, with their namespaces only where a name is not enough."""
    namespaces = defaultdict(set)
    for node in graph["nodes"]:
        namespaces[node["type"], node["name"]].add(node["namespace"])
    names = {}
    for node in graph["nodes"]:
        name = node["name"]
        suffix = f" ({node['namespace']})" if len(namespaces[node["type"], name]) > 1 else ""
        names[node["id"]] = name + suffix
        names |= {each["id"]: f"{name}.{each['name']}{suffix}" for each in node["columns"] or ()}
    return names


def _about(node: GraphNode) -> tuple[Cell, ...]:
    state = node["state"]
    gaps = node["gap_count"]
    notes = [node["lit"] and "lit", node["change"], gaps and counted(gaps, "gap")]
    more = ((node["more_up"], "upstream"), (node["more_down"], "downstream"))
    return (
        listed(node["owners"]),
        state and Span(state, "bad" if state == "failed" else "warning"),
        listed(each for each in notes if each),
        listed(f"{number:,} {side}" for number, side in more if number),
    )


def _marks(edge: GraphEdge | ColumnEdge) -> list[str]:
    marks = (
        edge["kind"] == "indirect" and "indirect",
        edge["basis"] == "inferred" and "inferred",
        not edge["exact"] and "inexact",
        edge["change"],
    )
    return [each for each in marks if each]


def _column_sections(graph: Graph, names: Mapping[str, str]) -> list[Block]:
    columns = [
        (
            Span(names[each["id"]], "name"),
            each["type"],
            listed(filter(None, ["lit" * each["lit"], "gap" * each["gap"], each["change"]])),
        )
        for node in graph["nodes"]
        for each in node["columns"] or ()
    ]
    edges = [
        (
            Span(names[each["source"]], "name"),
            Span(names[each["target"]], "name"),
            names.get(each["job_id"]),
            each["subtype"],
            Span(one_line(each["expression"]), "code") if each["expression"] else None,
            listed([*["lit"] * each["lit"], *_marks(each)]),
        )
        for each in sorted(
            graph["column_edges"], key=lambda edge: (names[edge["target"]], names[edge["source"]])
        )
    ]
    return [
        *section("Columns", ("Column", "Type", "Notes"), columns),
        *section("Between columns", ("From", "To", "Job", "How", "Expression", "Notes"), edges),
    ]
