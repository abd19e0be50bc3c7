import json
import random
from collections import Counter

import indian_oracle as oracle
import pytest
from helpers import DATA, DECK

import rummysim
from rummysim.bot import (
    Card,
    Cards,
    arrange,
    best_discard,
    can_go_out,
    deadwood,
    distance,
    has_pure,
    improving,
    is_meld,
    loose,
    points,
    pure_outs,
)

LABELLED = [json.loads(line) for line in (DATA / "indian_hands.jsonl").read_text().splitlines()]


def view_with(wild, **rules):
    return rummysim.position("2c", "3c", wild=wild, rules={"preset": "indian", "jokers": 4, **rules})


def names(cards):
    return list(map(str, cards))


def hard_hand(chance, size):
    """Cards of few ranks or few suits, which fit together in many ways."""
    first, width, suits = (
        chance.randrange(13),
        chance.choice([4, 6, 9, 13]),
        chance.sample("cdhs", chance.randint(2, 4)),
    )
    pool = [card for card in DECK if (DECK.index(card) - first) % 13 < width and card[1] in suits]
    return chance.sample(2 * pool + ["Jk"] * chance.choice([0, 2, 4]), size), chance.choice("A23456789TJQK")


def test_the_labelled_hands():
    for hand in LABELLED:
        view = rummysim.position(hand["cards"], wild=hand["wild"], rules="indian")
        assert (deadwood(view, view.hand), can_go_out(view, view.hand)) == (hand["points"], hand["valid"]), hand
    assert len(LABELLED) == 312


@pytest.mark.parametrize("exempt", [True, False])
def test_the_least_points_and_their_groups_are_those_of_a_brute_force(exempt):
    chance = random.Random(exempt)
    for _ in range(60):
        held, wild = hard_hand(chance, 13)
        view, cards = view_with(wild, lone_pure_exempt=exempt), Cards(held)
        left, groups = loose(view, cards), arrange(view, cards)
        assert points(view, left) == oracle.least_points(held, wild, exempt), (held, wild)
        assert can_go_out(view, cards) == oracle.is_valid(held, wild) == (distance(view, cards) == 0)
        kinds = [oracle.kind_of_group(names(group), wild) for group in groups]
        assert all(kinds) and kinds[:1] == ["pure"] * bool(groups) and all(is_meld(view, group) for group in groups)
        assert len(groups) < 2 or len(kinds) - kinds.count("set") >= 2
        ungrouped = Counter(held) - Counter(name for group in groups for name in names(group))
        assert sum(map(len, groups)) + ungrouped.total() == 13
        assert Cards(ungrouped.elements()) - view.jokers == left


def test_the_best_discard_leaves_the_least_points():
    chance = random.Random(1)
    for _ in range(300):
        held, wild = hard_hand(chance, 14)
        view, cards = view_with(wild), Cards(held)
        allowed = Cards(chance.sample(held, chance.choice([1, 3, 14])))
        left = {card: points(view, loose(view, cards - card)) for card in allowed}
        assert left[best_discard(view, cards, allowed)] == min(left.values()), (held, wild, allowed)
        assert can_go_out(view, cards) == any(can_go_out(view, cards - card) for card in cards)


def test_the_distance_is_the_number_of_steps_to_a_declaration():
    """It is 0 just for valid hands, no card lowers it by two, and some card lowers it."""
    chance = random.Random(2)
    for _ in range(120):
        held, wild = hard_hand(chance, 13)
        view, cards = view_with(wild), Cards(held)
        now = distance(view, cards)
        after = {card: distance(view, Cards([*held, str(card)])) for card in view.deck - cards}
        assert set(after.values()) <= {now, now - 1} and (now == 0) == can_go_out(view, cards)
        assert {card for card in after if after[card] < now} == set(improving(view, cards) - cards), (held, wild)
        more = Cards([*held, str(best := min(after, key=after.get))])
        assert min(distance(view, more - card) for card in more) == after[best]
        assert after[best] == now - 1 or not now or improving(view, cards)  # Both copies of it may be in the hand.


def test_groups():
    chance = random.Random(3)
    for _ in range(1500):
        held, wild = hard_hand(chance, chance.choice([2, 3, 3, 4, 5]))
        view, kind = view_with(wild), oracle.kind_of_group(held, wild)
        assert is_meld(view, Cards(held)) == bool(kind), (held, wild)
        assert len(held) != 3 or has_pure(view, Cards(held)) == (kind == "pure")
        assert len(held) != 3 or kind != "pure" or Card(held[0]) in pure_outs(view, Cards(held[1:]))
