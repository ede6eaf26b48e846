import pytest
from headwater.loaders.records import Table
from headwater.loaders.sql.model import Alteration
from support import shared

from .cases import analysed, codes, findings, job, name, writes


@pytest.mark.parametrize(
    ("sql", "change", "effect"),
    [
        ("select a from t", "drop t.b", "safe"),
        ("select a from t", "drop t", "breaks"),
        ("select a from t", "rename t.a z", "breaks"),
        ("select * from t", "drop t.b", "changes"),
        ("select a from t, u", "add u.a INT", "breaks"),
        ("select a from t, u", "rename u.c a", "breaks"),
        ("select a from t where k in (select k from u)", "drop u.k", "changes"),
        ("select a from t natural join u", "rename u.c b", "changes"),
        ("select p from (select * from t) s(p)", "drop t.k", "changes"),
        ("select count(*) from (select distinct * from t)", "drop t.b", "changes"),
        ("select x from (select * from w union all select * from u)", "rename u.c z", "safe"),
        ("insert into w select * from u", "drop u.c", "breaks"),
        ("insert into w select * from u", "rename u.c z", "safe"),
        ("insert into w select * from u", "add w.z INT", "breaks"),
        ("insert into w by name select a as y from t", "drop w.y", "breaks"),
        ("update w set y = 1", "drop w.y", "breaks"),
        ("select z from p", "drop p.z", "breaks"),
        ("select z from p, q", "drop p.z", "breaks"),
        ("select y from p", "drop p.z", "safe"),
        ("create view o as select * from p", "drop p.z", "changes"),
        ("insert into w select * from p", "drop p.z", "unknown"),
        ("insert into p select a from t", "drop p.z", "unknown"),
        ("select (( from t", "drop t.a", "unknown"),
        ("select (( from u; select b from t", "drop t.a", "safe"),
    ],
)
def test_effect(sql, change, effect):
    assert findings(analysed(sql), change)[0].effect == effect


@pytest.mark.parametrize(
    ("dialect", "expression", "change", "effect"),
    [
        ("postgres", "n + 1", "n BIGINT", "safe"),
        ("postgres", "n + 1", "n SMALLINT", "changes"),
        ("postgres", "n + 1", "n TEXT", "breaks"),
        ("mysql", "n + 1", "n TEXT", "changes"),
        ("postgres", "sum(d)", "d TEXT", "breaks"),
        ("tsql", "sum(d)", "d VARCHAR(50)", "breaks"),
        ("postgres", "sum(d)", "d NUMERIC(18,2)", "safe"),
        ("postgres", "sum(d)", "d NUMERIC(10,4)", "changes"),
        ("postgres", "sum(d)", "d DOUBLE PRECISION", "changes"),
        ("postgres", "(n + 1) / 2", "n NUMERIC(18,2)", "changes"),
        ("duckdb", "(n + 1) / 2", "n NUMERIC(18,2)", "safe"),
        ("postgres", "count(n)", "n TEXT", "safe"),
        ("postgres", "rank() over (order by n)", "n TEXT", "changes"),
        ("postgres", "n = 1", "n TEXT", "breaks"),
        ("duckdb", "n = 1", "n TEXT", "changes"),
        ("postgres", "s = 'paid'", "s INT", "breaks"),
        ("postgres", "lower(s)", "s TEXT", "safe"),
        ("postgres", "lower(s)", "s VARCHAR(5)", "changes"),
        ("postgres", "lower(s)", "s INT", "breaks"),
        ("postgres", "cast(n as int)", "n BIGINT", "changes"),
        ("postgres", "cast(n as bigint)", "n BIGINT", "safe"),
        ("postgres", "d || 'x'", "d NUMERIC(18,4)", "changes"),
        ("postgres", "day + 1", "day TIMESTAMP", "breaks"),
        ("postgres", "extract(year from day)", "day TIMESTAMP", "safe"),
        ("postgres", "extract(year from day)", "day TEXT", "breaks"),
        ("postgres", "case when ok then 1 end", "ok TEXT", "breaks"),
        ("postgres", "left(s, n + 1)", "n BIGINT", "breaks"),
        ("postgres", "day + n", "n BIGINT", "breaks"),
        ("postgres", "lag(s, n) over ()", "n NUMERIC(18,2)", "breaks"),
        ("postgres", "round(sum(d), 2)", "d DOUBLE PRECISION", "breaks"),
        ("postgres", "n % 2", "n DOUBLE PRECISION", "breaks"),
        ("postgres", "max(n)", "n BOOLEAN", "breaks"),
        ("postgres", "cast(n as boolean)", "n BIGINT", "breaks"),
        ("postgres", "string_agg(s, ',')", "s INT", "breaks"),
        ("postgres", "substring(s, n)", "n TEXT", "changes"),
        ("postgres", "ok is true", "ok TEXT", "breaks"),
        ("postgres", "concat(ok, 'x')", "ok TEXT", "changes"),
        ("postgres", "mystery(n)", "n BIGINT", "unknown"),
        ("postgres", "n", "n no_such_type", "unknown"),
        ("postgres", "n", "d TEXT", "safe"),
    ],
)
def test_retype(dialect, expression, change, effect):
    analysis = analysed(f"create view o as select {expression} as x from typed", dialect)
    assert findings(analysis, f"retype typed.{change}")[0].effect == effect


@pytest.mark.parametrize(
    ("change", "effect"),
    [("t.a BIGINT", "changes"), ("w.x BIGINT", "safe"), ("t.a TEXT", "breaks")],
)
def test_retype_under_an_insert(change, effect):
    analysis = analysed("insert into w (x) select a from t", "postgres")
    assert findings(analysis, f"retype {change}")[0].effect == effect


@pytest.mark.parametrize(
    ("change", "effect", "onward"),
    [
        ("drop t.a", "changes", ("a", "drop")),
        ("rename t.a z", "changes", ("a", "rename", "z")),
        ("retype t.a BIGINT", "safe", ("a", "retype", "BIGINT")),
        ("retype t.a TEXT", "changes", ("a", "retype", "TEXT")),
        ("add t.z INT", "changes", ("z", "add", "INT")),
    ],
)
def test_a_star_passes_an_alteration_on(change, effect, onward):
    own, column = findings(analysed("select * from t", target=Table(name("o"))), change)
    assert (own.effect, column.effect) == (effect, effect)
    assert column.onward == Alteration(name("o"), *onward)


@pytest.mark.parametrize("child", ["partition of t default", "(z int) inherits (t)"])
@pytest.mark.parametrize(
    ("change", "onward"),
    [
        ("drop t.a", ("a", "drop")),
        ("rename t.a q", ("a", "rename", "q")),
        ("retype t.a BIGINT", ("a", "retype", "BIGINT")),
        ("add t.q INT", ("q", "add", "INT")),
    ],
)
def test_a_child_table_follows_its_parent(child, change, onward):
    analysis = analysed(f"create table o {child}", "postgres")
    assert (name("t"), "read") in job(analysis).accesses
    assert [e.onward for e in findings(analysis, change)[1:]] == [Alteration(name("o"), *onward)]


def test_sqlite_takes_a_quoted_name_that_is_no_column_for_a_string():
    analysis = analysed('select "lit" k, "a" from t', "sqlite")
    assert codes(analysis) == []
    assert findings(analysis, "drop t.a")[0].effect == "changes"
    assert findings(analysed("select [a] from t", "sqlite"), "drop t.a")[0].effect == "breaks"


def test_positions_shift_where_an_insert_may_be_short():
    found = findings(analysed("insert into w select * from u", "postgres"), "drop u.k")
    assert {(e.column, e.effect) for e in found[1:]} == {("x", "changes"), ("y", "changes")}


def test_a_nested_field():
    analysis = analysed("create view o as select s.p from nest")
    effects = [findings(analysis, f"drop nest.{e}")[0].effect for e in ("s", "s.p", "s.q")]
    assert effects == ["breaks", "breaks", "safe"]


def test_a_break_has_its_line():
    own = findings(analysed("select 1;\nselect k,\n  a\nfrom t"), "drop t.a")[0]
    assert (own.line, own.why) == (3, "There is no column a in t.")


@pytest.fixture(scope="module")
def nightly():
    return analysed(shared("cases/nightly.sql").read_text(), None, {})


def test_nightly_revenue_comes_from_three_columns(nightly):
    def origins(table, column):
        edges = writes(nightly)[table].edges or ()
        found = [e for e in edges if e.target == column and not e.influence]
        deeper = {each for e in found for each in origins(e.source.name, e.column)}
        return deeper or {f"{table}.{column}"}

    assert origins("report", "revenue") == {"orders.amount", "fx.rate", "refunds.refund"}
    assert codes(nightly) == []


def test_nightly_can_lose_two_columns(nightly):
    sources = ("orders", "customers", "fx", "refunds", "blocklist")
    tables = [each for each in nightly.leaves if each.name.name in sources]
    columns = [f"{each.name.name}.{column.name}" for each in tables for column in each.columns]
    effects = {each: findings(nightly, f"drop {each}")[0].effect for each in columns}
    spared = {column: effect for column, effect in effects.items() if effect != "breaks"}
    assert spared == {"orders.note": "safe", "customers.fax": "safe"}


@pytest.mark.parametrize(
    ("change", "effect"),
    [
        ("rename blocklist.customer_id id", "changes"),
        ("retype orders.amount TEXT", "breaks"),
        ("retype orders.amount INT", "changes"),
        ("retype orders.amount DECIMAL(18,2)", "safe"),
    ],
)
def test_nightly_revenue_under_a_change(nightly, change, effect):
    own, *others = findings(nightly, change)
    revenue = [e.effect for e in others if (e.dataset, e.column) == (name("report"), "revenue")]
    assert (own.effect, revenue) == (effect, [] if effect == "safe" else [effect])
