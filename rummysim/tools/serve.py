"""`serve` answers the protocol's messages with the moves of a Python strategy."""

import ctypes
import dataclasses
import json
import logging
from collections.abc import Mapping
from typing import Any

from rummysim.apps import kernels
from rummysim.apps.reader import MOST_BYTES
from rummysim.apps.turns import Turns
from rummysim.bot_api.endings import HOOKS
from rummysim.bots.compiled.machine_code import greedy_seat
from rummysim.bots.parameters import checked_values
from rummysim.bots.players import Player
from rummysim.common.errors import InputError, RummysimError, StrategyError, quoted
from rummysim.common.text import printable
from rummysim.common.values import Range, canonical, unique_keys
from rummysim.engine.game_type import game_for
from rummysim.engine.rules import Rules
from rummysim.engine.seating import ASKING
from rummysim.engine.state import MOST_SEATS, house_rules
from rummysim.games.presets import filling_in, preset
from rummysim.jit.decorators import FAILED
from rummysim.records.fields import refuse_stray_rules
from rummysim.runs.naming import StrategySpec
from rummysim.runs.options import PLAYERS, SEEDS, Options
from rummysim.runs.plans.plan import Entrant
from rummysim.runs.workers.worker import Worker
from rummysim.runs.wrong_game import WrongGameError
from rummysim.tools.bots_here import blaming, worker_with

log = logging.getLogger("rummysim")
_NO_HISTORY = "A message has no `moves`, so the bot sees no history, and nothing that was thrown or passed."


def turns_for(rules: Rules, players: int, seat: int, seed: int) -> Turns:
    """Returns the state in which a `game` message leaves the kernels. `players` is 0 if it does not say."""
    turns = Turns(greedy=greedy_seat(game_for(rules)), seed=seed)
    turns.message.traits, turns.message.players, turns.message.seat = game_for(rules).traits(), players, seat
    for count in filter(rules.suits, rules.players):
        turns.message.rules[count] = house_rules(rules, count)
    return turns


class Server:
    """A `Server` plays one seat of one game at a time."""

    def __init__(self, options: Options, spec: StrategySpec) -> None:
        if spec.command:
            raise InputError(f"{spec.label} is a program, and speaks the protocol itself. `serve` is for Python bots.")
        self._options, self._label = options, spec.label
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
        self._broken = "The game message before this one was refused."
        rules, usual = game.get("rules") or {}, self._options.rules
        self._rules = filling_in(usual, rules) if isinstance(rules, Mapping) else preset(rules)
        self._load(self._rules)
        players = PLAYERS.read("players", game["players"]) if game.get("players") is not None else 0
        seat = Range(int, 0, MOST_SEATS - 1).read("seat", game.get("seat", 0))
        refuse_stray_rules(game, self._rules, players or 2)
        usual_seed = (self._options.seed + self._games) % int(SEEDS.high)
        seed = usual_seed if game.get("seed") is None else SEEDS.read("seed", game["seed"])
        self._turns = turns_for(self._rules, players, seat, seed)
        self._games += "type" in game
        self._take_parameters(game.get("parameters") or {})
        self._broken = ""

    def _run(self, kernel: Any, *arguments: int) -> int:
        if (step := int(kernel.of(game_for(self._rules))(self._turns, *arguments))) == FAILED:
            raise InputError(str(self._turns.message.reader.error))
        return step

    def _write(self, content: Mapping[str, Any]) -> int:
        if self._broken:
            raise InputError(self._broken)
        line = json.dumps(content).encode()
        ctypes.memmove(self._turns.message.reader.letters, line, min(len(line), MOST_BYTES))  # type: ignore[arg-type]
        return len(line)

    def _seated(self) -> Player:
        hand = self._turns.trial
        self._player = self._player or self._worker.bot(0).player(hand.seat, hand.rules.players, self._rules, 0)
        return self._player

    def _move(self, content: Mapping[str, Any]) -> str:
        step = self._run(kernels.begin_move, self._write(content))
        if content.get("moves") is None and not self._warned:
            log.warning(_NO_HISTORY)
            self._warned = True
        while step == ASKING:
            with blaming(self._label, self._turns.trial):
                self._seated().move(self._turns.trial)
            step = self._run(kernels.go_on)
        return str(self._turns.answer)

    def _hand_ended(self, content: Mapping[str, Any]) -> None:
        has_hooks = bool(HOOKS.keys() & self._description.decisions)
        if self._run(kernels.begin_ending, self._write(content), has_hooks) == ASKING:
            with blaming(self._label, self._turns.trial):
                self._seated().hand_ended(self._turns.trial)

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
            if (kind := canonical(str(content["type"])).replace("_", "")) == "game":
                self._begin(unique_keys(content))
            elif kind == "handend":
                self._hand_ended(content)
            elif kind not in self._known_types:
                log.warning("Line %d: a message of the type %s gets no answer.", number, quoted(kind))
                self._known_types.add(kind)
            return self._move(content) if kind == "move" else None
        except RummysimError as error:
            self.failures += 1
            if isinstance(error, StrategyError) and self._player:  # The host may have died.
                self._player.close()
            log.error("Line %d: %s", number, error)
            return f"error: {printable(str(error).splitlines()[0])}" if kind == "move" else None
