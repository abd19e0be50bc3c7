import csv
import itertools
import math
import random

import numpy as np
import oracle
import pytest
from helpers import DATA, DECK, dealt

import rummysim
from rummysim.bot import ALL_CARDS, Card, Cards, is_meld, layable, melds_in, outs
from rummysim.bot_api.view import as_view
from rummysim.engine.solver import left_by_search
from rummysim.games.presets import rules_for


def view_under(**rules):
    return as_view(dealt(["As 5d 9c", "2h 6c Kd"], **rules).hand)


def test_deadwood_matches_open_spiel():
    with (DATA / "deadwood.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 1000
    assert [rummysim.deadwood(row["cards"]) for row in rows] == [int(row["min_deadwood"]) for row in rows]


def test_deadwood_takes_a_table_and_rules():
    assert rummysim.deadwood("As 2s 3s 7h Kd", table=["4h 5h 6h"]) == 10
    assert rummysim.deadwood("Q♠, k♠, A♠ 10d", rules={"ace": "either"}) == 10
    with pytest.raises(rummysim.InputError, match="twice"):
        rummysim.deadwood("As 2s", table=["As Ad Ah"])


@pytest.mark.parametrize("seed", range(60))
def test_dense_hands_are_laid_as_well_as_by_brute_force(seed):
    chance = random.Random(seed)
    for _ in range(10):
        switches = {key: chance.random() < 0.3 for key in ("one_meld_per_turn", "layoff_needs_meld", "must_discard")}
        rules = rules_for(ace=chance.choice(["low", "either", "around"]), ace_points=chance.choice([1, 15]), **switches)
        ranks, table = (oracle.RANKS * 2)[(start := chance.choice([0, 4, 9, 10, 11])) : start + 6], []
        pool = [card for card in DECK if card[0] in ranks]
        for _ in range(chance.randrange(3)):
            table.append(chance.choice(sorted(sorted(meld) for meld in oracle.melds_in(pool, rules) if len(meld) == 3)))
            pool = [card for card in pool if card not in table[-1]]
        hand = chance.sample(pool, chance.randint(2, 11))
        fewest = min(oracle.points(left, rules) for left in oracle.possible_remainders(hand, table, rules))
        assert rummysim.deadwood(hand, table, rules) == fewest, (hand, table, rules)


@pytest.mark.parametrize("ace", ["low", "either", "around"])
def test_melds_and_outs_agree_with_the_oracle(ace):
    view, rules, chance = view_under(ace=ace), rules_for(ace=ace), random.Random(1)
    for size in range(1, 14):
        for ranks in itertools.combinations(oracle.RANKS, size):
            cards = [rank + "h" for rank in ranks]
            assert is_meld(view, Cards(" ".join(cards))) == oracle.is_meld(cards, rules)
    for _ in range(100):
        hand = chance.sample(DECK, 10)
        pairs = list(itertools.combinations(hand, 2))
        expected = {
            card for card in DECK if card not in hand and any(oracle.is_meld([*pair, card], rules) for pair in pairs)
        }
        assert set(map(str, outs(view, Cards(" ".join(hand))))) == expected


def test_exact_counts_of_melds_and_of_hands_that_are_wholly_melds():
    view = view_under()
    melds = np.array([meld._mask for meld in melds_in(view, ALL_CARDS)])
    assert len(melds) == 329
    whole = {size: melds[np.bitwise_count(melds) == size] for size in range(3, 11)}
    for size in range(6, 11):
        for part in range(3, size // 2 + 1):
            left, right = whole[part][:, None], whole[size - part]
            whole[size] = np.union1d(whole[size], (left | right)[left & right == 0])
    assert (len(whole[7]), len(whole[10])) == (4_100, 136_694)
    state = view._state
    assert not any(left_by_search(state, int(hand)) for hand in whole[10])


@pytest.mark.parametrize(("size", "share"), [(7, 13.7617), (10, 39.7907)])
def test_exact_share_of_hands_that_hold_a_meld(size, share):
    """Counts the hands without one, rank by rank, asking the engine about each three ranks in a row."""
    view = view_under()
    columns = [suits for count in range(5) for suits in itertools.combinations("cdhs", count)]

    def cards(*ranks):
        return Cards(Card(rank + suit) for rank, suits in zip("234", ranks, strict=True) for suit in suits)

    meldless = {ranks for ranks in itertools.product(columns, repeat=3) if not layable(view, cards(*ranks))}
    ways = {((), (), 0): 1}
    for _ in range(13):
        grown = {}
        for (older, last, held), count in ways.items():
            for suits in columns:
                if (older, last, suits) in meldless and held + len(suits) <= size:
                    grown[last, suits, held + len(suits)] = grown.get((last, suits, held + len(suits)), 0) + count
        ways = grown
    without = sum(count for (_, _, held), count in ways.items() if held == size)
    assert round(100 - 100 * without / math.comb(52, size), 4) == share
