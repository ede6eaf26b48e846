"""A real server in a thread, and a relay that can take its Neo4j away."""

import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager

import pytest
import requests
from headwater.catalog import Catalog
from headwater.catalog.server import Patience, Server, Settings
from relay import Relay

# A loaded machine must not pass for an outage.
PATIENT = Patience(for_probe=60, for_commit=120, at_start=60, between_drains=0.05)


class Client(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, url, **options):
        return super().request(method, self.url + url, **{"timeout": 120, **options})

    def ask(self, question, **params):
        response = self.get(f"/api/v1/{question}", params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def datasets(self):
        return sorted(each["name"] for each in self.ask("show")["datasets"])

    def emit(self, event, **options):
        return self.post("/api/v1/lineage", json=event, **options)

    def drained(self):
        deadline = time.monotonic() + 60
        while (health := self.ask("health"))["spool"]["messages"] or health["store"] != "reachable":
            assert time.monotonic() < deadline, health
            time.sleep(0.05)
        return health


@contextmanager
def _running(wrap=None, **options):
    settings = Settings(**{"port": 0, "patience": PATIENT, **options})
    with Catalog(settings.neo4j, namespace=settings.namespace) as catalog:
        if wrap:
            receive = catalog.receive
            catalog.receive = lambda messages: wrap(receive, messages)
        with Server(catalog, settings) as server, Client(server.url) as client:
            thread = threading.Thread(target=server.run)
            thread.start()
            try:
                yield client
            finally:
                server.stop()
                thread.join()


@pytest.fixture
def running(catalog):
    """A server for the length of a block. `wrap(receive, messages)` stands around each commit."""
    return _running


@pytest.fixture
def serve(running):
    """The same, until the test ends."""
    with ExitStack() as stack:
        yield lambda *wrap, **options: stack.enter_context(running(*wrap, **options))


@contextmanager
def _serving(*options):
    command = [sys.executable, "-m", "headwater.catalog.cli", "serve", "--port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


@pytest.fixture
def serving(catalog):
    """`headwater serve` as a process, for the length of a block. It gives that and its URL."""
    return _serving


@pytest.fixture
def api(serve):
    return serve()


@pytest.fixture
def connect():
    return Client


@pytest.fixture
def relay(server):
    relay = Relay(server.uri)
    yield relay
    relay.close()


@pytest.fixture
def event():
    """A finished run, which copies the column `id` of `raw` into `output`."""

    def make(output="clean", **facets):
        source = {"namespace": "shop", "name": "raw"}
        schema = {"schema": {"fields": [{"name": "id", "type": "int"}]}}
        lineage = {"fields": {"id": {"inputFields": [source | {"field": "id"}]}}}
        written = {"namespace": "shop", "name": output}
        return {
            "eventType": "COMPLETE",
            "eventTime": "2024-05-01T10:00:00Z",
            "producer": "tests",
            "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json",
            "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_URL, output)), "facets": facets},
            "job": {"namespace": "shop", "name": f"make_{output}"},
            "inputs": [source | {"facets": schema}],
            "outputs": [written | {"facets": schema | {"columnLineage": lineage}}],
        }

    return make
