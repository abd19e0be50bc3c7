import numpy as np
import pytest
from scipy import stats

import rummysim
from rummysim.engine import game_loop, random_streams


def deck(seed, board, hand=0, size=52):
    shuffled = game_loop.Deck()
    game_loop.shuffle_deck(shuffled, size, random_streams.board_key(seed, board), hand)
    return bytes(shuffled.cards[:size])


def test_every_card_is_as_likely_in_every_place_and_after_every_other():
    decks = np.unique([list(deck(7, board, hand)) for board in range(4000) for hand in range(5)], return_inverse=True)[
        1
    ]
    decks = decks.reshape(-1, 52)
    places = np.bincount((decks * 52 + np.arange(52)).ravel())
    pairs = np.bincount((decks[:, :-1] * 52 + decks[:, 1:]).ravel(), minlength=52 * 52)[~np.eye(52, dtype=bool).ravel()]
    assert stats.chisquare(places, ddof=102).pvalue > 0.001
    assert stats.chisquare(pairs, ddof=102).pvalue > 0.001


def test_with_two_decks_and_jokers_each_place_has_each_card_by_its_copies():
    decks = np.array([list(deck(7, board, size=107)) for board in range(4000)])
    counts = np.array([(decks == card).sum(axis=0) for card in np.unique(decks)])
    assert sorted(counts.sum(axis=1)) == [2 * 4000] * 52 + [3 * 4000] and stats.chi2_contingency(counts).pvalue > 0.001


def test_neighbouring_seeds_boards_and_hands_share_no_deck():
    assert len({deck(seed, board, hand) for seed in range(20) for board in range(20) for hand in range(5)}) == 2000


@pytest.mark.parametrize("players", range(2, 7))
def test_the_first_dealer_is_uniform(players):
    dealers = [game_loop.first_dealer(random_streams.board_key(1, board), players) for board in range(3000)]
    assert stats.chisquare(np.bincount(dealers, minlength=players)).pvalue > 0.001


def test_a_seed_gives_the_same_rows_on_any_number_of_workers_and_keeps_custom_rules(write, monkeypatch):
    monkeypatch.setattr("rummysim.runs.workers.local_executor._WORTH_A_POOL_SECONDS", -1)
    own = write("own.py", "def discard(view): return pick(view, view.allowed)")  # A user's file always goes to workers.
    rules = {"target": 30, "max_hands": 2}
    one, two, three = (
        rummysim.simulate([own, "random", "greedy"], 6000, seed=9, workers=n, rules=rules) for n in (1, 2, 3)
    )
    assert one.games.equals(two.games) and one.games.equals(three.games)
    assert one.summary.equals(three.summary)
    assert len(three.contents.batches) >= 3
    assert three.games["hands"].max() == 2
    assert three.games["turns"].nunique() > 50
    assert not one.games.equals(rummysim.simulate([own, "random", "greedy"], 6000, seed=10, rules=rules).games)
