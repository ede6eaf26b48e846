"""Does every row that a load read go somewhere, and does every pointer hold?"""

from collections import defaultdict

from ...loaders.records import Name
from ..store.ids import job_id
from ..store.rows import auditing
from ..store.rows.loads import Load, Read, State
from ..store.rows.reading import RowReader
from ..store.view.reader import View
from .breaks import breaks
from .lookup import Scope, find_dataset
from .shapes import Audit, Break, Dangling, Disagreement, Reconciliation, RowPlace, Unchecked

_ALL = 2**31 - 1


def audit(view: View, dataset: str | None, scope: Scope, limit: int | None) -> Audit:
    """Audit the loads whose rows are current: a hole that a reload has mended is none."""
    rows = RowReader(view)
    if dataset is None:
        found = view.datasets(rows.datasets()).values()
        datasets = sorted((each for each in found if scope.admits(each.name)), key=lambda d: d.name)
    else:
        datasets = [find_dataset(view, dataset, scope)]
    auditor = _Auditor(rows, _ALL if limit is None else limit)
    for each in datasets:
        for batch in rows.state(each.id).batches:
            auditor.add(batch)
    only = None if dataset is None else datasets[0]
    return auditor.result(*breaks(rows, only, scope, _ALL if limit is None else limit))


class _Auditor:
    def __init__(self, rows: RowReader, limit: int) -> None:
        self.rows = rows
        self._view = rows.view
        self._limit = limit
        self._loads: list[Reconciliation] = []
        self._pointing: dict[str, Load] = {}  # every load whose pointers are under audit
        self._disagreements: list[Disagreement] = []
        self._disagreement_count = 0
        self._read: dict[str, set[str]] = defaultdict(set)  # what each dataset points into
        self._upserts: dict[str, list[str]] = {}  # what can mend each batch's rows
        self._tallies: dict[object, auditing.Tally] = {}
        self._outputs: dict[Name, tuple[list[str], list[str]]] = {}

    def add(self, batch: Load) -> None:
        rows, names = self.rows, self._view.names
        dataset = rows.dataset(batch)
        # An inferred link promises nothing of other rows, so it neither makes a hole nor mends one.
        attached = [load for load in rows.attached[batch.id] if not load.inferred]
        self._pointing |= {load.id: load for load in (batch, *attached) if self._stands(load)}
        if upserts := rows.state(dataset).upserts_after(batch):
            self._upserts[batch.id] = upserts
        reads = [(batch, read) for read in batch.reads] + [
            (link, read)
            for link in sorted(attached, key=lambda load: load.ingest)
            for read in link.reads
            if read.into and names.dataset(read.into) == dataset
        ]
        self._read[dataset] |= {names.dataset(read.dataset) for _, read in reads}
        if batch.captured:  # it has said what it did not follow, and views have no rows
            self._read[dataset] |= {edge.source for edge in self._view.edges_into[dataset]}
            reads = [each for each in reads if names.dataset(each[1].dataset) != dataset]
        relative = any(read.role == "from" for _, read in reads)
        inputs: dict[object, tuple[Load, Read]] = {}
        for load, read in sorted(reads, key=lambda each: each[1].role == "lookup"):
            if read.role == "origin" and relative:
                self._check_origins(batch, read)
            else:
                inputs.setdefault((load.job, names.dataset(read.dataset), read.batch), (load, read))
        self._loads += [self._reconcile(batch, load, read) for load, read in inputs.values()]

    def _stands(self, load: Load) -> bool:
        return load.toward is None or self.rows.is_current(load.toward)

    def _reconcile(self, batch: Load, load: Load, read: Read) -> Reconciliation:
        source = self._view.names.dataset(read.dataset)
        version = self.rows.loads.get(read.batch)
        state = self.rows.state_at(version) if version else self.rows.state(source, load.ingest)
        tallies = [self._tally(load.job, state, each, read) for each in state.batches]
        rows_in, used = sum(each.rows for each in tallies), sum(each.used for each in tallies)
        discarded = sum(each.discarded for each in tallies)
        lookup, rest = read.role == "lookup", rows_in - used - discarded
        namespace, dataset = self._view.datasets[self.rows.dataset(batch)].name
        examples = [
            self._place(parent, *place)
            for parent, each in zip(state.batches, tallies, strict=True)
            for place in (() if lookup else each.unexplained)
        ]
        return {
            "namespace": namespace,
            "dataset": dataset,
            "version": batch.version or 0,
            "job": load.job.name,
            "run": load.run,
            "source": self._name(read.dataset),
            "source_version": read.version,
            "lookup": lookup,
            "rows_in": rows_in,
            "used": used,
            "discarded": discarded,
            "unexplained": 0 if lookup else rest,
            "unused": rest if lookup else 0,
            "examples": examples[: self._limit],
        }

    def _tally(self, job: Name, state: State, batch: Load, read: Read) -> auditing.Tally:
        """A row is used if any current output of the job points at it.

        So a job may split its input between datasets, or take it in several appends.
        """
        upserts, absolute = state.upserts_after(batch), read.role == "origin"
        key = job, batch.id, tuple(upserts), absolute, batch.id == read.batch
        if key not in self._tallies:
            batches, links = self._output(job)
            batches = [*batches, *self._earlier_output(job, batch, read)]
            # An absolute pointer skips jobs, and any of them may have dropped the row.
            discards = [
                load
                for load in self.rows.attached[batch.id]
                if load.kind == "discard"
                and (absolute or load.job == job)
                and (self._stands(load) or load.toward in batches)
            ]
            self._pointing |= {load.id: load for load in discards if self._stands(load)}
            # A traced run's row sets and discards belong to its batches.
            explaining = batches, [*links, *batches], [*(load.id for load in discards), *batches]
            self._tallies[key] = auditing.tally(self.rows, batch, upserts, *explaining, self._limit)
        return self._tallies[key]

    def _earlier_output(self, job: Name, batch: Load, read: Read) -> list[str]:
        """The job's replaced batches that took in an earlier append, and that still lead on.

        That is a staging table, truncated each night, between a growing source and its target.
        """
        touching = [] if batch.id == read.batch else self.rows.touching(batch.id)
        return [
            load.id
            for load in touching
            if load.job == job
            and all(each.batch != read.batch for each in load.reads)
            and self.rows.leads_on(load.id)
        ]

    def _output(self, job: Name) -> tuple[list[str], list[str]]:
        """A job's current batches, and the links that it made or that lead from them."""
        if job not in self._outputs:
            written = [use.node for use in self._view.uses[job_id(job)] if use.access == "write"]
            batches = {b.id: b for each in written for b in self.rows.state(each).batches}
            links = {
                load.id
                for key, loads in self.rows.attached(batches).items()
                for load in loads
                if load.kind == "link" and not load.inferred and job in (load.job, batches[key].job)
            }
            self._outputs[job] = [b.id for b in batches.values() if b.job == job], sorted(links)
        return self._outputs[job]

    def _check_origins(self, batch: Load, read: Read) -> None:
        versions, _ = self.rows.versions(self._view.names.dataset(read.dataset), _ALL)
        numbers = {load.id: load.version for load in versions}
        upserts = self._upserts.get(batch.id, [])
        count, first = auditing.disagreements(self.rows, batch, upserts, list(numbers), self._limit)
        self._disagreement_count += count
        for key, line, pointer, reached in first:
            others = [
                other if numbers[of] == read.version else f"{other} of version {numbers[of]}"
                for other, of in reached
            ]
            place, origin = self._place(batch, key, line), self._name(read.dataset)
            self._disagreements.append(
                {**place, "origin": origin, "pointer": pointer, "walk_reaches": others}
            )

    def _dangling(self) -> tuple[int, list[Dangling]]:
        total, found = 0, []
        for load in sorted(self._pointing.values(), key=lambda load: load.ingest):
            count, first = auditing.dangling(self.rows, load, self._upserts, self._limit)
            total += count
            for dataset, pointer, line, batch, key in first:
                holder = self._name(self.rows.loads[batch].dataset) if batch else dataset
                place = {"dataset": holder, "key": key, "file": load.file, "line": line}
                found.append({**place, "points_to": dataset, "pointer": pointer})
        return total, found[: self._limit]

    def _name(self, dataset: Name | None) -> str:
        return self._view.names.spellings(dataset)[0].name if dataset else ""

    def _place(self, batch: Load, key: str, line: int) -> RowPlace:
        return {"dataset": self._name(batch.dataset), "key": key, "file": batch.file, "line": line}

    def _unchecked(self) -> list[Unchecked]:
        view = self._view
        return [
            {
                "namespace": view.datasets[dataset].name.namespace,
                "dataset": view.datasets[dataset].name.name,
                "job": edge.job,
                "source": view.datasets[edge.source].name.name,
            }
            for dataset, read in self._read.items()
            for edge in view.edges_into[dataset]
            if not edge.indirect and edge.source not in read and edge.basis != "inferred"
        ]

    def result(self, notes: list[Break], note_count: int) -> Audit:
        dangling_count, dangling = self._dangling()
        disagreements = self._disagreements[: self._limit]
        unexplained = sum(each["unexplained"] for each in self._loads)
        holes = unexplained + dangling_count + self._disagreement_count
        shown = sum(len(each["examples"]) for each in self._loads)
        return {
            "ok": not holes,
            "loads": self._loads,
            "unchecked": self._unchecked(),
            "dangling": dangling,
            "dangling_count": dangling_count,
            "disagreements": disagreements,
            "disagreement_count": self._disagreement_count,
            "breaks": notes,
            "break_count": note_count,
            "truncated": shown + len(dangling) + len(disagreements) < holes,
        }
