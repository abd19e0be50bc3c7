"""Gives each seat of an interpreted strategy globals of its own, and new ones for every game if it changes them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rummysim.bots.definition import Definition
from rummysim.bots.side_effects import cached_results, state_of

_SHARE_OF_TIME = 0.02  # For comparing globals between games. At the end of a batch they are compared in any case.
_MOST_RESULTS_KEPT = 2000


@dataclass
class _Copy:
    definition: Definition
    state: bytes  # As it was loaded.
    games: int = 0  # Since that was last compared.
    due: float = 0.0
    results: dict[int, tuple[Any, bytes]] = field(default_factory=dict)  # Cached ones, by id, as they were first seen.

    def has_changed_a_result(self, caches: list[Any]) -> bool:
        for result in cached_results(caches):
            state = state_of([result])
            if self.results.setdefault(id(result), (result, state))[1] != state:
                return True
        if len(self.results) > _MOST_RESULTS_KEPT:
            self.results.clear()
        return False


class SeatGlobals:
    def __init__(self, load: Callable[[], Definition]) -> None:
        self._load = load
        self._copies: dict[int, _Copy] = {}
        self.stateful = False
        self._leaked = False  # Some game may have begun with what another left behind.

    def _compare(self, copy: _Copy) -> None:
        began, caches = time.perf_counter(), list[Any]()
        if copy.games and state_of(copy.definition.roots, caches) != copy.state:
            self.stateful, self._leaked = True, self._leaked or copy.games > 1
        elif copy.has_changed_a_result(caches):
            self.stateful = self._leaked = True
        copy.games, copy.due = 0, began + (time.perf_counter() - began) / _SHARE_OF_TIME

    def _compare_all(self) -> None:
        for copy in self._copies.values():
            self._compare(copy)
        if self.stateful:
            self._copies.clear()

    def for_game(self, seat: int) -> Definition:
        if (copy := self._copies.get(seat)) and copy.games and time.perf_counter() > copy.due:
            self._compare(copy)
        if self.stateful:
            self._compare_all()
            return self._load()
        if not copy:
            definition = self._load()
            copy = self._copies[seat] = _Copy(definition, state_of(definition.roots))
        copy.games += 1
        return copy.definition

    def settle(self) -> bool:
        """False if the games since the last call have to be played again."""
        self._compare_all()
        leaked, self._leaked = self._leaked, False
        return not leaked
