"""Does every row that a load read go somewhere, and does every pointer hold?"""

from collections.abc import Iterator
from dataclasses import dataclass

from ...loaders.records import Name
from ..store.facts.standing import LATEST
from ..store.ids import job_id
from ..store.rows.loads import Load, Read, State
from ..store.rows.reading import RowReader
from ..store.view.reader import View
from .lookup import Scope, find_dataset
from .shapes import Audit, Dangling, Disagreement, Reconciliation, RowPlace


def audit(view: View, dataset: str | None, scope: Scope, limit: int | None) -> Audit:
    """Audit the loads whose rows are current: a hole that a reload has mended is none."""
    if dataset is None:
        found = view.datasets(view.tx.values("rows/datasets")).values()
        datasets = sorted((each for each in found if scope.admits(each.name)), key=lambda d: d.name)
    else:
        datasets = [find_dataset(view, dataset, scope)]
    auditor = _Auditor(RowReader(view), LATEST if limit is None else limit)
    for each in datasets:
        for batch in auditor.rows.state(each.id).batches:
            auditor.add(batch)
    return auditor.result()


@dataclass
class _Tally:
    rows: int
    used: int
    discarded: int
    unexplained: list[RowPlace]


class _Auditor:
    def __init__(self, rows: RowReader, limit: int) -> None:
        self.rows = rows
        self._view = rows.view
        self._limit = limit
        self._loads: list[Reconciliation] = []
        self._pointing: dict[str, Load] = {}  # every load whose pointers are under audit
        self._disagreements: list[Disagreement] = []
        self._disagreement_count = 0
        self._tallies: dict[object, _Tally] = {}
        self._outputs: dict[Name, tuple[list[str], list[str]]] = {}

    def add(self, batch: Load) -> None:
        rows, names = self.rows, self._view.names
        dataset, attached = rows.dataset(batch), rows.attached[batch.id]
        self._pointing |= {load.id: load for load in (batch, *attached)}
        reads = [(batch, read) for read in batch.reads] + [
            (link, read)
            for link in sorted(attached, key=lambda load: load.ingest)
            for read in link.reads
            if read.into and names.dataset(read.into) == dataset
        ]
        relative = any(read.role == "from" for _, read in reads)
        inputs: dict[object, tuple[Load, Read]] = {}
        for load, read in sorted(reads, key=lambda each: each[1].role == "lookup"):
            if read.role == "origin" and relative:
                self._check_origins(batch, read)
            else:
                inputs.setdefault(
                    (load.job, names.dataset(read.dataset), read.ingest), (load, read)
                )
        self._loads += [self._reconcile(batch, load, read) for load, read in inputs.values()]

    def _reconcile(self, batch: Load, load: Load, read: Read) -> Reconciliation:
        source = self._view.names.dataset(read.dataset)
        state = self.rows.state(source, read.ingest)
        tallies = [self._tally(load.job, state, each, read) for each in state.batches]
        rows_in, used = sum(each.rows for each in tallies), sum(each.used for each in tallies)
        discarded = sum(each.discarded for each in tallies)
        lookup, rest = read.role == "lookup", rows_in - used - discarded
        namespace, dataset = self._view.datasets[self.rows.dataset(batch)].name
        examples = [row for each in tallies for row in each.unexplained if not lookup]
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

    def _tally(self, job: Name, state: State, batch: Load, read: Read) -> _Tally:
        """A row is used if any current output of the job points at it.

        So a job may split its input between datasets, or take it in several appends.
        """
        upserts, absolute = state.upserts_after(batch), read.role == "origin"
        key = job, batch.id, tuple(upserts), absolute
        if key not in self._tallies:
            # An absolute pointer skips jobs, and any of them may have dropped the row.
            discards = [
                load
                for load in self.rows.attached[batch.id]
                if load.kind == "discard" and (absolute or load.job == job)
            ]
            self._pointing |= {load.id: load for load in discards}
            batches, links = self._output(job)
            found = self._view.tx.run(
                "audit/tally",
                batch=batch.id,
                upserts=upserts,
                batches=batches,
                links=links,
                discards=[load.id for load in discards],
                limit=self._limit,
            )
            fates = {each["fate"]: each for each in found}
            counts = {fate: each["rows"] for fate, each in fates.items()}
            places = fates["unexplained"]["first"] if "unexplained" in fates else []
            self._tallies[key] = _Tally(
                sum(counts.values()),
                counts.get("used", 0),
                counts.get("discarded", 0),
                [self._place(batch, key, line) for key, line in places],
            )
        return self._tallies[key]

    def _output(self, job: Name) -> tuple[list[str], list[str]]:
        """A job's current batches, and the links that it made or that lead from them."""
        if job not in self._outputs:
            written = [use.node for use in self._view.uses[job_id(job)] if use.access == "write"]
            batches = {b.id: b for each in written for b in self.rows.state(each).batches}
            links = {
                load.id
                for key, loads in self.rows.attached(batches).items()
                for load in loads
                if load.kind == "link" and job in (load.job, batches[key].job)
            }
            self._outputs[job] = [b.id for b in batches.values() if b.job == job], sorted(links)
        return self._outputs[job]

    def _check_origins(self, batch: Load, read: Read) -> None:
        versions, _ = self.rows.versions(self._view.names.dataset(read.dataset), 2**31 - 1)
        numbers = {load.id: load.version for load in versions}
        found = self._view.tx.run(
            "audit/disagreements",
            batch=batch.id,
            origins=list(numbers),
            at=self._view.at,
            limit=min(self._limit, 2**31 - 1),
        )[0]
        self._disagreement_count += found["count"]
        for key, line, pointer, reached in found["first"]:
            self._disagreements.append(
                {
                    **self._place(batch, key, line),
                    "origin": self._name(read.dataset),
                    "pointer": pointer,
                    "walk_reaches": [
                        other
                        if numbers[of] == read.version or other != pointer
                        else f"{other} of version {numbers[of]}"
                        for other, of in reached
                    ],
                }
            )

    def _dangling(self, load: Load) -> Iterator[Dangling]:
        for each in self._view.tx.run("audit/dangling", load=load.id, limit=self._limit):
            holder = self.rows.loads[each["batch"]] if each["batch"] else None
            yield {
                "dataset": self._name(holder.dataset) if holder else each["dataset"],
                "key": each["row"],
                "file": load.file,
                "line": each["line"],
                "points_to": each["dataset"],
                "pointer": each["key"],
            }

    def _name(self, dataset: Name | None) -> str:
        return self._view.names.spellings(dataset)[0].name if dataset else ""

    def _place(self, batch: Load, key: str, line: int) -> RowPlace:
        return {"dataset": self._name(batch.dataset), "key": key, "file": batch.file, "line": line}

    def result(self) -> Audit:
        broken = sorted((e for e in self._pointing.values() if e.dangling), key=lambda e: e.ingest)
        dangling = [each for load in broken for each in self._dangling(load)][: self._limit]
        dangling_count = sum(load.dangling for load in broken)
        disagreements = self._disagreements[: self._limit]
        unexplained = sum(each["unexplained"] for each in self._loads)
        holes = unexplained + dangling_count + self._disagreement_count
        shown = sum(len(each["examples"]) for each in self._loads)
        return {
            "ok": not holes,
            "loads": self._loads,
            "dangling": dangling,
            "dangling_count": dangling_count,
            "disagreements": disagreements,
            "disagreement_count": self._disagreement_count,
            "truncated": shown + len(dangling) + len(disagreements) < holes,
        }
