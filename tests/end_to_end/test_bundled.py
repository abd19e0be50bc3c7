import ast
import itertools
import re
import tomllib

import pytest

import rummysim
from rummysim.bots.sources.source import BUNDLED
from rummysim.games import GAMES, game_type
from rummysim.games.presets import rules_for
from rummysim.runs.naming import bundled_names

LEVELS = ["easy", "medium", "hard"]
QUICK = {"search": "search:rollouts=3"}


@pytest.mark.parametrize(("game", "name"), [(game, name) for game in GAMES for name in bundled_names(game)])
class TestContract:
    """Every bundled bot is held to this."""

    def test_is_legal_repeatable_and_the_same_interpreted(self, cli, game, name):
        (checkup,) = cli(f"check --rule game={game} --json", QUICK.get(name, name)).json["strategies"]
        assert {finding["topic"]: finding["status"] for finding in checkup["findings"]} == dict.fromkeys(
            ["legal", "repeatable", "compiled", "speed"], "ok"
        )

    def test_explains_itself_and_its_parameters(self, cli, game, name):
        (entry,) = cli(f"strategies --rule game={game} --json", name).json["strategies"]
        assert entry["about"].endswith(".") and entry["games"] == [game]
        assert all(parameter["about"] for parameter in entry["parameters"].values())


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*.py")), ids=lambda path: path.name)
def test_bundled_code_uses_only_the_public_api(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    assert {n.module for n in nodes if isinstance(n, ast.ImportFrom) and "rummysim" in (n.module or "")} <= {
        "rummysim.bot"
    }
    assert not [n.attr for n in nodes if isinstance(n, ast.Attribute) and re.match("_[^_]", n.attr)]


@pytest.mark.parametrize(
    ("strong", "weak", "games", "least"),
    [
        ("heuristic", "greedy", 4000, 0.95),
        ("counter", "heuristic", 20_000, 0.53),
        ("champion", "greedy", 2000, 0.95),
        ("champion", "heuristic", 2000, 0.60),
        ("champion", "counter", 2000, 0.53),
        ("search:rollouts=10", "greedy", 100, 0.7),
    ],
)
def test_each_rung_of_the_ladder_beats_the_one_below(strong, weak, games, least):
    assert rummysim.simulate([strong, weak], games, seed=77, workers=1).summary["ci_low"].iloc[0] > least


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("name", LEVELS)
def test_the_levels_win_as_often_as_their_files_say(game, name):
    tuning = tomllib.loads((BUNDLED / f"{game_type(game).bundled_prefix}{name}.toml").read_text())["tuning"]
    games = 500 if game == "indian" else 4000  # Its heuristic is far slower.
    run = rummysim.simulate([name, *tuning["against"]], games, rules={"game": game}, seed=77)
    assert run.summary["win_rate"].iloc[0] == pytest.approx(tuning["win_rate"], abs=1.5 / games**0.5)


@pytest.mark.parametrize(("game", "players"), [("basic", 2), ("basic", 3), ("basic", 4), ("gin", 2)])
def test_the_levels_keep_their_order(game, players):
    for strong, weak in (("greedy", "easy"), *itertools.pairwise(["heuristic", *reversed(LEVELS)])):
        run = rummysim.simulate([strong, *[weak] * (players - 1)], 600 * players, rules={"game": game}, seed=77)
        assert run.win_rate(0).above(1 / players), (strong, weak)


@pytest.mark.parametrize("game", ["basic", "gin"])
def test_the_easiest_level_keeps_its_finished_melds(game):
    hand = "7h 8h 9h 2c 2d 2s Kd Js 5c 4d"
    views = [rummysim.position(hand, "3s Qd", drawn="Tc", rules={"game": game}, seed=seed) for seed in range(40)]

    def thrown(name):
        return {rummysim.ask(name, view)[-1][-2:] for view in views}

    assert len(thrown("easy")) > 2 and thrown("easy") <= {"Kd", "Js", "5c", "4d", "Tc"}


@pytest.mark.parametrize(
    ("rules", "strong", "weak", "games", "least"),
    [
        ("gin", "heuristic", "greedy", 2000, 0.62),
        ("indian", "heuristic", "greedy", 400, 0.5),
        ("indian", "champion", "mindist", 300, 0.58),
    ],
)
def test_the_ladders_of_the_other_games(rules, strong, weak, games, least):
    assert rummysim.simulate([strong, weak], games, rules=rules, seed=77).win_rate(0).above(least)


@pytest.mark.parametrize("name", ["heuristic", "counter"])
def test_a_basic_bot_keeps_its_jokers_and_its_lead_at_a_full_table(name):
    rules = {"decks": 2, "jokers": 4, "scoring": "penalty"}
    run = rummysim.simulate([name, *["greedy"] * 5], 60, rules=rules, seed=77, deals="independent")
    assert run.win_rate(0).above(1 / 6) and "discard Jk" not in set(run.moves["move"])


@pytest.mark.parametrize(
    ("game", "strong", "weak", "games"),
    [
        ("basic", "heuristic", "greedy", 200),
        ("basic", "champion", "greedy", 100),
        ("basic", "hard", "easy", 300),
        ("gin", "heuristic", "greedy", 200),
    ],
)
def test_the_ladder_holds_under_every_house_rule(game, strong, weak, games):
    """With one turn in a hand, play cannot matter. Where the lowest hand scores, hands are also made short."""
    changes = [change for change in GAMES[game].rules.single_changes() if change != {"max_turns": 1}]
    changes = [change for change in changes if not change.keys() & {*GAMES[game].rules.for_wide_cards}]
    if game == "basic":
        changes += [{"stalemate": "lowest", "max_turns": 9}, {"stalemate": "lowest", "max_restocks": 0}]
        changes += [{"one_meld_per_turn": True, "must_discard": True}]
    for change in changes:
        rules = rules_for(game, **change)
        one_hand = min(rules.target, rules.max_hands) == 1
        run = rummysim.simulate([strong, weak], games * (30 if one_hand else 1), rules=rules, seed=77)
        assert run.win_rate(0).above(0.5), change


def test_the_gin_champion_beats_heuristic_in_a_single_hand():
    run = rummysim.simulate(["champion", "heuristic"], 12_000, rules={"game": "gin", "max_hands": 1}, seed=77)
    assert run.win_rate(0).above(0.5)


@pytest.mark.parametrize(
    ("name", "knob"),
    [
        ("heuristic", "sloppiness"),
        ("champion", "sloppiness"),
    ],
)
def test_a_bot_is_weakened_step_by_step(name, knob):
    rates = rummysim.sweep([name, "greedy"], {knob: "0:0.6:0.2"}, 400, seed=1).points["win_rate"]
    assert rates.is_monotonic_decreasing and rates.iloc[-1] < 0.5
