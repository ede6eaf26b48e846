"""An export comes back whole: in an empty catalog, beside other work, and in later versions."""

import gzip
import hashlib
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import orjson
import pytest
from events import DB, copy
from headwater.catalog import Catalog, InputError, NotFoundError, UnreachableError
from headwater.catalog.store import setup
from headwater.catalog.store.transfer import exporting, file, importing, parts
from support import ROOT, csv, edges, empty, gap_codes, names, write
from transfer import sample

LATEST = sample.FOLDER / f"format_{file.FORMAT}.jsonl.gz"
DIES = """
import os, sys
from headwater.catalog import Catalog
Catalog(progress=lambda said: sys.argv[2] in said and os._exit(9)).import_(sys.argv[1])
"""


def everything(driver):
    """Each node and relationship with all of its properties, but for a database's own."""

    def described(entity):
        plain = {key: value for key, value in entity.items() if key != "packed"}
        return repr((sorted(getattr(entity, "labels", ())), sorted(plain.items())))

    query = "MATCH (a:!Catalog&!_Lease&!_Import) OPTIONAL MATCH (a)-[e]->(b) RETURN a, e, b"
    return Counter(
        (described(a),) if e is None else (described(a), e.type, described(e), described(b))
        for a, e, b in driver.execute_query(query).records
    )


def lines(path):
    return [json.loads(line) for line in gzip.decompress(Path(path).read_bytes()).splitlines()]


def expected_answers(format):
    packed = (sample.FOLDER / f"format_{format}.answers.json.gz").read_bytes()
    return json.loads(gzip.decompress(packed))


def like(found, expected):
    """`found` with just the keys of `expected`. A later version may say more, or in other words."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {
            key: value if key in ("message", "why") else like(found.get(key), value)
            for key, value in expected.items()
        }
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(like, found, expected))
    return found


def test_a_catalog_comes_back_with_every_node_and_answer(catalog, driver, cli, monkeypatch):
    sample.fill(catalog)
    asked = list(sample.questions(catalog))
    said, stored = sample.answers(catalog, asked), everything(driver)
    kinds = "MATCH (n) UNWIND labels(n) + [(n)-[e]->() | type(e)] AS kind RETURN DISTINCT kind"
    present = {each["kind"] for each in catalog.query(kinds)}
    assert present <= parts.CARRIED | parts.NOT_CARRIED
    assert parts.CARRIED - present == {"_Import"}, "sample.py needs some of everything"
    assert "Exported the catalog to all.gz: " in cli("export all.gz").output
    catalog.undo(1)  # its second event was repeated by the next ingest
    undone = catalog.trace("c", column="x", as_of="2026-03-01T00:05:00Z"), catalog.aliases()

    empty(driver)
    monkeypatch.setattr(importing, "_CHUNK_LINES", 20)
    receipt = json.loads(cli("import all.gz --format json").stdout)
    assert (receipt["status"], receipt["events"], receipt["warnings"]) == ("stored", 7, [])
    assert receipt["rows"] == sum(line[0] == "row" for line in lines("all.gz")[1:])
    assert set(everything(driver).items()) == set(stored.items())
    assert json.dumps(sample.answers(catalog, asked)) == json.dumps(said)  # 1.0 is not 1
    assert "has been imported before" in cli("import all.gz").output
    assert everything(driver) == stored

    catalog.undo(1)
    assert (
        catalog.trace("c", column="x", as_of="2026-03-01T00:05:00Z"),
        catalog.aliases(),
    ) == undone
    again = csv("again.csv", "id,name", "p3,Secret Three")
    receipt = catalog.rows.load(again, "people", key="id", namespace="crm")
    assert receipt["ingest"] == lines("all.gz")[0]["ingests"] + 1
    assert not catalog.query("MATCH (r:Row {name: 'Secret Three'}) RETURN r")


def test_every_label_and_relationship_in_a_query_is_accounted_for():
    texts = (re.sub("//.*", "", path.read_text()) for path in ROOT.glob("cypher/**/*.cypher"))
    patterns = (each for text in texts for each in re.findall(r"[(\[]\w*:([\w:|]+)", text))
    used = {name for each in patterns for name in re.split("[:|]", each)}
    assert used - parts.CARRIED - parts.NOT_CARRIED == set(), "add it to store/transfer/parts.py"
    assert (setup.FORMAT, file.FORMAT) == (1, 1), "an export holds facts as they are stored"


@pytest.mark.parametrize("format", range(1, file.FORMAT + 1))
def test_an_export_of_each_format_opens(catalog, format):
    expected = expected_answers(format)
    catalog.import_(sample.FOLDER / f"format_{format}.jsonl.gz")
    found = sample.answers(catalog, [each[:2] for each in expected])
    for one, other in zip(found, expected, strict=True):
        assert like(one, other) == other
    assert catalog.check()["differences"] == []


def test_an_export_joins_other_work_unless_they_overlap(catalog, driver):
    def refused(why):
        before = everything(driver)
        with pytest.raises(InputError, match=why):
            catalog.import_(LATEST)
        assert everything(driver) == before

    catalog.receive([copy(1, "ab", "a", "b")])
    catalog.ingest(write("recent.sql", "CREATE TABLE t (x int)"), source="views")
    catalog.rows.load(csv("own.csv", "id", "1"), "own", namespace="shop")
    catalog.alias("orders", "own", namespace="shop")
    refused(r"both hold rows of 'own'; what 'views' said; events of 1 run.*in ingest 1\)")
    for ingest in (4, 2, 1):
        catalog.undo(ingest)
    catalog.receive([copy(20, "onward", "c", "e")])

    [warning] = catalog.import_(LATEST)["warnings"]
    assert "5 was added" in warning
    assert names(catalog.trace("e", column="x")) == ["e.x", "c.x", "a.x"]
    assert catalog.check()["differences"] == []
    expected = expected_answers(file.FORMAT)
    ingests = [each | {"id": each["id"] + 5} for each in expected[0][2]]
    assert like(catalog.ingests()[: len(ingests)], ingests) == ingests
    for each in (each for each in expected if "key" in each[1]):
        assert like(sample.answers(catalog, [each[:2]])[0], each) == each
    catalog.undo(ingests[0]["id"])
    assert "pii" not in json.dumps(catalog.show("people"))
    assert catalog.import_(LATEST)["status"] == "unchanged"


def test_a_backup_is_refused_where_it_was_made_and_where_it_would_undo_a_forget(catalog, driver):
    load = catalog.rows.load(csv("people.csv", "id,name", "1,Ann"), "people", key="id")
    catalog.export("old.gz")
    with pytest.raises(InputError, match="one is a copy of the other"):
        catalog.import_("old.gz")
    catalog.forget("people", key="1", apply=True)
    catalog.undo(load["ingest"])
    with pytest.raises(InputError, match="has forgotten rows"):
        catalog.import_("old.gz")


def test_a_namespace_has_gaps_at_its_border_and_no_rows_from_beyond(catalog, driver, cli):
    catalog.import_(LATEST)
    questions = [("show", {"dataset": "recent"}), ("trace", {"dataset": "sums", "key": "2"})]
    said = sample.answers(catalog, questions)
    assert "names 1 dataset of other namespaces" in cli("export shop.gz --namespace shop").output
    catalog.export("crm.gz", namespace="crm")
    catalog.export("db.gz", namespace=DB)
    with pytest.raises(NotFoundError, match="Did you mean 'shop'"):
        catalog.export("none.gz", namespace="shops")
    text = {each: str(lines(f"{each}.gz")) for each in ("shop", "crm")}
    assert [word for word in ("Secret", "shelf", "postgres", "rates") if word in text["shop"]] == []
    assert "'amount': '5'" in text["shop"]
    assert "Secret One" in text["crm"]
    assert [word for word in ("'amount': '", "void", "p9") if word in text["crm"]] == []

    empty(driver)
    assert "neither picks nor renames" in cli("import shop.gz --namespace crm", code=2).output
    [warning] = catalog.import_("shop.gz")["warnings"]
    assert catalog.check()["differences"] == []
    assert sample.answers(catalog, questions) == said
    row = catalog.trace("sums", key="1", column="total")
    assert set(names(row)) == {"totals[1].total", "orders[1].amount", "orders[3].amount"}
    for question in ({}, {"key": "1"}):
        assert "not_exported" in gap_codes(catalog.trace("orders", **question))
    audit = catalog.audit()
    assert [(each["source"], each["dataset"]) for each in audit["unchecked"]] == [
        ("people", "orders")
    ]
    assert {each["pointer"] for each in audit["dangling"]} == {"p9", "9"}
    assert unanswered(catalog) == []
    catalog.undo(int(re.findall(r"undo (\d+)", warning)[0]))
    assert "not_exported" not in gap_codes(catalog.trace("orders"))
    assert catalog.check()["differences"] == []

    empty(driver)
    for each in ("db.gz", "crm.gz"):
        catalog.import_(each)
    assert edges(catalog.trace("c", column="x")) == {("a.x", "c.x")}
    assert gap_codes(catalog.trace("people", key="p2", down=True)) == ["no_row_lineage"]
    assert catalog.check()["differences"] == []
    assert unanswered(catalog) == []


def unanswered(catalog):
    return [each for each in sample.answers(catalog, _of_everything(catalog)) if each[2] is None]


def _of_everything(catalog):
    for each in catalog.query("MATCH (d:Dataset) RETURN d.id AS id"):
        yield from ((method, {"dataset": each["id"]}) for method in ("show", "impact"))
    runs = "MATCH (j)-[:HAS_RUN]->(r) RETURN j.namespace AS namespace, j.name AS job, r.id AS run"
    yield from (("show", each) for each in catalog.query(runs))


def test_an_import_that_dies_or_fails_leaves_nothing_and_can_be_run_again(catalog, driver):
    def die(when):
        assert subprocess.run([sys.executable, "-c", DIES, LATEST, when]).returncode == 9

    def interrupt(said):
        if said.endswith("facts"):
            for use in (lambda: catalog.search("a"), lambda: catalog.receive([copy(1, *"jab")])):
                with pytest.raises(UnreachableError, match="An import is filling"):
                    use()
            raise KeyboardInterrupt

    die("up to edges")
    assert (catalog.ingests(), catalog.search("orders")["matches"]) == ([], [])
    with Catalog(progress=interrupt) as importer, pytest.raises(KeyboardInterrupt):
        importer.import_(LATEST)
    assert not everything(driver)
    die("up to loads")
    assert everything(driver)
    with Catalog() as next_command:
        assert next_command.ingests() == []
    assert not everything(driver)
    assert catalog.import_(LATEST)["status"] == "stored"
    assert names(catalog.trace("orders", key="1")) == ["orders[1]", "people[p2]"]


def test_an_export_is_of_one_moment_while_writers_go_on(catalog, driver, monkeypatch):
    def exported(name):
        return sorted(line[1]["id"] for line in lines(name)[1:] if line[0] == "row")

    def amid(message, act):
        acts = [act]
        return Catalog(progress=lambda said: message in said and acts and acts.pop()())

    def load(writer, dataset):
        return writer.rows.load(csv(f"{dataset}.csv", "id", dataset), dataset, key="id")

    first = load(catalog, "a")
    with amid("Exporting row", lambda: load(catalog, "b")) as exporter:
        exporter.export("before.gz")
    assert exported("before.gz") == ["a"]
    with amid("Exporting row", lambda: catalog.undo(first["ingest"])) as exporter:
        exporter.export("again.gz")
    assert exported("again.gz") == ["b"]

    header = "source_dataset,source_key,target_dataset,target_key"
    load(catalog, "c")
    with amid("Staged", lambda: catalog.export("staged.gz")) as writer:
        driver.execute_query("CREATE (:Row {_batch: 'staged', _position: 1, _key: '1', id: 'x'})")
        driver.execute_query(
            "MATCH (b:Row {id: 'b'}), (c:Row {id: 'c'}) "
            "CREATE (c)-[:DERIVED_FROM {link: 'staged'}]->(b)-[:HAS_GAP]->(:Gap {load: 'staged'})"
        )
        writer.rows.link(csv("links.csv", header, "b,b,c,c"))
    assert exported("staged.gz") == ["b", "c"]
    assert not {"edge", "note"} & {line[0] for line in lines("staged.gz")[1:]}

    monkeypatch.setattr(exporting, "_ATTEMPTS", 1)
    with (
        amid("Exporting row", lambda: catalog.undo(catalog.ingests()[0]["id"])) as exporter,
        pytest.raises(UnreachableError, match="was disturbed"),
    ):
        exporter.export("before.gz", overwrite=True)
    assert exported("before.gz") == ["a"]
    driver.execute_query("MATCH (r:Row {id: 'b'}) SET r.odd = 0.0 / 0")
    with pytest.raises(InputError, match="never stores"):
        catalog.export("odd.gz")
    assert sorted(each.name for each in Path().glob("*.gz*")) == [
        "again.gz",
        "before.gz",
        "staged.gz",
    ]


def test_a_damaged_or_newer_file_is_refused_before_the_catalog_is_touched(catalog, driver, cli):
    packed = LATEST.read_bytes()
    text = gzip.decompress(packed)
    rows = text.splitlines(keepends=True)
    middle = len(packed) // 2
    for content, why in (
        (b"", "not a file that"),
        (b'{"eventType": "START"}\n', "not a file that"),
        (gzip.compress(b"id,name\n"), "not a file that"),
        (packed[:middle], "end is missing"),
        (packed[:-1], "end is missing"),
        (packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :], "is damaged"),
        (packed + packed, "checksum"),
        (packed + b"more", "is damaged"),
        (rows[0][:30], "is damaged"),
        (text.replace(b'"format":1', b'"format":"1"', 1), "gives no format"),
        (rows[0], "end is missing"),
        (b"".join(rows[:-1]), "end is missing"),
        (b"".join(rows[:5] + rows[6:]), "checksum"),
        (text.replace(b"Secret One", b"Secret Uno"), "checksum"),
        (text.replace(b'"format":1', b'"format":99', 1), "has format 99.*Upgrade"),
    ):
        Path("bad.gz").write_bytes(content)
        with pytest.raises(InputError, match=f"bad.gz .*{why}"):
            catalog.import_("bad.gz")
    assert driver.execute_query("MATCH (n:!Catalog) RETURN n").records == []
    for command, why in (
        ("import absent.gz", "cannot be read"),
        ("import .", "not a plain file"),
        ("export bad.gz", "give --overwrite"),
        ("export . --overwrite", "not a plain file"),
        ("export absent/new.gz", "cannot be written"),
        ("export -", "Name a file"),
    ):
        assert why in cli(command, code=2).output
    Path("unpacked").write_bytes(text)
    with file.opened(Path("unpacked")) as unpacked:
        assert unpacked.checksum == lines(LATEST)[-1][1]["sha256"]


def test_current_lineage_goes_out_as_events(catalog, driver, cli):
    catalog.receive([copy(1, "ab", "a", "b")])
    assert "events.jsonl: 3 events." in cli("export events.jsonl --as openlineage").output
    assert json.loads(Path("events.jsonl").read_text().splitlines()[-1])["job"]["name"] == "ab"
    catalog.export("events.jsonl.gz", format="openlineage")
    assert len(lines("events.jsonl.gz")) == 3
    assert catalog.export("all.jsonl")["checksum"] == catalog.export("all.gz")["checksum"]
    assert Path("all.jsonl").read_bytes() == gzip.decompress(Path("all.gz").read_bytes())
    for name in ("all.jsonl", "all.gz"):
        assert "`headwater import`" in cli(f"ingest {name}", code=2).output
    assert "No dataset" in cli("export none.jsonl --as openlineage --namespace no", code=2).output
    assert "`headwater ingest`" in cli("import events.jsonl", code=2).output
    empty(driver)
    catalog.ingest("events.jsonl")
    assert edges(catalog.trace("b", column="x")) == {("a.x", "b.x")}


def test_two_namespaces_that_share_a_file_of_links_do_not_join(catalog, driver):
    for namespace in ("one", "two"):
        for name in ("a", "b"):
            catalog.rows.load(csv("t.csv", "id", "1"), name, key="id", namespace=namespace)
    header = "source_dataset,source_key,target_dataset,target_key"
    catalog.rows.link(csv("links.csv", header, "one/a,1,one/b,1", "two/a,1,two/b,1"))
    for namespace in ("one", "two"):
        catalog.export(f"{namespace}.gz", namespace=namespace)
    empty(driver)
    catalog.import_("one.gz")
    before = everything(driver)
    with pytest.raises(InputError, match="both hold 1 of the same files of links or discards"):
        catalog.import_("two.gz")
    assert everything(driver) == before


def test_an_edited_file_is_refused_and_costs_another_client_nothing(catalog, driver):
    def refused(why, change):
        header, *rest, _ = edited = lines(LATEST)
        change(header, dict(reversed(rest)), edited)
        text = b"".join(orjson.dumps(each) + b"\n" for each in edited[:-1])
        end = ["end", {"sha256": hashlib.sha256(text).hexdigest()}]
        Path("edited").write_bytes(text + orjson.dumps(end) + b"\n")
        with pytest.raises(InputError, match=f"edited is damaged: .*{why}"):
            catalog.import_("edited")
        assert everything(driver) == theirs

    catalog.ingests()
    driver.execute_query("CREATE (:Theirs {name: 'kept'})")
    theirs = everything(driver)
    failing = Catalog(progress=lambda said: said.endswith("names") and 1 / 0)
    with failing, pytest.raises(ZeroDivisionError):
        failing.import_(LATEST)
    assert everything(driver) == theirs
    refused("line 1 lacks a valid `clock`", lambda header, *_: header.pop("clock"))
    refused("line 2 lacks a valid `name`", lambda _, first, __: first["name"].pop("name"))
    refused("valid `at`", lambda _, first, __: first["fact"].update(at="noon"))
    refused("valid `label`", lambda _, first, __: first["note"].update(label="Catalog"))
    refused("valid `type`", lambda _, first, __: first["edge"].update(type="HAS_RUN"))
    refused("out of order", lambda _, __, edited: edited.insert(-1, edited[1]))
