from pathlib import Path

import pytest

import rummysim

IDLE = """
    class Me:
        nothing = param(0.5, 0, 1)
        low = param(True)
        kept = param(0, 0, 5)
    def discard(view, me):
        return view.allowed.lowest if me.low else view.allowed.highest
"""


def test_tuning_finds_a_real_gain_and_writes_a_strategy(cli):
    result = cli("tune heuristic:alarm=0,endgame=6 --against greedy --games 100k --seed 1 --out tuned.toml --json").json
    assert result["before"]["ci95"][1] < 0.8 and result["after"]["ci95"][0] > 0.93 and result["gain"]["significant"]
    again = rummysim.simulate(["tuned.toml", "greedy"], 4000, seed=2)
    assert again.plan.strategies[0].parameters == result["parameters"]
    assert again.summary["win_rate"].iloc[0] == pytest.approx(result["after"]["win_rate"], abs=0.015)
    assert "already exists" in cli("tune heuristic --out tuned.toml", status=2).err


def test_the_check_plays_boards_that_the_search_never_saw():
    run = rummysim.tune("miser", ["greedy", "hoarder"], 6000, seed=1, players=3)
    assert run.games["board"].min() > sum(generation.rounds for generation in run.search.generations)
    assert run.search.games + len(run.games) <= 6000


def test_switches_are_tuned_and_an_idle_parameter_brings_no_gain(cli, write):
    bot = write("bots/idle.py", IDLE)
    run = rummysim.tune(bot, games=10_000, seed=1, out="out/idle.toml")
    assert run.parameters["low"] is False and type(run.parameters["kept"]) is int
    assert run.importance.index[0] == "low" and run.importance.loc["nothing", "change"] == 0
    assert 'strategy = "../bots/idle.py"' in Path("out/idle.toml").read_text()
    assert cli("tune", bot, "--param nothing --games 5000 --seed 1").out.startswith("No gain")


def test_a_target_rate_is_met_by_mistakes_alone():
    run = rummysim.tune("heuristic", games=100_000, seed=1, target_rate=0.35)
    assert run.after.value == pytest.approx(0.35, abs=0.02)
    assert [name for name, value in run.parameters.items() if value != run.start[name]] == ["mistakes"]


def test_a_finished_search_can_be_extended(cli):
    first = cli("tune miser --games 4000 --seed 1 --folder run --out miser.toml --json").json
    longer = cli("resume run --games 12000 --json").json
    assert longer["search_games"] > 2 * first["search_games"] and longer["complete"]
    assert "--games 12000" in Path("miser.toml").read_text()
