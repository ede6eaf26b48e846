"""The latest and the failed runs, stale datasets and open gaps."""

import random
from datetime import UTC, datetime

import pytest
from events import DB, copy, dataset, event, time
from support import csv, write


def jobs(runs):
    return [run["job"] for run in runs]


def counts(found):
    return [found[f"{each}_count"] for each in ("run", "failed", "stale", "gap")]


def test_an_empty_catalog(catalog, cli):
    found = catalog.activity()
    assert (found["dataset_count"], found["job_count"], counts(found)) == (0, 0, [0, 0, 0, 0])
    assert "0 datasets, 0 jobs and 0 runs" in cli("activity").stdout


def test_runs_stale_datasets_and_gaps_now_and_then(catalog, cli):
    counted = dataset("a") | {"outputFacets": {"outputStatistics": {"rowCount": 7}}}
    catalog.receive(
        [
            copy(1, "ab", "a", "b"),
            copy(2, "bc", "b", "c"),
            event("FAIL", 3, "bc", ["b"], ["c"], run="again"),
            event("COMPLETE", 4, "fetch", [], [counted]),
            event("START", 5, "slow"),
            event("FAIL", 7, "slow"),
        ]
    )
    script = write("odd.sql", "CREATE TABLE odd AS SELECT * FROM unknown;")
    catalog.ingest(script, at=time(8))

    found = catalog.activity(limit=3)
    assert (found["dataset_count"], found["job_count"], counts(found)) == (5, 5, [5, 2, 2, 1])
    assert (jobs(found["runs"]), jobs(found["failed"])) == (["slow", "fetch", "bc"], ["slow", "bc"])
    assert [(e["rows_read"], e["rows_written"]) for e in found["runs"][:2]] == [
        (None, None),
        (None, 7),
    ]
    assert [(each["dataset"], each["updated"], each["why"]) for each in found["stale"]] == [
        ("c", time(2), "The last attempt to write it, by bc, failed."),
        ("b", time(1), "Its input a was written later."),
    ]
    assert [(each["dataset"], each["code"]) for each in found["gaps"]] == [
        ("odd", "unknown_schema")
    ]
    assert found == catalog.activity(limit=3, as_of="2999-01-01")

    then = catalog.activity(as_of=time(6))
    assert (then["runs"][0]["state"], counts(then)) == ("running", [5, 1, 2, 0])
    assert counts(catalog.activity(as_of=time(2))) == [2, 0, 0, 0]
    assert counts(catalog.activity(namespace=DB)) == [0, 0, 2, 0]
    assert counts(catalog.activity(namespace="jobs")) == [5, 2, 0, 0]
    assert "Latest runs (1 of 5)" in cli("activity --limit 1").stdout
    assert cli("activity --limit 1 --format csv").stdout.splitlines()[-1].startswith("truncated")

    catalog.receive([copy(9, "ab", "a", "b"), copy(10, "bc", "b", "c")])
    assert catalog.activity()["stale"] == []


def test_a_load_of_rows_is_a_run_with_a_count(catalog):
    catalog.rows.load(csv("a.csv", "x", "1", "2"), "a")
    assert [run["rows_written"] for run in catalog.activity()["runs"]] == [2]


def test_rows_that_a_script_made_unseen_are_a_gap_until_a_run_is_followed(catalog):
    def run(value):
        script = f"""
            CREATE OR REPLACE TABLE a AS SELECT 2 AS x, 0 AS idle;
            CREATE OR REPLACE TABLE b AS SELECT {value} AS y FROM a;
        """
        catalog.run(write("job.sql", script), on="duckdb:///shop.duckdb")
        return [(e["job"], e["code"], e["file"], e["line"]) for e in catalog.activity()["gaps"]]

    assert run("x ^ 2") == [("job", "not_captured", "job.sql", 2)]
    # What it does with columns is known from its text all the same.
    assert catalog.impact("a", column="x")["gaps"] == []
    assert catalog.show("a")["unused"] == {"columns": ["idle"], "unless": []}
    assert run("power(x, 2)") == []


def test_runs_of_one_moment_are_in_the_same_order_under_any_limit(catalog):
    catalog.receive([event("FAIL", 1, f"job{n}") for n in range(6)])
    for part in ("runs", "failed"):
        assert catalog.activity(limit=2)[part] == catalog.activity(limit=0)[part][:2]


def test_a_run_that_was_retried_under_its_id_had_failed_until_then(catalog):
    catalog.receive([event("FAIL", 1, "older")])
    with pytest.raises(KeyError), catalog.record("job", run="nightly"):
        raise KeyError
    with catalog.record("slow"):  # the catalog hears of it only at its end
        between = datetime.now(UTC)
    with catalog.record("job", run="nightly") as job:
        job.write("t", [])
    assert jobs(catalog.activity()["failed"]) == ["older"]
    then = catalog.activity(as_of=between, limit=1)
    assert (jobs(then["runs"]), jobs(then["failed"])) == (["job"], ["job"])
    assert counts(then) == [2, 2, 0, 0]


def test_the_stored_view_and_the_facts_agree_under_any_limit(catalog):
    rng, tables = random.Random(1), [f"t{n}" for n in range(12)]
    events = [
        event(kind, minute, f"job{minute}", rng.sample(tables, 2), rng.sample(tables, 2))
        for minute, kind in enumerate(["COMPLETE"] * 9 + ["FAIL"])
    ]
    events.append(event("COMPLETE", 20, "drop", [], [dataset("t0", change="DROP")]))
    # A stream writes each dataset from when it first names it, and is no newer than itself.
    events += [event("RUNNING", 21, "own", ["x"], ["y"]), event("RUNNING", 22, "own", [], ["x"])]
    catalog.receive(events)
    script = "".join(f"CREATE TABLE odd{n} AS SELECT * FROM unknown{n};" for n in range(3))
    catalog.ingest(write("odd.sql", script + "not sql at all;"))
    everything = catalog.activity(limit=0)
    assert min(len(everything["stale"]), len(everything["gaps"])) > 3
    for limit in (0, 1, 3):
        assert catalog.activity(limit=limit) == catalog.activity(limit=limit, as_of="2999-01-01")
