"""Checks the statistics against simulated games in which the truth is known."""

import argparse
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.tools import print_table
from rummysim.engine.board_seatings import seatings
from rummysim.runs.tallies.count import span_ends
from rummysim.stats import graphs
from rummysim.stats.intervals import Rate
from rummysim.stats.pairs import compare_pairs
from rummysim.stats.ratings import ELO
from rummysim.stats.sequential import Test, elo_of, score_of

GROUPS = 64


def play(elo: Any, tables: Any, boards: int, luck: float, chance: np.random.Generator) -> Any:
    """Wins by table, place at it and board. Each game follows Luce's model exactly.

    In a share `luck` of the games the seats get the board's own cards, which all seatings and tables share.
    """
    players = tables.shape[1]
    wins, cards = np.zeros((len(tables), players, boards)), chance.gumbel(size=(players, boards))
    for slots in seatings(players):
        dealt = np.where(chance.random((len(tables), 1, boards)) < luck, cards, chance.gumbel(size=wins.shape))
        winner = np.array(slots)[(elo[tables[:, slots]][:, :, None] / ELO + dealt).argmax(axis=1)]
        wins += winner[:, None] == np.arange(players)[:, None]
    return wins


def _grouped(wins: Any) -> Any:
    return np.stack([wins[:, :, group::GROUPS].sum(axis=2) for group in range(GROUPS)], axis=2)


def rate_coverage(truth: float, boards: int, players: int, luck: float, trials: int, seed: int = 0) -> float:
    elo, games = np.zeros(players), len(seatings(players))
    elo[0] = ELO * np.log(truth * (players - 1) / (1 - truth))
    wins = play(elo, np.arange(players)[None], boards * trials, luck, np.random.default_rng(seed))
    shares = wins[0, 0].reshape(trials, boards) / games
    low, high = Rate.of_boards(np.full(trials, boards), games, shares.sum(axis=1), (shares**2).sum(axis=1)).bounds()
    return float(np.mean((low <= truth) & (truth <= high)))


def sequential_verdicts(elo: float, test: Test, split: float, trials: int, seed: int = 0) -> tuple[Counter[str], float]:
    """The verdicts and the mean number of games, where a share `split` of boards is split."""
    chance, verdicts, games = np.random.default_rng(seed), Counter[str](), 0
    won = score_of(elo) - split / 2
    for _ in range(trials):
        cells = np.zeros(5, np.int64)
        for boards in span_ends():
            cells += chance.multinomial(boards - cells.sum(), [1 - split - won, 0, split, 0, won])
            if (verdict := test.look(cells)[1]) != "undecided":
                break
        verdicts[verdict] += 1
        games += 2 * int(boards)
    return verdicts, games / trials


def table_verdicts(elo: float, test: Test, players: int, rates: Sequence[float], trials: int) -> dict[str, float]:
    """The share of each verdict at a larger table. B wins `rates` against the opponents, or else it sits with A.

    On half of the boards the cards decide, so that A and B come out level.
    """
    chance, verdicts, parts = np.random.default_rng(0), Counter[str](), math.lcm(*range(1, players + 1))
    before = np.array(rates or [1 / players])
    gains = score_of((elo_of(before.mean()) or 0) + elo) - before.mean()
    for _ in range(trials):
        cells, wins, played = np.zeros((1 + bool(rates)) * players * parts + 1, np.int64), 0, 0
        for boards in span_ends():
            shape = (int(boards) - played, len(before))
            b = chance.binomial(players, before, shape) if rates else np.ones(shape, np.int64)
            a = np.where(chance.random(shape) < 0.5, b, chance.binomial(players, before + 2 * gains, shape))
            cells += np.bincount((parts * (players + a - b if rates else a)).ravel(), minlength=len(cells))
            wins, played = wins + (a + b).sum(), int(boards)
            common = wins / (2 * players * cells.sum()) if rates else None
            if (verdict := test.look(cells, common, players)[1]) != "undecided":
                break
        verdicts[verdict] += 1
    return {name: verdicts[name] / trials for name in ("H1", "H0")}


def cycle_rate(edge: float, entrants: int, boards: int, trials: int, seed: int = 0) -> float:
    """How often a cycle is reported among equals, of whom the first three beat each other in a ring by `edge`."""
    chance, found = np.random.default_rng(seed), 0
    pairs = list(itertools.combinations(range(entrants), 2))
    truth = np.array([0.5 + {(0, 1): edge, (1, 2): edge, (0, 2): -edge}.get(pair, 0) for pair in pairs])
    for _ in range(trials):
        first = chance.binomial(2, truth[:, None], (len(pairs), boards))
        wins = _grouped(np.stack([first, 2 - first], axis=1).astype(float))
        known = compare_pairs(np.array(pairs), wins, np.full((entrants, entrants), boards), np.zeros(entrants))
        found += bool(graphs.cycles(known.beats))
    return found / trials


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows = []
    for boards in (2, 5, 20, 100, 500):
        settings = itertools.product((0.03, 0.25, 0.5, 0.75, 0.97), (2, 3, 4), (0.0, 0.8))
        covered = [
            rate_coverage(truth, boards, players, luck, 20_000 if boards * players <= 400 else 8000)
            for truth, players, luck in settings
        ]
        rows.append([boards, f"{min(covered):.1%}", f"{np.mean(covered):.1%}", f"{max(covered):.1%}"])
    print_table("Coverage of win-rate intervals over 30 settings", ["boards", "lowest", "mean", "highest"], rows)

    rows = []
    for truth, split in ((0, 0.6), (5, 0.6), (0, 0.95), (5, 0.95), (-400, 0.15), (400, 0.15)):
        verdicts, games = sequential_verdicts(truth, Test(0, 5), split, 2000)
        rows.append([truth, f"{split:.0%}", *(f"{verdicts[v] / 2000:.1%}" for v in ("H1", "H0")), f"{games:,.0f}"])
    print_table("The sequential test of 0 against 5 Elo", ["true Elo", "boards split", "H1", "H0", "mean games"], rows)

    rows = []
    for players, rates in ((4, ()), (6, ()), (2, (0.2, 0.5, 0.9)), (4, (0.1, 0.5)), (6, (0.05, 0.2, 0.4))):
        null, other = (table_verdicts(elo, Test(0, 20), players, rates, 1000) for elo in (0, 20))
        rows.append([players, len(rates), f"{null['H1']:.1%}", f"{other['H0']:.1%}"])
    print_table("The test of 0 against 20 Elo", ["players", "opponents", "false H1", "missed H1"], rows)

    rows = [[f"{0.5 + edge:.0%}", f"{cycle_rate(edge, 8, 2000, 1000):.1%}"] for edge in (0, 0.05)]
    print_table("Cycles among 8 entrants on 2,000 boards", ["planted win rate", "cycle reported"], rows)


if __name__ == "__main__":
    main()
