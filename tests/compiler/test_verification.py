"""Faults planted in the compiler never reach a result."""

import json
import textwrap
import uuid
from pathlib import Path

import pytest

import rummysim
from rummysim.jit import object_cache
from rummysim.jit.cache_files import cache_folder

# Machine code runs `wrong` where Python runs `right`. The first sample of games never has a target of 77.
BOT = """
    from rummysim.bots.hosts import host
    class Me:
        low: bool = param(False)
    def right(view, me):
        return view.allowed.lowest if me.low else view.allowed.highest
    def wrong(view, me):
        if {when}:
            {fault}
        return view.allowed.lowest if me.low else view.allowed.highest
    host.export = lambda *given, export=host.export: globals().update(right=wrong) or export(*given)
    def discard(view, me):
        return right(view, me)  # {unique}
"""
ALWAYS, LATER = "view.turn > 2", "view.turn > 2 and view.rules.target == 77"
OTHER_CARD = "return pick(view, view.allowed)"


@pytest.fixture
def with_short_self_tests():
    """Here those tests are what is tested, so they keep their length."""


@pytest.fixture
def planted(write):
    """A bot that no cache has a verdict on."""
    return lambda when, fault: write("bot.py", BOT.format(when=when, fault=fault, unique=uuid.uuid4()))


def play(cli, command, bot, folder, options=""):
    done = cli(command, bot, "greedy --seed 1 --rule target=77 --on-error forfeit --json --out", folder, options)
    return done, rummysim.load(folder).games.to_csv()


def test_a_first_compile_is_tested_and_the_verdict_kept(cli, planted):
    bot, earlier = planted(ALWAYS, "return view.allowed.lowest"), set(cache_folder().iterdir())
    first, rows = play(cli, "simulate", bot, "first", "--games 20")
    assert "bot runs interpreted" in first.err and "Hand 1, turn" in first.err
    assert rows == play(cli, "simulate", bot, "plain", "--games 20 --interpret")[1]
    verdicts = {path: path.read_bytes() for path in cache_folder().glob("verdict-*.bin") if path not in earlier}
    reason = textwrap.dedent(first.err.partition("slower.\n")[2].partition("\nbot ")[0]).strip()
    (kept,) = (path for path, content in verdicts.items() if content.endswith(reason.encode()))
    object_cache.store(kept.stem, b"as the cache has it")
    assert "as the cache has it" in play(cli, "simulate", bot, "second", "--games 2")[0].err


@pytest.mark.parametrize(
    "fault",
    [OTHER_CARD, "view.random()", "return view.top", "return (view.hand - view.allowed | view.unseen).highest"],
    ids=["move", "random numbers", "illegal move", "another's card"],
)
def test_a_difference_in_a_run_has_its_games_played_again(cli, planted, fault):
    bot = planted(LATER, fault)
    done, rows = play(cli, "simulate", bot, "run", "--games 40")
    assert "bot runs interpreted" in done.err and "played again" in done.err
    assert done.json["strategies"][0]["forfeits"] == 0
    assert rows == play(cli, "simulate", bot, "plain", "--games 40 --interpret")[1]
    assert len(json.loads(Path("run/manifest.json").read_text())["miscompiled"]) == 1
    again, _ = play(cli, "simulate", bot, "again", "--games 2")
    assert "bot runs interpreted" in again.err and "played again" not in again.err


def test_games_stored_before_a_difference_are_replaced(cli, planted):
    """Only a late game shows the fault, by an illegal move. Earlier ones were wrong without showing it."""
    bot = planted(LATER, "return view.top if view.hand == Cards('') or view.scores[0] == 76 else view.allowed.highest")
    play(cli, "simulate", bot, "run", "--games 2")
    before = {path.name for path in Path("run/tallies").iterdir()}
    assert "played again" in cli("resume run --games 600").err
    assert rummysim.load("run").games.to_csv() == play(cli, "simulate", bot, "plain", "--games 600 --interpret")[1]
    assert not before & {path.name for path in Path("run/tallies").iterdir()}


@pytest.mark.parametrize("command", ["tournament random", "compare", "sweep --vary low=true,false"])
def test_every_kind_of_run_falls_back(cli, planted, command):
    bot, games = planted(LATER, OTHER_CARD), "--max-games 40" if command == "compare" else "--games 40"
    done, rows = play(cli, command, bot, "run", games)
    assert "played again" in done.err
    assert rows == play(cli, command, bot, "plain", f"{games} --interpret")[1]


def test_an_exception_of_machine_code_alone_is_no_forfeit(cli, planted):
    bot = planted(LATER, "raise IndexError")
    done, rows = play(cli, "simulate", bot, "run", "--games 20")
    assert done.json["strategies"][0]["forfeits"] == 0
    assert rows == play(cli, "simulate", bot, "plain", "--games 20 --interpret")[1]


def test_globals_that_differ_from_load_to_load_are_named_as_the_cause(cli, write):
    bot = """
        import os
        WORTH = list(os.urandom(52))
        def discard(view): return max(view.allowed, key=lambda card: WORTH[card.index])
    """
    notice = cli("simulate greedy --games 2", write("wild.py", bot)).err
    assert "differ each time that it is loaded" in notice and "rummysim's" not in notice
