"""A `Channel` lets a compiled seat ask a host process for its moves, so the game loop need not return to Python."""

from ctypes import Structure

from rummysim.bot_api.interpreted.decisions import Request, begin_decision
from rummysim.engine.copies import BEFORE_HISTORY
from rummysim.engine.kernels import kernel
from rummysim.engine.state import Hand, hand_at, words_at
from rummysim.jit.decorators import FAILED, inline, record
from rummysim.jit.instructions import address_of, call_c

# A message starts with three words: its kind, and two numbers.
HEADER_SIZE = 24
DATA = 0  # The first number is the size of the pickle that follows.
MOVE, HAND_ENDED = 1, 2  # The first number is the size of the disguised hand that follows.
ANSWER = 3  # The numbers are the answer, and the state of the seat's random stream.
_MONOTONIC = 1


@record
class Header(Structure):
    kind: int
    first: int
    second: int


@record
class _Time(Structure):
    seconds: int
    nanoseconds: int


@record
class Channel(Structure):
    request: Request  # Its disguised hand lies just after the header of the question.
    reply: Header
    received: int  # How many bytes of the reply came.
    # The addresses of the C library's functions.
    read: int
    write: int
    clock_gettime: int
    # The host's process id, its pipes, and the address of a word that holds the id while a reply is awaited.
    pid: int
    input: int
    output: int
    waiting: int
    # The count of the host's moves, and their times in nanoseconds.
    moves: int
    total: int
    longest: int


@inline
def _now(channel: Channel) -> int:
    time = _Time()
    call_c(channel.clock_gettime, _MONOTONIC, address_of(time), 0)
    return time.seconds * 1_000_000_000 + time.nanoseconds


@kernel
def ask_host(hand: Hand, channel: Channel) -> int:
    """Sends the host a disguised hand and returns its answer. Any other reply gives FAILED, and is left for Python."""
    request, began = channel.request, _now(channel)
    request.real = address_of(hand)
    begin_decision(request)
    place, left = request.seen - HEADER_SIZE, HEADER_SIZE + BEFORE_HISTORY + 8 * hand_at(request.seen).now.move_count
    words_at(place).words[0], words_at(place).words[1] = MOVE, left - HEADER_SIZE
    words_at(channel.waiting).words[0], sent = channel.pid, 1
    while left and sent > 0:
        sent = call_c(channel.write, channel.input, place, left)
        place, left = place + sent, left - sent
    channel.received = 0 if left else call_c(channel.read, channel.output, address_of(channel.reply), HEADER_SIZE)
    words_at(channel.waiting).words[0] = 0
    if channel.received != HEADER_SIZE or channel.reply.kind != ANSWER:
        return FAILED
    hand.rng[hand.seat].state, spent = channel.reply.second, _now(channel) - began
    channel.moves, channel.total, channel.longest = (
        channel.moves + 1,
        channel.total + spent,
        max(channel.longest, spent),
    )
    return channel.reply.first
