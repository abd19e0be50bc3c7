"""`hand_ended` and `game_ended`."""

import json
import logging
from pathlib import Path

import pytest

import rummysim
from rummysim.bot import STOCK

LEARNER = """
    class Me:
        caught = 0
        rounds = 0
    def hand_ended(view, me):
        assert view.hands[view.seat] == view.hand and (view.stalemate or not view.hands[view.winner])
        me.caught += points(view, view.hands[view.next_seat]) + view.points + view.random_below(3)
        me.rounds += 1
        {in_hand}
    def game_ended(view, me):
        assert me.rounds == view.hand_number + 1 and (view.winner < 0 or view.scores[view.winner] == max(view.scores))
        {in_game}
    def discard(view, me):
        return sorted(view.allowed)[-1 - me.caught % 2 * (len(view.allowed) > 1)]
"""


def both_modes(cli, *options):
    found = []
    for folder, flags in (("fast", []), ("plain", ["--interpret"])):
        done = cli("simulate bot.py greedy miser --games 60 --seed 1 --json --out", folder, flags, *options)
        assert done.json["strategies"][0]["compiled"] == (not flags)
        found.append(rummysim.load(folder))
    assert found[0].games.equals(found[1].games) and found[0].moves.equals(found[1].moves)
    return found[0].games


@pytest.mark.parametrize("in_hand", ["pass", "me.caught += 2 ** (70 * (view.points > 45)) % 7"], ids=["", "overflow"])
def test_hooks_compile_and_play_as_in_python(cli, write, in_hand):
    write("bot.py", LEARNER.format(in_hand=in_hand, in_game="pass"))
    assert not both_modes(cli)["forfeited_seats"].any()


@pytest.mark.parametrize("place", ["in_hand", "in_game"])
def test_a_hook_that_raises_forfeits_alike_in_both_modes(cli, write, place):
    write("bot.py", LEARNER.format(**{"in_hand": "pass", "in_game": "pass", place: "assert view.points % 5"}))
    failures = both_modes(cli, "--on-error forfeit")["failure"].dropna()
    assert 0 < len(failures) < 60 and failures.str.contains("AssertionError").all()


def test_a_hook_that_hangs_costs_one_game(cli, write):
    write("bot.py", LEARNER.format(in_hand="pass", in_game="while view.seat: print(end='')"))
    done = cli("simulate bot.py greedy --games 2 --seed 1 --on-error forfeit --move-timeout 0.5 --json")
    assert done.json["strategies"][0]["forfeits"] == 1


def test_each_hand_and_game_is_told_once_with_its_result(cli, write):
    hooks = "def {0}_ended(view):\n    print([view.seat, view.winner, *view.scores], file=open('{1}', 'a'))\n"
    logs = {per: Path(f"{per}.txt").absolute() for per in ("hand", "game")}
    write("logger/bot.py", "def draw(view): return STOCK\n" + "".join(hooks.format(*item) for item in logs.items()))
    cli("simulate logger/bot.py greedy --games 6 --seed 2 --rule max_hands=3 --out run --trust --deals boards")
    for per, path in logs.items():
        rows = rummysim.load("run").rows(per)
        columns = [rows["player_1"] == "bot", rows["winner_seat"].fillna(-1), rows["score_0"], rows["score_1"]]
        assert list(map(json.loads, path.read_text().splitlines())) == list(map(list, zip(*columns, strict=True)))


def test_a_hook_that_could_not_be_called_is_refused(cli, write):
    for hook, cause in (
        ("def hand_ended(a, b, c): pass", "must take (view)"),
        ("def game_ended(view): yield", "yield"),
    ):
        assert cause in cli("simulate greedy --games 2", write("bot.py", f"{hook}\ndef draw(view): pass"), status=1).err


@pytest.mark.parametrize(
    "text",
    [
        "class Me:\n    def hand_ended(self, view): 1 / 0\ndef draw(view): return STOCK",
        "class Bot:\n    def draw(self, view): return STOCK\ndef game_ended(view): 1 / 0",
    ],
)
def test_a_hook_that_is_not_called_is_pointed_out(cli, write, text):
    assert "rummysim does not call it" in cli("simulate", write("bot.py", text), "greedy --games 2").err


def test_an_instance_is_told_that_it_is_copied(caplog):
    class Collector:
        def draw(self, view):
            return STOCK

        def game_ended(self, view):
            self.last = view.winner

    with caplog.at_level(logging.WARNING, "rummysim"):
        rummysim.simulate([Collector(), "greedy"], 2)
    assert "does not come back" in caplog.text and "`moves`" in caplog.text
