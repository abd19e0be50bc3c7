import json
import random
from collections import Counter

import gin_oracle
import oracle
import pytest
from helpers import (
    DATA,
    deal_closely,
    dealt,
    fair_move,
    names,
    parse_move,
    play,
    play_on_both,
    random_referee,
    random_rules,
)

import rummysim
from rummysim.bot import BEST
from rummysim.bot_api.endings import ending_of
from rummysim.engine import seam
from rummysim.engine.cards import card_names
from rummysim.engine.copies import packed_hand, unpacked_hand
from rummysim.engine.moves import move_text
from rummysim.engine.state import Hand
from rummysim.games.gin.state import gin_of
from rummysim.games.presets import rules_for, rules_from

RECORDS = DATA / "gin_records.jsonl"
KNOCKER, DEFENDER = "3s 4s 5s 9c 9d 9h 2d", "6s 7s 9s Jc Jd Jh 8d"


def test_every_record_of_two_other_engines_verifies_with_its_scores():
    records = list(map(json.loads, RECORDS.read_text().splitlines()))
    bare = [{**r, "scores": r["scores"][::-1]} for r in records if r["scores"][0] != r["scores"][1]]
    assert rummysim.verify(RECORDS)["scores"].tolist() == [record["scores"] for record in records]
    assert len(records) == 220 and rummysim.verify(bare, keep_going=True)["error"].notna().all()


def test_the_play_of_the_property_tests_reaches_every_ending():
    seen = Counter()
    for seed in range(400):
        chance = random.Random(seed)
        referee, eagerness = random_referee(chance, "gin", seed), chance.choice([0.02, 0.3, 0.9])
        deal_closely(referee, chance)
        while not referee.hand_over:
            seen["knock at the wall"] += gin_of(referee.hand).must_knock and not gin_of(referee.hand).stock_closed
            referee.play(fair_move(chance, referee.hand, eagerness))
        end = ending_of(referee.hand)
        seen.update(name for name in ("gin", "undercut", "stalemate") if end[name])
        seen["big gin"] += gin_of(referee.hand).big_gin
        seen["tie"] += end["knocker"] is not None and end["knocker_deadwood"] == end["defender_deadwood"]
    assert len(seen) == 6 and min(seen.values()) >= 3, seen


def fewest_after_showing(naive):
    held, open_melds = naive.hands[naive.seat], naive.table if naive.hands[naive.knocker] else []
    rules = rules_for(ace=naive.rules.ace, ace_points=naive.rules.ace_points)
    return min(oracle.points(left, rules) for left in oracle.possible_remainders(held, open_melds, rules))


@pytest.mark.parametrize("seed", range(0, 300, 20))
def test_the_best_showing_is_legal_and_leaves_the_least(seed):
    for chance in map(random.Random, range(seed, seed + 20)):
        referee = random_referee(chance, "gin", chance.randrange(10**6), max_turns=200)
        deal_closely(referee, chance)
        naive = gin_oracle.Hand(referee.rules, 2, referee.hand.dealer, names(referee.deck))
        while not naive.over:
            if naive.knocker is None:
                play_on_both(referee, naive, fair_move(chance, referee.hand, 0.3))
                continue
            seat, trial, least = (
                naive.seat,
                unpacked_hand(packed_hand(referee.hand), Hand()),
                fewest_after_showing(naive),
            )
            assert seam.lay(trial, BEST._code) == 0
            for move in trial.history[referee.hand.now.move_count : trial.now.move_count]:
                assert oracle.canonical(move_text(move)) in naive.legal()
                play_on_both(referee, naive, move)
            assert oracle.points(naive.hands[seat], naive.rules) == least
            assert packed_hand(trial) == packed_hand(referee.hand)


@pytest.mark.parametrize(
    ("ace", "knocker", "defender", "left"),
    [
        ("either", "9c 9d 9h 3d 4d 5d 2c", "As 2s 3s Js Qs Ks 8d", "8d"),
        ("around", "9c 9d 9h 3d 4d 5d 2c", "Js Qs Ks As 2s 8h 8d", "8d 8h"),
        ("around", "9c 9d 9h 3s 4s 5s 2c", "Qs Ks As 2s 6s 8h 8d", "8d 8h"),
        ("either", "9c 9d 9h 9s Ts Js 2c", "Qs Ks As 2s 8s 8h 8d", "2s"),
    ],
)
def test_the_best_showing_puts_aces_in_their_runs(ace, knocker, defender, left):
    referee = dealt([knocker, defender], "Kh Kd", game="gin", ace=ace, knock_limit=10)
    play(referee, "pass", "pass", "draw stock", "knock Kd")
    assert seam.lay(referee.hand, BEST._code) == seam.lay(referee.hand, BEST._code) == 0 and referee.hand_over
    assert " ".join(card_names(referee.hand.now.hands[1])) == left


KNOCK = ["pass", "pass", "draw stock", "knock Kd"]
SHOWN = [*KNOCK, "meld 3s 4s 5s", "meld 9c 9d 9h", "pass"]


@pytest.mark.parametrize(
    ("moves", "scores"),
    [
        (["pass"], [58, 0]),
        (["meld Jc Jd Jh", "layoff 6s 0", "layoff 7s 0", "layoff 9s 1", "pass"], [6, 0]),
        (["layoff 9s 1", "meld Jc Jd Jh", "layoff 6s 0", "pass"], [13, 0]),
    ],
)
def test_the_knocker_scores_the_difference(moves, scores):
    referee = dealt([KNOCKER, DEFENDER], "Kh Kd", game="gin")
    play(referee, *SHOWN, *moves)
    assert referee.hand_over and referee.scores == scores


@pytest.mark.parametrize(
    ("moves", "refused", "why"),
    [
        ([], "draw stock", "still on offer"),
        (KNOCK[:2], "draw discard", "after two passes"),
        (KNOCK[:3], "meld 3s 4s 5s", "nothing is laid"),
        (KNOCK[:3], "knock 3s", "more deadwood than the knock limit"),
        (KNOCK[:3], "knock", "big_gin_bonus"),
        (["draw discard"], "knock Kh", "just taken"),
        (KNOCK, "pass", "must first meld"),
        (SHOWN[:5], "layoff 2d 0", "only the defender"),
        (SHOWN, "draw stock", "only meld, lay off and pass"),
        (SHOWN, "layoff 7s 0", "set or a run"),
    ],
)
def test_a_refusal_names_the_rule(moves, refused, why):
    referee = dealt([KNOCKER, DEFENDER], "Kh Kd", game="gin")
    play(referee, *moves)
    assert why in referee.game.faults[referee.play(parse_move(refused, "gin"))]


@pytest.mark.parametrize("seed", range(8))
def test_greedy_plays_as_it_is_defined(cli, seed):
    rules = random_rules(random.Random(seed), "gin") if seed else rules_for("gin", max_hands=6)
    rummysim.simulate(["greedy", "greedy"], 8, rules=rules.changed({"max_turns": 50}), seed=seed, out="run")
    for record in cli("replay run --game 0:8 --json").lines[::2]:
        rules = rules_from(record["rules"])
        for played in record["hands"]:
            hand = gin_oracle.Hand(rules, 2, played["dealer"], played["deck"])
            for text in played["moves"]:
                move, held, legal = oracle.parse(text), frozenset(hand.hands[hand.seat]), oracle.parsed_legal(hand)
                if ("draw", "discard") in legal:
                    melds = oracle.melds_in(held | {hand.pile[-1]}, rules)
                    assert (move[1] == "discard") == (hand.stage == "wall" or any(hand.pile[-1] in m for m in melds))
                elif move[0] in ("discard", "knock") and move[1]:
                    usable = frozenset().union(*oracle.melds_in(held, rules))

                    def merit(cards, held=held, usable=usable, rules=rules):
                        ((rank, suit),) = cards
                        worth = -oracle.points(cards, rules), suit, oracle.RANKS.index(rank)
                        return gin_oracle.deadwood(held - cards, rules), cards <= usable, *worth

                    assert ("knock", frozenset()) not in legal and move[1] == min((m[1] for m in legal), key=merit)
                    assert (move[0] == "knock") == any(kind == "knock" for kind, _ in legal)
                hand.play(text)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rules --rules gin --rule must_discard=false", "must_discard is a rule of Basic Rummy"),
        ("rules --rule knock_limit=5", "knock_limit is a rule of gin rummy"),
        ("rules --rules block --rule game=gin", "max_restocks is a rule of Basic Rummy"),
        ("rules --rules oklahoma --rule hand_size=11", "7 to 10"),
        ("simulate greedy greedy greedy --rules gin", "Gin rummy is for 2 players, not 3"),
        ("sweep greedy random --vary game=basic,gin", "A sweep is of one game"),
        ("sweep greedy random --rules gin --vary restock=shuffle", "restock is a rule of Basic Rummy"),
        ("simulate hoarder greedy --rules gin", "hoarder plays Basic Rummy, and not gin rummy"),
    ],
)
def test_what_belongs_to_the_other_game_is_refused(cli, command, message):
    assert message in cli(command, status=2).err


def test_a_record_without_its_game_is_told_so():
    record = json.loads(RECORDS.read_text().splitlines()[0]) | {"rules": {}}
    with pytest.raises(rummysim.RecordError, match=r"'pass'.* is a move of gin rummy"):
        rummysim.verify(record)
    assert rummysim.verify(record, rules="gin")["scores"].tolist() == [record["scores"]]
    assert rummysim.import_records([record], rules="gin").summary["games"].tolist() == [1, 1]
