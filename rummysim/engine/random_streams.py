"""Random streams that depend only on (seed, board, hand, purpose): SplitMix64 over a hashed counter."""

from rummysim.engine.state import MOST_SEATS, Stream
from rummysim.native.decorators import inline
from rummysim.native.instructions import unsigned_shift, wrapping_add, wrapping_multiply

# Purposes. Seat s has SEAT + s.
DECK_ORDER, FIRST_DEALER, RESTOCKS, PROGRAM_SEED, SEAT = 0, 1, 2, 3, 4
SEATING = SEAT + MOST_SEATS

_STEP = 0x9E3779B97F4A7C15 - 2**64
_FIRST = 0xBF58476D1CE4E5B9 - 2**64
_SECOND = 0x94D049BB133111EB - 2**64


@inline
def _scramble(word: int) -> int:
    word = wrapping_multiply(word ^ unsigned_shift(word, 30), _FIRST)
    word = wrapping_multiply(word ^ unsigned_shift(word, 27), _SECOND)
    return word ^ unsigned_shift(word, 31)


@inline
def derive(key: int, number: int) -> int:
    """A key for one numbered part of what `key` stands for."""
    return _scramble(wrapping_add(key, wrapping_multiply(wrapping_add(number, 1), _STEP)))


@inline
def board_key(seed: int, board: int) -> int:
    return derive(derive(0, seed), board)


@inline
def _next(stream: Stream) -> int:
    stream.state = wrapping_add(stream.state, _STEP)
    return _scramble(stream.state)


@inline
def fraction(stream: Stream) -> float:
    return unsigned_shift(_next(stream), 11) / 9007199254740992.0


@inline
def below(stream: Stream, bound: int) -> int:
    """Exactly uniform in [0, bound), for a bound up to 2**31: Lemire's multiply, with rejection."""
    while True:
        product = unsigned_shift(_next(stream), 32) * bound
        rest = product & 0xFFFFFFFF
        if rest >= bound or rest >= 0x100000000 % bound:
            return product >> 32


@inline
def shuffle(stream: Stream, items: list[int], start: int, stop: int) -> None:
    for place in range(start, stop - 1):
        other = place + below(stream, stop - place)
        items[place], items[other] = items[other], items[place]
