"""Checks the intervals of ratings against known truth, in planted fields and in fields of real bots."""

import argparse
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

import rummysim
from benchmarks.calibration import GROUPS, play
from benchmarks.tools import print_table
from rummysim.engine.board_seatings import seatings
from rummysim.stats.ratings import ELO, fit, rate

PLANTED = {
    "close": [0, 10, 25, -30, 60, 100],
    "lopsided": [0, 600, 650, -500, 30, 300],
    "unbeaten and winless": [0, 1500, 100, -1500, -60],
}
_LADDER = ["greedy", "counter", "heuristic", "hoarder", "miser", "random"]
REAL: dict[str, tuple[list[str], dict[str, int]]] = {
    "heuristic, greedy, random": (["greedy", "heuristic", "random"], {}),
    "six bots": (_LADDER, {}),
    "six bots, one hand": (_LADDER, {"max_hands": 1}),
}
_ENDLESS = 10**9  # So many games leave the prior no weight.


@dataclass(frozen=True)
class Field:
    """A population of boards. A trial draws from it with replacement, so its own ratings are exactly the truth."""

    tables: Any
    wins: Any  # By table, place at it and board.

    def truth(self, anchor: int | None) -> Any:
        count = self.tables.max() + 1
        elo = ELO * fit(self.tables, self.wins.mean(axis=2) * _ENDLESS, np.zeros(count))[0]
        return elo - (np.median(elo) if anchor is None else elo[anchor])

    def sample(self, boards: int, shared: bool, chance: np.random.Generator) -> Any:
        """Wins by table, place and group. Unless boards are `shared`, each table draws its own."""
        drawn = chance.integers(self.wins.shape[2], size=(1 if shared else len(self.tables), 1, boards))
        wins = np.take_along_axis(self.wins, drawn, axis=2)
        return np.stack([wins[:, :, group::GROUPS].sum(axis=2) for group in range(min(boards, GROUPS))], axis=2)


def planted_field(elo: list[int], players: int, boards: int = 20_000) -> Field:
    tables = np.array(list(itertools.combinations(range(len(elo)), players)))
    return Field(tables, play(np.array(elo, float), tables, boards, 0.6, np.random.default_rng(0)))


def real_field(entrants: list[str], players: int, boards: int, rules: dict[str, int] | None = None) -> Field:
    orders = np.array(seatings(players))
    run = rummysim.tournament(entrants, boards * len(orders), players=players, rules=rules, seed=1)
    games, tables = run.games, np.array([table.entrants for table in run.plan.tables])
    won = games["winning_seats"].to_numpy()[:, None] >> np.arange(players) & 1
    wins, table, board = np.zeros((*tables.shape, boards)), games[["table"]].to_numpy(), games[["board"]].to_numpy()
    np.add.at(wins, (table, orders[games["seating"]], board), won / won.sum(axis=1, keepdims=True))
    return Field(tables, wins)


def coverage(field: Field, boards: int, trials: int, anchor: int | None = 0, shared: bool = True) -> tuple[Any, Any]:
    """By entrant: how often its interval holds its rating, and its range its rank. An anchor's rating is left out."""
    chance, truth = np.random.default_rng(boards), field.truth(anchor)
    ranks, rated, ranked = 1 + np.argsort(np.argsort(-truth)), [], []
    each = boards if shared else boards * field.tables.size // len(truth)
    for _ in range(trials):
        found = rate(field.tables, field.sample(boards, shared, chance), len(truth), each, anchor)
        rated.append([not estimate.differs_from(true) for estimate, true in zip(found.estimates, truth, strict=True)])
        ranked.append((found.best_rank <= ranks) & (ranks <= found.worst_rank))
    return np.delete(np.mean(rated, axis=0), [] if anchor is None else [anchor]), np.mean(ranked, axis=0)


def confirmed(field: Field, boards: int, trials: int, anchor: int | None, shared: bool) -> tuple[Any, Any]:
    """Among hundreds of shares some are low by chance, so such a cell gets ten times the trials."""
    found = coverage(field, boards, trials, anchor, shared)
    return found if found[0].min() >= 0.94 else coverage(field, boards, 10 * trials, anchor, shared)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials, sizes, rows = parser.parse_args().trials, (2, 5, 20, 100, 1000), []
    for name, players in itertools.product([*PLANTED, *REAL], (2, 4)):
        if name in PLANTED:
            field = planted_field(PLANTED[name], players)
        elif len(REAL[name][0]) >= players:
            field = real_field(REAL[name][0], players, 20_000 if players == 2 else 2000, REAL[name][1])
        else:
            continue
        designs = [(0, True), (None, True), (0, False)]
        found = [[confirmed(field, boards, trials, *design) for design in designs] for boards in sizes]
        lowest = [min(ratings.mean() for ratings, _ in cells) for cells in found]
        worst = [min(cell[part].min() for cells in found for cell in cells) for part in (0, 1)]
        rows.append([name, players, *(f"{share:.1%}" for share in (*lowest, *worst))])
    headers = ["field", "players", *(f"{boards:,} boards" for boards in sizes), "worst entrant", "ranks"]
    print_table("Coverage of ratings: the lowest over three designs", headers, rows)


if __name__ == "__main__":
    main()
