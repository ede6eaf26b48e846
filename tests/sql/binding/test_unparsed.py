"""Statements that the parser refuses."""

import pytest
from headwater.loaders.records import Name

from .cases import analysed, codes, edges, job, writes


@pytest.mark.parametrize(
    "hidden",
    [
        "sales_{{ ds }}",
        "t_${x}",
        "t_$(x)",
        "sales_{ds}",
        "sales_%s",
        "sales_%(ds)s",
        "sales_&ds",
        "sales_:ds",
        "{{ schema }}.sales",
        "mart.{{ name }}_old",
        "mart_{{ env }}.sales",
        '"sales_{{ ds }}"',
        "sales{% if old %}_old{% endif %}",
        "{{ pick(1, from sales) }}",
        "sales-2024",
    ],
)
def test_no_table_is_made_of_part_of_a_name(hidden):
    for sql in (f"insert into {hidden} select (( from u", f"select (( from {hidden} join u"):
        assert [each.dataset.name for each in job(analysed(sql)).accesses] == ["u"]


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "create materialized view m as select a from t\n with no data;", "t.a>a"),
        ("postgres", "create materialized view m as select a from t with data", "t.a>a"),
        ("duckdb", "create view o as unpivot w on x, y -- long", "w.x>value w.y>value"),
        ("duckdb", "create table o as pivot u on k in (1) using sum(c)", "u.c>1 u.k>conditional:1"),
        ("redshift", "unload ($$select a from t$$) to 's3://b/o' iam_role default", "t.a>a"),
        (
            "redshift",
            r"unload ('select a from t where b = \'1\'') to 's3://b/o'",
            "t.a>a t.b>filter",
        ),
    ],
)
def test_a_form_that_is_said_again(dialect, sql, expected):
    analysis = analysed(sql, dialect)
    assert (edges(analysis), codes(analysis)) == (set(expected.split()), [])


def test_an_unload_keeps_its_lines_and_no_secret():
    sql = """select 1;
        unload ('select
            a || ''x'' as z from t')
        to 's3://bucket/out_' credentials 'aws_secret_access_key=hunter2' parquet"""
    analysis = analysed(sql, "redshift")
    (write,) = writes(analysis).values()
    assert write.dataset == Name("s3://bucket", "out_")
    assert [(e.target, e.expression, e.line) for e in write.edges] == [("z", "a || 'x'", 3)]
    assert "hunter2" not in repr(analysis.records)
