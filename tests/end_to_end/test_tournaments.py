"""Disqualifications, gauntlets, anchors, newcomers and folders of submissions."""

import dataclasses
import random
from pathlib import Path

import pandas as pd
import pytest

import rummysim
from rummysim.games.presets import rules_for
from rummysim.runs.plans.game_index import locate_games
from rummysim.runs.plans.plan import Entrant, Plan, Table, with_own_boards

RARE_CRASH = """
    import os
    def discard(view):
        if view.turn == 0 and view.hand.points % 20 == 0:
            os._exit(3)
        return view.allowed.highest
"""
SHORT = {"seed": 1, "rules": {"max_hands": 2}}


def test_a_disqualification_is_the_same_on_any_workers_and_counts_for_nobody(cli, write):
    field = [write("crash.py", RARE_CRASH), "heuristic", "greedy"]
    one, three = (rummysim.tournament(field, 400, workers=workers, **SHORT) for workers in (1, 3))
    rummysim.tournament(field, 20, out="run", **SHORT)
    for other in (three, rummysim.resume("run", 400)):
        assert other.games.equals(one.games) and other.summary.equals(one.summary)
    forfeited = one.games[one.games["forfeited_seats"] > 0]
    assert forfeited["failure"].str.contains("exited with status 3").tolist() == [True] * 3 + [False] * (
        len(forfeited) - 3
    )
    assert set(forfeited["failure"][3:]) == {"crash was disqualified"}
    alone = rummysim.simulate(field[1:], 400, **SHORT).summary[["games", "wins", "ci_low"]]
    assert one.summary.loc[field[1:], alone.columns].equals(alone)
    text = cli("resume run").out
    assert text.count(str(len(forfeited))) == 4 and f"after game {forfeited['game'].iloc[2]}" in text


def test_the_median_is_no_interval_of_nothing(cli):
    close = cli("tournament hoarder miser magpie blocker counter --seed 1 --games 20 --json").json["strategies"]
    assert all(s["elo_ci95"] != [0, 0] for s in close) and sorted(s["elo"] for s in close)[2] == 0
    assert "  median  " in cli("tournament heuristic miser random --seed 1 --games 2000").out


def test_an_anchor_moves_the_ratings_and_nothing_else(cli):
    plain, anchored = (
        cli("tournament greedy heuristic miser --games 400 --seed 1 --json", more).json
        for more in ("--out plain", "--anchor heuristic --out anchored")
    )
    zero = plain["strategies"][1]["elo"]
    assert [s["elo"] for s in anchored["strategies"]] == pytest.approx([s["elo"] - zero for s in plain["strategies"]])
    assert (plain["anchor"], anchored["anchor"]) == ("greedy", "heuristic")
    cli("report plain --anchor miser --out report.md")
    assert "| miser | 0 | anchor |" in Path("report.md").read_text("utf-8")
    assert "Did you mean miser" in cli("tournament greedy miser --anchor misre", status=2).err


@pytest.mark.parametrize(("players", "size"), [(2, "--games 10"), (3, "--total-games 120"), (4, "--games 24")])
def test_a_gauntlet_plays_only_its_own_tables(cli, players, size):
    for field in ("greedy miser hoarder magpie heuristic", "greedy miser hoarder magpie"):
        result = cli("tournament", field, size, f"--players {players} --gauntlet heuristic --json").json
        games = [strategy["games"] for strategy in result["strategies"]]
        assert games[4] == result["games"] and set(games[:4]) == {result["games"] * (players - 1) // 4}


def rows(run):
    games = run.games.drop(columns=["game", "table"]).astype(object)
    return sorted(map(str, games.itertuples(index=False)))


@pytest.mark.parametrize("players", [2, 3])
def test_newcomers_play_only_their_tables_and_the_result_is_that_of_the_whole_field(cli, players):
    cli(f"tournament greedy miser hoarder --players {players} --games 60 --seed 1 --out run")
    before = {path: path.read_bytes() for path in Path("run").glob("*/*.parquet")}
    left = cli("resume run --add heuristic --dry-run --json").json["games"]
    assert cli("resume run --add heuristic --json").json["games"] == 60 * (3 if players == 2 else 1) + left
    cli("resume run --games 120")
    cli("resume run --add magpie --games 180")
    assert "in the run already" in cli("resume run --add magpie").err
    field = ["greedy", "miser", "hoarder", "heuristic", "magpie"]
    run, whole = rummysim.load("run"), rummysim.tournament(field, 180, players=players, seed=1)
    assert rows(run) == rows(whole) and all(path.read_bytes() == content for path, content in before.items())
    pd.testing.assert_frame_equal(run.summary, whole.summary, atol=1e-4)
    assert (
        not cli(f"replay run --game {len(run.games) - 1}").err and cli("review run magpie --with greedy --games 3").out
    )
    assert len(pd.read_csv("run/standings.csv")) == 5


def test_a_newcomer_to_a_sample_plays_as_much_as_the_others_and_an_edited_bot_is_a_new_one(cli, write):
    for team in "abcd":
        write(f"class/{team}/bot.py", "def discard(view): return view.allowed.lowest")
    cli("tournament class greedy --total-games 300 --seed 1 --workers 1 --out run")
    write("class/a/bot.py", "def discard(view): return view.allowed.highest")
    result = cli("resume run --add class --workers 1 --json").json
    newcomer = result["strategies"][-1]
    assert (len(result["strategies"]), newcomer["name"], newcomer["games"]) == (6, "a/bot#2", 120)
    assert newcomer["elo"] > result["strategies"][0]["elo_ci95"][1]
    cli("simulate greedy random --games 2 --out duel")
    assert "Only a tournament" in cli("resume duel --add miser", status=2).err


@pytest.mark.parametrize("seed", range(20))
def test_every_game_of_a_grown_plan_has_one_place(seed):
    chance, entrant = random.Random(seed), Entrant("", "")
    seats, independent = chance.choice([2, 3, 4]), chance.random() < 0.5

    def tables(first):
        return with_own_boards([Table(tuple(range(seats)))] * chance.randint(1, 4), first)

    plan = Plan(0, chance.randint(1, 3), (entrant,) * seats, (rules_for(),), tables(0), independent=independent)
    for step in range(1, 4):
        earlier = [plan.place(game) for game in range(plan.games)]
        grown = plan.with_tables([entrant], tables(1000 * step))
        plan, fingerprint = dataclasses.replace(grown, rounds=plan.rounds + chance.randint(0, 2)), plan.fingerprint
        places = [plan.place(game) for game in range(plan.games)]
        assert places[: len(earlier)] == earlier and list(map(plan.game_at, places)) == list(range(plan.games))
        boards = [b for s in plan.stages if s.rounds for b in locate_games(plan, s.start, s.stop - s.start).board]
        assert boards == list(map(plan.board, places)) and fingerprint in plan.fingerprints
        assert len(set(boards)) == plan.games // (1 if independent else plan.tables[0].games)


def test_every_folder_of_a_class_is_accounted_for(cli, write, program):
    write("class/team1/bot.js", "")
    write("class/team2/bot.ipynb", "{}")
    write(
        "class/team3/bot.py",
        "import sys\nsys.path.append('lib')\nimport tool\ndef discard(view): return max(view.allowed)",
    )
    write("class/team3/lib/tool.py", "")
    write("class/team4/bot.py", "def discrad(view): pass\ndef draw(view): return STOCK")
    write("class/team5/notes.txt", "")
    write("class/team6/entry.toml", f"strategy = {program('class/team6/main.py')[0].replace('class/team6/', '')!r}")
    done = cli("tournament class --games 2 --workers 1 --rule max_hands=1 --json")
    assert [s["name"] for s in done.json["strategies"]] == ["team3/bot", "team4/bot", "team6/entry", "team1", "team2"]
    assert "exec:" in done.json["disqualified"]["team1"] and "notebook" in done.json["disqualified"]["team2"]
    assert "no bot in team5" in done.err and "discrad is never called; did you mean discard?" in done.err
