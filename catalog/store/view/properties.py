"""The view's parts as properties of nodes and relationships, and back. See docs/cypher.md."""

import json
from typing import Any

from ....loaders.records import FAILED_STATES, ForeignKey, Gap, Name, Plan, Run, Version, digest
from ....loaders.times import format_time, parse_time
from ..facts.standing import LATEST
from ..ids import INDEXED_LENGTH, name_id, run_key
from .model import ColumnInfo, DatasetInfo, DatasetView, Edge, JobInfo, JobView, Occasion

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
        "dropped": info.dropped,
        "updated": info.updated and format_time(info.updated.at),
        "_updated": info.updated and info.updated.at,
        "_writer": info.updated and run_key(info.updated.job, info.updated.run),
        "_failed": bool(info.failed) or None,
        "_occasions": json.dumps([info.updated, info.failed]),
        "stops": list(info.stops),
        "key": list(info.key) or None,
        "_foreign_keys": json.dumps(info.foreign_keys),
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
        node["dropped"],
        *(e and Occasion(e[0], Name(*e[1]), e[2]) for e in json.loads(node["_occasions"])),
        stops=tuple(node["stops"]),
        key=tuple(node["key"] or ()),
        foreign_keys=tuple(
            ForeignKey(tuple(columns), Name(*name), tuple(referenced))
            for columns, name, referenced in json.loads(node["_foreign_keys"])
        ),
    )


def column(info: ColumnInfo) -> Properties:
    searched = _searched(info.name, *info.tags, info.description) if info.position else None
    return info._asdict() | {
        "tags": list(info.tags),
        "stops": list(info.stops) or None,
        "_search": searched,
    }


def to_column(node: Properties) -> ColumnInfo:
    fields = {key: node[key] for key in ColumnInfo._fields if key in node}
    return ColumnInfo(**fields)._replace(
        tags=tuple(node["tags"]), stops=tuple(node.get("stops", ()))
    )


def job(view: JobView) -> Properties:
    return _described(view.info) | {
        "kind": view.info.kind,
        "_gaps": json.dumps(list(map(vars, view.info.gaps))),
        "_edges": digest(view.uses, view.plans),
    }


def to_job(node: Properties) -> JobInfo:
    name = Name(node["namespace"], node["name"])
    return JobInfo(
        node["id"],
        name,
        node.get("description"),
        tuple(node["owners"]),
        tuple(node["tags"]),
        node["kind"],
        tuple(Gap(**gap) for gap in json.loads(node["_gaps"])),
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
        "masking": each.masking or None,
        "unexplained": list(each.unexplained) or None,
        "file": each.file,
        "line": each.line,
        "confidence": each.confidence,
        "_guessed": each.guessed or None,
        "_family": each.family,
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
        found.get("masking", False),
        found.get("_family"),
        tuple(found.get("unexplained", ())),
        found.get("file"),
        found.get("line"),
        found.get("confidence"),
        found.get("_guessed", False),
    )


def plan(key: str, each: Plan) -> Properties:
    operations = [
        {
            "inputs": list(operation.inputs),
            "outputs": list(operation.outputs),
            "follows": list(operation.follows),
            "schema": list(operation.schema),
            "properties": {
                "position": position,
                "name": operation.name,
                "type": operation.type,
                "shape": operation.shape,
                "stage": operation.stage,
                "traced_as": list(operation.traced_as) or None,
                "description": operation.description,
                "expression": operation.expression,
                "parameters": operation.parameters,
                "influence": operation.influence,
                "namespace": operation.dataset and operation.dataset.namespace,
                "dataset": operation.dataset and operation.dataset.name,
                "_name": operation.dataset and name_id(operation.dataset),
            },
        }
        for position, operation in enumerate(each.operations, 1)
    ]
    fields = [{"name": e.name, "type": e.type, "expression": e.expression} for e in each.fields]
    computed = [[field.id, source] for field in each.fields for source in field.inputs]
    steps = [
        {
            "operations": list(step.operations),
            "properties": {"position": n, "property": step.property, "input": step.input},
        }
        for n, step in enumerate(each.steps, 1)
    ]
    return {
        "id": key,
        "operations": operations,
        "fields": fields,
        "computed": computed,
        "steps": steps,
    }


def run(key: str, each: Run) -> Properties:
    """A read at no known version is left out: `history.py` binds it."""
    started = parse_time(each.started) if each.started else None
    ended = parse_time(each.ended) if each.ended else None
    times = [] if each.state == "declared" else [t for t in (started, ended) if t is not None]
    return {
        "properties": {
            "id": each.id,
            "state": each.state,
            "started": each.started,
            "ended": each.ended,
            "duration": None if started is None or ended is None else (ended - started) / 1e6,
            "error": each.error,
            "sql": each.sql,
            "_key": key,
            "_began": times[0] if times else LATEST,
            "_failed": times[-1] if times and each.state in FAILED_STATES else None,
        },
        "parent": each.parent and run_key(*each.parent),
        "plan": each.plan,
        "times": list(each.operation_times),
        "writes": [
            [name_id(v.dataset), v.id or digest(key, *v.dataset), use(v)] for v in each.writes
        ],
        "reads": [[name_id(v.dataset), v.id, use(v)] for v in each.reads if v.id],
    }


def use(version: Version) -> Properties:
    """Of a READ or a WROTE."""
    said = version.mode, version.rows, version.bytes, list(version.partitions) or None
    pairs = zip(("mode", "rows", "bytes", "partitions"), said, strict=True)
    return {key: value for key, value in pairs if value is not None}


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
        "_has_gaps": bool(info.gaps) or None,
        "_gap_count": len({(gap.code, gap.message, gap.at) for gap in info.gaps}) or None,
    }


def _searched(*texts: str | None) -> str:
    return "\n".join(filter(None, texts)).casefold()[:_SEARCHED_LENGTH]
