"""Match equity is each seat's chance of winning the game, between hands, among equally good players."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.bot_api.view import as_view
from rummysim.engine.state import MOST_SEATS, Hand
from rummysim.learning.networks import Layers, Pass

# The rules that affect a hand's points, each with its usual value and the size of a change that matters.
_RULES = {
    "players": (2, 1), "hand_size": (10, 3), "ace_points": (1, 12), "rummy_multiplier": (2, 3),
    "one_meld_per_turn": (0, 1), "stalemate_to_lowest": (0, 1), "knock_limit": (10, 10), "oklahoma": (0, 1),
    "gin_bonus": (25, 25), "undercut_bonus": (25, 50), "big_gin_bonus": (0, 100),
}  # fmt: skip
_USUAL, _STEPS = np.array(list(_RULES.values())).T
INPUTS = 16 + len(_RULES)
_POINTS_A_HAND = 25
_ODDS_A_POINT = 0.042  # In log-odds, with one hand to go. The network corrects this guess.


def standing_of(hand: Hand, dealer: int, hands_played: int) -> list[int]:
    """Returns all that equity depends on: each seat's points to go, the dealer, the hands left and the rules."""
    rules = as_view(hand).rules
    needs = [rules.target - score for score in hand.scores]
    return [
        *needs,
        dealer,
        rules.max_hands - hands_played,
        hand.rules.players,
        *(getattr(rules, name) for name in list(_RULES)[1:]),
    ]


@dataclass(frozen=True)
class Equity:
    chances: Any  # By standing and seat.
    stakes: Any  # About how far one hand moves the chances. Rewards and ratings are in this unit.
    network: Pass


def equity_at(layers: Layers, standings: Any) -> Equity:
    table = np.asarray(standings, float)
    dealer, hands_left, rules = table[:, MOST_SEATS, None], table[:, MOST_SEATS + 1, None], table[:, MOST_SEATS + 2 :]
    players, seats = rules[:, :1], np.arange(MOST_SEATS)
    seated = seats < players
    exact = np.where(seated, table[:, :MOST_SEATS], 1e6)
    needs, lowest = np.maximum(exact, 1), np.sort(np.maximum(exact, 1), axis=1)
    rival = np.where(needs == lowest[:, :1], lowest[:, 1:2], lowest[:, :1])
    mean = (needs * seated).sum(axis=1, keepdims=True) / players
    spread = np.sqrt(np.clip(mean / _POINTS_A_HAND, 0, np.maximum(hands_left, 1)) + 0.5)
    guess = (mean - needs) * seated * _ODDS_A_POINT / spread
    sizes = [np.minimum(need / scale, 1) for need in (needs, rival) for scale in (10, 30, 70, 150)]
    columns: list[Any] = [1, *sizes, np.clip(guess, -4, 4) / 2, np.clip(guess, -4, 4) / spread, 1 / spread]
    columns += [1 / np.maximum(hands_left, 1), np.sign(rival - needs) * (hands_left == 1)]
    columns += [seats == dealer, seats == (dealer + 1) % players, *((rules - _USUAL) / _STEPS).T[:, :, None]]
    network = Pass(layers, np.stack(np.broadcast_arrays(*columns), axis=2).reshape(-1, INPUTS))
    chances = _shares(guess + network.outputs.reshape(guess.shape), seated)
    over = (exact.min(axis=1, keepdims=True) <= 0) | (hands_left <= 0)
    leaders = exact == exact.min(axis=1, keepdims=True)
    rough = _shares(guess, seated)
    stakes = (rough * (1 - rough) + 0.05) * 1.6 / spread
    return Equity(np.where(over, leaders / leaders.sum(axis=1, keepdims=True), chances), stakes, network)


def _shares(log_odds: Any, seated: Any) -> Any:
    weights = np.exp(np.clip(log_odds, -30, 30)) * seated
    return weights / weights.sum(axis=1, keepdims=True)
