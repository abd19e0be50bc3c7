"""`HandEnd` and `GameEnd` are what a seat is shown when a hand or a game has ended."""

from rummysim.bot_api.view import BySeat, View, cards_of
from rummysim.engine import seam
from rummysim.engine.cards import Cards
from rummysim.engine.copies import disguise
from rummysim.engine.counters import MOST_ENDING_FACTS
from rummysim.engine.game_type import game_of
from rummysim.engine.scoring import leaders
from rummysim.engine.state import NOBODY, Hand
from rummysim.games import OwnEnds
from rummysim.jit.decorators import converter
from rummysim.jit.instructions import count_bits, lowest_bit


class Hands(BySeat[Cards]):
    def _at(self, index: int) -> Cards:
        hand = self._state
        shown = index == hand.seat or not hand.now.unshown >> index & 1
        return cards_of(hand, hand.now.hands[index] * shown, hand.now.more.hands[index] * shown)


class Penalties(BySeat[int]):
    def _at(self, index: int) -> int:
        return self._state.now.penalties[index]


_hands, _penalties = converter(Hands), converter(Penalties)


class HandEnd(View, OwnEnds):
    """A `HandEnd` is your seat's view of a finished hand, with the result. A bot's `hand_ended` is given one."""

    __slots__ = ()

    @property
    def winner(self) -> int:
        """Returns the seat that scored in this hand, or -1 if nobody scored."""
        return self._state.winner

    @property
    def points(self) -> int:
        """Returns the points that were scored in this hand."""
        return self._state.now.points

    @property
    def stalemate(self) -> bool:
        """Returns whether the hand ended with nobody going out or, in gin rummy, whether the hand was void."""
        return self._state.now.stalemate != 0

    @property
    def hands(self) -> Hands:
        """Returns, by seat, the cards that each player was left with. A hand that was never shown is empty."""
        return _hands(self._state)

    @property
    def penalties(self) -> Penalties:
        """Returns, by seat, the points that each player's cards or drop gave away in this hand."""
        return _penalties(self._state)


class GameEnd(HandEnd):
    """A `GameEnd` is the `HandEnd` of a game's last hand, but its `winner` is the game's. `game_ended` is given one."""

    __slots__ = ()

    @property
    def winner(self) -> int:
        """Returns the seat that won the game, or -1 for a shared win."""
        seats = leaders(self._state, self._state.forfeits)
        return lowest_bit(seats) if count_bits(seats) == 1 else NOBODY


HOOKS: dict[str, type[HandEnd]] = {"hand_ended": HandEnd, "game_ended": GameEnd}


def ending_of(hand: Hand) -> dict[str, object]:
    """Returns the facts of how a finished hand ended, by the names in `GameType.ending`."""
    facts = [0] * MOST_ENDING_FACTS
    seam.note_ending(hand, facts)
    return {
        name: None if fact < 0 else kind(fact)
        for (name, kind), fact in zip(game_of(hand).ending.items(), facts, strict=False)
    }


def show_ending(seen: Hand, real: Hand) -> Hand:
    """Fills `seen` with the mover's copy of a finished hand, which has the hands that are shown, but not the stock."""
    disguise(seen, real, 0)
    for seat in range(real.rules.players):
        if not real.now.unshown >> seat & 1:
            seen.now.hands[seat], seen.now.more.hands[seat] = real.now.hands[seat], real.now.more.hands[seat]
    seen.rng[real.seat] = real.rng[real.seat]
    return seen
