"""The `repair` command: its inputs, what it stores, and `audit`'s notes."""

import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from events import copy
from headwater.catalog import Catalog, InputError
from headwater.loaders.repair.inputs import shown_url
from support import copy_job, csv, declare, edges, ends, gap_codes, public_graph, write

_random = random.Random(7)
ORDERS = [
    (f"o{number}", round(_random.uniform(5, 900), 2), f"note {_random.getrandbits(40):x}")
    for number in _random.sample(range(10_000, 99_999), 120)
]
KEPT = ORDERS[10:70]
FIRST, STRANGER = KEPT[0][0], "o1"
FILES = "orders.csv export.csv --source orders --target export"
WAY = {"source": "orders", "target": "export"}
COLUMNS = {("orders.id", "export.id"), ("orders.amount", "export.cents")}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    csv("orders.csv", "id,amount,note", *(",".join(map(str, each)) for each in ORDERS))
    kept = (f"{key},{round(amount * 100) + 50}" for key, amount, _ in KEPT)
    csv("export.csv", "id,cents", *kept, f"{STRANGER},7")


@pytest.fixture
def loaded(catalog):
    for name in ("orders", "export"):
        catalog.rows.load(f"{name}.csv", name, key="id")
    return catalog


def pairs(result, status=None):
    return {
        tuple("{dataset}.{column}".format(**each[side]) for side in ("source", "target"))
        for each in result["columns"]
        if status in (None, each["status"])
    }


def test_looking_at_files_needs_no_catalog_and_help_no_pandas(tmp_path):
    with Catalog() as catalog:
        result = catalog.repair(".", **WAY)
    assert pairs(result) == COLUMNS
    assert [(each["matched"], each["unmatched"]) for each in result["rows"]] == [(60, 1)]
    assert result["next"] == "headwater repair . --source orders --target export --apply"
    assert not (tmp_path / "unused-home").exists()
    code = "import sys, headwater.catalog.cli.program; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_target_may_lie_in_the_folder_of_its_sources():
    with Catalog() as catalog:
        result = catalog.repair(source=".", target="sent=export.csv")
    assert [(each["source"], each["target"]) for each in result["rows"]] == [("orders", "sent")]


def test_the_report_ends_with_the_command_that_stores_it(catalog, cli, driver):
    before, shown = public_graph(driver), cli(f"repair {FILES}").stdout
    assert "export.cents = 100 * orders.amount + 50" in shown
    assert public_graph(driver) == before
    stored = cli(shown.splitlines()[-1].removeprefix("headwater ")).stdout
    assert "headwater rows load orders.csv --dataset orders" in stored
    trace = catalog.trace("export", column="cents")
    assert (edges(trace), trace["exact"]) == ({("orders.amount", "export.cents")}, False)
    assert (trace["edges"][0]["basis"], trace["edges"][0]["confidence"] >= 0.8) == (
        "inferred",
        True,
    )
    for output in ("json", "csv", "markdown", "html"):
        assert "cents" in cli(f"repair {FILES} --format {output}").stdout


def test_one_apply_is_one_ingest_that_repeats_as_nothing_and_is_undone_whole(loaded, driver):
    before = public_graph(driver)
    result = loaded.repair("orders", "export", apply=True)
    assert (pairs(result, "stored"), result["rows"][0]["linked"]) == (COLUMNS, 60)
    again = loaded.repair("orders.csv", "export.csv", **WAY, apply=True)
    assert (again["status"], pairs(again, "already_stored")) == ("unchanged", COLUMNS)
    assert [each["kind"] for each in loaded.ingests()] == ["repair", "rows", "rows"]

    cell = loaded.trace("export", key=FIRST, column="cents")
    assert edges(cell) == {(f"orders[{FIRST}].amount", f"export[{FIRST}].cents")}
    assert [(e["basis"], e["exact"], e["confidence"] >= 0.8) for e in cell["edges"]] == [
        ("inferred", False, True)
    ]
    down = loaded.trace("orders", key=FIRST, down=True)
    assert edges(down) == {(f"orders[{FIRST}]", f"export[{FIRST}]")}
    assert gap_codes(loaded.trace("export", key=STRANGER)) == ["unlinked_row"]
    audit = loaded.audit()
    assert (audit["ok"], audit["loads"], audit["unchecked"], audit["breaks"]) == (True, [], [], [])
    assert loaded.show("export") and loaded.impact("orders", key=FIRST)["affected"]

    loaded.undo(result["ingest"])
    assert public_graph(driver) == before


def test_known_lineage_is_never_overridden_whenever_it_arrives(loaded):
    def link(file, child):
        header = "source_dataset,source_key,target_dataset,target_key"
        loaded.rows.link(csv(file, header, f"orders,{ORDERS[0][0]},export,{child}"))

    declare(loaded, copy_job("number", "orders", "export", {"id": ["note"]}))
    link("early.csv", FIRST)
    result = loaded.repair(**WAY, apply=True)
    assert pairs(result, "skipped") == {("orders.id", "export.id")}
    assert result["rows"][0]["linked"] == 59
    assert edges(loaded.trace("export", column="id")) == {("orders.note", "export.id")}
    late = KEPT[1][0]
    link("late.csv", late)
    for key in (FIRST, late):
        assert edges(loaded.trace("export", key=key)) == {
            (f"orders[{ORDERS[0][0]}]", f"export[{key}]")
        }
    assert edges(loaded.trace("orders", key=late, down=True)) == set()
    backwards = loaded.repair(source="export", target="orders", apply=True, min_confidence=0)
    assert backwards["status"] == "unchanged"


def test_an_opaque_job_is_noted_and_the_suggested_command_closes_its_gap(loaded, cli):
    loaded.rows.load("export.csv", "export", key="id", from_={"orders": "id"}, job="udf")
    assert "no_column_lineage" in gap_codes(loaded.trace("export", column="cents"))
    [note] = loaded.audit()["breaks"]
    assert note["command"] == "headwater repair --source orders --target export"
    cli(note["command"].removeprefix("headwater ") + " --apply")
    assert gap_codes(loaded.trace("export", column="cents")) == []
    cell = loaded.trace("export", key=FIRST, column="cents")
    assert (ends(cell), cell["exact"]) == ({f"orders[{FIRST}].amount": "source"}, False)
    assert loaded.audit()["breaks"] == []
    assert len(loaded.audit(as_of=loaded.ingests()[1]["at"])["breaks"]) == 1


def test_an_unknown_direction_is_said_and_not_stored(catalog, cli):
    write("twin.csv", Path("orders.csv").read_text())
    shown = cli("repair orders.csv twin.csv --apply").stdout
    assert "The direction cannot be known" in shown
    assert catalog.ingests() == []
    shown = cli(shown.splitlines()[-1].removeprefix("headwater ")).stdout
    assert catalog.ingests() == []
    cli(shown.splitlines()[-1].removeprefix("headwater "))
    assert len(catalog.ingests()) == 1


def test_a_review_settles_an_unknown_direction_only_by_saying_so(catalog):
    write("twin.csv", Path("orders.csv").read_text())
    found = catalog.repair("orders.csv", "twin.csv")
    untouched = catalog.repair(proposals=write("p.json", json.dumps(found)), apply=True)
    assert (untouched["status"], untouched["next"]) == ("unchanged", None)
    first, second, _ = found["columns"]
    first["direction"]["known"] = True
    result = catalog.repair(proposals=found, apply=True)
    assert [each["status"] for each in result["columns"]] == ["stored", "skipped", "skipped"]
    catalog.undo(result["ingest"])
    first["direction"]["known"] = False
    second["source"], second["target"] = second["target"], second["source"]
    result = catalog.repair(proposals=found, apply=True)
    assert [each["status"] for each in result["columns"]] == ["skipped", "stored", "skipped"]


def test_a_file_pruned_to_nothing_says_so(catalog, cli):
    write("p.json", json.dumps(catalog.repair(".", **WAY) | {"columns": [], "rows": []}))
    assert "No proposal in the file is left" in cli("repair --apply --proposals p.json").stdout


def test_a_reviewed_file_is_stored_as_pruned_and_flipped(loaded, cli):
    found = json.loads(cli(f"repair {FILES} --format json").stdout)
    found["columns"] = [each for each in found["columns"] if each["method"] == "linear"]
    for each in (*found["columns"], *found["rows"]):
        each["source"], each["target"] = each["target"], each["source"]
    write("reviewed.json", json.dumps(found))
    assert cli("repair --proposals reviewed.json").stdout.endswith("reviewed.json --apply\n")
    cli("repair --apply --proposals reviewed.json")
    assert edges(loaded.trace("orders", column="amount")) == {("export.cents", "orders.amount")}
    assert edges(loaded.trace("orders", column="id")) == set()
    assert edges(loaded.trace("orders", key=FIRST)) == {(f"export[{FIRST}]", f"orders[{FIRST}]")}


def test_rows_are_linked_only_if_they_are_those_that_were_compared(loaded):
    found = loaded.repair("orders.csv", "export.csv", **WAY)
    shuffled = pd.read_csv("export.csv", dtype=str).iloc[::-1]
    loaded.rows.load(shuffled, "export", key="id")
    assert loaded.repair(proposals=found, apply=True)["rows"][0]["status"] == "skipped"
    assert loaded.repair("export.csv", proposals=found, apply=True)["rows"][0]["linked"] == 60
    assert edges(loaded.trace("export", key=FIRST)) == {(f"orders[{FIRST}]", f"export[{FIRST}]")}


def test_bad_proposals_name_their_place_and_store_nothing(loaded):
    good = loaded.repair(**WAY)
    column, rows = good["columns"][0], good["rows"][0]
    cases = [
        ('{"columns": [,]}', "p.json line 1, column 14"),
        ("[]", 'has no "columns"'),
        ({"format_version": 2}, "format_version '2', and this Headwater reads 1"),
        ({"columns": [{**column, "confidence": 7}]}, r"columns\[0\].confidence should be less"),
        ({"columns": [{"source": column["source"]}]}, r'columns\[0\] lacks "target"'),
        ({"columns": [{**column, "source": column["target"]}]}, "same source and target"),
        ({"columns": [column, column]}, r"columns\[1\] repeats"),
        ({"columns": [{**column, "source": {"dataset": "ordrs", "column": "id"}}]}, "'orders'"),
        ({"columns": [{**column, "source": {"dataset": "orders", "column": "amont"}}]}, "'amount'"),
        ({"rows": [{**rows, "pairs": {"orders": "AAAA", "export": "AAAA"}}]}, r"rows\[0\].pairs"),
    ]
    for content, message in cases:
        text = content if isinstance(content, str) else json.dumps(good | content)
        with pytest.raises(InputError, match=message):
            loaded.repair(proposals=write("p.json", text), apply=True)
    assert len(loaded.ingests()) == 2


def test_bad_input_says_the_cure(catalog, cli):
    write("other/orders.csv", "id\n1\n")
    catalog.ingest("export.csv")
    for arguments, message in {
        "": "Give the files",
        "ordrs.csv export.csv": "Did you mean 'orders.csv'?",
        "orders.csv --target nothing": "is no file, folder or dataset",
        "orders.csv export": "has no rows in the catalog",
        "orders.csv other/orders.csv": "NAME=FILE",
        "orders.csv --source orders --target orders.csv": "both a --source and a --target",
        "orders.csv --min-confidence nan": "from 0 to 1",
        "--proposals none.json": "none.json cannot be read",
    }.items():
        assert message in cli(f"repair {arguments}", code=2).stderr, arguments
    named = catalog.repair("orders.csv", "old=other/orders.csv", {"frame": pd.DataFrame({"x": []})})
    assert {each["dataset"] for each in named["datasets"]} == {"orders", "old", "frame"}


@pytest.mark.parametrize("scheme", ["sqlite", "duckdb"])
def test_a_database_gives_its_tables_and_keys_under_the_names_that_ingest_gives(catalog, scheme):
    with closing({"sqlite": sqlite3, "duckdb": duckdb}[scheme].connect("shop.db")) as db:
        db.execute('CREATE TABLE orders (id TEXT PRIMARY KEY, amount DOUBLE, "a note" TEXT)')
        db.execute("CREATE TABLE export (id TEXT PRIMARY KEY, cents DOUBLE)")
        db.execute("CREATE TABLE items (of_order TEXT REFERENCES orders (id))")
        db.execute("BEGIN")
        db.executemany("INSERT INTO orders VALUES (?, ?, ?)", ORDERS)
        db.executemany("INSERT INTO export VALUES (?, ?)", [(k, 100 * x) for k, x, _ in KEPT])
        db.commit()
    url = f"{scheme}:///shop.db"
    catalog.ingest(url)
    result = catalog.repair(url, **WAY, apply=True)
    assert {each["known_by"] for each in result["keys"]} == {"metadata"}
    assert len(edges(catalog.trace("export", column="cents"))) == 1
    assert edges(catalog.trace("items")) == set()
    assert "Only the first 100 rows" in catalog.repair(url, max_rows=100)["warnings"][0]


def test_a_url_is_shown_without_its_secrets():
    url = "postgres://ann:hunter2@db.invalid:5432/shop?sslpassword=hunter3"
    assert shown_url(url) == "postgres://ann:***@db.invalid:5432/shop?sslpassword=***"


def test_audit_notes_each_cause_and_still_passes(catalog, cli):
    alone = ["prices", "prices_fixed", "stock_legacy", "stock", "lonely"]
    declare(
        catalog,
        copy_job("report", "tmp_totals", "report", {"x": ["x"]}),
        copy_job("clean", "prices", "clean", {"x": ["x"]}),
        datasets=[{"name": name} for name in alone],
    )
    event = copy(1, "sync", "a", "b")
    event["inputs"][0]["namespace"], event["outputs"][0]["facets"] = "crm", {}
    catalog.receive([event])
    catalog.ingest(write("udf.sql", "CREATE TABLE scored AS SELECT s.x FROM score_all(1) AS s"))
    audit = catalog.audit()
    assert {each["dataset"]: each["cause"] for each in audit["breaks"]} == {
        "report": "temporary_object",
        "scored": "opaque_function",
        "b": "external_system",
        "stock": "migration",
        "prices_fixed": "manual_handling",
        "lonely": "not_recorded",
        "stock_legacy": "not_recorded",
    }
    for each in audit["breaks"]:
        assert catalog.audit(each["dataset"])["breaks"] == [each]
    assert (audit["ok"], catalog.audit(namespace="crm")["breaks"]) == (True, [])
    shown = cli("audit --limit 2").stdout
    assert "(2 of 7)" in shown and shown.count("headwater repair") == 2


def test_a_formula_is_shown_and_never_stored(catalog):
    assert any("formula" in each for each in catalog.repair(".", **WAY, apply=True)["columns"])
    assert [e["expression"] for e in catalog.trace("export", column="cents")["edges"]] == ["linear"]


@pytest.mark.parametrize(
    "text", ["host=x password=s3cret", "password = 's3cret/a.csv'", "Server=x;Token=s3cret"]
)
def test_a_connection_string_is_refused_and_not_shown(catalog, text):
    for given, options in (([text], {}), (["orders.csv"], {"target": text})):
        with pytest.raises(InputError, match="as a URL") as raised:
            catalog.repair(*given, **options)
        assert "s3cret" not in str(raised.value)


def test_a_guess_against_a_known_path_of_two_steps_is_skipped(loaded):
    there = copy_job("there", "export", "middle", {"id": ["id"]})
    declare(loaded, there, copy_job("back", "middle", "orders", {"id": ["id"]}))
    result = loaded.repair(**WAY, apply=True)
    assert {each["reason"] for each in (*result["columns"], *result["rows"])} == {
        "It is known to be the other way: orders comes from export."
    }


@pytest.mark.parametrize("cycle", [["orders", "export"], ["orders", "export", "third"]])
def test_one_apply_closes_no_cycle(catalog, cycle):
    csv("third.csv", "id", "1")
    steps = [{"dataset": name, "column": "id"} for name in cycle]
    columns = [
        {"source": source, "target": target, "confidence": 0.9}
        for source, target in zip(steps, [*steps[1:], steps[0]], strict=True)
    ]
    result = catalog.repair(".", proposals={"columns": columns}, apply=True)
    assert [e["status"] for e in result["columns"]] == [*["stored"] * (len(cycle) - 1), "skipped"]
    assert edges(catalog.trace("orders")) == set()


@pytest.mark.parametrize("pruned", [{}, {"columns": []}])
def test_later_column_lineage_from_elsewhere_hides_the_row_links(loaded, pruned):
    found = loaded.repair(**WAY) | pruned
    loaded.repair(proposals=found, apply=True)
    assert edges(loaded.trace("export", key=FIRST)) == {(f"orders[{FIRST}]", f"export[{FIRST}]")}
    declare(loaded, copy_job("real", "ledger", "export", {"id": ["id"], "cents": ["cents"]}))
    assert edges(loaded.trace("export", key=FIRST)) == set()
    assert edges(loaded.trace("orders", key=FIRST, down=True)) == set()
    assert loaded.repair(proposals=found, apply=True)["rows"][0]["status"] == "skipped"


def test_templates_follow_known_links_and_no_inferred_one(loaded):
    def reached(template, dataset, key):
        given = {"dataset": dataset, "key": key} | ({"column": "id"} if "cell" in template else {})
        found = loaded.query(template=template, params=given)
        return {each["key"] for each in found if each["dataset"] != dataset}

    loaded.repair(**WAY, apply=True)
    header, parent = "source_dataset,source_key,target_dataset,target_key", ORDERS[0][0]
    loaded.rows.link(csv("late.csv", header, f"orders,{parent},export,{FIRST}"))
    for template in ("row_upstream", "row_origins", "cell_upstream"):
        assert reached(template, "export", FIRST) == {parent}, template
    for template in ("row_downstream", "row_impact", "cell_downstream"):
        assert reached(template, "orders", FIRST) == set(), template


def test_audit_after_a_partial_repair_looks_for_another_source(loaded):
    found = loaded.repair(**WAY)
    found["columns"] = [each for each in found["columns"] if each["method"] != "linear"]
    loaded.repair(proposals=found, apply=True)
    [note] = loaded.audit()["breaks"]
    assert (note["cause"], note["evidence"].endswith("for cents.")) == ("not_recorded", True)
    assert note["command"] == "headwater repair --source FOLDER --target export"


def test_audit_suggests_one_direction_for_an_edited_copy(catalog):
    for name in ("orders", "orders_fixed"):
        catalog.rows.load("orders.csv", name, key="id")
    assert {each["command"] for each in catalog.audit()["breaks"]} == {
        "headwater repair --source orders --target orders_fixed",
        "headwater repair --source FOLDER --target orders",
    }


def test_an_absolute_edge_has_the_least_confidence_on_its_own_way(catalog):
    csv("third.csv", "id", "1")
    orders, export, third = ({"dataset": e, "column": "id"} for e in ("orders", "export", "third"))
    columns = [
        {"source": orders, "target": export, "confidence": 0.85},
        {"source": export, "target": third, "confidence": 0.95},
    ]
    catalog.repair(".", proposals={"columns": columns}, apply=True)
    declare(catalog, copy_job("known", "orders", "side", {"id": ["id"]}))
    trace = catalog.trace("orders", column="id", down=True, absolute=True)
    assert {(each["basis"], each["confidence"]) for each in trace["edges"]} == {
        ("inferred", 0.85),
        ("declared", None),
    }
