"""The state of each table that a run has touched, and what the run found there."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...formats.tables import Table
from ...formats.tables.table import Rows
from ...formats.tables.values import text_size
from ...records import Column, Gap, Name
from ...sql.dialects import quote
from ..model import Drop, Hop, Positions, Relation, Snapshot, Unknown, passed_on
from .engines import Engine, Entry
from .engines.base import Contents
from .matching import recognised, unmoved


@dataclass(frozen=True)
class Scan:
    """A table's rows in the order of their ids, which hold only within the `epoch`."""

    columns: tuple[Column, ...]
    ids: Positions
    hashes: Positions
    epoch: object

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.columns)

    def relation(self, hops: Sequence[Hop] = (), unknowns: Sequence[Unknown] = ()) -> Relation:
        return Relation(len(self.ids), self.names, tuple(hops), tuple(unknowns))


@dataclass(frozen=True)
class State:
    relation: Relation
    scan: Scan


@dataclass
class Books:
    """All that a rollback takes back."""

    states: dict[Entry, State] = field(default_factory=dict)
    moved: dict[Entry, Entry] = field(default_factory=dict)  # unread tables, to their first names
    found: dict[Name, tuple[Snapshot, tuple[str, ...]]] = field(default_factory=dict)  # and a key
    written: dict[Entry, Name | None] = field(default_factory=dict)  # by which job
    views: dict[Entry, Name | None] = field(default_factory=dict)  # made, and not read since
    files: dict[str, Name] = field(default_factory=dict)  # by their paths as written
    gaps: list[Gap] = field(default_factory=list)

    def copy(self) -> "Books":
        return Books(**{name: value.copy() for name, value in vars(self).items()})


class Ledger:
    def __init__(self, namespace: str, file_namespace: str) -> None:
        self.namespace, self.file_namespace = namespace, file_namespace
        self.root = Path.cwd().resolve()  # files are named by their paths from it
        self.books = Books()
        self.snapshot_seconds = 0.0
        self._epoch = 0
        self._horizon: object = None

    def name(self, entry: Entry) -> Name:
        return Name(self.namespace, entry.dotted)

    def expire(self) -> None:
        """Rows' ids may have changed."""
        self._epoch += 1

    def watch(self, engine: Engine) -> object:
        """Before a statement. If others have committed and it can see that, tables are reread."""
        then, self._horizon = self._horizon, engine.horizon()
        if self._horizon != then:
            self.expire()
        return self._horizon

    def gap(self, message: str, at: str | None) -> Gap:
        gap = Gap("not_captured", message, at)
        if gap not in self.books.gaps:
            self.books.gaps.append(gap)
        return gap

    def current(self, engine: Engine, entry: Entry) -> State:
        """A table as it stands. On first sight, its rows are kept as what the run found."""
        state = self.books.states.get(entry)
        if state is None:
            state = self._first_sight(engine, entry)
        elif state.scan.epoch != (engine.session, self._epoch):
            state = self._again(entry, state, self.scan(engine, entry))
        self.books.states[entry] = state
        return state

    def scan(self, engine: Engine, entry: Entry) -> Scan:
        columns = engine.columns(entry)
        ids, hashes = self.hashes(engine, entry, [each.name for each in columns])
        return Scan(columns, ids, hashes, (engine.session, self._epoch))

    def hashes(
        self, engine: Engine, entry: Entry, names: Sequence[str]
    ) -> tuple[Positions, Positions]:
        """Each row's id in rising order, and the hash of some of its columns."""
        hashed = engine.hashed([f"t.{quote(name)}" for name in names])
        query = f"SELECT {engine.row_id(entry)('t')}, {hashed} FROM {entry.sql} t"
        ids, hashes = engine.fingerprints(query)
        order = np.argsort(ids, kind="stable")
        return ids[order], hashes[order]

    def write(self, entry: Entry, state: State, job: Name | None) -> None:
        self.books.states[entry] = state
        self.books.moved.pop(entry, None)
        self.books.written[entry] = job

    def drop(self, entry: Entry) -> None:
        books = self.books
        for each in (books.states, books.moved, books.written, books.views):
            each.pop(entry, None)

    def rename(self, old: Entry, new: Entry, job: Name | None) -> None:
        """Nothing is read yet, since the table may well be dropped next."""
        books = self.books
        state, origin, made = books.states.get(old), books.moved.get(old, old), old in books.views
        self.drop(old)
        self.drop(new)
        if made:
            books.views[new] = job
        elif state:
            self.write(new, replace(state, relation=_copied(state.relation)), job)
        elif new.kind == "table" and origin != new:
            books.moved[new], books.written[new] = origin, job

    def left(self, engine: Engine, entry: Entry) -> Snapshot:
        state = self.books.states.get(entry) or self.current(engine, entry)
        scan, table = self.snapshot(engine, entry)
        return Snapshot(
            self._again(entry, state, scan).relation, table, partial=engine.hides_rows(entry)
        )

    def snapshot(self, engine: Engine, entry: Entry) -> tuple[Scan, Table]:
        if entry.kind == "table":
            engine.row_id(entry)  # it may have none
        with self.timing():
            columns = engine.columns(entry)
            contents = engine.contents(entry, columns)
        scan = Scan(columns, contents.ids, contents.hashes, (engine.session, self._epoch))
        return scan, _table(entry.dotted, columns, contents)

    def rows(self, engine: Engine, entry: Entry, columns: Sequence[Column], skip: int = 0) -> Table:
        """The values of some columns, after the first `skip` rows."""
        with self.timing():
            return _table(entry.dotted, tuple(columns), engine.contents(entry, columns), skip)

    @contextmanager
    def timing(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.snapshot_seconds += time.perf_counter() - started

    def _first_sight(self, engine: Engine, entry: Entry) -> State:
        if entry.session or entry in self.books.written.keys() - self.books.moved.keys():
            scan = self.scan(engine, entry)
            gap = self.gap(f"How {entry.name} got its rows was not followed.", None)
            return State(scan.relation(unknowns=[Unknown(gap)]), scan)
        scan, table = self.snapshot(engine, entry)
        relation, origin = scan.relation(), self.books.moved.pop(entry, entry)
        table = replace(table, label=origin.dotted)
        found = Snapshot(relation, table, partial=engine.hides_rows(entry))
        self.books.found.setdefault(self.name(origin), (found, engine.primary_key(entry)))
        return State(relation if origin == entry else _copied(relation), scan)

    def _again(self, entry: Entry, state: State, scan: Scan) -> State:
        old = state.scan
        if old.names == scan.names and np.array_equal(old.hashes, scan.hashes):
            return State(state.relation, scan)
        parents = survivors(state, scan)
        if len(old.ids) == len(scan.ids) and (parents >= 0).all() and old.names == scan.names:
            return State(scan.relation([kept(state, parents)]), scan)
        gap = self.gap(f"{entry.name} was changed in a way that was not followed.", None)
        return changed(state, scan, gap)


def kept(before: State, parents: Positions, *drops: Drop) -> Hop:
    return Hop(before.relation, parents=parents, drops=drops, succession="kept")


def survivors(before: State, scan: Scan) -> Positions:
    """For each row, the one that it was, if it has the same values."""
    old = before.scan
    size = len(old.ids) if old.names == scan.names else 0
    match = unmoved if old.epoch == scan.epoch else recognised
    return match(scan.ids, scan.hashes, old.ids[:size], old.hashes[:size])


def changed(before: State | None, scan: Scan, gap: Gap, reads: Sequence[Relation] = ()) -> State:
    """A table after something that was not followed. Rows with the same values are kept."""
    if before is None:
        return State(scan.relation(unknowns=[Unknown(gap, reads=tuple(reads))]), scan)
    parents = survivors(before, scan)
    new = np.flatnonzero(parents < 0)
    if (parents >= 0).sum() < before.relation.size:  # the new rows may be old ones, updated
        reads = [*reads, before.relation]
    unknowns = [Unknown(gap, new, reads=tuple(dict.fromkeys(reads)))] if len(new) else []
    reason = f"{gap.at}: a statement that was not followed" if gap.at else gap.message
    return State(scan.relation([kept(before, parents, Drop(reason))], unknowns), scan)


def _copied(relation: Relation) -> Relation:
    cells = passed_on(relation.columns)
    return Relation(relation.size, relation.columns, (Hop(relation, cells=cells),))


def _table(label: str, columns: tuple[Column, ...], contents: Contents, skip: int = 0) -> Table:
    def rows() -> Rows:
        every = (list(row) for block in contents.values() for row in zip(*block, strict=True))
        for position, row in enumerate(islice(every, skip, None), 1):
            yield position, row, text_size(row)

    checksum, names = hashlib.sha256(repr(columns).encode()), tuple(e.name for e in columns)
    checksum.update(np.ascontiguousarray(contents.hashes).data)
    return Table(None, label, checksum.hexdigest(), names, columns, rows)
