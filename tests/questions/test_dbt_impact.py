"""Impact down to a dbt project's tests, dashboards and owners."""

import json
from pathlib import Path

import pytest
from dbt.manifests import built, generic_test, manifest, model, node, source
from support import gap_codes

STAGING = "select id, amount, status from shop.main.raw"
MART = "select id, amount * 2 as gross from shop.main.staging where status = 'paid'"


def project(staging=STAGING, mart=MART):
    raw = source("raw")
    first = model("staging", staging, raw)
    second = model("mart", mart, first, meta={"owner": "finance"})
    sql = "select gross from shop.main.mart where gross is null"
    board = node("exposure", "board", second, owner={"name": "Ana"})
    manifest(raw, first, second, generic_test("not_null", second, "gross", sql=sql), board)
    built((raw, {"id": "INTEGER", "amount": "DECIMAL(10,2)", "status": "VARCHAR"}))
    return "target/manifest.json"


def outcome(impact):
    """The effect on each model, and on the test and the dashboard."""
    return {
        each["name"].rpartition(".")[2] if each["type"] == "job" else each["type"]: each["effect"]
        for each in impact["affected"]
        if each["dataset"] is None
    }


@pytest.fixture
def shop(catalog):
    catalog.ingest(project())
    return catalog


def test_tests_and_exposures(shop):
    everything = dict.fromkeys(["staging", "mart", "test", "exposure"], "changes")
    cases = [
        ("raw", "amount", "values", everything),
        ("raw", "amount", "retype:INT", everything),
        ("raw", "amount", "drop", everything | {"staging": "breaks"}),
        ("staging", "amount", "drop", {"mart": "breaks", "test": "changes", "exposure": "breaks"}),
        ("mart", "gross", "rename:net", {"test": "breaks", "exposure": "unknown"}),
        ("mart", "id", "values", {"exposure": "changes"}),
        ("mart", None, "drop", {"test": "breaks", "exposure": "breaks"}),
    ]
    for dataset, column, change, expected in cases:
        impact = shop.impact(dataset, column=column, change=change)
        assert (outcome(impact), impact["gaps"]) == (expected, []), (dataset, column, change)
    owners = {each["type"]: each["owners"] for each in impact["affected"]}
    assert owners == {"test": ["finance"], "exposure": ["Ana"]}


def test_a_branch_of_the_project(shop):
    assert shop.impact(proposed=project())["proposed"] == []
    staging = STAGING.replace("amount", "amount as fee")
    impact = shop.impact(proposed=project(staging))
    assert [(e["column"], e["change"]) for e in impact["proposed"]] == [("amount", "rename:fee")]
    assert outcome(impact) == {"mart": "breaks", "test": "changes", "exposure": "breaks"}
    mended = shop.impact(proposed=project(staging, MART.replace("amount", "fee")))
    assert "breaks" not in outcome(mended).values() and mended["gaps"] == []
    uncompiled = shop.impact(proposed=project(None))
    assert [each["change"] for each in uncompiled["proposed"]] == ["unknown"]
    assert "not_compiled" in gap_codes(uncompiled) and outcome(uncompiled)["mart"] == "unknown"
    path = Path(project())
    content = json.loads(path.read_text())
    for each in content["nodes"].values():
        each["schema"] = "dev"
    path.write_text(json.dumps(content))
    assert "other_target" in gap_codes(shop.impact(proposed=path))
