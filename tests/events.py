"""Small OpenLineage events."""

import uuid
from datetime import UTC, datetime, timedelta

DB = "postgres://db:5432"
START = datetime(2026, 3, 1, tzinfo=UTC)


def time(minutes):
    return (START + timedelta(minutes=minutes)).isoformat().replace("+00:00", "Z")


def run_id(label):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(label)))


def schema(*columns):
    """Each column is `name` or `name:type`."""
    pairs = (each.partition(":") for each in columns)
    return {"fields": [{"name": name, "type": kind or "int"} for name, _, kind in pairs]}


def source(text, namespace=DB):
    """`table.column`, or `table.column SUBTYPE` for an influence."""
    path, _, subtype = text.partition(" ")
    name, _, column = path.rpartition(".")
    how = {"type": "INDIRECT", "subtype": subtype} if subtype else {"type": "DIRECT"}
    return {"namespace": namespace, "name": name, "field": column, "transformations": [how]}


def dataset(name, *columns, namespace=DB, lineage=None, whole=(), change=None, **facets):
    """`lineage` maps each column to its sources, and `whole` lists the influences on all rows."""
    if columns:
        facets["schema"] = schema(*columns)
    if lineage is not None:
        facets["columnLineage"] = {
            "fields": {
                column: {"inputFields": [source(each, namespace) for each in sources]}
                for column, sources in lineage.items()
            },
            "dataset": [source(each, namespace) for each in whole],
        }
    if change:
        facets["lifecycleStateChange"] = {"lifecycleStateChange": change}
    return {"namespace": namespace, "name": name, "facets": facets}


def event(kind, minute, job, inputs=(), outputs=(), *, run=None, job_facets=None, **run_facets):
    """A run's id comes from `run`, or else from its job. A dataset may be just its name."""

    def listed(datasets):
        return [dataset(each) if isinstance(each, str) else each for each in datasets]

    return {
        "eventType": kind,
        "eventTime": time(minute),
        "producer": "https://example.com/tests",
        "run": {"runId": run_id(run or job), "facets": run_facets},
        "job": {"namespace": "jobs", "name": job, "facets": job_facets or {}},
        "inputs": listed(inputs),
        "outputs": listed(outputs),
    }


def parent(job, run=None):
    return {"run": {"runId": run_id(run or job)}, "job": {"namespace": "jobs", "name": job}}


def copy(minute, job, a, b, *, run=None, change=None, **run_facets):
    """A COMPLETE of a job that fills the column `x` of `b` from that of `a`."""
    output = dataset(b, "x", lineage={"x": [f"{a}.x"]}, change=change)
    inputs = [dataset(a, "x")]
    return event("COMPLETE", minute, job, inputs, [output], run=run or (job, minute), **run_facets)
