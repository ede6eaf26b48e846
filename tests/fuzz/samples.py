"""Sound inputs to damage: the manual's examples and other tests' fixtures, where there are any."""

import ast
import datetime
import decimal
import io
import json
import re
from pathlib import Path

import events
import yaml
from dbt import manifests
from headwater.loaders.sql.dialects import looks_like_sql
from spline import building
from spline.test_bad_input import rich_plan

ROOT = Path(__file__).parents[2]


def examples(language, *pages):
    texts = ((ROOT / page).read_text(encoding="utf-8") for page in pages)
    return [e for text in texts for e in re.findall(rf"(?ms)^```{language}\b.*?\n(.*?)^```", text)]


def constants(pattern):
    """Every string that the matching tests spell out."""
    files = sorted((ROOT / "tests").glob(pattern))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return sorted({each for each in values if isinstance(each, str)})


def catalog_files():
    cases = yaml.safe_load((ROOT / "tests/catalog_file/lineage.yaml").read_bytes()).values()
    jobs = ({key: e[key] for key in ("operations", "stages") if key in e} for e in cases)
    demo = yaml.safe_load((ROOT / "catalog/demo/clinic.yaml").read_bytes())
    shown = map(yaml.safe_load, examples("yaml", "docs/catalog-file.md"))
    return [demo, *[*shown] * 5, *({"jobs": [{"name": "j", **each}]} for each in jobs)]


def scripts():
    cases = ("\n" + (ROOT / "tests/sql/text/scripts.txt").read_text("utf-8")).split("\n==== ")[1:]
    parts = (re.fullmatch(r"(?s)(\w+).*?\n(.*?)\n----\n.*", each).groups() for each in cases)
    found = [(None if dialect == "default" else dialect, text) for dialect, text in parts]
    return found + [
        (None, each) for each in constants("sql/text/test_*.py") if looks_like_sql(each)
    ]


def statements():
    return list(filter(looks_like_sql, constants("sql/binding/test_*.py")))


def query_logs():
    rows = [
        {"query_text": "create temp table x as select a from s", "start_time": "2026-03-02 01:00"},
        {"query_text": "insert into t select a from x -- 1", "start_time": 1772366400000},
        {"query_text": "select 'a' from t", "start_time": "2026-03-02 01:00:00.000 -0800"},
    ]
    place = {"projectId": "p", "datasetId": "d", "tableId": "t"}
    more = {"session_id": 1, "database_name": "DW", "status": "OK", "destination_table": place}
    return [[each | more for each in rows]]


def delimited():
    shown = examples("csv", "docs/rows.md")
    return shown + [each for each in constants("tables/test_delimited.py") if each.count("\n") > 1]


ROWS = [{"id": 1, "name": "Zoë", "home": {"city": "x", "tags": ["a"]}}, {"ID": 2.5, "n": None}]


def workbooks():
    import openpyxl

    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["id", "day", "span", "time", "ok", "code"])
    day = datetime.datetime(2026, 3, 1)
    book.active.append([1, day, datetime.timedelta(hours=30), datetime.time(1), True, 7])
    book.active["F2"].number_format = "0000"
    book.save(saved)
    return [saved.getvalue(), (ROOT / "catalog/demo/clinic.xlsx").read_bytes()]


def parquet_files():
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table(
        {
            "id": [1, 2],
            "name": ["a", None],
            "at": pa.array([0, 1], pa.timestamp("ms", "UTC")),
            "cost": [decimal.Decimal("1.50"), None],
            "home": [{"city": "x", "tags": ["a"]}, None],
            "map": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
        }
    )
    index = {"kind": "range", "name": "n", "start": 0, "stop": 2, "step": 1}
    table = table.replace_schema_metadata({"pandas": json.dumps({"index_columns": [index]})})
    files = [io.BytesIO(), io.BytesIO()]
    pq.write_table(table, files[0])
    pq.write_table(table, files[1], compression="none", store_schema=False)
    return [each.getvalue() for each in files]


def openlineage():
    field = {"namespace": events.DB, "name": "db.a", "field": "x"}
    described = {
        "documentation": {"description": "d"},
        "ownership": {"owners": [{"name": "team"}]},
        "tags": {"tags": [{"key": "pii", "value": "true", "field": "x"}]},
    }
    read = events.dataset(
        "lake/a/day=2026-03-01",
        namespace="s3://u:p@bucket",
        schema={"fields": [{"name": "s", "ordinal_position": 1, "fields": [{"name": "x"}]}]},
        symlinks={"identifiers": [{"namespace": events.DB, "name": "db.a", "type": "TABLE"}]},
    )
    read["inputFacets"] = {"subset": {"inputCondition": {"locations": ["s3://b/a/day=1"]}}}
    lineage = {"x": ["db.a.x", "db.a.s.x FILTER"]}
    written = events.dataset("db.b", "x", lineage=lineage, whole=["db.a.k JOIN"], **described)
    written["outputFacets"] = {"outputStatistics": {"rowCount": 1, "size": 2}}
    moved = {"lifecycleStateChange": "RENAME", "previousIdentifier": field}
    renamed = events.dataset("db.c", "x", lifecycleStateChange=moved)
    told = {"inputs": [field], "fields": {"x": {"inputs": [field]}}}
    job = described | {
        "sql": {"query": "insert into b select x from a"},
        "jobType": {"processingType": "STREAMING", "integration": "SPARK"},
    }
    facets = {"parent": events.parent("dag"), "extractionError": {"failedTasks": 1}}
    entries = {"lineage": {"entries": [{"namespace": events.DB, "name": "db.b", **told}]}}
    subject = {"eventTime": events.time(0), "schemaURL": "https://example.com/schema"}
    return [
        [
            events.event("START", 0, "j", [read], ["db.b"], job_facets=job, **facets),
            events.event("COMPLETE", 1, "j", [read], [written]),
        ],
        [events.event("COMPLETE", 1, "j", ["db.a"], [written, renamed])],
        [events.event("FAIL", 1, "j", [read], ["db.b"], errorMessage={"message": "no"})],
        [subject | {"job": {"namespace": "jobs", "name": "j", "facets": entries}}],
        [subject | {"dataset": events.dataset("db.b", "x", **described) | {"x": 1}}],
    ]


def spline():
    event = building.event(durationNs=5, extra={"readMetrics": {"numOutputRows": 1}})
    jdbc = building.copy_plan("jdbc:sqlserver://h:1;databaseName=d;password=p:dbo.t")
    return [[each, event] for each in (rich_plan(), building.first_version(rich_plan()), jdbc)]


def dbt_projects():
    raw = manifests.source("raw", columns={"id": {"data_type": "int", "meta": {"pii": True}}})
    seed = manifests.node("seed", "codes", config={"column_types": {"id": "int"}})
    model = manifests.model(
        "orders",
        "select id from shop.main.raw",
        raw,
        relation_name='"shop"."main"."orders"',
        config={"materialized": "incremental", "unique_key": "id", "meta": {"owner": "a"}},
        constraints=[{"type": "primary_key", "columns": ["id"]}],
    )
    history = {"strategy": "check", "check_cols": ["id"], "unique_key": "id"}
    snapshot = manifests.model("old", "select 1 id", model, kind="snapshot", config=history)
    test = manifests.generic_test("relationships", model, "id", raw, field="id", to="ref('x')")
    shown = manifests.node("exposure", "report", model, owner={"name": "a"}, url="https://x")
    paths = [
        manifests.manifest(raw, seed, model, snapshot, test, shown),
        manifests.built((model, {"id": "INTEGER", "s": "STRUCT(a INT)"})),
        manifests.results(manifests.result(model, rows=1), manifests.result(test, "fail")),
    ]
    outputs = {"dev": {"type": "duckdb", "path": "shop.duckdb", "method": "http"}}
    files = {each.as_posix(): json.loads(each.read_bytes()) for each in paths}
    files["dbt_project.yml"] = {"name": "shop", "profile": "p", "target-path": "target"}
    return [files | {"profiles.yml": {"p": {"outputs": outputs}}}]
