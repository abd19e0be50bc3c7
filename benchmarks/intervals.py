"""How often the intervals of lengths, shares, differences and costs hold the truth, in games of real bots.

Each trial draws boards with replacement from a large run, so that run's own figures are exactly the truth.
"""

import argparse
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

import rummysim
from benchmarks.calibration import GROUPS
from benchmarks.tools import print_table
from rummysim.learning.move_costs import Costs
from rummysim.learning.worth import Worth
from rummysim.report.costs import cost_a_game
from rummysim.runs.naming import name_strategy
from rummysim.runs.options import RulesGiven, read_options
from rummysim.runs.tallies.count import span_ends
from rummysim.runs.worker_pool import WorkerPool
from rummysim.stats.intervals import Estimate, Rate, bounds_with_unknown, mean_of, paired_difference
from rummysim.stats.sequential import Test, elo_of, score_of
from rummysim.studies.compare.results import gain_of
from rummysim.tools.review import Reviewer

Sums = tuple[Any, Any]  # By board, or by group of boards: a total, and the count that it is divided by.
BOARDS = (2, 5, 20, 100, 1000)
FIELDS: dict[str, tuple[list[str], RulesGiven]] = {
    "heuristic, greedy": (["heuristic", "greedy"], {}),
    "heuristic, counter": (["heuristic", "counter"], {}),
    "hoarder, miser": (["hoarder", "miser"], {}),
    "random, greedy": (["random", "greedy"], {}),
    "three bots": (["heuristic", "greedy", "miser"], {}),
    "Block Rummy": (["heuristic", "greedy"], {"max_restocks": 0}),
    "gin": (["heuristic", "greedy"], {"game": "gin"}),
}
REVIEWED: list[tuple[list[str], RulesGiven]] = [
    (["heuristic", "champion"], {}),
    (["greedy", "heuristic"], {"max_hands": 1}),
    (["easy", "hard"], "gin"),
]


def figures_by_board(lineup: list[str], rules: RulesGiven, boards: int) -> dict[str, Sums]:
    run = rummysim.simulate(lineup, boards * (2, 6)[len(lineup) - 2], rules=rules, seed=1, progress=False)
    rows = run.games.assign(games=1, won=lambda games: games["winner"] == run.labels[0])
    sums = rows.groupby("board")[["games", "hands", "turns", "stalemates", "won"]].sum().astype(float)
    pairs = {"hands a game": ("hands", "games"), "turns a hand": ("turns", "hands")}
    pairs |= {"stalemates": ("stalemates", "hands"), "win rate": ("won", "games")}
    return {name: (sums[top].to_numpy(), sums[bottom].to_numpy()) for name, (top, bottom) in pairs.items()}


def _estimate(name: str, sums: Sums, boards: int) -> Estimate:
    return mean_of(*sums, boards).within(1, None) if " a " in name else Rate.of_groups(*sums).estimate(boards)


def _grouped(sums: Sums, drawn: Any) -> Sums:
    top, bottom = (np.bincount(np.arange(len(drawn)) % GROUPS, part[drawn]) for part in sums)
    return top, bottom


def _coverage(truth: float, size: int, boards: int, trials: int, estimate: Callable[[Any], Estimate]) -> float:
    chance = np.random.default_rng(boards)
    return 1 - float(np.mean([estimate(chance.integers(size, size=boards)).differs_from(truth) for _ in range(trials)]))


def _truth(sums: Sums) -> float:
    return float(sums[0].sum() / sums[1].sum())


def figure_coverage(name: str, sums: Sums, boards: int, trials: int) -> float:
    return _coverage(_truth(sums), len(sums[0]), boards, trials, lambda d: _estimate(name, _grouped(sums, d), boards))


def change_coverage(name: str, after: Sums, before: Sums, boards: int, trials: int) -> float:
    """As between the points of a sweep, and before and after tuning or training."""

    def change(drawn: Any) -> Estimate:
        both = _grouped(after, drawn), _grouped(before, drawn)
        return paired_difference(*both, boards * (" a " in name)).between(
            *(_estimate(name, sums, boards) for sums in both)
        )

    return _coverage(_truth(after) - _truth(before), len(after[0]), boards, trials, change)


def costs_by_board(lineup: list[str], rules: RulesGiven, boards: int) -> Any:
    """What the first one's decisions cost, by board and game."""
    run = rummysim.simulate(lineup, 2 * boards, rules=rules, seed=1, progress=False)
    with WorkerPool(read_options({"workers": 1})) as pool:
        reviewer = Reviewer(pool, run, lineup[0], 2 * boards)
        costs = reviewer.costs(name_strategy("champion"), 0).costs
    return np.reshape([sum(game.values()) for game in costs.by_game], (-1, 2))


def cost_coverage(costs: Any, boards: int, each: int, trials: int) -> float:
    """With so many games of each board."""

    def cost(drawn: Any) -> Estimate:
        games = [{"draw": cost} for cost in costs[drawn, :each].ravel()]
        return cost_a_game(Costs(games, np.repeat(np.arange(boards), each).tolist()), Worth(0))

    return _coverage(costs[:, :each].mean(), len(costs), boards, trials, cost)


def stopped_coverage(elo: float, test: Test, split: float, trials: int) -> float:
    """Of the gain that `compare` gives when its test has stopped, where a share `split` of boards is split."""
    chance, won, covered = np.random.default_rng(1), score_of(elo) - split / 2, 0
    for _ in range(trials):
        cells = np.zeros(5, np.int64)
        for boards in span_ends():
            cells += chance.multinomial(boards - cells.sum(), [1 - split - won, 0, split, 0, won])
            if test.look(cells)[1] != "undecided":
                break
        shares = np.linspace(0, 1, 5)
        rate = Rate.of_boards(cells.sum(), 2, cells @ shares, cells @ shares**2).estimate()
        gain = gain_of(cells, rate, None)
        covered += not (gain or Estimate(0, elo_of(rate.low), elo_of(rate.high))).differs_from(elo)
    return covered / trials


def quitter_coverage(truth: float, quits: float, games: int, trials: int) -> float:
    """Of an imported player who leaves this share of the games that it would lose unfinished."""
    wins, _, unknown = np.random.default_rng(1).multinomial(games, [truth, (1 - truth) * (1 - quits), 0], trials).T
    low, high = bounds_with_unknown(wins, games - unknown, unknown)
    return float(np.mean((low <= truth) & (truth <= high)))


def _print(title: str, columns: Any, rows: dict[str, list[float]]) -> None:
    print_table(title, ["", *map(str, columns)], [[name, *(f"{c:.1%}" for c in row)] for name, row in rows.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000)
    trials = parser.parse_args().trials
    fields = [figures_by_board(*field, 20_000) for field in FIELDS.values()]
    others = [figures_by_board(["heuristic:outs=2.5", "greedy"], {}, 20_000), *fields[1:3], fields[5]]
    rows = {}
    for name in fields[0]:
        rows[name] = [min(figure_coverage(name, f[name], b, trials) for f in fields) for b in BOARDS]
        changes = [(other[name], fields[0][name]) for other in others]
        rows[f"change in {name}"] = [min(change_coverage(name, *c, b, trials) for c in changes) for b in BOARDS]
    costs = [costs_by_board(*field, 150) for field in REVIEWED]
    settings = list(itertools.product(costs, (1, 2)))
    rows["cost a game"] = [min(cost_coverage(c, b, each, trials) for c, each in settings) for b in BOARDS]
    rows["win rate of a quitter"] = [
        min(quitter_coverage(truth, quits, b, trials) for truth in (0.1, 0.5, 0.9) for quits in (0, 0.3, 1))
        for b in BOARDS
    ]
    _print("The lowest coverage, by boards", BOARDS, rows)
    truths = (-100, -20, 0, 5, 10, 15, 20, 30, 100)
    rows = {
        f"{split:.0%} of boards split, errors of {errors:.0%}": [
            stopped_coverage(elo, Test(0, 20, errors, errors), split, trials // 2) for elo in truths
        ]
        for split, errors in ((0.5, 0.05), (0.7, 0.05), (0.6, 0.2))
    }
    _print("The gain once a test of 0 against 20 Elo has stopped, by true Elo", truths, rows)


if __name__ == "__main__":
    main()
