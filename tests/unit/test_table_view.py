"""How a position is arranged for a page, and how a score is explained."""

import random
import re

import pytest
from helpers import ENGINES, deal_closely, fair_move, random_referee

import rummysim
from rummysim.engine.cards import card_names
from rummysim.engine.table_view import cards_named, outcome_of, position_of


@pytest.mark.parametrize(
    ("hand", "options", "arranged"),
    [
        ("Qc Qd Qh Kc Kd Kh 2c 3c 4c 9s", {}, "2c3c4c QcQdQh KcKdKh 9s"),
        ("Ah Qh Kh 5c 2d", {"rules": {"ace": "either", "must_discard": True}}, "QhKhAh 2d5c"),
        ("5h Jk 7h 9c 9d", {"rules": {"jokers": 2, "joker_points": 0}}, "9c9dJk 5h7h"),
        ("4c 5c 6c 9h Jh Qh 2s Qd Ad Jk 8s 8d 8h", {"rules": "indian", "wild": "2"}, "4c5c6c 9hJkJhQh Qd2sAd 8d8h8s "),
    ],
)
def test_a_hand_is_arranged_by_its_melds(hand, options, arranged):
    found = position_of(rummysim.position(hand, "3s", **options)._state)["cards0"].split(" ")
    assert (sorted(found[:-1]), found[-1]) == (sorted(arranged.split(" ")[:-1]), arranged.split(" ")[-1])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_position_loses_no_card_and_an_outcome_adds_up(engine):
    sums = 0
    for seed in range(12):
        referee = random_referee(chance := random.Random(seed), engine, seed, max_turns=70)
        deal_closely(referee, chance)
        while not referee.hand_over:
            referee.play(fair_move(chance, referee.hand, 0.9))
        now, position = referee.hand.now, position_of(referee.hand)
        for seat in range(referee.players):
            assert sorted(cards_named(position[f"cards{seat}"])) == sorted(
                card_names(now.hands[seat], now.more.hands[seat])
            )
        told = outcome_of(referee.hand, "abcdef").partition(" is out of")[0]
        if paid := re.findall(r"\w pays (\d+)", told):
            assert list(map(int, paid)) == [points for points in now.penalties if points]
        elif found := re.search(
            r"(\d+) points?: (.*?)(?:, .*less the winner's (\d+))?(?:, and that times (\d+).*)?\.", told
        ):
            terms = [int(term.replace(" ", "")) - int(found[3] or 0) for term in re.findall(r"(?:- )?\d+", found[2])]
            assert int(found[1]) == now.points == sum(terms) * int(found[4] or 1), told
        sums += bool(paid or found)
    assert sums >= 3
