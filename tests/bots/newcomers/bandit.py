"""Game-AI grad student: UCB1 over the three best-looking discards, with rollouts."""

import heapq
import math

from rummysim.bot import imagine, outs, param


class Me:
    budget = param(24, 3, 500, "rollouts per decision")
    c: float = param(10, 0, 100, "exploration constant")


class Arm:
    def __init__(self, card, prior):
        self.card = card
        self.visits = 0
        self.total = 0.0
        self.prior = prior

    @property
    def mean(self):
        return (self.total + 10 * self.prior) / (self.visits + 10)

    def ucb(self, t, c):
        if self.visits == 0:
            return math.inf
        return self.mean + c * math.sqrt(math.log(t) / self.visits)


def rollout(view, card, seed):
    world = imagine(view, seed)
    try:
        world.discard(card)
    except ValueError:
        return -100
    world.finish()
    if world.winner == -1:
        return 0
    return world.points if world.winner == view.seat else -world.points


def discard(view, me):
    def prior(card):
        return 3 * len(outs(view, view.hand - card) & view.unseen) + card.points / 2

    arms = [Arm(c, prior(c)) for c in heapq.nlargest(3, view.allowed, key=prior)]
    base = view.random_below(2**30)
    for t in range(1, me.budget + 1):
        arm = max(arms, key=lambda a: a.ucb(t, me.c))
        arm.total += rollout(view, arm.card, base + arm.visits)
        arm.visits += 1
    arms.sort(key=lambda a: a.mean, reverse=True)
    return arms[0].card
