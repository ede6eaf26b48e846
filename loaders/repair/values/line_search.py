"""Rising lines that may take the source's values to the target's.

A candidate sends two target values, its anchors, to two source values. Candidates are sieved
together: each further target value must land on a source value, and most fail at the first.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, expand, spread
from .number_column import NumberColumn

_KEPT = 6  # lines that one search hands on
_MOST_NEAR_AN_END = 160
_MOST_FROM_ONE_END = 2500
_LOOK_UPS = 150_000  # after which a sieve is not narrowing anything down
_FIRST_ANCHOR = 5


class Line(NamedTuple):
    a: float
    b: float


class Search:
    """The searches of one pair. `rounding` is how far rounding may have moved a target value."""

    def __init__(self, source: NumberColumn, target: NumberColumn, rounding: float) -> None:
        self.source, self.target, self.rounding = source, target, rounding
        self._x, self._y = source.values, target.values
        self._thinning = max(len(source) / len(target), 1)

    def by_moments(self) -> list[Line]:
        """The paper's estimate."""
        (x_mean, x_deviation), (y_mean, y_deviation) = self.source.moments, self.target.moments
        a = y_deviation / x_deviation
        return [Line(a, y_mean - a * x_mean)]

    def by_extremes(self) -> list[Line]:
        """For a fair sample, whose extremes come from near the source's."""
        x, last = self._x, len(self._y) - 1
        dropped = max(len(x) - len(self._y), 0)
        near = min(math.ceil(7 * self._thinning), _MOST_NEAR_AN_END, dropped + 3, len(x))
        lows, highs = np.tile(x[:near], near), np.repeat(x[::-1][:near], near)
        rising = lows < highs
        return self._lines(*self._sieve(lows[rising], highs[rising], last, self.target.probes))

    def by_ranks(self) -> list[Line]:
        """For every row, or every row in a range: the sorted rows then pair off one by one."""
        x, y = self.source.rows, self.target.rows
        if len(y) > len(x):
            return []
        starts = np.arange(len(x) - len(y) + 1)
        lows, widths = x[: len(starts)], x[len(y) - 1 :] - x[: len(starts)]
        for rank in (len(y) // 2, *spread(len(y), 14)[1:-1].tolist()):
            expected = lows + widths * ((y[rank] - y[0]) / self.target.span)
            kept = np.abs(x[starts + rank] - expected) <= self._slack(widths, self.target.span)
            kept = np.flatnonzero(kept & (widths > 0))
            if not len(kept):
                return []
            starts, lows, widths = starts[kept], lows[kept], widths[kept]
        return self._lines(lows, lows + widths)

    def by_lattice(self) -> list[Line]:
        """For any selection from discrete values, where the two spacings give the slope."""
        if not (self.source.lattice and self.target.lattice):
            return []
        width = self.target.span * self.source.lattice / self.target.lattice
        lows = self._x[: self._x.searchsorted(self._x[-1] - width + self.source.lattice / 2)]
        probes = np.append(len(self._y) - 1, self.target.probes)
        return self._lines(*self._sieve(lows, lows + width, len(self._y) - 1, probes))

    def by_gaps(self) -> list[Line]:
        """For any selection that keeps some neighbours together, even among foreign values."""
        (known, x_places), (wanted, y_places) = self.source.gap_ratios, self.target.gap_ratios
        starts, stops = known.searchsorted(wanted - 1e-7), known.searchsorted(wanted + 1e-7)
        owners, hits = expand(starts, np.where(stops - starts > 4, starts, stops))
        if not len(hits):
            return []
        x, y, i, j = self._x, self._y, x_places[hits], y_places[owners]
        slopes = (y[j + 2] - y[j]) / (x[i + 2] - x[i])
        origins = (x[i] - (y[j] - y[0]) / slopes - x[0]) / self.source.span
        keys = np.round(np.log(slopes) + math.pi * origins, 6)
        distinct, votes = np.unique(keys, return_counts=True)
        if votes.max() < min(len(hits), 2):
            return []
        agreed = keys == distinct[votes.argmax()]
        i, j = i[agreed], j[agreed]
        a = float((y[j.max() + 2] - y[j.min()]) / (x[i.max() + 2] - x[i.min()]))
        return [Line(a, float(y[j.min()] - a * x[i.min()]))]

    def from_the_low_end(self) -> list[Line]:
        """For a sample with its high values filtered out: fit the first few, then reach further."""
        x, y = self._x, self._y
        anchor = min(_FIRST_ANCHOR, len(y) - 1)
        # The filter is part of the thinning, so these reach further than they seem to.
        near, reach = 2.5 * self._thinning, 1.5 * anchor * self._thinning
        shrink = min(1, math.sqrt(_MOST_FROM_ONE_END / (near * reach)))
        firsts = np.arange(min(math.ceil(near * shrink), len(x)))
        owners, ends = expand(
            firsts + anchor, np.minimum(firsts + anchor + math.ceil(reach * shrink), len(x))
        )
        lows, highs = self._sieve(x[owners], x[ends], anchor, np.arange(1, anchor))
        while 0 < len(lows) <= _MOST_FROM_ONE_END // 2 and anchor < len(y) - 1:
            further = min(3 * anchor, len(y) - 1)
            stretch = (y[further] - y[0]) / (y[anchor] - y[0])
            expected = lows + (highs - lows) * stretch
            slack = self._slack(highs - lows, y[anchor] - y[0]) * stretch
            starts, stops = x.searchsorted(expected - slack), x.searchsorted(expected + slack)
            if (stops - starts).sum() > 4 * _MOST_FROM_ONE_END:
                return []
            owners, ends = expand(np.maximum(starts, x.searchsorted(lows, "right")), stops)
            probes = spread(further + 1, 24)[1:-1]
            lows, highs = self._sieve(lows[owners], x[ends], further, probes)
            anchor = further
        return self._lines(lows, highs) if anchor == len(y) - 1 else []

    def _slack(self, widths: Floats, span: float) -> Floats:
        """How far off a value may land in the source: its own error, and that of the anchors."""
        return widths * (2 * (self.rounding + self.target.error) / span) + 2 * self.source.error

    def _sieve(
        self, lows: Floats, highs: Floats, anchor: int, probes: Ints
    ) -> tuple[Floats, Floats]:
        """The candidates for the first target value and `anchor` under which the probes land."""
        span = self._y[anchor] - self._y[0]
        fractions = (self._y[probes] - self._y[0]) / span
        widths, done, spent = highs - lows, 0, 0
        if len(lows) > 2048 and len(probes) >= 8 and self._all_pass(lows, widths, fractions, span):
            lows, widths = lows[:64], widths[:64]
        while len(lows) and done < len(probes) and (done < 8 or len(lows) > 2):
            batch = fractions[done : done + min(max(512 // len(lows), 1), 8 + done), None]
            misses = self.source.distance(lows + widths * batch)
            kept = np.flatnonzero((misses <= self._slack(widths, span)).all(axis=0))
            done, spent = done + len(batch), spent + misses.size
            if spent > _LOOK_UPS:
                kept = kept[:64]
            lows, widths = lows[kept], widths[kept]
        return lows, lows + widths

    def _all_pass(self, lows: Floats, widths: Floats, fractions: Floats, span: float) -> bool:
        """Whether the source is so dense that a sample of candidates hardly ever misses."""
        sample = spread(len(lows), 32)
        points = lows[sample] + widths[sample] * fractions[:8, None]
        return bool(
            (self.source.distance(points) <= self._slack(widths[sample], span)).mean() > 0.95
        )

    def _lines(self, lows: Floats, highs: Floats) -> list[Line]:
        """The candidates for the target's extremes that land closest, the widest among equals."""
        if len(lows) > _KEPT:
            lows, highs = lows[:256], highs[:256]
            fractions = (self._y[self.target.probes[:32], None] - self._y[0]) / self.target.span
            misses = self.source.distance(lows + (highs - lows) * fractions).mean(axis=0)
            closeness = np.round(misses / self._slack(highs - lows, self.target.span), 2)
            best = np.lexsort((lows - highs, closeness * bool(self.rounding)))[:_KEPT]
            lows, highs = lows[best], highs[best]
        return list(self._through(lows, highs))

    def _through(self, lows: Floats, highs: Floats) -> Iterator[Line]:
        for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
            if high > low:
                a = self.target.span / (high - low)
                yield Line(a, float(self._y[0]) - a * low)
