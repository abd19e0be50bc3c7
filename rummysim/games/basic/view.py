"""These are Basic Rummy's own names in what a bot is shown."""

from rummysim.engine.state import OfHand
from rummysim.games.basic.rules import BasicRules
from rummysim.games.basic.state_machine import went_rummy

_BASIC = BasicRules.number


class BasicView(OfHand, compiled=False):
    __slots__ = ()

    @property
    def rummy_possible(self) -> bool:
        """Whether you have not laid on an earlier turn."""
        first = self._state.now.first_lay[self._state.seat]
        return first == 0 or first > self._state.now.turn


class BasicEnd(OfHand, compiled=False):
    __slots__ = ()

    @property
    def rummy(self) -> bool:
        """Whether it went out in one turn."""
        return self._state.rules.game == _BASIC and went_rummy(self._state)
