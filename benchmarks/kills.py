"""Kills runs of five kinds at random moments, resumes them, and holds the results against undisturbed runs."""

import argparse
import os
import random
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

import rummysim
from benchmarks.tools import RUMMYSIM, print_table, printed_json

STUDIES = {
    "simulate": "simulate heuristic greedy --games 240k --out",
    "tournament": "tournament heuristic greedy hoarder miser --players 3 --games 24k --out",
    "compare": "compare heuristic:outs=2.8 heuristic --against greedy --elo1 0.3 --max-games 240k --out",
    "sweep": "sweep heuristic greedy --vary alarm=2,3 --vary players=2,3 --games 48k --out",
    "tune": "tune heuristic --against greedy --games 240k --folder",
}
WAYS = ("kill the parent", "kill a worker", "Ctrl-C")


def _timeless(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _timeless(part) for key, part in value.items() if key not in ("seconds", "run")}
    return [_timeless(part) for part in value] if isinstance(value, list) else value


def _command(kind: str, folder: Path, options: Sequence[str]) -> list[str]:
    return [*RUMMYSIM, *STUDIES[kind].split(), str(folder), *options, "--seed", "5", "--workers", "2", "--json"]


def _disturb(command: list[str], folder: Path, delay: float, way: str) -> bool:
    """Returns whether the run was still going when it was hit."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None and not (folder / "manifest.json").exists():
        time.sleep(0.01)
    time.sleep(delay)
    while way == "kill a worker" and process.poll() is None and not process.children():
        time.sleep(0.01)
    hit, family = process.poll() is None, []
    with suppress(psutil.NoSuchProcess, ProcessLookupError):
        family = process.children(recursive=True)
        victim = family[0] if way == "kill a worker" and family else process
        os.kill(victim.pid, signal.SIGINT if way == "Ctrl-C" else signal.SIGKILL)
    status = process.wait()
    if way == "kill a worker" and family and status:
        raise AssertionError(f"the run did not survive its worker: status {status}")
    _, alive = psutil.wait_procs(family, timeout=3)
    if any(worker.status() != psutil.STATUS_ZOMBIE for worker in alive):
        raise AssertionError("a worker outlived its parent")
    return bool(hit and (status or way == "kill a worker"))


def trial(kind: str, kills: int, root: Path, chance: random.Random, *options: str) -> Counter[str]:
    """Raises AssertionError at the first result that differs. Returns the kills made, by way."""
    calm = root / f"{kind}-calm"
    expected, made = printed_json(_command(kind, calm, options)), Counter[str]()
    for attempt in range(8 * kills):
        folder, way = root / f"{kind}-{attempt}", chance.choice(WAYS)
        made[way] += _disturb(_command(kind, folder, options), folder, chance.uniform(0, expected["seconds"]), way)
        resumed = printed_json([*RUMMYSIM, "resume", folder, "--json"])
        if _timeless(resumed) != _timeless(expected) or not rummysim.load(folder).games.equals(
            rummysim.load(calm).games
        ):
            raise AssertionError(f"{kind} differs after: {way}")
        if made.total() == kills:
            break
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=10, help="for each kind of run")
    kills, chance = parser.parse_args().kills, random.Random(1)
    with tempfile.TemporaryDirectory() as root:
        made = {kind: trial(kind, kills, Path(root), chance) for kind in STUDIES}
    rows = [[kind, *(count[way] for way in WAYS)] for kind, count in made.items()]
    print_table("Kills after which every row and figure was as undisturbed", ["run", *WAYS], rows)


if __name__ == "__main__":
    main()
