"""What has run lately, what has failed, what is stale, and what is not understood?"""

from collections.abc import Iterator, Sequence

from ...loaders.times import format_time
from ..store import activity as store
from ..store.view.links import Links
from ..store.view.model import DatasetInfo, JobInfo
from ..store.view.reader import View
from . import nodes, run_summaries
from .freshness import newer_inputs
from .graph_shapes import Activity, OpenGap, Stale
from .lookup import Scope


def activity(view: View, scope: Scope, limit: int | None) -> Activity:
    census = store.census(view, scope.namespace)
    troubled = store.troubled(view, scope.namespace, limit)
    datasets = [e for e in view.datasets(troubled.datasets).values() if scope.admits(e.name)]
    datasets = sorted((each for each in datasets if not each.dropped), key=lambda each: each.name)
    jobs = [each for each in view.jobs(troubled.jobs).values() if scope.admits(each.name)]
    stale = list(_stale(view, datasets))
    gaps = list(_gaps(datasets, sorted(jobs, key=lambda each: each.name)))
    latest, failed = store.runs(view, scope.namespace, limit, census.runs)
    return {
        "dataset_count": census.datasets,
        "job_count": census.jobs,
        "runs": run_summaries.of_runs(view, latest.newest),
        "run_count": latest.total,
        "failed": run_summaries.of_runs(view, failed.newest),
        "failed_count": failed.total,
        "stale": stale[:limit],
        "stale_count": troubled.stale_count or len(stale),
        "gaps": gaps[:limit],
        "gap_count": troubled.gap_count or len(gaps),
    }


def _stale(view: View, datasets: Sequence[DatasetInfo]) -> Iterator[Stale]:
    """Those whose last write failed come first."""
    newer = newer_inputs(Links(view), datasets)
    for dataset in sorted(datasets, key=lambda each: each.failed is None):
        if dataset.failed:
            why = f"The last attempt to write it, by {dataset.failed.job.name}, failed."
        elif inputs := newer.get(dataset.id):
            others = f" and {len(inputs) - 1:,} more were" if inputs[1:] else " was"
            why = f"Its input{'s' * (len(inputs) > 1)} {inputs[0].name.name}{others} written later."
        else:
            continue
        yield {
            "namespace": dataset.name.namespace,
            "dataset": dataset.name.name,
            "updated": format_time(dataset.updated.at) if dataset.updated else None,
            "why": why,
        }


def _gaps(datasets: Sequence[DatasetInfo], jobs: Sequence[JobInfo]) -> Iterator[OpenGap]:
    for each in (*datasets, *jobs):
        (namespace, name), is_job = each.name, isinstance(each, JobInfo)
        for gap in nodes.distinct(nodes.gap(gap, each.id) for gap in each.gaps):
            dataset, job = (None, name) if is_job else (name, None)
            yield {**gap, "namespace": namespace, "dataset": dataset, "job": job}
