"""`GinState` is gin rummy's own part of a hand."""

from ctypes import Structure

from rummysim.engine.state import own_state_of
from rummysim.jit.decorators import record


@record
class GinState(Structure):
    knock_limit: int
    passes: int  # How often the first upcard was passed.
    stock_closed: int  # The top card may be taken or passed: at the first offer, and at the wall.
    must_knock: int
    knocked: int  # The knocker's seat plus 1.
    big_gin: int
    gin: int
    undercut: int


gin_of = own_state_of(GinState)
