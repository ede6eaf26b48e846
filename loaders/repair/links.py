"""A way in which one column may have come from another."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .profiles import NULL, Profile

# For source rows and target rows, pair by pair: whether the two values fit.
Test = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Link:
    """`nats` is what it adds to the evidence that rows are rightly paired.

    A link that changes values has `options`: the codes of target values, in order, and of the
    source values that each may have come from.
    """

    source: Profile
    target: Profile
    method: str = "copy"
    confidence: float = 1.0
    nats: float = 0.0
    agreement: float = 1.0
    evidence: dict[str, Any] = field(default_factory=dict)
    options: tuple[np.ndarray, np.ndarray] | None = None
    test: Test | None = None

    @property
    def ends(self) -> tuple[Profile, Profile]:
        return self.source, self.target

    def origins(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions in `rows`, of the target, each with the hash of a value it may come from."""
        if self.options is None:
            return np.arange(len(rows)), self.target.cells[rows]
        codes = np.append(-1, self.options[0])
        hashes = np.append(NULL, self.source.hashes[self.options[1]])
        owners, places = equal_to(codes, self.target.codes[rows])
        return owners, hashes[places]

    def origin(self, rows: np.ndarray) -> np.ndarray:
        """One hash for each of the target's `rows`."""
        hashes = self.target.cells[rows]
        if self.options is not None:
            owners, found = self.origins(rows)
            hashes[owners] = found
        return hashes

    def fits(self, source_rows: np.ndarray, target_rows: np.ndarray) -> np.ndarray:
        if self.test is None:
            return self.source.cells[source_rows] == self.origin(target_rows)
        both_null = (self.source.codes[source_rows] < 0) & (self.target.codes[target_rows] < 0)
        return self.test(source_rows, target_rows) | both_null


def equal_to(ordered: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a position in `wanted` and a position in `ordered` with equal values."""
    starts = np.searchsorted(ordered, wanted, "left")
    counts = np.searchsorted(ordered, wanted, "right") - starts
    owners = np.repeat(np.arange(len(wanted)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]
