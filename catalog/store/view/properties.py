"""The view's parts as properties of nodes and relationships, and back. See docs/graph.md."""

import json
from typing import Any

from ....loaders.records import Gap, Name, Plan, Run, digest
from ....loaders.times import parse_time
from ..ids import INDEXED_LENGTH, name_id
from .model import ColumnInfo, DatasetInfo, DatasetView, Edge, JobInfo

Properties = dict[str, Any]

_SEARCHED_LENGTH = 8 * INDEXED_LENGTH  # a text index takes 32 kB


def dataset(view: DatasetView) -> Properties:
    info = view.info
    # Which run an edge last came from changes hourly, so it is kept here and not on each edge.
    runs = {edge.write: edge.run for edge in view.edges if edge.run}
    return {
        **_described(info, *(alias.name for alias in info.aliases)),
        "has_schema": info.has_schema,
        "generated": info.generated,
        "_aliases": json.dumps(info.aliases),
        "_runs": json.dumps(runs, sort_keys=True),
        "_columns_at": view.columns_at,
        "_shape": view.shape,
        "_contents": digest(contents(view)),
        "_edges": digest([edge._replace(run=None) for edge in view.edges]),
    }


def contents(view: DatasetView) -> Properties:
    info = view.info
    return {
        "id": info.id,
        "names": [name_id(name) for name in (info.name, *info.aliases)],
        "columns": [column(each) for each in view.columns],
        "gaps": [vars(gap) for gap in info.gaps],
    }


def to_dataset(node: Properties, gaps: list[Properties]) -> DatasetInfo:
    return DatasetInfo(
        node["id"],
        Name(node["namespace"], node["name"]),
        tuple(Name(*alias) for alias in json.loads(node["_aliases"])),
        node.get("description"),
        tuple(node["owners"]),
        tuple(node["tags"]),
        node["has_schema"],
        node["generated"],
        tuple(sorted((Gap(**gap) for gap in gaps), key=repr)),
    )


def column(info: ColumnInfo) -> Properties:
    searched = _searched(info.name, info.description, *info.tags) if info.position else None
    return info._asdict() | {"tags": list(info.tags), "_search": searched}


def to_column(node: Properties) -> ColumnInfo:
    fields = {key: node[key] for key in ColumnInfo._fields if key in node}
    return ColumnInfo(**fields)._replace(tags=tuple(node["tags"]))


def job(info: JobInfo) -> Properties:
    return _described(info)


def to_job(node: Properties) -> JobInfo:
    name = Name(node["namespace"], node["name"])
    return JobInfo(
        node["id"], name, node.get("description"), tuple(node["owners"]), tuple(node["tags"])
    )


def edge(each: Edge) -> Properties:
    return {
        "job": each.job,
        "basis": each.basis,
        "exact": each.exact,
        "subtype": each.subtype,
        "expression": each.expression,
        "via": each.via,
        "wildcard": each.wildcard or None,
        "opaque": each.opaque or None,
        "_job": each.job_id,
        "_write": each.write,
    }


def to_edge(source: str, target: str, kind: str, found: Properties, runs: dict[str, str]) -> Edge:
    return Edge(
        source,
        target,
        found["job"],
        found["_job"],
        found["basis"],
        found["exact"],
        kind == "INFLUENCED_BY",
        found.get("subtype"),
        found.get("expression"),
        found.get("via"),
        found.get("wildcard", False),
        found.get("opaque", False),
        found["_write"],
        runs.get(found["_write"]),
    )


def plan(key: str, each: Plan) -> Properties:
    operations = [
        {
            "inputs": list(operation.inputs),
            "outputs": list(operation.outputs),
            "properties": {
                "position": position,
                "name": operation.name,
                "type": operation.type,
                "shape": operation.shape,
                "stage": operation.stage,
                "traced_as": list(operation.traced_as) or None,
                "description": operation.description,
                "expression": operation.expression,
                "influence": operation.influence,
                "namespace": operation.dataset and operation.dataset.namespace,
                "dataset": operation.dataset and operation.dataset.name,
                "_name": operation.dataset and name_id(operation.dataset),
            },
        }
        for position, operation in enumerate(each.operations, 1)
    ]
    fields = [{"name": field.name, "type": field.type} for field in each.fields]
    steps = [
        {
            "operations": list(step.operations),
            "properties": {"position": n, "property": step.property, "input": step.input},
        }
        for n, step in enumerate(each.steps, 1)
    ]
    return {"id": key, "operations": operations, "fields": fields, "steps": steps}


def run(key: str, each: Run) -> Properties:
    """A dataset read at no known version is read at a version that no run wrote."""
    reads = [[name_id(v.dataset), v.id or digest("unseen", *v.dataset)] for v in each.reads]
    writes = [[name_id(v.dataset), v.id or digest(key, *v.dataset)] for v in each.writes]
    return {
        "properties": {
            "id": each.id,
            "state": each.state,
            "started": each.started,
            "ended": each.ended,
            "error": each.error,
            "_key": key,
        },
        "plan": each.plan,
        "ended": parse_time(each.ended) if each.ended else None,
        "times": list(each.operation_times),
        "versions": [[*version, True] for version in writes]
        + [[*version, False] for version in reads],
    }


def _described(info: DatasetInfo | JobInfo, *aliases: str) -> Properties:
    words = (info.name.name, *aliases, *info.tags, *info.owners, info.description)
    return {
        "id": info.id,
        "namespace": info.name.namespace,
        "name": info.name.name,
        "description": info.description,
        "owners": list(info.owners),
        "tags": list(info.tags),
        "_search": _searched(*words),
    }


def _searched(*texts: str | None) -> str:
    return "\n".join(filter(None, texts)).casefold()[:_SEARCHED_LENGTH]
