"""Reading what has lately happened in the whole catalog, without reading every run."""

from typing import NamedTuple

from ...loaders.records import FAILED_STATES, Run
from ...loaders.times import format_time, parse_time
from .facts.standing import LATEST
from .runs import key_of
from .view.reader import View

_ALL = 2**31 - 1  # the most that Cypher takes as the end of a slice


class Census(NamedTuple):
    datasets: int
    jobs: int
    runs: int


class Runs(NamedTuple):
    newest: list[Run]
    total: int


class Troubled(NamedTuple):
    """Datasets and jobs, among them the first that are stale and the first that have gaps."""

    datasets: list[str]
    jobs: list[str]
    stale_count: int | None = None  # None: all are here, to be counted
    gap_count: int | None = None


def census(view: View, namespace: str | None) -> Census:
    [now] = view.tx.run("activity/census", namespace=namespace, at=_until(view))
    datasets, jobs = now["datasets"], now["jobs"]
    if view.at != LATEST:
        dataset_ids, job_ids = view.everything()
        proper = [each for each in view.jobs(job_ids).values() if each.kind == "job"]
        datasets, jobs = (
            sum(namespace in (None, each.name.namespace) for each in found)
            for found in (view.datasets(dataset_ids).values(), proper)
        )
    return Census(datasets, jobs, now["runs"])


def runs(view: View, namespace: str | None, limit: int | None, begun: int) -> tuple[Runs, Runs]:
    """Those that last began, and those that last failed. `begun` is from the census."""
    tx, given = view.tx, {"at": _until(view), "namespace": namespace}

    def first(query: str) -> tuple[list[Run], set[str]]:
        """With the keys of those passed over: a run may be told of only when it has ended."""
        wanted = asked = limit or _ALL
        while True:
            keys = tx.values(query, limit=asked, **given)
            known = view.resolver.runs(keys)
            if len(known) >= wanted or len(keys) < asked:
                return list(known.values())[:wanted], set(keys) - known.keys()
            asked *= 2

    latest, untold = first("activity/latest_runs")
    failed, untold_failures = first("activity/failed_runs")
    failures = tx.values("activity/failed_count", **given)[0] - len(untold_failures)
    if view.at != LATEST:
        # The view knows only how a run last ended, and a retry may have kept its id.
        keys = tx.values("activity/unfinished", time=format_time(view.at), **given)
        known = view.resolver.runs(keys)
        untold |= set(keys) - known.keys()
        retried = [run for run in known.values() if run.state in FAILED_STATES]
        failed, failures = sorted(failed + retried, key=_newest_first), failures + len(retried)
    return Runs(latest, begun - len(untold)), Runs(failed[:limit], failures)


def troubled(view: View, namespace: str | None, limit: int | None) -> Troubled:
    if view.at != LATEST:
        return Troubled(*view.everything())
    given = {"earliest": -LATEST, "namespace": namespace, "limit": limit or _ALL}
    return Troubled(**view.tx.run("activity/troubled", **given)[0])


def _newest_first(run: Run) -> tuple[int, str]:
    time = run.ended or run.started
    return -parse_time(time) if time else 0, key_of(run)


def _until(view: View) -> int:
    """Just short of the time that a run which never began is stored with."""
    return min(view.at, LATEST - 1)
