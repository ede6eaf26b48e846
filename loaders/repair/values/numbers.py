"""Whether a column of numbers is a selection from another, under y = ax + b."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import line_chance
from .arrays import expand, spread
from .line_fit import Fit
from .line_search import Line, Search
from .model import Match, Pair
from .number_column import NumberColumn
from .shapes import alike, ks_statistic

_LEAST_SHARE = 0.8
_CONVINCING = 0.8
_GUESS = 0.1  # a confidence that a line through gapless values stays under
_FROM_A_LIST = 0.75  # the line is sure, and which column it starts from is not
_DECISIVE = 7  # a difference in log likelihood, of about a thousand to one
_CHANCE = "The values cannot tell: an unrelated column like this one could fit as well."
_LIST = "The values cannot tell this source from another column that repeats the same values."
_SIGN = "The values cannot tell the sign of a: the mirrored line fits as well."
_RIVAL = "The values cannot tell a and b: another line fits as well."


def match_numbers(
    source: np.ndarray | NumberColumn,
    target: np.ndarray | NumberColumn,
    *,
    tried: int = 1,
    at_least: float = 0,
) -> Match | None:
    """The line that takes the source's values to the target's, or None if none does.

    `tried` is the number of pairs of columns that the caller is testing. NaN and infinity are
    left out.
    """
    x = source if isinstance(source, NumberColumn) else NumberColumn(source)
    y = target if isinstance(target, NumberColumn) else NumberColumn(target)
    if not (x.usable and y.usable) or len(x) < _LEAST_SHARE * len(y):
        return None
    verdicts = []
    for fits in _stages(x, y, guesses=at_least < _GUESS):
        if fits := [fit for fit in fits if fit.share >= _LEAST_SHARE]:
            verdicts.append(_verdict(fits, tried))
            if verdicts[-1][1] >= _CONVINCING or _settled(verdicts[-1][0]):
                break
    if not verdicts:
        return None
    fit, confidence, note = max(verdicts, key=lambda each: (round(each[1], 2), each[0].matched))
    return _match(fit, confidence, note) if confidence >= at_least else None


def _settled(fit: Fit) -> bool:
    """A whole, exact fit leaves nothing for a looser search to find."""
    return fit.share == 1 and not fit.rounding and (fit.a, fit.b) != (1, 0)


def _stages(x: NumberColumn, y: NumberColumn, *, guesses: bool) -> Iterator[list[Fit]]:
    """Rival fits, a group at a time, from the simplest explanation to the loosest.

    Without `guesses`, searches that could only give a confidence near 0 are left out.
    """
    if x.values[0] - y.step <= y.values[len(y) // 2] <= x.values[-1] + y.step:
        yield [Fit(x, y, 1.0, 0.0, 0.0)]
        if y.step > x.step:
            yield [Fit(x, y, 1.0, 0.0, y.step / 2)]
    signs = {1: y, -1: y.mirrored}
    fair = [sign for sign, column in signs.items() if alike(x, column)]
    # No line takes values that are off every lattice exactly onto one.
    roundings = [0.0] * bool(x.lattice or not y.step) + [y.step / 2] * bool(y.step)
    for rounding in roundings:
        searches = {sign: Search(x, column, rounding) for sign, column in signs.items()}
        lines = {sign: search.by_ranks() for sign, search in searches.items()}
        telling = _telling(x, y, rounding)
        if telling or (guesses and not rounding):
            for sign in fair:
                lines[sign] += searches[sign].by_extremes()
        yield _fits(x, y, rounding, lines)
        if telling or (guesses and not rounding):
            yield _fits(x, y, rounding, {s: _filtered(each) for s, each in searches.items()})
    if guesses and y.step:
        rough = {sign: Search(x, signs[sign], y.step / 2).by_moments() for sign in fair}
        yield _fits(x, y, y.step / 2, rough)


def _telling(x: NumberColumn, y: NumberColumn, rounding: float) -> bool:
    """Whether the source has gaps, even after rounding, so that a wrong line can miss."""
    if x.lattice and len(x) > 0.95 * (x.span / x.lattice + 1):
        return False
    cells = y.span / (2 * rounding) + 1 if rounding else math.inf
    return len(x) < 4 * cells and len(y) < 0.7 * cells


def _filtered(search: Search) -> list[Line]:
    """A filter on the column itself changes its distribution, and moves one extreme or both."""
    x, y = search.source, search.target
    lines = [] if search.rounding else search.by_gaps() + search.by_lattice()
    # So many neighbours stay together in a large sample that the gaps do not miss it.
    if not search.rounding and (x.lattice or len(y) ** 3 > 8 * len(x) ** 2):
        return lines
    if search.rounding * len(y) > 0.15 * y.span:
        return []  # too coarse for a few neighbours to point the way
    from_the_top = Search(x.mirrored, y.mirrored, search.rounding).from_the_low_end()
    return lines + search.from_the_low_end() + [Line(a, -b) for a, b in from_the_top]


def _fits(
    x: NumberColumn, y: NumberColumn, rounding: float, lines: dict[int, list[Line]]
) -> list[Fit]:
    fits = [
        Fit(x, y, sign * a, sign * b, rounding)
        for sign, found in lines.items()
        for a, b in dict.fromkeys(found)
    ]
    # Anchors are rounded too, so a right line misses some values until it is refined.
    fits = sorted((fit for fit in fits if fit.share >= 0.4), key=lambda fit: -fit.matched)
    return [fit.refined() for fit in fits[:3]] + fits[3:] if rounding else fits


def _verdict(fits: list[Fit], tried: int) -> tuple[Fit, float, str | None]:
    most = max(fit.matched for fit in fits)
    fits = [fit for fit in fits if fit.matched == most]
    if len(fits) > 1:
        fits = [fit for fit in fits if fit.ranked_rows is not None and fit.rounding] or fits
        likeliest = max(fit.log_likelihood for fit in fits)
        fits = [fit for fit in fits if fit.log_likelihood > likeliest - _DECISIVE]
        fits.sort(key=lambda fit: (fit.a < 0, -round(fit.log_likelihood, 6)))
    best = fits[0] if fits[0].rounding else fits[0].refined()
    rivals = [
        fit
        for fit in fits[1:]
        if np.abs(fit.origins - best.origins).max() > 4 * (best.reach + fit.reach)
    ]
    confidence, notes = line_chance.confidence(best, tried, from_a_list=True), []
    if confidence < _CONVINCING * best.share:
        of_the_line = line_chance.confidence(best, tried, from_a_list=False)
        notes.append(_CHANCE if of_the_line < _CONVINCING * best.share else _LIST)
        confidence = max(confidence, min(of_the_line, _FROM_A_LIST))
    if rivals:
        notes.append(_SIGN if any(fit.a * best.a < 0 for fit in rivals) else _RIVAL)
    return best, confidence / (1 + len(rivals)), " ".join(notes) or None


def _match(fit: Fit, confidence: float, note: str | None) -> Match:
    x, y = fit.source, fit.target
    owners, places = expand(*fit.windows(x.values))
    scores = [1.0] * len(owners)
    pairs = tuple(map(Pair, y.values[owners].tolist(), x.values[places].tolist(), scores))
    # Snapped to the source's values, or floating point would set equal values apart.
    origins = np.where(fit.landed, x.values[fit.nearest], fit.origins)
    evidence: dict[str, Any] = {
        "a": fit.a,
        "b": fit.b,
        "rounded_to": 2 * fit.rounding or None,
        "ks": round(ks_statistic(x.rows, np.sort(np.repeat(origins, y.counts))), 4),
        "share": round(fit.share, 4),
        "examples": [
            {"source": pairs[n].source, "target": pairs[n].target} for n in spread(len(pairs), 3)
        ],
    }
    return Match("linear", round(confidence, 4), evidence | ({"note": note} if note else {}), pairs)
