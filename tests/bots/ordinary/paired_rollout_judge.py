"""Plays out both sides of each close draw or lay decision in the same imagined worlds before it deviates."""

from rummysim.bot import BEST, GO_OUT, NOTHING, PILE, STOCK, can_go_out, imagine, layable, loose, neighbours, same_rank

WORLDS = 4
EVIDENCE = 15


def payoff(world, seat):
    world.finish()
    if world.winner < 0:
        return 0
    return world.points if world.winner == seat else -world.points


def advantage(view, default, challenger):
    base = view.random_below(10**6)
    diffs = []
    for seed in range(base, base + WORLDS):
        results = []
        for play in (default, challenger):
            world = imagine(view, seed)
            play(world)
            results.append(payoff(world, view.seat))
        diffs.append(results[1] - results[0])
    return sum(diffs) / len(diffs)


def draw(view):
    top = view.top
    if top in layable(view, view.hand | top):
        return PILE
    tempting = top in same_rank(view.hand) and top in neighbours(view, view.hand)
    if tempting and advantage(view, lambda w: w.draw(STOCK), lambda w: w.draw(PILE)) > EVIDENCE:
        return PILE
    return STOCK


def lay(view):
    if can_go_out(view, view.hand):
        return GO_OUT
    if view.rummy_possible and len(loose(view, view.hand)) <= 5:
        if advantage(view, lambda w: w.lay(BEST), lambda w: w.lay(NOTHING)) > EVIDENCE:
            return NOTHING
    return BEST
