"""How likely an unrelated column is to fit a line as well."""

import math

import numpy as np

from .arrays import spread
from .chance import beyond_chance, log_at_least
from .line_fit import Fit

_SHIFTED = 96
_FREE = 2  # values that any line can be put through


def confidence(fit: Fit, tried: int, *, from_a_list: bool) -> float:
    """From the values that land, or from rows that pair off in order, whichever says more.

    `from_a_list` allows that both columns may draw on one list of values, neither making the other.
    """
    copy = (fit.a, fit.b) == (1, 0)
    free = 0 if copy else _FREE
    if len(np.unique(fit.nearest[fit.landed])) < free + 2:
        return 0.0
    # Any two source values could have been the anchors, under either sign.
    lines = 1 if copy else 2 * len(fit.source) ** 2
    least = fit.source.coverage if from_a_list or copy else 0.0
    log_chance = min(_of_landing(fit, free, least), _of_equal_counts(fit, free))
    return beyond_chance(log_chance, lines * tried) * fit.share


def _of_landing(fit: Fit, free: int, least: float) -> float:
    source, target = fit.source, fit.target
    # A discrete value has only so many places to fall, however exact the arithmetic.
    cell = max(2 * fit.reach, source.lattice, target.lattice / abs(fit.a))
    expected = source.density[fit.nearest] * cell
    scattered = cell > 4 * source.lattice  # so that values can share a cell and leave others empty
    chances = -np.expm1(-expected) if scattered else np.minimum(expected, 1)
    if chances.min() > 0.999:
        return 0.0
    floor, usual = _share_when_shifted(fit), float(chances.mean())
    if floor <= usual + 2 * math.sqrt(usual * (1 - usual) / _SHIFTED) and floor < 1:
        floor = 0.0
    chances = np.maximum(chances, max(floor, least))
    missed = len(target) - fit.matched
    if not missed:
        return float(np.log(np.sort(chances)[free:]).sum())
    return log_at_least(fit.matched - free, len(target) - free, float(chances.mean()))


def _share_when_shifted(fit: Fit) -> float:
    """The most that still land when the line is slid along the source.

    This finds patterns that density misses, such as prices that end in 99 or times in office hours.
    """
    x = fit.source.values
    places = np.flatnonzero(fit.landed)
    places = places[spread(len(places), _SHIFTED)]
    middle = len(places) // 2
    anchor = int(fit.nearest[places[middle]])
    shifts = x[max(anchor - 12, 0) : anchor + 13] - x[anchor]
    shifts = shifts[np.abs(shifts) > 2 * fit.reach]
    points = np.delete(fit.origins[places], middle) + shifts[:, None]
    inside = np.count_nonzero((points >= x[0]) & (points <= x[-1]), axis=1)
    landed = np.count_nonzero(
        fit.source.distance(points) <= 2 * fit.reach - fit.rounding / abs(fit.a), axis=1
    )
    shares = (landed / np.maximum(inside, 1))[2 * inside >= len(places)]
    return float(shares.max(initial=0))


def _of_equal_counts(fit: Fit, free: int) -> float:
    """That each value would be repeated exactly as often as its source is."""
    counts = fit.target.counts
    if len(counts) <= free + 1 or fit.matched < len(counts) or fit.ranked_rows is None:
        return 0.0
    # Counts that are regular by design, as a key's or a calendar's, agree without any relation.
    steps = np.diff(counts)
    regular = max(
        float(np.mean(np.abs(steps) <= 1 * (counts.mean() > 8))),
        *(
            float(np.mean(counts[lag:] == counts[:-lag]))
            for lag in range(1, min(len(counts) // 2, 12) + 1)
        ),
    )
    if regular > 0.75:
        return 0.0
    chances = np.maximum(1 / np.sqrt(math.pi * counts), regular)
    return float(np.log(np.sort(chances)[free + 1 :]).sum())
