# 5-8-1 network that scores discards, trained online with REINFORCE.
# There is a linear skip connection so it isn't terrible at the start.
import numpy as np

from rummysim.bot import neighbours, same_rank

rng = np.random.default_rng(42)
W1 = rng.normal(0, 0.1, (5, 8))
b1 = np.zeros(8)
W2 = rng.normal(0, 0.1, 8)
skip = np.array([2.0, -4.0, -4.0, -1.0, 0.5])

LR = 0.01
TEMPERATURE = 0.3
memory = []


def features(view, card):
    rest = view.hand - card
    return [
        card.points / 10,
        len(rest.of_rank(card.rank)),
        len(rest & neighbours(view, card)),
        float(card in same_rank(view.known)),
        len(view.pile.of_rank(card.rank)),
    ]


def softmax(x):
    e = np.exp(x - np.max(x))
    return e / e.sum()


def forward(X):
    h = np.tanh(X @ W1 + b1)
    return h, h @ W2 + X @ skip


def discard(view):
    cards = list(view.allowed)
    X = np.array([features(view, c) for c in cards], dtype=np.float64)
    h, logits = forward(X)
    probs = softmax(logits / TEMPERATURE)
    i = np.random.choice(len(cards), p=probs)
    memory.append({"X": X, "h": h, "probs": probs, "action": i})
    return cards[i]


def hand_ended(view):
    global W1, b1, W2, skip, memory
    reward = 1 if view.winner == view.seat else -1
    for step in memory:
        g = -step["probs"]
        g[step["action"]] += 1
        g *= reward
        dh = np.outer(g, W2) * (1 - step["h"] ** 2)
        W2 += LR * step["h"].T @ g
        W1 += LR * step["X"].T @ dh
        b1 += LR * dh.sum(axis=0)
        skip += LR * step["X"].T @ g
    print(f"hand {view.hand_number}: {reward=} skip={np.round(skip, 2)}")
    memory = []
