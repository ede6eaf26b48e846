"""What is known of the catalog, or of one dataset, job or run?"""

import json
from collections.abc import Iterable
from typing import Literal, cast

from ...loaders.records import ForeignKey, JobKind, Name, Plan, Run, Version
from ...loaders.times import format_time
from ..store import runs as history
from ..store.events import facets
from ..store.rows import loads
from ..store.rows.reading import RowReader
from ..store.view.model import ColumnInfo, DatasetInfo, JobInfo
from ..store.view.reader import View
from . import nodes, run_summaries, shapes, tags, usage
from .lookup import Scope
from .schema_trace import column_end

_LATEST_SHOWN = 20

Access = Literal["read", "write", "unknown"]


def overview(view: View, scope: Scope) -> shapes.Overview:
    dataset_ids, job_ids = view.everything()
    datasets = [each for each in view.datasets(dataset_ids).values() if scope.admits(each.name)]
    jobs = [each for each in view.jobs(job_ids).values() if scope.admits(each.name)]
    columns = view.columns_of(each.id for each in datasets)
    rows = RowReader(view)
    loaded = set(rows.datasets())
    return {
        "type": "catalog",
        "datasets": [
            {
                "id": each.id,
                **_named(each.name),
                "column_count": len(columns[each.id]),
                "rows": _row_count(rows, each) if each.id in loaded else None,
                "owners": list(each.owners),
                "updated": format_time(each.updated.at) if each.updated else None,
                "dropped": each.dropped,
            }
            for each in sorted(datasets, key=lambda each: each.name)
        ],
        "jobs": _summaries(jobs, "job"),
        "tests": _summaries(jobs, "test"),
        "exposures": _summaries(jobs, "exposure"),
    }


def dataset_details(view: View, dataset: DatasetInfo) -> shapes.DatasetDetails:
    rows, columns = RowReader(view), view.columns_of[dataset.id]
    view.columns(each.id for each in columns)
    view.edges_into(each.id for each in columns)
    versions, version_count = rows.versions(dataset.id, _LATEST_SHOWN)
    users = view.users[dataset.id]
    jobs = view.jobs(use.job for use in users)
    updated = dataset.updated
    runs, failure = run_summaries.of_dataset(view, dataset, _LATEST_SHOWN)
    inheritance = tags.inherited_by(view, dataset)
    loaded_key = versions[0].key if versions else ()

    def accessors(kind: JobKind) -> list[shapes.Accessor]:
        return _accessors((jobs[e.job].name, e.access) for e in users if jobs[e.job].kind == kind)

    return {
        "type": "dataset",
        "id": dataset.id,
        **_named(dataset.name),
        "aliases": list(map(_named, dataset.aliases)),
        "description": dataset.description,
        "owners": list(dataset.owners),
        "tags": list(dataset.tags),
        "inherited": inheritance.of(dataset.id),
        "stops": list(dataset.stops),
        "columns": [_column(view, each, inheritance.of(each.id)) for each in columns],
        "unused": usage.unused(view, dataset),
        "key": list(loaded_key or dataset.key),
        "foreign_keys": list(map(_foreign_key, dataset.foreign_keys)),
        "rows": _row_count(rows, dataset),
        "versions": list(map(load_details, versions)),
        "version_count": version_count,
        "upstream": _datasets(
            view, (e.source for e in view.edges_into[dataset.id] if not e.indirect)
        ),
        "downstream": _datasets(view, (edge.target for edge in view.edges_from[dataset.id])),
        "jobs": accessors("job"),
        "tests": accessors("test"),
        "exposures": accessors("exposure"),
        "updated": format_time(updated.at) if updated else None,
        "updated_by": run_summaries.named(updated.job, updated.run) if updated else None,
        "last_failure": failure,
        "dropped": dataset.dropped,
        "runs": runs,
        "facets": facets.of_dataset(view, dataset),
        "gaps": [nodes.gap(each, dataset.id) for each in dataset.gaps],
    }


def job_details(view: View, job: JobInfo) -> shapes.JobDetails:
    found = view.resolver.jobs([job.id])[job.id]
    runs, run_count = view.runs_of(job.id, _LATEST_SHOWN)
    accesses = [use for use in found.uses if use.access != "uses"]
    datasets = view.datasets(use.node for use in accesses)
    plans = view.resolver.plans(found.plans)
    return {
        "type": "job",
        "kind": job.kind,
        "id": job.id,
        **_named(job.name),
        "description": job.description,
        "owners": list(job.owners),
        "tags": list(job.tags),
        "datasets": _accessors((datasets[use.node].name, use.access) for use in accesses),
        "operations": [
            operation
            for key, plan in plans.items()
            for operation in operation_details(plan, next((r for r in runs if r.plan == key), None))
        ],
        "steps": [step for plan in plans.values() for step in step_details(plan)],
        "runs": run_summaries.of_runs(view, runs),
        "run_count": run_count,
        "facets": facets.of_job(view, job, runs[0] if runs else None),
        "gaps": nodes.job_gaps(view, job.id, job.id),
    }


def run_details(view: View, found: Run) -> shapes.RunDetails:
    plans = view.resolver.plans(filter(None, [found.plan])).values()
    children, child_count = history.children(view, found, _LATEST_SHOWN)
    own, *summaries = run_summaries.of_runs(view, [found, *children])
    return {
        "type": "run",
        **own,
        "parent": run_summaries.named(*found.parent) if found.parent else None,
        "children": summaries,
        "child_count": child_count,
        "sql": found.sql,
        "read": _transfers(view, found.reads),
        "wrote": _transfers(view, found.writes),
        "attempted": _datasets(view, (view.names.dataset(e.dataset) for e in found.attempted)),
        "facets": facets.of_run(view, found),
        "loads": list(map(load_details, RowReader(view).of_run(found))),
        "operations": [operation for plan in plans for operation in operation_details(plan, found)],
        "steps": [step for plan in plans for step in step_details(plan)],
    }


def load_details(load: loads.Load) -> shapes.Load:
    return {
        "id": load.id,
        "ingest": load.ingest,
        "kind": load.kind,
        "namespace": (load.dataset or load.job).namespace,
        "dataset": load.dataset.name if load.dataset else None,
        "version": load.version,
        "mode": load.mode,
        "at": format_time(load.at),
        "job": load.job.name,
        "run": load.run,
        "file": load.file,
        "sheet": load.sheet,
        "checksum": load.checksum,
        "rows": load.rows,
        "generated": load.generated,
        "dangling": load.dangling,
        "ambiguous": load.ambiguous,
        "blanked": load.blanked,
    }


def step_details(plan: Plan) -> list[shapes.Step]:
    return [
        {
            "position": position,
            "property": step.property,
            "transformations": [plan.operations[each].name for each in step.operations],
            "input": step.input,
            "keeps": step.keeps,
        }
        for position, step in enumerate(plan.steps, 1)
    ]


def _row_count(rows: RowReader, dataset: DatasetInfo) -> int | None:
    state = rows.state(dataset.id)
    return rows.count(state) if state.batches else None


def _summaries(jobs: Iterable[JobInfo], kind: JobKind) -> list[shapes.JobSummary]:
    return [
        {"id": each.id, **_named(each.name), "owners": list(each.owners)}
        for each in sorted(jobs, key=lambda each: each.name)
        if each.kind == kind
    ]


def _foreign_key(key: ForeignKey) -> shapes.ForeignKey:
    namespace, dataset = key.references
    return {
        "columns": list(key.columns),
        "references": {"namespace": namespace, "dataset": dataset, "columns": list(key.referenced)},
    }


def _column(
    view: View, column: ColumnInfo, inherited: list[shapes.InheritedTag]
) -> shapes.ColumnDetails:
    end, _ = column_end(view, column.id)
    return {
        "name": column.name,
        "type": column.type,
        "description": column.description,
        "tags": list(column.tags),
        "inherited": inherited,
        "stops": list(column.stops),
        "declared": column.declared,
        "origin": end if end in ("source", "generated") else "unknown" if end else "derived",
    }


def operation_details(plan: Plan, run: Run | None) -> list[shapes.OperationDetails]:
    def fields(ids: Iterable[int]) -> list[shapes.FieldDetails]:
        found = (plan.fields[each] for each in ids)
        return [{"name": f.name, "type": f.type, "expression": f.expression} for f in found]

    times = dict(enumerate(run.operation_times)) if run else {}
    return [
        {
            "position": position + 1,
            "name": operation.name,
            "type": operation.type,
            "namespace": operation.dataset.namespace if operation.dataset else None,
            "dataset": operation.dataset.name if operation.dataset else None,
            "inputs": fields(operation.inputs),
            "outputs": fields(operation.outputs),
            "influence": operation.influence,
            "shape": operation.shape,
            "description": operation.description,
            "expression": operation.expression,
            "traced_as": list(operation.traced_as),
            "time": times.get(position, run.started if run else None),
            "follows": [each + 1 for each in operation.follows],
            "schema": fields(operation.schema),
            "parameters": json.loads(operation.parameters) if operation.parameters else None,
        }
        for position, operation in enumerate(plan.operations)
    ]


def _transfers(view: View, versions: Iterable[Version]) -> list[shapes.Transfer]:
    """One for each dataset, under whatever names the run gave it."""
    groups: dict[str, list[Version]] = {}
    for version in versions:
        groups.setdefault(view.names.dataset(version.dataset), []).append(version)
    return [
        {
            **_named(each.name),
            "mode": next((v.mode for v in groups[each.id] if v.mode), None),
            "rows": _total(v.rows for v in groups[each.id]),
            "bytes": _total(v.bytes for v in groups[each.id]),
            "partitions": sorted({part for v in groups[each.id] for part in v.partitions}),
        }
        for each in sorted(view.datasets(groups).values(), key=lambda each: each.name)
    ]


def _total(counts: Iterable[int | None]) -> int | None:
    known = [each for each in counts if each is not None]
    return sum(known) if known else None


def _named(name: Name) -> shapes.Named:
    return {"namespace": name.namespace, "name": name.name}


def _datasets(view: View, ids: Iterable[str]) -> list[shapes.Named]:
    return list(map(_named, sorted(each.name for each in view.datasets(ids).values())))


def _accessors(accesses: Iterable[tuple[Name, str]]) -> list[shapes.Accessor]:
    return [{**_named(name), "access": cast(Access, access)} for name, access in sorted(accesses)]
