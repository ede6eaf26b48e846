import pytest
from headwater.loaders.records import Name, Script
from headwater.loaders.sql.binding import outline

from .cases import analysed, codes, edges, name


def wants(sql, dialect, **options):
    return outline(Script(name("job"), sql, "job.sql", "db", dialect, **options)).wants


@pytest.mark.parametrize(
    ("dialect", "sql", "expected", "any_case"),
    [
        (None, "select 1 from Orders", "d.s.orders", True),
        ("duckdb", 'select 1 from x."Orders"', "d.x.orders", True),
        ("postgres", "select 1 from Orders", "d.s.orders", False),
        ("postgres", 'select 1 from "Orders"', "d.s.Orders", False),
        ("postgres", "set search_path to x; select 1 from t", "d.x.t", False),
        ("snowflake", "select 1 from orders", "D.S.ORDERS", False),
        ("snowflake", "use schema e.x; select 1 from identifier('t')", "E.X.T", False),
        ("bigquery", "select 1 from `p-1.Shop.Orders`", "p-1.Shop.Orders", False),
        ("mysql", "select 1 from x.Orders", "x.Orders", False),
        ("mysql", "use x; select 1 from t", "x.t", False),
        ("tsql", "select 1 from e..[Orders]", "e.s.orders", True),
        ("tsql", "use e; select 1 from dbo.t", "e.dbo.t", True),
        ("spark", "use x; select 1 from t", "d.x.t", True),
    ],
)
def test_table_names(dialect, sql, expected, any_case):
    assert wants(sql, dialect, database="d", schema="s") == {(name(expected), any_case)}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("data/a.csv", Name("file", "data/a.csv")),
        ("s3://bucket/x/a.csv", Name("s3://bucket", "x/a.csv")),
        ("https://me:secret@example.com/a.csv?sig=1", Name("https://example.com", "a.csv")),
    ],
)
def test_file_names(path, expected):
    assert wants(f"from read_csv('{path}')", "duckdb") == {(expected, False)}


def test_an_inputs_spelling_is_preferred():
    found = wants("select 1 from shop.orders", "duckdb", inputs=(name("Shop.Orders"),))
    assert found == {(name("Shop.Orders"), True)}


@pytest.mark.parametrize(
    ("dialect", "column", "expected"),
    [
        (None, "userid", "T.UserId>UserId"),
        ("duckdb", '"USERID"', "T.UserId>UserId"),
        ("mysql", "USERID", "T.UserId>UserId"),
        ("snowflake", '"UserId"', "T.UserId>UserId"),
        ("snowflake", "UserId", None),
        ("clickhouse", "userid", None),
    ],
)
def test_column_case(dialect, column, expected):
    analysis = analysed(f"create view o as select {column} from T", dialect, {"T": "UserId INT"})
    assert edges(analysis) == ({expected} if expected else set())
    assert codes(analysis) == ([] if expected else ["unknown_column"])


def test_columns_that_differ_by_case_stay_apart():
    sql = 'create view o as select ID as x, "ID" as y from t'
    assert edges(analysed(sql, "postgres", {"t": "id INT, ID INT"})) == {"t.id>x", "t.ID>y"}


@pytest.mark.parametrize(("dialect", "gaps"), [("duckdb", []), ("postgres", ["unknown_column"])])
def test_lateral_aliases_follow_the_dialect(dialect, gaps):
    assert codes(analysed("select a as z, z + 1 from t", dialect)) == gaps


def test_outline():
    sql = """
        drop table if exists o; create temp table n as select * from t;
        create table gone as select * from n; create table o as select * from gone;
        drop table gone; alter table u add column z int; insert into w select * from o
    """
    found = outline(Script(name("job"), sql, "job.sql", "db"))
    assert {each.name.name for each in found.wants} == {"t", "u", "w"}
    assert (found.defines, found.alters) == ({name("o")}, {name("u")})
