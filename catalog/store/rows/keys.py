"""Finding the rows that have given keys."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..transaction import Transaction
from .loads import State


class RowRef(NamedTuple):
    """A row. `handle` is Neo4j's own id for it, which is good only while a command runs.

    A row set goes as a row of its members' batch, at position 0 and with its id for a key.
    """

    batch: str
    position: int
    key: str
    handle: str

    @property
    def is_set(self) -> bool:
        return self.position == 0

    @property
    def id(self) -> str:
        return self.key if self.is_set else f"{self.batch}:{self.position}"


def find_keys(tx: Transaction, state: State, keys: Iterable[str]) -> dict[str, list[RowRef]]:
    """The rows of `state` with each key, less those that an upsert has superseded.

    Appended rows are indexed by their series too, so a key costs the same however many
    batches there are.
    """
    batches = {batch.id: batch for batch in state.batches}
    found: dict[str, list[RowRef]] = defaultdict(list)
    heads = [batch.id for batch in state.batches if batch.series is None]
    series = sorted({batch.series for batch in state.batches if batch.series})
    for row in tx.values("rows/with_keys", keys=list(keys), heads=heads, series=series)[0]:
        if row[0] in batches:
            found[row[2]].append(RowRef(*row))
    if any(batch.mode == "upsert" for batch in state.batches):
        for key, rows in found.items():
            loads = [batches[row.batch] for row in rows]
            floor = max((load.order for load in loads if load.mode == "upsert"), default=(0, 0))
            found[key] = [row for row in rows if batches[row.batch].order >= floor]
    return dict(found)


def property_name(column: str) -> str:
    """Properties that begin with one underscore are ours, so a user's gets another."""
    return "_" + column if column.startswith("_") else column
