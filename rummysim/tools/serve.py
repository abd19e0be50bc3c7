"""`serve` answers the protocol's messages with the moves of a Python strategy."""

import dataclasses
import functools
import json
import logging
from collections.abc import Mapping
from typing import Any

from rummysim.bot_api.endings import HOOKS
from rummysim.bot_api.view import as_view
from rummysim.bots.compiled.machine_code import seat_greedy
from rummysim.bots.parameters import checked_values
from rummysim.bots.players import Player, tell_hand_ended
from rummysim.common.errors import InputError, RummysimError, StrategyError, quoted
from rummysim.common.text import printable
from rummysim.common.values import Range, canonical, unique_keys
from rummysim.engine import seam
from rummysim.engine.cards import Cards
from rummysim.engine.copies import copy_hand
from rummysim.engine.game_type import game_for, game_of
from rummysim.engine.moves import TEXTS
from rummysim.engine.parsing import parse_move
from rummysim.engine.rules import Rules
from rummysim.engine.state import MOST_SEATS, Hand
from rummysim.games.presets import filling_in, preset
from rummysim.jit.splitmix import derive
from rummysim.records.fields import refuse_stray_rules
from rummysim.records.from_messages import Message, hand_that_ended, hand_to_move
from rummysim.records.referee import would_play
from rummysim.runs.naming import StrategySpec
from rummysim.runs.options import PLAYERS, SEEDS, Options
from rummysim.runs.plans.plan import Entrant
from rummysim.runs.workers.worker import Worker
from rummysim.runs.wrong_game import WrongGameError
from rummysim.tools.bots_here import blaming, worker_with

log = logging.getLogger("rummysim")
_NO_HISTORY = "A message has no `moves`, so the bot sees no history, and nothing that was thrown or passed."


class Server:
    """A `Server` plays one seat of one game at a time."""

    def __init__(self, options: Options, spec: StrategySpec) -> None:
        if spec.command:
            raise InputError(f"{spec.label} is a program, and speaks the protocol itself. `serve` is for Python bots.")
        self._options, self._label, self._trial = options, spec.label, Hand()
        self._spec, self._workers, self._warned = spec, dict[str, tuple[Worker, Entrant]](), False
        self._player: Player | None = None
        self._games = 0  # How many games a message has begun.
        self.failures, self._known_types = 0, {"move", "result"}
        try:
            self._begin({})
        except WrongGameError as error:  # A `game` message may still bring rules that the bot plays.
            self._broken = str(error)

    def _load(self, rules: Rules) -> None:
        if (engine := game_for(rules).engine) not in self._workers:
            options = dataclasses.replace(self._options, rules=rules)
            worker = worker_with(options, [self._spec], compile=not options.interpret)
            self._workers[engine] = worker, worker.job.plan.strategies[0]
        self._worker, self._usual = self._workers[engine]
        strategy = self._worker.bot(0).strategy
        assert strategy
        self._description = strategy.description

    def _take_parameters(self, given: object) -> None:
        if not isinstance(given, Mapping):
            raise InputError(f"'parameters' cannot be {quoted(given)}. It takes an object.")
        values = checked_values(self._label, self._description.parameters, given)
        chosen = {name: value for name, value in values.items() if canonical(name) in map(canonical, given)}
        job, entrant = self._worker.job, dataclasses.replace(self._usual, parameters=self._usual.parameters | chosen)
        if entrant != job.plan.strategies[0]:
            self._worker.take(dataclasses.replace(job, plan=dataclasses.replace(job.plan, strategies=(entrant,))))

    def _begin(self, game: Mapping[str, Any]) -> None:
        if self._player:
            self._player.close()
        self._player = None
        self._planned: list[
            tuple[Cards, int]
        ] = []  # The rest of a turn: the cards held before each move, and the move.
        self._broken = "The game message before this one was refused."
        rules, usual = game.get("rules") or {}, self._options.rules
        self._rules = filling_in(usual, rules) if isinstance(rules, Mapping) else preset(rules)
        self._load(self._rules)
        self._players, self._seat = (
            PLAYERS.read("players", game.get("players", 2)),
            Range(int, 0, MOST_SEATS - 1).read("seat", game.get("seat", 0)),
        )
        refuse_stray_rules(game, self._rules, self._players)
        usual_seed = (self._options.seed + self._games) % int(SEEDS.high)
        self._seed, self._decisions = usual_seed if game.get("seed") is None else SEEDS.read("seed", game["seed"]), 0
        self._games += "type" in game
        self._take_parameters(game.get("parameters") or {})
        self._broken = ""

    def _message(self, content: Mapping[str, Any]) -> Message:
        if self._broken:
            raise InputError(self._broken)
        return Message(content, self._rules, self._players, self._seat)

    def _ready(self, hand: Hand, seat: int) -> Player:
        self._decisions += 1
        seat_greedy(hand)
        hand.rng[seat].state = derive(derive(0, self._seed), self._decisions)
        seating = seat, hand.rules.players, self._rules, self._seed
        self._player = self._player or self._worker.bot(0).player(*seating)
        return self._player

    def _move(self, message: Message) -> str:
        hand = hand_to_move(message)
        planned, self._planned = self._planned, []
        if "moves" not in message and not self._warned:
            log.warning(_NO_HISTORY)
            self._warned = True
        if not planned or planned[0][0] != as_view(hand).hand or seam.fault_of(hand, planned[0][1]):
            copy_hand(self._trial, hand)
            with blaming(self._label, self._trial):
                moves = would_play(self._ready(hand, hand.seat), hand, self._trial)
            copy_hand(self._trial, hand)
            planned = []
            for move in moves:
                planned.append((as_view(self._trial).hand, move))
                seam.apply(self._trial, move)
        parse = functools.partial(parse_move, game_of(hand))
        if "legal" in message and parse(TEXTS[planned[0][1]]) not in map(parse, message.listed("legal")):
            raise InputError(f"The bot plays {TEXTS[planned[0][1]]}, which 'legal' lacks. Are the rules the same?")
        self._planned = planned[1:]
        return TEXTS[planned[0][1]]

    def _hand_ended(self, message: Message) -> None:
        self._planned = []
        if HOOKS.keys() & self._description.decisions:
            hand = hand_that_ended(message)
            with blaming(self._label, hand):
                tell_hand_ended(self._ready(hand, message.seat), hand, message.seat)

    def answer(self, line: str, number: int) -> str | None:
        """Returns the reply to a message, or None. A request for a move always gets one, so that no caller hangs."""
        kind = "move"
        try:
            try:
                content = json.loads(line)
            except (ValueError, RecursionError):
                content = None
            if not isinstance(content, dict) or "type" not in content:
                raise InputError(
                    f'{quoted(line.strip())} is not a message. Send a JSON object with a "type" on each line.'
                )
            if (kind := canonical(str(content["type"]))) == "game":
                self._begin(unique_keys(content))
            elif kind == "hand_end":
                self._hand_ended(self._message(content))
            elif kind not in self._known_types:
                log.warning("Line %d: a message of the type %s gets no answer.", number, quoted(kind))
                self._known_types.add(kind)
            return self._move(self._message(content)) if kind == "move" else None
        except RummysimError as error:
            self.failures += 1
            if isinstance(error, StrategyError) and self._player:  # The host may have died.
                self._player.close()
            log.error("Line %d: %s", number, error)
            return f"error: {printable(str(error).splitlines()[0])}" if kind == "move" else None
