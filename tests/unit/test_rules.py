import json
import random

import oracle
import pytest
from helpers import DATA, deal_closely, dealt, fair_move, names, play, play_on_both, random_referee

import rummysim
from rummysim.bot import JOKER, NOTHING, Cards, best_of, can_go_out, deadwood, layable, pick
from rummysim.bot_api.view import as_view
from rummysim.engine import seam
from rummysim.engine.cards import card_names
from rummysim.engine.copies import packed_hand, unpacked_hand
from rummysim.engine.moves import BEST, GO_OUT, answer_of
from rummysim.engine.state import LAYING, Hand
from rummysim.records.verify import checked

CASES = [json.loads(line) for line in (DATA / "rule_cases.jsonl").read_text().splitlines()]


def assert_best_lay_is_best(referee, naive):
    rules, seat, remainders, view = naive.rules, naive.seat, naive.remainders(), as_view(referee.hand)
    least, kept = min(oracle.points(cards, rules) for cards in remainders), pick(view, view.hand)
    assert deadwood(view, view.hand) == least and can_go_out(view, view.hand) == (min(map(len, remainders)) <= 1)
    assert all(view.hand - Cards(left) <= layable(view, view.hand) for left in remainders)
    for choice in (BEST, GO_OUT, NOTHING, best_of(view.hand - kept)):
        trial = unpacked_hand(packed_hand(referee.hand), Hand())
        assert seam.lay(trial, answer_of(trial, choice._code)) == 0
        left = tuple(sorted(card_names(trial.now.hands[seat], trial.now.more.hands[seat])))
        assert left in remainders
        if choice == BEST:
            assert oracle.points(left, rules) == least
        elif choice == GO_OUT:
            assert len(left) <= 1 if min(map(len, remainders)) <= 1 else naive.owed or left == naive.hands[seat]
        elif choice == NOTHING:
            assert naive.owed or left == naive.hands[seat]
        elif not naive.owed and kept != JOKER:
            assert oracle.points(left, rules) == min(
                oracle.points(one, rules) for one in remainders if str(kept) in one
            )


@pytest.mark.parametrize("game", ["basic", "basic_wide"])
@pytest.mark.parametrize("seed", range(40))
def test_the_best_lay_down_is_the_oracles_best(game, seed):
    chance = random.Random(seed)
    referee, eagerness = random_referee(chance, game, seed, max_turns=40), chance.choice([0.1, 0.9])
    referee.deal() if game == "basic" or referee.hand.rules.hand_size > 7 else deal_closely(referee, chance)
    naive = oracle.Hand(referee.rules, referee.players, referee.hand.dealer, names(referee.deck))
    while not naive.over:
        if seam.can_lay(referee.hand):
            assert_best_lay_is_best(referee, naive)
        elif referee.hand.phase == LAYING:
            assert naive.remainders() == {naive.hands[naive.seat]}
        play_on_both(referee, naive, fair_move(chance, referee.hand, eagerness))


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_rule_cases(case):
    if case["legal"]:
        assert checked(case["record"], "line 1").result()["scores"] == case["scores"]
    else:
        with pytest.raises(rummysim.RecordError, match=r"line 1, hand \d+, move \d+"):
            checked(case["record"], "line 1").result()


def test_the_best_lay_down_chains_its_lay_offs():
    referee = dealt(["3s 4s 5s Kd Qh", "8s 7s 6s 2d 9c"], "Jc Td 4h")
    play(referee, "draw stock", "meld 3s 4s 5s", "discard Td", "draw stock")
    seam.lay(referee.hand, BEST._code)
    assert str(as_view(referee.hand).hand) == "9c 2d 4h"
    assert rummysim.deadwood("7s 6s Kd", table=["3s 4s 5s"]) == 10


def test_a_card_that_fits_a_run_and_a_set_goes_on_the_run():
    referee = dealt(["3s 4s 5s 6c 6d 6h Kd", "6s 2d 9c Jh Qc 8h Ad"], "Jc Td 4h")
    play(referee, "draw stock", "meld 6c 6d 6h", "meld 3s 4s 5s", "discard Td", "draw stock")
    seam.lay(referee.hand, BEST._code)
    assert list(map(str, as_view(referee.hand).table)) == ["6c 6d 6h", "3s 4s 5s 6s"]


def test_two_bots_that_always_take_the_discard_reach_a_stalemate(write):
    taker = write("taker.py", "def draw(view): return PILE\ndef lay(view): return NOTHING")
    games = rummysim.simulate([taker, taker], 2, seed=1, rules={"max_hands": 3}).games
    assert games[["hands", "turns", "stalemates"]].values.tolist() == [[3, 600, 3]] * 2
    assert games["winner"].isna().all()
