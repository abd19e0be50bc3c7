"""Imported games have no tables or boards, so their tallies count wins by player and form groups by game."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.counters import BUCKETS, EntrantState, Row
from rummysim.engine.state import MOST_SEATS
from rummysim.jit.decorators import pointer_to
from rummysim.records.scripts import Scripts, rows
from rummysim.runs.tallies.count import Ints, counts_by_game, habit_sums, shares_of, sums
from rummysim.runs.tallies.points import counted_scores, margins

GROUPS = 64


def count_hands(scripts: Scripts, players: Ints) -> tuple[NDArray[Any], list[Ints]]:
    """Returns each game's counts and the tallies of finished hands. `players` is by game and seat, -1 if empty."""
    who, places = np.unique(players, return_inverse=True)
    scripts.games["entrants"] = places.reshape(players.shape)
    sizes = {"hand_points": len(who), scripts.game.histogram.metric: len(who), "hand_turns": len(scripts.lineups)}
    histograms = {name: np.zeros((size, BUCKETS), np.int64) for name, size in sizes.items()}
    entrants: Any = (EntrantState * len(who))()
    replay, counts = scripts.replay(), np.zeros(len(players), np.dtype(Row))
    for name, counted in histograms.items():
        for place, histogram in enumerate(counted):
            holder = replay.play.lineups[place] if name == "hand_turns" else entrants[place]
            setattr(holder, name if hasattr(holder, name) else "own_histogram", pointer_to(histogram, ctypes.c_int64))
    counts["forfeits"] = scripts.games["forfeits"]
    replay.tallying, replay.play.entrants, replay.play.rows = 1, entrants, pointer_to(counts, Row)
    for _ in rows(scripts.game, replay, moves=False):
        pass
    habits = np.array([np.frombuffer(bytes(entrant.habits), np.int64) for entrant in entrants])
    return counts, habit_sums(scripts.game, np.maximum(who, 0), habits, histograms)


def tally_games(
    whole_win: int, start: int, scripts: Scripts, players: Ints, winners: Ints, counts: NDArray[Any]
) -> list[Ints]:
    """Returns the tallies of whole games. `winners` is 0 for an unfinished game, whose finished hands still count."""
    games, number, seated = scripts.games, start + np.arange(len(players)), players >= 0
    variant, size, finished, seats = games["lineup"], seated.sum(axis=1), winners > 0, np.arange(MOST_SEATS)
    by_game, shares = counts_by_game(scripts.game, counts), shares_of(whole_win)
    by_game |= {"games": finished, "leader_wins": shares[winners, (games["dealer"] + 1) % size]}
    parts = sums(by_game | {"whole_game_hands": counts["hands"] * finished}, variant, 0, number % GROUPS)
    parts += sums({"game_hands": finished}, variant, 0, counts["hands"])
    who, forfeited = np.maximum(players, 0), games["forfeits"][:, None] >> seats & 1
    parts += sums({"player_games": seated & finished[:, None], "player_wins": shares[winners]}, size[:, None], who)
    parts += sums({"forfeits": forfeited}, 0, who)
    variants = [rules for rules, _ in scripts.lineups]
    points = margins(counted_scores(games["scores"], games["forfeits"], size, variants, variant), size)
    points *= finished[:, None]
    parts += sums({"player_points": points, "player_point_squares": points**2}, size[:, None], who)
    lost = seated & finished[:, None] & (shares[winners] == 0) & (forfeited == 0)
    scores = games["scores"] * np.array([[-1 if rules.penalty_scoring else 1] for rules, _ in scripts.lineups])[variant]
    behind = np.where(seated, scores, scores[:, :1]).max(axis=1, keepdims=True) - scores
    return parts + sums({"worst_loss": behind * lost}, 0, who, number[:, None])
