"""This module plays the learner's games in a worker, and returns the learner's decisions and their results."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummysim.bots.failures import StrategyFailedError, describe_position
from rummysim.bots.players import Player, tell_hand_ended
from rummysim.common.errors import RummysimError
from rummysim.engine import seam
from rummysim.engine.seating import ASKING, ENDED, Seating
from rummysim.learning.curriculum import LEARNER, Curriculum
from rummysim.learning.equity import standing_of
from rummysim.learning.open_bot import OpenBot
from rummysim.learning.weights import Weights, choosing_layers
from rummysim.records.referee import Referee
from rummysim.runs.plans.batch import BatchFailedError, Failure
from rummysim.runs.workers.shared_state import PLAYING
from rummysim.runs.workers.worker import Worker

# Runs count their boards from 0 and final checks from about 2**40, so no result is measured on training's boards.
_FIRST_BOARD = 2**50
# Longer games and hands are cut short. Some games begin with points, so that all scores are still reached.
_MOST_HANDS, _MOST_TURNS, _HEAD_STARTS = 12, 300, 0.15
_DECISIONS_A_HAND = 3 * _MOST_TURNS + 30


@dataclass(frozen=True)
class Experience:
    last_hands: Any  # By game.
    # By decision:
    notes: Any
    situations: Any
    hands: Any  # The number of the decision's hand.
    # By option that could have been chosen, one decision after the other:
    rows: Any
    chances: Any
    # By hand:
    before: Any
    after: Any
    players: Any
    opponents: Any


@functools.lru_cache(maxsize=1)
def _learner_of(worker: Worker, jobs_taken: int) -> OpenBot:
    bot = worker.bot(LEARNER)
    if not bot.compiled:
        raise RummysimError("The learner did not compile on this machine, so it cannot be trained here.")
    return OpenBot(bot.compiled)


def _has_room(me: dict[str, Any]) -> bool:
    """Returns whether the learner's buffers have room for the longest possible hand."""
    free_rows = (len(me["rows"]) - int(me["written"])) // len(me["weights"])
    return min(len(me["decisions"]) - int(me["decided"]), free_rows) > _DECISIONS_A_HAND


class _Table:
    """A `_Table` plays one training game. The learner has the first seat, or all seats."""

    def __init__(self, worker: Worker, learner: OpenBot, referee: Referee, opponent: int) -> None:
        self._worker, self._referee, self._opponent, self._seating = worker, referee, opponent, Seating()
        self._others: dict[int, Player] = {}
        referee.install_greedy_seat()
        referee.seal(
            worker.job.plan.strategies[opponent if seat else LEARNER].sealed for seat in range(referee.players)
        )
        for seat in range(referee.players):
            if seat and opponent != LEARNER:
                bot, seating = worker.bot(opponent), (seat, referee.players, referee.rules, referee.key)
                self._others[seat] = bot.player(*seating)
            else:
                self._seating.seats[seat] = learner.seat

    def play_hand(self) -> None:
        hand, shared = self._referee.hand, self._worker.shared
        self._referee.deal()
        with shared.doing(PLAYING, self._opponent):
            while (event := seam.play_hand(hand, self._seating)) == ASKING:
                if hand.seat in self._others and hand.phase in self._referee.game.asked_in:
                    self._others[hand.seat].move(hand)
                    shared.tick()
                else:
                    seam.play_forced(hand)
            if event != ENDED:
                raise RummysimError(f"The learner could not move. The fault is rummysim's.\n{describe_position(hand)}")
            for seat, player in self._others.items():
                tell_hand_ended(player, hand, seat)

    def leave(self) -> None:
        with self._worker.shared.doing(PLAYING, self._opponent):
            for player in self._others.values():
                player.game_ended(self._referee.hand, self._referee.winner())
                player.close()


def _standing(referee: Referee) -> list[int]:
    return standing_of(referee.hand, referee.next_dealer, referee.hand.number + 1)


def gather(
    worker: Worker, curriculum: Curriculum, weights: Weights, temperature: float, decisions: int, seed: list[int]
) -> Experience:
    """Plays games until the learner has made `decisions` decisions or its buffers are full, and returns them."""
    learner, chance = _learner_of(worker, worker.jobs_taken), np.random.default_rng(seed)
    me, worker.shared.in_batch = learner.me, False
    for name, value in (choosing_layers(weights) | {"temperature": temperature, "decided": 0, "written": 0}).items():
        me[name][...] = value
    last_hands, ends, hands = [], [0], []
    while ends[-1] < decisions and _has_room(me):
        rules, players, opponent = curriculum.next_game(chance)
        rules = dataclasses.replace(rules, max_turns=min(rules.max_turns, _MOST_TURNS))
        referee = Referee(rules, players, seed[0], _FIRST_BOARD + int(chance.integers(_FIRST_BOARD)))
        if chance.random() < _HEAD_STARTS + (rules.target > 300) / 2 and not rules.zero_sum:
            needs = chance.uniform(0, 1, players) * min(rules.target, 100 * 10 ** chance.uniform(0, 2) ** 2)
            referee.hand.scores[:players] = [rules.target - 1 - int(need) for need in needs]
        before = _standing(referee)
        try:
            table = _Table(worker, learner, referee, opponent)
            while not referee.game_over and referee.hand.number + 1 < _MOST_HANDS and _has_room(me):
                table.play_hand()
                ends.append(int(me["decided"]))
                hands.append((before, before := _standing(referee), players, opponent))
            table.leave()
            last_hands.append(len(hands) - 1)
        except StrategyFailedError as failed:
            label, where = worker.job.plan.strategies[opponent].label, describe_position(referee.hand)
            raise BatchFailedError(Failure(label, failed.kind, failed.reason, failed.trace, where)) from None
    by_decision = me["decisions"][: ends[-1]].astype(int), me["situations"][: ends[-1]]
    by_option = me["rows"][: me["written"]], me["chances"][: me["written"]]
    numbers = np.repeat(np.arange(len(hands)), np.diff(ends))
    return Experience(np.array(last_hands), *by_decision, numbers, *by_option, *map(np.array, zip(*hands, strict=True)))
