"""Killed and rival writers, as real processes. HEADWATER_TEST_ROWS scales the loads."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import yaml
from headwater.catalog import Catalog, InputError, UnreachableError
from headwater.catalog.store.failures import plain_errors
from neo4j import GraphDatabase
from neo4j.exceptions import DatabaseError, DriverError
from neo4j_server import short_lived
from support import ROOT, copy_job, csv, edges, empty, write

ROWS = int(os.environ.get("HEADWATER_TEST_ROWS", "40000"))
CUSTOMERS = ROWS // 10
PATIENCE = 300 + ROWS // 1000  # seconds; it only keeps a hang from lasting for ever
WRITERS = range(4)

LOAD = "rows load big.csv --dataset orders --key id --from customers=customer --job sell"
NEXT_LOAD = "rows load other.csv --dataset other"
HEADWATER = ("-m", "headwater.catalog.cli")
HASTY_HEADWATER = (ROOT / "tests" / "hasty_headwater.py",)
CATALOG_NODE = "MATCH (n:Catalog)"
STAGED = {
    **{label: f"(x:{label})" for label in ("Row", "Gap", "Discard", "_Generated")},
    "edges": "()-[x:DERIVED_FROM]->()",
    "leases": "(x:_Lease WHERE x.token IS NOT NULL)",
}


@pytest.fixture
def start():
    """Starts `headwater COMMAND`, and leaves none running after the test."""
    processes = []

    def start(command, headwater=HEADWATER):
        program = [sys.executable, *headwater, *command.split()]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(program, text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def finish(process, code=0):
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == code, errors
    return output, errors


def kill(process):
    assert process.poll() is None, process.communicate()
    process.kill()
    process.wait()


def wait_for(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def value(driver, query):
    return driver.execute_query(query).records[0][0]


def count(driver, part):
    """How many there are, published or not."""
    return value(driver, f"MATCH {STAGED[part]} RETURN count(x)")


def census(driver):
    return {part: count(driver, part) for part in STAGED}


def plus_one_row(counts):
    return counts | {"Row": counts["Row"] + 1}


@contextmanager
def locked(driver, match):
    """Stops a writer where it needs the node `n`, so that no test has to outrun it."""
    with driver.session() as session, session.begin_transaction() as tx:
        assert tx.run(f"{match} SET n._test = 1 RETURN count(n)").single()[0] == 1
        yield
        tx.rollback()


def shop(catalog):
    """A small published pipeline, and the files of the loads that follow it."""
    csv("customers.csv", "id,name", *(f"c{n},name {n}" for n in range(CUSTOMERS)))
    csv("orders.csv", "id,customer", "o1,c1", "o2,c1", "o3,c2", "o4,nobody")
    csv("dropped.csv", "id", "c3")
    csv("other.csv", "id", "1")
    # One pointer in a hundred dangles, so that gaps are staged too.
    orders = (f"o{n},{'c' if n % 100 else 'x'}{n % CUSTOMERS}" for n in range(ROWS))
    csv("big.csv", "id,customer", *orders)
    catalog.rows.load("customers.csv", "customers", key="id")
    catalog.rows.load("orders.csv", "orders", key="id", from_={"customers": "customer"}, job="sell")
    catalog.rows.discard("dropped.csv", "customers", job="sell", reason="duplicate")


def answers(catalog):
    customer, order = {"dataset": "customers", "key": "c1"}, {"dataset": "orders", "key": "o1"}
    templates = {
        "row_downstream": customer,
        "row_destinations": customer,
        "row_impact": customer,
        "row_upstream": order,
        "row_origins": order,
        "cell_downstream": customer | {"column": "id"},
        "cell_upstream": order | {"column": "id"},
        "discards": {"dataset": "customers"},
        "run_rows": {"run": catalog.trace(**order)["edges"][0]["run"]},
    }
    return {
        "show": [catalog.show(), catalog.show("orders"), catalog.show(job="sell")],
        "up": catalog.trace(**order),
        "down": [catalog.trace("customers", key=f"c{n}", down=True) for n in range(1, 6)],
        "impact": catalog.impact(**customer),
        "audit": catalog.audit(),
        "ingests": catalog.ingests(),
        **{name: catalog.query(template=name, params=given) for name, given in templates.items()},
    }


def wait_until_partly_staged(driver, before, process):
    wait_for(lambda: count(driver, "edges") >= before["edges"] + ROWS // 3, process)


def assert_big_load_is_whole(catalog, driver, before):
    dangling = len(range(0, ROWS, 100))
    added = {"Row": ROWS, "Gap": dangling, "edges": ROWS - dangling}
    assert census(driver) == {part: n + added.get(part, 0) for part, n in before.items()}
    last = catalog.trace("orders", key=f"o{ROWS - 1}")
    assert [node["key"] for node in last["nodes"]] == [f"o{ROWS - 1}", f"c{CUSTOMERS - 1}"]


def test_a_killed_load_changes_no_answer_and_can_be_repeated(catalog, driver, start):
    shop(catalog)
    said, before = answers(catalog), census(driver)
    with locked(driver, CATALOG_NODE):
        load = start(LOAD)
        wait_until_partly_staged(driver, before, load)
        kill(load)
    assert count(driver, "Gap") > before["Gap"]
    assert answers(catalog) == said

    finish(start(LOAD))
    assert_big_load_is_whole(catalog, driver, before)


def test_killed_links_change_no_answer_and_any_load_clears_them(catalog, driver, start):
    shop(catalog)
    pairs = (f"customers,c{n % CUSTOMERS},orders,o{1 + n // CUSTOMERS % 4}" for n in range(ROWS))
    header = "source_dataset,source_key,target_dataset,target_key"
    csv("links.csv", header, ",,orders,o1", "customers,nobody,orders,o1", *pairs)
    said, before = answers(catalog), census(driver)
    with locked(driver, CATALOG_NODE):
        link = start("rows link links.csv --job sell")
        wait_for(lambda: count(driver, "edges") > before["edges"], link)
        kill(link)
    assert all(count(driver, name) > before[name] for name in ("Gap", "_Generated"))
    assert answers(catalog) == said

    finish(start(NEXT_LOAD))
    assert census(driver) == plus_one_row(before)


def test_killed_discards_change_no_answer_and_any_load_clears_them(catalog, driver, start):
    shop(catalog)
    csv("triage.csv", "id", "nobody", *(f"c{n}" for n in range(CUSTOMERS)))
    said, before = answers(catalog), census(driver)
    with locked(driver, CATALOG_NODE):
        discard = start("rows discard triage.csv --dataset customers --job sell --reason triage")
        wait_for(lambda: count(driver, "Discard") > before["Discard"], discard)
        kill(discard)
    assert answers(catalog) == said

    finish(start(NEXT_LOAD))
    assert census(driver) == plus_one_row(before)


def test_an_undo_killed_while_it_deletes_is_finished_by_the_next_load(catalog, driver, start):
    shop(catalog)
    said, before = answers(catalog), census(driver)
    ingest = catalog.rows.load("big.csv", "orders", key="id", from_={"customers": "customer"})
    loaded = census(driver)
    # Rows are deleted in the order of their keys.
    last = max(f"o{n}" for n in range(ROWS))
    with locked(driver, f"MATCH (n:Row {{_key: '{last}'}})"):
        undo = start(f"undo {ingest['ingest']}")
        wait_for(lambda: count(driver, "Row") < loaded["Row"], undo)
        kill(undo)
    assert count(driver, "Row") > before["Row"]
    after = answers(catalog)
    assert after["ingests"].pop(0)["undone"]
    assert after == said

    finish(start(NEXT_LOAD))
    assert census(driver) == plus_one_row(before)


@pytest.fixture
def local_catalog(local_server, monkeypatch, tmp_path):
    """Commands use the run's local server, which is empty, and is left running for later tests."""
    monkeypatch.setenv("HEADWATER_HOME", str(local_server.home))
    monkeypatch.chdir(tmp_path)
    with short_lived():
        local_server.start()
        with driver_of(local_server) as driver:
            empty(driver)
        yield
        local_server.start()


def driver_of(server):
    address = server.address()
    auth = address.username, address.password
    return GraphDatabase.driver(address.uri, auth=auth, notifications_min_severity="OFF")


@pytest.mark.early(2)
@pytest.mark.slow
def test_a_killed_neo4j_changes_no_answer_and_is_started_again(local_catalog, local_server, start):
    """Little is asked before the kill, which costs the plans. The `faults` benchmark does more."""
    csv("other.csv", "id", "1", "2")
    with Catalog() as catalog:
        assert catalog.ingests() == []
    with (
        driver_of(local_server) as driver,
        suppress(DriverError),  # the lock dies with the server
        locked(driver, CATALOG_NODE),
    ):
        load = start(NEXT_LOAD, HASTY_HEADWATER)
        wait_for(lambda: count(driver, "Row"), load)
        psutil.Process(local_server.status()["pid"]).kill()
    output, errors = finish(load, code=3)
    assert not output
    assert "Error: Neo4j at" in errors
    assert "Traceback" not in errors

    output, _ = finish(start("ingests --format json", HASTY_HEADWATER))
    assert json.loads(output) == []
    with Catalog() as catalog, driver_of(local_server) as driver:
        assert count(driver, "Row") == 2
        assert catalog.rows.load("other.csv", "other")["status"] == "stored"
        assert (count(driver, "Row"), count(driver, "leases")) == (2, 0)


@pytest.mark.parametrize(
    "said",
    [
        "The database has encountered a critical error, and needs to be restarted.",
        "Could not append transaction: Transaction #194 to log.",
    ],
)
@pytest.mark.parametrize(("own", "cure"), [(False, "Free some space"), (True, "Kill its process")])
def test_what_neo4j_says_of_a_full_disk_gets_its_cure(said, own, cure):
    error = type("Full", (DatabaseError,), {"message": said})()
    with (
        pytest.raises(UnreachableError, match=f"disk is full. {cure}"),
        plain_errors("bolt://127.0.0.1:7687", own=own),
    ):
        raise error


def test_a_bad_row_late_in_a_file_stores_nothing(catalog, driver):
    shop(catalog)
    with Path("big.csv").open("a", encoding="utf-8") as file:
        file.write(f"{'x' * 3000},c1\n")
    said, before, staged = answers(catalog), census(driver), []
    with (
        Catalog(progress=lambda _: staged.append(count(driver, "Row"))) as writer,
        pytest.raises(InputError, match=rf"big\.csv\D+{ROWS + 2}\b"),
    ):
        writer.rows.load("big.csv", "orders", key="id", from_={"customers": "customer"})
    assert max(staged) > before["Row"]
    assert census(driver) == before
    assert answers(catalog) == said


@pytest.mark.parametrize("while_staging", [True, False])
def test_a_writer_whose_lease_was_taken_over_cannot_publish(catalog, driver, start, while_staging):
    shop(catalog)
    csv("late.csv", "id", *(f"late{n}" for n in range(25_000 if while_staging else 1)))
    before, rivals = census(driver), []

    def fall_silent(message):
        """Meanwhile the lease runs out, and a rival loads the same dataset."""
        if rivals or not message.startswith("Staged"):
            return
        rivals.append(start("rows load other.csv --dataset orders --key id"))

        def rival_is_done():
            ours = f"MATCH (l:_Lease {{pid: {os.getpid()}}}) SET l.expires = 0"
            driver.execute_query(ours)  # each time, since a write of ours renews it
            return rivals[0].poll() is not None

        while not rival_is_done():
            time.sleep(0.05)

    with (
        Catalog(progress=fall_silent) as writer,
        pytest.raises(UnreachableError, match="another writer cleared it away"),
    ):
        writer.rows.load("late.csv", "orders", key="id")
    finish(rivals[0])
    assert census(driver) == plus_one_row(before)
    assert catalog.ingests()[0]["what"] == ["rows of orders", "other.csv"]


def test_four_writers_lose_nothing_and_a_reader_sees_no_half_state(catalog, driver, start):
    size, rounds = ROWS // 4, range(2)
    csv("customers.csv", "id", *(f"c{n}" for n in range(CUSTOMERS)))
    csv("first.csv", "writer,customer", "nobody,c0")
    catalog.rows.load("customers.csv", "customers", key="id")
    catalog.rows.load("first.csv", "log", from_={"customers": "customer"})

    def commands(writer):
        # Half of the writers take the parents in the opposite order, which invites deadlocks.
        order = range(size) if writer % 2 else range(size)[::-1]
        csv(f"own{writer}.csv", "customer", *(f"c{n % CUSTOMERS}" for n in order))
        yield f"rows load own{writer}.csv --dataset own{writer} --from customers=customer"
        for turn in rounds:
            name = f"{writer}_{turn}"
            csv(f"log{name}.csv", "writer,customer", *(f"{name},c{n}" for n in range(500)))
            yield f"rows load log{name}.csv --dataset log --mode append --from customers=customer"
        job = copy_job(f"copy{writer}", "customers", f"copy{writer}", {"id": ["id"]})
        write(f"copy{writer}.yaml", yaml.safe_dump({"jobs": [job]}))
        yield f"ingest copy{writer}.yaml"

    def work(writer):
        for command in commands(writer):
            finish(start(command))

    def children():
        """The children of one customer. It has one in each append, and several in each load."""
        trace = catalog.trace("customers", key="c1", down=True)
        return Counter(node["dataset"] for node in trace["nodes"][1:])

    each_load = len(range(1, size, CUSTOMERS))
    with ThreadPoolExecutor(len(WRITERS)) as pool:
        writers = [pool.submit(work, writer) for writer in WRITERS]
        while not all(writer.done() for writer in writers):
            assert {n for name, n in children().items() if name != "log"} <= {each_load}
            for load in catalog.audit("customers")["loads"]:
                assert load["rows_in"] == load["used"] + load["discarded"] + load["unexplained"]
            log = catalog.show("log")
            assert log["rows"] % 500 == 1
        for writer in writers:
            writer.result()

    appends = len(WRITERS) * len(rounds)
    assert children() == {"log": appends} | {f"own{writer}": each_load for writer in WRITERS}
    log = catalog.query(
        "MATCH (:Dataset {name: 'log'})-[:CURRENT]->(b) "
        "MATCH (r:Row {_batch: b.id}) WHERE r._key IS NOT NULL "
        "RETURN r._key AS key, r.writer AS writer"
    )
    assert sorted(int(row["key"]) for row in log) == list(range(1, 2 + 500 * appends))
    assert Counter(Counter(row["writer"] for row in log).values()) == {1: 1, 500: appends}
    copies = edges(catalog.trace("customers", column="id", down=True))
    assert copies == {("customers.id", f"copy{writer}.id") for writer in WRITERS}
    ingests = [each["id"] for each in catalog.ingests()]
    assert ingests == list(range(2 + 2 * len(WRITERS) + appends, 0, -1))
    pointing = size * len(WRITERS) + len(log)
    assert count(driver, "Row") == CUSTOMERS + pointing
    assert value(driver, "MATCH (:Row)-[e:DERIVED_FROM]->() RETURN count(e)") == pointing


@pytest.mark.early(1)
@pytest.mark.slow
def test_four_first_connections_make_one_catalog(catalog, driver, start):
    def names(kind):
        listing = f"SHOW {kind} YIELD name, type WHERE type <> 'LOOKUP' RETURN collect(name)"
        return sorted(value(driver, listing))

    indexes = names("INDEXES")
    driver.execute_query("MATCH (n) DETACH DELETE n")
    for kind, plural in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "INDEXES")):
        with driver.session() as session, session.begin_transaction() as tx:
            for name in names(plural):
                tx.run(f"DROP {kind} {name}")
    assert not names("INDEXES")

    csv("one.csv", "id", "1")
    for process in [start(f"rows load one.csv --dataset d{writer}") for writer in WRITERS]:
        finish(process)
    assert value(driver, "MATCH (c:Catalog) RETURN count(c)") == 1
    assert names("INDEXES") == indexes
    assert [each["id"] for each in catalog.ingests()] == [4, 3, 2, 1]
