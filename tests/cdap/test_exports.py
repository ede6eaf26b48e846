"""Exported pipelines."""

import json

import pytest
from cdap.samples import EXPORT, avro, edges, gaps, load, of, pipeline, sink, source, stage, written
from headwater.loaders.formats.cdap import is_cdap
from headwater.loaders.records import Dataset, Plan, Write
from support import shared


def through(plugin, outputs, inputs="a b c", **properties):
    middle = stage("mid", plugin, "transform", outputs, **properties)
    return written(pipeline(source("in", inputs), middle, sink("out")))


def test_a_whole_pipeline():
    out = written(EXPORT)
    assert (out.dataset, out.basis, out.gaps) == (("bigquery", "p.d.t"), "declared", ())
    assert edges(out) == {
        "raw.body>n",
        "people.name>who",
        "raw.body:join",
        "people.id:join",
        "people.name:group_by",
    }
    [plan] = of(Plan, load(EXPORT))
    last = {each.stage: each for each in plan.operations}
    assert [plan.fields[id].name for id in last["join"].schema] == ["n", "who"]
    join = next(each for each in plan.operations if each.stage == "join")
    assert {plan.operations[at].stage for at in join.follows} == {"clean", "people"}


@pytest.mark.parametrize(
    ("read", "wrote", "expected"),
    [("a b", "a", "in.a>a"), (None, "a", "in.a>a"), ("a", None, "in.a>a"), (None, None, "in.*>*")],
)
def test_a_source_straight_into_a_sink(read, wrote, expected):
    assert edges(written(pipeline(source("in", read), sink("out", wrote)))) == {expected}


def test_an_input_schema_stands_in_for_a_missing_one():
    middle = stage("mid", "Projection", "transform", drop="b")
    middle["inputSchema"] = [{"name": "in", "schema": avro("a b")}]
    assert edges(written(pipeline(source("in"), middle, sink("out")))) == {"in.a>a"}


def test_equal_names_prove_nothing_through_an_opaque_stage():
    out = through("JavaScript", "a z")
    assert (out.inputs, out.edges, out.unexplained) == ((("default", "in"),), None, ("a", "z"))
    assert "'mid'" in out.gaps[0].message and "catalog file" in out.gaps[0].message
    assert gaps(through("JavaScript", None)) == {("unreported_source", None)}


@pytest.mark.parametrize(
    ("plugin", "properties", "expected"),
    [
        ("Projection", {"rename": "a:b,b:a", "drop": "c"}, "a>b b>a"),
        ("Projection", {"keep": "a", "convert": "a:int"}, "a>a"),
        ("Projection", {"drop": "${fields}"}, ""),
        ("Projection", {"rename": "a"}, ""),
        ("Distinct", {"fields": "a"}, "a>a a:group_by"),
        (
            "Deduplicate",
            {"uniqueFields": "a", "filterOperation": "b:max"},
            "a>a b>b c>c a:group_by b:filter",
        ),
        (
            "GroupByAggregate",
            {"groupByFields": "a", "aggregates": "b:Sum(c),m:Max(b),n:Count(*)"},
            "a>a c>b b>m a:group_by",
        ),
        ("GroupByAggregate", {"aggregates": "n:SumIf(a):condition(b>1)"}, ""),
        ("Joiner", {"selectedFields": "a"}, ""),
        (
            "Joiner",
            {
                "selectedFields": "in.a AS x",
                "conditionType": "advanced",
                "inputAliases": "in=i",
                "conditionExpression": "i.b > 1.5",
            },
            "a>x b:join",
        ),
    ],
)
def test_plugins(plugin, properties, expected):
    out = through(plugin, None, **properties)
    assert edges(out) == {f"in.{each}" for each in expected.split()}
    assert bool(out.gaps) == (not expected)


@pytest.mark.parametrize(
    ("recipe", "outputs", "expected"),
    [
        ("// note\nuppercase :A;\ndrop :b, :c", "a", "a>a"),
        ("swap a b\ncopy a x\nrename c y", "a b X y", "b>a a>b b>X c>y"),
        ("merge a b x ','", "x", "a>x b>x"),
        ("set-column :x exp:{a == null ? string:trim(b) : 'c'.length()}", "x", "a>x b>x"),
        ("keep a,b\nwrite-as-json-map x", "x", "a>x b>x"),
        ("generate-uuid a", "a b", "b>b"),
        ("parse-as-json :a 1\nrename a_id id", "id a_n b", "a>id a>a_n b>b"),
        ("keep a\nparse-as-csv a , true", "x y", "a>x a>y"),
        (
            "filter-rows-on condition-false b > 1\nsend-to-error empty(c)",
            "a",
            "a>a b:filter c:filter",
        ),
        ("filter-rows-on regex-match b .*", "a", "a>a b:filter"),
        ("parse-as-csv a , true", "b", ""),
        ("set-column x counter + a", "x", ""),
        ("set-column x f(this)", "x", ""),
        ("trim a\nset-headers c,b,a", "a", ""),
        ("trim 'a b'", "a", ""),
        ("${recipe}", "a", ""),
    ],
)
def test_wrangler(recipe, outputs, expected):
    out = through("Wrangler", outputs, directives=recipe)
    assert edges(out) == {f"in.{each}" for each in expected.split()}
    assert out.unexplained == (() if expected else tuple(outputs.split()))


def test_wranglers_field_and_precondition():
    out = through("Wrangler", "a b", field="a", precondition="a > 1")
    assert (edges(out), out.unexplained) == ({"in.a>a", "in.a:filter"}, ("b",))
    assert through("Wrangler", "a", field="#").edges is None


def test_a_filter_touches_only_its_own_branch():
    keep = stage("keep", "Wrangler", "transform", "a", directives="filter-row-if-true b")
    stages = source("in", "a b"), keep, sink("all", "a"), sink("some", "a")
    records = load(pipeline(*stages, connections=["in>keep", "in>all", "keep>some"]))
    assert list(map(edges, of(Write, records))) == [{"in.a>a"}, {"in.a>a", "in.b:filter"}]


def test_a_join_key_of_unknown_source_is_a_gap():
    out = through("Joiner", None, selectedFields="in.a", joinKeys="in.a = other.k")
    assert gaps(out) == {("unreported_source", None)}


def test_actions_and_conditions_move_no_fields():
    before = stage("sql", "BigQueryExecute", "action", sql="CALL refresh()")
    stages = before, source("in", "a"), stage("if", "Conditional", "condition"), sink("out")
    out = written(pipeline(*stages, stage("mail", "Email", "action")))
    assert (edges(out), gaps(out)) == ({"in.a>a"}, {("unread_action", None)})


def test_truncating_is_an_overwrite():
    table = stage("t", "BigQueryTable", "batchsink", dataset="d", table="t", truncateTable="true")
    assert written(pipeline(source("in"), table)).mode == "overwrite"


SECRET = "hunter2"
JDBC = "connectionString"


@pytest.mark.parametrize(
    ("plugin", "properties", "name"),
    [
        ("BigQueryTable", {"project": "auto-detect", "dataset": "d", "table": "t"}, "bigquery d.t"),
        (
            "BigQueryTable",
            {"project": "p", "datasetProject": "q", "dataset": "d", "table": "t"},
            "bigquery q.d.t",
        ),
        ("GCSFile", {"path": "b/k/"}, "gs://b k"),
        ("S3", {"path": f"s3a://id:{SECRET}/x@b/k", "accessKey": SECRET}, "s3://b k"),
        ("File", {"path": "file:///tmp/a.csv"}, "file /tmp/a.csv"),
        ("File", {"path": "hdfs://n:8020/a"}, "hdfs://n:8020 /a"),
        ("File", {"path": f"wasbs://c@acct/a?sig={SECRET}"}, "wasbs://c@acct a"),
        ("Kafka", {"kafkaBrokers": "k:9092,l:9092", "topic": "t"}, "kafka://k:9092 t"),
        (
            "Database",
            {JDBC: f"jdbc:postgresql://h/db?password={SECRET}", "tableName": "t"},
            "postgres://h:5432 db.public.t",
        ),
        (
            "Database",
            {
                JDBC: f"jdbc:mysql://u:{SECRET}@h:1/db",
                "importQuery": "SELECT a, b FROM t WHERE $CONDITIONS",
            },
            "mysql://h:1 db.t",
        ),
        (
            "Database",
            {JDBC: "jdbc:sqlserver://h;databaseName=db;password=${p}", "tableName": "s.t"},
            "mssql://h:1433 db.s.t",
        ),
        (
            "Postgres",
            {"host": "h", "port": 1, "database": "db", "tableName": "t", "password": SECRET},
            "postgres://h:1 db.public.t",
        ),
        ("Database", {JDBC: f"jdbc:mysql://u:{SECRET};x@h/db", "tableName": "t"}, "default ref"),
        (
            "Database",
            {JDBC: "jdbc:mysql://h/db", "importQuery": "SELECT a AS b FROM t"},
            "default ref ?",
        ),
        ("Database", {JDBC: "jdbc:mysql://${host}/db", "tableName": "t"}, "default p/in ?"),
        ("GCSFile", {"path": "${path}"}, "default p/in ?"),
        ("GCSFile", {"path": "gs://b/${day}"}, "default p/in ?"),
        ("Salesforce", {"consumerSecret": SECRET}, "default ref"),
    ],
)
def test_names(plugin, properties, name):
    first = stage("in", plugin, "batchsource", referenceName="ref", **properties)
    records = load(pipeline(first, sink("out")))
    [dataset] = (each for each in of(Dataset, records) if each.dataset.name != "out")
    assert " ".join([*dataset.dataset, *("?" for _ in dataset.gaps)]) == name
    assert SECRET not in repr(records)


def test_avro_types_and_nesting():
    fields = [{"name": "city", "type": "string"}, {"name": "next", "type": ["null", "place"]}]
    types = {
        "home": ["null", {"type": "record", "name": "place", "fields": fields}],
        "past": {"type": "array", "items": "place"},
        "cost": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
        "tags": {"type": "map", "keys": "string", "values": ["int", {"type": "enum"}]},
    }
    schema = json.dumps({"fields": [{"name": name, "type": type} for name, type in types.items()]})
    records = load(pipeline(source("in") | {"outputSchema": schema}, sink("out")))
    assert [
        (c.name, c.type, c.parent) for c in of(Dataset, records)[0].columns if "next" not in c.name
    ] == [
        ("home", "record", None),
        ("past", "array<record>", None),
        ("cost", "decimal(9,2)", None),
        ("tags", "map<string,int | enum>", None),
        ("home.city", "string", "home"),
        ("past.city", "string", "past"),
    ]


def test_every_shared_pipeline_gives_lineage_or_says_why_not():
    paths = sorted(shared("data/cdap").glob("*/*.json"))
    assert paths
    for path in paths:
        value = json.loads(path.read_bytes())
        assert is_cdap(value)
        records = load(value)
        [out] = of(Write, records)
        assert len(out.inputs) == 1 and (out.edges or out.gaps)
        [table] = (each for each in of(Dataset, records) if each.dataset == out.dataset)
        told = {*(edge.target for edge in out.edges or ()), *out.generated, *out.unexplained}
        assert {each.name for each in table.columns if not each.parent} <= told
        assert "${" not in repr([each.dataset for each in of(Dataset, records)])
        value["config"]["stages"].reverse()
        assert load(value) == records


def test_a_shared_recipe():
    path = shared("data/cdap/wrangler/parse_datetime_wrangler-cdap-data-pipeline.json")
    out, table = written(json.loads(path.read_bytes())), "Wrangler_Test.datetimetab"
    assert edges(out) == {f"{table}.id>id", f"{table}.timestamp>timecolumn"}
    assert out.generated == ("create_date",)
