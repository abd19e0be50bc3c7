"""What is certain of the chance of winning once a line ends the hand. The networks only estimate it."""

from collections.abc import Sequence

from rummysim.engine import seam
from rummysim.engine.cards import Cards, as_cards
from rummysim.engine.game_type import game_of
from rummysim.engine.list_moves import legal_moves
from rummysim.engine.moves import DRAW_DISCARD, GO_OUT, is_draw, kind_of
from rummysim.engine.state import DISCARDING, LAYING, OVER, Hand
from rummysim.engine.steps import score, top_card
from rummysim.engine.toolkit import can_go_out, deadwood, loose, points
from rummysim.engine.view import as_view
from rummysim.engine.worlds import copy_hand, small_hand
from rummysim.learning.equity import equity_at, standing_of
from rummysim.learning.networks import Layers

OPEN = 0.0, 1.0


def may_end(hand: Hand) -> bool:
    """A quick test, which is true if the mover's best line could end the hand."""
    view = as_view(hand)
    held = view.hand | as_cards(top_card(hand) if hand.pile_size and len(view.hand) <= hand.rules.hand_size else 0)
    if view.turn + 1 >= hand.rules.max_turns or view.stock <= 2:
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


def _chance_after(equity: Layers, world: Hand, seat: int) -> float:
    standing = standing_of(world, seam.next_dealer(world), world.number + 1)
    return float(equity_at(equity, [standing]).chances[0, seat])


def bounds_after(equity: Layers, hand: Hand, moves: Sequence[int]) -> tuple[float, float]:
    """The least and the most that the mover's chance can be, whatever cards are hidden."""
    seat, rules = hand.seat, hand.rules
    copy_hand(trial := small_hand(rules), hand)
    if not _ends(trial, moves):
        if not (assured := game_of(trial).points_assured(trial, seat)):
            return OPEN
        score(trial, seat, assured)
        return _chance_after(equity, trial, seat), 1.0
    # Neither a showdown nor the lowest of several hands goes simply by how dear the hidden cards are.
    if as_view(trial).knocker >= 0 or (trial.now.stalemate and rules.stalemate_to_lowest and rules.players > 2):
        return OPEN
    worlds = [_extreme_world(hand, dearest) for dearest in (False, True)]
    chances = [_chance_after(equity, world, seat) for world in worlds if _ends(world, moves)]
    return min(chances), max(chances)
