"""The records that each kind of node gives."""

import pytest
from dbt.manifests import (
    INVOCATION,
    built,
    generic_test,
    manifest,
    model,
    node,
    of_type,
    read,
    source,
    table,
)
from headwater.loaders.records import Column, Dataset, ForeignKey, Job, Run, Script, Table, Write

RAW = source("raw")


def test_a_compiled_model_leaves_its_columns_to_its_sql():
    documented = {
        "id": {"description": "The key", "tags": ["core"]},
        "email": {"config": {"meta": {"pii": True}}},
        "new": {"data_type": "text"},
        "gone": {},
    }
    users = model("users", "select id, email, new from raw", RAW, columns=documented)
    again = source("again", identifier="users", columns={"id": {"tags": ["shared"]}})
    built((users, {"ID": "INTEGER", "stale": "TEXT"}), (again, {"stale": "TEXT"}))
    project = read(manifest(RAW, users, again))
    script = of_type(project, Script)["users"]
    assert script.target == Table(
        table("users"),
        (
            Column("ID", "INTEGER", "The key", ("core", "shared")),
            Column("stale", "TEXT"),
            Column("email", tags=("pii",)),
            Column("new", "text"),
        ),
        complete=True,
    )
    assert (script.mode, script.inputs, script.dialect) == ("overwrite", (table("raw"),), "duckdb")
    assert not any(each.columns for each in project.records if isinstance(each, Dataset))
    assert not project.warnings


def test_sources_and_seeds_have_columns():
    raw = source("raw", columns={"id": {"description": "The key"}, "typo": {}})
    moved = source("moved", identifier="after")
    types = {"column_types": {"code": "text", "of_another_seed": "int"}}
    seed = node("seed", "codes", columns={"code": {}, "Name": {"quote": True}}, config=types)
    before = moved | {"identifier": "before"}
    built((raw, {"ID": "INT", "A": "STRUCT", "A.B": "INT"}), (before, {"X": "INT"}))
    found = of_type(read(manifest(raw, seed, moved, adapter_type="snowflake")), Dataset)
    assert {name: (each.coverage, each.columns) for name, each in found.items()} == {
        "raw": (
            "complete",
            (
                Column("ID", "INT", "The key"),
                Column("A", "STRUCT"),
                Column("A.B", "INT", parent="A"),
            ),
        ),
        "codes": ("adds", (Column("CODE", "text"), Column("Name"))),
        "after": ("seen", ()),
    }


def test_owners_and_tags():
    meta = {"owner": "@ann", "pii": True, "tier": 1, "beta": False, "url": "s3://a/b", "list": []}
    users = model("users", "select 1", meta=meta, tags=["daily"], group="core", description="All")
    raw = source("raw", source_meta={"owners": [{"name": "Bo"}, "Cy"]}, config={"tags": "raw"})
    groups = {"group.shop.core": {"name": "core", "owner": {"name": "Core", "email": "c@x.org"}}}
    test = generic_test("unique", users, "id")
    project = read(manifest(users, raw, test, more={"groups": groups}))
    datasets, jobs = of_type(project, Dataset), of_type(project, Job)
    for each in (datasets["users"], jobs["users"]):
        assert (each.description, each.owners) == ("All", ("@ann", "c@x.org"))
        assert each.tags == ("daily", "pii", "tier=1")
    assert (datasets["raw"].owners, datasets["raw"].tags) == (("Bo", "Cy"), ("raw",))
    assert jobs["unique_users_id"].owners == ("@ann", "c@x.org")


def test_readers_of_ephemeral_models_and_metrics_depend_on_the_tables_behind_them():
    step = model("step", "select 1", RAW, config={"materialized": "ephemeral"})
    daily = model("daily", "select 1", step, config={"materialized": "incremental"})
    metric = {"unique_id": "metric.shop.m"}
    board = node("exposure", "board", step, metric, owner={"name": "Finance"}, url="http://bi/1")
    parents = {"metric.shop.m": ["semantic_model.s", "metric.shop.m"]}
    parents["semantic_model.s"] = [daily["unique_id"]]
    project = read(manifest(RAW, step, daily, board, more={"parent_map": parents}))
    assert of_type(project, Dataset).keys() == {"raw", "daily"}
    [script] = of_type(project, Script).values()
    assert (script.inputs, script.mode) == ((table("raw"),), "append")
    job = of_type(project, Job)["board"]
    assert (job.kind, job.owners, job.description) == ("exposure", ("Finance",), "http://bi/1")
    assert job.accesses == ((table("daily"), "read"), (table("raw"), "read"))


def test_models_without_sql_give_lineage_between_tables():
    foreign = node("model", "foreign", package="other")
    plain = model("plain", None, RAW, foreign, model("lost", None), columns={"id": {}})
    python = model("python", "def model(dbt, session): ...", plain, language="python")
    project = read(manifest(RAW, foreign, plain, python, model("done", "select 1")))
    writes = of_type(project, Write)
    assert {n: (e.inputs, e.edges, [g.code for g in e.gaps]) for n, e in writes.items()} == {
        "plain": ((table("foreign"), table("raw")), None, ["not_compiled", "missing_parent"]),
        "python": ((table("plain"),), None, ["python_model"]),
    }
    assert of_type(project, Run)["plain"].state == "declared"
    assert of_type(project, Dataset)["plain"].columns == (Column("id"),)
    assert of_type(project, Script).keys() == {"done"}
    [warning] = project.warnings
    assert "for model.shop.plain, and" in warning
    assert "dbt compile" in warning


def test_tests_give_uses_and_keys():
    users, orders = model("users", "select 1"), model("orders", "select 1")
    declared = model(
        "declared", "select 1", constraints=[{"type": "primary_key", "columns": ["k"]}]
    )
    tests = [
        generic_test("unique", users, "email"),
        generic_test("unique", users, "id", sql="select id from users"),
        generic_test("not_null", users, "id") | {"attached_node": users["unique_id"]},
        generic_test("unique", declared, "other"),
        generic_test("unique", orders, "day") | {"config": {"where": "open"}},
        generic_test("unique", orders, "a || b"),
        generic_test("relationships", orders, "user", users, to="ref('users')", field="id"),
        generic_test("unique_combination_of_columns", RAW, None, combination_of_columns=["a", "b"]),
    ]
    project = read(manifest(RAW, users, orders, declared, *tests))
    datasets, jobs = of_type(project, Dataset), of_type(project, Job)
    keys = {name: each.key for name, each in datasets.items()}
    assert keys == {"users": ("id",), "orders": (), "declared": ("k",), "raw": ("a", "b")}
    assert datasets["orders"].foreign_keys == (ForeignKey(("user",), table("users"), ("id",)),)
    related = jobs["relationships_orders_user"]
    assert related.kind == "test"
    assert related.uses == ((table("orders"), "user"), (table("users"), "id"))
    assert [each.code for each in jobs["unique_orders_a || b"].gaps] == ["not_compiled"]
    script = of_type(project, Script)["unique_users_id"]
    assert (script.target, script.schema, script.inputs) == (None, "main", (table("users"),))


@pytest.mark.parametrize(
    ("raw", "compiled", "place"),
    [
        ("select a\nfrom {{ ref('t') }}", "select a\nfrom t", ("models/m.sql", 1)),
        ("{{ config(\n  x=1\n) }}\nselect a", "\nselect a", ("models/m.sql", 3)),
        ("select\n{{ many() }}\nfrom t", "select\na,\nb\nfrom t", None),
        ("select\n{# a\nb #}\nfrom t", "select\n\nfrom t", None),
    ],
)
def test_lines_count_in_the_models_own_file_where_they_can(raw, compiled, place):
    elsewhere = "C:\\ci\\out\\compiled\\shop\\models\\m.sql"
    given = model("m", compiled, raw_code=raw, compiled_path=elsewhere)
    script = of_type(read(manifest(given)), Script)["m"]
    assert (script.file, script.first_line) == (place or ("target/compiled/shop/models/m.sql", 1))


def test_two_compiles_of_the_same_code_give_the_same_records():
    fixed = "2020-01-01 00:00:00.000001+00:00"

    def compiled(invocation, day, order):
        sql = f"select '{invocation}', '{day} 02:09:59.123456+00:00', '{fixed}'"
        parents = [RAW, source("other")][::order]
        nodes = [*parents, model("m", sql, *parents, raw_code="{{ audit() }}")][::order]
        return read(manifest(*nodes, invocation_id=invocation, generated_at=f"{day}T02:10:00Z"))

    first = compiled(INVOCATION, "2026-03-01", 1)
    assert first == compiled(INVOCATION.replace("1", "9"), "2026-04-02", -1)
    assert fixed in of_type(first, Script)["m"].text


def test_a_source_that_is_a_file_is_read_by_its_name():
    raw = source("raw", relation_name="read_csv('raw.csv', header = true)")
    project = read(manifest(raw, model("m", f"select * from {raw['relation_name']}", raw)))
    assert of_type(project, Script)["m"].text == 'select * from "shop"."main"."raw"'
