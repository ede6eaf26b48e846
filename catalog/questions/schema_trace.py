"""Traces of datasets and of columns."""

from collections.abc import Iterator, Sequence

from ..store.ids import dataset_of, is_column
from ..store.view.model import ColumnInfo, DatasetInfo, Edge
from ..store.view.reader import View
from . import nodes
from .answer import Found
from .shapes import End, Gap
from .walk import Bounds, Step, Walk, walk


def trace_datasets(view: View, start: DatasetInfo, bounds: Bounds, *, down: bool) -> Found:
    edges = view.edges(down=down)

    def expand(frontier: Sequence[str], _: int | None) -> dict[str, list[Step[str, Edge]]]:
        return {
            near: [Step(_far(each, down), each) for each in found if not each.indirect]
            for near, found in edges(frontier).items()
        }

    _read_ahead(view, start.id, bounds, down)
    found = _found(view, walk([start.id], expand, bounds), down)
    for key, node in found.nodes.items():
        found.gaps += nodes.stored_gaps(view, key, written=not down or key != start.id)
        upstream = [each for each in edges[key] if not each.indirect and each.source != key]
        if down or upstream or node["end"]:
            continue
        if view.datasets[key].dropped:
            node["end"] = "gap"
            found.gaps.append(nodes.dropped_gap(view, key))
        else:
            node["end"] = "generated" if view.datasets[key].generated else "source"
    return found


def trace_columns(
    view: View, starts: Sequence[ColumnInfo], bounds: Bounds, *, down: bool, indirect: bool
) -> Found:
    edges = view.edges(down=down)

    def expand(frontier: Sequence[str], _: int | None) -> dict[str, list[Step[str, Edge]]]:
        edges([*frontier, *map(dataset_of, frontier)])
        return {near: list(column_steps(view, near, down, indirect)) for near in frontier}

    _read_ahead(view, starts[0].id, bounds, down, starts[0].name)
    found = _found(view, walk([each.id for each in starts], expand, bounds), down)
    for key, node in found.nodes.items():
        end, gaps = (None, _downstream_gaps(view, key)) if down else column_end(view, key)
        written = not down or node["depth"] > 0
        found.gaps += [
            *nodes.stored_gaps(view, key, written=written),
            *undeclared(view, key),
            *gaps,
        ]
        node["end"] = node["end"] or end
        if down and gaps and not node["end"] and not any(column_steps(view, key, down, indirect)):
            node["end"] = "gap"
    return found


def column_steps(view: View, column: str, down: bool, indirect: bool) -> Iterator[Step[str, Edge]]:
    """An influence on a whole dataset is stored once, and stands for one on each of its columns."""
    edges = view.edges(down=down)
    whole = edges[dataset_of(column)] if indirect and not down else []
    for edge in (*edges[column], *(each for each in whole if each.indirect)):
        far = _far(edge, down)
        if edge.indirect and not indirect:
            continue
        if is_column(far):
            yield Step(far, edge)
        else:
            yield from (Step(each.id, edge) for each in view.columns_of[far])


def column_end(view: View, key: str) -> tuple[End | None, list[Gap]]:
    """Why no value flows into a column, if none does, and what is unknown of what flows in."""
    column, own = view.columns[key], view.edges_into[key]
    inputs = [each for each in view.edges_into[dataset_of(key)] if not each.indirect]
    gaps = [nodes.opaque_gap(view, each, key) for each in inputs if each.opaque]
    if any(not each.indirect for each in own):
        return None, gaps
    if unreported := [e for e in nodes.stored_gaps(view, key) if e["code"] == "unreported_source"]:
        return "gap", gaps + unreported  # an answer lists equal gaps once
    if not (own or inputs) and view.datasets[dataset_of(key)].dropped:
        return "gap", [nodes.dropped_gap(view, key)]
    if column.generated or own:  # with influences alone, the job still makes the value itself
        return "generated", gaps
    if not inputs:
        return "source", []
    if not gaps and any(each.parent == column.name for each in view.columns_of[dataset_of(key)]):
        return None, []  # its fields are traced one by one
    message = f"No job says how it fills {nodes.label(view, key)}."
    return "gap", gaps or [{"code": "no_column_lineage", "message": message, "at": key}]


def _downstream_gaps(view: View, key: str) -> list[Gap]:
    readers = view.edges_from[dataset_of(key)]
    return [
        *(nodes.opaque_gap(view, each, key) for each in readers if each.opaque or each.guessed),
        *(nodes.unreported_gap(view, each, key) for each in readers if each.unexplained),
    ]


def undeclared(view: View, key: str) -> list[Gap]:
    if view.columns[key].declared or not view.datasets[dataset_of(key)].has_schema:
        return []
    message = (
        f"A job refers to {nodes.label(view, key)}, which that dataset's schema does not list."
    )
    return [{"code": "undeclared_column", "message": message, "at": key}]


def _far(edge: Edge, down: bool) -> str:
    return edge.target if down else edge.source


def _read_ahead(
    view: View, start: str, bounds: Bounds, down: bool, column: str | None = None
) -> None:
    """Cypher takes no parameter for a depth, so a walk that has one goes level by level."""
    if bounds.depth is None and not view.edges(down=down).has(start):
        namespace, name = view.datasets[dataset_of(start)].name
        view.read_ahead(namespace, name, column, bounds.cap, down=down)


def _found(view: View, walked: Walk[str, Edge], down: bool) -> Found:
    nodes.preload(view, walked.depths)
    found = Found(truncated=walked.truncated)
    for key, depth in walked.depths.items():
        found.nodes[key] = nodes.node(view, key, depth)
        if key in walked.cut:
            found.nodes[key]["end"] = "limit"
        for step in walked.steps[key]:
            ends = (key, step.far) if down else (step.far, key)
            found.edges.append(nodes.edge(*ends, step.edge))
    return found
