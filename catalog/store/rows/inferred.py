"""Rows for `repair` to compare, and the links that it infers between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....loaders.formats.rows import RowFile
from ....loaders.records import Name, digest
from ..connection import Database
from ..transaction import Transaction
from ..view.reader import view_at
from .keys import RowRef
from .matching import same_rows, stored_rows
from .parents import Parent
from .reading import RowReader
from .sets import CHUNK

Pair = tuple[RowRef, RowRef]  # a parent and its child


@dataclass(frozen=True)
class ComparedRows:
    """What tells whether the rows that were compared are those in the catalog."""

    content: str
    count: int
    cut: bool
    file: Callable[[], RowFile] | None = None  # the rows themselves, if they are at hand


class RowGuess(NamedTuple):
    source: Name
    target: Name
    confidence: float
    pairs: Sequence[tuple[int, int]]  # positions among the compared rows, from 0


def locate(db: Database, parent: Parent, compared: ComparedRows) -> list[RowRef] | None:
    """The stored row for each one that was compared. None if those were other rows."""
    state, latest = parent.state, parent.state.latest
    is_its_file = (
        len(state.batches) == 1
        and compared.content == digest(latest.checksum, latest.sheet)
        and (compared.cut or latest.rows == compared.count)
    )
    if is_its_file or compared.content == parent.content:
        rows = db.read(lambda tx: [row for row, _ in stored_rows(tx, state)])
        return rows if len(rows) >= compared.count else None
    found = same_rows(db, state, compared.file()) if compared.file else None
    return found[0] if found else None


def orphans(db: Database, source: Name, pairs: Sequence[Pair]) -> tuple[list[Pair], int]:
    """The pairs whose child has no parent in `source`, and how many have an inferred one."""

    def sift(tx: Transaction, part: Sequence[Pair]) -> tuple[list[Pair], int]:
        rows = RowReader(view_at(tx, None))
        dataset, children = rows.view.names.dataset(source), [child for _, child in part]
        edges = rows.edges(children, down=False, cap=1)
        notes = rows.notes(child.handle for child in children)
        free, inferred = [], 0
        for parent, child in part:
            bases = {e.basis for e in edges[child] if rows.dataset_of(e.far) == dataset}
            inferred += "inferred" in bases
            if not (bases or notes[child.handle].generated):
                free.append((parent, child))
        return free, inferred

    parts = (pairs[start : start + CHUNK] for start in range(0, len(pairs), CHUNK))
    found = [db.read(lambda tx, part=part: sift(tx, part)) for part in parts]
    return [pair for free, _ in found for pair in free], sum(count for _, count in found)
