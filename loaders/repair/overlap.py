"""Which columns hold another's values, estimated from an inverted index of sampled values."""

import re
from collections.abc import Sequence

import numpy as np

from .profiles import Profile, Table, hash_cells, locate, spaced

_SAMPLE = 64
_AFFIXES = (6, 10)  # how many letters are taken from each end of a text
_NOT_A_LETTER = re.compile(r"[\W_]+")


class Overlap:
    """For any two columns, about what share of one's distinct values the other holds."""

    def __init__(self, columns: Sequence[Profile], sets: Sequence[np.ndarray]) -> None:
        self._places = {column: place for place, column in enumerate(columns)}
        self._shares = np.zeros((len(columns), len(columns)), np.float32)
        samples = [each[spaced(len(each), _SAMPLE)] for each in sets]
        if not samples:
            return
        index, entries = np.unique(np.concatenate(samples), return_inverse=True)
        sizes = np.array([len(each) for each in samples])
        owners = np.repeat(np.arange(len(samples)), sizes)
        for holder, hashes in enumerate(sets):
            held = np.zeros(len(index) + 1, bool)
            held[locate(index, hashes)] = True
            found = np.bincount(owners[held[entries]], minlength=len(samples))
            self._shares[:, holder] = found / np.maximum(sizes, 1)

    @classmethod
    def of_values(cls, tables: Sequence[Table]) -> "Overlap":
        columns = [column for table in tables for column in table.columns]
        return cls(columns, [column.hashes for column in columns])

    @classmethod
    def of_affixes(cls, columns: Sequence[Profile]) -> "Overlap":
        """Compares how texts start and end, since a small edit leaves one end as it was."""
        return cls(columns, [_affixes(column) for column in columns])

    def share(self, column: Profile, within: Profile) -> float:
        return float(self._shares[self._places[column], self._places[within]])

    def between(self, table: Table, within: Table) -> np.ndarray:
        """`share` for each column of `table`, down, and of `within`, across."""
        down, across = ([self._places[c] for c in each.columns] for each in (table, within))
        return self._shares[np.ix_(down, across)]


def _affixes(column: Profile) -> np.ndarray:
    texts = [_NOT_A_LETTER.sub("", str(value)).casefold() for value in column.values]
    ends = {end for text in texts for size in _AFFIXES for end in (text[:size], text[-size:])}
    return np.sort(hash_cells(list(ends)))
