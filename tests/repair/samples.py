"""Seeded tables, and the findings as sets that are easy to compare."""

import numpy as np
import pandas as pd
from headwater.loaders.records import Name
from headwater.loaders.repair.model import DEFAULT_CONFIDENCE, Input
from headwater.loaders.repair.search import search


def name(text):
    return Name("default", text)


def find(tables, **options):
    """`options` holds, for the name of a table, the other arguments of its input."""
    inputs = [
        Input(name(each), pd.DataFrame(frame), **options.get(each, {}))
        for each, frame in tables.items()
    ]
    return search(inputs, lambda step: None)


def sure(proposals):
    return [each for each in proposals if each.confidence >= DEFAULT_CONFIDENCE]


def references(found):
    return {(k.dataset.name, k.columns, k.references.name) for k in sure(found.foreign_keys)}


def lineage(found):
    return {
        tuple(f"{end.dataset.name}.{end.column}" for end in (c.source, c.target)): c.method
        for c in sure(found.columns)
    }


def flows(found):
    return {(each.source.name, each.target.name) for each in sure(found.rows)}


def f1(found, expected):
    return 2 * len(found & expected) / (len(found) + len(expected))


def scrambled(tables, expected):
    """The tables and their foreign keys, under names that mean nothing."""
    rng = np.random.default_rng(5)

    def nonsense():
        return "".join(rng.choice(list("bcdfghjklmnpqrtvwxz"), 7))

    names = {table: nonsense() for table in tables}
    columns = {table: {c: nonsense() for c in frame} for table, frame in tables.items()}
    return {names[t]: frame.rename(columns=columns[t]) for t, frame in tables.items()}, {
        (names[child], tuple(columns[child][c] for c in parts), names[parent])
        for child, parts, parent in expected
    }


def _words(count, seed):
    rng = np.random.default_rng(seed)
    syllables = [a + b for a in "bcdfghjklmnprstvw" for b in ("a", "e", "i", "o", "u", "an", "er")]
    made = ("".join(rng.choice(syllables, rng.integers(2, 4))).title() for _ in range(count))
    return np.array(sorted(set(made)), object)


FIRST, LAST, CITIES = _words(200, 1), _words(1500, 2), _words(30, 3)


def people(rng, rows):
    return rng.choice(FIRST, rows) + " " + rng.choice(LAST, rows)


def days(offsets):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(offsets, unit="D")


KINDS = {
    "name": people,
    "city": lambda rng, rows: rng.choice(CITIES, rows),
    "status": lambda rng, rows: rng.choice(["new", "open", "done"], rows, p=[0.1, 0.2, 0.7]),
    "flag": lambda rng, rows: rng.random(rows) < 0.2,
    "rating": lambda rng, rows: rng.integers(1, 6, rows),
    "quantity": lambda rng, rows: rng.integers(1, 51, rows),
    "age": lambda rng, rows: rng.integers(18, 90, rows),
    "visits": lambda rng, rows: rng.geometric(0.05, rows),
    "shift": lambda rng, rows: np.arange(rows) % 3,
    "batch": lambda rng, rows: np.sort(rng.integers(1, 12, rows)),
    "price": lambda rng, rows: rng.integers(1, 200, rows) - 0.01,
    "amount": lambda rng, rows: rng.lognormal(3, 1, rows).round(2),
    "weight": lambda rng, rows: rng.normal(70, 10, rows),
    "seen": lambda rng, rows: days(rng.integers(0, 365, rows)),
    "day": lambda rng, rows: days(np.arange(rows)),
    "weekday": lambda rng, rows: pd.bdate_range("2024-01-01", periods=rows),
    "label": lambda rng, rows: [f"item-{n:04}" for n in range(rows)],
}


def unrelated(rng, rows, width, *, named=True):
    """A table with ids from 1, whose other columns draw on what all such tables draw on."""
    kinds = rng.choice(list(KINDS), width - 1, replace=width > len(KINDS))
    columns = {"id": np.arange(1, rows + 1)}
    for kind in kinds:
        columns[f"{kind}{len(columns)}" if kind in columns else kind] = KINDS[kind](rng, rows)
    frame = pd.DataFrame(columns)
    return frame if named else frame.set_axis([f"c{n}" for n in range(width)], axis=1)


def customers(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    kinds = ("name", "city", "status", "amount", "seen")
    return pd.DataFrame({"id": np.arange(1, rows + 1)} | {k: KINDS[k](rng, rows) for k in kinds})
