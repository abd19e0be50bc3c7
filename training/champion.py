"""Learns the champion's weights from nothing, by actor-critic self-play with a league.

A critic judges each decision's position, and may look at the next player's cards. The three networks that
play never do. They move towards options that did better than the critic expected.
"""

import argparse
import math
import os
from pathlib import Path
from typing import Any

# The matrices are too small to gain from threads, and one thread makes the result repeatable.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numba
import numpy as np
from scipy.sparse import csr_array

from rummysim.bundled._features import KEPT, OPTION, SITUATION
from rummysim.bundled.champion import DISCARD, LAY, NARROW, WIDE
from training.learner import CHOSEN, KIND, OPTIONS, SEAT
from training.networks import Network
from training.self_play import Experience, SelfPlay

_DECISIONS_A_STEP = 12_000
_LEARNING_RATE = 0.003
_FORESIGHT = 0.85  # The λ of generalised advantage estimation.
_CURIOSITY = 0.02  # The weight of entropy at the start. It falls to 0.
_CRITIC_INPUTS = SITUATION + 2 * OPTION + 2 * KEPT + 3


@numba.njit
def _advantages(values: Any, seats: Any, hands: Any, rewards: Any) -> Any:
    result, later_value, later_gain = np.zeros_like(values), np.zeros(4), np.zeros(4)
    for index in range(len(values) - 1, -1, -1):
        if index == len(values) - 1 or hands[index] != hands[index + 1]:
            later_value[:], later_gain[:] = rewards[hands[index]], 0
        seat = seats[index]
        result[index] = later_gain[seat] = later_value[seat] - values[index] + _FORESIGHT * later_gain[seat]
        later_value[seat] = values[index]
    return result


def _critic_inputs(played: Experience, expected: Any, chosen: Any) -> Any:
    """The situation, the average option, and the latest hands of the mover and the next player."""
    kinds, seats, count = played.decisions[:, KIND], played.decisions[:, SEAT], len(expected)
    order = np.arange(count)
    discards = np.where((kinds == DISCARD) & (seats == np.arange(4)[:, None]), order, 0)
    latest = np.roll(np.maximum.accumulate(discards, axis=1), 1, axis=1)
    parts = [played.situations, expected * (kinds == LAY)[:, None], expected * (kinds != LAY)[:, None]]
    for seat in (seats, (seats + 1) % played.players[played.hands]):
        source = latest[seat, order]
        parts.append(chosen[source, :KEPT] * (played.hands[source] == played.hands)[:, None])
    return np.hstack([*parts, np.eye(3, dtype=np.float32)[kinds]])


def learn(played: Experience, actors: list[Network], critic: Network, learning_rate: float, curiosity: float) -> None:
    kinds, counts = played.decisions[:, KIND], played.decisions[:, OPTIONS]
    starts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
    groups = [np.flatnonzero(kinds[owner] == kind) for kind in range(len(actors))]
    ratings = np.zeros(len(owner), np.float32)
    for actor, rows in zip(actors, groups, strict=True):
        ratings[rows] = actor.rate(np.hstack([played.situations[owner[rows]], played.rows[rows]]))
    logs = ratings - np.maximum.reduceat(ratings, starts)[owner]
    logs -= np.log(np.add.reduceat(np.exp(logs), starts))[owner]
    chances, picked = np.exp(logs), starts + played.decisions[:, CHOSEN]

    expected = csr_array((chances, np.arange(len(owner)), np.append(starts, len(owner)))) @ played.rows
    values = critic.rate(_critic_inputs(played, expected, played.rows[picked]))
    gains = _advantages(values, played.decisions[:, SEAT], played.hands, played.rewards)
    critic.improve(gains, learning_rate)

    gains = (gains - gains.mean()) / gains.std()
    slopes = -chances * (gains[owner] + curiosity * (logs - np.add.reduceat(chances * logs, starts)[owner]))
    slopes[picked] += gains
    for actor, rows in zip(actors, groups, strict=True):
        actor.improve(slopes[rows], learning_rate)


def train(steps: int, seed: int, out: Path) -> None:
    chance, self_play = np.random.default_rng(seed), SelfPlay(seed)
    actors = [Network(SITUATION + OPTION, WIDE, NARROW, chance) for _ in range(3)]
    critic = Network(_CRITIC_INPUTS, 64, 32, chance)
    for step in range(steps + 1):
        layers = {
            name: np.array([actor.weights[depth] for actor in actors])
            for depth, name in enumerate(("first", "second", "last"))
        }
        if step == steps or step % 500 == 0:
            np.savez(out, **layers)  # type: ignore[arg-type]
            print(f"step {step:,} of {steps:,}: wrote {out}", flush=True)
        for name, weights in layers.items():
            self_play.learner.me[name][...] = weights
        left = (1 + math.cos(math.pi * step / steps)) / 2
        learn(self_play.play(_DECISIONS_A_STEP), actors, critic, _LEARNING_RATE * (0.02 + left), _CURIOSITY * left)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("strategies", "champion.npz"))
    train(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
