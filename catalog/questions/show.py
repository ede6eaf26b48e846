"""What is known of the catalog, or of one dataset, job or run?"""

from collections.abc import Iterable
from typing import Literal, cast

from ...loaders.records import Name, Plan, Run
from ...loaders.times import format_time
from ..store.rows import loads
from ..store.rows.reading import RowReader
from ..store.view.model import ColumnInfo, DatasetInfo, JobInfo
from ..store.view.reader import View
from . import shapes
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
                "columns": len(columns[each.id]),
                "rows": _row_count(rows, each) if each.id in loaded else None,
                "owners": list(each.owners),
            }
            for each in sorted(datasets, key=lambda each: each.name)
        ],
        "jobs": [
            {"id": each.id, **_named(each.name), "owners": list(each.owners)}
            for each in sorted(jobs, key=lambda each: each.name)
        ],
    }


def dataset_details(view: View, dataset: DatasetInfo) -> shapes.DatasetDetails:
    rows, columns = RowReader(view), view.columns_of[dataset.id]
    view.columns(each.id for each in columns)
    view.edges_into(each.id for each in columns)
    versions, version_count = rows.versions(dataset.id, _LATEST_SHOWN)
    users = view.users[dataset.id]
    jobs = view.jobs(use.job for use in users)
    return {
        "type": "dataset",
        "id": dataset.id,
        **_named(dataset.name),
        "aliases": list(map(_named, dataset.aliases)),
        "description": dataset.description,
        "owners": list(dataset.owners),
        "tags": list(dataset.tags),
        "columns": [_column(view, each) for each in columns],
        "key": list(versions[0].key) if versions else [],
        "rows": _row_count(rows, dataset),
        "versions": list(map(load_details, versions)),
        "version_count": version_count,
        "upstream": _datasets(
            view, (e.source for e in view.edges_into[dataset.id] if not e.indirect)
        ),
        "downstream": _datasets(view, (edge.target for edge in view.edges_from[dataset.id])),
        "jobs": _accessors((jobs[use.job].name, use.access) for use in users),
        "gaps": [{"code": g.code, "message": g.message, "at": dataset.id} for g in dataset.gaps],
    }


def job_details(view: View, job: JobInfo) -> shapes.JobDetails:
    found = view.resolver.jobs([job.id])[job.id]
    runs, run_count = view.runs_of(job.id, _LATEST_SHOWN)
    accesses = [use for use in found.uses if use.access != "uses"]
    datasets = view.datasets(use.node for use in accesses)
    plans = view.resolver.plans(found.plans)
    return {
        "type": "job",
        "id": job.id,
        **_named(job.name),
        "description": job.description,
        "owners": list(job.owners),
        "tags": list(job.tags),
        "datasets": _accessors((datasets[use.node].name, use.access) for use in accesses),
        "operations": [
            operation
            for key, plan in plans.items()
            for operation in _operations(plan, next((r for r in runs if r.plan == key), None))
        ],
        "steps": [step for plan in plans.values() for step in step_details(plan)],
        "runs": list(map(_run, runs)),
        "run_count": run_count,
    }


def run_details(view: View, found: Run) -> shapes.RunDetails:
    plans = view.resolver.plans(filter(None, [found.plan])).values()
    return {
        "type": "run",
        **_run(found),
        "read": _datasets(view, (view.names.dataset(each.dataset) for each in found.reads)),
        "wrote": _datasets(view, (view.names.dataset(each.dataset) for each in found.writes)),
        "loads": list(map(load_details, RowReader(view).of_run(found))),
        "operations": [operation for plan in plans for operation in _operations(plan, found)],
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


def _column(view: View, column: ColumnInfo) -> shapes.ColumnDetails:
    end, _ = column_end(view, column.id)
    return {
        "name": column.name,
        "type": column.type,
        "description": column.description,
        "tags": list(column.tags),
        "declared": column.declared,
        "origin": end if end in ("source", "generated") else "unknown" if end else "derived",
    }


def _operations(plan: Plan, run: Run | None) -> list[shapes.OperationDetails]:
    def fields(ids: Iterable[int]) -> list[shapes.FieldDetails]:
        return [{"name": plan.fields[each].name, "type": plan.fields[each].type} for each in ids]

    times = dict(enumerate(run.operation_times)) if run else {}
    return [
        {
            "name": operation.name,
            "type": operation.type,
            "dataset": operation.dataset.name if operation.dataset else None,
            "inputs": fields(operation.inputs),
            "outputs": fields(operation.outputs),
            "influence": operation.influence,
            "shape": operation.shape,
            "description": operation.description,
            "expression": operation.expression,
            "traced_as": list(operation.traced_as),
            "time": times.get(position, run.started if run else None),
        }
        for position, operation in enumerate(plan.operations)
    ]


def _run(run: Run) -> shapes.RunSummary:
    return {
        "id": run.id,
        "job": run.job.name,
        "namespace": run.job.namespace,
        "state": run.state,
        "started": run.started,
        "ended": run.ended,
        "error": run.error,
    }


def _named(name: Name) -> shapes.Named:
    return {"namespace": name.namespace, "name": name.name}


def _datasets(view: View, ids: Iterable[str]) -> list[shapes.Named]:
    return list(map(_named, sorted(each.name for each in view.datasets(ids).values())))


def _accessors(accesses: Iterable[tuple[Name, str]]) -> list[shapes.Accessor]:
    return [{**_named(name), "access": cast(Access, access)} for name, access in sorted(accesses)]
