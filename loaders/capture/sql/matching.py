"""Knowing rows again, by their ids and the hashes of their values."""

import numpy as np

from ..model import Positions


def nowhere(size: int) -> Positions:
    return np.full(size, -1, np.int64)


def located(ids: Positions, among: Positions) -> Positions:
    """The place of each id among sorted and distinct ones, or -1."""
    if not len(among):
        return nowhere(len(ids))
    if int(among[-1]) - int(among[0]) == len(among) - 1:
        if among[0] == 0 and ids.min(initial=0) >= -1 and ids.max(initial=0) <= among[-1]:
            return ids.copy()
        return np.where((ids >= among[0]) & (ids <= among[-1]), ids - among[0], -1)
    places = np.minimum(np.searchsorted(among, ids), len(among) - 1)
    return np.where(among[places] == ids, places, -1)


def paired(hashes: Positions, others: Positions) -> Positions:
    """For the nth occurrence of each hash, the place of its nth among the others, or -1."""
    order, theirs = np.argsort(hashes, kind="stable"), np.argsort(others, kind="stable")
    ours, sorted_others = hashes[order], others[theirs]
    occurrence = np.arange(len(ours)) - np.searchsorted(ours, ours)
    places = np.searchsorted(sorted_others, ours) + occurrence
    found = places < np.searchsorted(sorted_others, ours, side="right")
    result = nowhere(len(hashes))
    result[order[found]] = theirs[places[found]]
    return result


def unclaimed(size: int, claims: Positions) -> Positions:
    """The places up to `size` that are not among the claims."""
    free = np.ones(size, bool)
    free[claims[claims >= 0]] = False
    return np.flatnonzero(free)


def recognised(
    ids: Positions, hashes: Positions, old_ids: Positions, old_hashes: Positions
) -> Positions:
    """For each row, the old one with the same values, or -1. Ids settle which of equal rows."""
    result = unmoved(ids, hashes, old_ids, old_hashes)
    rest, free = np.flatnonzero(result < 0), unclaimed(len(old_ids), result)
    found = paired(hashes[rest], old_hashes[free])
    result[rest[found >= 0]] = free[found[found >= 0]]
    return result


def counts(values: Positions) -> Positions:
    """How often each value occurs."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return sizes[group]


def unmoved(
    ids: Positions, hashes: Positions, old_ids: Positions, old_hashes: Positions
) -> Positions:
    """For each row, the old one with the same id and the same values, or -1."""
    places = located(ids, old_ids)
    return np.where(np.append(old_hashes, 0)[places] == hashes, places, -1)
