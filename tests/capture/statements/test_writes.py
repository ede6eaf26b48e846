"""Each kind of statement that writes: what it leaves, and where its rows come from."""

from pathlib import Path

import pytest
from capture_support import Asked

SETUP = """
    CREATE TABLE s (k INT, v INT, note TEXT);
    INSERT INTO s VALUES (1, 10, 'a'), (2, 20, NULL), (2, 21, 'c'), (4, 40, 'd');
    CREATE TABLE t (k INT PRIMARY KEY, v INT DEFAULT 7, note VARCHAR(5));
    INSERT INTO t VALUES (1, 1, 'x'), (2, 2, 'y'), (3, 3, 'z');
"""
NIGHTLY = Path("/work/shared/cases/nightly.sql")
duckdb_only = pytest.mark.parametrize("dialect", ["duckdb"])
postgres_only = pytest.mark.parametrize("dialect", ["postgres"])


def sources(asked, table, column):
    """By each row's first value, the cells that flow into one of its columns."""
    rows = enumerate(asked.values(table))
    return {row[0]: cells for index, row in rows if (cells := asked.cells(table, index, column))}


def test_a_new_table_has_the_names_types_and_order_of_its_query(bench):
    script = """
        CREATE TEMP TABLE big AS SELECT * FROM s WHERE v > 10;
        CREATE TABLE r AS SELECT k, sum(v), max(note)::varchar(3) AS "A ""b", NULL AS n, 'x' AS w
        FROM big GROUP BY k ORDER BY k DESC;
        CREATE TABLE named (a, b) AS (SELECT k, v + 1 FROM s ORDER BY v DESC LIMIT 1);
        CREATE TABLE IF NOT EXISTS named AS SELECT 1 AS one;
    """
    asked = bench.run(SETUP, script)
    assert set(asked.tables) == {"s", "r", "named"}
    assert [asked.rows("r", row) for row in (0, 1)] == [{"s": {3}}, {"s": {1, 2}}]
    assert asked.cells("named", 0, "b") == {("s", 3, "v")}
    assert asked.dropped("r", "s") == {0: "job.sql line 2: WHERE v > 10"}


def test_an_insert_fills_the_listed_columns_and_keeps_the_old_rows(bench):
    setup = f"{SETUP} CREATE TABLE r (k INT, day DATE, v DECIMAL(5, 1), w INT DEFAULT 3, l INT[]);"
    script = """
        INSERT INTO r (k) VALUES (0);
        WITH odd AS (SELECT * FROM s WHERE k <> 2)
        INSERT INTO r (v, k, day, l) SELECT v / 4.0, k, '2024-01-02', NULL FROM odd;
        INSERT INTO r VALUES (9, '2024-01-03', (SELECT max(v) FROM s WHERE k = 2), DEFAULT, NULL);
        INSERT INTO r (k, v) SELECT k + 10, v FROM s WHERE k = 4 RETURNING k;
    """
    assert sources(bench.run(setup, script), "r", "v") == {
        1: {("s", 0, "v")},
        4: {("s", 3, "v")},
        9: {("s", 1, "v"), ("s", 2, "v")},
        14: {("s", 3, "v")},
    }


UPDATED = {1: {("s", 0, "v")}, 4: {("s", 3, "v")}}
CHANGES = {
    "UPDATE t SET v = v + 1 WHERE k = 2": {2: {("t", 1, "v")}},
    "UPDATE t SET k = k + 10 WHERE k > 1": {12: {("t", 1, "v")}, 13: {("t", 2, "v")}},
    "UPDATE t AS x SET v = s.v, note = 'n' FROM s WHERE s.k = x.k AND s.k = 1": {1: UPDATED[1]},
    "UPDATE t SET (v, note) = (k, DEFAULT) WHERE k = 3": {3: {("t", 2, "k")}},
    "UPDATE t SET v = (SELECT sum(v) FROM s WHERE s.k = t.k) WHERE k = 2": {
        2: {("s", 1, "v"), ("s", 2, "v")}
    },
    "INSERT INTO t SELECT * FROM s WHERE k <> 2 ON CONFLICT DO NOTHING": {4: UPDATED[4]},
    "INSERT INTO t SELECT * FROM s WHERE k <> 2 ON CONFLICT (k) DO UPDATE SET v = excluded.v": (
        UPDATED
    ),
    "INSERT INTO t VALUES (1, 5, 'q'), (8, 5, 'q') ON CONFLICT (k) DO UPDATE SET v = t.v + 1": {
        1: {("t", 0, "v")}
    },
    """MERGE INTO t USING (SELECT * FROM s WHERE v <> 21) u ON t.k = u.k
       WHEN MATCHED AND u.note IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET v = u.v
       WHEN NOT MATCHED THEN INSERT (k, v) VALUES (u.k, u.v)""": UPDATED,
}


@pytest.mark.parametrize("script", CHANGES)
def test_a_changed_cell_comes_from_what_was_assigned(bench, script):
    assert sources(bench.run(SETUP, script), "t", "v") == CHANGES[script]


@duckdb_only
@pytest.mark.parametrize(
    "script",
    [
        "INSERT OR REPLACE INTO t BY NAME SELECT v, k FROM s WHERE k <> 2",
        """MERGE INTO t USING (FROM s WHERE k <> 2) u USING (k) WHEN MATCHED THEN UPDATE
           WHEN NOT MATCHED THEN INSERT BY NAME WHEN NOT MATCHED BY SOURCE THEN DELETE""",
        """MERGE INTO t USING (SELECT v, k FROM s WHERE k <> 2) u ON t.k = u.k
           WHEN MATCHED THEN UPDATE BY NAME WHEN NOT MATCHED THEN INSERT BY NAME""",
        """MERGE INTO t USING (SELECT k, v AS note, note AS v FROM s WHERE k <> 2) u ON t.k = u.k
           WHEN MATCHED THEN UPDATE BY POSITION WHEN NOT MATCHED THEN INSERT BY POSITION""",
        "CREATE OR REPLACE TABLE t AS FROM s WHERE k <> 2",
        "TRUNCATE t; INSERT INTO t BY NAME SELECT v, k FROM s WHERE k <> 2",
    ],
)
def test_duckdbs_own_forms(bench, script):
    assert sources(bench.run(SETUP, script), "t", "v") == UPDATED


@postgres_only
def test_postgresqls_own_forms(bench):
    setup = f"""{SETUP}
        CREATE TABLE p (k INT, id INT GENERATED ALWAYS AS IDENTITY, v INT) PARTITION BY LIST (k);
        CREATE TABLE p4 PARTITION OF p FOR VALUES IN (4); CREATE TABLE p0 PARTITION OF p DEFAULT;
    """
    script = """
        SELECT k, v INTO TEMP TABLE some_rows FROM s WHERE k <> 2;
        INSERT INTO p (k, v) SELECT k, v FROM some_rows;
        UPDATE p SET v = v + 1;
    """
    asked = bench.run(setup, script)
    assert sources(asked, "p", "v") == UPDATED
    assert set(asked.tables) == {"s", "p"}


def test_of_several_matches_only_the_one_that_won_is_a_source(bench):
    asked = bench.run(SETUP, "UPDATE t SET v = s.v FROM s WHERE s.k = t.k AND t.k = 2")
    [(row, values)] = [each for each in enumerate(asked.values("t")) if each[1][0] == 2]
    assert asked.cells("t", row, "v") == {("s", values[1] - 19, "v")}
    assert not asked.exact("t", row, "v")


def test_a_sequence_is_advanced_once(bench):
    script = "UPDATE t SET v = nextval('n') WHERE k = 1; INSERT INTO t (k, v) "
    asked = bench.run(
        f"{SETUP} CREATE SEQUENCE n;", f"{script} SELECT nextval('n') + 8, v FROM s WHERE k = 4"
    )
    assert sources(asked, "t", "v") == {10: {("s", 3, "v")}}


def test_a_generated_column_comes_from_what_it_is_computed_from(bench):
    made = {
        "postgres": "w INT GENERATED ALWAYS AS (v * 2) STORED",
        "duckdb": "w INT GENERATED ALWAYS AS (later * 2), later INT GENERATED ALWAYS AS (v + 1)",
    }
    setup = f"{SETUP} CREATE TABLE g (k INT, v INT, {made[bench.dialect]});"
    script = "INSERT INTO g SELECT k, v FROM s WHERE k <> 2; UPDATE g SET v = k WHERE k = 4"
    assert sources(bench.run(setup, script), "g", "w") == {1: UPDATED[1], 4: {("s", 3, "k")}}


def test_a_deleted_row_is_dropped_by_the_statements_condition(bench):
    script = "CREATE TABLE r AS SELECT * FROM s;\nDELETE FROM r USING t\n  WHERE r.k = t.k + 1"
    reason = "job.sql line 2: DELETE FROM r USING t WHERE r.k = t.k + 1"
    assert bench.run(SETUP, script).dropped("r", "s") == dict.fromkeys((1, 2, 3), reason)


def test_rows_are_followed_through_changes_to_columns_and_names(bench):
    script = """
        CREATE TABLE r AS SELECT * FROM s WHERE k <> 2;
        ALTER TABLE r RENAME COLUMN v TO w;
        ALTER TABLE r DROP COLUMN note;
        ALTER TABLE r ADD COLUMN z INT DEFAULT 1;
        ALTER TABLE r ALTER COLUMN w TYPE BIGINT USING w + 1;
        ALTER TABLE t RENAME TO old; ALTER TABLE r RENAME TO t; DROP TABLE old;
    """
    asked = bench.run(SETUP, script)
    assert sources(asked, "t", "w") == UPDATED
    assert set(asked.tables) == {"s", "t"}
    assert asked.tables["t"].found is None


def test_a_table_that_is_only_renamed_comes_from_its_old_name(bench):
    asked = bench.run(SETUP, "ALTER TABLE t RENAME TO u")
    assert asked.cells("u", 2, "v") == {("t", 2, "v")}
    assert asked.tables["u"].key == ("k",)


def test_views_are_read_through_and_evaluated_on_request(bench):
    script = """
        CREATE VIEW big AS SELECT k, v FROM s WHERE v > 20;
        CREATE VIEW total (amount) AS SELECT sum(v) FROM big;
        CREATE VIEW broken AS SELECT CAST(note AS INT) AS n FROM s;
        CREATE TABLE r AS SELECT * FROM big WHERE k = 4;
    """
    asked = bench.run(SETUP, script, views=True, gaps=1)
    assert set(asked.tables) == {"s", "r", "total"}
    assert asked.cells("total", 0, "amount") == {("s", 2, "v"), ("s", 3, "v")}
    assert "broken was not evaluated" in asked.capture.gaps[0].message


def test_values_are_the_same_whatever_the_session_has_set(bench):
    setup = """CREATE TABLE a AS SELECT TIMESTAMPTZ '2024-01-02 03:04:05+00' AS a, '' AS b,
        1.50::decimal(4, 2) AS c, ARRAY[1, 2] AS d, true AS e, 0.1::real AS f,
        DATE 'infinity' AS g, 'x,"y' || chr(10) AS h, NULL::text AS i,
        sum(2) AS j, INTERVAL '90 minutes' AS k"""
    bench.reset(setup)
    capture = bench.capture("SET timezone = 'Asia/Tokyo'; CREATE TABLE b AS SELECT * FROM a")
    row = ["2024-01-02T03:04:05+00:00", "", "1.50", "[1,2]", True, 0.1, "infinity", 'x,"y\n', None]
    row += [2, "PT1H30M0S"]
    for each in capture.tables:
        assert list((each.found or each.left).table.chunks(9)) == [([1], [row])]


@duckdb_only
@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE r AS SELECT k, v FROM 'rates.csv' WHERE rates.k > 0",
        "CREATE VIEW f AS FROM read_csv('rates.csv', header = true); CREATE TABLE r AS FROM f",
        "CREATE TABLE r (k INT, v DOUBLE); COPY r FROM 'rates.csv' (HEADER)",
    ],
)
def test_a_file_is_a_dataset_with_its_lines(bench, script):
    Path("rates.csv").write_text("k,v\n1,1.5\n4,2.50\n")
    asked = bench.run("", script)
    Path("rates.csv").unlink()
    assert sources(asked, "r", "v") == {1: {("rates", 0, "v")}, 4: {("rates", 1, "v")}}
    assert asked.tables["rates"].dataset == ("default", "rates")
    assert [each.lines for each in asked.tables["rates"].found.table.chunks(9)] == [[2, 3]]


@duckdb_only
def test_a_file_that_is_read_in_part_is_a_gap(bench):
    Path("rates.csv").write_text("k,v\n1,1\nx,2\n4,3\n")
    read = "read_csv('rates.csv', types = {'k': 'INT'}, ignore_errors = true)"
    asked = bench.run("", f"CREATE TABLE r AS FROM {read}", gaps=1)
    assert set(asked.tables) == {"r"}
    assert asked.gaps("r", 1)


@pytest.mark.skipif(not NIGHTLY.exists(), reason="the case is not here")
def test_the_nightly_script(bench):
    setup, _, job = NIGHTLY.read_text().partition("-- the job")
    bench.reset(setup)
    asked = Asked(bench.capture(job))
    assert set(asked.values("dim")) == {(1, "Ann", "EU", "28.36"), (2, "Bo", "US", "7.75")}
    row = [each[2] for each in asked.values("dim")].index("EU")
    facts = asked.rows("dim", row)["fact"]
    cells = {
        e for row in facts for name in ("usd", "refunded") for e in asked.cells("fact", row, name)
    }
    assert cells == {
        *(("orders", row, "amount") for row in (0, 1)),
        *(("fx", row, "rate") for row in (0, 1)),
        ("refunds", 0, "refund"),
    }
    assert "status = 'paid'" in asked.dropped("fact", "orders")[2]
