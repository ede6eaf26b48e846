"""Host and Origin on loopback, and tokens."""

import pytest
from headwater.catalog.server import Tokens
from headwater.catalog.server.access import OPEN_PATHS, Access
from headwater.catalog.server.replies import Refusal


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_loopback_answers_only_to_its_own_names_and_pages(serve, event):
    api = serve(allowed_hosts=("Lineage.example",))
    for headers, status in [
        ({}, 200),
        ({"Host": "localhost:8470"}, 200),
        ({"Host": "[::1]:8470"}, 200),
        ({"Host": "lineage.example"}, 200),
        ({"Origin": api.url}, 200),
        ({"Origin": "https://lineage.example"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert api.get("/api/v1/templates", headers=headers).status_code == status, headers
    assert api.emit(event(), headers={"Origin": "http://other.example"}).status_code == 403
    assert api.datasets() == []


def test_reading_and_writing_are_separate_rights(serve, event, monkeypatch):
    monkeypatch.setenv("HEADWATER_READ_TOKENS", "reader, both")
    monkeypatch.setenv("HEADWATER_WRITE_TOKENS", "writer,both,")
    api = serve(tokens=Tokens.from_environment())
    for headers, reading, writing in [
        ({}, 401, 401),
        (bearer(""), 401, 401),
        (bearer("reade"), 401, 401),
        (bearer("réader"), 401, 401),
        ({"Authorization": "Basic reader"}, 401, 401),
        (bearer("reader"), 200, 403),
        (bearer("writer"), 403, 201),
        ({"Authorization": "bearer both"}, 200, 201),
    ]:
        assert api.get("/api/v1/show", headers=headers).status_code == reading, headers
        assert api.emit(event(), headers=headers).status_code == writing, headers

    for path, operations in api.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            response = api.request(method, path.replace("/", "//") + "/")
            assert response.status_code == (200 if path in OPEN_PATHS else 401), path
            assert ("security" in operation) == ("www-authenticate" in response.headers), path
    assert api.get("/health").json()["status"] == "ok"


def test_elsewhere_any_host_will_do_and_a_right_without_tokens_is_closed():
    access = Access(Tokens(write=["writer"]), loopback=False)
    headers = {"host": "lineage.example", "authorization": "Bearer writer"}
    access.check("POST", "/api/v1/lineage", headers)
    with pytest.raises(Refusal, match="may not read"):
        access.check("GET", "/api/v1/show", headers)
