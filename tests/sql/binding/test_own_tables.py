"""Alterations to the tables and columns that the judged script itself makes."""

import pytest

from .cases import analysed, findings

MAKINGS = [
    "create view v as select a as x, b as y from t",
    "create table v as select a as x, b as y from t",
    "select a as x, b as y into v from t",
    "create view v (x, y) as select a, b from t",
    "create table n as select a as x, b as y from t; alter table n rename to v",
    "alter table w rename to v",
    "create table v (like w)",
    "create table v (k int); alter table v add x int; alter table v add y int",
    "create table v (p int, y int); alter table v rename p to x",
    "create table v as select b as y from t; alter table v add x int",
]


def judged(sql, *changes):
    """The script's effect and line, and the effect on each dataset and column."""
    own, *others = findings(analysed(sql, "postgres"), *changes)
    places = {".".join(filter(None, (e.dataset.name, e.column))): e.effect for e in others}
    return own.effect, own.line, places


@pytest.mark.parametrize("making", MAKINGS)
def test_later_statements_meet_the_change(making):
    sql = f"{making};\ncreate table o as select x + 1 as z from v"
    for change in ("drop v.x", "rename v.x other", "retype v.x TEXT"):
        assert judged(sql, change) == ("breaks", 2, {"o": "breaks", "o.z": "breaks"}), change
    assert judged(sql, "retype v.x SMALLINT")[::2] == ("changes", {"o.z": "changes"})
    for change in ("drop v.y", "rename v.y other", "retype v.y TEXT", "add v.more INT"):
        assert judged(sql, change)[::2] == ("safe", {}), change


def test_a_retype_follows_the_scripts_own():
    sql = "create table v (x text); alter table v alter x type int;\nselect x + 1 from v"
    assert judged(sql, "retype v.x TEXT")[:2] == ("breaks", 2)
    assert judged(sql, "retype v.x BIGINT")[0] == "safe"


def test_a_dropped_view():
    sql = f"{MAKINGS[0]};\ncreate table o as select count(*) as n from v"
    assert judged(sql, "drop v") == ("breaks", 2, {"o": "breaks"})


@pytest.mark.parametrize(
    "alter", ["add z int", "add column if not exists a int", "rename gone to a", "rename b to z"]
)
def test_a_column_that_the_script_gives_to_anothers_table(alter):
    column = "z" if "z" in alter else "a"
    sql = f"alter table t {alter};\ncreate view o as select {column} from t"
    assert judged(sql, f"drop t.{column}")[:2] == ("breaks", 2)
    assert judged(sql, f"rename t.{column} other")[:2] == ("breaks", 2)


def test_a_column_behind_a_star_of_unknown_columns():
    sql = "create view v as select * from p;\ncreate view o as select {} from v"
    assert judged(sql.format("z"), "drop v.z")[:2] == ("breaks", 2)
    assert judged(sql.format("z"), "drop v.other")[::2] == ("safe", {})
    assert judged(sql.format("*"), "drop v.z")[::2] == ("changes", {"o.z": "changes"})


@pytest.mark.parametrize(
    "change", ["drop {}.a", "rename {}.a z", "retype {}.a TEXT", "add {}.z INT"]
)
def test_a_change_that_a_star_passed_on_is_not_made_twice(change):
    sql = "create view v as select * from t; create view o as select * from v"
    assert judged(sql, change.format("t"), change.format("v")) == judged(sql, change.format("t"))
