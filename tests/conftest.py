"""One real Neo4j for the whole run, emptied before each test that asks for a catalog."""

import shlex

import pytest
from click.testing import CliRunner
from headwater.catalog import Catalog
from headwater.catalog.cli.program import program
from hypothesis import settings
from neo4j import GraphDatabase
from neo4j_server import disposable_neo4j
from postgres_server import cluster, postgres  # noqa: F401
from support import empty

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with disposable_neo4j() as address:
        yield address


@pytest.fixture(scope="session")
def driver(server):
    auth = server.username, server.password
    with GraphDatabase.driver(server.uri, auth=auth, notifications_min_severity="OFF") as driver:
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
