"""This module finds the board, table and seating of each game of a batch, as arrays."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.board_seatings import MOST_SEATINGS, seatings
from rummysim.engine.state import MOST_SEATS
from rummysim.runs.plans.plan import Plan


@dataclass(frozen=True)
class GamePlaces:
    number: NDArray[np.int64]
    board: NDArray[np.int64]  # The number that decides the game's decks.
    deal: NDArray[np.uint8]  # The index of the board among its table's boards of the round.
    group: NDArray[np.int64]
    table: NDArray[np.int32]
    variant: NDArray[np.int16]
    seating: NDArray[np.int8]
    players: NDArray[np.int8]
    entrants: NDArray[np.int32]  # By game and seat; -1 for an empty seat.


@functools.cache
def _slots() -> NDArray[np.int64]:
    """Returns each seat's place in the line-up, by players, seating and seat. An empty seat keeps its number."""
    slots = np.tile(np.arange(MOST_SEATS), (MOST_SEATS + 1, MOST_SEATINGS, 1))
    for players in range(2, MOST_SEATS + 1):
        slots[players, : len(seatings(players)), :players] = seatings(players)
    return slots


@functools.cache
def seats_by_slot() -> NDArray[np.int64]:
    """Returns the seat of each place in the line-up, by players, seating and place."""
    return np.argsort(_slots())


_latest: list[Any] = [None, None]


def _columns_of(plan: Plan) -> Any:
    """Returns the plan's tables and offsets as arrays. The latest are cached, since a tournament has many tables."""
    tables, columns = _latest
    if tables is not plan.tables:
        rows = [
            (
                t.first_board,
                t.board_step,
                t.variant,
                len(t.entrants),
                *t.entrants,
                *[-1] * (MOST_SEATS - len(t.entrants)),
            )
            for t in plan.tables
        ]
        columns = np.array(rows), np.array(plan.offsets)
        _latest[:] = plan.tables, columns
    return columns


def locate_games(plan: Plan, start: int, count: int) -> GamePlaces:
    """Returns the places of `count` games from `start`. Rounds differ only in boards, so one round is repeated."""
    (columns, offsets), stage = _columns_of(plan), plan.stage(start)
    rounds, within = np.divmod(start - stage.start + np.arange(min(count, stage.round_games)), stage.round_games)
    rounds, within = rounds + stage.rounds.start, within + offsets[stage.tables.start]
    table = np.searchsorted(offsets, within, side="right") - 1
    first_board, step, variant, players = columns[table, :4].T
    seating, repeats = within - offsets[table], -(-count // stage.round_games)
    entrants = columns[table[:, None], 4 + _slots()[players, seating, : plan.seats]]
    boards = (first_board + rounds * step + np.arange(repeats)[:, None] * step).ravel()[:count]

    def repeated(values: Any, kind: Any) -> Any:
        return np.tile(values.astype(kind), (repeats, 1)[: values.ndim])[:count]

    deals = np.frombuffer(plan.deals, np.uint8)[within]
    return GamePlaces(
        np.arange(start, start + count),
        boards * plan.deals_a_board + repeated(deals, np.int64) * plan.deal_step,
        repeated(deals, np.uint8),
        boards % plan.groups,
        repeated(table, np.int32),
        repeated(variant, np.int16),
        repeated(seating, np.int8),
        repeated(players, np.int8),
        repeated(entrants, np.int32),
    )
