"""Figures that are easy to get wrong: of nothing, of stand-ins, of too few games, and of independent deals."""

import math
from pathlib import Path

import numpy as np
import pytest

import rummysim
from rummysim.stats.intervals import Rate


def test_an_average_of_nothing_is_null_and_a_stand_in_has_no_habits(cli, write):
    bot = write("bad.py", "def draw(view): raise ValueError('\\x1b[2J\\0oops')")
    done = cli("simulate", bot, "greedy --games 10 --seed 1 --on-error forfeit --out run --json")
    bad, greedy = done.json["strategies"]
    assert (bad["hands"], bad["take_rate"], bad["points_per_win"], bad["forfeits"]) == (0, None, None, 10)
    assert greedy["hands"] == 0 < done.json["hands"] and not rummysim.load("run").worst_losses(0)
    assert cli("resume run --report report.html").out.count("n/a") == 12
    cli("export run --out games.csv")
    for name in ("games.csv", "run/failures.log"):
        assert "oops" in (text := Path(name).read_text()) and text.replace("\n", "").isprintable()


def test_a_share_of_no_scored_hands_is_null(cli):
    stalemates = "greedy random --games 4 --seed 1 --rule max_turns=1 --rule max_hands=1"
    assert cli("simulate", stalemates, "--json").json["game"]["first_mover_hand_rate"]["value"] is None
    assert "no hand has scored" in cli("simulate", stalemates, "--report one.md").out
    assert "n/a" in cli("sweep", stalemates, "--vary target=5,10 --report two.md").out


def test_a_handful_of_games_does_not_say_how_many_would_settle_it(cli):
    assert "would settle" not in cli("simulate heuristic greedy --games 2 --seed 1").out
    assert "would settle" in cli("simulate miser greedy --games 200 --seed 2").out


def test_a_sweep_of_players_holds_each_rate_against_its_par(cli):
    equals = "heuristic heuristic:sloppiness=1e-3"
    done = cli("sweep", equals, "--vary players=2,3,4 --games 480 --seed 1 --deals independent --out run")
    assert done.out.startswith("No point clearly changes") and "first mover wins from" not in done.out
    points = rummysim.load("run").points
    lead = points["win_rate"] - points["par"]
    assert points["win_rate_change"].tolist() == pytest.approx(list(lead - lead[0]))


def test_a_report_of_several_runs_keeps_before_and_after_apart(no_drawing):
    runs = [
        rummysim.tune("miser", games=2000, seed=1),
        rummysim.compare("heuristic", "miser", against="hoarder", seed=1),
    ]
    table = rummysim.write_report(runs, "all.md").read_text("utf-8").split("Win rates, with")[1].split("\n\n")[1]
    names = [line.split("|")[1].strip() for line in table.splitlines()[2:]]
    assert names == ["miser before tuning", "miser after tuning", "heuristic", "miser"]


STUDIES = [
    "simulate greedy random greedy --games 120",
    "tournament greedy random miser --games 40",
    "tournament greedy random miser hoarder --total-games 40",
    "compare heuristic miser --against greedy",
    "sweep greedy random --vary players=2,4 --games 48",
    "tune miser --games 2000",
]


@pytest.mark.parametrize("study", STUDIES)
def test_with_independent_deals_no_deck_is_played_twice(cli, study):
    path = cli(study, "--seed 1 --rule max_hands=2 --deals independent --json").json["run"]
    assert "nothing is left" in cli("resume", path, "--dry-run").out
    assert cli("resume", path, "--dry-run --json").json["games"] == 0
    cli("resume", path, "--add magpie" * ("tournament" in study), "--games 4800" * ("compare" not in study))
    done = cli("replay", path, "--game 0:20 --json")
    decks = [tuple(hand["deck"]) for record in done.lines for hand in record["hands"]]
    assert rummysim.load(path).games["board"].is_unique and len(set(decks)) == len(decks) and not done.err


def test_independent_games_are_the_unit_of_their_interval(cli):
    cli("simulate greedy greedy greedy greedy --games 240 --seed 1 --deals independent --out run")
    first = rummysim.load("run").summary.iloc[0]
    assert first["ci_high"] - first["ci_low"] == pytest.approx(
        4.1 * math.sqrt(first["win_rate"] * (1 - first["win_rate"]) / 240), rel=0.05
    )


@pytest.mark.parametrize("games", [2, 6, 24, 200, 5000])
def test_intervals_of_independent_games_cover_the_truth(games):
    from scipy.stats import binom

    wins = np.arange(games + 1)
    low, high = Rate.of_games(wins, np.full(games + 1, games)).bounds()
    for truth in np.linspace(0.001, 0.999, 200):
        assert binom.pmf(wins, games, truth)[(low <= truth) & (truth <= high)].sum() > 0.95
