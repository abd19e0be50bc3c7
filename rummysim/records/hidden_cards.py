"""This module fills in the cards that a partial log leaves out, with the kernels of `engine/hidden_cards.py`."""

import random
from collections.abc import Iterable, Sequence
from ctypes import c_int64

from rummysim.common.errors import RecordError
from rummysim.engine import hidden_cards
from rummysim.engine.game_type import game_of
from rummysim.engine.hidden_cards import HiddenCards
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.multisets import multiset_of
from rummysim.engine.scoring import eliminated
from rummysim.engine.state import Hand
from rummysim.engine.text import Text
from rummysim.jit.decorators import FAILED
from rummysim.jit.instructions import address_of

# How sure a card of a deck is: the log puts it there; it is among the undrawn cards, in some order; or it is a guess.
PLACED, UNDRAWN, GUESSED = range(3)
# When a log shows a card of a deck: in its place; only when it is played or left; or never.
AT_ONCE, LATER, NEVER = range(3)
_kernel = KernelsApart("the search for hidden cards", 1)


def seats_in_turn(players: int, dealer: int, out: int) -> list[int]:
    """Returns the seats without a bit in `out`, from the dealer's left."""
    return [seat % players for seat in range(dealer + 1, dealer + 1 + players) if not out >> seat % players & 1]


@_kernel
def _deal(hidden: HiddenCards, hand: Hand, dealer: int, cards_cut: int) -> int:
    hidden_cards.start_deck(hidden, hand.rules)
    for place in range(hidden.listed[0]):
        hidden_cards.name_card(hidden, place, hidden.listed[1 + place])
    hidden.listed_at = 1 + hidden.listed[0]
    hidden_cards.deal_hidden(hidden, dealer, eliminated(hand), cards_cut)
    return 0


@_kernel
def _follow(hidden: HiddenCards, move: int) -> int:
    hidden_cards.follow_move(hidden, move)
    return 0


@_kernel
def _show(hidden: HiddenCards, seat: int, once: int, more: int) -> int:
    hidden_cards.show_held(hidden, seat, once, more)
    return 0


@_kernel
def _fill_in(hidden: HiddenCards, seed: int) -> int:
    hidden_cards.fill_in(hidden, seed)
    return 0


class PartialHand:
    """A `PartialHand` follows the moves of the hand that comes after `last`.

    `stocks` has the deck and each new stock. They may stop short, and hold 0 for an unseen card.
    """

    def __init__(self, last: Hand, dealer: int, stocks: Sequence[Sequence[int]]) -> None:
        listed = [word for stock in stocks for word in (len(stock), *stock)]
        self._game, self._error = game_of(last), Text()
        self._hidden = HiddenCards(
            address_of(self._error), listed=(c_int64 * len(listed))(*listed), listed_count=len(listed)
        )
        self._check(_deal.of(self._game)(self._hidden, last, dealer, self._game.cards_cut))

    def _check(self, status: int) -> None:
        if status == FAILED:
            raise RecordError(str(self._error))

    def follow(self, move: int) -> None:
        self._check(_follow.of(self._game)(self._hidden, move))

    def show(self, seat: int, cards: Iterable[int]) -> None:
        _show.of(self._game)(self._hidden, seat, *multiset_of(cards))

    @property
    def declarers(self) -> int:
        return self._hidden.declarers

    @property
    def guessed_seats(self) -> int:
        return self._hidden.guessed_seats

    @property
    def unknown_seats(self) -> list[int]:
        """Returns the seats that hold a card which has never been seen."""
        return sorted({holder - 1 for holder, card in self._beside_cards(self._hidden.holders) if holder and not card})

    def _beside_cards(self, by_place: list[int]) -> Iterable[tuple[int, int]]:
        stop = self._hidden.stocks[self._hidden.stock_count - 1].stop
        return zip(by_place[:stop], self._hidden.cards[:stop], strict=True)

    def sightings(self) -> bytes:
        """Returns AT_ONCE, LATER or NEVER for each card of `stocks`."""
        pairs = self._beside_cards(self._hidden.is_placed)
        return bytes(AT_ONCE if is_placed else LATER if card else NEVER for is_placed, card in pairs)

    def sureness(self) -> bytes:
        """Returns PLACED, UNDRAWN or GUESSED for each card of `stocks`."""
        hidden = self._hidden
        is_open = self.unknown_seats or (hidden.guessed_seats and hidden.stock_count > 1)
        return bytes(
            PLACED if is_placed else GUESSED if is_open or place < stock.drawn else UNDRAWN
            for stock in hidden.stocks[: hidden.stock_count]
            for place, is_placed in enumerate(hidden.is_placed[stock.start : stock.stop], stock.start)
        )

    def stocks(self, chance: random.Random | None = None) -> list[list[int]]:
        """Returns the deck and each new stock, with the cards that were never seen in the places that are left."""
        hidden = self._hidden
        _fill_in.of(self._game)(hidden, chance.randrange(1, 2**62) if chance else 0)
        return [
            [1 << bit for bit in hidden.filled[stock.start : stock.stop]]
            for stock in hidden.stocks[: hidden.stock_count]
        ]
