"""An empty database of each kind that capture runs on."""

from contextlib import closing

import duckdb
import psycopg
import pytest
from headwater.loaders.capture.sql.engines import engine_of
from headwater.loaders.capture.sql.ledger import Ledger
from headwater.loaders.capture.sql.reading import Reading


@pytest.fixture(params=["duckdb", "postgres"])
def dialect(request):
    return request.param


@pytest.fixture
def engine(dialect, request):
    """Outside any transaction. `engine.run(sql)` runs a statement, and `engine.rows` a query."""
    if dialect == "duckdb":
        connection = duckdb.connect()
    else:
        connection = psycopg.connect(request.getfixturevalue("postgres").url, autocommit=True)
    with closing(connection):
        yield engine_of(connection)


@pytest.fixture
def db(engine):
    """A `Database` in an open transaction. Fill its tables through `db.engine`, then trace."""
    engine.run("BEGIN")
    return Reading(engine, Ledger("test", "files"))
