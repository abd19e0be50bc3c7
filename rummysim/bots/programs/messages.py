"""This module writes the message that asks a program for a move, byte for byte as `json.dumps` would.

The writer for one plain deck is compiled, since Python takes longer to build the line than a program to answer it.
"""

from ctypes import Structure, c_uint8
from typing import Annotated

from rummysim.bot_api.view import as_view
from rummysim.bots.programs.wide_messages import wide_question
from rummysim.engine import seam
from rummysim.engine.cards import CARD_NAMES
from rummysim.engine.game_type import GameType
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.masks import DECK
from rummysim.engine.moves import (
    DRAW_DISCARD,
    DRAW_STOCK,
    LAYOFF,
    OTHER,
    as_seen_by,
    is_pass,
    kind_of,
    meld_of,
    seat_of,
)
from rummysim.engine.state import DRAWING, FORCED, MOST_MOVES, Hand, MoveList
from rummysim.engine.text import past_the_king
from rummysim.games import game_type
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import address_of, copy_bytes, count_bits, lowest_bit

_kernel = KernelsApart("the messages to programs")

# Compiled code has no strings, so it copies phrases from a table. A card's phrase is at its bit position.
_phrases = [CARD_NAMES.get(1 << position, "") for position in range(64)]
_PHRASE_BYTES = 32  # The last byte holds the phrase's length.


def _phrase(*texts: str) -> int:
    """Adds the texts to the table of phrases, in order, and returns the index of the first."""
    _phrases.extend(texts)
    return len(_phrases) - len(texts)


_KIND = _phrase("draw stock", "draw discard", "meld ", "layoff ", "discard ")
_KNOCK, _PASS = _phrase("knock"), _phrase("pass")
_SPACE, _QUOTE, _COMMA, _BETWEEN_CARDS, _OPEN, _CLOSE = map(_phrase, (" ", '"', ", ", '", "', "[", "]"))
_SEAT = _phrase('{"type": "move", "seat": ')
_HAND = _phrase(', "hand": ')
_TABLE = _phrase(', "table": [')
_DISCARDS = _phrase('], "discards": [')
_STOCK = _phrase('], "stock": ')
_HAND_SIZES = _phrase(', "hand_sizes": [')
_SCORES = _phrase('], "scores": [')
_KNOWN = _phrase('], "known": [')
_HAND_NUMBER = _phrase('], "hand_number": ')
_DEALER = _phrase(', "dealer": ')
_TURN = _phrase(', "turn": ')
_LAID_BY = _phrase(', "laid_by": [')
_HISTORY = _phrase('], "history": [')
_LEGAL = _phrase('], "legal": [')
_PHASE = _phrase('], "phase": "draw", "drawn": ', '], "phase": "play", "drawn": ', '], "phase": "show", "drawn": ')
_KNOCK_LIMIT = _phrase(', "knock_limit": ')
_NULL = _phrase("null")
_RESTOCKS = _phrase(', "restocks": ')
_RESTOCKED = _phrase(', "restocked": ')
_UPCARD = _phrase(', "upcard": "')
_MOVES, _SEMICOLON = _phrase('", "moves": "'), _phrase("; ")
_END = _phrase('"}\n')

_TABLE_OF_PHRASES = b"".join(text.encode().ljust(_PHRASE_BYTES - 1) + bytes([len(text)]) for text in _phrases)
_ZERO = ord("0")
_MOST_IN_HISTORY = Hand.history.size // 8  # type: ignore[attr-defined]
# A move of one card takes under 48 bytes in `history` and `moves`, a legal one under 64, and the rest under 4,096.
_LONGEST_LINE = 48 * _MOST_IN_HISTORY + 64 * MOST_MOVES + 4096


@record
class _Line(Structure):
    size: int
    legal: MoveList
    phrases: Annotated[list[int], c_uint8 * len(_TABLE_OF_PHRASES)]
    text: Annotated[list[int], c_uint8 * _LONGEST_LINE]


@inline
def _put(line: _Line, phrase: int) -> None:
    start = phrase * _PHRASE_BYTES
    copy_bytes(address_of(line.text) + line.size, address_of(line.phrases) + start, _PHRASE_BYTES)
    line.size += line.phrases[start + _PHRASE_BYTES - 1]


@inline
def _put_comma(line: _Line, items_before: int) -> None:
    if items_before:
        _put(line, _COMMA)


@inline
def _put_number(line: _Line, number: int) -> None:
    """Appends a number in decimal. No number in a message is negative."""
    digits, bound = 1, 10
    while number >= bound:
        digits, bound = digits + 1, bound * 10
    line.size += digits
    for place in range(digits):
        line.text[line.size - 1 - place] = _ZERO + number % 10
        number //= 10


@inline
def _put_cards(line: _Line, cards: int, last: int, separator: int) -> None:
    """Appends the cards' names in the order of their bits, but with the cards in `last` after the others."""
    cards &= ~last
    while cards:
        _put(line, lowest_bit(cards))
        cards &= cards - 1
        if not cards:
            cards, last = last, 0
        if cards:
            _put(line, separator)


@inline
def _put_list_of_cards(line: _Line, cards: int, last: int) -> None:
    _put(line, _OPEN)
    if cards:
        _put(line, _QUOTE)
        _put_cards(line, cards, last, _BETWEEN_CARDS)
        _put(line, _QUOTE)
    _put(line, _CLOSE)


@inline
def _put_words(line: _Line, move: int) -> None:
    kind, cards = kind_of(move), move & DECK
    _put(line, _KIND + kind if kind != OTHER else _PASS if is_pass(move) else _KNOCK)
    if kind == OTHER and cards:
        _put(line, _SPACE)
    if kind > DRAW_DISCARD:
        _put_cards(line, cards, past_the_king(cards), _SPACE)
    if kind == LAYOFF:
        _put(line, _SPACE)
        _put_number(line, meld_of(move))


@inline
def _put_move(line: _Line, move: int) -> None:
    _put(line, _QUOTE)
    _put_words(line, move)
    _put(line, _QUOTE)


@inline
def _put_cards_in_sight(line: _Line, hand: Hand) -> None:
    _put(line, _HAND)
    _put_list_of_cards(line, hand.now.hands[hand.seat], 0)
    _put(line, _TABLE)
    for meld in range(hand.now.meld_count):
        _put_comma(line, meld)
        _put_list_of_cards(line, hand.melds[meld], past_the_king(hand.melds[meld]))
    _put(line, _DISCARDS)
    for place in range(hand.pile_size):
        _put_comma(line, place)
        _put(line, _QUOTE)
        _put(line, hand.pile[place])
        _put(line, _QUOTE)


@inline
def _put_seats(line: _Line, hand: Hand) -> None:
    _put(line, _HAND_SIZES)
    for seat in range(hand.rules.players):
        _put_comma(line, seat)
        _put_number(line, count_bits(hand.now.hands[seat]))
    _put(line, _SCORES)
    for seat in range(hand.rules.players):
        _put_comma(line, seat)
        _put_number(line, hand.scores[seat])
    _put(line, _KNOWN)
    for seat in range(hand.rules.players):
        _put_comma(line, seat)
        _put_list_of_cards(line, hand.now.known[seat], 0)


@inline
def _put_moves(line: _Line, hand: Hand, told: int) -> None:
    _put(line, _HISTORY)
    for place in range(told, hand.now.move_count):
        _put_comma(line, place - told)
        _put(line, _OPEN)
        _put_number(line, seat_of(hand.history[place]))
        _put(line, _COMMA)
        _put_move(line, hand.history[place])
        _put(line, _CLOSE)
    _put(line, _LEGAL)
    seam.list_legal(hand, line.legal)
    for place in range(line.legal.count):
        _put_comma(line, place)
        _put_move(line, line.legal.moves[place])


@inline
def _put_phase(line: _Line, hand: Hand) -> None:
    view = as_view(hand)
    if hand.phase == DRAWING or hand.phase == FORCED or view.knocker >= 0:
        _put(line, _PHASE + 2 * (view.knocker >= 0))
        _put(line, _NULL)
    else:
        place = hand.now.move_count - 1
        while kind_of(hand.history[place]) > DRAW_DISCARD:
            place -= 1
        _put(line, _PHASE + 1)
        _put(line, _QUOTE)
        _put(line, lowest_bit(hand.history[place] & DECK))
        _put(line, _QUOTE)
    if view.knock_limit >= 0:
        _put(line, _KNOCK_LIMIT)
        _put_number(line, view.knock_limit)
    _put(line, _RESTOCKS)
    _put_number(line, hand.now.restocks)
    _put(line, _RESTOCKED)
    _put_list_of_cards(line, hand.now.restocked, 0)


@inline
def _put_hand_so_far(line: _Line, hand: Hand) -> None:
    """Appends the upcard and all of the hand's moves. The moves are one string, which a program parses very quickly."""
    _put(line, _UPCARD)
    _put(line, lowest_bit(hand.upcard))
    _put(line, _MOVES)
    for place in range(hand.now.move_count):
        move = as_seen_by(hand.history[place], hand.seat)
        if place:
            _put(line, _SEMICOLON)
        _put_words(line, move)
        if kind_of(move) == DRAW_STOCK and move & DECK:
            _put(line, _SPACE)
            _put(line, lowest_bit(move & DECK))


@_kernel
def _write(line: _Line, hand: Hand, told: int) -> int:
    line.size = 0
    _put(line, _SEAT)
    _put_number(line, hand.seat)
    _put_cards_in_sight(line, hand)
    _put(line, _STOCK)
    _put_number(line, hand.stock_size)
    _put_seats(line, hand)
    _put(line, _HAND_NUMBER)
    _put_number(line, hand.number)
    _put(line, _DEALER)
    _put_number(line, hand.dealer)
    _put(line, _TURN)
    _put_number(line, hand.now.turn)
    _put(line, _LAID_BY)
    for meld in range(hand.now.meld_count):
        _put_comma(line, meld)
        _put_number(line, hand.laid_by[meld])
    _put_moves(line, hand, told)
    _put_phase(line, hand)
    _put_hand_so_far(line, hand)
    _put(line, _END)
    return line.size


class QuestionWriter:
    def __init__(self, game: GameType) -> None:
        self._line = _Line()
        self._write = _write.of(game_type(game.name)) if not game_type(game.name).is_wide else None
        self._line.phrases[:] = _TABLE_OF_PHRASES
        self._text = memoryview(self._line.text).cast("B")  # type: ignore[arg-type]

    def question(self, hand: Hand, told: int) -> memoryview | bytes:
        """Returns the line for the seat to move, which has heard `told` moves. The next call overwrites the line."""
        if not self._write or hand.rules.tags or hand.rules.penalty_scoring:
            return wide_question(hand, told)
        return self._text[: self._write(self._line, hand, told)]
