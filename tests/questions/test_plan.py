"""A job's operations, and one field lit through them."""

import pandas as pd
import pytest
from events import DB, copy, dataset, event, run_id, time
from headwater.catalog import InputError, NotFoundError, Pipeline
from support import copy_job, csv, declare, gap_codes, shared, write


def follows(plan):
    return [each["follows"] for each in plan["operations"]]


def lit(plan):
    """The lit fields that each operation makes."""
    return [[e["name"] for e in each["outputs"] if e["lit"]] for each in plan["operations"]]


def test_a_catalog_files_operations_follow_their_inputs(catalog, cli):
    declare(catalog, copy_job("j", "a", "b", {"sum": ["x", "y"], "z": ["y"]}), at=time(1))
    plan = catalog.plan("j")
    assert (follows(plan), plan["field"], plan["gaps"]) == ([[], [1], [1], [2, 3]], None, [])
    assert not any(each["lit"] for each in plan["operations"])
    x = plan["operations"][0]["outputs"][0]["id"]
    assert lit(catalog.plan("j", field=x)) == [["x"], ["sum"], [], []]
    assert lit(catalog.plan("j", field="z")) == [["y"], [], ["z"], []]
    assert "z passes through 3 of the 4 operations of j" in cli("plan j --field z").stdout
    assert cli("plan j --format csv").stdout.count("\nfield,") == 4

    catalog.rows.load(csv("b.csv", "sum", "1"), "b", job="j", run="r1", at=time(2))
    declare(catalog, copy_job("j", "a", "b", {"z": ["y"]}), at=time(3))
    assert len(catalog.plan("j")["operations"]) == 3
    assert follows(catalog.plan("j", as_of=time(2))) == follows(plan)
    of_run = catalog.plan(run="r1")
    assert (follows(of_run), gap_codes(of_run)) == (follows(plan), ["plan_of_job"])

    with pytest.raises(NotFoundError, match="no field 'zz'"):
        catalog.plan("j", field="zz")
    with pytest.raises(InputError, match="Name a job"):
        catalog.plan()


def test_a_scripts_fields_are_lit_one_by_one_until_it_does_not_tell(catalog):
    script = """
        CREATE TABLE one AS SELECT x + 1 AS p, y AS q, 5 AS r FROM a;
        CREATE TEMP TABLE t AS SELECT u, v FROM b;
        CREATE TABLE two AS SELECT u AS m, v AS n FROM t;
    """
    catalog.ingest(write("s.sql", script))
    assert lit(catalog.plan("s", field="p"))[:2] == [["x"], ["p"]]
    assert lit(catalog.plan("s", field="r"))[:2] == [[], ["r"]]
    assert gap_codes(catalog.plan("s", field="m")) == ["no_field_lineage"]


def test_a_job_that_reports_only_lineage_has_an_outline(catalog):
    output = dataset("b", "x", "n", lineage={"x": ["a.x"]}, whole=["a.k FILTER"])
    catalog.receive([event("COMPLETE", 1, "j", [dataset("a", "x", "k")], [output])])
    catalog.receive([event("COMPLETE", 1, "idle"), copy(2, "k", "c", "b", change="OVERWRITE")])
    for plan in (catalog.plan("j", field="x"), catalog.plan(run=run_id("j"), field="x")):
        assert [each["name"] for each in plan["operations"]] == ["read a", "make b", "write b"]
        assert (follows(plan), lit(plan)) == ([[], [1], [2]], [["x"], ["x"], []])
        assert plan["operations"][1]["parameters"] == {"filter": ["a.k"]}
        assert gap_codes(plan) == ["no_plan"]
    assert catalog.plan("idle")["operations"] == []
    catalog.receive([event("COMPLETE", 3, "mirror", ["a"], [dataset("a", namespace="replica")])])
    assert [e["namespace"] for e in catalog.plan("mirror")["operations"]] == [DB, None, "replica"]


def test_a_pipelines_plan_has_its_normalized_sequence(catalog):
    pipeline = Pipeline("ranking")
    source = pipeline.source("plain", pd.DataFrame({"x": [1]}))
    pipeline.output("ranked", source.pipe(pd.DataFrame.rank))
    catalog.run(pipeline)
    plan = catalog.plan("ranking", field="x")
    assert (follows(plan), lit(plan)) == ([[], [1], [2]], [["x"], ["x"], []])
    assert [step["transformations"] for step in plan["steps"]] == [["rank"]]


@pytest.mark.parametrize("tool", ["spline", "openlineage"])
def test_spark_plans_lead_from_their_reads_to_their_writes(catalog, tool):
    catalog.ingest(shared(f"data/spark/{tool}"))
    reached = 0
    for job in catalog.show()["jobs"][:8]:
        plan = catalog.plan(job["name"], namespace=job["namespace"])
        for each in plan["operations"]:
            assert all(0 < before < each["position"] for before in each["follows"])
        if plan["operations"] and (written := plan["operations"][-1]["inputs"]):
            plan = catalog.plan(job["name"], namespace=job["namespace"], field=written[0]["id"])
            reached += any(e["lit"] and e["type"] == "read" for e in plan["operations"])
    assert reached
