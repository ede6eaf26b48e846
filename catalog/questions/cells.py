"""Narrowing a step between two rows to the columns that it involves."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from ...loaders.records import Run, digest
from ..store.facts.standing import only
from ..store.ids import column_id, dataset_of, is_column, job_id, run_key
from ..store.rows import flows
from ..store.rows.keys import RowRef
from ..store.rows.loads import Load
from ..store.rows.reading import RowEdge, RowReader
from ..store.view.model import Edge
from ..store.view.reader import View, view_of_run
from .shapes import Value


class Cell(NamedTuple):
    row: RowRef
    column: str | None  # None: the whole row

    @property
    def id(self) -> str:
        return self.row.id if self.column is None else f"{self.row.id}:{digest(self.column)[:12]}"


class Narrowed(NamedTuple):
    column: str | None  # None: the whole row, which is counted, or else no more is known
    exact: bool
    indirect: bool = False
    subtype: str | None = None
    expression: str | None = None
    guess: Edge | None = None  # the column edge, if it is inferred


class Link(NamedTuple):
    rows: RowEdge
    columns: Narrowed | None


class CellSteps:
    """Uses the column lineage that the rows' own run recorded, else what stood at their load.

    Rows that were loaded before any was declared take the lineage of the question's time.
    """

    def __init__(self, rows: RowReader, *, down: bool, indirect: bool) -> None:
        self._rows = rows
        self._down = down
        self._indirect = indirect
        self._views: dict[tuple[str, str], View] = {}
        self._narrowed: dict[object, list[Narrowed]] = {}

    def view_for(self, load: Load, dataset: str) -> View:
        if (load.id, dataset) not in self._views:
            now = self._rows.view
            key = run_key(load.job, load.run)
            recorded = [
                f.at for f in only(Run, now.resolver.facts.about([key])[key]) if f.record.plan
            ]
            # A job that loads rows as it runs records its lineage only when it ends.
            at = min((each for each in recorded if each >= load.at), default=load.at)
            then = view_of_run(now, at)
            stated = then.resolver.datasets([dataset])[dataset].columns_at is not None
            holds = stated and not load.inferred and not _only_repaired(then, now, dataset)
            self._views[load.id, dataset] = then if holds else now
        return self._views[load.id, dataset]

    def column(self, view: View, dataset: str, name: str) -> str | None:
        """The id that a column had in that view, where its case may have been another."""
        if column_id(dataset, name) in view.columns([column_id(dataset, name)]):
            return column_id(dataset, name)
        columns = view.columns_of[dataset]
        return next((each.id for each in columns if each.name.casefold() == name.casefold()), None)

    def narrow(self, near: Load, column: str, step: RowEdge) -> list[Narrowed]:
        key = near.id, column, step.far.batch, step.load.id, step.via, step.flow
        if key not in self._narrowed:
            self._narrowed[key] = self._narrow(near, column, step)
        return self._narrowed[key]

    def _narrow(self, near: Load, column: str, step: RowEdge) -> list[Narrowed]:
        rows = self._rows
        if step.basis == "captured":
            return self._as_captured(column, step)
        here, there = rows.dataset(near), rows.dataset(rows.loads[step.far.batch])
        parent, child = (here, there) if self._down else (there, here)
        view = self.view_for(step.load, child)
        between = [e for e in view.edges_into[child] if e.source == parent and not e.indirect]
        if all(edge.opaque for edge in between):
            return [Narrowed(None, exact=False)]
        columns = view.resolver.datasets([child])[child].columns
        into = view.edges_into([child, *(each.id for each in columns)])
        edges = [e for each in into.values() for e in each if is_column(e.source)]
        edges = [edge for edge in edges if dataset_of(edge.source) == parent]
        guesses = [edge for edge in edges if edge.basis == "inferred"]  # they are of no run
        edges, exact = _of_the_same_run([e for e in edges if e.basis != "inferred"], step)
        edges += guesses
        own = self.column(view, here, column)
        found = []
        for edge in (each for each in edges if self._indirect or not each.indirect):
            targets = [edge.target] if is_column(edge.target) else [each.id for each in columns]
            for target in targets:
                if own == (edge.source if self._down else target):
                    far = view.columns[target if self._down else edge.source].name
                    how = edge.indirect, edge.subtype, edge.expression
                    guess = edge if edge.basis == "inferred" else None
                    found.append(Narrowed(far, exact and edge.exact, *how, guess))
        return found

    def _as_captured(self, column: str, step: RowEdge) -> list[Narrowed]:
        """A captured edge knows its own columns. A nested field goes with its holder."""
        if step.flow is None:  # a copy of the same row
            return [Narrowed(column, exact=True, subtype="identity")]
        link, own = flows.read(step.load.flows or "[]")[step.flow], column.casefold()
        fed = step.load.columns or dict.fromkeys(each.target for each in link if each.target)
        found = []
        for flow in (each for each in link if self._indirect or not each.influence):
            for to in [flow.target] if flow.target else fed if self._down else [column]:
                near, far = (flow.source or "", to) if self._down else (to, flow.source)
                is_whole = own == near.casefold()
                if is_whole or own.startswith(f"{near.casefold()}."):
                    subtype = flow.influence or (flow.subtype if far else "aggregation")
                    how = bool(flow.influence), subtype, flow.expression
                    found.append(Narrowed(far, flow.exact and is_whole, *how))
        return found


def _only_repaired(then: View, now: View, dataset: str) -> bool:
    """Whether lineage has been inferred for a dataset, and what is known of it is as it was."""
    before, after = (
        {(e.write, e.basis == "inferred") for e in view.resolver.datasets([dataset])[dataset].edges}
        for view in (then, now)
    )
    return before < after and all(is_inferred for _, is_inferred in after - before)


def _of_the_same_run(edges: list[Edge], step: RowEdge) -> tuple[list[Edge], bool]:
    """The edges of the job that loaded the rows, and of the same read. Else all, inexactly."""
    load = step.load
    same_job = [edge for edge in edges if edge.job_id == job_id(load.job)]
    one_job = len({edge.job_id for edge in edges}) == 1
    exact = bool(same_job) or (one_job and not load.job_given)
    edges = same_job or edges
    if same_run := [edge for edge in edges if edge.run == step.run]:
        edges = same_run
    elif load.run_given and any(edge.run for edge in edges):
        exact = False
    if same_read := [edge for edge in edges if step.via and edge.via == step.via]:
        return same_read, exact
    return edges, exact and step.via is None and len({edge.via for edge in edges}) <= 1


def value_of(column: str, values: Mapping[str, Value]) -> dict[str, Value]:
    """A cell's part of a row's values. A nested field is inside its holder's JSON."""
    folded = column.casefold()
    for name in sorted(values, key=len, reverse=True):
        if folded == name.casefold():
            return {column: values[name]}
        if folded.startswith(name.casefold() + "."):
            try:
                value = json.loads(str(values[name]))
                for part in column[len(name) + 1 :].split("."):
                    value = value[part]
            except (ValueError, LookupError, TypeError):
                return {}
            return {column: json.dumps(value) if isinstance(value, dict | list) else value}
    return {}
