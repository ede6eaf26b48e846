"""Replies of CDAP's lineage routes."""

from cdap.samples import (
    ALL_FIELDS,
    DATASETS,
    FIELD,
    FIELD_NAMES,
    OPERATIONS,
    edges,
    gaps,
    load,
    of,
    ran,
    replied,
    written,
)
from headwater.loaders.records import Dataset, Job, Plan, Write

READ = replied("r", outputs="a b", source="in")


def copying(field):
    return [READ, replied("w", f"r.{field}", sink="out")]


def test_an_absent_origin_is_a_gap():
    out = written(OPERATIONS)
    assert (out.job.name, edges(out), out.unexplained) == ("app", {"in.a>x"}, ("y",))
    assert gaps(out) == {("unreported_source", "y"), ("partial_reply", None)}


def test_replies_on_two_fields_retire_nothing():
    one, two = (load({"incoming": [ran("app", copying(field))]}) for field in "ab")
    assert {(each.mode, each.partial) for each in of(Write, one + two)} == {("append", True)}
    assert of(Job, one)[0].part != of(Job, two)[0].part


def test_each_program_has_its_latest_operations():
    entries = [ran("app", copying("b"), 9), ran("app", copying("a"), 2), ran("z", copying("a"))]
    writes = of(Write, load({"incoming": entries}))
    assert {w.job.name: edges(w) for w in writes} == {"app": {"in.b>b"}, "z": {"in.a>a"}}


def test_both_directions_of_one_program_make_one_plan():
    records = load({way: [ran("app", copying("a"))] for way in ("incoming", "outgoing")})
    assert len(of(Plan, records)[0].operations) == 2
    changed = {"incoming": [ran("app", copying("a"))], "outgoing": [ran("app", copying("b"))]}
    assert edges(written(changed)) == {"in.a>a", "in.b>b"}


def test_all_fields_is_whole_only_for_its_own_dataset():
    mid, out = of(Write, load(ALL_FIELDS))
    assert (edges(mid), gaps(mid)) == ({"in.a>x"}, {("unreported_source", "y")})
    assert (edges(out), gaps(out)) == ({"mid.x>z"}, {("partial_reply", None)})
    assert mid.edges[0].subtype is None


def test_a_fields_summary_gives_lineage_between_datasets():
    writes = of(Write, load(FIELD, dataset="mid"))
    assert [(w.inputs[0].name, w.dataset.name, w.edges) for w in writes] == [
        ("in", "mid", None),
        ("mid", "out", None),
    ]


def test_field_names_give_columns():
    for value in (FIELD_NAMES, ["a"]):
        [dataset] = load(value, dataset="d")
        assert ([each.name for each in dataset.columns], dataset.coverage) == (["a"], "adds")


def test_lineage_between_datasets():
    records = load(DATASETS)
    [out] = of(Write, records)
    assert (out.inputs, out.edges) == ((("default", "in"),), None)
    assert out.possible_inputs == (("default", "tmp"),)
    assert [each.job.name for each in of(Job, records)] == ["A.Flow", "app"]
    assert gaps(of(Dataset, records)[-1]) == {("unknown_access", None)}
