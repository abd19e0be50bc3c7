"""These classes add Indian rummy's own members to `View`, `HandEnd` and `World`. In other games nobody ever drops."""

from rummysim.engine import seam
from rummysim.engine.cards import Card, as_card
from rummysim.engine.moves import KNOCK, PASS
from rummysim.engine.state import DROPPING, Hand, OfHand
from rummysim.engine.tagged_masks import tagged
from rummysim.games.indian.rules import IndianRules
from rummysim.games.indian.state import indian_of
from rummysim.games.indian.state_machine import drop_cost
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import lowest_bit

_INDIAN = IndianRules.number


@inline
def is_indian(hand: Hand) -> bool:
    return seam.game_number(hand) == _INDIAN


class IndianView(OfHand, compiled=False):
    __slots__ = ()

    @property
    def cut(self) -> Card:
        """Returns the card that makes its rank wild. Raises ValueError in a game without one."""
        if not is_indian(self._state):
            raise ValueError("only Indian rummy has a cut card")
        return as_card(tagged(self._state.now.cut, 0, self._state.rules.tags))

    @property
    def wild(self) -> int:
        """Returns the rank that is wild in this hand, from 1 to 13, or 0 in a game without wild cards."""
        return lowest_bit(self._state.now.wild) + 1 if is_indian(self._state) else 0

    @property
    def drop_cost(self) -> int:
        """Returns what a drop at the start of your turn costs, or 0 in a game without drops."""
        return drop_cost(self._state) if is_indian(self._state) else 0

    @property
    def draws(self) -> int:
        """Returns how often you have drawn in this hand of Indian rummy, or 0 in another game."""
        return indian_of(self._state).draws[self._state.seat] if is_indian(self._state) else 0


class IndianEnd(OfHand, compiled=False):
    __slots__ = ()

    @property
    def declared(self) -> bool:
        """Returns whether the winner declared, and was not just the last one left."""
        return is_indian(self._state) and indian_of(self._state).declared != 0


class IndianWorld(OfHand, compiled=False):
    __slots__ = ()

    @property
    def can_drop(self) -> bool:
        """Returns whether the mover may now drop. To draw is to play on."""
        return self._state.phase == DROPPING

    def drop(self, wanted: bool) -> None:
        """Drops for the mover if `wanted` is true, and otherwise plays on. Raises ValueError unless `can_drop`."""
        if not self.can_drop or seam.choose(self._state, KNOCK if wanted else PASS):
            raise ValueError("nobody is to decide on a drop in this world: test can_drop first")
        seam.play_forced(self._state)
