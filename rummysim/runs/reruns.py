"""A run's games, played again on the side: for Python to take a seat over, and for audits of machine code."""

import random
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from rummysim.bots.compiled import SeatMemory, greedy_seat
from rummysim.bots.differences import MiscompiledError
from rummysim.bots.failures import FoulError
from rummysim.bots.players import Player
from rummysim.engine import games, turns
from rummysim.engine.state import Hand
from rummysim.runs.batches import Outcome
from rummysim.runs.desk import IDLE, VERIFYING
from rummysim.runs.following import follow, moves_of
from rummysim.runs.packing import unpack_moves
from rummysim.runs.referee import Referee
from rummysim.runs.stage import Stage
from rummysim.runs.verification import HandedOverError, time_limit
from rummysim.runs.workshop import Bot, Workshop

AUDIT_SHARE = 0.02  # Of the time played.
_LONGEST_AUDIT_SECONDS = 0.5
_SEATS_TRIED = 32  # In a batch.


class Reruns:
    def __init__(self, workshop: Workshop, stage: Stage) -> None:
        assert workshop.job
        self._workshop, self._stage, self._plan, self._desk = workshop, stage, workshop.job.plan, workshop.desk

    def _entrants(self, game: int) -> list[int]:
        place = self._plan.place(game)
        entrants = self._plan.tables[place.table].entrants
        return [entrants[slot] for slot in games.seatings(len(entrants))[place.seating]]

    def _referee(self, game: int) -> Referee:
        plan, place = self._plan, self._plan.place(game)
        table = plan.tables[place.table]
        referee = Referee(plan.variants[table.variant], len(table.entrants), plan.seed, plan.board(place))
        referee.welcome_strategies()
        return referee

    def moves(self, game: int, barred: Mapping[str, int]) -> list[int]:
        """Those of a game between compiled seats, up to the first answer that is refused."""
        seating, memories, referee = turns.Seating(), [], self._referee(game)
        for seat, entrant in enumerate(self._entrants(game)):
            bot = self._stage.bots[entrant]
            if bot and bot.compiled and game < barred.get(self._plan.strategies[entrant].label, game + 1):
                memories.append(SeatMemory(bot.start.size, bot.start.image))
                seating.seats[seat] = bot.compiled.seat(memories[-1].address)
            else:
                seating.seats[seat] = greedy_seat()
        with self._desk.doing(IDLE):  # It has just been played in time.
            return moves_of(referee, seating)

    def caught_up(self, game: int, seat: int, moves: Sequence[int], hand: Hand) -> Player:
        """A player for a compiled seat, which has been through the game up to the hand's decision."""
        entrant, referee = self._entrants(game)[seat], self._referee(game)
        bot = self._stage.bots[entrant]
        assert bot
        player = bot.player(seat, referee.players, referee.rules, referee.key, self._workshop.mirrors[seat])
        try:
            follow(referee, moves, seat, player, self._desk.tick, until=hand)
        except MiscompiledError as error:
            raise bot.distrust(error) from None
        hand.luck[seat] = referee.hand.luck[seat]
        return player

    def _audit_seat(self, outcome: Outcome, game: int, seat: int, bot: Bot, seconds: float) -> int:
        assert bot.script and bot.compiled
        stored, referee = outcome.moves.get(game), self._referee(game)
        moves = unpack_moves(stored) if stored else self.moves(game, outcome.batch.barred)
        with self._desk.doing(VERIFYING, self._entrants(game)[seat]), suppress(FoulError):
            twins = bot.script.twins(bot.compiled, bot.start, bot.values, self._workshop.mirrors[seat])
            with suppress(HandedOverError, FoulError), time_limit(seconds):
                follow(referee, moves, seat, twins, self._desk.tick)
                scores = outcome.rows["scores"][game - outcome.start].tolist()[: referee.players]
                if referee.game_over and referee.scores != scores:
                    raise MiscompiledError(f"game {game} ends otherwise when it is repeated. The fault is rummysim's.")
            return twins.decisions
        return 0

    def audit(self, outcome: Outcome) -> int:
        """Has Python make users' compiled decisions again, in games picked at random. Gives how many it made."""
        own = {
            n: b
            for n, b in enumerate(self._stage.bots)
            if b and b.compiled and b.script and not b.script.source.is_bundled
        }
        scripts = {bot.script for bot in own.values() if bot.script}
        for script in scripts:
            script.audit_credit += AUDIT_SHARE * outcome.seconds / len(scripts)
        decisions, chance, extra = 0, random.Random(outcome.start), outcome.batch.audit_seconds
        rows = chance.sample(range(len(outcome.rows)), min(len(outcome.rows), _SEATS_TRIED)) if own else []
        for game in (outcome.start + row for row in rows if not outcome.rows["forfeits"][row]):
            for seat, entrant in enumerate(self._entrants(game)):
                bot = own.get(entrant)
                if bot and bot.script and bot.compiled and (extra or bot.script.audit_credit > 0):
                    began = time.perf_counter()
                    try:
                        decisions += self._audit_seat(outcome, game, seat, bot, extra or _LONGEST_AUDIT_SECONDS)
                    except MiscompiledError as error:
                        raise bot.distrust(error) from None
                    bot.script.audit_credit -= time.perf_counter() - began
        return decisions
