"""`play`: the bots of a game in which a person plays. They run in this process, where Ctrl-C can stop them."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout

from rummysim.bots.failures import StrategyFailedError, describe_position
from rummysim.bots.naming import StrategySpec
from rummysim.bots.players import Player
from rummysim.engine.state import OVER, Hand
from rummysim.errors import StrategyError
from rummysim.plans.batch import BatchFailedError, Failure
from rummysim.plans.plan import Job, Plan
from rummysim.records.referee import Referee, ask, would_play
from rummysim.studies.options import Options
from rummysim.studies.worker_pool import WorkerPool
from rummysim.workers.worker import Worker

PERSON = 0  # The person's seat. The adviser sits there too.


class InteractiveGame:
    def __init__(self, options: Options, opponents: Sequence[StrategySpec], adviser: StrategySpec) -> None:
        specs = [adviser, *opponents]
        with WorkerPool(options) as pool:
            strategies = tuple(pool.load(specs, compile=False))
        own = frozenset(spec.label for spec in specs if not spec.source.is_bundled)
        self._labels, self._worker = [spec.label for spec in specs], Worker()
        self._worker.take(Job(Plan(options.seed, 0, strategies, (options.rules,), ()), pool.sources, interpret=own))
        self._players: dict[int, Player] = {}
        self.referee = Referee(options.rules, len(specs), options.seed)
        self.referee.install_greedy_seat()

    def __enter__(self) -> "InteractiveGame":
        return self

    def __exit__(self, *ending: object) -> None:
        self._worker.programs.close()

    @contextmanager
    def _player(self, seat: int) -> Iterator[Player]:
        referee = self.referee
        try:
            with redirect_stdout(io.StringIO()):  # What a bot prints might give its cards away.
                if seat not in self._players:
                    seating = seat, referee.players, referee.rules, referee.key, self._worker.view_buffers[seat]
                    self._players[seat] = self._worker.bot(seat).player(*seating)
                yield self._players[seat]
        except StrategyFailedError as failed:
            failure = Failure(
                self._labels[seat], failed.kind, failed.reason, failed.trace, describe_position(referee.hand)
            )
            raise StrategyError(failure.in_full()) from None
        except BatchFailedError as broken:
            raise StrategyError(broken.failure.in_full()) from None

    def deal(self) -> None:
        for player in self._players.values():
            player.hand_ended(self.referee.hand)
        self.referee.deal()

    def let_bot_play(self) -> None:
        """The whole turn of the seat to move."""
        hand, seat = self.referee.hand, self.referee.hand.seat
        with self._player(seat) as player:
            while hand.seat == seat and hand.phase != OVER:
                ask(player, hand)

    def advice(self) -> list[int]:
        with self._player(PERSON) as player:
            return would_play(player, self.referee.hand, Hand())
