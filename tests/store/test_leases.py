"""Rows are deleted after their load is unpublished. What may happen between the two?"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import duckdb
import pytest
from headwater.catalog import Catalog, UnreachableError
from headwater.catalog.store import undo
from headwater.catalog.store.rows import leases
from support import csv, write

HELD = "MATCH (l:_Lease) WHERE l.token IS NOT NULL"
BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
TABLE = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t FROM range(4)"


def run(catalog, change, script):
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute(change)
    return catalog.run(write("job.sql", script), on="duckdb:///shop.duckdb")[0]["ingest"]


@pytest.mark.parametrize("pruning", [False, True])
def test_an_export_waits_until_removed_rows_are_deleted(catalog, driver, monkeypatch, pruning):
    """The versions of a row point at its first, until the sweep has given them a new first."""
    changes = [TABLE, "DELETE FROM t WHERE id = 0", "DELETE FROM t WHERE id = 1"]
    first, *_ = [run(catalog, e, "CREATE OR REPLACE TABLE copy AS FROM t") for e in changes]
    with monkeypatch.context() as killed:
        killed.setattr(leases.Lease, "_release", lambda *_: None)
        catalog.prune(keep=2, apply=True) if pruning else catalog.undo(first)
    driver.execute_query(f"{HELD} SET l.machine = 'another'")

    def run_out(message):
        if message.startswith("Waiting"):
            driver.execute_query(f"{HELD} AND l.machine = 'another' SET l.expires = 0")

    with Catalog(progress=run_out) as exporter:
        exporter.export("all.jsonl")
    lines = map(json.loads, Path("all.jsonl").read_text().splitlines()[1:])
    selves = [item for kind, item in lines if kind == "edge" and item["type"] == "_SAME"]
    assert sorted((each["from"][1], each["to"][1]) for each in selves) == [(1, 2), (2, 3)]


def test_an_undo_keeps_a_datasets_lease_until_both_of_its_batches_are_deleted(catalog, driver):
    """Or the same run once more would stage the same batch, and lose its rows to the undo."""
    ingest = run(catalog, TABLE, "UPDATE t SET id = id + 10")
    [dataset] = catalog.query("MATCH (d:Dataset) RETURN d.id AS key")
    assert len(catalog.query("MATCH (b:Batch) RETURN b")) == 2
    held = []
    with Catalog(progress=lambda _: held.append(catalog.query(f"{HELD} RETURN l.key AS key"))) as c:
        c.undo(ingest)
    assert held and all(dataset in each for each in held)
    assert catalog.query("MATCH (r:Row) RETURN r") == []


def test_an_undo_that_has_lost_its_lease_does_nothing(catalog, driver, monkeypatch):
    ingest, publish = catalog.rows.load(csv("t.csv", "id", "1"), "t")["ingest"], undo.publish

    def late(db, work):
        driver.execute_query(f"{HELD} SET l.expires = 0")
        assert leases.live_leases(db, print) == set()
        return publish(db, work)

    monkeypatch.setattr(undo, "publish", late)
    with pytest.raises(UnreachableError, match="cleared it away"):
        catalog.undo(ingest)
    assert catalog.rows.list("t")["total"] == 1


def test_a_load_that_is_interrupted_as_it_commits_keeps_its_rows(catalog, driver):
    staged, committing = Event(), Event()

    def load():
        with leases.hold_lease(catalog._session.db, "dx", print) as lease:
            lease.cover("bx")
            driver.execute_query("CREATE (:Row {_batch: 'bx', _key: '1', _position: 1})")
            staged.set()
            assert committing.wait(300)
            raise InterruptedError

    with ThreadPoolExecutor(1) as pool, driver.session() as session:
        loading = pool.submit(load)
        assert staged.wait(300)
        with session.begin_transaction() as publication:
            publication.run(f"{HELD} SET l.expires = l.expires + 1 CREATE (:Load {{id: 'bx'}})")
            committing.set()
            while not (driver.execute_query(BLOCKED).records or loading.done()):
                time.sleep(0.05)
    assert isinstance(loading.exception(), InterruptedError)
    assert len(catalog.query("MATCH (r:Row) RETURN r")) == 1
