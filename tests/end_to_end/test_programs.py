import json
import random
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, dealt, play, random_rules

import rummysim
from rummysim.bot import PILE, STOCK, layoff, meld, melds_in
from rummysim.bot_api.view import as_view
from rummysim.bots.failures import StrategyFailedError
from rummysim.bots.programs.messages import QuestionWriter
from rummysim.bots.programs.player import Program, ProgramPlayer
from rummysim.bots.supervisor import Supervisor
from rummysim.engine import seam
from rummysim.engine.cards import card_names
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import DISCARD, encode, meld_names, move_text, seat_of
from rummysim.engine.rules import LONGEST_HAND
from rummysim.games import game_type
from rummysim.records.referee import Referee
from rummysim.runs.naming import name_strategy

PYTHON = f"exec:{shlex.quote(sys.executable)}"


@pytest.mark.parametrize(("interpreter", "example"), [("node", "bot.js"), ("java", "Bot.java")])
def test_the_example_programs_play_alike(interpreter, example):
    if not shutil.which("javac" if interpreter == "java" else interpreter):
        pytest.skip(f"{interpreter} is not installed")
    python, other = (
        f"{start} {shlex.quote(str(ROOT / 'examples' / name))}"
        for start, name in ((PYTHON, "bot.py"), (f"exec:{interpreter}", example))
    )
    first, second = (
        rummysim.simulate([("bot", bot), "greedy"], 6, seed=1, workers=1, rules={"target": 30}).games
        for bot in (python, other)
    )
    assert first.equals(second) and first["turns"].min() > 0


def test_the_python_example_passes_check(cli):
    assert cli("check --json", [f"{PYTHON} {shlex.quote(str(ROOT / 'examples' / 'bot.py'))}"]).json["passed"]


def test_a_program_is_told_all_and_only_what_the_protocol_says(cli, write):
    spy = """
        import json, random, sys
        with sys.stderr as log:
            for line in sys.stdin:
                log.write(line)
                if json.loads(line)["type"] == "move":
                    print(random.choice(json.loads(line)["legal"]).upper())
    """
    cli(
        "simulate",
        [f"{PYTHON} {write('spy.py', spy, api=False)}"],
        "greedy --games 2 --seed 1 --workers 1 --rule max_hands=1 --log-protocol --out run",
    )
    told = [json.loads(line) for line in Path("run/output.log").read_text().splitlines()]
    assert [message["type"] for message in told if message["type"] != "move"] == ["game", "hand_end", "result"] * 2
    assert told[0]["rules"]["max_hands"] == 1 and told[0]["seat"] == 0
    keys = "type seat hand table discards stock hand_sizes scores known hand_number dealer turn laid_by history legal"
    assert list(told[1]) == [*keys.split(), "phase", "drawn", "restocks", "restocked", "upcard", "moves"]
    log = [line.split(" ", 4) for line in Path("run/protocol.log").read_text().splitlines()]
    assert [json.loads(line[4]) for line in log if line[3] == ">"] == told and {line[1] for line in log} == {"0", "1"}
    assert sum(line[3] == "<" for line in log) == len(told) - 6

    Path("spy.py").unlink()  # Its moves are stored, so a replay does not need it.
    done = cli("replay run --game 0 --json")
    asked = told[1 : [message["type"] for message in told].index("result")]
    heard = [move for message in asked for _, move in message["history"]]
    (hand,) = done.lines[0]["hands"]
    assert heard == hand["moves"] and not done.err
    assert (asked[-1]["winner"], asked[-1]["points"]) == (hand["winner"], hand["points"])


def plain_question(hand, told):
    view = as_view(hand)
    moves = [STOCK, PILE, *map(meld, melds_in(view, view.hand))]
    moves += [layoff(card, number) for card in view.hand for number in range(len(view.table))]
    candidates = [move._code for move in moves] + [encode(DISCARD, card._mask) for card in view.hand]
    drawing = not seam.fault_of(hand, STOCK._code)
    draws = (move for move in reversed(list(view.history)) if move.drew_stock or move.took_discard)
    drawn = None if drawing else str(next(draws).card)
    message = {
        "type": "move",
        "seat": view.seat,
        "hand": card_names(view.hand._mask),
        "table": [meld_names(cards._mask) for cards in view.table],
        "discards": list(map(str, view.discards)),
        "stock": view.stock,
        "hand_sizes": list(view.hand_sizes),
        "scores": list(view.scores),
        "known": [card_names(cards._mask) for cards in view.known_by],
        "hand_number": view.hand_number,
        "dealer": view.dealer,
        "turn": view.turn,
        "laid_by": list(view.laid_by),
        "history": [[seat_of(move), move_text(move)] for move in hand.history[told : hand.now.move_count]],
        "legal": [move_text(move) for move in candidates if not seam.fault_of(hand, move)],
        "phase": "play" if drawn else "draw",
        "drawn": drawn,
        "restocks": view.restocks,
        "restocked": card_names(view.restocked._mask),
        "upcard": str(view.upcard),
        "moves": "; ".join(f"{move} {move.cards}".strip() if move.drew_stock else str(move) for move in view.history),
    }
    return json.dumps(message).encode() + b"\n"


@pytest.mark.parametrize("seed", range(40))
def test_a_question_is_what_json_dumps_would_write(seed):
    chance, writer = random.Random(seed), QuestionWriter(game_type())
    referee = Referee(random_rules(chance), chance.choice([2, 3, 4]), seed)
    referee.deal()
    hand = referee.hand
    hand.number = chance.choice([0, 9, 10, 99_999])
    hand.scores[:4] = [chance.choice([0, 7, 100, 12_345]) for _ in range(4)]
    while not referee.hand_over:
        told = max(0, hand.now.move_count - chance.randrange(12))
        assert bytes(writer.question(hand, told)) == plain_question(hand, told)
        referee.play(chance.choice(legal_moves(hand)))


@pytest.mark.parametrize("ace", ["low", "either", "around"])
def test_the_longest_questions_are_whole(ace):
    suits = [" ".join(rank + suit for rank in "A23456789TJQK") for suit in "sc"]
    referee, writer = dealt(suits, "Kd", ace=ace, rediscard=True, max_turns=LONGEST_HAND), QuestionWriter(game_type())
    play(referee, *["draw discard", "discard Kd"] * (LONGEST_HAND - 1), "draw discard")
    assert bytes(writer.question(referee.hand, 0)) == plain_question(referee.hand, 0)
    play(referee, {"low": "meld Ac 2c 3c", "either": "meld Qc Kc Ac", "around": "meld Qc Kc Ac 2c"}[ace])
    assert bytes(writer.question(referee.hand, 0)) == plain_question(referee.hand, 0)


@pytest.fixture
def answering(write):
    """A player whose program sends these pieces of bytes, a list of them for each question, and then exits."""
    programs = []

    def seat(*answers):
        script = f"""
            import os, sys, time
            sys.stdin.readline()
            for pieces in {answers!r}:
                sys.stdin.readline()
                for piece in pieces:
                    os.write(1, piece)
                    time.sleep(0.01)
        """
        named = name_strategy(f"{PYTHON} {write('answers.py', script, api=False)}")
        programs.append(Program("bot", named.source, named.command, named.folder, Supervisor(), game_type()))
        return ProgramPlayer(programs[-1], {"seat": 0})

    yield seat
    for program in programs:
        program.stop()


def test_a_reply_is_one_line_however_it_arrives(answering):
    hand = dealt(["3s 4s 5s 6s Kd", "2h 6c Kh 9d Jd"], "Jc Td").hand
    player = answering(
        [b"\xef\xbb\xbfdraw", b" stock\r", b"\n"],
        [b"meld 3s 4s 5s" + b" " * 1000 + b"\n"],
        [b"layoff 6s 0", b"\n"],
        [b"discard Kd"],
    )
    for _ in range(4):
        player.move(hand)
    assert list(map(move_text, hand.history[:4])) == ["draw stock", "meld 3s 4s 5s", "layoff 6s 0", "discard Kd"]


def test_a_reply_that_was_legal_before_is_checked_again(answering):
    hand, player = dealt(["3s 4s 5s", "2h 6c Kh"]).hand, answering([b"draw stock\n"], [b"draw stock\n"])
    player.move(hand)
    with pytest.raises(StrategyFailedError, match="only one draw"):
        player.move(hand)


@pytest.mark.parametrize(
    "reply",
    [
        b"meld 3s 4s 5s; layoff 6s 0; discard Kd\n",
        b'["meld 3s, 4s, 5s", "lay off 6s 0", "discard Kd"]\n',
        b"MELD 3s,4s,5s, layoff 6s 0, discard Kd;\r\n",
    ],
)
def test_a_whole_turn_may_be_answered_at_once(answering, reply):
    hand, player = dealt(["3s 4s 5s 6s Kd", "2h 6c Kh 9d Jd"], "Jc Td").hand, answering([b"draw stock\n"], [reply])
    for _ in range(4):
        player.move(hand)
    assert list(map(move_text, hand.history[:4])) == ["draw stock", "meld 3s 4s 5s", "layoff 6s 0", "discard Kd"]


def test_an_answer_cannot_move_for_the_next_player(answering):
    hand, player = dealt(["3s 4s Kd", "2h 6c Kh"]).hand, answering([b"draw stock; discard Kd; draw stock\n"])
    with pytest.raises(StrategyFailedError, match="after its discard"):
        player.move(hand)
    assert hand.now.move_count == 0
