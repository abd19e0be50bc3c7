"""These classes add Basic Rummy's own properties to `View` and `HandEnd`."""

from operator import index

from rummysim.engine import seam
from rummysim.engine.cards import Cards, as_cards
from rummysim.engine.state import OfHand
from rummysim.engine.tagged_masks import tagged
from rummysim.engine.width import may_be_wide
from rummysim.games.basic.rules import BasicRules
from rummysim.games.basic.state import basic_of
from rummysim.games.basic.state_machine import went_rummy
from rummysim.games.basic.wide.laying import swappable_in

_BASIC = BasicRules.number


class BasicView(OfHand, compiled=False):
    __slots__ = ()

    @property
    def rummy_possible(self) -> bool:
        """Returns whether you can still go rummy, because you have laid nothing on an earlier turn of this hand."""
        first = self._state.now.first_lay[self._state.seat]
        return first == 0 or first > self._state.now.turn

    @property
    def jokers_owed(self) -> int:
        """Returns how many jokers you have taken from the table in this turn, and must still lay."""
        return basic_of(self._state).owed if self._state.rules.game == _BASIC else 0

    def swaps(self, number: int) -> Cards:
        """Returns the cards that could take the place of a joker in the meld `table[number]`, each once."""
        hand, place = self._state, index(number)
        if not 0 <= place < hand.now.meld_count:
            raise IndexError("there is no such meld on the table")
        if seam.game_number(hand) == _BASIC and may_be_wide(hand):
            return as_cards(tagged(swappable_in(hand, place), 0, hand.rules.tags))
        return as_cards(0)


class BasicEnd(OfHand, compiled=False):
    __slots__ = ()

    @property
    def rummy(self) -> bool:
        """Returns whether the hand's winner went rummy, by going out in one turn without having laid before."""
        return self._state.rules.game == _BASIC and went_rummy(self._state)
