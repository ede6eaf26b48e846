"""The gate fails safe, and blames no script that will not run again."""

from headwater.catalog.questions.impact import redefinitions
from support import effects, gap_codes, write


def check_out(files):
    for name, text in files.items():
        write(f"{name}.sql", text)


def ingest(catalog, **files):
    check_out(files)
    catalog.ingest(".", dialect="postgres")


def propose(catalog, **files):
    check_out(files)
    return catalog.impact(proposed=".", dialect="postgres")


def of_type(impact, type):
    return {each["name"]: each["effect"] for each in impact["affected"] if each["type"] == type}


def test_moved_columns_a_changed_operator_and_a_mistyped_table(catalog):
    inner = "create table k as with q as (select a+b as y from s) select y*2 as x from q"
    ingest(
        catalog,
        s="create table s (a int, b int); create table r (p int, q int, z int)",
        m="create table m as select a, b, 0 as z from s",
        star="create view star as select * from m",
        by_position="insert into r select * from star",
        by_name="create view n as select a from m",
        o="create table o (a int, b int)",
        fill="insert into o select a, b from s",
        seed="insert into o values (1, 2)",
        k=inner,
        of_k="create view of_k as select x from k",
        typo="create view typo as select a from s",
    )
    impact = propose(
        catalog,
        m="create table m as select b, a, 0 as z from s",
        o="create table o (b int, a int)",
        k=inner.replace("+", "-"),
        typo="create view typo as select a from ss",
    )
    assert of_type(impact, "job") == dict.fromkeys(
        ["by_position", "fill", "seed", "of_k"], "changes"
    )
    assert set(of_type(impact, "column")) == {"r.p", "r.q", "o.a", "o.b", "of_k.x"}
    assert {e["dataset"] for e in impact["proposed"] if e["change"] == "reorder"} == {"m", "o"}
    [gap] = impact["gaps"]
    assert (gap["code"], gap["file"]) == ("unknown_dataset", "typo.sql")
    known = {each["id"] for each in (*impact["start"], *impact["affected"])}
    assert all(known >= set(each["path"]) for each in impact["affected"])


def test_migrations_that_have_run_are_no_victims_but_their_views_are(catalog):
    ingest(
        catalog,
        V1__make="create table o (id int, a text, b text, n int); create table t (id int)",
        V2__fill="update o set b = a; create table old as select a from o",
        V3__view="create view stays as select a from o",
        V4__view="create view redone as select a from o; insert into old select a from o",
        V5__redo="create or replace view redone as select b as a from o",
        V6__view="create view of_t as select id from t",
    )
    impact = propose(
        catalog,
        V10__drop="insert into old select a from o; alter table o drop column a",
        V11__type="alter table o alter column n type text using n::text",
        V12__move="alter table t rename to t2",
    )
    grave = {job: effect for job, effect in of_type(impact, "job").items() if effect != "changes"}
    assert (grave, impact["gaps"]) == ({"V3__view": "breaks", "V6__view": "breaks"}, [])


def test_a_superseded_script_is_no_victim_and_a_cap_is_a_gap(catalog, monkeypatch):
    ingest(
        catalog,
        a_february="create or replace table a as select x from s2",
        a_march="create or replace table a as select x from s1",
        b="create table b as select x from a",
    )
    for question in ({"column": "x", "change": "drop"}, {"change": "drop"}, {"column": "x"}):
        assert effects(catalog.impact("s2", **question)) == {}, question
    impact = catalog.impact("s1", column="x", change="drop")
    assert of_type(impact, "job") == {"a_march": "breaks", "b": "changes"}
    monkeypatch.setattr(redefinitions, "_MOST_ROUNDS", 0)
    assert "unsettled" in gap_codes(catalog.impact("s1", column="x", change="drop"))
