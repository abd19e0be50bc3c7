"""In the Gymnasium vector environment, one learner plays many games at once against compiled bots."""

from contextlib import closing
from typing import Any, NoReturn, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rummysim.common import limits
from rummysim.common.errors import InputError, RummysimError, quoted
from rummysim.common.values import Range
from rummysim.engine.learner_loop import ENDED
from rummysim.engine.rules import Rules
from rummysim.engine.state import MOST_SEATS
from rummysim.env import spaces
from rummysim.env.games import LearnersGames
from rummysim.runs.naming import as_list, name_strategy, tell_apart
from rummysim.runs.options import RulesGiven, read_options
from rummysim.runs.workers.worker import Worker
from rummysim.sandbox.rights import RightsOptions
from rummysim.tools.bots_here import worker_with

Observations = dict[str, Any]
_READ = ("stage", "decisions", "seat", "winners", "points")


class _RummyVectorEnv(VectorEnv[Observations, Any, Any]):
    def __init__(self, count: int, rules: Rules, opponents: Worker, settings: spaces.Settings) -> None:
        game, players = opponents.job.plan.game, len(opponents.job.plan.strategies) + 1
        self.metadata = {"name": spaces.name_of(game), "autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs, self._settings, self._started = count, settings, False
        self.single_observation_space, self.single_action_space = (
            spaces.observation_space(rules, players),
            spaces.action_space(game),
        )
        self.actions, self.observation_parts = game.actions, spaces.observation_parts(rules, players)
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._games = LearnersGames(count, rules, opponents, settings.forfeiting)
        self._now = {name: self._games.statuses[name] for name in _READ}

    def __reduce__(self) -> NoReturn:
        raise TypeError("A vector environment cannot be copied or pickled. Call vector_env in each process.")

    def close_extras(self, **_: Any) -> None:
        self._games.close()

    def _observations(self) -> Observations:
        return {"observation": self._games.observations, "action_mask": self._games.masks}

    def _infos(self) -> dict[str, Any]:
        return {"seat": self._now["seat"].copy(), "_seat": np.ones(self.num_envs, bool)}

    def _boards(self, seed: Any) -> list[tuple[int, int] | None]:
        if seed is not None and not np.ndim(seed):
            super().reset(seed=spaces.whole_seed(seed))
            return [(spaces.deals_seed(seed), number) for number in range(self.num_envs)]
        seeds = [None] * self.num_envs if seed is None else list(seed)
        if len(seeds) != self.num_envs:
            raise InputError(f"A list of seeds needs one for each of the {self.num_envs:,} environments.")
        unseeded = None if self._started else int(self.np_random.integers(2**52, 2**53))
        return [
            (spaces.deals_seed(own), 0) if own is not None else (unseeded, number) if unseeded else None
            for number, own in enumerate(seeds)
        ]

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Observations, dict[str, Any]]:
        """Starts new games from one seed, or from a list with one each. The option `reset_mask` restarts only some."""
        chosen = (options or {}).get("reset_mask")
        if chosen is not None and not (self._started and np.shape(chosen) == (self.num_envs,)):
            raise InputError("reset_mask needs a switch for each environment, and a full reset before it.")
        boards, self._started = self._boards(seed), False
        self._games.start(boards, chosen)
        self._started = True
        return self._observations(), self._infos()

    def step(self, actions: Any) -> tuple[Observations, Any, Any, Any, dict[str, Any]]:
        if not self._started:
            raise InputError("The environment has no games in play. Call reset() first.")
        if (chosen := spaces.whole_numbers(actions, self.num_envs)) is None:
            raise InputError(
                f"step takes one whole number for each of the {self.num_envs:,} environments, not {quoted(actions)}."
            )
        try:
            self._games.step(chosen)
        except (RummysimError, KeyboardInterrupt) as error:
            self._started = isinstance(error, InputError)  # Only a refused action leaves every game as it was.
            raise
        now = self._now
        rewards = self._settings.rewards(now["seat"], now["winners"], now["points"])
        rewards[now["decisions"] == 0] = 0
        ended = now["stage"] == ENDED
        return self._observations(), rewards, ended, np.zeros(self.num_envs, bool), self._infos()


def vector_env(
    num_envs: int,
    opponents: Any = ("greedy",),
    rules: RulesGiven = None,
    *,
    reward: str = "win",
    on_error: str = "stop",
    version: int = 1,
    **rights: Unpack[RightsOptions],
) -> VectorEnv[Observations, Any, Any]:
    """Returns a Gymnasium vector environment. An episode is a game against one to five bots, from a varying seat.

    >>> envs = rummysim.env.vector_env(8, opponents=["greedy", "heuristic"])
    >>> observations, _ = envs.reset(seed=1)
    >>> envs.step(observations["action_mask"].argmax(axis=1))[0]["observation"].shape
    (8, 1024)
    """
    count = Range(int, 1, limits.ENVIRONMENTS).read("num_envs", num_envs)
    options, names = read_options({**rights, "rules": rules, "workers": 1}), as_list(opponents)
    if not 1 <= len(names) < MOST_SEATS:
        raise InputError(f"A table seats the learner and 1 to {MOST_SEATS - 1} opponents, not {len(names)}.")
    options.rules.cards_dealt(len(names) + 1)
    settings, specs = (
        spaces.Settings(len(names) + 1, reward, on_error, version),
        tell_apart([*map(name_strategy, names)]),
    )
    # Its hosts start again if Python has to take over.
    with closing(worker_with(options, specs, compile=True)) as worker:
        for entrant, spec in enumerate(specs):
            if spec.command or not worker.bot(entrant).compiled:
                cure = "" if spec.command else "`rummysim check` says why. "
                raise InputError(
                    f"{spec.label} is not compiled, and vector_env seats only bots that are. "
                    f"{cure}aec_env can seat anyone."
                )
    return _RummyVectorEnv(count, options.rules, worker, settings)
