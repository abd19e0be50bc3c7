"""The size of shipped bots, and how long node takes to load them and to get a move, beside `serve`."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.tools import RUMMYSIM, print_table, printed_json
from rummysim.cli.options import chosen_options
from rummysim.runs.naming import name_strategy
from rummysim.tools.serve import Server

_GAMES, _PAIRS = 20, 5


def _row(bot: str, rules: str, folder: Path) -> list[object]:
    def run(*words: object) -> None:
        subprocess.run([*RUMMYSIM, *map(str, words), "--rules", rules], cwd=folder, check=True, capture_output=True)

    run("ship", bot, "--out", "bot")
    run(
        "simulate",
        "exec:node bot/bot.mjs",
        "greedy",
        "--games",
        _GAMES,
        "--workers",
        1,
        "--log-protocol",
        "--out",
        "run",
    )
    logged = (folder / "run" / "protocol.log").read_text("utf-8").splitlines()
    lines = [line[line.index("{") :] for line in logged if '{"type"' in line]
    (folder / "messages").write_text("\n".join(lines), "utf-8")
    server = Server(chosen_options(rules, None, workers=1), name_strategy(bot))
    loads, means, ratios, slow, first = [], [], [], [], []
    for _ in range(_PAIRS):
        timed = printed_json(["node", Path(__file__).with_suffix(".mjs"), folder / "bot", folder / "messages"])
        began = time.perf_counter()
        for line in lines:
            server.answer(line, 0)
        served = 1000 * (time.perf_counter() - began)
        loads.append(timed["load"])
        means.append(statistics.mean(timed["moves"]))
        slow.append(np.percentile(timed["moves"], 99))
        first.append(timed["moves"][0])
        ratios.append(sum(timed["moves"]) / served)
    size = (folder / "bot" / "bot.wasm").stat().st_size / 1000
    load, *others = map(statistics.median, (loads, first, means, slow, ratios))
    return [f"`{bot}`, {rules}", f"{size:.0f}", f"{load:.0f}", *(f"{number:.2f}" for number in others)]


def main() -> None:
    rows = []
    for bot in ("heuristic", "champion"):
        for rules in ("classic", "gin", "indian"):
            with tempfile.TemporaryDirectory() as folder:
                rows.append(_row(bot, rules, Path(folder)))
    headers = ["", "KB", "load, ms", "first move, ms", "mean move, ms", "99th percentile, ms", "time over `serve`'s"]
    print_table("Shipped bots in node", headers, rows)


if __name__ == "__main__":
    main()
