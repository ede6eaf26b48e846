"""The indexes lose nothing that comparing every pair would find."""

import random
from itertools import product

import pytest
from headwater.loaders.repair.values import metrics
from headwater.loaders.repair.values.mtree import MTree
from headwater.loaders.repair.values.nearest import Finder, allowed_edits
from repair.values.samples import typo

METRICS = [metrics.edits, metrics.levenshtein, metrics.mlcs, metrics.jaccard]


def texts(seed, count, longest):
    draw = random.Random(seed)
    return ["".join(draw.choices("abé😀", k=draw.randrange(longest))) for _ in range(count)]


def every_pair(source, text, metric):
    distances = [metric(text, each) for each in source]
    least = min(distances)
    return least, [n for n, each in enumerate(distances) if each == least]


@pytest.mark.parametrize("metric", METRICS)
def test_the_triangle_inequality_holds(metric):
    for a, b, c in product(texts(0, 16, 5), repeat=3):
        assert metric(a, c) <= metric(a, b) + metric(b, c) + 1e-12


@pytest.mark.parametrize("metric", METRICS)
def test_the_mtree_finds_the_nearest(metric):
    source = texts(1, 400, 9) + ["same"] * 40
    tree = MTree(source, metric)
    for text in [*texts(2, 25, 9), "same"]:
        assert tree.nearest(text) == every_pair(source, text, metric)


@pytest.mark.parametrize("way", ["auto", "scan", "ngrams", "mtree"])
def test_each_search_finds_the_fewest_edits(way):
    draw, source = random.Random(3), texts(4, 400, 26)
    queries = draw.sample(source, 200)
    for _ in range(5):
        queries = [typo(draw, q) if len(q) > 2 and draw.random() < 0.5 else q for q in queries]
    nearest = {n: every_pair(source, each, metrics.edits) for n, each in enumerate(queries)}
    expected = {n: each for n, each in nearest.items() if each[0] <= allowed_edits(len(queries[n]))}
    assert Finder(source).nearest(queries, way) == expected
