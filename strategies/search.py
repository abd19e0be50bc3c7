"""Plays as heuristic does, unless rollouts in sampled worlds show that another move is better."""

import math

from rummysim.bot import BEST, GO_OUT, NOTHING, PILE, STOCK, Card, Move, View, World, imagine, loose, param

from . import heuristic

DRAW, LAY, DISCARD = 0, 1, 2


class Me(heuristic.Me):
    rollouts: int = param(200, 2, 100_000, "Worlds in which it tries each move", tuned=False)
    evidence: float = param(2.5, 0, 4, "Standard errors by which a move must beat heuristic's")


def play_out(world: World, me: Me, seat: int) -> float:
    """Lets heuristic finish the hand for everyone. Returns what the seat gains, counting no point past the target."""
    view = world.mover_view
    while not world.over:
        if world.must_draw:
            world.draw(heuristic.draw(view, me))
        elif world.can_lay:
            world.lay(heuristic.lay(view, me))
        else:
            world.discard(heuristic.discard(view, me))
    if world.winner < 0 or view.rules.penalty_scoring:
        return world.gain(seat)
    excess = max(view.scores[world.winner] - view.rules.target, 0)
    won = float(world.points - excess)
    return won if world.winner == seat else -won / (view.players - 1)


def outcome(view: View, me: Me, seed: int, step: int, move: Move, card: Card) -> float:
    world = imagine(view, seed)
    if step == DRAW:
        world.draw(move)
    elif step == LAY:
        world.lay(move)
    else:
        world.discard(card)
    return play_out(world, me, view.seat)


def advantage(view: View, me: Me, step: int, usual: tuple[Move, Card], other: tuple[Move, Card]) -> float:
    """What `other` gains over `usual` beyond doubt. Both are tried in the same worlds, so most luck cancels."""
    total = squares = 0.0
    first_seed = view.random_below(2**31)
    for seed in range(first_seed, first_seed + me.rollouts):
        gain = outcome(view, me, seed, step, other[0], other[1]) - outcome(view, me, seed, step, usual[0], usual[1])
        total += gain
        squares += gain * gain
    mean = total / me.rollouts
    variance = max(squares / me.rollouts - mean * mean, 0.0) / (me.rollouts - 1)
    return mean - me.evidence * math.sqrt(variance)


def better_move(view: View, me: Me, step: int, usual: Move, other: Move) -> Move:
    unused = view.hand.highest
    return other if advantage(view, me, step, (usual, unused), (other, unused)) > 0 else usual


def draw(view: View, me: Me) -> Move:
    usual = heuristic.draw(view, me)
    return better_move(view, me, DRAW, usual, STOCK if usual == PILE else PILE)


def lay(view: View, me: Me) -> Move:
    usual = heuristic.lay(view, me)
    return usual if usual == GO_OUT else better_move(view, me, LAY, usual, NOTHING if usual == BEST else BEST)


def discard(view: View, me: Me) -> Card:
    usual = best = heuristic.discard(view, me)
    highest = 0.0
    for card in (loose(view, view.hand) & view.allowed) - usual:
        gain = advantage(view, me, DISCARD, (NOTHING, usual), (NOTHING, card))
        if gain > highest:
            best, highest = card, gain
    return best
