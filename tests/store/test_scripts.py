"""SQL is kept as it was given, and read again when what it depends on changes."""

import itertools
import json
import sqlite3
from contextlib import closing

import pytest
from events import DB, dataset, event, time
from headwater.catalog import InputError
from support import csv, edges, empty, gap_codes, names, public_graph, write

TABLES = "CREATE TABLE a (x INT, y INT); CREATE TABLE b (p INT, q INT);"
LOAD = "INSERT INTO b SELECT * FROM a"
VIEW = "CREATE VIEW v AS SELECT * FROM b WHERE q > 0"


def columns(catalog, name, **options):
    return [each["name"] for each in catalog.show(name, **options)["columns"]]


def test_files_give_one_graph_together_or_one_by_one_in_any_order(catalog, driver):
    files = [write(f"sql/{n}.sql", text) for n, text in enumerate((VIEW, LOAD, TABLES))]
    assert catalog.ingest("sql", at=time(0))["scripts"] == 3
    assert names(catalog.trace("v", column="p")) == ["v.p", "b.p", "a.x"]

    def lineage():
        """Without the plans of earlier readings, which are history."""
        found = public_graph(driver)[1]
        return [each for each in found if each[3][0] in (("Column",), ("Dataset",))]

    expected = lineage()
    for order in itertools.islice(itertools.permutations(files), 0, None, 2):
        empty(driver)
        for file in order:
            catalog.ingest(file, at=time(0))
        assert lineage() == expected


@pytest.mark.parametrize("schema", ["sql", "csv", "rows", "event"])
def test_an_insert_takes_the_selects_names_until_the_schema_arrives(catalog, schema):
    catalog.ingest(write("load.sql", "INSERT INTO b SELECT x, y FROM a"), namespace=DB)
    trace = catalog.trace("b", column="x")
    assert (edges(trace), trace["exact"]) == ({("a.x", "b.x")}, False)
    if schema == "sql":
        result = catalog.ingest(write("tables.sql", TABLES), namespace=DB)
    elif schema == "csv":
        result = catalog.ingest(csv("b.csv", "p,q", "1,2"), namespace=DB)
    elif schema == "rows":
        result = catalog.rows.load(csv("b.csv", "p,q", "1,2"), "b", namespace=DB)
    else:
        result = catalog.receive([event("COMPLETE", 0, "j", [], [dataset("b", "p", "q")])])
    assert columns(catalog, "b") == ["p", "q"]
    assert edges(catalog.trace("b", column="q")) == {("a.y", "b.q")}
    catalog.undo(result["ingest"])
    assert columns(catalog, "b") == ["x", "y"]


def test_a_change_reads_only_the_scripts_that_it_reaches(catalog):
    for name, text in {"tables": TABLES, "load": LOAD, "view": VIEW}.items():
        write(f"sql/{name}.sql", text)
    write("sql/top.sql", "CREATE VIEW top AS SELECT p FROM v")
    write("sql/last.sql", "CREATE VIEW last AS SELECT * FROM top")
    catalog.ingest("sql", at=time(0))
    assert catalog.ingest("sql")["status"] == "unchanged"
    write("sql/view.sql", VIEW.replace("> 0", "> 1"))
    assert catalog.ingest("sql")["scripts"] == 1
    write("sql/view.sql", "CREATE VIEW v AS SELECT p, q AS r FROM b")
    assert catalog.ingest("sql")["scripts"] == 2
    assert columns(catalog, "v") == ["p", "r"]
    assert columns(catalog, "v", as_of=time(1)) == ["p", "q"]


def test_a_column_that_goes_away_leaves_a_gap_and_no_edge(catalog):
    catalog.ingest(write("tables.sql", TABLES), write("v.sql", "CREATE VIEW v AS\nSELECT y FROM a"))
    result = catalog.ingest(write("tables.sql", "CREATE TABLE a (x INT)"))
    assert any(each.startswith("v.sql:2: ") for each in result["warnings"])
    assert columns(catalog, "a") == ["x"]
    assert "unknown_column" in gap_codes(catalog.trace("v", column="y"))


def test_undoing_a_script_takes_all_that_was_ever_drawn_from_it(catalog, driver):
    first = catalog.ingest(write("load.sql", LOAD))["ingest"]
    second = catalog.ingest(write("tables.sql", TABLES))["ingest"]
    catalog.undo(first)
    assert edges(catalog.trace("b")) == set()
    catalog.undo(second)
    left = "MATCH (n) WHERE NOT (n:Catalog OR n:_Ingest) RETURN labels(n), properties(n)"
    assert driver.execute_query(left).records == []


def test_a_deleted_file_is_retired(catalog):
    write("sql/tables.sql", TABLES)
    file = write("sql/load.sql", LOAD)
    catalog.ingest("sql")
    file.unlink()
    catalog.ingest("sql")
    assert edges(catalog.trace("b")) == set()
    assert [each["name"] for each in catalog.show()["jobs"]] == ["sql/tables"]


def test_migrations_apply_in_the_order_of_their_numbers(catalog):
    write("sql/V1.sql", TABLES + "CREATE VIEW v AS SELECT x FROM a")
    write(
        "sql/V2.sql", "ALTER TABLE a ADD COLUMN z INT; CREATE OR REPLACE VIEW v AS SELECT p FROM b"
    )
    write("sql/V10.sql", "ALTER TABLE a DROP COLUMN y; CREATE OR REPLACE VIEW v AS SELECT z FROM a")
    catalog.ingest("sql")
    assert (columns(catalog, "a"), columns(catalog, "v")) == (["x", "z"], ["z"])
    assert edges(catalog.trace("v")) == {("a", "v")}


def test_a_table_that_one_file_rebuilds_keeps_what_another_adds(catalog):
    catalog.ingest(write("add.sql", "INSERT INTO t SELECT x FROM late"))
    catalog.ingest(write("build.sql", "CREATE TABLE t AS SELECT x FROM early"))
    assert edges(catalog.trace("t", column="x")) == {("early.x", "t.x"), ("late.x", "t.x")}


def test_two_scripts_temporary_tables_stay_apart(catalog):
    for source, target in ("ab", "cd"):
        text = f"CREATE TEMP TABLE tmp AS SELECT x FROM {source};"
        text += f"CREATE TABLE {target} AS SELECT x FROM tmp; DROP TABLE tmp"
        write(f"sql/{target}.sql", text)
    catalog.ingest("sql")
    assert [each["name"] for each in catalog.show()["datasets"]] == list("abcd")
    assert edges(catalog.trace("d", column="x")) == {("c.x", "d.x")}


@pytest.mark.parametrize(
    ("dialect", "source"), [("duckdb", "Orders"), ("tsql", "Orders"), ("postgres", "orders")]
)
def test_a_known_table_in_another_case_resolves_by_the_dialect(catalog, dialect, source):
    catalog.ingest(csv("Orders.csv", "id", "1"))
    catalog.ingest(write("v.sql", "CREATE VIEW v AS SELECT id FROM ORDERS"), dialect=dialect)
    assert edges(catalog.trace("v")) == {(source, "v")}


def test_the_project_gives_the_dialect_and_the_rest_of_each_name(catalog):
    write("headwater.toml", f'namespace = "{DB}"\ndatabase = "shop"\nschema = "public"')
    catalog.ingest(write("etl/v.sql", "CREATE VIEW v AS\nSELECT X::text AS x FROM Raw.A"))
    [edge] = catalog.trace("v", column="x")["edges"]
    assert edges(catalog.trace("v")) == {("shop.raw.a", "shop.public.v")}
    assert (edge["job"], edge["basis"], edge["file"], edge["line"]) == (
        "etl/v",
        "parsed",
        "etl/v.sql",
        2,
    )
    with pytest.raises(InputError, match="Did you mean 'snowflake'"):
        catalog.ingest("etl", dialect="snowflak")


def test_a_pipe_and_a_log_are_known_by_their_content(cli, catalog):
    cli("ingest - --source piped", input="-- a view\ncreate view v as select x from a")
    rows = [{"query_text": f"INSERT INTO b SELECT x FROM v WHERE x > {n}"} for n in range(3)]
    cli(f"ingest {write('history.jsonl', chr(10).join(map(json.dumps, rows)))}")
    assert names(catalog.trace("b")) == ["b", "v", "a"]
    assert len(catalog.show()["jobs"]) == 2


def test_a_run_that_names_fewer_inputs_than_its_script_casts_no_doubt_on_it(catalog):
    text = "CREATE TABLE t AS SELECT a.x, b.y FROM a, b"
    catalog.ingest(write("model.sql", text), namespace=DB, at=time(0))
    run = event("COMPLETE", 1, "model", ["a"], ["t"])
    catalog.receive([run | {"job": {"namespace": DB, "name": "model"}}])
    assert edges(catalog.trace("t")) == {("a", "t"), ("b", "t")}
    assert catalog.trace("t", column="y")["exact"]


def schemas(catalog):
    """Every column, and every edge between columns."""
    return catalog.query(
        """MATCH (d:Dataset)-[:HAS_COLUMN]->(c)
           OPTIONAL MATCH (c)-[:DERIVED_FROM]->(s)<-[:HAS_COLUMN]-(t)
           RETURN [d.name, c.name, t.name, s.name] AS edge ORDER BY edge"""
    )


EDITS = {
    "a script that reads every level": (
        {f"t{n + 1}": f"CREATE VIEW t{n + 1} AS SELECT * FROM t{n}" for n in range(6)}
        | {"t0": "CREATE TABLE t0 (a INT, b INT)"}
        | {"z": ";".join(f"CREATE VIEW z{n} AS SELECT * FROM t{n}" for n in range(7))},
        {"t0": "CREATE TABLE t0 (a INT)"},
    ),
    "a comment in an early migration": (
        {"v1": "CREATE TABLE t (a INT)", "v2": "DROP TABLE t; CREATE TABLE t (b INT)"}
        | {"reader": "CREATE VIEW r AS SELECT * FROM t"},
        {"v1": "-- first\nCREATE TABLE t (a INT)"},
    ),
    "a column for a later migration to rename": (
        {"v1": "CREATE TABLE t (a INT, c INT)", "v2": "ALTER TABLE t RENAME COLUMN c TO d"}
        | {"v3": "ALTER TABLE t ADD COLUMN e INT", "reader": "CREATE VIEW r AS SELECT * FROM t"},
        {"v1": "CREATE TABLE t (b INT, c TEXT)", "v4": "ALTER TABLE t DROP COLUMN e"},
    ),
}


@pytest.mark.parametrize("case", EDITS)
def test_an_edit_gives_what_a_fresh_ingest_would(catalog, driver, case):
    for files in EDITS[case]:
        for name, text in files.items():
            write(f"sql/{name}.sql", text)
        catalog.ingest("sql")
    edited = schemas(catalog)
    empty(driver)
    catalog.ingest("sql")
    assert edited == schemas(catalog)


def test_a_file_that_comes_later_redefines_a_view_whatever_its_name(catalog):
    for name in ("old", "new"):
        catalog.ingest(write(f"{name}.sql", f"CREATE OR REPLACE VIEW v AS SELECT x FROM {name}_t"))
    assert edges(catalog.trace("v", column="x")) == {("new_t.x", "v.x")}


def test_undo_mends_what_a_later_ingest_drew_from_it(catalog):
    catalog.ingest(write("t.sql", "CREATE TABLE t (a INT)"), at=time(0))
    slip = catalog.ingest(write("t.sql", "CREATE TABLE t (a INT, oops INT)"), at=time(1))["ingest"]
    catalog.ingest(write("r.sql", "CREATE VIEW r AS SELECT * FROM t"), at=time(2))
    catalog.undo(slip)
    assert columns(catalog, "r") == columns(catalog, "r", as_of=time(3)) == ["a"]


def test_a_password_in_a_live_view_is_not_stored(catalog, driver):
    with closing(sqlite3.connect("app.db")) as db:
        db.execute("CREATE VIEW v AS SELECT 'postgres://u:hunter2@h/db' AS url")
    catalog.ingest("sqlite:///app.db")
    assert columns(catalog, "v") == ["url"]
    assert "hunter2" not in str(driver.execute_query("MATCH (n) RETURN properties(n)").records)
