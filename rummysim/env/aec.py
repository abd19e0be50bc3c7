"""In the PettingZoo environment, the caller plays every seat of one game."""

from typing import Any

import numpy as np
from pettingzoo import AECEnv

from rummysim.bot_api.policy_tools import action_mask, observe
from rummysim.bot_api.view import as_view
from rummysim.bots.compiled.machine_code import partly_greedy_seat
from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.values import Range
from rummysim.engine import scoring, seam
from rummysim.engine.describe import as_text, describe
from rummysim.engine.scoring import leaders
from rummysim.engine.seating import Seating
from rummysim.env import spaces
from rummysim.records.referee import Referee
from rummysim.runs.options import PLAYERS, RulesGiven, fresh_seed, read_rules


class _RummyEnv(AECEnv):  # type: ignore[misc]
    def __init__(self, referee: Referee, settings: spaces.Settings, render_mode: str | None) -> None:
        super().__init__()
        self._referee, self._settings, self.render_mode = referee, settings, render_mode
        self.metadata = {
            "name": spaces.name_of(referee.game),
            "render_modes": ["ansi", "human"],
            "is_parallelizable": False,
        }
        self._seed: int | None = None
        self._board, self._seating = 0, Seating()
        for seat in range(referee.players):
            self._seating.seats[seat] = partly_greedy_seat(referee.game, referee.game.not_learned)
        self.actions, self.observation_parts = (
            referee.game.actions,
            spaces.observation_parts(referee.rules, referee.players),
        )
        self.possible_agents = [f"player_{seat}" for seat in range(referee.players)]
        self.observation_spaces = {
            agent: spaces.observation_space(referee.rules, referee.players) for agent in self.possible_agents
        }
        self.action_spaces = {agent: spaces.action_space(referee.game) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a new game. Without a seed, the game is the next board of the previous seed."""
        self._board += 1
        if seed is not None or self._seed is None:
            self._seed, self._board = fresh_seed() if seed is None else spaces.deals_seed(seed), 0
        self._referee.start_game(self._seed, self._board)
        self._referee.deal()
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._referee.hand.seat]
        self._over = False

    def _check_started(self) -> None:
        if self._seed is None:
            raise InputError("The environment has no game yet. Call reset() first.")

    def observe(self, agent: str) -> dict[str, Any]:
        self._check_started()
        if agent not in self.possible_agents:
            raise InputError(f"There is no agent {quoted(agent)}. {suggestion(agent, self.possible_agents)}")
        hand = self._referee.hand
        mover, hand.seat = hand.seat, self.possible_agents.index(agent)
        moving, view = mover == hand.seat and not self._over, as_view(hand)
        found = observe(view), action_mask(view) if moving else np.zeros(len(self._referee.game.actions), np.int8)
        hand.seat = mover
        return {"observation": found[0], "action_mask": found[1]}

    def last(self, observe: bool = True) -> Any:
        self._check_started()
        return super().last(observe)

    def _play(self, action: Any) -> bool:
        hand = self._referee.hand
        if (numbers := spaces.whole_numbers(action, 1)) is not None:
            action = int(numbers[0])
            if 0 <= action < len(mask := action_mask(as_view(hand))) and mask[action]:
                seam.play_action(hand, action)
                seam.play_hand(hand, self._seating)
                return True
        if not self._settings.forfeiting:
            raise spaces.refusal(self._referee.game, action, f" for {self.agent_selection}")
        return False

    def step(self, action: Any) -> None:
        self._check_started()
        if self._over:
            if not self.agents:
                raise InputError("The game is over. Call reset() for another.")
            self._was_dead_step(action)
            return
        referee, hand, seats = self._referee, self._referee.hand, np.arange(self._referee.players)
        points, forfeited = np.zeros(len(seats)), 0
        if not self._play(action):
            forfeited, points[:] = 1 << hand.seat, scoring.forfeit_cost(hand) / (len(seats) - 1)
            points[hand.seat] = -scoring.forfeit_cost(hand)
        elif referee.hand_over:
            points[:] = [scoring.reward(hand, seat) for seat in range(len(seats))]
        self._over = bool(forfeited) or referee.game_over
        rewards = self._settings.rewards(seats, leaders(hand, forfeited) * self._over, points)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.agents, rewards.tolist(), strict=True))
        self._accumulate_rewards()
        if self._over:
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {agent: {"score": score} for agent, score in zip(self.agents, referee.scores, strict=True)}
        elif referee.hand_over:
            referee.deal()
        self.agent_selection = self.possible_agents[hand.seat]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        self._check_started()
        text = as_text(*describe(self._referee.hand, self.possible_agents, all_hands=True))
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """Does nothing, since the environment holds no resources."""


def aec_env(
    players: int = 2,
    rules: RulesGiven = None,
    *,
    reward: str = "win",
    on_error: str = "stop",
    render_mode: str | None = None,
    version: int = 1,
) -> AECEnv:
    """Returns a PettingZoo AEC environment. An episode is a game, and the agents are `player_0`, `player_1`, etc.

    >>> env = rummysim.env.aec_env(players=3)
    >>> env.reset(seed=1)
    >>> int(env.last()[0]["action_mask"].sum())
    2
    """
    count = PLAYERS.read("players", players)
    mode = render_mode and Range(str, choices=("ansi", "human")).read("render_mode", render_mode)
    return _RummyEnv(Referee(read_rules(rules), count), spaces.Settings(count, reward, on_error, version), mode)
