"""How jobs join datasets, without the details that make a full edge slow to read."""

from typing import NamedTuple

from ..facts.standing import LATEST
from .reader import Lookup, View


class Link(NamedTuple):
    """From one dataset, through a job, to `far`. With none, the way ends at the job."""

    job: str
    far: str | None
    basis: str = "declared"
    exact: bool = True


class Around(NamedTuple):
    up: list[Link]
    down: list[Link]
    accesses: list[tuple[str, str]]  # each job, and how it accesses the dataset


class Links:
    def __init__(self, view: View) -> None:
        self.view = view
        self.around = Lookup(self._around)  # datasets
        self.accesses = Lookup(self._accesses)  # of jobs: each dataset, and how

    def column_counts(self, ids: list[str]) -> dict[str, int]:
        if self.view.at == LATEST:
            return dict(self.view.tx.values("read/column_counts", ids=ids)[0])
        found = self.view.columns_of(self.view.datasets(ids))
        return {key: len(columns) for key, columns in found.items()}

    def first_datasets(self, namespace: str | None, limit: int | None) -> list[str]:
        """Datasets, among them the first so many of a namespace by name."""
        if self.view.at != LATEST or limit is None:
            return list(self.view.datasets(self.view.tx.values("names/datasets")))
        return self.view.tx.values("read/first_datasets", namespace=namespace, limit=limit)

    def _around(self, ids: list[str]) -> dict[str, Around]:
        view = self.view
        if view.at == LATEST:
            return {
                key: Around(list(map(Link._make, up)), list(map(Link._make, down)), accesses)
                for key, up, down, accesses in view.tx.values("read/links", ids=ids)[0]
            }
        ids = list(view.datasets(ids))
        into, out, users = view.edges_into(ids), view.edges_from(ids), view.users(ids)
        return {
            key: Around(
                [Link(e.job_id, e.source, e.basis, e.exact) for e in into[key] if not e.indirect],
                [Link(e.job_id, e.target, e.basis, e.exact) for e in out[key]],
                [(use.job, use.access) for use in users[key]],
            )
            for key in ids
        }

    def _accesses(self, ids: list[str]) -> dict[str, list[tuple[str, str]]]:
        if self.view.at == LATEST:
            return dict(self.view.tx.values("read/accesses", ids=ids)[0])
        return {
            job: [(use.node, use.access) for use in uses if use.access != "uses"]
            for job, uses in self.view.uses(ids).items()
        }
