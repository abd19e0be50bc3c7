"""What a run plays, as plain data, and where each game sits in it.

A run goes in rounds. In a round each table plays one board, once in every seating. Games are numbered
in that order, so a longer run starts with exactly the games of a shorter one.
"""

import bisect
import functools
import itertools
import json
import math
import secrets
from dataclasses import dataclass, field
from typing import Literal

from rummysim.bots.sources import Source
from rummysim.engine.game_loop import seatings
from rummysim.engine.rules import Rules
from rummysim.native.object_cache import digest
from rummysim.values import Setting

OnError = Literal["stop", "forfeit"]

# Batches of plans with rounds this short hold whole rounds, which keeps paired tables in step.
_SHORT_ROUND = 48


@dataclass(frozen=True)
class Entrant:
    label: str
    source: str  # The digest of its files.
    parameters: dict[str, Setting] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    folder: str = ""  # Where a program runs.

    @property
    def identity(self) -> str:
        """Equal for two strategies that play alike by construction."""
        return json.dumps([self.source, sorted(self.parameters.items()), self.command])


@dataclass(frozen=True)
class Table:
    entrants: tuple[int, ...]  # Places in the plan's strategies.
    variant: int = 0  # The place of its rules in the plan's variants.
    first_board: int = 0
    board_step: int = 1  # From one round's board to the next.

    @property
    def games(self) -> int:
        return math.factorial(len(self.entrants))


@dataclass(frozen=True)
class Place:
    round: int
    table: int
    seating: int


@dataclass(frozen=True)
class Plan:
    seed: int
    rounds: int
    strategies: tuple[Entrant, ...]
    variants: tuple[Rules, ...]
    tables: tuple[Table, ...]
    groups: int = 64  # Tallies are kept for each group of boards: the board's number modulo this.

    @functools.cached_property
    def offsets(self) -> list[int]:
        """The first game of each table within a round, and last the length of a round."""
        return [0, *itertools.accumulate(table.games for table in self.tables)]

    @property
    def round_games(self) -> int:
        return self.offsets[-1]

    @property
    def games(self) -> int:
        return self.rounds * self.round_games

    @property
    def seats(self) -> int:
        return max(len(table.entrants) for table in self.tables)

    def place(self, game: int) -> Place:
        number, within = divmod(game, self.round_games)
        table = bisect.bisect_right(self.offsets, within) - 1
        return Place(number, table, within - self.offsets[table])

    def board(self, place: Place) -> int:
        table = self.tables[place.table]
        return table.first_board + place.round * table.board_step

    def seated(self, place: Place) -> list[Entrant]:
        entrants = self.tables[place.table].entrants
        return [self.strategies[entrants[slot]] for slot in seatings(len(entrants))[place.seating]]

    def cut_before(self, game: int) -> int:
        """The last point, at or before a game, at which a batch may begin or end."""
        return game - (game % self.round_games if self.round_games <= _SHORT_ROUND else self.place(game).seating)

    def cut_after(self, game: int) -> int:
        """The first such point after it."""
        short = self.round_games <= _SHORT_ROUND
        return self.cut_before(game) + (self.round_games if short else self.tables[self.place(game).table].games)

    @functools.cached_property
    def fingerprint(self) -> str:
        """Covers all that decides a game's result. Stored batches carry it, so its recipe must not change."""
        facts = [
            [self.seed, self.groups],
            [[strategy.label, strategy.identity] for strategy in self.strategies],
            [sorted(rules.unusual().items()) for rules in self.variants],
            [[table.entrants, table.variant, table.first_board, table.board_step] for table in self.tables],
        ]
        return digest([json.dumps(facts).encode()])


@dataclass(frozen=True)
class Job:
    """All that a worker needs to play any batch of a plan."""

    plan: Plan
    sources: dict[str, Source]
    on_error: OnError = "stop"
    move_timeout: float = 10.0
    interpret: frozenset[str] = frozenset()  # The labels of strategies that must not be compiled.
    uncompiled: frozenset[str] = frozenset()  # The digests of sources that cannot be.
    token: str = field(default_factory=lambda: secrets.token_hex(8))

    def compiles(self, strategy: Entrant) -> bool:
        return strategy.label not in self.interpret and strategy.source not in self.uncompiled

    @functools.cached_property
    def trusted(self) -> bool:
        return all(self.compiles(s) and self.sources[s.source].is_trusted for s in self.plan.strategies)
