"""Functions with several inputs or outputs, and graphs that branch."""

import pandas as pd
import pytest
from headwater.loaders.pipeline import Pipeline, transformation
from headwater.loaders.pipeline.checks import DeclarationError
from pipeline.sequences import behind, doubled, positive, step, sum_by_k

LEFT = pd.DataFrame({"id": [1, 2, 3, 4], "k": [10, 20, 10, 30]})
RIGHT = pd.DataFrame({"k": [10, 20, 40], "v": [5, 6, 7]})


def run_both(function, left, right, frames=(LEFT, RIGHT)):
    pipeline = Pipeline("job")
    function = step(step(function, input="left", **left), input="right", **right)
    tables = pipeline.source("left", frames[0]), pipeline.source("right", frames[1])
    pipeline.output("out", function(*tables))
    return pipeline.run(check=True)


def pairs(run):
    return sorted(zip(behind(run, "left"), behind(run, "right"), strict=True))


MATCHED = [([0], [0]), ([1], [1]), ([2], [0])]


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("inner", MATCHED),
        ("left", [*MATCHED, ([3], [])]),
        ("outer", [([], [2]), *MATCHED, ([3], [])]),  # which makes the ids floats
    ],
)
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ({"backward_key_map": "id"}, {"backward_key_map": "k", "keeps": "v"}),
        ({"backward_total_map": True}, {"backward_total_map": True}),
        ({"dispatcher": True}, {"dispatcher": True}),
        ({"dispatcher": True, "keeps": "k"}, {"dispatcher": True, "keeps": "v"}),
    ],
)
def test_joins(how, expected, left, right):
    run = run_both(lambda left, right: left.merge(right, on="k", how=how), left, right)
    assert pairs(run) == expected
    assert run.trace("out").exact


def test_only_a_mapping_finds_a_joined_row_that_adds_nothing_but_nulls():
    def join(left, right):
        return left.merge(right, on="k", how="left")

    frames, left = (LEFT, RIGHT.assign(v=[5, None, 7])), {"backward_key_map": "id"}
    by_key = run_both(join, left, {"backward_key_map": "k"}, frames)
    by_scan = run_both(join, left, {"dispatcher": True, "keeps": "v"}, frames)
    assert behind(by_key, "right") == [[0], [1], [0], []]
    assert behind(by_scan, "right") == [[0], [], [0], []]


def test_a_wrong_mapping_of_a_join_is_refused():
    with pytest.raises(DeclarationError, match=r"input left.*does not map to them"):
        run_both(
            lambda left, right: left.merge(right, on="k"),
            {"backward_key_map": {"id": "k"}},
            {"backward_key_map": "k"},
        )


def test_a_join_need_not_work_on_an_empty_frame():
    def join(left, right):
        assert len(left) and len(right)
        return left.merge(right, on="k")

    assert pairs(run_both(join, {"dispatcher": True}, {"dispatcher": True})) == MATCHED


def test_a_self_join():
    @transformation(input="staff", backward_key_map="id")
    @transformation(input="bosses", backward_key_map={"id": "boss"})
    def with_boss(staff, bosses):
        return staff.merge(bosses.set_axis(["boss", "above"], axis=1), on="boss")

    pipeline = Pipeline("job")
    people = pipeline.source("in", pd.DataFrame({"id": [1, 2, 3], "boss": [None, 1, 2]}))
    pipeline.output("out", with_boss(people, people))
    assert behind(pipeline.run(check=True)) == [[0, 1], [1, 2]]


@pytest.mark.parametrize("distinct", [False, True])
def test_a_union_traces_a_shared_row_to_both_inputs(distinct):
    def union(left, right):
        rows = pd.concat([left, right])
        return rows.drop_duplicates() if distinct else rows

    frames = pd.DataFrame({"k": [1, 2]}), pd.DataFrame({"k": [2, 3]})
    run = run_both(union, {"filter": True}, {"filter": True}, frames)
    assert pairs(run) == [([], [1]), ([0], []), *[([1], [0])] * (1 if distinct else 2)]


def test_a_union_of_frames_with_other_columns():
    frames = pd.DataFrame({"k": [1]}), pd.DataFrame({"k": [1], "v": [5]})
    run = run_both(
        lambda left, right: pd.concat([left, right]), {"filter": True}, {"filter": True}, frames
    )
    assert pairs(run) == [([], [0]), ([0], [])]


def test_a_union_of_a_list():
    pipeline = Pipeline("job")
    tables = [pipeline.source(name, RIGHT.iloc[[n]]) for n, name in enumerate("abc")]
    pipeline.output("out", step(pd.concat, filter=True)(tables, ignore_index=True))
    run = pipeline.run(check=True)
    assert [behind(run, name) for name in "abc"] == [[[0], [], []], [[], [1], []], [[], [], [2]]]


def difference(left, right):
    return left[~left["k"].isin(right["k"])]


def test_the_subtracted_side_of_a_difference_gives_no_rows():
    run = run_both(difference, {"filter": True}, {"indirect": "filter"})
    assert behind(run, "left") == [[3]]
    assert "right" not in run.trace("out")
    assert "out" not in run.trace("right", down=True)


def test_a_subtracted_side_is_suggested_as_indirect():
    [note] = run_both(difference, {"filter": True}, {}).check()
    assert "@transformation(input='right', indirect='filter')" in note


VALUES = pd.DataFrame({"k": ["a", "b", "a"], "v": [1, -2, 3]})


def test_several_outputs():
    @transformation(output=0, filter=True)
    @transformation(output=1, forward_key_map="k")
    def both(rows):
        return positive(rows), sum_by_k(rows)

    pipeline = Pipeline("job")
    kept, sums = both(pipeline.source("in", VALUES))
    pipeline.output("kept", kept)
    pipeline.output("sums", sums)
    run = pipeline.run(check=True)
    assert behind(run, dataset="kept") == [[0], [2]]
    assert behind(run, dataset="sums") == [[0, 2], [1]]
    fed = run.trace("in", key=2, down=True)
    assert (len(fed["kept"]), len(fed["sums"])) == (0, 1)


def test_a_diamond_unites_its_branches():
    @transformation(input="rows", backward_total_map=True)
    @transformation(input="sums", backward_key_map="k")
    def with_sums(rows, sums):
        return rows.merge(sums.rename(columns={"v": "sum"}), on="k")

    pipeline = Pipeline("job")
    rows = step(doubled, dispatcher=True)(pipeline.source("in", VALUES))
    sums = step(sum_by_k, forward_key_map="k")(rows)
    pipeline.output("out", with_sums(step(positive, filter=True)(rows), sums))
    run = pipeline.run(check=True)
    assert behind(run) == [[0, 2], [0, 2]]
    assert all(len(each["transformations"]) == 1 for each in run.steps)


def test_an_output_may_feed_further_steps():
    pipeline = Pipeline("job")
    kept = pipeline.output("kept", step(positive, filter=True)(pipeline.source("in", VALUES)))
    pipeline.output("out", step(sum_by_k, forward_key_map="k")(kept))
    run = pipeline.run(check=True)
    assert behind(run, "kept") == behind(run) == [[0, 2]]
    assert run.trace("kept", key=1, down=True)["out"]["v"].tolist() == [4]
