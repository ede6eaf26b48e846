"""Which columns share memory, so that a change to one is a change to the other."""

from typing import Any, cast

import numpy as np
import pandas as pd

from .sites import Site

_ALWAYS_COPIES = int(pd.__version__.partition(".")[0]) >= 3


def copies_on_write() -> bool:
    return _ALWAYS_COPIES or pd.get_option("mode.copy_on_write") is True


def frozen(frame: Any) -> Any:
    """A copy that later changes do not reach."""
    return frame.copy(deep=not copies_on_write())


def columns_of(frame: Any) -> list[Any]:
    # The public ways fill pandas 2's cache of columns, which changes what it warns of.
    if frame.ndim == 1:
        return [frame._values]
    return [frame._get_column_array(place) for place in range(frame.shape[1])]


def shared(one: Any, other: Any) -> bool:
    one, other = _buffer(one), _buffer(other)
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.shares_memory(one, other)
    return one is other


def same(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.tobytes() == other.tobytes()
    return type(one) is type(other) and bool(cast(Any, one).equals(other))


def _buffer(array: Any) -> Any:
    for name in ("_ndarray", "_data"):
        if isinstance(inner := getattr(array, name, None), np.ndarray):
            return inner
    return array


class Guard:
    """A column's memory, and what it held when it was last seen."""

    def __init__(self, array: Any, site: Site) -> None:
        self.array, self.site = array, site
        self.renew()

    def renew(self) -> None:
        self._seen = self.array.copy()

    def changed(self) -> bool:
        return not same(self.array, self._seen)

    def covers(self, array: Any) -> bool:
        return len(array) == len(self.array) and shared(array, self.array)
