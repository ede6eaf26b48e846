"""Reading the view, now or at a past time, through one interface."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, Generic, TypeVar

from ....loaders.records import Reading, Run
from ..facts.horizons import CompleteFacts, latest_horizon, pruned
from ..facts.standing import LATEST, only
from ..ids import INDEXED_LENGTH, dataset_of, is_column, is_job, is_name, script_key
from ..names import Names
from ..transaction import Transaction
from . import properties
from .model import ColumnInfo, DatasetInfo, DatasetView, Edge, JobInfo, Use
from .resolver import Resolver

V = TypeVar("V")


class Lookup(Generic[V]):
    """Fetches values by id, many in one go, and each only once."""

    def __init__(self, fetch: Callable[[list[str]], dict[str, V]]) -> None:
        self._fetch = fetch
        self._asked: set[str] = set()
        self._found: dict[str, V] = {}

    def __call__(self, ids: Iterable[str]) -> dict[str, V]:
        """The values of those ids that have one."""
        ids = list(ids)
        if unasked := sorted({each for each in ids if each not in self._asked}):
            self._asked.update(unasked)
            self._found |= self._fetch(unasked)
        return {each: self._found[each] for each in ids if each in self._found}

    def fill(self, found: dict[str, V]) -> None:
        """Take values that were fetched in some other way."""
        self._asked.update(found)
        self._found |= found

    def has(self, key: str) -> bool:
        return key in self._found

    def __getitem__(self, key: str) -> V:
        return self._found[key] if key in self._found else self([key])[key]

    def get(self, key: str) -> V | None:
        return self._found[key] if key in self._found else self([key]).get(key)


class View(ABC):
    """Datasets, columns, jobs and edges. Every look-up takes ids."""

    def __init__(self, tx: Transaction, at: int, names: Names) -> None:
        self.tx = tx
        self.at = at
        self.names = names
        self.resolver = Resolver(tx, at, self.names)
        self.datasets = Lookup(self._datasets)
        self.columns = Lookup(self._columns)
        self.columns_of = Lookup(self._columns_of)
        self.jobs = Lookup(self._jobs)
        self.edges_into = Lookup(partial(self._edges, down=False))
        self.edges_from = Lookup(partial(self._edges, down=True))
        self.users = Lookup(self._users)  # of datasets and columns
        self.uses = Lookup(self._uses)  # by jobs
        self.readings = Lookup(self._readings)  # of jobs' scripts

    def edges(self, *, down: bool) -> Lookup[list[Edge]]:
        return self.edges_from if down else self.edges_into

    def reached(self, template: str, **parameters: object) -> list[str]:
        """The ids that a public template reaches. Templates see only the present."""
        return []

    def read_ahead(
        self, namespace: str | None, name: str, column: str | None, limit: int | None, *, down: bool
    ) -> DatasetInfo | None:
        """Fetch at once what a walk would ask for a level at a time, if this view can.

        It starts from the one dataset of exactly this name, and returns that if there is one.
        """
        return None

    def candidates(self, text: str) -> tuple[list[str], list[str], list[str]]:
        """Datasets, columns and jobs, among them all that contain `text`."""
        datasets, jobs = self.everything()
        columns = [column.id for each in self.columns_of(datasets).values() for column in each]
        return datasets, columns, jobs

    def everything(self) -> tuple[list[str], list[str]]:
        """The ids of all datasets and all jobs."""
        datasets = self.datasets(self.tx.values("names/datasets"))
        return list(datasets), list(self.jobs(self.tx.values("facts/labels")))

    def jobs_named(self, name: str) -> list[JobInfo]:
        ids = self.tx.values("facts/labelled", kind="job", label=name[:INDEXED_LENGTH])
        return [job for job in self.jobs(ids).values() if job.name.name == name]

    def job_names(self) -> set[str]:
        """Every name that a job has had, to suggest from."""
        return {each["label"] for each in self.tx.run("facts/labels")}

    def runs_named(self, run: str) -> list[Run]:
        keys = self.tx.values("facts/labelled", kind="run", label=run[:INDEXED_LENGTH])
        found = [each for _, each in sorted(self.resolver.runs(keys).items()) if each.id == run]
        # A child may spell its parent's job in another way than the parent does.
        return [each for each in found if each.state != "unknown"] or found

    def runs_of(self, job: str, limit: int) -> tuple[list[Run], int]:
        """A job's latest runs and then its declared ones, and how many it has in all."""
        groups = self.tx.run("facts/runs_of", job=job, at=self.at, limit=limit)
        groups.sort(key=lambda group: group["declared"])
        runs = list(self.resolver.runs(key for group in groups for key in group["runs"]).values())
        executed = sum(group["count"] for group in groups if not group["declared"])
        return runs, executed + sum(run.state == "declared" for run in runs)

    def _columns_of(self, ids: list[str]) -> dict[str, list[ColumnInfo]]:
        return _by_dataset(ids, self._all_columns(ids))

    def _edges(self, ids: list[str], *, down: bool) -> dict[str, list[Edge]]:
        return _by_node(ids, self._some_edges(ids, down=down), down)

    def _users(self, ids: list[str]) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {each: [] for each in ids}
        for use in sorted(self._some_users(ids)):
            found.get(use.node, []).append(use)
        return found

    def _uses(self, ids: list[str]) -> dict[str, list[Use]]:
        return {key: view.uses for key, view in self.resolver.jobs(ids).items()}

    def _readings(self, ids: list[str]) -> dict[str, list[Reading]]:
        said = self.resolver.facts.about(map(script_key, ids))
        found = {key: [e.record for e in only(Reading, said[script_key(key)])] for key in ids}
        return {key: readings for key, readings in found.items() if readings}

    @abstractmethod
    def _datasets(self, ids: list[str]) -> dict[str, DatasetInfo]: ...
    @abstractmethod
    def _columns(self, ids: list[str]) -> dict[str, ColumnInfo]: ...
    @abstractmethod
    def _all_columns(self, datasets: list[str]) -> Iterable[ColumnInfo]: ...
    @abstractmethod
    def _jobs(self, ids: list[str]) -> dict[str, JobInfo]: ...
    @abstractmethod
    def _some_edges(self, ids: list[str], *, down: bool) -> Iterable[Edge]:
        """At least the edges out of, or into, these nodes."""

    @abstractmethod
    def _some_users(self, ids: list[str]) -> Iterable[Use]:
        """At least the uses of these nodes."""


def _by_dataset(ids: list[str], columns: Iterable[ColumnInfo]) -> dict[str, list[ColumnInfo]]:
    found: dict[str, list[ColumnInfo]] = {each: [] for each in ids}
    for column in sorted(columns, key=lambda e: (e.position is None, e.position or 0, e.name)):
        found[dataset_of(column.id)].append(column)
    return found


def _by_node(ids: list[str], edges: Iterable[Edge], down: bool) -> dict[str, list[Edge]]:
    found: dict[str, list[Edge]] = {each: [] for each in ids}
    for edge in sorted(edges, key=lambda edge: edge.identity):
        found.get(edge.source if down else edge.target, []).append(edge)
    return found


def view_at(tx: Transaction, at: int | None, names: Names | None = None) -> View:
    names = names or Names(tx)
    return _Present(tx, LATEST, names) if at is None else _Complete(tx, at, names)


def view_of_run(view: View, at: int) -> View:
    """The view when a stored load or run was made. `prune` keeps what those read of it."""
    return _Past(view.tx, at, view.names)


class _Present(View):
    """Reads the stored graph."""

    def read_ahead(
        self, namespace: str | None, name: str, column: str | None, limit: int | None, *, down: bool
    ) -> DatasetInfo | None:
        given = {
            "namespace": namespace,
            "dataset": name,
            "column": column,
            "limit": limit or LATEST,
        }
        for found in self.tx.run("read/downstream" if down else "read/upstream", **given):
            columns, datasets = _to_columns(found["columns"]), _to_datasets(found["datasets"])
            self.columns.fill(columns)
            self.datasets.fill(datasets)
            edges = _to_edges(found["edges"])
            self.edges(down=down).fill(_by_node([*columns, *datasets], edges, down))
            if column is not None:
                self.columns_of.fill(_by_dataset([found["id"]], _to_columns(found["own"]).values()))
            return datasets[found["id"]]
        return None

    def reached(self, template: str, **parameters: object) -> list[str]:
        return [record["id"] for record in self.tx.template(template, **parameters)]

    def candidates(self, text: str) -> tuple[list[str], list[str], list[str]]:
        found = self.tx.run("read/search", text=text)[0]
        return found["datasets"], found["columns"], found["jobs"]

    def _datasets(self, ids: list[str]) -> dict[str, DatasetInfo]:
        return _to_datasets(self.tx.values("read/datasets", ids=ids)[0])

    def _columns(self, ids: list[str]) -> dict[str, ColumnInfo]:
        return _to_columns(self.tx.values("read/columns", ids=ids)[0])

    def _all_columns(self, datasets: list[str]) -> Iterable[ColumnInfo]:
        found = self.tx.values("read/columns_of", ids=datasets)
        return (properties.to_column(node) for nodes in found for node in nodes)

    def _jobs(self, ids: list[str]) -> dict[str, JobInfo]:
        return {job["id"]: properties.to_job(job) for job in self.tx.values("read/jobs", ids=ids)}

    def _some_edges(self, ids: list[str], *, down: bool) -> Iterable[Edge]:
        query = "read/edges_from" if down else "read/edges_into"
        return _to_edges(self.tx.values(query, **_split(ids))[0])

    def _some_users(self, ids: list[str]) -> Iterable[Use]:
        return (Use(**each) for each in self.tx.run("read/users", **_split(ids)))


def _to_datasets(found: list[Any]) -> dict[str, DatasetInfo]:
    return {node["id"]: properties.to_dataset(node, gaps) for node, gaps in found}


def _to_columns(nodes: list[Any]) -> dict[str, ColumnInfo]:
    return {node["id"]: properties.to_column(node) for node in nodes}


def _to_edges(found: list[Any]) -> list[Edge]:
    runs = cache(json.loads)
    return [properties.to_edge(a, b, kind, edge, runs(said)) for a, b, kind, edge, said in found]


def _split(ids: list[str]) -> dict[str, list[str]]:
    columns = [each for each in ids if is_column(each)]
    return {"columns": columns, "datasets": [each for each in ids if not is_column(each)]}


class _Past(View):
    """Computes what the graph held, from the facts of that time."""

    def _datasets(self, ids: list[str]) -> dict[str, DatasetInfo]:
        return {key: view.info for key, view in self.resolver.datasets(ids).items()}

    def _columns(self, ids: list[str]) -> dict[str, ColumnInfo]:
        views = self.resolver.datasets(set(map(dataset_of, ids)))
        found = {column.id: column for view in views.values() for column in view.columns}
        strays = self.columns_of({dataset_of(each) for each in ids if each not in found})
        return found | {column.id: column for each in strays.values() for column in each}

    def _all_columns(self, datasets: list[str]) -> Iterable[ColumnInfo]:
        views = self.resolver.datasets(datasets)
        found = {column.id: column for view in views.values() for column in view.columns}
        readers, jobs = self._dependents(datasets)
        for view in (*readers, *self.resolver.jobs(jobs).values()):
            found |= {key: each for key, each in view.strays.items() if dataset_of(key) in views}
        return found.values()

    def _jobs(self, ids: list[str]) -> dict[str, JobInfo]:
        return {key: view.info for key, view in self.resolver.jobs(ids).items()}

    def _some_edges(self, ids: list[str], *, down: bool) -> Iterable[Edge]:
        datasets = set(map(dataset_of, ids))
        views = self._dependents(datasets)[0] if down else self.resolver.datasets(datasets).values()
        return (edge for view in views for edge in view.edges)

    def _some_users(self, ids: list[str]) -> Iterable[Use]:
        _, jobs = self._dependents(map(dataset_of, ids))
        return (use for uses in self.uses(jobs).values() for use in uses)

    def _dependents(self, datasets: Iterable[str]) -> tuple[list[DatasetView], set[str]]:
        found = self.tx.run("facts/dependents", datasets=sorted(set(datasets)))
        subjects = {each["subject"] for each in found}
        jobs = {each for each in subjects if is_job(each)}
        names = {each for each in subjects if is_name(each)}
        self.names.load(names)
        readers = self.resolver.datasets(set(map(self.names.dataset, names)))
        return list(readers.values()), jobs


class _Complete(_Past):
    """It refuses to read a dataset or a job at a time before its horizon."""

    def __init__(self, tx: Transaction, at: int, names: Names) -> None:
        super().__init__(tx, at, names)
        self.resolver.facts = CompleteFacts(tx, at, names)

    def everything(self) -> tuple[list[str], list[str]]:
        if (horizon := latest_horizon(self.tx, self.at)) is not None:
            raise pruned("Some of the catalog's history", horizon, self.at)
        return super().everything()
