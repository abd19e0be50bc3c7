"""A `Plan` says which games a run plays, and numbers them.

A run goes in rounds. In a round each table plays one board, once in every seating. Games are numbered
in that order, so a longer run starts with exactly the games of a shorter one. Tables that are added to a run
first catch up on its rounds, so no game ever changes its number.

Seatings that only swap copies of a strategy would be one game, so a table with copies plays several boards a round.
"""

import bisect
import dataclasses
import functools
import itertools
import json
import math
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from rummysim.bots.sources.source import Source
from rummysim.common.values import Setting
from rummysim.engine.board_seatings import seatings
from rummysim.engine.game_type import GameType, game_for
from rummysim.engine.rules import Rules
from rummysim.jit.object_cache import digest
from rummysim.runs import defaults
from rummysim.sandbox.rights import Rights

OnError = Literal["stop", "forfeit"]

# Batches of plans with rounds this short hold whole rounds, which keeps paired tables in step.
_SHORT_ROUND = 48
# This step separates the boards of one table and round. It exceeds every table's first board, 30 steps stay below the
# boards of training, and as a multiple of `groups` it keeps a round in one group with the tables paired to it.
_COPIES_STEP = 2**45


@dataclass(frozen=True)
class Entrant:
    label: str
    source: str  # The digest of its files.
    parameters: dict[str, Setting] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    folder: str = ""  # Where a program runs.
    sealed: bool = False  # Its random numbers come through a one-way function, so they do not give the deal away.

    @property
    def identity(self) -> str:
        """Returns a key that is equal for two entrants that play alike by construction."""
        return json.dumps([self.source, sorted(self.parameters.items()), self.command] + ["sealed"] * self.sealed)


@dataclass(frozen=True)
class Table:
    entrants: tuple[int, ...]  # Indices into `Plan.strategies`.
    variant: int = 0  # The index of its rules in `Plan.variants`.
    first_board: int = 0
    board_step: int = 1  # From one round's board to the next.

    @property
    def games(self) -> int:
        return len(seatings(len(self.entrants)))


@dataclass(frozen=True)
class Place:
    round: int
    table: int
    seating: int


@dataclass(frozen=True)
class Addition:
    """An `Addition` records the size of a plan just before entrants were added to it."""

    strategies: int
    tables: int
    rounds: int


@dataclass(frozen=True)
class Stage:
    """A `Stage` is a range of consecutive games whose rounds all have the same tables."""

    start: int
    tables: range
    rounds: range
    round_games: int

    @property
    def stop(self) -> int:
        return self.start + len(self.rounds) * self.round_games


@functools.cache
def _deals_among(kinds: tuple[int, ...]) -> bytes:
    """Returns, for each seating, how many earlier seatings have the same kind of player in every seat."""
    seen, deals = Counter[tuple[int, ...]](), bytearray()
    for slots in seatings(len(kinds)):
        seated = tuple(kinds[slot] for slot in slots)
        deals.append(seen[seated])
        seen[seated] += 1
    # Boards must be of one size. With six seats some line-ups do not split evenly, and then play one board.
    return bytes(deals if len(set(seen.values())) == 1 else len(deals))


def with_own_boards(tables: Sequence[Table], first: int = 0) -> tuple[Table, ...]:
    """Returns the tables with boards that no two share. The step is odd, so each table goes through all groups."""
    step = len(tables) | 1
    return tuple(Table(table.entrants, table.variant, first + number, step) for number, table in enumerate(tables))


@dataclass(frozen=True)
class Plan:
    seed: int
    rounds: int
    strategies: tuple[Entrant, ...]
    variants: tuple[Rules, ...]
    tables: tuple[Table, ...]
    groups: int = 64  # Tallies are kept by group. A board's group is its number modulo this.
    independent: bool = False  # Each seating of a board has decks of its own.
    additions: tuple[Addition, ...] = ()
    copies_apart: bool = False  # Seatings that only swap copies of a strategy have decks of their own.
    sixtieths: bool = False  # Its tables are not known in advance, so it counts wins as one with six seats does.
    deficits: tuple[int, ...] = ()  # Tallies count the seats that trail by each of these points, and their wins.
    # Each table has one entrant among copies of another, and tallies count its lead on each board for a sequential
    # test. Several tables come in pairs that share their boards. Up to two tables of two seats are counted so anyway.
    sequential: bool = False

    @functools.cached_property
    def offsets(self) -> list[int]:
        """Returns the first game of each table within a round, followed by the length of a round."""
        return [0, *itertools.accumulate(table.games for table in self.tables)]

    @functools.cached_property
    def game(self) -> GameType:
        """Returns the game type, which plays all the variants."""
        return game_for(*self.variants)

    @property
    def round_games(self) -> int:
        return self.offsets[-1]

    @property
    def games(self) -> int:
        return self.rounds * self.round_games

    @functools.cached_property
    def seats(self) -> int:
        return max(len(table.entrants) for table in self.tables)

    @property
    def whole_win(self) -> int:
        """Returns the parts in which tallies count a win, so that any number of the players can share one."""
        return 60 if self.sixtieths or self.seats > 4 else 12

    @property
    def cells_a_win(self) -> int:
        """Returns the parts in which a sequential test counts a win: the fewest that all can share."""
        return math.lcm(*range(1, self.seats + 1))

    @functools.cached_property
    def deals_a_board(self) -> int:
        return max(table.games for table in self.tables) if self.independent else 1

    @property
    def deal_step(self) -> int:
        return 1 if self.independent else _COPIES_STEP

    @functools.cached_property
    def deals(self) -> bytes:
        """Returns which of its table's boards each game of a round plays. Independent deals give each its own."""
        identities = [strategy.identity for strategy in self.strategies]

        def kinds(entrants: tuple[int, ...]) -> tuple[int, ...]:
            if self.independent:
                return (0,) * len(entrants)
            if self.sequential:
                return tuple(map(entrants.index, entrants))
            seated = [identities[entrant] for entrant in entrants]
            return tuple(map(seated.index, seated) if self.copies_apart else range(len(seated)))

        return b"".join(_deals_among(kinds(table.entrants)) for table in self.tables)

    def deals_at(self, table: int) -> bytes:
        """Returns which of the table's boards each of its seatings plays."""
        return self.deals[self.offsets[table] : self.offsets[table + 1]]

    def boards_a_round(self, table: int) -> int:
        return max(self.deals_at(table)) + 1

    @functools.cached_property
    def stages(self) -> list[Stage]:
        sizes = [(0, 0), *((size.tables, size.rounds) for size in self.additions), (len(self.tables), self.rounds)]
        stages: list[Stage] = []
        for (old_tables, old_rounds), (tables, rounds) in itertools.pairwise(sizes):
            for first, played in ((old_tables, range(old_rounds)), (0, range(old_rounds, rounds))):
                games = self.offsets[tables] - self.offsets[first]
                stages.append(Stage(stages[-1].stop if stages else 0, range(first, tables), played, games))
        return stages

    def stage(self, game: int) -> Stage:
        return next((stage for stage in self.stages if game < stage.stop), self.stages[-1])

    def place(self, game: int) -> Place:
        stage = self.stage(game)
        number, within = divmod(game - stage.start, stage.round_games)
        within += self.offsets[stage.tables.start]
        table = bisect.bisect_right(self.offsets, within) - 1
        return Place(stage.rounds.start + number, table, within - self.offsets[table])

    def game_at(self, place: Place) -> int:
        stage = next(stage for stage in self.stages if place.table in stage.tables and place.round in stage.rounds)
        within = self.offsets[place.table] - self.offsets[stage.tables.start] + place.seating
        return stage.start + (place.round - stage.rounds.start) * stage.round_games + within

    def board(self, place: Place) -> int:
        """Returns the number that decides the decks of the game at this place."""
        table = self.tables[place.table]
        board = table.first_board + place.round * table.board_step
        return board * self.deals_a_board + self.deals_at(place.table)[place.seating] * self.deal_step

    def seated_entrants(self, place: Place) -> list[int]:
        entrants = self.tables[place.table].entrants
        return [entrants[slot] for slot in seatings(len(entrants))[place.seating]]

    def entrants_in(self, start: int, stop: int) -> set[int]:
        """Returns the entrants that play in the games from `start` to `stop`, which must lie in one stage."""
        found: set[int] = set()
        stop = min(stop, start + self.stage(start).round_games)
        while start < stop:
            table = self.tables[(place := self.place(start)).table]
            found.update(table.entrants)
            start += table.games - place.seating
        return found

    def seated(self, place: Place) -> list[Entrant]:
        return [self.strategies[entrant] for entrant in self.seated_entrants(place)]

    def _is_uncut(self, stage: Stage) -> bool:
        return self.sequential or stage.round_games <= _SHORT_ROUND

    def cut_before(self, game: int) -> int:
        """Returns the last game number, at or before `game`, at which a batch may begin or end."""
        stage = self.stage(game)
        return game - ((game - stage.start) % stage.round_games if self._is_uncut(stage) else self.place(game).seating)

    def cut_after(self, game: int) -> int:
        """Returns the first game number after `game` at which a batch may begin or end."""
        stage, table = self.stage(game), self.tables[self.place(game).table]
        return self.cut_before(game) + (stage.round_games if self._is_uncut(stage) else table.games)

    def with_tables(self, entrants: Sequence[Entrant], tables: Sequence[Table]) -> "Plan":
        """Returns the plan with new entrants and tables, whose games come after the existing games."""
        additions = (*self.additions, Addition(len(self.strategies), len(self.tables), self.rounds))
        strategies = (*self.strategies, *entrants)
        return dataclasses.replace(self, strategies=strategies, tables=(*self.tables, *tables), additions=additions)

    @functools.cached_property
    def fingerprint(self) -> str:
        """Returns a digest of all that decides results. Stored batches carry it, so its recipe must not change."""
        facts: list[object] = [
            [self.seed, self.groups],
            [[strategy.label, strategy.identity] for strategy in self.strategies],
            [sorted(rules.unusual().items()) for rules in self.variants],
            [[table.entrants, table.variant, table.first_board, table.board_step] for table in self.tables],
        ]
        facts += ["independent"] * self.independent + list(map(dataclasses.astuple, self.additions))
        facts += ["copies_apart"] * self.copies_apart + ["sixtieths"] * self.sixtieths
        facts += [self.deficits] * bool(self.deficits) + ["sequential"] * self.sequential
        return digest([json.dumps(facts).encode()])

    @functools.cached_property
    def fingerprints(self) -> dict[str, set[str]]:
        """Returns the entrants' labels by fingerprint, for the plan as it is and as it was before each addition."""
        plans = [self]
        for count, size in enumerate(self.additions):
            strategies, tables = self.strategies[: size.strategies], self.tables[: size.tables]
            plans.append(
                dataclasses.replace(self, strategies=strategies, tables=tables, additions=self.additions[:count])
            )
        return {plan.fingerprint: {entrant.label for entrant in plan.strategies} for plan in plans}


@dataclass(frozen=True)
class Job:
    """A `Job` holds all that a worker needs to play any batch of a plan."""

    plan: Plan
    sources: dict[str, Source]
    on_error: OnError = "stop"
    move_timeout: float = defaults.MOVE_TIMEOUT
    interpret: frozenset[str] = frozenset()  # The labels of strategies that must not be compiled.
    uncompiled: frozenset[str] = frozenset()  # The digests of sources that cannot be compiled.
    load_timeout: float = defaults.LOAD_TIMEOUT
    restart_programs: bool = False
    log_protocol: bool = False
    rights: Rights = field(default_factory=Rights)
    sample_seconds: float = 0.0  # For an estimate: a batch is given up after this much play.
    verified_games: int = field(default_factory=lambda: defaults.VERIFIED_GAMES)
    token: str = field(default_factory=lambda: secrets.token_hex(8))

    def compiles(self, strategy: Entrant) -> bool:
        return strategy.label not in self.interpret and strategy.source not in self.uncompiled

    @functools.cached_property
    def may_be_slow(self) -> bool:
        """Returns whether all workers should start at once, without waiting for a first batch to show the speed."""
        return bool(self.sample_seconds) or any(s.command or not self.compiles(s) for s in self.plan.strategies)

    @functools.cached_property
    def needs_watching(self) -> bool:
        return self.may_be_slow or any(self.sources[s.source].needs_watching for s in self.plan.strategies)
