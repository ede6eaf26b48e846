"""What a new order of columns does to the scripts that a proposal leaves alone.

The rehearsal has drawn them again, so one that goes by position now has other edges.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....loaders.records import Reading
from ...store.ids import column_id, dataset_of
from ...store.view.reader import View
from .logic import rewritten
from .revision import Revision


class Shift(NamedTuple):
    job: str
    cause: str  # the proposal's dataset whose columns have moved
    targets: list[str]  # the columns, or whole datasets, that the job now fills otherwise


def shifts(revision: Revision) -> Iterator[Shift]:
    """One for each script that reads or writes moved columns, also through stars."""
    before, after = revision.before, revision.after
    frontier, seen = {key: key for key in revision.datasets}, set(revision.jobs)
    while frontier:
        jobs = {use.job for uses in after.users(frontier).values() for use in uses} - seen
        old, new = before.readings(jobs), after.readings(jobs)
        causes, frontier = frontier, {}
        for job in sorted(old.keys() & new.keys()):
            if moved := sorted(_moved(after, old[job], new[job]) & causes.keys()):
                seen.add(job)
                outputs = [use.node for use in after.uses[job] if use.access == "write"]
                frontier |= dict.fromkeys(outputs, causes[moved[0]])
                yield Shift(job, causes[moved[0]], _refilled(revision, job, outputs))


def _moved(view: View, old: list[Reading], new: list[Reading]) -> set[str]:
    """The tables in which a column has another place, not merely because one is gone."""
    was, now = (
        {table.name: [e.name for e in table.columns] for each in side for table in each.tables}
        for side in (old, new)
    )
    kept = {name: [e for e in was[name] if e in now[name]] for name in was.keys() & now.keys()}
    return {
        view.names.dataset(name)
        for name, columns in kept.items()
        if columns != now[name][: len(columns)]
        and any(was[name].index(each) != now[name].index(each) for each in columns)
    }


def _refilled(revision: Revision, job: str, outputs: list[str]) -> list[str]:
    views, found = (revision.before, revision.after), []
    for dataset in outputs:
        old, new = ({each.name for each in view.columns_of[dataset]} for view in views)
        keys = [column_id(dataset, name) for name in sorted(old & new)]
        was, now = (_sources(view, job, keys) for view in views)
        found += (key for key in keys if was[key] != now[key])
    # Constants have no edges, so the text of an INSERT is held against the new order.
    unseen = set(outputs) - set(map(dataset_of, found))
    unseen = {key for key in unseen if len({len(view.columns_of[key]) for view in views}) == 1}
    return [*found, *rewritten(revision, job, sorted(unseen), ())]


def _sources(view: View, job: str, columns: list[str]) -> dict[str, set[object]]:
    found: dict[str, set[object]] = defaultdict(set)
    for key, edges in view.edges_into(columns).items():
        found[key] = {(e.source, e.expression) for e in edges if e.job_id == job}
    return found
