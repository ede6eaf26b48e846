"""Which edits of a statement are left over once the changes to its columns are accounted for."""

import pytest
from headwater.catalog.questions.proposal.remainders import Side, differ
from headwater.catalog.questions.proposal.wording import Wording
from headwater.loaders.records import Name, Script


def is_left_over(text, old, new, explained=""):
    assert old in text
    scripts = (
        Script(Name("", "j"), e, "j.sql", "", "postgres") for e in (text, text.replace(old, new))
    )
    was, now = (Side(Wording([each]).statements, ["x", "y"]) for each in scripts)
    return differ(was, now, set(explained), set())


M = "create table m as "


@pytest.mark.parametrize(
    "case",
    [
        (M + "with q as (select a+b as k from t) select k*2 as x from q", "+", "-"),
        (M + "with q as (select a+b as x from t) select x, x*2 as y from q", "+", "-", "x"),
        (M + "select sum(a) as x from t group by b having count(*) > 1", ">", "<"),
        (M + "select t.a as x from t left join u using (b)", "t left join u", "u left join t"),
        (M + "select a as x from t order by b asc limit 5", "asc", "desc"),
        (M + "select current_date as x from t", "current_date", "null::date"),
        (M + "select 1 as x from t", "1 as x", "2 as x, a", "a"),
        (M + "select a as x from t where c = 'a b'", "a b", "A b"),
        (M + "select distinct x from t", "x from", "x, a from", "a"),
        (M + "select 1 as x, 2 as y union all select 3, 4", "3, 4", "4, 3"),
        (M + "select x, y from t order by 1 limit 1", "x, y", "y, x"),
        (M + "select * from (select 1 as a, 2 as b) q (x, y)", "1 as a, 2 as b", "2 as b, 1 as a"),
        ("insert into m select 1 as x, 2 as y", "1 as x, 2 as y", "2 as y, 1 as x"),
        ("insert into m (x, y) values (1, 2), (3, 4)", "4", "5"),
        ("insert into m (x, y) values (1, 2)", "x, y", "y, x"),
        (
            "update m set x = 1; update m set x = 2",
            "1; update m set x = 2",
            "2; update m set x = 1",
        ),
        (
            "with q as (select 0) insert into m select 1 as x, 2 as y",
            "1 as x, 2 as y",
            "2 as y, 1 as x",
        ),
        ("create table m (x int default 1)", "1", "2"),
    ],
)
def test_a_change_of_logic(case):
    assert is_left_over(*case)


@pytest.mark.parametrize(
    "case",
    [
        (M + "select a as x from t", "select a", "/* why */ SELECT\n A"),
        (M + "select a as x, 1 as y from t", "a as x, 1 as y", "1 as y, a as x"),
        (M + "select a as x from t where b > 1", "as x", "as x, b", "b"),
        (M + "select a as x from t", "as x", "as x, a + 1 as z", "z"),
        (M + "with q as (select x from t) select * from q", "x from t", "x, b from t", "b"),
        (
            M + "with q as (select x from t) select x from q",
            "x from t) select x",
            "x, b from t) select x, -b as z",
            "z",
        ),
        ("insert into m (x) select a from t", "(x) select a", "(z, x) select b, a", "z"),
        ("create table m (x int, y int)", "x int, y int", "y int, z text, x int", "z"),
        ("create table m (x int)", "int)", "int); alter table m add column z int", "z"),
        ("create table m (x int)", "int)", "int); create index i on m (x); grant all on m to u"),
    ],
)
def test_no_change_to_the_other_columns(case):
    assert not is_left_over(*case)
