"""A batch's tallies: whole numbers that add up to the same, however a run is cut into batches.

Each tally is a row (metric, scope, who, key, value). docs/formats.md says what these mean for each metric.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.games import Habits, seatings
from rummysim.runs.plan import Plan

Ints = NDArray[np.int64]

WHOLE_WIN = 12  # Wins are counted in twelfths, so that two, three or four can share one.
WORST_KEPT = 10
TRACED_TABLES = 2
HABITS = [field[0] for field in Habits._fields_]
GAME_SUMS = ["games", "hands", "turns", "stalemates", "scored_hands", "leader_hands", "leader_wins"]
METRICS = [
    *("boards", "wins", "squares", "forfeits", "worst_loss"),
    *("span_boards", "span_wins", "span_squares", "span_cells"),
    *("hand_points", "first_lay", "hand_turns", "game_hands"),
    *GAME_SUMS,
    *(f"own_{habit}" for habit in HABITS),
]
_SHARE = np.array([WHOLE_WIN // max(seats.bit_count(), 1) for seats in range(16)])


@functools.cache
def span_ends() -> Ints:
    """The rounds after which the estimate is traced and a sequential test looks: every 10, later every 5%."""
    ends = [10]
    while ends[-1] < 10**10:
        ends.append(ends[-1] + max(10, ends[-1] // 20))
    return np.array(ends)


@functools.cache
def _slots() -> Ints:
    """By players, seating and seat: the place in the line-up. Empty seats keep their own number."""
    slots = np.tile(np.arange(4), (5, 24, 1))
    for players in (2, 3, 4):
        slots[players, : len(seatings(players)), :players] = seatings(players)
    return slots


@dataclass(frozen=True)
class Games:
    """Where each game of a batch sits in the plan."""

    number: Ints
    round: Ints
    table: Ints
    seating: Ints
    board: Ints
    players: Ints
    variant: Ints
    slots: Ints  # By game and seat.
    entrants: Ints  # By game and seat; -1 for an empty seat.


class _TableColumns:
    """The tables of the latest plan as arrays: a tournament has too many to convert for every batch."""

    tables: object = None
    columns: Ints

    @classmethod
    def of(cls, plan: Plan) -> Ints:
        if cls.tables is not plan.tables:
            rows = [(t.first_board, len(t.entrants), t.variant, *(*t.entrants, -1, -1)[:4], t.board_step) for t in plan.tables]
            cls.tables, cls.columns = plan.tables, np.array(rows)
        return cls.columns


def locate_games(plan: Plan, start: int, count: int) -> Games:
    number = np.arange(start, start + count)
    rounds, within = np.divmod(number, plan.round_games)
    offsets = np.array(plan.offsets)
    table = np.searchsorted(offsets, within, side="right") - 1
    columns, seating = _TableColumns.of(plan), within - offsets[table]
    players = columns[table, 1]
    slots = _slots()[players, seating]
    board = columns[table, 0] + rounds * columns[table, 7]
    entrants = columns[table[:, None], 3 + slots]
    return Games(number, rounds, table, seating, board, players, columns[table, 2], slots, entrants)


def _sums(values: dict[str, Any], scope: Any = 0, who: Any = 0, key: Any = 0) -> list[Ints]:
    """For each metric, the sums of its values by (scope, who, key), without the zeros."""
    labels = [part.ravel() for part in np.broadcast_arrays(scope, who, key, next(iter(values.values())))[:3]]
    if not len(labels[0]):
        return []
    sizes = [int(part.max()) + 1 for part in labels]
    places = np.ravel_multi_index(labels, sizes)
    if places.max() < 4 * len(places) + 4096:
        cells = np.arange(places.max() + 1)
    else:
        cells, places = np.unique(places, return_inverse=True)
    parts = []
    for metric, value in values.items():
        totals = np.zeros(len(cells), np.int64)
        np.add.at(totals, places, np.ravel(value).astype(np.int64, copy=False))
        used = np.flatnonzero(totals)
        index = np.full(len(used), METRICS.index(metric))
        parts.append(np.column_stack([index, *np.unravel_index(cells[used], sizes), totals[used]]))
    return parts


def _worst_losses(games: Games, rows: NDArray[Any], shares: Ints) -> Ints:
    scores = rows["scores"].astype(np.int64)
    margin = (scores.max(axis=1, keepdims=True) - scores).ravel()
    lost = np.flatnonzero((shares == 0).ravel() & (games.entrants >= 0).ravel() & (margin > 0))
    who = games.entrants.ravel()[lost]
    # Stable, so that of equal losses the earliest games are kept.
    order = np.argsort((who << 20) - margin[lost], kind="stable")
    who, lost = who[order], lost[order]
    kept = np.arange(len(who)) - np.searchsorted(who, who) < WORST_KEPT
    who, lost = who[kept], lost[kept]
    metric = np.full(len(who), METRICS.index("worst_loss"))
    return np.column_stack([metric, 0 * who, who, games.number[lost // 4], margin[lost]])


def _traces(plan: Plan, table: Ints, rounds: Ints, wins: Ints) -> list[Ints]:
    span = np.searchsorted(span_ends(), rounds, side="right")
    parts = _sums({"span_boards": np.ones_like(span)}, table, 0, span)
    parts += _sums({"span_wins": wins, "span_squares": wins**2}, table[:, None], np.arange(4), span[:, None])
    if plan.seats == 2:
        # The first entrant's share of a board in quarters, 0 to 4; with two tables, 4 + the first's - the second's.
        quarters = ((wins[:, 0] - wins[:, 1]) // WHOLE_WIN + 2).reshape(-1, len(plan.tables))
        cell = quarters[:, 0] if len(plan.tables) == 1 else 4 + quarters[:, 0] - quarters[:, 1]
        parts += _sums({"span_cells": np.ones_like(cell)}, 0, cell, span[:: len(plan.tables)])
    return parts


def tally(plan: Plan, start: int, rows: NDArray[Any], habits: Ints, histograms: dict[str, Ints]) -> Ints:
    games, seats = locate_games(plan, start, len(rows)), np.arange(4)
    shares = (rows["winners"][:, None] >> seats & 1) * _SHARE[rows["winners"]][:, None]
    by_slot = np.empty_like(shares)
    np.put_along_axis(by_slot, games.slots, shares, axis=1)
    firsts = np.flatnonzero(games.seating == 0)
    wins, table, group = np.add.reduceat(by_slot, firsts), games.table[firsts], games.board[firsts] % plan.groups

    parts = _sums({"boards": np.ones_like(table)}, table, 0, group)
    parts += _sums({"wins": wins}, table[:, None], seats, group[:, None])
    parts += _sums({"squares": wins**2}, table[:, None], seats)
    leader_wins = shares[np.arange(len(rows)), (rows["dealer"] + 1) % games.players]
    by_game = {"games": np.ones_like(leader_wins), "leader_wins": leader_wins}
    by_game |= {name: rows[name].astype(np.int64) for name in GAME_SUMS if name not in by_game}
    parts += _sums({n: np.add.reduceat(v, firsts) for n, v in by_game.items()}, games.variant[firsts], 0, group)
    parts += _sums({"game_hands": by_game["games"]}, games.variant, 0, rows["hands"])
    forfeiters = games.entrants[rows["forfeits"][:, None] >> seats & 1 == 1]
    parts += _sums({"forfeits": np.ones_like(forfeiters)}, 0, forfeiters)
    parts += _sums({f"own_{name}": habits[:, i] for i, name in enumerate(HABITS)}, 0, np.arange(len(habits)))
    for name, counts in histograms.items():
        owner, bucket = np.nonzero(counts)
        scope, who = (owner, 0) if name == "hand_turns" else (0, owner)
        parts += _sums({name: counts[owner, bucket]}, scope, who, bucket)
    if len(plan.tables) <= TRACED_TABLES:
        parts += _traces(plan, table, games.round[firsts], wins)
    return np.concatenate([*parts, _worst_losses(games, rows, shares)])
