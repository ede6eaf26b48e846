"""What is particular to one run: its times, parent, error, SQL, statistics and partitions."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...messages import run_id
from ...naming import job_name, split_partition
from ...records import Name, Run, RunName, Version, WriteMode
from ...times import format_time
from .envelope import Json
from .merging import Merged
from .work import Work

_LONGEST_ERROR = 4000
_MOST_PARTITIONS = 100


def parents(merged: Merged, own: RunName) -> list[RunName]:
    """Its parent, and then the root above that, as far as they are given."""
    facet, found = merged.run_facets.get("parent") or merged.run_facets.get("parentRun"), []
    for each in (facet, _at(facet, "root")):
        run, job = _text(each, "run", "runId"), _text(each, "job", "name")
        if not (run and job):
            break
        if run not in (own.id, *(known.id for known in found)):
            namespace = _text(each, "job", "namespace") or own.job.namespace
            found.append(RunName(Name(namespace, job_name(job)), run_id(run)))
    return found


def run_of(merged: Merged, own: RunName, parent: RunName | None, work: Work, wrote: bool) -> Run:
    """A running job's snapshots leave out their figures, so that they are all one record."""
    state, facets = merged.state, merged.run_facets
    brief = merged.snapshot and "RUNNING" in merged.first
    started, ended = None if brief else merged.started, merged.ended
    error = _text(facets, "errorMessage", "message") or _text(facets, "spark.exception", "message")
    writes = _versions(work.writes, {} if brief else merged.outputs, "outputStatistics")
    writes = tuple(
        each._replace(mode="overwrite")
        if each.dataset in work.replaces_parts and each.partitions
        else each
        for each in writes
    )
    return Run(
        own.job,
        own.id,
        state,
        None if started is None else format_time(started),
        None if ended is None else format_time(ended),
        error and error[:_LONGEST_ERROR],
        _versions(dict.fromkeys(work.reads), {} if brief else merged.inputs, "inputStatistics"),
        writes if wrote else (),
        attempted=() if wrote else writes,
        parent=parent,
        sql=_text(merged.job_facets, "sql", "query"),
    )


def _versions(
    modes: dict[Name, WriteMode | None], given: dict[Name, Json], statistics: str
) -> tuple[Version, ...]:
    parts: dict[Name, list[tuple[str | None, Json]]] = {name: [] for name in modes}
    for path, facets in given.items():
        name, partition = split_partition(path)
        parts.get(name, []).append((partition, facets))
    versions = []
    for name, each in parts.items():
        figures = [f.get(statistics) or f.get("dataQualityMetrics") for _, f in each]
        sizes = [_at(figure, key) for figure in figures for key in ("size", "bytes")]
        partitions = {p for partition, f in each for p in (partition, *_subsets(f)) if p}
        versions.append(
            Version(
                name,
                mode=modes[name],
                rows=_sum(_at(figure, "rowCount") for figure in figures),
                bytes=_sum(sizes),
                partitions=tuple(sorted(partitions)[:_MOST_PARTITIONS]),
            )
        )
    return tuple(versions)


def _subsets(facets: Json) -> Iterator[str | None]:
    if "subset" not in facets:
        return
    condition = _at(facets, "subset", "inputCondition") or _at(facets, "subset", "outputCondition")
    for location in _listed(_at(condition, "locations")):
        yield split_partition(Name("file", str(location)))[1]
    for partition in _listed(_at(condition, "partitions")):
        if isinstance(dimensions := _at(partition, "dimensions"), dict):
            yield "/".join(f"{key}={value}" for key, value in dimensions.items())


def _sum(numbers: Iterable[object]) -> int | None:
    known = [each for each in numbers if type(each) is int and each >= 0]
    return min(sum(known), 2**63 - 1) if known else None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: object, *keys: str) -> str | None:
    found = _at(value, *keys)
    return found if isinstance(found, str) and found.strip() else None
