"""Counting what a prune removes, and what it leaves although it is old."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ....loaders.records import Name
from .inventory import Inventory
from .model import Removal
from .rows import Reason, Rows
from .runs import Runs


class Tally:
    """A preview adds every removal to it, and a prune each one that it has carried out."""

    def __init__(self) -> None:
        self.ingest: int | None = None
        self.total: Counter[str] = Counter()
        self.datasets: dict[Name, Counter[str]] = defaultdict(Counter)
        self.horizons: dict[Name, int] = {}
        self.horizon: int | None = None
        # By dataset, reason and who needs them: the numbers of the versions, and their rows.
        self.kept: dict[tuple[Name, Reason, Name | None], dict[int, int]] = {}
        self.kept_runs = 0
        self.namespaces: set[str] = set()
        self._versions: set[str] = set()

    def add(self, found: Inventory, removals: Iterable[Removal]) -> None:
        for each in removals:
            self._add(found, each)
            for subject, _, until in each.losses:
                self.horizon = max(until, self.horizon or until)
                if name := _preferred(found, subject):
                    self.horizons[name] = max(until, self.horizons.get(name, until))

    def _add(self, found: Inventory, removal: Removal) -> None:
        def count(what: str, number: int, names: Iterable[str] = ()) -> None:
            self.total[what] += number
            for name in filter(None, {_preferred(found, each) for each in names}):
                self.datasets[name][what] += number

        versions = [version for run in removal.runs for version in found.runs[run].writes]
        for run in removal.runs:
            count("runs", 1, (name for name, _ in found.runs[run].writes))
        if removal.unit and removal.unit.story:
            count("events", len(removal.ingests), (name for name, _ in versions))
        for subject in removal.subjects:
            count("facts", 1, [subject])
        if (load := removal.load) and load.kind == "rows" and load.name:
            count("rows", load.rows, [load.name])
            versions = [(load.name, load.id)]
        elif versions:  # one that has rows was counted with them, or stays with them
            versions = [each for each in versions if each[1] not in found.loads]
        for name, key in versions:
            if key not in self._versions:
                self._versions.add(key)
                count("versions", 1, [name])
        self.total["loads"] += removal.kind == "load"
        self.total["revisions"] += removal.kind == "revision"

    def note_kept(self, found: Inventory, rows: Rows, runs: Runs) -> None:
        self.kept, self.kept_runs = defaultdict(dict), len(runs.kept - runs.recent)
        self.namespaces = {*found.jobs.values(), *(e.name.namespace for e in found.names.values())}
        for key, (reason, needed_by) in rows.kept.items():
            load = found.loads[key]
            name = load.kind == "rows" and load.name and _preferred(found, load.name)
            if name and key not in rows.recent:
                user = _preferred(found, needed_by) if needed_by else None
                self.kept[name, reason, user][load.version or 0] = load.rows


def _preferred(found: Inventory, name: str) -> Name | None:
    named = found.names.get(found.dataset(name))
    return named.name if named else None
