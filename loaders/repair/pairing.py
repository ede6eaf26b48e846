"""Which source row each target row came from, by the columns of an anchor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .links import Link, equal_to
from .profiles import NULL, combine, locate

UNMATCHED, AMBIGUOUS = -1, -2
_MOST_CANDIDATES = 2_000_000


@dataclass(frozen=True, eq=False)
class Pairing:
    """`origin` has, for each target row, its source row, or UNMATCHED, or AMBIGUOUS.

    `used` is the share of the source's rows that the target accounts for. `rivals` are source
    rows and target rows, pair by pair, for the ambiguous rows.
    """

    origin: np.ndarray
    used: float
    rivals: tuple[np.ndarray, np.ndarray] = (np.empty(0, int), np.empty(0, int))

    @property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(self.origin >= 0)
        return self.origin[rows], rows

    @property
    def matched(self) -> int:
        return int((self.origin >= 0).sum())

    @property
    def covered(self) -> float:
        """The share of the target's rows that have a source, or several."""
        return float((self.origin != UNMATCHED).mean())


def by_values(anchor: Sequence[Link]) -> Pairing:
    total = len(anchor[0].target.codes)
    rows, parts = np.arange(total), []
    for link in anchor:
        kept, hashes = link.origins(rows)
        rows, parts = rows[kept], [*(part[kept] for part in parts), hashes]
    held = combine([link.source.cells for link in anchor])
    order = np.argsort(held)
    hashes, starts, counts = np.unique(held[order], return_index=True, return_counts=True)
    wanted = combine(parts)
    places = locate(hashes, wanted)
    found = (places >= 0) & (wanted != NULL)
    rows, places = rows[found], places[found]

    candidates = np.bincount(rows, counts[places], total)
    origin = np.full(total, UNMATCHED)
    origin[rows] = order[starts[places]]
    origin[candidates > 1] = AMBIGUOUS

    several = candidates[rows] > 1
    several &= np.cumsum(candidates * (candidates > 1))[rows] <= _MOST_CANDIDATES
    owners, rivals = equal_to(held[order], hashes[places[several]])
    hits = np.bincount(places, minlength=len(hashes))
    # A target with each value once accounts for all the source's rows of that value.
    once = hits.sum() <= 1.02 * np.count_nonzero(hits)
    taken = counts[hits > 0] if once else np.minimum(hits, counts)
    used = taken.sum() / max((held != NULL).sum(), 1)
    return Pairing(origin, float(used), (order[rivals], rows[several][owners]))


def by_position(rows: int) -> Pairing:
    return Pairing(np.arange(rows), 1.0)


def refined(pairing: Pairing, links: Sequence[Link]) -> Pairing:
    """Let further columns settle ambiguous rows, and undo the pairs that they contradict."""
    if not links:
        return pairing
    origin = pairing.origin.copy()
    source_rows, target_rows = pairing.rivals
    if len(target_rows):
        scores = np.sum([link.fits(source_rows, target_rows) for link in links], axis=0)
        best = np.zeros(len(origin), int)
        np.maximum.at(best, target_rows, scores)
        top = scores == best[target_rows]
        alone = np.bincount(target_rows[top], minlength=len(origin))[target_rows] == 1
        origin[target_rows[top & alone]] = source_rows[top & alone]
    if len(links) > 1:
        rows = np.flatnonzero(origin >= 0)
        origin[rows[_contradicted(links, origin[rows], rows)]] = UNMATCHED
    return replace(pairing, origin=origin)


def _contradicted(links: Sequence[Link], source_rows: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """By all the columns, or by most while the rest have too few values to single out a row."""
    fits = np.array([link.fits(source_rows, rows) for link in links])
    agreeing, differing = fits.sum(axis=0), (~fits).sum(axis=0)
    weights = np.log([link.source.distinct for link in links])
    telling = min(np.log(0.8 * len(links[0].source.codes)), weights.sum() / 3)
    return (agreeing == 0) | (
        (differing >= 3) & (differing > agreeing) & (weights @ fits < telling)
    )


def without_twins(pairing: Pairing, links: Sequence[Link]) -> Pairing:
    """Position shows that tables are related, but does not choose between two equal rows."""
    held = combine([link.source.cells for link in links])
    _, places, counts = np.unique(held, return_inverse=True, return_counts=True)
    source_rows, rows = pairing.pairs
    origin = pairing.origin.copy()
    origin[rows[counts[places[source_rows]] > 1]] = AMBIGUOUS
    fitting = np.sum([link.fits(source_rows, rows) for link in links], axis=0)
    origin[rows[2 * fitting <= len(links)]] = UNMATCHED
    return replace(pairing, origin=origin)
