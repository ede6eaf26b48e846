"""A run, from all that was said of it."""

from dataclasses import replace

from ....loaders.records import FAILED_STATES, Run
from ....loaders.times import format_time, parse_time
from ..facts.standing import LATEST, Fact


def joined(facts: list[Fact[Run]], at: int) -> Run:
    """A run is the union of what was said of it. A failure sticks until a retry begins."""
    own = [fact for fact in facts if fact.record.state != "unknown"]
    parent = next((fact.record.parent for fact in (*own, *facts) if fact.record.parent), None)
    if not own:
        return replace(facts[-1].record, parent=parent)
    said = [fact.record if at == LATEST else _until(fact, at) for fact in own]
    if len(own) == 1 and not said[0].operation_times and said[0].state != "declared":
        return said[0] if said[0].parent == parent else replace(said[0], parent=parent)
    begun = max((parse_time(run.started) for run in said if run.started), default=None)
    failures = [
        run
        for fact, run in zip(own, said, strict=True)
        if run.state in FAILED_STATES
        and (begun is None or begun <= (parse_time(run.ended) if run.ended else fact.at))
    ]
    planned = next((fact for fact in reversed(own) if fact.record.plan), own[-1])
    stated = format_time(planned.at)
    return replace(
        planned.record,
        state=(failures or [run for run in said if run.ended] or said)[-1].state,
        started=min((run.started for run in said if run.started), key=parse_time, default=stated),
        ended=max((run.ended for run in said if run.ended), key=parse_time, default=None),
        error=failures[-1].error if failures else None,
        reads=tuple({each[:2]: each for run in said for each in run.reads}.values()),
        writes=tuple({each[:2]: each for run in said for each in run.writes}.values()),
        operation_times=tuple(time or stated for time in planned.record.operation_times),
        parent=parent,
    )


def _until(fact: Fact[Run], at: int) -> Run:
    """A reported run is one fact, dated from its start."""
    run = fact.record
    if run.ended is None or parse_time(run.ended) <= at or any(each.id for each in run.writes):
        return run
    attempted = (*run.attempted, *run.writes)
    return replace(run, state="running", ended=None, error=None, writes=(), attempted=attempted)
