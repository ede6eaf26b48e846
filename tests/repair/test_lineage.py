"""Which column and which row came from which."""

import json
import os

import numpy as np
import pandas as pd
import pytest
from headwater.loaders.repair import changes
from headwater.loaders.repair.model import Input
from headwater.loaders.repair.search import search
from repair.samples import (
    KINDS,
    customers,
    find,
    flows,
    lineage,
    name,
    people,
    references,
    sure,
    unrelated,
)


def some(frame, rows):
    return frame.sample(rows, random_state=1)


def assert_paired(found, target):
    """The target's index holds the positions of its rows' sources."""
    [rows] = sure(found.rows)
    assert list(rows.pairs[0]) == list(target.index[rows.pairs[1]])
    assert rows.matched + rows.unmatched + rows.ambiguous == len(target)
    json.dumps([rows.examples, [each.evidence for each in found.columns]], allow_nan=False)
    return rows


def test_paired_rows_settle_the_other_columns():
    source = customers()
    kept = some(source, 200)
    target = pd.DataFrame(
        {
            "a": kept.id.astype(str),
            "b": kept.name.str.upper() + ".",
            "c": kept.status,
            "d": (3 - 1.19 * kept.amount).round(2),
            "e": kept.seen.dt.strftime("%Y-%m-%d"),
            "f": KINDS["status"](np.random.default_rng(9), 200),
        }
    )
    found = find({"t": target, "s": source})
    assert lineage(found) == {
        ("s.id", "t.a"): "key",
        ("s.name", "t.b"): "edits",
        ("s.status", "t.c"): "copy",
        ("s.amount", "t.d"): "linear",
        ("s.seen", "t.e"): "copy",
    }
    assert assert_paired(found, target).matched == 200
    [line] = (each.evidence for each in found.columns if each.method == "linear")
    assert (line["a"], line["b"]) == pytest.approx((-1.19, 3), abs=1e-3)
    assert not references(found)


def test_new_ids_do_not_pair_rows():
    target = some(customers(), 200).assign(id=range(1, 201))
    found = find({"s": customers(), "t": target})
    assert assert_paired(found, target).matched == 200
    assert ("s.id", "t.id") not in lineage(found)


def test_several_columns_pair_rows_together():
    rng = np.random.default_rng(0)
    source = pd.DataFrame({column: rng.integers(0, 12, 1000) for column in "abcde"})
    source = source.drop_duplicates(ignore_index=True)
    source.loc[len(source)] = source.loc[0]
    target = pd.concat([source[:1], some(source[1:-1], 200), source[:1] + 50])
    found = find({"s": source, "t": target.set_axis(list("vwxyz"), axis=1)})
    rows = assert_paired(found, target)
    assert (rows.matched, rows.unmatched, rows.ambiguous) == (200, 1, 1)
    assert set(lineage(found)) == {
        (f"s.{a}", f"t.{b}") for a, b in zip("abcde", "vwxyz", strict=True)
    }


def test_a_key_that_is_a_subset():
    ids = np.random.default_rng(0).choice(10**6, 300, replace=False)
    assert lineage(find({"s": {"a": ids}, "t": {"b": ids[:50]}})) == {("s.a", "t.b"): "key"}


def test_a_foreign_key_that_is_a_multi_subset():
    rng = np.random.default_rng(0)
    source = pd.DataFrame({"customer_id": rng.integers(1, 601, 2000)})
    source = source.mask(rng.random((2000, 1)) < 0.1)
    found = find({"customers": customers(), "s": source, "t": some(source, 1200)})
    assert lineage(found) == {("s.customer_id", "t.customer_id"): "foreign_key"}
    assert references(found) == {(table, ("customer_id",), "customers") for table in "st"}


def test_a_join_has_two_sources():
    rng = np.random.default_rng(1)
    orders = pd.DataFrame({"order_id": range(900), "customer_id": rng.integers(1, 601, 900)})
    orders["total"] = KINDS["amount"](rng, 900)
    names = customers()[["id", "city"]].rename(columns={"id": "customer_id"})
    found = find({"customers": customers(), "orders": orders, "t": some(orders, 500).merge(names)})
    assert set(lineage(found)) == {("customers.city", "t.city")} | {
        (f"orders.{column}", f"t.{column}") for column in orders
    }
    assert references(found) == {(t, ("customer_id",), "customers") for t in ("orders", "t")}


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (600, {}, ("a", False)),
        (600, {"b": {"role": "source"}}, ("b", True)),
        (600, {"a": {"written": 2}, "b": {"written": 1}}, ("b", True)),
        (300, {}, ("b", True)),
        (300, {"a": {"written": 1}, "b": {"written": 2}}, ("b", False)),
        (300, {"a": {"role": "source"}, "b": {"role": "target"}}, ("a", True)),
    ],
)
def test_direction(rows, options, expected):
    found = find({"a": some(customers(), rows), "b": customers()}, **options)
    [each] = sure(found.rows)
    assert (each.source.name, each.direction.known) == expected
    assert bool(found.notes) != each.direction.known


def test_the_nearest_source_of_a_chain():
    middle = some(customers(), 300)
    tables = {"a": customers(), "b": middle, "c": some(middle, 100)}
    assert flows(find(tables)) == {("a", "b"), ("b", "c")}
    tables["b"] = middle.drop(columns="city")
    assert flows(find(tables)) == {("a", "b"), ("a", "c")}


def test_siblings_have_one_source():
    tables = {"a": customers(), "b": customers()[:400], "c": customers()[50:500]}
    assert flows(find(tables)) == {("a", "b"), ("a", "c")}


@pytest.mark.parametrize("rows", [10_000, 5_000, 2_000])
@pytest.mark.parametrize("kind", ["uniform", "normal", "discrete"])
def test_the_papers_numbers(kind, rows):
    rng = np.random.default_rng(rows)
    draws = {
        "uniform": rng.uniform(0, 100, rows),
        "normal": rng.normal(50, 10, rows),
        "discrete": rng.integers(0, 1000, rows),
    }
    source = pd.DataFrame({"x": draws[kind]})
    target = 10 * some(source, 1000).rename(columns={"x": "y"}) + 50
    found = find({"s": source, "t": target})
    [column] = found.columns
    assert (column.source.column, column.method) == ("x", "linear")
    assert (column.evidence["a"], column.evidence["b"]) == pytest.approx((10, 50), rel=1e-6)
    if kind != "discrete":
        assert assert_paired(found, target).matched == 1000


def test_the_true_source_among_decoys():
    rng = np.random.default_rng(0)
    tables = {f"s{n}": {"x": rng.normal(0, 1, 2000)} for n in range(51)}
    found = find(tables | {"t": {"y": tables["s37"]["x"][:500] * 10 + 50}})
    assert lineage(found) == {("s37.x", "t.y"): "linear"}


def edited(rng, text):
    at = rng.integers(1, len(text) - 1)
    first, last = text.split()
    typos = [text[:at] + "x" + text[at + 1 :], text[:at] + text[at + 1 :]]
    return rng.choice([*typos, f"{first[0]}. {last}", f"{first}-{last}.", text])


def test_edited_names():
    rng = np.random.default_rng(0)
    source = pd.DataFrame({"a": pd.unique(people(rng, 11_000))[:10_000]})
    target = some(source, 1000).map(lambda text: edited(rng, text))
    [rows] = sure(find({"s": source, "t": target.rename(columns={"a": "b"})}).rows)
    right = rows.pairs[0] == target.index[rows.pairs[1]]
    initials = source.a.str.replace(r"(?<=^.)\w+", ".", regex=True).value_counts()
    one_answer = (target.a.map(initials).fillna(1) == 1).to_numpy()
    assert right.mean() >= 0.98
    assert (right & one_answer[rows.pairs[1]]).sum() / one_answer.sum() >= 0.95


def test_unrelated_tables():
    for seed in range(int(os.environ.get("HEADWATER_TEST_SEEDS", "20"))):
        rng = np.random.default_rng(seed)
        sizes = rng.choice([5, 12, 50, 100, 100, 200, 365, rng.integers(20, 400)], 3)
        tables = {f"t{n}": unrelated(rng, r, 5, named=seed % 2) for n, r in enumerate(sizes)}
        found = find(tables)
        assert (references(found), lineage(found), flows(found)) == (set(), {}, set()), seed


def test_many_tables_are_pruned(monkeypatch):
    rng, calls, steps = np.random.default_rng(0), [], []
    tables = [unrelated(rng, 150 + n, 20) for n in range(12)]
    tables.append(some(tables[3], 60))
    for matcher in ("match_numbers", "match_texts"):
        monkeypatch.setattr(changes, matcher, lambda *columns, **options: calls.append(1))
    found = search([Input(name(f"t{n}"), t) for n, t in enumerate(tables)], steps.append)
    assert flows(found) == {("t3", "t12")}
    assert len(calls) < 0.02 * (13 * 20) ** 2
    assert len(steps) > len(tables)


@pytest.mark.filterwarnings("error")
def test_awkward_tables():
    def awkward(seed):
        rng = np.random.default_rng(seed)
        odd = [1, "x", 2.5, None, pd.NaT, b"\xff", "\ud800", pd.Timestamp("2024-01-01", tz="UTC")]
        columns = {
            "constant": ["same"] * 40,
            "nulls": [None] * 40,
            "words": rng.choice(["NULL", "NA", ""], 40),
            "infinite": rng.choice([np.nan, np.inf, -np.inf], 40),
            "huge": rng.uniform(-1, 1, 40) * 1.7e308,
            "mixed": pd.Series([odd[n] for n in rng.integers(0, 8, 40)], dtype=object),
            "nested": [[{"a": [1]}, [2], {3}, np.ones(2), None][n] for n in rng.integers(0, 5, 40)],
            "nullable": pd.array(rng.choice([1, 2, None], 40), dtype="Int64"),
            "category": pd.Categorical(rng.choice(["a", "b", None], 40)),
            "span": pd.to_timedelta(rng.integers(0, 9, 40), unit="h"),
            7: rng.random(40).astype("float32"),
        }
        return pd.DataFrame(columns)

    tables = {"a": awkward(1), "b": awkward(2), "none": awkward(3)[:0], "bare": {}}
    tables |= {"one": awkward(4)[:1], "twice": awkward(5)[["mixed", "mixed"]]}
    found = find(tables)
    assert (references(found), lineage(found), flows(found)) == (set(), {}, set())
    assert flows(find({"a": awkward(1), "b": awkward(1)[:30]})) == {("a", "b")}
    assert not find({}).keys


def test_a_target_with_nothing_to_compare():
    tables = {"s": customers()[["id", "name"]], "t": some(customers()[["id"]], 200)}
    assert not lineage(find(tables))
    assert lineage(find(tables, s={"role": "source"})) == {("s.id", "t.id"): "key"}


def test_a_sum_is_not_a_copy():
    rng = np.random.default_rng(0)
    source = pd.DataFrame({"who": rng.choice(people(rng, 600), 2000), "paid": rng.random(2000)})
    found = find({"s": source, "t": source.groupby("who", as_index=False).sum()})
    assert ("s.paid", "t.paid") not in lineage(found)
