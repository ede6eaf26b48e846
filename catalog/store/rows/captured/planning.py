"""Deciding, before anything is written, which loads a captured run makes."""

from dataclasses import replace
from hashlib import sha256

import numpy as np

from .....loaders.capture.composing import Hole, Lineage
from .....loaders.capture.homes import Side
from .....loaders.capture.model import CapturedTable, Snapshot
from .....loaders.records import Gap, Name, digest
from ...connection import Database
from ...forgetting.tombstones import Tombstones
from ...names import Names
from ...transaction import Transaction
from ..loading import spellings
from ..loads import Load, Read, State, next_version, state_of
from .contents import Contents, Held, held_in
from .placing import Placed
from .request import CapturedRun
from .telling import evidence, flows_of, parents_of, reads_of


class Plan:
    def __init__(self, db: Database, run: CapturedRun) -> None:
        self._db = db
        self._run = run
        self._tables = {table.dataset: table for table in run.tables}
        self._versions: dict[Name, int] = {}
        self._tombstones: dict[Name, Tombstones] = {}
        self._begun: set[Name] = set()
        self.states: dict[Name, State] = {}  # each dataset's, when the plan was made
        self.placed: dict[Side, Placed] = {}  # a table as it was found comes before it as left
        self.holes: dict[Side, list[Hole]] = {}  # in what was found
        self.warnings: list[str] = []
        for table in run.tables:
            if table.found:
                self._place_found(table, table.found)
        for table in run.tables:
            self._place_left(table)
        for side, placed in self.placed.items():  # only now, since tables may feed each other
            if placed.load and side.when == "left":
                lineage = run.lineage[side.dataset]
                placed.load.reads += tuple(reads_of(side.dataset, lineage, self.placed))
                placed.load.flows = flows_of(placed, lineage, self.placed)

    def _placed(self, table: CapturedTable, snapshot: Snapshot) -> Placed:
        dataset = table.dataset

        def look(tx: Transaction) -> tuple[State, int, dict[str, str]]:
            names = Names(tx)
            if dataset not in self._tombstones:
                self._tombstones[dataset] = Tombstones(tx, names, dataset)
            spelling = spellings(tx, names, dataset, snapshot.table.headers)
            return state_of(tx, names, dataset), next_version(tx, names, dataset), spelling

        state, version, spelling = self._db.snapshot(look)
        self.states.setdefault(dataset, state)
        self._versions.setdefault(dataset, version)
        contents = Contents(snapshot, self._run.shapes[dataset])
        unmatched = np.full(len(contents), -1)
        return Placed(contents, spelling, state, self._tombstones[dataset], Held(), unmatched)

    def _place_found(self, table: CapturedTable, snapshot: Snapshot) -> None:
        side = Side(table.dataset, "found")
        placed = self.placed[side] = self._placed(table, snapshot)
        before, contents = placed.before, placed.contents
        has_lineage = any(each.reads or each.captured for each in before.batches)
        anew = False
        if before.batches:
            placed.base = self._db.read(lambda tx: held_in(tx, before))
            placed.old = contents.among(self._db, before, placed.base)
            whole = snapshot.partial or len(placed.base) == len(contents)
            anew = not (snapshot.partial or self._has_same_shape(placed, table))
            if whole and (placed.old >= 0).all() and not (anew or self._has_moved(placed)):
                placed.reuse()
                return
        load = self._load(table, placed, None)
        # A file is stored whole, because its rows' lines may have changed.
        placed.add(load, placed.old, anew=anew or snapshot.partial or bool(snapshot.table.file))
        assert placed.load
        name, unknown = table.dataset.name, np.flatnonzero(placed.old < 0)
        if table.origin:
            placed.load.captured = True
            self.holes[side] = [Hole(table.origin.gap, placed.new, contents.table.headers)]
        elif has_lineage:
            placed.load.captured = True
            _note_copies(table.dataset, placed.load, placed)
            why = f"Something that was not captured put it in {name}, or changed it."
            self.holes[side] = [Hole(Gap("changed_outside", why), unknown, contents.table.headers)]
            if len(unknown):
                self.warnings.append(
                    f"{name} has changed since its version {before.latest.version} was stored. "
                    f"Where {len(unknown):,} of its rows come from is not known."
                )
        elif not before.batches and self._is_added_to(table):
            why = f"It was in {name} before the first run that was captured."
            self.holes[side] = [Hole(Gap("changed_outside", why), unknown, contents.table.headers)]

    def _has_same_shape(self, placed: Placed, table: CapturedTable) -> bool:
        """Which values another job left out is its own affair."""
        latest = placed.before.latest
        if latest.job != self._run.run_of(table).job or placed.contents.snapshot.loose:
            return placed.has_same_key()
        return placed.has_same_key() and set(latest.columns) == set(placed.columns)

    def _has_moved(self, placed: Placed) -> bool:
        """Whether a file has the same rows on other lines."""
        table, latest = placed.contents.table, placed.before.latest
        is_same_file = table.file is not None and table.file == latest.file
        return is_same_file and table.checksum != latest.checksum and not latest.loose

    def _is_added_to(self, table: CapturedTable) -> bool:
        lineage = self._run.lineage.get(table.dataset)
        links = lineage.links if lineage and (lineage.follows < 0).any() else ()
        return any(each.parent.dataset != table.dataset for each in links)

    def _place_left(self, table: CapturedTable) -> None:
        if table.left is None or table.dataset in self._begun:
            return
        self._begun.add(table.dataset)
        lineage = self._run.lineage[table.dataset]
        for parent in parents_of(lineage):
            self._place_left(self._tables[parent.dataset])
        placed, found = (
            self._placed(table, table.left),
            self.placed.get(Side(table.dataset, "found")),
        )
        if found:
            placed.before, placed.base, placed.old = found.state, found.rows, lineage.kept
        load = self._load(table, placed, evidence(lineage, self.placed, self.states))
        before = placed.before
        self.placed[Side(table.dataset, "left")] = placed
        is_untouched = len(placed.base) == len(placed.old) and (placed.old >= 0).all()
        if found and is_untouched and not self._drops_new_rows(lineage, before):
            placed.reuse()
        elif not found and [each.fingerprint for each in before.batches] == [load.fingerprint]:
            placed.base = self._db.read(lambda tx: held_in(tx, before))
            placed.old = np.arange(len(placed.base))
            placed.reuse()
        else:
            placed.add(replace(load, captured=True), lineage.follows, anew=not found)
            assert placed.load
            _note_copies(table.dataset, placed.load, placed)

    def _drops_new_rows(self, lineage: Lineage, before: State) -> bool:
        """If so, a load with no rows is still wanted, to say why it has none."""
        read = {each.batch for batch in before.batches for each in batch.reads}
        parents = (self.placed.get(side) for side, fates in lineage.fates.items() if fates.dropped)
        return any(each is None or each.state.latest.id not in read for each in parents)

    def _load(self, table: CapturedTable, placed: Placed, lineage: object) -> Load:
        run, file = self._run.run_of(table), placed.contents.table
        rows = sha256(np.array(placed.contents.hashes, np.int64).tobytes()).hexdigest()
        found = self.placed.get(Side(table.dataset, "found"))
        about = [table.dataset, run.job, file.file, rows, placed.key, placed.columns]
        return Load(
            id="",
            kind="rows",
            fingerprint=digest(about, file.file and file.checksum, lineage),
            job=run.job,
            run=run.id,
            checksum=file.checksum if file.file else rows,
            file=file.file,
            sheet=file.sheet,
            dataset=table.dataset,
            version=self._versions[table.dataset] + bool(found and found.load),
            loose=placed.contents.snapshot.loose,
            partial=placed.contents.snapshot.partial,
            withheld=tuple(sorted(self._run.shapes[table.dataset].withheld)),
        )


def _note_copies(dataset: Name, load: Load, placed: Placed) -> None:
    if (placed.old[placed.new] >= 0).any():
        before = placed.before
        load.reads = (Read(dataset, "lookup", before.latest.id, before.latest.version or 0),)
        read = {each.dataset for batch in before.batches for each in batch.reads}
        load.inherits = tuple(sorted(read.union(*(batch.inherits for batch in before.batches))))
