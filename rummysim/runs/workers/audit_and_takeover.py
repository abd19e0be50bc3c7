"""`Reruns` plays a batch's games a second time, so that Python can take over a seat or audit machine code."""

import random
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.compiled.machine_code import SeatMemory, greedy_seat
from rummysim.bots.failures import StrategyFailedError
from rummysim.bots.players import Player
from rummysim.engine.seating import Seating
from rummysim.engine.state import Hand
from rummysim.records.packed_moves import unpack_moves
from rummysim.records.referee import Referee
from rummysim.runs.plans.batch import Outcome
from rummysim.runs.plans.plan import Plan
from rummysim.runs.workers.engine_buffers import EngineBuffers
from rummysim.runs.workers.follow_moves import follow, moves_of
from rummysim.runs.workers.loaded_strategy import UsersStrategy
from rummysim.runs.workers.shared_state import IDLE, VERIFYING
from rummysim.runs.workers.verify_compiled import GaveBackError, time_limit
from rummysim.runs.workers.worker import LoadedEntrant, Worker

AUDIT_SHARE = 0.02  # Audits may take this share of the time played.
_LONGEST_AUDIT_SECONDS = 0.5
_SEATS_TRIED = 32  # The most games of a batch that an audit tries.


def referee_for(plan: Plan, game: int) -> Referee:
    table = plan.tables[(place := plan.place(game)).table]
    referee = Referee(plan.variants[table.variant], len(table.entrants), plan.seed, plan.board(place))
    referee.seal(entrant.sealed for entrant in plan.seated(place))
    referee.install_greedy_seat()
    return referee


class Reruns:
    def __init__(self, worker: Worker, buffers: EngineBuffers) -> None:
        self._worker, self._bots, self._plan, self._shared = worker, buffers.bots, worker.job.plan, worker.shared

    def _entrants(self, game: int) -> list[int]:
        return self._plan.seated_entrants(self._plan.place(game))

    def moves(self, game: int, disqualified: Mapping[str, int]) -> list[int]:
        """Returns the moves of a game between compiled seats, up to the first answer that is refused."""
        seating, memories, referee = Seating(), [], referee_for(self._plan, game)
        for seat, entrant in enumerate(self._entrants(game)):
            bot = self._bots[entrant]
            if bot and bot.compiled and game < disqualified.get(self._plan.strategies[entrant].label, game + 1):
                memories.append(SeatMemory(bot.start.size, bot.start.image))
                seating.seats[seat] = bot.compiled.seat(memories[-1].address)
            else:
                seating.seats[seat] = greedy_seat(referee.game)
        with self._shared.doing(IDLE):  # No timeout applies, as these moves have already been made once.
            return moves_of(referee, seating)

    def caught_up(self, game: int, seat: int, moves: Sequence[int], hand: Hand) -> Player:
        """Returns a player for a compiled seat, after replaying the game to it up to the hand's current decision."""
        entrant, referee = self._entrants(game)[seat], referee_for(self._plan, game)
        bot = self._bots[entrant]
        assert bot
        player = bot.player(seat, referee.players, referee.rules, referee.key)
        try:
            follow(referee, moves, seat, player, self._shared.tick, until=hand)
        except BaseException as error:
            player.close()
            raise bot.mark_miscompiled(error) if isinstance(error, MiscompiledError) else error from None
        hand.rng[seat] = referee.hand.rng[seat]
        return player

    def _audit_seat(self, outcome: Outcome, game: int, seat: int, bot: LoadedEntrant, seconds: float) -> int:
        assert isinstance(bot.strategy, UsersStrategy) and bot.compiled
        stored, referee = outcome.moves.get(game), referee_for(self._plan, game)
        moves = unpack_moves(stored) if stored else self.moves(game, outcome.batch.disqualified)
        comparing = bot.strategy.comparing(bot.compiled, bot.start, bot.entrant.parameters)
        with (
            self._shared.doing(VERIFYING, self._entrants(game)[seat]),
            suppress(GaveBackError, StrategyFailedError),
            time_limit(bot.strategy.hosts, seconds),
            closing(comparing),
        ):
            follow(referee, moves, seat, comparing, self._shared.tick)
            scores = outcome.rows["scores"][game - outcome.start].tolist()[: referee.players]
            if referee.game_over and referee.scores != scores:
                raise MiscompiledError(f"game {game} ends otherwise when it is repeated. The fault is rummysim's.")
        return comparing.decisions

    def audit(self, outcome: Outcome) -> int:
        """Has Python repeat users' compiled decisions in games picked at random, and returns how many it repeated."""
        compiled = ((number, bot) for number, bot in enumerate(self._bots) if bot and bot.compiled)
        own = {number: (bot, bot.strategy) for number, bot in compiled if isinstance(bot.strategy, UsersStrategy)}
        strategies = {strategy for _, strategy in own.values()}
        for strategy in strategies:
            strategy.audit_credit += AUDIT_SHARE * outcome.seconds / len(strategies)
        decisions, rng, extra = 0, random.Random(outcome.start), outcome.batch.audit_seconds
        rows = rng.sample(range(len(outcome.rows)), min(len(outcome.rows), _SEATS_TRIED)) if own else []
        for game in (outcome.start + row for row in rows if not outcome.rows["forfeits"][row]):
            for seat, entrant in enumerate(self._entrants(game)):
                if entrant in own and (extra or own[entrant][1].audit_credit > 0):
                    (bot, strategy), began = own[entrant], time.perf_counter()
                    try:
                        decisions += self._audit_seat(outcome, game, seat, bot, extra or _LONGEST_AUDIT_SECONDS)
                    except MiscompiledError as error:
                        raise bot.mark_miscompiled(error) from None
                    strategy.audit_credit -= time.perf_counter() - began
        return decisions
