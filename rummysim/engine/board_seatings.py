"""A seating lists, by seat, each player's place in the line-up. A board is played once in each seating.

Up to four players play every seating. Five and six play a few Latin squares instead of 120 and 720 seatings. In both
cases everyone has each seat equally often, and moves right after each other player equally often.
"""

import functools
import itertools

MOST_SEATINGS = 30
_WILLIAMS = (0, 1, 5, 2, 4, 3)  # Its steps all differ, so its shifts make a balanced Latin square.


@functools.cache
def seatings(players: int) -> list[tuple[int, ...]]:
    if players == 5:
        return [tuple((step * seat + first) % 5 for seat in range(5)) for step in range(1, 5) for first in range(5)]
    if players == 6:
        # A table is round, so in one square the places 3 apart meet twice. Five namings spread that over all pairs.
        namings = [(5, (n + 1) % 5, (n + 2) % 5, n, (n - 1) % 5, (n - 2) % 5) for n in range(5)]
        return [tuple(names[(at + shift) % 6] for at in _WILLIAMS) for names in namings for shift in range(6)]
    return list(itertools.permutations(range(players)))
