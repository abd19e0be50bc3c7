"""How near `--dry-run` comes to the time of play that a command then reports."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.tools import print_table

_SLOW_BOT = "import time\ndef discard(view):\n    return time.time() and view.allowed.highest\n"
COMMANDS = [
    "simulate heuristic greedy --games 600k",
    "simulate champion greedy --games 12k",
    "simulate search heuristic --games 200",
    "simulate slow.py greedy --games 1k",
    "simulate greedy random --games 3M --rule max_hands=1",
    "tournament greedy heuristic counter random champion --games 3k",
    "sweep heuristic greedy --vary target=10,500 --games 80k",
    "compare heuristic:outs=2.1 heuristic --elo1 0.01 --max-games 2M",
    "tune heuristic --against counter --games 200k",
    "tune heuristic --games 1M",
    "tune medium --target-rate 0.3 --games 100k",
    "train --from champion --all-rules --players 2,3 --games 12k",
    "train --rules gin --against greedy --games 15k",
]


def _seconds(command: str, folder: str) -> float:
    words = [sys.executable, "-m", "rummysim", *command.split(), "--seed", "1", "--json"]
    return float(json.loads(subprocess.run(words, cwd=folder, capture_output=True, check=True).stdout)["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=COMMANDS)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "slow.py").write_text(_SLOW_BOT)
        for command in parser.parse_args().commands:
            said, taken = _seconds(f"{command} --dry-run", folder), _seconds(command, folder)
            rows.append([command, f"{said:.1f}", f"{taken:.1f}", f"{said / taken:.2f}"])
    print_table("Seconds of play", ["command", "said", "taken", "said / taken"], rows)


if __name__ == "__main__":
    main()
