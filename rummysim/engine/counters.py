"""These records hold what the loops count for an entrant and for a game. Each game has room for its own counts."""

from ctypes import POINTER, Structure, c_int32, c_int64, c_uint16, c_uint32
from typing import Annotated

from rummysim.engine.state import MOST_SEATS, Seat
from rummysim.jit.decorators import inline, record

BUCKETS = 1024  # The last bucket of a histogram takes all larger values too.
MOST_ENDING_FACTS = 8

Buckets = Annotated[list[int], POINTER(c_int64)]
Count = Annotated[int, c_uint32]


@record
class Habits(Structure):
    hands: int
    hands_won: int
    points_won: int
    points_conceded: int  # Its penalties or, where only winners score, what others scored.
    turns: int
    discards_taken: int
    own: Annotated[list[int], c_int64 * 10]


SHARED_HABITS = [field[0] for field in Habits._fields_[:-1]]


@record
class EntrantState(Structure):
    seat: Seat  # Its `memory` is the copy that every game starts from.
    memory_size: int
    sealed: int
    disqualified_from: int  # From this game on, the entrant forfeits before its first move.
    habits: Habits
    hand_points: Buckets
    own_histogram: Buckets


@record
class Row(Structure):
    scores: Annotated[list[int], c_int32 * MOST_SEATS]
    dealer: Count
    winners: Count  # A bit for each seat, as is `forfeits`.
    forfeits: Count
    hands: Count
    turns: Count
    stalemates: Count
    scored_hands: Count
    leader_hands: Count  # Hands that the hand's first mover scored.
    own: Annotated[list[int], c_uint32 * 2]
    behind: Annotated[list[int], c_uint16 * MOST_SEATS]  # The furthest that a seat has trailed between two hands.


@inline
def count_in(histogram: list[int], value: int) -> None:
    histogram[value if value < BUCKETS else BUCKETS - 1] += 1
