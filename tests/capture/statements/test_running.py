"""Transactions, failures, dry runs, and statements that are not followed."""

import pytest
from capture_support import Asked
from headwater.loaders.capture.sql import ScriptError, run_script, target_of
from headwater.loaders.capture.sql.statements import split
from headwater.loaders.capture.sql.tracker import Tracker
from headwater.loaders.errors import InputError
from headwater.loaders.sql.live import read_database

SETUP = """
    CREATE TABLE s (k INT, v TEXT); INSERT INTO s VALUES (1, '1'), (2, 'x'), (3, '3');
    CREATE TABLE t (k INT PRIMARY KEY); INSERT INTO t VALUES (1), (2);
"""
COPY = "CREATE TABLE r AS SELECT * FROM s;\n"
duckdb_only = pytest.mark.parametrize("dialect", ["duckdb"])
postgres_only = pytest.mark.parametrize("dialect", ["postgres"])


def test_tables_have_the_names_that_ingest_gives_them(bench):
    bench.reset(SETUP, 'CREATE SCHEMA other; CREATE TABLE other."Odd" (k INT)')
    capture = bench.capture('INSERT INTO other."Odd" SELECT k FROM S JOIN T USING (k)')
    known = {each.dataset for each in read_database(bench.url, namespace=None).records}
    assert {each.dataset for each in capture.tables} == known
    target = target_of(bench.url)
    assert (target.namespace, f"{target.database}.{target.schema}.s") in known


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("INSERT INTO t SELECT k FROM s", "duplicate key"),
        ("CREATE TABLE q AS SELECT v::int FROM s", "convert string 'x'|invalid input syntax"),
        ("UPDATE t SET k = nope", "nope"),
        ("SELEC 1", "syntax error"),
    ],
)
def test_a_failure_leaves_the_data_as_it_was(bench, statement, said):
    bench.reset(SETUP)
    before = bench.dump()
    with pytest.raises(ScriptError, match=f"(?i)^job.sql line 2: .*({said})") as raised:
        bench.capture(COPY + statement)
    assert (bench.dump(), raised.value.capture) == (before, None)
    assert "_headwater" not in str(raised.value)


@pytest.mark.parametrize("end", ["INSERT INTO t VALUES (1)", "SELECT 1"])
def test_a_failure_carries_what_the_script_had_committed(bench, end):
    bench.reset(SETUP)
    with pytest.raises(ScriptError, match="had committed stays") as raised:
        bench.capture(f"BEGIN; {COPY} COMMIT; BEGIN; DELETE FROM r; {end}")
    asked = Asked(raised.value.capture)
    assert [asked.rows("r", row) for row in range(3)] == [{"s": {row}} for row in range(3)]


def test_rows_are_known_again_after_their_ids_have_changed(bench):
    tidy = "CHECKPOINT" if bench.dialect == "duckdb" else "VACUUM FULL r"
    bench.reset(SETUP)
    capture = bench.capture(f"""
        BEGIN; {COPY} DELETE FROM r WHERE k = 1; COMMIT; {tidy};
        BEGIN; UPDATE r SET v = 'undone'; ROLLBACK;
        UPDATE r SET k = 9 WHERE k = 3; CREATE TABLE q AS SELECT * FROM r ORDER BY k;
    """)
    asked = Asked(capture)
    assert asked.values("q") == [(2, "x"), (9, "3")]
    assert [asked.cells("r", row, "v") for row in (0, 1)] == [{("s", 1, "v")}, {("s", 2, "v")}]
    assert (asked.rows("q", 1), capture.gaps) == ({"r": {1}}, [])


@postgres_only
def test_a_savepoint_takes_lineage_back_too(bench):
    asked = bench.run(SETUP, f"BEGIN; {COPY} SAVEPOINT a; DELETE FROM r; ROLLBACK TO a; COMMIT")
    assert asked.rows("r", 2) == {"s": {2}}


def test_a_dry_run_is_captured_and_rolled_back(bench):
    bench.reset(SETUP)
    before = bench.dump()
    asked = Asked(bench.capture(f"BEGIN; {COPY} COMMIT; DROP TABLE t", dry_run=True))
    assert (asked.rows("r", 1), bench.dump()) == ({"s": {1}}, before)
    with pytest.raises(InputError, match=r"line 2: a dry run .* writes a file. Nothing was run"):
        bench.capture(f"{COPY} COPY (SELECT * FROM r) TO 'out.csv'", dry_run=True)


def test_what_cannot_be_traced_runs_unchanged_and_keeps_the_other_rows(bench):
    script = """
        INSERT INTO t SELECT k + 2 FROM s WHERE k = 1;
        UPDATE t SET k = 9 WHERE k = 1 AND random() < 2;
    """
    asked = bench.run(SETUP, script, gaps=1)
    rows = {row[0]: index for index, row in enumerate(asked.values("t"))}
    [gap] = asked.gaps("t", rows[9])
    assert (gap.code, gap.at, asked.rows("t", rows[9])) == ("not_captured", "job.sql line 3", {})
    assert not asked.gaps("t", rows[2])
    assert asked.rows("t", rows[3]) == {"s": {0}}


def test_an_error_that_only_tracing_meets_does_not_fail_the_script(bench, monkeypatch):
    def failing(query, db, place):
        db.materialize("SELECT CAST(v AS INT) FROM s")

    monkeypatch.setattr("headwater.loaders.capture.sql.reading.trace_query", failing)
    script = f"INSERT INTO t VALUES (5); DELETE FROM t WHERE k = 1; {COPY}"
    asked = bench.run(SETUP, script, gaps=1)
    assert asked.gaps("r", 0)
    assert asked.values("t") == [(2,), (5,)]


@postgres_only
@pytest.mark.parametrize(
    ("setup", "script"),
    [
        (
            """CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS
               $$ BEGIN INSERT INTO log VALUES (7); RETURN NEW; END $$;
               CREATE TRIGGER g AFTER INSERT ON s FOR EACH ROW EXECUTE FUNCTION f()""",
            "INSERT INTO s VALUES (4)",
        ),
        ("CREATE RULE g AS ON DELETE TO s DO ALSO INSERT INTO log VALUES (7)", "DELETE FROM s"),
        (
            "ALTER TABLE log ADD FOREIGN KEY (k) REFERENCES t ON UPDATE CASCADE",
            "UPDATE t SET k = 7 WHERE k = 2",
        ),
        ("CREATE PROCEDURE p() BEGIN ATOMIC INSERT INTO log VALUES (7); END", "CALL p()"),
        (
            "CREATE FUNCTION f() RETURNS int LANGUAGE sql "
            "AS 'INSERT INTO log VALUES (7) RETURNING k'",
            "SELECT f()",
        ),
        ("", "WITH x AS (INSERT INTO log VALUES (7) RETURNING k) SELECT * FROM x"),
        ("", "DO $$ BEGIN EXECUTE 'INSERT INTO l' || 'og VALUES (7)'; END $$"),
    ],
)
def test_a_write_out_of_sight_is_a_gap(bench, setup, script):
    log = "CREATE TABLE log (k INT); INSERT INTO log VALUES (1), (2);"
    asked = bench.run(f"{SETUP} {log} {setup}", script, gaps=1)
    rows = [row[0] for row in asked.values("log")]
    assert asked.gaps("log", rows.index(7))
    assert bool(asked.gaps("log", rows.index(1))) == script.startswith("DO")


@duckdb_only
def test_a_macro_that_reads_a_table_is_a_gap(bench):
    script = "CREATE MACRO top() AS (SELECT max(k) FROM s); CREATE TABLE r AS SELECT top() AS n"
    assert bench.run(SETUP, script, gaps=1).gaps("r", 0)


@duckdb_only
def test_a_column_named_rowid_is_a_gap(bench):
    asked = bench.run(SETUP, f"{COPY} CREATE TABLE q AS SELECT k AS rowid FROM s", gaps=2)
    assert set(asked.tables) == {"s", "r"}


def test_a_tracker_follows_a_connection_that_it_does_not_own(engine):
    tracker = Tracker("shop")
    tracker.execute(engine, "CREATE TABLE seed (k INT)", "seed")
    engine.run("INSERT INTO seed VALUES (1), (2)")
    tracker.wrote(engine, "seed", "nothing", "seed")
    engine.run("BEGIN")
    tracker.execute(engine, "CREATE TABLE lost AS SELECT * FROM seed", "lost.sql")
    engine.run("ROLLBACK")
    tracker.rolled_back(engine)
    tracker.execute(engine, "CREATE TABLE tmp AS (SELECT * FROM seed WHERE k = 2)", "m.sql")
    tracker.execute(engine, "ALTER TABLE tmp RENAME TO m", "m.sql", ("shop", "job"))
    assert tracker.execute(engine, "SELECT k FROM m", "m.sql", fetch=True).rows == [(2,)]
    asked = Asked(tracker.finish(engine))
    assert (set(asked.tables), asked.rows("m", 0)) == ({"seed", "m"}, {"seed": {1}})
    assert asked.tables["m"].job == ("shop", "job")


def test_statements_keep_the_users_words():
    texts = [
        "SELECT ';' /* ; */, $a$;$a$",
        "INSERT INTO t VALUES (1, 'a;'), (2, 'b')",
        "CREATE RULE r AS ON INSERT TO t DO (NOTIFY a; NOTIFY b)",
        "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END",
    ]
    found = split("-- first\n" + "; -- next\n".join(texts), "postgres", "job.sql")
    assert [(each.text, each.at) for each in found] == [
        (text, f"job.sql line {line}") for line, text in enumerate(texts, 2)
    ]


def test_a_string_may_hold_what_looks_like_statements():
    text = "SELECT 'begin;\nselect max(' = code FROM t"
    assert [each.text for each in split(text, "duckdb", "job.sql")] == [text]


@pytest.mark.parametrize("line", ["\\i other.sql", ".read other.sql", "COPY t FROM STDIN;"])
def test_what_is_meant_for_a_client_is_refused(line):
    with pytest.raises(InputError, match=r"job.sql line 2: .*command-line client"):
        split(f"SELECT 1;\n{line}\nSELECT 2", "postgres", "job.sql")


def test_a_refused_login_does_not_show_its_password(cluster):
    with pytest.raises(InputError, match="Cannot connect to postgres://127") as raised:
        run_script("SELECT 1", "job.sql", cluster._replace(password="wr0ng").url)
    assert "wr0ng" not in str(raised.value)
