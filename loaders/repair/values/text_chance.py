"""Whether a target's values lie closer to the source's than decoys do."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .chance import beyond_chance, log_at_least
from .text_links import Link

_FULL_LEAD = 0.5  # decoys are a rough model, so a small lead over them proves nothing
_FULL_EXCESS = 0.85  # of the values that chance leaves; lists from one vocabulary overlap in part
_FEW_STRANGERS = 0.08
_MOST_DOUBT = 0.35


class Tally(NamedTuple):
    """How many of `total` values found a source, by the edits that it took."""

    found: Counter[int]
    total: int

    @classmethod
    def of(cls, links: Iterable[Link], total: int) -> "Tally":
        return cls(Counter(link.edits for link in links), total)

    def within(self, edits: int) -> int:
        return sum(count for each, count in self.found.items() if each <= edits)

    def share(self, edits: int) -> float:
        return self.within(edits) / max(self.total, 1)

    def share_at_most(self, edits: int) -> float:
        """The share with one standard error added, since a few values give only a rough one."""
        share = (self.within(edits) + 1) / (self.total + 2)
        return share + math.sqrt(share * (1 - share) / (self.total + 2))


class Verdict(NamedTuple):
    confidence: float
    lead: float  # of the share of values that find a source over `chance`
    chance: float


def judge(real: Tally, decoys: Tally, fullness: float, tried: int) -> Verdict:
    """At the number of edits that best tells the two apart. `fullness` is the source's."""
    verdicts = [Verdict(0.0, 0.0, 0.0)] * (not real.found)
    for edits in real.found:
        share = real.share(edits)
        chance = max(decoys.share_at_most(edits), fullness)
        lead = max(share - chance, 0)
        log_chance = log_at_least(real.within(edits), real.total, chance)
        confidence = beyond_chance(log_chance, tried * len(real.found))
        excess = lead / max(1 - chance, 1e-9)
        confidence *= min(lead / _FULL_LEAD, (excess / _FULL_EXCESS) ** 2, 1)
        verdicts.append(Verdict(confidence, lead, chance))
    return max(verdicts)


def doubtful_edits(real: Tally, decoys: Tally) -> set[int]:
    """The distances at which values that have no source would make most of the pairs."""
    # Far from the source there are only strangers, and decoys show what part of them gets so far.
    estimates = [
        (1 - real.share(edits)) / (1 - decoys.share(edits))
        for edits in real.found
        if decoys.share(edits) <= 0.9
    ]
    strangers = min(estimates, default=0)
    if strangers < _FEW_STRANGERS or not decoys.total or decoys.share(max(real.found)) > 0.9:
        return set()
    return {
        edits
        for edits, count in real.found.items()
        if edits
        and strangers * decoys.found[edits] / decoys.total > _MOST_DOUBT * count / real.total
    }
