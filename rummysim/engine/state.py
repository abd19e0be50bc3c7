"""The state of one hand, in fixed-size records that compiled code and Python both read."""

from ctypes import Structure, c_int64, c_uint8
from typing import TYPE_CHECKING, Annotated

from rummysim.engine.masks import ACES
from rummysim.engine.rules import GAMES, LONGEST_HAND, Rules
from rummysim.jit.decorators import converter, inline, record

MOST_SEATS = 4
MOST_MELDS = 17
NOBODY = -1
# A whole suit has 131 runs if they go around. No hand has more than 14 cards, and none fits more than three melds.
MOST_MOVES = 256

# Phases, in the order of a turn. A game uses some of them. They say what a bot is asked next, so one move of a record
# may span several: the rules know no border between laying and discarding, or between a discard and its knock.
# In FORCED there is only one legal move.
DRAWING, LAYING, KNOCKING_BIG, DISCARDING, KNOCKING, SHOWING, FORCED, OVER = range(8)

PerSeat = Annotated[list[int], c_int64 * MOST_SEATS]
PerMeld = Annotated[list[int], c_int64 * MOST_MELDS]
Stack = Annotated[list[int], c_uint8 * 56]  # Bit positions of up to 52 cards, padded to whole words.


@inline
def history_length(turns: int) -> int:
    """A turn has one draw and one discard, and each card is laid at most once."""
    return 2 * turns + 52


class HouseRules(Structure):
    """It also has a field for each of `Rules.as_numbers`."""

    game: int  # Its place in GAMES.
    players: int
    high_aces: int  # The mask of the aces if Q-K-A is a run, else 0.
    round_aces: int  # The same for K-A-2.
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


record(HouseRules, more=Rules().as_numbers(2))


def house_rules(rules: Rules, players: int) -> HouseRules:
    numbers = rules.as_numbers(players)
    return HouseRules(
        list(GAMES).index(rules.game), players, ACES * numbers["ace_high"], ACES * numbers["ace_around"], **numbers
    )


@record
class Stream(Structure):
    """A source of random numbers."""

    state: int


@record
class Seat(Structure):
    """The addresses of a compiled strategy's functions and memory. Python decides where one is 0."""

    draw: int
    lay: int
    discard: int
    knock: int
    show: int
    forced: int
    memory: int
    hand_ended: int  # These two are 0 if it has none, too.
    game_ended: int


@record
class Layout(Structure):
    """The part of a hand's state that is zeroed at each deal."""

    hands: PerSeat
    known: PerSeat  # Taken from the discard pile and still held.
    passed: PerSeat  # Left on the discard pile for a card from the stock.
    thrown: PerSeat
    discards_taken: PerSeat
    first_lay: PerSeat  # The turn, counted from 1, or 0 before it.
    opened: int  # A bit for each seat that has laid a meld of its own.
    melds_this_turn: int
    barred: int  # What may not be discarded, unless the hand holds nothing else.
    meld_count: int
    on_table: int
    run_ends: int  # The cards that would extend a run on the table.
    fourths: int  # The cards that would complete a set on the table.
    in_pile: int
    restocked: int  # The cards of the latest restock.
    restocks: int
    turn: int  # Turns finished.
    move_count: int
    points: int
    rummy: int
    stalemate: int


@record
class GinState(Structure):
    """What only gin rummy keeps of a hand. It is all 0 in other games."""

    knock_limit: int
    passes: int  # Of the first upcard.
    stock_closed: int  # The top card may be taken or passed: at the first offer, and at the wall.
    must_knock: int
    knocked: int  # The knocker's seat plus 1.
    big_gin: int
    gin: int
    undercut: int


@record
class Hand(Structure):
    now: Layout
    seat: int
    phase: int
    stock_size: int
    pile_size: int
    rules: HouseRules
    stock: Stack  # Its top card is at `52 - stock_size`.
    pile: Stack
    melds: PerMeld
    fits: PerMeld  # The cards that each meld accepts.
    laid_by: PerMeld
    upcard: int
    dealer: int
    number: int
    winner: int
    scores: PerSeat
    forfeits: int  # A bit for each seat that cannot win this game.
    restock_rng: Stream
    rng: Annotated[list[Stream], Stream * MOST_SEATS]
    gin: GinState
    greedy: Seat  # Plays out imagined worlds.
    history: Annotated[list[int], c_int64 * history_length(LONGEST_HAND)]


@record
class MoveList(Structure):
    count: int
    moves: Annotated[list[int], c_int64 * MOST_MOVES]


@record
class Words(Structure):
    """Any number of them, as in an array that Python holds."""

    words: Annotated[list[int], c_int64 * 1]


@record
class Bytes(Structure):
    bytes: Annotated[list[int], c_uint8 * 8]


hand_at, words_at, bytes_at = converter(Hand), converter(Words), converter(Bytes)
