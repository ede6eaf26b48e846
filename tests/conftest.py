"""One real Neo4j for the whole run, emptied before each test that asks for a catalog."""

import gc
import os
import shlex

import pytest
from click.testing import CliRunner
from headwater.catalog import Catalog
from headwater.catalog.cli.program import program
from hypothesis import settings
from neo4j import GraphDatabase
from neo4j_server import disposable_neo4j, temporary_server
from postgres_server import cluster, postgres  # noqa: F401
from support import empty

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "early(turn): costs Neo4j its query plans, so it runs while there are few"
    )
    config.addinivalue_line("markers", "slow: starts Neo4j or its indexes anew, so it is opt-in")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("HEADWATER_TEST_SLOW"):
        pytest.skip("HEADWATER_TEST_SLOW is not set")


def pytest_collection_modifyitems(items):
    """The files that need Neo4j come first. One worker then starts on those, and the other turns
    to them only when it has nothing else to do, so that few queries are planned by two servers."""
    with_neo4j = {item.path for item in items if "driver" in item.fixturenames}

    def turn(item):
        early = item.get_closest_marker("early")
        return (0, *early.args) if early else (1, item.path not in with_neo4j)

    items.sort(key=turn)


def pytest_collection_finish():
    gc.freeze()  # Modules and collected tests live to the end, so no collection need visit them.


@pytest.fixture(scope="session")
def local_server():
    with temporary_server() as server:
        yield server


@pytest.fixture(scope="session")
def server(local_server):
    with disposable_neo4j(local_server) as address:
        yield address


@pytest.fixture(scope="session")
def driver(server):
    auth = server.username, server.password
    with GraphDatabase.driver(
        server.uri,
        auth=auth,
        notifications_min_severity="OFF",
        liveness_check_timeout=0,  # a test may have killed and restarted the server
    ) as driver:
        yield driver


@pytest.fixture(autouse=True)
def _away_from_the_users_catalog(monkeypatch, tmp_path):
    monkeypatch.setenv("HEADWATER_HOME", str(tmp_path / "unused-home"))
    monkeypatch.setenv("HEADWATER_DEBUG", "1")
    for name in ("HEADWATER_NEO4J", "NEO4J_DATABASE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def catalog(server, driver, monkeypatch, tmp_path):
    """An empty catalog, which commands and child processes use too, and a project folder."""
    empty(driver)
    monkeypatch.setenv("HEADWATER_NEO4J", server.uri)
    monkeypatch.setenv("NEO4J_USERNAME", server.username)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    with Catalog() as catalog:
        catalog.ingests()  # makes the indexes
        yield catalog


@pytest.fixture
def cli(catalog):
    """Runs `headwater COMMAND`, and checks its exit code."""

    def run(command, code=0, input=None):
        result = CliRunner().invoke(program, shlex.split(command), input=input)
        assert result.exit_code == code, result.output
        return result

    return run
