"""The same events give the same graph, however they arrive, and undo takes them back."""

import os
import random

import pytest
from events import dataset, event, parent, time
from support import empty, public_graph, shared

SEEDS = range(int(os.environ.get("HEADWATER_TEST_SEEDS", "3")))
TABLES = [(scheme, name) for scheme in ("s3://b", "s3a://b") for name in ("t", "/t", "u", "v/d=1")]


def random_events(chance):
    def table(**more):
        namespace, name = chance.choice(TABLES)
        if chance.random() < 0.1:
            more["symlinks"] = {"identifiers": [{"namespace": "hive://h", "name": "db.t"}]}
        return dataset(
            name, *chance.sample("xyz", chance.randint(0, 3)), namespace=namespace, **more
        )

    def output():
        change = chance.choice([None, None, "OVERWRITE", "OVERWRITE", "TRUNCATE", "DROP"])
        lineage = chance.choice([None, {chance.choice("xy"): [f"{chance.choice('tuw')}.x"]}])
        return table(change=change, lineage=lineage)

    events = []
    for run in range(8):
        job, above = chance.choice("jk"), chance.choice([{}, {"parent": parent("j", 0)}])
        kind = chance.choice(["BATCH", "BATCH", "STREAMING"])
        for state in chance.choices(["START", "RUNNING", "COMPLETE", "COMPLETE", "FAIL"], k=2):
            inputs = [table() for _ in range(chance.randint(0, 2))]
            facets = {"jobType": {"processingType": kind}}
            minute = chance.randint(0, 9)
            events.append(
                event(
                    state,
                    minute,
                    job,
                    inputs,
                    [output()],
                    run=(job, run),
                    job_facets=facets,
                    **above,
                )
            )
    return [*events, *({"eventTime": time(n), "dataset": output()} for n in (2, 2))]


def in_batches(chance, items, most):
    items = chance.sample(items, len(items))
    while items:
        size = chance.randint(1, most)
        yield items[:size]
        items = items[size:]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_order_gives_one_graph_and_undo_leaves_no_trace(catalog, driver, seed):
    chance = random.Random(seed)
    events, extra = random_events(chance), random_events(chance)[:9]
    catalog.receive(events)
    expected = public_graph(driver)
    empty(driver)
    undone = []
    for batch in in_batches(chance, events + events[:4], 3):
        catalog.receive(batch)
        if extra and chance.random() < 0.5:
            undone.append(
                catalog.receive([extra.pop(), extra.pop()] if extra[1:] else [])["ingest"]
            )
    for ingest in filter(None, chance.sample(undone, len(undone))):
        catalog.undo(ingest)
    assert public_graph(driver) == expected
    for each in catalog.ingests():
        if not each["undone"]:
            catalog.undo(each["id"])
    left = "MATCH (n) WHERE NOT (n:Catalog OR n:_Ingest) RETURN labels(n), properties(n)"
    assert driver.execute_query(left).records == []


def test_a_read_is_bound_to_the_version_of_its_time_when_that_is_reported_late(catalog):
    def write(minute):
        return event("COMPLETE", minute, f"write {minute}", [], ["t"])

    def read_from():
        query = """MATCH (:Run)-[:READ]->(v)
                   OPTIONAL MATCH (v)<-[:WROTE]-()<-[:HAS_RUN]-(j) RETURN j.name AS j"""
        return [each["j"] for each in catalog.query(query)]

    catalog.receive([event("START", 5, "read", ["t"]), event("COMPLETE", 9, "read")])
    assert read_from() == [None]
    for minute, expected in ((7, None), (1, "write 1"), (4, "write 4"), (2, "write 4")):
        catalog.receive([write(minute)])
        assert read_from() == [expected]


def test_every_real_payload_gives_the_same_graph_shuffled_and_repeated(catalog, driver, tmp_path):
    from headwater.loaders.formats.event_files import head_of, holds_events, read_events
    from headwater.loaders.formats.tables.source import open_source

    folders = ("openlineage/events", "spark/openlineage", "spark/spline", "spline/generated")
    files = [each for name in folders for each in sorted(shared(f"data/{name}").rglob("*.*"))]
    # The diamond's 10,000 datasets take minutes to compare, and the triangle is of its kind.
    files = [each for each in files if not each.name.startswith(("requests", "diamond"))]
    files.append(shared("data/openlineage/facet-examples/example_full_event.json"))
    assert all(holds_events(head_of(each)) for each in files)
    result = catalog.ingest(*files)
    assert result["events"] > 400
    assert not [each for each in result["warnings"] if "has not arrived" in each]
    expected = public_graph(driver)
    empty(driver)
    messages = []
    for each in files:
        with open_source(each) as source:
            messages += read_events(source, None, None, None, None)
    for batch in in_batches(random.Random(1), messages + messages[::7], 150):
        catalog.receive(batch)
    assert public_graph(driver) == expected
