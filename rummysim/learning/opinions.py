"""Asks the judge what it thinks of the options of one decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.bots.failures import describe_position
from rummysim.bots.machine_code import compiled_bundled
from rummysim.bundled import _consultant
from rummysim.bundled._consultant import ASKED, COUNT, FAVOURITE, KIND, USUAL
from rummysim.bundled._features import OPTION, SITUATION
from rummysim.engine.game_type import game_type
from rummysim.engine.native_forms import install_native_forms
from rummysim.engine.state import Hand
from rummysim.engine.view import as_view
from rummysim.errors import RummysimError
from rummysim.learning.open_bot import OpenBot
from rummysim.learning.weights import RATING_UNIT, Weights, choosing_layers
from rummysim.native.decorators import FAILED
from rummysim.native.instructions import call


@dataclass(frozen=True)
class Opinion:
    costs: dict[int, float]  # In the unit of the stakes, by the cards that an option takes, throws, lays or leaves.
    kind: int
    inputs: Any  # The situation, with the discard or showing asked about, or else the first option.


def _respaced(cards: int, given: int, wanted: int) -> int:
    """From so many bits a suit to so many."""
    return sum((cards >> given * suit & 0x1FFF) << wanted * suit for suit in range(4))


def _sums(start: Any, signals: Any, weights: Any) -> Any:
    """For each row of signals, `start` plus their products with the weights, added one by one as the bot adds them."""
    used = np.flatnonzero(signals.any(axis=0))
    sums = np.full((len(signals), weights.shape[1]), start, np.float32)
    for term in signals.T[used, :, None] * weights[used, None]:
        sums += term
    return sums


class _InPython(_consultant.Me):  # type: ignore[misc]
    """Python is quicker with whole arrays. A matrix product would round otherwise than the bot, and break its ties."""

    weights: Weights

    def rate(self, options: Any) -> None:
        first, second, last = self.weights[options.kind]
        rows = options.inputs.values[: options.count * OPTION].reshape(-1, OPTION)
        wide = np.maximum(_sums(_sums(0, self.situation.values[None], first), rows, first[SITUATION:]), 0)
        narrow = np.maximum(_sums(second[-1], wide, second), 0)
        options.ratings[: len(rows)] = _sums(0, narrow, last)[:, 0]


class Consultant:
    """Machine code takes seconds to get ready, and is then some thirty times as quick."""

    def __init__(self, weights: Weights, game: str, compiled: bool) -> None:
        self._bot: OpenBot | None = None
        if compiled:
            self._bot = OpenBot(compiled_bundled("_consultant", game))
            self._me = self._bot.me
            for name, layer in choosing_layers(weights).items():
                self._me[name][...] = layer
        else:
            install_native_forms(game_type(game))
            self._python = _InPython()
            self._me = self._python.__dict__
            self._me |= {name: getattr(_InPython, name).copy() for name in ("numbers", "cards", "ratings", "inputs")}
            self._me |= {"sloppiness": 0.0, "weights": weights}

    def opinion(self, hand: Hand, decision: str, cards: int | None = None) -> Opinion:
        """It includes the option of these `cards`. None that the judge would not think of is rated above its own."""
        me = self._me
        me["numbers"][ASKED] = USUAL if cards is None else _respaced(cards, 16, 13)
        if not self._bot:
            getattr(_consultant, decision)(as_view(hand), self._python)
        elif call(getattr(self._bot.seat, decision), hand, self._bot.seat.memory) == FAILED:
            raise RummysimError(f"The judge failed. The fault is rummysim's.\n{describe_position(hand)}")
        kind, count, favourite = (int(me["numbers"][place]) for place in (KIND, COUNT, FAVOURITE))
        ratings, masks = me["ratings"].tolist(), me["cards"].tolist()
        order = sorted(range(count), key=lambda option: (option != favourite, -ratings[option]))
        costs = {_respaced(masks[n], 13, 16): RATING_UNIT * max(ratings[favourite] - ratings[n], 0.0) for n in order}
        return Opinion(costs, kind, me["inputs"].copy())
