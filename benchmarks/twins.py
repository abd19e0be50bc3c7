"""A class of 40 different bots, some of them all but equal, with a disguised copy and a starter: who is named?"""

import argparse
import ast
import tempfile
import time
from pathlib import Path

import rummysim
from benchmarks.tools import print_table
from rummysim.bots.sources.source import starter_source
from rummysim.runs.options import read_options
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.tournament.twins import find_twins

_BOTS = Path(__file__).parents[1] / "tests" / "bots"
_API = ("draw", "lay", "discard", "hand_ended", "game_ended")
# These lay at other times only now and then, or weigh cards a little differently.
_NEAR = ["heuristic:alarm=2", "heuristic:patience=19", "heuristic:outs=2.9", "heuristic:risk=80", "heuristic:endgame=1"]


def disguised(text: str) -> str:
    """Returns a bot with its own functions renamed, and without its comments and layout."""
    tree = ast.parse(text)
    names = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}.difference(_API)
    for node in ast.walk(tree):
        for field in ("id", "name"):
            if isinstance(node, ast.Name | ast.FunctionDef) and getattr(node, field, None) in names:
                setattr(node, field, f"step_{sorted(names).index(getattr(node, field))}")
    return ast.unparse(tree)


def write_class(folder: Path) -> None:
    bots = [*sorted((_BOTS / "ordinary").glob("*.py")), *sorted((_BOTS / "unseen").glob("*.py"))][: 38 - len(_NEAR)]
    files = {bot.name: bot.read_text("utf-8") for bot in bots}
    files |= {f"near_{number}.toml": f'strategy = "{name}"' for number, name in enumerate(_NEAR)}
    files |= {"copied.py": disguised(files["softmax_features.py"])}
    files |= {"idle.py": starter_source("basic").files["starter.py"].decode() + "\n# To do.\n"}
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        write_class(folder := Path(name, "class"))
        for seed in range(parser.parse_args().seeds):
            for players, size in ((2, 3120), (4, 2400)):
                run = rummysim.tournament(folder, players=players, total_games=size, seed=seed, progress=False)
                with WorkerPool(read_options({})) as pool:
                    pool.adopt(run.folder)
                    pool.learn_modes(run.plan.strategies)
                    began, found = time.monotonic(), find_twins(pool, run)
                named = "; ".join(" = ".join([*one.labels, *filter(None, [one.plays_as])]) for one in found)
                rows.append(
                    [seed, players, len(run.labels), named, f"{run.seconds:.0f}", f"{time.monotonic() - began:.0f}"]
                )
    print_table("Twins", ["seed", "players", "entrants", "named", "tournament, s", "search, s"], rows)


if __name__ == "__main__":
    main()
