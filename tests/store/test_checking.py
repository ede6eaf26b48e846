"""`db check` finds what raw Cypher does to the view, and --rebuild puts the same graph back."""

import json
import threading
from collections import Counter

import pytest
from events import copy, dataset, event, parent
from headwater.catalog import Catalog
from headwater.catalog.store.checking import comparing, lineage, runs
from support import copy_job, csv, declare, edges

A, B = "(d:Dataset {name: 'a'})", "(d:Dataset {name: 'b'})"
EDGE = "(:Dataset {name: 'b'})-[:HAS_COLUMN]->(t {name: 'y'})-[e:DERIVED_FROM]->(s)"
STRAY = "(c:Column {name: 'unlisted'})"
NO_VIEW = (
    "MATCH (n:Dataset|Column|Job|Run|Plan|Operation|Field|Step|Version|Gap) "
    "WHERE n.load IS NULL DETACH DELETE n"
)
# Rounds of what is done, each with a part of what the check must say of it.
DAMAGE = [
    [
        (f"MATCH {B} SET d.owners = ['eve']", "Dataset b: Its node has ['eve'] for `owners`"),
        (f"MATCH {B} SET d.note = 1 REMOVE d._search", "1 for `note`, and should have nothing"),
        ("CREATE (:Dataset {id: 'dx', name: 'made up'})", "Dataset made up: No fact calls for it"),
        (f"MATCH {EDGE} SET e.exact = false", "has False for `exact`, and should have True"),
        (f"MATCH {EDGE} SET s.type = 'blob'", "Its column x has 'blob' for `type`"),
        (f"MATCH {STRAY} SET c.tags = ['pii']", "Its column unlisted is in no fact"),
        ("MATCH (:Dataset)-[:HAS_GAP]->(g) DETACH DELETE g", "Its gap unknown_schema is missing"),
        (
            "MATCH ()-[e:ACCESSES {access: 'read'}]->() SET e.access = 'write'",
            "'write' for `access`",
        ),
        ("MATCH (o:Operation {position: 1}) SET o.name = 'z'", "Its operation 1 has 'z'"),
        ("MATCH (r:Run {state: 'failed'}) SET r.state = 'completed'", "'completed' for `state`"),
        ("MATCH (v:Version) WHERE v._at > 0 SET v._at = -v._at", "for `_at`"),
        ("MATCH ()-[e:CURRENT]->() DELETE e", "Dataset a: Its CURRENT"),
        ("CREATE (:Row {_batch: 'bx', _key: '1', _position: 1})", "Load bx: It was staged"),
        ("CREATE (:Discard {load: 'lx'})", "Load lx: It was staged"),
        ("MATCH (n:Name {name: 'p'}) SET n.name = 'z'", "Name p: Its node has 'z' for `name`"),
    ],
    [
        (f"MATCH {B}<-[e:NAMES]-() DELETE e", "Its NAMES b is missing"),
        (f"MATCH {EDGE} DELETE e", "Its DERIVED_FROM b.y -> a.x is missing"),
        (f"MATCH {STRAY}<-[e:HAS_COLUMN]-() DELETE e", "Node unlisted: This Column belongs"),
        ("MATCH (:Job {name: 'fill'})-[e:USES]->() DELETE e", "Its USES a.x is missing"),
        ("MATCH ()-[e:CONSUMES]->() DELETE e", "Its field x has"),
        ("MATCH ()-[:PART_OF]->(r) DETACH DELETE r", "of dag: It is missing"),
        ("MATCH ()-[e:HAS_VERSION|ADDED]->() DELETE e", "Its ADDED"),
        (f"MATCH {A}, (b:Batch {{version: 1}}) MERGE (d)-[:CURRENT]->(b)", "is in no fact"),
    ],
    [
        (
            f"MATCH {EDGE} CREATE (s)-[:INFLUENCED_BY]->(t)",
            "INFLUENCED_BY a.x -> b.y is in no fact",
        ),
        (
            f"MATCH {EDGE} CREATE (t)-[f:DERIVED_FROM]->(s) SET f = properties(e)",
            "stored too often",
        ),
        (f"MATCH {EDGE} CREATE (c:Column) SET c = properties(s)", "This Column belongs to nothing"),
        (f"MATCH {A}, (c:Column {{name: 'y'}}) CREATE (d)-[:HAS_COLUMN]->(c)", "y is in no fact"),
        (f"MATCH {A} CREATE (e:Dataset) SET e = properties(d)", "Its node is stored too often"),
        ("MATCH (v:Version) CREATE (w:Version) SET w = properties(v)", "stored too often"),
        ("MATCH (n:Name {name: 'old'}) SET n._dataset = n.id", "Name old: Its node has"),
        ("MATCH (j:Job {name: 'fill'}) DETACH DELETE j", "Job fill: It is missing"),
    ],
    [
        (f"MATCH {EDGE} DETACH DELETE s", "Its column x is missing"),
        ("MATCH (p:Plan) DETACH DELETE p", "This Operation belongs to nothing"),
        ("MATCH (:Job {name: 'hourly'})-->(r:Run) DETACH DELETE r", "of hourly: It is missing"),
        ("MATCH (b:Batch) REMOVE b:Batch", "It lacks the label Batch"),
    ],
    [
        (f"MATCH {EDGE} REMOVE s:Column", "Dataset a: It is missing"),
        (f"MATCH {A} REMOVE d.id", "Node a: This Dataset belongs to nothing"),
        ("MATCH ()-[e:WROTE]->() DELETE e", "Its WROTE"),
    ],
    [
        (f"MATCH {A} DETACH DELETE d", "Dataset b: Its DERIVED_FROM"),
        ("MATCH (n:Name {name: 'a'}) DETACH DELETE n", "Name a: It is missing"),
    ],
]


@pytest.fixture
def filled(catalog):
    reads = {"type": "read", "dataset": "unseen", "fields": ["*"]}
    star = {
        "name": "star",
        "operations": [reads, {"type": "write", "dataset": "c", "fields": ["*"]}],
    }
    declare(catalog, copy_job("fill", "a", "b", {"y": ["x"]}), star)
    catalog.alias("old", "b")
    for mode, key in (("replace", 1), ("replace", 2), ("append", 3)):
        catalog.rows.load(csv("a.csv", "id,x", f"{key},v"), "a", key="id", mode=mode)
    catalog.rows.load(csv("e.csv", "id,of", "1,2", "2,9"), "e", key="id", from_={"a": "of"})
    stray = dataset("r", "x", lineage={"x": ["q.unlisted"]})
    catalog.receive(
        [
            copy(5, "hourly", "p", "q", parent=parent("dag")),
            copy(1, "hourly", "p", "q", parent=parent("dag")),
            event("COMPLETE", 3, "report", [dataset("q", "x")], [stray]),
            event("FAIL", 7, "report", ["q"], ["r"], run="second"),
        ]
    )
    return catalog


def whole_graph(driver):
    """With private nodes and properties, but for those that count publications and leases."""

    def plain(entity):
        return repr([sorted(getattr(entity, "labels", ())), sorted(entity.items())])

    found = driver.execute_query(
        "MATCH (a) WHERE NOT a:Catalog|_Lease AND labels(a) <> [] "
        "OPTIONAL MATCH (a)-[e]->(b) RETURN a, e, b"
    )
    return Counter(
        (plain(a), *(() if e is None else (e.type, plain(e), plain(b))))
        for a, e, b in found.records
    )


def test_each_kind_of_damage_is_found_and_mended(filled, driver, cli):
    assert "Nothing differs" in cli("db check").output
    sound = whole_graph(driver)
    for number, damage in enumerate(DAMAGE):
        for query, _ in damage:
            assert driver.execute_query(query).summary.counters.contains_updates, query
        output = cli("db check --limit 0", 1).output
        assert [said for _, said in damage if said not in output] == [], output
        assert filled.check(rebuild=True)["differences"] == [], number
        driver.execute_query("MATCH (n) WHERE labels(n) = [] DETACH DELETE n")
        assert whole_graph(driver) == sound, number


def test_pages_may_end_anywhere(filled, driver, cli, monkeypatch):
    sound, counts = whole_graph(driver), filled.check()["checked"]
    assert (counts["datasets"], counts["loads"], counts["names"]) == (8, 4, 9)
    for part in (lineage.NamePage, lineage.DatasetPage, runs.RunPage, comparing.OwnerlessPage):
        monkeypatch.setattr(part, "size", 2)
    driver.execute_query(NO_VIEW)
    driver.execute_query("UNWIND range(1, 5) AS n CREATE (:Field)")
    listed = cli("db check --limit 2", 1).output.splitlines()
    assert listed[2].endswith("more. Pass --limit 0 for all.")
    found = json.loads(cli("db check --rebuild --format json").stdout)
    assert (found["checked"], found["difference_count"]) == (counts, 0)
    assert found["before_rebuild"] > 20
    assert whole_graph(driver) == sound
    assert edges(filled.trace("b", column="y")) == {("a.x", "b.y")}


def test_lost_rows_are_reported_and_what_is_left_of_them_is_kept(filled, driver, cli):
    driver.execute_query("MATCH (b:Batch {mode: 'append'}), (r:Row {_batch: b.id}) DETACH DELETE r")
    driver.execute_query("MATCH (b:Batch {file: 'e.csv'}) DETACH DELETE b")
    said = cli("db check --rebuild", 1).output
    assert "Load rows of a (version 3, ingest 5, a.csv): It has 0 rows, and should have 1." in said
    assert "its own node is missing" in said
    assert "2 differences left" in said
    assert filled.query("MATCH (r:Row) RETURN count(r) AS rows") == [{"rows": 4}]


def test_links_whose_load_is_lost_are_reported_and_kept(catalog, driver):
    for name in "ab":
        catalog.rows.load(csv("t.csv", "id", "1"), name, key="id")
    header = "source_dataset,source_key,target_dataset,target_key"
    catalog.rows.link(csv("links.csv", header, "a,1,b,1"))
    driver.execute_query("MATCH (l:Load {kind: 'link'}) DETACH DELETE l")
    [difference] = catalog.check(rebuild=True)["differences"]
    assert "its own node is missing" in difference["message"]
    assert len(catalog.query("MATCH (:Row)-[e:DERIVED_FROM]->() RETURN e.link")) == 1


def test_what_a_lease_covers_is_no_difference(catalog, driver):
    driver.execute_query(
        "CREATE (:Row {_batch: 'bx', _key: '1'}), (:_Lease {key: 'dx', token: 't', loads: ['bx']})"
    )
    assert catalog.check()["difference_count"] == 0


def test_no_false_alarm_beside_a_writer(catalog):
    def write():
        with Catalog() as writer:
            for n in range(4):
                writer.receive([copy(20 - n, "hourly", f"t{n % 3}", f"t{(n + 1) % 3}")])
                loaded = writer.rows.load(csv("a.csv", "id", str(n)), "a", key="id")
                if n % 2:
                    writer.undo(loaded["ingest"])

    thread = threading.Thread(target=write)
    thread.start()
    try:
        while thread.is_alive():
            assert catalog.check()["differences"] == []
    finally:
        thread.join()
    assert catalog.check()["checked"]["loads"] == 2
