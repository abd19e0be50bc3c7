"""This module asks the judge to rate the options of one decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.bots.compiled.machine_code import compiled_bundled
from rummysim.bots.failures import describe_position
from rummysim.bundled._consultant import COUNT, FAVOURITE, IS_ASKED, KIND
from rummysim.common.errors import RummysimError
from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.game_type import GameType
from rummysim.engine.multisets import Multiset, cards_listed, multiset_of
from rummysim.engine.state import Hand
from rummysim.jit.decorators import FAILED
from rummysim.jit.instructions import call
from rummysim.learning.open_bot import OpenBot
from rummysim.learning.weights import RATING_UNIT, Weights, choosing_layers


@dataclass(frozen=True)
class Opinion:
    costs: dict[
        Multiset, float
    ]  # In the unit of the stakes, by the cards that an option takes, throws, lays or leaves.
    kind: int
    inputs: Any  # The situation, with the option asked about, or else with the judge's own.


_CARDS = np.array(list(CARD_NAMES))


class Consultant:
    """A `Consultant` is the judge in machine code. Its `seat` plays as the trained bot does."""

    def __init__(self, weights: Weights, game: GameType) -> None:
        self._bot = OpenBot(compiled_bundled(f"_{game.learner_prefix}consultant", game))
        self.seat = self._bot.seat
        for name, layer in choosing_layers(weights).items():
            self._bot.me[name][...] = layer

    def opinion(self, hand: Hand, decision: str, cards: Multiset | None = None) -> Opinion:
        """Returns the options' costs, including that of `cards`. The judge's own option is first, and costs 0."""
        me = self._bot.me
        if cards is not None:
            listed = cards_listed(*cards)
            me["numbers"][IS_ASKED], me["wanted"][:] = 1, [listed.count(card) for card in CARD_NAMES]
        if call(getattr(self.seat, decision), hand, self.seat.memory) == FAILED:
            raise RummysimError(f"The judge failed. The fault is rummysim's.\n{describe_position(hand)}")
        numbers, ratings = me["numbers"].tolist(), me["ratings"].tolist()
        options = [multiset_of(_CARDS.repeat(counts).tolist()) for counts in me["cards"][: numbers[COUNT]]]
        own = numbers[FAVOURITE]
        order = sorted(range(numbers[COUNT]), key=lambda option: (option != own, -ratings[option]))
        costs = {options[n]: RATING_UNIT * max(ratings[own] - ratings[n], 0.0) for n in order}
        return Opinion(costs, numbers[KIND], me["inputs"].copy())
