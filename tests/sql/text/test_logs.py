import csv
import json
import re

import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.formats.tables import open_table
from headwater.loaders.records import Name, Script
from headwater.loaders.sql.logs import is_query_log, read_log

TEMPLATE = Script(Name("jobs", ""), "", "log", "warehouse", database="fallback")


@pytest.fixture
def read(tmp_path):
    def run(rows):
        lines = isinstance(rows[0], dict)
        path = tmp_path / ("log.jsonl" if lines else "log.csv")
        with path.open("w", newline="") as file:
            if lines:
                file.writelines(json.dumps(row) + "\n" for row in rows)
            else:
                csv.writer(file).writerows(rows)
        with open_table(path) as table:
            assert is_query_log(table)
            return read_log(table, TEMPLATE)

    return run


def labels(scripts):
    return [script.job.name.rpartition(" ")[0] for script in scripts]


def test_snowflake_history_gives_the_latest_of_each_statement(read):
    insert = "INSERT INTO sales.fact SELECT a FROM s WHERE d IN ({})"
    scripts, warnings = read(
        [
            ["QUERY_TEXT", "DATABASE_NAME", "SCHEMA_NAME", "EXECUTION_STATUS", "START_TIME"],
            [insert.format("1, 2.5, -3"), "DW", "S", "SUCCESS", "2026-03-02 01:00:00.000 -0800"],
            [insert.format("'x'").lower(), "DW", "S", "SUCCESS", "2026-03-01 01:00:00.000 -0800"],
            ["DELETE FROM gone", "DW", "S", "FAIL", "2026-03-03 01:00:00.000 -0800"],
            ["COMMIT", "DW", "S", "SUCCESS", "2026-03-03 01:00:00.000 -0800"],
            ["SELECT 1", "DW", "S", "SUCCESS", "2026-03-03 01:00:00.000 -0800"],
        ]
    )
    (script,) = scripts
    assert re.fullmatch(r"insert sales\.fact [0-9a-f]{6}", script.job.name)
    assert (script.job.namespace, script.database, script.schema) == ("jobs", "DW", "S")
    assert (script.at, script.first_line) == ("2026-03-02T09:00:00Z", 2)
    assert [each.partition(": ")[2] for each in warnings] == ["skipped 1 statement that failed."]


def test_a_job_keeps_its_name_from_log_to_log(read):
    first, _ = read([{"sql": "update t set a = 1 -- monday"}])
    second, _ = read([{"sql": "select x from y"}, {"sql": "UPDATE t\nSET a = 2;"}])
    assert first[0].job == second[1].job


def test_literals_that_name_files_or_hold_code_keep_statements_apart(read):
    texts = ["copy t from 'a.csv'", "copy t from 'b.csv'", "do $$ a $$", "do $$ b $$"]
    scripts, _ = read([{"query": text} for text in texts])
    assert len({script.job for script in scripts}) == 4


def test_temporary_tables_join_statements_of_one_session(read):
    rows = [
        (1, "drop table if exists w"),
        (1, "create temp table w as select a from s -- work"),
        (2, "insert into other select a from w"),
        (1, "select b from unrelated"),
        (1, "insert into t select a from w"),
        (1, "drop table w"),
    ]
    scripts, _ = read([{"session_id": session, "query": text} for session, text in rows])
    assert labels(scripts) == ["insert t", "insert other", "select unrelated"]
    assert scripts[0].first_line == 2
    assert scripts[0].text.splitlines() == [rows[1][1], ";", "", rows[4][1]]


def test_use_sets_the_defaults_of_its_session(read):
    rows = [
        (1, "select a from t"),
        (1, "use dw.sales"),
        (1, "select a from t"),
        (2, "delete from u"),
    ]
    scripts, _ = read([{"session_id": session, "query": text} for session, text in rows])
    places = [(script.database, script.schema) for script in scripts]
    assert places == [("fallback", None), ("dw", "sales"), ("fallback", None)]


def test_bigquery_jobs_give_their_destination(read):
    def job(dataset, error=None):
        table = {"project_id": "p", "dataset_id": dataset, "table_id": "t"}
        return {
            "query": f"select a from d.from{dataset}",
            "project_id": "p",
            "creation_time": "2026-03-01 10:00:00.5 UTC",
            "destination_table": table,
            "error_result": error,
        }

    scripts, _ = read([job("d"), job("_cache"), job("bad", {"reason": "invalidQuery"})])
    assert [script.target and script.target.name.name for script in scripts] == ["p.d.t", None]
    assert scripts[0].at == "2026-03-01T10:00:00.500000Z"


def test_redshift_has_an_id_in_its_query_column(read):
    header = ["query", "querytxt", "aborted"]
    scripts, _ = read([header, [7, "delete from a", 0], [8, "delete from b", 1]])
    assert labels(scripts) == ["delete a"]


MESSAGES = [
    ("LOG", "statement: insert into first select a from s"),
    ("LOG", "checkpoint starting: time"),
    ("LOG", "statement: insert into missing select 1"),
    ("ERROR", 'relation "missing" does not exist'),
    ("LOG", "duration: 0.2 ms  execute <unnamed>: update t set a = $1"),
]


def test_postgres_jsonlog(read):
    scripts, _ = read([{"error_severity": level, "message": text} for level, text in MESSAGES])
    assert labels(scripts) == ["insert first", "update t"]


def test_postgres_csvlog_with_a_header(read):
    header = ["log_time", "database_name", "session_id", "error_severity", "message", "query"]
    opening = ["2026-03-01 10:00:00+01", "shop", "65e.7"]
    scripts, _ = read([header, *([*opening, level, text, ""] for level, text in MESSAGES)])
    assert labels(scripts) == ["insert first", "update t"]
    assert {(script.database, script.at) for script in scripts} == {
        ("shop", "2026-03-01T09:00:00Z")
    }


def test_credentials_are_not_kept(read):
    scripts, _ = read([{"query": "copy t from 's3://b/k' credentials 'hunter2'"}])
    assert "hunter2" not in repr(scripts)


def test_a_time_that_is_not_understood_is_reported(read):
    scripts, warnings = read([{"query": "delete from t", "start_time": "03/01/26"}])
    assert scripts[0].at is None
    assert "the time is not understood" in warnings[0]


def test_other_tables_are_no_logs(tmp_path):
    path = tmp_path / "searches.csv"
    path.write_text("query,hits\nred shoes,3\nupdate my address,1\n")
    with open_table(path) as table:
        assert not is_query_log(table)
    path.write_text("a,b\n1,2\n")
    with open_table(path) as table, pytest.raises(InputError, match="query_text"):
        read_log(table, TEMPLATE)
