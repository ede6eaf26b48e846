"""Field operations, in the stage form and the platform form."""

from itertools import permutations

import pytest
from cdap.samples import (
    ONE_STAGE,
    PLATFORM,
    STAGES,
    avro,
    change,
    edges,
    gaps,
    linked,
    links,
    load,
    of,
    read,
    write,
    written,
)
from headwater.loaders.records import Dataset, Job, Name, Plan, Run, Write


def test_the_latest_producer_wins_and_a_drop_hides_nothing():
    out = written(ONE_STAGE)
    assert edges(out) == {"in.a>a", "in.b>a", "in.b>b"}
    assert (out.generated, out.basis, out.mode, out.gaps) == (("t",), "reported", None, ())
    [run] = of(Run, load(ONE_STAGE))
    assert (run.job, run.state) == (Name("default", "f"), "declared")


def test_a_namespace_fills_only_blanks():
    given = read("in", "a") | {"source": {"namespace": "own", "name": "in"}}
    out = written({"name": "copy", "operations": [given, write("out", "a")]}, namespace="n")
    assert (out.job, out.dataset, out.inputs) == (("n", "copy"), ("n", "out"), (("own", "in"),))


def test_a_joiner_names_its_inputs_by_stage():
    assert edges(written(STAGES)) == {
        "customers.id>id",
        "orders.id>id",
        "customers.name>who",
        "orders.total>total",
    }
    [plan] = of(Plan, load(STAGES))
    assert [(each.name, each.follows) for each in plan.operations] == [
        ("c.1.Read", ()),
        ("o.Read", ()),
        ("join.key", (0, 1)),
        ("join.as", (2,)),
        ("sink.Write", (3,)),
    ]


def test_a_name_that_a_joiner_leaves_open_is_inexact():
    stages = {"a": [read("a", "k v")], "b": [read("b", "k v")]}
    stages |= {"j": [change("key", "a.k b.k", "k")], "s": [write("out", "v")]}
    out = written(stages)
    assert (edges(out), gaps(out)) == ({"a.v>v?", "b.v>v?"}, {("ambiguous_field", "v")})


def test_several_inputs_are_merged_field_by_field():
    stages = {"a": [read("a", "x y")], "b": [read("b", "x y")], "s": [write("out", "x y")]}
    value = {"stages": stages, "connections": links("b>s", "a>s")}
    assert edges(written(value)) == {"a.x>x", "b.x>x", "a.y>y", "b.y>y"}
    assert "a,b.merge.x" in [each.name for each in of(Plan, load(value))[0].operations]


def test_branches_do_not_see_each_other():
    stages = {"r": [read("in", "a b")], "t": [change("t", "b", "a")]}
    stages |= {"one": [write("one", "a")], "two": [write("two", "a")]}
    records = load({"stages": stages, "connections": links("r>t", "t>one", "r>two")})
    assert list(map(edges, of(Write, records))) == [{"in.b>a"}, {"in.a>a"}]


def test_a_stage_that_records_nothing_is_all_to_all_and_inexact():
    script = {"outputSchema": avro("a z")}
    out = written({"r": [read("in", "a b")], "script": script, "s": [write("out", "a z")]})
    assert edges(out) == {"in.a>a?", "in.b>a?", "in.a>z?", "in.b>z?"}
    assert gaps(out) == {("unrecorded_stage", "a"), ("unrecorded_stage", "z")}


def test_a_condition_passes_fields_on():
    stages = {"r": [read("in", "a b")], "if": {"type": "condition"}, "s": [write("out", "a")]}
    assert edges(written(stages)) == {"in.a>a"}


def test_an_input_from_nowhere_is_a_gap_and_not_generated():
    out = written([read("in", "a"), change("t", "a lost", "x"), write("out", "x y")])
    assert (edges(out), out.unexplained, out.generated) == ({"in.a>x"}, ("x", "y"), ())
    assert gaps(out) == {("unreported_source", "x"), ("unreported_source", "y")}
    assert written([write("out", "x")]).edges is None


def test_markers_pair_the_tables_of_multi_table_stages():
    reads = [read("a", "id", marker="1"), read("b", "id n", marker="2")]
    writes = [write("a2", "id n", marker="1"), write("b2", "id", marker="2")]
    first, second = of(Write, load({"r": reads, "w": writes}))
    assert (edges(first), first.unexplained, edges(second)) == ({"a.id>id"}, ("n",), {"b.id>id"})
    assert second.inputs == (("default", "b"),)


def test_schemas_give_types():
    orders = next(each for each in of(Dataset, load(STAGES)) if each.dataset.name == "orders")
    assert [(each.name, each.type) for each in orders.columns] == [
        ("id", "string"),
        ("total", "string"),
    ]


def test_the_platform_form_is_a_set():
    assert edges(written(PLATFORM)) == {"in.a>x", "in.b>x", "in.a>y", "in.b>y", "in.c>c"}
    assert all(load(list(each)) == load(PLATFORM) for each in permutations(PLATFORM))


@pytest.mark.parametrize(
    ("program", "name"),
    [
        ("nightly", ("default", "nightly")),
        ({"namespace": "n", "application": "app", "program": "Sum"}, ("n", "app.Sum")),
        ({"application": "app", "program": "DataPipelineWorkflow"}, ("default", "app")),
    ],
)
def test_a_wrapper_names_the_job(program, name):
    assert of(Job, load({"program": program, "operations": PLATFORM}))[0].job == name


def test_an_origin_that_does_not_output_the_field_is_a_gap():
    out = written([PLATFORM[2], linked("w", "r.a r.nope", destination="out")])
    assert (edges(out), out.unexplained) == ({"in.a>a"}, ("nope",))


def test_a_read_that_feeds_no_column_may_be_any_writes_input():
    idle = linked("idle", outputs="k", source="keys")
    assert ("default", "keys") in written([*PLATFORM, idle]).inputs
    for each in of(Write, load([*PLATFORM, idle, linked("w2", "r.a", destination="two")])):
        assert each.possible_inputs == (("default", "keys"),)


def test_a_long_chain_needs_no_recursion():
    chain = [linked(f"t{n + 1}", f"t{n}.a", "a") for n in range(2000)]
    ends = [linked("t0", outputs="a", source="in"), linked("w", "t2000.a", destination="out")]
    assert edges(written(chain + ends)) == {"in.a>a"}
