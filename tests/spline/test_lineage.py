"""Column lineage through each kind of operation and expression."""

import json

import pytest
from headwater.loaders.formats.spline import lineage
from headwater.loaders.records import Column, Dataset, Job, Plan, Write
from spline.building import Builder, account, edges, first_version, one, records


@pytest.fixture
def b():
    return Builder()


@pytest.fixture(params=[lambda plan: plan, first_version], ids=["1.1", "1"])
def sent(request):
    return request.param


def gaps(plan):
    return {gap.column: gap.message for gap in one(plan, Write).gaps}


def uses(plan):
    return {each.column for each in one(plan, Job).uses}


def test_values_conditions_and_constants(b, sent):
    t = b.read("t", "a b c d unused")
    kept = b.step("Filter", t, condition=b.binary(t["d"], ">", 1))
    made = b.select(
        kept,
        "a",
        renamed=t["b"],
        hashed=b.call("Sha2", b.call("Lower", t["a"]), 256),
        half=b.call("Concat", b.call("Md5", t["a"]), t["a"]),
        picked=b.call("If", t["c"], t["a"], 0),
        tier=b.call("CaseWhen", t["c"], "x", "y"),
        fixed=b.constant("k"),
    )
    plan = sent(b.write(b.step("Sort", made, order=[{"expression": made["renamed"]}])))
    assert edges(plan) == {
        "t.a>a identity",
        "t.b>renamed identity",
        "t.a>hashed transformation",
        "t.a>half transformation",
        "t.a>picked transformation",
        "t.c>picked conditional",
        "t.c>tier conditional",
        "t.d>* filter",
        "t.b>* sort",
    }
    write = one(plan, Write)
    assert [edge.target for edge in write.edges if edge.masking] == ["hashed"]
    assert (write.generated, write.unexplained, write.gaps) == (("fixed",), (), ())
    assert uses(plan) == {"a", "b", "c", "d"}


def test_a_column_that_is_only_passed_on_is_not_used(b):
    plan = b.write(b.read("t", "a"))
    assert [edge.named for edge in one(plan, Write).edges] == [False]
    assert uses(plan) == set()


def test_aggregates_and_windows(b, sent):
    t = b.read("t", "k v flag")
    total = b.call("aggregate.AggregateExpression", b.call("aggregate.Sum", t["v"]), t["flag"])
    column = b.attribute("total", total)
    grouped = b.step(
        "Aggregate",
        t,
        columns=[t.columns[0], column],
        groupingExpressions=[t["k"]],
        aggregateExpressions=[t["k"], total],
    )
    spec = b.call("WindowSpecDefinition", t["k"], b.call("SortOrder", column[1]))
    rank = b.call("WindowExpression", b.call("Rank", column[1]), spec)
    columns = [*grouped.columns, b.attribute("rank", rank)]
    assert edges(
        sent(b.write(b.step("Window", grouped, columns=columns, windowExpressions=[rank])))
    ) == {
        "t.k>k identity",
        "t.v>total aggregation",
        "t.flag>total conditional",
        *(f"t.{each}>rank window" for each in ("k", "v", "flag")),
        "t.k>* group_by",
    }


def test_unions_and_generators(b, sent):
    both = b.union(b.read("x", "a"), b.read("y", "b"))
    generator = b.call("Explode", both["a"])
    word = b.attribute("word", generator)
    columns, params = [*both.columns, word], {"generator": generator, "generatorOutput": [word[1]]}
    assert edges(sent(b.write(b.step("Generate", both, columns=columns, **params)))) == {
        "x.a>a identity",
        "y.b>a identity",
        "x.a>word transformation",
        "y.b>word transformation",
    }


def test_an_old_agents_union_keeps_the_ids_of_its_first_branch(b):
    x, y, z = b.read("x", "a"), b.read("y", "b"), b.read("z", "c")
    kept = b.step("Filter", x, condition=x["a"])
    two = b.step("Union", kept, y, columns=x.columns)
    three = b.step("Union", two, z, columns=x.columns)
    plan = first_version(b.write(b.select(three, "a", up=b.call("Upper", x["a"]))))
    assert edges(plan) == {
        *(f"{each}>a identity" for each in ("x.a", "y.b", "z.c")),
        *(f"{each}>up transformation" for each in ("x.a", "y.b", "z.c")),
        "x.a>* filter",
    }


def test_ctes_are_followed_and_an_unused_one_has_no_influence(b, sent):
    t, u = b.read("t", "a b"), b.read("u", "c")
    first = b.step("CTERelationDef", b.step("Filter", t, condition=t["b"]), id=7)
    inner = b.step("CTERelationRef", columns=b.fresh("a b"), cteId=7)
    second = b.step("CTERelationDef", b.select(inner, x=b.call("Abs", inner["a"])), id=8)
    idle = b.step("CTERelationDef", b.step("Filter", u, condition=u["c"]), id=9)
    outer = b.step("CTERelationRef", columns=b.fresh("x"), cteId=8)
    plan = sent(b.write(b.step("WithCTE", second, first, idle, outer, columns=outer.columns)))
    assert edges(plan) == {"t.a>x transformation", "t.b>* filter"}
    operations = one(plan, Plan).operations
    assert all(before < at for at, each in enumerate(operations) for before in each.follows)


def test_a_rollup_goes_through_expand(b, sent):
    t = b.read("t", "k v")
    rows = [[t["v"], t["k"], b.constant(0)], [t["v"], b.constant(None), b.constant(1)]]
    plan = sent(
        b.write(b.step("Expand", t, columns=[t.columns[1], *b.fresh("k gid")], projections=rows))
    )
    assert edges(plan) == {"t.v>v identity", "t.k>k identity"}
    assert one(plan, Write).generated == ("gid",)


@pytest.mark.parametrize(("aliases", "via"), [("em", "em"), ("tt", ["read 1", "read 2"])])
def test_a_self_join_tells_its_reads_apart(b, aliases, via):
    e, m = (
        b.step("SubqueryAlias", b.read("t", "id boss"), identifier=f"db.{each}") for each in aliases
    )
    joined = b.step("Join", e, m, condition=b.binary(e["boss"], "=", m["id"]))
    assert edges(b.write(b.select(joined, one=e["id"], other=m["id"]))) == {
        f"t[{via[0]}].id>one identity",
        f"t[{via[1]}].id>other identity",
        f"t[{via[0]}].boss>* join",
        f"t[{via[1]}].id>* join",
    }


def test_whole_rows_decide_in_except_and_distinct(b):
    x, y = b.read("x", "a"), b.read("y", "b")
    plan = b.write(b.step("Distinct", b.step("Except", x, y, columns=x.columns)))
    assert edges(plan) == {"x.a>a identity", "x.a>* filter", "y.b>* filter", "x.a>* group_by"}


def test_merge(b):
    new, old = b.read("new", "id v day"), b.read("out", "id v day")
    unsent = {"__exprId": "expr-999"}
    columns = [b.attribute("id", old["id"], new["id"]), b.attribute("v", old["v"], unsent)]
    condition = "((id#1L = id#7L) AND (day#9 > 3))"
    plan = b.write(b.step("MergeIntoCommand", new, old, columns=columns, condition=condition))
    assert edges(plan) == {
        *("new.id>id identity", "out.id>id identity", "out.v>v identity"),
        *("new.id>* join", "out.id>* join", "new.day>* join?", "out.day>* join?"),
    }
    write = one(plan, Write)
    assert (write.mode, write.unexplained) == ("append", ("v",))
    assert write.edges[-1].expression == "((id = id) AND (day > 3))"


def test_delete_filters_its_own_table(b):
    plan = b.write(b.read("out", "a"), name="DeleteCommand", params={"condition": "(a#3 > 1)"})
    assert edges(plan) == {"out.a>a identity", "out.a>* filter"}
    assert one(plan, Write).mode == "append"


def test_struct_fields_are_columns(b, sent):
    t = b.read("t", "n", home={"city": "string", "geo": {"lat": "double"}}, tags=["string"])
    geo = b.call("GetStructField", t["home"], ordinal=1, type={"lat": "double"})
    built = b.call("CreateNamedStruct", "n", t["n"], "in", b.call("CreateNamedStruct", "k", 1))
    first = b.select(t, lat=b.call("GetStructField", geo, ordinal=0), pair=built)
    n = b.call("GetStructField", first["pair"], name="n")
    plan = sent(b.write(b.select(first, "lat pair", n=n)))
    assert edges(plan) == {
        "t.home.geo.lat>lat identity",
        "t.n>pair transformation",
        "t.n>pair.n identity",
        "t.n>n identity",
    }
    assert one(plan, Write).generated == ("pair.in", "pair.in.k")
    assert uses(plan) == {"home.geo.lat", "n"}
    assert records(plan, Dataset)[0].columns == (
        Column("n"),
        Column("home", "struct<city:string,geo:struct<lat:double>>"),
        Column("home.city", "string", parent="home"),
        Column("home.geo", "struct<lat:double>", parent="home"),
        Column("home.geo.lat", "double", parent="home.geo"),
        Column("tags", "array<string>"),
    )


def test_built_structs_keep_their_fields_through_a_union(b):
    sides = [b.read(name, "a b") for name in "xy"]
    built = [b.select(t, s=b.call("CreateNamedStruct", "p", t["a"], "q", t["b"])) for t in sides]
    both = b.union(*built)
    assert {"x.b>s.q identity", "y.b>s.q identity"} < edges(b.write(both))
    plan = b.write(b.select(both, q=b.call("GetStructField", both["s"], name="q")))
    assert edges(plan) == {"x.b>q identity", "y.b>q identity"}


def test_a_cast_to_the_same_type_changes_nothing(b):
    t = b.read("t", a="int")
    made = {name: b.call("Cast", t["a"], type=name) for name in ("int", "string")}
    assert edges(b.write(b.select(t, **made))) == {"t.a>int identity", "t.a>string transformation"}


@pytest.mark.parametrize(
    ("name", "why"),
    [("LogicalRDD", "an RDD"), ("LocalRelation", "memory"), ("MapInPandas", "MapInPandas")],
)
def test_an_unreported_source_is_a_gap(b, name, why):
    t, other = b.read("t", "a"), b.step(name, columns=b.fresh("x"))
    alone = one(b.write(other), Write)
    assert (alone.edges, alone.unexplained) == (None, ("x",))
    joined = b.step("Join", t, other, condition=b.binary(t["a"], "=", other["x"]))
    plan = b.write(b.select(joined, "a", mixed=b.binary(t["a"], "+", other["x"])))
    assert edges(plan) == {"t.a>a identity", "t.a>mixed transformation", "t.a>* join"}
    assert why in gaps(plan)["mixed"] and "catalog file" in gaps(plan)["mixed"]
    assert (None in gaps(plan)) == (name != "LocalRelation")


def test_subqueries_and_jdbc_queries_are_gaps(b):
    t = b.read("t", "a")
    query = b.read("jdbc:postgresql://h/db:(select 1::int as q) x", "q")
    kept = b.step("Filter", t, condition=b.call("InSubquery", t["a"], b.call("ListQuery")))
    plan = b.write(
        b.select(b.step("Join", kept, query), "a q", top=b.call("ScalarSubquery", t["a"]))
    )
    assert edges(plan) == {"t.a>a identity", "t.a>top conditional", "t.a>* filter"}
    found = gaps(plan)
    assert "JDBC" in found["q"] and "subquery" in found["top"] and "subquery" in found[None]


def test_a_range_is_generated_and_no_schema_is_a_gap(b):
    assert one(b.write(b.step("Range", columns=b.fresh("id"))), Write).generated == ("id",)
    plan = b.write(b.step("PythonRDD", b.read("t")))
    assert (one(plan, Write).edges, list(gaps(plan))) == (None, [None])
    assert records(plan, Dataset)[-1].coverage == "adds"


def test_too_many_edges_are_a_gap(b, monkeypatch):
    monkeypatch.setattr(lineage, "MOST_EDGES", 3)
    write = one(b.write(b.read("many|more", "a b")), Write)
    assert (write.edges, [gap.code for gap in write.gaps]) == (None, ["too_many_edges"])
    assert len(write.inputs) == 2


def test_thousands_of_chained_steps(b):
    step = t = b.read("t", " ".join(f"c{n}" for n in range(5000)))
    value = t.references[0]
    for reference in t.references:
        column = b.attribute("total", b.binary(value, "+", reference))
        step, value = b.step("Project", step, columns=[column]), column[1]
    write = one(account(b.write(step)), Write)
    assert len(write.edges) == 5000 and len(write.edges[0].expression) <= 500


TEXTS = {
    "(a > 1) AND (NOT a)": lambda b, a: b.binary(b.binary(a, ">", 1), "&&", b.call("Not", a)),
    "a IN ('it''s', NULL, TRUE)": lambda b, a: b.call("In", a, "it's", None, True),
    "a IS NULL": lambda b, a: b.call("IsNull", a),
    "a LIKE 'x%'": lambda b, a: b.call("Like", a, "x%"),
    "a['k']": lambda b, a: b.call("GetMapValue", a, "k"),
    "a.x": lambda b, a: b.call("GetStructField", a, name="x"),
    "CAST(a AS date)": lambda b, a: b.call("Cast", a, type="date"),
    "a * 2": lambda b, a: b.binary(a, "*", b.call("Cast", 2, type="double")),
    "CASE WHEN a THEN 1 END": lambda b, a: b.call("CaseWhen", a, 1),
    "clean(a)": lambda b, a: b.call("PythonUDF", a, name="clean"),
    "udf(a)": lambda b, a: b.call("ScalaUDF", a, called="App$$Lambda$12/0x0008"),
    "count(DISTINCT a)": lambda b, a: b.call(
        "aggregate.AggregateExpression", b.call("aggregate.Count", a), isDistinct=True
    ),
    "ROWS BETWEEN a AND CURRENT ROW": lambda b, a: b.call(
        "SpecifiedWindowFrame", a, b.call("CurrentRow$")
    ),
}


@pytest.mark.parametrize("text", TEXTS)
def test_expressions_read_like_sql(b, text):
    t = b.read("t", "a")
    [edge] = one(b.write(b.select(t, x=TEXTS[text](b, t["a"]))), Write).edges
    assert edge.expression == text


def test_the_plan_keeps_each_operation_and_each_fields_inputs(b):
    t = b.read("t|u", "a b")
    kept = b.step(
        "Filter", t, condition=b.binary(t["b"], ">", 0), note="RDD[29] a#12L", big="x" * 9999
    )
    del b.other[0]["output"]
    plan = one(b.write(b.select(kept, "a", x=b.call("Abs", t["b"]), k=b.constant(1))), Plan)
    assert [(f.name, f.expression, f.inputs) for f in plan.fields] == [
        *(("a", None, ()), ("b", None, ())),
        *(("x", "abs(b)", (1,)), ("k", "1", ())),
    ]
    assert [(o.type, o.follows, o.inputs, o.outputs, o.schema) for o in plan.operations] == [
        ("read", (), (), (0, 1), (0, 1)),
        ("transform", (0,), (1,), (), (0, 1)),
        ("transform", (1,), (1,), (2, 3), (0, 2, 3)),
        ("write", (2,), (0, 2, 3), (), (0, 2, 3)),
    ]
    _, filtering, project, _ = plan.operations
    assert (filtering.influence, filtering.expression) == ("filter", "b > 0")
    assert project.expression == "abs(b) AS x, 1 AS k"
    parameters = json.loads(filtering.parameters)
    assert (parameters["note"], len(parameters["big"])) == ("RDD a", 2000)
