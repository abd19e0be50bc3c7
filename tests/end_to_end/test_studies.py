"""tournament, compare and sweep."""

from pathlib import Path

import pandas as pd
import pytest

import rummysim

STUDENT = """
    SLIPS = [{:.2f}]
    def discard(view):
        return pick(view, view.allowed) if view.random() < SLIPS[0] else view.allowed.highest
"""


def test_a_tournament_rates_against_greedy(cli):
    result = cli("tournament random heuristic greedy miser --games 2000 --seed 1 --json --out run").json
    random, heuristic, greedy, _ = result["strategies"]
    assert result["games"] == 12_000 and (greedy["elo"], heuristic["rank"], heuristic["rank_range"]) == (0, 1, [1, 1])
    assert 400 < heuristic["elo_ci95"][0] < heuristic["elo"] < heuristic["elo_ci95"][1] and random["elo"] < -500
    assert result["nash"] == {"heuristic": 1} and result["cycles"] == [] and len(result["pairs"]) == 6
    assert pd.read_csv("run/standings.csv")["strategy"].tolist() == ["heuristic", "miser", "greedy", "random"]


def test_a_class_with_broken_bots_ends_in_a_ranking_and_a_report(cli, write, with_twins):
    players, teams, games = 2, (0, 12, 25), "2k"
    for number in teams:
        write(f"class/team{number}/bot.py", STUDENT.format(number / 50))
    write("class/typo.py", "def discard(view) return 1")
    write("class/missing.py", "import nothing_like_this")
    write("class/cheat.py", "def discard(view): return Card('As')")
    write("class/stuck.py", "def draw(view):\n    while view.random() < 2: pass\n    return STOCK")
    options = f"--players {players} --total-games {games} --seed 1 --move-timeout 0.3 --rule target=50"
    result = cli("tournament class", options, "--json --out run --report class.md").json
    ranks = {strategy["name"]: strategy["rank"] for strategy in result["strategies"]}
    assert len(ranks) == len(teams) + 4 and set(result["disqualified"]) == {"typo", "missing", "stuck"}
    assert (
        ranks["team0/bot"] < ranks["team12/bot"] < ranks["team25/bot"] < ranks["cheat"] == len(teams) + 1
        and ranks["stuck"] is None
    )
    assert result["twins"] == [] and "SyntaxError" in Path("class.md").read_text()
    assert len(pd.read_csv("run/standings.csv")) == len(ranks)


@pytest.mark.parametrize(
    ("pair", "verdict", "words"),
    [
        ("heuristic greedy", "H1", "heuristic is better than greedy"),
        ("random greedy", "H0", "random is worse than greedy."),
        ("greedy greedy", "no difference", "No difference"),
        ("miser greedy --max-games 20", "undecided", "Undecided"),
        ("heuristic hoarder --against greedy", "H1", "better than hoarder against greedy"),
    ],
)
def test_compare_gives_each_verdict(cli, pair, verdict, words):
    result = cli("compare", pair, "--seed 1 --json").json
    assert result["verdict"] == verdict and result["games"] < 3000
    assert words in cli("compare", pair, "--seed 1").out


def test_compare_stops_at_the_same_board_on_any_number_of_workers(write):
    bot = write("bot.py", STUDENT.format(0.01))
    one, three = (rummysim.compare("greedy", bot, seed=1, workers=workers) for workers in (1, 3))
    assert one.games.equals(three.games) and one.llr == three.llr >= one.test.upper
    assert (one.trace["llr"].iloc[:-1].abs() < one.test.upper).all()


def test_a_point_of_a_sweep_is_the_simulation_with_those_values(cli):
    points = cli("sweep heuristic greedy --vary target=20:60:20 --vary Alarm=2,3 --games 200 --seed 1 --json").json[
        "points"
    ]
    assert [point["values"] for point in points] == [{"target": t, "alarm": a} for t in (20, 40, 60) for a in (2, 3)]
    alone = cli("simulate heuristic=heuristic:alarm=2 greedy --rule target=40 --games 200 --seed 1 --json").json
    assert (points[2]["turns"], points[2]["strategies"]) == (alone["turns"], alone["strategies"])
    change = points[2]["differences"]["win_rate"]["value"]
    assert change == pytest.approx(points[2]["strategies"][0]["win_rate"] - points[0]["strategies"][0]["win_rate"])


def test_a_sweep_of_players_fills_the_seats_with_the_last_strategy():
    run = rummysim.sweep(["heuristic", "greedy"], {"players": [2, 3, 4]}, 240, seed=1)
    assert run.points["games"].tolist() == [240] * 3
    assert run.summary.loc[4].index.tolist() == ["heuristic", "greedy", "greedy#2", "greedy#3"]
    assert run.games.groupby("players").size().tolist() == [240] * 3


@pytest.mark.parametrize("key", ["alarm", "b.alarm", "heuristic.alarm"])
def test_a_sweep_varies_any_strategys_parameter_in_all_its_seats(key):
    run = rummysim.sweep(["greedy", "heuristic"], {key: [0, 7], "players": [3]}, 60, seed=1)
    alone = rummysim.simulate(["greedy", "heuristic:alarm=7", "heuristic:alarm=7"], 60, seed=1)
    assert run.summary.loc[7]["points_won"].tolist() == alone.summary["points_won"].tolist()
