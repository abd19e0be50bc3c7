"""What a dask cluster costs over the local pool, and how many workers one client can feed."""

import argparse
import statistics
import time

import psutil

import rummysim
from benchmarks.tools import local_cluster, print_table


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", default="3M", help="about a minute's worth")
    parser.add_argument("--repeats", type=int, default=2)
    given, rows = parser.parse_args(), []
    with local_cluster(2) as cluster:
        feeders = psutil.Process(cluster.scheduler.pid), psutil.Process()
        for _ in range(given.repeats):
            seconds = []
            for address in (None, cluster.address):
                began, before = time.perf_counter(), list(map(_cpu_seconds, feeders))
                run = rummysim.simulate(["greedy", "greedy"], given.games, workers=2, cluster=address, progress=False)
                seconds.append(time.perf_counter() - began)
            batches = len(run.contents.batches)
            costs = [(_cpu_seconds(feeder) - start) / batches for feeder, start in zip(feeders, before, strict=True)]
            length = 2 * statistics.mean(batch.seconds for batch in run.contents.batches)
            row = [
                f"{seconds[0]:.1f} s",
                f"{seconds[1]:.1f} s",
                f"{seconds[1] / seconds[0] - 1:+.1%}",
                f"{length:.2f} s",
            ]
            rows.append([*row, *(f"{1000 * cost:.0f} ms" for cost in costs), f"{length / max(costs):.0f}"])
    headers = [
        "local",
        "cluster",
        "overhead",
        "a batch lasts",
        "scheduler CPU a batch",
        "client CPU a batch",
        "workers fed",
    ]
    print_table("greedy against greedy on two workers, by wall time", headers, rows)


if __name__ == "__main__":
    main()
