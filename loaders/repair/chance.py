"""How surprising a likeness would be between unrelated columns.

Evidence is in nats: the natural logarithm of the odds against chance, so that it adds up.
"""

from collections.abc import Sequence
from math import exp, lgamma, log

import numpy as np
from scipy.special import bdtr

from .profiles import NULL, Profile, combine, commonest_share, locate, spaced

_NEIGHBOURS = 8
_LEAST_CHANCE = 0.02  # no single value counts for more than this allows
_LAGS = (1, 2, 3, 4, 5, 6, 7, 10, 12, 24)
_MOST_VALUES = 2000
_MOVED_ROWS = 200


def confidence(nats: float) -> float:
    """From 0 to 0.99, and one half at no evidence either way."""
    return min(0.99, 1 / (1 + exp(-max(nats, -50))))


def surprise(hits: float, trials: float, chance: float) -> float:
    """The evidence in so many hits, where each has the given chance."""
    chance = max(chance, _LEAST_CHANCE)
    if trials <= 0 or hits / trials <= chance:
        return 0.0
    rate = hits / trials
    misses = (trials - hits) * log((1 - rate) / (1 - chance)) if rate < 1 else 0.0
    return hits * log(rate / chance) + misses


def shifts(rows: int) -> list[int]:
    """Ways to pair rows wrongly. Sorted and cyclic columns agree under short shifts too."""
    return sorted({lag for lag in (*_LAGS, rows // 3, rows // 2) if 0 < lag < rows})


def density(holder: Profile, column: Profile) -> float:
    """The chance that a value near those of `column` is one of `holder`'s."""
    line, points = holder.line, column.line[spaced(len(column.line), _MOST_VALUES)]
    if len(line) < 2 or not len(points):
        return 0.0
    places = np.searchsorted(line, points)
    low = np.clip(places - _NEIGHBOURS, 0, len(line) - 2)
    high = np.clip(places + _NEIGHBOURS, low + 1, len(line) - 1)
    with np.errstate(all="ignore"):
        near = _step(line) * (high - low) / (line[high] - line[low])
    return float(np.minimum(np.nan_to_num(near), 1).mean())


def spread(child: Profile, parent: Profile) -> float:
    """The evidence in `child` reaching both ends of `parent`, as a sample of it would.

    The rival is a range of its own that happens to lie inside. Negative if it falls short.
    """
    places = locate(parent.line, child.line)
    places = places[places >= 0]
    if len(places) < 2:
        return 0.0
    span = int(places[-1] - places[0]) + 1
    return log(len(places)) + _ways(span, len(places)) - _ways(len(parent.line), len(places))


def subset(source: Profile, target: Profile) -> float:
    """The evidence in the target's values being among the source's."""
    places = source.find(target.hashes)
    if source.counter or not _rare_hits(source.counts, places, 0.0):
        return 0.0
    chance = density(source, target)
    if len(source.line) > 2:
        regular = commonest_share(np.diff(source.line), 4 if source.kind == "date" else 1)
        chance = max(chance, regular)
    return _rare_hits(source.counts, places, chance)


def joint_subset(
    sources: Sequence[Profile], targets: Sequence[Profile], cells: Sequence[np.ndarray]
) -> float:
    """The evidence in the target's rows, given as `cells`, being whole rows of the source.

    A combination proves nothing if it would be there still with one value from another row.
    """
    held = combine([each.cells for each in sources])
    hashes, first, counts = np.unique(held, return_index=True, return_counts=True)
    rows = spaced(len(cells[0]), _MOST_VALUES)
    wanted, once = np.unique(combine([each[rows] for each in cells]), return_index=True)
    rows, places = rows[once[wanted != NULL]], locate(hashes, wanted[wanted != NULL])
    if not _rare_hits(counts, places, 0.0):
        return 0.0
    found = np.flatnonzero(places >= 0)[:_MOVED_ROWS]
    sides = ([each.cells for each in sources], first[places[found]]), (cells, rows[found])

    def still_found(moved: int, columns: Sequence[np.ndarray], at: np.ndarray) -> float:
        total = len(columns[0])
        wrong = (at + np.array(shifts(total) or [0])[:, None]) % total
        mixed = [each[wrong if n == moved else at] for n, each in enumerate(columns)]
        return float((locate(hashes, combine(mixed)) >= 0).mean(axis=1).max())

    chances = [
        max(still_found(moved, *side) for side in sides)
        for moved, (source, target) in enumerate(zip(sources, targets, strict=True))
        if not source.counter and not target.counter
    ]
    return _rare_hits(counts, places, min(chances, default=1.0))


def is_multi_subset(source: Profile, target: Profile) -> bool:
    """Whether no value, null included, is more frequent in the target."""
    more_nulls = len(target.codes) - target.filled > len(source.codes) - source.filled
    if more_nulls or target.filled > source.filled:
        return False
    places = source.find(target.hashes)
    return bool((places >= 0).all() and (target.counts <= source.counts[places]).all())


def multi_subset(source: Profile, target: Profile) -> float:
    """The evidence in a multi-subset. The rival deals each value's rows to either at random."""
    if not is_multi_subset(source, target):
        return 0.0
    places = source.find(target.hashes)
    held = source.counts[places]
    if held.var() < 0.25 * held.mean():  # even counts come from a design, and not from a deal
        return 0.0
    total, share = held + target.counts, target.filled / (target.filled + source.filled)
    if target.filled == source.filled:  # every count is equal, and the others fix the largest
        return float(np.log(np.pi * np.sort(held)[:-1]).sum() / 2)
    absent = (1 - share) ** total
    fits = (bdtr(total // 2, total, share) - absent) / (1 - absent)
    return float(-np.log(np.clip(fits, _LEAST_CHANCE, 1)).sum())


def _rare_hits(counts: np.ndarray, places: np.ndarray, chance: float) -> float:
    """Only values that the source has once count, since common ones are common anywhere.

    By Good and Turing's estimate, a fresh draw from the same population is unseen or seen once
    in the proportion of the source's single values to twice its double ones.
    """
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    hits = int((counts[places[places >= 0]] == 1).sum())
    if len(counts) > once:
        twice += 1 + twice**0.5  # a small count is an unsure one
    drawn = 2 * twice / max(once + 2 * twice, 1)
    return surprise(hits, hits + int((places < 0).sum()), max(chance, drawn))


def _step(line: np.ndarray) -> float:
    """The grid that sorted numbers lie on, or 0 if they are continuous."""
    gaps = np.diff(line[: _MOST_VALUES + 1])
    for digits in range(7):
        scaled = gaps * 10**digits
        whole = np.round(scaled)
        if 1 <= whole.min() <= whole.max() < 2**62 and np.abs(scaled - whole).max() < 1e-3:
            return float(np.gcd.reduce(whole.astype(np.int64))) / 10**digits
    return 0.0


def _ways(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
