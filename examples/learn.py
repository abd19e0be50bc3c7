"""Learns a policy on the vector environment with REINFORCE, and enters it in a tournament.

Usage: python learn.py [SECONDS [GAMES]]. It needs the extra rummysim[env].
"""

import sys
import time

import numpy as np

import rummysim
from rummysim.bot import action_mask, move_of, observe
from rummysim.env import OBSERVATION, vector_env

GAMES, STEPS, HIDDEN, LEARNING_RATE, DISCOUNT = 128, 128, 16, 0.01, 0.98
RANK, SUIT = np.arange(52) % 13, np.arange(52) // 13
GAP, SAME_SUIT = abs(RANK[:, None] - RANK), SUIT[:, None] == SUIT
PARTNERS = np.float32([(GAP == 0) & ~SAME_SUIT, (GAP == 1) & SAME_SUIT, (GAP == 2) & SAME_SUIT])
POINTS = np.float32(np.minimum(RANK + 1, 10) / 10)
PLANES = [OBSERVATION[name].start for name in ("loose", "top", "outs", "layoffs")]
OTHERS_CARDS, FEATURES = OBSERVATION["cards_1"], 11


def forward(first, second, seen):
    """One small network looks at each card in turn, and scores all that can be done with it."""
    count, cards = len(seen), np.ones((len(seen), 52, FEATURES), np.float32)
    for place, start in enumerate(PLANES):
        cards[:, :, place] = seen[:, start : start + 52]
    loose = cards[:, :, 0].copy()
    for place in range(3):
        cards[:, :, 4 + place] = loose @ PARTNERS[place]
    cards[:, :, 7] = POINTS
    cards[:, :, 8] = loose.sum(axis=1)[:, None] <= 1
    cards[:, :, 9] = seen[:, OTHERS_CARDS, None] / 10
    hidden = np.maximum(cards.reshape(-1, FEATURES) @ first, 0)
    by_card, scores = (hidden @ second).reshape(count, 52, 7), np.zeros((count, 314), np.float32)
    for kind in range(6):
        scores[:, 52 * kind : 52 * kind + 52] = by_card[:, :, kind]
    scores[:, 313] = (by_card[:, :, 6] * cards[:, :, 1]).sum(axis=1)  # To take the top discard.
    return scores, cards, hidden


def gradients(second, cards, hidden, errors):
    """`errors` are those of the scores."""
    by_card = np.dstack([errors[:, :312].reshape(-1, 6, 52).transpose(0, 2, 1), errors[:, 313:] * cards[:, :, 1]])
    by_card = by_card.reshape(-1, 7)
    return cards.reshape(-1, FEATURES).T @ (by_card @ second.T * (hidden > 0)), hidden.T @ by_card


def train(seconds):
    rng, envs = np.random.default_rng(1), vector_env(GAMES, ["greedy"], {"max_hands": 1}, reward="points")
    weights = [np.float32(rng.normal(0, 0.2, shape)) for shape in ((FEATURES, HIDDEN), (HIDDEN, 7))]
    squares, (seen, _), began = [np.zeros_like(layer) for layer in weights], envs.reset(seed=1), time.monotonic()
    while (left := 1 - (time.monotonic() - began) / seconds) > 0:
        steps = []
        for _ in range(STEPS):
            scores, cards, hidden = forward(*weights, seen["observation"])
            chances = np.exp(np.minimum(scores, 40)) * seen["action_mask"] + 1e-20 * seen["action_mask"]
            chances /= chances.sum(axis=1, keepdims=True)
            totals = chances.cumsum(axis=1)
            actions = (totals > rng.random((GAMES, 1)) * totals[:, -1:]).argmax(axis=1)
            chances[np.arange(GAMES), actions] -= 1
            seen, rewards, ended, _, _ = envs.step(actions)
            steps.append((cards, hidden, chances, rewards, ended))
        returns, known, slopes = np.zeros(GAMES), np.zeros(GAMES, bool), [0, 0]
        usual = np.concatenate([rewards[ended] for *_, rewards, ended in steps]).mean()
        for cards, hidden, errors, rewards, ended in reversed(steps):
            returns, known = np.where(ended, rewards - usual, DISCOUNT * returns), known | ended
            found = gradients(weights[1], cards, hidden, errors * np.float32(returns * known)[:, None])
            slopes = [slope + more for slope, more in zip(slopes, found, strict=True)]
        for layer, square, slope in zip(weights, squares, slopes, strict=True):  # RMSprop
            square += 0.05 * (slope**2 - square)
            layer -= LEARNING_RATE * left * slope / (np.sqrt(square) + 1e-6)
        print(f"{usual:+.1f} points a hand, {left * seconds:.0f} s left ", end="\r", file=sys.stderr)
    return weights


class Learned:
    def __init__(self, first, second):
        self.first, self.second = first, second

    def act(self, view):
        scores = forward(self.first, self.second, observe(view).reshape(1, -1))[0][0]
        return move_of(view, np.argmax(np.where(action_mask(view) == 1, scores, -np.inf)))

    draw = lay = discard = act


if __name__ == "__main__":
    seconds, games = [*sys.argv[1:], *["240", "2000"][len(sys.argv) - 1 :]]
    learned = Learned(*train(float(seconds)))
    np.savez("learned.npz", **vars(learned))
    run = rummysim.tournament({"learned": learned, "greedy": "greedy", "miser": "miser"}, games, seed=1, workers=1)
    print(f"\n{run.pairs[['strategy', 'opponent', 'share', 'ci_low', 'ci_high']]}")
