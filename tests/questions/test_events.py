"""What events bring to look-up, show, trace and impact."""

import pytest
from events import copy, dataset, event, parent, run_id, time
from headwater.catalog import NotFoundError
from support import effects, ends, gap_codes


def test_a_dataset_is_found_by_any_spelling(catalog):
    outputs = [
        dataset("raw/sales", namespace="s3://lake"),
        dataset("/srv/x", namespace="file"),
        dataset("DB.PUBLIC.ORDERS", namespace="snowflake://acme"),
        dataset("shop.public.users"),
    ]
    catalog.receive([event("COMPLETE", 0, "dag/load", [], outputs)])
    spellings = {
        "raw/sales": [
            *("s3://lake/raw/sales", "s3a://lake/raw/sales/", "sales/day=1"),
            "s3a://lake/raw/sales/day=1/part-0000.parquet",
        ],
        "/srv/x": ["file:/srv/x", "file:///srv/x", "file:/srv/x/day=1"],
        "DB.PUBLIC.ORDERS": ["orders", "Public.Orders", "snowflake://acme/db.public.orders"],
        "shop.public.users": ["postgresql://db/shop.public.users"],
    }
    for name, texts in spellings.items():
        assert [catalog.show(text)["name"] for text in texts] == [name] * len(texts)
    for text in ("USERS", "s3://other/raw/sales", "users/day=1"):
        with pytest.raises(NotFoundError):
            catalog.show(text)
    assert catalog.show(job="jobs/dag/load") == catalog.show(job="dag/load")


def test_show_tells_of_freshness_and_of_a_family_of_runs(catalog, cli):
    written = dataset("b", "x", change="OVERWRITE", custom={"tier": 1})
    written["outputFacets"] = {"outputStatistics": {"rowCount": 7, "size": 512}}
    error = {"message": "No disk", "stackTrace": "IOException: No disk\n\tat A.b(A.java:1)"}
    part = {"parent": parent("app")}
    catalog.receive(
        [
            event("START", 0, "app"),
            event("START", 1, "ok", ["a"], job_facets={"sql": {"query": "SELECT x"}}, **part),
            event("COMPLETE", 3, "ok", ["a"], [written], engine={"version": "3"}),
            event("START", 4, "bad", ["a"], ["b"], **part),
            event("FAIL", 5, "bad", errorMessage=error),
            event("COMPLETE", 6, "app"),
        ]
    )
    table = catalog.show("b")
    assert (table["updated"], table["updated_by"]["job"]) == (time(3), "ok")
    assert (table["last_failure"]["job"], table["facets"]["custom"]) == ("bad", {"tier": 1})
    assert [run["state"] for run in table["runs"]] == ["failed", "completed"]
    assert catalog.show("b", as_of=time(4))["last_failure"] is None
    assert [each["updated"] for each in catalog.show()["datasets"]] == [None, time(3)]

    run = catalog.show(run=run_id("ok"))
    assert (run["duration"], run["sql"], run["parent"]["job"]) == (120, "SELECT x", "app")
    assert [(e["mode"], e["rows"], e["bytes"]) for e in run["wrote"]] == [("overwrite", 7, 512)]
    assert run["facets"]["engine"] == {"version": "3"}
    assert [each["name"] for each in catalog.show(run=run_id("bad"))["attempted"]] == ["b"]

    app = catalog.show(run=run_id("app"))
    assert [each["job"] for each in app["children"]] == ["bad", "ok"]
    assert (app["child_count"], app["failed_children"]) == (2, 1)
    app = catalog.show(run=run_id("app"), as_of=time(2))
    assert (app["state"], app["child_count"], app["failed_children"]) == ("running", 1, 0)
    assert "completed, with 1 failed child run" in cli("show --job app").stdout
    text = cli("show b").stdout
    assert "ago), by run" in text and "A.java" not in text


def test_a_column_with_no_reported_source_is_a_gap_both_ways(catalog):
    output = dataset("b", "x", "y", lineage={"x": ["a.x"]})
    catalog.receive([event("COMPLETE", 0, "ab", [dataset("a", "x", "z")], [output])])
    up = catalog.trace("b", column="y")
    assert (ends(up), gap_codes(up)) == ({"b.y": "gap"}, ["unreported_source"])
    assert gap_codes(catalog.trace("b", column="x")) == []
    down = catalog.trace("a", column="z", down=True)
    assert (ends(down), gap_codes(down)) == ({"a.z": "gap"}, ["unreported_source"])
    assert effects(catalog.impact("a", column="z")) == dict.fromkeys(["ab", "b", "b.y"], "unknown")
    assert effects(catalog.impact("a", column="x"))["b.x"] == "changes"


def test_a_trace_tells_of_masking_and_of_a_dropped_source(catalog, cli):
    hashed = copy(1, "hash", "b", "c")
    [field] = hashed["outputs"][0]["facets"]["columnLineage"]["fields"]["x"]["inputFields"]
    field["transformations"][0]["masking"] = True
    drop = event("COMPLETE", 2, "drop", [], [dataset("b", change="DROP")])
    catalog.receive([hashed, drop])
    assert catalog.show("b")["dropped"]
    for column, end in ((None, "b"), ("x", "b.x")):
        trace = catalog.trace("c", column=column)
        assert (ends(trace), gap_codes(trace)) == ({end: "gap"}, ["dropped"])
    assert "[masked]" in cli("trace c --column x").stdout
