"""A filter that loses no text within a number of edits.

Cut a text into one more n-gram than there are edits, and one n-gram must survive whole, close to
where it was. So only texts that share such an n-gram need their distance worked out.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .arrays import Ints, expand

_Codes = NDArray[np.uint64]
_MULTIPLIER = 0x9E3779B97F4A7C15
_CANDIDATES_AT_ONCE = 1_000_000


class NgramIndex:
    def __init__(self, texts: NDArray[np.object_], lengths: Ints) -> None:
        self._texts, self._lengths = texts, lengths
        self._groups: dict[int, tuple[Ints, _Codes]] = {}
        self._postings: dict[tuple[int, int, int], tuple[_Codes, Ints]] = {}
        self._held = set(np.unique(lengths).tolist())

    def candidates(self, queries: list[str], edits: int) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (query, text) places, perhaps repeated. The queries are of one length."""
        size = len(queries[0])
        codes = _codes(queries, size)
        owners, places, held = [], [], 0
        for length in self._held.intersection(range(size - edits, size + edits + 1)):
            growth = size - length
            cuts = [length * n // (edits + 1) for n in range(edits + 2)]
            for before, (start, stop) in enumerate(pairwise(cuts)):
                hashes, members = self._posting(length, start, stop)
                # Some whole n-gram has no more edits before it, or after it, than n-grams.
                after = edits - before
                for shift in range(max(-before, growth - after), min(before, growth + after) + 1):
                    if start + shift < 0 or stop + shift > size:
                        continue
                    wanted = _hashes(codes, start + shift, stop + shift)
                    for asked, found in _look_up(hashes, wanted):
                        owners.append(asked)
                        places.append(members[found])
                        held += len(found)
                        if held > _CANDIDATES_AT_ONCE:
                            yield np.concatenate(owners), np.concatenate(places)
                            owners, places, held = [], [], 0
        if held:
            yield np.concatenate(owners), np.concatenate(places)

    def _posting(self, length: int, start: int, stop: int) -> tuple[_Codes, Ints]:
        """The sorted hashes of one n-gram of every text of a length, and the places of those."""
        if length not in self._groups:
            members = np.flatnonzero(self._lengths == length)
            self._groups[length] = members, _codes(self._texts[members].tolist(), length)
        if (length, start, stop) not in self._postings:
            members, codes = self._groups[length]
            hashes = _hashes(codes, start, stop)
            order = np.argsort(hashes)
            self._postings[length, start, stop] = hashes[order], members[order]
        return self._postings[length, start, stop]


def _look_up(hashes: _Codes, wanted: _Codes) -> Iterator[tuple[Ints, Ints]]:
    starts, stops = hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right")
    step = max(_CANDIDATES_AT_ONCE // max(int((stops - starts).max()), 1), 1)
    for first in range(0, len(wanted), step):
        owners, found = expand(starts[first : first + step], stops[first : first + step])
        yield owners + first, found


def _codes(texts: list[str], length: int) -> _Codes:
    encoded = "".join(texts).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(encoded, np.uint32).reshape(len(texts), length).astype(np.uint64)


def _hashes(codes: _Codes, start: int, stop: int) -> _Codes:
    """A collision costs one more candidate, and never a match."""
    return codes[:, start:stop] @ np.full(stop - start, _MULTIPLIER, np.uint64).cumprod()
