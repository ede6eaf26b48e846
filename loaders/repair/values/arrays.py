"""Array types and steps that the searches share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def expand(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges, as (the number of its range, the position)."""
    sizes = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (starts - sizes.cumsum() + sizes)[owners]


def spread(size: int, count: int) -> Ints:
    """At most `count` evenly spaced positions, from the first to the last."""
    if size <= count:
        return np.arange(size)
    return np.arange(count) * (size - 1) // (count - 1)
