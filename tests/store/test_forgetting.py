"""`forget`: the person is gone from every property, stays gone, and the lineage keeps its shape."""

import json
import re
import threading

import duckdb
import pandas as pd
import pytest
from headwater.catalog import Catalog, InputError, NotFoundError, Pipeline, transformation
from headwater.catalog.store.forgetting import beyond
from headwater.catalog.store.forgetting.erasing import Erasure
from headwater.catalog.store.forgetting.quoting import Phrases, redacted
from headwater.catalog.store.forgetting.tombstones import check_import
from headwater.catalog.store.ids import name_id
from headwater.loaders.records import Name
from support import copy_job, csv, declare, ends, names, write

# All that is the marked person's has "zq" in it.
PEOPLE = ["id,name,city", "c1,Ann Berg,Oslo", "zq7,Zqara Vozq,Oslo", "c3,Bo Lind,Rome"]
ORDERS = ["id,customer,item,note", "o1,c1,tea,", "ozq1,zq7,tea,zq door", "ozq2,zq7,lost-zq,zq gate"]
SHOP = "duckdb:///shop.duckdb"
DATASETS = "MATCH (d:Dataset) RETURN d.name AS name"


def traces_of(driver, mark="zq"):
    """Every property of every node and relationship that holds the mark."""
    found = driver.execute_query(
        "MATCH (n) RETURN labels(n), properties(n) "
        "UNION ALL MATCH ()-[n]->() RETURN [type(n)] AS `labels(n)`, properties(n)"
    ).records
    return [
        (labels, key, value)
        for labels, properties in found
        for key, value in properties.items()
        if mark in f"{key} {value}".lower()
    ]


def shape(driver):
    query = """
        MATCH (r) WHERE r:Row OR r:RowSet
        RETURN r._batch, r._position, r._line, r.count, COLLECT {
          MATCH (r)-[e]->(far) RETURN [type(e), elementId(far)] ORDER BY elementId(e)
        }
        ORDER BY elementId(r)
    """
    return driver.execute_query(query).records


def numbers(result):
    return re.findall(r'"(\w+)": (\d+)', json.dumps(result))


def counts(result, part):
    return {each["dataset"]: each["rows"] for each in result[part]}


def listed(catalog, dataset, column):
    return [row["values"][column] for row in catalog.rows.list(dataset)["rows"]]


def load_files(catalog, night):
    """Each night's files have one more person, so that none is a repeat."""
    load, new = catalog.rows.load, f"n{night}"
    people = load(csv("people.csv", *PEOPLE, f"{new},New {night},Bern"), "people", key="id")
    load(csv("items.csv", "item,price", "tea,4"), "items", key="item")
    orders = csv("orders.csv", *ORDERS, f"o{new},{new},tea,")
    pointers = {"from_": {"people": "customer"}, "lookup": {"items": "item"}}
    load(orders, "orders", key="id", job="sell", **pointers)
    cities = ["city,who,night", f"Oslo,2,{night}", f"all,Bo Lind; ZQARA VOZQ,{night}"]
    load(csv("cities.csv", *cities), "cities", key="city")
    load(csv("spent.csv", "customer,total", f"zq7,{night}", "c1,4"), "spent", key="customer")
    links = ["people,c1,cities,Oslo", "people,zq7,cities,Oslo", "people,c3,cities,all"]
    links += ["people,zq7,cities,all", "orders,ozq1,spent,zq7", "orders,ozq2,spent,zq7"]
    links += ["orders,o1,spent,c1", "orders,gone-zq,spent,zq7"]
    header = "source_dataset,source_key,target_dataset,target_key"
    catalog.rows.link(csv("links.csv", header, *links))
    dropped = csv("dropped.csv", "id,why", "zq7,moved to zq street", "c3,twin of zq7")
    catalog.rows.discard(dropped, "people", job="sell", reason_column="why")
    return people


@transformation(filter=True)
def in_oslo(people):
    return people[people["city"] == "Oslo"]


def shout(people):
    return pd.DataFrame({"cry": people["name"].str.upper() + "!"})


def run_jobs(catalog, night):
    frame = pd.read_csv("people.csv")
    pipeline = Pipeline(f"declared{night}")
    people = pipeline.source("people", frame, key="id")
    pipeline.output(f"locals{night}", in_oslo(people), key="id")
    pipeline.output(f"cries{night}", people.pipe(shout))
    catalog.run(pipeline)
    with catalog.capture(f"frames{night}") as run:
        run.source("people", frame, key="id")
        run.output(f"badges{night}", frame.assign(badge=frame["name"] + str(night))[["badge"]])
    with duckdb.connect("shop.duckdb") as database:
        database.execute("CREATE OR REPLACE TABLE members AS FROM 'people.csv'")
    script = f"""
        CREATE OR REPLACE TABLE mails AS SELECT id, name || '@{night}' AS mail, city FROM members;
        CREATE OR REPLACE TABLE sizes AS SELECT city, count(*) AS n FROM mails GROUP BY city;
        CREATE OR REPLACE TABLE rolls{night} AS SELECT string_agg(mail) AS roll FROM mails;
    """
    catalog.run(write("mail.sql", script), on=SHOP, key={"mails": "id"})


def test_a_person_is_erased_from_every_property_and_stays_so(catalog, driver, cli):
    load_files(catalog, 1)
    load_files(catalog, 2)
    run_jobs(catalog, 2)
    declare(catalog, copy_job("export", "people", "crm", {"name": ["name"]}))
    marked, before, audit = traces_of(driver), shape(driver), catalog.audit()

    preview = catalog.forget("people", key="zq7")
    assert (preview["status"], traces_of(driver)) == ("dry_run", marked)
    assert counts(preview, "copies") == {
        **{"people": 2, "orders": 4, "spent": 2, "cities": 2},
        **{"locals2": 1, "cries2": 1, "badges2": 1},
    }
    assert counts(preview, "shared") == {"cities": 2, "cries2": 3}
    assert [(e["dataset"], e["versions"]) for e in preview["no_row_lineage"]] == [("crm", [])]

    receipts = [
        catalog.forget("people", key="zq7", apply=True),
        catalog.forget("members", where={"name": "Zqara Vozq"}, apply=True),
    ]
    assert traces_of(driver) == []
    assert "zq" not in json.dumps([receipts, catalog.ingests(), catalog.audit()]).lower()
    assert counts(receipts[0], "copies") == counts(preview, "copies")
    assert list(counts(receipts[1], "copies").values()) == [1, 1, 1]  # members, mails and rolls
    assert list(counts(receipts[1], "shared").values()) == [1]
    assert shape(driver) == before
    assert numbers(catalog.audit()) == numbers(audit)
    assert not catalog.query("MATCH (r:Row) WHERE r._forgotten AND r._hash IS NOT NULL RETURN r")
    assert "people: 2 erased" in catalog.ingests()[1]["what"]
    assert catalog.forget("people", key="zq7", apply=True)["status"] == "unchanged"
    assert catalog.forget("members", where={"name": "Zqara Vozq"})["status"] == "unchanged"
    with pytest.raises(InputError, match="cannot be undone"):
        catalog.undo(receipts[0]["ingest"])

    assert listed(catalog, "people", "name") == ["Ann Berg", "[forgotten]", "Bo Lind", "New 2"]
    assert listed(catalog, "cities", "who") == ["2", "[forgotten]"]
    assert listed(catalog, "items", "price") == ["4"]
    [row] = catalog.rows.list("people", key="zq7")["rows"]
    assert row["forgotten"] and row["key"].startswith("forgotten-")
    assert catalog.rows.list("orders", where={"note": ""})["total"] == 2  # they are no nulls
    assert re.search(rf"{row['key']}\] .* \[forgotten\]", cli("trace cities --key Oslo").output)
    assert "twin of [forgotten]" in cli("trace people --key c3 --down").output

    # The same person comes again by every way in, also into datasets that are new.
    reloaded = load_files(catalog, 3)
    run_jobs(catalog, 3)
    assert traces_of(driver) == []
    assert reloaded["load"]["blanked"] == 1 and "1 of the rows" in reloaded["warnings"][0]
    assert listed(catalog, "orders", "customer") == ["c1", "[forgotten]", "[forgotten]", "n3"]
    assert listed(catalog, "cries3", "cry") == ["ANN BERG!", "[forgotten]", "BO LIND!", "NEW 3!"]
    assert listed(catalog, "sizes", "n").count("[forgotten]") == 0
    for dataset, key in (("spent", "zq7"), ("locals3", "zq7"), ("badges3", 2)):
        trace = catalog.trace(dataset, key=key)
        assert ends(trace)[f"people[{row['key']}]"] == "source"
        assert {e["version"] for e in trace["nodes"] if e["dataset"] == "people"} == {3}
    # Forgotten rows are known again, so the same job once more finds nothing new.
    again = catalog.run("mail.sql", on=SHOP, key={"mails": "id"})[0]
    assert [each for each in again["loads"] if each["ingest"] == again["ingest"]] == []


def test_what_is_a_copy_and_what_is_not_reached(catalog, driver, cli):
    load = catalog.rows.load
    load(csv("raw.csv", "name", "Zqara", "Ann"), "raw")
    load(csv("late.csv", "id,name", "9,Other"), "people", key="id")
    load(csv("early.csv", "who,gift", "1,zq hat"), "gifts", from_={"people": "who"})
    people = csv("people.csv", "id,name,city,line", "1,Zqara,Bern,1", "2,Ann,Oslo,2", "3,Bo,Oslo,")
    load(people, "people", key="id", from_={"raw": "line"})
    load(csv("renamed.csv", "id,name", "1,Zqara Wed"), "people", key="id", mode="upsert")
    load(csv("towns.csv", "city,n,of", "Bern,1,1"), "towns", key="city", from_={"people": "of"})
    load(csv("months.csv", "id,n", "1,2"), "months", key="id")  # her key, but only by chance
    load(csv("due.csv", "people_id,n", "1,2"), "due", key="people_id")  # her key indeed
    links = [f"people,{each},{target},1" for each in "12" for target in ("months", "due")]
    header = "source_dataset,source_key,target_dataset,target_key"
    catalog.rows.link(csv("links.csv", header, *links))
    declare(catalog, copy_job("dump", "people", "dump", {"name": ["name"]}))
    load(csv("dump.csv", "name", "zqara"), "dump")

    shown = cli("forget people --where name=Zqara").output
    assert "  raw: 1 row in version 1 (key 1)" in shown and "Nothing was changed" in shown
    result = json.loads(cli("forget people --where name=Zqara --apply --format json").stdout)
    assert counts(result, "copies") == {"people": 2, "gifts": 1, "towns": 1, "due": 1}
    assert [counts(result, each) for each in ("shared", "upstream", "downstream")] == [
        {"months": 1},
        {"raw": 1},
        {"dump": 1},
    ]
    assert [(e["dataset"], e["versions"]) for e in result["no_row_lineage"]] == [("dump", [1])]
    assert sorted(value for _, _, value in traces_of(driver)) == ["Zqara", "zqara"]
    assert catalog.rows.list("people")["total"] == 3  # the upsert still supersedes

    # Her town was no secret: another's may take its place, even by an upsert.
    towns = csv("towns.csv", "city,n,of", "Bern,2,2")
    load(towns, "towns", key="city", from_={"people": "of"}, mode="upsert")
    assert listed(catalog, "towns", "n") == ["2"]
    assert "people[2]" in names(catalog.trace("towns", key="Bern"))

    # Rows that come with no pointers are blanked once a link shows whose they are.
    load(csv("cards.csv", "id,text", "a,Dear Zqara", "b,Dear Ann"), "cards", key="id")
    linked = catalog.rows.link(csv("cards_of.csv", header, "people,1,cards,a", "people,2,cards,b"))
    assert linked["load"]["blanked"] == 1
    assert listed(catalog, "cards", "text") == ["[forgotten]", "Dear Ann"]

    # A position is someone else's in another version, and in the next load.
    load(csv("raw.csv", "name", "Ann", "Zqara"), "raw")
    result = catalog.forget("raw", key=2, apply=True)
    assert counts(result, "copies") == {"raw": 2} and "only positions" in result["warnings"][0]
    load(csv("raw.csv", "name", "Bo", "Ann", "Zqara"), "raw")
    assert listed(catalog, "raw", "name") == ["Bo", "Ann", "[forgotten]"]

    # A group goes with the last of its members.
    assert "months" in counts(catalog.forget("people", key=2), "copies")

    with pytest.raises(NotFoundError, match="nothing was erased"):
        catalog.forget("people", key="77", apply=True)
    assert "Did you mean 'name'" in cli("forget people --where nmae=Bo", 2).output
    assert "one person at a time" in cli("forget people --key 2 --key 3", 2).output
    assert "not empty" in cli("forget people --where name=", 2).output
    assert "Say whom" in cli("forget people", 2).output

    def importing(carried):
        people = [name_id(Name("default", "people"))]
        catalog._session.db.read(lambda tx: check_import(tx, people, carried))

    importing({each["id"] for each in catalog.query("MATCH (t:_Tombstone) RETURN t.id AS id")})
    with pytest.raises(InputError, match="forgotten rows that the export may still hold"):
        importing(set())


def test_captured_tables_that_change_in_place(catalog, driver):
    def run(script):
        return catalog.run(write("job.sql", script), on=SHOP)[0]

    def table(name):
        return next(each["name"] for each in catalog.query(DATASETS) if each["name"].endswith(name))

    with duckdb.connect("shop.duckdb") as database:
        database.execute("""
            CREATE TABLE users (site INT, id INT, name TEXT, PRIMARY KEY (site, id));
            INSERT INTO users SELECT 1, range, if(range = 7, 'Zqara', 'User ' || range)
            FROM range(12);
            CREATE TABLE calls AS SELECT range % 12 AS id, DATE '2025-01-01' + range::INT AS day,
              if(range % 12 = 7, 'about zq ' || range, 'none') AS note FROM range(240);
        """)
    report = """
        CREATE OR REPLACE TABLE log AS SELECT id, name, day, note FROM calls JOIN users USING (id);
        CREATE OR REPLACE TABLE ranks AS SELECT name, count(*) OVER () AS n FROM users;
        CREATE OR REPLACE TABLE talk AS SELECT name, count(*) AS n FROM log GROUP BY name;
        CREATE OR REPLACE TABLE notes AS SELECT string_agg(note) AS notes FROM log;
        CREATE OR REPLACE TABLE last AS SELECT max(day) AS day FROM log WHERE id <= 7;
    """
    run(report)
    run("UPDATE users SET name = name || ' Wed' WHERE id = 7; DELETE FROM users WHERE id = 0;")
    first = catalog.forget("users", key=(1, 7), apply=True)
    assert counts(first, "upstream") == {table("calls"): 20}
    assert counts(first, "shared") == {table("ranks"): 11, table("last"): 1}
    assert counts(first, "copies")[table("notes")] == 1
    catalog.forget("calls", where={"id": 7}, apply=True)
    assert traces_of(driver) == []

    updated = run("UPDATE users SET name = name || ' III' WHERE id = 7;")
    assert [(e["mode"], e["blanked"]) for e in updated["loads"]][-1] == ("upsert", 1)
    warnings = run(report)["warnings"]
    assert traces_of(driver) == []
    assert all("was forgotten" in each for each in warnings)
    for name, column, blank, rows in (("users", "name", 1, 11), ("log", "note", 20, 220)):
        values = [row["values"][column] for row in catalog.rows.list(name, limit=0)["rows"]]
        assert (values.count("[forgotten]"), len(values)) == (blank, rows)
    assert listed(catalog, "talk", "n").count(20) == 10
    assert listed(catalog, "last", "day") != ["[forgotten]"]
    assert catalog.audit()["ok"]
    catalog.ingest(write("vip.sql", "CREATE VIEW vip AS SELECT 'USER 11' AS name"))
    assert [catalog.forget("users", key=(1, n))["jobs"] for n in (1, 11)] == [[], ["vip"]]


def test_what_names_the_person_beside_their_rows(catalog, monkeypatch):
    with duckdb.connect("shop.duckdb") as database:
        database.execute("""
            CREATE TABLE staff (mail TEXT PRIMARY KEY, boss TEXT);
            INSERT INTO staff VALUES ('zq@x.org', NULL), ('bo@x.org', 'zq@x.org');
        """)
    catalog.run(write("leave.sql", "DELETE FROM staff WHERE mail = 'zq@x.org'"), on=SHOP)
    monkeypatch.setattr(beyond, "_RECORDS_READ", 1)
    result = catalog.forget("staff", key="zq@x.org", apply=True)
    [discard] = catalog.query(template="discards", params={"dataset": "shop.main.staff"})
    assert "mail = '[forgotten]'" in discard["reason"] and result["discard_count"] == 1
    assert counts(result, "downstream") == {"shop.main.staff": 2}  # Bo's row, in each version
    assert "more jobs may quote" in result["warnings"][-1]


def test_sets_aliases_omitted_keys_and_inferred_links(catalog, driver):
    load = catalog.rows.load
    visits = ["who,page", *(f"{who},/{n}" for who in ("zq@x.org", "bo@x.org") for n in range(21))]
    uses = csv("uses.csv", "who,what", "zq@x.org,zq1", "zq@x.org,zq2", "bo@x.org,b", "bo@x.org,c")
    load(csv("visits.csv", *visits), "old_visits", key="who", omit="who")
    catalog.alias("old_visits", "visits")
    load(csv("visits.csv", *visits), "visits", key="who", keys_only=True, run="second")
    load(uses, "uses", from_={"visits": "who"})
    erased = catalog.forget("visits", where={"who": "zq@x.org"}, apply=True)
    assert counts(erased, "copies") == {"visits": 42, "uses": 2}
    catalog.alias("old_visits", "visits", remove=True)
    assert load(csv("visits.csv", *visits), "old_visits", key="who")["load"]["blanked"] == 21
    assert load(uses, "uses", from_={"old_visits": "who"})["load"]["blanked"] == 2
    assert len(catalog.query("MATCH (s:RowSet) RETURN s")) == 4 and traces_of(driver) == []

    rows = [f"K-{n * 37},{'Zqara' if n == 4 else 'Name'} {n * n * 91}" for n in range(12)]
    load(csv("staff.csv", "id,name", *rows), "staff", key="id")
    load(csv("rota.csv", "id,name", *rows[2:]), "rota", key="id")
    catalog.forget("staff", key="K-148", apply=True)
    repaired = catalog.repair("staff.csv", "rota.csv", source="staff", apply=True)
    assert "show 1 row" in " ".join(repaired["warnings"]) and traces_of(driver) == []


def test_it_is_all_or_nothing_and_waits_for_a_running_load(catalog, driver, monkeypatch):
    catalog.rows.load(csv("people.csv", *PEOPLE), "people", key="id")
    marked, write_all = traces_of(driver), Erasure.write

    def interrupted(erasure, tx):
        write_all(erasure, tx)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Erasure, "write", interrupted)
        catalog.forget("people", key="zq7", apply=True)
    assert traces_of(driver) == marked and len(catalog.ingests()) == 1

    staged, waiting = threading.Event(), threading.Event()

    def pause(message):
        if message.startswith("Staged"):
            staged.set()
            assert waiting.wait(60)

    def load():
        with Catalog(progress=pause) as other:
            other.rows.load(csv("orders.csv", *ORDERS), "orders", from_={"people": "customer"})

    loader = threading.Thread(target=load)
    loader.start()
    assert staged.wait(60)
    with Catalog(progress=lambda text: text.startswith("Waiting") and waiting.set()) as forgetter:
        result = forgetter.forget("people", key="zq7", apply=True)
    loader.join()
    assert counts(result, "copies") == {"people": 1, "orders": 2}
    assert traces_of(driver) == []


def test_a_quote_is_whole_words_in_any_case():
    sought = Phrases.of(["Ann Berg", "berg@x.org", "17", "forgotten"])
    text = "ANN  BERG@x.org, not Anna Berg; see 17 and 170 [forgotten]"
    assert (
        redacted(text, sought) == "[forgotten], not Anna Berg; see [forgotten] and 170 [forgotten]"
    )
