"""Tries each discard in a few imagined worlds."""

from rummysim.bot import imagine


def outcome(view, card, seed):
    world = imagine(view, seed)
    world.discard(card)
    world.finish()
    return world.points if world.winner == view.seat else -world.points


def discard(view):
    seed = view.random_below(1000)
    return max(view.allowed, key=lambda card: sum(outcome(view, card, seed + n) for n in range(3)))
