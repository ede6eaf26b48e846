"""Which rows of a captured run belong to someone who was forgotten."""

from collections.abc import Mapping

import numpy as np

from .....loaders.capture.composing import Link
from .....loaders.capture.homes import Side
from ...connection import Database
from ...forgetting.blanking import Sieve
from ...forgetting.recognising import forgotten_among
from ...forgetting.tombstones import Tombstones
from ...names import Names
from .placing import Placed
from .request import CapturedRun


def screen(db: Database, run: CapturedRun, placed: Mapping[Side, Placed]) -> None:
    """Fill in `forgotten` on each table, before any of them is staged."""
    origins = {Side(e.dataset, "found"): e.origin.inputs for e in run.tables if e.origin}
    inherited = {
        side: db.read(lambda tx, names=inputs: [Tombstones(tx, Names(tx), e) for e in names])
        for side, inputs in origins.items()
    }
    if not any(any([each.tombstones, *inherited.get(side, ())]) for side, each in placed.items()):
        return
    sieve = Sieve()
    for side, each in placed.items():
        table, handles = each.contents.table, each.base.handles
        stored = forgotten_among(db, list(filter(None, handles))) if each.tombstones else ()
        olds = enumerate(each.old.tolist())
        each.forgotten = {row for row, old in olds if old >= 0 and handles[old] in stored}
        for tombstones in (each.tombstones, *inherited.get(side, ())):
            each.forgotten |= sieve.stopped(table, each.contents.file.key, tombstones)
        if side.when == "found" and side not in origins:
            sieve.add_source(table, each.forgotten)
    for side, each in placed.items():
        if side.when == "left" or side in origins:
            each.forgotten |= sieve.quoting(each.contents.table)
    counted = -1
    while counted < (counted := sum(len(each.forgotten) for each in placed.values())):
        for side, each in placed.items():  # tables may feed each other, hence the loop
            if side.when == "left":
                lineage = run.lineage[side.dataset]
                if found := placed.get(Side(side.dataset, "found")):
                    kept = np.isin(lineage.kept, list(found.forgotten))
                    each.forgotten.update(np.flatnonzero(kept).tolist())
                for link in lineage.links:
                    if not link.influence and (parents := placed.get(link.parent)):
                        each.forgotten |= _copies(link, len(each.contents), parents.forgotten)


def _copies(link: Link, size: int, forgotten: set[int]) -> set[int]:
    """The rows that have parents along this link, and only forgotten ones."""
    if not forgotten:
        return set()
    rows, sets, sizes = link.edges
    # A set is a negative holder, so that the sets' places count back from the end.
    linked, living = np.zeros((2, size + len(sizes)), bool)
    linked[rows.near] = linked[sets.near] = True
    living[rows.near[~np.isin(rows.far, list(forgotten))]] = True
    counted = -1
    while counted < (counted := int(living.sum())):
        living[sets.near[living[~sets.far]]] = True
    return set(np.flatnonzero((linked & ~living)[:size]).tolist())
