"""Metrics and the request log."""

import json
import re

from headwater.catalog.server import Log, Tokens
from headwater.catalog.store import connection
from prometheus_client.parser import text_string_to_metric_families

SECRET = "s3cret"
TOKEN = {"Authorization": f"Bearer {SECRET}"}


def scrape(api):
    response = api.get("/metrics")
    assert response.status_code == 200 and SECRET not in response.text
    return {
        (
            each.name.removeprefix("headwater_"),
            *map(each.labels.get, sorted(each.labels)),
        ): each.value
        for family in text_string_to_metric_families(response.text)
        for each in family.samples
    }


def test_metrics_count_requests_events_and_the_spool(relay, serve, event, monkeypatch):
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 0)
    api = serve(neo4j=relay.uri, tokens=Tokens([SECRET], [SECRET]), spool_bytes=3000)

    def batch(*events):
        return api.post("/api/v1/lineage/batch", json=events, headers=TOKEN).status_code

    assert scrape(api)["store_reachable",] == 1
    assert api.emit(event("a"), headers=TOKEN).status_code == 201
    assert api.emit(event("a")).status_code == 401
    assert batch(event("b"), event("c"), 7) == 200
    assert api.post("/producer/execution-events", json=[7, 8], headers=TOKEN).status_code == 400
    for number in range(3):
        api.request(("PUT", "DELETE", "PATCH")[number], f"/{SECRET}/{number}", headers=TOKEN)
        api.get(f"/page/{SECRET}{number}")
        api.get(f"//api/v1/show/?dataset={SECRET}{number}", headers=TOKEN)
    relay.cut()
    assert api.emit(event("d"), headers=TOKEN).status_code == 202
    assert batch(event("e"), 7) == 202
    assert batch(*(event(f"many{number}") for number in range(20))) == 503

    found = scrape(api)
    assert {key[1:]: value for key, value in found.items() if key[0] == "http_requests_total"} == {
        ("GET", "/metrics", "200"): 1,
        ("POST", "/api/v1/lineage", "201"): 1,
        ("POST", "/api/v1/lineage", "202"): 1,
        ("POST", "/api/v1/lineage", "401"): 1,
        ("POST", "/api/v1/lineage/batch", "200"): 1,
        ("POST", "/api/v1/lineage/batch", "202"): 1,
        ("POST", "/api/v1/lineage/batch", "503"): 1,
        ("POST", "/producer/execution-events", "400"): 1,
        ("other", "other", "404"): 3,
        ("GET", "/page/*", "404"): 3,
        ("GET", "/api/v1/show", "404"): 3,
    }
    outcomes = [found["events_total", each] for each in ("stored", "spooled", "refused")]
    assert outcomes == [3, 2, 25]
    assert found["http_request_duration_seconds_count", "/api/v1/lineage"] == 3
    assert found["http_request_duration_seconds_sum", "/api/v1/lineage"] > 0
    assert (found["store_reachable",], found["spool_messages",]) == (0, 2)
    assert 0 < found["spool_bytes",] < found["spool_limit_bytes",] == 3000


def test_the_log_has_a_line_a_request_and_nothing_that_was_asked(running, event, capsys):
    text, as_json = Log(), Log(as_json=True)

    def both(visit):
        text.request(visit)
        as_json.request(visit)

    with running(on_request=both, tokens=Tokens([SECRET], [SECRET])) as api:
        api.post("/api/v1/lineage/batch", json=[event(SECRET), 7], headers=TOKEN)
        api.get(f"/api/v1/trace?dataset=absent&key={SECRET}&where=name={SECRET}", headers=TOKEN)
        api.get(f"/{SECRET}", headers={"Authorization": f"Bearer {SECRET}!"})
    log = capsys.readouterr().err
    assert SECRET not in log
    lines = log.splitlines()
    start = r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z INFO 127\.0\.0\.1 "
    assert [re.sub(rf"^{start}| [\d.]+ms", "", line) for line in lines[::2]] == [
        "POST /api/v1/lineage/batch 200 stored=1 refused=1",
        "GET /api/v1/trace 400",
        "GET other 401",
    ]
    first, *others = map(json.loads, lines[1::2])
    assert len(others) == 2 and first.pop("time") and first.pop("ms") > 0
    assert first == {
        "level": "INFO",
        "message": "request",
        "client": "127.0.0.1",
        "method": "POST",
        "route": "/api/v1/lineage/batch",
        "status": 200,
        "stored": 1,
        "spooled": 0,
        "refused": 1,
    }


def test_a_fault_is_logged_by_its_place_and_not_its_words(api, monkeypatch, caplog):
    monkeypatch.delenv("HEADWATER_DEBUG")
    monkeypatch.setattr("headwater.catalog.Catalog.templates", lambda _: {}[SECRET])
    assert api.get("/api/v1/templates").status_code == 500
    assert "KeyError at test_monitoring.py:" in caplog.text and SECRET not in caplog.text
