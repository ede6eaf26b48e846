"""Capture leaves the data that the plain script does, and has a gap where it cannot be sure."""

import threading
import time

import psycopg
import pytest
from capture_support import Asked
from headwater.loaders.capture.sql import run_script
from headwater.loaders.capture.sql.engines.postgres import Postgres

SETUP = """
    CREATE TABLE s (i INT, d DATE, j JSON); CREATE TABLE t (v TEXT); CREATE SEQUENCE q;
    INSERT INTO s VALUES (1, '2024-01-31', '{"a": 1}'), (NULL, NULL, NULL), (3, '2024-02-29', '{}');
"""
NEXT = "INSERT INTO t SELECT nextval('q')"
postgres_only = pytest.mark.parametrize("dialect", ["postgres"])


@pytest.mark.parametrize(
    ("dialect", "script"),
    [
        (
            "duckdb",
            "SET default_null_order = 'nulls_first';"
            "CREATE TABLE r AS SELECT i FROM s ORDER BY i NULLS LAST LIMIT 1",
        ),
        (
            "duckdb",
            "SET default_order = 'desc'; INSERT INTO t SELECT i FROM s; RESET default_order",
        ),
        ("duckdb", "INSERT INTO t SELECT alias(i) FROM s"),
        ("duckdb", "INSERT INTO t SELECT struct_pack(i, z := d)::TEXT FROM s"),
        ("duckdb", "INSERT INTO t SELECT typeof(.5) FROM s"),
        ("duckdb", f"INSERT INTO t SELECT nextval('q') FROM range(5000) LIMIT 2; {NEXT}"),
        ("postgres", f"INSERT INTO t SELECT nextval('q') FROM s LIMIT 1; {NEXT}"),
        (
            "postgres",
            f"INSERT INTO t SELECT 1 WHERE EXISTS (SELECT 1 FROM s WHERE nextval('q') > 0); {NEXT}",
        ),
        ("postgres", "INSERT INTO t SELECT d + interval '1.5' day FROM s"),
        ("postgres", "INSERT INTO t SELECT * FROM (VALUES (interval '1.5' day), (NULL)) x"),
        ("postgres", "SELECT d + interval '1.5' day AS e INTO r FROM s"),
    ],
)
def test_what_tracing_would_change_runs_unchanged(bench, script):
    [gap] = bench.run(SETUP, script, gaps=1).capture.gaps
    assert "ran unchanged" in gap.message


@pytest.mark.parametrize(
    "value",
    [
        "log10(i + 1)",
        "substr(d::text, 1, 4) || substring(d::text, 6, 2)",
        "date_part('year', d + interval '1' month) / 7",
        "i IS NOT NULL AND i NOT IN (2, 3)",
        "j ->> 'a'",
        "string_agg(DISTINCT d::text, ',' ORDER BY d::text)",
    ],
)
def test_what_sqlglot_would_reword_is_traced_as_written(bench, value):
    asked = bench.run(SETUP, f"INSERT INTO t SELECT {value} FROM s WHERE i = 1")
    assert asked.rows("t", 0) == {"s": {0}}


@postgres_only
def test_an_update_that_is_misread_is_a_gap(bench):
    script = "UPDATE t SET v = d + interval '1.5' day FROM s WHERE i = 1"
    assert bench.run(f"{SETUP} INSERT INTO t VALUES ('')", script, gaps=1).gaps("t", 0)


def test_a_sequence_is_traced_where_no_limit_spares_it(bench):
    inner = "SELECT i FROM s WHERE i > 0 ORDER BY i LIMIT 1"
    asked = bench.run(SETUP, f"INSERT INTO t SELECT nextval('q') FROM ({inner}) x; {NEXT}")
    assert asked.rows("t", 0) == {"s": {0}}


SECURED = "ALTER TABLE s ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON s USING (i = 1);"
READABLE = "GRANT SELECT ON s TO PUBLIC;"


@pytest.mark.parametrize(
    ("setup", "count", "why"),
    [
        (SECURED + READABLE, 3, "row security"),
        (f"{SECURED} {READABLE} ALTER VIEW w SET (security_invoker = on)", 1, None),
        ("", 3, "this login may not"),
        ("GRANT SELECT (i) ON s TO PUBLIC", 3, "this login may not"),
        (f"{READABLE} ALTER VIEW w SET (security_barrier)", 3, "security barrier"),
        (READABLE, 3, None),
    ],
)
def test_a_view_keeps_its_owners_rights(postgres, setup, count, why):
    role = f"reader_{postgres.database}"
    postgres.execute(f"""
        {SETUP} CREATE VIEW w AS SELECT i FROM s; CREATE ROLE {role};
        GRANT SELECT ON w TO PUBLIC; GRANT ALL ON SCHEMA public TO PUBLIC; {setup}
    """)
    script = f"SET ROLE {role}; CREATE TABLE r AS SELECT count(*) FROM w"
    capture = run_script(script, "job.sql", postgres.url)
    asked = Asked(capture)
    assert asked.values("r") == [(count,)]
    assert [why in each.message for each in capture.gaps] == [True] * bool(why)
    if SECURED in setup:
        assert asked.tables["s"].found.partial


@pytest.mark.parametrize("script", ["BEGIN; {}; COMMIT", "{}"])
def test_a_script_that_waits_for_a_lock_sees_what_its_holder_wrote(postgres, script):
    postgres.execute(SETUP)
    with psycopg.connect(postgres.url) as holder:
        holder.execute("SELECT pg_advisory_xact_lock(1); INSERT INTO t VALUES ('a')")

        def release():
            for _ in range(1000):
                if holder.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall():
                    break
                time.sleep(0.01)
            holder.commit()

        releasing = threading.Thread(target=release)
        releasing.start()
        text = script.format("SELECT pg_advisory_xact_lock(1); CREATE TABLE r AS SELECT * FROM t")
        asked = Asked(run_script(text, "job.sql", postgres.url))
        releasing.join()
    assert (asked.values("r"), asked.rows("r", 0)) == ([("a",)], {"t": {0}})


@pytest.mark.parametrize(
    ("script", "level"), [("{}", "repeatable read"), ("BEGIN; {}; COMMIT", "read committed")]
)
def test_only_our_own_transaction_is_repeatable_read(postgres, script, level):
    text = script.format("CREATE TABLE r AS SELECT current_setting('transaction_isolation')")
    assert Asked(run_script(text, "job.sql", postgres.url)).values("r") == [(level,)]


@pytest.mark.parametrize(
    ("statement", "moment", "theirs"),
    [
        ("CREATE TABLE r AS SELECT * FROM s", "materialize", "DELETE FROM s WHERE i = 1"),
        ("CREATE TABLE r AS SELECT * FROM s", "materialize", "UPDATE s SET i = 2 WHERE i = 1"),
        ("INSERT INTO s VALUES (5); INSERT INTO s VALUES (6)", "run", "INSERT INTO s VALUES (7)"),
        ("DELETE FROM s WHERE i = 1", "run", "DELETE FROM s WHERE i = 3"),
    ],
)
def test_what_others_commit_meanwhile_is_a_gap(postgres, monkeypatch, statement, moment, theirs):
    postgres.execute(SETUP)
    original, waiting = getattr(Postgres, moment), [theirs]

    def interrupted(self, text, **options):
        if waiting and text != "BEGIN":
            postgres.execute(waiting.pop())
        return original(self, text, **options)

    monkeypatch.setattr(Postgres, moment, interrupted)
    asked = Asked(run_script(f"BEGIN; {statement}; COMMIT", "job.sql", postgres.url))
    assert any("s was changed by others" in each.message for each in asked.capture.gaps)
    assert not any(each.links for each in asked.lineage.values())
