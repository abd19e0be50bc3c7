"""This module holds a vector environment's games, and has Python play the moves that machine code gives back."""

import ctypes
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from rummysim.bots.compiled.machine_code import SeatMemory, greedy_seat, partly_greedy_seat
from rummysim.bots.players import Player, tell_hand_ended
from rummysim.common.errors import InputError
from rummysim.engine import learner_loop as loop
from rummysim.engine.arrays import observation_size
from rummysim.engine.copies import bytes_needed
from rummysim.engine.learner_loop import Games, Slot, Status, slot_at, step_games
from rummysim.engine.rules import Rules
from rummysim.engine.state import Hand, Seat, house_rules
from rummysim.env.spaces import refusal
from rummysim.jit.decorators import pointer_to
from rummysim.runs.workers.worker import Worker
from rummysim.tools.bots_here import blaming

_LARGEST_SHARED_BYTES = 1 << 16  # A larger memory is mostly room that is never touched, so it gets pages of its own.
_STEPS_BETWEEN_TRIMS = 256
_MOST_GAMES_WITH_HOSTS = 16


class LearnersGames:
    """`LearnersGames` steps many games at once. The opponents are the worker's entrants, which are all compiled."""

    def __init__(self, count: int, rules: Rules, worker: Worker, forfeiting: bool) -> None:
        self._rules, self._worker = rules, worker
        self._bots = [worker.bot(entrant) for entrant in range(len(worker.job.plan.strategies))]
        house, self._game = house_rules(rules, len(self._bots) + 1), worker.job.plan.game
        self._step_games, self._observation_size = step_games.of(self._game), observation_size(Hand(rules=house))
        size = Slot.hand.offset + bytes_needed(Hand(rules=house))
        self._slots, self.statuses = np.zeros((count, size // 8), np.int64), np.zeros(count, np.dtype(Status))
        self._actions = np.zeros(count, np.int64)
        self._games = Games(count, self._slots.ctypes.data, size, forfeiting=forfeiting)
        self._games.statuses, self._games.actions = (
            pointer_to(self.statuses, Status),
            pointer_to(self._actions, ctypes.c_int64),
        )
        self._games.opponents[loop.LEARNER] = partly_greedy_seat(self._game, self._game.not_learned)
        self._kept: list[Any] = []  # Keeps alive the objects whose addresses compiled code holds.
        memories = [self._seat_opponent(player) for player in range(1, len(self._bots) + 1)]
        for number in range(count):
            slot = self._slot(number)
            slot.hand.rules, slot.hand.greedy = house, greedy_seat(self._game)
            slot.memories[1 : len(memories) + 1] = [addresses[number] for addresses in memories]
        self._players: dict[int, dict[int, Player]] = {}  # By game and seat, where Python has taken over.
        self._served: dict[int, None] = {}  # The games whose players may hold a host, the longest idle first.
        # To take over from a bot that remembers, Python has to play the game again from its start.
        remembers = any(bot.compiled and bot.compiled.facts.remembers for bot in self._bots)
        self._past_actions: deque[Any] | None = deque() if remembers else None

    def _slot(self, number: int) -> Slot:
        return slot_at(self._games.slots + number * self._games.slot_size)

    def _seat_opponent(self, player: int) -> Sequence[int]:
        """Seats an opponent in every game, and returns the address of its memory in each."""
        bot, count = self._bots[player - 1], self._games.count
        image, size = ctypes.create_string_buffer(bot.start.image), bot.start.size + 8
        self._games.opponents[player], self._games.memory_sizes[player] = bot.seat(), len(bot.start.image)
        self._games.opponents[player].memory = ctypes.addressof(image)
        self._games.sealed[player] = self._worker.job.plan.strategies[player - 1].sealed
        shared = size <= _LARGEST_SHARED_BYTES
        try:
            blocks = [SeatMemory(size * count)] if shared else [SeatMemory(size) for _ in range(count)]
        except OSError:
            raise InputError(f"There is not enough memory for these opponents in {count:,} games. Use fewer.") from None
        self._kept += [image, blocks]
        first = blocks[0].address
        return range(first, first + size * count, size) if shared else [block.address for block in blocks]

    def _new_arrays(self) -> None:
        """Allocates new arrays of observations and masks, since a learner may keep the previous ones."""
        count = self._games.count
        self.observations, self.masks = (
            np.empty((count, self._observation_size), np.int8),
            np.empty((count, len(self._game.actions)), np.int8),
        )
        self._games.observations, self._games.masks = self.observations.ctypes.data, self.masks.ctypes.data

    def start(self, boards: Sequence[tuple[int, int] | None], chosen: Any = None) -> None:
        """Starts a game in each chosen slot, or in all. `boards` has each seed and board, or None for the next."""
        before = None if chosen is None else (self.observations, self.masks)
        self._new_arrays()
        if before:
            self.observations[:], self.masks[:] = before
        for number in range(self._games.count) if chosen is None else np.flatnonzero(chosen).tolist():
            slot = self._slot(number)
            slot.seed, slot.board = boards[number] or (slot.seed, slot.board + self._games.count)
            slot.by_python = 0
            self.statuses["stage"][number] = loop.STARTING
            self._step_one(number)

    def step(self, actions: Any) -> None:
        before = self.observations, self.masks
        self._actions[:] = actions
        self._new_arrays()
        waiting = self._step_games(self._games, 0, self._games.count)
        if waiting < 0:
            self.observations, self.masks = before
            raise refusal(self._game, int(self._actions[-1 - waiting]), f" in environment {-1 - waiting}")
        if (past := self._past_actions) is not None:
            past.append(self._actions.astype(np.int16))
            if len(past) % _STEPS_BETWEEN_TRIMS == 0:
                for _ in range(len(past) - self.statuses["decisions"].max()):
                    past.popleft()
        for number in np.flatnonzero(self.statuses["stage"] >= loop.NEEDS_MOVE).tolist() if waiting else ():
            self._serve(number)

    def _step_one(self, number: int) -> None:
        if self._step_games(self._games, number, number + 1):
            self._serve(number)

    def _serve(self, number: int) -> None:
        """Runs the opponents' Python in one game, until the game is back at the learner."""
        slot, stages = self._slot(number), self.statuses["stage"]
        while stages[number] >= loop.NEEDS_MOVE:
            if not slot.by_python:
                self._take_over(number)
                continue
            hand, players, telling = slot.hand, self._players[number], stages[number] == loop.NEEDS_TELLING
            for seat in players if telling else [hand.seat]:
                with blaming(self._label(slot, seat), hand):
                    tell_hand_ended(players[seat], hand, seat) if telling else players[seat].move(hand)
            stages[number] = loop.CLOSING_HAND if telling else loop.PLAYING
            self._step_games(self._games, number, number + 1)
        self._served[number] = self._served.pop(number, None)
        if len(self._served) > _MOST_GAMES_WITH_HOSTS:
            self._close(next(iter(self._served)))

    def _close(self, number: int) -> None:
        self._served.pop(number, None)
        for player in self._players.get(number, {}).values():
            player.close()

    def close(self) -> None:
        for number in list(self._players):
            self._close(number)
        self._worker.close()

    def _label(self, slot: Slot, seat: int) -> str:
        return self._worker.job.plan.strategies[slot.players[seat] - 1].label

    def _take_over(self, number: int) -> None:
        slot, players, past = self._slot(number), len(self._bots) + 1, self._past_actions
        self._close(number)
        slot.by_python, slot.seating.told, self._players[number] = 1, 0, {}
        for seat in range(players):
            if (player := slot.players[seat]) != loop.LEARNER:
                slot.seating.seats[seat] = Seat()
                seating = seat, players, self._rules, slot.key
                self._players[number][seat] = self._bots[player - 1].player(*seating)
        decisions = 0 if past is None else int(self.statuses["decisions"][number])
        self.statuses["stage"][number] = loop.PLAYING if past is None else loop.STARTING
        self._step_one(number)
        for actions in list(past)[-decisions:] if past and decisions else ():
            self._actions[number] = actions[number]
            self._step_one(number)
