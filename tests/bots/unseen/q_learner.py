# Tabular Q-learning for the draw decision.
# It forgets after each game (see the docs) so I gave it some starting values.
import random
from collections import defaultdict

from rummysim.bot import BEST, PILE, STOCK, deadwood, layable, neighbours, same_rank

ALPHA = 0.2
GAMMA = 0.9
epsilon = 0.15
ACTIONS = ["stock", "pile"]

Q = defaultdict(lambda: {"stock": 0.5, "pile": 0.0})
for size in ("low", "high"):
    for phase in ("early", "late"):
        Q[f"meld_{size}_{phase}"]["pile"] = 5.0

episode = []


def get_state(view):
    top = view.top
    if top in layable(view, view.hand | top):
        fit = "meld"
    elif view.hand & (same_rank(top) | neighbours(view, top)):
        fit = "pair"
    else:
        fit = "junk"
    size = "low" if top.points < 6 else "high"
    phase = "early" if view.turn < 10 else "late"
    return f"{fit}_{size}_{phase}"


def draw(view):
    state = get_state(view)
    if random.random() < epsilon:
        action = random.choice(ACTIONS)  # explore
    else:
        action = max(Q[state], key=Q[state].get)  # exploit
    episode.append((state, action))
    return PILE if action == "pile" else STOCK


def lay(view):
    return BEST


def discard(view):
    return min(view.allowed, key=lambda c: (deadwood(view, view.hand - c), random.random()))


def hand_ended(view):
    global epsilon
    if view.winner == -1:
        reward = 0
    else:
        reward = view.points / 10 if view.winner == view.seat else -view.points / 10
    for state, action in reversed(episode):
        Q[state][action] += ALPHA * (reward - Q[state][action])
        reward *= GAMMA
    episode.clear()
    epsilon = max(0.02, epsilon * 0.8)
    print("epsilon = %.3f, states seen = %d" % (epsilon, len(Q)))
