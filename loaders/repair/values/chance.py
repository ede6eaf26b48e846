"""From the probability of a coincidence to a confidence."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrc

# A relation is taken to be this much rarer than a coincidence before the values are seen, so a
# confidence of 0.8 needs fewer than one false match expected in 400 searches.
_PRIOR_ODDS = 100


def beyond_chance(log_probability: float, attempts: float) -> float:
    """From 0 to 1: near 1 if so many attempts would hardly ever give so unlikely a result."""
    log_odds = log_probability + math.log(max(attempts, 1) * _PRIOR_ODDS)
    return 1 / (1 + math.exp(min(log_odds, 700)))


def log_at_least(hits: int, trials: int, chance: float) -> float:
    """The log of the probability of so many hits or more."""
    if hits <= 0 or chance >= 1:
        return 0.0
    return math.log(max(float(bdtrc(hits - 1, trials, chance)), 1e-300))


def coverage(counts: ArrayLike) -> float:
    """Good and Turing's estimate that one more value from the same origin has been seen already.

    Counts are capped, so that one very common value, such as zero, does not speak for the rest.
    """
    capped = np.minimum(counts, 10)
    return 1 - int(np.count_nonzero(capped == 1)) / int(capped.sum())
