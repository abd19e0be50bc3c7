"""The solver arranges a hand for its least points, and can choose a discard in the same search.

It tries each pure sequence, and then takes the dearest card that is left: into each group that it could head, or into
none. A branch ends once the cards in no group cost as much as the best arrangement. No sequence needs more than five
cards, since a longer one is two, and a spare joker can join any sequence but the first.
"""

from ctypes import Structure, c_int64
from typing import Annotated

from rummysim.engine.kernels import kernel
from rummysim.engine.masks import ACES, DECK, JOKER, SUIT, first_card, highest_card, pips, ranks_of, same_rank
from rummysim.engine.multisets import copies_of, in_one_word, minus, size_of, with_card, without_card
from rummysim.engine.state import Hand
from rummysim.engine.wide_melds import all_jokers_in, naturals_in
from rummysim.games.indian.groups import from_rows, in_groups, in_rows, in_sequences, is_group, pure_starts, span_of
from rummysim.games.indian.rules import own_rules
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import count_bits, highest_bit, lowest_bit

MOST_GROUPS = 5
_WORST = 1 << 20
Groups = Annotated[list[int], c_int64 * MOST_GROUPS]


@record
class Arrangement(Structure):
    allowed: int  # The cards of which one is to be discarded, or 0.
    may_throw_joker: int
    path: Groups
    cost: int  # Twice the points, and one more without two sequences. So 0 is a valid declaration.
    count: int
    groups: Groups  # The natural cards of each group. The first is the pure sequence.


@inline
def _points(cards: int) -> int:
    return pips(cards) + 9 * count_bits(cards & ACES)


@inline
def _dearest(cards: int) -> int:
    return first_card(cards & ACES) if cards & ACES else highest_card(cards)


@inline
def _most_points(cards: int) -> int:
    return 10 if cards & ACES else min(highest_bit(ranks_of(cards) << 1 | 1), 10)


@inline
def _length(cards: int, head: int) -> int:
    """Returns the length of the shortest group with these cards. `head` is the place in the rows of one of its ends."""
    others = cards & ~from_rows(1 << head)
    if not others or others & ~(SUIT << (head & 48)):
        return max(count_bits(cards), 3)
    return max(3, 1 + max(head - lowest_bit(others), highest_bit(others) - head))


@inline
def _note(best: Arrangement, cost: int, count: int) -> None:
    if cost < best.cost:
        best.cost, best.count, best.groups = cost, count, best.path


@inline
def _try_group(
    best: Arrangement,
    group: int,
    once: int,
    twice: int,
    jokers: int,
    points: int,
    thrown: int,
    depth: int,
    lacking: int,
) -> None:
    if jokers >= 0:
        best.path[depth] = group
        search(best, once & ~(group & ~twice), twice & ~group, jokers, points, thrown, depth + 1, lacking)


@inline
def _try_sequences(
    best: Arrangement, head: int, near: int, once: int, twice: int, jokers: int, points: int, thrown: int, depth: int
) -> None:
    """Tries the card at the place `head` in a sequence with each part of `near`, which all lie on one side of it."""
    others = near
    while True:
        group = from_rows(1 << head) | others
        _try_group(
            best, group, once, twice, jokers - _length(group, head) + count_bits(group), points, thrown, depth, 0
        )
        if not others:
            return
        others = others - 1 & near


@kernel
def search(
    best: Arrangement, once: int, twice: int, jokers: int, points: int, thrown: int, depth: int, lacking: int
) -> int:
    """Groups the natural cards that are left. Those given up so far have `points`, of which a discard saves `thrown`.

    `lacking` is set while there is no second sequence.
    """
    given_up = once & ~in_groups(once, jokers)
    while True:
        points += _points(given_up) + _points(twice & given_up)
        thrown = max(thrown, _most_points(given_up & best.allowed))
        once, twice = once & ~given_up, twice & ~given_up
        if 2 * (points - thrown) >= best.cost or (lacking and not in_sequences(once, jokers)):
            return 0
        if not once:
            if thrown or not best.allowed or (jokers and best.may_throw_joker):
                _note(best, 2 * (points - thrown), depth)
            return 0
        card = _dearest(once)
        head, suit = lowest_bit(card) + (13 if card & ACES else 0), SUIT << (lowest_bit(card) & 48)
        below = once & suit & ~card & (1 << head) - 1 & -(1 << max(head - 4, 0))
        _try_sequences(best, head, below, once, twice, jokers, points, thrown, depth)
        if card & ACES and once & 30 * card:
            _try_sequences(best, head - 13, once & 30 * card, once, twice, jokers, points, thrown, depth)
        alike = others = once & same_rank(card) & ~card
        while others:
            _try_group(
                best, card | others, once, twice, jokers - (others & others - 1 == 0), points, thrown, depth, lacking
            )
            others = others - 1 & alike
        given_up = card | once & ~in_groups(once & ~card, jokers)


@inline
def _without_two_sequences(best: Arrangement, hand: Hand, once: int, more: int, count: int) -> None:
    naturals = naturals_in(hand, once)
    if once & best.allowed or not best.allowed:
        points = _points(naturals) + _points(naturals_in(hand, more)) - _most_points(naturals & best.allowed)
        _note(best, 2 * points + 1, count)


@kernel
def arrange(best: Arrangement, hand: Hand, once: int, more: int, allowed: int, bound: int) -> int:
    """Fills in the best arrangement if it costs less than `bound`, and returns its cost, or else `bound`.

    With `allowed`, one of those cards is discarded first.
    """
    best.allowed, best.cost, best.count, rows = allowed, bound, 0, in_rows(once & DECK)
    if bound > 1:
        _without_two_sequences(best, hand, once, more, 0)
    starts = pure_starts(once)
    while starts and best.cost:
        start = first_card(starts)
        starts ^= start
        sequence = 7 * start
        for _ in range(3):
            if sequence & ~rows:
                break
            best.path[0] = from_rows(sequence)
            rest, rest_more = minus(once, more, best.path[0], 0)
            if bound > 1 and own_rules(hand).lone_pure_exempt:
                _without_two_sequences(best, hand, rest, rest_more, 1)
            best.may_throw_joker = rest & allowed & (JOKER | hand.now.wild)
            jokers = all_jokers_in(hand, rest, rest_more)
            search(best, naturals_in(hand, rest), naturals_in(hand, rest_more), jokers, 0, 0, 1, 1)
            sequence |= sequence << 1
    return best.cost


@inline
def _ungrouped(best: Arrangement, once: int, more: int) -> tuple[int, int]:
    for number in range(best.count):
        once, more = minus(once, more, best.groups[number], 0)
    return once, more


@inline
def is_valid(hand: Hand, once: int, more: int, allowed: int) -> bool:
    """Returns whether the cards make a declaration, after one of `allowed` has been put aside if there are any."""
    return pure_starts(once) != 0 and arrange(Arrangement(), hand, once, more, allowed, 1) == 0


@kernel
def least_points(hand: Hand, once: int, more: int) -> int:
    return arrange(Arrangement(), hand, once, more, 0, _WORST) >> 1


@kernel
def left_of(hand: Hand, once: int, more: int) -> int:
    best = Arrangement()
    if pure_starts(once):
        arrange(best, hand, once, more, 0, _WORST)
    left, left_more = _ungrouped(best, once, more)
    return in_one_word(naturals_in(hand, left), naturals_in(hand, left_more), more)


@kernel
def card_to_discard(hand: Hand, once: int, more: int, allowed: int) -> int:
    """Returns the card of `allowed` that leaves the least points. It is a joker only if no other card counts."""
    best = Arrangement()
    if pure_starts(once):
        arrange(best, hand, once, more, allowed, _WORST)
    left = _ungrouped(best, once, more)[0] & allowed
    return _dearest(naturals_in(hand, left)) if naturals_in(hand, left) else first_card(left)


@inline
def _jokers_needed(group: int) -> int:
    if count_bits(ranks_of(group)) == 1:
        return max(3 - count_bits(group), 0)
    return max(span_of(group), 3) - count_bits(group)


@kernel
def group_of(hand: Hand, once: int, more: int, number: int) -> int:
    """Returns a group of the best arrangement with its jokers, packed by `in_one_word`, or 0 past the last group."""
    best = Arrangement()
    arrange(best, hand, once, more, 0, _WORST)
    left, left_more = _ungrouped(best, once, more)
    jokers, jokers_more = left & (JOKER | hand.now.wild), left_more & copies_of(JOKER | hand.now.wild)
    spare, group, group_more = size_of(jokers, jokers_more), best.groups[0], 0
    for other in range(1, best.count):
        spare -= _jokers_needed(best.groups[other])
    for other in range(1, min(number + 1, best.count)):
        group, group_more = best.groups[other], 0
        extra = spare if count_bits(ranks_of(group)) == count_bits(group) else 0
        for _ in range(_jokers_needed(group) + extra):
            group, group_more = with_card(group, group_more, first_card(jokers))
            jokers, jokers_more = without_card(jokers, jokers_more, first_card(jokers))
        spare -= extra
    return in_one_word(group, group_more, more) if number < best.count else 0


@kernel
def layable_of(hand: Hand, once: int, more: int) -> int:
    starts = pure_starts(once)
    grouped = in_groups(naturals_in(hand, once), all_jokers_in(hand, once, more))
    return grouped | from_rows(starts | starts << 1 | starts << 2) | once & (JOKER | hand.now.wild)


@kernel
def goes_out_with(hand: Hand, once: int, more: int) -> int:
    return int(is_valid(hand, once, more, once if size_of(once, more) > hand.rules.hand_size else 0))


@kernel
def is_meld_of(hand: Hand, once: int, more: int) -> int:
    return int(is_group(hand, once, more))


@inline
def accepts(hand: Hand, card: int, meld: int) -> int:
    return 0
