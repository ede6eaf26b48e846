"""From a story's events to timed records."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ...messages import Account, Facets, Message
from ...naming import split_partition
from ...records import FAILED_STATES, Job, Name, Record, Run, RunName, Write
from .envelope import Json
from .merging import Merged, merge
from .models import is_deleted
from .runs import parents, run_of
from .work import Work, work_of

_MOST_STAGES = 20  # of a stream that gains datasets as it runs, kept for --as-of
_SHOWN_OTHERWISE = frozenset({"schema", "columnLineage", "sql", "parent"})


def tell(messages: Sequence[Message], needed: Sequence[Message] = ()) -> Account:
    merged = merge(messages)
    spent = frozenset({each.id for each in messages} - merged.needed)
    if merged.job is None or merged.run is None:
        return Account(_declared(merged), spent=spent)
    own = RunName(merged.job, merged.run)
    above = parents(merged, own)
    parent = above[0] if above else None
    work = work_of(merged, own.job, parent and parent.job)
    begun, latest = merged.earliest, merged.latest
    wrote = _has_written(merged, work)
    records = [run_of(merged, own, parent, work, wrote), *work.begun]
    records += (
        Run(*each, "unknown", parent=root) for each, root in pairwise([*above, None]) if each
    )
    facts = [(begun, record) for record in records]
    if wrote:
        facts += [(latest, record) for record in work.done]
        for at in sorted(set(merged.met.values()))[:_MOST_STAGES] if work.streaming else ():
            then = work_of(merged.until(at), own.job, parent and parent.job)
            facts += [(at, record) for record in then.done if at < latest]
    elif merged.state in FAILED_STATES:
        facts += [(latest, Write(own.job, e, "reported", outcome="failed")) for e in work.writes]
    return Account(facts, own.id, spent)


def _has_written(merged: Merged, work: Work) -> bool:
    """A stream writes as it runs. An event with no type is all that will be said of its run."""
    if merged.state == "completed" or merged.first.keys() == {None}:
        return True
    is_stream = work.streaming or merged.snapshot
    return is_stream and (merged.state == "running" or "RUNNING" in merged.first)


def _declared(merged: Merged) -> list[tuple[int, Record]]:
    """A dataset event's lineage is its definition, and counts as a job with the dataset's name."""
    work = work_of(merged, merged.job or next(iter(merged.outputs)), None)
    records = [*work.begun, *work.done]
    if merged.job is None and not any(isinstance(e, Write) and _tells(e) for e in records):
        records = [each for each in records if not isinstance(each, Write | Job)]
    return [(merged.latest, each) for each in records]


def _tells(write: Write) -> bool:
    return bool(write.inputs or write.outcome) or write.edges is not None


def facets(messages: Sequence[Message], needed: Sequence[Message], until: int) -> Facets:
    merged = merge(messages, until)
    datasets: dict[Name, Json] = {}
    for name, each in (*merged.inputs.items(), *merged.outputs.items()):
        datasets.setdefault(split_partition(name)[0], {}).update(_shown(each))
    return Facets(_shown(merged.run_facets), _shown(merged.job_facets), datasets)


def _shown(facets: Json) -> dict[str, Any]:
    """A deleted facet is None."""
    return {
        name: None if is_deleted(facets, name) else facet
        for name, facet in facets.items()
        if name not in _SHOWN_OTHERWISE
    }
