"""This module lets compiled code write text, so that an app or a page says what the command line says.

`say` takes a template in ASCII, in which each mark takes the next of the numbers, or the next two:

    %d  a number        %p  so many points    %n  so many cards     %s  the text at an address
    %c  a card          %m  a move            %h  a multiset        %q  so many letters at an address, in quotes
"""

from collections.abc import Callable
from contextlib import suppress
from ctypes import Structure, c_uint8
from typing import Annotated, Any, NoReturn

from rummysim.common.errors import InputError
from rummysim.engine.cards import RANKS, SUITS
from rummysim.engine.masks import ACES, DECK, JOKER, SUIT, first_card, ranks_of
from rummysim.engine.moves import LAY_BEST, LAYOFF, OTHER, cards_in, is_draw, is_lay, is_swap, kind_of, meld_of
from rummysim.engine.multisets import jokers_in, without_card
from rummysim.engine.packed_lays import declared_in
from rummysim.engine.state import bytes_at
from rummysim.jit.decorators import converter, inline, python_form, record, subroutine
from rummysim.jit.instructions import address_of, address_of_text, count_bits, lowest_bit

_MOST_LETTERS, _MOST_QUOTED = 4095, 60
_MARK, _ZERO, _QUOTE = b"%0'"
_NUMBER, _POINTS, _COUNT, _TEXT, _CARD, _MOVE, _HAND, _QUOTED = b"dpnscmhq"
# By kind of move, and then for the moves of the kind OTHER.
_VERB_LETTERS, _SWAP = 16, 12
_VERBS = "".join(
    verb.ljust(_VERB_LETTERS, "\0")
    for verb in (
        "draw stock", "draw discard", "meld", "layoff", "discard", "a lay-down", "a lay-down",
        "knock", "pass", "drop", "declare", "declare", "swap",
    )
)  # fmt: skip


@record
class Text(Structure):
    size: int
    letters: Annotated[list[int], c_uint8 * (_MOST_LETTERS + 1)]

    def __str__(self) -> str:
        return bytes(self.letters)[: self.size].decode(errors="replace")


text_at = converter(Text)


@subroutine
def _put(out: Text, letter: int) -> None:
    out.letters[out.size] = letter
    out.size += out.size < _MOST_LETTERS


@subroutine
def ended(out: Text) -> int:
    """Ends the text with a 0, and returns its address."""
    out.letters[out.size] = 0
    return address_of(out.letters)


@subroutine
def _put_text(out: Text, address: int) -> None:
    while bytes_at(address).bytes[0]:
        _put(out, bytes_at(address).bytes[0])
        address += 1


@subroutine
def _put_number(out: Text, number: int) -> None:
    _put_text(out, address_of_text("-" if number < 0 else ""))
    number, unit = abs(number), 1
    while unit * 10 <= number:
        unit *= 10
    while unit:
        _put(out, _ZERO + number // unit % 10)
        unit //= 10


@subroutine
def put_card(out: Text, card: int) -> None:
    if card == JOKER:
        _put_text(out, address_of_text("Jk"))
    elif card:
        _put(out, bytes_at(address_of_text(RANKS) + (lowest_bit(card) & 15)).bytes[0])
        _put(out, bytes_at(address_of_text(SUITS) + (lowest_bit(card) >> 4)).bytes[0])


@inline
def past_the_king(meld: int) -> int:
    """Returns the low cards of a run that come after its king, or 0 if there are none."""
    ranks = ranks_of(meld)
    return meld & (ranks & ~(ranks + 1)) * ACES if ranks & 1 and ranks >> 12 and ranks != SUIT else 0


@subroutine
def put_meld(out: Text, once: int, more: int, declared: int, gap: str, joker: str) -> None:
    """Writes cards in their order on the table. `joker` is written before the card that a joker stands for.

    If `joker` is empty, the joker is written in place of that card.
    """
    cards, spare, start = once & DECK | declared, jokers_in(once, more) - count_bits(declared), out.size
    last = past_the_king(cards)
    while cards or spare > 0:
        card = first_card(cards & ~last or cards) or JOKER
        cards, more = without_card(cards, more, card)
        spare -= card == JOKER
        _put_text(out, address_of_text(gap if out.size > start else ""))
        before = out.size
        _put_text(out, address_of_text(joker if card & declared else ""))
        put_card(out, JOKER if card & declared and out.size == before else card)


@subroutine
def _put_move(out: Text, move: int) -> None:
    kind = kind_of(move)
    verb = OTHER + min(meld_of(move), 4) if kind == OTHER else _SWAP if is_swap(move) else kind
    _put_text(out, address_of_text(_VERBS) + _VERB_LETTERS * verb)
    once, more = cards_in(move)
    if once and not is_draw(move) and not LAY_BEST <= kind < OTHER:
        _put_text(out, address_of_text(" "))
        put_meld(out, once, more, declared_in(move) if is_lay(move) else 0, " ", "Jk=")
    if kind == LAYOFF:
        _put_text(out, address_of_text(" "))
        _put_number(out, meld_of(move))


@subroutine
def _fill_in(out: Text, mark: int, first: int, second: int) -> None:
    if mark == _CARD:
        put_card(out, first)
    elif mark == _MOVE:
        _put_move(out, first)
    elif mark == _TEXT:
        _put_text(out, first)
    elif mark == _HAND:
        put_meld(out, first, second, 0, " ", "")
    elif mark == _QUOTED:
        _put(out, _QUOTE)
        for place in range(min(first, _MOST_QUOTED)):
            _put(out, bytes_at(second + place).bytes[0])
        _put(out, _QUOTE)
    else:
        _put_number(out, first)
        if mark != _NUMBER:
            _put_text(out, address_of_text(" point" if mark == _POINTS else " card"))
            _put_text(out, address_of_text("" if first == 1 else "s"))


@subroutine
def _format(out: Text, template: int, a: int, b: int, c: int, d: int) -> None:
    while bytes_at(template).bytes[0]:
        letter, mark = bytes_at(template).bytes[0], bytes_at(template).bytes[1]
        if letter == _MARK:
            _fill_in(out, mark, a, b)
            a, b, c = (c, d, 0) if mark in (_HAND, _QUOTED) else (b, c, d)
        else:
            _put(out, letter)
        template += 1 + (letter == _MARK)


@subroutine
def say(out: Text, template: str, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> None:
    _format(out, address_of_text(template), a, b, c, d)


def _with_the_text(plain: Callable[..., NoReturn]) -> Callable[..., NoReturn]:
    def raising(error: Text, *arguments: Any) -> NoReturn:
        with suppress(InputError):
            plain(error, *arguments)
        raise InputError(str(error))

    return raising


@subroutine
@python_form(_with_the_text)
def refuse(error: Text, template: str, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> NoReturn:
    """Raises InputError. A kernel then returns FAILED, and leaves the message in `error`."""
    error.size = 0
    _format(error, address_of_text(template), a, b, c, d)
    ended(error)
    raise InputError
