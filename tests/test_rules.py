import json
import random

import oracle
import pytest
from helpers import DATA, DECK, dealt, parse_move, play, random_rules

import rummysim
from rummysim.engine import seam
from rummysim.engine.cards import CARD_NAMES, card_names
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import BEST, GO_OUT, move_text
from rummysim.engine.state import LAYING, Hand
from rummysim.engine.view import as_view
from rummysim.engine.worlds import packed_hand, unpacked_hand
from rummysim.records.referee import Referee
from rummysim.records.verify import checked

CASES = [json.loads(line) for line in (DATA / "rule_cases.jsonl").read_text().splitlines()]


def names(masks):
    return [CARD_NAMES[mask] for mask in masks]


def assert_same_position(referee, naive):
    hand, view = referee.hand, as_view(referee.hand)
    assert [set(card_names(cards)) for cards in hand.now.hands[: referee.players]] == naive.hands
    assert [set(map(str, meld)) for meld in view.table] == naive.table
    assert (list(map(str, view.discards)), names(referee.stock), view.turn) == (naive.pile, naive.stock, naive.turns)
    everywhere = [*(card for cards in (*naive.hands, *naive.table) for card in cards), *naive.pile, *naive.stock]
    assert sorted(everywhere) == sorted(DECK)


def assert_refusals_change_nothing(referee, naive, chance):
    card = chance.choice(sorted(naive.hands[naive.seat]) + DECK[:3])
    meld = " ".join(chance.choice([chance.sample(DECK, 3), sorted(naive.hands[naive.seat]), DECK[:3]]))
    before = packed_hand(referee.hand)
    for text in (
        "draw stock",
        "draw discard",
        f"discard {card}",
        f"layoff {card} {chance.randrange(4)}",
        f"meld {meld}",
    ):
        if oracle.parse(text) not in naive.legal():
            assert referee.play(parse_move(text)), text
    assert packed_hand(referee.hand) == before


def assert_best_lay_is_best(referee, naive):
    rules, seat = naive.rules, naive.seat
    remainders = oracle.possible_remainders(naive.hands[seat], naive.table, rules, seat in naive.opened)
    for choice in (BEST, GO_OUT):
        trial = unpacked_hand(packed_hand(referee.hand), Hand())
        assert seam.lay(trial, choice._code) == 0
        left = frozenset(card_names(trial.now.hands[seat]))
        assert left in remainders
        if choice == BEST:
            assert oracle.points(left, rules) == min(oracle.points(cards, rules) for cards in remainders)
        else:
            assert len(left) <= 1 if min(map(len, remainders)) <= 1 else left == naive.hands[seat]


@pytest.mark.parametrize("seed", range(120))
def test_random_play_under_random_rules_agrees_with_the_oracle(seed):
    chance = random.Random(seed)
    rules, players = random_rules(chance), chance.choice([2, 3, 4])
    referee, scores, hands, eagerness = (Referee(rules, players, seed), [0] * players, 0, chance.choice([0.1, 0.9]))
    while not referee.game_over:
        assert max(scores) < rules.target and hands < rules.max_hands
        referee.deal()
        naive = oracle.Hand(rules, players, referee.hand.dealer, names(referee.deck))
        while not naive.over:
            legal = sorted(naive.legal(), key=oracle.text_of)
            assert {oracle.parse(move_text(move)) for move in legal_moves(referee.hand)} == set(legal)
            assert_refusals_change_nothing(referee, naive, chance)
            lays = [move for move in legal if move[0] in ("meld", "layoff")]
            if lays and not naive.laid_now and referee.hand.phase == LAYING:
                assert_best_lay_is_best(referee, naive)
            useful = {card for meld in oracle.melds_in(naive.hands[naive.seat], rules) for card in meld}
            others = [move for move in legal if useful.isdisjoint(move[1])] or legal
            move = chance.choice(lays if lays and chance.random() < eagerness else others)
            referee.restock_for(parse_move(oracle.text_of(move)))
            naive.play(move, names(referee.stock))
            play(referee, oracle.text_of(move))
            assert_same_position(referee, naive)
        hands, scores[naive.winner or 0] = hands + 1, scores[naive.winner or 0] + naive.points
        assert referee.hand_over and referee.scores == scores
    assert max(scores) >= rules.target or hands == rules.max_hands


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
