"""The engine's part in a decision that Python makes: one call before it, and one after."""

from ctypes import Structure

from rummysim.engine import machine, turns
from rummysim.engine.build import kernel
from rummysim.engine.moves import DISCARD, DRAW_DISCARD, DRAW_STOCK, encode
from rummysim.engine.state import DISCARDING, DRAWING, LAYING, Hand, hand_at
from rummysim.engine.view import as_view
from rummysim.engine.worlds import disguise
from rummysim.native.marks import record


@record
class Request(Structure):
    """All that Python and these kernels tell each other, as ctypes is slow to convert arguments."""

    # The addresses of the hand in play and of its disguised copy.
    real: int
    seen: int
    answer: int
    # Masks of the view that Python would be slow to work out, by their names there.
    hand: int
    allowed: int
    layoffs: int
    known: int
    unseen: int
    top: int  # 0 if there is none.


@kernel
def play_answer(hand: Hand, answer: int) -> int:
    """Plays a card's mask from `discard`, or else a move. Returns the rule that it breaks."""
    if hand.phase == LAYING:
        return turns.lay(hand, answer)
    if hand.phase == DRAWING and answer != encode(DRAW_STOCK, 0) and answer != encode(DRAW_DISCARD, 0):
        return machine.DRAW_FIRST
    return machine.apply(hand, encode(DISCARD, answer) if hand.phase == DISCARDING else answer)


@kernel
def begin_decision(request: Request) -> int:
    """Makes the disguised copy, with the mover's own random stream."""
    real, seen = hand_at(request.real), hand_at(request.seen)
    disguise(seen, real, 0)
    seen.luck[real.seat].state = real.luck[real.seat].state
    view = as_view(seen)
    request.hand, request.allowed, request.layoffs = view.hand._mask, view.allowed._mask, view.layoffs._mask
    request.known, request.unseen = view.known._mask, view.unseen._mask
    request.top = view.top._mask if seen.pile_size else 0
    return 0


@kernel
def end_decision(request: Request) -> int:
    """Takes the stream back, and plays the answer."""
    real, seen = hand_at(request.real), hand_at(request.seen)
    real.luck[real.seat].state = seen.luck[real.seat].state
    return play_answer(real, request.answer)
