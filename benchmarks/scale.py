"""Memory, time and disk as runs grow."""

import argparse
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.tools import RUMMYSIM, print_table


def _peak_of(process: psutil.Process) -> int:
    """Linux keeps each process's high-water mark. Elsewhere, frequent samples have to do."""
    with suppress(OSError, IndexError):
        return 1024 * int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return int(process.memory_info().rss)


def measure(folder: str, *words: str) -> str:
    """The seconds, and the megabytes of the largest process."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([*RUMMYSIM, *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, *map(_peak_of, [process, *process.children(recursive=True)]))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{words} ended with status {process.returncode}")
    return f"{time.perf_counter() - began:.1f} s, {peak / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["1M", "10M"])
    rows = []
    for games in parser.parse_args().games:
        with tempfile.TemporaryDirectory() as folder:
            match = ["simulate", "heuristic", "greedy", "--rule", "target=1", "--games"]
            measure(folder, *match, "2")  # Compiles.
            row = [games, measure(folder, *match, games, "--out", "run"), measure(folder, "resume", "run")]
            row.append(measure(folder, "report", "run", "--out", "report.html", "--replays", "0"))
            for name in ("games.parquet", "games.csv"):
                row.append(measure(folder, "export", "run", "--out", name))
                Path(folder, name).unlink()
            files = [path for path in Path(folder, "run").rglob("*") if path.is_file()]
            rows.append([*row, f"{sum(path.stat().st_size for path in files) / 1e6:,.0f} MB in {len(files):,} files"])
    headers = ["games", "play", "summarise", "report", "export Parquet", "export CSV", "run folder"]
    print_table("heuristic against greedy with target=1: wall time, and the largest process", headers, rows)


if __name__ == "__main__":
    main()
