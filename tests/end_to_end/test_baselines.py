import hashlib
import json

import oracle
import pytest
from helpers import DATA

import rummysim
from rummysim.games.presets import rules_from
from rummysim.runs.plans.plan import Plan

GOLDEN = json.loads((DATA / "golden.json").read_text())


def hash_of_games(cli, command):
    cli(command, "--games 24 --seed 1 --out run")
    hands = [record["hands"] for record in cli("replay run --game 0:24 --json").lines]
    return hashlib.sha256(json.dumps(hands, sort_keys=True).encode()).hexdigest()


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["command"])
def test_the_baselines_never_change(cli, case):
    assert hash_of_games(cli, case["command"]) == case["sha256"]


@pytest.mark.parametrize("case", [c for c in GOLDEN if "with_copies_together" in c], ids=lambda case: case["command"])
def test_a_plan_that_does_not_set_copies_apart_plays_the_games_of_earlier_releases(cli, monkeypatch, case):
    monkeypatch.setattr("rummysim.studies.simulate.study.Plan", lambda *fields, copies_apart: Plan(*fields))
    assert hash_of_games(cli, case["command"]) == case["with_copies_together"]


@pytest.mark.parametrize(
    ("players", "expected"), [(2, (33.1, 30.7, 0.038)), (3, (15.1, 50.0, 0.097)), (4, (9.9, 74.9, 0.217))]
)
def test_greedy_agrees_with_an_independent_program_in_c(players, expected):
    result = rummysim.simulate(["greedy"] * players, 20_000, seed=1, workers=1).to_dict()
    figures = (
        result["hands"] / result["games"],
        result["turns"] / result["hands"],
        result["stalemates"] / result["hands"],
    )
    assert figures == pytest.approx(expected, rel=0.025)


@pytest.mark.parametrize(
    "rule", ["target=100", "ace=around", "must_discard=true", "one_meld_per_turn=true", "layoff_needs_meld=true"]
)
def test_greedy_plays_as_it_is_defined(cli, rule):
    cli("simulate greedy greedy --games 6 --seed 2 --out run --rule max_hands=3 --rule", rule)
    for record in cli("replay run --game 0:6 --json").lines[::2]:
        rules = rules_from(record["rules"])
        for played in record["hands"]:
            hand, restocks = oracle.Hand(rules, 2, played["dealer"], played["deck"]), played["restocks"]

            def fewest(cards, hand=hand, rules=rules):
                remainders = oracle.possible_remainders(cards, hand.table, rules, hand.seat in hand.opened)
                return min(oracle.points(left, rules) for left in remainders)

            for text in played["moves"]:
                move, held = oracle.parse(text), set(hand.hands[hand.seat])
                if move[0] == "draw":
                    assert (move[1] == "discard") == (fewest(held | {hand.pile[-1]}) <= fewest(held))
                hand.play(text, restocks[min(hand.restocks, len(restocks) - 1)] if restocks else None)
                if move[0] == "draw":
                    least, allowed = fewest(hand.hands[hand.seat]), []
                elif move[0] == "discard":
                    assert oracle.points(held, rules) == least
                    allowed = [card for card in held if card != hand.taken] or held
                    assert {max(allowed, key=lambda card: (oracle.RANKS.index(card[0]), card[1]))} == move[1]
