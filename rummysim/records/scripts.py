"""`Scripts` hold many games as arrays of cards and moves, from which the engine makes rows."""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine import replay_loop
from rummysim.engine.game_loop import Lineup
from rummysim.engine.game_type import GameType
from rummysim.engine.replay_loop import HandRow, MoveRow, ReplayState, Script
from rummysim.engine.rules import Rules
from rummysim.engine.state import house_rules
from rummysim.jit.decorators import pointer_to

SCRIPT = np.dtype(Script)
_HANDS_AT_ONCE, _MOVES_AT_ONCE = 2**15, 2**17


class DiffersError(Exception):
    """A script does not end with its stored result. The error's argument is the script's number."""


@dataclass(frozen=True)
class Scripts:
    games: NDArray[Any]  # The dtype is SCRIPT.
    game: GameType
    lineups: Sequence[tuple[Rules, int]]  # The rules, and how many play.
    moves: NDArray[np.int64]
    cards: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))
    seed: int = 0

    def replay(self) -> ReplayState:
        """Returns a `ReplayState` that is ready for `rows`. The state holds the addresses of this object's arrays."""
        replay, lineups = ReplayState(count=len(self.games)), (Lineup * len(self.lineups))()
        for lineup, (rules, players) in zip(lineups, self.lineups, strict=True):
            lineup.rules = house_rules(rules, players)
        pointers: Any = pointer_to(self.games, Script), pointer_to(self.moves, ctypes.c_int64), lineups
        replay.scripts, replay.moves, replay.play.lineups = pointers
        replay.cards, replay.play.seed = pointer_to(self.cards, ctypes.c_uint8), self.seed
        return replay


def rows(game: GameType, replay: ReplayState, *, moves: bool) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Yields at least one pair of arrays: some hands' rows and their moves' rows. Each pair overwrites the last."""
    hand_rows, move_rows = np.empty(_HANDS_AT_ONCE, np.dtype(HandRow)), np.empty(_MOVES_AT_ONCE, np.dtype(MoveRow))
    replay.hand_rows, replay.move_rows = pointer_to(hand_rows, HandRow), pointer_to(move_rows, MoveRow)
    replay.hand_room, replay.move_room, state = len(hand_rows), len(move_rows) * moves, replay_loop.FULL
    while state == replay_loop.FULL:
        replay.hand_count = replay.move_count = 0
        if (state := replay_loop.replay_scripts.of(game)(replay)) == replay_loop.DIFFERS:
            raise DiffersError(replay.script)
        yield hand_rows[: replay.hand_count], move_rows[: replay.move_count]
