"""A database on which a script is run plainly, and then again with capture."""

from contextlib import contextmanager, nullcontext

import duckdb
import psycopg
import pytest
from capture_support import Asked
from headwater.loaders.capture.sql import run_script

COLUMNS = """
    SELECT table_schema, table_name, column_name, data_type, column_default, is_nullable,
           numeric_precision, numeric_scale, character_maximum_length, collation_name
    FROM information_schema.columns
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
      AND table_catalog <> 'temp' AND table_schema NOT LIKE 'pg_temp%'
    ORDER BY table_schema, table_name, ordinal_position
"""
TABLES = """
    SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('pg_catalog', 'information_schema')
"""
EMPTY = "DISCARD TEMP; DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public"


def dump(connection):
    rows = {
        name: connection.execute(f'SELECT * FROM "{schema}"."{name}"').fetchall()
        for schema, name in connection.execute(TABLES).fetchall()
    }
    return rows, connection.execute(COLUMNS).fetchall()


class Bench:
    def __init__(self, url, path=None, connection=None):
        self.dialect = "duckdb" if path else "postgres"
        self.url, self._path, self._connection = url, path, connection

    @contextmanager
    def connect(self, *scripts, path=None):
        """With scripts, the database is emptied and they are run."""
        if self._path and scripts:
            self._path.unlink(missing_ok=True)
        elif scripts:
            self._connection.execute(EMPTY)
        with (
            duckdb.connect(path or self._path) if self._path else nullcontext(self._connection)
        ) as connection:
            for each in filter(None, scripts):
                connection.execute(each)
            yield connection

    def reset(self, *scripts):
        with self.connect(*scripts):
            pass

    def dump(self):
        with self.connect() as connection:
            return dump(connection)

    def plain(self, *scripts):
        with self.connect(*scripts, path=":memory:") as connection:
            return dump(connection)

    def capture(self, script, **options):
        return run_script(script, "job.sql", self.url, **options)

    def run(self, setup, script, *, gaps=0, **options):
        """Checks that it leaves what the plain script does, in the same order."""
        plain = self.plain(setup, script)
        self.reset(setup)
        capture = self.capture(script, **options)
        assert self.dump() == plain
        assert len(capture.gaps) == gaps, capture.gaps
        return Asked(capture)


@pytest.fixture(scope="session")
def shared_database(cluster):
    cluster.execute("CREATE DATABASE scripts")
    url = cluster._replace(database="scripts").url
    with psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
        yield Bench(url, connection=connection)


@pytest.fixture
def bench(dialect, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if dialect == "postgres":
        return request.getfixturevalue("shared_database")
    return Bench(f"duckdb:///{tmp_path / 'shop.duckdb'}", tmp_path / "shop.duckdb")
