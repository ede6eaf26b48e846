"""Runs as they appear in results."""

from collections.abc import Mapping, Sequence

from ...loaders.records import Name, Run, Version
from ...loaders.times import parse_time
from ..store import runs as history
from ..store.ids import run_key
from ..store.rows.loads import Load
from ..store.rows.reading import RowReader
from ..store.view.model import DatasetInfo
from ..store.view.reader import View
from .shapes import RunName, RunSummary


def named(job: Name, run: str) -> RunName:
    return {"id": run, "job": job.name, "namespace": job.namespace}


def of_runs(view: View, runs: Sequence[Run]) -> list[RunSummary]:
    failed = history.failed_parts(view, runs) if runs else {}
    ids = (each.id for run in runs for each in (*run.reads, *run.writes) if each.id)
    added = RowReader(view).loads(ids)
    whole = {key: load for key, load in added.items() if load.series is None}
    return [
        {
            **named(run.job, run.id),
            "state": run.state,
            "started": run.started,
            "ended": run.ended,
            "duration": _duration(run),
            "error": run.error,
            "failed_children": failed.get(history.key_of(run), 0),
            "rows_read": _rows(run.reads, whole),
            "rows_written": _rows(run.writes, added),
        }
        for run in runs
    ]


def of_dataset(
    view: View, dataset: DatasetInfo, limit: int
) -> tuple[list[RunSummary], RunSummary | None]:
    """The latest runs that wrote a dataset, after any that has failed to since; and that one."""
    failed = [run_key(dataset.failed.job, dataset.failed.run)] if dataset.failed else []
    keys = dict.fromkeys([*failed, *history.latest_writers(view, dataset.id, limit)])
    runs = view.resolver.runs(list(keys)[:limit])
    summaries = dict(zip(runs, of_runs(view, list(runs.values())), strict=True))
    return list(summaries.values()), summaries.get(failed[0]) if failed else None


def _rows(versions: Sequence[Version], loads: Mapping[str, Load]) -> int | None:
    """As the run reported them, or as many as were loaded for the version."""
    counts = (loads.get(each.id or "", each).rows for each in versions)
    known = [each for each in counts if each is not None]
    return sum(known) if known else None


def _duration(run: Run) -> float | None:
    if not (run.started and run.ended) or run.state == "declared":
        return None
    return (parse_time(run.ended) - parse_time(run.started)) / 1e6
