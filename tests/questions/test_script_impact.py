"""Impact that knows the change: scripts are judged by binding them, and not by their edges."""

import json
import subprocess
import sys

import pytest
from headwater.catalog.questions.column_types import narrows, same_type
from support import copy_job, declare, effects, shared, write

SHOP = {
    "tables": """
        CREATE TABLE orders (id INT, buyer INT, amount DECIMAL(10,2), note TEXT);
        CREATE TABLE banned (buyer INT);
        CREATE TABLE archive (a INT, b INT, c DECIMAL(10,2), d TEXT);
        """,
    "stars": "CREATE VIEW everything AS SELECT * FROM orders",
    "totals": """
        CREATE VIEW totals AS
        SELECT SUM(amount) AS total FROM everything
        WHERE buyer NOT IN (SELECT buyer FROM banned)
        """,
    "top": "CREATE VIEW top AS SELECT total * 2 AS doubled FROM totals",
}


def ingest(catalog, **scripts):
    for name, text in scripts.items():
        write(f"{name}.sql", text)
    catalog.ingest(".", dialect="duckdb")


def entry(impact, name, type):
    [found] = (e for e in impact["affected"] if (e["name"], e["type"]) == (name, type))
    return found


def of_type(impact, type):
    return {each["name"]: each["effect"] for each in impact["affected"] if each["type"] == type}


@pytest.mark.parametrize("as_of", [None, "2999-01-01"])
def test_each_script_is_judged_by_what_the_change_does_to_it(catalog, as_of):
    ingest(catalog, **SHOP)
    cases = [
        ("orders.note", "drop", {"stars": "changes"}),
        ("orders.amount", "drop", {"stars": "changes", "totals": "breaks", "top": "changes"}),
        ("orders.note", "rename:amount2", {"stars": "changes"}),
        ("banned.buyer", "rename:id", {"totals": "changes", "top": "changes"}),
        ("totals.total", "drop", {"top": "breaks"}),
        ("totals", "drop", {"top": "breaks"}),
        ("archive.a", "drop", {}),
    ]
    for name, change, expected in cases:
        dataset, _, column = name.partition(".")
        impact = catalog.impact(dataset, column=column or None, change=change, as_of=as_of)
        assert of_type(impact, "job") == expected, (name, change)
        assert dataset not in of_type(impact, "dataset") and impact["gaps"] == []
        known = {each["id"] for each in (*impact["start"], *impact["affected"])}
        assert all(known >= set(each["path"]) for each in impact["affected"])

    impact = catalog.impact("orders", column="amount", change="drop", as_of=as_of)
    broken = entry(impact, "totals", "job")
    assert (broken["file"], broken["line"]) == ("totals.sql", 2) and "amount" in broken["why"]
    assert of_type(impact, "dataset") == {
        "everything": "changes",
        "totals": "breaks",
        "top": "changes",
    }
    for new_type, effect in (("TEXT", "breaks"), ("INT", "changes"), ("DECIMAL(18,2)", "safe")):
        impact = catalog.impact("orders", column="amount", change=f"retype:{new_type}")
        assert entry(impact, "totals", "job")["effect"] == effect, new_type


def test_scripts_that_do_not_name_the_column_may_still_be_hit(catalog):
    ingest(
        catalog,
        tables=SHOP["tables"],
        by_position="INSERT INTO archive SELECT * FROM orders",
        captured="SELECT note FROM orders JOIN archive ON id = a",
        shown="SELECT * FROM banned",
        counted="SELECT COUNT(*) FROM banned",
    )
    dropped = catalog.impact("archive", column="d", change="drop")
    assert effects(dropped)["by_position"] == effects(dropped)["archive"] == "breaks"
    assert effects(dropped)["captured"] == "changes"  # archive is no longer refreshed
    assert effects(catalog.impact("archive", column="d", change="rename:note"))["captured"] == (
        "breaks"
    )
    values = catalog.impact("banned", column="buyer")
    assert (effects(values), values["gaps"]) == ({"shown": "changes"}, [])


def test_the_script_that_defines_a_column_does_not_break_its_table(catalog):
    ingest(
        catalog,
        all="""
            CREATE TABLE t (x INT); CREATE TABLE spare (x INT);
            CREATE VIEW v AS SELECT x, x + 1 AS y FROM t;
            CREATE TABLE w AS SELECT x FROM v;
            """,
    )
    assert effects(catalog.impact("v", column="y", change="drop")) == {}
    expected = dict.fromkeys(["all", "w", "w.x"], "breaks")
    assert effects(catalog.impact("v", column="x", change="drop")) == expected


def test_a_script_meets_all_the_alterations_that_reach_it(catalog):
    ingest(
        catalog,
        t="CREATE TABLE t (x INT, y INT)",
        a="CREATE VIEW near AS SELECT * FROM t",
        b="CREATE VIEW far AS SELECT * FROM near",
        c="CREATE VIEW joined AS SELECT * FROM t UNION ALL SELECT * FROM far",
    )
    assert set(effects(catalog.impact("t", column="y", change="drop")).values()) == {"changes"}
    assert effects(catalog.impact("far", column="y", change="drop"))["c"] == "breaks"


def test_a_change_passes_between_scripts_and_jobs_that_have_none(catalog):
    star = [{"type": "read", "dataset": "a"}, {"type": "write", "dataset": "b"}]
    jobs = {"name": "star", "operations": star}, copy_job("last", "c", "d", {"y": ["x"]})
    columns = [{"name": "x", "type": "bigint"}, "z"]
    declare(catalog, *jobs, datasets=[{"name": each, "columns": columns} for each in "ab"])
    ingest(catalog, view="CREATE VIEW c AS SELECT * FROM b")
    assert of_type(catalog.impact("a", column="x", change="drop"), "job") == {
        "star": "changes",
        "view": "changes",
        "last": "breaks",
    }
    assert effects(catalog.impact("c", column="x", change="retype:int"))["last"] == "changes"
    assert effects(catalog.impact("c", column="x", change="retype:text"))["last"] == "unknown"


def test_a_statement_that_cannot_be_parsed_is_a_gap_with_its_place(catalog, cli):
    ingest(
        catalog, t="CREATE TABLE t (x INT, y INT)", u="SELECT x FROM t;\nSELECT y FROM t WHERE ("
    )
    for change in ("values", "drop"):
        gaps = catalog.impact("t", column="y", change=change)["gaps"]
        assert [(gap["file"], gap["line"]) for gap in gaps] == [("u.sql", 2)]
    assert "u.sql:2" in cli("impact t --column y --change drop --fail-on breaks", code=1).stdout


def test_the_parser_is_loaded_only_when_a_script_must_be_judged(catalog):
    ingest(catalog, **SHOP)
    code = (
        "import sys; from headwater.catalog import Catalog; c = Catalog();"
        "c.impact('orders', column='amount'); c.trace('top'); assert 'sqlglot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_nightly_gives_all_that_its_header_says(catalog, cli):
    write("nightly.sql", shared("cases/nightly.sql").read_text())
    cli("ingest nightly.sql --dialect duckdb")

    def ask(dataset, column, change):
        command = f"impact {dataset} --column {column} --change '{change}' --format json"
        return json.loads(cli(command).stdout)

    for table in ("orders", "customers", "fx", "refunds", "blocklist"):
        for column in (each["name"] for each in catalog.show(table)["columns"]):
            found = effects(ask(table, column, "drop"))
            if (table, column) in (("orders", "note"), ("customers", "fax")):
                assert set(found.values()) <= {"safe"}, column
            else:
                assert found["report"] in ("breaks", "changes"), column
    rebound = ask("blocklist", "customer_id", "rename:id")
    assert effects(rebound)["report.revenue"] == effects(rebound)["nightly"] == "changes"
    assert entry(rebound, "nightly", "job")["line"] == 18
    assert effects(ask("orders", "amount", "retype:TEXT"))["nightly"] == "breaks"
    narrowed = effects(ask("orders", "amount", "retype:INT"))
    assert narrowed["report.revenue"] == "changes" and "breaks" not in narrowed.values()
    assert set(effects(ask("orders", "amount", "retype:DECIMAL(18,2)")).values()) == {"safe"}
    trace = catalog.trace("report", column="revenue")
    sources = {node["name"] for node in trace["nodes"] if node["dataset"] not in ("dim", "fact")}
    assert sources == {"report.revenue", "orders.amount", "fx.rate", "refunds.refund"}
    assert all(edge["file"] == "nightly.sql" and edge["line"] > 15 for edge in trace["edges"])
    assert "nightly.sql:21" in cli("trace report --column revenue").stdout


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("BIGINT", "int", True),
        ("int", "bigint", False),
        ("decimal(10, 2)", "INT", True),
        ("decimal(10,2)", "decimal(18,2)", False),
        ("decimal(10,2)", "decimal(10,4)", True),
        ("double", "decimal(18,2)", True),
        ("text", "varchar(10)", True),
        ("varchar(10)", "text", False),
        ("timestamp", "date", True),
        ("int", "text", False),
        ("struct<a: int>", "int", False),
        (None, "int", False),
    ],
)
def test_what_plainly_narrows(old, new, expected):
    assert narrows(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("integer", "INT", True),
        ("NUMERIC(10, 2)", "decimal(10,2)", True),
        ("character varying(20)[]", "VARCHAR(20)[]", True),
        ("timestamp with time zone", "TIMESTAMPTZ", True),
        ("timestamp with time zone", "timestamp", False),
        ("numeric(10,2)", "decimal(10,3)", False),
        ("integer", "int[]", False),
        ("int8", "bigint", False),
        (None, "int", False),
    ],
)
def test_which_names_are_of_one_type(old, new, expected):
    assert same_type(old, new) == expected
