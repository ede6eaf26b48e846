"""What the facts imply of runs and versions.

A read is bound to a stored version, and a version is known by the stored runs that touch it.
Neither can hide a fault of the other, as each write is checked against its run's facts.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from ....loaders.records import Run, digest
from ..facts.standing import only
from ..ids import job_id, name_id
from ..rows.loads import Load, read_loads
from ..transaction import Record
from ..view import properties
from ..view.history import times_of, unseen_version
from ..view.properties import Properties
from .pages import Item, ViewPage


class RunPage(ViewPage):
    kind, size = "run", 500

    @cached_property
    def nodes(self) -> dict[str, Properties]:
        """Each run, as `rebuilding/set_runs` takes it."""
        runs = self.resolver.runs(self.ids)
        self.titles = {key: f"{run.id} of {run.job.name}" for key, run in runs.items()}
        nodes = {key: properties.run(key, run) for key, run in runs.items()}
        for key, name, version, use in self._bound_reads(runs):
            nodes[key]["reads"].append([name, version, use])
        parents = self.resolver.runs({node["parent"] for node in nodes.values()} - {None})
        for key, node in nodes.items():
            node["properties"]["_hash"] = digest(repr(runs[key]))
            _, written = times_of(runs[key])
            batches = {each.id for each in runs[key].writes}  # `VersionPage` knows their times
            node |= {
                "job": job_id(runs[key].job),
                "parent": node["parent"] if node["parent"] in parents else None,
                "versions": [
                    [version, name, None if version in batches else written]
                    for name, version, _ in node["writes"]
                ]
                + [[version, name, None] for name, version, _ in node["reads"]],
                "writes": [each[1:] for each in node["writes"]],
                "reads": [each[1:] for each in node["reads"]],
            }
        return nodes

    def _bound_reads(self, runs: dict[str, Run]) -> list[tuple[str, str, str, Properties]]:
        reads = [
            (key, properties.use(e) | {"_name": name_id(e.dataset), "_at": times_of(run)[0]})
            for key, run in runs.items()
            for e in run.reads
            if e.id is None
        ]
        self.names.load(use["_name"] for _, use in reads)
        asked = [[self.names.ids(use["_name"]), use["_at"]] for _, use in reads]
        met = self.tx.values("checking/versions_at", reads=asked)
        return [
            (key, use["_name"], version or unseen_version(use["_name"]), use)
            for (key, use), version in zip(reads, met, strict=True)
        ]

    def expected(self) -> dict[str, list[Item]]:
        return {
            key: [
                ("node", node["properties"]),
                ("HAS_RUN", node["job"], {}),
                *([("PART_OF", node["parent"], {})] if node["parent"] else ()),
                *([("EXECUTED", node["plan"], {"times": node["times"]})] if node["plan"] else ()),
                *(("WROTE", *each) for each in node["writes"]),
                *(("READ", *each) for each in node["reads"]),
            ]
            for key, node in self.nodes.items()
        }


class VersionPage(ViewPage):
    kind, size = "version", 500

    @cached_property
    def nodes(self) -> dict[str, Properties]:
        """Each version, as `rebuilding/set_versions` takes it."""
        loads = read_loads(self.tx, "rows/loads", ids=self.ids)
        batches = {load.id: load for load in loads if load.kind == "rows"}
        unused: Record = {"name": None, "at": None, "writers": [], "readers": []}
        found = dict.fromkeys(batches, unused)
        for each in self.tx.run("checking/version_runs", ids=self.ids):
            if each["writers"] or each["readers"]:
                found[each["id"]] = each
        keys = {key for each in found.values() for key in each["writers"] or each["readers"]}
        runs = self.resolver.runs(key for key in keys if isinstance(key, str))
        named = {version.id for run in runs.values() for version in run.writes}  # even if pruned
        said = self._said([key for key in found if key in batches or key in named], found)
        nodes = {
            key: _version(key, each, runs, batches.get(key), said.get(key, set()))
            for key, each in found.items()
        }
        nodes = {key: node for key, node in nodes.items() if node}
        self.names.load(node["_name"] for node in nodes.values())
        for key, node in nodes.items():
            self.titles[key] = f"{key} of {self._title(node['_name'])}"
        return {
            key: {"properties": node, "dataset": self.names.dataset(node["_name"])}
            for key, node in nodes.items()
        }

    def _said(self, batches: Iterable[str], found: dict[str, Record]) -> dict[str, set[int]]:
        """When each batch was written. A link or a discard may since have made its run longer."""
        writers = {key for e in batches for key in found[e]["writers"] if isinstance(key, str)}
        times = defaultdict(set)
        for facts in self.resolver.facts.about(writers).values():
            for run in (fact.record for fact in only(Run, facts)):
                for version in run.writes:
                    times[version.id] |= {times_of(run)[1]} - {None}
        return {key: times[key] for key in batches}

    def expected(self) -> dict[str, list[Item]]:
        return {
            key: [
                ("node", node["properties"]),
                ("HAS_VERSION", node["dataset"], {}),
                *([("ADDED", key, {})] if node["properties"]["number"] is not None else ()),
            ]
            for key, node in self.nodes.items()
        }


def _version(
    key: str, stored: Record, runs: dict[str, Run], batch: Load | None, said: set[int]
) -> Properties:
    """Where several runs name one version, it has the name and the time that any of them gives."""
    names, times = {batch.name} if batch and batch.name else set(), set(said)
    for each in (each for each in stored["writers"] or stored["readers"] if each in runs):
        run = runs[each]
        written = {name for name, id, _ in properties.run(each, run)["writes"] if id == key}
        times |= {at for at in times_of(run)[1:] if written and at is not None}
        read = ((name_id(version.dataset), version.id) for version in run.reads)
        names |= written | {name for name, id in read if key == (id or unseen_version(name))}
    if not names:
        return {}
    return {
        "id": key,
        "_name": stored["name"] if stored["name"] in list(names) else min(names),
        "_at": stored["at"] if stored["at"] in list(times) else min(times, default=None),
        "number": batch and batch.version,
    }
