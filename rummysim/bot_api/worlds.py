"""A bot imagines worlds that fit its view, and plays on them."""

from rummysim.bot_api.likely_hands import improve_hidden_hands
from rummysim.bot_api.view import View, as_view
from rummysim.engine import seam
from rummysim.engine.cards import Card
from rummysim.engine.copies import disguise
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, Move, encode, kind_of
from rummysim.engine.state import (
    DRAWING,
    OVER,
    Hand,
)
from rummysim.games import OwnWorlds
from rummysim.jit.decorators import converter


class World(OwnWorlds):
    """An imagined copy of the hand, for a strategy to play on. It starts at the decision being made."""

    __slots__ = ()

    @property
    def mover_view(self) -> View:
        """The view of whoever is to move. It follows the turn."""
        return as_view(self._state)

    @property
    def over(self) -> bool:
        """Whether the hand has ended."""
        return self._state.phase == OVER

    @property
    def must_draw(self) -> bool:
        """Whether the next move is a draw."""
        return self._state.phase == DRAWING

    @property
    def can_lay(self) -> bool:
        """Whether the mover would be asked to lay, or to show."""
        return seam.can_lay(self._state) != 0

    @property
    def winner(self) -> int:
        """Once it is over: the seat that scored, or -1."""
        return self._state.winner

    @property
    def points(self) -> int:
        """Once it is over: what the winner scored."""
        return self._state.now.points

    def draw(self, source: Move) -> None:
        """Draws STOCK or PILE for the mover."""
        if kind_of(source._code) > DRAW_DISCARD or seam.choose(self._state, source._code):
            raise ValueError("that draw is not legal in this world")
        seam.play_forced(self._state)

    def lay(self, choice: Move) -> None:
        """Makes a move that `lay` or `show` could return."""
        if seam.lay(self._state, choice._code):
            raise ValueError("that lay is not legal in this world")
        seam.play_forced(self._state)

    def discard(self, card: Card) -> None:
        """Discards, which ends the mover's turn."""
        if seam.choose(self._state, encode(DISCARD, card._mask)):
            raise ValueError(
                "that discard is not legal in this world: it needs a draw first, and a card of view.allowed"
            )
        seam.play_forced(self._state)

    def finish(self) -> None:
        """Lets greedy play the hand out in every seat, from any point."""
        seam.finish(self._state)


_as_world = converter(World)


def room_for_a_copy(hand: Hand) -> Hand:
    """Compiled bots take `bytes_needed` of their scratch memory instead."""
    return Hand()


def imagine(view: View, seed: int, likely: bool = False) -> World:
    """A world of its own that fits the view. The same seed gives the same world.

    With `likely`, the opponents hold cards such as good players would have kept by now.

    >>> world = imagine(view, seed=1)
    >>> world.finish()
    >>> world.over
    True
    """
    world = room_for_a_copy(view._state)
    disguise(world, view._state, seed)
    seam.fit_world(world)
    if likely:
        improve_hidden_hands(world)
    seam.play_forced(world)
    return _as_world(world)
