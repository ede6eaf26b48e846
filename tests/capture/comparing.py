"""Running queries with capture and without, and reading what each left."""

from contextlib import closing

import duckdb
import psycopg
from capture_support import Asked
from headwater.loaders.capture.sql import run_script


def connected(url):
    if url.startswith("duckdb"):
        return closing(duckdb.connect(url.removeprefix("duckdb:///")))
    return psycopg.connect(url, autocommit=True)


def run_both_ways(url, queries, settings=""):
    """Query `n` makes `plain_n`, and `out_n` in a script that is captured."""
    with connected(url) as db:
        for number, query in queries.items():
            db.execute(f"{settings} CREATE TABLE plain_{number} AS {query}")
    script = "".join(f"CREATE TABLE out_{n} AS {query}\n;\n" for n, query in queries.items())
    return Asked(run_script(settings + script, "queries.sql", url))


def columns_of(db, table):
    """Each one's name and full type."""
    if isinstance(db, psycopg.Connection):
        return db.execute(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
            "WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum",
            [table],
        ).fetchall()
    return [row[:2] for row in db.execute(f"DESCRIBE {table}").fetchall()]


def rows_of(db, table):
    """In the order in which they are stored."""
    return db.execute(f"SELECT * FROM {table}").fetchall()
