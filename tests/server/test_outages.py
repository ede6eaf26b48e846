"""While Neo4j is away, hangs or is slow."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from headwater.catalog import Catalog, UnreachableError
from headwater.catalog.server import Patience
from headwater.catalog.store import connection
from headwater.loaders.formats.openlineage import event_message

HASTY = Patience(before_probe=0.1, for_probe=0.5, at_start=60, between_drains=0.05)


@pytest.fixture(autouse=True)
def _no_retries(monkeypatch):
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 0)


@pytest.mark.parametrize("outage", ["cut", "freeze"])
def test_events_are_spooled_and_stored_when_the_store_returns(relay, serve, catalog, event, outage):
    api = serve(neo4j=relay.uri, patience=HASTY)
    getattr(relay, outage)()
    response = api.emit(event("a"))
    assert (response.status_code, response.json()) == (202, {"status": "spooled"})
    batch = api.post("/api/v1/lineage/batch", json=[event("b"), 7])
    assert (batch.status_code, batch.json()["summary"]["successful"]) == (202, 1)

    health = api.ask("health")
    assert (health["store"], health["spool"]["messages"]) == ("unreachable", 2)
    assert api.get("/health?strict").status_code == 503
    question = api.get("/api/v1/show")
    assert (question.status_code, question.headers["Retry-After"]) == (503, "5")
    assert api.head("/producer/status").status_code == 200
    assert api.ask("templates")

    relay.mend()
    assert api.drained()["spool"]["bytes"] == 0
    assert sorted(each["name"] for each in catalog.show()["datasets"]) == ["a", "b", "raw"]


def test_a_spool_is_bounded_and_waits_for_its_own_catalog(relay, running, event, caplog):
    relay.cut()
    with running(neo4j=relay.uri, spool_bytes=1000) as api:
        assert api.emit(event("a")).status_code == 202
        full = api.emit(event("b"))
        assert (full.status_code, full.headers["Retry-After"]) == (503, "5")
        assert "spool is full" in full.text and "spool is full" in caplog.text
    with running() as api:
        api.drained()
        assert api.datasets() == []
        assert f"another catalog, {relay.uri}" in caplog.text
    relay.mend()
    with running(neo4j=relay.uri) as api:
        api.drained()
        assert api.datasets() == ["a", "raw"]
        assert api.emit(event("b")).status_code == 201


@pytest.mark.parametrize("failure", [KeyError("x"), UnreachableError("Out of memory.")])
def test_a_message_that_cannot_be_stored_is_set_aside(relay, running, event, failure):
    bad = event_message(event("b"), None)

    def choking(receive, messages):
        if bad.id in [each.id for each in messages]:
            raise failure
        return receive(messages)

    relay.cut()
    with running(choking, neo4j=relay.uri) as api:
        events = [event(name) for name in "abc"]
        assert api.post("/api/v1/lineage/batch", json=events).status_code == 202
        relay.mend()
        health = api.drained()
        assert (health["status"], api.datasets()) == ("degraded", ["a", "c", "raw"])
    with running(neo4j=relay.uri) as api:
        while api.drained()["spool"]["bytes"]:
            time.sleep(0.05)
        assert api.datasets() == ["a", "b", "c", "raw"]


def test_a_slow_store_still_gives_201(serve, event):
    def slowly(receive, messages):
        time.sleep(0.3)
        return receive(messages)

    api = serve(slowly, patience=Patience(before_probe=0.05, for_probe=60, for_commit=120))
    assert api.emit(event()).status_code == 201


def test_a_store_that_stays_busy_gives_202(serve, catalog, event):
    free = threading.Event()
    api = serve(
        lambda receive, messages: free.wait(60) and receive(messages),
        patience=Patience(before_probe=0.05, for_probe=60, for_commit=0.1, between_drains=0.05),
    )
    assert [api.emit(event(name)).status_code for name in "ab"] == [202, 202]
    free.set()
    api.drained()
    assert api.datasets() == ["a", "b", "raw"]


def test_threads_share_a_catalog_from_its_first_use_and_through_an_outage(relay, catalog):
    def ask(_):
        try:
            return shared.ingests()
        except UnreachableError:
            return None

    with Catalog(relay.uri) as shared, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(8))) == [[]] * 8
        relay.cut()
        assert list(pool.map(ask, range(8))) == [None] * 8
        relay.mend()
        assert list(pool.map(ask, range(8))) == [[]] * 8


def test_spool_first_answers_before_the_commit_unless_the_spool_is_full(serve, event):
    committing = threading.Event()

    def held(receive, messages):
        assert committing.wait(60)
        return receive(messages)

    api = serve(held, spool_first=True)
    assert [api.emit(event(name)).status_code for name in "ab"] == [202, 202]
    assert api.ask("health")["spool"]["messages"] == 2
    assert api.datasets() == []
    committing.set()
    api.drained()
    assert api.datasets() == ["a", "b", "raw"]

    full = serve(spool_first=True, spool_bytes=0)
    assert full.emit(event("c")).status_code == 201
    assert "c" in full.datasets()
