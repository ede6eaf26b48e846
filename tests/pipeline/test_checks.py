"""Wrong declarations are refused with a small counterexample, and right ones never are."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.pipeline import Pipeline, transformation
from headwater.loaders.pipeline.checks import DeclarationError
from pipeline.sequences import (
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


def rows_of(count):
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "id": range(count),
            "k": random.choice(np.array(["a", "b", "c", None]), count),
            "v": random.integers(-3, 9, count),
            "x": random.normal(size=count),
        }
    )


ROWS = rows_of(20)
WRONG = {
    "changes values": (doubled, {"filter": True}),
    "drops a column": (lambda r: r[["id"]], {"filter": True}),
    "above the mean": (lambda r: r[r["v"] > r["v"].mean()], {"filter": True}),
    "first three": (lambda r: r.head(3), {"filter": True}),
    "first of each": (lambda r: r.drop_duplicates("k"), {"filter": True}),
    "ranks": (ranked, {"dispatcher": True}),
    "running sum": (lambda r: r.assign(v=r["v"].cumsum()), {"backward_key_map": "id"}),
    "fills forward": (lambda r: r.ffill(), {"backward_key_map": "id"}),
    "no input key": (doubled, {"backward_key_map": "k"}),
    "no key of a filter": (positive, {"filter": True, "backward_key_map": "k"}),
    "no output key": (doubled, {"forward_key_map": "k"}),
    "drops null keys": (lambda r: r.groupby("k")[["v"]].sum(), {"forward_key_map": "k"}),
    "shares of all": (lambda r: sum_by_k(r).assign(n=len(r)), {"forward_key_map": "k"}),
    "not total": (doubled, {"backward_total_map": True}),
    "not kept": (doubled, {"dispatcher": True, "keeps": "v"}),
    "not complete": (positive, {"filter": True, "complete": True}),
    "key moves": (clusters, {"key_preserving_aggregator": "min"}),
    "needs context": (clusters, {"context_free_aggregator": True}),
    "no partition": (ranked, {"aggregator": True}),
    "wrong procedure": (doubled, {"procedure": lambda r: r}),
    "too few rows": (sum_by_k, {"procedure": lambda r, whole: whole.head(1)}),
}


SIZES = [
    *((name, 1200) for name in WRONG),  # more than is probed
    *(("above the mean", 20), ("needs context", 20), ("no partition", 20)),  # every row is probed
    *(("running sum", 50_000), ("drops null keys", 50_000)),  # the most that is shrunk
]


@pytest.mark.parametrize(("name", "count"), SIZES)
def test_a_wrong_declaration_is_refused_with_few_rows(name, count):
    function, declared = WRONG[name]
    with pytest.raises(DeclarationError, match="is declared") as refusal:
        run_of(rows_of(count), step(function, **declared))
    given = re.search(r"Given:\n(.*?)\nit returns", str(refusal.value), re.DOTALL)[1]
    assert len(given.splitlines()) <= 1 + 5, refusal.value


def pivot(rows):
    return rows.fillna({"k": "-"}).pivot_table("x", "k", "v", aggfunc="sum", fill_value=0)


def spread(rows):
    return rows.groupby("k", dropna=False)["x"].agg(["mean", "std", "first", "size", list])


RIGHT = {
    "filter": (positive, {"filter": True, "dispatcher": True}),
    "sort": (lambda r: r.sort_values("x", ignore_index=True), {"filter": True, "complete": True}),
    "distinct": (lambda r: r.drop_duplicates(), {"filter": True, "forward_key_map": "id"}),
    "no nulls": (lambda r: r.dropna(), {"filter": True}),
    "to category": (lambda r: r.astype({"k": "category", "v": float}), {"filter": True}),
    "to index": (lambda r: r.set_index("id"), {"filter": True}),
    "floats": (lambda r: r.assign(y=np.exp(r["x"]) / 3), {"backward_total_map": True}),
    "rename": (lambda r: r.rename(columns={"v": "w"}), {"backward_total_map": {"v": "w"}}),
    "both keys": (doubled, {"backward_key_map": "id", "forward_key_map": "id"}),
    "melt": (lambda r: r.melt("id", ["v", "x"]), {"backward_key_map": "id"}),
    "explode": (lambda r: r.assign(v=r["v"].map(range)).explode("v"), {"dispatcher": True}),
    "dummies": (lambda r: pd.get_dummies(r, columns=["k"]), {"keeps": "id"}),
    "pivot": (pivot, {"forward_key_map": {"k": ("k", lambda k: k.fillna("-"))}}),
    "statistics": (spread, {"forward_key_map": "k"}),
    "preserved": (spread, {"key_preserving_aggregator": "k"}),
    "context-free": (sum_without_k, {"context_free_aggregator": True}),
    "one total": (lambda r: r[["x"]].sum().to_frame().T, {"context_free_aggregator": True}),
    "clusters": (clusters, {"aggregator": True}),
    "row by row": (doubled, {"aggregator": True}),
    "within groups": (lambda r: r.assign(x=r.groupby("k")["x"].cumsum()), {"keeps": "k"}),
}


@pytest.mark.parametrize("count", [1, 20, 2000])
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_declaration_is_accepted(name, count):
    function, declared = RIGHT[name]
    rows = rows_of(count)
    rows = pd.concat([rows, rows.head(2)], ignore_index=True)
    assert run_of(rows, step(function, **declared), check=False).check() == []


def test_declarations_are_checked_once_before_the_first_trace():
    with pytest.raises(DeclarationError):
        run_of(ROWS, step(doubled, filter=True), check=None).trace("out")
    function = counted(positive)
    run = run_of(ROWS, step(function, filter=True), check=None)
    assert function.sizes == [len(ROWS)]
    run.trace("out")
    calls = len(function.sizes)
    run.trace("out")
    assert len(function.sizes) == calls > 1


def test_a_function_that_is_not_deterministic():
    counter = itertools.count()

    def stamp(rows):
        return rows.assign(at=next(counter))

    with pytest.raises(DeclarationError, match=r"not deterministic.*values of at.*black_box=True"):
        run_of(ROWS, step(stamp, backward_total_map=True))
    [note] = run_of(ROWS, step(stamp, black_box=True)).check()
    assert "not deterministic" in note


def test_the_order_of_rows_may_vary():
    seeds = itertools.count()
    shuffle = step(lambda rows: rows.sample(frac=1, random_state=next(seeds)), filter=True)
    assert run_of(ROWS, shuffle).check() == []


@pytest.mark.parametrize("check", [True, None])
@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.insert(0, "new", 1),
        lambda rows: rows.iloc.__setitem__((0, 2), 99),
        lambda rows: rows.pop("x"),
    ],
)
def test_a_changed_input_is_reported_and_the_users_frame_is_unharmed(change, check):
    def careless(rows):
        change(rows)
        return rows

    mine = ROWS.copy()
    with pytest.raises(DeclarationError, match="changes its input `rows`"):
        run_of(mine, step(careless, dispatcher=True), check=check).trace("out")
    pd.testing.assert_frame_equal(mine, ROWS)


@pytest.mark.parametrize(
    ("function", "suggested"),
    [
        (positive, "(filter=True)"),
        (lambda rows: rows.assign(w=1), "(backward_total_map=True)"),
        (doubled, "(backward_key_map='id', keeps=['k', 'x'])"),
        (sum_by_k, "(forward_key_map='k')"),
        (lambda rows: doubled(rows)[["v"]], "(dispatcher=True)"),
        (sum_without_k, "(context_free_aggregator=True)"),
        (clusters, "(aggregator=True)"),
        (ranked, "No property appears to hold"),
    ],
)
def test_suggestions_for_an_undeclared_function(function, suggested):
    [note] = run_of(ROWS, function, check=False).check()
    assert suggested in note


def source():
    return Pipeline("job").source("in", ROWS)


def a_run():
    return run_of(ROWS, step(positive, filter=True), check=False)


@pytest.mark.parametrize(
    ("misuse", "cure"),
    [
        (lambda: step(positive, filtre=True), "filter"),
        (lambda: transformation("filter"), "filter=True"),
        (lambda: step(positive, forward_key_map=True), "names of columns"),
        (lambda: step(positive, forward={"a": len}), "as a pair"),
        (lambda: step(positive, inverse=positive), "aggregator=True"),
        (lambda: step(positive, procedure=lambda: 1), "function of"),
        (lambda: step(positive, filter=True, black_box=True), "cannot be both"),
        (lambda: step(positive, output="kept"), "from 0"),
        (lambda: step(step(positive, filter=True), complete=True), "to one @transformation"),
        (lambda: step(positive, input="row")(source()), "rows"),
        (lambda: step(pd.merge)(source(), source()), "different pipelines"),
        (lambda: source().groupby("k"), ".pipe()"),
        (lambda: source()["k"], ".pipe()"),
        (lambda: source().__setitem__("k", 1), ".pipe()"),
        (lambda: list(source().pipe(positive)), "output=N"),
        (lambda: Pipeline("job").run(), "pipeline.output("),
        (lambda: Pipeline("job").output("out", ROWS), "must be what a @transformation"),
        (lambda: Pipeline("job").source("in", ROWS, key="idd"), "id"),
        (lambda: run_of(ROWS, lambda rows: rows["v"]), ".to_frame()"),
        (lambda: run_of(ROWS, lambda rows: None), "return missing"),
        (lambda: run_of(ROWS, lambda rows: rows[["v", "v"]]), "Rename one"),
        (lambda: run_of(ROWS, lambda rows: rows["w"]), "raised KeyError at test_checks.py"),
        (lambda: run_of(ROWS, step(doubled, backward_key_map="idd")), "no column"),
        (lambda: run_of(ROWS, step(doubled, forward={"v": ("v", int)})), "whole columns"),
        (lambda: run_of(ROWS, step(doubled, procedure=len)), "must return a DataFrame"),
        (lambda: run_of(ROWS, step(lambda r: r.iloc[[5]], filter=True)), "any subset"),
        (lambda: a_run().trace("ot"), "out"),
        (lambda: a_run().trace("out", key=99), "position from 1"),
        (lambda: a_run().trace("out", [1, 2]), "mask of"),
        (lambda: a_run().trace("in", (ROWS["v"] > 0)[::-1]), "run[dataset]"),
        (lambda: a_run().trace("out", where="v > 0"), '{"column": value}'),
        (lambda: a_run().trace("out", where={"id": "1"}), "Types must match"),
        (lambda: a_run().trace("out", key=1, where={"id": 1}), "in one way"),
    ],
)
def test_misuse_names_the_cure(misuse, cure):
    with pytest.raises(InputError, match=re.escape(cure)):
        misuse()


RARE = pd.DataFrame({"id": range(5000), "c": [*range(4000), 1, *range(4001, 5000)], "v": 1})


@pytest.mark.parametrize(
    ("function", "declared"),
    [
        (lambda f: f.drop_duplicates("c"), {"filter": True}),
        (lambda f: f[f.duplicated("c", keep=False)], {"filter": True}),
        (lambda f: f.assign(n=f.groupby("c")["v"].transform("sum")), {"backward_total_map": True}),
        (lambda f: f.assign(n=f.groupby("c")["v"].transform("sum")), {"keeps": "id"}),
    ],
)
def test_one_pair_of_rows_among_thousands_refutes_a_claim(function, declared):
    pipeline = Pipeline("job")
    pipeline.output("out", transformation(function, **declared)(pipeline.source("raw", RARE)))
    with pytest.raises(InputError, match="depends on which other rows") as refusal:
        pipeline.run(check=True)
    assert "key_preserving" not in str(refusal.value)
    assert str(refusal.value).count("\n") < 20


def test_a_top_twenty_is_neither_suggested_nor_traced_as_an_aggregator():
    def top(frame):
        return frame.nlargest(20, "id")

    def run(function):
        pipeline = Pipeline("job")
        pipeline.output("out", pipeline.source("raw", RARE.head(30), key=None).pipe(function))
        return pipeline.run()

    assert "aggregator" not in run(top).check()[0]
    lineage = run(transformation(top, context_free_aggregator=True)).trace("out", key=1)
    assert (len(lineage["raw"]), lineage.exact) == (30, False)


@pytest.mark.parametrize(
    ("function", "declared", "expected"),
    [
        (
            lambda f: f.groupby("c")[["v"]].sum(),
            {"forward_key_map": "c", "complete": False},
            [1, 3],
        ),
        (lambda f: pd.get_dummies(f, columns=["c"]), {"backward_key_map": "id"}, [1]),
    ],
)
def test_dropped_groups_and_columns_that_vary_can_be_declared(function, declared, expected):
    frame = pd.DataFrame({"id": [1, 2, 3, 4], "c": ["a", None, "a", "b"], "v": 1})
    pipeline = Pipeline("job")
    pipeline.output("out", transformation(function, **declared)(pipeline.source("raw", frame)))
    lineage = pipeline.run().trace("out", key=1)
    assert (lineage["raw"]["id"].tolist(), lineage.exact) == (expected, True)


@pytest.mark.parametrize(
    ("function", "declared", "message"),
    [
        (lambda f, _: f.groupby("c").agg({"v": ["sum", "max"]}), {}, "several levels"),
        (lambda f, _: f.rename(columns={"v": "w"}), {"backward_total_map": True}, "its new name"),
        (lambda f, other: f.merge(other), {"input": "other", "indirect": "filter"}, "'name' is in"),
    ],
)
def test_common_slips_name_their_cure(function, declared, message):
    pipeline = Pipeline("job")
    other = pipeline.source("other", pd.DataFrame({"c": [1], "name": ["x"]}))
    pipeline.output(
        "out", transformation(function, **declared)(pipeline.source("raw", RARE.head()), other)
    )
    with pytest.raises(InputError, match=message):
        pipeline.run(check=True)
