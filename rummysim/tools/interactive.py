"""This module runs the bots of the `play` command. This process asks them, so Ctrl-C can stop them."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rummysim.bots.players import Player, tell_hand_ended
from rummysim.engine.state import OVER, Hand
from rummysim.learning.advice import Advice, Adviser, Line
from rummysim.learning.trained_bots import is_trained
from rummysim.records.referee import Referee, ask, would_play
from rummysim.runs.naming import StrategySpec, for_game
from rummysim.runs.options import Options
from rummysim.tools.advise import adviser_for
from rummysim.tools.bots_here import Silent, blaming, worker_with

PERSON = 0  # The person's seat. The adviser sits there too.


class InteractiveGame:
    def __init__(self, options: Options, opponents: Sequence[StrategySpec], adviser: StrategySpec) -> None:
        game, specs = options.rules.game, [adviser, *opponents]
        self._judge = adviser if is_trained(for_game(adviser, game).source, game) and not adviser.given else None
        self._labels, self._worker = (
            [spec.label for spec in specs],
            worker_with(options, specs, compile=False, supervisor=Silent()),
        )
        self._players: dict[int, Player] = {}
        self.referee = Referee(options.rules, len(specs), options.seed)
        self.referee.seal(entrant.sealed for entrant in self._worker.job.plan.strategies)
        self.referee.install_greedy_seat()

    def __enter__(self) -> "InteractiveGame":
        return self

    def __exit__(self, *ending: object) -> None:
        for player in self._players.values():
            player.close()
        self._worker.close()

    @contextmanager
    def _player(self, seat: int) -> Iterator[Player]:
        referee = self.referee
        with blaming(self._labels[seat], referee.hand):
            if seat not in self._players:
                seating = seat, referee.players, referee.rules, referee.key
                self._players[seat] = self._worker.bot(seat).player(*seating)
            yield self._players[seat]

    def end_hand(self) -> None:
        for seat in range(self.referee.players):
            if seat != PERSON or seat in self._players:
                with self._player(seat) as player:
                    tell_hand_ended(player, self.referee.hand, seat)

    def let_bot_play(self) -> None:
        """Plays the whole turn of the bot that is to move."""
        hand, seat = self.referee.hand, self.referee.hand.seat
        with self._player(seat) as player:
            while hand.seat == seat and hand.phase != OVER:
                ask(player, hand)

    @functools.cached_property
    def _adviser(self) -> Adviser:
        return adviser_for(self._judge, self.referee.game)

    def rated_options(self) -> list[Line]:
        """Returns the person's options with their chances, or none unless the adviser is a trained bot."""
        return Advice(self._adviser, self.referee.hand).lines() if self._judge else []

    def advice(self) -> list[int]:
        with self._player(PERSON) as player:
            return would_play(player, self.referee.hand, Hand())
