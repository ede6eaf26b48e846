"""Traces of datasets and columns, from catalog files, data files and the recorder."""

import pandas as pd
import pytest
from headwater.catalog import InputError, NotFoundError
from support import copy_job, csv, declare, edges, effects, ends, gap_codes, names, shared, write

SHOP = """
    datasets:
      - {name: contacts, owners: [sales], columns: [id, first, last, status, fax]}
      - {name: people, owners: [crm]}
    jobs:
      - name: enrich
        owners: [etl]
        operations:
          - {type: read, dataset: contacts, fields: [id, first, last, status, fax]}
          - {type: transform, inputs: [status], indirect: filter}
          - {type: transform, inputs: [first, last], outputs: [name], expression: first || last}
          - {type: transform, outputs: [stamp]}
          - {type: transform, inputs: [fax]}
          - {type: write, dataset: people, fields: [id, name, stamp]}
      - name: greet
        operations:
          - {type: read, dataset: people, fields: [name]}
          - {type: transform, inputs: [name], outputs: [hello]}
          - {type: write, dataset: letters, fields: [hello]}
"""


@pytest.fixture
def shop(catalog):
    catalog.ingest(write("shop.yaml", SHOP))
    return catalog


def test_the_shared_case_gives_what_its_header_says(catalog):
    catalog.ingest(shared("cases/enrich-customers.yaml"))
    assert edges(catalog.trace("customers", column="email")) == {
        ("crm_contacts.fname", "customers.email"),
        ("crm_contacts.lname", "customers.email"),
    }
    assert ends(catalog.trace("customers", column="loaded_at")) == {
        "customers.loaded_at": "generated"
    }
    for change in ("values", "drop"):
        impact = catalog.impact("crm_contacts", column="fax", change=change)
        assert (impact["affected"], impact["gaps"]) == ([], [])


def test_a_column_upstream(shop):
    trace = shop.trace("letters", column="hello")
    assert [(node["name"], node["depth"], node["end"]) for node in trace["nodes"]] == [
        ("letters.hello", 0, None),
        ("people.name", 1, None),
        ("contacts.first", 2, "source"),
        ("contacts.last", 2, "source"),
    ]
    assert trace["edges"][1] | {"source": 0, "target": 0} == {
        "source": 0,
        "target": 0,
        "kind": "direct",
        "subtype": "transformation",
        "basis": "declared",
        "confidence": None,
        "exact": True,
        "expression": "first || last",
        "masking": False,
        "job": "enrich",
        "run": None,
    }
    assert (trace["exact"], trace["truncated"], trace["gaps"]) == (True, False, [])


@pytest.mark.parametrize(
    ("dataset", "options", "expected"),
    [
        ("letters", {}, {("contacts", "people"), ("people", "letters")}),
        ("letters", {"absolute": True}, {("contacts", "letters")}),
        ("contacts", {"down": True, "absolute": True}, {("contacts", "letters")}),
        (
            "contacts",
            {"column": "first", "down": True, "absolute": True},
            {("contacts.first", "letters.hello")},
        ),
        ("contacts", {"column": "status", "down": True}, set()),
        (
            "people",
            {"column": "ID", "indirect": True},
            {("contacts.id", "people.id"), ("contacts.status", "people.id")},
        ),
        (
            "contacts",
            {"column": "status", "down": True, "indirect": True},
            {
                ("contacts.status", "people.id"),
                ("contacts.status", "people.name"),
                ("contacts.status", "people.stamp"),
                ("people.name", "letters.hello"),
            },
        ),
    ],
)
@pytest.mark.parametrize("as_of", [None, "2999-01-01"])
def test_directions_and_kinds(shop, dataset, options, expected, as_of):
    assert edges(shop.trace(dataset, as_of=as_of, **options)) == expected


def test_an_influence_on_a_dataset_is_stored_once_and_a_dropped_field_is_not_used(shop):
    found = shop.query("MATCH (a)-[e:INFLUENCED_BY]->(b) RETURN a.name, e.subtype, b.name")
    assert [list(each.values()) for each in found] == [["people", "filter", "status"]]
    used = shop.query("MATCH (:Job {name: 'enrich'})-[:USES]->(c) RETURN c.name AS name")
    assert {each["name"] for each in used} == {"id", "first", "last", "status"}


@pytest.mark.parametrize("bound", [{"depth": 1}, {"limit": 2}])
def test_a_trace_that_is_cut_says_where(shop, bound):
    trace = shop.trace("letters", column="hello", **bound)
    assert (ends(trace), trace["truncated"]) == ({"people.name": "limit"}, True)


@pytest.mark.parametrize("bound", [{"depth": 2}, {"limit": 4}, {"limit": 0}])
def test_a_trace_that_just_fits_is_not_cut(shop, bound):
    assert not shop.trace("letters", column="hello", **bound)["truncated"]


def test_diamonds_and_cycles_visit_each_column_once(catalog):
    both = {"x": ["x", "y"], "y": ["x", "y"]}
    declare(catalog, *(copy_job(f"j{n}", f"t{n}", f"t{(n + 1) % 60}", both) for n in range(60)))
    for as_of in (None, "2999-01-01"):
        trace = catalog.trace("t0", column="x", as_of=as_of)
        assert (len(trace["nodes"]), len(trace["edges"])) == (120, 240)
    assert len(catalog.trace("t0", column="x", absolute=True)["edges"]) == 1
    assert len(catalog.impact("t0", column="x")["affected"]) == 119 + 60 + 60


def test_a_job_with_no_operations_is_a_gap_both_ways(shop):
    declare(
        shop,
        {"name": "export", "reads": ["people"], "writes": ["dump"]},
        datasets=[{"name": "dump", "columns": ["line"]}],
    )
    up = shop.trace("dump", column="line")
    assert (ends(up), gap_codes(up)) == ({"dump.line": "gap"}, ["no_column_lineage"])
    assert gap_codes(shop.trace("contacts", column="first", down=True)) == ["no_column_lineage"]
    assert effects(shop.impact("contacts", column="first"))["dump"] == "unknown"


@pytest.mark.parametrize("schema_first", [True, False])
def test_wildcards_follow_a_schema_whenever_it_arrives(catalog, schema_first):
    chain = write(
        "chain.yaml",
        """
        jobs:
          - name: clean
            operations:
              - {type: read, dataset: raw, fields: [raw.*]}
              - {type: transform, inputs: [secret]}
              - {type: write, dataset: clean}
          - name: copy
            operations: [{type: read, dataset: clean}, {type: write, dataset: copy}]
        """,
    )
    schema = csv("raw.csv", "id,Secret", "1,x")
    for path in (schema, chain) if schema_first else (chain, schema):
        catalog.ingest(path)
        if path == chain and not schema_first:
            assert gap_codes(catalog.trace("copy")) == ["unknown_schema"]
    trace = catalog.trace("copy", column="id")
    assert (names(trace), trace["gaps"]) == (["copy.id", "clean.id", "raw.id"], [])
    catalog.ingest(csv("raw.csv", "id,Secret,city", "1,x,y"))
    assert [each["name"] for each in catalog.show("copy")["columns"]] == ["city", "id"]


def test_nested_fields_travel_with_their_struct(catalog):
    address = {"name": "address", "fields": ["city", "zip"]}
    declare(
        catalog, datasets=[{"name": n, "columns": [address]} for n in "ab"], file="schemas.yaml"
    )
    operations = [
        {"type": kind, "dataset": n, "fields": ["address"]}
        for kind, n in (("read", "a"), ("write", "b"))
    ]
    declare(
        catalog,
        {"name": "copy", "operations": operations},
        copy_job("pack", "b", "c", {"json": ["address"]}),
    )
    assert names(catalog.trace("a", column="address.city", down=True)) == [
        "a.address.city",
        "b.address.city",
        "c.json",
    ]


def test_schemas_come_from_parquet_and_excel(catalog):
    frame = pd.DataFrame({"id": [1], "at": [{"city": "Oslo"}]})
    frame.to_parquet("events.parquet")
    frame[["id"]].to_excel("book.xlsx", index=False)
    catalog.ingest(".")
    columns = catalog.show("events")["columns"]
    assert [each["name"] for each in columns] == ["id", "at", "at.city"]
    assert columns[0]["type"] == "int64"
    assert [each["name"] for each in catalog.show("book")["columns"]] == ["id"]


def test_names_are_found_by_their_tail_and_an_exact_match_wins(catalog):
    known = [
        "db.sales.orders",
        "db.archive.orders",
        "lake/raw/items",
        "items",
        "db.sales.customers",
    ]
    declare(catalog, datasets=[{"name": each} for each in known])
    assert catalog.show("sales.orders")["name"] == "db.sales.orders"
    assert catalog.show("raw/items")["name"] == "lake/raw/items"
    assert catalog.show("items")["name"] == "items"
    with pytest.raises(InputError, match=r"could be 'default/db\.archive\.orders' or"):
        catalog.show("orders")
    with pytest.raises(NotFoundError, match="Did you mean 'customers'"):
        catalog.show("custmers")
    with pytest.raises(NotFoundError, match="Did you mean 'default/items'"):
        catalog.show("items", namespace="other")


def test_a_misspelt_column_or_job_suggests_the_right_one(shop):
    with pytest.raises(NotFoundError, match="Did you mean 'status'"):
        shop.trace("contacts", column="staus")
    with pytest.raises(NotFoundError, match="Did you mean 'enrich'"):
        shop.show(job="enrch")


def record(catalog, column):
    with catalog.record("job") as job:
        job.read("a", {column: "integer"})
        job.transform("double", [column], ["y"], description="twice it")
        job.write("t", ["y"])


def test_identical_runs_share_a_plan_and_the_latest_one_stands(catalog):
    for column in "xxz":
        record(catalog, column)
    trace = catalog.trace("t", column="y")
    job = catalog.show(job="job")
    assert edges(trace) == {("a.z", "t.y")}
    assert trace["edges"][0]["run"] == job["runs"][0]["id"]
    assert catalog.query("MATCH (p:Plan) RETURN count(p) AS n") == [{"n": 2}]
    double = job["operations"][1]
    assert (job["run_count"], double["shape"], double["description"]) == (3, "simple", "twice it")
    assert double["inputs"] == [{"name": "z", "type": "integer", "expression": None}]
    assert job["runs"][0]["started"] <= double["time"] <= job["runs"][0]["ended"]


def test_a_run_that_raises_is_recorded_as_failed_and_changes_no_lineage(catalog):
    record(catalog, "x")
    with pytest.raises(ZeroDivisionError), catalog.record("job", run="bad") as job:
        job.read("b", ["x"])
        job.write("t", ["x"])
        raise ZeroDivisionError("oops")
    run = catalog.show(run="bad")
    assert (run["state"], run["error"], run["wrote"]) == ("failed", "ZeroDivisionError: oops", [])
    assert edges(catalog.trace("t")) == {("a", "t")}


def test_a_column_that_a_schema_loses_stays_while_lineage_refers_to_it(catalog):
    record(catalog, "x")
    with catalog.record("owner") as job:
        job.dataset("a", ["z"])
    for as_of in (None, "2999-01-01"):
        assert gap_codes(catalog.trace("t", column="y", as_of=as_of)) == ["undeclared_column"]
        assert [each["name"] for each in catalog.show("a", as_of=as_of)["columns"]] == ["z", "x"]
    record(catalog, "z")
    assert [each["name"] for each in catalog.show("a")["columns"]] == ["z"]


@pytest.mark.parametrize("as_of", [None, "2999-01-01"])
def test_search_and_show(shop, as_of):
    found = shop.search("ST", as_of=as_of)["matches"]
    assert [each["name"] for each in found] == [
        "contacts.status",
        "people.stamp",
        "contacts.first",
        "contacts.last",
    ]
    assert [(e["name"], e["matched"]) for e in shop.search("crm", as_of=as_of)["matches"]] == [
        ("people", "owner")
    ]
    assert shop.search("st", limit=1, as_of=as_of)["truncated"]
    people = shop.show("people", as_of=as_of)
    assert [(each["name"], each["origin"]) for each in people["columns"]] == [
        ("id", "derived"),
        ("name", "derived"),
        ("stamp", "generated"),
    ]
    assert [(each["name"], each["access"]) for each in people["jobs"]] == [
        ("enrich", "write"),
        ("greet", "read"),
    ]
    assert shop.show(job="enrich", as_of=as_of)["operations"][2]["shape"] == "aggregation"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"changes": "enrich people greet letters"}),
        ({"change": "drop"}, {"breaks": "enrich people", "changes": "greet letters"}),
        ({"column": "id"}, {"changes": "enrich people people.id"}),
        ({"column": "fax", "change": "drop"}, {}),
        (
            {"column": "first", "change": "rename:given"},
            {"breaks": "enrich people people.name", "changes": "greet letters letters.hello"},
        ),
        (
            {"column": "status"},
            {
                "changes": "enrich people people.id people.name people.stamp "
                "greet letters letters.hello"
            },
        ),
        (
            {"column": "id", "change": "retype:text"},
            {"unknown": "enrich people people.id greet letters"},
        ),
    ],
)
@pytest.mark.parametrize("as_of", [None, "2999-01-01"])
def test_impact(shop, options, expected, as_of):
    impact = shop.impact("contacts", as_of=as_of, **options)
    assert effects(impact) == {
        name: effect for effect, each in expected.items() for name in each.split()
    }
    known = {each["id"] for each in (*impact["start"], *impact["affected"])}
    for each in impact["affected"]:
        assert (each["path"][0], each["path"][-1]) == (impact["start"][0]["id"], each["id"])
        assert known >= set(each["path"])
        assert each["owners"] == {"people": ["crm"], "enrich": ["etl"]}.get(
            each["dataset"] or each["name"], []
        )


def test_a_dropped_column_passes_through_a_wildcard_and_breaks_the_job_that_names_it(catalog):
    star = [{"type": "read", "dataset": "a"}, {"type": "write", "dataset": "b"}]
    jobs = {"name": "star", "operations": star}, copy_job("named", "b", "c", {"y": ["x"]})
    declare(catalog, *jobs, datasets=[{"name": "a", "columns": ["x", "z"]}])
    assert effects(catalog.impact("a", column="x", change="drop")) == {
        **dict.fromkeys(["star", "b", "b.x"], "changes"),
        **dict.fromkeys(["named", "c", "c.y"], "breaks"),
    }


def test_an_access_of_unknown_type_is_unknown_in_an_impact(catalog):
    declare(catalog, {"name": "legacy", "accesses": ["a"], "writes": ["b"]})
    impact = catalog.impact("a", change="drop")
    assert (effects(impact), gap_codes(impact)) == (
        {"legacy": "unknown", "b": "unknown"},
        ["unknown_access"],
    )
    assert not catalog.trace("b")["exact"]


def test_search_knows_a_dataset_by_the_last_part_of_its_name(catalog):
    names = ["shop.main.customers", "/lake/customer"]
    declare(catalog, datasets=[{"name": name, "columns": ["customer_id"]} for name in names])
    found = [each["name"] for each in catalog.search("customer")["matches"]]
    assert found[:2] == ["/lake/customer", "shop.main.customers"]
    for text in ("shop.main.customers.customer_id", "Customers.cust", "customers."):
        found = [each["name"] for each in catalog.search(text)["matches"]]
        assert found == ["shop.main.customers.customer_id"]
