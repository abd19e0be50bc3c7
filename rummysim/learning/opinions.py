"""This module asks the judge to rate the options of one decision."""

from dataclasses import dataclass
from typing import Any

from rummysim.bots.compiled.machine_code import compiled_bundled
from rummysim.bots.failures import describe_position
from rummysim.bundled._consultant import ASKED, COUNT, FAVOURITE, KIND, USUAL
from rummysim.common.errors import RummysimError
from rummysim.engine.state import Hand
from rummysim.jit.decorators import FAILED
from rummysim.jit.instructions import call
from rummysim.learning.open_bot import OpenBot
from rummysim.learning.weights import RATING_UNIT, Weights, choosing_layers


@dataclass(frozen=True)
class Opinion:
    costs: dict[int, float]  # In the unit of the stakes, by the cards that an option takes, throws, lays or leaves.
    kind: int
    inputs: Any  # The situation, with the option asked about, or else with the judge's own.


def _packed(mask: int) -> int:
    """Converts a mask of cards from 16 bits a suit to 13."""
    return mask & 0x1FFF | mask >> 3 & 0x1FFF << 13 | mask >> 6 & 0x1FFF << 26 | mask >> 9 & 0x1FFF << 39


def _unpacked(bits: int) -> int:
    return bits & 0x1FFF | bits << 3 & 0x1FFF << 16 | bits << 6 & 0x1FFF << 32 | bits << 9 & 0x1FFF << 48


class Consultant:
    """A `Consultant` is the judge in machine code. Its `seat` plays as the trained bot does."""

    def __init__(self, weights: Weights, game: str) -> None:
        self._bot = OpenBot(compiled_bundled("_consultant", game))
        self.seat = self._bot.seat
        for name, layer in choosing_layers(weights).items():
            self._bot.me[name][...] = layer

    def opinion(self, hand: Hand, decision: str, cards: int | None = None) -> Opinion:
        """Returns the options' costs, including that of `cards`. The judge's own option is first, and costs 0."""
        me = self._bot.me
        me["numbers"][ASKED] = USUAL if cards is None else _packed(cards)
        if call(getattr(self.seat, decision), hand, self.seat.memory) == FAILED:
            raise RummysimError(f"The judge failed. The fault is rummysim's.\n{describe_position(hand)}")
        numbers, ratings, masks = me["numbers"].tolist(), me["ratings"].tolist(), me["cards"].tolist()
        own = numbers[FAVOURITE]
        order = sorted(range(numbers[COUNT]), key=lambda option: (option != own, -ratings[option]))
        costs = {_unpacked(masks[n]): RATING_UNIT * max(ratings[own] - ratings[n], 0.0) for n in order}
        return Opinion(costs, numbers[KIND], me["inputs"].copy())
