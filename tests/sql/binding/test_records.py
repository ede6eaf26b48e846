from dataclasses import replace

import pytest
from headwater.loaders.records import Column, ForeignKey, Plan, Run, Script, Table
from headwater.loaders.sql.binding import analyse, outline

from .cases import SCHEMA, analysed, codes, datasets, edges, job, name, records, table, uses, writes


@pytest.mark.parametrize(
    ("sql", "mode", "outcome", "inputs"),
    [
        ("create table w as select * from u", "overwrite", None, "u"),
        ("insert into w select * from u", "append", None, "u"),
        (
            "insert into w from t select a, b; truncate w; insert into w from u",
            "overwrite",
            None,
            "u",
        ),
        ("delete from w where 1 = 1; insert into w select * from u", "overwrite", None, "u"),
        ("delete from w where x > 0; insert into w select * from u", "append", None, "u w"),
        (
            "drop table w; create table w (x int, y int); insert into w from u",
            "overwrite",
            None,
            "u",
        ),
        (
            "create table n as from u; drop table w; alter table n rename to w",
            "overwrite",
            None,
            "u",
        ),
        ("create table n as from u; insert into w from n; drop table n", "append", None, "u"),
        ("create table w as select count(*) n from u", "overwrite", None, "u"),
        ("create table w (x int)", "append", None, ""),
        ("insert into w values (1, 2)", "append", None, ""),
        ("truncate w", "overwrite", "emptied", ""),
        ("drop table w", "overwrite", "dropped", ""),
    ],
)
def test_a_scripts_statements_add_up_to_one_write(sql, mode, outcome, inputs):
    (write,) = writes(analysed(sql)).values()
    assert (write.dataset, write.mode, write.outcome) == (name("w"), mode, outcome)
    assert write.inputs == tuple(map(name, inputs.split()))
    assert (write.edges is None) == (not inputs)


def test_a_swap_through_two_renames_leaves_one_table():
    sql = """create table n as select a from t; alter table w rename to old;
             alter table n rename to w; drop table old"""
    analysis = analysed(sql)
    assert (set(writes(analysis)), edges(analysis)) == ({"w"}, {"t.a>a"})


def test_a_renamed_table_is_dropped_under_its_old_name():
    found = writes(analysed("alter table u rename to o"))
    assert (found["u"].outcome, found["o"].inputs) == ("dropped", (name("u"),))
    assert (
        writes(analysed("alter table u rename to o; create table u as from t"))["u"].outcome is None
    )


def test_an_insert_with_the_wrong_count_has_no_shifted_edges():
    analysis = analysed("insert into t select * from u")
    assert (edges(analysis), writes(analysis)["t"].unexplained) == (set(), ("k", "a", "b"))


@pytest.mark.parametrize("column", ["sk int identity(1,1)", "sk rowversion", "sk as x + 1"])
def test_an_insert_by_position_passes_over_what_the_database_fills(column):
    (made,) = analysed(f"create table f ({column}, x int, y int)", "tsql").leaves
    assert [each.automatic for each in made.columns] == [True, False, False]
    described = replace(made, columns=tuple(replace(e, description="d") for e in made.columns))
    for columns, expected in (("a, b", {"t.a>x", "t.b>y"}), ("k, a, b", set())):
        script = Script(
            name("job"), f"insert into f select {columns} from t", "j.sql", "db", "tsql"
        )
        known = {made.name: described, name("t"): table("t", SCHEMA["t"])}
        analysis = analyse(script, {each: known[each.name] for each in outline(script).wants})
        assert edges(analysis) == expected
        assert made in analysis.reading.tables


def test_an_edge_says_how_and_where():
    sql = """create table o as select
        p.a + 1 as x,
        md5(q.a) as h,
        sum(p.b) s,
        u.*
    from t p, t q, u"""
    found = {
        e.target: (e.subtype, e.expression, e.line, e.via, e.masking, e.named)
        for e in writes(analysed(sql, first_line=10))["o"].edges
    }
    assert found["x"] == ("transformation", "p.a + 1", 11, "p", False, True)
    assert found["h"] == ("transformation", "MD5(q.a)", 12, "q", True, True)
    assert found["s"] == ("aggregation", "SUM(p.b)", 13, "p", False, True)
    assert found["c"] == ("identity", "u.*", 14, None, False, False)


@pytest.mark.parametrize(
    "last", ["*", "r.*", "customer_id, s, b, k", "* from (select * from r) --"]
)
@pytest.mark.parametrize("known", [True, False])
def test_an_edge_keeps_the_place_that_defines_its_value(last, known):
    sql = f"""create table o as with source as (select * from t),
        picked as (select a, b, k from source),
        r as (select
            a as customer_id,
            a + b as s,
            b, k from picked)
        select {last} from r"""
    analysis = analysed(sql) if known else analysed(sql, schema={})
    found = {e.target: (e.expression, e.line) for e in writes(analysis)["o"].edges}
    assert found == {"customer_id": ("a", 4), "s": ("a + b", 5), "b": ("b", 2), "k": ("k", 2)}


def test_of_several_stars_an_edge_keeps_the_one_over_its_table():
    sql = "create table o as with r as (select * from {})\nselect * from r"
    for each in ("t", "p"):
        assert {e.line for e in writes(analysed(sql.format(each)))["o"].edges} == {1}


def test_a_cte_joined_to_itself_has_two_reads():
    sql = "create table o as with c as (from t) select p.a - q.a as x from c p, c q"
    assert {each.via for each in writes(analysed(sql))["o"].edges} == {"p", "q"}


def test_a_hash_beside_the_plain_value_masks_nothing():
    (edge,) = writes(analysed("create table o as select md5(s) || s as x from typed"))["o"].edges
    assert not edge.masking


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select * from t", ""),
        ("with c as (select a, b from t) select a from c", "t.a t.b"),
        ("with c as (select * from t) select a from c", "t.a"),
        ("create temp table n as select * from t; select b from n", "t.b"),
        ("select * exclude (a) from t", "t.a"),
        ("insert into w (y) values (1); update u set c = 0", "w.y u.c"),
    ],
)
def test_uses(sql, expected):
    assert uses(analysed(sql)) == set(expected.split())


def test_a_definition():
    sql = """create table o (id int primary key comment 'The id', k int, s struct<p: int>,
             foreign key (k) references u (k)) comment 'All of them'"""
    found = datasets(analysed(sql, "databricks"))["o"]
    assert (found.coverage, found.key, found.description) == ("complete", ("id",), "All of them")
    assert found.foreign_keys == (ForeignKey(("k",), name("u"), ("k",)),)
    assert found.columns[0] == Column("id", "INT", "The id")
    assert found.columns[-1] == Column("s.p", "INT", parent="s")


def test_types_are_given_only_where_certain():
    sql = "create table o as select d, n::text c, count(*) m, d * 2 z from typed group by all"
    types = [each.type for each in datasets(analysed(sql))["o"].columns]
    assert types == ["DECIMAL(10,2)", "TEXT", "BIGINT", None]


def test_altering_anothers_table():
    sql = "alter table t add z int; alter table t drop a; alter table t rename b to y"
    analysis = analysed(sql, "postgres")
    found = datasets(analysis)["t"]
    assert (found.coverage, found.without) == ("adds", ("a", "b"))
    assert [each.name for each in found.columns] == ["y", "z"]
    assert [each.name for each in analysis.leaves[0].columns] == ["k", "y", "z"]


def test_an_unknown_table_has_the_columns_that_are_certain():
    analysis = analysed("create table o as select p.x, y from p, q")
    assert datasets(analysis)["p"].columns == (Column("x"),)
    assert analysis.reading.tables == (Table(name("p")), Table(name("q")))
    write = writes(analysis)["o"]
    assert (write.unexplained, write.generated) == (("y",), ())
    assert [(e.code, e.column, e.at) for e in write.gaps] == [
        ("unresolved_column", None, "job.sql:1"),
        ("unreported_source", "y", "job.sql:1"),
    ]


def test_a_gap_follows_a_temporary_table_and_no_other():
    sql = """create temp table n as select nope from t; create table o as from n;
             create table fine as from u"""
    found = writes(analysed(sql))
    assert (found["o"].unexplained, found["fine"].gaps) == (("nope",), ())


def test_what_an_unparsed_statement_fills_is_unexplained():
    sql = "create temp table n (x int); insert into n select ) from t; create table o as from n"
    write = writes(analysed(sql))["o"]
    assert (write.unexplained, write.generated) == (("x",), ())


def test_a_target_lends_its_columns():
    analysis = analysed("select * from p", target=table("o", "X INT"), mode="overwrite")
    assert edges(analysis) == {"p.X>X"}
    assert analysis.leaves == (table("o", "X INT"),)


def test_a_query_that_cannot_be_parsed_keeps_its_dataset_lineage():
    options = {"target": Table(name("o")), "inputs": (name("t"),), "mode": "overwrite"}
    analysis = analysed("select (( from t join u", **options)
    write = writes(analysis)["o"]
    assert (write.inputs, write.edges, write.gaps) == ((name("t"),), None, job(analysis).gaps)
    assert (name("u"), "unknown") in job(analysis).accesses


def test_a_temporary_table_is_a_step_of_the_plan():
    analysis = analysed("create temp table n as select a from t; create table o as from n")
    (plan,), (run,) = records(analysis, Plan), records(analysis, Run)
    assert [(e.type, e.dataset and e.dataset.name, e.follows) for e in plan.operations] == [
        ("read", "t", ()),
        ("transform", None, (0,)),
        ("transform", None, (1,)),
        ("write", "o", (2,)),
    ]
    assert (run.state, run.plan, job(analysis).plan) == ("declared", plan.id, plan.id)
    assert set(datasets(analysis)) == {"o"}


def test_a_load_names_its_file():
    write = writes(analysed("copy w from 's3://b/in.csv'", "postgres"))["w"]
    assert (write.inputs, write.unexplained) == ((("s3://b", "in.csv"),), ("x", "y"))


@pytest.mark.parametrize(
    "query",
    [
        " union all ".join(["select a from t"] * 1200),
        "select a from t where " + " or ".join(["a = 1"] * 1200),
        "select " + " + ".join(["a"] * 1200) + " as a from t",
    ],
    ids=["union", "or", "sum"],
)
def test_long_chains_are_followed(query):
    analysis = analysed(f"create table o as {query}")
    assert "t.a>a" in edges(analysis)
    assert codes(analysis) == []


@pytest.mark.parametrize(
    ("dialect", "statement"),
    [
        ("mysql", "delete from w partition (p1)"),
        ("mysql", "delete w from w partition (p1)"),
        ("tsql", "with c as (select * from t where a > 1) delete x from c x"),
    ],
)
def test_a_delete_from_a_part_does_not_empty_the_table(dialect, statement):
    [write] = writes(analysed(statement, dialect)).values()
    assert (write.mode, write.outcome) == ("append", None)


@pytest.mark.parametrize(
    "statement",
    [
        "delete top (10) from t",
        "delete x from (select * from t) x",
        "update x set a = 1 from (select * from t) x",
    ],
)
def test_a_target_that_is_not_understood_is_a_gap_and_no_table(statement):
    analysis = analysed(statement, "tsql")
    assert codes(analysis)
    assert not writes(analysis).keys() & {"top", "x"}
