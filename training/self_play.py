"""Plays the learner against itself and a league, and hands over what it decided and what came of it."""

import functools
import importlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.bots.definition import Definition
from rummysim.bots.machine_code import Compiled, SeatMemory
from rummysim.engine import seam
from rummysim.engine.rules import Rules
from rummysim.engine.seating import ENDED, Seating
from rummysim.engine.state import Seat
from rummysim.records.referee import Referee
from training import learner

# The share of games against each opponent. Weak ones make long games, so they need few.
LEAGUE = {
    "self": 0.56,
    "heuristic": 0.17,
    "counter": 0.14,
    "hoarder": 0.04,
    "greedy": 0.06,
    "miser": 0.015,
    "magpie": 0.015,
}
PLAYERS = {2: 0.74, 3: 0.15, 4: 0.11}
# Runs count their boards from 0 and tuning checks near 2**40, so no result is measured on these.
_FIRST_BOARD = 2**50


class _Player:
    def __init__(self, module: Any) -> None:
        self.definition = Definition(module)
        new_me = functools.partial(self.definition.new_memory, {})
        compiled = Compiled(self.definition, new_me, module.__name__)
        start = compiled.start(new_me)
        assert start
        self._memory = SeatMemory(start.size, start.image)
        self.seat: Seat = compiled.seat(self._memory.address)
        models = {name: np.asarray(value) for name, value in vars(new_me()).items()}
        self.me: dict[str, Any] = {
            name: np.ndarray(models[name].shape, models[name].dtype, self._memory.block, offset)
            for name, offset in (compiled.translation.offsets(new_me) if models else {}).items()
        }

    def vary(self, chance: np.random.Generator) -> None:
        """Half the time it gets odd parameters, so that the learner meets the counter-strategies too."""
        odd = chance.random() < 0.5
        for name, parameter in self.definition.parameters.items():
            low, high = parameter.range.low, parameter.range.high
            shift = chance.normal(0, 0.15 * (high - low)) if odd and parameter.tuned else 0
            value = min(max(float(parameter.default) + shift, low), high)
            self.me[name][...] = value if parameter.range.kind is float else round(value)


def winning_chances(scores: list[int], target: int) -> Any:
    """A rough chance of each seat to win the game. The change in it is the reward for a hand."""
    needs = target - np.array(scores)
    weights = needs <= 0 if needs.min() <= 0 else (needs + 25.0) ** -1.7
    return weights / weights.sum()


@dataclass(frozen=True)
class Experience:
    decisions: Any  # Kind, seat, number of options, and the one chosen.
    situations: Any
    rows: Any  # The options of all decisions, one after the other.
    hands: Any  # For each decision, the number of its hand.
    rewards: Any  # By hand and seat.
    players: Any  # By hand.


class SelfPlay:
    def __init__(self, seed: int) -> None:
        self._seed, self._chance, self._board = seed, np.random.default_rng(seed), _FIRST_BOARD
        self.learner = _Player(learner)
        others = {name: _Player(importlib.import_module(f"rummysim.bundled.{name}")) for name in list(LEAGUE)[1:]}
        self._league = [self.learner, *others.values()]
        self._referees = {players: Referee(Rules(max_hands=12), players) for players in PLAYERS}

    def _sit_down(self) -> tuple[Referee, Seating]:
        players = list(PLAYERS)[self._chance.choice(len(PLAYERS), p=list(PLAYERS.values()))]
        opponent = self._league[self._chance.choice(len(LEAGUE), p=list(LEAGUE.values()))]
        opponent.vary(self._chance)
        seating, referee = Seating(), self._referees[players]
        seating.seats[:players] = [self.learner.seat] + [opponent.seat] * (players - 1)
        self._board += 1
        referee.start_game(self._seed, self._board)
        return referee, seating

    def play(self, decisions: int) -> Experience:
        """Whole games, until the learner has made this many decisions."""
        me = self.learner.me
        me["decided"][...] = me["written"][...] = 0
        ends, rewards, players = [0], [], []
        while me["decided"] < decisions:
            referee, seating = self._sit_down()
            before = winning_chances(referee.scores, referee.rules.target)
            while not referee.game_over:
                referee.deal()
                if seam.play_hand(referee.hand, seating) != ENDED:
                    raise RuntimeError(f"a move was refused: {referee.game.faults[seating.fault]}")
                after = winning_chances(referee.scores, referee.rules.target)
                rewards.append([*(after - before), 0, 0][:4])
                ends.append(int(me["decided"]))
                players.append(referee.players)
                before = after
        hands = np.repeat(np.arange(len(rewards)), np.diff(ends))
        logged = me["decisions"][: ends[-1]], me["situations"][: ends[-1]], me["rows"][: me["written"]]
        return Experience(*logged, hands, np.array(rewards, np.float32), np.array(players))
