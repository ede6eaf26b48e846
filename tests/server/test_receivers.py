"""Events as the tools send them, and as they should not."""

import gzip
import json
import random
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from headwater.catalog import InputError
from headwater.catalog.server import Tokens
from headwater.catalog.server.writer import Writer
from headwater.loaders import payloads
from headwater.loaders.formats.openlineage import event_message
from support import edges, shared

GZIP = {"Content-Encoding": "gzip"}


def in_chunks(body):
    return (body[start : start + 100] for start in range(0, len(body), 100))


def test_a_question_right_after_a_201_sees_the_write(api, event):
    response = api.emit(event())
    assert (response.status_code, response.json()) == (201, {"status": "stored"})
    assert edges(api.ask("trace", dataset="clean", column="id")) == {("raw.id", "clean.id")}
    assert api.emit(event()).status_code == 201
    assert len(api.ask("ingests")) == 1


def test_every_way_of_sending_a_body(api, event):
    def members(body):
        return gzip.compress(body[:50]) + gzip.compress(body[50:])

    ways = {
        "charset": ("/api/v1/lineage", bytes, {"Content-Type": "application/json; charset=UTF-8"}),
        "slashes": ("//api/v1//lineage/?tenant=a", bytes, {}),
        "chunked": ("/api/v1/lineage", in_chunks, {}),
        "java": ("/api/v1/lineage", lambda body: in_chunks(gzip.compress(body)), GZIP),
        "members": ("/api/v1/lineage", members, {"Content-Encoding": "GZIP"}),
    }
    for name, (path, pack, headers) in ways.items():
        response = api.post(path, data=pack(json.dumps(event(name)).encode()), headers=headers)
        assert response.status_code == 201, response.text
    assert api.datasets() == sorted([*ways, "raw"])


def test_bad_bodies_are_refused_and_logged(api, caplog, monkeypatch):
    monkeypatch.setattr(payloads, "MOST_BYTES", 2**20)
    for path in ("/api/v1/lineage", "/api/v1/lineage/batch", "/producer/execution-plans"):
        for body, headers, status, words in [
            (b"", {}, 400, "empty"),
            (b'{\n"a": }', {}, 400, "Line 2"),
            (b"[" * 100_000, {}, 400, "deep"),
            (b"7", {}, 400, ""),
            (b"{}", {}, 400, ""),
            (b"{}", GZIP, 400, "gzip"),
            (gzip.compress(b"{}")[:-5], GZIP, 400, "gzip"),
            (gzip.compress(b"{}"), {}, 400, "Content-Encoding"),
            (b"{}", {"Content-Encoding": "br"}, 415, "'br'"),
            (b" " * 2**21, {}, 413, "limit of 1 MiB"),
            (iter([b" " * 2**19] * 3), {}, 413, "limit of 1 MiB"),
            (gzip.compress(b" " * 2**19) * 500, GZIP, 413, "Unpacked"),
        ]:
            caplog.clear()
            response = api.post(path, data=body, headers=headers)
            assert response.status_code == status, response.text
            assert words in response.json()["message"]
            assert response.json()["message"] in caplog.text
    assert api.ask("ingests") == []


def test_a_stated_length_past_the_limit_is_refused_before_the_body_is_sent(api):
    with closing(HTTPConnection(api.url.removeprefix("http://"), timeout=60)) as connection:
        length = {"Content-Length": str(payloads.MOST_BYTES + 1)}
        connection.request("POST", "/api/v1/lineage", headers=length)
        assert connection.getresponse().status == 413


def test_an_event_of_25_megabytes(api, event):
    lines = [random.Random(seed).randbytes(500).hex() for seed in range(25)] * 1050
    body = json.dumps(event(plan={"lines": lines})).encode()
    assert len(body) > 25 * 2**20
    assert api.post("/api/v1/lineage", data=body).status_code == 201
    assert api.datasets() == ["clean", "raw"]


def test_a_batch_lists_its_bad_events_and_stores_the_rest(api, event, caplog):
    response = api.post("/api/v1/lineage/batch", json=[event("a"), {"run": 1}, event("b"), None])
    result = response.json()
    assert (response.status_code, result["status"]) == (200, "partial_success")
    counts = {"received": 4, "successful": 2, "failed": 2, "retriable": 0, "non_retriable": 2}
    assert result["summary"] == counts
    assert [each["index"] for each in result["failed_events"]] == [1, 3]
    assert result["failed_events"][0]["reason"] in caplog.text
    assert api.datasets() == ["a", "b", "raw"]
    for events in ([], [event("a"), event("a")]):
        assert api.post("/api/v1/lineage/batch", json=events).json()["status"] == "success"
    assert "/batch" in api.emit([event()]).json()["message"]


@pytest.mark.parametrize("failure, status", [(InputError("No."), 400), (KeyError("x"), 500)])
def test_concurrent_events_share_a_transaction_but_not_a_failure(
    serve, connect, event, monkeypatch, failure, status
):
    events = [event(f"t{number}") for number in range(8)]
    bad = event_message(events[3], None)
    submitted, all_in, submit = [], threading.Event(), Writer.submit

    def counting(writer, messages):
        future = submit(writer, messages)
        submitted.append(messages)
        if len(submitted) == len(events):
            all_in.set()
        return future

    def held_back(receive, messages):
        assert all_in.wait(60)
        if bad.id in [each.id for each in messages]:
            raise failure
        return receive(messages)

    monkeypatch.setattr(Writer, "submit", counting)
    api = serve(held_back)
    with ThreadPoolExecutor(len(events)) as pool:
        statuses = list(pool.map(lambda each: connect(api.url).emit(each).status_code, events))
    assert statuses == [201] * 3 + [status] + [201] * 4
    assert api.datasets() == ["raw", "t0", "t1", "t2", "t4", "t5", "t6", "t7"]
    assert len(api.ask("ingests")) < 7


def test_the_official_client_delivers(serve, monkeypatch):
    from openlineage.client import OpenLineageClient
    from openlineage.client.event_v2 import Job, OutputDataset, Run, RunEvent, RunState

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    plain, guarded = serve(), serve(tokens=Tokens(write=["secret"]))
    for name, transport in {
        "gzip": {"url": plain.url, "compression": "gzip"},
        "plain": {"url": plain.url},
        "token": {"url": guarded.url, "auth": {"type": "api_key", "apiKey": "secret"}},
    }.items():
        client = OpenLineageClient(
            config={"transport": {"type": "http", "timeout": 60, **transport}}
        )
        client.emit(
            RunEvent(
                eventType=RunState.COMPLETE,
                eventTime="2024-05-01T10:00:00Z",
                run=Run(str(uuid.uuid4())),
                job=Job("shop", f"make_{name}"),
                outputs=[OutputDataset("shop", name)],
            )
        )
    assert plain.datasets() == ["gzip", "plain", "token"]


def test_the_spline_handshake_has_a_line_for_each_version(api):
    for method, path in (("HEAD", "/producer/status"), ("GET", "/producer//status")):
        response = api.request(method, path)
        assert response.status_code == 200
        assert response.raw.headers.getlist("ABSA-Spline-API-Version") == ["1.2", "1.1", "1"]
        assert response.headers["ABSA-Spline-Accept-Request-Encoding"] == "gzip"


def test_a_bad_spline_event_is_named_and_the_rest_are_kept(api):
    good = {"planId": str(uuid.uuid4()), "timestamp": 1714557600000}
    response = api.post("/producer/execution-events", json=[good, {"timestamp": "never"}])
    assert response.status_code == 400
    assert "index 1" in response.text and "1 were kept" in response.text
    assert len(api.ask("ingests")) == 1


def test_the_recorded_requests_of_the_spline_agent(api):
    recorded = shared("data/spark/spline/requests.jsonl")
    for request in map(json.loads, recorded.read_text().splitlines()):
        body = (recorded.parent / request["body"]).read_bytes() if "body" in request else None
        headers = request["headers"]
        sent = gzip.compress(body) if "Content-Encoding" in headers else body
        response = api.request(request["method"], request["path"], headers=headers, data=sent)
        assert response.status_code == (201 if body else 200), response.text
        if request["path"].endswith("plans"):
            assert response.json() == json.loads(body)["id"]
    trace = api.ask("trace", dataset="silver/sales", column="amount", absolute=True)
    sources = [node for node in trace["nodes"] if node["depth"]]
    assert {node["column"] for node in sources} == {"unitPrice", "quantity", "discount"}
    assert all(node["dataset"].endswith("raw/order_details.csv") for node in sources)


def test_a_slip_in_the_projects_file_does_not_stop_a_running_server(api, event, tmp_path):
    (tmp_path / "headwater.toml").write_text("namespace = oops")
    assert api.emit(event("out")).status_code == 201
    assert api.datasets() == ["out", "raw"]
