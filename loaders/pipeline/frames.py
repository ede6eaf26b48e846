"""Rows as values. Equal rows cannot be told apart, and a null equals a null."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

Positions = NDArray[np.intp]
Row = tuple[Hashable, ...]

NONE: Positions = np.empty(0, np.intp)


def data(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index, as `groupby` leaves, counts as columns. Any other index is not data."""
    names = [n for n in frame.index.names if n is not None and n not in frame.columns]
    return frame.reset_index(names) if names else frame


def protected(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy that a function may change without harm. It is free under copy-on-write."""
    return frame.copy(deep=pd.__version__.startswith("2."))


def exact_rows(frame: pd.DataFrame, columns: Sequence[Hashable] | None = None) -> list[Row]:
    """Each row as a tuple. A column that a small input did not produce counts as null."""
    frame = data(frame)
    blank = [None] * len(frame)
    values = [
        [each if type(each) in (str, int) else _hashable(each) for each in frame[name].tolist()]
        if name in frame.columns
        else blank
        for name in (frame.columns if columns is None else columns)
    ]
    return list(zip(*values, strict=True)) if values else [()] * len(frame)


def rounded(row: Row) -> Row:
    """A float's last digits can depend on how many rows were worked on at once."""
    return tuple(float(f"{each:.12g}") if _is_fraction(each) else each for each in row)


def rows_of(frame: pd.DataFrame, columns: Sequence[Hashable] | None = None) -> list[Row]:
    """Rows that can be compared between two calls of a function."""
    return list(map(rounded, exact_rows(frame, columns)))


def _is_fraction(value: object) -> bool:
    return isinstance(value, float) and not value.is_integer()


def _hashable(value: Any) -> Hashable:
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(map(_hashable, value))
    if isinstance(value, dict):
        return frozenset((key, _hashable(each)) for key, each in value.items())
    if isinstance(value, set):
        return frozenset(value)
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return None
    return value if isinstance(value, Hashable) else repr(value)


class RowIndex:
    """Groups rows by some columns, and finds the group of any other row by hashing."""

    def __init__(self, columns: Sequence[pd.Series], size: int) -> None:
        self._levels: list[tuple[pd.Index, pd.Index | None]] = []
        groups = np.zeros(size, np.intp)
        for column in columns:
            codes, values = _factorized(column)
            pairs = None
            if self._levels:
                codes, uniques = pd.factorize(groups * (len(values) + 1) + codes)
                pairs = pd.Index(uniques)
            groups = codes
            self._levels.append((values, pairs))
        self.groups: Positions = groups
        self._order = np.argsort(groups, kind="stable")
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(groups))])

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Sequence[Hashable] | None = None) -> "RowIndex":
        names = frame.columns if columns is None else columns
        return cls([column(frame, name) for name in names], len(frame))

    def find(self, columns: Sequence[pd.Series], size: int) -> Positions:
        """The group of each of these rows, or -1."""
        groups = np.zeros(size, np.intp)
        for each, (values, pairs) in zip(columns, self._levels, strict=True):
            codes = _coded(each, values)
            if pairs is not None:
                joined = groups * (len(values) + 1) + codes
                codes = pairs.get_indexer(
                    pd.Index(np.where((groups < 0) | (codes < 0), -1, joined))
                )
            groups = codes
        known = (groups >= 0) & (groups < len(self._starts) - 1)
        known[known] = self.sizes(groups[known]) > 0
        return np.where(known, groups, -1)

    def repeated(self) -> Positions:
        """The rows that share their group with another."""
        return np.flatnonzero(self.sizes(self.groups) > 1)

    def sizes(self, groups: Positions) -> Positions:
        return self._starts[groups + 1] - self._starts[groups]

    def members(self, group: int) -> Positions:
        return self._order[self._starts[group] : self._starts[group + 1]]

    def expand(self, groups: Positions) -> tuple[Positions, Positions]:
        """Each member of these groups: its group, and its position."""
        sizes = self.sizes(groups)
        within = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return np.repeat(groups, sizes), self._order[
            np.repeat(self._starts[groups], sizes) + within
        ]


def column(frame: pd.DataFrame, name: Hashable) -> pd.Series:
    return frame[name]  # pyright: ignore[reportReturnType]  (names are checked to be unique)


def _plain(values: pd.Series) -> pd.Series:
    nested = isinstance(values.dtype, pd.ArrowDtype) and pa.types.is_nested(
        values.dtype.pyarrow_dtype
    )
    if nested or isinstance(values.dtype, pd.CategoricalDtype | pd.IntervalDtype):
        values = values.astype(object)
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        # Built from an array, so that pandas does not make tuples into a MultiIndex.
        plain = np.fromiter(map(_hashable, values), object, len(values))
        return pd.Series(plain, dtype=object)
    return values


def _array(values: pd.Series) -> Any:
    values = _plain(values)
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def _factorized(values: pd.Series) -> tuple[Positions, pd.Index]:
    """Nulls take the code after the last value's."""
    codes, uniques = pd.factorize(_array(values))
    return np.where(codes < 0, len(uniques), codes), _as_index(uniques)


def _as_index(values: Any) -> pd.Index:
    """Objects stay objects: an index of intervals, say, would match by overlap."""
    dtype = object if pd.api.types.is_object_dtype(values.dtype) else None
    return pd.Index(values, dtype=dtype, tupleize_cols=False)


def _coded(values: pd.Series, known: pd.Index) -> Positions:
    wanted = _as_index(_array(values))
    if pd.api.types.is_bool_dtype(wanted) != pd.api.types.is_bool_dtype(known):
        wanted, known = wanted.astype(object), known.astype(object)  # as after an outer join
    return np.where(wanted.isna(), len(known), known.get_indexer(wanted))
