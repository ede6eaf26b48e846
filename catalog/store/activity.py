"""Reading what has lately happened in the whole catalog, without reading every run."""

from typing import NamedTuple

from .facts.standing import LATEST
from .view.reader import View


class Census(NamedTuple):
    datasets: int
    jobs: int
    runs: int
    failed: int


def census(view: View, namespace: str | None) -> Census:
    [now] = view.tx.run("activity/census", namespace=namespace)
    [runs] = view.tx.run("activity/run_counts", at=_until(view), namespace=namespace)
    datasets, jobs = now["datasets"], now["jobs"]
    if view.at != LATEST:
        dataset_ids, job_ids = view.everything()
        proper = [each for each in view.jobs(job_ids).values() if each.kind == "job"]
        datasets, jobs = (
            sum(namespace in (None, each.name.namespace) for each in found)
            for found in (view.datasets(dataset_ids).values(), proper)
        )
    return Census(datasets, jobs, now["runs"] - runs["later"], runs["failed"])


def latest_runs(view: View, namespace: str | None, limit: int | None, *, failed: bool) -> list[str]:
    """The keys of the runs that last began, or last failed."""
    query = "activity/failed_runs" if failed else "activity/latest_runs"
    return view.tx.values(query, at=_until(view), namespace=namespace, limit=limit or LATEST)


def troubled(view: View) -> tuple[list[str], list[str]]:
    """Datasets and jobs, among them all that are stale or have gaps."""
    if view.at != LATEST:
        return view.everything()
    [found] = view.tx.run("activity/troubled", earliest=-LATEST)
    return found["datasets"], found["jobs"]


def _until(view: View) -> int:
    """Just short of the time that a run which never began is stored with."""
    return min(view.at, LATEST - 1)
