"""Compiles random bots, and compares all that they compute with Python."""

import argparse
import os
import tempfile
from collections import Counter

from benchmarks.compiler.both_modes import compare_random_bot
from benchmarks.compiler.generator import random_bot
from benchmarks.tools import print_table
from rummysim.jit.compiler.errors import NotCompilableError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first bot")
    given = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("RUMMYSIM_CACHE", cache)
        for seed in range(given.first, given.first + given.bots):
            try:
                found = compare_random_bot(seed)
            except NotCompilableError as refusal:
                print(f"Bot {seed} does not compile: {refusal}", flush=True)
                counts["bots that do not compile"] += 1
                continue
            counts["bots that compile"] += 1
            counts["calls with the same result"] += found.agreed
            counts["calls in which Python raises"] += found.raised
            counts["calls that only Python can make"] += found.given_back.total()
            counts["calls that differ"] += len(found.differences)
            if found.differences:
                print(f"Bot {seed} differs at {found.differences[0]}\n{random_bot(seed)}", flush=True)
    print_table("Random bots", ["", "count"], [[name, f"{count:,}"] for name, count in counts.items()])
    raise SystemExit(bool(counts["calls that differ"]))


if __name__ == "__main__":
    main()
