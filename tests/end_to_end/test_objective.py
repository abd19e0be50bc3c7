"""With the objective `points`, every kind of run goes by points."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA

import rummysim
from rummysim.engine.rules import Rules
from rummysim.report import several_runs
from rummysim.report.one_run import report_of

ONE_HAND = {"max_hands": 1}
POINTS = {"objective": "points", "rules": ONE_HAND, "seed": 1}


def points_in(games, label, sign=1):
    """The mean of a strategy's score less the others' mean, from the rows of games."""
    scores = games.filter(regex=r"^score_").to_numpy(float, na_value=np.nan)
    own = (games.filter(regex=r"^player_") == label).to_numpy()
    scores, own = scores[own.any(axis=1)], own[own.any(axis=1)]
    return sign * np.mean(scores.mean(axis=1, where=own) - np.nanmean(np.where(own, np.nan, scores), axis=1))


@pytest.mark.parametrize(
    ("players", "rules", "deals"),
    [(2, {}, None), (3, {"scoring": "penalty"}, "independent"), (5, {}, None), (6, {"scoring": "penalty"}, None)],
)
def test_points_are_those_of_the_games(players, rules, deals):
    lineup = ["heuristic", "greedy", "greedy", "miser", "hoarder", "greedy"][:players]
    run = rummysim.simulate(lineup, 120, rules=rules | ONE_HAND, deals=deals, seed=1)
    wanted = [points_in(run.games, label, -1 if rules else 1) for label in run.labels]
    assert run.summary["points"].tolist() == pytest.approx(wanted)
    first = run.to_dict()["strategies"][0]
    assert run.to_dict()["objective"] == "wins" and first["points_ci95"][0] < first["points"] < first["points_ci95"][1]


def test_a_bot_that_wins_less_often_can_come_first():
    field = ["heuristic", "greedy", "miser", "hoarder"]
    by_wins, run = (rummysim.tournament(field, 2000, **POINTS | {"objective": one}) for one in ("wins", "points"))
    assert (by_wins.summary.index[0], run.summary.index[0]) == ("hoarder", "heuristic")
    assert run.summary["elo"].to_dict() == by_wins.summary["elo"].to_dict() == by_wins.summary["rating"].to_dict()
    assert "heuristic comes first of 4 on points" in report_of(run).verdict()[0]
    assert "though it wins fewer games" in " ".join(report_of(run).surprises())
    pair = run.to_dict()["pairs"][0]
    together = run.games[run.games.filter(regex="^player_").isin([pair["strategy"], pair["opponent"]]).all(axis=1)]
    assert pair["points"] == pytest.approx(points_in(together, "heuristic")) and 0 < pair["share"] < 1
    assert "points a game over greedy" in rummysim.figures(run)["ratings"].axes[0].get_xlabel()


def test_one_board_leaves_the_intervals_of_points_open(cli):
    result = cli("tournament heuristic greedy miser --games 2 --objective points --json").json
    assert result["pairs"][0]["points_low"] is None and result["strategies"][0]["points_ci95"] == [None, None]


def test_the_rules_choose_the_objective_and_a_run_keeps_it(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Rules, "objective", "points")
        assert "beats greedy on points" in cli("simulate heuristic greedy --games 100 --seed 1 --out run").out
        assert cli("tune heuristic --param alarm --games 200 --target-rate 0.6 --json").json["objective"] == "wins"
    assert cli("resume run --games 120 --json").json["objective"] == "points"
    assert "--objective points" in rummysim.load("run").manifest.command
    with pytest.raises(rummysim.InputError, match="keeps its objective"):
        rummysim.resume("run", objective="wins")
    assert "win rate" in cli("tune heuristic --target-rate 0.6 --objective points", status=2).err
    assert "Did you mean points" in cli("simulate greedy greedy --objective point", status=2).err
    manifest = Path("run/manifest.json")
    manifest.write_text(manifest.read_text().replace('"objective": "points"', '"objective": "wins"'))
    assert "edited" in cli("report run", status=2).err


def test_a_run_from_before_has_no_points_even_when_it_goes_on(cli):
    shutil.copytree(DATA / "format-1" / "tournament", "run")
    for result in (rummysim.load("run").to_dict(), cli("resume run --games 200 --json").json):
        assert result["objective"] == "wins"
        assert all((one["points"], one["points_ci95"]) == (None, [None, None]) for one in result["strategies"])


@pytest.mark.parametrize("against", [None, "greedy"])
def test_compare_goes_by_points(against):
    run = rummysim.compare("heuristic", "hoarder", against=against, out="run", **POINTS)
    wanted = points_in(run.games, "heuristic") - (points_in(run.games, "hoarder") if against else 0)
    assert run.verdict == "H1" and run.gain.value == pytest.approx(wanted) and run.to_dict()["elo"] < 0
    assert rummysim.load("run").trace.equals(run.trace) and run.trace["games"].iloc[-1] == len(run.games)
    assert "normalised Elo" in report_of(run).verdict()[0]


def test_a_sweep_over_table_sizes_goes_by_points():
    run = rummysim.sweep(["heuristic", "greedy"], {"players": [2, 4, 3]}, 240, **POINTS)
    wanted = np.array([points_in(run.games[run.games["players"] == size], "heuristic") for size in (2, 4, 3)])
    assert run.points["points_change"].tolist() == pytest.approx(wanted - wanted[0])
    assert "points" in report_of(run).verdict()[0]


def test_tune_searches_and_checks_by_points():
    run = rummysim.tune("heuristic:patience=2", games=6000, params=["patience"], copies=2, out="t.toml", **POINTS)
    assert run.after.value == pytest.approx(points_in(run.games, "after")) == run.to_dict()["after"]["points"]
    assert run.gain.value == pytest.approx(run.after.value - run.before.value) and run.gain.value > 1
    assert run.history["mean_points"].max() > 1 and 0 < run.to_dict()["after"]["win_rate"] < 1
    assert "points a game" in report_of(run).document().verdict[0] and "points a game" in Path("t.toml").read_text()


def test_runs_on_points_are_pooled_on_points():
    runs = [rummysim.simulate(["heuristic", "greedy"], 200, **POINTS | {"seed": seed}) for seed in (1, 2)]
    mean = np.mean([run.summary["points"]["heuristic"] for run in runs])
    assert f"heuristic nets {mean:+.0f} points a game" in several_runs.document_of(runs, 0).verdict[0]


def test_imported_games_have_points(cli):
    run = rummysim.simulate(["heuristic", "greedy", "miser"], 12, rules=ONE_HAND, seed=1, out="run")
    Path("games.jsonl").write_text(cli("replay run --game 0: --json").out)
    imported = rummysim.import_records("games.jsonl").summary
    assert imported["points"].to_dict() == pytest.approx(run.summary["points"].to_dict())
    assert (imported["points_low"] < imported["points"]).all()
