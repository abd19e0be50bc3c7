import tomllib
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
    run = rummysim.tune(bot, games=10_000, seed=1, rules={"target": 30}, out="out/idle.toml")
    assert run.parameters["low"] is False and type(run.parameters["kept"]) is int
    assert run.importance.index[0] == "low" and run.importance.loc["nothing", "change"] == 0
    assert 'strategy = "../bots/idle.py"' in Path("out/idle.toml").read_text()
    assert cli("tune", bot, "--param nothing --rule target=30 --games 5000 --seed 1").out.startswith("No gain")


def test_a_target_rate_is_met_by_sloppiness_alone():
    run = rummysim.tune("heuristic", games=60_000, seed=1, target_rate=0.35, rules={"target": 20})
    assert run.after.value == pytest.approx(0.35, abs=0.02)
    assert [name for name, value in run.parameters.items() if value != run.start[name]] == ["sloppiness"]


def test_copies_are_calibrated_together(cli):
    tuned = cli(
        "tune medium --copies 3 --target-rate 0.6 --rule target=20 --games 48k --seed 1 --out three.toml --json"
    ).json
    assert tuned["parameters"]["sloppiness"] > 0
    assert (tuned["copies"], tuned["strategies"][1]["par"]) == (3, 0.75)
    assert tuned["after"]["win_rate"] == pytest.approx(0.6, abs=0.04)
    again = rummysim.simulate(["greedy", *["three.toml"] * 3], 9600, rules={"target": 20}, seed=2)
    assert again.summary["win_rate"].iloc[1:].sum() == pytest.approx(tuned["after"]["win_rate"], abs=0.04)
    assert "no seat for an opponent" in cli("tune heuristic --copies 2 --players 2", status=2).err


def test_each_copy_of_a_program_has_a_process_of_its_own(program, write):
    (command,) = program(
        on_message='seat = asked["seat"] if asked["type"] == "game" else seat; assert asked.get("seat", seat) == seat'
    )
    write("bot.toml", f"strategy = {command!r}\n[parameters]\nx = {{ default = 0.5, low = 0, high = 1 }}")
    run = rummysim.tune(
        "bot.toml", games=300, copies=2, target_rate=0.5, rules={"max_hands": 1, "max_turns": 9}, seed=1
    )
    assert run.complete and not run.summary["forfeits"].any()


def test_a_finished_search_can_be_extended(cli):
    first = cli("tune miser --games 4000 --seed 1 --folder run --out miser.toml --json").json
    longer = cli("resume run --games 12000 --json").json
    assert longer["search_games"] > 2 * first["search_games"] and longer["complete"]
    assert "--games 12000" in Path("miser.toml").read_text()


def test_values_that_prove_worse_are_not_written(cli, monkeypatch):
    monkeypatch.setattr("rummysim.studies.tune.parameter_search.Search._evolve", lambda *arguments: {"sloppiness": 0.9})
    assert "keeps the old ones" in cli("tune heuristic --param sloppiness --games 4000 --out t.toml --folder run").out
    run, written = rummysim.load("run"), tomllib.loads(Path("t.toml").read_text())
    assert written["parameters"] == run.parameters == run.start and run.to_dict()["kept_old"]
    assert written["tuning"]["win_rate"] == round(run.before.value, 4)


def test_one_number_is_calibrated_closely_at_a_table_of_four(cli):
    text = cli("tune heuristic --players 4 --target-rate 0.2 --games 20k --seed 1 --folder run").out
    assert "not shown" not in text and " yes " in text
    found = f"heuristic:sloppiness={rummysim.load('run').parameters['sloppiness']}"
    rate = rummysim.simulate([found, *["greedy"] * 3], 48_000, seed=2).summary["win_rate"].iloc[0]
    assert rate == pytest.approx(0.2, abs=0.012)


def test_a_wide_range_is_searched_on_a_log_scale_and_choices_as_choices(cli, write):
    knob = """
        import math
        class Me:
            rate: float = param(1.0, 0.000001, 1.0)
            style: str = param("low", choices=["low", "wild", "high", "Also low"])
            depth = param(2, choices=[1, 2, 8])
        def discard(view, me):
            if me.style == "wild" or view.random() < abs(math.log10(me.rate) + 4) / 12:
                return pick(view, view.allowed)
            return view.allowed.highest if me.style == "high" else view.allowed.lowest
    """
    done = cli("tune", write("knob.py", knob), "--games 30k --seed 1 --rule target=30 --json --report tuned.md")
    assert 1e-5 < done.json["parameters"]["rate"] < 1e-3 and done.json["parameters"]["style"] == "high"
    assert done.json["strategies"][1]["compiled"] and "Use 1, 2 or 8" in cli("check knob.py:depth=3", status=2).err


def test_resume_leaves_another_runs_file_alone_though_their_seeds_begin_alike(cli):
    cli("tune miser --games 3000 --rule target=10 --seed 1 --out mine.toml --folder first")
    other = Path("mine.toml").read_text().replace("--seed 1", "--seed 12")
    Path("mine.toml").write_text(other)
    assert "left alone" in cli("resume first").err and Path("mine.toml").read_text() == other
