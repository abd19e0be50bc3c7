# "MCTS" but the tree only has one level (ran out of time, sorry)
import logging
import math
import random

from rummysim.bot import imagine, loose

logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
log = logging.getLogger("mcts")

ITERATIONS = 80
C = math.sqrt(2)


class Node:
    def __init__(self, card=None, parent=None):
        self.card = card
        self.parent = parent
        self.children = []
        self.visits = 0
        self.wins = 0.0

    def ucb(self):
        if self.visits == 0:
            return float("inf")
        return self.wins / self.visits + C * math.sqrt(math.log(self.parent.visits) / self.visits)

    def select(self):
        return max(self.children, key=Node.ucb)

    def backprop(self, reward):
        node = self
        while node is not None:
            node.visits += 1
            node.wins += reward
            node = node.parent

    def __str__(self):
        return "{}: {:.1f}/{}".format(self.card, self.wins, self.visits)


def simulate(view, card):
    world = imagine(view, random.getrandbits(30))
    try:
        world.discard(card)
    except ValueError as e:
        log.warning("illegal move in rollout: %s", e)
        return 0
    world.finish()
    if world.winner < 0:
        return 0.5
    return 1 if world.winner == view.seat else 0


def discard(view):
    candidates = list(loose(view, view.hand) & view.allowed) or list(view.allowed)
    if len(candidates) == 1:
        return candidates[0]
    random.shuffle(candidates)

    root = Node()
    root.children = [Node(c, root) for c in candidates]
    for i in range(ITERATIONS):
        child = root.select()
        child.backprop(simulate(view, child.card))

    log.debug(" | ".join(map(str, root.children)))
    return max(root.children, key=lambda n: (n.visits, n.card.points)).card
