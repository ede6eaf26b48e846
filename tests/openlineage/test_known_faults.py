"""Inputs that break other lineage tools."""

from events import copy, dataset, event, parent, run_id, source, time
from support import edges, gap_codes, names, public_graph

STREAMING = {"jobType": {"processingType": "STREAMING"}}


def columns(catalog, name, **options):
    return [each["name"] for each in catalog.show(name, **options)["columns"]]


def one_by_one(catalog, *events):
    for each in events:
        catalog.receive([each])


def test_a_late_or_repeated_start_does_not_reopen_a_run(catalog):
    done = event("COMPLETE", 9, "j", ["a"], ["b"])
    one_by_one(catalog, done, event("START", 2, "j"), event("START", 1, "j"))
    one_by_one(catalog, event("OTHER", 20, "j"), event("START", 30, "j"))
    run = catalog.show(run=run_id("j"))
    assert (run["state"], run["started"], run["ended"]) == ("completed", time(1), time(9))
    assert edges(catalog.trace("b")) == {("a", "b")}


def test_a_failure_sticks_whichever_event_comes_first(catalog):
    catalog.receive([copy(0, "j", "old", "b", change="OVERWRITE")])
    complete = copy(6, "j", "new", "b", run="bad", change="OVERWRITE")
    catalog.receive([complete])
    assert edges(catalog.trace("b")) == {("new", "b")}
    catalog.receive([event("FAIL", 5, "j", run="bad", errorMessage={"message": "disk full"})])
    run = catalog.show(run=run_id("bad"))
    assert (run["state"], run["error"], run["wrote"]) == ("failed", "disk full", [])
    assert edges(catalog.trace("b", column="x")) == {("old.x", "b.x")}


def test_a_readers_schema_drops_no_column_and_changes_no_type(catalog):
    one_by_one(
        catalog,
        event("COMPLETE", 1, "write", [], [dataset("t", "a:bigint", "b")]),
        event("COMPLETE", 2, "read", [dataset("t", "a:long")], ["u"]),
    )
    assert [(c["name"], c["type"]) for c in catalog.show("t")["columns"]] == [
        ("a", "bigint"),
        ("b", "int"),
    ]
    catalog.receive([event("COMPLETE", 3, "write", [], [dataset("t", "a")], run=2)])
    assert columns(catalog, "t") == ["a"]


def test_a_write_reported_by_sibling_runs_gives_one_set_of_edges(catalog):
    catalog.receive([copy(n, f"app.step{n}", "a", "b", parent=parent("app")) for n in (1, 2)])
    assert len(catalog.trace("b")["edges"]) == len(catalog.trace("b", column="x")["edges"]) == 1


def test_the_same_events_again_store_nothing(catalog, driver):
    events = [event("START", 0, "j", ["a"]), copy(1, "j", "a", "b", run="j")]
    catalog.receive(events)
    before = public_graph(driver)
    again = catalog.receive([*reversed(events), *events])
    assert (again["status"], again["new_events"]) == ("unchanged", 0)
    assert public_graph(driver) == before


def test_a_run_is_the_union_of_its_events(catalog):
    one_by_one(
        catalog,
        event("COMPLETE", 2, "j", [], ["b"]),
        event("START", 1, "j", ["a"]),
        event("COMPLETE", 4, "no start", ["b"], ["c"]),
    )
    assert edges(catalog.trace("c")) == {("a", "b"), ("b", "c")}


def test_a_later_symlink_joins_two_chains(catalog):
    lake = {"namespace": "s3://lake"}
    folder = dataset("sales", "x", lineage={"x": ["raw.x"]}, **lake)
    catalog.receive(
        [event("COMPLETE", 1, "spark", [], [folder]), copy(2, "sql", "db.sales", "top")]
    )
    assert names(catalog.trace("top")) == ["top", "db.sales"]
    link = {"identifiers": [{"namespace": "postgres://db:5432", "name": "db.sales"}]}
    told = {"eventTime": time(3), "dataset": dataset("sales", symlinks=link, **lake)}
    ingest = catalog.receive([told])["ingest"]
    assert names(catalog.trace("top", column="x")) == ["top.x", "sales.x", "raw.x"]
    assert catalog.show("db.sales")["id"] == catalog.show("s3://lake/sales")["id"]
    assert [each["why"] for each in catalog.aliases()] == ["symlink"]
    catalog.undo(ingest)
    assert names(catalog.trace("top")) == ["top", "db.sales"]


def test_s3_and_s3a_are_one_dataset_within_an_event_and_between_events(catalog):
    out = dataset("out", "x", namespace="s3://b")
    out["facets"]["columnLineage"] = {
        "fields": {"x": {"inputFields": [source("/in.x", "s3a://b")]}}
    }
    catalog.receive([event("COMPLETE", 1, "j", [dataset("in", "x", namespace="s3://b")], [out])])
    catalog.receive([event("COMPLETE", 2, "k", [dataset("/out/", namespace="s3a://B")], ["t"])])
    assert edges(catalog.trace("t")) == {("in", "out"), ("out", "t")}
    assert edges(catalog.trace("out", column="x")) == {("in.x", "out.x")}
    assert len(catalog.show()["datasets"]) == 3


def test_a_partition_is_a_detail_of_its_table(catalog, driver):
    def at(path, **more):
        return dataset(path, namespace="s3://b", **more)

    one_by_one(
        catalog,
        event("COMPLETE", 1, "all", ["a"], [at("t", change="OVERWRITE")]),
        event("COMPLETE", 2, "day", ["b"], [at("t/day=1/", change="OVERWRITE")]),
        event("COMPLETE", 3, "read", [at("t/day=1/hour=2/part-00000-x.parquet")], ["c"]),
    )
    assert edges(catalog.trace("c")) == {("a", "t"), ("b", "t"), ("t", "c")}
    found = catalog.query(
        "MATCH (:Run)-[e]->(:Version) WHERE e.partitions IS NOT NULL "
        "RETURN type(e) AS use, e.partitions AS parts ORDER BY use"
    )
    assert found == [
        {"use": "READ", "parts": ["day=1/hour=2"]},
        {"use": "WROTE", "parts": ["day=1"]},
    ]


def test_case_counts_only_where_the_platform_says_so(catalog):
    for namespace in ("snowflake://org-a", "s3://bucket"):
        upper = dataset("DB.S.T", "X", namespace=namespace)
        lower = dataset("db.s.t", "x", namespace=namespace)
        out = dataset("out", "x", namespace=namespace, lineage={"x": ["db.s.t.x"]})
        one_by_one(
            catalog,
            event("COMPLETE", 1, "w", [], [upper], run=("w", namespace)),
            event("COMPLETE", 2, "r", [lower], [out], run=("r", namespace)),
        )
    assert len(catalog.show(namespace="snowflake://org-a")["datasets"]) == 2
    assert columns(catalog, "db.s.t", namespace="snowflake://org-a") == ["X"]
    assert len(catalog.show(namespace="s3://bucket")["datasets"]) == 3


def test_two_runs_of_one_job_keep_the_lineage_of_different_outputs(catalog):
    one_by_one(catalog, copy(1, "j", "a", "b"), copy(2, "j", "c", "d"))
    assert edges(catalog.trace("b")) == {("a", "b")}
    assert edges(catalog.trace("d")) == {("c", "d")}
    assert len(catalog.show(job="j")["datasets"]) == 4


def test_a_redefined_view_has_only_its_new_edges_and_history_has_the_old(catalog):
    one_by_one(catalog, copy(20, "define", "new", "v"), copy(10, "define", "old", "v"))
    assert edges(catalog.trace("v", column="x")) == {("new.x", "v.x")}
    assert edges(catalog.trace("v", column="x", as_of=time(15))) == {("old.x", "v.x")}


def test_a_stream_shows_its_lineage_while_it_runs_and_a_batch_does_not(catalog):
    catalog.receive([event("START", 1, "stream", ["a"], ["b"], job_facets=STREAMING)])
    catalog.receive([event("START", 1, "batch", ["a"], ["c"])])
    assert edges(catalog.trace("a", down=True)) == {("a", "b")}
    assert catalog.show(run=run_id("stream"))["state"] == "running"


def test_a_dropped_temporary_table_still_leads_to_the_real_sources(catalog):
    drops = [event("COMPLETE", 4, f"drop {t}", [], [dataset(t, change="DROP")]) for t in "tu"]
    one_by_one(
        catalog, copy(1, "1", "a", "t"), copy(2, "2", "t", "u"), copy(3, "3", "u", "b"), *drops
    )
    assert names(catalog.trace("b", column="x")) == ["b.x", "u.x", "t.x", "a.x"]
    catalog.receive([copy(5, "3", "other", "b")])
    assert names(catalog.trace("a", down=True)) == ["a"]


def test_a_write_that_reads_its_own_target_keeps_its_sources(catalog):
    out = dataset("t", "x", lineage={"x": ["a.x", "t.x"]})
    catalog.receive([event("COMPLETE", 1, "j", ["a", "t"], [out])])
    assert edges(catalog.trace("t", column="x")) == {("a.x", "t.x"), ("t.x", "t.x")}


def test_a_cycle_is_visited_once(catalog):
    catalog.receive([copy(1, "1", "a", "b"), copy(2, "2", "b", "c"), copy(3, "3", "c", "a")])
    assert names(catalog.trace("a", column="x")) == ["a.x", "c.x", "b.x"]
    assert len(catalog.impact("a")["affected"]) == 5


def test_a_field_that_no_schema_declared_keeps_its_edge(catalog):
    out = dataset("b", "x", lineage={"x": ["a.ghost"]})
    catalog.receive([event("COMPLETE", 1, "j", [dataset("a", "x")], [out])])
    trace = catalog.trace("b", column="x")
    assert edges(trace) == {("a.ghost", "b.x")}
    assert gap_codes(trace) == ["undeclared_column"]


def test_a_filter_under_each_of_500_columns_is_stored_once(catalog):
    wide = [f"c{n}" for n in range(500)]
    out = dataset("b", *wide, lineage={each: [f"a.{each}", "a.flag FILTER"] for each in wide})
    catalog.receive([event("COMPLETE", 1, "j", ["a"], [out])])
    found = catalog.query(
        "MATCH (n)-[e:INFLUENCED_BY]->() RETURN labels(n) AS on, e.subtype AS how"
    )
    assert found == [{"on": ["Dataset"], "how": "filter"}]


def test_an_hourly_job_adds_no_column_and_nothing_more_to_read(catalog, driver):
    def hourly(hour):
        done = copy(60 * hour, "j", "a", "b", change="OVERWRITE")
        [field] = done["outputs"][0]["facets"]["columnLineage"]["fields"]["x"]["inputFields"]
        field["transformations"][0]["description"] = f"x + {hour}"
        return done

    def sizes():
        return driver.execute_query(
            "RETURN COUNT { (:Column) }, COUNT { ()-[:DERIVED_FROM|USES]->() }, "
            "COUNT { (s:_Statement) WHERE s.kind <> 'run' }"
        ).records

    catalog.receive([hourly(0)])
    before = sizes()
    catalog.receive(map(hourly, range(1, 200)))
    assert sizes() == before
    [edge] = catalog.trace("b", column="x")["edges"]
    assert (edge["expression"], edge["run"]) == ("x + 199", run_id(("j", 60 * 199)))
    [edge] = catalog.trace("b", column="x", as_of=time(61))["edges"]
    assert edge["expression"] == "x + 1"


def test_a_huge_event_and_endless_names_are_accepted(catalog):
    long = "n" * 50_000
    out = dataset(long, long, namespace=long, lineage={long: ["a.x"]})
    huge = event("COMPLETE", 1, long, ["a"], [out], plan={"text": "0123456789" * 2_600_000})
    huge["run"]["runId"] = long
    catalog.receive([huge])
    assert edges(catalog.trace(long, column=long)) == {("a.x", f"{long}.{long}")}
    [run] = catalog.show(job=long)["runs"]
    assert len(catalog.show(run=run["id"])["facets"]["plan"]["text"]) == 26_000_000
