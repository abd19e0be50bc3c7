"""Each random stream is SplitMix64 over a hashed counter, and depends only on (seed, board, hand, purpose).

SplitMix64 can be inverted, so whatever a user's bot is handed comes from the game's key through `one_way`.
"""

from rummysim.engine.state import Stream
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, unsigned_shift, wrapping_add, wrapping_multiply
from rummysim.jit.splitmix import STEP, derive, scramble

# Purposes. Stored runs depend on these numbers, so the seats have those that are left.
DECK_ORDER, FIRST_DEALER, RESTOCKS, PROGRAM_SEED, SEATING, VIEW = 0, 1, 2, 3, 8, 9


@inline
def of_seat(seat: int) -> int:
    """Returns the purpose of a seat's own stream."""
    return seat + 4 if seat < 4 else seat + 6


@inline
def board_key(seed: int, board: int) -> int:
    return derive(derive(0, seed), board)


@inline
def _rotated(word: int, places: int) -> int:
    return wrapping_multiply(word, 1 << places) | unsigned_shift(word, 64 - places)


@inline
def _sip_rounds(a: int, b: int, c: int, d: int, count: int) -> tuple[int, int, int, int]:
    for _ in range(count):
        a, c = wrapping_add(a, b), wrapping_add(c, d)
        b, d = _rotated(b, 13) ^ a, _rotated(d, 16) ^ c
        a, c = wrapping_add(_rotated(a, 32), d), wrapping_add(c, b)
        b, d = _rotated(b, 17) ^ c, _rotated(d, 21) ^ a
        c = _rotated(c, 32)
    return a, b, c, d


@inline
def siphash(key_low: int, key_high: int, first: int, rest: int, size: int) -> int:
    """Returns the SipHash-2-4 of a message of 8 to 15 bytes, given as the little-endian words `first` and `rest`."""
    a, b = key_low ^ 0x736F6D6570736575, key_high ^ 0x646F72616E646F6D
    c, d = key_low ^ 0x6C7967656E657261, key_high ^ 0x7465646279746573
    last = rest | size << 56
    a, b, c, d = _sip_rounds(a, b, c, d ^ first, 2)
    a, b, c, d = _sip_rounds(a ^ first, b, c, d ^ last, 2)
    a, b, c, d = _sip_rounds(a ^ last, b, c ^ 0xFF, d, 4)
    return a ^ b ^ c ^ d


@inline
def one_way(key: int, number: int, purpose: int) -> int:
    """Returns a random word for one purpose of a numbered part of a game. The word does not give `key` away."""
    return siphash(key, 0, number, purpose, 9)


def program_seed(key: int, seat: int, sealed: bool) -> int:
    word = one_way(key, seat, PROGRAM_SEED) if sealed else derive(derive(derive(key, 0), PROGRAM_SEED), seat)
    return word & 0x7FFFFFFF


@inline
def _next(stream: Stream) -> int:
    stream.state = wrapping_add(stream.state, STEP)
    return scramble(stream.state)


@inline
def fraction(stream: Stream) -> float:
    return unsigned_shift(_next(stream), 11) / 9007199254740992.0


@inline
def below(stream: Stream, bound: int) -> int:
    """Returns an exactly uniform number in [0, bound), for a bound up to 2**31, by Lemire's multiply with rejection."""
    while True:
        product = unsigned_shift(_next(stream), 32) * bound
        rest = product & 0xFFFFFFFF
        if rest >= bound or rest >= 0x100000000 % bound:
            return product >> 32


@inline
def any_card(cards: int, stream: Stream) -> int:
    for _ in range(below(stream, count_bits(cards))):
        cards &= cards - 1
    return cards & -cards


@inline
def shuffle(stream: Stream, items: list[int], start: int, stop: int) -> None:
    for place in range(start, stop - 1):
        other = place + below(stream, stop - place)
        items[place], items[other] = items[other], items[place]
