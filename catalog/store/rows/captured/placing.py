"""Which of a snapshot's rows are new to the catalog, and what kind of load adds them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .....loaders.capture.edges import NONE
from .....loaders.capture.model import Positions
from .....loaders.records import digest
from ...forgetting.blanking import blank
from ...forgetting.tombstones import Tombstones
from ..keys import property_name
from ..leases import Lease, Progress
from ..loads import Load, Mode, State
from ..staging import stage
from .contents import Contents, Held


@dataclass
class Placed:
    """A snapshot, and where each of its rows is, or will be once `load` is staged."""

    contents: Contents
    spelling: Mapping[str, str]  # each header, as the dataset spells it
    before: State
    tombstones: Tombstones
    base: Held  # the rows that it is compared with
    old: Positions  # for each row, which of `base` it is, or -1
    load: Load | None = None  # None: the catalog has it all
    new: Positions = field(default_factory=lambda: NONE)  # the rows of `load`
    rows: Held = field(default_factory=Held)
    forgotten: set[int] = field(default_factory=set)  # the rows that are to be blank

    @property
    def state(self) -> State:
        if self.load is None:
            return self.before
        return State((*(self.before.batches if self.load.series else ()), self.load))

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(self.spelling[each] for each in self.contents.file.key)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.spelling[each] for each in self.contents.file.stored)

    def column(self, name: str) -> str:
        """A column of the snapshot's relation, as the dataset spells it."""
        return self.spelling.get(self.contents.snapshot.header(name), name)

    def has_same_key(self) -> bool:
        ours, theirs = (map(str.casefold, e) for e in (self.key, self.before.latest.key))
        return list(ours) == list(theirs)

    def reuse(self) -> None:
        self.rows = self._taken_over()

    def add(self, load: Load, follows: Positions, *, anew: bool) -> None:
        """Add as few rows as will do. `follows` is `old`, and the rows that were updated."""
        fresh = np.flatnonzero(self.old < 0)
        keys = self.contents.keys or self._positions(follows)
        mode = "replace" if anew else self._mode(keys, fresh)
        if mode == "replace":
            fresh = np.arange(len(self.contents))
            keys = self.contents.keys or [str(each + 1) for each in range(len(fresh))]
        previous = self.before.latest if self.before.batches else None
        load = self.load = replace(
            load,
            id="b" + digest(load.fingerprint, previous and previous.id),
            mode=mode,
            key=self.key,
            columns=self.columns,
            rows=len(fresh),
        )
        if previous and mode != "replace":
            load.series = previous.series or previous.id
            added = int((follows[fresh] < 0).sum())
            load.offset = previous.offset + previous.rows + added - load.rows
        self.new, self.rows = fresh, self._taken_over()
        for row in fresh.tolist():
            self.rows.batches[row], self.rows.keys[row] = load.id, keys[row]

    def _positions(self, follows: Positions) -> list[str]:
        """Keys by position. An updated row keeps its own, and the others count on."""
        last = self.before.latest.offset + self.before.latest.rows if self.before.batches else 0
        counted = (last + np.cumsum(follows < 0)).tolist()
        pairs = zip(follows.tolist(), counted, strict=True)
        return [str(number) if old < 0 else self.base.keys[old] for old, number in pairs]

    def _mode(self, keys: list[str], fresh: Positions) -> Mode:
        kept = np.zeros(len(self.base), bool)
        kept[self.old[self.old >= 0]] = True
        if not (self.before.batches and self.has_same_key() and kept.any()):
            return "replace"
        if kept.all():
            return "append"
        new = {keys[row] for row in fresh.tolist()}
        new.update(self.tombstones.keys_by_token(new))
        pairs = zip(self.base.keys, kept.tolist(), strict=True)
        return "upsert" if all((key in new) != stays for key, stays in pairs) else "replace"

    def _taken_over(self) -> Held:
        old = self.old.tolist()
        batches, keys = (
            ["" if index < 0 else column[index] for index in old]
            for column in (self.base.batches, self.base.keys)
        )
        return Held(batches, keys, [""] * len(old))

    def stage(self, lease: Lease, generated: Positions, progress: Progress) -> None:
        """Write the new rows, and learn the handles of all. Those of `base` must be known."""
        handles = self.rows.handles
        handles[:] = ["" if old < 0 else self.base.handles[old] for old in self.old.tolist()]
        if self.load is not None:
            lease.cover(self.load.id)
            chunks = self._nodes(self.load, set(generated.tolist()), progress)
            staged = (e for chunk in stage(lease, "rows/stage_bare_rows", chunks) for e in chunk[0])
            for row, handle in zip(self.new.tolist(), staged, strict=True):
                handles[row] = handle
            if self.tombstones.unsaved:
                lease.write(self.tombstones.save)
                self.tombstones.unsaved.clear()

    def _nodes(
        self, load: Load, generated: set[int], progress: Progress
    ) -> Iterator[dict[str, object]]:
        names = [*map(property_name, load.columns), "_position", "_key", "_line", "_hash"]
        shared = {"_batch": load.id, **({"_series": load.series} if load.series else {})}
        keys, hashes, count = self.rows.keys, self.contents.hashes, 0
        is_screened = self.tombstones or self.forgotten
        series = set(self.base.keys if load.series and is_screened else ())
        for chunk in self.contents.chunks(self.new):
            nodes = []
            for row, line, values in chunk:
                count += 1
                own = (*values, count, keys[row], line, hashes[row])
                nodes.append(dict(zip(names, own, strict=True), **shared))
                if row in generated:
                    nodes[-1]["_generated"] = True
            if is_screened:
                gone = {n for n, (row, _, _) in enumerate(chunk) if row in self.forgotten}
                blank(load, nodes, gone, self.tombstones, series)
                for (row, _, _), node in zip(chunk, nodes, strict=True):
                    keys[row] = node["_key"]
            yield {"rows": nodes}
            progress(f"Staged {count:,} rows of {load.dataset and load.dataset.name}")
