"""The catalog as it is, but with a proposal's jobs as they would be."""

from collections.abc import Iterable

from ....loaders.records import Reading
from ...store.view.model import ColumnInfo, DatasetInfo, Edge, JobInfo, Use
from ...store.view.reader import View


class Overlay(View):
    """Datasets and columns that would be dropped are still here, for a walk to start from."""

    def __init__(self, before: View, after: View, revised: set[str], superseded: set[str]) -> None:
        super().__init__(after.tx, after.at, after.names)
        self._before, self._after, self._revised = before, after, revised
        self._superseded = superseded

    def _datasets(self, ids: list[str]) -> dict[str, DatasetInfo]:
        new, old = self._after.datasets(ids), self._before.datasets(ids)
        owners = {key: (new.get(key) or each).owners or each.owners for key, each in old.items()}
        return new | {key: each._replace(owners=owners[key]) for key, each in old.items()}

    def _columns(self, ids: list[str]) -> dict[str, ColumnInfo]:
        return self._after.columns(ids) | self._before.columns(ids)

    def _all_columns(self, datasets: list[str]) -> Iterable[ColumnInfo]:
        groups = (
            e for view in (self._after, self._before) for e in view.columns_of(datasets).values()
        )
        return {column.id: column for columns in groups for column in columns}.values()

    def _jobs(self, ids: list[str]) -> dict[str, JobInfo]:
        revised = [each for each in ids if each in self._revised]
        return self._after.jobs(ids) | self._before.jobs(ids) | self._after.jobs(revised)

    def _some_edges(self, ids: list[str], *, down: bool) -> Iterable[Edge]:
        for view in (self._before, self._after):
            for edges in view.edges(down=down)(ids).values():
                yield from (each for each in edges if self._view_of(each.job_id) is view)

    def _some_users(self, ids: list[str]) -> Iterable[Use]:
        for view in (self._before, self._after):
            for uses in view.users(ids).values():
                yield from (each for each in uses if self._view_of(each.job) is view)

    def _uses(self, ids: list[str]) -> dict[str, list[Use]]:
        return self._before.uses(self._of(self._before, ids)) | self._after.uses(
            self._of(self._after, ids)
        )

    def _readings(self, ids: list[str]) -> dict[str, list[Reading]]:
        return self._before.readings(self._of(self._before, ids)) | self._after.readings(
            self._of(self._after, ids)
        )

    def _view_of(self, job: str) -> View | None:
        if job in self._superseded:
            return None
        return self._after if job in self._revised else self._before

    def _of(self, view: View, jobs: list[str]) -> list[str]:
        return [job for job in jobs if self._view_of(job) is view]
