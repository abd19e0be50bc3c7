"""The solver finds the best lay-down: the one that leaves the fewest points, and then has the most cards in runs."""

from ctypes import Structure

from rummysim.engine.kernels import kernel
from rummysim.engine.masks import ACES, first_card, in_sets, same_rank
from rummysim.engine.melds import in_runs, layable, next_to, points, run_starts, runs_from
from rummysim.engine.state import Hand, HouseRules
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import count_bits

# The search takes time that doubles with each card in both a run and a set. No hand holds more than 14.
MOST_CARDS = 16
_WORST = 1 << 30


@record
class LayDown(Structure):
    left: int
    runs: int  # Cards for runs, new or on the table.
    starts: int  # The first card of each three that starts a new run.
    sets: int  # Cards for sets, new or on the table.
    cost: int


@inline
def check_size(count: int) -> None:
    if count > MOST_CARDS:
        raise ValueError("a lay-down can be worked out for at most 16 cards")


@inline
def _consider(best: LayDown, rules: HouseRules, cards: int, runs: int, starts: int, sets: int) -> None:
    left = cards & ~runs & ~sets
    cost = 32 * points(rules, left) - count_bits(runs)
    if cost < best.cost:
        best.left, best.runs, best.starts, best.sets, best.cost = left, runs, starts, sets, cost


@inline
def may_lay_off(hand: Hand) -> bool:
    return not hand.rules.layoff_needs_meld or hand.now.opened >> hand.seat & 1 != 0


@inline
def may_meld(hand: Hand) -> bool:
    return not (hand.rules.one_meld_per_turn and hand.now.melds_this_turn)


@inline
def _restricted(hand: Hand, cards: int) -> bool:
    """Returns whether a house rule could forbid laying all runs and all sets at once."""
    rules = hand.rules
    if not rules.one_meld_per_turn | rules.layoff_needs_meld | rules.high_aces:
        return False
    starts = run_starts(rules, cards)
    ace_at_both_ends = starts & starts >> 11 & rules.high_aces & ~rules.round_aces
    return rules.one_meld_per_turn != 0 or not may_lay_off(hand) or ace_at_both_ends != 0


@inline
def _share_out(best: LayDown, hand: Hand, cards: int) -> None:
    """Tries every way to divide the cards that fit both a run and a set between runs and sets, and updates `best`."""
    rules, ends = hand.rules, hand.now.run_ends
    contested = in_sets(cards) & in_runs(rules, cards, ends)
    for_runs = contested
    while True:
        sets = in_sets(cards & ~for_runs)
        rest = cards & ~sets
        runs = in_runs(rules, rest, ends)
        sets |= rest & ~runs & (hand.now.fourths | same_rank(sets))
        _consider(best, rules, cards, runs, run_starts(rules, rest), sets)
        if not for_runs or not best.left:
            return
        for_runs = for_runs - 1 & contested


@kernel
def try_melds(best: LayDown, hand: Hand, cards: int, starts: int, sets: int, after: int) -> int:
    """Lays off all that fits on the three-card melds chosen so far, then tries each further meld in turn.

    A longer meld is three cards and lay-offs, so the search is exact under every house rule. Melds are
    tried in rising order of their masks, above `after`.
    """
    rules = hand.rules
    runs = runs_from(starts)
    free = cards & ~runs & ~sets
    laid_off = 0
    if after or may_lay_off(hand):
        step = free & (hand.now.run_ends | next_to(rules, runs))
        while step:
            runs |= step
            step = free & ~runs & next_to(rules, step)
        laid_off = free & ~runs & (hand.now.fourths | same_rank(sets))
    _consider(best, rules, cards, runs, starts, sets | laid_off)
    if not may_meld(hand) or (after and rules.one_meld_per_turn):
        return 0
    options = run_starts(rules, free)
    while options and best.left:
        start = first_card(options)
        options ^= start
        if runs_from(start) > after:
            try_melds(best, hand, cards, starts | start, sets, runs_from(start))
    options = in_sets(free)
    while options and best.left:
        card = first_card(options)
        options ^= card
        rank = free & same_rank(card)
        three = rank ^ card if count_bits(rank) == 4 else rank
        if three > after and (three != rank or card == first_card(rank)):
            try_melds(best, hand, cards, starts, sets | three, three)
    return 0


@kernel
def solve_freely(best: LayDown, hand: Hand, cards: int) -> int:
    """Fills `best` with the best lay-down of `cards`, ignoring `must_discard`. Returns the cards left."""
    best.cost, best.left = _WORST, cards
    if _restricted(hand, cards):
        try_melds(best, hand, cards, 0, 0, 0)
    else:
        _share_out(best, hand, cards)
    return best.left


@kernel
def solve(best: LayDown, hand: Hand, cards: int, kept: int) -> int:
    """Fills `best` with the best legal lay-down of `cards`, if the mover also holds `kept`. Returns the cards left."""
    if solve_freely(best, hand, cards) or kept or not cards or not hand.rules.must_discard:
        return best.left
    trial = LayDown()
    best.cost = _WORST
    options = cards
    while options:
        card = first_card(options)
        options ^= card
        solve_freely(trial, hand, cards ^ card)
        _consider(best, hand.rules, cards, trial.runs, trial.starts, trial.sets)
    return best.left


@kernel
def solve_to_go_out(best: LayDown, hand: Hand, cards: int) -> int:
    """Finds a lay-down that leaves at most one card, to discard. Returns whether there is one."""
    if not solve_freely(best, hand, cards) and not hand.rules.must_discard:
        return 1
    stuck = cards & ~layable(hand.rules, cards, hand.now.run_ends, hand.now.fourths)
    options = stuck if stuck else cards
    while options:
        card = first_card(options)
        options ^= card
        if not solve_freely(best, hand, cards ^ card):
            return 1
    return 0


@kernel
def left_by_search(hand: Hand, cards: int) -> int:
    rules = hand.rules
    if rules.one_meld_per_turn | rules.layoff_needs_meld | rules.high_aces | rules.must_discard:
        return solve(LayDown(), hand, cards, 0)
    # Inlined here, the search keeps only what is asked for, and in registers.
    best = LayDown()
    best.cost, best.left = _WORST, cards
    _share_out(best, hand, cards)
    return best.left


@kernel
def goes_out_by_search(hand: Hand, cards: int) -> int:
    return solve_to_go_out(LayDown(), hand, cards)


@inline
def left_after_laying(hand: Hand, cards: int) -> int:
    """Returns the cards that the best lay-down leaves. Most hands need no search, as no card fits a run and a set."""
    rules = hand.rules
    runs, sets = in_runs(rules, cards, hand.now.run_ends), in_sets(cards)
    left = cards & ~(runs | sets | hand.now.fourths)
    if not runs & sets | rules.one_meld_per_turn | rules.layoff_needs_meld | rules.high_aces | rules.must_discard:
        return left
    if left == cards or (left and not runs & sets and not _restricted(hand, cards)):
        return left
    check_size(count_bits(cards))
    return left_by_search(hand, cards)


@inline
def goes_out(hand: Hand, cards: int) -> bool:
    stuck = cards & ~layable(hand.rules, cards, hand.now.run_ends, hand.now.fourths)
    if stuck & stuck - 1:
        return False
    check_size(count_bits(cards))
    return goes_out_by_search(hand, cards) != 0


@inline
def grown(rules: HouseRules, run: int, cards: int) -> int:
    """Returns `run` extended by all of `cards` that chain on, except aces, which another run may need."""
    while True:
        more = next_to(rules, run) & cards & ~run & ~ACES
        if not more:
            return run
        run |= more
