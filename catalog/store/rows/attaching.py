"""Links and discards: what a job says, afterwards, of rows that are already loaded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ....loaders import records
from ....loaders.errors import InputError, quoted
from ....loaders.formats.rows import Link, key_as_stored, read_discards, read_links
from ....loaders.formats.tables import Table
from ....loaders.records import Name, digest
from ....loaders.times import format_time
from ..connection import Database
from ..facts.standing import LATEST
from ..forgetting.erasing import forget_linked
from ..forgetting.quoting import ERASED
from ..ids import job_id, name_id
from ..names import Names
from ..transaction import Transaction
from .keys import RowRef
from .leases import ATTACHMENTS, Lease, Progress, hold_lease
from .loads import Kind, Load, read_loads
from .parents import Parent, watching
from .staging import Loaded, finish, slices, stage

_LINKED_BEFORE = (
    "These rows were linked before their sources were reloaded, and a link binds once. "
    "To link them to the new rows, load the target again first."
)


@dataclass(frozen=True)
class Attachment:
    """What the user asked for. `options` is all else that decides how the file is read."""

    table: Table
    job: Name | None
    at: int | None
    options: object

    def describe(self, tx: Transaction, kind: Kind, job: Name, about: Sequence[Parent]) -> Load:
        """It speaks of the rows of `about`, and counts toward the job's latest load."""
        table = self.table
        latest = read_loads(tx, "rows/latest_of_job", job=job_id(job))
        toward = latest[0].id if latest and kind == "discard" else None
        versions = [[parent.dataset, parent.content] for parent in about]
        fingerprint = digest(kind, table.file, table.checksum, self.options, job, versions, toward)
        run = latest[0].run if latest else fingerprint[:12]
        load = Load("l" + fingerprint, kind, fingerprint, job, run, table.checksum, table.file)
        load.sheet, load.toward = table.sheet, toward
        load.run_given = any(each.run_given for each in latest)
        return load

    def parent(self, tx: Transaction, names: Names, dataset: Name) -> Parent:
        return Parent(tx, names, dataset, LATEST if self.at is None else self.at)


def link_rows(
    db: Database,
    request: Attachment,
    pairs: set[tuple[str, str]],
    datasets: dict[str, Name],
    lookups: set[Name],
    progress: Progress,
) -> Loaded:
    """`pairs` holds each source and target as the file spells them, and `datasets` their names."""
    with hold_lease(db, ATTACHMENTS, progress) as lease:
        bridge = db.snapshot(lambda tx: _Bridge(tx, request, pairs, datasets, lookups))
        loaded = bridge.repeated(db) or bridge.store(db, lease, progress)
    # Also for a repeat, since the first try may have been killed just here.
    if any(each.tombstones for each in bridge.sources.values()):
        loaded.load.blanked, warnings = forget_linked(db, loaded.load.id, progress)
        loaded.warnings += warnings
    return loaded


class _Bridge:
    """The load that a file of links makes, given the catalog as it is."""

    def __init__(
        self,
        tx: Transaction,
        request: Attachment,
        pairs: set[tuple[str, str]],
        datasets: dict[str, Name],
        lookups: set[Name],
    ) -> None:
        self._request, self._lookups, names = request, lookups, Names(tx)
        self.sources, self._targets = (
            {text: request.parent(tx, names, datasets[text]) for text in sorted(side) if text}
            for side in map(set, zip(*pairs, strict=True))
        )
        targets = list(self._targets.values())
        latest = max((each.state.latest for each in targets), key=lambda batch: batch.ingest)
        self._load = load = request.describe(tx, "link", request.job or latest.job, targets)
        load.job_given = request.job is not None or latest.job_given
        load.reads = tuple(
            self.sources[text].read("lookup" if datasets[text] in lookups else "from", datasets[to])
            for text, to in sorted(pairs)
            if text
        )

    def repeated(self, db: Database) -> Loaded | None:
        if (stored := _published(db, self._load)) is None:
            return None
        stale = [] if stored.reads == self._load.reads else [_LINKED_BEFORE]
        return Loaded(stored, repeat=True, warnings=stale)

    def store(self, db: Database, lease: Lease, progress: Progress) -> Loaded:
        load, at = self._load, self._request.at
        sources, targets = list(self.sources.values()), list(self._targets.values())
        lease.cover(load.id)
        with watching(db, [*sources, *targets]):
            stage(lease, "rows/stage_links", self._chunks(db, progress))
        earlier = db.read(self._from_the_same_file)
        loaded = finish(db, lease, load, self._records, parents=sources, attached=targets, at=at)
        loaded.warnings += (
            f"Links add up, so those that {load.file} gave before still stand. "
            f"If this corrects them, run `headwater undo {ingest}`."
            for ingest in earlier
        )
        return loaded

    def _from_the_same_file(self, tx: Transaction) -> list[int]:
        """The ingests in which a file of this name gave links to the same rows."""
        batches = [target.state.latest.id for target in self._targets.values()]
        found = (Load.of(e["load"]) for e in tx.run("rows/attached", batches=batches, at=LATEST))
        file = self._load.file
        return sorted({e.ingest for e in found if e.kind == "link" and file and e.file == file})

    def _chunks(self, db: Database, progress: Progress) -> Iterator[dict[str, object]]:
        load, targets = self._load, self._targets
        for links in read_links(self._request.table):
            load.rows += len(links)
            links = list({link[1:]: link for link in reversed(links)}.values())[::-1]
            parents = _matches(db, self.sources, [(e.source_dataset, e.source_key) for e in links])
            children = _matches(db, targets, [(e.target_dataset, e.target_key) for e in links])
            gone = {e for each in targets.values() for e in each.forgotten(db, children)}
            staged = [
                self._bind(link, _handles(found), _handles(rows), gone)
                for link, found, rows in zip(links, parents, children, strict=True)
            ]
            for part in slices(staged, lambda each: len(each[0]) * len(each[1])):
                yield {"links": part, "load": load.id}
            progress(f"Staged {load.rows:,} links")

    def _bind(self, link: Link, parents: list[str], rows: list[str], gone: set[str]) -> list[Any]:
        """One link, as `rows/stage_links` takes it. `gone` has the forgotten ones of `rows`."""
        load, line, place = self._load, link.line, self._request.table.place
        if not rows:
            gap = self._targets[link.target_dataset].gap(load, link.target_key, line, place)
            return [[], [], None, [gap]]
        if not link.source_key:
            load.generated += 1
            return [rows, [], None, []]
        source = self.sources[link.source_dataset]
        if not parents:
            gap = source.gap(load, link.source_key, line, place, blank=not gone.isdisjoint(rows))
            return [rows, [], None, [gap]]
        exact = len(parents) == len(rows) == 1
        load.ambiguous += not exact
        lookup = source.dataset in self._lookups or None
        edge = {"basis": "declared", "exact": exact, "lookup": lookup, "link": load.id}
        return [rows, parents, edge, []]

    def _records(self, at: int) -> list[records.Record]:
        load, inputs = self._load, defaultdict[Name, set[Name]](set)
        for read in load.reads:
            inputs[read.into or read.dataset].add(read.dataset)
        found: list[records.Record] = [_run(load, list(self.sources.values()), at)]
        for target, names in inputs.items():
            read = tuple(sorted(names))
            accesses = (*(records.Access(e, "read") for e in read), records.Access(target, "write"))
            found += [
                records.Write(load.job, target, "declared", "append", read, partial=True),
                records.Job(load.job, part=f"links {name_id(target)}", accesses=accesses),
            ]
        return found


def discard_rows(
    db: Database,
    request: Attachment,
    dataset: Name,
    job: Name,
    key: Sequence[str],
    reasons: tuple[str | None, str | None],
    progress: Progress,
) -> Loaded:
    """`reasons` is a reason for every row, and the column that holds each row's own."""
    table = request.table

    def prepare(tx: Transaction) -> tuple[Load, Parent]:
        parent = request.parent(tx, Names(tx), dataset)
        load = request.describe(tx, "discard", job, [parent])
        load.dataset, load.reads = dataset, (parent.read("from"),)
        return load, parent

    def chunks(columns: Sequence[str]) -> Iterator[dict[str, object]]:
        width = parent.width if len(columns) == 1 else 1  # one column may hold a whole composite
        for discards in read_discards(table, columns, *reasons):
            load.rows += len(discards)
            keys = [key_as_stored(each.key, width) for each in discards]
            found = parent.find(db, keys)
            gone, staged, gaps = parent.forgotten(db, found.values()), [], []
            for discard, stored in zip(discards, keys, strict=True):
                rows = found.get(stored, [])
                exact = len(rows) == 1
                load.ambiguous += len(rows) > 1
                reason = parent.tombstones.redacted(discard.reason)
                for row in rows:
                    load.blanked += row.handle in gone
                    staged.append([row.handle, ERASED if row.handle in gone else reason, exact])
                if not rows:
                    gaps.append(parent.gap(load, discard.key, discard.line, table.place))
            who = {"job": job.name, "run": load.run, "load": load.id, "batch": load.toward}
            yield {"discards": staged, "gaps": gaps, "who": who}
            progress(f"Staged {load.rows:,} discards")

    with hold_lease(db, ATTACHMENTS, progress) as lease:
        load, parent = db.snapshot(prepare)
        if repeated := _published(db, load):
            return Loaded(repeated, repeat=True)
        columns = _discard_key(table, key, parent)
        lease.cover(load.id)
        with watching(db, [parent]):
            stage(lease, "rows/stage_discards", chunks(columns))
        loaded = finish(
            db,
            lease,
            load,
            lambda at: [_run(load, [parent], at)],
            parents=[],
            attached=[parent],
            at=request.at,
        )
    if load.ambiguous:
        loaded.warnings.append(
            f"{load.ambiguous:,} of the keys match several rows. All of those rows are marked as "
            "discarded, inexactly. A surrogate key would tell them apart."
        )
    return loaded


def _discard_key(table: Table, given: Sequence[str], parent: Parent) -> Sequence[str]:
    """The file's columns that hold the keys: those given, else those named like the key."""
    own, name = parent.state.latest.key, quoted(parent.dataset.name)
    if given and len(given) not in (1, parent.width):
        raise InputError(
            f"--key names {len(given)} columns, but the key of {name} has {parent.width}."
        )
    headers = {header.casefold() for header in table.headers}
    for columns in (given, own, ("key",)):
        if columns and (columns is given or headers >= set(map(str.casefold, columns))):
            return columns
    raise InputError(
        f"{table.label}: which column says which row of {name} is meant? Its key is "
        f"{', '.join(own) or 'the position of each row'}. Name the column that holds it with --key."
    )


def _published(db: Database, load: Load) -> Load | None:
    found = db.read(lambda tx: read_loads(tx, "rows/loads", ids=[load.id]))
    return found[0] if found else None


def _run(load: Load, parents: Sequence[Parent], at: int) -> records.Run:
    reads = tuple(dict.fromkeys(parent.version for parent in parents))
    time = format_time(at)
    return records.Run(load.job, load.run, "completed", time, time, reads=reads)


def _matches(
    db: Database, parents: dict[str, Parent], wanted: list[tuple[str, str]]
) -> list[list[RowRef]]:
    """The rows for each dataset and key in `wanted`."""
    stored = [key and key_as_stored(key, parents[dataset].width) for dataset, key in wanted]
    keys: dict[str, list[str]] = defaultdict(list)
    for (dataset, _), key in zip(wanted, stored, strict=True):
        if key:
            keys[dataset].append(key)
    found = {dataset: parents[dataset].find(db, each) for dataset, each in keys.items()}
    return [
        found[dataset].get(key, []) if key else []
        for (dataset, _), key in zip(wanted, stored, strict=True)
    ]


def _handles(rows: list[RowRef]) -> list[str]:
    return [row.handle for row in rows]
