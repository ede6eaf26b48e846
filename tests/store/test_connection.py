"""Routing, TLS, bookmarks and lost connections, as far as one Community server can show them."""

import os
import shutil
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from headwater.catalog import Catalog, InputError, UnreachableError
from headwater.catalog.store import drivers
from neo4j import Bookmarks
from neo4j_server import short_lived, temporary_server
from relay import COMMIT, Relay
from support import copy_job, declare

JOB = copy_job("copy", "a", "b", {"x": ["x"]})
CA = "HEADWATER_NEO4J_CA"


@pytest.fixture
def relay(catalog, server):
    with closing(Relay(server.uri)) as relay:
        yield relay


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """A private CA, a certificate from it for 127.0.0.1, and a CA that signed nothing."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    folder = tmp_path_factory.mktemp("keys")
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
    for name, more in {"ca": "", "stranger": "", "server": signed}.items():
        command = f"{new} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def datasets(uri):
    with Catalog(uri) as catalog:
        return sorted(each["name"] for each in catalog.show()["datasets"])


def check_trust(port, keys, monkeypatch):
    with Catalog(f"neo4j+ssc://127.0.0.1:{port}") as trusting:
        declare(trusting, JOB)
    for scheme in ("bolt", "neo4j"):
        secure = f"{scheme}+s://127.0.0.1:{port}"
        monkeypatch.delenv(CA, raising=False)
        assert datasets(f"{scheme}+ssc://127.0.0.1:{port}") == ["a", "b"]
        with pytest.raises(UnreachableError, match=r"demands TLS needs \+s"):
            datasets(f"{scheme}://127.0.0.1:{port}")
        with pytest.raises(UnreachableError, match=f"not trusted.*{CA}"):
            datasets(secure)
        monkeypatch.setenv(CA, str(keys / "stranger.pem"))
        with pytest.raises(UnreachableError, match="not trusted"):
            datasets(secure)
        monkeypatch.setenv(CA, str(keys / "ca.pem"))
        assert datasets(secure) == ["a", "b"]
        with pytest.raises(UnreachableError, match="not valid for 'localhost'"):
            datasets(f"{scheme}+s://localhost:{port}")


def test_tls_that_a_proxy_ends(catalog, server, keys, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(keys / "server.pem", keys / "server.key")
    with closing(Relay(server.uri, tls)) as relay:
        check_trust(relay.port, keys, monkeypatch)


@pytest.mark.skipif(not os.environ.get("HEADWATER_TEST_TLS"), reason="it starts a second Neo4j")
def test_tls_that_neo4j_ends(keys, monkeypatch, tmp_path):
    conf = (
        "server.bolt.tls_level=REQUIRED\n"
        "dbms.ssl.policy.bolt.enabled=true\n"
        f"dbms.ssl.policy.bolt.base_directory={keys.as_posix()}\n"
        "dbms.ssl.policy.bolt.private_key=server.key\n"
        "dbms.ssl.policy.bolt.public_certificate=server.pem\n"
    )
    # The start waits for an answer at the address that the folder gives.
    monkeypatch.setattr("headwater.catalog.store.local.readiness._ask", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    with temporary_server() as server, short_lived(conf):
        address = server.start()
        monkeypatch.setenv("NEO4J_USERNAME", address.username)
        monkeypatch.setenv("NEO4J_PASSWORD", address.password)
        check_trust(int(address.uri.rpartition(":")[2]), keys, monkeypatch)


def test_a_ca_that_would_not_be_used_is_refused(relay, keys, monkeypatch):
    for file, scheme, message in [
        ("ca.pem", "bolt", "would check no certificate"),
        ("ca.pem", "neo4j+ssc", "would check no certificate"),
        ("ca.key", "neo4j+s", "no PEM certificate"),
        ("absent.pem", "bolt+s", "absent.pem: No such file"),
    ]:
        monkeypatch.setenv(CA, str(keys / file))
        with pytest.raises(InputError, match=message):
            datasets(f"{scheme}://127.0.0.1:{relay.port}")
    assert relay.sent == []


def test_a_routed_read_asks_for_all_that_it_must_see(catalog, driver, relay):
    """A member of a cluster waits until it has reached the bookmarks that a read sends."""

    def asks_for_the_latest(reader):
        with driver.session() as session:
            session.run("MATCH (c:Catalog) RETURN c").consume()
            [latest] = session.last_bookmarks().raw_values
        relay.sent.clear()
        with ThreadPoolExecutor(1) as other_thread:
            other_thread.submit(reader.ingests).result()
        [read, *_] = (each for each in relay.sent if b"\x84mode\x81r" in each)
        return latest.encode() in read

    declare(catalog, JOB)
    with Catalog(f"neo4j://127.0.0.1:{relay.port}") as routed:
        assert asks_for_the_latest(routed)  # what was written before it connected
        routed.tag("a", "mine")
        assert asks_for_the_latest(routed)  # its own write
        declare(catalog, JOB | {"name": "other"})
        assert not asks_for_the_latest(routed)  # a write of another's that it has not seen
        declare(catalog, JOB)
        declare(routed, JOB)
        assert asks_for_the_latest(routed)  # a write of another's that it was told is stored


def test_bookmarks_of_a_database_that_was_restored_are_dropped(catalog, driver, relay):
    with Catalog(relay.uri) as client:
        declare(client, JOB)
        relay.lose_reply_to(b"ingest", COMMIT)
        with pytest.raises(UnreachableError):
            client.tag("a", "mine")
        bookmarks = client._session._db._bookmarks
        bookmarks.update_bookmarks([], Bookmarks.from_raw_values(["of:another:life"]).raw_values)
        assert len(client.ingests()) == 2
        assert "of:another:life" not in bookmarks.get_bookmarks()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_lost_reply_is_retried_unless_a_write_may_have_landed(catalog, relay, scheme):
    with Catalog(f"{scheme}://127.0.0.1:{relay.port}") as client:
        client.ingests()
        relay.lose_reply_to(b"CREATE")
        declare(client, JOB)
        assert relay.has_lost_a_reply and len(catalog.ingests()) == 1

        relay.lose_reply_to(COMMIT)
        assert client.query("MATCH (d:Dataset) RETURN count(d) AS n") == [{"n": 2}]
        assert relay.has_lost_a_reply

        relay.lose_reply_to(COMMIT)
        with pytest.raises(UnreachableError, match="during a commit"):
            declare(client, JOB | {"name": "other"})
        declare(client, JOB | {"name": "other"})
        assert len(client.ingests()) == 2


def test_idle_connections_that_a_load_balancer_drops(catalog, relay, monkeypatch):
    monkeypatch.setattr(drivers, "_IDLE_SECONDS", 0)
    with Catalog(relay.uri) as client:
        client.ingests()
        relay.cut()
        relay.mend()
        declare(client, JOB)
    monkeypatch.setattr(drivers, "_LIFETIME_SECONDS", 0)
    with Catalog(relay.uri) as client:
        client.ingests()
        relay.forget()
        assert len(client.ingests()) == 1
