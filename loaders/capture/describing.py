"""Column lineage from a capture alone, for a job whose code cannot be read."""

from collections.abc import Mapping

from ..records import Access, ColumnEdge, ColumnName, Gap, Job, Name, Record, Write
from .composing import Lineage
from .model import Capture, Flow, Snapshot


def described(job: Name, capture: Capture, lineage: Mapping[Name, Lineage]) -> list[Record]:
    snapshots = {
        (table.dataset, when): snapshot
        for table in capture.tables
        for when, snapshot in (("found", table.found), ("left", table.left))
        if snapshot
    }
    writes = [_write(job, name, each, snapshots) for name, each in lineage.items()]
    origins = {table.dataset: table.origin for table in capture.tables if table.origin}
    writes += (
        Write(job, name, "captured", "overwrite", inputs, gaps=(gap,))
        for name, (gap, inputs) in origins.items()
    )
    read = {table.dataset for table in capture.tables if table.found}
    read.update(name for origin in origins.values() for name in origin.inputs)
    accesses = [Access(name, "read") for name in read] + [
        Access(e, "write") for e in (*lineage, *origins)
    ]
    uses = {
        ColumnName(edge.source, edge.column)
        for write in writes
        for edge in write.edges or ()
        if edge.named and edge.column
    }
    about = Job(
        job,
        part="captured",
        accesses=tuple(sorted(accesses)),
        uses=tuple(sorted(uses)),
        gaps=tuple(dict.fromkeys(capture.gaps)),
    )
    return [about, *writes]


def _write(
    job: Name, dataset: Name, lineage: Lineage, snapshots: Mapping[tuple[Name, str], Snapshot]
) -> Write:
    own = snapshots[dataset, "left"]
    edges: dict[object, ColumnEdge] = {}
    for link in lineage.links:
        vias = {each.via for each in lineage.links if each.parent.dataset == link.parent.dataset}
        via = link.via if len(vias) > 1 else None
        for to, flow in link.flows.each():
            if flow.column is not None:
                column = snapshots[link.parent].header(flow.column)
                edge = _edge(link.parent.dataset, column, to and own.header(to), flow, via)
                edges.setdefault((edge.source, column, to, edge.influence, via), edge)
    unexplained = {own.header(to): hole.gap for hole in lineage.holes for to in hole.columns}
    fed = {edge.target for edge in edges.values() if not edge.influence}
    gaps = [Gap(gap.code, gap.message, gap.at, column) for column, gap in unexplained.items()]
    gaps += (hole.gap for hole in lineage.holes if not hole.columns)
    inputs = {link.parent.dataset for link in lineage.links}
    return Write(
        job,
        dataset,
        "captured",
        "append" if (lineage.kept >= 0).any() else "overwrite",
        tuple(sorted(inputs)),
        tuple(sorted({side.dataset for side in lineage.unsure} - inputs)),
        edges=tuple(edges.values()),
        generated=tuple(e for e in own.table.headers if e not in fed and e not in unexplained),
        gaps=tuple(dict.fromkeys(gaps)),
        unexplained=tuple(unexplained),
    )


def _edge(source: Name, column: str, target: str | None, flow: Flow, via: str | None) -> ColumnEdge:
    passed_on = not flow.influence and flow.subtype == "identity" and column == target
    return ColumnEdge(
        source,
        column,
        target,
        flow.influence,
        None if flow.influence else flow.subtype,
        flow.expression,
        via,
        named=not passed_on,
        exact=flow.exact,
    )
