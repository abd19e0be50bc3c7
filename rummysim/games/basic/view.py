"""These classes add Basic Rummy's own properties to `View` and `HandEnd`."""

from rummysim.engine.state import OfHand
from rummysim.games.basic.rules import BasicRules
from rummysim.games.basic.state_machine import went_rummy

_BASIC = BasicRules.number


class BasicView(OfHand, compiled=False):
    __slots__ = ()

    @property
    def rummy_possible(self) -> bool:
        """Returns whether you can still go rummy, because you have laid nothing on an earlier turn of this hand."""
        first = self._state.now.first_lay[self._state.seat]
        return first == 0 or first > self._state.now.turn


class BasicEnd(OfHand, compiled=False):
    __slots__ = ()

    @property
    def rummy(self) -> bool:
        """Returns whether the hand's winner went rummy, by going out in one turn without having laid before."""
        return self._state.rules.game == _BASIC and went_rummy(self._state)
