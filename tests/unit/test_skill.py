"""The statistics of `balance`, of the tests of deals, and of imported players' ratings."""

import numpy as np
import pytest
import scipy

from benchmarks import calibration, player_ratings
from rummysim.stats import bias
from rummysim.stats.intervals import Estimate
from rummysim.stats.player_ratings import rate_players
from rummysim.stats.ratings import rate
from rummysim.stats.sequential import Test as SequentialTest
from rummysim.stats.skill import games_to_tell, shared_variance


@pytest.mark.parametrize(("wins", "games"), [(0.97, 1), (0.874, 3), (0.75, 9), (0.6, 67), (0.52, 1691)])
def test_after_the_games_to_tell_the_better_player_leads_19_times_in_20(wins, games):
    counts = np.arange(1, 2000)
    assert counts[scipy.stats.binom.sf(counts // 2, counts, wins) >= 0.95][0] == games
    found = games_to_tell(Estimate(2 * wins - 1, -0.1, 1), np.array([1.0, 1, -1]), 1)
    assert found.value == pytest.approx(games, rel=0.02) and (found.low, found.high) == (1, None)


@pytest.mark.parametrize("share", [0, 0.3, 0.95])
@pytest.mark.parametrize(("games", "seats"), [(5, 2), (40, 6), (400, 2)])
def test_the_share_of_the_deal_is_covered(share, games, seats):
    chance, held = np.random.default_rng(1), 0
    for _ in range(400):
        first, other = chance.integers(seats, size=(2, games))
        second = np.where(chance.random(games) < share, first, other)
        held += not shared_variance(*(np.eye(seats)[[first, second]] - 1 / seats)).differs_from(share)
    assert held / 400 >= 0.94


def test_equals_are_given_no_spread():
    chance, tables = np.random.default_rng(1), np.array([[0, 1], [1, 2], [2, 3], [3, 1], [4, 3]])
    wins = chance.binomial(20, 0.5, (200, 5, 1, 32))
    spreads = [rate(tables, np.concatenate([won, 20 - won], axis=1) * 1.0, 5, 320, 1).spread for won in wins]
    assert np.mean([spread.low == 0 for spread in spreads]) >= 0.95 and min(spread.value for spread in spreads) > 0


@pytest.mark.parametrize("events", [5, 50, 5000])
@pytest.mark.parametrize("chance", [0.02, 0.2, 0.5])
def test_luck_is_no_more_often_significant_than_its_level_even_far_out(events, chance):
    luck, variance = np.arange(events + 1) - events * chance, np.full(events + 1, events * chance * (1 - chance))
    p_values, exact = (
        bias.luck_p_values(luck, luck, variance, 1),
        scipy.stats.binom.pmf(range(events + 1), events, chance),
    )
    for level in (0.05, 1e-3, 1e-7):
        assert exact[p_values <= level].sum() <= level
    rigged = chance + bias.findable_luck(luck, luck, variance, 1, np.array(0.01))[0] / events
    assert (
        events < 5000 or 0.77 < scipy.stats.binom.pmf(range(events + 1), events, rigged)[p_values <= 0.01].sum() < 0.85
    )


@pytest.mark.parametrize(
    "name", ["two players, 10 games", "a house meets 200 players once or twice", "the same, with 20 games each"]
)
def test_players_ratings_are_covered(name):
    assert player_ratings.coverage(player_ratings.CLUBS[name], 150 if "two" in name else 12)[0] >= 0.94


def test_a_large_field_gets_nearly_the_exact_intervals(monkeypatch):
    chance = np.random.default_rng(1)
    seated = np.array([chance.choice(60, 3, replace=False) for _ in range(900)])
    games = seated, np.eye(3)[chance.integers(3, size=900)], np.zeros(61)
    exact = rate_players(*games)
    monkeypatch.setattr("rummysim.stats.player_ratings._MOST_INVERTED", 10)
    assert np.allclose(rate_players(*games), exact, atol=8, equal_nan=True) and np.isnan(exact[0][60])


@pytest.mark.parametrize("opponents", [(), (0.1, 0.5)])
def test_the_sequential_test_keeps_its_errors_at_a_table_of_four(opponents):
    for elo, wrong in ((0, "H1"), (60, "H0")):
        assert calibration.table_verdicts(elo, SequentialTest(0, 60), 4, opponents, 100)[wrong] <= 0.08
