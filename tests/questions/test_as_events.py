"""Current lineage as OpenLineage events."""

import json

import pytest
from events import dataset, event
from headwater.catalog.questions import as_events
from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from support import copy_job, declare, empty, shared, write

LINEAGE = """
MATCH (d:Dataset)-[:HAS_COLUMN*0..1]->(target)-[e:DERIVED_FROM|INFLUENCED_BY]->(source)
MATCH (s:Dataset)-[:HAS_COLUMN*0..1]->(source)
RETURN [d.name, target.name, s.name, source.name, type(e), e.job, e.subtype, e.expression,
        coalesce(e.masking, false)] AS each
"""
DESCRIBED = """
MATCH (n:Dataset|Job)-[:HAS_COLUMN*0..1]->(m) WHERE m = n OR m.declared
RETURN [n.namespace, n.name, m.name, m.type, m.parent, m.description, m.owners, m.tags] AS each
UNION MATCH (n:Name)-[:NAMES]->(d) RETURN [n.name, d.name] AS each
"""
SQL = """
CREATE TABLE orders (id int, customer int, amount int);
CREATE TABLE customers (id int, email text, region text);
CREATE TABLE totals AS SELECT c.region, sum(o.amount) AS total
FROM orders o JOIN customers c ON c.id = o.customer WHERE o.amount > 0 GROUP BY c.region;
CREATE TABLE contacts AS SELECT id, md5(email) AS email FROM customers;
"""


@pytest.fixture
def filled(catalog, monkeypatch):
    monkeypatch.setattr(as_events, "_PAGE", 3)
    catalog.ingest(write("marts.sql", SQL))
    described = {"name": "b", "description": "Bees", "owners": ["ops"], "tags": ["tier=1"]}
    declare(
        catalog,
        copy_job("fill", "totals", "b", {"y": ["total"]}) | {"owners": ["data"]},
        {"name": "top up", "reads": ["contacts"], "writes": ["b"]},
        {"name": "look", "reads": ["b"]},
        datasets=[described],
    )
    catalog.alias("old_b", "b")
    catalog.tag("customers", "pii", column="email")
    home = {"name": "home", "type": "struct", "fields": [{"name": "zip", "type": "text"}]}
    people = dataset("people", schema={"fields": [home]})
    zips = dataset("zips", "zip", lineage={"zip": ["people.x"]})
    zips["facets"]["columnLineage"]["fields"]["zip"]["inputFields"][0]["field"] = "home.zip"
    catalog.receive([event("COMPLETE", 1, "zip", [people], [zips])])
    return catalog


def exported(catalog, namespace=None):
    found = catalog._session.ask(lambda view: list(as_events.current_events(view, namespace)))
    return json.loads(json.dumps(found))


def test_an_empty_catalog_learns_the_same_lineage_from_them(filled, driver):
    def graph():
        return [{repr(e["each"]) for e in filled.query(query)} for query in (LINEAGE, DESCRIBED)]

    before, events = graph(), exported(filled)
    assert len(before[0]) > 12
    of_one = exported(filled, "postgres://db:5432")
    assert sorted(e.get("dataset", e.get("job"))["name"] for e in of_one) == [
        "people",
        "zip",
        "zips",
    ]
    empty(driver)
    filled.receive(events)
    assert graph() == before


def test_they_pass_the_official_schemas(filled):
    files = shared("data/openlineage/spec").glob("**/*.json")
    specs = [json.loads(path.read_bytes()) for path in files if "registry" not in path.parts]
    registry = Registry().with_resources((e["$id"], Resource.from_contents(e)) for e in specs)

    def validate(value, url):
        checker = Draft202012Validator.FORMAT_CHECKER
        Draft202012Validator({"$ref": url}, registry=registry, format_checker=checker).validate(
            value
        )

    facets = set()
    for each in exported(filled):
        validate(each, each["schemaURL"])
        validate(each, each["schemaURL"].partition("#")[0])
        for holder in (each.get("dataset") or each["job"], *each.get("outputs", ())):
            for key, facet in holder["facets"].items():
                validate(facet, facet["_schemaURL"])
                facets.add(key)
    assert len(facets) == len(as_events._FACET_VERSIONS)
