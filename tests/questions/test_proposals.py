"""`impact --proposed`: what a branch changes, and what that reaches."""

from pathlib import Path

import pytest
import yaml
from support import copy_job, declare, effects, public_graph, write

MAIN = {
    "orders": "CREATE TABLE orders (id INT, amount DECIMAL(10,2), status TEXT, note TEXT)",
    "paid": """
        CREATE VIEW paid AS
        SELECT id, amount * 2 AS gross, 1 AS one
        FROM orders WHERE status = 'paid'
        """,
    "total": "CREATE VIEW total AS SELECT SUM(gross) AS gross FROM paid",
}


def edit(name, old, new):
    assert old in MAIN[name]
    return {name: MAIN[name].replace(old, new)}


def check_out(files):
    for path in Path("sql").glob("*.sql"):
        path.unlink()
    for name, text in (MAIN | files).items():
        if text is not None:
            write(f"sql/{name}.sql", text)


def changes(impact):
    named = ((filter(None, (e["dataset"], e["column"])), e["change"]) for e in impact["proposed"])
    return {f"{'.'.join(name)} {change.replace(' ', '')}" for name, change in named}


def jobs(impact):
    found = (each for each in impact["affected"] if each["type"] == "job")
    return {each["name"].removeprefix("sql/"): each["effect"] for each in found}


@pytest.fixture
def propose(catalog):
    check_out({})
    catalog.ingest("sql", dialect="duckdb")

    def ask(files):
        check_out(files)
        return catalog.impact(proposed=["sql"], dialect="duckdb")

    return ask


NO_STATUS = edit("orders", " status TEXT,", "")
BRANCHES = [
    ({}, set(), {}),
    (edit("paid", "SELECT id,", "-- Only what's paid.\n\n select\n id,"), set(), {}),
    ({"total": None, "moved": MAIN["total"]}, set(), {}),
    (edit("orders", ", note TEXT", ""), {"orders.note drop"}, {}),
    (edit("orders", "note", "remark"), {"orders.note drop", "orders.remark add"}, {}),
    (NO_STATUS, {"orders.status drop"}, {"paid": "breaks", "total": "changes"}),
    (
        NO_STATUS | edit("paid", " WHERE status = 'paid'", ""),
        {"orders.status drop", "paid values"},
        {"total": "changes"},
    ),
    (
        NO_STATUS | {"paid": None, "total": None},
        {"orders.status drop", "paid drop", "total drop"},
        {},
    ),
    ({"paid": None}, {"paid drop"}, {"total": "breaks"}),
    (edit("paid", "AS gross", "AS sum"), {"paid.gross rename:sum"}, {"total": "breaks"}),
    (edit("paid", "* 2", "* 3"), {"paid.gross values"}, {"total": "changes"}),
    (edit("paid", "'paid'", "'void'"), {"paid values"}, {"total": "changes"}),
    (edit("paid", "'paid'", "'paid' LIMIT 5"), {"paid values"}, {"total": "changes"}),
    (edit("paid", "1 AS", "2 AS"), {"paid values"}, {"total": "changes"}),
    (
        edit("orders", "DECIMAL(10,2)", "INT"),
        {"orders.amount retype:INT"},
        {"paid": "changes", "total": "changes"},
    ),
    (
        {"v2": "ALTER TABLE orders RENAME COLUMN status TO state"},
        {"orders.status rename:state"},
        {"paid": "breaks", "total": "changes"},
    ),
    ({"v2": "DROP VIEW paid"}, {"paid drop"}, {"total": "breaks"}),
    (
        edit("paid", "AS gross", "AS sum") | {"copy": MAIN["total"].replace("(gross)", "(sum)")},
        {"paid.gross rename:sum", "total.gross values"},
        {},
    ),
    (
        {"new": "INSERT INTO orders SELECT 1"},
        set(),
        {"new": "breaks", "paid": "changes", "total": "changes"},
    ),
    ({"new": "SELECT amonut FROM orders"}, set(), {"new": "breaks"}),
]


def test_branches(propose, catalog, driver):
    graph, ingests = public_graph(driver), catalog.ingests()
    wrong = []
    for files, *expected in BRANCHES:
        impact = propose(files)
        if (found := [changes(impact), jobs(impact), impact["gaps"]]) != [*expected, []]:
            wrong.append((files, found))
        known = {each["id"] for each in (*impact["start"], *impact["affected"])}
        assert all(known >= set(each["path"]) for each in impact["affected"])
    assert not wrong, "\n".join(map(repr, wrong))
    assert (public_graph(driver), catalog.ingests()) == (graph, ingests)


def test_another_source_does_not_hide_a_drop(propose, catalog):
    live = {"name": "orders", "columns": ["id", "amount", "status", "note"], "owners": ["shop"]}
    declare(catalog, datasets=[live, {"name": "paid", "owners": ["finance"]}])
    impact = propose(NO_STATUS)
    assert (changes(impact), jobs(impact)["paid"]) == ({"orders.status drop"}, "breaks")
    assert [e["owners"] for e in impact["affected"] if e["name"] == "paid"] == [["finance"]]
    assert jobs(propose(NO_STATUS | edit("paid", "'paid'", "'void'")))["paid"] == "breaks"
    assert "paid" not in jobs(propose(NO_STATUS | edit("paid", "status =", "note =")))


def test_a_script_that_can_no_longer_be_read_drops_nothing_and_fails_the_gate(propose, cli):
    impact = propose(edit("paid", "SELECT id,", "SELECT (id,"))
    assert (changes(impact), jobs(impact)["total"]) == ({"paid unknown"}, "unknown")
    assert {gap["file"] for gap in impact["gaps"]} == {"sql/paid.sql"}
    cli("impact --proposed sql --dialect duckdb --fail-on breaks", code=1)
    cli("impact --proposed sql --dialect duckdb --fail-on breaks --allow-gaps")


def test_a_catalog_file(catalog):
    def propose(columns, *jobs):
        write("schema.yaml", yaml.safe_dump({"datasets": [{"name": "a", "columns": columns}]}))
        write("lineage.yaml", yaml.safe_dump({"jobs": list(jobs)}))
        return catalog.impact(proposed=["schema.yaml", Path("lineage.yaml")])

    own = copy_job("own", "a", "b", {"x": ["x"], "y": ["y"]})
    declare(catalog, datasets=[{"name": "a", "columns": ["x", "y"]}], file="schema.yaml")
    declare(catalog, own)
    declare(catalog, copy_job("theirs", "b", "c", {"z": ["y"]}), file="theirs.yaml")
    impact = propose(["x"], own)
    assert (changes(impact), jobs(impact)) == ({"a.y drop"}, {"own": "breaks", "theirs": "changes"})
    impact = propose(["x"], copy_job("own", "a", "b", {"x": ["x"]}))
    assert (changes(impact), jobs(impact)) == ({"a.y drop", "b.y drop"}, {"theirs": "breaks"})
    impact = propose(["x"], copy_job("own", "a", "b", {"x": ["x"], "y": ["x"]}))
    assert changes(impact) == {"a.y drop", "b.y values"}
    assert set(effects(impact).values()) == {"changes"}


def test_a_gate_that_lacks_its_settings_cannot_pass(catalog, cli):
    check_out({})
    assert "catalog is empty" in cli("impact --proposed sql", code=2).stderr
    cli("ingest sql")
    Path("empty").mkdir()
    for arguments in ("empty", "missing", "", "sql --column x", "sql --as-of 1d"):
        cli(f"impact --proposed {arguments}", code=2)
    cli("impact orders paid", code=2)
    cli("impact orders --dialect duckdb", code=2)
    cli("impact --proposed sql/paid.sql sql/total.sql --fail-on changes")
    gate = "impact --fail-on breaks --format markdown --proposed"
    assert "knows none" in cli(f"{gate} sql --namespace other", code=1).stdout
    write("elsewhere/orders.sql", "CREATE TABLE orders (id INT)")
    cli(f"{gate} elsewhere --namespace other", code=1)
    write("new/fresh.sql", "CREATE TABLE fresh (id INT)")
    cli(f"{gate} new")
    write("sql/pair.sql", "CREATE TABLE one (id INT); CREATE TABLE two (id INT)")
    cli(f"{gate} sql")
