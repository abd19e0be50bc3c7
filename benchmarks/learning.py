"""This checks that training from nothing, and the example of reinforcement learning, each learn to beat greedy."""

import itertools
import runpy
from pathlib import Path
from types import SimpleNamespace

import rummysim
from benchmarks.tools import print_table
from rummysim.stats.intervals import Estimate


def _example() -> Estimate:
    """Runs examples/learn.py for 100 updates, by a clock that counts them."""
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "learn.py"))
    example["train"].__globals__["time"] = SimpleNamespace(monotonic=itertools.count().__next__)
    return rummysim.simulate([example["Learned"](*example["train"](100)), "greedy"], 600, seed=1).win_rate(0)


if __name__ == "__main__":
    rates = {
        "`train` for 20,000 games of gin rummy": rummysim.train("greedy", 20_000, rules="gin", seed=1).after,
        "examples/learn.py": _example(),
    }
    rows = [[name, f"{rate.value:.1%}", "yes" if rate.above(0.5) else "NO"] for name, rate in rates.items()]
    print_table("Against greedy", ["", "win rate", "shown to be above par"], rows)
    raise SystemExit(not all(rate.above(0.5) for rate in rates.values()))
