"""A class of 40, half of them interpreted, and none verified yet: the time, cores and memory of each command."""

import os
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.tools import RUMMYSIM, print_table

_BOTS = sorted((Path(__file__).parents[1] / "tests" / "bots" / "ordinary").glob("*.py"))
# The compiler knows no clock, so whatever calls this is interpreted.
_SLOWED = "\n\nimport time as _time\n\n\ndef game_ended(view):\n    _time.time()\n"


def _write_class(folder: Path) -> None:
    for bot in _BOTS:
        for team, ending in ((bot.stem, ""), (f"{bot.stem}_slowed", _SLOWED)):
            (folder / team).mkdir(parents=True)
            text = f"{bot.read_text(encoding='utf-8')}{ending}\n# {uuid.uuid4()}\n"  # So it is verified anew.
            (folder / team / "bot.py").write_text(text, encoding="utf-8")


def _megabytes(process: psutil.Process) -> float:
    """Pages that several processes share count once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


def _measure(folder: Path, *words: str) -> list[object]:
    began, idle, first, peak = time.monotonic(), psutil.cpu_times().idle, 0.0, 0.0
    with (folder / f"{words[0]}.txt").open("wb") as output:
        process = psutil.Popen([*RUMMYSIM, *words], cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            first = first or (time.monotonic() - began) * bool(os.fstat(output.fileno()).st_size)
            peak = max(peak, _megabytes(process))
            time.sleep(2 if first else 0.05)
    seconds = time.monotonic() - began
    cores = psutil.cpu_count() - (psutil.cpu_times().idle - idle) / seconds
    return [words[0], process.returncode, f"{first:.1f}", f"{seconds:.0f}", f"{cores:.1f}", f"{peak:,.0f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        _write_class((folder := Path(name)) / "class")
        rows = [
            _measure(folder, "check", "class", "--seed", "1"),
            _measure(folder, "tournament", "class", "--games", "2", "--rule", "max_hands=2"),
        ]
        print((folder / "tournament.txt").read_text("utf-8").count("runs interpreted"), "are interpreted.")
    print_table("A class of 40", ["command", "status", "first output, s", "seconds", "busy cores", "peak MB"], rows)


if __name__ == "__main__":
    main()
