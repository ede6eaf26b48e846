"""run_results.json, as the runs that its events tell."""

import pytest
from dbt.manifests import generic_test, manifest, model, read, result, results, source, table
from headwater.loaders.formats.openlineage import tell
from headwater.loaders.records import Run, Version

RAW = source("raw")
GOOD, BAD, LATER = (model(name, "select 1", RAW) for name in ("good", "bad", "later"))
TEST = generic_test("unique", GOOD, "id", sql="select 1")


def runs(**options):
    stories = {}
    for each in read(manifest(RAW, GOOD, BAD, LATER, TEST), **options).messages:
        stories.setdefault(each.story, []).append(each)
    facts = [record for each in stories.values() for _, record in tell(each).facts]
    told = [each for each in facts if isinstance(each, Run) and each.state != "unknown"]
    return {each.job.name.rpartition(".")[2]: each for each in told}


def test_each_node_is_a_run_of_the_invocation():
    results(
        result(GOOD, rows=7),
        result(BAD, "error", message="No such column"),
        result(LATER, "skipped"),
        result(TEST, "fail", message="Got 2 results"),
        result({"unique_id": "unit_test.shop.good.case"}, "pass"),
    )
    found = runs()
    assert {name: (each.state, each.error) for name, each in found.items()} == {
        "dbt-run-shop": ("failed", None),
        "good": ("completed", None),
        "bad": ("failed", "No such column"),
        "later": ("aborted", "dbt says: skipped."),
        "unique_good_id": ("failed", "Got 2 results"),
    }
    good = found["good"]
    assert (good.started[:16], good.ended[:16]) == ("2026-03-01T02:00", "2026-03-01T02:05")
    assert good.reads == (Version(table("raw")),)
    assert good.writes == (Version(table("good"), rows=7),)
    assert good.parent.id == found["dbt-run-shop"].id
    assert [[e.dataset for e in found[key].attempted] for key in ("bad", "later")] == [
        [table("bad")],
        [],
    ]


def test_a_run_has_the_same_id_wherever_its_results_lie():
    first, copy = results(result(GOOD), path="a.json"), results(result(GOOD), path="b.json")
    other = results(result(GOOD), path="c.json", invocation_id="another")
    assert runs(run_results=first) == runs(run_results=copy)
    assert runs(run_results=first)["good"].id != runs(run_results=other)["good"].id


@pytest.mark.parametrize("command", ["compile", "generate", "show", "clone"])
def test_a_command_that_builds_nothing_makes_no_runs(command):
    results(result(GOOD), command=command)
    assert runs() == {}


@pytest.mark.parametrize("said", [{"rows_affected": -1}, {"rows_affected": 1, "code": "SUCCESS"}])
def test_a_count_that_is_not_of_rows_is_left_out(said):
    results(result(GOOD, adapter_response=said))
    assert runs()["good"].writes == (Version(table("good")),)


def test_results_of_nodes_that_are_gone_are_left_out_with_a_warning():
    results(result(GOOD), result(BAD))
    project = read(manifest(RAW), "given")
    [warning] = project.warnings
    assert "does not hold model.shop.good and 1 more" in warning
    assert not project.messages
