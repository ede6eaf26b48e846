import json

import pytest
from events import DB, copy, dataset, event, parent, run_id, source, time
from support import copy_job, declare, edges, effects, ends, gap_codes, names


def shown(catalog, name, *keys):
    found = catalog.show(name)
    return tuple(found[key] for key in keys)


def test_nested_fields_are_columns_in_their_stated_order(catalog):
    city = {"name": "city", "type": "string", "description": "Where"}
    fields = [
        {"name": "address", "type": "struct", "ordinal_position": 2, "fields": [city]},
        {"name": "id", "type": "int", "ordinal_position": 1, "description": None},
    ]
    out = dataset("b", schema={"fields": fields}, lineage={"address": ["a.x"], "ID": ["a.id"]})
    catalog.receive([event("COMPLETE", 1, "j", ["a"], [out])])
    found = catalog.show("b")
    assert [(c["name"], c["description"]) for c in found["columns"]] == [
        ("id", None),
        ("address", None),
        ("address.city", "Where"),
    ]
    assert found["gaps"] == []
    assert edges(catalog.trace("b", column="address.city")) == {("a.x", "b.address.city")}


def test_old_and_new_column_lineage_give_roles_and_masking(catalog):
    plain = {"namespace": DB, "name": "SHOP.A", "field": "x"}
    hashed = {"type": "DIRECT", "subtype": "TRANSFORMATION", "description": "md5", "masking": True}
    fields = {
        "old": {"inputFields": [plain], "transformationType": "MASKED"},
        "new": {"inputFields": [plain | {"name": "a", "transformations": [hashed]}]},
        "rank": {"inputFields": [source("shop.a.x WINDOW"), source("shop.a.y NOVEL")]},
    }
    facet = {"fields": fields, "dataset": [source("shop.a.y JOIN"), source("shop.a.x")]}
    catalog.receive([event("COMPLETE", 1, "j", ["shop.a"], [dataset("b", columnLineage=facet)])])
    found = catalog.query(
        "MATCH (n)-[e]->(c:Column) WHERE e.basis = 'reported' "
        "RETURN [n.name, c.name, e.subtype, e.masking, e.expression] AS edge ORDER BY edge"
    )
    assert [each["edge"] for each in found] == [
        ["b", "y", "join", None, None],
        ["new", "x", "transformation", True, "md5"],
        ["old", "x", "transformation", True, None],
        ["rank", "x", "window", None, None],
        ["rank", "y", "other", None, None],
    ]
    assert len(catalog.show()["datasets"]) == 2


def test_a_column_with_no_reported_source_is_a_gap_that_a_catalog_file_mends(catalog):
    def run(minute):
        out = dataset("b", "x", "udf", lineage={"x": ["a.x"]}, change="OVERWRITE")
        catalog.receive(
            [event("COMPLETE", minute, "j", [dataset("a", "x", "y")], [out], run=minute)]
        )

    run(1)
    trace = catalog.trace("b", column="udf")
    assert (ends(trace), gap_codes(trace)) == ({"b.udf": "gap"}, ["unreported_source"])
    assert catalog.trace("b", column="x")["gaps"] == []
    assert effects(catalog.impact("a", column="y"))["b.udf"] == "unknown"
    declare(catalog, copy_job("udf", "a", "b", {"udf": ["y"]}), namespace=DB, at=time(2))
    for minute in (3, 4):
        trace = catalog.trace("b", column="udf")
        assert (edges(trace), trace["gaps"], trace["exact"]) == ({("a.y", "b.udf")}, [], True)
        assert edges(catalog.trace("b", column="x")) == {("a.x", "b.x")}
        run(minute)


def test_the_lineage_facet_outranks_the_lists_and_column_lineage(catalog):
    def named(name, **more):
        return {"type": "DATASET", "namespace": DB, "name": name, **more}

    other = {"type": "JOB", "namespace": "jobs", "name": "model"}
    fields = {
        "x": {"inputs": [named("a", field="y")]},
        "now": {"inputs": [{"type": "JOB"}]},
        "score": {"inputs": [other]},
    }
    entries = [
        named("c", inputs=[named("a")], fields=fields),
        named("d", inputs=[named("b")]),
        named("e", inputs=[]),
        {"type": "JOB", "inputs": [named("settings", field="on")]},
    ]
    outputs = [dataset("c", lineage={"x": ["b.x"]}), "d", "e"]
    facets = {"lineage": {"entries": entries}}
    catalog.receive([copy(0, "j", "before", "e")])
    catalog.receive([event("COMPLETE", 1, "j", ["a", "b"], outputs, job_facets=facets)])
    assert [edges(catalog.trace(each)) for each in "cde"] == [{("a", "c")}, {("b", "d")}, set()]
    assert edges(catalog.trace("c", column="x")) == {("a.y", "c.x")}
    assert ends(catalog.trace("c", column="now")) == {"c.now": "generated"}
    assert gap_codes(catalog.trace("c", column="score")) == ["unreported_source"]
    assert effects(catalog.impact("settings", column="on", change="drop"))["j"] == "breaks"


def test_job_and_dataset_events_declare_with_no_run(catalog):
    declared = copy(1, "j", "a", "b")
    del declared["run"], declared["eventType"]
    view = dataset("v", "x", lineage={"x": ["b.x"]})
    catalog.receive([declared, {"eventTime": time(2), "dataset": view}])
    catalog.receive([{"eventTime": time(3), "dataset": dataset("lone", "y")}])
    assert names(catalog.trace("v", column="x")) == ["v.x", "b.x", "a.x"]
    assert catalog.show(job="j")["runs"] == []
    assert [each["name"] for each in catalog.show()["jobs"]] == ["j", "v"]
    assert shown(catalog, "lone", "updated", "jobs") == (None, [])


def test_facets_stay_until_they_are_replaced_or_deleted(catalog):
    def tell(minute, **facets):
        catalog.receive([{"eventTime": time(minute), "dataset": dataset("t", "email", **facets)}])

    tags = [{"key": "pii", "value": "true", "field": "email"}, {"key": "tier", "value": 1}]
    tell(
        1,
        documentation={"description": "People"},
        ownership={"owners": [{"name": "team:crm"}]},
        tags={"tags": tags},
        custom={"a": 1},
        gone={"b": 2},
    )
    tell(2, ownership={"owners": [{"name": "team:ops"}], "_deleted": False})
    keys = ("description", "owners", "tags")
    assert shown(catalog, "t", *keys) == ("People", ["team:ops"], ["tier=1"])
    assert catalog.show("t")["columns"][0]["tags"] == ["pii"]
    tell(3, **{name: {"_deleted": True} for name in ("documentation", "ownership", "tags", "gone")})
    assert shown(catalog, "t", *keys, "facets") == (None, [], [], {"custom": {"a": 1}})
    assert catalog.show("t")["columns"][0]["tags"] == []
    assert catalog.show("t", as_of=time(2))["facets"]["gone"] == {"b": 2}


def test_a_run_has_its_parents_sql_and_statistics(catalog):
    above = parent("task") | {"root": parent("dag")}
    done = copy(3, "query", "a", "b", run="query", parent=above)
    done["job"]["facets"] = {"sql": {"query": "INSERT INTO b SELECT x FROM a"}}
    done["outputs"][0]["outputFacets"] = {"outputStatistics": {"rowCount": 7, "size": 90}}
    catalog.receive([done, event("START", 1, "query")])
    chain = "MATCH p = (:Run {id: $id})-[:PART_OF*2]->() RETURN [r IN nodes(p) | r.state] AS states"
    given = {"id": run_id("query")}
    assert catalog.query(chain, params=given) == [{"states": ["completed", "unknown", "unknown"]}]
    catalog.receive([event("START", 0, "task"), event("FAIL", 9, "dag")])
    assert catalog.query(chain, params=given) == [{"states": ["completed", "running", "failed"]}]
    assert catalog.query(
        "MATCH (r:Run)-[w:WROTE]->() RETURN r.sql AS sql, r.duration AS s, properties(w) AS w"
    ) == [{"sql": "INSERT INTO b SELECT x FROM a", "s": 120, "w": {"rows": 7, "bytes": 90}}]
    assert catalog.show(run=run_id("query"), as_of=time(2))["state"] == "running"


@pytest.mark.parametrize(
    ("change", "sources"),
    [(None, {"a", "b"}), ("ALTER", {"a", "b"}), ("OVERWRITE", {"b"}), ("TRUNCATE", {"b"})],
)
def test_only_an_overwrite_retires_another_jobs_write(catalog, change, sources):
    catalog.receive([copy(1, "one", "a", "t"), copy(2, "two", "b", "t", change=change)])
    assert edges(catalog.trace("t")) == {(each, "t") for each in sources}


def test_a_truncated_table_keeps_its_lineage_until_it_is_filled_again(catalog):
    emptied = event("COMPLETE", 2, "clean", [], [dataset("t", change="TRUNCATE")])
    catalog.receive([copy(1, "one", "a", "t"), emptied])
    assert edges(catalog.trace("t")) == {("a", "t")}
    catalog.receive([copy(3, "two", "b", "t"), copy(4, "three", "c", "t")])
    assert edges(catalog.trace("t")) == {("b", "t"), ("c", "t")}


def test_a_dropped_table_loses_its_lineage_and_a_renamed_one_hands_it_on(catalog):
    change = {
        "lifecycleStateChange": "RENAME",
        "previousIdentifier": {"namespace": DB, "name": "t"},
    }
    renamed = event("COMPLETE", 2, "rename", [], [dataset("u", lifecycleStateChange=change)])
    catalog.receive([copy(1, "j", "a", "t"), renamed])
    assert names(catalog.trace("u", column="x")) == ["u.x", "t.x", "a.x"]
    assert [catalog.show(each)["dropped"] for each in "tu"] == [True, False]
    catalog.receive([event("COMPLETE", 3, "drop", [], [dataset("u", change="DROP")])])
    assert names(catalog.trace("a", down=True)) == ["a"]
    assert names(catalog.trace("a", down=True, as_of=time(2))) == ["a", "t", "u"]


def test_a_stream_keeps_few_events_to_read_and_its_lineage_after_a_failure(catalog, driver):
    facets = {"jobType": {"processingType": "STREAMING"}}
    for minute in range(6):
        beat = event("RUNNING", minute, "j", ["a"], ["b"], job_facets=facets, at={"n": minute})
        catalog.receive([beat])
    assert driver.execute_query("MATCH (s:_Story) RETURN size(s.messages)").records[0][0] == 2
    assert catalog.show("b")["updated"] is not None
    catalog.receive([event("FAIL", 9, "j")])
    assert edges(catalog.trace("b")) == {("a", "b")}
    for ingest in (7, 6):
        catalog.undo(ingest)
    assert catalog.show(run=run_id("j"))["facets"]["at"] == {"n": 4}


def test_a_snapshot_stands_alone(catalog):
    facets = {"jobType": {"emissionPattern": {"eventContentMode": "COMPLETE_SNAPSHOT"}}}
    catalog.receive(
        event("RUNNING", n, "j", [a], ["b"], job_facets=facets) for n, a in enumerate("xy")
    )
    assert edges(catalog.trace("b")) == {("y", "b")}
    assert edges(catalog.trace("b", as_of=time(0))) == {("x", "b")}
    assert catalog.show(job="j")["run_count"] == 1


def test_a_malformed_facet_is_a_gap_and_the_rest_of_the_event_counts(catalog):
    out = dataset("b", columnLineage={"fields": ["x"]}, schema={"fields": [{"type": "int"}]})
    catalog.receive([event("COMPLETE", 1, "j", ["a"], [out], extractionError={"failedTasks": 1})])
    trace = catalog.trace("b")
    assert edges(trace) == {("a", "b")}
    assert gap_codes(trace) == ["extraction_error", "unreadable_facet", "unreadable_facet"]
    assert any("`schema.fields.0.name` is missing" in gap["message"] for gap in trace["gaps"])


def test_secrets_and_environments_are_never_stored(catalog, driver):
    import zlib

    uri = {"uri": "jdbc:postgresql://db/x?user=me&password=hunter2"}
    read = dataset("a", namespace="postgres://me:hunter2@db:5432", dataSource=uri)
    dumps = {
        "environmentVariables": {"environmentVariables": [{"name": "K", "value": "hunter2"}]},
        "environment-properties": {"environment-properties": {"k": "hunter2"}},
    }
    catalog.receive([copy(0, "i", "raw", "a")])
    catalog.receive(
        [event("COMPLETE", 1, "j", [read], ["b"], mine={"db.password": "hunter2"}, **dumps)]
    )
    nodes = [dict(each["n"]) for each in driver.execute_query("MATCH (n) RETURN n").records]
    stored = json.dumps(nodes, default=lambda packed: zlib.decompress(packed).decode())
    assert "hunter2" not in stored
    assert "password=*****" in stored
    assert names(catalog.trace("b")) == ["b", "a", "raw"]


def test_glue_runs_are_runs_of_one_job(catalog):
    catalog.receive(copy(n, f"nativespark-daily-jr_{str(n) * 64}", "a", "b") for n in (1, 2))
    assert catalog.show(job="daily")["run_count"] == 2


def test_sparks_appends_and_a_jobs_other_partitions_keep_their_sources(catalog):
    spark = {"jobType": {"integration": "SPARK"}}
    for n, region in enumerate(("eu", "us")):
        part = dataset(f"q/region={region}", namespace="s3://b", change="OVERWRITE")
        catalog.receive([event("COMPLETE", n, "j", [region], ["all"], run=n + 1, job_facets=spark)])
        catalog.receive([event("COMPLETE", n, "k", [region], [part], run=region)])
    assert edges(catalog.trace("all")) == {("eu", "all"), ("us", "all")}
    assert edges(catalog.trace("q")) == {("eu", "q"), ("us", "q")}
    assert catalog.ingests()[0]["what"] == ["1 event", "k"]


def test_a_compaction_keeps_the_tables_sources(catalog):
    catalog.receive([copy(1, "load", "a", "b"), copy(2, "compact", "b", "b", change="OVERWRITE")])
    assert edges(catalog.trace("b", column="x")) == {("a.x", "b.x"), ("b.x", "b.x")}


def test_a_tools_names_are_never_taken_for_slips_of_the_hand(catalog):
    catalog.receive([copy(1, "j", "customers", "b")])
    assert catalog.receive([copy(2, "k", "customer", "c")])["warnings"] == []


def test_a_repeated_run_does_not_revive_what_a_truncation_removed(catalog):
    emptied = event("COMPLETE", 2, "clean", [], [dataset("t", change="TRUNCATE")])
    vague = event("COMPLETE", 4, "vague", ["other"], ["t"])
    catalog.receive([copy(1, "c", "old", "t"), emptied, vague])
    catalog.receive(copy(minute, "a", "new", "t") for minute in (3, 5))
    assert edges(catalog.trace("t", column="x")) == {("new.x", "t.x")}


def test_an_event_from_the_future_is_stored_with_a_warning(catalog):
    [warning] = catalog.receive([copy(10**8, "j", "a", "b")])["warnings"]
    assert "Check its producer's clock" in warning


def test_a_facets_tail_names_an_input_and_never_an_output(catalog):
    out = dataset("mart.orders", lineage={"x": ["orders.x"], "y": ["MART.ORDERS.y"]})
    catalog.receive([event("COMPLETE", 1, "j", ["raw.orders"], [out])])
    assert sorted(names(catalog.trace("mart.orders"))) == [
        "MART.ORDERS",
        "mart.orders",
        "raw.orders",
    ]


def test_a_streams_history_has_each_input_from_when_it_came(catalog):
    facets = {"jobType": {"processingType": "STREAMING"}}
    for minute, inputs in enumerate((["a"], ["a"], ["a", "late"], ["a", "late"])):
        catalog.receive(
            [event("RUNNING", minute, "j", inputs, ["b"], job_facets=facets, n={"n": minute})]
        )
    assert edges(catalog.trace("b", as_of=time(1))) == {("a", "b")}
    assert edges(catalog.trace("b", as_of=time(2))) == {("a", "b"), ("late", "b")}
    assert catalog.show(run=run_id("j"), as_of=time(1))["facets"]["n"] == {"n": 1}


def test_dated_outputs_keep_their_lineage_and_their_job_lists_the_latest(catalog):
    catalog.receive(copy(day, "j", "a", f"out_2026030{day}") for day in (1, 2))
    assert len(catalog.trace("a", down=True)["edges"]) == 2
    assert [each["name"] for each in catalog.show(job="j")["datasets"]] == ["a", "out_20260302"]
