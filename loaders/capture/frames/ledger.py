"""The side table: the shadow of each living frame, and what has left frames as plain values."""

import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from ..model import Hop, Relation
from .holdings import Trace, is_library, locals_of
from .memory import Guard, columns_of, shared
from .shadows import Cell, NotFollowed, Shadow, labels_of, unknown, unknown_cell, width_of
from .sites import Site

_MOST_SCALARS = 10_000
_MOST_READS = 50


class Ledger:
    def __init__(self) -> None:
        # By id, since frames cannot be hashed. A groupby or a chunked reader has an entry too.
        self.entries: dict[int, tuple[weakref.ref[Any], Any]] = {}
        self.sites: dict[Any, Site] = {}
        self.leaked: dict[Relation, None] = {}  # their values have been taken out of pandas
        self.reduced: dict[Relation, None] = {}  # single values have been taken from these
        self.glimpsed: dict[Relation, None] = {}  # sizes, texts and the like have been taken
        self.lengths: dict[Any, Shadow] = {}  # what each `len(...)` of the script last counted
        self.early: dict[tuple[str, int], Trace] | None = None  # variables before the first frame
        self.arrays: dict[Any, list[Shadow]] = {}  # the Series that a NumPy call was given
        self._scalars: dict[int, tuple[Any, Cell]] = {}
        self._guards: list[Guard] = []

    def keep(self, owner: Any, entry: Any) -> None:
        key, entries = id(owner), self.entries
        entries[key] = weakref.ref(owner, lambda _: entries.pop(key, None)), entry

    def kept(self, owner: Any) -> Any:
        reference, entry = self.entries.get(id(owner), (None, None))
        return entry if reference and reference() is owner else None

    def put(self, frame: Any, shadow: Shadow) -> None:
        if not _fits(frame, shadow):
            raise NotFollowed
        self.keep(frame, replace(shadow, index=None, labels=None))

    def look(self, frame: Any, site: Site) -> Shadow:
        if self._guards:
            self._check_guards(frame)
        shadow = self.kept(frame)
        if shadow is None or not _fits(frame, shadow):
            how = "was made" if shadow is None else "was changed"
            what = f"A {type(frame).__name__} that is used here {how} where it was not followed"
            shadow = unknown(frame, site.gap(what), shadow.relations() if shadow else ())
            self.keep(frame, shadow)
        return replace(shadow, index=frame.index, labels=labels_of(frame))

    def frames(self) -> Iterator[tuple[Any, Shadow]]:
        for reference, entry in list(self.entries.values()):
            frame = reference()
            if frame is not None and isinstance(entry, Shadow) and _fits(frame, entry):
                yield frame, entry

    def set_cell(self, frame: Any, place: int, cell: Cell) -> None:
        cells = list((shadow := self.kept(frame)).cells)
        cells[place] = cell
        self.keep(frame, shadow.having(cells))

    def lose_cell(self, frame: Any, place: int, site: Site, what: str) -> None:
        shadow = self.kept(frame)
        self.set_cell(frame, place, unknown_cell(shadow.size, site.gap(what), [shadow.rows]))

    def leak(self, shadow: Shadow) -> None:
        _note(self.leaked, shadow.relations())

    def glimpse(self, relations: Iterable[Relation]) -> None:
        _note(self.glimpsed, relations)

    def left(self) -> list[Relation]:
        """All that a plain value may have been taken from."""
        return [*self.leaked, *self.reduced, *self.glimpsed]

    def begin(self, frame: FrameType | None) -> None:
        """Notes the script's variables, when none of them can have come from a frame yet."""
        if self.early is not None:
            return
        self.early = {}
        while frame:
            if not is_library(frame.f_code, frame.f_globals):
                for name, value in [*frame.f_globals.items(), *locals_of(frame).items()]:
                    if not (callable(value) or name == "__builtins__"):
                        key = name, id(value)
                        self.early[key] = self.early.get(key) or Trace(value)
            frame = frame.f_back

    def put_scalar(self, value: Any, cell: Cell) -> None:
        """Known by identity, so only for kinds of which each result is a new object."""
        _note(self.reduced, (part.relation for part in cell))
        if isinstance(value, np.number | pd.Timestamp | pd.Timedelta) or (
            type(value) is float and value == value
        ):
            self._scalars[id(value)] = value, cell
            if len(self._scalars) > _MOST_SCALARS:
                del self._scalars[next(iter(self._scalars))]

    def scalar(self, value: Any) -> Cell | None:
        return self._scalars.get(id(value), (None, None))[1]

    def guard(self, frame: Any, handed: Any, site: Site) -> None:
        """Notes that the user has an array through which the frame can be changed."""
        if isinstance(handed, np.ndarray) and not handed.flags.writeable:
            return
        living = [column for each, _ in self.frames() for column in columns_of(each)]
        self._guards = [g for g in self._guards if any(shared(g.array, c) for c in living)]
        for column in columns_of(frame):
            if shared(column, handed) and not any(g.covers(column) for g in self._guards):
                self._guards.append(Guard(column, site))

    def renew_guards(self) -> None:
        """After a change that was followed."""
        for guard in self._guards:
            guard.renew()

    def _check_guards(self, frame: Any) -> None:
        columns = columns_of(frame)
        for guard in self._guards:
            if any(shared(guard.array, each) for each in columns) and guard.changed():
                guard.renew()
                what = "A column was changed through the array that was taken from it here"
                for other, _ in self.frames():
                    for place, column in enumerate(columns_of(other)):
                        if shared(guard.array, column):
                            self.lose_cell(other, place, guard.site, what)


def _note(known: dict[Relation, None], relations: Iterable[Relation]) -> None:
    """Too many are put behind one, since each gap lists them and none may be forgotten."""
    known |= dict.fromkeys(relations)
    if len(known) > _MOST_READS:
        hops = tuple(Hop(each, parents=np.zeros(0, np.int64)) for each in known)
        known.clear()
        known[Relation(0, (), hops)] = None


def _fits(frame: Any, shadow: Shadow) -> bool:
    shape = len(frame), width_of(frame), frame.index.nlevels
    return shape == (shadow.size, len(shadow.cells), len(shadow.levels))
