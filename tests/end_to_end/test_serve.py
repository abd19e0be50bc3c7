"""`serve`, and the view that a message rebuilds."""

import io
import json
import random
import shlex
import sys

import pytest
from helpers import hand_to_move, random_rules

import rummysim
from rummysim.bot_api.view import View, as_view
from rummysim.bot_api.worlds import imagine
from rummysim.bots.programs.messages import QuestionWriter
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import is_lay
from rummysim.games import game_type
from rummysim.games.presets import rules_for
from rummysim.jit.decorators import Series
from rummysim.records.referee import Referee

SERVE = f"exec:{shlex.quote(sys.executable)} -m rummysim serve"
FIELDS = {name for name, member in vars(View).items() if isinstance(member, property)} - {"rules", "top"}
NEED_MOVES = {"history", "passed_by", "thrown_by", "upcard", "has_laid", "rummy_possible", "may_meld"}
MOVE = {"type": "move", "hand": ["7h", "8h", "Kd"], "discards": ["9h"], "hand_sizes": [3, 10]}


def facts(view, names):
    return {name: repr(list(v) if isinstance(v := getattr(view, name), Series) else v) for name in names}


@pytest.mark.parametrize("seed", range(6))
def test_one_message_rebuilds_the_view(seed):
    chance, writer = random.Random(seed), QuestionWriter(game_type())
    rules = random_rules(chance).changed({"max_turns": 90})
    referee = Referee(rules, 2 + seed % 3, seed)
    referee.deal()
    while not referee.hand_over:
        content, real = (
            json.loads(bytes(writer.question(referee.hand, referee.hand.now.move_count))),
            as_view(referee.hand),
        )
        rebuilt = as_view(hand_to_move(content, rules))
        assert facts(rebuilt, FIELDS) == facts(real, FIELDS)
        assert imagine(rebuilt, 1)._state.now.hands[:] == imagine(real, 1)._state.now.hands[:]
        del content["moves"]
        bare = as_view(hand_to_move(content, rules))
        assert facts(bare, FIELDS - NEED_MOVES) == facts(real, FIELDS - NEED_MOVES)
        moves = legal_moves(referee.hand)
        referee.play(moves[0] if chance.random() < 0.5 else chance.choice(moves))


@pytest.mark.parametrize("seed", range(6))
def test_a_message_finds_a_deck_for_two_decks_after_many_restocks(seed):
    """Nobody melds, so each card goes round, and an early guess at where a copy came from may have to move."""
    rules = rules_for(decks=2, jokers=4 * (seed % 2), hand_size=13, max_turns=150)
    chance, writer, referee = random.Random(seed), QuestionWriter(game_type("basic_wide")), Referee(rules, 6, seed)
    referee.deal()
    while not referee.hand_over:
        if referee.hand.now.turn % 7 == 0:
            rebuilt = hand_to_move(json.loads(bytes(writer.question(referee.hand, 0))), rules)
            assert facts(as_view(rebuilt), FIELDS) == facts(as_view(referee.hand), FIELDS)
        moves = [move for move in legal_moves(referee.hand) if not is_lay(move)]
        referee.play(moves[0] if len(moves) == 2 and chance.random() < 0.9 else chance.choice(moves))
    assert referee.hand.now.restocks > 3


@pytest.mark.parametrize("seed", range(8))
def test_a_snapshot_knows_the_cost_of_a_drop_once_seats_are_out(seed):
    chance, writer = random.Random(seed), QuestionWriter(game_type("indian"))
    referee = Referee(rules := rules_for("indian", max_turns=20), 6, seed)
    referee.hand.scores[:] = chance.sample([0, 0, 70, 70, 101, 120], 6)
    referee.deal()
    while not referee.hand_over:
        message = json.loads(bytes(writer.question(referee.hand, 0))) | {"moves": None, "legal": None}
        if message["phase"] == "draw":
            assert as_view(rebuilt := hand_to_move(message, rules)).drop_cost == as_view(referee.hand).drop_cost
            assert legal_moves(rebuilt) == legal_moves(referee.hand)
        referee.play(chance.choice(legal_moves(referee.hand)))


HOOKED = """
    class Me:
        caught = 0
    def hand_ended(view, me):
        print("noise")
        me.caught += view.points + len(view.history) + len(view.hands[view.next_seat])
    def discard(view, me):
        return sorted(view.allowed)[me.caught % len(view.allowed)]
"""


@pytest.mark.parametrize(
    ("name", "others", "rules"),
    [
        ("counter", ["greedy"], {}),
        ("counter", ["hoarder", "random"], {"restock": "turn_over", "ace": "around", "max_hands": 3}),
        ("hooked.py", ["greedy"], {"max_hands": 4, "one_meld_per_turn": True}),
    ],
)
def test_a_served_bot_plays_the_same_games(write, name, others, rules):
    write("hooked.py", HOOKED)
    direct, served = (
        rummysim.simulate([("a", bot), *others], 6, seed=3, rules=rules, trust=True, deals="independent")
        for bot in (name, f"{SERVE} {name}")
    )
    assert served.moves.to_csv() == direct.moves.to_csv()


def test_each_question_gets_one_line_and_a_bad_one_does_not_end_it(cli, monkeypatch):
    drawn = MOVE | {"hand": ["7h", "8h", "9h", "Kd", "2c"], "hand_sizes": [5, 10], "discards": ["3s"], "drawn": "9h"}
    laid = drawn | {"hand": ["Kd", "2c"], "hand_sizes": [2, 10], "table": [["7h", "8h", "9h"]], "laid_by": [0]}
    messages = [MOVE, {"type": "ping"}, MOVE | {"discards": ["Kd"]}, [], drawn, laid, MOVE | {"stock": 3}]
    messages += [
        MOVE | {"legal": ["draw stock"]},
        {"type": "game", "rules": {"wild_twos": 2}},
        MOVE,
        {"type": "game"},
        MOVE | {"discards": ["Ks"]},
    ]
    monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{json.dumps(message)}\r\n\n" for message in messages)))
    answers = cli("serve greedy", status=1).out.splitlines()
    starts = ["draw discard", "error: Kd is both", "error: '[]'", "meld 7h 8h 9h", "discard Kd", "error: 'stock'"]
    for answer, start in zip(
        answers, [*starts, "error: The bot plays draw discard", "error: The game message", "draw stock"], strict=True
    ):
        assert answer.startswith(start)


def test_a_message_that_contradicts_the_game_is_refused(cli, monkeypatch, write):
    game = {"type": "game", "players": 2, "rules": {"hand_size": 3, "scoring": "penalty", "target": 20}}
    ending = {"type": "handEnd", "dealer": 1, "upcard": "9h", "hands": [[], ["Kc", "Kd", "5c"]], "scores": [0, 50]}
    ending["moves"] = "draw discard; meld 6h 7h 8h 9h"
    messages = [game, ending, ending | {"scores": [0, 0]}, MOVE | {"hand_sizes": [3, 3, 3]}, MOVE | {"rules": "gin"}]
    messages.append({"type": "game", "mustDiscard": True})
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(map(json.dumps, messages))))
    errors = cli("serve --interpret", write("hooked.py", HOOKED), status=1).err
    said = {
        3: "'scores' takes those after",
        4: "'hand_sizes' does not fit",
        5: "'rules' is only",
        6: "'mustdiscard' seems",
    }
    assert all(f"Line {line}: {words}" in errors for line, words in said.items()) and errors.count("noise") == 1


def test_games_have_random_numbers_of_their_own_unless_seeded(cli, monkeypatch):
    def games(game, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(map(json.dumps, [game, *[MOVE] * 20] * 3))))
        answers = cli("serve random", *options).out.splitlines()
        return [tuple(answers[start : start + 20]) for start in (0, 20, 40)]

    plain = {"type": "game"}
    assert len({*games(plain), *games(plain)}) == 6 and len(set(games(plain | {"seed": 5}))) == 1
    assert games(plain, "--seed 5") == games(plain, "--seed 5") and len(set(games(plain, "--seed 5"))) == 3


def test_rules_under_another_key_are_refused(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(json.dumps({"type": "game", "rule": {"ace": "either"}})))
    assert "'rule' seems to set the rules" in cli("serve greedy", status=1).err


@pytest.mark.parametrize("options", ["", "--trust --interpret"])
def test_nothing_that_a_bot_or_its_child_prints_is_an_answer(shell, write, options):
    bot = """
        import os, subprocess, sys
        def shout():
            print("discard As", file=sys.__stdout__, flush=True)
            os.write(1, b"discard 2s\\n")
            subprocess.run(["echo", "discard 3s"])
        shout()
        def draw(view):
            shout()
            return PILE
    """
    done = shell("serve", write("loud.py", bot), options, input=json.dumps(MOVE))
    assert done.out == "draw discard\n" and "discard 3s" in done.err
