"""Brings the stored view into line with the facts, inside the transaction that publishes."""

from collections import defaultdict

from ..ids import dataset_of, is_column, is_job, is_name, is_script
from ..transaction import Record, Transaction
from . import properties
from .history import Added, History
from .model import ColumnInfo, DatasetView, JobView
from .resolver import Resolver


def refresh(
    tx: Transaction, subjects: set[str], regrouped: set[str], added: Added
) -> tuple[Resolver, set[str]]:
    """Recompute all that depends on `subjects`, and on the names that an alias `regrouped`.

    Returns the resolver, which by then holds the new views, and the keys of the scripts that may
    need to be read again.
    """
    touched: dict[str, set[str]] = defaultdict(set)
    for subject in (*subjects, *regrouped):
        touched[subject[0]].add(subject)  # an id's first letter is its kind
    writer = _Writer(tx)
    datasets, readers = writer.datasets(touched["d"], regrouped)
    writer.plans(touched["p"])
    jobs = writer.jobs(touched["j"] | readers)
    writer.maybe_unused |= wire(tx, datasets, jobs)
    History(tx, writer.resolver, added).refresh(touched["r"], regrouped)
    if writer.maybe_unused:
        tx.run("view/remove_strays", columns=sorted(writer.maybe_unused))
    return writer.resolver, touched["s"] | writer.scripts


class _Writer:
    """Each node keeps a hash of its part of the view, so an unchanged part is not rewritten."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self.resolver = Resolver(tx)
        self.maybe_unused: set[str] = set()
        self.scripts: set[str] = set()  # those that read a dataset whose columns changed

    def datasets(self, names: set[str], regrouped: set[str]) -> tuple[list[DatasetView], set[str]]:
        """Write datasets and columns. Returns those whose edges changed, and the jobs touched."""
        tx, resolver = self._tx, self.resolver
        resolver.names.load(names)
        # A regrouped name's own id may be that of a dataset which has now ceased to exist.
        frontier = {*map(resolver.names.dataset, names), *regrouped}
        done: set[str] = set()
        rewired: list[DatasetView] = []
        jobs: set[str] = set()
        while frontier:
            done |= frontier
            views = resolver.datasets(frontier)
            stored = {each["id"]: each for each in tx.run("view/hashes", ids=sorted(frontier))}
            relatives = self._dropped_sources(stored, views)
            if gone := sorted(stored.keys() - views.keys()):
                self.maybe_unused.update(tx.values("view/remove_datasets", ids=gone))
            nodes = {key: properties.dataset(view) for key, view in views.items()}

            def changed(part: str, nodes: dict = nodes, stored: dict = stored) -> list[str]:
                return [key for key in nodes if nodes[key][part] != stored.get(key, {}).get(part)]

            tx.send("view/set_datasets", datasets=list(nodes.values()))
            if described := [properties.contents(views[key]) for key in changed("_contents")]:
                self.maybe_unused.update(tx.values("view/set_contents", datasets=described))
            rewired += [views[key] for key in changed("_edges")]
            reshaped = {*changed("_shape"), *(regrouped & frontier)}
            found = tx.run("facts/dependents", datasets=sorted(reshaped)) if reshaped else []
            dependents = {each["subject"] for each in found}
            jobs.update(each for each in dependents if is_job(each))
            self.scripts.update(each for each in dependents if is_script(each))
            readers = {each for each in dependents if is_name(each)}
            resolver.names.load(readers)
            frontier = {*map(resolver.names.dataset, readers), *relatives} - done
        return rewired, jobs

    def _dropped_sources(
        self, stored: dict[str, Record], views: dict[str, DatasetView]
    ) -> list[str]:
        """Whether a dropped dataset has lineage depends on what is made from it."""
        sources: set[str] = set()
        for key in stored.keys() | views.keys():
            edges = views[key].edges if key in views else ()
            now = {edge.source for edge in edges if not is_column(edge.source)}
            was = stored.get(key, {"sources": (), "dropped": False})
            dropped = key in views and views[key].info.dropped
            sources |= (
                now | set(was["sources"])
                if dropped != was["dropped"]
                else now ^ set(was["sources"])
            )
        return self._tx.values("view/dropped", ids=sorted(sources)) if sources else []

    def plans(self, ids: set[str]) -> None:
        if not ids:
            return
        stored = set(self._tx.values("view/stored_plans", ids=sorted(ids)))
        plans = self.resolver.plans(ids)
        if gone := sorted(stored - plans.keys()):
            self._tx.run("view/remove_plans", ids=gone)
        if new := [properties.plan(key, plan) for key, plan in plans.items() if key not in stored]:
            self._tx.run("view/add_plans", plans=new)

    def jobs(self, ids: set[str]) -> list[JobView]:
        """Write jobs. Returns those whose relationships changed."""
        views = self.resolver.jobs(ids)
        if gone := sorted(ids - views.keys()):
            self.maybe_unused.update(self._tx.values("view/remove_jobs", ids=gone))
        nodes = list(map(properties.job, views.values()))
        return [views[key] for key in self._tx.values("view/set_jobs", jobs=nodes)]


def wire(tx: Transaction, datasets: list[DatasetView], jobs: list[JobView]) -> set[str]:
    """Replace the relationships of these. Returns the columns that may now be of no use."""
    loose: set[str] = set()
    strays: dict[str, ColumnInfo] = {}
    for view in (*datasets, *jobs):
        strays |= view.strays
    if strays:
        columns = [[dataset_of(key), properties.column(each)] for key, each in strays.items()]
        tx.run("view/add_strays", columns=columns)
    if datasets:
        ids = [view.info.id for view in datasets]
        loose.update(tx.values("view/remove_edges", ids=ids))
        groups = defaultdict(list)
        for edge in (edge for view in datasets for edge in view.edges):
            label = "column" if is_column(edge.target) else "dataset"
            groups[f"{label}_{'influences' if edge.indirect else 'edges'}"].append(
                [edge.source, edge.target, properties.edge(edge)]
            )
        for group, edges in groups.items():
            tx.run(f"view/add_{group}", edges=edges)
    if jobs:
        uses = [
            {
                "id": view.info.id,
                "plans": view.plans,
                "columns": [use.node for use in view.uses if is_column(use.node)],
                "datasets": [[u.node, u.access] for u in view.uses if not is_column(u.node)],
            }
            for view in jobs
        ]
        loose.update(tx.values("view/set_uses", jobs=uses))
    return loose
