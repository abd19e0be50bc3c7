"""The results of `import` go by player. Imported games form no boards, so intervals treat games as independent."""

import dataclasses
import functools
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rummysim.common import lazy_pandas as pd
from rummysim.engine.state import MOST_SEATS
from rummysim.games.presets import rules_for
from rummysim.records.scripts import Scripts
from rummysim.runs.plans.plan import Entrant
from rummysim.runs.results.game_scripts import new_scripts, stored_games
from rummysim.runs.results.run import Run, estimate_dict, known
from rummysim.runs.store.arrow_columns import column, whole_numbers
from rummysim.runs.store.folder import Contents, RunFolder
from rummysim.runs.tallies.count import Ints, shares_of
from rummysim.runs.tallies.points import usual_spread
from rummysim.stats.intervals import BinomialRate, Estimate, Floats, Rate, average, bounds_with_unknown, ratio
from rummysim.stats.means import Mean
from rummysim.stats.player_ratings import rate_players
from rummysim.studies.imported.fairness import Fairness
from rummysim.studies.imported.stored_games import SKIPPED, imported_table


@dataclass(frozen=True)
class Variant:
    rules: dict[str, Any]  # The rules that differ from the defaults.
    players: int


@dataclass(frozen=True)
class ImportSettings:
    players: list[str]
    variants: list[Variant]
    skipped: int
    repeats: int  # Games counted more than once. Only runs of version 1.1 or earlier have any.
    repeats_left_out: int = 0
    other_names: dict[str, list[str]] = field(default_factory=dict)  # By player: the other names that its id has had.


class ImportedRun(Run):
    """An `ImportedRun` has a row for each player in `summary`, and a row for each bad record in `skipped`."""

    fixed_in_advance = False

    def __init__(self, folder: RunFolder, contents: Contents, *, temporary: bool = False) -> None:
        super().__init__(folder, contents, temporary=temporary)
        settings = folder.manifest.settings
        variants = [Variant(**variant) for variant in settings["variants"]]
        self.settings = dataclasses.replace(ImportSettings(**settings), variants=variants)
        self.labels, self.seed = self.settings.players, None
        rules = tuple(rules_for().changed(variant.rules) for variant in self.settings.variants)
        self.plan = dataclasses.replace(
            self.plan, strategies=tuple(Entrant(n, "") for n in self.labels), variants=rules
        )

    @property
    def seats(self) -> int:
        return max(variant.players for variant in self.settings.variants)

    def players_under(self, variant: int) -> int:
        return self.settings.variants[variant].players

    @functools.cached_property
    def _by_size(self) -> Floats:
        """Returns the counts of finished games, by table size and player."""
        return self.tallies.array("player_games", scope=MOST_SEATS + 1, who=len(self.labels)).astype(float)

    @functools.cached_property
    def rates(self) -> Rate:
        """Returns the win rates of all players in their finished games, as one `Rate` of arrays."""
        wins = self.tallies.array("player_wins", who=len(self.labels)) / self.plan.whole_win
        return BinomialRate.of_games(wins, self._by_size.sum(axis=0))

    @functools.cached_property
    def _seated(self) -> tuple[Ints, Floats]:
        """Returns the players by game and seat, or -1, and their shares of the win. An unfinished game has none."""
        labels, seated, winners = pa.array(self.labels), [], []
        for table in self.tables("game", self.span()):
            names = (table[f"player_{seat}"].combine_chunks().cast(pa.string()) for seat in range(self.seats))
            seated.append(np.column_stack([whole_numbers(pc.index_in(own, labels), -1) for own in names]))
            winners.append(column(table, "winning_seats"))
        return np.concatenate(seated), shares_of(60)[np.concatenate(winners), : self.seats] / 60

    @functools.cached_property
    def unfinished_by_player(self) -> Floats:
        seated, shares = self._seated
        players = seated[~shares.any(axis=1)]
        return np.bincount(players[players >= 0], minlength=len(self.labels)).astype(float)

    def _elo_columns(self) -> dict[str, Any]:
        seated, shares = self._seated
        finished = shares.any(axis=1)
        elo, *ends = rate_players(seated[finished], shares[finished], self.unfinished_by_player)
        low, high = (np.where(np.isfinite(end), end, np.nan) for end in ends)
        return {"elo": elo, "elo_low": low, "elo_high": high}

    def rating(self, entrant: int) -> Estimate:
        elo, *ends = (float(self.columns[name][entrant]) for name in ("elo", "elo_low", "elo_high"))
        return Estimate(elo, *map(known, ends))

    @functools.cached_property
    def columns(self) -> dict[str, Any]:
        return super().columns | self._elo_columns()

    @functools.cached_property
    def tested_deals(self) -> Fairness | None:
        """Returns the tests of the deals, or None for an import from before they were made."""
        return Fairness(self) if self.tallies.total("luck_events") else None

    @property
    def fairness(self) -> dict[str, Any] | None:
        return self.tested_deals.to_dict() if self.tested_deals else None

    def _win_columns(self) -> dict[str, Any]:
        rates = self.rates
        low, high = bounds_with_unknown(rates.mean * rates.units, rates.units, self.unfinished_by_player)
        return {
            "games": rates.units.astype(int),
            "unfinished": self.unfinished_by_player.astype(int),
            "wins": np.round(rates.mean * rates.units * self.plan.whole_win) / self.plan.whole_win,
            "win_rate": np.where(rates.units, rates.mean, np.nan),
            "ci_low": low,
            "ci_high": high,
            "par": average((self._by_size[2:] / np.arange(2, MOST_SEATS + 1)[:, None]).sum(axis=0), rates.units),
        }

    def win_rate(self, entrant: int) -> Estimate:
        return Estimate(*(float(self.columns[name][entrant]) for name in ("win_rate", "ci_low", "ci_high")))

    @functools.cached_property
    def _points(self) -> tuple[Mean, float]:
        """Returns the points of all players in their finished games, and the most that one game can swing."""
        games, others = self.rates.units, np.arange(1, MOST_SEATS)[:, None]
        total, squares = (
            (self.tallies.array(name, scope=MOST_SEATS + 1, who=len(self.labels))[2:] / others**power).sum(axis=0)
            for name, power in (("player_points", 1), ("player_point_squares", 2))
        )
        spreads = (usual_spread(rules, self.players_under(v)) for v, rules in enumerate(self.plan.variants))
        points, spread = average(total, games), max(self._heaviest_losses.max(initial=0), *spreads)
        errors = ratio(np.maximum(squares - points * total, 0), games**2)
        return Mean(points, errors, 0, games, ratio(spread, games)), spread

    def leads(self) -> tuple[Floats, Floats]:
        """Returns each player's lead over par if it lost all its unfinished games, and the p-value of that lead."""
        games, unknown = self.rates.units, self.unfinished_by_player
        if self.objective == "points":
            points, spread = self._points
            needed = ratio(spread * unknown, games)
            return points.value - needed, points.p_value(needed)
        least, par = BinomialRate.of_games(self.rates.mean * games, games + unknown), self.columns["par"]
        return least.mean - par, least.p_value(par)

    def _point_columns(self) -> dict[str, Any]:
        (mean, spread), games = self._points, self.rates.units
        low, high = mean.bounds()
        # As for the win rate, the bounds allow for any result of the unfinished games.
        unknown = self.unfinished_by_player
        low, high = (
            average(np.where(games > 1, end, np.nan) * games + worst * unknown, games + unknown)
            for end, worst in ((low, -spread), (high, spread))
        )
        return {"points": mean.value, "points_low": low, "points_high": high}

    def mean_points(self, entrant: int) -> Estimate:
        points, *ends = (float(self.columns[name][entrant]) for name in ("points", "points_low", "points_high"))
        return Estimate(points, *map(known, ends))

    @property
    def unfinished(self) -> int:
        return self.contents.games - self.tallies.total("games")

    def sums_of(self, measure: str, variant: int) -> tuple[Floats, Floats]:
        top, bottom = super().sums_of(measure, variant)
        if measure == "hands_per_game":
            top = self.tallies.array("whole_game_hands", scope=len(self.plan.variants), key=self.plan.groups)[variant]
        return top, bottom

    def boards_under(self, variant: int) -> int:
        return max(int(self.game_sums["games"][variant].sum()), int(np.count_nonzero(self.game_sums["hands"][variant])))

    def meetings(self, entrants: Sequence[int]) -> dict[tuple[str, str], list[int]]:
        """Returns for each pair: [finished games together, first's sole wins, second's, unfinished games]."""
        order, tables = (
            {self.labels[entrant]: place for place, entrant in enumerate(entrants)},
            Counter[tuple[Any, ...]](),
        )
        for table in self.tables("game", self.span()):
            names = ("finished", "winner", *(f"player_{seat}" for seat in range(self.seats)))
            rows = zip(*(table[name].to_pylist() for name in names), strict=True)
            tables.update(
                (row[0], row[1] if row[1] in order else None, *sorted(order.keys() & row[2:], key=order.__getitem__))
                for row in rows
            )
        pairs: dict[tuple[str, str], list[int]] = {}
        for (finished, winner, *seated), count in tables.items():
            for pair in combinations(seated, 2):
                counts = pairs.setdefault(pair, [0, 0, 0, 0])
                for place, holds in enumerate((finished, winner == pair[0], winner == pair[1], not finished)):
                    counts[place] += count * holds
        return pairs

    def _skipped(self) -> list[dict[str, Any]]:
        path = self.folder.path / SKIPPED
        return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []

    @property
    def skipped(self) -> Any:
        """Returns a DataFrame with the `file`, `line` and `error` of each bad record that was left out."""
        return pd.DataFrame(self._skipped(), columns=["file", "line", "error"])

    def _no_games(self) -> Any:
        return imported_table()

    def _described(self, table: Any) -> Any:
        empty = [f"{name}_{seat}" for name in ("player", "score") for seat in range(self.seats, MOST_SEATS)]
        left_out = "moves", "cards", "sightings", *empty
        return table.select([name for name in table.column_names if name not in left_out])

    def _scripts(self, span: range) -> Iterator[tuple[Any, Scripts]]:
        lineups = [(rules, self.players_under(variant)) for variant, rules in enumerate(self.plan.variants)]
        for _, games in stored_games(self.folder, self.contents, span):
            (scripts, moves), cards = new_scripts(games, []), games["cards"].to_pylist()
            scripts["lineup"], scripts["first_card"] = column(games, "rules"), np.cumsum([0, *map(len, cards[:-1])])
            yield games, Scripts(scripts, self.plan.game, lineups, moves, np.frombuffer(b"".join(cards), np.uint8))

    def is_compiled(self, entrant: int) -> bool | None:
        return None

    def _entrant_dict(self, entrant: int) -> dict[str, Any]:
        row = super()._entrant_dict(entrant)
        ends = [row.pop("elo_low"), row.pop("elo_high")]
        return row | {"elo_ci95": ends}

    def to_dict(self) -> dict[str, Any]:
        variants = [
            {
                "rules": rules.for_players(self.players_under(variant)),
                "players": self.players_under(variant),
                "games": round(self.game_sums["games"][variant].sum()),
                "game": {name: estimate_dict(self.measure(name, variant)) for name in self.measures},
            }
            for variant, rules in enumerate(self.plan.variants)
        ]
        usual = max(range(len(variants)), key=lambda variant: self.game_sums["hands"][variant].sum())
        result = self._match_dict(usual, range(len(self.labels)))
        result |= {name: self.tallies.total(name) for name in ("hands", "turns", "stalemates")}
        repeats = self.settings.repeats + self.settings.repeats_left_out
        extras: dict[str, Any] = {"unfinished": self.unfinished, "repeats": repeats, "skipped": self._skipped()}
        extras |= {"other_names": self.settings.other_names, "fairness": self.fairness}
        return result | {"games": self.contents.games, "deals": "imported", "variants": variants} | extras
