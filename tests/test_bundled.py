import ast
import tomllib

import pytest

import rummysim
from rummysim.bots.naming import bundled_names
from rummysim.bots.sources import BUNDLED
from rummysim.engine.rules import GAMES, Rules, single_changes

QUICK = {"search": "search:rollouts=3"}


@pytest.mark.parametrize(("game", "name"), [(game, name) for game in GAMES for name in bundled_names(game)])
class TestContract:
    """Every bundled bot is held to this."""

    @pytest.mark.sampled(3)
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
    assert not [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.attr.startswith("_")]


@pytest.mark.parametrize(
    ("strong", "weak", "games", "least"),
    [
        ("heuristic", "greedy", 4000, 0.95),
        ("counter", "heuristic", 20_000, 0.53),
        ("champion", "greedy", 2000, 0.95),
        ("champion", "heuristic", 2000, 0.60),
        ("champion", "counter", 2000, 0.53),
        ("search:rollouts=10", "greedy", 100, 0.7),
        pytest.param("search:rollouts=40,evidence=2", "heuristic", 2000, 0.5, marks=pytest.mark.thorough),
    ],
)
def test_each_rung_of_the_ladder_beats_the_one_below(strong, weak, games, least):
    assert rummysim.simulate([strong, weak], games, seed=77, workers=1).summary["ci_low"].iloc[0] > least


@pytest.mark.parametrize("name", ["easy", "medium", "hard"])
def test_the_levels_win_as_often_as_their_files_say(name):
    tuning = tomllib.loads((BUNDLED / f"{name}.toml").read_text())["tuning"]
    rate = rummysim.simulate([name, *tuning["against"]], 10_000, seed=77, workers=1).summary["win_rate"].iloc[0]
    assert rate == pytest.approx(tuning["win_rate"], abs=0.02)


def test_gins_heuristic_beats_greedy():
    assert rummysim.simulate(["heuristic", "greedy"], 2000, rules="gin", seed=77).summary["ci_low"].iloc[0] > 0.62


@pytest.mark.parametrize(("game", "name"), [("basic", "heuristic"), ("basic", "counter"), ("gin", "heuristic")])
def test_the_ladder_holds_under_every_house_rule(game, name):
    """With one turn in a hand, play cannot matter. Where the lowest hand scores, hands are also made short."""
    changes = [change for change in single_changes(game) if change != {"max_turns": 1}]
    changes += [{"stalemate": "lowest", "max_turns": 9}, {"stalemate": "lowest", "max_restocks": 0}] * (game == "basic")
    for change in changes:
        rules = Rules(game, **change)
        one_hand = min(rules.target, rules.max_hands) == 1
        run = rummysim.simulate([name, "greedy"], 6000 if one_hand else 200, rules=rules, seed=77)
        assert run.summary["ci_low"].iloc[0] > 0.5, change


def test_mistakes_weaken_heuristic_step_by_step():
    rates = rummysim.sweep(["heuristic", "greedy"], {"mistakes": "0:0.5:0.1"}, 2000, seed=1).points["win_rate"]
    assert rates.is_monotonic_decreasing and rates.iloc[-1] < 0.25
