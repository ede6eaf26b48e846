"""Listing rows: pages, filters, row sets, and rows by their ids."""

import csv as csv_module
import io

import pytest
from headwater.catalog import InputError, NotFoundError
from headwater.catalog.questions import row_list
from headwater.catalog.store.rows import binding, listing
from support import copy_job, csv, declare, names, write


def keys(page):
    return [row["key"] for row in page["rows"]]


def read(text):
    return list(csv_module.DictReader(io.StringIO(text)))


def sets(trace):
    return [node for node in trace["nodes"] if node["type"] == "rowset"]


@pytest.fixture
def people(catalog):
    first = csv("a.csv", "id,city,pin", "9,Oslo,1", "10,Tromsø,2", "2,Oslo,3", "2,Bergen,4")
    catalog.rows.load(first, "people", key="id", omit="pin", at="2026-01-01")
    second = csv("b.csv", "id,City", "7,=OSLO", "1,Oslo")
    catalog.rows.load(second, "people", key="id", mode="append", at="2026-01-03")
    return catalog


def test_pages_are_in_the_order_of_the_files(people, cli):
    everything = ["9", "10", "2", "2", "7", "1"]
    for offset in range(8):
        page = people.rows.list("people", offset=offset, limit=2)
        assert keys(page) == everything[offset : offset + 2]
        assert (page["total"], page["more"]) == (6, offset < 4)
    page = people.rows.list("people", limit=0)
    assert (page["version"], page["key"], page["omitted"]) == (2, ["id"], ["pin"])
    assert [(row["file"], row["line"]) for row in page["rows"][3:5]] == [("a.csv", 5), ("b.csv", 2)]
    for earlier in ({"version": 1}, {"as_of": "2026-01-02"}):
        assert keys(people.rows.list("people", **earlier)) == everything[:4]

    assert "Rows 1 to 2 of 6" in cli("rows list people --limit 2").stdout
    assert "--offset 2" in read(cli("rows list people --limit 2 --format csv").stdout)[-1]["_note"]
    streamed = cli("rows list people --limit 0 --format csv").stdout
    assert streamed == cli("rows list people --format csv").stdout
    assert [row["city"] for row in read(streamed)][3:] == ["Bergen", "'=OSLO", "Oslo"]


def test_filters_and_upserts(people, monkeypatch):
    def listed(**given):
        page = people.rows.list("people", **given)
        return keys(page), page["total"], page["more"]

    assert listed(key=2) == (["2", "2"], 2, False)
    assert listed(key=2, where={"CITY": "Oslo"}) == (["2"], 1, False)
    assert listed(key="none") == ([], 0, False)
    assert listed(contains="TROMSØ") == (["10"], 1, False)
    assert listed(contains="osl", offset=1, limit=2) == (["2", "7"], 4, True)
    assert listed(contains="osl", offset=9) == ([], 4, False)
    monkeypatch.setattr(row_list, "_COUNTED", 5)
    assert listed(contains="osl", limit=1) == (["9"], None, True)
    assert listed(contains="osl", offset=3) == (["1"], 4, False)

    people.rows.load(csv("c.csv", "id,city", "2,Bodø"), "people", key="id", mode="upsert")
    assert listed() == (["9", "10", "7", "1", "2"], 5, False)
    assert listed(offset=2, limit=1) == (["7"], 5, True)
    assert listed(where={"city": "Bergen"}) == ([], 0, False)
    before = people.rows.list("people", version=1)["rows"]
    assert [row["current"] for row in before] == [True, True, False, False]


def test_a_stream_fails_rather_than_end_early_when_a_load_is_undone(people):
    streams = [people.rows.stream("people", **given)[1] for given in ({}, {"contains": "=OSLO"})]
    people.undo(people.ingests(limit=1)[0]["id"])
    for rows in streams:
        with pytest.raises(NotFoundError, match="removed while they were listed"):
            list(rows)


def test_a_dataset_with_no_rows_and_bad_questions(people):
    declare(people, copy_job("j", "people", "bare", {"x": ["city"]}))
    page = people.rows.list("bare")
    assert (page["columns"], page["total"], page["version"]) == (["x"], 0, None)
    for given, words in [
        ({}, "Name a dataset"),
        ({"set": "no:set1"}, "no row set"),
        ({"dataset": "people", "where": {"pin": 1}}, "not stored"),
        ({"dataset": "people", "offset": -1}, "whole number"),
        ({"dataset": "people", "version": 1, "as_of": "2d"}, "by itself"),
    ]:
        with pytest.raises(InputError, match=words):
            people.rows.list(**given)


def test_a_row_is_traced_by_its_id_even_once_superseded(people):
    bergen = people.rows.list("people", key=2)["rows"][1]["id"]
    people.rows.load(csv("v.csv", "id,who", "v,2"), "visits", key="id", from_={"people": "who"})
    people.rows.load(csv("c.csv", "id,town", "2,Bodø"), "people", key="id")
    [start, *rest] = people.trace("people", row=bergen, down=True)["nodes"]
    assert (start["line"], start["current"], rest[-1]["name"]) == (5, False, "visits[v]")
    cell = people.trace("people", row=bergen, column="city")["nodes"][0]
    assert cell["values"] == {"city": "Bergen"}
    assert "visits[v]" in [each["name"] for each in people.impact("people", row=bergen)["affected"]]
    with pytest.raises(InputError, match="is in 'people'"):
        people.trace("visits", row=bergen)
    for given in ({"row": bergen + "9"}, {"row": "x"}, {"row": bergen, "as_of": "2025-01-01"}):
        with pytest.raises(NotFoundError):
            people.trace("people", **given)


@pytest.mark.parametrize("small", [0, 100])
def test_the_rows_of_a_set(people, monkeypatch, small):
    monkeypatch.setattr(listing, "_SMALL_SET", small)
    monkeypatch.setattr(binding, "_FLAT_MATCHES", 1)
    twice = csv("v.csv", "id,who", "v,2", "w,2", "x,2")
    people.rows.load(twice, "visits", key="id", from_={"people": "who"})
    people.rows.load(csv("c.csv", "id,city", "2,Bodø"), "people", key="id")
    [found] = sets(people.trace("visits", key="v"))
    page = people.rows.list(set=found["id"], limit=1, offset=1)
    assert (page["dataset"], page["total"], page["more"]) == ("people", 2, False)
    assert page["rows"][0]["values"]["city"] == "Bergen"
    assert people.rows.list("people", set=found["id"], contains="oslo")["total"] == 1
    with pytest.raises(NotFoundError, match="no row set"):
        people.rows.list(set=found["id"], as_of="2026-01-04")
    with pytest.raises(InputError, match="holds rows of 'people'"):
        people.rows.list("visits", set=found["id"])
    assert [row["line"] for row in people.rows.stream(set=found["id"])[1]] == [4, 5]


def test_a_set_that_spans_two_files_names_neither_and_lists_both(people, monkeypatch):
    monkeypatch.setattr(listing, "_SMALL_SET", 0)
    monkeypatch.setattr(binding, "_FLAT_MATCHES", 1)
    people.rows.load(csv("c.csv", "id,city", "9,Bodø"), "people", key="id", mode="append")
    visits = csv("v.csv", "id,who", *(f"{n},{who}" for n, who in enumerate("999222")))
    people.rows.load(visits, "visits", key="id", from_={"people": "who"})
    [both], [first] = (sets(people.trace("visits", key=n)) for n in (0, 3))
    assert [row["file"] for row in people.rows.list(set=both["id"])["rows"]] == ["a.csv", "c.csv"]
    assert (both["file"], both["version"], first["file"]) == (None, 3, "a.csv")


def test_sets_in_sets_give_each_row_once(catalog, driver, monkeypatch):
    monkeypatch.setattr(listing, "_SMALL_SET", 0)
    script = """
        CREATE TABLE n AS SELECT range AS i FROM range(60);
        CREATE TABLE w AS SELECT i, sum(s) OVER (PARTITION BY i // 10) AS t
        FROM (SELECT i, sum(i) OVER (PARTITION BY i % 12) AS s FROM n) ORDER BY i;
    """
    catalog.run(write("job.sql", script), on="duckdb:///job.duckdb")
    nested = driver.execute_query("MATCH (s:RowSet)-->(:RowSet) RETURN s.id").records
    [found] = sets(catalog.trace("w", where={"i": 0}, column="t", limit=2))
    assert found["id"].startswith(tuple(record[0] for record in nested))
    page = catalog.rows.list(set=found["id"], limit=0)
    assert [row["values"]["i"] for row in page["rows"]] == [n for n in range(60) if n % 12 < 10]
    assert page["total"] == 50


@pytest.mark.parametrize("small", [0, 100])
def test_very_many_direct_parents_are_counted_and_can_be_listed(catalog, monkeypatch, small):
    monkeypatch.setattr(listing, "_SMALL_SET", small)
    declare(catalog, copy_job("add", "sales", "total", {"sum": ["n"]}))
    catalog.rows.load(csv("sales.csv", "n", *map(str, range(70))), "sales")
    catalog.rows.load(csv("total.csv", "sum", "1"), "total", job="add")
    header = "source_dataset,source_key,target_dataset,target_key"
    links = csv("links.csv", header, *(f"sales,{n},total,1" for n in range(3, 63)))
    catalog.rows.link(links, job="add")
    for column, name in ((None, "sales[60 rows]"), ("sum", "sales[60 rows].n")):
        trace = catalog.trace("total", key=1, column=column, limit=30)
        [found] = sets(trace)
        assert (names(trace)[1:], found["end"], trace["truncated"]) == ([name], "limit", True)
        assert keys(catalog.rows.list(set=found["id"], limit=0)) == list(map(str, range(3, 63)))
    assert len(catalog.trace("total", key=1)["nodes"]) == 61
    catalog.rows.link(csv("more.csv", header, "sales,62,total,1", "sales,70,total,1"), job="add")
    assert catalog.rows.list(set=found["id"], offset=60)["rows"][0]["key"] == "70"
