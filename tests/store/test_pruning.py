"""A prune frees space, and changes no answer about the present."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from threading import Event

import duckdb
import pytest
from events import START, copy, dataset, event, parent, run_id, time
from headwater.catalog import Catalog, InputError, NotFoundError
from headwater.catalog.store.pruning import removing
from spline.building import copy_plan
from support import copy_job, csv, declare, edges, empty, ends, gap_codes, names, write

SEEDS = int(os.environ.get("HEADWATER_TEST_SEEDS", "1"))
PLANS_IN_USE = "MATCH (p:Plan)<-[:HAS_PLAN|EXECUTED]-() RETURN DISTINCT p"
AGES = ("30", "3m", "2999-01-01")  # no unit, minutes that look like months, and the future
COUNTED = {"runs": "Run", "rows": "Row", "facts": "_Fact", "events": "_Message", "loads": "Load"}


def send(catalog, *events):
    return catalog.ingest(write("events.jsonl", "\n".join(map(json.dumps, events))))


def load(catalog, name, *lines, **options):
    file = csv(f"{name}.csv", *lines)
    return catalog.rows.load(file, dataset=name, key="id", **options)


def census(driver):
    query = "MATCH (n) UNWIND labels(n) AS label RETURN label, count(*)"
    return dict(map(tuple, driver.execute_query(query).records))


def pruned(catalog, driver, **policy):
    """Prune, and hold the preview and the receipt to what went."""
    before = census(driver)
    preview = catalog.prune(**policy)
    assert census(driver) == before
    receipt = catalog.prune(**policy, apply=True)
    assert receipt | {"status": "dry_run", "ingest": None} == preview
    assert receipt["cutoff"] == policy.get("older_than")
    after = census(driver)
    gone = {key: before.get(label, 0) - after.get(label, 0) for key, label in COUNTED.items()}
    assert gone == {key: receipt["removed"][key] for key in COUNTED}
    assert catalog.check()["differences"] == []
    datasets = [each | each["removed"] for each in receipt["datasets"]]
    return receipt | receipt["removed"] | {"datasets": datasets}


def hourly(hour):
    """A parent and its child, whose expression holds the hour."""
    minute, run = hour * 60, ("etl", hour)
    done = copy(minute + 2, "etl", "a", "b", run=run, parent=parent("dag", ("dag", hour)))
    [field] = done["outputs"][0]["facets"]["columnLineage"]["fields"]["x"]["inputFields"]
    field["transformations"][0]["description"] = f"x + {hour}"
    return [
        event("START", minute, "dag", run=("dag", hour)),
        done | {"eventType": "START", "eventTime": time(minute + 1)},
        done,
        event("COMPLETE", minute + 3, "dag", run=("dag", hour)),
    ]


def test_an_hourly_job_takes_the_space_of_what_is_kept(catalog, driver):
    kept = [each for hour in range(27, 30) for each in hourly(hour)]
    send(catalog, *kept)
    small = census(driver)
    empty(driver)
    send(catalog, *(each for hour in range(20) for each in hourly(hour)))
    for hour in range(20, 27):
        send(catalog, *hourly(hour))
    send(catalog, *kept)
    trace, late = catalog.trace("b", column="x"), catalog.trace("b", as_of=time(28 * 60))
    receipt = pruned(catalog, driver, keep=3)
    assert (receipt["runs"], receipt["versions"], receipt["events"]) == (54, 27, 108)
    assert [(e["dataset"], e["versions"]) for e in receipt["datasets"]] == [("a", 0), ("b", 27)]
    assert census(driver) | {"_Lease": 0} == small | {"_Lease": 0, "_Horizon": 4, "_Ingest": 2}
    assert catalog.trace("b", column="x") == trace
    assert catalog.trace("b", as_of=time(28 * 60)) == late
    assert catalog.impact(run=run_id(("etl", 27)))["gaps"] == []
    assert catalog.prune(keep=3, apply=True)["status"] == "unchanged"

    # The past says so.
    horizon = time(27 * 60 + 2)
    assert receipt["datasets"][1]["horizon"] == horizon
    assert catalog.trace("b", as_of=horizon)["edges"]
    for ask in (
        lambda: catalog.trace("b", as_of=time(600)),
        lambda: catalog.trace("a", down=True, as_of=time(600)),
        lambda: catalog.diff("b", from_=time(600)),
        lambda: catalog.show(job="etl", as_of=time(600)),
        lambda: catalog.search("b", as_of=time(600)),
        lambda: catalog.activity(as_of=time(600)),
        lambda: catalog.show(run=run_id(("etl", 3))),
    ):
        with pytest.raises(InputError, match="pruned"):
            ask()
    assert [each["change"] for each in catalog.diff("b")["changes"]] == ["changed"]
    unchanged = catalog.diff("a")
    assert (unchanged["from"], unchanged["changes"]) == (time(27 * 60 + 1), [])

    assert [each["kind"] for each in catalog.ingests()] == ["prune", "events"]
    for number, why in ((10, "gone for good"), (9, "what stood before it"), (1, "nothing of it")):
        with pytest.raises(InputError, match=why):
            catalog.undo(number)

    # Events that come again are history again, until the next prune.
    again = send(catalog, *hourly(5))
    assert again["new_events"] == 4
    assert catalog.trace("b", column="x") == trace
    assert gap_codes(catalog.impact(run=run_id(("etl", 5)))) == ["pruned"]
    catalog.undo(again["ingest"])
    send(catalog, *hourly(6), copy(10, "backfill", "c", "b"))
    assert pruned(catalog, driver, older_than=time(28 * 60))["runs"] == 2
    assert edges(catalog.trace("b")) == {("a", "b"), ("c", "b")}


def test_what_may_yet_change_is_kept(catalog, driver):
    """A run that has not ended, and what a FAIL of the latest would uncover."""
    minute = int((datetime.now(UTC) - START).total_seconds() / 60) - 60
    slow = copy(minute, "slow", "s", "t", run="slow") | {"eventType": "START"}
    quick = [copy(minute + n, "slow", "q", "r") for n in (1, 2, 3, 4)]
    send(catalog, slow, *quick, *(copy(minute + n, "j", "in0", "out") for n in range(4)))
    assert pruned(catalog, driver, keep=1)["runs"] == 4
    failed = event("FAIL", minute + 9, "j", run=("j", minute + 3))
    send(catalog, failed, event("COMPLETE", minute + 9, "slow", run="slow"))
    assert edges(catalog.trace("out")) == {("in0", "out")}
    assert edges(catalog.trace("t", column="x")) == {("s.x", "t.x")}


def test_rows_that_current_ones_need_stay_with_the_lineage_of_their_time(catalog, driver, cli):
    declare(catalog, copy_job("fill", "stage", "facts", {"id": ["id"], "v": ["old"]}))
    for night in range(1, 6):
        load(catalog, "stage", "id,old,new", f"{night},o,n")
        if night == 2:
            load(catalog, "facts", "id,v", "2,o", job="fill", from_={"stage": "id"})
        declare(
            catalog,
            copy_job("fill", "stage", "facts", {"id": ["id"], "v": ["new"]}),
            datasets=[{"name": "facts", "description": f"night {night}"}],
        ) if night > 1 else None
    load(catalog, "other", "id", "1", namespace="dev")
    load(catalog, "other", "id", "2", namespace="dev")
    cell, before = catalog.trace("facts", key=2, column="v"), catalog.ingests()[-4]["at"]
    assert "stage[2].old" in names(cell)

    assert [e["dataset"] for e in pruned(catalog, driver, keep=1, namespace="dev")["datasets"]] == [
        "other"
    ]
    assert catalog.trace("stage", as_of=before)["edges"] == []
    preview = cli("prune --keep 1").output
    assert "stage: version 2 (1 row), which rows of facts need" in preview
    assert "Nothing was changed" in preview
    receipt = pruned(catalog, driver, keep=1)
    assert (receipt["rows"], receipt["revisions"]) == (3, 2)
    assert catalog.trace("facts", key=2, column="v") == cell
    old = catalog.trace("stage", key=2, down=True, version=2)
    assert (names(old), gap_codes(old)) == (["stage[2]", "facts[2]"], ["pruned"])
    with pytest.raises(NotFoundError, match="Version 3 of 'stage' has been pruned"):
        catalog.trace("stage", key=3, version=3)
    with pytest.raises(InputError, match="pruned"):
        load(catalog, "late", "id", "2", from_={"stage": "id"}, at=before)
    assert load(catalog, "stage", "id", "6")["load"]["version"] == 6


@pytest.mark.parametrize("is_rebuilt", [True, False])
def test_only_the_discards_that_explain_the_present_show_and_stay(catalog, driver, is_rebuilt):
    """Each night two steps are made anew, and their result replaces a table or is added to it."""
    for night in range(1, 4):
        load(catalog, "raw", "id", f"good{night}", f"bad{night}", mode="append")
        taken = range(1, night + 1) if is_rebuilt else [night]
        good, bad = ([f"{kind}{n}" for n in taken] for kind in ("good", "bad"))
        load(catalog, "stage", "id", *good, *bad, from_={"raw": "id"})
        load(catalog, "clean", "id", *good, from_={"stage": "id"}, job="clean")
        catalog.rows.discard(csv("bad.csv", "id", *bad), "stage", job="clean", reason="bad")
        mode = "replace" if is_rebuilt else "append"
        load(catalog, "mart", "id", *good, from_={"clean": "id"}, mode=mode)

    def asked():
        trace = catalog.trace("raw", key="bad1", down=True)
        given = {"dataset": "raw", "key": "bad1"}
        for found in (trace["nodes"], catalog.query(template="row_destinations", params=given)):
            assert [e["version"] for e in found if e.get("discards")] == [3 if is_rebuilt else 1]
        return trace, catalog.impact("raw", key="bad1"), catalog.audit()

    before = asked()
    past = catalog.trace("stage", key="bad1", down=True, version=1)
    assert ends(past) == {"stage[bad1]": "discarded"}
    assert pruned(catalog, driver, keep=1)["rows"] == (12 if is_rebuilt else 0)
    assert asked() == before


def test_a_run_that_a_link_made_longer_may_outlast_its_rows(catalog, driver):
    load(catalog, "a", "id", "1", at=time(1))
    load(catalog, "b", "id", "1", at=time(2))
    header = "source_dataset,source_key,target_dataset,target_key"
    catalog.rows.link(csv("links.csv", header, "a,1,b,1"), at=time(3))
    load(catalog, "b", "id", "2", at=time(4))
    receipt = pruned(catalog, driver, keep=1)
    assert (receipt["rows"], receipt["runs"]) == (1, 0)


def test_a_captured_rebuild_that_filters_frees_its_old_versions(catalog, driver):
    script = """
        CREATE OR REPLACE TABLE stage AS SELECT id, {} AS night FROM raw;
        CREATE OR REPLACE TABLE clean AS SELECT * FROM stage WHERE id > 0;
    """
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute("CREATE TABLE raw (id INT PRIMARY KEY); INSERT INTO raw FROM range(3)")
    for night in range(3):
        catalog.run(write("job.sql", script.format(night)), on="duckdb:///shop.duckdb")
    before = catalog.trace("raw", key=0, down=True)
    assert [each["version"] for each in before["nodes"] if "discards" in each] == [3]
    assert pruned(catalog, driver, keep=1)["rows"] == 10
    assert catalog.trace("raw", key=0, down=True) == before


@pytest.mark.parametrize(
    "options",
    ["", "--keep 0", "--keep 1 --older-than 1d", *(f"--older-than {e}" for e in AGES)],
)
def test_bad_options_are_refused(cli, options):
    assert "--" in cli(f"prune {options} --apply", code=2).output


def test_a_prune_gives_way_to_other_writers_and_is_finished_by_the_next(
    catalog, driver, monkeypatch
):
    for night in range(4):
        load(catalog, "stage", "id", f"{night}")
    send(catalog, *(copy(minute, "j", "a", "b") for minute in range(4)))
    monkeypatch.setattr(removing, "STEP", 1)
    plan, turns = removing._plan, count()

    def overtaken(*given):
        planned = plan(*given)
        match next(turns):
            case 0:
                catalog.undo(4)
            case 1:
                send(catalog, event("FAIL", 9, "j", run=("j", 3)))
        return planned

    def killed(message):
        if message.startswith("Pruned 1 ") and next(kills) == 1:
            raise KeyboardInterrupt

    kills = count()
    monkeypatch.setattr(removing, "_plan", overtaken)
    monkeypatch.setattr(catalog._session, "progress", killed)
    with pytest.raises(KeyboardInterrupt):
        catalog.prune(keep=1, apply=True)
    assert catalog.check()["differences"] == []
    assert pruned(catalog, driver, keep=1)["runs"]
    assert [each["key"] for each in catalog.rows.list("stage")["rows"]] == ["2"]
    assert (census(driver)["Row"], census(driver)["Run"]) == (1, 3)
    assert edges(catalog.trace("b", column="x")) == {("a.x", "b.x")}


def test_it_waits_for_a_load_that_points_into_a_version_since_replaced(catalog):
    load(catalog, "stage", "id", "1")
    waiting, pruning = Event(), []

    def note(message):
        if message.startswith("Waiting"):
            waiting.set()

    def meanwhile(message):
        if message.startswith("Staged") and not pruning:
            load(catalog, "stage", "id", "2")
            pruning.append(pool.submit(pruner.prune, keep=1, apply=True))
            assert waiting.wait(120)

    with Catalog(progress=meanwhile) as loader, Catalog(progress=note) as pruner:
        with ThreadPoolExecutor(1) as pool:
            load(loader, "facts", "id", "1", from_={"stage": "id"})
        assert pruning[0].result()["removed"]["rows"] == 0
    assert names(catalog.trace("facts", key=1)) == ["facts[1]", "stage[1]"]


class History:
    """Random loads, links, discards, events and revisions, a minute apart."""

    TABLES = ("t0", "t1", "t2", "t3")

    def __init__(self, catalog, seed):
        self.catalog, self.random, self.minute = catalog, random.Random(seed), 0
        self.loaded, self.events = [], []

    def grow(self, steps):
        acts = (
            [self.load] * 6 + [self.link, self.discard, self.discard, self.declare] + [self.run] * 5
        )
        for _ in range(steps):
            self.minute += 1
            self.random.choice(acts if len(self.loaded) > 1 else [self.load])(time(self.minute))
        self.random.shuffle(self.events)
        send(self.catalog, *self.events, copy(0, "first", "e0", "e1"))
        self.events = []

    def load(self, at):
        pick = self.random.choice
        name, mode = pick(self.TABLES), pick(["replace"] * 4 + ["append", "upsert"])
        above = [each for each in self.loaded if each <= name]
        roles = self.random.sample(["from_", "from_", "lookup", "origin"], 2)[: pick([0, 1, 1, 2])]
        pointers = {role: {pick(above): "p"} for role in roles if above}
        rows = [f"{key},{pick(['1', '2', '3', ''])},{self.minute}" for key in (1, pick([2, 3]))]
        rows += rows[:1] * 21 * (self.random.random() < 0.1)  # so many that they make a row set
        load(self.catalog, name, "id,p,v", *rows, mode=mode, job=f"make {name}", at=at, **pointers)
        self.loaded += [] if name in self.loaded else [name]

    def link(self, at):
        source, target = sorted(self.random.sample(self.loaded, 2))
        lines = f"{source},{self.random.choice('12')},{target},1", f",,{target},2"
        header = "source_dataset,source_key,target_dataset,target_key"
        self.catalog.rows.link(csv("links.csv", header, *lines), at=at)

    def discard(self, at):
        source, target = sorted(self.random.sample(self.loaded, 2))
        file = csv("dropped.csv", "id", self.random.choice("123"))
        self.catalog.rows.discard(file, dataset=source, job=f"make {target}", reason=at, at=at)

    def declare(self, at):
        pick = self.random.choice
        jobs = [
            copy_job(f"make {b}", a, b, {"id": ["id"], "v": [pick("pv")]})
            for a, b in zip(self.TABLES, self.TABLES[1:], strict=False)
        ]
        declare(self.catalog, *jobs[: pick([1, 3, 3])], at=at)

    def run(self, _):
        pick = self.random.choice
        job, (source, target) = pick("jk"), pick([("e0", "e1"), ("e1", "e2"), ("e0", "e2")])
        change = pick([None, None, "OVERWRITE", "OVERWRITE", "TRUNCATE", "DROP"])
        done = copy(self.minute, job, source, target, change=change)
        if self.random.random() < 0.2:
            done["outputs"] = [dataset(target, "x", "y")]
        self.events += [
            done | {"eventType": kind} for kind in ("START", pick(["COMPLETE"] * 4 + ["FAIL"]))
        ]


def answers(catalog):
    def ask(question, *given, **options):
        try:
            return question(*given, **options)
        except NotFoundError:
            return None

    found = {"audit": ask(catalog.audit), "graph": ask(catalog.graph)}
    for name in (*History.TABLES, "e0", "e1", "e2"):
        keys, column = ([None, 1, 2], "v") if name in History.TABLES else ([None], "x")
        for key in keys:
            found[name, key] = [
                ask(catalog.trace, name, key=key, down=True),
                key == 2 and ask(catalog.trace, name, key=key, absolute=True),
                ask(catalog.trace, name, key=key, column=column, indirect=True),
                key != 2 and ask(catalog.impact, name, key=key, column=column),
            ]
    return found


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_current_answer_changes(catalog, driver, seed):
    history = History(catalog, seed)
    history.grow(30)
    present, then = answers(catalog), time(20)
    past = [catalog.audit(as_of=then), catalog.graph(as_of=then)]
    removed = pruned(catalog, driver, older_than=then)["facts"]
    assert [catalog.audit(as_of=then), catalog.graph(as_of=then)] == past
    removed += pruned(catalog, driver, keep=1)["facts"]
    assert removed
    assert answers(catalog) == present
    history.grow(3)
    assert catalog.check()["differences"] == []


def test_captured_versions_go_and_a_row_still_finds_its_earlier_selves(catalog, driver):
    def night(change, job, sql):
        with duckdb.connect("shop.duckdb") as connection:
            connection.execute(change)
        catalog.run(write(f"{job}.sql", sql), on="duckdb:///shop.duckdb")

    rebuild = "CREATE OR REPLACE TABLE paid AS SELECT id FROM orders WHERE id < 9"
    night(
        "CREATE TABLE orders (id INT PRIMARY KEY); INSERT INTO orders FROM range(10)", "a", rebuild
    )
    night("DELETE FROM orders WHERE id = 1", "a", rebuild)
    night(
        "DELETE FROM orders WHERE id = 2", "b", "CREATE TABLE total AS SELECT sum(id) FROM orders"
    )
    night("DELETE FROM orders WHERE id = 3", "a", rebuild)
    before = [catalog.audit(), *(catalog.trace("orders", key=key, down=True) for key in (5, 9))]
    assert "shop.main.total[1]" in names(before[1])
    receipt = pruned(catalog, driver, keep=1)
    assert [each["versions"] for each in receipt["datasets"]][:2] == [2, 2]
    assert [(e["versions"], e["needed_by"]) for e in receipt["kept"]] == [([3], "shop.main.total")]
    assert [catalog.audit(), *(catalog.trace("orders", key=e, down=True) for e in (5, 9))] == before


def test_plans_and_scripts_go_with_what_used_them(catalog, driver):
    for n in range(3):
        plan = copy_plan(target="file:/out", params={"night": n}) | {"id": run_id(n)}
        send(catalog, plan, {"planId": run_id(n), "timestamp": 1_700_000_000_000 + n})
    for column in "abac":
        catalog.ingest(write("v.sql", f"CREATE VIEW v AS SELECT {column} AS x FROM t"))
    before = catalog.graph(), catalog.trace("v", column="x")
    receipt = pruned(catalog, driver, keep=1)
    assert (receipt["runs"], receipt["events"], receipt["revisions"]) == (2, 4, 5)
    assert census(driver)["_Story"] == 2
    assert census(driver)["Plan"] == len(driver.execute_query(PLANS_IN_USE).records)
    assert (catalog.graph(), catalog.trace("v", column="x")) == before
    catalog.ingest(write("t.sql", "CREATE TABLE t (c INT, d INT)"))
    assert edges(catalog.trace("v", column="x")) == {("t.c", "v.x")}
