"""Random sequences of ingests, loads, aliases and undos, against the model, now and at any time."""

import os
import random
from datetime import UTC, datetime, timedelta

import pytest
from headwater.catalog import InputError
from store.model import FOREVER, Alias, Batch, Model, Revision, Row, Write
from support import copy_job, csv, declare, edges, empty, public_graph

NAMES, COLUMNS, KEYS = "abcd", "xy", "123"
STEPS = 22


def moment(at):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=at)


def random_writes(rng):
    writes = []
    for job in rng.sample(["j1", "j2", "j3"], rng.choice([0, 1, 1, 2, 2])):
        source = rng.choice([*NAMES, *NAMES, None])
        pairs = tuple(
            (rng.choice(COLUMNS), each) for each in sorted(rng.sample(COLUMNS, rng.randint(1, 2)))
        )
        columns = pairs if source and rng.random() < 0.7 else None
        mode = rng.choice([None, None, "overwrite", "append"])
        writes.append(Write(job, rng.choice(NAMES), mode, source, columns))
    return tuple(writes)


def ingest(catalog, revision):
    jobs = []
    for write in revision.writes:
        mode = {"mode": write.mode} if write.mode else {}
        if write.columns is None:
            reads = [write.source] if write.source else []
            jobs.append(
                {"name": write.job, "reads": reads, "writes": [{"name": write.target, **mode}]}
            )
        else:
            pairs = {target: [source] for source, target in write.columns}
            jobs.append(copy_job(write.job, write.source, write.target, pairs, **mode))
    return declare(catalog, *jobs, file=f"{revision.source}.yaml", at=moment(revision.at))


class Actor:
    """Does one random thing to both the catalog and the model."""

    def __init__(self, catalog, seed):
        self.catalog, self.model, self.rng = catalog, Model(), random.Random(seed)
        # Sources arrive in any order of time, and loads in order. No two share a time.
        self.source_times = self.rng.sample(range(0, 2 * STEPS, 2), STEPS)
        self.load_times = list(range(1, 4 * STEPS, 2))

    def act(self):
        self.rng.choices([self.describe, self.load, self.alias, self.undo], [5, 4, 2, 2])[0]()

    def describe(self):
        earlier = self.model.said(Revision)
        revision = Revision(self.rng.choice("st"), self.source_times.pop(), random_writes(self.rng))
        if earlier and self.rng.random() < 0.3:
            again = self.rng.choice(earlier)
            revision = Revision(again.source, revision.at, again.writes)
        self.model.ingests[ingest(self.catalog, revision)["ingest"]] = revision

    def load(self):
        rng, model = self.rng, self.model
        at = self.load_times.pop(rng.choice([0, 0, 1]))
        self.load_times = [each for each in self.load_times if each > at]
        parent = rng.choice([None, *(name for name in NAMES for _ in "12" if model.rows(name))])
        batch = Batch(rng.choice(NAMES), at, rng.choice(["replace", "append", "upsert"]), parent)
        lines = ["id,label,parent"]
        for number in range(rng.randint(1, 3)):
            row, pointer = Row(rng.choice(KEYS), f"r{at}-{number}", batch), rng.choice(KEYS)
            row.parents = (
                [each for each in model.rows(parent) if each.key == pointer] if parent else []
            )
            batch.rows.append(row)
            lines.append(f"{row.key},{row.label},{pointer}")
        receipt = self.catalog.rows.load(
            csv("rows.csv", *lines),
            batch.dataset,
            key="id",
            from_={parent: "parent"} if parent else {},
            job="load",
            mode=batch.mode,
            at=moment(at),
        )
        model.ingests[receipt["ingest"]] = batch

    def alias(self):
        model, standing = self.model, sorted(self.model.aliases())
        removed = bool(standing) and self.rng.random() < 0.4
        other, preferred = self.rng.choice(standing) if removed else self.rng.sample(NAMES, 2)
        if {model.canonical(other), model.canonical(preferred)} & model.datasets():
            receipt = self.catalog.alias(other, preferred, remove=removed)
            assert (receipt["ingest"] is None) == (not removed and (other, preferred) in standing)
            if receipt["ingest"]:
                model.ingests[receipt["ingest"]] = Alias(other, preferred, removed)

    def undo(self):
        if not self.model.ingests:
            return
        number = self.rng.choice(sorted(self.model.ingests))
        if self.model.is_pointed_into(number):
            with pytest.raises(InputError, match="later rows point into it"):
                self.catalog.undo(number)
        else:
            self.catalog.undo(number)
            del self.model.ingests[number]


def check(catalog, model, at):
    as_of = None if at == FOREVER else moment(at)
    datasets = {each["name"] for each in catalog.show(as_of=as_of)["datasets"]}
    assert datasets == model.datasets(at)
    expected_datasets, expected_columns = model.lineage(at)
    for down in (False, True):
        found_datasets, found_columns = set(), {}
        for dataset in datasets:
            found_datasets |= edges(catalog.trace(dataset, down=down, as_of=as_of))
            for column in catalog.show(dataset, as_of=as_of)["columns"]:
                if column["name"] in COLUMNS:
                    trace = catalog.trace(dataset, column=column["name"], down=down, as_of=as_of)
                    names = {node["id"]: node["name"] for node in trace["nodes"]}
                    for edge in trace["edges"]:
                        key = names[edge["source"]], names[edge["target"]], edge["job"]
                        found_columns[key] = edge["exact"]
        assert found_datasets == expected_datasets
        assert found_columns == expected_columns
    for dataset in datasets:
        rows = model.rows(dataset, at)
        assert (catalog.show(dataset, as_of=as_of)["rows"] or 0) == len(rows)
        for key in {row.key for row in rows}:
            starts = [row for row in rows if row.key == key]
            for down, expected in (
                (False, model.upstream(starts)),
                (True, model.downstream(starts, at)),
            ):
                trace = catalog.trace(dataset, key=key, down=down, as_of=as_of)
                assert {node["values"]["label"] for node in trace["nodes"]} == expected


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEADWATER_TEST_SEEDS", "3"))))
def test_the_catalog_agrees_with_the_model_now_and_as_of_any_time(catalog, seed):
    actor = Actor(catalog, seed)
    for step in range(1, STEPS + 1):
        actor.act()
        if step % 6 == 0 or step == STEPS:
            check(catalog, actor.model, FOREVER)
    for at in actor.rng.sample(range(2 * STEPS), 3):
        check(catalog, actor.model, at)


@pytest.mark.parametrize("seed", range(5))
def test_the_same_timed_facts_give_the_same_graph_in_any_order(catalog, driver, seed):
    rng = random.Random(seed)
    contents = [random_writes(rng) for _ in range(5)]
    revisions = [
        Revision(rng.choice("stu"), rng.randint(1, 3), rng.choice(contents)) for _ in range(8)
    ]
    graphs = []
    for _ in range(2):
        empty(driver)
        for revision in rng.sample(revisions * 2, 2 * len(revisions)):
            ingest(catalog, revision)
        graphs.append(public_graph(driver))
    assert graphs[0] == graphs[1]
    assert graphs[0][1]


@pytest.mark.parametrize("seed", range(4))
def test_undoing_everything_leaves_nothing(catalog, driver, seed):
    actor = Actor(catalog, seed)
    for _ in range(12):
        actor.act()
    assert public_graph(driver) != ([], [])
    for number in sorted(actor.model.ingests, reverse=True):
        catalog.undo(number)
    left = driver.execute_query("MATCH (n) UNWIND labels(n) AS label RETURN DISTINCT label").records
    assert {each["label"] for each in left} <= {"Catalog", "_Ingest", "_Lease"}
