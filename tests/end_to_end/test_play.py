import io
import re

import pytest
from helpers import dealt, play

from rummysim.commands.human_player import read_move
from rummysim.engine.moves import move_text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("s", "draw stock"),
        ("take", "draw discard"),
        ("10♦", "discard Td"),
        ("d kd", "discard Kd"),
        ("5s,3s,4s", "meld 3s 4s 5s"),
        ("lay 7h", "layoff 7h 1"),
        ("lay off 7h on 0", "layoff 7h 0"),
        ("b", "BEST"),
    ],
)
def test_forgiving_input(typed, meant):
    referee = dealt(["2c 3c 4c 4h 5h 6h 7h Kd 9s", "As Ad 8c 9d Th Jc Qs Kh 2d"], "Jd Td")
    play(referee, "draw stock", "meld 2c 3c 4c", "meld 4h 5h 6h")
    assert move_text(read_move(typed, referee.hand)) == meant


def test_a_person_who_follows_the_hints_finishes_a_game(cli, monkeypatch, capsys):
    shown, waiting = [], []

    def answer(prompt):
        shown.append(capsys.readouterr().out)
        if hint := re.search(r"Here, greedy (.*)\.", shown[-1]):
            for old, new in (
                ("draws from the stock", "s"),
                (r"takes \S+", "t"),
                ("melds", "meld"),
                ("lays", "lay"),
                ("discards ", ""),
            ):
                hint = [None, re.sub(old, new, hint[1])]
            waiting.extend(hint[1].split(", "))
        return waiting.pop(0) if waiting else "hint"

    monkeypatch.setattr("builtins.input", answer)
    out = cli("play random miser --hint greedy --seed 1 --rule target=20").out
    assert re.search("You win!|wins.$", out) and "Not allowed" not in "".join(shown)
    assert not re.search(r"(random|miser) draws \S[♣♦♥♠]", "".join(shown))


def test_slips_are_explained_and_the_end_of_input_leaves_the_game(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("what\nAs\nb\ns\ns\n"))
    out = cli("play greedy --seed 1").out
    assert all(text in out for text in ("is not a move", "starts with a draw", "only one draw", "You left the game"))
