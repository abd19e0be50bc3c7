"""What a seat is shown when a hand or a game has ended."""

from rummysim.bot_api.view import BySeat, View
from rummysim.engine import seam
from rummysim.engine.cards import Cards, as_cards
from rummysim.engine.copies import disguise
from rummysim.engine.counters import MOST_ENDING_FACTS
from rummysim.engine.game_type import game_of
from rummysim.engine.state import NOBODY, Hand
from rummysim.engine.steps import leaders
from rummysim.games import OwnEnds
from rummysim.jit.decorators import converter
from rummysim.jit.instructions import count_bits, lowest_bit


class Hands(BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        return as_cards(self._state.now.hands[index])


_hands = converter(Hands)


class HandEnd(View, OwnEnds):
    """A seat's view of a hand that is over, with its result."""

    __slots__ = ()

    @property
    def winner(self) -> int:
        """The seat that scored, or -1."""
        return self._state.winner

    @property
    def points(self) -> int:
        """What it scored."""
        return self._state.now.points

    @property
    def stalemate(self) -> bool:
        """Whether nobody went out, or in gin rummy whether the hand was void."""
        return self._state.now.stalemate != 0

    @property
    def hands(self) -> Hands:
        """By seat: the cards that it was left with."""
        return _hands(self._state)


class GameEnd(HandEnd):
    """The same for a game's last hand, but with the game's winner."""

    __slots__ = ()

    @property
    def winner(self) -> int:
        """The seat that won the game, or -1 for a shared win."""
        seats = leaders(self._state, self._state.forfeits)
        return lowest_bit(seats) if count_bits(seats) == 1 else NOBODY


HOOKS: dict[str, type[HandEnd]] = {"hand_ended": HandEnd, "game_ended": GameEnd}


def ending_of(hand: Hand) -> dict[str, object]:
    """How a hand has ended, in its game's own terms."""
    facts = [0] * MOST_ENDING_FACTS
    seam.note_ending(hand, facts)
    return {
        name: None if fact < 0 else kind(fact)
        for (name, kind), fact in zip(game_of(hand).ending.items(), facts, strict=False)
    }


def show_ending(seen: Hand, real: Hand) -> Hand:
    """Fills `seen` for the seat to move. All hands are shown, but the stock and others' draws stay hidden."""
    disguise(seen, real, 0)
    seen.now.hands[:] = real.now.hands[:]
    seen.rng[real.seat] = real.rng[real.seat]
    return seen
