"""The public templates: they run in a plain client, agree with the commands, and never scan."""

import re

import pytest
from headwater import cypher
from headwater.catalog import InputError
from headwater.catalog.demo import clinic
from support import ROOT, csv

REPORT, SHEET = {"dataset": "billing_report"}, {"dataset": "clinic_sheet"}
STARTS = {
    "dataset": (REPORT, SHEET),
    "column": (REPORT | {"column": "total"}, SHEET | {"column": "Price"}),
    "row": (REPORT | {"key": "0101"}, SHEET | {"key": "2"}),
    "cell": (REPORT | {"key": "0103", "column": "total"}, SHEET | {"key": "2", "column": "Qty"}),
}
WALKS = {
    "upstream": {},
    "origins": {"absolute": True},
    "downstream": {"down": True},
    "destinations": {"down": True, "absolute": True},
}
QUERIES = sorted(ROOT.glob("cypher/**/*.cypher"))
# These are about the whole catalog, or stop at their first node.
MAY_SCAN = {"inspect", "list", "held", "all", "remove", "datasets", "some", "search", "labels"}
MAY_SCAN |= {"census", "first_datasets", "ownerless", "unpublished", "leased", "part", "wipe"}
MAY_SCAN |= {"lost_attachments"}


@pytest.fixture
def demo(catalog):
    """The demo, with a replaced version of one dataset for the walks to pass over."""
    clinic.load(catalog, "demo")
    for text in ("old", "new"):
        file = csv("notes.csv", "id,row,text", f"1,5002,{text}")
        catalog.rows.load(file, "notes", key="id", lookup={"staging": "row"}, namespace="demo")
    return catalog


def run(driver, name, **given):
    """As any client would: the file's text, and a value for every parameter."""
    template = cypher.template(name)
    parameters = {each.name: each.default for each in template.parameters} | given
    return [each.data() for each in driver.execute_query(template.text, parameters).records]


def places(nodes):
    return {(each["dataset"], each.get("key"), each.get("column"), each["depth"]) for each in nodes}


def test_each_walk_agrees_with_its_command(demo, driver):
    for grain, starts in STARTS.items():
        for walk, options in WALKS.items():
            start = starts["down" in options]
            nodes = demo.trace(**start, **options)["nodes"]
            expected = nodes[1:] if "absolute" in options else nodes
            assert len(nodes) > 1
            assert places(run(driver, f"{grain}_{walk}", **start)) == places(expected), (
                grain,
                walk,
            )


@pytest.mark.parametrize("grain", ["dataset", "column", "row"])
def test_each_impact_agrees_with_its_command(demo, driver, grain):
    start = STARTS[grain][1] | ({"column": "Service"} if grain == "column" else {})
    found = run(driver, f"{grain}_impact", **start)
    affected = [each for each in demo.impact(**start)["affected"] if each["effect"] == "changes"]
    expected = {each["id"]: each["owners"] for each in affected if each["type"] == grain}
    assert expected
    assert {e["id"]: e["owners"] for e in found if grain != "column" or e["column"]} == expected


def test_a_fields_operations_a_runs_rows_and_discards(demo, driver):
    operations = run(driver, "field_operations", dataset="charges", column="amount")
    assert [(each["type"], each["shape"], each["expression"]) for each in operations] == [
        ("read", "complex", None),
        ("transform", "aggregation", "coalesce(quantity, 1) * price"),
        ("write", "complex", None),
    ]
    assert all(each["time"] for each in operations)
    assert [each["key"] for each in run(driver, "run_rows", run="etl-73")] == ["1", "2", "3"]
    assert [(each["key"], each["job"]) for each in run(driver, "discards", dataset="staging")] == [
        ("5002", "dedupe_patients"),
        ("5005", "dedupe_patients"),
        ("5005", "split_charges"),
        ("5006", "dedupe_patients"),
    ]


def operators(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", ()):
        yield from operators(child)


def test_no_query_scans_the_catalog_or_follows_every_path(catalog, driver):
    for path in (each for each in QUERIES if each.stem != "indexes"):
        plan = driver.execute_query("EXPLAIN\n" + path.read_text()).summary.plan
        found = set(operators(plan))
        if path.stem not in MAY_SCAN:
            assert not [each for each in found if "Scan" in each], path.name
        if re.search(r"\*\d\.\.\]", path.read_text()):
            walks = {each for each in found if each.startswith(("VarLength", "Repeat"))}
            assert all("Pruning" in each for each in walks), path.name


@pytest.mark.parametrize("path", QUERIES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_each_query_opens_with_its_question_and_parameters(path):
    header, body = re.fullmatch(r"((?://.*\n)+)((?s:.*))", path.read_text()).groups()
    _, listed = header.split("// Parameters:")
    assert set(re.findall(r"\$\w+", listed)) == set(re.findall(r"\$\w+", body))


def test_the_queries_that_read_datasets_read_the_same_of_them():
    texts = (cypher.internal(f"read/{each}") for each in ("datasets", "upstream", "downstream"))
    assert (
        len({"".join(re.findall(r"d (\{\..*?\})", each, re.S)[0].split()) for each in texts}) == 1
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("CREATE (:Mine)", "read-only"),
        ("MATCH (n) DETACH DELETE n", "read-only"),
        ("CREATE INDEX FOR (n:Mine) ON (n.x)", "read-only"),
        ("CALL db.createLabel('Mine')", "read-only|refused"),
        ("CREATE USER mine SET PASSWORD 'long enough'", "read-only|refused"),
        ("TERMINATE TRANSACTION 'neo4j-transaction-0'", "read-only|end transactions"),
        ("LOAD CSV FROM 'file:///lineage.csv' AS line RETURN line", "files or URLs"),
        (
            "RETURN COUNT { LOAD CSV FROM 'file:///lineage.csv' AS line RETURN line }",
            "files or URLs",
        ),
        ("RETURN\n  1 +", r"line 2, column"),
        ("RETURN $missing", "--param"),
        ("RETURN 1 / 0", "by zero"),
    ],
)
def test_query_refuses(catalog, query, message):
    with pytest.raises(InputError, match=message):
        catalog.query(query)
    assert catalog.query("MATCH (n) RETURN labels(n) AS labels") == [{"labels": ["Catalog"]}]


def test_query_has_a_time_limit(catalog):
    endless = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a % b)"
    with pytest.raises(InputError, match=r"limit of 0\.2 seconds"):
        catalog.query(endless, timeout=0.2)


def test_query_returns_plain_values(catalog):
    [found] = catalog.query(
        "MATCH p = (c:Catalog) RETURN c, p, date('2024-01-02') AS day, 0.0 / 0 AS n"
    )
    node = {"format": 1, "product": "headwater"}
    assert found == {"c": node, "p": [node], "day": "2024-01-02", "n": "nan"}


@pytest.mark.parametrize(
    ("template", "params", "message"),
    [
        ("colum_upstream", {}, "Did you mean 'column_upstream'"),
        ("column_upstream", {"dataset": "charges"}, "needs --param column="),
        ("column_upstream", {"dataset": "charges", "colum": "x"}, "Did you mean 'column'"),
        ("column_upstream", {"dataset": "charges", "column": "amont"}, "Did you mean 'amount'"),
    ],
)
def test_a_misspelt_template_or_parameter(catalog, template, params, message):
    catalog.ingest(clinic.FOLDER / "clinic.yaml")
    with pytest.raises(InputError, match=message):
        catalog.query(template=template, params=params)
