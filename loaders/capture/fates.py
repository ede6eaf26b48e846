"""Why rows of the tables that a job read are missing from one that it wrote."""

from typing import NamedTuple

import numpy as np

from .edges import pairs_of
from .homes import Homes, Side, ancestry
from .model import Hop, Positions, Relation

# A row has the best fate of all that came of it. So of two drops, the later one is its reason.
_ARRIVED = 2**31 - 1
_UNKNOWN = _ARRIVED - 1
_FIRST_REASON = _UNKNOWN - 1


class Fates(NamedTuple):
    dropped: dict[str, Positions]  # by reason
    whole: bool  # each row arrived, or was dropped


def fates_of(target: Side, homes: Homes) -> dict[Side, Fates]:
    left = homes.relations[target]
    pending = {left: np.full(left.size, _ARRIVED, np.int32)}
    stored: dict[Side, np.ndarray] = {}
    reasons: list[str] = []

    def add(relation: Relation, fates: np.ndarray) -> None:
        pending[relation] = np.maximum(pending[relation], fates) if relation in pending else fates

    for relation in ancestry(left):
        if (fates := pending.pop(relation, None)) is None:
            continue
        if (home := homes.get(relation)) and home.side != target:
            known = stored.setdefault(
                home.side, np.zeros(homes.relations[home.side].size, np.int32)
            )
            if home.positions is None:
                np.maximum(known, fates, out=known)
                continue
            here = home.positions >= 0
            np.maximum.at(known, home.positions[here], fates[here])
            # What was dropped on the way to that table is its own story.
            for hop in relation.hops if not here.all() else ():
                if hop.succession == "kept":
                    add(hop.parent, _of_parents(hop, np.where(here, 0, fates)))
            continue
        for hop in relation.hops:
            if not (hop.influence or hop.incidental):
                add(hop.parent, _with_drops(hop, _of_parents(hop, fates), reasons))
        for unknown in (each for each in relation.unknowns if each.columns is None):
            for read in unknown.reads:
                add(read, np.full(read.size, _UNKNOWN, np.int32))
    return {side: _told(fates, reasons) for side, fates in stored.items()}


def _of_parents(hop: Hop, fates: np.ndarray) -> np.ndarray:
    if hop.rows is None and hop.parents is None:
        return fates
    rows, parents = pairs_of(hop, len(fates))
    found = np.zeros(hop.parent.size, np.int32)
    if len(fates) and fates.min() == fates.max():  # as for the last steps of a query
        found[parents] = fates[0]
    else:
        np.maximum.at(found, parents, fates[rows].astype(np.int32, copy=False))
    return found


def _with_drops(hop: Hop, fates: np.ndarray, reasons: list[str]) -> np.ndarray:
    if not hop.drops or (hop.rows is None and hop.parents is None):
        return fates
    for drop in hop.drops:
        rows = fates == 0 if drop.rows is None else drop.rows[fates[drop.rows] == 0]
        fates[rows] = _FIRST_REASON - len(reasons)
        reasons.append(drop.reason)
    return fates


def _told(fates: np.ndarray, reasons: list[str]) -> Fates:
    dropped: dict[str, Positions] = {}
    for number, reason in enumerate(reasons):
        if (lost := fates == _FIRST_REASON - number).any():
            rows = np.flatnonzero(lost)
            dropped[reason] = np.union1d(dropped[reason], rows) if reason in dropped else rows
    return Fates(dropped, whole=bool(((fates > 0) & (fates != _UNKNOWN)).all()))
