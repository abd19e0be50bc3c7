import itertools
import json
from collections import Counter

import numpy as np
import pytest
from helpers import DATA

import rummysim
from benchmarks import calibration, intervals, ratings
from rummysim.report.number_format import PERCENT
from rummysim.stats import graphs, sequential
from rummysim.stats.designs import balanced_tables
from rummysim.stats.intervals import Estimate, Rate, holm, paired_difference
from rummysim.stats.pairs import compare_pairs
from rummysim.stats.ratings import rate


@pytest.mark.parametrize("case", json.loads((DATA / "sprt.json").read_text())["cases"])
def test_the_sequential_test_matches_fishtest(case):
    llr, _ = sequential.Test(case["elo0"], case["elo1"]).look(case["counts"])
    elo = list(map(sequential.elo_of, vars(sequential.mean_score(case["counts"])).values()))
    assert [llr, *elo] == pytest.approx([case["llr"], case["elo"], *case["elo_ci95"]], abs=1e-6)


@pytest.mark.parametrize(
    ("truth", "boards", "players"), list(itertools.product((0.03, 0.5, 0.97), (3, 20, 500), (2, 4)))
)
def test_win_rate_intervals_cover_the_truth(truth, boards, players):
    trials = 400 if boards * players == 2000 else 3000
    slack = 2 * (0.05 * 0.95 / trials) ** 0.5
    coverage = calibration.rate_coverage(truth, boards, players, 0.8, trials)
    assert 0.94 - slack <= coverage <= (0.965 + slack if boards >= 500 else 1)


@pytest.mark.parametrize("share", [0, 0.5, 1])
@pytest.mark.parametrize("boards", [1, 2, 10**9])
def test_an_interval_has_width_and_stays_inside_0_and_1(share, boards):
    estimate = Rate.of_boards(boards, 2, share * boards, share**2 * boards).estimate()
    assert 0 <= estimate.low <= share <= estimate.high <= 1 and estimate.low < estimate.high


def test_paired_intervals_cover_the_truth_and_cancel_shared_luck():
    chance, games = np.random.default_rng(1), np.full(30, 100.0)
    shared = chance.normal(50, 10, (2000, 30))
    found = [paired_difference((rng + chance.normal(2, 2, 30), games), (rng, games)) for rng in shared]
    assert 0.94 < np.mean([not estimate.differs_from(0.02) for estimate in found]) < 0.97
    assert max(estimate.high - estimate.low for estimate in found) < 0.03


@pytest.mark.parametrize(
    ("field", "players", "boards"), [("close", 2, 3), ("lopsided", 4, 5), ("unbeaten and winless", 2, 100)]
)
def test_planted_ratings_are_covered(field, players, boards):
    planted = ratings.planted_field(ratings.PLANTED[field], players, 4000)
    for anchor in (0, None):
        covered, ranked = ratings.coverage(planted, boards, 150, anchor)
        assert covered.mean() > 0.94 and ranked.mean() > 0.95


def test_a_winless_entrant_leaves_the_others_intervals_true_and_no_wider():
    field = ratings.real_field(["greedy", "heuristic", "random"], 2, 2000)
    assert ratings.coverage(field, 100, 300)[0].min() > 0.94
    three, two = (
        rummysim.tournament(entrants, 200, seed=1).summary.loc["heuristic", ["elo_low", "elo", "elo_high"]].tolist()
        for entrants in (["heuristic", "greedy", "random"], ["heuristic", "greedy"])
    )
    assert three[0] + 100 < three[1] < three[2] - 100 and three == pytest.approx(two, abs=10)


def test_a_few_wins_between_weak_entrants_are_no_clear_result():
    wins = np.zeros((1, 4, 64))
    wins[0, :2], wins[0, 2, :4] = 180, 1
    assert not compare_pairs(np.arange(4)[None], wins, np.full((4, 4), 1000), np.zeros(4)).beats[2, 3]


def test_an_unbeaten_entrant_gets_a_finite_rating_and_an_open_end():
    wins = np.array([[[1.0] * 9, [1] * 9], [[0] * 9, [2] * 9], [[0] * 9, [2] * 9]])
    best = rate(np.array([[0, 1], [0, 2], [1, 2]]), wins, 3, 9, 0).estimates[2]
    assert 0 < best.low < best.value < 3000 and best.high is None


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (30, "H0")])
def test_the_sequential_test_errs_about_as_often_as_it_says(elo, wrong):
    verdicts, _ = calibration.sequential_verdicts(elo, sequential.Test(0, 30), 0.6, 300)
    assert 0.005 < verdicts[wrong] / 300 < 0.08


def test_lopsided_and_wholly_split_matches_stop():
    test = sequential.Test(0, 5)
    assert [test.look(cells)[1] for cells in ([0, 0, 0, 0, 300], [300, 0, 0, 0, 0], [0, 0, 300, 0, 0])] == [
        "H1",
        "H0",
        "no difference",
    ]


def test_a_planted_cycle_is_found_and_none_is_invented():
    assert calibration.cycle_rate(0.1, 6, 500, 30) == 1
    assert calibration.cycle_rate(0, 6, 500, 200) == 0


def test_the_nash_mixture_of_a_lopsided_ring():
    rates = np.array([[0.5, 0.6, 0.3], [0.4, 0.5, 0.8], [0.7, 0.2, 0.5]])
    assert graphs.nash_mixture(rates) == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_sampled_tables_balance_entrants_and_pairs():
    tables = balanced_tables(30, 4, 1500, 1)
    entrants = Counter(entrant for table in tables for entrant in table).values()
    pairs = Counter(pair for table in tables for pair in itertools.combinations(table, 2)).values()
    assert max(entrants) - min(entrants) <= 2 and len(pairs) == 435 and max(pairs) - min(pairs) <= 4


def test_only_the_digits_that_an_interval_supports_are_printed():
    assert PERCENT.both(Estimate(0.7263, 0.6981, 0.7532)) == "73% (69% to 76%)"
    assert PERCENT.both(Estimate(0.97174, 0.97141, 0.97207)) == "97.17% (97.14% to 97.21%)"


@pytest.fixture(scope="module")
def real_boards():
    lineups = (["heuristic", "greedy"], ["heuristic:outs=2.5", "greedy"], ["hoarder", "miser"])
    return [intervals.figures_by_board(lineup, {}, 3000) for lineup in lineups]


@pytest.mark.parametrize("name", ["hands a game", "turns a hand", "stalemates", "win rate"])
def test_the_figures_of_real_games_and_their_changes_are_covered(real_boards, name):
    first, *others = (field[name] for field in real_boards)
    for boards in (2, 5, 20, 100):
        assert intervals.figure_coverage(name, others[1], boards, 300) >= 0.93
        assert min(intervals.change_coverage(name, other, first, boards, 200) for other in others) >= 0.93


def test_the_gain_of_a_test_that_has_stopped_is_covered():
    assert intervals.stopped_coverage(20, sequential.Test(0, 40), 0.6, 300) >= 0.94


@pytest.mark.parametrize("quits", [0, 0.5, 1])
def test_a_quitters_win_rate_is_covered(quits):
    assert min(intervals.quitter_coverage(0.5, quits, games, 4000) for games in (3, 40, 1000)) >= 0.94
