"""Links and discards: what a job says, afterwards, of rows that are already loaded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....loaders import records
from ....loaders.errors import InputError, quoted
from ....loaders.formats.rows import key_as_stored, read_discards, read_links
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
from .leases import ATTACHMENTS, Progress, hold_lease
from .loads import Kind, Load, read_loads
from .staging import Loaded, Parent, finish, slices, stage, watching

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
        load.sheet, load.toward, load.run_given = (
            table.sheet,
            toward,
            any(e.run_given for e in latest),
        )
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
    loaded, sources = _link(db, request, pairs, datasets, lookups, progress)
    # Also for a repeat, since the first try may have been killed just here.
    if any(each.tombstones for each in sources):
        loaded.load.blanked, warnings = forget_linked(db, loaded.load.id, progress)
        loaded.warnings += warnings
    return loaded


def _link(
    db: Database,
    request: Attachment,
    pairs: set[tuple[str, str]],
    datasets: dict[str, Name],
    lookups: set[Name],
    progress: Progress,
) -> tuple[Loaded, list[Parent]]:
    def prepare(tx: Transaction) -> tuple[Load, dict[str, Parent], dict[str, Parent]]:
        names = Names(tx)
        sources, targets = (
            {text: request.parent(tx, names, datasets[text]) for text in sorted(side) if text}
            for side in map(set, zip(*pairs, strict=True))
        )
        latest = max((each.state.latest for each in targets.values()), key=lambda b: b.ingest)
        load = request.describe(tx, "link", request.job or latest.job, list(targets.values()))
        load.job_given = request.job is not None or latest.job_given
        load.reads = tuple(
            sources[source].read("lookup" if datasets[source] in lookups else "from", datasets[to])
            for source, to in sorted(pairs)
            if source
        )
        return load, sources, targets

    with hold_lease(db, ATTACHMENTS, progress) as lease:
        load, sources, targets = db.snapshot(prepare)
        if repeated := db.read(lambda tx: read_loads(tx, "rows/loads", ids=[load.id])):
            stale = [] if repeated[0].reads == load.reads else [_LINKED_BEFORE]
            return Loaded(repeated[0], repeat=True, warnings=stale), list(sources.values())
        lease.cover(load.id)
        with watching(db, [*sources.values(), *targets.values()]):
            chunks = _link_chunks(db, request.table, load, sources, targets, lookups, progress)
            stage(lease, "rows/stage_links", chunks)
        batches = [target.state.latest.id for target in targets.values()]
        others = db.read(lambda tx: tx.run("rows/attached", batches=batches, at=LATEST))
        loaded = finish(
            db,
            lease,
            load,
            lambda at: _link_records(load, list(sources.values()), at),
            parents=list(sources.values()),
            attached=list(targets.values()),
            at=request.at,
        )
    for other in {each["load"]["id"]: Load.of(each["load"]) for each in others}.values():
        if other.kind == "link" and other.file and other.file == load.file:
            loaded.warnings.append(
                f"Links add up, so those that {other.file} gave before still stand. "
                f"If this corrects them, run `headwater undo {other.ingest}`."
            )
    return loaded, list(sources.values())


def _link_chunks(
    db: Database,
    table: Table,
    load: Load,
    sources: dict[str, Parent],
    targets: dict[str, Parent],
    lookups: set[Name],
    progress: Progress,
) -> Iterator[dict[str, object]]:
    for links in read_links(table):
        load.rows += len(links)
        links = list({link[1:]: link for link in reversed(links)}.values())[::-1]
        parents = _matches(db, sources, [(each.source_dataset, each.source_key) for each in links])
        children = _matches(db, targets, [(each.target_dataset, each.target_key) for each in links])
        gone = {e for each in targets.values() for e in each.forgotten(db, children)}
        staged = []
        for link, found, rows in zip(links, parents, children, strict=True):
            edge, gaps = None, []
            if not rows:
                target = targets[link.target_dataset]
                gaps.append(target.gap(load, link.target_key, link.line, table.place))
            elif not link.source_key:
                load.generated += 1
            elif not found:
                source, blank = sources[link.source_dataset], rows[0].handle in gone
                gaps.append(source.gap(load, link.source_key, link.line, table.place, blank=blank))
            else:
                exact = len(found) == len(rows) == 1
                load.ambiguous += not exact
                lookup = sources[link.source_dataset].dataset in lookups or None
                edge = {"basis": "declared", "exact": exact, "lookup": lookup, "link": load.id}
            staged.append([_handles(rows), _handles(found) if edge else [], edge, gaps])
        for part in slices(staged, lambda each: len(each[0]) * len(each[1])):
            yield {"links": part, "load": load.id}
        progress(f"Staged {load.rows:,} links")


def _link_records(load: Load, sources: list[Parent], at: int) -> list[records.Record]:
    inputs: dict[Name, set[Name]] = defaultdict(set)
    for read in load.reads:
        inputs[read.into or read.dataset].add(read.dataset)
    found: list[records.Record] = [_run(load, sources, at)]
    for target, names in inputs.items():
        read = tuple(sorted(names))
        accesses = (
            *(records.Access(each, "read") for each in read),
            records.Access(target, "write"),
        )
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
        if repeated := db.read(lambda tx: read_loads(tx, "rows/loads", ids=[load.id])):
            return Loaded(repeated[0], repeat=True)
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
