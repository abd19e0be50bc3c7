"""This module defines the actions, observations and rewards that both environments share."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium import spaces

from rummysim.common.errors import InputError, quoted
from rummysim.common.values import Range
from rummysim.engine import seam
from rummysim.engine.arrays import HIGHEST
from rummysim.engine.arrays import VERSION as VERSION
from rummysim.engine.copies import small_hand
from rummysim.engine.game_type import GameType, game_for
from rummysim.engine.rules import Rules
from rummysim.engine.state import house_rules
from rummysim.games import game_type
from rummysim.games.presets import rules_for
from rummysim.runs.options import SEEDS


def name_of(game: GameType) -> str:
    return f"{game.environment}_v{VERSION}"


def _names(rules: Rules, players: int) -> tuple[Sequence[str], Sequence[str]]:
    game, hand = game_for(rules), small_hand(house_rules(rules, players))
    return game.planes[: seam.plane_count(hand)], game.numbers[: seam.number_count(hand)]


def observation_parts(rules: Rules, players: int) -> dict[str, slice | int]:
    planes, numbers = _names(rules, players)
    places = {name: slice(52 * n, 52 * n + 52) for n, name in enumerate(planes)}
    return {**places, **{name: 52 * len(planes) + n for n, name in enumerate(numbers)}}


ACTIONS, OBSERVATION = game_type().actions, observation_parts(rules_for(), 2)


def observation_space(rules: Rules, players: int) -> spaces.Dict:
    game, (planes, numbers) = game_for(rules), _names(rules, players)
    highest = np.array([1] * 52 * len(planes) + [HIGHEST] * len(numbers), np.int8)
    mask = spaces.Box(0, 1, (len(game.actions),), np.int8)
    return spaces.Dict(observation=spaces.Box(0 * highest, highest, dtype=np.int8), action_mask=mask)


def action_space(game: GameType) -> "spaces.Discrete[np.int64]":
    return spaces.Discrete(len(game.actions))


class Settings:
    """`Settings` checks and holds the arguments that both environments take."""

    def __init__(self, players: int, reward: str, on_error: str, version: int) -> None:
        if version != VERSION:
            raise InputError(f"There is no version {quoted(version)} of the environments. This release has {VERSION}.")
        self._others, self.by_points = (
            players - 1,
            Range(str, choices=("win", "points")).read("reward", reward) != "win",
        )
        self.forfeiting = Range(str, choices=("stop", "forfeit")).read("on_error", on_error) == "forfeit"
        winners, seats = np.ogrid[: 1 << players, :players]
        share = (winners >> seats & 1) / np.maximum(np.bitwise_count(winners), 1)
        self._for_wins = (share * players - (winners != 0)) / self._others

    def rewards(self, seat: Any, winners: Any, points: Any) -> Any:
        """Returns rewards that sum to 0 over the seats. `winners` has a bit a seat, and is 0 until a game ends."""
        return points / self._others if self.by_points else self._for_wins[winners, seat]


def refusal(game: GameType, action: object, where: str = "") -> InputError:
    known = isinstance(action, int) and 0 <= action < len(game.actions)
    what = f"{action} ({game.actions[action]})" if known and isinstance(action, int) else quoted(action)
    return InputError(
        f"Action {what} is not legal{where}. Choose one that `action_mask` allows, "
        'or pass on_error="forfeit" to let such an action lose the game.'
    )


def whole_numbers(actions: Any, count: int) -> Any:
    """Returns the actions as an array of `count` integers, or else None. Each may come in an array of its own."""
    with suppress(ValueError, TypeError):
        numbers = np.asarray(actions)
        if numbers.dtype.kind in "iu" and numbers.size == count == max(numbers.shape, default=1):
            return numbers.reshape(count)
    return None


def whole_seed(seed: Any) -> int:
    """Returns the seed as an int. Gymnasium allows any whole number from 0, however large."""
    return int(seed) if isinstance(seed, int | np.integer) and seed > SEEDS.high else int(SEEDS.read("seed", seed))


def deals_seed(seed: Any) -> int:
    """Returns the seed that decides the deals. A seed that is too large for a run is hashed."""
    whole = whole_seed(seed)
    return whole if whole <= SEEDS.high else int(np.random.SeedSequence(whole).generate_state(1, np.uint64)[0] >> 11)
