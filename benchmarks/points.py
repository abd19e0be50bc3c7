"""Checks the intervals, ratings and sequential test of points against games in which the truth is known.

A trial draws with replacement from a large set of boards, whose own mean is the truth.
"""

import argparse
import itertools
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import rummysim
from benchmarks.tools import print_table
from rummysim.engine.board_seatings import seatings
from rummysim.runs.tallies.count import span_ends
from rummysim.runs.tallies.points import board_swing, usual_spread
from rummysim.stats.margin_ratings import rate_margins
from rummysim.stats.means import Sample
from rummysim.stats.sequential import NORMALISED_ELO, Test

GROUPS, POOL, STAKE = 64, 100_000, 80
BOARDS = (2, 5, 20, 100, 500, 2000)


@dataclass(frozen=True)
class Boards:
    points: Any  # One entrant's mean on each board.
    swings: Any  # The swing that a run would take, had it seen only that board.


def _of_games(margins: Any, players: int, independent: bool = False) -> Boards:
    """Takes margins by board and game. The winner is paid by all, so the rules' spread is a stake for each seat."""
    spreads = np.maximum(STAKE * players, np.abs(margins).max(axis=1))
    return Boards(margins.mean(axis=1), board_swing(spreads, players, independent))


def even(chance: np.random.Generator) -> Boards:
    return _of_games(2 * chance.integers(2, 81, (POOL, 2)) * chance.choice([-1, 1], (POOL, 2)), 2)


def rare_wins(chance: np.random.Generator, rate: float, players: int, clumped: bool, independent: bool) -> Boards:
    """It drops for 20, or rarely wins 80 from everyone. If `clumped`, the cards decide, in two seats of the board."""
    games = 1 if independent else len(seatings(players))
    won = chance.random((POOL, games)) < rate
    if clumped:
        won = won[:, :1] & (np.arange(games) % players < 2)
    return _of_games(np.where(won, STAKE * (players - 1), -20) * players / (players - 1), players, independent)


def rare_differences(chance: np.random.Generator, rate: float) -> Boards:
    """The two games of a board cancel, except that rarely the entrant wins both."""
    first = 2 * chance.integers(2, 81, POOL)
    return _of_games(np.column_stack([first, np.where(chance.random(POOL) < rate, first, -first)]), 2)


def heavy_tail(chance: np.random.Generator) -> Boards:
    """Its wins follow Pareto's law with a power of 2.2, whatever the stake."""
    return _of_games(np.where(chance.random((POOL, 2)) < 0.2, 80 * (1 + chance.pareto(2.2, (POOL, 2))), -40), 2)


def real(strategies: list[str], **rules: Any) -> Boards:
    players, size = len(strategies), len(seatings(len(strategies)))
    run = rummysim.simulate(strategies, 60_000, rules=rules, seed=1, workers=1)
    scores = np.column_stack([run.games[f"score_{seat}"] for seat in range(players)])
    own = np.column_stack([run.games[f"player_{seat}"] == run.labels[0] for seat in range(players)])
    margins = (players * scores[own] - scores.sum(axis=1)) / (players - 1)
    spreads = np.maximum(np.ptp(scores, axis=1), usual_spread(run.plan.variants[0], players)).reshape(-1, size)
    return Boards(margins.reshape(-1, size).mean(axis=1), board_swing(spreads.max(axis=1), players, False))


Maker = Callable[[np.random.Generator], list[Boards]]
RATES = (0.002, 0.01, 0.05)
MADE_UP: dict[str, Maker] = {
    "even, 2 seats": lambda chance: [even(chance)],
    "rare wins, 2 seats": lambda chance: [rare_wins(chance, r, 2, c, False) for r in RATES for c in (False, True)],
    "rare wins, 6 seats": lambda chance: [rare_wins(chance, r, 6, c, False) for r in RATES for c in (False, True)],
    "rare wins, independent deals": lambda chance: [
        rare_wins(chance, r, n, False, True) for r in RATES for n in (2, 6)
    ],
    "nearly always level": lambda chance: [rare_differences(chance, rate) for rate in RATES],
    "heavy tail": lambda chance: [heavy_tail(chance)],
}
REAL: dict[str, Maker] = {
    "real bots": lambda _: [
        real(["heuristic", "greedy"]),
        real(["heuristic:outs=2.5", "heuristic"], target=1),
        real(["hoarder", "greedy", "miser", "heuristic"], max_hands=1),
    ]
}


def _grouped(values: Any) -> Any:
    """Sums the last axis, which is by board, into groups."""
    return np.stack([values[..., group::GROUPS].sum(axis=-1) for group in range(min(GROUPS, values.shape[-1]))], -1)


def coverage(pool: Boards, boards: int, trials: int, seed: int = 0) -> tuple[float, float]:
    """How often the intervals of a mean, and of its difference from another on other boards, hold the truth."""
    drawn = np.random.default_rng(seed).integers(len(pool.points), size=(trials, boards))
    totals, games, swings = _grouped(pool.points[drawn]), _grouped(np.ones(drawn.shape)), pool.swings[drawn].max(axis=1)
    sample, other = Sample(totals, games, boards, swings), Sample(totals[::-1], games, boards, swings[::-1])
    (low, high), (least, most), truth = sample.mean().bounds(), sample.less(other).bounds(), pool.points.mean()
    return float(np.mean((low <= truth) & (truth <= high))), float(np.mean((least <= 0) & (most >= 0)))


def field(seats: int, strengths: Any, boards: int, chance: np.random.Generator) -> tuple[Any, Any]:
    """Every table, and the mean margins by table, place and board. Entrant 1 loses little but takes much."""
    tables = np.array(list(itertools.combinations(range(len(strengths)), seats)))
    cards, scores = chance.gumbel(size=(seats, boards)), np.zeros((len(tables), seats, boards))
    for shift in range(seats):
        luck = np.roll(cards, shift, axis=0) + chance.gumbel(size=scores.shape) / 2
        won = (strengths[tables][:, :, None] + luck).argmax(axis=1)[:, None] == np.arange(seats)[:, None]
        bold = (tables == 1)[:, :, None]
        paid = np.where((won & bold).any(axis=1, keepdims=True), STAKE, chance.integers(2, 81, scores.shape))
        paid = np.where(bold, 20, paid) * ~won
        scores += won * paid.sum(axis=1, keepdims=True) - paid
    return tables, scores / (seats - 1)


def rating_coverage(seats: int, spread: float, boards: int, trials: int, seed: int = 0) -> tuple[float, float]:
    """The coverage of the worst entrant's rating, against an anchor or the median, and of the ranges of ranks."""
    chance, count, pool = np.random.default_rng(seed), max(5, seats + 1), 20_000
    tables, margins = field(seats, spread * np.array([0, -3, *np.linspace(-1, 1, count - 2)]), pool, chance)
    swing = board_swing(STAKE * seats, seats, False)

    def rated(drawn: Any, anchor: int | None) -> Any:
        games = _grouped(np.ones((len(tables), drawn.shape[2])))
        return rate_margins(tables, _grouped(drawn), games, np.full(count, drawn.shape[2]), swing, anchor)

    truths = {anchor: rated(margins, anchor).values for anchor in (0, None)}
    ranks, held, ranked = 1 + np.argsort(np.argsort(-truths[0])), np.zeros((2, count)), 0.0
    for _ in range(trials):
        drawn = margins[:, :, chance.integers(pool, size=boards)]
        for row, (anchor, truth) in enumerate(truths.items()):
            found = rated(drawn, anchor)
            held[row] += [not one.differs_from(true) for one, true in zip(found.estimates, truth, strict=True)]
        ranked += np.mean((found.best_rank <= ranks) & (ranks <= found.worst_rank))
    return float(held.min() / trials), ranked / trials


def _with_effect(leads: Any, elo: float) -> Any:
    """The leads, with as many of the gains or the losses made level as gives them this normalised Elo."""

    def thinned(count: int) -> Any:
        fewer = leads.copy()
        fewer[np.flatnonzero(leads * np.sign(count) > 0)[: abs(count)]] = 0
        return fewer

    low, high = -int(np.sum(leads < 0)), int(np.sum(leads > 0))
    while high - low > 1:
        found = thinned(middle := (low + high) // 2)
        low, high = (middle, high) if found.mean() > elo * NORMALISED_ELO * found.std() else (low, middle)
    return thinned(high)


LEADS: dict[str, Callable[[np.random.Generator], Any]] = {
    "even": lambda chance: 2 * even(chance).points,
    "rare large gains": lambda chance: np.where(chance.random(POOL) < 0.01, 320.0, -3.2),
    "rare large losses": lambda chance: np.where(chance.random(POOL) < 0.01, -320.0, 3.2),
    "rarer large losses": lambda chance: np.where(chance.random(POOL) < 0.002, -320.0, 0.64),
    "98% level": lambda chance: 2 * even(chance).points * (chance.random(POOL) < 0.02),
}


def verdicts(kind: str, elo: float, test: Test, trials: int, seed: int = 0) -> tuple[Counter[str], float, float]:
    """The verdicts, the mean number of games, and the coverage of the gain's interval once the test has stopped."""
    chance, found, games, held = np.random.default_rng(seed), Counter[str](), 0, 0
    pool, swing = _with_effect(LEADS[kind](chance), elo), 2 * STAKE
    for _ in range(trials):
        parts, total, squares = [], 0.0, 0.0
        for before, boards in itertools.pairwise([0, *span_ends().tolist()]):
            parts.append(more := pool[chance.integers(POOL, size=boards - before)])
            total, squares = total + more.sum(), squares + more @ more
            if (verdict := test.look_at_amounts(boards, total, squares, 2 * swing)[1]) != "undecided":
                break
        found[verdict] += 1
        games += 2 * boards
        leads = np.concatenate(parts)
        sample = Sample(_grouped(leads), _grouped(np.full(boards, 2.0)), boards, swing)
        held += not sample.mean().estimate().widened(4).differs_from(pool.mean() / 2)
    return found, games / trials, held / trials


def _intervals() -> None:
    rows, lowest = [], math.inf
    for name, make in (MADE_UP | REAL).items():
        pools = make(np.random.default_rng(0))
        found = np.array([[coverage(pool, boards, 4000) for pool in pools] for boards in BOARDS]).min(axis=1)
        rows.append([name, *(f"{share:.1%}" for share in found[:, 0])])
        lowest = min(lowest, found[:, 1].min())
    print_table(f"Coverage of points. A difference's lowest is {lowest:.1%}", ["case", *map(str, BOARDS)], rows)


def _ratings() -> None:
    rows, sizes = [], (2, 5, 20, 100, 1000)
    for (name, spread), seats in itertools.product((("close", 0.1), ("lopsided", 1.5)), (2, 6)):
        found = [rating_coverage(seats, spread, boards, 1000) for boards in sizes]
        rows.append([name, seats, *(f"{worst:.1%}" for worst, _ in found), f"{min(ranks for _, ranks in found):.1%}"])
    print_table("Coverage of the worst entrant's rating", ["field", "seats", *map(str, sizes), "ranks"], rows)


def _test() -> None:
    rows = []
    for kind, elo1 in itertools.product(LEADS, (5, 20)):
        (null, games, held), (other, more, also) = (verdicts(kind, elo, Test(0, elo1), 1000) for elo in (0, elo1))
        errors = null["H1"] / 1000, 1 - other["H1"] / 1000, min(held, also)
        rows.append([kind, elo1, *(f"{share:.1%}" for share in errors), f"{(games + more) / 2:,.0f}"])
    print_table("The sequential test", ["leads", "elo1", "false H1", "missed H1", "gain covered", "mean games"], rows)


def main() -> None:
    parts = {"intervals": _intervals, "ratings": _ratings, "test": _test}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(parts))
    only = parser.parse_args().only
    for name in [only] if only else parts:
        parts[name]()


if __name__ == "__main__":
    main()
