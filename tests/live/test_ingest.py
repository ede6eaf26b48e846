"""From a database's URL to the lineage of its views."""

import sqlite3
from contextlib import closing

import duckdb
import pytest
from support import edges

SHOP = """
    CREATE TABLE people (id int PRIMARY KEY, email text, born date);
    CREATE TABLE orders (buyer int REFERENCES people (id), total numeric(9, 2));
    CREATE VIEW spend (who, paid) AS
        SELECT p.email, sum(o.total) FROM people p JOIN orders o ON o.buyer = p.id GROUP BY p.email;
    CREATE VIEW best AS SELECT * FROM spend WHERE paid > 100;
    CREATE VIEW twice AS SELECT total * 2 FROM orders;
"""


def in_file(connect, file):
    def execute(sql):
        with closing(connect(file)) as connection:
            for statement in filter(str.strip, sql.split(";")):
                connection.execute(statement)

    return execute


@pytest.fixture(params=["postgres", "duckdb", "sqlite"])
def database(request, catalog):
    """Its URL, what its tables' names start with, and a way to run SQL in it."""
    if request.param == "duckdb":
        return "duckdb:///shop.duckdb", "shop.main.", in_file(duckdb.connect, "shop.duckdb")
    if request.param == "sqlite":
        return "sqlite:///shop.db", "", in_file(sqlite3.connect, "shop.db")
    postgres = request.getfixturevalue("postgres")
    return postgres.url, f"{postgres.database}.public.", postgres.execute


def test_a_database_gives_schemas_and_lineage(database, catalog, cli, driver):
    url, at, execute = database
    execute(SHOP)
    printed = cli(f"ingest {url}").output
    trace = catalog.trace("best", column="paid")
    assert edges(trace) == {
        (f"{at}orders.total", f"{at}spend.paid"),
        (f"{at}spend.paid", f"{at}best.paid"),
    }
    assert trace["exact"] and not trace["gaps"]
    [unnamed] = catalog.show("twice")["columns"]
    assert (unnamed["declared"], unnamed["origin"]) == (True, "derived")
    people = catalog.show("people")
    assert (people["key"], people["unused"]) == (["id"], {"columns": ["born"], "unless": []})
    assert catalog.show("orders")["foreign_keys"][0]["references"]["dataset"] == f"{at}people"
    catalog.tag("people", "pii", column="email")
    assert catalog.search("pii")["matches"][1]["name"] == f"{at}best.who"

    assert catalog.ingest(url)["status"] == "unchanged"
    execute("DROP VIEW best")
    catalog.ingest(url)
    assert [each["name"] for each in catalog.show()["jobs"]] == [f"{at}spend", f"{at}twice"]
    stored = driver.execute_query("MATCH (n) RETURN properties(n)").records
    assert "s3cr" not in printed + repr(stored)
