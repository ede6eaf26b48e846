"""Knowing a forgotten row again in a table that still has it, so that its lineage goes on."""

from collections import defaultdict
from collections.abc import Collection

from ....loaders.formats.tables import Table
from ..connection import Database
from ..names import Names
from ..rows.keys import RowRef
from ..rows.loads import State
from ..transaction import Transaction
from .blanking import cells_in, folded, key_in, sealed_columns
from .tombstones import Tombstones


def recognise(
    db: Database, state: State, table: Table, unmatched: Collection[int]
) -> dict[int, RowRef]:
    """Which forgotten row of `state` each of these positions of the table holds, if any."""

    def read(tx: Transaction) -> tuple[Tombstones, list[tuple[RowRef, str]]]:
        tombstones = Tombstones(tx, Names(tx), state.latest.name or "")
        return tombstones, [
            (RowRef(batch.id, *row), seal)
            for batch in (state.batches if tombstones else ())
            for *row, seal in tx.values(
                "forgetting/forgotten", batch=batch.id, upserts=state.upserts_after(batch)
            )
        ]

    tombstones, forgotten = db.read(read) if unmatched else (None, [])
    if not (tombstones and forgotten):
        return {}
    headers, key = set(folded(table.headers)), state.latest.key
    columns = {batch.id: tuple(sealed_columns(batch)) for batch in state.batches}
    shapes = [each for each in dict.fromkeys(columns.values()) if headers.issuperset(each)]
    marked: dict[str, list[RowRef]] = defaultdict(list)
    for row, seal in forgotten:
        for mark in (seal, row.key) if key else (seal,):
            marked[mark].append(row)
    found: dict[int, RowRef] = {}
    free, wanted = dict(forgotten), set(unmatched)
    for position, cells in enumerate(cells_in(table)):
        if position in wanted:
            marks = [seal for each in shapes for seal in tombstones.seals(each, cells)]
            marks += tombstones.tokens(key_in(key, cells) or "")
            if row := next((e for mark in marks for e in marked.get(mark, ()) if e in free), None):
                found[position] = row
                del free[row]
    # Too few columns were read to tell. Rows that nothing else explains are taken for theirs.
    has_key = key and headers.issuperset(folded(key))
    untold = [row for row in free if not has_key and columns[row.batch] not in shapes]
    rest = sorted(wanted - found.keys())
    return found | (dict(zip(rest, untold, strict=False)) if len(rest) <= len(untold) else {})


def forgotten_among(db: Database, handles: Collection[str]) -> set[str]:
    return set(db.read(lambda tx: tx.values("forgetting/among", handles=list(handles))))
