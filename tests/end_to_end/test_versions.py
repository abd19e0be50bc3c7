"""An author compares today's bot with one that a run stored, against several opponents and at larger tables."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA

import rummysim
from rummysim.runs.naming import name_entrants, name_strategy

BOT = """
    from helper import END
    class Me:
        low = param(3, 1, 9)
    def discard(view, me):
        return sorted(view.allowed)[END if view.turn > me.low else -1]
"""


def test_a_stored_strategy_plays_as_it_did_whatever_became_of_its_files(cli, write):
    write("bots/helper.py", "END = -1")
    write("bots/mine.py", BOT)
    same = "greedy --games 20 --seed 1 --interpret --rule max_hands=2 --json --out"
    then = cli("simulate bots/mine.py:low=5", same, "runs/mon@day").json
    write("bots/helper.py", "END = 0")
    now = cli("simulate mine@runs/mon@day", same, "again").json
    assert now["turns"] == then["turns"] != cli("simulate bots/mine.py:low=5", same, "edited").json["turns"]
    assert now["strategies"][0]["name"] == "mine@mon@day"
    shutil.rmtree("bots")
    assert name_strategy("mine@mon@day@again").parameters == {"low": 5}
    assert name_strategy("old=mine.py@runs/mon@day/:low=2").parameters == {"low": "2"}
    cli("tune mine@runs/mon@day --games 400 --interpret --rule max_hands=1 --out tuned/best.toml")
    assert name_strategy("tuned/best.toml").source.files["helper.py"].endswith(b"END = -1")


def test_strategies_of_format_1_can_be_named(cli):
    sample = DATA / "format-1" / "simulate"
    then = rummysim.load(sample)
    now = rummysim.simulate(
        [f"{label}@{sample}" for label in then.labels],
        6,
        rules=then.plan.variants[0],
        seed=then.seed,
        on_error="forfeit",
    )
    assert now.games["turns"][0] == then.games["turns"][0]


def test_a_wrong_label_or_run_gets_its_cure(cli, write):
    cli("sweep miser greedy --vary low=1,2 --games 2 --out sweep")
    Path("empty").mkdir()
    for name, words in {
        "misre@sweep": "Did you mean miser",
        "miser@sweep": "several sets of parameters",
        "miser@nowhere": "There is no run folder",
        "miser@empty": "is not a run folder",
        f"Ann@{DATA}/format-1/imported": "holds imported games",
    }.items():
        assert words in cli("compare greedy", [name], status=2).err
    write("class/thief.toml", 'strategy = "greedy@../sweep"')
    write("class/fair.toml", 'strategy = "greedy"')
    assert "A submission cannot take" in name_entrants("class").unreadable["thief.toml"]


@pytest.mark.parametrize(("players", "against"), [(3, []), (2, ["greedy", "hoarder"]), (5, ["miser", "greedy"])])
def test_compare_counts_each_board_of_each_opponent(players, against):
    options = {"players": players, "against": against, "rules": {"max_hands": 1}, "seed": 1, "elo1": 0.1}
    run = rummysim.compare("heuristic", "magpie", max_games=800, **options)
    parts, cells, squares = run.plan.cells_a_win, Counter(), Counter()
    for game in run.games.to_dict("records"):
        side, names = game["table"] % 2, [game[f"player_{seat}"] for seat in range(players)]
        seat, scores = names.index(run.labels[side]), [game[f"score_{seat}"] for seat in range(players)]
        sign, winners = 1 - 2 * side, game["winning_seats"]
        cells[game["board"]] += sign * parts * (winners >> seat & 1) // winners.bit_count()
        squares[game["board"]] += sign * (players * scores[seat] - sum(scores))
    wanted = np.bincount(np.array([*cells.values()]) + players * parts * bool(against))
    assert run.tallies.array("span_cells", who=len(wanted)).tolist() == wanted.tolist()
    assert run.tallies.total("span_lead_squares") == sum(lead**2 for lead in squares.values())
    assert len(cells) * players * (1 + bool(against)) == len(run.games) and len(run.to_dict()["opponents"]) == len(
        against
    )


def test_compare_gives_verdicts_at_larger_tables_and_by_opponent(cli):
    shown = cli("compare heuristic miser --against greedy hoarder --players 3 --elo1 50 --seed 1 --out run").out
    assert "heuristic is better than miser against greedy and hoarder at tables of 3" in shown and "\nhoarder " in shown
    lone = cli("compare miser heuristic --players 4 --elo1 50 --seed 1 --json").json
    rate = lone["strategies"][0]["win_rate"]
    assert lone["verdict"] == "H0" and lone["elo"] == pytest.approx(400 * np.log10(3 * rate / (1 - rate)), abs=1)
    assert rummysim.compare("heuristic@run", "heuristic", players=3, elo1=50).verdict == "no difference"
    assert "Put --against before" in cli("compare greedy miser hoarder", status=2).err
