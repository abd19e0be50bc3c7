"""How strong the bundled bots are, what tuning achieves, and what boards save."""

import argparse
import io
import subprocess
import tempfile
import zipfile
from typing import Any

import rummysim
from benchmarks.tools import print_table
from rummysim.report.number_format import PERCENT, POINTS
from rummysim.runs.options import RulesGiven

SEED = 2027  # No bundled bot was tuned or trained on its boards.
FIRST_RELEASE = "5cedbcb"
LEVELS = ("easy", "medium", "hard")
POOR = "heuristic:speculation=9,alarm=8,patience=2,risk=10,endgame=8,outs=0,points=-1,urgency=0"


def _match(lineup: list[Any], games: int, rules: RulesGiven = None) -> rummysim.Run:
    return rummysim.simulate(lineup, games, rules=rules, seed=SEED, progress=False)


def _against_copies(other: str, copies: int, games: int) -> rummysim.Run:
    """On boards, most seatings of such a table would be the same game again."""
    deals = "boards" if copies == 1 else "independent"
    return rummysim.simulate(["champion", *[other] * copies], games, seed=SEED, deals=deals, progress=False)


def _table(title: str, pairs: list[tuple[str, str]], games: int, rules: RulesGiven = None) -> None:
    runs = [_match(list(pair), games // 25 if "search" in pair else games, rules) for pair in pairs]
    rows = [[*run.labels, PERCENT.both(run.win_rate(0)), f"{run.contents.games:,}"] for run in runs]
    print_table(title, ["strategy", "against", "win rate", "games"], rows)


def ladder() -> None:
    rungs = [("heuristic", "greedy"), ("counter", "heuristic"), ("search", "heuristic")]
    rungs += [("champion", other) for other in ("greedy", "heuristic", "counter", "search")]
    _table("Two players", rungs, 20_000)


def champion() -> None:
    rows = []
    for other in ("greedy", "heuristic", "counter", "hoarder"):
        rows.append([other, *(PERCENT.both(_against_copies(other, n, 6000).win_rate(0)) for n in (2, 3))])
    print_table("champion against copies of one bot", ["against", "3 players (par 33.3%)", "4 players (par 25%)"], rows)


def first_champion() -> None:
    """It is taken from the repository's history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", "--format=zip", f"{FIRST_RELEASE}:strategies"])
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        runs = [_against_copies(f"first={folder}/champion.py", copies, 24_000) for copies in (1, 2, 3)]
        rows = [[run.plan.seats, PERCENT.both(run.win_rate(0))] for run in runs]
    print_table("champion against that of version 1.0.0, 24,000 games each", ["players", "win rate"], rows)


def speed() -> None:
    lineups = [("basic", [other]) for other in ("greedy", "heuristic", "champion")]
    lineups += [("basic", ["champion"] * 3), ("gin", ["heuristic"]), ("gin", ["champion"])]
    rows = []
    for game, others in lineups:
        run = rummysim.simulate(["champion", *others], 1200, rules={"game": game}, seed=SEED, workers=1, progress=False)
        rows.append([game, ", ".join(others), f"{run.contents.games / run.seconds:,.0f}"])
    print_table("champion on one core", ["game", "against", "games a second"], rows)


def levels() -> None:
    rows = []
    for game, players in [("basic", 2), ("basic", 3), ("basic", 4), ("gin", 2)]:
        runs = [_match([level, *["greedy"] * (players - 1)], 24_000, {"game": game}) for level in LEVELS]
        rows.append([game, players, *(PERCENT.both(run.win_rate(0)) for run in runs)])
    print_table("Against greedy in the other seats, 24,000 games each", ["game", "players", *LEVELS], rows)


def gin() -> None:
    waiting, hasty = "heuristic:limit=0,closing=0", "heuristic:limit=30,patience=0,hope=0"
    pairs = [("greedy", "random"), *(("heuristic", other) for other in ("greedy", waiting, hasty))]
    _table("Gin rummy", pairs + [("champion", other) for other in ("greedy", "heuristic")], 10_000, "gin")


def _one_against(strategy: str, other: str, players: int, games: int, rules: RulesGiven) -> rummysim.Run:
    deals = "boards" if players == 2 else "independent"
    lineup = [strategy, *[other] * (players - 1)]
    return rummysim.simulate(lineup, games, rules=rules, seed=SEED, deals=deals, progress=False)


def indian() -> None:
    pairs = [("champion", other) for other in ("mindist", "heuristic", "greedy")]
    pairs += [("heuristic", "mindist"), *((one, "greedy") for one in ("heuristic", "mindist", *reversed(LEVELS)))]
    _table("Indian rummy, pools of two", pairs, 4000, "indian")
    rows = []
    for players in (2, 4, 6):
        pool = _one_against("champion", "heuristic", players, 4800 if players == 2 else 1800, "indian")
        first = _one_against("champion", "heuristic", players, 14_400, "points").to_dict()["strategies"][0]
        points = "{:+.1f} ({:+.1f} to {:+.1f})".format(first["points"], *first["points_ci95"])
        rows.append([players, f"{1 / players:.1%}", PERCENT.both(pool.win_rate(0)), points])
    print_table("champion against copies of heuristic", ["players", "par", "pools won", "points a deal"], rows)


def wide() -> None:
    app = {"decks": 2, "jokers": 4, "scoring": "penalty"}
    tables: list[tuple[int, dict[str, Any]]] = [(2, {"jokers": 2}), (6, {}), (6, app)]
    rows = [
        [name, *(PERCENT.both(_one_against(name, "greedy", n, 1200, rules).win_rate(0)) for n, rules in tables)]
        for name in ("champion", "counter", "heuristic", *reversed(LEVELS))
    ]
    headers = ["strategy", "2 players, 2 jokers", "6 players", "6 players, 2 decks, 4 jokers, penalties"]
    print_table("Against greedy in the other seats, 1,200 games each", headers, rows)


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
    }
    rows = []
    for name, task in tasks.items():
        run = rummysim.tune(**task, seed=SEED, progress=False)
        rows.append([name, PERCENT.value(run.before), PERCENT.both(run.after), POINTS.both(run.gain)])
    print_table("Tuning heuristic, in 1M games", ["task", "before", "after", "gain in points"], rows)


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
    listed = ladder, champion, first_champion, speed, levels, gin, indian, wide, tuning, boards
    parts = {part.__name__: part for part in listed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=list(parts), help="default: all")
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        parts[name]()


if __name__ == "__main__":
    main()
