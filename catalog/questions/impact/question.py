"""What would a change reach, and who owns it?"""

from collections.abc import Sequence
from dataclasses import dataclass

from ....loaders.errors import InputError
from ...store.facts.standing import LATEST
from ...store.ids import job_id
from ...store.rows.reading import RowReader
from ...store.view.model import ColumnInfo, DatasetInfo
from ...store.view.reader import View
from .. import nodes
from ..cells import Cell
from ..column_types import same_type
from ..lookup import RowChoice, Scope, find_column, find_dataset, find_rows, find_version
from ..row_trace import RowTrace
from ..shapes import Impact
from ..walk import Bounds
from .conditions import Altered, Change, State
from .findings import Findings
from .redefinitions import Redefinitions


@dataclass(frozen=True)
class ImpactQuestion:
    dataset: str
    scope: Scope
    columns: Sequence[str]
    rows: RowChoice
    version: str | None
    change: Change
    bounds: Bounds


def impact(view: View, question: ImpactQuestion) -> Impact:
    dataset = find_dataset(view, question.dataset, question.scope)
    columns = [find_column(view, dataset, text) for text in question.columns]
    change = question.change
    if change.kind == "retype" and not columns:
        raise InputError("A retype concerns a column. Name it with --column.")
    if question.rows and change.kind in ("rename", "retype"):
        raise InputError(f"A {change.kind} concerns all rows. Leave out --key and --where.")
    if question.version and not question.rows:
        raise InputError("--version chooses among rows. Give --key or --where too, or use --as-of.")
    if question.rows:
        report = _Report(view, change)
        report.add_rows(dataset, [each.name for group in columns for each in group], question)
        return report.result()
    # A struct's fields go with it, but keep their own types.
    groups = [each[:1] if change.kind == "retype" else each for each in columns]
    starts = [_start(column, change) for group in groups for column in group]
    named = [group[0].name for group in groups if _start(group[0], change).condition != "listed"]
    altered = [Altered(dataset.id, name, change) for name in (named if columns else [None])]
    report = _Report(view, change, Redefinitions(view, () if change.kind == "values" else altered))
    if question.bounds.depth is None:
        report.read_ahead(dataset, named, question.bounds)
    whole = State(dataset.id, "changed" if change.kind == "values" else "gone")
    report.add_starts(starts or [whole], question.bounds)
    return report.result()


def _start(column: ColumnInfo, change: Change) -> State:
    if change.kind == "retype":
        return State(column.id, "listed" if same_type(column.type, change.to) else "retyped")
    return State(column.id, "changed" if change.kind == "values" else "gone")


class _Report(Findings):
    """Findings that start from datasets, columns or rows."""

    def read_ahead(self, dataset: DatasetInfo, columns: list[str], bounds: Bounds) -> None:
        """Let the public templates find what is reached in one query, not one a level."""
        namespace, name = dataset.name
        given = {"namespace": namespace, "dataset": name, "limit": bounds.cap}
        reached = [] if columns else self._view.reached("dataset_impact", **given)
        for column in columns:
            reached += self._view.reached("column_impact", column=column, **given)
        self.rules.preload(reached)

    def add_starts(self, starts: list[State], bounds: Bounds) -> None:
        nodes.preload(self._view, (each.node for each in starts))
        self.start = {key: nodes.node(self._view, key, 0) for key, _ in starts}
        self.follow({each: [each.node] for each in starts}, bounds)

    def add_rows(self, dataset: DatasetInfo, columns: list[str], question: ImpactQuestion) -> None:
        view, rows, bounds = self._view, RowReader(self._view), question.bounds
        version = question.version
        state = rows.state(dataset.id)
        if version:
            state = rows.state_at(find_version(rows, dataset, version))
        starts = find_rows(rows, dataset, state, question.rows, bounds.cap or LATEST)
        cells = [Cell(row, column) for row in starts for column in columns or [None]]
        tracer = RowTrace(rows, down=True, indirect=True, origins=True)
        found = tracer.trace(
            cells, bounds, None if question.rows.key is None or version else starts[0].key
        )
        self.gaps, self.truncated = found.gaps, found.truncated
        self.start = {key: node for key, node in found.nodes.items() if node["depth"] == 0}
        paths = {key: [key] for key in self.start}
        for edge in found.edges:  # they are in the order of the walk
            source, node = edge["source"], found.nodes[edge["target"]]
            if node["id"] in paths:
                continue
            if node["type"] == "rowset":
                paths[node["id"]] = paths[source]
                continue
            path = paths[node["id"]] = [*paths[source], node["id"]]
            load = rows.loads[node["id"].partition(":")[0]]
            owner, origin = view.datasets[rows.dataset(load)], found.nodes[path[-2]]["name"]
            if not node.get("current"):
                why = f"It came from {origin}, but a later load has superseded it."
                self.add(node, "safe", why, path, owner.owners)
                continue
            self.add(node, "changes", f"It comes from {origin}.", path, owner.owners)
            self.add_named(owner.id, "changes", f"It holds {node['name']}.", path)
            self.add_named(job_id(load.job), "changes", f"It loaded {node['name']}.", path)
        unsure: dict[State, list[str]] = {}
        for row, edge in tracer.ends.untracked:
            why = f"It reads {nodes.label(view, edge.source)}, and which rows is not known."
            self.add_named(edge.job_id, "unknown", why, paths[row], further=1)
            self.add_named(edge.target, "unknown", why, paths[row], further=1)
            unsure.setdefault(State(edge.target, "unknown"), [*paths[row], edge.target])
        self.follow(unsure, bounds)
