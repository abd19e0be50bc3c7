"""This module implements the generalised sequential probability ratio test, as used to test chess engines.

For wins, boards are counted in cells that are evenly spaced from a score of 0 to a score of 1. Amounts such as points
are tested in normalised Elo, which measures their mean in their own standard deviations.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from rummysim.stats.intervals import Estimate, Floats, Z

Verdict = Literal["H1", "H0", "no difference", "undecided"]
_EMPTY_CELL, _FEW_CELLS = 0.001, 9
_FEWEST_SPLIT_BOARDS = 100
_UNSEEN_BOARDS = 3
# The standard deviations of a board of two games that make one normalised Elo, as in fishtest.
NORMALISED_ELO = math.sqrt(2) * math.log(10) / 800


def score_of(elo: float, opponents: int = 1) -> float:
    return float(1 / (1 + opponents * 10 ** (-elo / 400)))


def elo_of(score: float | None, opponents: int = 1) -> float | None:
    return None if score is None or not 0 < score < 1 else 400 * math.log10(opponents * score / (1 - score))


def _cells(counts: ArrayLike) -> tuple[Floats, Floats]:
    """Returns the counts and their scores. Of many empty cells only the two ends are kept, as no other can matter."""
    filled = np.where(np.equal(counts, 0), _EMPTY_CELL, counts)
    scores = np.linspace(0, 1, len(filled))
    kept = np.not_equal(counts, 0) | (scores % 1 == 0) | (len(filled) <= _FEW_CELLS)
    return filled[kept], scores[kept]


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


def _normal_likelihood(boards: int, total: float, squares: float, effect: float) -> float:
    """Returns, up to a constant, the best log-likelihood of a normal law whose mean is `effect` deviations."""
    pull = effect * total / math.sqrt(boards * squares)
    precision = (pull + math.sqrt(pull**2 + 4)) / 2
    return boards * (math.log(precision) + precision * pull / 2 - effect**2 / 2)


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

    def look(self, counts: ArrayLike, common_rate: float | None = None, players: int = 2) -> tuple[float, Verdict]:
        """Returns the log-likelihood ratio and the verdict.

        The cells hold the score of one player among `players` or, with `common_rate`, paired differences.
        """
        cells = np.asarray(counts)
        score0, score1 = (
            score_of(elo, players - 1) if common_rate is None else paired_score(elo, common_rate)
            for elo in (self.elo0, self.elo1)
        )
        llr = log_likelihood_ratio(cells, score0, score1)
        if cells[len(cells) // (players if common_rate is None else 2)] == cells.sum():
            return llr, self._when_level(int(cells.sum()), 2 * (score1 - score0))
        return llr, self._verdict(llr)

    def look_at_amounts(
        self, boards: int, total: float, squares: float, swing: float, players: int = 2
    ) -> tuple[float, Verdict]:
        """Returns the ratio and the verdict in normalised Elo, from the sum of the boards' leads and of their squares.

        Rare large losses may not have come up yet, so the ratio allows for a few more boards of `swing` against it.
        """
        null, alternative = (NORMALISED_ELO * math.sqrt(players / 2) * elo for elo in (self.elo0, self.elo1))
        more = _UNSEEN_BOARDS * swing
        cases = [(boards + _UNSEEN_BOARDS, total + side * more, squares + more * swing) for side in (-1, 1)]
        ratios = [_normal_likelihood(*case, alternative) - _normal_likelihood(*case, null) for case in cases]
        llr = sorted([*ratios, 0.0])[1]
        return llr, self._verdict(llr) if squares else self._when_level(boards, (alternative - null) ** 2)

    def _verdict(self, llr: float) -> Verdict:
        return "H1" if llr >= self.upper else "H0" if llr <= self.lower else "undecided"

    def _when_level(self, boards: int, decisive: float) -> Verdict:
        """Returns the verdict when every board is tied. It takes a share `decisive` of untied boards to matter."""
        enough = max(_FEWEST_SPLIT_BOARDS, -math.log(min(self.alpha, self.beta)) / decisive)
        return "no difference" if boards >= enough else "undecided"
