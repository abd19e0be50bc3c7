"""This module tests whether sums of luck and counts of cards are what chance would give, when some are hidden."""

from typing import Any

import numpy as np
import scipy

from rummysim.stats.intervals import Floats, ratio

POWER = 0.8
_SMALL_COUNTS = 0.2  # With small counts, the far tail of Pearson's statistic is heavier than that of χ².


def luck_p_values(least: Floats, most: Floats, variance: Floats, step: Any) -> Floats:
    """Returns two-sided p-values for sums of luck that lie between `least` and `most`, and have a mean of 0 if fair.

    No event adds more than `step`. The tail is Poisson's, since the normal one is too thin for a few rare events.
    """
    excess, spread = np.maximum(np.maximum(least, -most), 0) / step, np.maximum(variance / step**2, 1e-9)
    return np.asarray(np.minimum(2 * scipy.special.gammainc(spread + excess, spread), 1))


def findable_luck(least: Floats, most: Floats, variance: Floats, step: Any, level: Floats) -> Floats:
    """Returns the sum of luck that a test at `level` would find with the chance POWER."""
    z = -scipy.special.ndtri(level / 2)
    return np.asarray((z + scipy.special.ndtri(POWER)) * np.sqrt(variance) + step * (z**2 + 2) / 6 + (most - least) / 2)


def counts_p_value(counts: Floats, expected: Floats, hidden: float, dispersion: float) -> float:
    """Returns the p-value of Pearson's test, with each count as near to the expected as the hidden cards allow."""
    gaps = np.maximum(np.maximum(counts - expected, expected - counts - hidden), 0)
    statistic = (gaps**2 / expected).sum() / dispersion
    return float(scipy.special.chdtrc(len(counts) - 1, statistic / (1 + _SMALL_COUNTS / expected.min())))


def findable_count(expected: Floats, hidden: float, dispersion: float, level: float) -> float:
    """Returns how many times too common a card must be for a test at `level` to find it with the chance POWER."""
    degrees, usual = len(expected) - 1, expected.min()
    bar = scipy.special.chdtri(degrees, level) * (1 + _SMALL_COUNTS / usual)
    strength = scipy.special.chndtrinc(bar, degrees, 1 - POWER)
    return float((1 + np.sqrt(strength * dispersion / usual)) / (1 - ratio(hidden, expected.sum())))
