"""A line laid over two columns: which values it pairs, and how to make it exact."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from .arrays import Floats, Ints, spread
from .number_column import NumberColumn


@dataclass(frozen=True)
class Fit:
    """y = ax + b, where rounding may have moved y by up to `rounding`."""

    source: NumberColumn
    target: NumberColumn
    a: float
    b: float
    rounding: float

    @property
    def tolerance(self) -> float:
        """In the target's units."""
        return self.rounding + self.target.error + abs(self.a) * self.source.error

    @property
    def reach(self) -> float:
        """The tolerance in the source's units."""
        return self.tolerance / abs(self.a)

    @cached_property
    def origins(self) -> Floats:
        """Where in the source each target value would have come from."""
        return (self.target.values - self.b) / self.a

    @cached_property
    def nearest(self) -> Ints:
        return self.source.nearest(self.origins)

    @cached_property
    def landed(self) -> NDArray[np.bool_]:
        return np.abs(self.source.values[self.nearest] - self.origins) <= self.reach

    @cached_property
    def matched(self) -> int:
        return int(np.count_nonzero(self.landed))

    @property
    def share(self) -> float:
        return self.matched / len(self.target)

    def windows(self, values: Floats, widen: float = 1) -> tuple[Ints, Ints]:
        """For each target value, the range of these sorted values that may have given it."""
        reach = self.reach * widen
        return (
            values.searchsorted(self.origins - reach),
            values.searchsorted(self.origins + reach, "right"),
        )

    @cached_property
    def ranked_rows(self) -> Floats | None:
        """The unbroken run of the source's sorted rows that gives the target's, if there is one."""
        x, y = self.source.rows, self.target.rows
        origins = (y - self.b) / self.a if self.a > 0 else (y[::-1] - self.b) / self.a
        start = int((x.searchsorted(origins - self.reach) - np.arange(len(y))).max())
        run = x[start : start + len(y)]
        return run if len(run) == len(y) and np.abs(run - origins).max() <= self.reach else None

    @cached_property
    def log_likelihood(self) -> float:
        """The log of the number of ways to select the target's rows, less for each row too many."""
        starts, stops = self.windows(self.source.rows)
        held, wanted = stops - starts, self.target.counts
        taken = np.minimum(held, wanted)
        ways = gammaln(held + 1) - gammaln(held - taken + 1) - gammaln(wanted + 1)
        return float(ways.sum() - 3 * (wanted - taken).sum())

    def refined(self) -> "Fit":
        """The line through the pairs beyond doubt, in the fewest digits that pair as many."""
        best = self
        for sure in self._sure_pairs():
            a, b = _least_worst(*sure) if self.rounding else _least_squares(*sure)
            if a * self.a > 0 and (line := replace(self, a=a, b=b)).matched >= best.matched:
                best = line
        return best._shortened()

    def _sure_pairs(self) -> list[tuple[Floats, Floats]]:
        x, y = self.source.values, self.target.values
        starts, stops = self.windows(x, widen=2)
        alone = stops - starts == 1
        found = [(x[starts[alone]], y[alone])] if np.count_nonzero(alone) >= 3 else []
        if self.rounding:
            run = replace(self, rounding=2 * self.rounding).ranked_rows
            if run is not None:
                found.append((run, self.target.rows if self.a > 0 else self.target.rows[::-1]))
        return [(xs, ys) for xs, ys in found if xs[0] != xs[-1]]

    def _shortened(self) -> "Fit":
        centre = float(self.origins[0] + self.origins[-1]) / 2
        play = 2 * self.tolerance
        for a in _roundings(self.a, 2 * play * abs(self.a) / self.target.span):
            for b in _roundings(self.b + (self.a - a) * centre, play)[:3]:
                line = replace(self, a=a, b=b)
                if a and line.matched >= self.matched and line._keeps_ranks_of(self):
                    return line
        return self

    def _keeps_ranks_of(self, other: "Fit") -> bool:
        return not self.rounding or other.ranked_rows is None or self.ranked_rows is not None


def _roundings(value: float, play: float) -> list[float]:
    """The value to ever more digits, as far as those stay within `play` of it."""
    coarsest = -math.ceil(math.log10(play)) - 1
    rounded = (round(value, places) + 0.0 for places in range(coarsest, coarsest + 5))
    return [each for each in dict.fromkeys(rounded) if abs(each - value) <= play]


def _least_squares(x: Floats, y: Floats) -> tuple[float, float]:
    x_mean, y_mean = x.mean(), y.mean()
    a = float(((x - x_mean) * (y - y_mean)).sum() / ((x - x_mean) ** 2).sum())
    return a, float(y_mean - a * x_mean)


def _least_worst(x: Floats, y: Floats) -> tuple[float, float]:
    """The line whose largest error is least. Rounding bounds errors, so this beats squares."""
    a, b = _least_squares(x, y)
    errors = y - a * x - b
    if len(x) > 512:  # only the largest errors, all along the line, can decide it
        order = np.argsort(errors)
        kept = np.concatenate((order[:192], order[-192:], spread(len(x), 128)))
        x, errors = x[kept], errors[kept]
    centre = x.mean()
    tilt, reach = 0.0, float(np.ptp(errors) / np.ptp(x))
    for _ in range(5):
        tilts = tilt + reach * np.arange(-4, 5) / 4
        tilt = float(tilts[np.ptp(errors - tilts[:, None] * (x - centre), axis=1).argmin()])
        reach /= 4
    errors = errors - tilt * x
    return a + tilt, b + float(errors.max() + errors.min()) / 2
