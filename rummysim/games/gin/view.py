"""These classes add gin rummy's own members to `View`, `HandEnd` and `World`. In other games nobody ever knocks."""

from rummysim.engine import seam
from rummysim.engine.moves import KNOCK, PASS
from rummysim.engine.state import KNOCKING, KNOCKING_BIG, NOBODY, Hand, OfHand
from rummysim.games.gin.rules import GinRules
from rummysim.games.gin.state import gin_of
from rummysim.jit.decorators import inline

_GIN = GinRules.number


@inline
def _is_gin(hand: Hand) -> bool:
    return hand.rules.game == _GIN


class GinView(OfHand, compiled=False):
    __slots__ = ()

    @property
    def knock_limit(self) -> int:
        """Returns the most deadwood with which a player may knock in this hand, or -1 in a game without knocks."""
        return gin_of(self._state).knock_limit if _is_gin(self._state) else -1

    @property
    def knocker(self) -> int:
        """Returns the seat that has knocked, or -1 if nobody has knocked."""
        return gin_of(self._state).knocked - 1 if _is_gin(self._state) else NOBODY

    @property
    def may_draw_stock(self) -> bool:
        """Returns whether the stock may be drawn from. If not, the top discard is only offered, and STOCK passes."""
        return not _is_gin(self._state) or gin_of(self._state).stock_closed == 0

    @property
    def must_knock(self) -> bool:
        """Returns whether this is the turn that `last_knock` allows at the wall: if you take the discard, you knock."""
        return _is_gin(self._state) and gin_of(self._state).must_knock != 0


class GinEnd(OfHand, compiled=False):
    __slots__ = ()

    @property
    def gin(self) -> bool:
        """Returns whether the knocker went gin, with no deadwood."""
        return _is_gin(self._state) and gin_of(self._state).gin != 0

    @property
    def undercut(self) -> bool:
        """Returns whether the defender undercut the knocker, and so scored."""
        return _is_gin(self._state) and gin_of(self._state).undercut != 0


class GinWorld(OfHand, compiled=False):
    __slots__ = ()

    @property
    def can_knock(self) -> bool:
        """Returns whether the mover now has to decide on a knock, which `knock` does."""
        return self._state.phase == KNOCKING or self._state.phase == KNOCKING_BIG

    def knock(self, wanted: bool) -> None:
        """Knocks for the mover if `wanted` is true, and otherwise plays on. Raises ValueError unless `can_knock`."""
        if not self.can_knock or seam.choose(self._state, KNOCK if wanted else PASS):
            raise ValueError("nobody is to decide on a knock in this world: test can_knock first")
        seam.play_forced(self._state)
