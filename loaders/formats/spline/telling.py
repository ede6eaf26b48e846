"""An event and its plan as the account of one run."""

from collections.abc import Sequence
from typing import Any

from ...messages import Account, Message
from ...records import Access, Job, Name, Record, Run, Version, Write
from ...times import format_time
from .analysis import Analysis, analysis_of
from .events import Event, parse_event


def tell(messages: Sequence[Message], needed: Sequence[Message]) -> Account:
    """`needed` holds the event's plan. A plan with no event is no run, and says nothing."""
    told, plan = _event(messages), _plan(needed)
    if told is None or plan is None:
        return Account()
    event, namespace = told
    job = Name(namespace, plan.job)
    start = event.ended if event.started is None else event.started
    outcome = _success(job, plan) if event.error is None else _failure(job, plan)
    facts: list[tuple[int, Record]] = [(start, _run(job, event, plan)), (start, plan.plan)]
    return Account([*facts, *((event.ended, record) for record in outcome)], event.run)


def facets(messages: Sequence[Message], needed: Sequence[Message]) -> dict[str, Any]:
    """What a run's messages say that no record holds."""
    told, plan = _event(messages), _plan(needed)
    if told is None:
        return {}
    event = told[0]
    of_plan = plan.facets if plan else {}
    labels = [each for each in (of_plan.get("labels"), event.labels) if isinstance(each, dict)]
    found = {**event.extra, **of_plan, "planId": event.plan, "durationNs": None}
    found["labels"] = {key: value for each in labels for key, value in each.items()}
    return {key: found[key] for key in sorted(found) if found[key] not in (None, {})}


def _event(messages: Sequence[Message]) -> tuple[Event, str] | None:
    """Of several reports of one run a failure stands, and then one that has a duration."""
    bodies = (each.body for each in sorted(messages, key=lambda each: each.id) if each.needs)
    return max(
        ((parse_event(body), body["namespace"]) for body in bodies),
        key=lambda each: (each[0].error is not None, each[0].started is not None),
        default=None,
    )


def _plan(needed: Sequence[Message]) -> Analysis | None:
    best = max(needed, key=lambda each: (analysis_of(each).version, each.id), default=None)
    return analysis_of(best) if best else None


def _run(job: Name, event: Event, plan: Analysis) -> Run:
    failed, reads = event.error is not None, plan.reads
    if plan.sole_scan and not failed:
        reads = (_measured(reads[0], event, "readMetrics", "filesSize"),)
    return Run(
        job,
        event.run,
        "failed" if failed else "completed",
        started=None if event.started is None else format_time(event.started),
        ended=format_time(event.ended),
        error=event.error,
        reads=reads,
        writes=() if failed else (_measured(plan.output, event, "writeMetrics", "numOutputBytes"),),
        plan=plan.plan_id,
        attempted=(plan.output,) if failed else (),
    )


def _measured(version: Version, event: Event, group: str, size: str) -> Version:
    rows = event.metric(group, "numOutputRows")
    return version._replace(rows=rows, bytes=event.metric(group, size))


def _success(job: Name, plan: Analysis) -> list[Record]:
    output, inputs = plan.output.dataset, tuple(each.dataset for each in plan.reads)
    accesses = (*(Access(each, "read") for each in inputs), Access(output, "write"))
    return [
        Job(job, "/".join(output), accesses=accesses, uses=plan.uses, plan=plan.plan_id),
        *plan.descriptions,
        Write(
            job,
            output,
            "reported",
            plan.mode,
            inputs,
            edges=plan.edges,
            generated=plan.generated,
            gaps=plan.gaps,
            unexplained=plan.unexplained,
        ),
    ]


def _failure(job: Name, plan: Analysis) -> list[Record]:
    output = plan.output.dataset
    return [
        Job(job, f"failed {'/'.join(output)}"),
        Write(job, output, "reported", outcome="failed"),
    ]
