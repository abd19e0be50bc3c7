"""A `Reader` finds the keys, items and words of a message in JSON, which whoever calls it has checked.

It looks at one piece at a time: a key's value, or an item of that. Brackets, quotes and commas within a piece only
separate its words, so `["7h", "8h"]` and `"7h 8h"` are the same.
"""

from ctypes import Structure, c_uint8
from typing import Annotated

from rummysim.engine.cards import SUITS
from rummysim.engine.state import bytes_at
from rummysim.engine.text import Text, refuse
from rummysim.jit.decorators import inline, record, subroutine
from rummysim.jit.instructions import address_of, address_of_text

MOST_BYTES = 2 * 2**20  # It is set here, since cached kernels follow only the files of this folder and the engine.
_SPACE, _QUOTE, _BACKSLASH, _MINUS, _POINT, _ZERO, _U, _UNDERSCORE, _NO_ASCII = b' "\\-.0u_#'
_OPEN_LIST, _CLOSE_LIST, _OPEN_OBJECT, _CLOSE_OBJECT = b"[]{}"
_FIRST_SUIT, _SUITS_BY_SYMBOL = 0x2660, "".join(SUITS[suit] for suit in (3, 2, 1, 0))  # The symbols start with ♠.
_EMOJI_SELECTORS = 0xFE0E
_LARGEST = 2**63 - 1


@record
class Reader(Structure):
    error: Text
    size: int
    key: int  # The address of the name that was last looked for.
    rest: int  # From here to `stop` are the items that are still to come.
    stop: int
    is_text: int  # Semicolons separate the items.
    start: int  # From here to `limit` is the piece.
    limit: int
    word: int  # From here to `at` is its latest word.
    at: int
    letters: Annotated[list[int], c_uint8 * (MOST_BYTES + 8)]


@inline
def _lower(letter: int) -> int:
    return letter + 32 if 65 <= letter <= 90 else letter


@subroutine
def place_in(letters: str, letter: int) -> int:
    """Returns the place of a letter among some, in either case, or -1."""
    known, place = bytes_at(address_of_text(letters)).bytes, 0
    while known[place] and _lower(known[place]) != _lower(letter):
        place += 1
    return place if known[place] else -1


@subroutine
def load(reader: Reader, size: int) -> None:
    """Takes the first `size` letters as the message, and spells it in ASCII, with letters for the suits."""
    if not 0 <= size <= MOST_BYTES:
        refuse(reader.error, "A message may have up to %d bytes.", MOST_BYTES)
    letters, at, reader.size = reader.letters, 0, 0
    while at < size:
        letter, length = letters[at], 1
        if letter == _BACKSLASH:
            letter, length = 0, 6 if letters[at + 1] == _U else 2
            for digit in range(2, length):
                letter = 16 * letter + max(place_in("0123456789ABCDEF", letters[at + digit]), 0)
            letter = _SPACE if letter <= _SPACE or letter == _QUOTE else letter
        elif letter >> 4 == 0xE:
            letter, length = (letter & 15) << 12 | (letters[at + 1] & 63) << 6 | letters[at + 2] & 63, 3
        if letter >> 3 == _FIRST_SUIT >> 3:
            letter = bytes_at(address_of_text(_SUITS_BY_SYMBOL)).bytes[letter & 3]
        letters[reader.size] = _NO_ASCII if letter > 126 else letter
        reader.size += letter >> 1 != _EMOJI_SELECTORS >> 1
        at += length


@subroutine
def enter(reader: Reader) -> None:
    """Goes on to the items of the piece. Those of an object are its names and values in turn."""
    first = reader.letters[reader.start]
    reader.is_text, reader.stop = first == _QUOTE, reader.limit
    reader.rest = reader.start + (first in (_QUOTE, _OPEN_LIST, _OPEN_OBJECT))


@subroutine
def next_item(reader: Reader) -> bool:
    letters, at, depth, is_quoted = reader.letters, reader.rest, 0, False
    gaps, ends = ('; "', ';"') if reader.is_text else (",: ]}", ",:")
    while at < reader.stop and (letters[at] < _SPACE or place_in(gaps, letters[at]) >= 0):
        at += 1
    reader.start = reader.word = reader.at = at
    while at < reader.stop:
        letter = letters[at]
        if not (is_quoted or depth) and (letter in (_CLOSE_LIST, _CLOSE_OBJECT) or place_in(ends, letter) >= 0):
            break
        is_quoted ^= letter == _QUOTE
        depth += 0 if is_quoted else (letter | 32 == _OPEN_OBJECT) - (letter | 32 == _CLOSE_OBJECT)
        at += 1
    reader.limit, reader.rest = at, at + (at == reader.start)
    return reader.start < reader.stop


@subroutine
def _spells(reader: Reader, start: int, stop: int, text: int) -> bool:
    for place in range(start, stop):
        letter = reader.letters[place]
        if letter > _QUOTE and letter != _MINUS and letter != _UNDERSCORE:
            text += bytes_at(text).bytes[0] == _UNDERSCORE
            if bytes_at(text).bytes[0] != _lower(letter):
                return False
            text += 1
    return not bytes_at(text).bytes[0]


@subroutine
def piece_is(reader: Reader, text: int) -> bool:
    """Returns whether the piece is the text at an address. `hand_end`, `handEnd` and `"Hand-End"` are alike."""
    return _spells(reader, reader.start, reader.limit, text)


@subroutine
def word_is(reader: Reader, text: str) -> bool:
    return _spells(reader, reader.word, reader.at, address_of_text(text))


@subroutine
def enter_message(reader: Reader) -> None:
    reader.start, reader.limit = 0, reader.size
    while reader.start < reader.size and reader.letters[reader.start] <= _SPACE:
        reader.start += 1
    enter(reader)


@subroutine
def is_object(reader: Reader) -> bool:
    return reader.letters[reader.start] == _OPEN_OBJECT


@subroutine
def find_member(reader: Reader, key: str) -> bool:
    """Makes the key's value the piece, and returns whether the object that was entered has one that is not null."""
    reader.key = address_of_text(key)
    while next_item(reader):
        is_wanted = piece_is(reader, reader.key)
        if next_item(reader) and is_wanted:
            return not piece_is(reader, address_of_text("null"))
    return False


@subroutine
def find(reader: Reader, key: str) -> bool:
    enter_message(reader)
    return find_member(reader, key)


@subroutine
def require(reader: Reader, key: str, about: str) -> None:
    if not find(reader, key):
        refuse(reader.error, "'%s' is missing. It takes %s.", reader.key, address_of_text(about))


@subroutine
def next_word(reader: Reader) -> bool:
    at = reader.at
    while at < reader.limit and (reader.letters[at] <= _SPACE or place_in('",[]-_', reader.letters[at]) >= 0):
        at += 1
    reader.word = at
    while at < reader.limit and reader.letters[at] > _SPACE and place_in('",[]-_', reader.letters[at]) < 0:
        at += 1
    reader.at = at
    return at > reader.word


@subroutine
def refuse_piece(reader: Reader, template: str, a: int = 0, b: int = 0) -> None:
    """Refuses with a template that has the piece's `%q` before its other marks."""
    quotes = reader.letters[reader.start] == _QUOTE
    size = max(reader.limit - reader.start - 2 * quotes, 0)
    refuse(reader.error, template, size, address_of(reader.letters) + reader.start + quotes, a, b)


@subroutine
def whole_number(reader: Reader) -> int:
    """Returns the number that the latest word is, without its sign, or -1."""
    number, is_fraction = 0 if reader.at > reader.word else -1, False
    for place in range(reader.word, reader.at):
        digit = reader.letters[place] - _ZERO
        if reader.letters[place] == _POINT and not is_fraction and place > reader.word:
            is_fraction = True
        elif not 0 <= digit <= 9 * (not is_fraction) or number > (_LARGEST - digit) // 10:
            return -1
        elif not is_fraction:
            number = 10 * number + digit
    return number


@subroutine
def has_sign(reader: Reader) -> bool:
    return reader.word > 0 and reader.letters[reader.word - 1] == _MINUS


@subroutine
def number_in(reader: Reader, lowest: int, highest: int) -> int:
    """Returns the number that the latest word is."""
    size = whole_number(reader)
    number = -size if has_sign(reader) else size
    if size < 0 or not lowest <= number <= highest:
        refuse(reader.error, "'%s' takes whole numbers from %d to %d.", reader.key, lowest, highest)
    return number


@subroutine
def one_number(reader: Reader, lowest: int, highest: int) -> int:
    next_word(reader)
    number = number_in(reader, lowest, highest)
    if next_word(reader):
        refuse(reader.error, "'%s' takes one number.", reader.key)
    return number


@subroutine
def read_number(reader: Reader, key: str, highest: int, default: int) -> int:
    return one_number(reader, 0, highest) if find(reader, key) else default


@subroutine
def read_numbers(reader: Reader, key: str, numbers: list[int], count: int, lowest: int, highest: int) -> bool:
    """Reads a list of so many numbers, in which true is 1 and false 0. Returns whether the message has the key."""
    if not find(reader, key):
        return False
    found = 0
    while next_word(reader) and found < count:
        is_switch = highest == 1 and (word_is(reader, "true") or word_is(reader, "false"))
        numbers[found] = int(word_is(reader, "true")) if is_switch else number_in(reader, lowest, highest)
        found += 1
    if found < count or reader.at > reader.word:
        refuse(reader.error, "'%s' takes a list of %d.", reader.key, count)
    return True
