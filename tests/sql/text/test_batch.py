import os
import random
import subprocess
import sys

import psutil
import pytest
from headwater.loaders.records import Column, Job, Name, Script, Table
from headwater.loaders.sql import batch
from headwater.loaders.sql.text.workers import Workers


def script(file, text, **more):
    return Script(Name("jobs", file), text, file, "db", **{"dialect": "postgres", **more})


def seen(scripts, known=()):
    """For each script, the columns of each table as it was given."""

    def lookup(wants):
        return {wanted: table for wanted in wants for table in known if table.name == wanted.name}

    return [
        {table.name.name: "".join(x.name for x in table.columns) for table in each.reading.tables}
        for each in batch.analyse_all(scripts, lookup)
    ]


PROJECT = [
    script("a_report.sql", "CREATE VIEW report AS SELECT * FROM wide"),
    script("b_wide.sql", "CREATE TABLE wide AS SELECT * FROM t"),
    script("v10.sql", "ALTER TABLE t RENAME COLUMN b TO c"),
    script("v2.sql", "ALTER TABLE t ADD COLUMN b INT"),
    script("z_schema.sql", "CREATE TABLE t (a INT)"),
]


def test_definers_come_first_then_migrations_in_natural_order_then_readers():
    assert seen(PROJECT)[:4] == [{"wide": "ac"}, {"t": "ac"}, {"t": "ab"}, {"t": "a"}]


def test_the_order_given_changes_nothing():
    expected = dict(zip(PROJECT, batch.analyse_all(PROJECT, lambda _: {}), strict=True))
    for seed in range(5):
        shuffled = random.Random(seed).sample(PROJECT, len(PROJECT))
        assert batch.analyse_all(shuffled, lambda _: {}) == [expected[x] for x in shuffled]


def test_the_latest_definition_wins():
    scripts = [
        script("a", "CREATE TABLE t (n INT)", at="2026-01-01T00:00:00.500000Z"),
        script("b", "CREATE TABLE t (o INT)", at="2026-01-01T00:00:00Z"),
        script("c", "SELECT * FROM t"),
    ]
    assert seen(scripts)[2] == {"t": "n"}


@pytest.mark.parametrize(
    ("definition", "columns"),
    [("CREATE TABLE t (n INT)", "n"), ("CREATE TABLE t AS SELECT * FROM unknown", "k")],
)
def test_only_a_complete_table_hides_the_catalogs(definition, columns):
    known = [Table(Name("db", "t"), (Column("k"),), complete=True)]
    assert seen([script("a", "SELECT * FROM t"), script("b", definition)], known)[0] == {
        "t": columns
    }


def test_case_is_ignored_where_the_dialect_ignores_it():
    texts = ["SELECT * FROM ORDERS", 'CREATE TABLE "Orders" (a INT)']
    scripts = [script(text, text, dialect="duckdb") for text in texts]
    assert list(seen(scripts)[0].values()) == ["a"]


def test_scripts_that_need_each_other_both_get_their_tables():
    first, second = seen(
        [
            script("a", "CREATE TABLE a (x INT); INSERT INTO a SELECT * FROM b"),
            script("b", "CREATE TABLE b (y INT); INSERT INTO b SELECT * FROM a"),
        ]
    )
    assert (first["b"], second["a"]) == ("y", "x")


def test_a_cycle_that_never_settles_ends():
    texts = [f"CREATE TABLE {a} AS SELECT *, 1 AS {a} FROM {b}" for a, b in ("ab", "ba")]
    assert len(seen([script(text, text) for text in texts])) == 2


@pytest.mark.parametrize(("passes", "limited"), [(1, "abc"), (4, "")])
def test_scripts_that_were_still_changing_get_a_gap(monkeypatch, passes, limited):
    monkeypatch.setattr(batch, "_MAX_PASSES", passes)
    scripts = [
        script("a", "CREATE TABLE a (x INT); CREATE TABLE c AS SELECT * FROM b"),
        script("b", "CREATE TABLE b AS SELECT * FROM a"),
        script("c", "SELECT * FROM c"),
        script("d", "CREATE TABLE d (x INT)"),
    ]
    records = [x for each in batch.analyse_all(scripts, lambda _: {}) for x in each.records]
    jobs = [each for each in records if isinstance(each, Job)]
    found = [each.job.name for each in jobs for gap in each.gaps if gap.code == "sql_limit"]
    assert "".join(found) == limited


def test_a_chain_may_be_longer_than_the_stack():
    views = [script(f"{-n}", f"CREATE VIEW t{n} AS SELECT * FROM t{n + 1}") for n in range(1100)]
    assert seen([*views, script("z", "CREATE TABLE t1100 (a INT)")])[0] == {"t1": "a"}


def test_workers_give_the_same_and_leave_nothing_behind(monkeypatch):
    alone = batch.analyse_all(PROJECT, lambda _: {})
    before = set(psutil.Process().children())
    during = []
    monkeypatch.setattr(batch, "WORK_PER_PROCESS", 1)
    monkeypatch.setattr(batch, "cores", lambda: 2)
    spread = batch.analyse_all(PROJECT, lambda _: during.extend(psutil.Process().children()) or {})
    assert spread == alone
    assert set(during) - before
    assert set(psutil.Process().children()) <= before


def test_the_share_of_a_worker_that_dies_is_done_here():
    with Workers(2) as workers:
        ((_, _, helper),) = workers.run(os.getpid, [[], [()]])
        assert helper != os.getpid()
        psutil.Process(helper).kill()
        assert list(workers.run(os.getpid, [[], [()]])) == [(1, 0, os.getpid())]


def test_a_callers_unguarded_main_runs_once(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(
        "from headwater.loaders.sql.text.workers import Workers\n"
        "with Workers(2) as workers:\n"
        "    print(list(workers.run(abs, [[], [(-1,)]])))\n"
    )
    done = subprocess.run([sys.executable, program], capture_output=True, text=True, check=True)
    assert done.stdout == "[(1, 0, 1)]\n"
