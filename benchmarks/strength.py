"""How strong the bundled bots are, what tuning achieves, and what boards save."""

import argparse
from typing import Any

import rummysim
from benchmarks.tools import print_table
from rummysim.bots.naming import bundled_names
from rummysim.report.number_format import PERCENT, POINTS

SEED = 2027  # No bundled bot was tuned or trained on its boards.
POOR = "heuristic:speculation=9,alarm=8,patience=2,risk=10,endgame=8,outs=0,points=-1,urgency=0"


def _match(lineup: list[Any], games: int) -> rummysim.Run:
    return rummysim.simulate(lineup, games, seed=SEED, progress=False)


def ladder() -> None:
    rungs = [("heuristic", "greedy"), ("counter", "heuristic"), ("search", "heuristic")]
    rungs += [("champion", other) for other in ("greedy", "heuristic", "counter", "search")]
    rungs += [(level, "greedy") for level in ("easy", "medium", "hard")]
    runs = [_match(list(pair), 4000 if "search" in pair else 100_000) for pair in rungs]
    rows = [[*run.labels, PERCENT.both(run.win_rate(0)), f"{run.contents.games:,}"] for run in runs]
    print_table("Two players", ["strategy", "against", "win rate", "games"], rows)


def champion() -> None:
    rows = []
    for other in [name for name in bundled_names("basic") if name != "champion"]:
        games = 1200 if other == "search" else 24_000
        rows.append([other, *(PERCENT.both(_match(["champion", *[other] * n], games).win_rate(0)) for n in (2, 3))])
    print_table("champion against copies of one bot", ["against", "3 players (par 33.3%)", "4 players (par 25%)"], rows)
    rows = []
    for lineup in (["greedy"], ["heuristic"], ["champion"], ["champion"] * 2, ["champion"] * 3):
        run = rummysim.simulate(["champion", *lineup], 4800, seed=SEED, workers=1, progress=False)
        rows.append([", ".join(lineup), f"{run.contents.games / run.seconds:,.0f}"])
    print_table("champion on one core", ["against", "games a second"], rows)


def gin() -> None:
    waiting, hasty = "heuristic:limit=0,closing=0", "heuristic:limit=30,patience=0,hope=0"
    pairs = [("greedy", "random"), *(("heuristic", other) for other in ("greedy", waiting, hasty)), (waiting, "greedy")]
    runs = [rummysim.simulate(pair, 40_000, rules="gin", seed=SEED, progress=False) for pair in pairs]
    rows = [[*run.labels, PERCENT.both(run.win_rate(0))] for run in runs]
    print_table("Gin rummy, 40,000 games each", ["strategy", "against", "win rate"], rows)


def tuning() -> None:
    tasks: dict[str, dict[str, Any]] = {
        "poor weights, against greedy": {"strategy": POOR, "against": "greedy"},
        "the defaults, against greedy": {"strategy": "heuristic", "against": "greedy"},
        "poor weights, against heuristic": {"strategy": POOR, "against": "heuristic"},
        "Block Rummy, against heuristic": {"strategy": "heuristic", "against": "heuristic", "rules": "block"},
        "no rummy bonus, against heuristic": {
            "strategy": "heuristic",
            "against": "heuristic",
            "rules": {"rummy_multiplier": 1},
        },
        "a parameter that does nothing": {"strategy": "heuristic:alarm=10", "against": "greedy", "params": ["risk"]},
        "against champion, 5M games": {"strategy": "heuristic", "against": "champion", "games": "5M"},
    }
    rows = []
    for name, task in tasks.items():
        run = rummysim.tune(**task, seed=SEED, progress=False)
        rows.append([name, PERCENT.value(run.before), PERCENT.both(run.after), POINTS.both(run.gain)])
    print_table("Tuning heuristic, in 1M games unless stated", ["task", "before", "after", "gain in points"], rows)


def boards() -> None:
    """Independent deals would give each game the variance p(1 - p)."""
    rows = []
    for pair in (["heuristic:outs=2.5", "heuristic"], ["counter", "heuristic"], ["heuristic", "greedy"]):
        games = _match(list(pair), 400_000).games
        won = (games["winner"] == pair[0]) + games["winner"].isna() / 2
        needed = 2 * won.groupby(games["board"]).mean().var() / won.var()
        rows.append([*pair, f"{won.mean():.1%}", f"{1 - needed:.0%}"])
    print_table("Games that boards save over independent deals", ["strategy", "against", "win rate", "saved"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (ladder, champion, gin, tuning, boards)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=list(parts), help="default: all")
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        parts[name]()


if __name__ == "__main__":
    main()
