"""A board holds only different seatings, so copies of a strategy never repeat a game."""

import dataclasses
import itertools
import math

import numpy as np
import pytest

import rummysim
from rummysim.games.presets import rules_for
from rummysim.runs.plans.game_index import locate_games
from rummysim.runs.plans.plan import Entrant, Plan, Table
from rummysim.runs.workers.scheduler import Scheduler
from rummysim.stats.intervals import Rate


def games_in(plan):
    """All that decides each game of a table: its board, and the strategy in each seat."""
    places = map(plan.place, range(plan.games))
    return [(p.table, plan.board(p), *(entrant.identity for entrant in plan.seated(p))) for p in places]


def repeats(plan):
    return plan.games - len(set(games_in(plan)))


@pytest.mark.parametrize("kinds", ["aa", "ab", "aba", "aaa", "abc", "abbb", "abab", "abcb", "aaaa", "abcd"])
def test_every_board_has_each_different_seating_once(kinds):
    entrants = tuple(Entrant(str(place), kind) for place, kind in enumerate(kinds))
    before = Plan(1, 3, entrants, (rules_for(),), (Table(tuple(range(len(kinds)))),))
    plan, different = dataclasses.replace(before, copies_apart=True), len(set(itertools.permutations(kinds)))
    located = locate_games(plan, 0, plan.games)
    assert located.board.tolist() == [board for _, board, *_ in games_in(plan)]
    assert not repeats(plan) and set(np.unique(located.board, return_counts=True)[1]) == {different}
    assert (located.board % plan.groups == located.group).all() and plan.fingerprint != before.fingerprint
    assert (games_in(plan) == games_in(before)) == (different == math.factorial(len(kinds)))


@pytest.mark.parametrize(
    "study",
    [
        "simulate miser greedy greedy greedy --games 48",
        "sweep miser greedy --vary players=2,3,4 --games 48",
        "sweep miser miser:low=2 --vary low=1,2 --games 8",
        "tournament a=miser b=miser greedy --games 8",
        "tune miser --copies 2 --games 3000",
        "train --from champion --players 3 --games 200",
    ],
)
def test_no_kind_of_run_repeats_a_game(cli, monkeypatch, study):
    plans, play = [], Scheduler.play

    def watched(self, job, *arguments, **options):
        plans.append(job.plan)
        return play(self, job, *arguments, **options)

    monkeypatch.setattr(Scheduler, "play", watched)
    path = cli(study, "--seed 1 --rule max_hands=2 --json").json["run"]
    if "tournament" in study:
        cli("resume", path, "--add c=greedy --games 12")
    assert not any(map(repeats, plans)) and repeats(dataclasses.replace(plans[-1], copies_apart=False))
    # A replay deals from the plan and not in the engine's loop, and says if its game is not the stored one.
    assert not cli("replay", path, "--game 0:12 --json").err
    assert rummysim.load(path).games["board"].tolist() == [board for _, board, *_ in games_in(plans[-1])]


def test_the_points_of_a_sweep_with_copies_stay_paired():
    games = rummysim.sweep(["miser", "greedy", "greedy"], {"target": [10, 20]}, games=60, seed=1).games
    first, second = (point["board"].tolist() for _, point in games.groupby("table"))
    assert first == second and len(set(first)) == 20


def test_the_sides_of_a_comparison_are_never_copies():
    assert rummysim.compare("greedy", "greedy", seed=1).verdict == "no difference"
    games = rummysim.compare("miser", "greedy", against="greedy", max_games=40, seed=1).games
    assert (games.groupby("board").size() == 4).all()


@pytest.mark.parametrize("lineup", ["greedy greedy", "miser greedy greedy greedy", "miser greedy miser greedy"])
def test_the_board_is_the_unit_of_the_interval(lineup):
    run = rummysim.simulate(lineup.split(), 480, seed=1, rules={"target": 20})
    games, seats = run.games, range(run.seats)
    scores = games[[f"score_{seat}" for seat in seats]].to_numpy()
    best = scores == scores.max(axis=1, keepdims=True)
    seated = games[[f"player_{seat}" for seat in seats]].to_numpy()
    for entrant, label in enumerate(run.labels):
        shares = games.assign(won=(best * (seated == label)).sum(axis=1) / best.sum(axis=1)).groupby("board")["won"]
        wanted = Rate.of_boards(len(shares), 480 / len(shares), shares.mean().sum(), (shares.mean() ** 2).sum())
        assert vars(run.win_rate(entrant)) == pytest.approx(vars(wanted.estimate()))
        assert [end[-1] for end in run.running_rate(0, entrant)[1].bounds()] == pytest.approx(np.array(wanted.bounds()))
