"""This module says which cards make a meld and which cards a meld accepts, under the house rule for aces."""

from rummysim.engine.masks import ACES, DECK, SUIT, TWOS, in_sets, pips, ranks_held_twice, ranks_of, same_rank
from rummysim.engine.state import HouseRules
from rummysim.jit.decorators import inline
from rummysim.jit.instructions import count_bits, lowest_bit


@inline
def points(rules: HouseRules, cards: int) -> int:
    return pips(cards) + (rules.ace_points - 1) * count_bits(cards & ACES)


@inline
def _unwrapped(rules: HouseRules, cards: int) -> int:
    """Returns the cards with their aces and twos repeated above the kings, where the rules let a run reach there."""
    return cards | (cards & (rules.high_aces | rules.round_aces << 1)) << 13


@inline
def _wrapped(cards: int) -> int:
    return (cards | cards >> 13 & (ACES | TWOS)) & DECK


@inline
def run_starts(rules: HouseRules, cards: int) -> int:
    """Returns the first card of every three-card run among `cards`."""
    row = _unwrapped(rules, cards)
    return row & row >> 1 & row >> 2


@inline
def runs_from(starts: int) -> int:
    return _wrapped(starts | starts << 1 | starts << 2)


@inline
def next_to(rules: HouseRules, run: int) -> int:
    """Returns the neighbours in suit of the cards in `run`. An ace ends its run, unless runs go around."""
    inner = run & ~ACES | run & rules.round_aces
    return (inner << 1 | inner >> 1) & DECK | run >> 12 & rules.high_aces | (run & rules.round_aces) << 12


@inline
def in_runs(rules: HouseRules, cards: int, run_ends: int) -> int:
    """Returns the cards that form runs, or chain on at `run_ends`. A chain of three needs no check: it is a run."""
    touching = cards & run_ends
    return runs_from(run_starts(rules, cards)) | touching | cards & next_to(rules, touching)


@inline
def layable(rules: HouseRules, cards: int, run_ends: int, fourths: int) -> int:
    """Returns every one of `cards` that some lay-down might use."""
    return in_runs(rules, cards, run_ends) | in_sets(cards) | cards & fourths


@inline
def _run_gaps(row: int) -> int:
    pairs = row & row >> 1
    return pairs << 2 | pairs >> 1 | (row & row >> 2) << 1


@inline
def _completing_with_high_aces(rules: HouseRules, cards: int) -> int:
    spots = _run_gaps(_unwrapped(rules, cards))
    past_the_king = spots >> 13 & (rules.high_aces | rules.round_aces << 1)
    before_the_ace = (cards & cards >> 1 & rules.round_aces) << 12
    return spots & DECK | past_the_king | before_the_ace


@inline
def completing(rules: HouseRules, cards: int) -> int:
    """Returns the cards outside `cards` that make a meld with two of `cards`."""
    # Bots ask this for every card in hand, so low aces get a fast path.
    runs = _completing_with_high_aces(rules, cards) if rules.high_aces else _run_gaps(cards) & DECK
    return (runs | ranks_held_twice(cards) * ACES) & ~cards


@inline
def is_set(meld: int) -> bool:
    return count_bits(ranks_of(meld)) == 1


@inline
def _unbroken(ranks: int) -> bool:
    return ranks & ranks + (ranks & -ranks) == 0


@inline
def is_meld(rules: HouseRules, cards: int) -> bool:
    if count_bits(cards) < 3:
        return False
    ranks = ranks_of(cards)
    if cards != ranks << (lowest_bit(cards) & 48):
        return is_set(cards)
    if _unbroken(ranks):
        return True
    if rules.round_aces:
        return _unbroken(SUIT & ~ranks)
    return rules.high_aces & ranks != 0 and _unbroken(ranks - 1 | 1 << 13)


@inline
def accepted_by(rules: HouseRules, meld: int) -> int:
    return (same_rank(meld) if is_set(meld) else next_to(rules, meld)) & ~meld
