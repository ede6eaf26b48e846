"""A small shop on each engine, and a way to ask where a query's rows come from."""

from contextlib import closing
from dataclasses import replace
from itertools import count

import duckdb
import psycopg
import pytest
import sqlglot
from capture_support import Asked
from headwater.loaders.capture.model import Capture, CapturedTable, Snapshot
from headwater.loaders.capture.sql.engines import engine_of
from headwater.loaders.capture.sql.ledger import Ledger
from headwater.loaders.capture.sql.queries import trace_query
from headwater.loaders.capture.sql.reading import Reading
from headwater.loaders.records import Name

_DATABASES = count()
# Each table's `id` is its row's position.
SHOP = """
CREATE TABLE o (id INT, cid INT, amount INT, month INT, status TEXT);
INSERT INTO o VALUES (0, 0, 10, 1, 'paid'), (1, 0, 20, 2, 'paid'), (2, 1, 5, 1, 'void'),
    (3, 1, 0, 2, 'paid'), (4, NULL, 7, 1, 'paid');
CREATE TABLE c (id INT PRIMARY KEY, name TEXT, boss INT);
INSERT INTO c VALUES (0, 'Ann', NULL), (1, 'Bo', 0), (2, 'Cy', 0);
CREATE TABLE b (id INT, cid BIGINT);
INSERT INTO b VALUES (0, 1), (1, 1), (2, 9);
CREATE VIEW paid AS SELECT id, cid, amount FROM o WHERE status = 'paid';
CREATE VIEW totals AS SELECT cid, sum(amount) AS total, 100 / min(amount) AS ratio
    FROM paid GROUP BY cid;
"""


def short(found):
    """`{"o": {0, 1}, "c": {2}}` as "c2 o0 o1"."""
    return " ".join(f"{name}{row}" for name in sorted(found) for row in sorted(found[name]))


class Answer:
    def __init__(self, rows, traced, capture):
        self.rows = rows
        self.relation = traced.relation
        self.asked = Asked(capture)
        self.links = self.asked.lineage["result"].links

    def lineage(self):
        """For each row, its direct parents, and after a bar those that only influence it."""
        return [
            " | ".join(short(self.asked.rows("result", row, indirect=it)) for it in (False, True))
            .removesuffix(" | ")
            .strip()
            for row in range(len(self.rows))
        ]

    def cells(self, row, at):
        found = self.asked.cells("result", row, self.relation.columns[at])
        return " ".join(sorted(f"{name}{row}.{column or '*'}" for name, row, column in found))

    def exact(self, row, at):
        return self.asked.exact("result", row, self.relation.columns[at])

    def dropped(self, table):
        found = self.asked.dropped("result", table)
        return {row: reason.replace("q.sql: ", "") for row, reason in found.items()}


class Shop:
    def __init__(self, engine):
        self.engine = engine
        self.dialect = engine.dialect
        self.db = Reading(engine, Ledger("test", "files"))

    def trace(self, sql, compare=True):
        """The result must be the plain query's, in its types too."""
        engine = self.engine
        traced = trace_query(sqlglot.parse_one(sql, self.dialect), self.db, lambda _: "q.sql")
        final = f"SELECT {', '.join(traced.columns)} FROM {traced.table} ORDER BY {traced.position}"
        rows = engine.rows(final)
        assert len(rows) == traced.relation.size
        assert [it.type for it in engine.describe(final)] == [
            it.type for it in engine.describe(sql)
        ]
        if compare:
            assert rows == engine.rows(sql)
        found = self.db.ledger.books.found
        tables = [CapturedTable(name, snapshot) for name, (snapshot, _) in found.items()]
        left = Snapshot(replace(traced.relation), None)
        tables.append(CapturedTable(Name("test", "result"), left=left))
        return Answer(rows, traced, Capture(tables))


@pytest.fixture(scope="session", params=["duckdb", "postgres"])
def shop_engine(request):
    if request.param == "duckdb":
        connection = duckdb.connect()
    else:
        cluster = request.getfixturevalue("cluster")
        name = f"traced{next(_DATABASES)}"
        cluster.execute(f"CREATE DATABASE {name}")
        url = cluster._replace(database=name).url
        connection = psycopg.connect(url, autocommit=True)
    with closing(connection):
        engine = engine_of(connection)
        engine.run(SHOP)
        yield engine


@pytest.fixture
def shop(shop_engine):
    shop_engine.run("BEGIN")
    yield Shop(shop_engine)
    shop_engine.run("ROLLBACK")
