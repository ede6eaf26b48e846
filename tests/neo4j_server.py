"""A Neo4j that tests may empty. It is never the user's catalog."""

import json
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from unittest.mock import patch

from headwater.catalog.store.local import Address, LocalServer, lifecycle, process, settings
from headwater.catalog.store.local.pins import Jar, Release, pinned_release

# Planning is most of what a server does for the tests, so each query is planned once: not again
# when a test has emptied the catalog, nor for a list of another length.
_CONF = """\
dbms.cypher.min_replan_interval=1h
internal.cypher.use_parameter_size=false
server.memory.query_cache.per_db_cache_num_entries=5000
"""
# Left to itself, the newest Neo4j announces itself to the local network.
_NEWEST_CONF = """\
server.fleet_discovery.enabled=false
dbms.fleet_manager.enabled=false
db.query.default_language=CYPHER_{}
"""
_NEWEST_MAIN = "Neo4jCommunity"
_JAVA_OPTIONS = (
    # The optimizing compiler takes more of two cores than a few minutes of small queries repay.
    "-XX:TieredStopAtLevel=1",
    # Whenever one of these areas nears its default size, the whole heap is collected.
    "-XX:ReservedCodeCacheSize=256m",
    "-XX:MetaspaceSize=512m",
)


def _newest_language():
    """HEADWATER_TEST_NEWEST asks for the newest Neo4j, and names its default Cypher."""
    language = os.environ.get("HEADWATER_TEST_NEWEST")
    if language not in (None, "", "5", "25"):
        raise RuntimeError("Set HEADWATER_TEST_NEWEST to 5 or 25, the default version of Cypher.")
    return language


def _newest_release():
    pins = json.loads(Path(__file__).with_name("neo4j-newest.json").read_bytes())
    return Release(pins["version"], tuple(Jar(**jar) for jar in pins["jars"]))


@contextmanager
def short_lived(conf=""):
    """Within this block, a local server is started with the settings that suit a test run."""
    with ExitStack() as patches:
        if language := _newest_language():
            conf += _NEWEST_CONF.format(language)
            patches.enter_context(patch.object(lifecycle, "pinned_release", _newest_release))
            program = [
                each.replace("CommunityEntryPoint", _NEWEST_MAIN) for each in process.PROGRAM
            ]
            patches.enter_context(patch.object(process, "PROGRAM", program))
        with patch.multiple(
            settings,
            NEO4J_CONF=settings.NEO4J_CONF + _CONF + conf,
            JAVA_OPTIONS=(*settings.JAVA_OPTIONS, *_JAVA_OPTIONS),
        ):
            yield


@contextmanager
def temporary_server() -> Iterator[LocalServer]:
    """A local server that is not started yet, in a home that is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="headwater-tests-") as home:
        server = LocalServer(Path(home))
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def disposable_neo4j(local: LocalServer) -> Iterator[Address]:
    """HEADWATER_TEST_NEO4J if set, else a container if Docker runs, else `local`."""
    if uri := os.environ.get("HEADWATER_TEST_NEO4J"):
        server = _named_server(uri)
    elif not _newest_language() and _docker_runs_linux():
        server = _container()
    else:
        server = _local_server(local)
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
def _local_server(server):
    with short_lived():
        address = server.start()
    yield address
