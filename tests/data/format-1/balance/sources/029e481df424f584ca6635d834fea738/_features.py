"""What the champion's networks see: situations and options as numbers of about 1.

Weights fit only the inputs that they were trained on. After any change here, raise INPUTS_VERSION and train again.
"""

import numpy as np

from rummysim.bot import ALL_CARDS, Cards, View, layable, neighbours, outs, points, same_rank

from ._cards import near, opponents, spare_cards
from ._reading import Reading

INPUTS_VERSION = 1
SITUATION, OPTION = 80, 60
KEPT = 40  # The first inputs of an option describe the cards kept, and the rest what is thrown or laid.
_TENS = Cards(card for card in ALL_CARDS if card.points == 10)
_LOW, _MIDDLE = (Cards(card for card in ALL_CARDS if low <= card.points <= high) for low, high in ((1, 3), (4, 6)))


class Inputs:
    """An array that is filled from left to right."""

    def __init__(self, size: int) -> None:
        self.values, self.filled = np.zeros(size, np.float32), 0

    def put(self, value: float) -> None:
        self.values[self.filled] = value
        self.filled += 1

    def pad(self, multiple: int) -> None:
        while self.filled % multiple:
            self.put(0.0)

    def repeat(self, other: "Inputs", start: int, count: int) -> None:
        for place in range(start, start + count):
            self.put(other.values[place])


def _clipped(value: float) -> float:
    return min(max(value, -1.5), 1.5)


def _describe_rules(view: View, inputs: Inputs) -> None:
    rules, put = view.rules, inputs.put
    put(rules.ace_high)
    put(rules.ace_around)
    put((rules.ace_points - 1) / 12)
    put(rules.rediscard)
    put((rules.hand_size - 10) / 3)
    if rules.gin:
        put(1 - view.knock_limit / 10)
        put(view.knock_limit == 0)
        put(rules.gin_bonus / 25 - 1)
        put(rules.undercut_bonus / 25 - 1)
        put(not rules.undercut_on_tie)
        put(rules.big_gin_bonus / 50)
        put(rules.last_knock)
        put(not view.may_draw_stock)
        put(view.must_knock)
    else:
        put(rules.one_meld_per_turn)
        put(rules.layoff_needs_meld)
        put(not view.may_lay_off)
        put(rules.must_discard)
        put(2 / rules.rummy_multiplier - 1)
        put(rules.restock_turns_over and view.restocks > 0)
        put(rules.stalemate_to_lowest)
        put(view.players == 3)
        put(view.players >= 4)


def _describe_time(view: View, inputs: Inputs) -> None:
    put, turns, left = inputs.put, view.turn / view.players, view.rules.max_turns - view.turn - 1
    if view.rules.gin or view.restocks >= view.rules.max_restocks:
        left = min(left, view.stock - 2 * view.rules.gin)
    put(min(turns / 10, 3.0))
    put(min(turns / 4, 1.0))
    put(view.stock / 20)
    put(view.restocks > 0)
    put(view.stock <= 2 * view.players)
    put(max(1 - view.stock / 14, 0.0))
    put(left <= 0)
    put(left < view.players)
    put(left == view.players)
    put(max(1 - left / view.players / 4, 0.0))
    put(max(1 - left / view.players / 12, 0.0))


def _describe_latest_turns(view: View, inputs: Inputs) -> None:
    """The next player's last three discards, whether it took a card for each, and whether it broke up a pair."""
    history, put = view.history, inputs.put
    place, later = len(history) - 1, Cards()
    for _ in range(3):
        thrown, took = Cards(), False
        while place >= 0:
            move, place = history[place], place - 1
            if move.seat == view.next_seat and move.discarded:
                thrown = move.cards
            elif move.seat == view.next_seat and (move.took_discard or move.drew_stock):
                took = move.took_discard
                break
        put(thrown.points / 6)
        put(took)
        put(len(thrown & near(view, later)) if later else len(thrown & _LOW))
        later |= thrown


def _describe_opponents(view: View, seen: Reading, inputs: Inputs) -> None:
    put, known, thrown = inputs.put, view.known_by[view.next_seat], view.thrown_by[view.next_seat]
    fewest, waiting, taken = 13, 0, 0
    for seat in opponents(view):
        fewest = min(fewest, view.hand_sizes[seat])
        if not view.has_laid[seat]:
            waiting, taken = waiting + 1, max(taken, len(view.known_by[seat]))
    for size in range(1, 5):
        put(fewest == size)
    put(fewest / 8)
    put(waiting / (view.players - 1))
    put(view.has_laid[view.next_seat])
    put(view.hand_sizes[view.next_seat] / 8)
    put(taken / 2)
    put(len(known) > 0)
    put(len(seen.theirs) / 3)
    put(known.points / 20)
    put(len(layable(view, seen.theirs)) / 3)
    put(max(1 - seen.lacking / 5, 0.0))
    put(min(len(seen.finishing & seen.live) * 8 / max(len(seen.live), 4), 2.0))
    put(len(seen.helping & seen.live) / 3)
    put(len(seen.helping & view.hand) / 2)
    put(seen.theirs.points / 50)
    put(seen.possible.points / max(len(seen.possible), 1) - 6.5)
    put(len(thrown & _TENS) / 4)
    put(len(thrown & _MIDDLE) / 3)
    put(len(thrown & _LOW) / 2)
    put(seen.support / 3)
    put(len(seen.meldable) / 24)
    put(seen.meldable.points / max(len(seen.meldable), 1) / 2 - 3)
    put(len(seen.coveted & seen.live) / 6)
    put(0 if view.rules.gin else len(view.layoffs & seen.live) / 4)
    put(len(view.layoffs & view.known))


def _describe_score(view: View, hand: Cards, inputs: Inputs) -> None:
    put, rules, leader, held = inputs.put, view.rules, view.next_seat, 0
    for seat in opponents(view):
        held += view.hand_sizes[seat]
        ahead = (
            view.scores[seat] < view.scores[leader]
            if rules.penalty_scoring
            else view.scores[seat] > view.scores[leader]
        )
        leader = seat if ahead else leader
    own_need, their_need = rules.target - view.scores[view.seat], rules.target - view.scores[leader]
    if rules.penalty_scoring:  # It wins when the other is out.
        own_need, their_need = their_need, own_need
    for need in (own_need, their_need):
        put(min(need / 80, 2.0))
        put(max(1 - need / 50, 0.0))
        put(max(1 - need / 20, 0.0))
    put(_clipped((their_need - own_need) / 40))
    put(view.players > 2 and leader == view.next_seat)
    put(max(1 / (rules.max_hands - view.hand_number) - 0.1, 0.0))
    spare = points(view, spare_cards(view, hand))
    if rules.gin:
        put(_clipped((spare + rules.gin_bonus - their_need) / 15))
        put(_clipped((spare - their_need) / 15))
        put(_clipped((rules.undercut_bonus - their_need) / 8))
        put(_clipped((rules.gin_bonus + 10 - own_need) / 15))
    else:
        their_factor = 1 if view.has_laid[leader] else rules.rummy_multiplier
        put(_clipped((points(view, hand) * their_factor - their_need) / 30))
        put(_clipped((spare * their_factor - their_need) / 30))
        put(_clipped((6 * held * (rules.rummy_multiplier if view.rummy_possible else 1) - own_need) / 30))
        put(_clipped((6 * held - own_need) / 30))


def describe_situation(view: View, seen: Reading, hand: Cards, inputs: Inputs) -> None:
    inputs.filled = 0
    inputs.put(1.0)
    inputs.put(view.knocker == view.seat if view.rules.gin else view.rummy_possible)
    inputs.put(0 if view.rules.gin else len(hand) / 8)
    inputs.put(len(view.known_by[view.seat]) / 2)
    inputs.put(2 * seen.at_most[4])
    _describe_rules(view, inputs)
    _describe_time(view, inputs)
    _describe_latest_turns(view, inputs)
    _describe_opponents(view, seen, inputs)
    _describe_score(view, hand, inputs)
    inputs.pad(SITUATION)


def _dearest(view: View, cards: Cards) -> int:
    return max(points(view, cards.highest), points(view, cards.lowest)) if cards else 0


def describe_spare(view: View, spare: Cards, inputs: Inputs) -> None:
    put, held = inputs.put, points(view, spare)
    put(held / 25)
    put(min(held, 14) / 8)
    put(min(held, 4) / 3)
    put(_dearest(view, spare) / 6)
    put(len(spare) / 4)
    put(not spare)
    for size in range(1, 5):
        put(len(spare) == size)


def _describe_draws(view: View, seen: Reading, kept: Cards, spare: Cards, inputs: Inputs) -> tuple[Cards, Cards, Cards]:
    """Returns the cards that it could use, those with which it would finish, and the spare cards that they serve."""
    held, limit, dearest = points(view, spare), view.knock_limit, _dearest(view, spare)
    useful = finishing = served = Cards()
    joins = melds = finishes = knocks = saved = further = waits = 0.0
    reach = outs(view, kept) | view.layoffs | neighbours(view, kept & view.layoffs)
    for card in reach - kept - view.on_table:
        after = spare_cards(view, kept | card)
        if card in after or len(after) > len(spare) + 1:
            continue
        useful |= card
        finishing |= card if len(after) <= 1 else Cards()
        if card in seen.ahead:
            weight, left = float(seen.in_stock[card.index]), points(view, after) - _dearest(view, after)
            next_outs = len(outs(view, after) & seen.ahead - card)
            served |= spare - after
            joins += weight
            melds += weight * (len(after) < len(spare) - 1)
            finishes += weight * (len(after) <= 1)
            knocks += weight * (left <= limit and held - dearest + points(view, card) > limit)
            saved += weight * (held - left)
            further += weight * (next_outs + len(outs(view, (kept - after) | card) & seen.ahead))
            waits += weight * next_outs * (len(after) <= 4)
    put, share = inputs.put, 20 / max(len(seen.live), 4)
    put(joins * share / 4)
    put(melds * share / 3)
    put(finishes * share / 2)
    put(knocks * share / 4)
    put(saved * share / 60)
    put(further * share / 16)
    put(waits * share / 4)
    put(2 * seen.at_most[min(max(limit - held + dearest, 0), 10)])
    put(sum(seen.at_most[value] for value in range(min(dearest, 10))) / 3)
    return useful, finishing, served


def describe_kept(view: View, seen: Reading, kept: Cards, thrown: Cards, inputs: Inputs) -> None:
    put, live, spare = inputs.put, seen.live, spare_cards(view, kept)
    describe_spare(view, spare, inputs)
    useful, finishing, served = _describe_draws(view, seen, kept, spare, inputs)
    lonely, waiting = spare - served, useful & live
    put(len(waiting) / 4)
    put(len(finishing & live) / 2)
    put(len(waiting & seen.coveted) / 2)
    put(len(waiting & seen.spurned) / 3)
    put(len(waiting & seen.shown) / 2)
    put(len(waiting & (seen.bait | same_rank(thrown))) / 2)
    put(len(finishing & live & seen.spurned) / 2)
    put(len(finishing & live & (seen.bait | same_rank(thrown))))
    put(len(useful & view.pile) / 3)
    put(len(useful & view.known))

    partners = (near(view, spare) | neighbours(view, neighbours(view, spare))) & seen.ahead - useful - kept
    prospects = lonely_prospects = 0.0
    for card in partners:
        prospects += seen.in_stock[card.index] * len(outs(view, spare | card) & seen.ahead - useful)
        lonely_prospects += seen.in_stock[card.index] * len(outs(view, lonely | card) & seen.ahead)
    put(prospects / 20)
    put(lonely_prospects / 16)
    put(len(lonely) / 2)
    put(points(view, lonely) / 15)

    safest, risk = 6.0, 0.0
    for card in spare:
        safest, risk = min(safest, seen.wanted(card)), risk + min(seen.wanted(card), 8.0) * (card in lonely)
    put(safest / 3)
    put(risk / 8)
    put(points(view, spare & (outs(view, seen.theirs) | seen.coveted)) / 8)
    put(len(neighbours(view, (view.layoffs | useful) & live) & spare) / 2)
    put(len(spare & (seen.spurned | near(view, seen.declined))) / 3)
    if view.rules.gin:
        put(points(view, spare) <= view.knock_limit)
        put(len(outs(view, kept - spare) & seen.possible) / 4)
    else:
        put(points(view, kept - spare) / 30)
        put(len(kept - spare) / 6)


def describe_thrown(view: View, seen: Reading, kept: Cards, thrown: Cards, inputs: Inputs) -> None:
    put, beside = inputs.put, neighbours(view, thrown)
    put(len(thrown))
    for card in thrown:
        put(points(view, card) / 6)
        put(card in view.layoffs)
        put(card in seen.helping)
        put(card in seen.finishing)
        put(card in seen.meldable or card in outs(view, seen.meldable))
        put(len(neighbours(view, beside & seen.possible) & seen.theirs))
        put(card in view.restocked or card in view.known_by[view.seat])
        put(min(seen.sets[card.index], 8.0) / 2)
        put(min(seen.runs[card.index], 8.0) / 2)
        put(not seen.wanted(card))
        put(len(same_rank(card) & seen.theirs))
        put(len(beside & seen.theirs))
        put(bool(same_rank(card) & seen.declined))
        put(len(beside & view.layoffs & seen.possible) + (card in seen.coveted and view.players > 2))
        put(card in seen.declined)
        put(len(near(view, card) & kept) / 2)
        put(card in outs(view, kept))


def describe_laid(view: View, seen: Reading, laid: Cards, inputs: Inputs) -> None:
    put, held = inputs.put, view.hand - laid
    opened = (outs(view, laid) | neighbours(view, laid & view.layoffs)) - view.on_table - view.hand - view.layoffs
    need = view.rules.target - max(view.scores[seat] for seat in range(view.players) if seat != view.seat)
    need = view.rules.target - view.scores[view.seat] if view.rules.penalty_scoring else need
    put(len(laid) > 0)
    put(len(laid) > 0 and view.rummy_possible)
    put(not held)
    if held:
        put(len(laid) / 4)
        put(points(view, laid) / 20)
        put(points(view, held) / 30)
        put(len(held - spare_cards(view, view.hand)) > 0)
        put(len(laid & view.layoffs))
        put(len(opened & view.unseen) / 2)
        put(len(opened & (view.known | seen.theirs)))
        put(len(opened & spare_cards(view, seen.theirs)))
        put(len(opened & seen.live) / 2)
        put(points(view, held) < need)
        put(points(view, held) * view.rules.rummy_multiplier < need)
        put(len(opened & view.unseen & seen.spurned) / 2)
        put(len(outs(view, view.hand) & seen.live - outs(view, held) - opened - view.layoffs) / 2)
        put(len(near(view, laid) & spare_cards(view, view.hand)) / 2)
        for size in range(2, 5):
            put(len(held) == size)
