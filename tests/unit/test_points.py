"""The statistics of points keep their promises. `python -m benchmarks.points` has the long versions."""

import numpy as np
import pytest

from benchmarks import points
from rummysim.games.presets import rules_for
from rummysim.runs.tallies.points import counted_scores, margins
from rummysim.stats import sequential
from rummysim.stats.margin_ratings import rate_margins
from rummysim.stats.means import Sample


@pytest.mark.parametrize("case", points.MADE_UP)
def test_intervals_of_points_cover_the_truth(case):
    for pool in points.MADE_UP[case](np.random.default_rng(0)):
        assert all(min(points.coverage(pool, boards, 600)) >= 0.94 for boards in (2, 20, 300))


def test_intervals_of_many_boards_are_not_too_wide():
    assert points.coverage(points.even(np.random.default_rng(0)), 1000, 1500)[0] < 0.97


def test_ratings_in_points_cover_the_truth():
    assert min(points.rating_coverage(2, 1.5, 200, 100)) >= 0.94


def test_a_p_value_agrees_with_the_interval():
    mean = Sample(np.array([-20.0] * 30 + [400, 900]), np.ones(32), 32, 160).mean()
    assert [mean.p_value(end) for end in mean.bounds()] == pytest.approx([0.05, 0.05])


def test_ratings_give_back_true_leads_and_none_between_entrants_that_no_table_links():
    tables, true = np.array([[0, 1, 2], [1, 2, 3], [4, 5, 6]]), np.array([0, 3, -5, 8, 1, 2, 3.0])
    totals = np.repeat((1.5 * true[tables] - true[tables].sum(axis=1, keepdims=True) / 2)[:, :, None], 9, axis=2)
    found = rate_margins(tables, totals, np.ones((3, 9)), np.full(7, 9), 10, 0)
    assert found.values[:4] == pytest.approx(true[:4]) and found.estimates[3].low is not None
    assert (found.estimates[5].low, found.estimates[5].high) == (None, None)


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (20, "H0")])
def test_the_sequential_test_on_points_keeps_its_error_rates(elo, wrong):
    verdicts, _, covered = points.verdicts("rare large losses", elo, sequential.Test(0, 20), 300)
    assert verdicts[wrong] <= 15 and covered >= 0.94


@pytest.mark.parametrize(("changes", "sign"), [({}, 1), ({"scoring": "penalty"}, -1)])
def test_a_forfeit_never_gains_points(changes, sign):
    rules = [rules_for(target=10, **changes)]
    scores = sign * np.array([[50, 0, 4], [50, 0, 4], [0, 90, 0], [0, 90, 0]], np.int32)
    players = np.full(4, 3)
    counted = counted_scores(scores, np.array([0, 1, 1, 7]), players, rules, np.zeros(4, int))
    assert (margins(counted, players)[:, 0] / 2).tolist() == [48, -20, -45, 0]
