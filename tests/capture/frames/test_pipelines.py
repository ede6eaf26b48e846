"""Generated pipelines, against a model in which each cell carries the set of its sources.

The model runs the same pandas calls with no capture, on a frame that has three more columns: the
source rows of each row, and the source cells of its x and of its y.
"""

import os
import random

import pandas as pd
import pytest
from capture_support import Asked
from headwater.loaders.capture.frames import capturing

SEEDS = range(int(os.environ.get("HEADWATER_TEST_SEEDS", 25)))
DATA, MARKS = ["k", "x", "y"], ["rows", "xs", "ys"]
NONE = frozenset()

pytestmark = pytest.mark.filterwarnings("ignore")


def source(rng):
    size = rng.randint(3, 8)
    columns = {name: [rng.choice([None, 1, 2, 3]) for _ in range(size)] for name in DATA}
    return pd.DataFrame(columns, index=[rng.randrange(4) for _ in range(size)], dtype=float)


def marked(frame, name):
    rows = range(len(frame))
    return frame.assign(
        rows=[frozenset({(name, row)}) for row in rows],
        **{f"{c}s": [frozenset({(name, row, c)}) for row in rows] for c in "xy"},
    )


def union(values):
    return NONE.union(*(each for each in values if isinstance(each, frozenset)))


def each_row(*columns):
    return pd.array([union(each) for each in zip(*columns, strict=True)], dtype=object)


def either(mask, one, other):
    return each_row([a if m else b for m, a, b in zip(mask, one, other, strict=True)])


def merge(how):
    def step(a, b, model):
        both = a.merge(b, on="k", how=how, suffixes=("", "_b"))
        out = both[["k", "x", "y_b"]].rename(columns={"y_b": "y"})
        if model:
            out = out.assign(rows=each_row(both.rows, both.rows_b), xs=both["xs"], ys=both.ys_b)
        return out

    return step


def group(dropna):
    def step(a, b, model):
        marks = dict.fromkeys(MARKS if model else (), union)
        return a.groupby("k", as_index=False, dropna=dropna).agg({"x": "sum", "y": "max", **marks})

    return step


def add(a, b, model):
    out = a.assign(x=a.x + a.y)
    return out.assign(xs=each_row(a["xs"], a.ys)) if model else out


def overwrite(a, b, model):
    out, mask = a.copy(), a.k > 1
    out.loc[mask, "y"] = 0
    return out.assign(ys=either(mask, [NONE] * len(a), a.ys)) if model else out


def where(a, b, model):
    out = a.assign(x=a.x.where(a.k > 1, a.y))
    return out.assign(xs=either(a.k > 1, a["xs"], a.ys)) if model else out


def melt(a, b, model):
    out = a.melt("k", ["x", "y"], value_name="v").rename(columns={"v": "x"})[["k", "x"]]
    out = out.assign(y=1.0)
    if model:
        cells = each_row([*a["xs"], *a.ys])
        return out.assign(rows=each_row([*a.rows] * 2), xs=cells, ys=each_row([NONE] * len(out)))
    return out


def pivot(a, b, model):
    wide = a.assign(side=a.y.isna()).pivot_table("x", "k", "side", "sum")
    out = wide.reindex(columns=[False, True]).set_axis(["x", "y"], axis=1).reset_index()
    if model:
        parts = [a[a.k == key] for key in out.k]
        return out.assign(
            rows=each_row([union(each.rows) for each in parts]),
            xs=each_row([union(each["xs"][each.y.notna()]) for each in parts]),
            ys=each_row([union(each["xs"][each.y.isna()]) for each in parts]),
        )
    return out


def sort_in_place(a, b, model):
    out = a.copy()
    out.sort_values(["y", "k"], inplace=True, ignore_index=True)
    return out


STEPS = [
    *map(merge, ["inner", "left", "right", "outer"]),
    *map(group, [True, False]),
    *(add, overwrite, where, melt, pivot, sort_in_place),
    lambda a, b, _: a[a.x != 2],
    lambda a, b, _: a.query("k < 3 or y > 1"),
    lambda a, b, _: a.sort_values("x", ascending=False, kind="stable"),
    lambda a, b, _: a.sort_index(kind="stable"),
    lambda a, b, _: a.nsmallest(4, "x"),
    lambda a, b, _: a.sample(frac=0.8, random_state=1),
    lambda a, b, _: a.iloc[::-1].head(6),
    lambda a, b, _: a.drop(a.index[0]),
    lambda a, b, _: a.dropna(subset=["y"]),
    lambda a, b, _: a.drop_duplicates(["k", "x"], keep="last"),
    lambda a, b, _: a.groupby("k").tail(2),
    lambda a, b, _: a.set_index("x").reset_index(),
    lambda a, b, _: pd.concat([a, b]),
    lambda a, b, _: pd.concat([b, a], ignore_index=True),
]


def pipeline(seed, frames, model):
    rng = random.Random(seed)
    for _ in range(6):
        made = rng.choice(STEPS)(frames[-1], rng.choice(frames), model)
        if 0 < len(made) < 60:
            frames = [*frames, made]
    return frames[-1]


@pytest.mark.parametrize("seed", SEEDS)
def test_results_are_unchanged_and_lineage_is_the_models(seed):
    rng = random.Random(seed)
    sources = {"a": source(rng), "b": source(rng)}
    plain = pipeline(seed, list(sources.values()), False)
    model = pipeline(seed, [marked(each, name) for name, each in sources.items()], True)
    with capturing("test") as watch:
        for name, each in sources.items():
            watch.source(each, name)
        out = pipeline(seed, list(sources.values()), False)
        watch.output(out, "out")
    pd.testing.assert_frame_equal(out, plain, check_exact=True)
    asked = Asked(watch.finish())
    assert asked.capture.gaps == [] and len(model) == len(out)
    for row, (rows, xs, ys) in enumerate(model[MARKS].itertuples(index=False)):
        assert {(name, e) for name, its in asked.rows("out", row).items() for e in its} == rows
        assert asked.cells("out", row, "x") == union([xs])
        assert asked.cells("out", row, "y") == union([ys])
