"""This module computes the gradients of the weights from a batch of experience.

A critic that sees the other hands says how much better or worse each decision turned out than expected. The rating of
the option played, less the average rating, is fitted to that advantage. So a rating is a cost, not only a preference.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from rummysim.bundled._features import KEPT
from rummysim.bundled._judge import DISCARD
from rummysim.bundled._learner import BEST_ROW, CHOSEN, KIND, ROWS, SEAT, STRAYED
from rummysim.engine.state import MOST_SEATS
from rummysim.learning.curriculum import LEARNER
from rummysim.learning.equity import equity_at
from rummysim.learning.experience import Experience
from rummysim.learning.networks import Layers, Pass
from rummysim.learning.weights import CRITIC, EQUITY, GLIMPSE, OUTLOOK, RATING_UNIT, STYLES, Weights, public_inputs

_LAMBDA = 0.75  # Of generalised advantage estimation.
_OUTLOOK_EVERY = 5  # Decisions in a row have the same result, so a sample of them is enough.


@dataclass(frozen=True)
class Lesson:
    gradients: Weights
    games: int
    decisions: int
    results: list[float]  # The learner's share of each game against others.


def _advantages(played: Experience, values: Any, rewards: Any) -> Any:
    """Returns each decision's generalised advantage. What follows a random move does not count for earlier moves."""
    notes, result, latest = played.notes, [], -1
    steps = zip(*(c[::-1].tolist() for c in (played.hands, notes[:, SEAT], notes[:, STRAYED], values)), strict=True)
    for hand, seat, strayed, value in steps:
        if hand != latest:
            latest, returns = hand, rewards[hand].tolist()
        result.append(gain := returns[seat] - value)
        returns[seat] = value if strayed else value + _LAMBDA * gain
    return np.array(result[::-1], np.float32)


def _hidden_inputs(played: Experience, chosen: Any) -> list[Any]:
    """Returns the critic's hidden inputs: the opponent, and the cards that learners in adjacent seats kept."""
    seats, order, players = played.notes[:, SEAT], np.arange(len(chosen)), played.players[played.hands]
    discards = (played.notes[:, KIND] <= DISCARD) & (seats == np.arange(MOST_SEATS)[:, None])
    latest, parts = np.maximum.accumulate(np.where(discards, order, -1), axis=1), []
    for step, width, wanted in ((1, KEPT, True), (-1, GLIMPSE, players > 2)):
        source = latest[(seats + step) % players, order]
        known = ((source >= 0) & (played.hands[source] == played.hands) & wanted)[:, None]
        parts += [played.rows[chosen[source], :width] * known, known]
    opponents = played.opponents[played.hands, None]
    return [*parts, ((opponents - 1) % STYLES == np.arange(STYLES)) & (opponents != LEARNER)]


def _choosing_gradients(weights: Weights, played: Experience, chosen: Any, gains: Any) -> list[Layers]:
    counts = played.notes[:, ROWS]
    owner = np.repeat(np.arange(len(counts)), counts)
    groups = [np.flatnonzero(((played.notes[:, KIND] == kind) & (counts > 1))[owner]) for kind in range(CRITIC)]
    ratings, passes = np.zeros(len(owner), np.float32), []
    for layers, rows in zip(weights, groups, strict=False):
        passes.append(Pass(layers, np.hstack([played.situations[owner[rows]], played.rows[rows]])))
        ratings[rows] = passes[-1].outputs
    surprises = gains - RATING_UNIT * (ratings[chosen] - np.bincount(owner, played.chances * ratings))
    slopes = -played.chances * surprises[owner]
    slopes[chosen] += surprises
    return [one.gradient(slopes[rows]) for one, rows in zip(passes, groups, strict=True)]


def learn_from(weights: Weights, played: Experience, self_play: bool) -> Lesson:
    """Returns the gradients from `played`. In self-play, equity and outlook learn only from games among learners."""
    notes, counted = played.notes, (played.opponents == LEARNER) | (not self_play)
    before, after = (equity_at(weights[EQUITY], standings) for standings in (played.before, played.after))
    change = after.chances - before.chances
    for_equity = before.network.gradient((change * counted[:, None] * before.is_learned).ravel())

    starts = np.cumsum(notes[:, ROWS]) - notes[:, ROWS]
    chosen = starts + notes[:, CHOSEN]
    public = public_inputs(notes[:, KIND], played.situations, played.rows[starts + notes[:, BEST_ROW]])
    critic = Pass(weights[CRITIC], np.hstack([public, *_hidden_inputs(played, chosen)], dtype=np.float32))
    gains = _advantages(played, critic.outputs, change / before.stakes)
    for_critic = critic.gradient(gains * (1 - notes[:, STRAYED]))

    sample = np.flatnonzero(counted[played.hands])[::_OUTLOOK_EVERY]
    outlook, place = Pass(weights[OUTLOOK], public[sample]), (played.hands[sample], notes[sample, SEAT])
    for_outlook = outlook.gradient(after.chances[place] - chance_from(before.chances[place], outlook.outputs))
    choosing = _choosing_gradients(weights, played, chosen, gains)
    last_hands = played.last_hands[played.opponents[played.last_hands] != LEARNER]
    results = after.chances[last_hands, 0].tolist()
    return Lesson([*choosing, for_critic, for_outlook, for_equity], len(played.last_hands), len(notes), results)


def chance_from(equity: Any, outlook: Any) -> Any:
    return expit(logit(np.clip(equity, 1e-6, 1 - 1e-6)) + outlook)
