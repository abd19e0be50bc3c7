"""Single deals of Indian rummy whose results were worked out from the rules."""

from collections import Counter

import pytest
from helpers import DECK, parse_move, play

import rummysim
from rummysim.engine.cards import parse_cards
from rummysim.games.presets import rules_for
from rummysim.records.referee import Referee

# Twos are wild. READY can declare any card that it draws. LOOSE has a pure sequence, a set and 43 points more.
READY = "3s 4s 5s 9c 9d 9h Jd Qd Kd 6c 7c 8c Jk"
LOOSE = "3h 4h 5h Kc Kh Ks As 3d 5d 7d 8s Tc 5c"
HEAVY = "Ac Ad Kc Qh Qs Js Jh Tc Td 8d 8h 6s 6d"
CUT_OPEN_STOCK = "2c 4d Ah 2h 7s"


def deck_with(hands, rest=CUT_OPEN_STOCK):
    top = [card for cards in zip(*map(str.split, hands), strict=True) for card in cards] + rest.split()
    return top + list((Counter(DECK * 2 + ["Jk"] * 2) - Counter(top)).elements())


def dealt(hands, rest=CUT_OPEN_STOCK, **rules):
    referee = Referee(rules_for("indian", **rules), len(hands))
    referee.deal(parse_cards(deck_with(hands, rest)), len(hands) - 1)
    return referee


@pytest.mark.parametrize(
    ("hands", "moves", "rules", "scores"),
    [
        ([LOOSE, READY], "draw stock, discard Ah, draw stock, declare 2h", {}, [78, 0]),
        ([LOOSE, READY], "draw stock, discard Ah, draw stock, declare 2h", {"lone_pure_exempt": False}, [80, 0]),
        ([LOOSE, READY], "draw stock, discard Ah, draw stock, declare 2h", {"match": "points"}, [-78, 78]),
        ([READY, HEAVY], "draw stock, declare Ah", {}, [0, 40]),
        ([READY, HEAVY], "draw stock, declare Ah", {"cap": 75}, [0, 37]),
        ([READY, HEAVY], "draw stock, declare Ah", {"deal_show": False}, [0, 80]),
        ([HEAVY, LOOSE], "drop", {}, [20, 0]),
        ([HEAVY, LOOSE, READY], "draw stock, discard Ah, drop, draw stock, discard 2h, drop", {}, [40, 20, 0]),
        ([HEAVY, LOOSE], "drop", {"match": "deals", "first_drop": 25}, [-25, 25]),
    ],
)
def test_a_deal_is_scored_by_the_rules(hands, moves, rules, scores):
    referee = dealt(hands, **rules)
    play(referee, *moves.split(", "))
    assert referee.hand_over and referee.scores == scores


@pytest.mark.parametrize(
    ("moves", "refused", "rules", "why"),
    [
        ("draw stock, discard Ah, draw stock, discard 2h", "draw discard", {}, "take_jokers"),
        ("draw discard", "discard 4d", {}, "just taken"),
        ("draw stock", "declare Ah", {}, "sequence"),
        ("draw stock", "drop", {}, "drop"),
        ("draw stock, discard Ah", "drop", {"target": 20}, "out"),
    ],
)
def test_a_refusal_names_the_rule(moves, refused, rules, why):
    referee = dealt([LOOSE, HEAVY], **rules)
    play(referee, *moves.split(", "))
    assert why in referee.game.faults[referee.play(parse_move(refused, "indian"))]


def test_the_first_open_card_may_be_taken_though_it_is_a_joker():
    play(dealt([LOOSE, HEAVY], "2c 2s"), "draw discard")


def test_a_wrong_declaration_in_a_record_costs_the_cap_and_its_card_tops_the_pile():
    moves = ["draw stock", "declare As", "draw discard", "discard Qh", "draw stock", "declare 2h"]
    hand = {"dealer": 2, "deck": deck_with([LOOSE, HEAVY, READY]), "moves": moves, "penalties": [80, 80, 0]}
    record = {"players": ["a", "b", "c"], "rules": {"game": "indian", "match": "points"}, "hands": [hand]}
    assert rummysim.verify(record)["scores"].tolist() == [[-80, -80, 160]]
    hand["penalties"][0] = 78
    with pytest.raises(rummysim.RecordError, match="penalties"):
        rummysim.verify(record)


@pytest.mark.parametrize(
    ("rules", "changes", "named"),
    [
        ({"match": "points"}, [{"moves": ["resign"]}], "Write drop"),
        ({}, [{"cut": None}], "'cut'"),
        ({}, [{"dealt": [LOOSE[3:], HEAVY, READY]}], r"is 13\. Write \?"),
        ({}, [{"moves": ["draw stock 2h", "declare As"], "winner": 0}], "declaration of seat 0 is not valid"),
        ({}, [{"dealt": [None, HEAVY, READY], "moves": ["draw stock", "declare As", "drop"]}], "seat 0 under 'left'"),
        (
            {"target": 50},
            [{"moves": ["draw stock 2h", "declare As", "drop"]}, {"dealer": 1}],
            "seat 0 is out of the game",
        ),
    ],
)
def test_a_fault_in_a_log_is_named(rules, changes, named):
    hand = {"dealer": 2, "dealt": [LOOSE, HEAVY, READY], "cut": "2c", "upcard": "4d", "moves": []}
    record = {"players": [0, 1, 2], "rules": {"game": "indian", **rules}, "hands": [hand | one for one in changes]}
    with pytest.raises(rummysim.RummysimError, match=named):
        rummysim.verify(record, partial=True)
