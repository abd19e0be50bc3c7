"""These kernels are the engine's part in a decision that Python makes: one runs before the decision, and one after."""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine import seam
from rummysim.engine.copies import disguise
from rummysim.engine.kernels import KernelForEachGame, kernel
from rummysim.engine.state import Hand, hand_at, words_at
from rummysim.engine.steps import allowed_discards, known_to_mover, next_seat, top_card, unseen_by_mover
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import address_of


@record
class Fields(Structure):
    """`Fields` holds each field of the view that fits in a word, under the view's name. Wide cards do not fit."""

    hand: int
    allowed: int
    top: int  # 0 if there is none.
    pile: int
    upcard: int
    stock: int
    restocks: int
    restocked: int
    on_table: int
    layoffs: int
    known: int
    unseen: int
    seat: int
    next_seat: int
    players: int
    dealer: int
    turn: int
    hand_number: int


_FIELD_COUNT = len(Fields._fields_)


@record
class _Words(Structure):
    words: Annotated[list[int], c_int64 * _FIELD_COUNT]


@record
class Request(Structure):
    """A `Request` carries all that Python and these kernels tell each other, since arguments are slow to convert."""

    # The addresses of the hand in play and of its disguised copy.
    real: int
    seen: int
    answer: int
    taken: int  # Set by Python once it has read the changes to `fields`.
    fields: Fields
    earlier: _Words  # The fields of the decision before.


@inline
def _read(fields: Fields, hand: Hand) -> None:
    now = hand.now
    fields.hand, fields.allowed, fields.pile = now.hands[hand.seat], allowed_discards(hand), now.in_pile
    fields.top, fields.upcard = top_card(hand) if hand.pile_size else 0, hand.upcard
    fields.stock, fields.restocks, fields.restocked = hand.stock_size, now.restocks, now.restocked
    fields.on_table, fields.layoffs = now.on_table, now.run_ends | now.fourths
    fields.known, fields.unseen = known_to_mover(hand), unseen_by_mover(hand)
    fields.seat, fields.next_seat, fields.players = hand.seat, next_seat(hand, hand.seat), hand.rules.players
    fields.dealer, fields.turn, fields.hand_number = hand.dealer, now.turn, hand.number


@kernel
def begin_decision(request: Request) -> int:
    """Makes the disguised copy, with the mover's own random stream. Returns a bit for each field that has changed."""
    real, seen = hand_at(request.real), hand_at(request.seen)
    if request.real != request.seen:  # In a host they are the same, since the hand arrives disguised.
        disguise(seen, real, 0)
    seen.rng[real.seat].state = real.rng[real.seat].state
    _read(request.fields, seen)
    now, earlier, changed = words_at(address_of(request.fields)).words, request.earlier.words, 0
    for place in range(_FIELD_COUNT):
        changed |= (now[place] != earlier[place] or not request.taken) << place
        earlier[place] = now[place]
    request.taken = 0
    return changed


@KernelForEachGame
def end_decision(request: Request) -> int:
    """Copies the mover's random stream back to the real hand, and plays the answer. Returns the fault, or LEGAL."""
    real, seen = hand_at(request.real), hand_at(request.seen)
    real.rng[real.seat].state = seen.rng[real.seat].state
    return seam.play_answer(real, request.answer)
