"""These are gin rummy's own names in what a bot is shown. In another game they say that nobody knocks."""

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
        """The most deadwood with which a player may knock in this hand, or -1 in a game without knocks."""
        return gin_of(self._state).knock_limit if _is_gin(self._state) else -1

    @property
    def knocker(self) -> int:
        """The seat that has knocked, or -1."""
        return gin_of(self._state).knocked - 1 if _is_gin(self._state) else NOBODY

    @property
    def may_draw_stock(self) -> bool:
        """False where the top card is only offered, so that STOCK passes."""
        return not _is_gin(self._state) or gin_of(self._state).stock_closed == 0

    @property
    def must_knock(self) -> bool:
        """Whether this is the turn that `last_knock` allows at the wall."""
        return _is_gin(self._state) and gin_of(self._state).must_knock != 0


class GinEnd(OfHand, compiled=False):
    __slots__ = ()

    @property
    def gin(self) -> bool:
        """Whether the knocker had no deadwood."""
        return _is_gin(self._state) and gin_of(self._state).gin != 0

    @property
    def undercut(self) -> bool:
        """Whether the defender scored."""
        return _is_gin(self._state) and gin_of(self._state).undercut != 0


class GinWorld(OfHand, compiled=False):
    __slots__ = ()

    @property
    def can_knock(self) -> bool:
        """Whether the mover is to say if it knocks."""
        return self._state.phase == KNOCKING or self._state.phase == KNOCKING_BIG

    def knock(self, wanted: bool) -> None:
        """Answers that, as `knock` would."""
        if not self.can_knock or seam.choose(self._state, KNOCK if wanted else PASS):
            raise ValueError("nobody is to decide on a knock in this world: test can_knock first")
        seam.play_forced(self._state)
