"""A table's rows as they are compared and pointed at, be they in a snapshot or in the catalog."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b

import numpy as np

from .....loaders.capture.model import Positions, Snapshot
from .....loaders.formats.rows import RowFile
from .....loaders.formats.tables import Value
from .....loaders.records import Name
from ...connection import Database
from ...forgetting.recognising import recognise
from ...names import Names
from ...transaction import Transaction
from ..loads import State, state_of
from ..matching import matching_rows
from .request import Shape

# What is hashed is part of the catalog's format, and a test pins it.
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass
class Held:
    """Rows in the catalog, column by column. One that is not yet staged has no handle."""

    batches: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)
    hashes: list[int | None] = field(default_factory=list)
    forgotten: set[str] = field(default_factory=set)  # handles

    def __len__(self) -> int:
        return len(self.keys)


def held_in(tx: Transaction, state: State) -> Held:
    """The current rows, in the order of their batches and positions."""
    held = Held()
    for batch in state.batches:
        rows = tx.values("rows/hashes", batch=batch.id, upserts=state.upserts_after(batch))
        for _, key, handle, hashed, is_forgotten in sorted(rows):
            held.keys.append(key)
            held.handles.append(handle)
            held.hashes.append(hashed)
            if is_forgotten:
                held.forgotten.add(handle)
        held.batches += [batch.id] * len(rows)
    return held


class Contents:
    """A snapshot's keys, and a hash by which each row is known again when values are left out."""

    def __init__(self, snapshot: Snapshot, shape: Shape) -> None:
        self.snapshot, self.table = snapshot, snapshot.table
        headers = self.table.headers
        key = shape.key if set(shape.key) <= set(headers) else ()  # the run may have altered it
        given = {"key": key, "pointers": (), "run_column": None, "keys_only": False}
        hidden = [each for each in headers if shape.keys_only or each in shape.withheld]
        self.file = RowFile(self.table, omit=hidden, **given)
        self.keys: list[str] = []
        self.hashes: list[int] = []
        named = blake2b(_JSON([each.casefold() for each in headers]).encode(), digest_size=8)
        for rows in RowFile(self.table, omit=(), **given).chunks():
            self.keys += rows.keys or ()
            for values in rows.values:
                hashed = named.copy()
                hashed.update(_JSON(values).encode())
                self.hashes.append(int.from_bytes(hashed.digest(), signed=True))
        assert len(self.hashes) == snapshot.relation.size, self.table.label

    def __len__(self) -> int:
        return len(self.hashes)

    def chunks(self, chosen: Positions) -> Iterator[list[tuple[int, int, list[Value]]]]:
        """The position, line and stored values of the chosen rows."""
        wanted, start = np.zeros(len(self), bool), 0
        wanted[chosen] = True
        for rows in self.file.chunks():
            here = np.flatnonzero(wanted[start : start + len(rows.lines)]).tolist()
            if here:
                yield [(start + each, rows.lines[each], rows.values[each]) for each in here]
            start += len(rows.lines)

    def among(self, db: Database, state: State, held: Held) -> Positions:
        """For each row, which of `held` it is, or -1."""
        if self._is_the_file_of(state) and len(held) == len(self):
            return np.arange(len(self))
        waiting = defaultdict(list)
        for index in reversed(range(len(held))):
            if held.handles[index] not in held.forgotten:
                waiting[held.hashes[index]].append(index)
        found = [equal.pop() if (equal := waiting.get(each)) else -1 for each in self.hashes]
        found = self._with_forgotten(db, state, held, found)
        unlike = self.snapshot.loose or any(each.loose for each in state.batches)
        if -1 in found and (unlike or self.snapshot.partial or None in waiting):
            alike = self._with_forgotten(db, state, held, self._alike(db, state, held))
            found = min(found, alike, key=lambda each: each.count(-1))
        return np.array(found, np.int64)

    def _with_forgotten(
        self, db: Database, state: State, held: Held, found: list[int]
    ) -> list[int]:
        """Forgotten rows have no hash, and are known by their tombstones."""
        if not held.forgotten:
            return found
        taken = set(found)
        free = {e: n for n, e in enumerate(held.handles) if e in held.forgotten and n not in taken}
        rows = recognise(db, state, self.table, [n for n, old in enumerate(found) if old < 0])
        return [free.get(rows[n].handle, -1) if n in rows else old for n, old in enumerate(found)]

    def _alike(self, db: Database, state: State, held: Held) -> list[int]:
        """Where hashes cannot tell, the values that are stored may, or else the keys."""
        lacking = set[str]()
        for batch in state.batches:
            own = {each.casefold() for each in self.table.headers}
            own -= {each.casefold() for each in batch.columns}
            if batch.columns and own - {each.casefold() for each in batch.withheld}:
                return [-1] * len(self)  # it has gained a column
            lacking |= own
        key = [each.casefold() for each in self.file.key]
        if lacking.intersection(key) and key == [each.casefold() for each in state.latest.key]:
            counts = Counter(held.keys)
            places = {each: index for index, each in enumerate(held.keys) if counts[each] == 1}
            return [places.pop(each, -1) for each in self.keys]
        omit = [each for each in self.table.headers if each.casefold() in lacking]
        file = RowFile(self.table, key=(), pointers=(), run_column=None, omit=omit, keys_only=False)
        twins = "none" if lacking else "all" if self.snapshot.partial else "any"
        places = {handle: index for index, handle in enumerate(held.handles)}
        found = [places[row.handle] if row else -1 for row in matching_rows(db, state, file, twins)]
        return found or [-1] * len(self)

    def _is_the_file_of(self, state: State) -> bool:
        latest, table = state.latest, self.table
        same = (latest.checksum, latest.sheet) == (table.checksum, table.sheet)
        return same and table.file is not None and not state.upserts_after(state.batches[0])


def is_recognised(db: Database, dataset: Name, part: Snapshot, shape: Shape) -> bool:
    """Whether some of a table's rows can be found among the stored ones, if those are the whole."""
    state = db.snapshot(lambda tx: state_of(tx, Names(tx), dataset))
    if all(each.partial for each in state.batches):
        return True
    held = db.read(lambda tx: held_in(tx, state))
    return bool((Contents(part, shape).among(db, state, held) >= 0).all())
