"""Distances between texts. Each obeys the triangle inequality, as an M-tree needs."""

from collections.abc import Callable
from functools import lru_cache
from operator import add

from rapidfuzz.distance import LCSseq, Levenshtein

Metric = Callable[[str, str], float]

edits: Metric = Levenshtein.distance
mlcs: Metric = LCSseq.normalized_distance  # 1 - longest common subsequence / the greater length


def levenshtein(first: str, second: str) -> float:
    """Normalized as by Li and Liu. Dividing by the greater length would not give a metric."""
    count = Levenshtein.distance(first, second)
    return 2 * count / (len(first) + len(second) + count) if count else 0.0


def jaccard(first: str, second: str) -> float:
    """Of the sets of adjacent characters, with the two ends marked."""
    ours, theirs = _bigrams(first), _bigrams(second)
    shared = len(ours & theirs)
    return 1 - shared / (len(ours) + len(theirs) - shared)


def similarity(first: str, second: str) -> float:
    """From 0 to 1, by all three. Jaccard counts least, because one edit costs it two bigrams."""
    return (
        1 - (2 * levenshtein(first, second) + 2 * mlcs(first, second) + jaccard(first, second)) / 5
    )


@lru_cache(maxsize=1 << 14)
def _bigrams(text: str) -> frozenset[str]:
    marked = f"\0{text}\0"
    return frozenset(map(add, marked, marked[1:]))
