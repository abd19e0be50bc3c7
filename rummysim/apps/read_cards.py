"""This module reads cards and moves from the words of a `Reader`, as `engine/parsing.py` does from Python's text."""

from ctypes import Structure

from rummysim.apps.reader import (
    Reader,
    find,
    has_sign,
    next_word,
    place_in,
    refuse_piece,
    whole_number,
    word_is,
)
from rummysim.engine.cards import RANKS, SUITS
from rummysim.engine.masks import JOKER
from rummysim.engine.moves import (
    DECLARE,
    DISCARD,
    DRAW_DISCARD,
    DRAW_STOCK,
    DROP,
    KNOCK,
    LAYOFF,
    MELD,
    PASS,
    encode,
    onto_any,
)
from rummysim.engine.multisets import jokers_in, size_of, with_card
from rummysim.engine.packed_lays import packed, packed_swap
from rummysim.engine.state import Stack
from rummysim.engine.text import refuse
from rummysim.jit.decorators import record, subroutine
from rummysim.jit.instructions import address_of, lowest_bit

_EQUALS, _ONE, _ZERO = b"=10"


@record
class Listed(Structure):
    """`Listed` holds the cards of a piece, as a multiset and in their order."""

    once: int
    more: int
    declared: int  # The cards that its jokers are said to stand for.
    count: int
    bits: Stack


@subroutine
def _card(reader: Reader) -> int:
    letters, start, size = reader.letters, reader.word, reader.at - reader.word
    is_ten = size == 3 and letters[start] == _ONE and letters[start + 1] == _ZERO
    rank, suit = 9 if is_ten else place_in(RANKS, letters[start]), place_in(SUITS, letters[start + max(size - 1, 0)])
    if word_is(reader, "jk") or word_is(reader, "joker"):
        return JOKER
    if size != 2 + is_ten or rank < 0 or suit < 0:
        template = "In '%s', %q is not a card. Write the rank, then the suit: As, Td, 10d, 9c. A joker is Jk."
        refuse(reader.error, template, reader.key, size, address_of(letters) + start)
    return 1 << 16 * suit + rank


@subroutine
def _add_card(reader: Reader, cards: Listed) -> None:
    """Adds the latest word's card, which may be a joker with what it stands for."""
    stop = reader.at
    for place in range(stop - 1, reader.word, -1):
        reader.at = place if reader.letters[place] == _EQUALS else reader.at
    card = _card(reader)
    if reader.at < stop:
        reader.word, reader.at = reader.at + 1, stop
        if card != JOKER or _card(reader) & (cards.declared | JOKER):
            refuse(reader.error, "Only a joker stands for a card, and each for another one, as in meld 5h Jk=6h 7h.")
        cards.declared |= _card(reader)
    cards.once, cards.more = with_card(cards.once, cards.more, card)
    if size_of(cards.once, cards.more) == cards.count:
        refuse(reader.error, "In '%s', %c is there more often than in any deck.", reader.key, card)
    cards.bits[cards.count] = lowest_bit(card)
    cards.count += 1


@subroutine
def list_cards(reader: Reader, cards: Listed) -> None:
    """Reads the rest of the piece."""
    cards.once = cards.more = cards.declared = cards.count = 0
    while next_word(reader):
        _add_card(reader, cards)


@subroutine
def read_cards(reader: Reader, key: str, cards: Listed) -> bool:
    """Reads a list of cards, and returns whether the message has the key. If not, the list is empty."""
    is_there = find(reader, key)
    reader.at = reader.at if is_there else reader.limit
    list_cards(reader, cards)
    return is_there


@subroutine
def read_card(reader: Reader, key: str) -> int:
    """Returns a key's card, or 0 if the message lacks the key."""
    cards = Listed()
    if read_cards(reader, key, cards) and cards.count != 1:
        refuse(reader.error, "'%s' takes one card.", reader.key)
    return cards.once


@subroutine
def _by_order(cards: Listed) -> int:
    """Returns the cards that the jokers stand for if the cards are a run as written, from low to high, or else 0."""
    lowest, highest, places = 99, -99, 0
    for place in range(cards.count):
        if 1 << cards.bits[place] == JOKER:
            places |= 1 << min(place, 13)
        else:
            lowest, highest = min(lowest, cards.bits[place] - place), max(highest, cards.bits[place] - place)
    is_run = lowest == highest >= 0 and lowest % 16 <= 13 - cards.count
    return places << lowest if is_run and cards.count - jokers_in(cards.once, cards.more) > 1 else 0


@subroutine
def read_meld(reader: Reader) -> int:
    """Returns the move that lays the rest of the piece."""
    cards = Listed()
    list_cards(reader, cards)
    return encode(MELD, packed(cards.once, cards.more, cards.declared or _by_order(cards)))


@subroutine
def _draw(reader: Reader) -> int:
    next_word(reader)
    kind = DRAW_STOCK if word_is(reader, "stock") else DRAW_DISCARD
    if kind == DRAW_DISCARD and not word_is(reader, "discard"):
        return -1
    is_named = next_word(reader) and not word_is(reader, "?") and not word_is(reader, "??")
    return encode(kind, _card(reader) if is_named else 0)


@subroutine
def _layoff(reader: Reader, is_swap: bool) -> int:
    cards = Listed()
    next_word(reader)
    _add_card(reader, cards)
    if not next_word(reader) or has_sign(reader) or whole_number(reader) < 0:
        return -1
    laid = packed_swap(cards.once) if is_swap else packed(cards.once, 0, cards.declared)
    return encode(LAYOFF, laid) | onto_any(whole_number(reader))


@subroutine
def _move(reader: Reader) -> int:
    next_word(reader)
    if word_is(reader, "draw"):
        return _draw(reader)
    if word_is(reader, "meld"):
        return read_meld(reader)
    if word_is(reader, "pass") or word_is(reader, "drop"):
        return PASS if word_is(reader, "pass") else DROP
    if word_is(reader, "knock"):
        return KNOCK | (_card(reader) if next_word(reader) else 0)
    if word_is(reader, "discard") or word_is(reader, "declare"):
        verb = DECLARE if word_is(reader, "declare") else encode(DISCARD, 0)
        return verb | _card(reader) if next_word(reader) else -1
    if word_is(reader, "lay"):
        return _layoff(reader, False) if next_word(reader) and word_is(reader, "off") else -1
    return _layoff(reader, word_is(reader, "swap")) if word_is(reader, "swap") or word_is(reader, "layoff") else -1


@subroutine
def read_move(reader: Reader) -> int:
    """Returns the move that the piece is. A draw may name its card."""
    move = _move(reader)
    if move < 0 or next_word(reader):
        refuse_piece(reader, "%q in '%s' is not a move. Write moves like draw stock and discard Kd.", reader.key)
    return move
