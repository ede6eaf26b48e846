"""Tables as arrays of hashes, with what the search needs to know of each column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np
import pandas as pd
from pandas.util import hash_array

from .cells import EXACT_INTEGERS, Cell, as_text, canonical, plain
from .model import Input

Kind = Literal["integer", "number", "date", "text", "empty"]

_hash_array = cast(Callable[..., np.ndarray], hash_array)  # pandas exports it untyped

NULL = np.uint64(0)  # the hash of a null
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SERIAL = re.compile(r"(\D*)(\d{1,15})(\D*)", re.ASCII)
_DECIMAL_COMMA = re.compile(r"-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+),\d+", re.ASCII)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}", re.ASCII)
_LONGEST_COMPARED = 200
_LARGEST = 1e30  # anything greater stands for infinity, and would overflow
_PATTERN_ROWS = 2000
_LONGEST_CYCLE = 12
_STRAY_SHARE = 0.05  # of a column's distinct values, which may be of another kind


@dataclass(frozen=True, eq=False)
class Profile:
    """One column. Its distinct values are in the order of their hashes.

    `codes` gives each row's place among them, or -1 for a null.
    """

    table: int
    position: int
    name: str
    kind: Kind
    codes: np.ndarray
    values: np.ndarray
    hashes: np.ndarray

    @property
    def distinct(self) -> int:
        return len(self.hashes)

    @property
    def numeric(self) -> bool:
        return self.kind in ("integer", "number")

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=self.distinct)

    @cached_property
    def filled(self) -> int:
        return int(self.counts.sum())

    @property
    def unique(self) -> bool:
        """Whether every row has a value of its own."""
        return 0 < self.distinct == len(self.codes)

    @property
    def varies(self) -> bool:
        return self.distinct > 1

    @cached_property
    def cells(self) -> np.ndarray:
        """Each row's hash."""
        return np.append(self.hashes, NULL)[self.codes]

    @cached_property
    def template(self) -> tuple[str, str] | None:
        """The text around the number in serial codes, such as `C-001` and `C-002`."""
        if self.kind != "text":
            return None
        first = _SERIAL.fullmatch(str(plain(self.values[0])))
        if not first:
            return None
        around = first[1], first[3]
        found = (_SERIAL.fullmatch(str(plain(value))) for value in self.values)
        return around if all(each and (each[1], each[3]) == around for each in found) else None

    @cached_property
    def points(self) -> np.ndarray | None:
        """The distinct values on a line: numbers, times, and the numbers of serial codes."""
        if self.template:
            start, end = map(len, self.template)
            texts = (str(plain(value)) for value in self.values)
            return np.array([float(text[start : len(text) - end]) for text in texts])
        if self.kind == "date":
            spans = (v - datetime.min if isinstance(v, datetime) else None for v in self.values)  # noqa: DTZ901
            return np.array([np.nan if span is None else span.total_seconds() for span in spans])
        if not self.numeric:
            return None
        if self.values.dtype != object:
            return self.values
        return np.array([value if isinstance(value, float) else np.nan for value in self.values])

    @cached_property
    def line(self) -> np.ndarray:
        """`points` in order."""
        points = np.empty(0) if self.points is None else self.points
        return np.unique(points[np.abs(points) < _LARGEST])

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each row's point, or NaN."""
        points = np.full(self.distinct, np.nan) if self.points is None else self.points
        return np.append(np.where(np.abs(points) < _LARGEST, points, np.nan), np.nan)[self.codes]

    @cached_property
    def texts(self) -> np.ndarray:
        """The start of each row's value as text, which is blank for a null."""
        texts = (str(plain(value))[:_LONGEST_COMPARED] for value in self.values)
        return np.array([*texts, ""], object)[self.codes]

    @cached_property
    def counter(self) -> bool:
        """Whether it counts the rows, as ids and calendars do in tables that are unrelated."""
        if len(self.line) < 3 or self.distinct < 0.9 * self.filled:
            return False
        gaps = np.diff(self.line)
        if self.kind == "date":  # weekdays and months are uneven
            return commonest_share(gaps, 1) > 0.5 or (
                len(gaps) > 8 and commonest_share(gaps, 3) > 0.97
            )
        return commonest_share(gaps, 1) > 0.9

    @cached_property
    def patterned(self) -> bool:
        """Whether a row's position all but gives its value: it counts, cycles or comes in runs."""
        codes = self.codes[:_PATTERN_ROWS]
        if self.counter or len(codes) < 2 * _LONGEST_CYCLE:
            return self.counter
        by_chance = ((np.bincount(codes + 1) / len(codes)) ** 2).sum()
        lags = range(1, _LONGEST_CYCLE + 1)
        repeated = max(np.count_nonzero(codes[lag:] == codes[:-lag]) for lag in lags) / len(codes)
        return bool(repeated > by_chance + 0.8 * (1 - by_chance))

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """The places of `hashes` among the distinct values, or -1."""
        return locate(self.hashes, hashes)

    def shown(self, row: Any) -> Any:
        """A row's value as JSON would have it."""
        code = int(self.codes[row])
        return None if code < 0 else plain(self.values[code])


@dataclass(frozen=True, eq=False)
class Table:
    position: int
    input: Input
    columns: tuple[Profile, ...]

    @property
    def name(self) -> str:
        return self.input.name.name

    @property
    def rows(self) -> int:
        return len(self.input.frame)

    def named(self, names: Sequence[str]) -> tuple[Profile, ...]:
        """The columns of these names, or none if one is missing."""
        known = {each.name.casefold(): each for each in self.columns}
        known |= {each.name: each for each in self.columns}
        found = [known.get(name) or known.get(name.casefold()) for name in names]
        return tuple(each for each in found if each) if all(found) else ()


def profile(position: int, given: Input) -> Table:
    columns = (
        _column(position, place, str(name), series)
        for place, (name, series) in enumerate(given.frame.items())
    )
    return Table(position, given, tuple(columns))


def hash_cells(cells: Sequence[Cell]) -> np.ndarray:
    numeric = np.array([isinstance(cell, float) for cell in cells], bool)
    held = np.array(cells, object)
    hashes = np.empty(len(held), np.uint64)
    hashes[numeric] = _hash_numbers(held[numeric].astype(float))
    texts = [str(cell).encode(errors="backslashreplace") for cell in held[~numeric]]
    hashes[~numeric] = _hash_array(np.array(texts, object), categorize=False)
    return hashes


def combine(columns: Sequence[np.ndarray]) -> np.ndarray:
    """One hash for each row of several columns of hashes. A row of nulls is a null."""
    combined = columns[0]
    for column in columns[1:]:
        combined = (combined ^ (combined >> np.uint64(29))) * _MIXER + column
    return combined


def locate(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The places of `wanted` in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def spaced(total: int, most: int) -> np.ndarray:
    """Up to `most` positions below `total`, in order, at steps that no cycle in the data shares."""
    if total <= most:
        return np.arange(total)
    return np.unique((np.arange(most) * 0.6180339887498949 % 1 * total).astype(int))


def commonest_share(values: np.ndarray, count: int) -> float:
    """The share of `values` that the `count` most frequent ones make up."""
    counts = np.sort(np.unique(values.astype(np.float32), return_counts=True)[1])
    return float(counts[-count:].sum() / max(len(values), 1))


def _hash_numbers(numbers: np.ndarray) -> np.ndarray:
    return _hash_array(numbers.view(np.uint64) ^ _MIXER)  # zero would hash to NULL


def _column(table: int, position: int, name: str, series: pd.Series) -> Profile:
    codes, values = _factorize(series)
    if values.dtype == object:
        cells = _with_decimal_commas(_without_na([canonical(value) for value in values]))
        kept = np.array([cell is not None for cell in cells], bool)
        present = [cell for cell in cells if cell is not None]
        values, hashes = np.array(present, object), hash_cells(present)
    else:
        kept = np.isfinite(values)
        values = values[kept] + 0.0
        hashes = _hash_numbers(values)
    hashes, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    recoded = np.full(len(kept) + 1, -1, np.int32)
    recoded[:-1][kept] = places
    return Profile(table, position, name, _kind(values), recoded[codes], values[first], hashes)


def _factorize(series: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code, and the distinct values: floats where nothing is lost, or else objects."""
    try:
        codes, found = pd.factorize(series)
    except (TypeError, NotImplementedError):  # lists and the like
        cells = [as_text(cell) if np.iterable(cell) else cell for cell in series.astype(object)]
        codes, found = pd.factorize(pd.Series([canonical(cell) for cell in cells], dtype=object))
    values = np.asarray(found)
    if values.dtype == np.float32:
        return codes, values.astype(str).astype(float)
    if values.dtype.kind in "iuf":
        numbers = values.astype(float)
        if values.dtype.kind == "f" or (np.abs(numbers) < EXACT_INTEGERS).all():
            return codes, numbers
    return codes, np.asarray(found.astype(object))


def _without_na(cells: list[Cell | None]) -> list[Cell | None]:
    """`NA` is a null, except among other codes in capitals, where it may be Namibia."""
    if "NA" not in cells:
        return cells
    others = [cell for cell in cells if cell is not None and cell != "NA"]
    if others and all(isinstance(c, str) and c.isupper() and 2 <= len(c) <= 5 for c in others):
        return cells
    return [None if cell == "NA" else cell for cell in cells]


def _with_decimal_commas(cells: list[Cell | None]) -> list[Cell | None]:
    """`250,27` is a number if all the column's text is like it, and not all is like `1,234`."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if not all(_DECIMAL_COMMA.fullmatch(text.strip()) for text in texts):
        return cells
    if all(_THOUSANDS.fullmatch(text.strip()) for text in texts):
        return cells
    return [
        canonical(cell.replace(".", "").replace(",", ".")) if isinstance(cell, str) else cell
        for cell in cells
    ]


def _kind(values: np.ndarray) -> Kind:
    if not len(values):
        return "empty"
    enough = (1 - _STRAY_SHARE) * len(values)
    if values.dtype == object:
        if sum(isinstance(value, datetime) for value in values) >= enough:
            return "date"
        numbers = [value for value in values if isinstance(value, float)]
        padded = any(isinstance(value, str) and value.isdigit() for value in values)
        if padded or len(numbers) < enough:
            return "text"
        values = np.array(numbers)
    return "integer" if (values == np.floor(values)).all() else "number"
