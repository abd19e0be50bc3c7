"""The state of one hand is held in fixed-size records, which compiled code and Python both read."""

from collections.abc import Callable
from ctypes import Structure, c_int64, c_uint8, sizeof
from typing import Annotated, Any

from rummysim.engine.masks import ACES, DECK
from rummysim.engine.multisets import with_jokers
from rummysim.engine.rules import LONGEST_HAND, Rules
from rummysim.engine.tagged_masks import TWO_DECKS, WIDE
from rummysim.jit.decorators import R, Wrapper, converter, inline, record

MOST_SEATS = 6
MOST_MELDS = 24  # No seat lays more than four.
NOBODY = -1
# Without jokers: a whole suit has 131 runs if they go around, and each of up to 14 cards fits a few melds.
MOST_MOVES = 256
MOST_CARDS_IN_DECK = 108

# Phases, in the order of a turn. A game uses some of them. They say what a bot is asked next, so one move of a record
# may span several: the rules know no border between laying and discarding, or between a discard and its knock.
# In STOCK_ONLY and FORCED there is only one move that a bot would make, so none is asked. Those up to DRAWING come
# before the draw.
DROPPING, STOCK_ONLY, DRAWING, LAYING, KNOCKING_BIG, DISCARDING, KNOCKING, SHOWING, FORCED, OVER = range(-2, 8)

PerSeat = Annotated[list[int], c_int64 * MOST_SEATS]
PerMeld = Annotated[list[int], c_int64 * MOST_MELDS]
Stack = Annotated[list[int], c_uint8 * 112]  # Bit positions of cards, padded to whole words.


@inline
def history_length(turns: int) -> int:
    """Returns the most moves in a hand of so many turns: a draw and a discard a turn, and one lay for each card.

    A swap and the lay of its joker are two moves for one card.
    """
    return 2 * turns + 2 * MOST_CARDS_IN_DECK


@record
class HouseRules(Structure):
    """`HouseRules` holds the numbers of `Rules.as_numbers` that shared code reads. A rule that a game lacks is 0."""

    game: int  # This is `Rules.number`.
    players: int
    high_aces: int  # The mask of the aces if Q-K-A is a run, else 0.
    round_aces: int  # The same for K-A-2.
    zero_sum: int
    stake: int
    tags: int  # Those of `tagged_masks.py`. They are 0 for one deck without jokers or wild cards.
    deck_size: int
    deck_once: int
    deck_more: int
    target: int
    hand_size: int
    ace_high: int
    ace_around: int
    ace_points: int
    one_meld_per_turn: int
    layoff_needs_meld: int
    must_discard: int
    rediscard: int
    restock_turns_over: int
    max_restocks: int
    max_turns: int
    max_hands: int
    penalty_scoring: int
    decks: int
    jokers: int
    joker_points: int
    set_duplicates: int
    cap: int
    own: Annotated[list[int], c_int64 * 12]  # The game's other numbers, in their order.


SHARED_RULES = frozenset(field[0] for field in HouseRules._fields_)


def own_rule_names(rules: type[Rules]) -> list[str]:
    return [name for name in rules.usual_numbers() if name not in SHARED_RULES]


@inline
def note_cards(rules: HouseRules, has_wild_cards: bool) -> None:
    """Sets the masks and counts that follow from the rules for aces, decks and jokers."""
    twice = rules.decks == 2
    rules.deck_size = 52 * (1 + twice) + rules.jokers
    rules.high_aces, rules.round_aces = ACES * rules.ace_high, ACES * rules.ace_around
    rules.tags = WIDE * (has_wild_cards or rules.deck_size > 52) | TWO_DECKS * twice
    rules.deck_once, rules.deck_more = with_jokers(DECK, DECK * twice, rules.jokers)


def house_rules(rules: Rules, players: int) -> HouseRules:
    numbers = rules.as_numbers(players)
    shared = {name: number for name, number in numbers.items() if name in SHARED_RULES}
    own = tuple(number for name, number in numbers.items() if name not in SHARED_RULES)
    made = HouseRules(rules.number, players, zero_sum=rules.zero_sum, stake=rules.stake, own=own, **shared)
    note_cards(made, rules.is_wide)
    return made


@record
class Stream(Structure):
    """A `Stream` is the state of one source of random numbers."""

    state: int


@record
class Seat(Structure):
    """A `Seat` has the addresses of a compiled strategy's memory and functions. Python is asked where one is 0."""

    drop: int
    draw: int
    lay: int
    discard: int
    knock: int
    show: int
    forced: int
    memory: int
    hand_ended: int  # This and `game_ended` are also 0 if the strategy does not define them.
    game_ended: int


@record
class More(Structure):
    """`More` holds the further copies of the cards in the fields of `Layout` with these names: see `multisets.py`."""

    hands: PerSeat
    known: PerSeat
    on_table: int
    in_pile: int
    restocked: int


@record
class Layout(Structure):
    """A `Layout` is the part of a hand's state that is zeroed at each deal."""

    hands: PerSeat
    known: PerSeat  # Taken from the discard pile and still held.
    passed: PerSeat  # Left on the discard pile for a card from the stock.
    thrown: PerSeat
    discards_taken: PerSeat
    first_lay: PerSeat  # The turn of the seat's first lay, counted from 1, or 0 if it has not laid.
    penalties: PerSeat
    not_dealt: int  # A bit for each seat that was out of the game at the deal.
    out: int  # Those, and the seats that have left this hand.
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
    stalemate: int
    cut: int  # A card that all see, and that nobody can draw.
    wild: int  # The natural cards that are jokers too.
    unshown: int  # A bit for each seat whose cards stay hidden when the hand is over.
    more: More
    own: Annotated[list[int], c_int64 * 8]  # Each game lays a record of its own over these words.


@record
class Hand(Structure):
    now: Layout
    seat: int
    phase: int
    stock_size: int
    pile_size: int
    rules: HouseRules
    stock: Stack  # Its top card is at `rules.deck_size - stock_size`.
    pile: Stack
    melds: PerMeld
    melds_more: PerMeld
    declared: PerMeld  # The cards that the jokers of each run stand for.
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
    greedy: Seat  # Plays out imagined worlds.
    history: Annotated[list[int], c_int64 * history_length(LONGEST_HAND)]


@record
class MoveList(Structure):
    count: int
    moves: Annotated[list[int], c_int64 * MOST_MOVES]


@record
class Words(Structure):
    """`Words` lays any number of 64-bit integers over memory, such as an array that Python holds."""

    words: Annotated[list[int], c_int64 * 1]


@record
class Bytes(Structure):
    bytes: Annotated[list[int], c_uint8 * 8]


hand_at, words_at, bytes_at = converter(Hand), converter(Words), converter(Bytes)


def own_state_of(state: type[R]) -> Callable[[Hand], R]:
    """Makes the function that returns a game's own part of a hand, as the record `state`."""
    assert sizeof(state) <= Layout.own.size  # type: ignore[attr-defined]
    overlay = converter(state)
    return inline(lambda hand: overlay(hand.now.own))


def own_rules_of(rules: type[Rules]) -> Callable[[Hand], Any]:
    """Makes the function that returns a record of the game's rules for which `HouseRules` has no field."""
    overlay: Any = converter(record(type(rules.__name__, (Structure,), {}), more=own_rule_names(rules)))
    return inline(lambda hand: overlay(hand.rules.own))


class OfHand(Wrapper):
    """`OfHand` is the base of every class that shows a hand to a bot."""

    __slots__ = ("_state",)
    _slot = "_state"
    _holds = Hand
    _state: Hand
