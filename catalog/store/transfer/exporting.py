"""Writing the catalog, as it is between two publications, to a file.

The facts are read under the catalog's lock. The rows, which are most of a file, are read after
it is let go, because a published row changes only by `forget`, which waits for this one's lease.
If `undo` or `prune` takes a load away meanwhile, the export starts again.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

from neo4j.exceptions import ClientError

from ....loaders.errors import UnreachableError
from ..connection import Database
from ..rows.leases import Progress, await_removals, hold_lease
from ..transaction import Transaction, unless_restoring
from .file import Writer
from .parts import BORDER, FACTS, ROWS, Item
from .selecting import Everything, OneNamespace

_ATTEMPTS = 3
_LOADS_A_QUERY = 1000
_LINES_A_REPORT = 50_000


@dataclass(frozen=True)
class Exported:
    checksum: str
    counts: dict[str, int]  # of each kind of line


def export(
    db: Database, file: IO[bytes], namespace: str | None, progress: Progress, *, packed: bool
) -> Exported:
    start = partial(Writer, file, packed=packed)
    with hold_lease(db, "export", progress) as lease:
        for _ in range(_ATTEMPTS):
            attempt = db.write(partial(_Attempt, start, namespace, progress))
            await_removals(db, progress)
            try:
                db.read(attempt.write_rows)
            except ClientError:  # a row was deleted just as it was read
                if db.write(attempt.stands):
                    raise
            if lease.write(attempt.stands):
                return Exported(attempt.writer.finish(), attempt.writer.counts)
    raise UnreachableError(
        f"The export was disturbed {_ATTEMPTS} times, by an undo, a prune or a lost connection, "
        "and no file was written. Run it again."
    )


class _Attempt:
    """Making one writes the facts."""

    def __init__(
        self,
        start: Callable[[Item], Writer],
        namespace: str | None,
        progress: Progress,
        tx: Transaction,
    ) -> None:
        tx.run("catalog/hold")
        unless_restoring(tx.values("catalog/revision"))
        [counters] = tx.run("transfer/counters")
        header = {"namespace": namespace, **{key: counters[key] for key in ("ingests", "clock")}}
        self.writer = start(header)
        self._progress = progress
        self._loads: dict[str, int] = {}  # the ingest of each
        self._passes = 0  # over the rows
        read = partial(_items, tx)
        self._chosen = Everything(read) if namespace is None else OneNamespace(read, namespace)
        for kind in FACTS:
            for item in self._chosen.facts(kind):
                self._add(kind, item)
                if kind == "load":
                    self._loads[item["id"]] = item["ingest"]
        for name in self._chosen.border:
            self._add(BORDER, name._asdict())

    def write_rows(self, tx: Transaction) -> None:
        self._passes += 1
        if self._passes > 1:  # the driver is trying again, and part of the rows are written
            return
        for kind in ROWS:
            for loads in self._chunks():
                found = tx.stream(f"transfer/{kind}s", loads=loads)
                for line in self._chosen.rows(kind, found):
                    self._add(*line)

    def stands(self, tx: Transaction) -> bool:
        """Whether every row was read once. Rows are deleted only after their load is gone."""
        loads = (each for ids in self._chunks() for each in tx.values("rows/loads", ids=ids))
        return self._passes == 1 and self._loads == {e["id"]: e["ingest"] for e in loads}

    def _chunks(self) -> Iterator[list[str]]:
        ids = sorted(self._loads)
        return (ids[at : at + _LOADS_A_QUERY] for at in range(0, len(ids), _LOADS_A_QUERY))

    def _add(self, kind: str, item: Item) -> None:
        if kind == "message":  # as text, so that the format does not depend on how it is packed
            item["text"] = zlib.decompress(item.pop("packed")).decode()
        self.writer.add(kind, item)
        if (count := self.writer.counts[kind]) % _LINES_A_REPORT == 1:
            self._progress(f"Exporting {kind} {count:,}")


def _items(tx: Transaction, kind: str) -> Iterator[Item]:
    return tx.stream("transfer/part", kind=kind)
