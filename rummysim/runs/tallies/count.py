"""This module counts a batch's tallies: whole numbers whose totals do not depend on how a run is cut into batches.

Each tally is a row (metric, scope, who, key, value). docs/formats.md says what these mean for each metric.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.board_seatings import MOST_SEATINGS, seatings
from rummysim.engine.counters import SHARED_HABITS
from rummysim.engine.game_type import GameType
from rummysim.engine.state import MOST_SEATS
from rummysim.games import GAMES
from rummysim.runs.plans.game_index import GamePlaces, locate_games, seats_by_slot
from rummysim.runs.plans.plan import Plan
from rummysim.runs.tallies.points import counted_scores, margins

Ints = NDArray[np.int64]

WORST_KEPT = 10
TRACED_TABLES = 2
GAME_SUMS = ["games", "hands", "turns", "stalemates", "scored_hands", "leader_hands", "leader_wins"]
METRICS = [
    *("boards", "wins", "squares", "forfeits", "worst_loss"),
    *("span_boards", "span_wins", "span_squares", "span_cells"),
    *("hand_points", "hand_turns", "game_hands"),
    *("points", "span_points", "span_lead_squares", "player_points", "player_point_squares"),
    *GAME_SUMS,
    *(f"own_{habit}" for habit in SHARED_HABITS),
    *("player_games", "player_wins", "whole_game_hands", "trailed", "came_back"),
    *(
        "luck_events",
        "luck_least",
        "luck_most",
        "luck_variance",
        "luck_usual",
        "place_cards",
        "deals",
    ),
    *(
        name
        for game in GAMES.values()
        for name in (game.histogram.metric, *game.game_counts, *(f"own_{habit}" for habit in game.habits))
    ),
]
_FEW_ENTRANTS = 16


@functools.cache
def shares_of(whole: int) -> NDArray[np.int8]:
    """Returns a seat's parts of a win, by the mask of winning seats and by seat."""
    won = np.arange(1 << MOST_SEATS)[:, None] >> np.arange(MOST_SEATS) & 1
    return np.array(won * whole // np.maximum(won.sum(axis=1, keepdims=True), 1), np.int8)


@functools.cache
def span_ends() -> Ints:
    """Returns the rounds after which an estimate is traced and a sequential test looks: every 10, later every 5%."""
    ends = [10]
    while ends[-1] < 10**10:
        ends.append(ends[-1] + max(10, ends[-1] // 20))
    return np.array(ends)


def sums(values: dict[str, Any], scope: Any = 0, who: Any = 0, key: Any = 0) -> list[Ints]:
    """Returns tally rows for each metric: the sums of its values by (scope, who, key), without the zeros."""
    shape = np.shape(next(iter(values.values())))
    if not math.prod(shape):
        return []
    sizes = [int(np.max(part)) + 1 for part in (scope, who, key)]
    places = np.broadcast_to((np.int64(sizes[1]) * scope + who) * sizes[2] + key, shape).ravel()
    if math.prod(sizes) < 4 * len(places) + 4096:
        cells = np.arange(math.prod(sizes))
    else:
        cells, places = np.unique(places, return_inverse=True)
    parts = []
    for metric, value in values.items():
        # A batch's sums stay far below 2**53, so they are exact as floats.
        totals = np.bincount(places, np.ravel(value)).astype(np.int64)
        used = np.flatnonzero(totals)
        index = np.full(len(used), METRICS.index(metric))
        parts.append(np.column_stack([index, *np.unravel_index(cells[used], sizes), totals[used]]))
    return parts


def _worst_losses(plan: Plan, games: GamePlaces, rows: NDArray[Any]) -> Ints:
    sign = np.array([-1 if rules.penalty_scoring else 1 for rules in plan.variants], np.int32)[games.variant]
    scores = [sign * rows["scores"][:, seat] for seat in range(plan.seats)]
    best = functools.reduce(np.maximum, (np.where(games.players > s, scores[s], scores[0]) for s in range(plan.seats)))
    spared = rows["winners"] | rows["forfeits"]  # After a forfeit the score is the stand-in's.
    margin = np.column_stack(
        [(best - scores[s]) * (spared >> s & 1 == 0) * (games.players > s) for s in range(plan.seats)]
    )
    margin, who = margin.ravel(), games.entrants.ravel()
    # The first games set a threshold for each entrant, so that few of the other games need sorting.
    bars, sample = np.zeros(len(plan.strategies), np.int32), len(margin) // 32
    if len(plan.strategies) <= _FEW_ENTRANTS:
        for entrant in range(len(bars)):
            bars[entrant] = np.sort(np.append(margin[:sample][who[:sample] == entrant], [0] * WORST_KEPT))[-WORST_KEPT]
    lost = np.flatnonzero(margin > np.maximum(bars - 1, 0)[who])
    # The sort is stable, so that of equal losses the earliest games are kept.
    lost = lost[np.argsort((who[lost].astype(np.int64) << 32) - margin[lost], kind="stable")]
    lost = lost[np.arange(len(lost)) - np.searchsorted(who[lost], who[lost]) < WORST_KEPT]
    metric = np.full(len(lost), METRICS.index("worst_loss"))
    return np.column_stack([metric, 0 * lost, who[lost], games.number[lost // plan.seats], margin[lost]])


@functools.cache
def _wins_by_slot(whole: int, seats: int) -> NDArray[np.uint64]:
    """Returns each line-up place's share of a win, four to a word, by players, seating and winning seats together."""
    shares = np.zeros((seats + 1, MOST_SEATINGS, 1 << MOST_SEATS, seats + -seats % 4), np.uint16)
    for players in range(2, seats + 1):
        for seating, slots in enumerate(seatings(players)):
            shares[players, seating][:, slots] = shares_of(whole)[:, :players]
    return shares.view(np.uint64).reshape(-1, shares.shape[-1] // 4)


def _shares(plan: Plan, games: GamePlaces, winners: NDArray[Any]) -> Any:
    places = ((games.players * np.int16(MOST_SEATINGS) + games.seating) << MOST_SEATS) + winners
    return _wins_by_slot(plan.whole_win, plan.seats).take(places, axis=0)


def _wins_and_squares(plan: Plan, games: GamePlaces, winners: NDArray[Any], firsts: Ints) -> tuple[Any, Any]:
    """Returns the wins and the sum of each board's squared wins, by table of each round and place in the line-up."""
    shares = _shares(plan, games, winners)
    wins = np.add.reduceat(shares, firsts).view(np.uint16)[:, : plan.seats].astype(float)
    if not games.deal.any():
        return wins, wins**2
    boards = np.zeros_like(shares)
    for word in range(shares.shape[1]):
        np.add.at(boards[:, word], np.arange(len(shares)) - games.seating + games.deal, shares[:, word])
    # A table without copies has one board of up to 30 games, whose square does not fit 16 bits.
    squares = boards.view(np.uint16).astype(np.uint32) ** 2
    return wins, np.add.reduceat(squares.view(np.uint64), firsts).view(np.uint32)[:, : plan.seats]


def _points(plan: Plan, games: GamePlaces, rows: NDArray[Any], firsts: Ints) -> Ints:
    """Returns the `margins` by table of each round and place in the line-up."""
    by_seat = rows["scores"][:, : plan.seats]
    scores = counted_scores(by_seat, rows["forfeits"], games.players, plan.variants, games.variant)
    seats = seats_by_slot()[:, :, : plan.seats].reshape(-1, plan.seats)
    places = seats.take(games.players * np.int16(MOST_SEATINGS) + games.seating, axis=0)
    places += np.arange(0, scores.size, plan.seats)[:, None]
    return margins(np.add.reduceat(scores.take(places), firsts), games.players[firsts])


def _traces(plan: Plan, table: NDArray[Any], span: Ints, wins: Any, squares: Any, points: Ints) -> list[Ints]:
    by_slot = {"span_wins": wins, "span_squares": squares, "span_points": points}
    parts = sums(by_slot, table[:, None], np.arange(plan.seats), span[:, None])
    return parts + sums({"span_boards": np.ones_like(span)}, table, 0, span)


def _by_board(plan: Plan, games: GamePlaces, rows: NDArray[Any]) -> tuple[Any, Ints]:
    """Returns wins and points by table of each round, board and place. A board has the first place in every seat."""
    seats = seats_by_slot()[plan.seats, : plan.tables[0].games, 0]
    boards = np.argsort(seats, kind="stable").reshape(plan.seats, -1)
    wins = _shares(plan, games, rows["winners"]).view(np.uint16)[:, : plan.seats].astype(np.int64)
    by_game = wins, _points(plan, games, rows, np.arange(len(rows)))
    wins, points = (values.reshape(-1, len(seats), plan.seats)[:, boards].sum(axis=1) for values in by_game)
    return wins, points


def _leads(plan: Plan, span: Ints, wins: Any, points: Ints) -> list[Ints]:
    """Counts the first place's result on each board or, in a pair of tables, its lead at the first over the second."""
    sides, board = min(len(plan.tables), 2), plan.seats * plan.whole_win
    own = wins[..., 0] + (board - wins.sum(axis=-1)) // plan.seats  # All share a game that all forfeit.
    cell, lead = own.astype(np.int64) * plan.cells_a_win // plan.whole_win, points[..., 0]
    if sides == 2:
        cell, lead = plan.seats * plan.cells_a_win + cell[::2] - cell[1::2], lead[::2] - lead[1::2]
    parts = sums({"span_cells": np.ones_like(cell)}, 0, cell, span[::sides, None])
    return parts + sums({"span_lead_squares": lead**2}, 0, 0, span[::sides, None])


def _comebacks(plan: Plan, games: GamePlaces, rows: NDArray[Any]) -> list[Ints]:
    trailed = rows["behind"][:, : plan.seats, None] >= np.array(plan.deficits)
    won = shares_of(plan.whole_win)[rows["winners"], : plan.seats, None]
    counts = {"trailed": trailed.sum(axis=1), "came_back": (trailed * won).sum(axis=1)}
    return sums(counts, games.variant[:, None], np.arange(len(plan.deficits)), games.group[:, None])


def counts_by_game(game: GameType, rows: NDArray[Any]) -> dict[str, Any]:
    shared = {name: rows[name] for name in GAME_SUMS if name in (rows.dtype.names or ())}
    return shared | {name: rows["own"][:, place] for place, name in enumerate(game.game_counts)}


def habit_sums(game: GameType, who: Ints, habits: Ints, histograms: dict[str, Ints]) -> list[Ints]:
    """Returns the tally rows of the habits and histograms. `who` is the entrant of each row of `habits`."""
    parts = sums({f"own_{name}": habits[:, i] for i, name in enumerate([*SHARED_HABITS, *game.habits])}, 0, who)
    for name, counts in histograms.items():
        owner, bucket = np.nonzero(counts)
        scope, entrant = (owner, 0) if name == "hand_turns" else (0, who[owner])
        parts += sums({name: counts[owner, bucket]}, scope, entrant, bucket)
    return parts


def tally(plan: Plan, start: int, rows: NDArray[Any], habits: Ints, histograms: dict[str, Ints]) -> Ints:
    games, seats = locate_games(plan, start, len(rows)), np.arange(plan.seats)
    winners = rows["winners"].astype(np.int16)
    firsts = np.flatnonzero(games.seating == 0)
    wins, squares = _wins_and_squares(plan, games, winners, firsts)
    table, group, points = games.table[firsts], games.group[firsts], _points(plan, games, rows, firsts)

    parts = sums({"boards": np.ones(len(table))}, table, 0, group)
    parts += sums({"wins": wins, "points": points}, table[:, None], seats, group[:, None])
    parts += sums({"squares": squares}, table[:, None], seats)
    leader = rows["dealer"].astype(np.int16) + 1
    by_game = {
        "games": np.ones(len(rows)),
        "leader_wins": shares_of(plan.whole_win).ravel()[MOST_SEATS * winners + leader * (leader < games.players)],
    }
    by_game |= counts_by_game(plan.game, rows)
    parts += sums(by_game, games.variant, 0, games.group)
    parts += sums({"game_hands": by_game["games"]}, games.variant, 0, rows["hands"])
    forfeited = np.flatnonzero(rows["forfeits"])
    forfeiters = games.entrants[forfeited][rows["forfeits"][forfeited, None] >> seats & 1 == 1]
    parts += sums({"forfeits": np.ones_like(forfeiters)}, 0, forfeiters)
    parts += habit_sums(plan.game, np.arange(len(habits)), habits, histograms)
    if plan.deficits:
        parts += _comebacks(plan, games, rows)
    if plan.sequential or (len(plan.tables) <= TRACED_TABLES and not plan.additions):
        span = np.searchsorted(span_ends(), (start + firsts) // plan.round_games, side="right")
        parts += _traces(plan, table, span, wins, squares, points)
        if plan.seats == 2:
            parts += _leads(plan, span, wins[:, None], points[:, None])
        elif plan.sequential:
            parts += _leads(plan, span, *_by_board(plan, games, rows))
    return np.concatenate([*parts, _worst_losses(plan, games, rows)])
