"""Combine, Normalize and BestCombo."""

import runpy
from pathlib import Path

import pandas as pd
import pytest
from headwater.loaders.pipeline.declarations import properties_of
from headwater.loaders.pipeline.normalize import Step, combine, normalize
from pipeline.sequences import (
    behind,
    doubled,
    positive,
    ranked,
    run_of,
    step,
    sum_by_k,
    sum_without_k,
)

EXAMPLE = Path(__file__).parents[2] / "examples" / "sales_jump.py"
KINDS = {
    "filter": {"filter": True},
    "sort": {"filter": True, "complete": True},
    "distinct": {"filter": True, "forward_key_map": ["k", "v"]},
    "total": {"backward_total_map": True},
    "dispatcher": {"dispatcher": True},
    "keeps k": {"dispatcher": True, "keeps": "k"},
    "every k": {"dispatcher": True, "keeps": "k", "complete": True},
    "one each": {"dispatcher": True, "aggregator": True},
    "from k": {"backward_key_map": "k"},
    "to k": {"forward_key_map": "k"},
    "to v": {"forward_key_map": "v"},
    "preserves k": {"key_preserving_aggregator": "k"},
    "context-free": {"context_free_aggregator": True},
    "aggregator": {"aggregator": True},
    "box": {"black_box": True},
    "box in k": {"keeps": "k"},
    "procedure": {"procedure": lambda rows: rows},
    "reader": {"procedure": lambda rows, whole: rows},
}


@pytest.mark.parametrize(
    ("first", "second", "combined"),
    [
        ("filter", "filter", "filter"),
        ("filter", "total", "backward_total_map"),
        ("total", "total", "backward_total_map"),
        ("dispatcher", "filter", "dispatcher"),
        ("dispatcher", "dispatcher", "dispatcher"),
        ("from k", "filter", "backward_key_map"),
        ("from k", "keeps k", "backward_key_map"),
        ("from k", "to k", "backward_key_map"),
        ("from k", "dispatcher", "dispatcher"),
        ("filter", "from k", "dispatcher"),
        ("every k", "to k", "forward_key_map"),
        ("sort", "to k", "forward_key_map"),
        ("to k", "to k", "forward_key_map"),
        ("keeps k", "to k", "black_box"),
        ("filter", "to k", "black_box"),
        ("to k", "filter", "black_box"),
        ("to k", "to v", "black_box"),
        ("preserves k", "to k", "key_preserving_aggregator"),
        ("preserves k", "distinct", "black_box"),
        ("one each", "preserves k", "key_preserving_aggregator"),
        ("one each", "context-free", "context_free_aggregator"),
        ("context-free", "distinct", "black_box"),
        ("one each", "aggregator", "black_box"),
        ("aggregator", "aggregator", "black_box"),
        ("dispatcher", "context-free", "black_box"),
        ("reader", "filter", "procedure_with_input"),
        ("filter", "procedure", "procedure_without_input"),
        ("procedure", "procedure", "procedure_without_input"),
        ("reader", "procedure", "procedure_with_input"),
        ("procedure", "reader", "black_box"),
        ("filter", "reader", "black_box"),
        ("box", "filter", "black_box"),
    ],
)
def test_combine(first, second, combined):
    assert combine(properties_of(KINDS[first]), properties_of(KINDS[second])).best == combined


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        # The two pairs are as good as each other, and either rules the other out.
        ("filter, sort, procedure, total", ["filter sort procedure", "total"]),
        ("procedure, filter, total", ["procedure filter", "total"]),
        # The later pair removes a step of a worse group.
        ("filter, one each, context-free", ["filter", "one each context-free"]),
        ("filter, box, to k, aggregator, box", ["filter", "box to k aggregator box"]),
        ("box, filter, reader, to k", ["box filter", "reader", "to k"]),
        ("box in k, dispatcher", ["box in k", "dispatcher"]),
        ("aggregator, aggregator", ["aggregator", "aggregator"]),
    ],
)
def test_normalize(kinds, expected):
    steps = [Step((name,), properties_of(KINDS[name])) for name in kinds.split(", ")]
    assert [" ".join(each.parts) for each in normalize(steps)] == expected


@pytest.fixture(scope="module")
def sales_jump():
    return runpy.run_path(str(EXAMPLE))["pipeline"]


def test_example_4_1(sales_jump):
    assert [(s["property"], s["transformations"]) for s in sales_jump.run().steps[-2:]] == [
        ("forward_key_map", ["quarterly_sales", "add_average"]),
        ("backward_key_map", ["keep_jumps", "select_columns"]),
    ]


@pytest.mark.parametrize("normalized", [True, False])
def test_the_papers_trace(sales_jump, normalized):
    run = sales_jump.run(normalize=normalized)
    assert run["sales_jump"].to_numpy().tolist() == [["Sony VAIO", 11250, 39600]]
    lineage = run.trace("sales_jump", key=1)
    assert lineage["orders"]["order_id"].tolist() == ["0101", "0379", "1028", "1250"]
    assert lineage["products"][["prod_id", "price"]].to_numpy().tolist() == [
        ["222", 2250],
        ["222", 1980],
    ]
    assert lineage.exact


ROWS = pd.DataFrame({"k": ["a", "a", "b", "c", "c"], "v": [1, -1, 2, 3, -4]})
FILTER, SUM = step(positive, filter=True), step(sum_by_k, forward_key_map="k")
TOTAL = step(doubled, backward_total_map={"v": ("v", lambda v: v // 2)})


@pytest.mark.parametrize(
    ("steps", "kept", "stepwise"),
    [
        ([FILTER, TOTAL, FILTER], 0, 6),
        ([SUM, FILTER, TOTAL], 0, 4),
        ([FILTER, SUM], 3, 3),
        ([step(ranked, black_box=True), FILTER, SUM], 0, 10),
    ],
)
def test_only_the_inputs_that_tracing_reads_are_kept(steps, kept, stepwise):
    runs = run_of(ROWS, *steps), run_of(ROWS, *steps, normalize=False)
    assert [run.kept_rows for run in runs] == [kept, stepwise]
    assert behind(runs[0]) == behind(runs[1])


def test_a_key_that_is_unique_only_after_a_filter_does_not_widen_the_answer():
    run = run_of(ROWS, FILTER, step(lambda rows: rows[["k"]], backward_key_map="k"))
    assert behind(run) == [[0], [2], [3]]


def test_a_black_box_that_mappings_narrow_does_not_absorb_what_follows():
    within = step(lambda rows: rows.assign(v=rows.groupby("k")["v"].rank()), keeps="k")
    run = run_of(ROWS, within, step(lambda rows: rows[["v"]], dispatcher=True))
    assert behind(run)[0] == [0, 1, 3, 4]


def test_a_distinct_does_not_merge_an_aggregators_partitions():
    rows = pd.DataFrame({"k": ["a", "b", "a"], "v": [1, 1, 5]})
    distinct = step(lambda rows: rows.drop_duplicates(), filter=True, forward_key_map="v")
    run = run_of(rows, step(sum_without_k, context_free_aggregator=True), distinct)
    assert behind(run) == [[0, 2], [1]]


def test_a_long_sequence_becomes_one_step():
    added = step(lambda r: r.assign(v=r["v"] + 1), backward_total_map={"v": ("v", lambda v: v - 1)})
    run = run_of(ROWS, *[added, FILTER] * 100, check=False)
    assert len(run.steps) == 1
    assert behind(run) == [[0], [2], [3]]
