"""What both environments share: the names and spaces of actions and observations, and the rewards."""

from typing import Any

import numpy as np
from gymnasium import spaces

from rummysim.engine import observations
from rummysim.engine.actions import ACTION_COUNT
from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.observations import HIGHEST, NUMBERS, OBSERVATION_SIZE, PLANES
from rummysim.errors import InputError, quoted
from rummysim.values import Range

VERSION = observations.VERSION
NAME = f"rummy_v{VERSION}"
_KINDS = (
    *("discard {}", "meld the run of three from {}", "meld the set of three without {}"),
    *("lay off {} on a set", "lay off {} above a run", "lay off {} below a run"),
)
ACTIONS = (*(kind.format(card) for kind in _KINDS for card in CARD_NAMES.values()), "draw stock", "draw discard")
OBSERVATION: dict[str, slice | int] = {name: slice(52 * n, 52 * n + 52) for n, name in enumerate(PLANES)}
OBSERVATION |= {name: 52 * len(PLANES) + n for n, name in enumerate(NUMBERS)}


def observation_space() -> spaces.Dict:
    highest = np.full(OBSERVATION_SIZE, HIGHEST, np.int8)
    highest[: 52 * len(PLANES)] = 1
    mask = spaces.Box(0, 1, (ACTION_COUNT,), np.int8)
    return spaces.Dict(observation=spaces.Box(0 * highest, highest, dtype=np.int8), action_mask=mask)


def action_space() -> "spaces.Discrete[np.int64]":
    return spaces.Discrete(ACTION_COUNT)


class Settings:
    """The arguments that both environments take."""

    def __init__(self, players: int, reward: str, on_error: str, version: int) -> None:
        if version != VERSION:
            raise InputError(f"There is no version {quoted(version)} of the environments. This release has {VERSION}.")
        self._players, self._by_points = players, Range(str, choices=("win", "points")).read("reward", reward) != "win"
        self.forfeiting = Range(str, choices=("stop", "forfeit")).read("on_error", on_error) == "forfeit"

    def rewards(self, seat: Any, winners: Any, points_won: Any, points_conceded: Any) -> Any:
        """They add up to 0 over the seats. `winners` has a bit for each, and is 0 while the game goes on."""
        others = self._players - 1
        if self._by_points:
            return points_won - points_conceded / others
        share = (winners >> seat & 1) / np.maximum(np.bitwise_count(winners), 1)
        return (share * self._players - (winners != 0)) / others


def refusal(action: object, where: str = "") -> InputError:
    known = isinstance(action, int) and 0 <= action < ACTION_COUNT
    what = f"{action} ({ACTIONS[action]})" if known and isinstance(action, int) else quoted(action)
    return InputError(
        f"Action {what} is not legal{where}. Choose one that `action_mask` allows, "
        'or pass on_error="forfeit" to let such an action lose the game.'
    )
