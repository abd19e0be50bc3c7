"""The functions that each game supplies to compiled code.

Shared code calls them here. In Python each looks up the game of its hand. Machine code is made for one game at a
time, with that game's own functions in their place, so no loop asks which game it plays.
"""

import functools
from collections.abc import Callable
from ctypes import c_int64, c_uint8
from types import ModuleType
from typing import Annotated, Any, cast

from rummysim.engine.counters import EntrantState, Row
from rummysim.engine.game_type import game_of
from rummysim.engine.seating import Seating
from rummysim.engine.state import Hand, MoveList
from rummysim.jit.decorators import LATE_BOUND, F, late_bound

Masks = Annotated[list[int], c_int64 * 1]
Small = Annotated[list[int], c_uint8 * 1]


def _supplied(declaration: F) -> F:
    @functools.wraps(declaration)
    def look_up(hand: Hand, *arguments: Any) -> Any:
        return game_of(hand).functions[look_up](hand, *arguments)

    return cast(F, late_bound(look_up))


def bindings(*modules: ModuleType, **others: Callable[..., Any]) -> dict[Callable[..., Any], Callable[..., Any]]:
    """By function of the seam, the one of its name that these modules define."""
    defined = (
        item
        for module in modules
        for item in vars(module).items()
        if getattr(item[1], "__module__", "") == module.__name__
    )
    found = dict(defined) | others
    return {late: found[late.__name__] for late in LATE_BOUND}


@_supplied
def deal(hand: Hand, dealer: int) -> int:
    """Starts a hand from the 52 cards in `hand.stock`, top card first."""


@_supplied
def next_dealer(hand: Hand) -> int:
    """Who deals after a hand that is over."""


@_supplied
def fault_of(hand: Hand, move: int) -> int:
    """The rule that a move would break, or LEGAL."""


@_supplied
def apply(hand: Hand, move: int) -> int:
    """Makes a move of a record, or returns the rule that it breaks and changes nothing."""


@_supplied
def list_legal(hand: Hand, found: MoveList) -> int:
    """Returns how many there are. Programs see their order, and their play may depend on it."""


@_supplied
def choose(hand: Hand, move: int) -> int:
    """As `apply`, for a draw or a discard as a bot means it."""


@_supplied
def can_lay(hand: Hand) -> int:
    """Whether a bot would be asked what to lay."""


@_supplied
def may_meld(hand: Hand) -> int:
    """Says whether the rules allow the mover a new meld now."""


@_supplied
def may_lay_off(hand: Hand) -> int:
    """Says whether the rules allow the mover a lay-off now."""


@_supplied
def may_add_to(hand: Hand, owner: int) -> int:
    """Says whether the melds that this seat has laid are open to the mover."""


@_supplied
def lay(hand: Hand, move: int) -> int:
    """Does what a bot answers there, which may be a whole lay-down. Returns the rule that it breaks."""


@_supplied
def play_answer(hand: Hand, answer: int) -> int:
    """Plays a bot's answer in any phase: a card's mask from `discard`, or else a move."""


@_supplied
def play_forced(hand: Hand) -> int:
    """Makes the moves that no bot is asked for."""


@_supplied
def fit_world(hand: Hand) -> int:
    """Makes the hidden cards of a disguised copy fit what only this game's moves reveal."""


@_supplied
def play_hand(hand: Hand, seating: Seating) -> int:
    """Plays on until the hand ends, a seat must be asked from Python, or a strategy fails."""


@_supplied
def finish(hand: Hand) -> int:
    """Lets `hand.greedy` play the hand out."""


@_supplied
def count_hand(hand: Hand, row: Row) -> None:
    """Adds a hand that is over to its game's own counts."""


@_supplied
def count_seat(hand: Hand, seat: int, entrant: EntrantState) -> None:
    """Adds it to the entrant's turns, own habits and own histogram."""


@_supplied
def note_ending(hand: Hand, out: Masks) -> None:
    """How a hand that is over has ended, in the order of `GameType.ending`."""


@_supplied
def plane_count(hand: Hand) -> int:
    """Of an observation."""


@_supplied
def number_count(hand: Hand) -> int:
    """Of an observation."""


@_supplied
def action_count(hand: Hand) -> int:
    """There are 52 for each kind of action that takes a card. The draw from the stock is the first of the rest."""


@_supplied
def fill_planes(hand: Hand, out: Masks) -> None:
    """What `hand.seat` may know, as masks. `out` must hold zeros."""


@_supplied
def fill_numbers(hand: Hand, out: Small) -> None:
    """The rest of what it may know. `out` must hold zeros."""


@_supplied
def fill_legal(hand: Hand, out: Masks) -> None:
    """For each 52 actions, the mask of those that are legal."""


@_supplied
def answer_for(hand: Hand, action: int) -> int:
    """The move that a legal action stands for."""


@_supplied
def play_action(hand: Hand, action: int) -> int:
    """Makes that move."""
