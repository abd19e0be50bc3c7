"""The chance of winning once a line ends the hand, as far as the score and the unseen cards tell it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rummysim.engine import seam
from rummysim.engine.cards import Cards, as_cards
from rummysim.engine.game_type import game_of
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import DRAW_DISCARD, GO_OUT, is_draw, kind_of
from rummysim.engine.state import DISCARDING, LAYING, OVER, Hand
from rummysim.engine.steps import score, top_card
from rummysim.engine.toolkit import can_go_out, deadwood, loose, points
from rummysim.engine.view import as_view
from rummysim.engine.worlds import copy_hand, disguise, small_hand
from rummysim.learning.equity import equity_at, standing_of
from rummysim.learning.networks import Layers

OPEN = 0.0, 1.0
_WORLDS = 200
# Players keep cheap cards. With this, the mean foretells the champion's stalemates and showdowns better than a network.
_LOG_ODDS_A_POINT = -0.2


def may_end(hand: Hand) -> bool:
    """A quick test, which is true if the mover's best line could end the hand."""
    view = as_view(hand)
    held = view.hand | as_cards(top_card(hand) if hand.pile_size and len(view.hand) <= hand.rules.hand_size else 0)
    if view.turn + 1 >= hand.rules.max_turns or view.stock <= 2 or view.knocker >= 0:
        return True
    if view.knock_limit >= 0:
        return deadwood(view, held) <= view.knock_limit + max(10, hand.rules.ace_points)
    return can_go_out(view, view.hand) or can_go_out(view, held)


def _extreme_world(hand: Hand, dearest: bool) -> Hand:
    """The others hold the cheapest or the dearest cards that the mover has not seen."""
    copy_hand(world := small_hand(hand.rules), hand)
    view = as_view(hand)
    unseen = sorted(view.unseen, key=lambda card: points(view, card), reverse=dearest)
    for seat in set(range(view.players)) - {hand.seat}:
        hidden = view.hand_sizes[seat] - len(view.known_by[seat])
        world.now.hands[seat], unseen = hand.now.known[seat] | Cards(unseen[:hidden])._mask, unseen[hidden:]
    return world


def _ends(world: Hand, moves: Sequence[int]) -> bool:
    """Plays the line. A draw is followed by going out, if that does not depend on a hidden card."""
    seat, settled = world.seat, not loose(view := as_view(world), view.hand)
    if any(seam.apply(world, move) for move in moves):
        return False
    drew = is_draw(moves[-1]) and (settled or kind_of(moves[-1]) == DRAW_DISCARD)
    if drew and world.phase == LAYING:
        seam.play_answer(world, GO_OUT._code)
        if world.phase == DISCARDING and world.now.hands[seat].bit_count() == 1:
            seam.apply(world, legal_moves(world)[0])
    return world.phase == OVER


def _standing_after(world: Hand) -> list[int]:
    return standing_of(world, seam.next_dealer(world), world.number + 1)


def _chance_after(equity: Layers, world: Hand, seat: int) -> float:
    return float(equity_at(equity, [_standing_after(world)]).chances[0, seat])


def _mean_chance(equity: Layers, hand: Hand, moves: Sequence[int]) -> float:
    """Over the hands that the others could hold, for a line after which only their points count."""
    world, counts, standings = small_hand(hand.rules), Counter[tuple[int, ...]](), []
    for seed in range(_WORLDS):
        disguise(world, hand, seed)
        seam.fit_world(world)
        held = tuple(points(as_view(world), as_cards(cards)) for cards in world.now.hands[: hand.rules.players])
        if held not in counts:
            _ends(world, moves)
            standings.append(_standing_after(world))
        counts[held] += 1
    weights = [count * math.exp(_LOG_ODDS_A_POINT * sum(held)) for held, count in counts.items()]
    return float(np.average(equity_at(equity, standings).chances[:, hand.seat], weights=weights))


def bounds_after(equity: Layers, hand: Hand, moves: Sequence[int]) -> tuple[float, float]:
    """The least and the most that the mover's chance can be, whatever cards are hidden.

    Where hands are compared, those would often be 0 and 1. Both are then the mean.
    """
    seat, rules = hand.seat, hand.rules
    copy_hand(trial := small_hand(rules), hand)
    if not _ends(trial, moves):
        if not (assured := game_of(trial).points_assured(trial, seat)):
            return OPEN
        score(trial, seat, assured)
        return _chance_after(equity, trial, seat), 1.0
    if as_view(hand).knocker >= 0 or (trial.now.stalemate and rules.stalemate_to_lowest):
        mean = _mean_chance(equity, hand, moves)
        return mean, mean
    worlds = [_extreme_world(hand, dearest) for dearest in (False, True)]
    chances = [_chance_after(equity, world, seat) for world in worlds if _ends(world, moves)]
    return min(chances), max(chances)
