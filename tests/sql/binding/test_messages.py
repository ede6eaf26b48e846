import pytest

from .cases import analysed, findings, job

CTES = "with payments as (select * from t), orders as (select * from u) "


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (CTES + "select z from payments, orders", "There is no column z in payments or orders."),
        ("select z from t, u, w", "There is no column z in t, u or w."),
        ("select k from t, u", "More than one column is called k, in t and u. Qualify it."),
        ("insert into w select a from t", "The statement gives 1 value for 2 columns of w."),
    ],
)
def test_a_gap(sql, message):
    assert job(analysed(sql)).gaps[0].message == message


@pytest.mark.parametrize(
    ("sql", "change", "why"),
    [
        (
            CTES + "select a from payments, orders",
            "drop t.a",
            "There is no column a in payments or orders, because t.a is dropped.",
        ),
        (
            "select s.a from (select * from t) s",
            "rename t.a z",
            "There is no column a in s, because t.a is renamed to z.",
        ),
        (
            "create view v as select * from t; select a from v",
            "drop t.a",
            "There is no column a in v, because t.a is dropped.",
        ),
        ("select p.a from t p", "drop t.a", "There is no column a in t."),
    ],
)
def test_a_break_names_its_cause(sql, change, why):
    assert findings(analysed(sql), change)[0].why == why


@pytest.mark.parametrize(("alias", "label"), [("", "FLATTEN"), ("f", "F")])
def test_a_table_function_is_called_as_the_script_calls_it(alias, label):
    sql = f"create table e (v variant); select z from e, lateral flatten(input => v) {alias}"
    message = job(analysed(sql, "snowflake")).gaps[0].message
    assert message == f"There is no column z in E or {label}."
