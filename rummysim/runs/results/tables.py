"""`Tables` gives a run's rows: one for each game, hand or move."""

import functools
from collections.abc import Generator, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.values import Range
from rummysim.runs.plans.batch import Batch, Outcome
from rummysim.runs.results.totals import Totals
from rummysim.runs.store.batch_files import games_table
from rummysim.runs.store.folder import Contents, RunFolder

if TYPE_CHECKING:
    from rummysim.records.scripts import Scripts

PER = Range(str, choices=("game", "hand", "move"))
_FRAME_BYTES = {"game": 60, "hand": 200, "move": 150}
_LAYS_A_HAND = 6


class Tables(Totals):
    def __init__(self, folder: RunFolder, contents: Contents) -> None:
        super().__init__(folder.manifest.plan, contents.tallies)
        self.folder, self.contents = folder, contents

    @property
    def complete(self) -> bool:
        return self.contents.games == self.plan.games

    def span(self, given: object = None) -> range:
        """Returns the game numbers that `N`, `"A:B"` or a range selects, or all game numbers for None."""
        games = self.contents.games if self.complete else self.plan.games
        if given is None:
            return range(games)
        if not games:
            raise InputError("This run has no games yet. `rummysim resume` plays them.")
        if isinstance(given, range | slice) and given.step in (None, 1):
            given = f"{given.start or 0}:{'' if given.stop is None else given.stop}"
        first, colon, last = str(given).partition(":")
        start = Range(int, 0, games - 1).read("game", first or (0 if colon else given))
        stop = Range(int, start + 1, games).read("the end of the games", last or games) if colon else start + 1
        return range(start, stop)

    def _no_games(self) -> Any:
        return games_table(self.plan, Outcome(Batch(0, 0)))

    def _scripts(self, span: range) -> Iterator[tuple[Any, "Scripts"]]:
        from rummysim.runs.results.game_scripts import played_scripts

        return played_scripts(self.folder, self.contents, span)

    def _described(self, table: Any) -> Any:
        """Returns the games' rows with the columns that users get."""
        return table.drop_columns("moves")

    def _game_tables(self, span: range) -> Iterator[Any]:
        for batch in self.contents.batches:
            if (first := max(batch.start, span.start)) < (stop := min(batch.stop, span.stop)):
                yield self._described(self.folder.games(batch).slice(first - batch.start, stop - first))

    def _finer_tables(self, per: str, parts: Iterable[tuple[Any, "Scripts"]]) -> Iterator[Any]:
        from rummysim.runs.results.row_tables import row_tables

        for stored, scripts in parts:
            games = self._described(stored)
            yield from row_tables(
                games, games.select(games.column_names[games.column_names.index("failure") + 1 :]), scripts, per
            )

    def tables(self, per: str, span: range) -> Generator[Any, None, None]:
        """Yields Arrow tables with a row for each game, hand or move, or one empty table if there are no rows."""
        found = False
        for table in self._game_tables(span) if per == "game" else self._finer_tables(per, self._scripts(span)):
            found = True
            yield table
        if not found and per == "game":
            yield self._described(self._no_games())
        elif not found:
            from rummysim.records.scripts import SCRIPT, Scripts

            yield from self._finer_tables(
                per, [(self._no_games(), Scripts(np.zeros(0, SCRIPT), self.plan.game, [], np.zeros(0, np.int64)))]
            )

    def rows_in(self, per: str, span: range) -> float:
        """Estimates how many rows the games in `span` have, with one for each game, hand or move."""
        games = sum(max(0, min(b.stop, span.stop) - max(b.start, span.start)) for b in self.contents.batches)
        hands, turns = (self.tallies.total(name) / max(self.contents.games, 1) for name in ("hands", "turns"))
        return games * {"game": 1, "hand": hands, "move": 2 * turns + _LAYS_A_HAND * hands}[per]

    def rows(self, per: str = "game", game: object = None) -> Any:
        """Returns a DataFrame with a row for each game, hand or move. `game` selects games, as `N` or `"A:B"`."""
        per, span = PER.read("per", per), self.span(game)
        if (size := self.rows_in(per, span) * _FRAME_BYTES[per]) > limits.FRAME_GB * 1e9 and per != "game":
            raise InputError(
                f"These rows would take about {size / 1e9:,.0f} GB of memory, and the limit is {limits.FRAME_GB} GB. "
                f'Take some games with rows("{per}", "0:1000"), or stream all to a file with `export`.'
            )
        return pa.concat_tables(self.tables(per, span)).to_pandas()

    @functools.cached_property
    def games(self) -> Any:
        """Returns a DataFrame with a row for each game. All rows are read into memory, whereas `export` streams."""
        return self.rows("game")

    @functools.cached_property
    def hands(self) -> Any:
        """Returns a DataFrame with a row for each hand. `rows` reads only some games, and `export` streams."""
        return self.rows("hand")

    @functools.cached_property
    def moves(self) -> Any:
        """Returns a DataFrame with a row for each move. `rows` reads only some games, and `export` streams."""
        return self.rows("move")
