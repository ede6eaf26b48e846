"""Each property's tracing procedure: its answers, and its cost as in the paper's Figure 8."""

from collections import Counter

import pandas as pd
import pyarrow as pa
import pytest
from pipeline.sequences import (
    behind,
    clusters,
    counted,
    doubled,
    positive,
    ranked,
    run_of,
    step,
    sum_by_k,
    sum_without_k,
)

ROWS = pd.DataFrame({"k": ["a", None, "a", "b", None, "a"], "v": [1, 5, 2, -9, 6, 1]})
SAME = [[0, 5], [1], [2], [3], [4], [0, 5]]
BY_K = [[0, 2, 5], [1, 4], [3]]
HALVED = {"v": ("v", lambda v: v // 2)}


def halved(rows):
    return rows.assign(v=rows["v"] // 2)


def same_k(rows, whole):
    return whole.merge(rows[["k"]].drop_duplicates())


def pack(rows):
    return rows.groupby("k", dropna=False, sort=False)["v"].agg(list).reset_index()


def unpack(rows):
    return rows.explode("v")


# The property, a function, its declaration, and the lineage of each of its rows
FIGURE_8 = [
    ("dispatcher", doubled, {"dispatcher": True}, SAME),
    ("filter", positive, {"filter": True}, [[0, 5], [1], [2], [4], [0, 5]]),
    ("aggregator", clusters, {"aggregator": True}, [[3], [0, 2, 5], [1, 4]]),
    ("context_free_aggregator", sum_without_k, {"context_free_aggregator": True}, BY_K),
    ("key_preserving_aggregator", sum_by_k, {"key_preserving_aggregator": "k"}, BY_K),
    ("black_box", ranked, {"black_box": True}, [list(range(6))] * 6),
    ("forward_key_map", sum_by_k, {"forward_key_map": "k"}, BY_K),
    ("backward_key_map", lambda rows: rows[["v"]], {"backward_key_map": "v"}, SAME),
    ("backward_total_map", doubled, {"backward_total_map": HALVED}, SAME),
    ("procedure_with_input", sum_by_k, {"procedure": same_k}, BY_K),
    ("procedure_without_input", doubled, {"procedure": halved}, SAME),
    ("procedure_without_input", pack, {"aggregator": True, "inverse": unpack}, BY_K),
]
each_property = pytest.mark.parametrize(
    ("name", "function", "declared", "expected"), FIGURE_8, ids=[each[0] for each in FIGURE_8]
)


@each_property
def test_lineage_with_equal_rows_and_nulls(name, function, declared, expected):
    run = run_of(ROWS, step(function, **declared))
    assert [each["property"] for each in run.steps] == [name]
    assert behind(run) == expected
    assert run.trace("out").exact == (name != "black_box")


@each_property
def test_forward_tracing(name, function, declared, expected):
    run = run_of(ROWS, step(function, **declared), check=False)
    for row in range(len(ROWS)):
        fed = [n for n, rows in enumerate(expected) if row in rows]
        lineage = run.trace("in", key=row + 1, down=True)
        assert lineage["out"].index.tolist() == run["out"].index[fed].tolist()
        assert lineage.exact == (name != "black_box")


@each_property
def test_an_empty_input(name, function, declared, expected):
    run = run_of(ROWS.iloc[:0], step(function, **declared))
    assert run.trace("out")["in"].empty
    assert run.trace("in", down=True)["out"].empty


@pytest.mark.parametrize("nothing", [lambda rows: rows.iloc[:0], lambda rows: pd.DataFrame()])
@pytest.mark.parametrize("declared", [{"filter": True}, {"backward_key_map": "v"}])
def test_an_empty_output(nothing, declared):
    run = run_of(ROWS, step(nothing, **declared))
    assert run.trace("out")["in"].empty
    assert run.trace("in", down=True)["out"].empty


N = 9
DISTINCT = pd.DataFrame({"k": list("abc") * 3, "v": [1, 10, 20, 2, 11, 21, 3, 12, 22]})


def cost(function, declared, rows=None, frame=DISTINCT):
    """The calls and input accesses of one trace. The library's own count must agree."""
    function = counted(function)
    run = run_of(frame, step(function, **declared), check=False)
    function.sizes.clear()
    run.trace("out", **(rows or {"key": 1}))
    spent = run._hops.cost
    assert spent.calls == len(function.sizes)
    assert spent.input_rows >= sum(function.sizes)
    return spent.calls, spent.input_rows


@pytest.mark.parametrize("rows", [{"key": 1}, {"rows": None}], ids=["one row", "every row"])
@pytest.mark.parametrize(
    ("function", "declared", "expected"),
    [
        (doubled, {"dispatcher": True}, (N, N)),
        (sum_by_k, {"key_preserving_aggregator": "k"}, (N, N)),
        (ranked, {"black_box": True}, (0, 0)),
        (sum_by_k, {"forward_key_map": "k"}, (0, N)),
        (lambda rows: rows[["v"]], {"backward_key_map": "v"}, (0, N)),
        (sum_by_k, {"procedure": same_k}, (0, N)),
    ],
)
def test_linear_costs_hold_for_any_number_of_rows(function, declared, expected, rows):
    assert cost(function, declared, rows) == expected


def test_a_context_free_aggregator_is_quadratic_at_worst():
    apart = DISTINCT.assign(k=range(N))
    calls, accesses = cost(sum_without_k, {"context_free_aggregator": True}, frame=apart)
    # Each pair, each partition, and all the rows once.
    assert (calls, accesses) == (N * (N - 1) // 2 + N + 1, N * N + N)


def test_an_aggregator_is_exponential_at_worst():
    calls, accesses = cost(clusters, {"aggregator": True})
    assert N < calls <= 2**N
    assert accesses <= N * 2**N


@pytest.mark.parametrize(
    ("function", "declared"),
    [
        (positive, {"filter": True}),
        (doubled, {"backward_total_map": HALVED}),
        (doubled, {"procedure": halved}),
    ],
)
def test_group_one_needs_no_call_and_no_input(function, declared):
    function = counted(function)
    first = step(ranked, black_box=True, keeps="k")
    run = run_of(DISTINCT, first, step(function, **declared), check=False)
    assert run.trace("out", key=1)["in"].index.tolist() == [0, 3, 6]
    assert function.sizes == [N]
    assert run.kept_rows == 0
    assert run._hops.cost.input_rows == N  # the first step's index


def test_a_procedure_is_called_once_for_many_rows():
    procedure = counted(same_k)
    run = run_of(DISTINCT, step(sum_by_k, procedure=procedure), check=False)
    assert len(run.trace("out")["in"]) == N
    assert procedure.sizes == [3]


def test_a_second_trace_reuses_the_index_and_the_scan():
    run = run_of(DISTINCT, step(doubled, dispatcher=True, keeps="k"), check=False)
    run.trace("out", key=1)
    assert (run._hops.cost.calls, run._hops.cost.input_rows) == (3, N + 3)
    assert run.trace("out", key=4)["in"].index.tolist() == [3]
    assert (run._hops.cost.calls, run._hops.cost.input_rows) == (3, N + 3)


def test_mappings_narrow_the_search_of_an_aggregator():
    calls, _ = cost(sum_by_k, {"aggregator": True, "keeps": "k"})
    assert calls == 1


def test_mappings_narrow_a_black_box_which_stays_inexact():
    run = run_of(
        ROWS, step(lambda r: r.assign(v=r.groupby("k", dropna=False).cumcount()), keeps="k")
    )
    assert behind(run)[:2] == BY_K[:2]
    assert not run.trace("out", key=1).exact


def test_the_best_declared_property_is_used():
    declared = {"aggregator": True, "context_free_aggregator": True, "forward_key_map": "k"}
    assert cost(sum_by_k, declared) == (0, N)


def test_a_sources_key_makes_a_mapping_a_key_map_only_if_it_is_unique():
    def best(frame):
        run = run_of(frame, step(doubled, dispatcher=True, keeps="k"), key="k")
        return run.steps[0]["property"]

    assert best(DISTINCT.head(3)) == "backward_key_map"
    assert best(DISTINCT) == "dispatcher"
    nulls = pd.Series([None, float("nan"), 1], dtype=object)
    assert best(DISTINCT.head(3).assign(k=nulls)) == "dispatcher"


def test_a_spent_budget_gives_a_wider_answer_marked_inexact():
    function = counted(clusters)
    run = run_of(DISTINCT, step(function, aggregator=True), budget=5, check=False)
    lineage = run.trace("out", key=1)
    assert not lineage.exact
    assert set(lineage["in"].index) > {0, 3, 6}
    assert Counter(size < N for size in function.sizes)[True] == 5
    assert "wider" in repr(lineage)


def test_a_row_that_no_input_explains_is_not_said_to_have_no_lineage():
    run = run_of(ROWS, step(ranked, dispatcher=True), check=False)
    lineage = run.trace("out", key=2)
    assert (len(lineage["in"]), lineage.exact) == (len(ROWS), False)


def test_floats_that_differ_in_their_last_digits_are_different_rows():
    times = pd.DataFrame({"v": [1700000000.1231, 1700000000.1232]})
    assert behind(run_of(times, step(doubled, dispatcher=True))) == [[0], [1]]


KEYS = {
    "category": pd.Categorical(["x", None, "x", "y"], categories=["z", "y", "x"]),
    "bins": pd.cut([1, float("nan"), 1, 7], [0, 5, 10]),
    "Int64": pd.array([1, None, 1, 2], "Int64"),
    "boolean": pd.array([True, None, True, False], "boolean"),
    "string": pd.array(["x", None, "x", "y"], "string"),
    "arrow": pd.array([1, None, 1, 2], "int64[pyarrow]"),
    "float": [0.1, None, 0.1, 0.2],
    "datetime": pd.to_datetime(["2020-01-01", None, "2020-01-01", "2021-01-01"]),
    "zoned": pd.to_datetime(["2020-01-01", None, "2020-01-01", "2021-01-01"], utc=True),
    "period": pd.PeriodIndex(["2020-01", None, "2020-01", "2021-01"], freq="M"),
    "mixed": [1, None, 1, "1"],
}
CELLS = {
    "list": [[1, 2], None, [1, 2], []],
    "dict": [{"a": [1]}, None, {"a": [1]}, {"a": [2]}],
    "arrow list": pd.array([[1, 2], None, [1, 2], []], pd.ArrowDtype(pa.list_(pa.int64()))),
}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize("declared", ["forward_key_map", "key_preserving_aggregator"])
def test_keys_of_any_type(kind, declared):
    rows = pd.DataFrame({"k": KEYS[kind], "v": [1, 2, 3, 5]})
    assert sorted(behind(run_of(rows, step(sum_by_k, **{declared: "k"})))) == [[0, 2], [1], [3]]


@pytest.mark.parametrize("kind", KEYS | CELLS)
@pytest.mark.parametrize("declared", ["filter", "dispatcher"])
def test_cells_of_any_type(kind, declared):
    rows = pd.DataFrame({"k": (KEYS | CELLS)[kind], "v": 1})
    assert behind(run_of(rows, step(positive, **{declared: True}))) == [[0, 2], [1], [0, 2], [3]]


def test_a_named_index_is_data():
    summed = step(
        lambda rows: rows.groupby("k", dropna=False, sort=False).sum(), forward_key_map="k"
    )
    run = run_of(ROWS, summed, step(positive, filter=True), step(doubled, dispatcher=True))
    assert behind(run) == BY_K[:2]
    assert run.trace("out", where={"k": "a"})["in"].index.tolist() == BY_K[0]


def test_an_unnamed_index_is_not_data_and_may_repeat():
    run = run_of(ROWS.set_axis([7] * 6), step(sum_by_k, forward_key_map="k"))
    assert run.trace("out", key=2)["in"]["v"].tolist() == [5, 6]


def test_columns_may_be_numbers():
    rows = ROWS.set_axis([0, 1], axis=1)
    summed = step(lambda r: r.groupby(0, dropna=False, sort=False).sum(), forward_key_map=0)
    assert behind(run_of(rows, summed)) == BY_K


def test_ways_to_choose_rows():
    run = run_of(DISTINCT.assign(k=[1, 2, 3] * 3), step(sum_by_k, forward_key_map="k"))
    out = run["out"]
    nullable = pd.Series([None, True, False], dtype="boolean")
    for rows in out["k"] == 2, nullable, [False, True, False], out.iloc[[1]], out.iloc[1]:
        assert run.trace("out", rows)["in"].index.tolist() == [1, 4, 7]
