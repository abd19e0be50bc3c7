"""This solver finds the best lay-down with jokers or two decks: the fewest points left, and then the fewest cards.

It tries moves on a copy of the table, in the order in which they can always be made: a first meld where
`layoff_needs_meld` asks for one, swaps, lay-offs that end in a natural card, new melds, and last the spare jokers.
"""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine.kernels import kernel
from rummysim.engine.masks import ACES, DECK, JOKER, first_card, in_sets, ranks_held_twice, ranks_of, same_rank
from rummysim.engine.melds import in_runs
from rummysim.engine.moves import LAYOFF, MELD, cards_in, encode, is_swap, kind_of, meld_of, onto
from rummysim.engine.multisets import jokers_in, minus, plus, size_of, with_card, with_jokers, without_card
from rummysim.engine.packed_lays import packed, packed_swap
from rummysim.engine.solver import may_lay_off, may_meld
from rummysim.engine.state import Hand, words_at
from rummysim.engine.steps import wide_points
from rummysim.engine.wide_melds import paired, window, within_reach
from rummysim.games.basic.rules import own_rules
from rummysim.games.basic.state import basic_of
from rummysim.games.basic.wide import melds
from rummysim.games.basic.wide.melds import Meld
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import count_bits, lowest_bit

# What a search is for. LISTING only gathers the new melds.
FEWEST_POINTS, GOING_OUT, ANY_WAY, LISTING = range(4)
# What follows a move. Each is given a meld's number, and LAYING_OFF and BRIDGING a card as well.
_SWAPPING, _LAYING_OFF, _BRIDGING, _MELDING = range(4)
NOT_FOUND = 1 << 30
Moves = Annotated[list[int], c_int64 * 24]


@record
class Search(Structure):
    purpose: int
    once: int  # The cards that are neither laid nor given up.
    more: int
    kept: int  # Those that are given up.
    kept_more: int
    owed: int
    may_meld: int
    may_lay_off: int
    meld_count: int
    melds: Annotated[list[Meld], Meld * 30]
    depth: int
    moves: Moves
    # The best lay-down so far.
    cost: int
    left: int
    left_more: int
    count: int
    best: Moves
    listed: int  # For LISTING: the address of the list, whose length is `count`.


@inline
def begin(search: Search, hand: Hand, once: int, more: int, purpose: int) -> None:
    search.purpose, search.once, search.more = purpose, once, more
    search.owed, search.meld_count = min(basic_of(hand).owed, jokers_in(once, more)), hand.now.meld_count
    search.may_meld, search.may_lay_off = may_meld(hand), may_lay_off(hand)
    for number in range(search.meld_count):
        melds.read_meld(search.melds[number], hand, number)


@inline
def make(search: Search, hand: Hand, move: int) -> None:
    """Makes a legal lay on the search's own table."""
    once, more = cards_in(move)
    search.once, search.more = minus(search.once, search.more, once, more)
    search.owed = max(search.owed - jokers_in(once, more), 0)
    if kind_of(move) == MELD:
        search.melds[search.meld_count] = Meld()
        search.meld_count += 1
        search.may_meld, search.may_lay_off = not hand.rules.one_meld_per_turn, 1
    elif is_swap(move):
        search.once, search.more = with_card(search.once, search.more, JOKER)
        search.owed += 1
    melds.add_lay(search.melds[search.meld_count - 1 if kind_of(move) == MELD else meld_of(move)], move)


@inline
def _cost(search: Search, hand: Hand, once: int, more: int) -> int:
    return size_of(once, more) + (0 if search.purpose == GOING_OUT else 32 * wide_points(hand, once, more))


@inline
def _is_done(search: Search) -> bool:
    return search.cost <= (0, 1, NOT_FOUND - 1, -1)[search.purpose]


@inline
def in_new_melds(hand: Hand, once: int, more: int, jokers: int) -> int:
    """Returns the natural cards that could be in a new meld. With several jokers, it may have a few too many."""
    naturals, twice = once & DECK, more & DECK
    if jokers > 1 and not own_rules(hand).wild_limit:
        return naturals
    if jokers:
        return paired(hand.rules, naturals, twice, jokers)
    repeating = ranks_held_twice(naturals) & ranks_of(twice) if hand.rules.set_duplicates else 0
    return in_runs(hand.rules, naturals, 0) | in_sets(naturals) | naturals & repeating * ACES


@kernel
def try_move(search: Search, hand: Hand, move: int, then: int, card: int) -> int:
    """Makes a move, searches on from there, and takes the move back."""
    if search.purpose == LISTING:
        words_at(search.listed).words[search.count] = move
        search.count += 1
    if search.purpose == LISTING or _is_done(search):
        return 0
    number, saved = search.meld_count if kind_of(move) == MELD else meld_of(move), Meld()
    saved.cards, saved.declared = search.melds[number].cards, search.melds[number].declared
    saved.naturals, saved.jokers = search.melds[number].naturals, search.melds[number].jokers
    before = search.once, search.more, search.owed, search.may_meld, search.may_lay_off, search.meld_count
    make(search, hand, move)
    search.moves[search.depth] = move
    search.depth += 1
    if then == _SWAPPING:
        try_swaps(search, hand, 0 if kind_of(move) == MELD else number)
    elif then == _LAYING_OFF:
        try_layoffs(search, hand, number, card)
    elif then == _BRIDGING:
        try_end(search, hand, number, card, 1)
    else:
        try_melds(search, hand)
    search.depth -= 1
    search.melds[number] = saved
    search.once, search.more, search.owed, search.may_meld, search.may_lay_off, search.meld_count = before
    return 0


@kernel
def try_swaps(search: Search, hand: Hand, first: int) -> int:
    for number in range(first, search.meld_count):
        cards = melds.swappable(hand, search.melds[number]) & search.once
        while cards:
            try_move(search, hand, encode(LAYOFF, packed_swap(first_card(cards))) | onto(number), _SWAPPING, 0)
            cards &= cards - 1
    return try_layoffs(search, hand, 0, 0)


@kernel
def try_end(search: Search, hand: Hand, number: int, downwards: int, naturally: int) -> int:
    """Extends a run at one end: by its natural card if `naturally`, or by a joker that leads to a natural card."""
    run, jokers = search.melds[number], jokers_in(search.once, search.more)
    upper = melds.upper_end(hand, run)
    end = melds.fitting(hand, run) & ~upper if downwards else upper
    if naturally and end & search.once:
        try_move(search, hand, encode(LAYOFF, end) | onto(number), _LAYING_OFF, downwards)
    if (
        jokers
        and melds.room_for_jokers(hand, run) > 0
        and within_reach(hand.rules, end, jokers) & search.once & ~run.cards
    ):
        try_move(search, hand, encode(LAYOFF, packed(JOKER, 0, end)) | onto(number), _BRIDGING, downwards)
    return 0


@kernel
def try_layoffs(search: Search, hand: Hand, first: int, last: int) -> int:
    """Tries lay-offs from the meld `first` on. There, `last` is a set's last card, or 1 if a run has gone downwards."""
    for number in range(first, search.meld_count):
        if melds.is_set(search.melds[number]):
            cards = melds.fitting(hand, search.melds[number]) & search.once & -max(last, 1)
            while cards:
                try_move(search, hand, encode(LAYOFF, first_card(cards)) | onto(number), _LAYING_OFF, first_card(cards))
                cards &= cards - 1
        else:
            try_end(search, hand, number, 0, 1 - last)
            try_end(search, hand, number, 1, 1)
        last = 0
    return try_melds(search, hand)


@inline
def _try_sets(search: Search, hand: Hand, card: int, among: int, then: int) -> None:
    others, jokers = among & same_rank(card) & ~card, jokers_in(search.once, search.more)
    chosen = others
    while True:
        twins = search.more & (chosen | card) if hand.rules.set_duplicates else 0
        repeated = twins
        while True:
            size = size_of(chosen | card, repeated)
            fewest = max(3 - size, 0)
            for count in range(fewest, min(jokers, jokers if search.purpose == LISTING else fewest) + 1):
                if melds.within_wild_limit(hand, size, count) and (size + count <= 4 or hand.rules.set_duplicates):
                    once, more = with_jokers(chosen | card, repeated, count)
                    try_move(search, hand, encode(MELD, packed(once, more, 0)), then, 0)
            if not repeated:
                break
            repeated = repeated - 1 & twins
        if not chosen:
            return
        chosen = chosen - 1 & others


@inline
def _try_run(search: Search, hand: Hand, run: int, held: int, card: int, ends: int, then: int) -> None:
    """Tries a run with jokers for the cards that are not `held`, and for each few of the others but `card`."""
    optional, freed = run & held & ~card, 0
    spare = jokers_in(search.once, search.more) - count_bits(run & ~held)
    while True:
        declared = run & ~held | freed
        jokers = count_bits(declared)
        if melds.within_wild_limit(hand, count_bits(run) - jokers, jokers) and not declared & ends:
            once, more = with_jokers(run & ~declared, 0, jokers)
            try_move(search, hand, encode(MELD, packed(once, more, declared)), then, 0)
        freed = (freed | ~optional) + (first_card(freed) if count_bits(freed) >= spare else 1) & optional
        if not freed:
            return


@kernel
def try_melds_with(search: Search, hand: Hand, card: int, then: int) -> int:
    """Tries each new meld whose first natural card is `card`. Jokers that it can do without are laid off later."""
    held, suit, jokers = search.once & DECK & -card, lowest_bit(card) & 48, jokers_in(search.once, search.more)
    for start in range(13):
        for length in range(3, 13 if start else 14):  # A whole suit is the same run from any start.
            run = window(hand.rules, start, length) << suit
            if not run or count_bits(run & ~held) > jokers:
                break
            ends = 1 << suit + start | 1 << suit + (start + length - 1) % 13
            if run & card:
                _try_run(
                    search, hand, run, held, card, ends if 3 < length < 13 and search.purpose != LISTING else 0, then
                )
    _try_sets(search, hand, card, held, then)
    return 0


@inline
def _finish(search: Search, hand: Hand) -> None:
    """Lays off the spare jokers, and notes the lay-down if it is the best so far."""
    jokers, depth = jokers_in(search.once, search.more), search.depth
    for number in range(search.meld_count if search.may_lay_off else 0):
        for _ in range(min(melds.room_for_jokers(hand, search.melds[number]), jokers) if jokers else 0):
            search.moves[depth] = encode(LAYOFF, packed(JOKER, 0, 0)) | onto(number)
            jokers, depth = jokers - 1, depth + 1
    once, more = with_jokers(search.kept, search.kept_more, jokers + jokers_in(search.kept, search.kept_more))
    if depth - search.depth >= search.owed and _cost(search, hand, once, more) < search.cost:
        search.cost, search.left, search.left_more = _cost(search, hand, once, more), once, more
        search.best, search.count = search.moves, depth


@inline
def _give_up(search: Search, cards: int) -> None:
    search.kept, search.kept_more = plus(search.kept, search.kept_more, search.once & cards, search.more & cards)
    search.once &= ~cards
    search.more &= ~cards


@kernel
def try_melds(search: Search, hand: Hand) -> int:
    before = search.once, search.more, search.kept, search.kept_more
    while not _is_done(search):
        usable = in_new_melds(hand, search.once, search.more, jokers_in(search.once, search.more))
        _give_up(search, DECK & ~usable if search.may_meld else DECK)
        if _cost(search, hand, search.kept, search.kept_more) >= search.cost:
            break
        if not search.once & DECK:
            _finish(search, hand)
            break
        try_melds_with(search, hand, first_card(search.once), _MELDING)
        _give_up(search, first_card(search.once))
    search.once, search.more, search.kept, search.kept_more = before
    return 0


@inline
def _solve_freely(search: Search, hand: Hand) -> None:
    if search.may_lay_off:
        try_swaps(search, hand, 0)
        return
    cards = search.once & DECK if search.may_meld else 0
    while cards:
        try_melds_with(search, hand, first_card(cards), _SWAPPING)
        cards &= cards - 1
    could_meld, search.may_meld = search.may_meld, 0
    try_melds(search, hand)
    search.may_meld = could_meld


@kernel
def solve(search: Search, hand: Hand, keeps_a_card: int) -> int:
    """Fills in the best lay-down that pays the jokers owed, and returns whether there is one."""
    worst, once, more = 2 if search.purpose == GOING_OUT else NOT_FOUND, search.once, search.more
    search.cost = worst
    _solve_freely(search, hand)
    if search.cost < worst and not search.left and hand.rules.must_discard and not keeps_a_card:
        search.cost, cards = worst, once
        while cards:
            search.kept = first_card(cards)
            search.once, search.more = without_card(once, more, search.kept)
            _solve_freely(search, hand)
            cards &= cards - 1
    return int(search.cost < worst)
