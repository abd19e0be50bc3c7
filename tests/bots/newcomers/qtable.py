"""Online tabular Q-learning over kinds of discard."""

import random
from collections import defaultdict

from rummysim.bot import deadwood, outs, param

ACTIONS = ["highest", "loneliest", "safest"]


class Agent:
    alpha = param(0.2, 0.0, 1.0, "learning rate")
    gamma = param(0.9, 0.0, 1.0, "discount")
    epsilon = param(0.1, 0.0, 1.0, "exploration")

    def __init__(self):
        self.Q = defaultdict(lambda: {a: 0.0 for a in ACTIONS})
        self.last = None
        self.episode = -1

    def state(self, view):
        return (min(len(view.hand) // 3, 3), view.hand_sizes[view.next_seat] <= 3, view.turn > 10)

    def act(self, view, action):
        def live(card):
            return len(outs(view, view.hand - card) & view.unseen)

        if action == "highest":
            return max(view.allowed, key=lambda c: c.points)
        if action == "loneliest":
            return max(view.allowed, key=lambda c: (live(c), c.points))
        return max(view.allowed, key=lambda c: (len(view.pile.of_rank(c.rank)), c.points))

    def discard(self, view):
        if view.hand_number != self.episode:
            self.episode, self.last = view.hand_number, None
        s, dw = self.state(view), deadwood(view, view.hand)
        if self.last is not None:
            s0, a0, dw0 = self.last
            target = (dw0 - dw) + self.gamma * max(self.Q[s].values())
            self.Q[s0][a0] += self.alpha * (target - self.Q[s0][a0])
        if random.random() < self.epsilon:
            a = random.choice(ACTIONS)
        else:
            a = max(self.Q[s], key=self.Q[s].get)
        self.last = (s, a, dw)
        return self.act(view, a)
