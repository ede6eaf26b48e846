"""The paper's test: do two columns have one distribution once both are z-scores?"""

import math

import numpy as np

from .arrays import Floats
from .number_column import NumberColumn

_CRITICAL = 2.2  # of Kolmogorov's distribution, at a level of about 0.0001


def ks_statistic(first: Floats, second: Floats) -> float:
    """The two-sample Kolmogorov-Smirnov statistic of sorted samples."""
    points = np.concatenate((first, second))
    shares = [each.searchsorted(points, "right") / len(each) for each in (first, second)]
    return float(np.abs(shares[0] - shares[1]).max())


def alike(source: NumberColumn, target: NumberColumn) -> bool:
    """False if the target is no fair sample of the source under a rising line."""
    first, second = source.z_scores, target.z_scores
    allowed = _CRITICAL * math.sqrt(1 / len(source.rows) + 1 / len(target.rows))
    allowed += source.z_score_slack + 1 / len(first) + 1 / len(second)
    return ks_statistic(first, second) <= allowed + target.z_score_slack
