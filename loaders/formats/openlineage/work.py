"""What a job did to its datasets, as records that are the same for every run that does the same."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import orjson

from ...naming import split_partition, undated
from ...records import (
    Access,
    ColumnEdge,
    ColumnName,
    Dataset,
    Gap,
    Job,
    Name,
    Record,
    Write,
    WriteMode,
)
from . import models
from .columns import Lineage, Spellings, from_column_facet, from_lineage_facet
from .describing import describe_dataset, describe_job, symlinks
from .envelope import Json
from .merging import Merged

_READ_OF_JOBS = ("documentation", "ownership", "tags", "jobType", "lineage")
_READ_OF_DATASETS = (
    *("schema", "documentation", "ownership", "tags", "symlinks"),
    *("lifecycleStateChange", "columnLineage", "lineage"),
)
_REPLACING = ("OVERWRITE", "CREATE", "TRUNCATE", "RENAME")
_ONE_JOB_A_WRITE = ("AIRFLOW", "DBT")  # their sibling runs are different work
_IN_PART = "in part"  # beside a table's facets: only some of its partitions are meant
_LARGEST_CACHED = 2**18


@dataclass
class Work:
    streaming: bool = False
    reads: list[Name] = field(default_factory=list)
    writes: dict[Name, WriteMode | None] = field(default_factory=dict)  # those that put data there
    replaces_parts: set[Name] = field(default_factory=set)  # it overwrites just what it names
    begun: list[Record] = field(default_factory=list)  # what holds once it has started
    done: list[Record] = field(default_factory=list)  # and once it has succeeded


def work_of(merged: Merged, job: Name, parent: Name | None) -> Work:
    """The result is shared between runs, and is not to be changed."""
    failed = models.ExtractionError.among(merged.run_facets, [])
    said = {
        "job": [*job, {k: v for k, v in merged.job_facets.items() if k in _READ_OF_JOBS}],
        "is_job": merged.job is not None,
        "parent": parent and list(parent),
        "misread": bool(failed and (failed.failedTasks or failed.errors)),
        "inputs": _by_table(merged.inputs),
        "outputs": _by_table(merged.outputs),
    }
    text = orjson.dumps(said, option=orjson.OPT_SORT_KEYS)
    return _cached_work(text) if len(text) < _LARGEST_CACHED else _Reading(said).work


@lru_cache(512)
def _cached_work(text: bytes) -> Work:
    return _Reading(orjson.loads(text)).work


def _by_table(datasets: dict[Name, Json]) -> list[tuple[str, str, Json]]:
    tables: dict[Name, Json] = {}
    for given, facets in sorted(datasets.items()):
        name, partition = split_partition(given)
        known = tables.setdefault(name, {})
        known.update({key: facets[key] for key in _READ_OF_DATASETS if key in facets})
        subset = facets.get("subset")
        if partition or (isinstance(subset, dict) and subset.get("outputCondition")):
            known[_IN_PART] = True
    return [(name.namespace, name.name, facets) for name, facets in tables.items()]


class _Reading:
    def __init__(self, said: Json) -> None:
        *name, facets = said["job"]
        self._job = Name(*name)
        self._inputs: dict[Name, Json] = {Name(*key): each for *key, each in said["inputs"]}
        self._outputs: dict[Name, Json] = {Name(*key): each for *key, each in said["outputs"]}
        self._gaps: list[Gap] = []
        kind = models.JobType.among(facets, self._gaps) or models.JobType()
        is_family = said["parent"] and kind.integration.upper() not in _ONE_JOB_A_WRITE
        self._family = Name(*said["parent"]) if is_family else None
        self._is_spark = kind.integration.upper() == "SPARK"  # it always reports an overwrite
        if said["misread"]:
            message = f"{self._job.name} reported that it could not extract all of its lineage."
            self._gaps.append(Gap("extraction_error", message))
        self.work = Work(kind.processingType.upper() in ("STREAMING", "SERVICE"))
        self._describe()
        self._explicit = models.JobLineage.among(facets, self._gaps)
        self._add_lineage()
        if said["is_job"]:
            self.work.begun.append(describe_job(self._job, facets))

    def _describe(self) -> None:
        read = [describe_dataset(name, each, "adds") for name, each in self._inputs.items()]
        if not self._outputs:  # Spark finds a text file's schema by reading it as one column
            read = [Dataset(each.dataset) if _is_lines(each) else each for each in read]
        self._written = {
            name: describe_dataset(name, each, "adds" if _IN_PART in each else "complete")
            for name, each in self._outputs.items()
        }
        columns = {each.dataset: each.columns for each in read}
        columns |= {n: e.columns or columns.get(n, ()) for n, e in self._written.items()}
        self._names = Spellings(columns, set(self._inputs), self._job.namespace)
        self.work.begun += read
        for name, facets in (*self._inputs.items(), *self._outputs.items()):
            self.work.begun += symlinks(name, facets)

    def _add_lineage(self) -> None:
        work, entries = self.work, {}
        for entry in self._explicit.entries if self._explicit else ():
            if entry.type.upper() == "JOB":
                work.done += self._reader(entry)
            elif entry.name:
                entries[self._names.output(entry.namespace, entry.name)] = entry
        reads = set(self._inputs)
        for name in sorted({*self._outputs, *entries}):
            for write in self._writes(name, entries.get(name)):
                if write.outcome is None:
                    work.writes[name] = write.mode
                    reads.update(write.inputs)
                work.done.append(write)
        work.done += self._writers([e for e in work.done if isinstance(e, Write) and not e.outcome])
        dropped = {e.dataset for e in work.done if isinstance(e, Write) and e.outcome == "dropped"}
        work.done += (each for name, each in self._written.items() if name not in dropped)
        work.reads = sorted(reads)
        written = (each for each in work.done if isinstance(each, Write))
        if idle := self._inputs.keys() - {name for each in written for name in each.inputs}:
            accesses = tuple(Access(name, "read") for name in sorted(idle - dropped))
            work.done.append(Job(self._job, "reads", accesses=accesses))

    def _writes(self, name: Name, entry: models.DatasetLineage | None) -> Iterator[Write]:
        facets, gaps = self._outputs.get(name, {}), list(self._gaps)
        lifecycle = models.Lifecycle.among(facets, gaps)
        change = lifecycle.lifecycleStateChange.upper() if lifecycle else None
        write = Write(self._job, name, "reported")
        if change == "DROP":
            yield replace(write, outcome="dropped")
            return
        lineage = self._lineage(name, facets, entry, gaps)
        if change == "RENAME" and lifecycle and (old := lifecycle.previousIdentifier):
            before = split_partition(Name(old.namespace or name.namespace, old.name))[0]
            if before == name:
                return
            moved = ColumnEdge(before, None, None, subtype="identity")
            lineage = Lineage({before}, [moved])
            yield replace(write, dataset=before, outcome="dropped")
        if lineage.edges is None and not lineage.inputs - {name}:
            if change == "TRUNCATE" and _IN_PART not in facets:
                yield replace(write, outcome="emptied")
            if change in ("TRUNCATE", "ALTER", "RENAME"):
                return
        unexplained = self._unexplained(name, lineage)
        message = "{} fills {}.{}, and does not report from what. A catalog file can declare it."
        for column in unexplained:
            gaps.append(
                Gap(
                    "unreported_source",
                    message.format(self._job.name, name.name, column),
                    column=column,
                )
            )
        # A CREATE that reads nothing may be an IF NOT EXISTS, which leaves the data as it was.
        replaces = change in _REPLACING and (change != "CREATE" or lineage.inputs)
        mode = "overwrite" if replaces else "append" if self._is_spark else None
        if _IN_PART in facets:  # the other partitions keep their data, and so their lineage
            self.work.replaces_parts.update([name] if replaces else ())
            mode = "append"
        yield replace(
            write,
            mode=mode,
            inputs=tuple(sorted(lineage.inputs)),
            edges=None if lineage.edges is None else tuple(lineage.edges),
            generated=tuple(sorted(lineage.generated)),
            gaps=(*gaps, *lineage.gaps),
            unexplained=(*unexplained, *sorted(lineage.unexplained)),
            family=self._family,
        )

    def _lineage(
        self, name: Name, facets: Json, entry: models.DatasetLineage | None, gaps: list[Gap]
    ) -> Lineage:
        if stated := entry or models.DatasetLineage.among(facets, gaps):
            return from_lineage_facet(stated, name, self._job, self._names)
        facet = models.ColumnLineage.among(facets, gaps)
        lineage = from_column_facet(facet, name, self._names) if facet else Lineage()
        if any(models.is_deleted(facets, key) for key in ("columnLineage", "lineage")):
            lineage.edges = lineage.edges or []
        if self._explicit is None:
            lineage.inputs |= self._inputs.keys()
        return lineage

    def _unexplained(self, name: Name, lineage: Lineage) -> list[str]:
        """The columns of its schema that the lineage of its columns leaves out."""
        edges = lineage.edges
        if edges is None or not lineage.inputs or name not in self._written:
            return []
        if any(not (edge.column or edge.target or edge.influence) for edge in edges):
            return []
        told = {*(edge.target for edge in edges), *lineage.generated, *lineage.unexplained}
        holders = {column.parent for column in self._written[name].columns}
        left = []
        for column in self._written[name].columns:
            if column.name in told or (column.parent and column.parent in told):
                told.add(column.name)
            elif column.name not in holders:
                left.append(column.name)
        return left

    def _writers(self, writes: list[Write]) -> Iterator[Job]:
        """Each output has its own part, so runs that write different datasets all stand."""
        parts: dict[str, list[Write]] = {}
        for write in writes:
            parts.setdefault(undated("/".join(write.dataset)), []).append(write)
        for part, alike in parts.items():
            accesses = {Access(name, "read") for write in alike for name in write.inputs}
            accesses |= {Access(write.dataset, "write") for write in alike}
            edges = (edge for write in alike for edge in write.edges or ())
            used = {ColumnName(edge.source, edge.column) for edge in edges if edge.column}
            yield Job(self._job, part, accesses=tuple(sorted(accesses)), uses=tuple(sorted(used)))

    def _reader(self, entry: models.Entry) -> Iterator[Job]:
        job = Name(entry.namespace or self._job.namespace, entry.name or self._job.name)
        read = [
            (self._names.dataset(each.namespace, each.name), each.field)
            for each in entry.inputs or ()
            if each.type.upper() != "JOB" and each.name
        ]
        used = {ColumnName(name, self._names.column(name, each)) for name, each in read if each}
        accesses = tuple(sorted({Access(name, "read") for name, _ in read}))
        yield Job(job, f"says {'/'.join(self._job)}", accesses=accesses, uses=tuple(sorted(used)))


def _is_lines(dataset: Dataset) -> bool:
    return [(each.name, each.type) for each in dataset.columns] == [("value", "string")]
