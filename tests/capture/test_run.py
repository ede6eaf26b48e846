"""`headwater run`, from a file to the answers. The engines have their own tests."""

import json

import duckdb
import pandas as pd
import pytest
import sqlalchemy
from headwater.catalog import InputError
from support import csv, edges, effects, ends, gap_codes, names, public_graph, shared, write

URL = "duckdb:///shop.duckdb"
ORDERS = """
    CREATE TABLE orders (id INT PRIMARY KEY, region TEXT, amount INT, status TEXT, email TEXT);
    INSERT INTO orders VALUES (1, 'EU', 10, 'paid', 'ann@example.com'),
      (2, 'EU', 25, 'paid', 'bo@example.com'), (3, 'US', 7, 'void', 'cy@example.com'),
      (4, 'US', 9, 'paid', 'di@example.com');
"""
REVENUE = """
    CREATE OR REPLACE TABLE revenue AS
    SELECT region, sum(amount) AS total, count(*) AS n FROM orders
    WHERE status = 'paid' GROUP BY region ORDER BY region;
"""


def outside(sql):
    with duckdb.connect("shop.duckdb") as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def run(catalog):
    outside(ORDERS)

    def run(sql, file="job.sql", **options):
        [receipt] = catalog.run(write(file, sql), on=URL, **options)
        return receipt

    return run


def short(found):
    if isinstance(found, dict):
        return {short(name): value for name, value in found.items()}
    return found.removeprefix("shop.main.") if isinstance(found, str) else set(map(short, found))


def sources(catalog, dataset, **question):
    trace = catalog.trace(dataset, **question)
    assert trace["gaps"] == []
    return short(name for name, end in ends(trace).items() if end == "source")


def stored(receipt):
    new = (each for each in receipt["loads"] if each["ingest"] == receipt["ingest"])
    return [(short(each["dataset"]), each["mode"], each["rows"]) for each in new]


def row_values(driver):
    found = driver.execute_query("MATCH (r:Row) RETURN properties(r) AS row").records
    return json.dumps([each["row"] for each in found])


def test_a_cell_traces_to_its_cells_and_a_count_to_whole_rows(catalog, run):
    run(REVENUE, key={"revenue": "region"})
    wanted = {"orders[1].amount", "orders[2].amount"}
    assert sources(catalog, "revenue", key="EU", column="total") == wanted
    assert sources(catalog, "revenue", key="EU", column="n") == {"orders[1]", "orders[2]"}
    assert "orders[4].status" in sources(catalog, "revenue", key="US", column="n", indirect=True)
    trace = catalog.trace("revenue", key="US", column="total")
    assert [(e["basis"], e["subtype"]) for e in trace["edges"]] == [("captured", "aggregation")]
    assert short(effects(catalog.impact("orders", key=2)))["revenue[EU]"] == "changes"
    assert (catalog.audit()["ok"], catalog.audit()["unchecked"]) == (True, [])
    assert "orders.amount" in short(names(catalog.trace("revenue", column="total")))


def test_a_missing_row_names_the_filter(catalog, run, cli):
    run(REVENUE)
    said = cli("trace orders --key 3 --down").stdout
    assert "on the way to shop.main.revenue" in said
    assert "job.sql line 3" in said and "status = 'paid'" in said
    assert [e["key"] for e in catalog.query(template="discards", params={"dataset": "orders"})] == [
        "3"
    ]


def test_a_run_that_repeats_the_last_stores_no_rows(catalog, run):
    assert stored(run(REVENUE)) == [("orders", "replace", 4), ("revenue", "replace", 2)]
    assert stored(run(REVENUE)) == []
    outside("INSERT INTO orders VALUES (5, 'US', 1, 'paid', NULL)")
    assert stored(run(REVENUE)) == [("orders", "append", 1), ("revenue", "replace", 2)]
    outside("UPDATE orders SET amount = 2 WHERE id = 5")
    assert stored(run(REVENUE)) == [("orders", "upsert", 1), ("revenue", "replace", 2)]
    assert sources(catalog, "revenue", key=2) == {"orders[4]", "orders[5]"}
    assert catalog.audit()["ok"]


@pytest.mark.parametrize("options", [{}, {"keys_only": True}])
def test_lineage_goes_on_through_another_jobs_table(catalog, run, options):
    run(REVENUE, **options)
    outside("CREATE TABLE r AS FROM revenue ORDER BY region DESC; DROP TABLE revenue")
    outside("ALTER TABLE r RENAME TO revenue")  # the same rows, in another order
    best = run("CREATE TABLE best AS FROM revenue WHERE total > 20", "best.sql", **options)
    assert stored(best) == [("best", "replace", 1)]
    assert sources(catalog, "best", key=1, column="total") == {
        "orders[1].amount",
        "orders[2].amount",
    }


def test_rows_that_were_changed_outside_have_a_gap_and_the_rest_keep_their_lineage(catalog, run):
    run(REVENUE)
    outside("UPDATE revenue SET total = 0 WHERE region = 'US'")
    receipt = run("CREATE TABLE copy AS FROM revenue", "copy.sql", key={"copy": "region"})
    assert any("1 of its rows" in each for each in receipt["warnings"])
    assert sources(catalog, "copy", key="EU") == {"orders[1]", "orders[2]"}
    assert gap_codes(catalog.trace("copy", key="US", column="total")) == ["changed_outside"]


def test_a_table_that_is_changed_in_place_stores_only_the_change(catalog, run):
    run("CREATE TABLE paid AS SELECT id, amount FROM orders WHERE id < 3", "make.sql")
    added = run("INSERT INTO paid SELECT id, amount FROM orders WHERE id = 4", "add.sql")
    assert stored(added) == [("paid", "append", 1)]
    changed = run("UPDATE paid SET amount = amount * 2 WHERE id = 2", "double.sql")
    assert stored(changed) == [("paid", "upsert", 1)]
    assert catalog.trace("paid", key=2)["nodes"][0]["values"] == {"id": 2, "amount": 50}
    assert stored(run("INSERT INTO paid VALUES (9, 9), (8, 8)", "more.sql")) == [
        ("paid", "append", 2)
    ]
    assert catalog.trace("paid", key=4)["nodes"][0]["values"]["id"] == 9
    for doomed in (1, 9, 8):
        run(f"DELETE FROM paid WHERE id = {doomed}", "prune.sql")
    trace = catalog.trace("paid", where={"id": 4}, column="amount")
    assert [node["depth"] for node in trace["nodes"]] == [0, 1, 2]  # not a step for each version
    assert sources(catalog, "paid", where={"id": 2}, column="amount") == {"orders[2].amount"}
    assert catalog.trace("orders", key=4, down=True)["gaps"] == []
    [gone] = [n for n in catalog.trace("orders", key=1, down=True)["nodes"] if n["depth"]]
    assert "id = 1" in gone["discards"][0]["reason"]


def test_an_incremental_job_does_not_discard_what_it_took_before(catalog, run):
    outside("CREATE TABLE seen (id INT)")
    job = "INSERT INTO seen SELECT id FROM orders WHERE status = 'paid' AND id NOT IN (FROM seen)"
    run(job)
    outside("INSERT INTO orders VALUES (5, 'US', 1, 'void', NULL)")
    assert stored(run(job)) == [("orders", "append", 1), ("seen", "append", 0)]
    dropped = catalog.query(template="discards", params={"dataset": "orders"})
    assert sorted(each["key"] for each in dropped) == ["3", "5"]
    assert catalog.audit()["ok"]


def test_undo_takes_back_a_table_as_it_was_found_and_as_it_was_left(catalog, run, driver):
    sql = "UPDATE orders SET amount = 0 WHERE id = 1; DELETE FROM orders WHERE id = 3"
    blank, receipt = public_graph(driver), run(sql)
    assert stored(receipt) == [("orders", "replace", 4), ("orders", "replace", 3)]
    assert catalog.trace("orders", key=1, version=1)["nodes"][0]["values"]["amount"] == 10
    gone = catalog.trace("orders", key=3, version=1, down=True)
    assert short(ends(gone)) == {"orders[3]": "discarded"}
    for ingest in catalog.ingests():
        catalog.undo(ingest["id"])
    assert public_graph(driver) == blank


def test_an_upsert_supersedes_what_the_same_run_found(catalog, run):
    run("UPDATE orders SET amount = 0 WHERE id = 1")
    assert [n["values"]["amount"] for n in catalog.trace("orders", key=1)["nodes"]] == [0, 10]
    found = catalog.query(template="row_upstream", params={"dataset": "orders", "key": 1})
    assert [(each["depth"], each["version"]) for each in found] == [(0, 2), (1, 1)]


def test_rows_that_only_influence_are_shown_when_asked_for(catalog, run):
    outside("CREATE TABLE vip AS SELECT 2 AS id; CREATE TABLE banned AS SELECT 1 AS id")
    run("""
        CREATE TABLE chosen AS SELECT id FROM orders o
        WHERE EXISTS (SELECT 1 FROM vip v WHERE v.id = o.id) AND id NOT IN (SELECT id FROM banned)
    """)
    assert sources(catalog, "chosen", key=1) == {"orders[2]"}
    assert sources(catalog, "chosen", key=1, indirect=True) == {"orders[2]", "vip[1]"}
    assert short(effects(catalog.impact("vip", key=1)))["chosen[1]"] == "changes"
    assert short(effects(catalog.impact("banned", key=1)))["chosen"] == "unknown"


def test_windows_share_sets_and_a_large_sum_shows_its_count(catalog, run, driver):
    outside(
        "CREATE TABLE big AS SELECT range AS i, range % 20 AS a, range // 20 AS b FROM range(400)"
    )
    run(
        """
        CREATE TABLE shares AS SELECT i, sum(s) OVER (PARTITION BY b) AS t
        FROM (SELECT *, sum(i) OVER (PARTITION BY a) AS s FROM big);
        CREATE TABLE total AS SELECT sum(i) AS s FROM big WHERE i > 0;
    """,
        key={"shares": "i", "big": "i"},
    )
    assert len(sources(catalog, "shares", key=7, column="t")) == 400
    assert {n["depth"] for n in catalog.trace("shares", key=7, column="t")["nodes"]} == {0, 1}
    given = {"dataset": "shares", "key": 7, "column": "t"}
    assert len(catalog.query(template="cell_origins", params=given)) == 400
    count = "MATCH (:Row|RowSet)-[e:DERIVED_FROM]->() RETURN count(e)"
    assert driver.execute_query(count).records[0][0] < 8 * 400
    trace = catalog.trace("total", key=1, column="s", limit=50)
    assert [(n["type"], n.get("count")) for n in trace["nodes"]] == [("row", None), ("rowset", 399)]


def test_cells_are_right_through_a_self_join_and_a_pivot(catalog, run):
    run("""
        CREATE TABLE pair AS SELECT a.amount AS mine, b.amount AS next
        FROM orders a JOIN orders b ON b.id = a.id + 1 WHERE a.id = 1;
        CREATE TABLE wide AS SELECT sum(amount) FILTER (WHERE region = 'EU') AS eu,
          sum(amount) FILTER (WHERE region = 'US') AS us FROM orders;
    """)
    for dataset, column, keys in (
        ("pair", "mine", "1"),
        ("pair", "next", "2"),
        ("wide", "us", "34"),
    ):
        assert sources(catalog, dataset, key=1, column=column) == {
            f"orders[{k}].amount" for k in keys
        }
        found = catalog.query(
            template="cell_origins", params={"dataset": dataset, "key": 1, "column": column}
        )
        assert [each["key"] for each in found] == list(keys)
    down = catalog.trace("orders", key=2, column="amount", down=True)
    assert short(names(down)) == {"orders[2].amount", "pair[1].next", "wide[1].eu"}


def test_a_view_is_read_through_with_no_gap_either_way(catalog, run):
    run("""
        CREATE VIEW paid AS FROM orders WHERE status = 'paid';
        CREATE TABLE ids AS SELECT id FROM paid ORDER BY id;
    """)
    assert sources(catalog, "ids", key=3) == {"orders[4]"}
    assert catalog.trace("orders", key=4, down=True)["gaps"] == []
    run("CREATE VIEW report AS SELECT count(*) AS n FROM ids", "report.sql")
    assert gap_codes(catalog.trace("orders", key=4, down=True)) == ["no_row_lineage"]
    run("CREATE OR REPLACE VIEW report AS SELECT count(*) AS n FROM ids", "report.sql", views=True)
    assert sources(catalog, "report", key=1) == {"orders[1]", "orders[2]", "orders[4]"}


COPIES = "CREATE TABLE mail AS SELECT id, upper(email) AS shout, md5(email) AS hashed FROM orders"


def test_an_omitted_column_is_left_out_of_all_that_it_feeds(catalog, run, driver):
    run(COPIES, omit="orders.email")
    assert "example.com" not in row_values(driver).lower()
    assert catalog.trace("mail", key=1)["nodes"][0]["values"] == {"id": 1}
    assert sources(catalog, "mail", key=1, column="shout") == {"orders[1].email"}


def test_a_misspelt_omission_stores_only_keys(run, driver):
    receipt = run(COPIES, omit="emial", key={"orders": "idd", "nope": "id"})
    assert "example.com" not in row_values(driver).lower()
    assert [each.split(" ")[0] for each in receipt["warnings"]] == ["--omit", "--key:", "--key:"]


def test_pii_is_left_out_unless_it_is_masked_or_asked_for(catalog, run, driver):
    catalog.ingest(URL)
    catalog.tag("orders", "PII", column="email")
    assert "mail.shout" in run(COPIES)["warnings"][0]
    assert "example.com" not in row_values(driver).lower()
    assert list(catalog.trace("mail", key=1)["nodes"][0]["values"]) == ["id", "hashed"]
    run(COPIES.replace("CREATE", "CREATE OR REPLACE"), keep_pii=True)
    assert "ANN@EXAMPLE.COM" in row_values(driver)


def test_a_failure_changes_nothing_but_for_a_failed_run(catalog, run):
    run(REVENUE)
    before = catalog.trace("revenue", key=1), catalog.trace("revenue", column="total")
    with pytest.raises(InputError, match=r"job\.sql line 2"):
        run("DELETE FROM revenue;\nINSERT INTO revenue SELECT nope FROM orders", run="bad")
    assert outside("SELECT count(*) FROM revenue") == [(2,)]
    assert (catalog.trace("revenue", key=1), catalog.trace("revenue", column="total")) == before
    assert catalog.show(run="bad")["state"] == "failed"


def test_a_dry_run_says_what_it_would_write(catalog, run, cli):
    write("job.sql", REVENUE)
    assert "shop.main.revenue: written, 2 rows" in cli(f"run job.sql --on {URL} --dry-run").stdout
    assert (outside("SHOW TABLES"), catalog.ingests()) == ([("orders",)], [])


def test_a_script_is_read_as_it_was_saved(cli, tmp_path):
    text = "-- Städte\rCREATE TABLE t AS SELECT 'Zürich' AS city;\r"
    (tmp_path / "old.sql").write_bytes(text.encode("cp1252"))
    cli(f"run old.sql --on {URL} --encoding cp1252")
    assert outside("FROM t") == [("Zürich",)]
    (tmp_path / "mixed.sql").write_bytes(b"SELECT 1;\n-- next\rDROP TABLE t;\n")
    assert "mixed.sql line 2" in cli(f"run mixed.sql --on {URL}", code=2).stderr
    write("empty.sql", "-- nothing")
    assert "wrote no table" in cli(f"run empty.sql --on {URL}").stderr


def test_a_new_database_is_kept_only_if_the_script_is(cli, tmp_path):
    write("make.sql", ORDERS)
    write("job.sql", REVENUE)
    assert "no file shop.duckdb" in cli(f"run job.sql --on {URL}", code=2).stderr
    cli(f"run make.sql --on {URL} --dry-run")
    assert list(tmp_path.glob("shop.*")) == []
    cli(f"run make.sql --on {URL}")
    assert outside("SELECT count(*) FROM orders") == [(4,)]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("run job.sql", "--on duckdb:///"),
        (f"run job.py --on {URL}", "--on is for a SQL file"),
        ("run job.py --views", "--views is for SQL"),
        (f"run job.sql job.py --on {URL}", "one file at a time"),
        ("run postgres://u:secret@host/db", "with --on"),
        ("run .", "dbt_project.yml"),
        ("run jobs.sql", "Did you mean 'job.sql'"),
        ("run job.py --key orders", "TABLE=COL"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(cli, command, said):
    write("job.sql", "SELECT 1")
    write("job.py", "raise SystemExit(9)")
    assert said in cli(command, code=2).stderr


def test_the_nightly_script(catalog, dialect, request):
    on = URL if dialect == "duckdb" else request.getfixturevalue("postgres").url
    [receipt] = catalog.run(shared("cases/nightly.sql"), on=on)
    assert receipt["gaps"] == []
    trace = catalog.trace("dim", where={"area": "EU"}, column="ltv")
    found = [n for n in trace["nodes"] if n["end"] == "source"]
    assert sorted((n["dataset"].split(".")[-1], float(*n["values"].values())) for n in found) == [
        *(("fx", 1), ("fx", 1.1), ("orders", 10.55), ("orders", 20.25), ("refunds", 3.5))
    ]
    [order] = catalog.trace("orders", where={"order_id": 3}, down=True)["nodes"]
    assert "status = 'paid'" in order["discards"][0]["reason"]


CLEAN = """
    import sys
    import pandas as pd

    sales = pd.read_csv(sys.argv[1])
    sales = sales[sales["qty"] > 0]
    sales.assign(value=sales["qty"] * sales["price"]).to_csv("clean.csv", index=False)
"""
REPORT = """
    import pandas as pd

    pd.read_csv("clean.csv").groupby("item")["value"].sum().to_csv("report.csv")
"""


def test_one_scripts_file_is_the_next_ones_source(catalog, cli):
    csv("sales.csv", "item,qty,price", "tea,2,1.50", "jam,0,3", "", "tea,1,1.50")
    write("clean.py", CLEAN)
    write("report.py", REPORT)
    cli("run clean.py -- sales.csv")
    assert (
        "clean: 2 rows, version 1 (already stored)" in cli("run report.py --key report=item").stdout
    )
    trace = catalog.trace("report", key="tea", column="value", absolute=True)
    found = {(n["file"], n["line"], n["column"]) for n in trace["nodes"] if n["end"]}
    assert found == {("sales.csv", line, c) for line in (2, 5) for c in ("qty", "price")}
    assert "clean.py line 5" in cli("trace sales --key 2 --down").stdout
    assert ("sales.qty", "clean.value") in edges(catalog.trace("report", column="value"))
    assert catalog.audit()["ok"]


def test_rows_that_were_loaded_by_hand_are_not_stored_again(catalog):
    catalog.rows.load(csv("clean.csv", "id,item,value", "7,tea,3"), "clean", key="id")
    assert stored(catalog.run(write("report.py", REPORT))[0]) == [("report", "replace", 1)]
    assert sources(catalog, "report", key=1) == {"clean[7]"}


def test_a_script_that_raises_is_a_failed_run_and_pandas_is_restored(catalog):
    read_csv = pd.read_csv
    with pytest.raises(InputError, match="FileNotFoundError"):
        catalog.run(write("report.py", REPORT), run="bad")
    assert (catalog.show(run="bad")["state"], pd.read_csv) == ("failed", read_csv)


def test_a_block_stores_a_gap_on_just_the_cells_that_were_not_followed(catalog):
    with catalog.capture("notebook") as run:
        prices = run.source("prices", pd.DataFrame({"net": [4, 6]}))
        run.output("taxed", prices.assign(odd=[each + 1 for each in prices["net"].tolist()]))
    assert sources(catalog, "taxed", key=2, column="net") == {"prices[2].net"}
    assert gap_codes(catalog.trace("taxed", key=2, column="odd")) == ["not_captured"]
    assert "not_captured" in gap_codes(catalog.trace("taxed", column="odd"))
    assert gap_codes(run.receipt) == ["not_captured"]


MIXED = """
    import pandas as pd
    from headwater.catalog import Pipeline, transformation

    @transformation(filter=True)
    def large(rows):
        return rows[rows["qty"] > 1]

    sales = pd.read_csv("sales.csv")
    pipeline = Pipeline("declared")
    pipeline.output("big", large(pipeline.source("known", sales.dropna())))
    pipeline.run()["big"][["item"]].to_csv("items.csv", index=False)
"""


def test_pandas_before_and_after_a_declared_pipeline_is_joined_to_it(catalog):
    csv("sales.csv", "item,qty", "oil,", "jam,1", "tea,2")
    for _ in range(2):
        catalog.run(write("mixed.py", MIXED))
        trace = catalog.trace("items", key=1, column="item")
        assert names(trace) == ["items[1].item", "big[1].item", "known[2].item", "sales[3].item"]
        assert trace["gaps"] == []


def test_a_row_that_comes_on_a_later_night_is_no_longer_discarded(catalog, run):
    outside("CREATE TABLE open (region TEXT); CREATE TABLE sent (id INT)")
    job = (
        "INSERT INTO sent SELECT id FROM orders JOIN open USING (region) ANTI JOIN sent USING (id)"
    )
    for region, end in (("EU", "discarded"), ("US", None)):
        outside(f"INSERT INTO open VALUES ('{region}')")
        run(job)
        assert catalog.trace("orders", key=4, down=True)["nodes"][0]["end"] == end


@pytest.mark.parametrize("source", ["orders", "paid"])
def test_a_row_that_outlasts_a_purge_still_reaches_what_was_made_from_it(catalog, run, source):
    run("CREATE TABLE paid AS FROM orders", "paid.sql", key={"paid": "id"})
    run(f"CREATE TABLE first AS SELECT amount FROM {source} WHERE id = 1", "first.sql")
    for doomed in (2, 3):
        outside(f"DELETE FROM {source} WHERE id = {doomed}")
        run(f"CREATE OR REPLACE TABLE last AS SELECT amount FROM {source} WHERE id = 1")
    down = catalog.trace(source, key=1, column="amount", down=True)
    assert {"first[1].amount", "last[1].amount"} <= short(names(down))
    assert down["gaps"] == []
    assert short(effects(catalog.impact(source, key=1)))["first[1]"] == "changes"
    assert len(catalog.trace("last", key=1)["nodes"]) == {"orders": 2, "paid": 4}[source]


@pytest.mark.parametrize(
    "pivot", ["FROM (PIVOT orders ON email USING sum(amount))", "PIVOT orders ON email"]
)
def test_no_sql_pivot_makes_names_of_values_that_are_left_out(catalog, run, pivot):
    run(f"CREATE TABLE wide AS {pivot}", omit="email")
    assert catalog.search("example.com")["matches"] == []


def test_what_one_run_left_out_the_next_does_too_under_any_name(catalog, run, driver):
    run(COPIES, omit="email")
    outside("INSERT INTO orders VALUES (5, 'US', 1, 'paid', 'ed@example.com')")
    run("ALTER TABLE orders RENAME COLUMN email TO contact", "rename.sql")
    receipt = run("CREATE TABLE again AS SELECT contact FROM orders", "again.sql")
    assert "again.contact" in receipt["warnings"][0]
    assert "example.com" not in row_values(driver).lower()


def test_a_key_that_is_left_out_stays_out_beside_a_misspelt_omission(run, driver):
    outside("CREATE TABLE people (mail TEXT PRIMARY KEY); INSERT INTO people VALUES ('a@b.org')")
    run("CREATE TABLE copy AS FROM people", omit=["mail", "phone"])
    assert "a@b.org" not in row_values(driver)


@pytest.mark.parametrize("how", ["omit", "tag", "neither"])
def test_an_error_is_stored_without_values_while_any_are_left_out(catalog, run, how):
    if how == "tag":
        catalog.ingest(URL)
        catalog.tag("orders", "pii", column="email")
    omit = ["email"] * (how == "omit")
    with pytest.raises(InputError, match=r"ann@example\.com"):
        run("CREATE TABLE t AS SELECT email::INT FROM orders", omit=omit, run="bad")
    error = catalog.show(run="bad")["error"]
    assert (error.startswith("job.sql line 1"), "ann@" in error) == (True, how == "neither")


def test_a_table_whose_columns_are_named_by_values_that_are_left_out_is_not_stored(catalog):
    people = pd.DataFrame({"town": ["Oslo"], "ssn": ["123-45"], "age": [7]})
    with catalog.capture("spread", omit="ssn") as run:
        run.source("people", people)
        run.output("by_ssn", people.pivot(index="town", columns="ssn", values="age"))
        run.output("by_town", people.pivot(index="age", columns="town", values="age"))
    assert [each["name"] for each in catalog.show()["datasets"]] == ["by_town", "people"]


def test_a_read_of_part_of_a_table_never_takes_the_place_of_the_whole(catalog, postgres):
    made = f"{ORDERS} CREATE TABLE t AS SELECT id, region, amount FROM orders ORDER BY id"
    catalog.run(write("make.sql", made), on=postgres.url, key={"t": "id"})
    engine = sqlalchemy.create_engine(postgres.url.replace("postgres:", "postgresql+psycopg:"))
    for name, query in (
        ("told", "amount FROM t WHERE id > 3"),
        ("alike", "region FROM t WHERE id > 3"),
    ):
        with catalog.capture(name) as run:
            run.output(name, pd.read_sql(f"SELECT {query}", engine))
    engine.dispose()
    assert catalog.show("t")["version_count"] == 1
    assert [n["key"] for n in catalog.trace("told", key=1)["nodes"]] == ["1", "4", "4"]
    assert gap_codes(catalog.trace("alike", key=1)) == ["not_captured"]


def test_a_query_that_pandas_reads_is_followed_or_has_a_gap_and_keeps_pii_out(
    catalog, postgres, driver
):
    catalog.run(write("make.sql", ORDERS), on=postgres.url, omit="email")
    engine = sqlalchemy.create_engine(postgres.url.replace("postgres:", "postgresql+psycopg:"))
    queries = {
        "plain": "SELECT id, Amount AS cost FROM orders WHERE id > 1 ORDER BY id",
        "summed": "SELECT region, max(email) AS last FROM orders GROUP BY 1 ORDER BY 1",
    }
    for name, query in queries.items():
        with catalog.capture(name) as run:
            run.output(name, pd.read_sql(query, engine))
    engine.dispose()
    [_, cell] = catalog.trace("plain", key=1, column="cost")["nodes"]
    assert (cell["key"], cell["values"]) == ("2", {"amount": 25})
    assert gap_codes(catalog.trace("summed", key=1, column="last")) == ["not_captured"]
    assert effects(catalog.impact("orders", key=1))["summed"] == "unknown"
    assert "example.com" not in row_values(driver) and '"EU"' in row_values(driver)


def test_a_pivot_that_finds_its_own_values_has_exact_cells(catalog, run):
    run(
        "CREATE TABLE wide AS PIVOT orders ON region USING sum(amount) GROUP BY status",
        key={"wide": "status"},
    )
    assert sources(catalog, "wide", key="paid", column="US") == {"orders[4].amount"}


def test_the_hash_by_which_a_row_is_known_does_not_change(catalog, driver):
    row = {"Text": ["é"], "whole": [7], "part": [0.1], "none": [None], "flag": [True]}
    with catalog.capture("pin") as run:
        run.output("row", pd.DataFrame(row))
    assert driver.execute_query("MATCH (r:Row) RETURN r._hash").records[0][0] == 3129027980509508410


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE people AS FROM read_csv('raw/folk.csv');",
        "CREATE TABLE people AS SELECT folk.id, folk.name FROM './raw/folk.csv';",
        "CREATE TABLE people (id INT, name TEXT); COPY people FROM 'raw/folk.csv';",
    ],
)
def test_a_file_that_sql_reads_is_one_dataset_at_every_grain(catalog, run, tmp_path, sql):
    (tmp_path / "raw").mkdir()
    write("raw/folk.csv", "id,name\n1,Ann\n")
    run(sql)
    datasets = sorted(each["name"] for each in catalog.show()["datasets"])
    assert datasets == ["raw/folk", "shop.main.people"]
    for grain in ({}, {"key": 1}):
        trace = catalog.trace("people", column="name", **grain)
        assert (trace["nodes"][-1]["dataset"], trace["gaps"]) == ("raw/folk", [])
    assert catalog.audit()["unchecked"] == []


def test_a_script_keeps_its_lineage_on_each_database_and_through_an_ingest(catalog):
    script = write("job.sql", "CREATE TABLE s AS SELECT 5 AS v; CREATE TABLE t AS SELECT v FROM s")
    for database in ("prod", "dev"):
        catalog.run(script, on=f"duckdb:///{database}.duckdb")
    catalog.ingest(script, dialect="duckdb")
    catalog.ingest(".", dialect="duckdb")
    for prefix in ("prod.main.", "dev.main.", ""):
        assert edges(catalog.trace(f"{prefix}t", column="v")) == {(f"{prefix}s.v", f"{prefix}t.v")}
    updated = [catalog.show(f"{prefix}t")["updated"] for prefix in ("prod.main.", "dev.main.")]
    assert updated[0] < updated[1]


def test_a_run_and_an_ingest_of_the_same_tables_are_one_source(catalog):
    write("headwater.toml", 'namespace = "duckdb://a.duckdb"\ndatabase = "a"\nschema = "main"')
    script = write("job.sql", "CREATE TABLE s AS SELECT 5 AS v; CREATE TABLE t AS SELECT v FROM s")
    catalog.run(script, on="duckdb:///a.duckdb")
    [source] = catalog.ingest(script, dialect="duckdb")["sources"]
    assert source["status"] != "new"
