"""What the benchmarks share: running the command line, a cluster on loopback, and printing tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUMMYSIM = [sys.executable, "-m", "rummysim"]


def print_table(title: str, headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for cells in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def rate_of(play_a_hand: Callable[[], int]) -> float:
    """Plays hands for a second. Each returns its turns or steps, and this gives how many there were a second."""
    began, count = time.perf_counter(), 0
    while time.perf_counter() - began < 1:
        count += play_a_hand()
    return count / (time.perf_counter() - began)


def wall_seconds(command: Sequence[object], folder: str | None = None, **environment: str) -> float:
    began = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=folder, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - began


def printed_json(command: Sequence[object], folder: str | Path | None = None) -> Any:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} ended with status {done.returncode}:\n{done.stderr}")
    return json.loads(done.stdout)


def result_of(*words: object) -> Any:
    """The JSON of a command that stores its run as usual, in a folder that is then removed."""
    with tempfile.TemporaryDirectory() as folder:
        return printed_json([*RUMMYSIM, *words, "--json"], folder)


@dataclass(frozen=True)
class Cluster:
    address: str
    scheduler: subprocess.Popen[bytes]
    workers: list[subprocess.Popen[bytes]]


@contextmanager
def local_cluster(workers: int) -> Iterator[Cluster]:
    """A scheduler and workers as users start them, but on loopback and in a folder of their own."""
    import distributed

    started: list[subprocess.Popen[bytes]] = []
    with tempfile.TemporaryDirectory() as folder:

        def start(*words: str) -> None:
            loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *words, *loopback]
            started.append(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

        try:
            contact = Path(folder, "scheduler.json")
            start("scheduler", "--port", "0", "--scheduler-file", str(contact))
            while not (contact.exists() and contact.read_text().endswith("}")):
                if started[0].poll() is not None:
                    raise RuntimeError("the scheduler did not start")
                time.sleep(0.1)
            address = json.loads(contact.read_text())["address"]
            for _ in range(workers):
                start("worker", address, "--nthreads", "1", "--no-nanny")
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=60)
            yield Cluster(address, started[0], started[1:])
        finally:
            for process in started:
                process.kill()
                process.wait()
