"""A bot imagines worlds that fit its view, and plays on them."""

from rummysim.bot_api.likely_hands import improve_hidden_hands
from rummysim.bot_api.view import View, as_view
from rummysim.engine import seam
from rummysim.engine.cards import Card
from rummysim.engine.copies import disguise
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, Move, answer_of, encode, kind_of
from rummysim.engine.scoring import reward
from rummysim.engine.state import (
    DRAWING,
    OVER,
    Hand,
)
from rummysim.games import OwnWorlds
from rummysim.jit.decorators import converter
from rummysim.jit.instructions import low_word


class World(OwnWorlds):
    """A `World` is an imagined copy of the hand, for a bot to play on. It starts at the decision being made."""

    __slots__ = ()

    @property
    def mover_view(self) -> View:
        """Returns the view of whoever is to move. The same view changes seat as the turn passes."""
        return as_view(self._state)

    @property
    def over(self) -> bool:
        """Returns whether the hand has ended in this world."""
        return self._state.phase == OVER

    @property
    def must_draw(self) -> bool:
        """Returns whether the next move is a draw."""
        return self._state.phase <= DRAWING

    @property
    def can_lay(self) -> bool:
        """Returns whether the mover would now be asked `lay`, or in gin rummy `show`."""
        return seam.can_lay(self._state) != 0

    @property
    def winner(self) -> int:
        """Returns the seat that scored, once the hand is over, or -1 if nobody has scored."""
        return self._state.winner

    @property
    def points(self) -> int:
        """Returns the points that the winner scored, once the hand is over."""
        return self._state.now.points

    def gain(self, seat: int) -> float:
        """Returns what the hand was worth to a seat, once it is over: what it won, or else its share of the loss."""
        if not 0 <= seat < self._state.rules.players:
            raise IndexError("there is no such seat")
        return reward(self._state, seat) / (self._state.rules.players - 1)

    def draw(self, source: Move) -> None:
        """Draws from STOCK or PILE for the mover. Raises ValueError if the draw is not legal."""
        if kind_of(low_word(source._code)) > DRAW_DISCARD or seam.choose(self._state, low_word(source._code)):
            raise ValueError("that draw is not legal in this world")
        seam.play_forced(self._state)

    def lay(self, choice: Move) -> None:
        """Makes a move that a bot's `lay` or `show` could return. Raises ValueError if the move is not legal."""
        if seam.lay(self._state, answer_of(self._state, choice._code)):
            raise ValueError("that lay is not legal in this world")
        seam.play_forced(self._state)

    def discard(self, card: Card) -> None:
        """Discards a card, which ends the mover's turn unless `can_knock` follows. Raises ValueError if illegal."""
        if seam.choose(self._state, encode(DISCARD, low_word(card._mask))):
            raise ValueError(
                "that discard is not legal in this world: it needs a draw first, and a card of view.allowed"
            )
        seam.play_forced(self._state)

    def finish(self) -> None:
        """Lets the bot `greedy` play the hand out in every seat, from any point."""
        seam.finish(self._state)


_as_world = converter(World)


def room_for_a_copy(hand: Hand) -> Hand:
    """Returns a new `Hand` to copy `hand` into. Compiled bots take `bytes_needed` of their scratch memory instead."""
    return Hand()


def imagine(view: View, seed: int, likely: bool = False) -> World:
    """Returns a new `World` with the unseen cards dealt anew to fit the view. The same seed gives the same world.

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
