"""What is read from real PostgreSQL, DuckDB and SQLite."""

import sqlite3
from contextlib import closing

import duckdb
import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.records import Column, Dataset, ForeignKey, Name, Script, Table
from headwater.loaders.sql.live import read_database
from headwater.loaders.sql.live.definitions import query_of


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(url, **options):
    live = read_database(url, **{"namespace": None, **options})
    datasets = {each.dataset.name: each for each in live.records if isinstance(each, Dataset)}
    scripts = {each.job.name: each for each in live.records if isinstance(each, Script)}
    return live, datasets, scripts


def types(dataset):
    return {column.name: column.type for column in dataset.columns}


def in_sqlite(sql, file="shop.db"):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(sql)


def in_duckdb(sql, file="shop.duckdb"):
    with duckdb.connect(file) as connection:
        connection.execute(sql)


def test_postgres(postgres):
    postgres.execute("""
        CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE TABLE people (id serial PRIMARY KEY, "E-mail" varchar(80), gone int, mood mood,
                             seen timestamptz, home point, scores numeric(4, 1)[]);
        ALTER TABLE people DROP gone;
        COMMENT ON TABLE people IS 'Everyone.';
        COMMENT ON COLUMN people."E-mail" IS 'As typed.';
        CREATE SCHEMA "Sales";
        CREATE TABLE "Sales".orders (day date, n int, buyer int REFERENCES people,
                                     PRIMARY KEY (n, day)) PARTITION BY RANGE (day);
        CREATE VIEW "Sales".buyers (who) AS SELECT "E-mail" FROM people;
        CREATE MATERIALIZED VIEW counts AS SELECT count(*) AS n FROM "Sales".orders;
        COMMENT ON MATERIALIZED VIEW counts IS 'Nightly.';
        CREATE TABLE bare ();
    """)
    live, datasets, scripts = read(postgres.url)
    db, namespace = postgres.database, postgres.namespace
    assert (live.name, live.warnings) == (f"{namespace}/{db}", ())
    assert [name.removeprefix(f"{db}.") for name in datasets] == [
        *("Sales.buyers", "Sales.orders", "public.bare", "public.counts", "public.people")
    ]
    assert {each.coverage for each in datasets.values()} == {"complete"}
    people, orders = datasets[f"{db}.public.people"], datasets[f"{db}.Sales.orders"]
    assert types(people) == {
        "id": "integer",
        "E-mail": "character varying(80)",
        "mood": "public.mood",
        "seen": "timestamp with time zone",
        "home": "point",
        "scores": "numeric(4,1)[]",
    }
    assert (people.description, people.columns[1].description) == ("Everyone.", "As typed.")
    assert datasets[f"{db}.public.counts"].description == "Nightly."
    assert orders.key == ("n", "day")
    assert orders.foreign_keys == (ForeignKey(("buyer",), people.dataset, ("id",)),)
    assert list(scripts) == [f"{db}.Sales.buyers", f"{db}.public.counts"]
    view = scripts[f"{db}.Sales.buyers"]
    assert view.text.startswith("SELECT") and view.text.endswith("FROM public.people")
    assert (view.dialect, view.database, view.schema) == ("postgres", db, "Sales")
    assert view.target == Table(view.job, (Column("who", "character varying(80)"),), True)
    assert "s3cr" not in repr(live)

    other = postgres.url.replace("postgres://", "postgresql+psycopg://")
    assert read(other)[0] == live
    _, some, _ = read(postgres.url, schemas=["sales"], namespace="prod")
    assert [each.dataset for each in some.values()] == [
        Name("prod", f"{db}.Sales.{name}") for name in ("buyers", "orders")
    ]
    with pytest.raises(InputError, match=r"no schema 'sails'\. Did you mean 'Sales'"):
        read(postgres.url, schemas=["sails"])


def test_postgres_needs_no_right_but_to_log_in(postgres):
    postgres.execute("""
        CREATE TABLE t (a int); CREATE VIEW v AS SELECT a FROM t;
        CREATE ROLE guest LOGIN PASSWORD 'open-sesame';
    """)
    place = f"127.0.0.1:{postgres.port}/{postgres.database}"
    assert read(f"postgres://{place}?user=guest&password=open-sesame")[0] == read(postgres.url)[0]


def test_duckdb(tmp_path):
    in_duckdb("""
        CREATE TABLE People (id INT PRIMARY KEY, home STRUCT(city TEXT, geo STRUCT(lat REAL)));
        CREATE TABLE orders (buyer INT REFERENCES people (id), total DECIMAL(9, 2));
        COMMENT ON TABLE orders IS 'Paid.';
        COMMENT ON COLUMN orders.total IS 'With tax.';
        CREATE VIEW "sums (as) is" (who, paid) AS SELECT buyer, total FROM orders;
        CREATE SCHEMA mart;
        CREATE TABLE mart.days (n INT);
        USE shop.mart;
        CREATE VIEW mart.wide AS SELECT * FROM orders, days;
    """)
    before = (tmp_path / "shop.duckdb").read_bytes()
    live, datasets, scripts = read("duckdb:///shop.duckdb")
    assert read(f"duckdb:///{tmp_path}/shop.duckdb")[0] == live
    assert (tmp_path / "shop.duckdb").read_bytes() == before
    people, orders = datasets["shop.main.People"], datasets["shop.main.orders"]
    assert people.dataset.namespace == "duckdb://shop.duckdb"
    assert [(each.name, each.parent) for each in people.columns] == [
        *(("id", None), ("home", None), ("home.city", "home"), ("home.geo", "home")),
        ("home.geo.lat", "home.geo"),
    ]
    assert (people.key, orders.description) == (("id",), "Paid.")
    assert orders.columns[1] == Column("total", "DECIMAL(9,2)", "With tax.")
    assert orders.foreign_keys == (ForeignKey(("buyer",), people.dataset, ("id",)),)
    assert {name: each.text.replace('"', "") for name, each in scripts.items()} == {
        "shop.main.sums (as) is": (
            "SELECT * FROM (SELECT buyer, total FROM orders) AS _view(who, paid)"
        ),
        "shop.mart.wide": "SELECT * FROM main.orders , days",
    }
    _, some, _ = read("duckdb:///shop.duckdb", schemas=["mart"])
    assert list(some) == ["shop.mart.days", "shop.mart.wide"]


def test_sqlite_with_a_view_whose_table_is_gone():
    in_sqlite(
        """
        CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name STRING(9), anything);
        CREATE TABLE orders (buyer INT REFERENCES PEOPLE (id));
        CREATE VIEW names AS SELECT main.people.name FROM "main".people;
        CREATE TABLE gone (a); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone;
        """,
        "my #1.db",
    )
    live, datasets, scripts = read("sqlite:///my #1.db")
    assert list(datasets) == ["broken", "names", "orders", "people"]
    people = datasets["people"]
    assert (people.dataset.namespace, people.key) == ("sqlite://my #1.db", ("id",))
    assert types(people) == {"id": "INTEGER", "name": "STRING(9)", "anything": None}
    assert datasets["orders"].foreign_keys == (ForeignKey(("buyer",), people.dataset, ("id",)),)
    assert scripts["names"].text == "SELECT people.name FROM people"
    assert (datasets["broken"].coverage, scripts["broken"].target.complete) == ("seen", False)
    assert live.warnings == ("The columns of broken cannot be read: no such table: main.gone.",)


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_a_wrong_path_is_an_error_and_makes_no_file(kind, tmp_path):
    with pytest.raises(InputError, match=r"no database file 'shpo\.db'"):
        read(f"{kind}:///shpo.db")
    with pytest.raises(InputError, match="Name the database's file"):
        read(f"{kind}:///:memory:")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "notes.db").write_text("Not a database. " * 500)
    with pytest.raises(InputError, match=r"Cannot .*notes\.db"):
        read(f"{kind}:///notes.db")
    with pytest.raises(InputError, match="four slashes"):
        read(f"{kind}://{tmp_path}/notes.db")


def test_an_empty_database_is_worth_a_warning():
    in_duckdb("SELECT 1")
    assert "has no tables or views" in read("duckdb:///shop.duckdb")[0].warnings[0]


@pytest.mark.parametrize(
    ("dialect", "definition", "query"),
    [
        ("postgres", " SELECT ';' AS a;\n", "SELECT ';' AS a"),
        ("sqlite", "create view v /* as */ as\nselect 1 as a -- one", "select 1 as a"),
        ("tsql", "-- note\nCREATE VIEW [a as] WITH SCHEMABINDING AS SELECT 1 a", "SELECT 1 a"),
        (
            "mysql",
            "CREATE ALGORITHM=UNDEFINED DEFINER=`a`@`%` SQL SECURITY DEFINER VIEW `v` AS select 1",
            "select 1",
        ),
        (
            "snowflake",
            "create view V(A COMMENT 'x', \"b\") as select 1, 2;",
            'SELECT * FROM (select 1, 2) AS _view(A, "b")',
        ),
        ("sqlite", "CREATE VIEW v AS SELECT 'open", "CREATE VIEW v AS SELECT 'open"),
    ],
)
def test_the_query_of_a_definition(dialect, definition, query):
    assert query_of(definition, dialect) == query
