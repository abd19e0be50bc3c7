"""Match equity is each seat's chance of winning the game, between hands, among equally good players."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.bot_api.view import as_view
from rummysim.engine.game_type import GameType, game_of
from rummysim.engine.state import MOST_SEATS, OVER, Hand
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
_ODDS_A_POINT_OF_DEALS, _SPREAD_OF_A_DEAL = 0.022, 45
_TO_THE_TARGET, _PENALTIES, _DEALS, _POINTS = range(4)  # The ways in which a game is won.


@functools.cache
def _usual_way(game: GameType) -> int:
    return _PENALTIES if game.rules().penalty_scoring else _TO_THE_TARGET


def standing_of(hand: Hand, dealer: int, hands_played: int) -> list[int]:
    """Returns all that equity depends on: the scores between hands, the dealer, the hands left and the rules."""
    rules, house = as_view(hand).rules, hand.rules
    way = _PENALTIES if house.penalty_scoring else _POINTS if rules.points_match else _DEALS * house.zero_sum
    charged = (house.penalty_scoring - house.zero_sum) * (hand.phase != OVER)
    return [
        *(score - charged * paid for score, paid in zip(hand.scores, hand.now.penalties, strict=True)),
        *(dealer, rules.max_hands - hands_played, way, way == _usual_way(game_of(hand)), house.target, house.stake),
        house.players,
        *(getattr(rules, name) for name in list(_RULES)[1:]),
    ]


@dataclass(frozen=True)
class Equity:
    chances: Any  # By standing and seat. In a game that goes by points, these are the values that `Worth` reads.
    stakes: Any  # About how far one hand moves the chances. Rewards and ratings are in this unit.
    network: Pass
    is_learned: Any  # By standing. The network knows only the game's usual scoring, and else the guess stands.


def equity_at(layers: Layers, standings: Any) -> Equity:
    table = np.asarray(standings, float)
    dealer, hands_left, way, is_learned, target, stake = table[:, MOST_SEATS : MOST_SEATS + 6].T[:, :, None]
    scores, rules, seats = table[:, :MOST_SEATS], table[:, MOST_SEATS + 6 :], np.arange(MOST_SEATS)
    players, by_penalties = rules[:, :1], way == _PENALTIES
    exact, sign = target - scores, np.where(by_penalties, -1, 1)  # The points to go, and whether fewer are better.
    seated = (seats < players) & ~(by_penalties & (exact <= 0))
    left, needs = seated.sum(axis=1, keepdims=True), np.where(seated, np.maximum(exact, 1), 1e6)
    ranks = np.where(seated, sign * needs, 1e6)
    lowest = np.sort(ranks, axis=1)
    rival = np.abs(np.where(ranks == lowest[:, :1], lowest[:, 1:2], lowest[:, :1]))
    mean = (needs * seated).sum(axis=1, keepdims=True) / left
    spread = np.sqrt(np.clip(mean / _POINTS_A_HAND, 0, np.maximum(hands_left, 1)) + 0.5)
    guess = sign * (mean - needs) * seated * _ODDS_A_POINT / spread
    sizes = [np.minimum(need / scale, 1) for need in (needs, rival) for scale in (10, 30, 70, 150)]
    columns: list[Any] = [1, *sizes, np.clip(guess, -4, 4) / 2, np.clip(guess, -4, 4) / spread, 1 / spread]
    columns += [1 / np.maximum(hands_left, 1), np.sign(rival - needs) * (hands_left == 1)]
    # The networks know tables of up to four, unless players can be out.
    known = np.column_stack([np.where(by_penalties, left, np.minimum(left, 4)), rules[:, 1:]])
    columns += [seats == dealer, seats == (dealer + 1) % players, *((known - _USUAL) / _STEPS).T[:, :, None]]
    network = Pass(layers, np.stack(np.broadcast_arrays(*columns), axis=2).reshape(-1, INPUTS))

    spread = np.where(way == _DEALS, np.sqrt(np.maximum(hands_left, 1)), spread)
    guess = np.where(way == _DEALS, scores * _ODDS_A_POINT_OF_DEALS / spread, guess)
    chances, rough = _shares(guess + is_learned * network.outputs.reshape(guess.shape), seated), _shares(guess, seated)
    standing = np.where(seated, sign * exact, 1e9)
    over = (hands_left <= 0) | (left < 2) | ((way == _TO_THE_TARGET) & (standing.min(axis=1, keepdims=True) <= 0))
    leaders = standing == standing.min(axis=1, keepdims=True)
    chances = np.where(over, leaders / leaders.sum(axis=1, keepdims=True), chances)
    stakes, span = (rough * (1 - rough) + 0.05) * 1.6 / spread, stake * players
    return Equity(
        np.where(way == _POINTS, (stake + scores) / span, chances),
        np.where(way == _POINTS, _SPREAD_OF_A_DEAL * np.sqrt(players - 1) / span, stakes),
        network,
        is_learned,
    )


def _shares(log_odds: Any, seated: Any) -> Any:
    weights = np.exp(np.clip(log_odds, -30, 30)) * seated
    return weights / weights.sum(axis=1, keepdims=True)
