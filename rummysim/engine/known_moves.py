"""This module makes many known moves in one call of machine code."""

from rummysim.engine import seam
from rummysim.engine.kernels import KernelForEachGame
from rummysim.engine.state import Hand, words_at
from rummysim.engine.steps import needs_restock


@KernelForEachGame
def apply_all(hand: Hand, moves: int, first: int, stop: int) -> int:
    """Makes the moves at address `moves` until one is refused or needs a restock. Returns the index where it stops."""
    listed = words_at(moves).words
    while first < stop and not needs_restock(hand, listed[first]) and not seam.apply(hand, listed[first]):
        first += 1
    return first
