"""A move is one integer. This module encodes moves, wraps them as `Move` for bots, and writes them as text.

The cards sit where they do in a mask. The bits between the suits hold the rest: 13-15 the kind, 29-31 the seat,
45-47 and 61-62 the number of the meld. All eight kinds are in use, so the moves that only one game has share the
kind OTHER, and are numbered in the meld's bits.
"""

from collections.abc import Iterable
from operator import index

from rummysim.engine.cards import Card, Cards, as_card, as_cards, card_names
from rummysim.engine.masks import DECK, SUIT, ranks_of
from rummysim.engine.memo import Memo
from rummysim.engine.slot_properties import Stored, stored_properties
from rummysim.engine.state import MOST_MELDS, NOBODY
from rummysim.jit.decorators import converter, inline, python_form, with_plain_ints, wrapped

# LAY_BEST and LAY_OUT ask the engine for a whole lay-down; the history shows the single moves that the engine made.
DRAW_STOCK, DRAW_DISCARD, MELD, LAYOFF, DISCARD, LAY_BEST, LAY_OUT, OTHER = range(8)
_NO_SUCH_MELD = 31


@inline
def encode(kind: int, cards: int) -> int:
    return cards | kind << 13


@inline
def onto(meld: int) -> int:
    return (meld & 7) << 45 | (meld >> 3) << 61


@inline
def by_seat(seat: int) -> int:
    return seat << 29


@inline
def kind_of(move: int) -> int:
    return move >> 13 & 7


@inline
def seat_of(move: int) -> int:
    return move >> 29 & 7


@inline
def meld_of(move: int) -> int:
    return move >> 45 & 7 | (move >> 61 & 3) << 3


KNOCK, PASS = encode(OTHER, 0), encode(OTHER, 0) | onto(1)


@inline
def is_knock(move: int) -> bool:
    return kind_of(move) == OTHER and meld_of(move) == 0


@inline
def is_pass(move: int) -> bool:
    return kind_of(move) == OTHER and meld_of(move) == 1


@inline
def is_draw(move: int) -> bool:
    return kind_of(move) <= DRAW_DISCARD


@inline
def is_lay(move: int) -> bool:
    return MELD <= kind_of(move) <= LAYOFF


@inline
def goes_on_pile(move: int) -> bool:
    return kind_of(move) == DISCARD or (is_knock(move) and move & DECK != 0)


@inline
def ends_turn(move: int) -> bool:
    """Returns whether another seat moves after this move, unless the hand is over."""
    return kind_of(move) == DISCARD or is_pass(move)


@inline
def as_seen_by(move: int, seat: int) -> int:
    return move & ~DECK if kind_of(move) == DRAW_STOCK and seat_of(move) != seat else move


def as_all_see(moves: Iterable[int]) -> list[int]:
    return [as_seen_by(move, NOBODY) for move in moves]


@stored_properties
class Move(Stored):
    """A `Move` is one move of a player. `draw`, `lay` and `show` return a `Move`, and `view.history` lists them."""

    __slots__ = (
        "_code", "_discarded", "_drew_stock", "_knocked", "_laid_off", "_meld", "_melded", "_passed", "_seat",
        "_took_discard",
    )  # fmt: skip
    _slot = "_code"
    _code: int

    @property
    def seat(self) -> int:
        """Returns the seat that made this move of `view.history`."""
        return seat_of(self._code)

    @property
    def cards(self) -> Cards:
        """Returns the cards that were moved. The set is empty for another player's draw from the stock."""
        return as_cards(self._code & DECK)

    @property
    def card(self) -> Card:
        """Returns the card drawn, laid off or discarded. Raises ValueError unless the move shows exactly one card."""
        if len(self.cards) != 1:
            raise ValueError("this move does not show exactly one card: use move.cards")
        return as_card(self._code & DECK)

    @property
    def meld(self) -> int:
        """Returns the index in `view.table` of the meld that this move laid or added to."""
        return meld_of(self._code)

    @property
    def drew_stock(self) -> bool:
        """Returns whether the move is a draw from the stock."""
        return kind_of(self._code) == DRAW_STOCK

    @property
    def took_discard(self) -> bool:
        """Returns whether the move is a draw from the discard pile."""
        return kind_of(self._code) == DRAW_DISCARD

    @property
    def melded(self) -> bool:
        """Returns whether the move lays a new meld."""
        return kind_of(self._code) == MELD

    @property
    def laid_off(self) -> bool:
        """Returns whether the move is a lay-off, which adds a card to a meld on the table."""
        return kind_of(self._code) == LAYOFF

    @property
    def discarded(self) -> bool:
        """Returns whether the move is a discard. A knock does not count as a discard."""
        return kind_of(self._code) == DISCARD

    @property
    def knocked(self) -> bool:
        """Returns whether the move is a knock in gin rummy. The move's card, if any, went on the discard pile."""
        return is_knock(self._code)

    @property
    def passed(self) -> bool:
        """Returns whether the move is a pass in gin rummy."""
        return is_pass(self._code)

    def __repr__(self) -> str:
        return move_text(self._code)


as_move = converter(Move, Memo(lambda code: wrapped(Move, index(code))).__getitem__)

STOCK = as_move(encode(DRAW_STOCK, 0))
PILE = as_move(encode(DRAW_DISCARD, 0))
BEST = as_move(encode(LAY_BEST, DECK))
NOTHING = as_move(encode(LAY_BEST, 0))
GO_OUT = as_move(encode(LAY_OUT, 0))


@inline
def best_of(cards: Cards) -> Move:
    """Returns the move that makes the best lay-down from `cards` only, and then lays nothing more this turn.

    >>> best_of(view.hand - same_rank(Card("As")))
    best_of(2d 5h 9s)
    """
    return as_move(encode(LAY_BEST, cards._mask))


@inline
def meld(cards: Cards) -> Move:
    """Returns the move that lays `cards` as one new meld.

    >>> meld(Cards("5c 5d 5h"))
    meld 5c 5d 5h
    """
    return as_move(encode(MELD, cards._mask))


@inline
@python_form(with_plain_ints)
def layoff(card: Card, number: int) -> Move:
    """Returns the move that adds `card` to the meld `view.table[number]`.

    >>> layoff(Card("Jc"), 0)
    layoff Jc 0
    """
    return as_move(encode(LAYOFF, card._mask) | onto(number if 0 <= number < MOST_MELDS else _NO_SUCH_MELD))


def starts_a_choice(moves: list[int], index: int, made_in_hand: int) -> bool:
    return not made_in_hand or is_draw(moves[index - 1]) or ends_turn(moves[index - 1])


def choice_at(moves: list[int], index: int) -> list[int]:
    """Returns the moves of the choice that starts at `index`: a draw alone, or else the rest of the turn."""
    stop = index + 1
    while not (is_draw(moves[index]) or ends_turn(moves[stop - 1]) or stop == len(moves) or is_draw(moves[stop])):
        stop += 1
    return moves[index:stop]


def meld_names(cards: int) -> list[str]:
    """Returns the names of a meld's cards in their order on the table, where a run may go past the king."""
    names, ranks = card_names(cards), ranks_of(cards)
    if ranks & 1 and ranks >> 12 and ranks != SUIT:
        low_end = (~ranks & ranks + 1).bit_length() - 1
        return names[low_end:] + names[:low_end]
    return names


def move_text(move: int) -> str:
    kind, cards = kind_of(move), " ".join(meld_names(move & DECK))
    if kind == LAY_BEST:
        return {0: "NOTHING", DECK: "BEST"}.get(move & DECK, f"best_of({cards})")
    if kind == LAYOFF:
        return f"layoff {cards} {meld_of(move)}"
    if kind == OTHER:
        return "pass" if is_pass(move) else f"knock {cards}".rstrip()
    fixed = {DRAW_STOCK: "draw stock", DRAW_DISCARD: "draw discard", LAY_OUT: "GO_OUT"}
    return fixed.get(kind) or f"{'meld' if kind == MELD else 'discard'} {cards}"


TEXTS = Memo(move_text)


def text_with_card(move: int) -> str:
    """Returns the move's text as `move_text` does, but names the card of a draw from the stock if the card is known."""
    return " ".join([move_text(move), *card_names(move & DECK)]) if kind_of(move) == DRAW_STOCK else move_text(move)
