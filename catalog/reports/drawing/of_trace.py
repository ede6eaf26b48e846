"""The picture of a trace. Between datasets jobs are pills; at a finer grain a card names them."""

import json
from collections import defaultdict

from ...questions.shapes import Edge, Node, Trace
from ..model import Span
from ..of_trace import caveats, title
from ..remarks import edge_marks, node_marks
from ..wording import one_line, some, where
from .gathering import Notes, gather
from .names import doubts, gap_note, heading
from .picture import Card, End, Link, Picture


def picture(trace: Trace) -> Picture:
    into: dict[str, list[Edge]] = defaultdict(list)
    for edge in trace["edges"]:
        into[edge["target"]].append(edge)
    gaps = {gap["at"] for gap in trace["gaps"]}
    coarse = trace["grain"] == "dataset"
    fed = {(n["namespace"], n["dataset"]) for n in trace["nodes"] if n["end"] != "source"}

    def notes(node: Node) -> Notes:
        edges = () if coarse else into[node["id"]]
        made = (one_line(edge.get("expression")) for edge in edges if edge["kind"] == "direct")
        ways = [way for way in dict.fromkeys(made) if way and way != node["column"]]
        lines = [Span(way, "code") for way in ways[:2]]
        lines += _remarks(node, told=not coarse and (node["namespace"], node["dataset"]) not in fed)
        gap = node["end"] == "gap" or node["id"] in gaps
        lines += [Span("gap", "warning")] * (gap and node["end"] != "gap")
        marks = ["start"] * (node["depth"] == 0) + ["gap"] * gap
        return Notes(marks, lines, urgent=bool(marks or node.get("discards")))

    def common(members: list[Node]) -> Notes:
        jobs = {edge["job"]: 0 for node in members for edge in into[node["id"]] if edge["job"]}
        names = [heading(job)[0] for job in jobs]
        lines = [Span(f"made by {some(names)}", "muted")] if names else []
        lines += [Span("source", "good")] * all(node["end"] == "source" for node in members)
        return Notes(["start"] * any(node["depth"] == 0 for node in members), lines)

    cards, ends = gather(trace["nodes"], notes, common)
    links: dict[Link, None] = {}
    pills: dict[str, Card] = {}
    for edge in trace["edges"]:
        if not (source := ends.get(edge["source"])) or not (target := ends.get(edge["target"])):
            continue
        if coarse and (job := edge["job"]):
            # One for each dataset that the job writes: not all that it reads need feed them all.
            id = json.dumps(["job", job, target.card])
            pills[id] = Card(id, "job", f"job {job}", heading(job)[0], "pill", data={"name": job})
            links[Link(source, End(id), doubts(edge), _tip(edge))] = None
            links[Link(End(id), target)] = None
        else:
            links[Link(source, target, doubts(edge), _tip(edge))] = None
    remarks = [*gap_note(trace["gaps"]), *caveats(trace).values()]
    return Picture(
        title(trace), [*cards, *pills.values()], list(links), remarks, "truncated" in caveats(trace)
    )


def _remarks(node: Node, *, told: bool) -> list[Span]:
    """As a report words them, less the place. A card may have `told` that it is a source."""
    node = {**node, "end": None} if told else node
    return node_marks({**node, "file": None, "sheet": None, "line": None, "run": None})


def _tip(edge: Edge) -> str:
    spans = filter(None, (where(edge), *edge_marks(edge)))
    said = (edge["job"], one_line(edge.get("expression")), *(span.text for span in spans))
    return "\n".join(filter(None, said))
