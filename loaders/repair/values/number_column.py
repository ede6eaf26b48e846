"""A column of numbers, with all that can be worked out before it meets another."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints, spread
from .chance import coverage

_DOUBLE_ERROR = 1e-14  # of a few operations, or of printing fifteen digits
_SINGLE_ERROR = 2e-7
_LARGEST = 1e100  # anything greater stands for infinity, and would overflow when squared
_QUANTILES = 256


class NumberColumn:
    """`rows` are the finite values in order, `values` the distinct ones, `counts` their repeats."""

    def __init__(self, values: ArrayLike) -> None:
        numbers = np.asarray(values, dtype=np.float64).ravel()
        self.rows: Floats = np.sort(numbers[np.abs(numbers) < _LARGEST])
        self.values, self.counts = np.unique(self.rows, return_counts=True)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def usable(self) -> bool:
        """A line passes through any two points, so it takes three distinct values to test one."""
        return len(self) >= 3 and self.span > max(100 * self.error, 1 / _LARGEST)

    @cached_property
    def span(self) -> float:
        return float(self.values[-1] - self.values[0])

    @cached_property
    def magnitude(self) -> float:
        return float(max(-self.values[0], self.values[-1]))

    @cached_property
    def mirrored(self) -> "NumberColumn":
        """The negated column, which turns a falling line into a rising one."""
        return NumberColumn(-self.rows)

    @cached_property
    def moments(self) -> tuple[float, float]:
        return float(self.rows.mean()), float(self.rows.std())

    @cached_property
    def z_scores(self) -> Floats:
        """Those of evenly spaced quantiles."""
        mean, deviation = self.moments
        return (self.rows[spread(len(self.rows), _QUANTILES)] - mean) / deviation

    @cached_property
    def z_score_slack(self) -> float:
        """How far ties and a heavy tail can move the z-scores' distribution in a fair sample."""
        mean, deviation = self.moments
        largest = max(mean - self.rows[0], self.rows[-1] - mean) / deviation
        return float((self.counts.max() + 2 * largest**2) / len(self.rows))

    @cached_property
    def step(self) -> float:
        """What the values may have been rounded to, such as 0.01, 0.05 or 1000; or 0."""
        if self._decimals is None:
            return 0.0
        whole, scale = self._decimals
        return float(np.gcd.reduce(whole)) / scale

    @cached_property
    def lattice(self) -> float:
        """The greatest distance that divides every gap between values, or 0."""
        if self._decimals is not None:
            whole, scale = self._decimals
            return float(np.gcd.reduce(np.diff(whole))) / scale
        gaps = np.diff(self.values)
        multiples = gaps / max(gaps.min(), self.error)
        if gaps.min() > 1000 * self.error and np.abs(multiples - multiples.round()).max() < 1e-3:
            return self.span / float(multiples.round().sum())
        return 0.0

    @cached_property
    def error(self) -> float:
        """How far floating point may have moved a value."""
        single = (
            self.magnitude < 1e38
            and self._decimals is None
            and np.array_equal(self.values.astype(np.float32), self.values)
        )
        return self.magnitude * (_SINGLE_ERROR if single else _DOUBLE_ERROR)

    @cached_property
    def density(self) -> Floats:
        """Distinct values per unit near each value: the greater of a narrow and a wide estimate."""
        places, estimates = np.arange(len(self)), []
        for reach in (3, 12):
            low, high = np.maximum(places - reach, 0), np.minimum(places + reach, len(self) - 1)
            width = np.maximum(self.values[high] - self.values[low], self.error)
            estimates.append((high - low) / width)
        return np.maximum(*estimates)

    @cached_property
    def probes(self) -> Ints:
        """The places of inner values, the loneliest first: a wrong line misses those soonest."""
        return np.argsort(self.density[1:-1], kind="stable")[:192] + 1

    @cached_property
    def gap_ratios(self) -> tuple[Floats, Ints]:
        """The log of each gap over the one before, which no line changes: sorted, with places."""
        ratios = np.diff(np.log(np.diff(self.values)))
        order = np.argsort(ratios)
        return ratios[order], order

    @cached_property
    def coverage(self) -> float:
        return coverage(self.counts)

    @cached_property
    def _midpoints(self) -> Floats:
        return (self.values[1:] + self.values[:-1]) / 2

    def nearest(self, points: Floats) -> Ints:
        return self._midpoints.searchsorted(points)

    def distance(self, points: Floats) -> Floats:
        return np.abs(self.values[self.nearest(points)] - points)

    @cached_property
    def _decimals(self) -> tuple[Ints, float] | None:
        """The values as whole numbers, and the power of ten that makes them so."""
        sample = self.values[spread(len(self), 16)]
        for places in range(13):
            scale = 10.0**places
            size = self.magnitude * scale
            if size > (1e12 if places else 2**62):
                break
            if all(
                np.abs(each * scale - np.rint(each * scale)).max() <= min(size * 1e-15, 1e-3)
                for each in (sample, self.values)
            ):
                return np.rint(self.values * scale).astype(np.intp), scale
        return None
