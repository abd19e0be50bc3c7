"""This module implements the generalised sequential probability ratio test, as used to test chess engines.

Boards are counted in cells that are evenly spaced from a score of 0 to a score of 1.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from rummysim.stats.intervals import Estimate, Floats, Z

Verdict = Literal["H1", "H0", "no difference", "undecided"]
_EMPTY_CELL = 0.001
_FEWEST_SPLIT_BOARDS = 100


def score_of(elo: float) -> float:
    return float(1 / (1 + 10 ** (-elo / 400)))


def elo_of(score: float | None) -> float | None:
    return None if score is None or not 0 < score < 1 else 400 * math.log10(score / (1 - score))


def _cells(counts: ArrayLike) -> tuple[Floats, Floats]:
    filled = np.where(np.equal(counts, 0), _EMPTY_CELL, counts)
    return filled, np.linspace(0, 1, len(filled))


def _nearest_with_mean(frequencies: Floats, scores: Floats, mean: float) -> Floats:
    """Returns the most likely distribution that has the given mean. Bisection finds its Lagrange multiplier."""
    gaps = scores - mean
    low, high = float(-1 / gaps.max()), float(-1 / gaps.min())
    cells = list(zip((frequencies * gaps).tolist(), gaps.tolist(), strict=True))
    for _ in range(56):
        middle = (low + high) / 2
        low, high = (middle, high) if sum(pull / (1 + middle * gap) for pull, gap in cells) > 0 else (low, middle)
    return frequencies / (1 + (low + high) / 2 * gaps)


def log_likelihood_ratio(counts: ArrayLike, score0: float, score1: float) -> float:
    filled, scores = _cells(counts)
    null, alternative = (_nearest_with_mean(filled / filled.sum(), scores, s) for s in (score0, score1))
    return float(filled @ np.log(alternative / null))


def mean_score(counts: ArrayLike) -> Estimate:
    """Returns the mean score, with the normal interval that fishtest gives."""
    filled, scores = _cells(counts)
    mean = float(filled @ scores / filled.sum())
    reach = Z * math.sqrt(filled @ (scores - mean) ** 2) / float(filled.sum())
    return Estimate(mean, mean - reach, mean + reach)


def paired_score(elo: float, common_rate: float) -> float:
    """Returns the mean of (1 + a - b) / 2, where a and b are scores against a third player and lie `elo` apart."""
    middle = elo_of(min(max(common_rate, 0.001), 0.999)) or 0.0
    return (1 + score_of(middle + elo / 2) - score_of(middle - elo / 2)) / 2


@dataclass(frozen=True)
class Test:
    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05

    @property
    def lower(self) -> float:
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        return math.log((1 - self.beta) / self.alpha)

    def look(self, counts: ArrayLike, common_rate: float | None = None) -> tuple[float, Verdict]:
        """Returns the log-likelihood ratio and the verdict. With `common_rate`, the cells hold paired differences."""
        cells = np.asarray(counts)
        score0, score1 = (
            score_of(elo) if common_rate is None else paired_score(elo, common_rate) for elo in (self.elo0, self.elo1)
        )
        llr = log_likelihood_ratio(cells, score0, score1)
        if cells[len(cells) // 2] == cells.sum():
            # Every board is tied. `enough` such boards rule out a share of decisive boards large enough to matter.
            enough = max(_FEWEST_SPLIT_BOARDS, -math.log(min(self.alpha, self.beta)) / (2 * (score1 - score0)))
            return llr, "no difference" if cells.sum() >= enough else "undecided"
        return llr, "H1" if llr >= self.upper else "H0" if llr <= self.lower else "undecided"
