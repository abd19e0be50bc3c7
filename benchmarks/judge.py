"""Whether the champion's chances come true, whether its costs rank bots as their results do, and how quick it is."""

import argparse
import time

import numpy as np
from scipy.stats import spearmanr

import rummysim
from benchmarks.strength import SEED
from benchmarks.tools import print_table
from rummysim.engine.game_type import game_for
from rummysim.engine.moves import starts_a_choice
from rummysim.engine.scoring import leaders
from rummysim.learning.advice import Advice
from rummysim.learning.worth import Worth
from rummysim.report.costs import cost_a_game
from rummysim.report.number_format import PERCENT
from rummysim.runs.naming import bundled_names, name_strategy
from rummysim.runs.options import RulesGiven, read_options, read_rules
from rummysim.runs.replay import Replayer
from rummysim.runs.worker_pool import WorkerPool
from rummysim.stats.intervals import Rate
from rummysim.tools.advise import adviser_for
from rummysim.tools.review import Reviewer

_SAMPLED = 0.1  # Of a game's positions.


def forecasts(rules: RulesGiven, players: int, games: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By game and tenth of the chance given: the positions, their chances, and the wins that followed."""
    run = rummysim.simulate(["champion"] * players, games, rules=rules, seed=SEED, deals="independent", progress=False)
    adviser, chance = adviser_for(None, game_for(read_rules(rules))), np.random.default_rng(SEED)
    counts, given, won = np.zeros((3, run.plan.games, 10))
    with WorkerPool(read_options({"workers": 1})) as pool:
        replayer = Replayer(pool, run)
        for game in range(run.plan.games):
            moves, referee, seen = replayer.moves(game)[0], replayer.referee(game), []
            for index, _ in enumerate(referee.replay(moves)):
                if chance.random() < _SAMPLED and starts_a_choice(moves, index, referee.hand.now.move_count):
                    seen.append((referee.hand.seat, Advice(adviser, referee.hand).chances()[0]))
            winners = leaders(referee.hand, 0)
            for seat, forecast in seen:
                place = game, min(int(10 * forecast), 9)
                counts[place] += 1
                given[place] += forecast
                won[place] += (winners >> seat & 1) / winners.bit_count()
    return counts, given, won


def chances(games: int) -> None:
    for rules, players in (("classic", 2), ("gin", 2), ("classic", 4), ("block", 2), ("oklahoma", 2)):
        counts, given, won = forecasts(rules, players, games)
        rows = [
            [
                f"{given[:, n].sum() / total:.1%}",
                PERCENT.both(Rate.of_groups(won[:, n], counts[:, n]).estimate()),
                f"{total:,.0f}",
            ]
            for n in range(10)
            if (total := counts[:, n].sum())
        ]
        print_table(f"{rules}, {players} players, {games:,} games", ["chance given", "games won", "positions"], rows)


def costs(games: int) -> None:
    for game in ("basic", "gin"):
        found = []
        for name in bundled_names(game):
            count, lineup = games // 10 if name == "search" else games, [name, "opponent=champion"]
            run = rummysim.simulate(lineup, count, rules={"game": game}, seed=SEED, progress=False)
            with WorkerPool(read_options({"workers": 1})) as pool:
                reviewer = Reviewer(pool, run, name, games // 4)
                lost = reviewer.costs(name_strategy("champion"), 0).costs
            found.append((name, run.win_rate(0), cost_a_game(lost, Worth(0))))
        found.sort(key=lambda row: -row[1].value)
        agreement = spearmanr([-rate.value for _, rate, _ in found], [cost.value for *_, cost in found]).statistic
        rows = [[name, PERCENT.both(rate), PERCENT.both(cost)] for name, rate, cost in found]
        print_table(
            f"{game}: rank correlation {agreement:.3f}", ["strategy", "wins against champion", "cost a game"], rows
        )


def speed(games: int) -> None:
    rows = []
    for rules, players in (("classic", 2), ("gin", 2), ("classic", 4)):
        seconds = []
        for seed in range(games // 500):
            game = rummysim.Game(players, rules, seed)
            rummysim.advise(game.view)
            while not game.over:
                view, began = game.view, time.perf_counter()
                advice = rummysim.advise(view)
                seconds.append(time.perf_counter() - began)
                for move in advice["moves"][0]:
                    game.play(move)
        rows.append([rules, players, len(seconds), *(f"{1000 * t:.1f}" for t in np.percentile(seconds, [50, 99, 100]))])
    print_table("A warm `advise`, in ms", ["rules", "players", "calls", "median", "99th percentile", "longest"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (chances, costs, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=list(parts), help="default: all")
    parser.add_argument("--games", type=int, default=6000)
    given = parser.parse_args()
    for name in [given.part] if given.part else parts:
        parts[name](given.games)


if __name__ == "__main__":
    main()
