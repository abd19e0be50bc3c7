"""The speed of each way to write a bot: with the toolkit, in ordinary Python compiled and interpreted, as a program."""

import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.tools import RUMMYSIM, print_table, result_of

_ROOT = Path(__file__).parents[1]
_SECONDS = 1.0


def _rate(bot: object, trial_games: int, *options: str) -> float:
    """Turns a second against greedy on one worker. A short run comes first, to size the one that counts."""

    def play(games: int) -> tuple[float, float]:
        result = result_of("simulate", bot, "greedy", "--games", games, "--seed", 1, "--workers", 1, *options)
        return result["turns"], result["seconds"]

    turns, seconds = play(2 * max(1, round(trial_games / 2 * _SECONDS / play(trial_games)[1])))
    return turns / seconds


def _compiles(bot: Path) -> bool:
    command = [*RUMMYSIM, "simulate", str(bot), "greedy", "--games", "2", "--workers", "1"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return "runs interpreted" not in done.stderr


def _row(name: str, pairs: list[tuple[float, float]]) -> list[str]:
    """Each pair has a rate, and greedy's just before it."""
    ratios = [rate / greedy for rate, greedy in pairs]
    typical = statistics.median(rate for rate, _ in pairs)
    return [name, f"{typical:,.0f}", f"{statistics.median(ratios):.2g}", f"{min(ratios):.2g} to {max(ratios):.2g}"]


def measure(starter: Path) -> None:
    def greedy() -> float:
        return _rate("greedy", 10_000)

    bots = sorted((_ROOT / "tests" / "bots" / "ordinary").glob("*.py"))
    compiled, interpreted, rows = [], [], []
    for bot in filter(_compiles, bots):
        baseline = greedy()
        compiled.append((_rate(bot, 2000), baseline))
        interpreted.append((_rate(bot, 10, "--interpret"), baseline))
        fast, slow = compiled[-1][0], interpreted[-1][0]
        rows.append([bot.stem, f"{fast:,.0f}", f"{slow:,.0f}", f"{fast / slow:.0f}"])
    title = f"{len(rows)} of {len(bots)} ordinary bots compile. Their turns a second"
    print_table(title, ["bot", "compiled", "interpreted", "ratio"], rows)
    lanes = [
        _row("toolkit style: the starter", [(_rate(starter, 10_000), greedy()) for _ in range(3)]),
        _row("ordinary Python, compiled", compiled),
        _row("ordinary Python, interpreted", interpreted),
    ]
    if shutil.which("node"):
        program = f"exec:node {shlex.quote(str(_ROOT / 'examples' / 'bot.js'))}"
        lanes.append(_row("a program: examples/bot.js", [(_rate(program, 100), greedy()) for _ in range(3)]))
    print_table("Each against greedy, over greedy against itself", ["", "turns a second", "ratio", "range"], lanes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*RUMMYSIM, "new", Path(folder, "starter.py")], capture_output=True, check=True)
        measure(Path(folder, "starter.py"))
