"""Every way of tracing agrees with brute force. HEADWATER_TEST_SEEDS=1000 tries more pipelines."""

import os

import pytest
from headwater.loaders.pipeline.properties import GROUPS
from pipeline.random_pipelines import random_pipeline

SEEDS = range(int(os.environ.get("HEADWATER_TEST_SEEDS", "16")))


def only(position, count):
    return [n == position for n in range(count)]


def reached(lineage, datasets):
    return {(name, n) for name in datasets if name in lineage for n in lineage[name].index}


@pytest.mark.parametrize("seed", SEEDS)
def test_traces_agree_with_the_definitions(seed):
    case = random_pipeline(seed)
    for run in case.pipeline.run(check=True), case.pipeline.run(check=False, normalize=False):
        for name, rows in case.expected.items():
            assert len(run[name]) == len(rows)
            for position, expected in enumerate(rows):
                lineage = run.trace(name, only(position, len(rows)))
                assert reached(lineage, case.sources) == expected
                assert lineage.exact or not case.exact
            assert reached(run.trace(name), case.sources) == set().union(*rows)
        for source, count in case.sources.items():
            for position in range(count):
                lineage = run.trace(source, only(position, count), down=True)
                assert reached(lineage, case.expected) == {
                    (name, n)
                    for name, rows in case.expected.items()
                    for n, behind in enumerate(rows)
                    if (source, position) in behind
                }


def test_the_pipelines_cover_every_property_and_are_combined():
    steps = [s for n in range(60) for s in random_pipeline(n).pipeline.run(check=False).steps]
    assert {step["property"] for step in steps} == set(GROUPS)
    assert sum(len(step["transformations"]) > 1 for step in steps) > 15
