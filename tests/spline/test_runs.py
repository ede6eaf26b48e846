"""Events, and the runs that they make of plans."""

from itertools import permutations

import pytest
from headwater.loaders.formats import spline
from headwater.loaders.formats.spline import event_message, facets, plan_message, tell
from headwater.loaders.messages import Account, run_story
from headwater.loaders.records import Dataset, Job, Name, Plan, Run, Version, Write
from spline.building import NOON, Builder, account, copy_plan, event, first_version, one, records

JOB, IN, OUT = Name("default", "job"), Name("file", "/in"), Name("file", "/out")
METRICS = {
    "appId": "app-1",
    "readMetrics": {"numOutputRows": 5, "filesSize": 50},
    "writeMetrics": {"numOutputRows": 4, "numOutputBytes": 40},
}


def test_shapes():
    values = [copy_plan(), first_version(copy_plan()), event(), {"operations": []}, [], None]
    assert list(map(spline.is_plan, values)) == [True, True, False, False, False, False]
    assert list(map(spline.is_event, values)) == [False, False, True, False, False, False]


def test_a_completed_run():
    told = account(copy_plan(), event(durationNs=2 * 10**9, extra=METRICS))
    plan = one(told, Plan).id
    assert [(time // 1000 - NOON, type(record)) for time, record in told.facts] == [
        *((-2000, Run), (-2000, Plan)),
        *((0, Job), (0, Dataset), (0, Dataset), (0, Write)),
    ]
    assert one(told, Run) == Run(
        JOB,
        told.run,
        "completed",
        "2026-03-01T11:59:58Z",
        "2026-03-01T12:00:00Z",
        reads=(Version(IN, rows=5, bytes=50),),
        writes=(Version(OUT, mode="overwrite", rows=4, bytes=40),),
        plan=plan,
    )
    accesses = ((IN, "read"), (OUT, "write"))
    assert one(told, Job) == Job(JOB, "file//out", accesses=accesses, plan=plan)


@pytest.mark.parametrize("error", ["boom " * 9999, {"message": "boom"}])
def test_a_failed_run_has_no_lineage(error):
    told = account(copy_plan(), event(error=error))
    run = one(told, Run)
    assert (run.state, run.writes, run.attempted) == (
        "failed",
        (),
        (Version(OUT, mode="overwrite"),),
    )
    assert "boom" in run.error and len(run.error) <= 4000
    assert [record for _, record in told.facts[2:]] == [
        Job(JOB, "failed file//out"),
        Write(JOB, OUT, "reported", outcome="failed"),
    ]


def test_nothing_is_told_until_both_have_come():
    plan, sent = plan_message(copy_plan(), None), event_message(event(), "prod")
    assert sent.needs == plan.story and plan.needs is None
    assert tell([plan], []) == tell([sent], []) == Account()
    told = tell([sent], [plan])
    assert sent.story == run_story(JOB, told.run)
    assert one(told, Run).job == ("prod", "job")


def test_ids_do_not_change():
    assert account(copy_plan()).run == "70caf61b-6366-50c4-ba2e-02f1dfcd05a1"
    unnamed = {**copy_plan(), "id": None}
    made = spline.plan_id(unnamed)
    assert made == spline.plan_id(dict(reversed(unnamed.items()))) != spline.plan_id(copy_plan())
    assert (
        event_message(event(planId=made.upper()), None).needs == plan_message(unnamed, None).story
    )


def test_order_does_not_matter_and_the_latest_version_stands():
    bodies = [first_version(copy_plan("old")), copy_plan("mid"), {**copy_plan(), "labels": {}}]
    plans = [plan_message(each, None) for each in bodies]
    sent = [event_message(each, None) for each in (event(), event(extra={"durationNs": 10**9}))]
    told = [tell(a, b) for a in permutations(sent) for b in permutations(plans)]
    assert all(each == told[0] for each in told)
    run = one(told[0], Run)
    assert (run.reads, run.started) == ((Version(IN),), "2026-03-01T11:59:59Z")


def test_runs_of_a_glue_job_repeat_their_records():
    def run(day):
        plan = copy_plan(f"in/day={day}", f"file:/out/day={day}")
        plan["name"] = f"nativespark-job-jr_{str(day) * 64}"
        return account(plan, event(timestamp=NOON + day))

    first, second = run(1), run(2)
    assert first.run != second.run and one(first, Run).job == JOB
    assert [each for _, each in first.facts[1:]] == [each for _, each in second.facts[1:]]
    assert one(second, Run).reads == (Version(IN, partitions=("day=2",)),)
    assert one(second, Run).writes == (Version(OUT, mode="overwrite", partitions=("day=2",)),)


@pytest.mark.parametrize(
    ("write", "mode", "coverage"),
    [
        ({}, "overwrite", "complete"),
        ({"append": True}, "append", "adds"),
        ({"outputSource": "file:/out/day=1"}, "append", "adds"),
        ({"name": "OverwritePartitionsDynamic"}, "append", "adds"),
        ({"params": {"partitionOverwriteMode": "DYNAMIC"}}, "append", "adds"),
        ({"params": {"writeOptions": {"replaceWhere": "day = 1"}}}, "append", "adds"),
        ({"params": {"deleteExpr": "(day#1 = 1)"}}, "append", "adds"),
        ({"params": {"deleteExpr": "true"}}, "overwrite", "complete"),
    ],
)
def test_modes(write, mode, coverage):
    plan = copy_plan()
    plan["operations"]["write"].update(write)
    assert (one(plan, Write).mode, records(plan, Dataset)[-1].coverage) == (mode, coverage)


def test_read_metrics_are_a_sum_and_so_count_only_for_a_single_scan():
    b = Builder()
    plan = b.write(b.step("Join", b.read("in", "a"), b.step("Range", columns=b.fresh("id"))))
    assert one(account(plan, event(extra=METRICS)), Run).reads == (Version(IN),)


def test_facets():
    plan = plan_message({**copy_plan(), "labels": {"team": ["a"], "env": ["test"]}}, None)
    sent = event_message(event(extra=METRICS, labels={"env": ["prod"]}), None)
    assert facets([sent], [plan]) == {
        **METRICS,
        "labels": {"team": ["a"], "env": ["prod"]},
        "planId": event()["planId"],
        "systemInfo": {"name": "spark", "version": "3.5.1"},
    }
    assert facets([sent], [])["appId"] == "app-1"
    assert facets([plan], []) == {}
