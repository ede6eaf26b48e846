"""A pipeline's run as records for the catalog: its plan, its column edges and its rows."""

from collections.abc import Hashable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace

import numpy as np

from .. import records
from ..errors import InputError
from ..formats.rows import RowFile
from ..formats.tables import ReadOptions, open_table
from ..records import Name
from ..traced import INTERMEDIATE, RowLineage, RowSet, TracedRun, TracedTable
from .columns import feeding_columns, grouping_columns, named_columns
from .frames import data
from .graph import Port, Table
from .lineage import PipelineRun
from .links import Links
from .pipeline import Pipeline
from .planning import Hop, Layout


class Export:
    def __init__(self, pipeline: Pipeline, job: Name) -> None:
        self._pipeline = pipeline
        self._job = job

    def dataset(self, table: Table) -> Name:
        """A result that is kept but has no name is called after its job and its function."""
        return Name(self._job.namespace, table._name or f"{self._job.name}:{table._label}")

    def plan(self, layout: Layout, columns: Mapping[Table, list[Hashable]]) -> records.Plan:
        """A table that a failed run did not reach has no `columns`, and so no fields."""
        fields: list[records.Field] = []
        ids: dict[Table, tuple[int, ...]] = {}

        def produced(table: Table) -> tuple[int, ...]:
            first = len(fields)
            names = enumerate(columns.get(table, ()), first)
            fields.extend(records.Field(number, str(name)) for number, name in names)
            ids[table] = tuple(range(first, len(fields)))
            return ids[table]

        operations = [
            records.Operation(f"read {each._name}", "read", (), produced(each), self.dataset(each))
            for each in self._pipeline._sources
        ]
        places = {}
        for call in layout.calls:
            places[call] = len(operations)
            own = (
                step.properties.best for port, step in layout.singles.items() if port.call is call
            )
            operations.append(
                records.Operation(
                    call.name,
                    "transform",
                    tuple(dict.fromkeys(each for _, table in call.inputs for each in ids[table])),
                    tuple(each for _, t in sorted(call.outputs.items()) for each in produced(t)),
                    description=(call.function.__doc__ or "").strip().partition("\n")[0] or None,
                    traced_as=tuple(own),
                )
            )
        operations += [
            records.Operation(f"write {name}", "write", ids[table], (), self.dataset(table))
            for name, table in self._pipeline._graph.named.items()
            if table._call
        ]
        steps = (
            records.Step(
                step.properties.best,
                tuple(places[port.call] for port in step.parts),
                step.parts[0].input_name,
                self.dataset(hop.target).name if step is hop.steps[-1] else None,
            )
            for hop in layout.hops
            for step in hop.steps
        )
        return records.Plan(tuple(operations), tuple(fields), tuple(steps))

    def traced(self, run: PipelineRun, about: records.Run, opened: ExitStack) -> TracedRun:
        """The tables can be read for as long as `opened` is."""
        layout, results = run._layout, run._results
        ports = [*layout.hops, *layout.influences]
        order = [*self._pipeline._sources, *(t for c in layout.calls for t in c.outputs.values())]
        ends = {table for each in ports for table in (each.source, each.target)}
        tables = {table: self._table(table, run, opened) for table in order if table in ends}
        headers = {
            table: dict(zip(results.columns[table], each.file.table.headers, strict=True))
            for table, each in tables.items()
        }
        self._add_rows(run, tables)
        writes = [self._write(run, table, headers) for table in tables if table._call]
        plan = self.plan(layout, results.columns)
        reads = [self.dataset(table) for table in tables if not table._call]
        job = records.Job(
            self._job,
            "pipeline",
            self._pipeline._description,
            self._pipeline._owners,
            accesses=(
                *(records.Access(each, "read") for each in reads),
                *(records.Access(each.dataset, "write") for each in writes),
            ),
            uses=tuple(
                dict.fromkeys(
                    records.ColumnName(edge.source, edge.column)
                    for write in writes
                    for edge in write.edges or ()
                    if edge.exact and edge.named and edge.column
                )
            ),
            plan=plan.id,
        )
        datasets = [
            records.Dataset(
                each.dataset,
                each.file.table.columns,
                "complete",
                headers=True,
                owners=self._pipeline._owners if table._call else (),
                tags=() if table._name else (INTERMEDIATE,),
            )
            for table, each in tables.items()
        ]
        found = [*datasets, *writes, plan, job, replace(about, plan=plan.id)]
        return TracedRun(found, list(tables.values()))

    def _table(self, table: Table, run: PipelineRun, opened: ExitStack) -> TracedTable:
        frame, name = data(run._results.frames[table]), self.dataset(table)
        try:
            rows = opened.enter_context(open_table(frame.reset_index(drop=True)))
        except InputError as error:
            raise InputError(f"The rows of {name.name} cannot be stored: {error}") from None
        rows.label = name.name
        key = [rows.headers[list(frame.columns).index(each)] for each in table._key]
        file = RowFile(rows, key=key, pointers=(), run_column=None, omit=(), keys_only=False)
        traced = TracedTable(name, file, [] if table._call else None)
        if table in self._pipeline._files:
            path, sheet = self._pipeline._files[table]
            rows.file, rows.sheet, traced.lines = path.name, sheet, [None] * len(frame)
            # pandas tells no line numbers. If our reader finds as many rows, they are the same.
            with suppress(InputError), open_table(path, ReadOptions(sheet=sheet)) as own:
                lines = own.lines()
                if len(lines) == len(frame):
                    traced.lines, rows.sheet = lines, own.sheet
        return traced

    def _add_rows(self, run: PipelineRun, tables: dict[Table, TracedTable]) -> None:
        layout, position = run._layout, 1
        readers: dict[Table, list[tuple[Hop, RowLineage]]] = {}
        used: dict[Table, list[np.ndarray]] = {}
        for hop in layout.hops:
            links = run._hops.whole(hop)
            steps = tuple(range(position, position + len(hop.steps)))
            position += len(hop.steps)
            lineage = RowLineage(self.dataset(hop.source), _via(hop.ports[0]), steps)
            _fill(lineage, links, as_sets=hop.steps[0].properties.best == "black_box")
            _lineage(tables[hop.target]).append(lineage)
            readers.setdefault(hop.source, []).append((hop, lineage))
            used.setdefault(hop.source, []).append(links.inputs)
        for port in layout.influences:
            lineage = RowLineage(self.dataset(port.source), influences=True)
            _lineage(tables[port.target]).append(lineage)
        for table, hops in readers.items():
            unused = np.setdiff1d(
                np.arange(len(run._results.frames[table])), np.concatenate(used[table])
            )
            first = hops[0][1]
            first.dropped = unused.tolist()
            first.reason = f"dropped by {' or '.join(_droppers(layout, [hop for hop, _ in hops]))}"

    def _write(
        self, run: PipelineRun, table: Table, headers: Mapping[Table, Mapping[Hashable, str]]
    ) -> records.Write:
        layout, edges = run._layout, []
        hops = [hop for hop in layout.hops if hop.target is table]
        influences = [port for port in layout.influences if port.target is table]
        for hop, found in zip(hops, feeding_columns(run, hops), strict=True):
            parent, via, theirs = self.dataset(hop.source), _via(hop.ports[0]), headers[hop.source]
            own = [layout.singles[port].properties for port in hop.ports]
            grouping = any(each.groups_rows for each in own)
            named = named_columns(hop.ports, run._results.columns)
            computed = "aggregation" if grouping else "transformation"
            for name, each in found.items():
                edge = records.ColumnEdge(
                    parent, None, headers[table][name], via=via, exact=each.exact
                )
                edge = replace(edge, subtype="identity" if each.same else computed)
                edges += [
                    replace(edge, column=theirs[c], named=c in named)
                    for c in sorted(each.columns, key=str)
                ]
            whole = records.ColumnEdge(parent, None, None, "group_by", via=via, exact=False)
            if grouping and (keys := grouping_columns(hop.ports, layout, run._results.columns)):
                edges += [replace(whole, column=theirs[name], exact=True) for name in keys]
            elif grouping:
                edges.append(whole)
            # Which columns a function tests is not declared, so it may be any.
            if not hop.ports[0].alone or not all(each.complete for each in own):
                joins = not (hop.ports[0].alone or own[0].filter)
                edges.append(replace(whole, influence="join" if joins else "filter"))
        for port in influences:
            parent = self.dataset(port.source)
            edges.append(
                records.ColumnEdge(parent, None, None, port.declared.indirect, exact=False)
            )
        inputs = tuple(sorted({self.dataset(each.source) for each in (*hops, *influences)}))
        fed = {edge.target for edge in edges}
        generated = tuple(name for name in headers[table].values() if name not in fed)
        return records.Write(
            self._job,
            self.dataset(table),
            "declared",
            "overwrite",
            inputs,
            edges=tuple(edges),
            generated=generated,
        )


def _lineage(table: TracedTable) -> list[RowLineage]:
    assert table.lineage is not None
    return table.lineage


def _via(port: Port) -> str | None:
    """Which read it is, where one table is given to a function twice."""
    twice = sum(table is port.source for _, table in port.call.inputs) > 1
    return port.input_name if twice else None


def _droppers(layout: Layout, hops: list[Hop]) -> list[str]:
    ports = [port for hop in hops for port in hop.ports]
    lossy = [port for port in ports if not layout.singles[port].properties.complete]
    return list(dict.fromkeys(port.call.name for port in lossy or ports))


def _fill(lineage: RowLineage, links: Links, *, as_sets: bool) -> None:
    """A group with several rows on both sides is a row set, and any other is plain edges."""
    outputs = np.unique(np.column_stack([links.output_groups, links.outputs]), axis=0)
    inputs = np.unique(np.column_stack([links.input_groups, links.inputs]), axis=0)
    count = max(outputs[:, 0].max(initial=-1), inputs[:, 0].max(initial=-1)) + 1
    rows, parents = (np.bincount(each[:, 0], minlength=count) for each in (outputs, inputs))
    first_row, first_parent = np.cumsum(rows) - rows, np.cumsum(parents) - parents
    exact = ~np.isin(np.arange(count), links.inexact)
    is_set = (rows > 0) & (parents > 0) & (as_sets | ((rows > 1) & (parents > 1)))
    for group in np.flatnonzero(is_set):
        own = outputs[first_row[group] : first_row[group] + rows[group], 1]
        theirs = inputs[first_parent[group] : first_parent[group] + parents[group], 1]
        lineage.sets.append(RowSet(own.tolist(), theirs.tolist(), bool(exact[group])))
    for exactness in (True, False):
        plain = ~is_set & (exact == exactness)
        fanning_in = inputs[(plain & (rows == 1))[inputs[:, 0]]]
        fanning_out = outputs[(plain & (rows > 1) & (parents == 1))[outputs[:, 0]]]
        children = [outputs[first_row[fanning_in[:, 0]], 1], fanning_out[:, 1]]
        sources = [fanning_in[:, 1], inputs[first_parent[fanning_out[:, 0]], 1]]
        lineage.edges[exactness] = (
            np.concatenate(children).tolist(),
            np.concatenate(sources).tolist(),
        )
