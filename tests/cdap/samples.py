"""Builders of CDAP's JSON, and views of the records that it gives."""

import json

from headwater.loaders.formats.cdap import read_cdap
from headwater.loaders.records import Write


def load(value, dataset=None, namespace=None):
    return read_cdap(value, "f.json", job="f", dataset=dataset, namespace=namespace)


def of(kind, records):
    return [each for each in records if isinstance(each, kind)]


def written(value, **options):
    [write] = of(Write, load(value, **options))
    return write


def edges(write):
    """`in.a>x` for a value that flows, with `?` if inexact; `in.a:filter` for an influence."""
    return {
        f"{e.source.name}.{e.column or '*'}"
        + (f":{e.influence}" if e.influence else f">{e.target or '*'}")
        + ("" if e.exact else "?")
        for e in write.edges or ()
    }


def gaps(record):
    return {(gap.code, gap.column) for gap in record.gaps}


def avro(names):
    fields = [{"name": name, "type": ["string", "null"]} for name in names.split()]
    return json.dumps({"type": "record", "name": "body", "fields": fields})


def links(*pairs):
    return [dict(zip(("from", "to"), pair.split(">"), strict=True)) for pair in pairs]


def read(dataset, fields, **properties):
    source = {"name": dataset, "properties": properties}
    return {"name": "Read", "type": "READ", "source": source, "outputFields": fields.split()}


def change(name, inputs, outputs):
    fields = {"inputFields": inputs.split(), "outputFields": outputs.split()}
    return {"name": name, "type": "TRANSFORM", **fields}


def write(dataset, fields, **properties):
    sink = {"name": dataset, "properties": properties}
    return {"name": "Write", "type": "WRITE", "sink": sink, "inputFields": fields.split()}


def _inputs(text):
    return [dict(zip(("origin", "name"), e.split("."), strict=True)) for e in text.split()]


def linked(name, inputs="", outputs="", **endpoint):
    type = "READ" if "source" in endpoint else "WRITE" if endpoint else "TRANSFORM"
    places = {key: {"name": dataset} for key, dataset in endpoint.items()}
    fields = {"inputs": _inputs(inputs), "outputs": outputs.split()}
    return {"name": name, "description": name, "type": type, **places, **fields}


def replied(name, inputs="", outputs="", source=None, sink=None):
    return {
        "name": name,
        "inputs": {"endPoint": {"name": source}} if source else {"fields": _inputs(inputs)},
        "outputs": {"endPoint": {"name": sink}} if sink else {"fields": outputs.split()},
    }


def ran(application, operations, at=1, program="DataPipelineWorkflow"):
    id = {"namespace": "default", "application": application, "program": program}
    programs = [{"program": id, "lastExecutedTimeInSeconds": at}]
    return {"programs": programs, "operations": operations}


def stage(name, plugin, type, fields=None, /, **properties):
    shown = [{"name": "etlSchemaBody", "schema": avro(fields) if fields else ""}]
    plugin = {"name": plugin, "type": type, "properties": properties}
    return {"name": name, "plugin": plugin, "outputSchema": shown}


def source(name, fields=None):
    return stage(name, "Table", "batchsource", fields, referenceName=name)


def sink(name, fields=None):
    return stage(name, "Table", "batchsink", fields, referenceName=name)


def pipeline(*stages, connections=None, name="p"):
    chain = [f"{a['name']}>{b['name']}" for a, b in zip(stages, stages[1:], strict=False)]  # noqa: RUF007
    config = {"stages": list(stages), "connections": links(*(connections or chain))}
    return {"name": name, "description": "Nightly", "config": config}


def dataset_id(name):
    return {"namespace": "default", "dataset": name, "entity": "DATASET"}


ONE_STAGE = [read("in", "a b"), change("mix", "a b", "a"), change("now", "", "t")]
ONE_STAGE += [change("drop", "b", ""), write("out", "a b t")]
STAGES = {
    "name": "enrich",
    "stages": [
        {"name": "sink", "operations": [write("out", "id who total")]},
        {"name": "c.1", "operations": [read("customers", "id name")]},
        {"name": "o", "operations": [read("orders", "id total")], "outputSchema": avro("id total")},
        {
            "name": "join",
            "operations": [change("key", "c.1.id o.id", "id"), change("as", "c.1.name", "who")],
        },
    ],
    "connections": links("c.1>join", "o>join", "join>sink"),
}
PLATFORM = [
    linked("w", "t.x t.y r.c", destination="out"),
    linked("t", "r.a r.b", "x y"),
    linked("r", outputs="a b c", source="in"),
]
_PARTS = [replied("r", outputs="a b", source="in"), replied("t", "r.a", "x")]
OPERATIONS = {"incoming": [ran("app", [*_PARTS, replied("w", "t.x u.y", sink="out")])]}
ALL_FIELDS = {
    "direction": "BOTH",
    "entityId": dataset_id("mid"),
    "fields": ["x", "y"],
    "incoming": [
        {"entityId": dataset_id("in"), "relations": [{"source": "a", "destination": "x"}]}
    ],
    "outgoing": [
        {
            "entityId": dataset_id("out"),
            "relations": [{"source": "x", "destination": "z"}, {"source": "y"}],
        }
    ],
}
FIELD = {
    "incoming": [{"dataset": dataset_id("in"), "fields": ["a"]}],
    "outgoing": [{"dataset": dataset_id("out"), "fields": ["z"]}],
}
_OLD = {"namespace": {"id": "default"}}
DATASETS = {
    "relations": [
        {"data": "d.in", "program": "p", "accesses": ["read"]},
        {"data": "d.out", "program": "p", "access": "both"},
        {"data": "d.tmp", "program": "p", "accesses": ["unknown"]},
        {"data": "d.out", "program": "old", "accesses": ["read"]},
    ],
    "data": {
        "d.in": {"entityId": dataset_id("in")},
        "d.out": {"entityId": dataset_id("out")},
        "d.tmp": {"entityId": {"id": {"instanceId": "tmp", **_OLD}}},
    },
    "programs": {
        "p": {"entityId": {"namespace": "default", "application": "app", "program": "phase-1"}},
        "old": {"entityId": {"id": {"application": {"applicationId": "A", **_OLD}, "id": "Flow"}}},
    },
}
_RECIPE = "parse-as-csv :body ','\nrename body_1 id\nset-column n body_2 * 2\ndrop body"
EXPORT = pipeline(
    stage("raw", "GCSFile", "batchsource", "body", path="gs://b/raw/"),
    stage("clean", "Wrangler", "transform", "id n", directives=_RECIPE),
    source("people", "id name"),
    stage(
        "join",
        "Joiner",
        "batchjoiner",
        "n who",
        joinKeys="clean.id = people.id",
        selectedFields="clean.n, people.name as who",
    ),
    stage("sum", "GroupByAggregate", "batchaggregator", groupByFields="who", aggregates="n:Sum(n)"),
    stage("bq", "BigQueryTable", "batchsink", project="p", dataset="d", table="t"),
    connections=["raw>clean", "clean>join", "people>join", "join>sum", "sum>bq"],
)
FIELD_NAMES = [{"name": "a", "lineage": True}]
EVERY_FORM = [ONE_STAGE, STAGES, PLATFORM, OPERATIONS, ALL_FIELDS, FIELD, DATASETS, EXPORT]
EVERY_FORM += [FIELD_NAMES]
