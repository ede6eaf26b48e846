import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.sql.dialects import check_dialect, dialect_of, looks_like_sql


def test_a_dialect_goes_by_its_usual_names():
    names = ["PostgreSQL", "mssql", "SQLServer", "mariadb", " DuckDB", "spark2"]
    expected = ["postgres", "tsql", "tsql", "mysql", "duckdb", "spark2"]
    assert [check_dialect(name) for name in names] == expected


def test_an_unknown_dialect_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'snowflake'"):
        check_dialect("snowflak")
    with pytest.raises(InputError, match="The dialects are athena, "):
        check_dialect("zzz")


def test_a_namespace_tells_its_dialect():
    given = ["postgresql://db:5432", "bigquery", "awsathena://a", "s3://bucket", "default"]
    assert [dialect_of(each) for each in given] == ["postgres", "bigquery", "athena", None, None]


@pytest.mark.parametrize(
    "head",
    [
        "select 1",
        "\ufeff-- a note\n/* more */\n(SELECT a FROM t)",
        "with a as (select 1) select * from a",
        "{{ config(x=1) }}\nCREATE OR REPLACE TEMP VIEW v AS",
        "\\restrict a\nSET statement_timeout = 0;",
        "BEGIN;\nUPDATE t SET a = 1",
        "insert into t values (1)",
    ],
)
def test_sql_is_recognised(head):
    assert looks_like_sql(head)


@pytest.mark.parametrize(
    "head", ["", "select,insert\n1,2", "update: 3", '{"a": 1}', "Create a report", "with care"]
)
def test_other_text_is_not(head):
    assert not looks_like_sql(head)
