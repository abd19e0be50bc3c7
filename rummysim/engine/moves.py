"""A move is one integer. This module encodes moves, wraps them as `Move` for bots, and writes them as text.

The cards sit where they do in a mask. The bits between the suits hold the rest: 13-15 the kind, 29-31 the seat,
45-47 and 61-62 the number of the meld. All eight kinds are in use, so the moves that only one game has share the
kind OTHER, and are numbered in the meld's bits. A move that is no lay has no meld, and so has room for JOKER. A lay
with jokers or second copies is packed by `packed_lays.py`.
"""

from collections.abc import Iterable
from operator import index

from rummysim.engine.cards import CARD_NAMES, Card, Cards, as_card, as_cards
from rummysim.engine.masks import ANY_CARD, DECK, SUIT, ranks_of
from rummysim.engine.memo import Memo
from rummysim.engine.multisets import Multiset, cards_listed, jokers_in, moved
from rummysim.engine.packed_lays import PACKED, SWAP, declared_in, packed, packed_swap, unpacked
from rummysim.engine.slot_properties import Stored, stored_properties
from rummysim.engine.state import MOST_MELDS, NOBODY, Hand
from rummysim.engine.tagged_masks import TAGS, WIDE, more_of, tagged, tags_of
from rummysim.jit.decorators import converter, inline, wrapped
from rummysim.jit.instructions import high_word, is_one_word, low_word, two_words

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


KNOCK, PASS, DROP, DECLARE, WRONG_DECLARE = (encode(OTHER, 0) | onto(number) for number in range(5))
_WHICH_OTHER = encode(7, 0) | onto(7)
_OTHER_VERBS = {KNOCK: "knock", PASS: "pass", DROP: "drop"}
_BY_HAND = onto(1)  # Marks a LAY_BEST whose further copies are given by their places in the mover's hand.


@inline
def is_knock(move: int) -> bool:
    return move & _WHICH_OTHER == KNOCK


@inline
def is_pass(move: int) -> bool:
    return move & _WHICH_OTHER == PASS


@inline
def is_drop(move: int) -> bool:
    return move & _WHICH_OTHER == DROP


@inline
def is_declaration(move: int) -> bool:
    return move & _WHICH_OTHER == DECLARE or is_wrong_declaration(move)


@inline
def is_wrong_declaration(move: int) -> bool:
    """Returns whether the move is a declaration that only a record can hold, as its cards are not valid."""
    return move & _WHICH_OTHER == WRONG_DECLARE


@inline
def is_draw(move: int) -> bool:
    return kind_of(move) <= DRAW_DISCARD


@inline
def is_lay(move: int) -> bool:
    return MELD <= kind_of(move) <= LAYOFF


@inline
def is_packed(move: int) -> bool:
    return move & PACKED == PACKED and is_lay(move)


@inline
def is_swap(move: int) -> bool:
    return is_packed(move) and move & SWAP != 0


@inline
def goes_on_pile(move: int) -> bool:
    return kind_of(move) == DISCARD or (kind_of(move) == OTHER and move & ANY_CARD != 0)


@inline
def ends_turn(move: int) -> bool:
    """Returns whether another seat moves after this move, unless the hand is over."""
    return kind_of(move) == DISCARD or (kind_of(move) == OTHER and not is_knock(move))


@inline
def as_seen_by(move: int, seat: int) -> int:
    return move & ~ANY_CARD if kind_of(move) == DRAW_STOCK and seat_of(move) != seat else move


@inline
def cards_in(move: int) -> Multiset:
    """Returns the cards that a move shows. Those of a swap are the natural card alone."""
    if is_packed(move):
        return unpacked(move)
    return move & (DECK if MELD <= kind_of(move) <= LAYOFF else ANY_CARD), 0


@inline
def answer_of(hand: Hand, code: int) -> int:
    """Returns a `Move`'s code as one word. Only `best_of` needs its second, and only for the cards that are held."""
    if not high_word(code) or kind_of(low_word(code)) != LAY_BEST:
        return low_word(code)
    held, held_more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
    return encode(LAY_BEST, low_word(code) & held | moved(more_of(code), held_more, DECK & ~held)) | _BY_HAND


@inline
def cards_to_lay(hand: Hand, move: int) -> Multiset:
    """Returns the mover's cards from which an answer of the kind LAY_BEST may lay."""
    held, held_more = hand.now.hands[hand.seat], hand.now.more.hands[hand.seat]
    if move & _BY_HAND:
        return held & move, moved(move, DECK & ~held, held_more)
    return (held, held_more) if move & DECK == DECK else (held & move & DECK, 0)


def as_all_see(moves: Iterable[int]) -> list[int]:
    return [as_seen_by(move, NOBODY) for move in moves]


@stored_properties
class Move(Stored):
    """A `Move` is one move of a player. `draw`, `lay` and `show` return a `Move`, and `view.history` lists them."""

    __slots__ = (
        "_code", "_declared", "_discarded", "_drew_stock", "_dropped", "_knocked", "_laid_off", "_meld", "_melded",
        "_passed", "_seat", "_swapped", "_took_discard",
    )  # fmt: skip
    _slot, _tags = "_code", TAGS
    _code: int

    @property
    def seat(self) -> int:
        """Returns the seat that made this move of `view.history`."""
        return seat_of(low_word(self._code))

    @property
    def cards(self) -> Cards:
        """Returns the cards that were moved. The set is empty for another player's draw from the stock."""
        if is_one_word(self._code):
            return as_cards(self._code & DECK)
        once, more = cards_in(low_word(self._code))
        return as_cards(tagged(once, more | more_of(self._code), tags_of(self._code)))

    @property
    def card(self) -> Card:
        """Returns the card drawn, laid off or discarded. Raises ValueError unless the move shows exactly one card."""
        if len(self.cards) != 1:
            raise ValueError("this move does not show exactly one card: use move.cards")
        return as_card(self.cards._mask)

    @property
    def meld(self) -> int:
        """Returns the index in `view.table` of the meld that this move laid or added to."""
        return meld_of(low_word(self._code))

    @property
    def drew_stock(self) -> bool:
        """Returns whether the move is a draw from the stock."""
        return kind_of(low_word(self._code)) == DRAW_STOCK

    @property
    def took_discard(self) -> bool:
        """Returns whether the move is a draw from the discard pile."""
        return kind_of(low_word(self._code)) == DRAW_DISCARD

    @property
    def melded(self) -> bool:
        """Returns whether the move lays a new meld."""
        return kind_of(low_word(self._code)) == MELD

    @property
    def laid_off(self) -> bool:
        """Returns whether the move is a lay-off, which adds a card to a meld on the table."""
        return kind_of(low_word(self._code)) == LAYOFF and not is_swap(low_word(self._code))

    @property
    def swapped(self) -> bool:
        """Returns whether the move puts its card in the place of a joker on the table."""
        return is_swap(low_word(self._code))

    @property
    def discarded(self) -> bool:
        """Returns whether the move is a discard. A knock does not count as a discard."""
        return kind_of(low_word(self._code)) == DISCARD

    @property
    def knocked(self) -> bool:
        """Returns whether the move is a knock in gin rummy. The move's card, if any, went on the discard pile."""
        return is_knock(low_word(self._code))

    @property
    def passed(self) -> bool:
        """Returns whether the move is a pass in gin rummy."""
        return is_pass(low_word(self._code))

    @property
    def dropped(self) -> bool:
        """Returns whether the move is a drop in Indian rummy."""
        return is_drop(low_word(self._code))

    @property
    def declared(self) -> bool:
        """Returns whether the move is a declaration in Indian rummy. The move's card went on the discard pile."""
        return is_declaration(low_word(self._code))

    def __repr__(self) -> str:
        code = low_word(self._code)
        return f"best_of({self.cards})" if kind_of(code) == LAY_BEST and code != self._code else move_text(code)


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
    if is_one_word(cards._mask):
        return as_move(encode(LAY_BEST, cards._mask))
    return as_move(two_words(encode(LAY_BEST, low_word(cards._mask)), high_word(cards._mask)))


def _move_like(cards: Card | Cards, code: int) -> Move:
    return as_move(code if is_one_word(cards._mask) else tagged(code, 0, tags_of(cards._mask)))


def meld(cards: Cards, standing_for: Card | Cards | None = None) -> Move:
    """Returns the move that lays `cards` as one new meld. A run's jokers fill its gaps and go on upwards, or as given.

    >>> meld(Cards("5c 5d 5h")), meld(Cards("5h 6h Jk"), Card("4h"))
    (meld 5c 5d 5h, meld Jk=4h 5h 6h)
    """
    declared = 0 if standing_for is None else low_word(standing_for._mask) & DECK
    return _move_like(cards, encode(MELD, packed(low_word(cards._mask), more_of(cards._mask), declared)))


@inline
def onto_any(number: int) -> int:
    return onto(number if 0 <= number < MOST_MELDS else _NO_SUCH_MELD)


def layoff(card: Card, number: int, standing_for: Card | None = None) -> Move:
    """Returns the move that adds `card` to the meld `view.table[number]`. A joker goes above a run, or as given.

    >>> layoff(Card("Jc"), 0)
    layoff Jc 0
    """
    if not high_word(card._mask):
        return as_move(encode(LAYOFF, card._mask) | onto_any(index(number)))
    declared = 0 if standing_for is None else low_word(standing_for._mask) & DECK
    return _move_like(card, encode(LAYOFF, packed(low_word(card._mask), 0, declared)) | onto_any(index(number)))


def swap(card: Card, number: int) -> Move:
    """Returns the move that puts `card` in the place of a joker of the meld `view.table[number]`, and takes the joker.

    >>> swap(Card("6h"), 0)
    swap 6h 0
    """
    code = encode(LAYOFF, packed_swap(low_word(card._mask))) | onto_any(index(number))
    return as_move(tagged(code, 0, tags_of(card._mask) | WIDE))


def starts_a_choice(moves: list[int], index: int, made_in_hand: int) -> bool:
    return not made_in_hand or is_draw(moves[index - 1]) or ends_turn(moves[index - 1])


def choice_at(moves: list[int], index: int) -> list[int]:
    """Returns the moves of the choice that starts at `index`: a draw alone, or else the rest of the turn."""
    stop = index + 1
    while not (is_draw(moves[index]) or ends_turn(moves[stop - 1]) or stop == len(moves) or is_draw(moves[stop])):
        stop += 1
    return moves[index:stop]


def meld_names(once: int, more: int = 0, declared: int = 0) -> list[str]:
    """Returns the names of a meld's cards in their order on the table, where a run may go past the king."""
    cards = once & DECK | declared
    names = [f"{'Jk=' * bool(card & declared)}{CARD_NAMES[card]}" for card in cards_listed(cards, more & DECK)]
    ranks = ranks_of(cards)
    if ranks & 1 and ranks >> 12 and ranks != SUIT:
        low_end = (~ranks & ranks + 1).bit_length() - 1
        names = names[low_end:] + names[:low_end]
    return names + ["Jk"] * (jokers_in(once, more) - declared.bit_count())


def names_on_table(hand: Hand, number: int) -> list[str]:
    return meld_names(hand.melds[number], hand.melds_more[number], hand.declared[number])


def names_in(move: int) -> list[str]:
    return meld_names(*cards_in(move), declared_in(move) if is_lay(move) else 0)


def move_text(move: int) -> str:
    kind, cards = kind_of(move), " ".join(names_in(move))
    if kind == LAY_BEST:
        return {0: "NOTHING", DECK: "BEST"}.get(move & DECK, "best_of(...)" if move & _BY_HAND else f"best_of({cards})")
    if kind == LAYOFF:
        return f"{'swap' if is_swap(move) else 'layoff'} {cards} {meld_of(move)}"
    if kind == OTHER:
        return f"{_OTHER_VERBS.get(move & _WHICH_OTHER, 'declare')} {cards}".rstrip()
    fixed = {DRAW_STOCK: "draw stock", DRAW_DISCARD: "draw discard", LAY_OUT: "GO_OUT"}
    return fixed.get(kind) or f"{'meld' if kind == MELD else 'discard'} {cards}"


TEXTS = Memo(move_text)


def text_with_card(move: int) -> str:
    """Returns the move's text as `move_text` does, but names the card of a draw from the stock if the card is known."""
    return " ".join([move_text(move), *names_in(move)]) if kind_of(move) == DRAW_STOCK else move_text(move)
