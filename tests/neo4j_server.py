"""A Neo4j that tests may empty. It is never the user's catalog."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

from headwater.catalog.store.local import Address, LocalServer, settings
from headwater.catalog.store.local.pins import pinned_release


@contextmanager
def disposable_neo4j() -> Iterator[Address]:
    """HEADWATER_TEST_NEO4J if set, else a container if Docker runs, else a local server."""
    if uri := os.environ.get("HEADWATER_TEST_NEO4J"):
        server = _named_server(uri)
    elif _docker_runs_linux():
        server = _container()
    else:
        server = _local_server()
    with server as address:
        yield address


@contextmanager
def _named_server(uri):
    from neo4j import GraphDatabase

    if uri == os.environ.get("HEADWATER_NEO4J"):
        raise RuntimeError(
            "HEADWATER_TEST_NEO4J names the same server as HEADWATER_NEO4J, and the tests would "
            "erase its catalog. Give them a server of their own."
        )
    username = os.environ.get("NEO4J_USERNAME", "neo4j")
    password = os.environ.get("NEO4J_PASSWORD", "")
    with GraphDatabase.driver(uri, auth=(username, password)) as driver:
        driver.verify_connectivity()
    yield Address(uri, username, password)


def _docker_runs_linux():
    from testcontainers.core.docker_client import DockerClient

    try:
        with closing(DockerClient(timeout=10).client) as docker:
            return docker.info()["OSType"] == "linux"  # The image is for Linux only.
    except Exception:  # No daemon shows as an error of docker, requests, urllib3 or the system.
        return False


@contextmanager
def _container():
    from testcontainers.community.neo4j import Neo4jContainer

    image = f"neo4j:{pinned_release().version}-community"
    password = secrets.token_hex(16)
    container = Neo4jContainer(image, username="neo4j", password=password).with_envs(
        NEO4J_dbms_usage__report_enabled="false",
        NEO4J_db_tx__log_preallocate="false",
        NEO4J_server_memory_heap_max__size="2g",
    )
    with container:
        yield Address(container.get_connection_url(), "neo4j", password)


@contextmanager
def _local_server():
    with tempfile.TemporaryDirectory(prefix="headwater-tests-") as home:
        server = LocalServer(Path(home))
        # Each test empties the catalog, which would have every query planned again and again. And
        # the optimizing compiler takes more of two cores than a few minutes of small queries repay.
        conf = settings.NEO4J_CONF + "dbms.cypher.min_replan_interval=1h\n"
        options = (*settings.JAVA_OPTIONS, "-XX:TieredStopAtLevel=1")
        try:
            with patch.multiple(settings, NEO4J_CONF=conf, JAVA_OPTIONS=options):
                address = server.start()
            yield address
        finally:
            server.stop()
