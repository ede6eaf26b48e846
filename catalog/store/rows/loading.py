"""Loading a file of rows, with the pointers that they carry."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from ....loaders import records
from ....loaders.errors import InputError, quoted
from ....loaders.formats.rows import MAX_RUNS, Role, RowFile, Rows
from ....loaders.records import Name, digest
from ....loaders.times import format_time, now
from ..connection import Database
from ..facts.standing import LATEST
from ..forgetting.blanking import blank, cells_of
from ..forgetting.tombstones import Tombstones
from ..ids import name_id
from ..names import Names
from ..transaction import Transaction
from ..view.resolver import Resolver
from .binding import Binder, Nodes
from .keys import find_keys, property_name
from .leases import Lease, Progress, hold_lease
from .loads import Load, Mode, State, next_version, state_of
from .parents import Parent, watching
from .staging import Loaded, finish, stage


@dataclass(frozen=True)
class RowLoad:
    """What the user asked for. `options` is all else that decides how the file is read."""

    file: RowFile
    dataset: Name
    mode: Mode
    job: Name | None
    run: str | None
    at: int | None
    options: object


def load_rows(db: Database, request: RowLoad, progress: Progress) -> Loaded:
    key = db.read(lambda tx: Names(tx).dataset(request.dataset))
    with hold_lease(db, key, progress) as lease:
        batch = db.snapshot(lambda tx: _Batch(tx, request))
        if repeated := batch.repeated():
            return Loaded(repeated, repeat=True)
        batch.check()
        lease.cover(batch.load.id)
        with watching(db, batch.parents):
            stage(lease, "rows/stage_rows", batch.chunks(db, lease, progress))
        loaded = finish(
            db,
            lease,
            batch.load,
            batch.records,
            parents=batch.parents,
            before=batch.before,
            at=request.at,
        )
        loaded.warnings += batch.warnings()
        return loaded


class _Batch:
    """The batch that a request makes, given the catalog as it is."""

    def __init__(self, tx: Transaction, request: RowLoad) -> None:
        self._request = request
        self._started = now()
        self._runs: set[str] = set()
        self._last_run = ""
        self._blank_keys = 0
        file, names = request.file, Names(tx)
        at = LATEST if request.at is None else request.at
        self.before = state_of(tx, names, request.dataset)
        self.parents = [Parent(tx, names, pointer.dataset, at) for pointer in file.pointers]
        self._tombstones = Tombstones(tx, names, request.dataset)
        self._spelling = spellings(tx, names, request.dataset, file.table.headers)
        self._relinked = _linked_to_old_rows(tx, names, self.before)
        self.load = self._describe(next_version(tx, names, request.dataset))

    def _describe(self, version: int) -> Load:
        request, file = self._request, self._request.file
        table, dataset = file.table, request.dataset
        previous = self.before.latest if self.before.batches else None
        adds_to = previous if request.mode != "replace" else None
        fingerprint = digest(
            [table.file, table.sheet, table.checksum, request.options],
            [dataset, request.mode, request.job, request.run, file.run_column],
            [file.key, file.stored, file.pointers, [each.content for each in self.parents]],
        )
        key = "b" + digest(fingerprint, previous and previous.id)
        roles: list[Role] = [pointer.role for pointer in file.pointers]
        return Load(
            id=key,
            kind="rows",
            fingerprint=fingerprint,
            job=request.job or Name(dataset.namespace, f"load {dataset.name}"),
            job_given=request.job is not None,
            run=request.run or key[1:13],
            run_given=bool(request.run or file.run_column),
            checksum=table.checksum,
            file=table.file,
            sheet=table.sheet,
            dataset=dataset,
            mode=request.mode,
            version=version,
            series=adds_to and (adds_to.series or adds_to.id),
            offset=adds_to.offset + adds_to.rows if adds_to else 0,
            key=tuple(self._spelling[header] for header in file.key),
            columns=tuple(self._spelling[header] for header in file.stored),
            reads=tuple(dict.fromkeys(map(Parent.read, self.parents, roles))),
        )

    def repeated(self) -> Load | None:
        """The load that this repeats: the latest, or for an append any since the last change."""
        for batch in reversed(self.before.batches):
            if batch.fingerprint == self.load.fingerprint:
                return None if batch.id in self._relinked and batch.mode != "append" else batch
            if not batch.mode == self.load.mode == "append":
                return None
        return None

    def check(self) -> None:
        request, load = self._request, self.load
        dataset = quoted(request.dataset.name)
        if load.mode == "upsert" and not load.key:
            raise InputError("An upsert replaces the rows that have the same key. Give --key.")
        for pointer, parent in zip(request.file.pointers, self.parents, strict=True):
            if len(pointer.columns) != parent.width:
                raise InputError(
                    f"--{pointer.role} gives {len(pointer.columns)} column(s) for "
                    f"{quoted(parent.dataset.name)}, whose key is {_key_text(parent.state)}. "
                    "Give one column for each part of the key, or use `rows link`."
                )
        if not self.before.batches:
            return
        previous = self.before.latest
        if load.series and [*map(str.casefold, load.key)] != [*map(str.casefold, previous.key)]:
            raise InputError(
                f"The key of {dataset} is {_key_text(self.before)}, and an {load.mode} must keep "
                "to it. Give the same --key options, or use --mode replace."
            )
        if request.at is not None and request.at < previous.at:
            raise InputError(
                f"--at {format_time(request.at)} is before the latest load of {dataset}, at "
                f"{format_time(previous.at)}. Load a dataset's rows in order of time."
            )

    def chunks(self, db: Database, lease: Lease, progress: Progress) -> Iterator[dict[str, object]]:
        binder = Binder(db, lease, self._request.file, self.parents, self.load)
        for rows in self._request.file.chunks():
            yield from binder.chunks(rows, self._nodes(rows), partial(self._screen, db))
            progress(f"Staged {self.load.rows:,} rows")
        if self._runs:  # the file names its runs, and the load goes by that of its last row
            self.load.run = self._last_run
        if self._tombstones.unsaved:
            lease.write(self._tombstones.save)

    def _screen(self, db: Database, nodes: Nodes, copies: set[int]) -> None:
        load, tombstones = self.load, self._tombstones
        if not (tombstones or copies):
            return
        keys = [str(node["_key"]) for node in nodes] if load.key else []
        stopped = {
            index
            for index, node in enumerate(nodes)
            if tombstones.stop(cells_of(load, node), keys[index] if keys else None)
        }
        wanted = [*keys, *tombstones.keys_by_token(keys)]
        series = db.read(lambda tx: find_keys(tx, self.before, wanted)) if load.series else ()
        blank(load, nodes, copies | stopped, tombstones, series)

    def _nodes(self, rows: Rows) -> list[dict[str, object]]:
        load = self.load
        nodes = row_nodes(load, rows)
        self._blank_keys += (rows.keys or []).count("")
        if rows.runs:
            runs = [run or load.run for run in rows.runs]
            self._count_runs(runs)
            for node, run in zip(nodes, runs, strict=True):
                node["_run"] = run
        return nodes

    def _count_runs(self, runs: list[str]) -> None:
        self._runs.update(runs)
        self._last_run = runs[-1]
        if len(self._runs) > MAX_RUNS:
            file = self._request.file
            raise InputError(
                f"{file.table.label}: {quoted(file.run_column or '')} has more than {MAX_RUNS:,} "
                "values, so it hardly names runs. Check --run-column."
            )

    def records(self, at: int) -> list[records.Record]:
        """The facts that the load adds to the view: a schema, a write, and its runs."""
        request, load = self._request, self.load
        dataset, job = request.dataset, load.job
        runs = sorted(self._runs) or [load.run]
        # An absolute pointer skips steps, so it names an input only where no other does.
        inputs = [read.dataset for read in load.reads if read.role != "origin"]
        if all(read.role != "from" for read in load.reads):
            inputs += [read.dataset for read in load.reads]
        inputs = tuple(sorted(set(inputs)))
        columns = tuple(
            replace(column, name=self._spelling.get(column.name, column.name))
            for column in request.file.table.columns
        )
        replaces = load.mode == "replace"
        accesses = [records.Access(each, "read") for each in inputs]
        read = tuple({parent.version: None for parent in self.parents if parent.dataset in inputs})
        wrote = (records.Version(dataset, load.id),)
        started, ended = format_time(min(self._started, at)), format_time(at)
        return [
            records.Dataset(dataset, columns, "complete" if replaces else "adds", headers=True),
            records.Write(
                job,
                dataset,
                "declared",
                "overwrite" if replaces else "append",
                inputs,
                partial=True,
            ),
            records.Job(
                job, part=name_id(dataset), accesses=(*accesses, records.Access(dataset, "write"))
            ),
            *(
                records.Run(job, run, "completed", started, ended, None, read, wrote)
                for run in runs
            ),
        ]

    def warnings(self) -> Iterator[str]:
        file = self._request.file
        for pointer, parent in zip(file.pointers, self.parents, strict=True):
            theirs, column = parent.state.latest, pointer.columns[0]
            if not theirs.key and column.casefold() in map(str.casefold, theirs.columns):
                yield (
                    f"{parent.dataset.name} was loaded with no --key, so {quoted(column)} was "
                    f"taken as a position in it, and not as its own {quoted(column)}."
                )
        if self._blank_keys:
            yield f"{self._blank_keys:,} of the rows have an empty key, so none can point at them."
        if self.load.ambiguous:
            yield (
                f"{self.load.ambiguous:,} of the pointers match several rows. "
                "Each is linked to them all, and marked inexact."
            )
        if file.stored and (hidden := [each for each in file.key if each not in file.stored]):
            yield f"{quoted(hidden[0])} is omitted, but it is the key, and keys are stored."


def row_nodes(load: Load, rows: Rows) -> list[dict[str, object]]:
    """The properties of the load's next rows, which it counts."""
    names = [*map(property_name, load.columns), "_batch", "_position", "_key", "_line"]
    positions = range(load.rows + 1, load.rows + 1 + len(rows.lines))
    keys = rows.keys or [str(load.offset + position) for position in positions]
    nodes: list[dict[str, object]] = [
        dict(zip(names, (*values, load.id, position, key, line), strict=True))
        for values, position, key, line in zip(
            rows.values, positions, keys, rows.lines, strict=True
        )
    ]
    load.rows += len(nodes)
    for node in nodes if load.series else ():
        node["_series"] = load.series
    return nodes


def _linked_to_old_rows(tx: Transaction, names: Names, state: State) -> set[str]:
    """The latest batch, if links gave it parents that have since been reloaded."""
    found = tx.run("rows/attached", batches=state.ids[-1:], at=LATEST)
    return {
        each["batch"]
        for each in found
        for read in Load.of(each["load"]).reads
        if read.into and state_of(tx, names, read.dataset).ids[-1:] != [read.batch]
    }


def _key_text(state: State) -> str:
    return ", ".join(state.latest.key) or "the position of each row"


def spellings(
    tx: Transaction, names: Names, dataset: Name, headers: tuple[str, ...]
) -> dict[str, str]:
    """Each header as the dataset already spells it."""
    views = Resolver(tx, names=names).datasets([names.dataset(dataset)]).values()
    known = [column.name for view in views for column in view.columns if column.declared]
    folded = {name.casefold(): name for name in reversed(known)}
    return {each: each if each in known else folded.get(each.casefold(), each) for each in headers}
