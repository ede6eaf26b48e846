"""The templates show the discards that `trace` shows, and no others."""

import duckdb
from support import csv, write

LINKS = "source_dataset,source_key,target_dataset,target_key"


def reasons(catalog, dataset, key):
    """Those of a trace down, which each template must agree with."""

    def given(nodes):
        return sorted(each["reason"] for node in nodes for each in node.get("discards") or ())

    row = {"dataset": dataset, "key": key}
    traced = given(catalog.trace(**row, down=True)["nodes"])
    for grain, start in (("row", row), ("cell", row | {"column": "id"})):
        for template in (f"{grain}_downstream", f"{grain}_destinations"):
            assert given(catalog.query(template=template, params=start)) == traced, template
    return traced


def test_a_later_run_of_the_job_takes_a_discards_place(catalog):
    def discard(reason, *keys):
        catalog.rows.discard(csv("dropped.csv", "id", *keys), "raw", job="job", reason=reason)

    keys = "again", "linked", "origin", "unmentioned"
    catalog.rows.load(csv("raw.csv", "id", *keys), "raw", key="id")
    catalog.rows.load(csv("out.csv", "id", "0"), "out", key="id", job="job")
    discard("old", *keys)
    out = csv("out.csv", "id,first", "1,", "2,origin")
    catalog.rows.load(out, "out", key="id", origin={"raw": "first"}, job="job")
    catalog.rows.link(csv("links.csv", LINKS, "raw,linked,out,1"))
    discard("new", "again")
    assert [reasons(catalog, "raw", key) for key in keys] == [["new"], [], [], ["old"]]


def test_an_incremental_job_takes_a_row_that_it_had_passed_over(catalog):
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute("CREATE TABLE raw (id INT PRIMARY KEY); INSERT INTO raw FROM range(3)")
        connection.execute("CREATE TABLE mart (id INT)")
    for night in range(2):
        script = write("job.sql", f"INSERT INTO mart FROM raw WHERE id = {night}")
        catalog.run(script, on="duckdb:///shop.duckdb")
    assert [len(reasons(catalog, "shop.main.raw", key)) for key in "12"] == [0, 1]
    listed = catalog.query(template="discards", params={"dataset": "shop.main.raw"})
    assert {each["key"]: each["current"] for each in listed} == {"1": False, "2": True}


def test_a_declared_discard_stands_when_its_own_dataset_comes_to_point_at_the_row(catalog):
    catalog.rows.load(csv("raw.csv", "id", "1"), "raw", key="id")
    catalog.rows.load(csv("out.csv", "id", "0"), "out", key="id", job="job")
    catalog.rows.discard(csv("dropped.csv", "id", "1"), "raw", job="job", reason="bad")
    more = csv("more.csv", "id,parent", "2,1")
    catalog.rows.load(more, "raw", key="id", mode="append", from_={"raw": "parent"}, job="fix")
    assert reasons(catalog, "raw", "1") == ["bad"]
    assert catalog.query(template="discards", params={"dataset": "raw"})[0]["current"]
