"""Reading what runs did over time: their families, their versions, and when things were said."""

from collections.abc import Iterable
from typing import NamedTuple

from ...loaders.records import Run, Write
from ...loaders.times import format_time, parse_time
from .facts.standing import LATEST, only, revisions_of
from .facts.statements import statements_of
from .ids import run_key
from .view.reader import View


class Output(NamedTuple):
    dataset: str
    at: int


class Execution(NamedTuple):
    """A run, with just what following its data needs."""

    key: str
    id: str
    job: str  # its id
    outputs: list[Output]
    wholes: list[str]  # the keys of the runs that it is part of


class Reading(NamedTuple):
    key: str
    partitions: tuple[str, ...]


class Written(NamedTuple):
    """One run's write of one version, and the runs that began while it was the latest."""

    at: int
    key: str  # blank if it only emptied the dataset
    run: str
    overwrites: bool
    partitions: tuple[str, ...]
    readers: list[Reading]
    started: int | None = None
    parent: str | None = None  # its key


class Said(NamedTuple):
    """When a statement, or any of a lane, was made."""

    first: int
    last: int
    turned: int | None = None  # when the lane last held other words than its latest


def key_of(run: Run) -> str:
    return run_key(run.job, run.id)


def family(view: View, run: Run) -> list[Run]:
    """A run, and all that are part of it."""
    keys = set(view.tx.values("runs/descendants", key=key_of(run))) - {key_of(run)}
    return [run, *view.resolver.runs(sorted(keys)).values()]


def children(view: View, run: Run, limit: int) -> tuple[list[Run], int]:
    """A run's first children, with the failed ones ahead, and how many it has."""
    [found] = view.tx.run("runs/children", key=key_of(run), time=_time(view), limit=limit)
    return list(view.resolver.runs(found["keys"]).values()), found["count"]


def failed_parts(view: View, runs: Iterable[Run]) -> dict[str, int]:
    """By key, how many runs inside each of these have failed, if any has."""
    found = view.tx.run("runs/failed_parts", keys=list(map(key_of, runs)), time=_time(view))
    return {each["key"]: each["count"] for each in found}


def latest_writers(view: View, dataset: str, limit: int) -> list[str]:
    """The keys of the runs that last wrote a dataset, newest first."""
    names = view.names.ids(dataset)
    return view.tx.values("runs/latest_writers", names=names, at=view.at, limit=limit)


def executions(view: View, keys: Iterable[str]) -> dict[str, Execution]:
    found = view.tx.run("runs/outputs", keys=sorted(keys), at=view.at)
    view.names.load(name for each in found for name, _ in each["outputs"])
    return {
        each["key"]: Execution(
            each["key"],
            each["id"],
            each["job"],
            sorted(Output(view.names.dataset(name), at) for name, at in each["outputs"]),
            each["wholes"],
        )
        for each in found
    }


def writes_from(view: View, dataset: str, since: int, limit: int) -> list[Written]:
    """About `limit` of a dataset's writes, in order. Those of one moment come together."""
    kinds = _versions(view, dataset, since, limit), _emptyings(view, dataset, since, limit)
    until = min((each[-1].at for each in kinds if len(each) >= limit), default=view.at)
    writes = (write for each in kinds for write in each if write.at <= until)
    return sorted(writes, key=lambda write: (write.at, write.key))


def _emptyings(view: View, dataset: str, since: int, limit: int) -> list[Written]:
    """A drop or a truncation makes no version, and removes data as an overwrite does."""
    said = view.resolver.facts.about(view.names.ids(dataset)).values()
    writes = (fact.record for facts in said for fact in only(Write, facts))
    emptying = [write for write in writes if write.outcome in ("dropped", "emptied")]
    if not emptying:
        return []
    keys = [each.key[0] for each in statements_of(emptying, None) if each.kind == "write"]
    found = view.tx.run("runs/next_facts", statements=keys, since=since, at=view.at, limit=limit)
    return [Written(each["at"], "", each["run"], True, (), []) for each in found]


def _versions(view: View, dataset: str, since: int, limit: int) -> list[Written]:
    names = view.names.ids(dataset)
    found = view.tx.run("runs/versions_from", names=names, since=since, at=view.at, limit=limit)
    return [
        Written(
            each["at"],
            each["key"],
            each["run"],
            each["overwrites"],
            tuple(each["partitions"]),
            sorted(Reading(key, tuple(partitions)) for key, partitions in each["readers"]),
            parse_time(each["started"]) if each["started"] else None,
            each["parent"],
        )
        for each in found
    ]


def said_between(
    view: View, datasets: Iterable[str], after: int, until: int, *, turns: bool = False
) -> list[Said]:
    """When each statement about these datasets was first and last made, within a span.

    A source may retire a statement by leaving it out, so each of its revisions counts as one.
    """
    tx, subjects = view.tx, [name for each in datasets for name in view.names.ids(each)]
    found = tx.run("runs/said_between", subjects=subjects, after=after, until=until, turns=turns)
    revisions = revisions_of(tx, tx.values("facts/sources", subjects=subjects))
    times = {each.at for source in revisions.values() for each in source}
    revised = [Said(at, at) for at in times if after < at <= until]
    return [Said(**each) for each in found] + revised


def _time(view: View) -> str | None:
    return None if view.at == LATEST else format_time(view.at)
