"""This module tallies the luck of imported deals, for the tests in `fairness.py`."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummysim.engine.state import MOST_SEATS
from rummysim.jit.decorators import pointer_to
from rummysim.records.hidden_cards import PLACED
from rummysim.records.scripts import Scripts
from rummysim.runs.tallies.count import Ints, sums
from rummysim.studies.imported.luck_loop import ONE, RANDOM_HANDS, Luck, LuckState, measure_luck

# The tests of a player or a seat. A tally's scope is the test's number, and for a seat len(TESTS) more.
TESTS = ("first hands against the table", "first hands", "draws", "repeated deals")
# The places of a deck. The order within a hand plays no part, and logs often sort it.
HANDS = ("first", "second", "third", "fourth", "fifth", "sixth")
PLACES = (*(f"the {hand} hand dealt" for hand in HANDS), "the cut", "the upcard")
PLACES += tuple(f"card {number} of the stock" for number in range(1, 31))
HIDDEN = 63  # In place of a card's bit.


def _first_hands(beaten: Any, doubt: Any, others: Any) -> dict[str, Any]:
    """Returns the tallies of hands that beat `beaten` of `others`, or up to `doubt` more. In halves, for ties."""
    others = np.maximum(others, 1)
    least, most = (ONE * halves // (2 * others) - ONE // 2 for halves in (beaten, beaten + doubt))
    variance = ONE * (others + 2) // (12 * others)
    return {"events": 1, "least": least, "most": most + 1, "variance": variance, "usual": ONE // 2}


def _by_test(rows: NDArray[Any], dealt: Any) -> list[dict[str, Any]]:
    """Returns each test's tallies by hand and seat. A hidden hand may be the best or the worst."""
    seen, deadwood = dealt & (rows["hidden"][:, None] >> np.arange(MOST_SEATS) & 1 == 0), rows["deadwood"]
    met = seen[:, :, None] & seen[:, None] & ~np.eye(MOST_SEATS, dtype=bool)
    beaten = (met * (1 + np.sign(deadwood[:, None] - deadwood[:, :, None]))).sum(axis=2)
    others = dealt.sum(axis=1, keepdims=True) - 1
    hands = _first_hands(rows["beaten"] * seen, 2 * RANDOM_HANDS * ~seen, RANDOM_HANDS)
    draws = {"events": rows["draws"]} | {name: rows[name] for name in ("least", "most", "variance", "usual")}
    return [_first_hands(beaten, 2 * (others - met.sum(axis=2)), others), hands, draws, hands]


def _places(
    scripts: Scripts, sureness: NDArray[np.uint8], rows: NDArray[Any], variants: Ints, hands: Ints
) -> list[Ints]:
    parts = []
    for variant, count in np.unique(np.column_stack([variants, hands]), axis=0).tolist():
        (rules, players), own = scripts.lineups[variant], rows[(variants == variant) & (hands == count)]
        rest = range(len(HANDS) + (not scripts.game.cards_cut), len(PLACES))
        places = np.array([*range(count)] * rules.cards_dealt(players) + [*rest])[: rules.deck_size]
        at = own["first_card"][:, None] + np.arange(len(places))
        # Logs of one deal from two sides cannot be matched, and would count its other cards twice.
        known = (sureness[at] == PLACED) & (own["hidden"][:, None] == 0)
        parts += sums({"place_cards": np.ones(at.shape)}, variant, places, np.where(known, scripts.cards[at], HIDDEN))
    return parts


class LuckCounter:
    """A `LuckCounter` counts a deal that comes again only in the last test, since it is not independent."""

    def __init__(self) -> None:
        self._keys = np.zeros(1, np.int64)  # Sorted.

    def _are_new(self, keys: Ints) -> NDArray[np.bool_]:
        distinct, firsts = np.unique(keys, return_index=True)
        places = np.searchsorted(self._keys, distinct)
        fresh, are_new = self._keys.take(places, mode="clip") != distinct, keys == 0
        self._keys, are_new[firsts[fresh]] = np.insert(self._keys, places[fresh], distinct[fresh]), True
        return np.asarray(are_new)

    def tallies(self, scripts: Scripts, sureness: NDArray[np.uint8], players: Ints) -> list[Ints]:
        """Returns the tallies of a batch. `players` is by game and seat, -1 if empty."""
        rows = np.zeros(int(scripts.games["hands"].sum()) + len(players), np.dtype(Luck))
        state = LuckState(pointer_to(sureness, ctypes.c_uint8), len(sureness), pointer_to(rows, Luck))
        measure_luck.of(scripts.game)(scripts.replay(), state)
        are_new = self._are_new((rows := rows[: state.row_count])["key"])
        who, seats = players[rows["script"]], np.arange(MOST_SEATS)
        dealt = (who >= 0) & (rows["not_dealt"][:, None] >> seats & 1 == 0)
        parts = sums({"deals": np.ones(len(rows))}, 0, 0, are_new.astype(np.int64))
        for test, found in enumerate(_by_test(rows, dealt)):
            counted = dealt & (are_new[:, None] != (test == len(TESTS) - 1))
            counts = {f"luck_{name}": values * counted for name, values in found.items()}
            parts += sums(counts, test, np.maximum(who, 0)) + sums(counts, len(TESTS) + test, seats)
        rows, hands = rows[are_new], dealt[are_new].sum(axis=1)
        return parts + _places(scripts, sureness, rows, scripts.games["lineup"][rows["script"]], hands)
