"""The texts fewest edits away, by a scan, an n-gram filter or an M-tree. All find the same."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist

from . import metrics
from .arrays import Ints
from .mtree import MTree
from .ngrams import NgramIndex

Way = Literal["auto", "scan", "ngrams", "mtree"]

_MOST_EDITS = 12
_MOST_FILTERED_EDITS = 4
_SHORTEST_NGRAM = 3
_LEAST_BATCH = 128  # RapidFuzz compares many queries with a text in one step
_CELLS_AT_ONCE = 16_000_000
# Costs, in pairs that a scan compares in the same time.
_COST_OF_A_LOOK_UP = 6_000
_COST_OF_A_CANDIDATE = 25


class Nearest(NamedTuple):
    edits: int
    places: list[int]


def allowed_edits(length: int) -> int:
    """Any more, and the text is another one."""
    return min(length * 3 // 10, _MOST_EDITS)


class Finder:
    """Searches one list of texts, and keeps the indexes that it builds on the way."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = list(texts)
        self._array = np.array(self.texts, dtype=object)
        self._lengths = np.fromiter(map(len, self.texts), np.intp, len(self.texts))

    def nearest(self, queries: Sequence[str], way: Way = "auto") -> dict[int, Nearest]:
        """By the place of each query that has a text within its allowed edits."""
        if way == "mtree":
            answers = (self._tree.nearest(each, allowed_edits(len(each))) for each in queries)
            return {n: Nearest(int(d), places) for n, (d, places) in enumerate(answers) if places}
        found: dict[int, Nearest] = {}
        by_length: dict[int, list[int]] = defaultdict(list)
        for place, query in enumerate(queries):
            by_length[len(query)].append(place)
        batch: list[int] = []
        for _, places in sorted(by_length.items()):
            if way != "scan":
                places = self._filter(queries, places, found, forced=way == "ngrams")
            batch += places
            if len(batch) >= _LEAST_BATCH:
                found |= self._scan(queries, batch)
                batch = []
        return found | (self._scan(queries, batch) if batch else {})

    @cached_property
    def _tree(self) -> MTree:
        return MTree(self.texts, metrics.edits)

    @cached_property
    def _ngrams(self) -> NgramIndex:
        return NgramIndex(self._array, self._lengths)

    def _filter(
        self, queries: Sequence[str], places: list[int], found: dict[int, Nearest], *, forced: bool
    ) -> list[int]:
        """Add what lies within one edit, then two, and so on. Returns the places left to scan."""
        length = len(queries[places[0]])
        allowed = allowed_edits(length)
        for edits in range(min(allowed, 1), min(allowed, _MOST_FILTERED_EDITS) + 1):
            budget = len(places) * len(self.texts)
            look_ups = (edits + 1) ** 3 / 2 + 4
            slow = look_ups * _COST_OF_A_LOOK_UP + 4 * len(self.texts) > budget / 2
            if length < _SHORTEST_NGRAM * (edits + 1) or (slow and not forced):
                break
            texts = [queries[place] for place in places]
            hits = self._within(texts, edits, np.inf if forced else budget)
            if hits is None:
                break
            found |= _gathered(places, *hits)
            places = [place for place in places if place not in found]
            if not places or edits == allowed:
                return []
        return places

    def _within(
        self, texts: list[str], edits: int, budget: float
    ) -> tuple[Ints, Ints, Ints] | None:
        """(query, text, edits) of the nearest, or None if the n-grams are too common to help."""
        asked = np.array(texts, dtype=object)
        hits = [np.empty((3, 0), np.intp)]
        for owners, places in self._ngrams.candidates(texts, edits):
            if (budget := budget - len(owners) * _COST_OF_A_CANDIDATE) < 0:
                return None
            distances = cpdist(
                asked[owners].tolist(),
                self._array[places].tolist(),
                scorer=Levenshtein.distance,
                score_cutoff=edits,
                dtype=np.uint8,
            )
            close = np.flatnonzero(distances <= edits)
            hits.append(np.stack((owners[close], places[close], distances[close])))
        owners, places, distances = np.concatenate(hits, axis=1)
        least = np.full(len(texts), edits)
        np.minimum.at(least, owners, distances)
        best = distances == least[owners]
        owners, places = np.divmod(
            np.unique((owners * len(self.texts) + places)[best]), len(self.texts)
        )
        return owners, places, least[owners]

    def _scan(self, queries: Sequence[str], places: list[int]) -> dict[int, Nearest]:
        """`places` go from the shortest query to the longest."""
        lengths = np.array([len(queries[place]) for place in places])
        allowed = np.array([allowed_edits(length) for length in lengths.tolist()], np.uint8)
        members = np.flatnonzero(
            (self._lengths >= (lengths - allowed).min())
            & (self._lengths <= lengths[-1] + allowed[-1])
        )
        if not len(members):
            return {}
        texts, found = self._array[members].tolist(), {}
        step = max(_CELLS_AT_ONCE // len(members), 64)
        for first in range(0, len(places), step):
            batch = places[first : first + step]
            distances = cdist(
                [queries[place] for place in batch],
                texts,
                scorer=Levenshtein.distance,
                score_cutoff=int(allowed[-1]),
                dtype=np.uint8,
            )
            least = np.minimum(distances.min(axis=1), allowed[first : first + step])
            owners, columns = np.divmod(np.flatnonzero(distances == least[:, None]), len(members))
            found |= _gathered(batch, owners, members[columns], least[owners])
        return found


def _gathered(queries: list[int], owners: Ints, places: Ints, edits: Ints) -> dict[int, Nearest]:
    found: dict[int, Nearest] = {}
    for owner, place, count in zip(owners.tolist(), places.tolist(), edits.tolist(), strict=True):
        if (query := queries[owner]) in found:
            found[query].places.append(place)
        else:
            found[query] = Nearest(count, [place])
    return found
