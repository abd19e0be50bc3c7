"""The seam declares the functions that each game supplies to compiled code.

Shared code calls the functions here. In Python each one looks up the game of its hand. Machine code is made for one
game at a time, with that game's own functions in their place, so no loop asks which game it plays.
"""

import functools
from collections.abc import Callable
from ctypes import c_int64, c_uint8
from types import ModuleType
from typing import Annotated, Any, cast

from rummysim.engine.clues import Clues
from rummysim.engine.counters import EntrantState, Row
from rummysim.engine.game_type import game_of
from rummysim.engine.seating import Seating
from rummysim.engine.state import Hand, MoveList
from rummysim.engine.text import Text
from rummysim.jit.decorators import LATE_BOUND, F, late_bound

Masks = Annotated[list[int], c_int64 * 1]
Small = Annotated[list[int], c_uint8 * 1]


_REQUIRED: list[Callable[..., Any]] = []
_DEFAULTS: dict[Callable[..., Any], Callable[..., Any]] = {}


def _supplied(declaration: F) -> F:
    _REQUIRED.append(late := _for_wide_cards(declaration))
    return late


def _with_default(default: F) -> F:
    _DEFAULTS[late := _for_wide_cards(default)] = default
    return late


def _for_wide_cards(declaration: F) -> F:
    """Declares a function that only a game with jokers or two decks has to supply."""

    @functools.wraps(declaration)
    def look_up(hand: Hand, *arguments: Any) -> Any:
        return game_of(hand).functions[look_up](hand, *arguments)

    return cast(F, late_bound(look_up))


def bindings(*modules: ModuleType, **others: Callable[..., Any]) -> dict[Callable[..., Any], Callable[..., Any]]:
    """Maps each function of the seam to the function of the same name in `others`, or else defined in `modules`."""
    defined = (
        item
        for module in modules
        for item in vars(module).items()
        if getattr(item[1], "__module__", "") == module.__name__
    )
    found = dict(defined) | others
    return _DEFAULTS | {
        late: found[late.__name__] for late in LATE_BOUND if late in _REQUIRED or late.__name__ in found
    }


@_supplied
def game_number(hand: Hand) -> int:
    """Returns `Rules.number`, which in machine code is a constant."""


@_supplied
def deal(hand: Hand, dealer: int) -> int:
    """Starts a hand from the whole deck in `hand.stock`, top card first."""


@_supplied
def next_dealer(hand: Hand) -> int:
    """Returns the seat that deals after this finished hand."""


@_supplied
def fault_of(hand: Hand, move: int) -> int:
    """Returns the rule that the move would break, or LEGAL."""


@_supplied
def apply(hand: Hand, move: int) -> int:
    """Makes a move of a record and returns LEGAL, or returns the rule that the move breaks and changes nothing."""


@_supplied
def list_legal(hand: Hand, found: MoveList) -> int:
    """Puts the legal moves in `found`, and returns their count. A program's play may depend on their order."""


@_supplied
def choose(hand: Hand, move: int) -> int:
    """Makes a draw, a discard or a knock as a bot means the move, and returns what `apply` would."""


@_supplied
def can_lay(hand: Hand) -> int:
    """Returns whether the mover's bot would be asked what to lay."""


@_supplied
def may_meld(hand: Hand) -> int:
    """Returns whether the rules allow the mover a new meld now."""


@_supplied
def may_lay_off(hand: Hand) -> int:
    """Returns whether the rules allow the mover a lay-off now."""


@_supplied
def may_add_to(hand: Hand, owner: int) -> int:
    """Returns whether the mover may lay off on the melds of the seat `owner`."""


@_supplied
def lay(hand: Hand, move: int) -> int:
    """Plays a bot's answer to `lay` or `show`, which may be a whole lay-down. Returns the rule broken, or LEGAL."""


@_supplied
def play_answer(hand: Hand, answer: int) -> int:
    """Plays a bot's answer in any phase: a card's mask from `discard`, or a move. Returns the rule broken, or LEGAL."""


@_supplied
def play_forced(hand: Hand) -> int:
    """Makes the moves that no bot is asked for."""


@_supplied
def fit_world(hand: Hand) -> int:
    """Makes the hidden cards of a disguised copy fit what only this game's moves reveal."""


@_supplied
def play_hand(hand: Hand, seating: Seating) -> int:
    """Plays on until the hand ends, a seat must be asked from Python, or a strategy fails. Returns which happened."""


@_supplied
def finish(hand: Hand) -> int:
    """Lets `hand.greedy` play the hand out."""


@_supplied
def count_hand(hand: Hand, row: Row) -> None:
    """Adds a finished hand to `row.own`, the counts that only this game has."""


@_supplied
def count_seat(hand: Hand, seat: int, entrant: EntrantState) -> None:
    """Adds one seat's part in a finished hand to the entrant's turns, own habits and own histogram."""


@_supplied
def note_ending(hand: Hand, out: Masks) -> None:
    """Writes to `out` how a finished hand ended, in the order of `GameType.ending`."""


@_supplied
def plane_count(hand: Hand) -> int:
    """Returns how many planes an observation has. A plane has a 1 or a 0 for each of the 52 cards."""


@_supplied
def number_count(hand: Hand) -> int:
    """Returns how many numbers follow the planes of an observation."""


@_supplied
def action_count(hand: Hand) -> int:
    """Returns the number of actions: 52 for each kind that takes a card, then the rest, the stock draw first."""


@_supplied
def fill_planes(hand: Hand, out: Masks) -> None:
    """Writes the planes of `hand.seat`'s observation to `out`, as masks. `out` must hold zeros."""


@_supplied
def fill_numbers(hand: Hand, out: Small) -> None:
    """Writes the numbers of `hand.seat`'s observation to `out`, which must hold zeros."""


@_supplied
def fill_legal(hand: Hand, out: Masks) -> None:
    """Writes the legal actions to `out`, as one mask for each 52 actions."""


@_supplied
def answer_for(hand: Hand, action: int) -> int:
    """Returns the move that a legal action stands for."""


@_supplied
def play_action(hand: Hand, action: int) -> int:
    """Makes the move that a legal action stands for. Returns the rule broken, or LEGAL."""


@_supplied
def fill_in_rules(hand: Hand) -> int:
    """Sets those of the game's rules that follow from others, as `Rules` does. One that was left open is 0."""


@_supplied
def set_up(hand: Hand, clues: Clues, error: Text) -> int:
    """Sets the phase of a position that has no earlier moves, or refuses a position that cannot arise."""


@_supplied
def lay_out(hand: Hand) -> int:
    """Puts the best melds of seat 0 on the table of a hand with no other cards. Returns the deadwood.

    If the phase is OVER, the hand has the game's own state too, and cards that have been charged stay loose.
    """


@_supplied
def tell_outcome(hand: Hand, out: Text) -> int:
    """Says how a finished hand ended, with the sum of each score. `@` and a seat's number stand for its name."""


@_with_default
def as_recorded(hand: Hand, move: int) -> int:
    """Returns what a record means by a move that may be a mistake for which the rules have a penalty."""
    return move


@_with_default
def skip_idle_phase(hand: Hand) -> int:
    """Advances the hand to the phase in which a bot would be asked, without making a move."""
    return 0


@_with_default
def note_scores(hand: Hand) -> int:
    """Brings the phase up to date in a hand whose scores were set after its moves."""
    return 0


@_for_wide_cards
def left_of(hand: Hand, once: int, more: int) -> int:
    """Returns the cards that still count after the best lay-down of up to 16 cards, packed by `in_one_word`."""


@_for_wide_cards
def layable_of(hand: Hand, once: int, more: int) -> int:
    """Returns the mask of those of the cards that fit some meld or lay-off."""


@_for_wide_cards
def goes_out_with(hand: Hand, once: int, more: int) -> int:
    """Returns whether a player who holds these cards after drawing can end the hand."""


@_for_wide_cards
def is_meld_of(hand: Hand, once: int, more: int) -> int:
    """Returns whether the cards are exactly one meld."""


@_for_wide_cards
def accepts(hand: Hand, card: int, meld: int) -> int:
    """Returns whether a card can be added to a meld on the table."""


@_with_default
def put_meld(hand: Hand, move: int, seat: int) -> int:
    """Puts a meld of wide cards on the table of a position that is being set up. Returns whether it is a meld."""
    return 0


@_for_wide_cards
def improve_hands(hand: Hand) -> int:
    """Makes the hidden hands of a disguised copy more like those that players would have kept."""
