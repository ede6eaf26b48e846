"""Turns a run's reads and writes into its datasets."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...formats.tables import Table, open_table
from ...formats.tables.frame import read_frame
from ...formats.tables.table import Rows
from ...records import Gap, Name
from ..model import (
    Capture,
    CapturedTable,
    Flow,
    Hop,
    Origin,
    Positions,
    Relation,
    Snapshot,
    Unknown,
    passed_on,
)
from ..naming import file_dataset
from .aligning import Alignment, aligned, by_content, frame_of, lines_of, without_lines
from .journal import Copy, Journal, Place, Read, Scratch, Write, flattened
from .reaching import gaps_behind
from .shadows import hop
from .sites import shown

_LOG = logging.getLogger(__name__)


@dataclass
class _Dataset:
    key: tuple[str, ...] = ()
    found: Snapshot | None = None
    left: Snapshot | None = None
    origin: Origin | None = None


def captured(journal: Journal, namespace: str, root: Path) -> Capture:
    replay = _Replay(journal.scratch, _names(journal, namespace, root), root)
    for event in journal.events:
        if event.pieces:
            replay.apply(event)
    tables = [
        CapturedTable(name, each.found, each.left, _key(each), origin=each.origin)
        for name, each in replay.datasets.items()
        if each.found or each.left
    ]
    behind = gaps_behind([each.left.relation for each in tables if each.left])
    return Capture(tables, list(dict.fromkeys([*behind, *replay.gaps, *journal.gaps])))


def _key(dataset: _Dataset) -> tuple[str, ...]:
    headers = [set(each.table.headers) for each in (dataset.found, dataset.left) if each]
    return dataset.key if all(each.issuperset(dataset.key) for each in headers) else ()


def _names(journal: Journal, namespace: str, root: Path) -> dict[Place, Name]:
    def name(place: Place) -> Name:
        if place.path is None:
            assert place.dataset
            return Name(place.dataset.namespace or namespace, place.dataset.name)
        text = file_dataset(place.path, root)
        return Name(namespace, f"{text}.{place.sheet}" if place.sheet else text)

    return {each.place: name(each.place) for each in journal.events}


class _Replay:
    def __init__(self, scratch: Scratch, names: dict[Place, Name], root: Path) -> None:
        self._scratch, self._names, self._root = scratch, names, root
        self.datasets: dict[Name, _Dataset] = {}
        self.gaps: list[Gap] = []

    def apply(self, event: Read | Write) -> None:
        name = self._names[event.place]
        dataset = self.datasets.setdefault(name, _Dataset())
        dataset.key = event.place.key or dataset.key
        try:
            if isinstance(event, Read):
                self._read(event, dataset)
            else:
                self._write(event, dataset)
        except Exception as error:
            _LOG.debug("%s: rows were not kept", event.site.at, exc_info=True)
            cause = f": {str(error).rstrip('.')}" if isinstance(error, InputError) else ""
            self.gaps.append(gap := event.site.gap(f"The rows of {name.name} were not kept{cause}"))
            if isinstance(event, Read):
                _lose(event, gap, ())
            else:
                dataset.left = None

    def _opened(self, copy: Copy | None, place: Place) -> tuple[Table, Positions] | None:
        """The file as the project's own reader sees it, and its rows' lines."""
        if copy is None or place.path is None:
            return None
        scratch = self._scratch
        try:
            table = scratch.stack.enter_context(open_table(copy.path, copy.options))
            lines = lines_of(table)
        except InputError:
            return None

        def read(_keeps_the_copy: Scratch = scratch) -> Rows:
            return table.read()

        label = table.label.replace(str(copy.path), shown(place.path, self._root))
        return replace(table, label=label, read=read, notes=[], verify=None), lines

    def _read(self, read: Read, dataset: _Dataset) -> None:
        flat, now = _stacked([each.flat for each in read.pieces]), dataset.left or dataset.found
        if read.origin:
            dataset.origin = read.origin
            self.gaps.append(read.origin.gap)
        if opened := self._opened(read.copy, read.place):
            table, lines = opened
            rows = without_lines(lines, read.skipped)
            found = aligned(flat, table, rows, whole=read.whole, converted=read.converted)
            if found and now is None:
                now = dataset.found = Snapshot(Relation(len(lines), table.headers), table)
            if found and now and now.table.checksum == table.checksum:
                return _link(read, now.relation, found)
        if now is None:
            dataset.found = _loose(flat, partial=read.partial or read.unfinished)
            return _link(read, dataset.found.relation, _in_order(flat))
        if found := _found_again(flat, now, read):
            return _link(read, now.relation, found)
        if read.fallback and not dataset.left:
            own = self.datasets[read.fallback] = _Dataset()
            what = "Another query read other rows or columns of this table, so this is kept apart"
            origin = Origin(read.site.gap(what), (self._names[read.place],))
            apart = replace(read, origin=origin, fallback=None, partial=False)
            return self._read(apart, own)
        what = "These rows cannot be matched with those that the run saw there before"
        return _lose(read, read.site.gap(what), (now.relation,))

    def _write(self, write: Write, dataset: _Dataset) -> None:
        old = (dataset.left or self._before(write, dataset)) if write.appends else None
        start = old.relation.size if old else 0
        hops = [Hop(old.relation, rows=np.arange(start), succession="kept")] if old else []
        flats = [each.flat for each in write.pieces]
        if write.place.path:  # text is appended by position, whatever the columns are called
            headers = list(old.table.headers if old else flats[0].columns)
            flats = [_renamed(each, headers) for each in flats]
        flat, found, table = _stacked(flats), None, None
        if opened := self._opened(write.copy, write.place):
            table, size = opened[0], len(opened[1])
            found = aligned(flat, table, np.arange(start, size), converted=write.converted)
        if found and table:
            size = start + int((found.rows >= 0).sum())
            left = Snapshot(Relation(size, table.headers), table)
        else:
            whole = _stacked([frame_of(old.table), flat]) if old else flat
            left = _loose(whole, partial=write.partial or bool(old and old.partial))
            found = Alignment(np.arange(start, len(whole)), list(flat.columns))
        names, at, unknowns = dict(zip(flat.columns, found.columns, strict=True)), 0, []
        for piece, own in zip(write.pieces, flats, strict=True):
            rows, at = found.rows[at : at + len(own)], at + len(own)
            pairs = zip((names[each] for each in own.columns), piece.cells, strict=True)
            cells = {name: cell for name, cell in pairs if name}
            blank = (write.site.drop("a blank row in"),) if (rows < 0).any() else ()
            hops.append(hop(piece.rows, cells, rows=rows, drops=blank))
            if missing := tuple(each for each in left.table.headers if each not in cells):
                gap = write.site.gap(f"The frame does not fill {', '.join(missing)}")
                unknowns.append(Unknown(gap, rows[rows >= 0], missing))
                dataset.key = () if set(missing) & set(dataset.key) else dataset.key
        relation = replace(left.relation, hops=tuple(hops), unknowns=tuple(unknowns))
        dataset.left = replace(left, relation=relation)

    def _before(self, write: Write, dataset: _Dataset) -> Snapshot | None:
        """What an append found. An earlier read stands for it only if it saw all of that."""
        if isinstance(write.before, Copy):
            if not (opened := self._opened(write.before, write.place)):
                raise InputError("the file that they were added to cannot be read")
            before = Snapshot(Relation(len(opened[1]), opened[0].headers), opened[0])
        elif write.before is not None:
            before = _loose(flattened(write.before)[0], partial=False)
        else:
            return None
        seen = dataset.found
        if seen and seen.table.checksum == before.table.checksum:
            dataset.found = replace(seen, partial=False)
            return dataset.found
        if seen:
            _derive(seen, before, write)
        dataset.found = before
        return before


def _derive(seen: Snapshot, whole: Snapshot, write: Write) -> None:
    """Makes the part of a table that was read earlier come from the whole of it."""
    part, every = frame_of(seen.table), frame_of(whole.table)
    fits = set(part.columns) <= set(every.columns)
    rows = by_content(part, every) if fits else np.full(len(part), -1)
    cells = passed_on(part.columns if fits else ())
    gap = write.site.gap("Rows that were read earlier are not among those that this adds to")
    lost = (Unknown(gap, np.flatnonzero(rows < 0)),) if (rows < 0).any() else ()
    _complete(seen.relation, (Hop(whole.relation, parents=rows, cells=cells),), lost)


def _found_again(flat: Any, now: Snapshot, read: Read) -> Alignment | None:
    if read.place.path and not now.loose:
        return None
    known = frame_of(now.table)
    every_column = len(flat.columns) >= len(known.columns)
    if set(flat.columns) <= set(known.columns):
        rows = by_content(flat, known)
        # Of rows that look alike in these columns, it is not known which ones were read.
        alike = known.duplicated(list(flat.columns), keep=False).to_numpy()
        if (rows >= 0).all() and (
            (every_column and len(flat) == len(known)) or not alike[rows].any()
        ):
            return Alignment(rows, list(flat.columns))
    return aligned(flat, now.table, np.arange(len(known)), thorough=True) if every_column else None


def _link(read: Read, parent: Relation, found: Alignment) -> None:
    at = 0
    for piece in read.pieces:
        rows, at = found.rows[at : at + piece.rows.size], at + piece.rows.size
        pairs = zip(piece.cells, found.columns, strict=True)
        cells = {own: (Flow(name),) for own, name in pairs if name}
        # Of several chunks, each leaves out the others' rows, and none has dropped them.
        unread = np.setdiff1d(np.arange(parent.size), found.rows) if at == len(found.rows) else []
        drops = (read.site.drop("not read by", np.asarray(unread)),) if len(unread) else ()
        rows = None if np.array_equal(rows, np.arange(parent.size)) else rows
        _complete(piece.rows, (Hop(parent, parents=rows, cells=cells, drops=drops),), ())


def _lose(read: Read, gap: Gap, reads: tuple[Relation, ...]) -> None:
    for piece in read.pieces:
        _complete(piece.rows, (), (Unknown(gap, reads=reads),))


def _complete(relation: Relation, hops: tuple[Hop, ...], unknowns: tuple[Unknown, ...]) -> None:
    """The one change to a relation: a read's origin is known only after others refer to it."""
    object.__setattr__(relation, "hops", hops)
    object.__setattr__(relation, "unknowns", unknowns)


def _loose(flat: Any, *, partial: bool) -> Snapshot:
    relation = Relation(len(flat), tuple(flat.columns))
    return Snapshot(relation, read_frame(flat), loose=True, partial=partial)


def _in_order(flat: Any) -> Alignment:
    return Alignment(np.arange(len(flat)), list(flat.columns))


def _stacked(flats: list[Any]) -> Any:
    return flats[0] if len(flats) == 1 else pd.concat(flats, ignore_index=True)


def _renamed(flat: Any, headers: list[str]) -> Any:
    extra = flat.shape[1] - len(headers)  # an unnamed index, which the reader leaves out
    return flat.set_axis([*flat.columns[:extra], *headers], axis=1) if extra in (0, 1) else flat
