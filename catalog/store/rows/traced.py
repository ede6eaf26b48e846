"""Storing a traced run: several batches that point into each other, all published or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ....loaders import records
from ....loaders.errors import InputError
from ....loaders.records import Name, digest, stated
from ....loaders.traced import INTERMEDIATE, RowLineage, TracedRun, TracedTable
from ..connection import Database
from ..forgetting.blanking import Sieve, blank, blanked_warning
from ..forgetting.recognising import forgotten_among
from ..forgetting.tombstones import Tombstones
from ..ids import job_id, name_id
from ..names import Names
from ..publishing import Publication, publish
from ..transaction import Transaction
from ..view.reader import view_at
from .keys import RowRef
from .leases import Lease, Progress, hold_leases
from .loading import row_nodes, spellings
from .loads import Load, Read, State, mark_current, next_version, state_of
from .matching import same_rows
from .sets import CHUNK, NewSet, stage_edges, stage_sets
from .staging import Stored, begin_run, distinct_keys, publish_batches, stage


@dataclass
class _Target:
    """A table of the run, and the batch that holds its rows."""

    table: TracedTable
    before: State
    load: Load
    tombstones: Tombstones
    is_new: bool = True
    whole: bool = True  # false: the table is only some of the batch's rows
    rows: list[RowRef] = field(default_factory=list)  # by position in the table
    bound: set[str] = field(default_factory=set)  # the batches that it points into
    forgotten: set[int] = field(default_factory=set)  # positions in the table


def store_traced(db: Database, traced: TracedRun, progress: Progress) -> Stored:
    run = next(each for each in traced.records if isinstance(each, records.Run))
    own = [table.dataset for table in traced.tables]
    left = db.snapshot(lambda tx: _left_behind(tx, run.job, own))
    keys = distinct_keys(db, [*own, *left])
    with hold_leases(db, keys, progress) as leases:
        writer = _Writer(db, run, traced.records, progress)
        for table, key in zip(traced.tables, keys, strict=False):
            writer.add(table, leases[key])
        return publish(db, lambda p: writer.publish(p, left, list(leases.values())))


def _left_behind(tx: Transaction, job: Name, own: Sequence[Name]) -> list[Name]:
    """The intermediate results that the job's last run kept, and this one does not."""
    view = view_at(tx, None)
    written = [use.node for use in view.uses.get(job_id(job)) or () if use.access == "write"]
    kept = (each for each in view.datasets(written).values() if INTERMEDIATE in each.tags)
    return [each.name for each in kept if each.name not in own]


class _Writer:
    def __init__(
        self, db: Database, run: records.Run, found: list[records.Record], progress: Progress
    ) -> None:
        self._records = found
        # Cells are traced by the column edges of their batch's run, so new ones need a new batch.
        self._column_edges = {e.dataset: stated(e) for e in found if isinstance(e, records.Write)}
        self._db = db
        self._run = run
        self._progress = progress
        self._targets: dict[Name, _Target] = {}
        self._warnings: list[str] = []
        self._sieve = Sieve()

    def add(self, table: TracedTable, lease: Lease) -> None:
        target = self._targets[table.dataset] = self._db.snapshot(
            lambda tx: self._target(tx, table)
        )
        latest = target.before.latest if target.before.batches else None
        if latest and latest.fingerprint == target.load.fingerprint:
            target.load, target.is_new = latest, False
        elif latest and table.lineage is None and (latest.job != self._run.job or latest.reads):
            self._take_over(target, latest)
        if target.is_new:
            lease.cover(target.load.id)
            target.forgotten = self._to_blank(target)
            stage(lease, "rows/stage_rows", self._rows(target))
            if target.tombstones.unsaved:
                lease.write(target.tombstones.save)
            self._warnings += blanked_warning(target.load)
        target.rows = target.rows or self._db.read(lambda tx: _rows_of(tx, target.load))
        if target.tombstones and not target.is_new:
            gone = forgotten_among(self._db, [row.handle for row in target.rows])
            target.forgotten = {n for n, row in enumerate(target.rows) if row.handle in gone}
        if table.lineage is None:
            self._sieve.add_source(table.file.table, target.forgotten)
        for number, lineage in enumerate(table.lineage or () if target.is_new else ()):
            parent = self._targets[lineage.parent]
            self._edges(lease, target, parent, lineage, number)
            stage(lease, "rows/stage_discards", self._discards(target, parent, lineage))
            target.bound.update(row.batch for row in parent.rows if not lineage.influences)

    def _to_blank(self, target: _Target) -> set[int]:
        file, lineage = target.table.file, target.table.lineage
        found = self._sieve.stopped(file.table, file.key, target.tombstones)
        for each in lineage or ():
            found |= _copies(each, self._targets[each.parent].forgotten)
        return found if lineage is None else found | self._sieve.quoting(file.table)

    def _take_over(self, target: _Target, latest: Load) -> None:
        """Use the rows that something else stored: a copy would cut off the lineage they have."""
        name = target.table.dataset.name
        if found := same_rows(self._db, target.before, target.table.file):
            target.load, target.is_new, (target.rows, target.whole) = latest, False, found
        elif latest.reads:
            raise InputError(
                f"The source {name!r} has rows or columns that version {latest.version} of that "
                f"dataset lacks, and {latest.job.name} wrote that version. Read it as it was "
                "written, or give this source another name."
            )
        else:
            self._warnings.append(
                f"{name} differs from its version {latest.version}, so it is stored as a new one."
            )

    def _target(self, tx: Transaction, table: TracedTable) -> _Target:
        names, file, run = Names(tx), table.file, self._run
        before = state_of(tx, names, table.dataset)
        parents = [(each, self._targets[each.parent]) for each in table.lineage or ()]
        lineage = [
            [p.load.id, p.table.file.table.checksum, e.via, e.steps, e.edges, e.sets, e.dropped]
            for e, p in parents
        ]
        fingerprint = digest(
            [table.dataset, file.table.file, file.table.checksum, file.key, table.lines],
            [run.job, run.plan, self._column_edges.get(table.dataset), lineage]
            if parents
            else None,
        )
        spelt = spellings(tx, names, table.dataset, file.table.headers)
        # As with a dimension, the rows that it was never given are no hole.
        reads = (
            Read(
                e.parent,
                "from" if p.whole and not e.influences else "lookup",
                p.load.id,
                p.load.version or 0,
            )
            for e, p in parents
        )
        load = Load(
            id="b" + digest(fingerprint, before.ids[-1:]),
            kind="rows",
            fingerprint=fingerprint,
            job=run.job,
            run=run.id,
            run_given=False,  # a later run may take the batch over unchanged
            checksum=file.table.checksum,
            file=file.table.file,
            sheet=file.table.sheet,
            dataset=table.dataset,
            mode="replace",
            version=next_version(tx, names, table.dataset),
            key=tuple(spelt[each] for each in file.key),
            columns=tuple(spelt[each] for each in file.stored),
            reads=tuple(dict.fromkeys(reads)),
            plan=run.plan if parents else None,
        )
        return _Target(table, before, load, Tombstones(tx, names, table.dataset))

    def _rows(self, target: _Target) -> Iterator[dict[str, object]]:
        load, lines = target.load, target.table.lines
        for rows in target.table.file.chunks():
            first, nodes = load.rows, row_nodes(load, rows)
            for node, line in zip(nodes, lines[first : load.rows] if lines else (), strict=False):
                node["_line"] = line
            if target.forgotten:
                blank(load, nodes, {row - first for row in target.forgotten}, target.tombstones)
            yield {"rows": nodes, "gaps": [], "relative": [], "absolute": []}
            self._progress(f"Staged {load.rows:,} rows of {target.table.dataset.name}")

    def _edges(
        self, lease: Lease, target: _Target, parent: _Target, lineage: RowLineage, number: int
    ) -> None:
        sets = [
            NewSet(
                f"{number}.{n}",
                [parent.rows[row] for row in e.parents],
                parent.whole and len(e.parents) == len(parent.rows),
            )
            for n, e in enumerate(lineage.sets, 1)
        ]
        handles = stage_sets(lease, target.load.id, sets)
        for exact in (True, False):
            rows, parents = lineage.edges.get(exact, ((), ()))
            ends = [
                (row, parent.rows[other].handle) for row, other in zip(rows, parents, strict=True)
            ]
            for handle, each in zip(handles, lineage.sets, strict=True):
                ends += [(row, handle) for row in each.rows if each.exact == exact]
            properties = {
                "basis": "declared",
                "exact": exact,
                "via": lineage.via,
                "steps": list(lineage.steps),
            }
            stage_edges(lease, [(target.rows[row].handle, far) for row, far in ends], properties)

    def _discards(
        self, target: _Target, parent: _Target, lineage: RowLineage
    ) -> Iterator[dict[str, object]]:
        load = target.load
        who = {"job": load.job.name, "run": load.run, "load": load.id, "batch": load.id}
        for start in range(0, len(lineage.dropped), CHUNK):
            dropped = lineage.dropped[start : start + CHUNK]
            discards = [[parent.rows[row].handle, lineage.reason, True] for row in dropped]
            yield {"discards": discards, "gaps": [], "who": who}

    def publish(self, publication: Publication, left: list[Name], leases: list[Lease]) -> Stored:
        tx, run, targets = publication.tx, self._run, list(self._targets.values())
        found = {dataset: target.before for dataset, target in self._targets.items()}
        ingest, at = begin_run(publication, leases, found, [run.job.name])
        emptied = [self._emptied(tx, Names(tx), dataset) for dataset in left]
        versions = {
            each.table.dataset: records.Version(
                each.load.dataset or each.table.dataset, each.load.id
            )
            for each in targets
        }
        written = [each.table.dataset for each in targets if each.table.lineage is not None]
        done = replace(
            run,
            reads=tuple(version for name, version in versions.items() if name not in written),
            writes=(
                *map(versions.__getitem__, written),
                *(records.Version(n, e.id) for n, e in zip(left, emptied, strict=True)),
            ),
        )
        # A source that is already stored keeps the schema that it has.
        known = {e.table.dataset for e in targets if not e.is_new and e.table.lineage is None}
        facts = [
            e
            for e in self._records
            if e is not run and not (isinstance(e, records.Dataset) and e.dataset in known)
        ]
        facts += [records.Write(run.job, name, "declared", "overwrite", edges=()) for name in left]
        publication.add_run(ingest, at, run.id, [*facts, done])
        new = [(each.load, each.bound) for each in targets if each.is_new]
        new += [(each, set[str]()) for each in emptied]
        publish_batches(tx, ingest, at, new, [e.load.id for e in targets if not e.is_new])
        mark_current(tx, Names(tx), map(name_id, [*self._targets, *left]))
        return Stored(
            ingest, [each.load for each in targets], [*publication.warnings, *self._warnings]
        )

    def _emptied(self, tx: Transaction, names: Names, dataset: Name) -> Load:
        """An empty version, so that a result which is no longer kept leads nowhere."""
        key = "b" + digest("emptied", dataset, state_of(tx, names, dataset).ids[-1:])
        load = Load(
            key, "rows", key, self._run.job, self._run.id, "", dataset=dataset, mode="replace"
        )
        load.version = next_version(tx, names, dataset)
        return load


def _copies(lineage: RowLineage, forgotten: set[int]) -> set[int]:
    """The rows that have parents in this table, and only forgotten ones."""
    if not forgotten:
        return set()
    ends: dict[bool, set[int]] = {True: set(), False: set()}
    for rows, parents in lineage.edges.values():
        for row, parent in zip(rows, parents, strict=True):
            ends[parent in forgotten].add(row)
    for each in lineage.sets:
        ends[forgotten.issuperset(each.parents)].update(each.rows)
    return ends[True] - ends[False]


def _rows_of(tx: Transaction, load: Load) -> list[RowRef]:
    return [RowRef(load.id, *each) for each in sorted(tx.values("rows/of_batch", batch=load.id)[0])]
