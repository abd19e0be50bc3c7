"""The environments, `Game` and exports, each side by side with what it is measured against, on one core."""

import argparse
import functools
import importlib.util
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import rummysim
from benchmarks.speed import Measure, baseline_rate, side_by_side, turns_a_second
from benchmarks.tools import RUMMYSIM, print_table, rate_of, wall_seconds
from rummysim.env import aec_env, vector_env

_STEPS = 400


def vector_steps(count: int, opponents: list[str]) -> Measure:
    """A learner lays what it can and throws high cards. Its actions are chosen beforehand, so only `step` is timed."""
    envs, liking = vector_env(count, opponents), np.concatenate([np.arange(52) % 13, np.full(260, 20), [2, 1]]) + 1
    observations, actions = envs.reset(seed=1)[0], []
    for _ in range(_STEPS):
        actions.append(np.argmax(observations["action_mask"] * liking.astype(np.int8), axis=1))
        observations = envs.step(actions[-1])[0]

    def measure() -> float:
        envs.reset(seed=1)
        began = time.perf_counter()
        for chosen in actions:
            envs.step(chosen)
        return count * _STEPS / (time.perf_counter() - began)

    return measure


def _game() -> int:
    game, steps = rummysim.Game(rules={"max_hands": 1}), 0
    while not game.over:
        game.play(random.choice(game.legal_moves))
        steps += 1
    return steps


def _aec() -> Callable[[], int]:
    env = aec_env(rules={"max_hands": 1})

    def play() -> int:
        env.reset()
        steps = 0
        while not (seen := env.last())[2]:
            env.step(random.choice(seen[0]["action_mask"].nonzero()[0]))
            steps += 1
        return steps

    return play


def _open_spiel() -> Callable[[], int]:
    import pyspiel

    game = pyspiel.load_game("gin_rummy")

    def play() -> int:
        """Its dealing is stepped too, and counts."""
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
            steps += 1
        return steps

    return play


def _rlcard() -> Callable[[], int]:
    import rlcard

    env = rlcard.make("gin-rummy")

    def play() -> int:
        state, steps = env.reset()[0], 0
        while not env.is_over():
            state, steps = env.step(random.choice(list(state["legal_actions"])))[0], steps + 1
        return steps

    return play


def _exports(folder: Path, repeats: int) -> None:
    rows = []
    for rules, games in (({}, 4000), ({"max_hands": 1}, 22_500)):
        path, out = folder / f"run{games}", folder / "moves.parquet"
        run = rummysim.simulate(["greedy", "hoarder"], games, rules=rules, seed=1, out=path)
        table = pq.read_table(rummysim.export(run, out, per="move"))

        def timed(function: Callable[..., object], *arguments: object, **options: object) -> float:
            began = time.perf_counter()
            function(*arguments, **options)
            return time.perf_counter() - began

        plain = functools.partial(timed, pq.write_table, table, folder / "plain.parquet")
        ways = {
            "`export` in Python": functools.partial(timed, rummysim.export, path, out, per="move"),
            "the command, with its start": functools.partial(
                wall_seconds, [*RUMMYSIM, "export", path, "--per", "move", "--out", out]
            ),
        }
        size = f"{len(table) / 1e6:.2f}M moves of {games:,} games"
        rows += [side_by_side(f"{size}: {name}", way, plain, repeats) for name, way in ways.items()]
    print_table("To Parquet, over `pyarrow.parquet.write_table` of that table", ["", "seconds", "ratio", "range"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", nargs="?", type=lambda text: Path(text).absolute(), help="as for benchmarks.speed")
    parser.add_argument("--repeats", type=int, default=5)
    given, headers = parser.parse_args(), ["", "steps a second", "ratio", "range"]
    pa.set_cpu_count(1)
    turns: Measure = functools.partial(turns_a_second, "greedy greedy", "30k")
    turns = functools.partial(baseline_rate, given.baseline, 2) if given.baseline else turns
    tables = [(4096, ["greedy"]), (256, ["greedy"]), (4096, ["heuristic"]), (4096, ["greedy"] * 3)]
    rows = [
        side_by_side(f"{count:,} games against {', '.join(names)}", vector_steps(count, names), turns, given.repeats)
        for count, names in tables
    ]
    print_table(
        f"The vector environment, over the turns of {'the baseline' if given.baseline else 'simulate'}", headers, rows
    )
    rivals = {"pyspiel": ("OpenSpiel's gin rummy", _open_spiel), "rlcard": ("RLCard's gin rummy", _rlcard)}
    others = {"`aec_env`": _aec()} | {
        name: make() for lib, (name, make) in rivals.items() if importlib.util.find_spec(lib)
    }
    for play in (_game, *others.values()):  # The first call may compile.
        play()
    game = functools.partial(rate_of, _game)
    rows = [
        side_by_side(name, functools.partial(rate_of, play), game, given.repeats)
        for name, play in ({"`Game`": _game} | others).items()
    ]
    print_table("Random legal moves from Python, over `Game`", headers, rows)
    with tempfile.TemporaryDirectory() as folder:
        _exports(Path(folder), given.repeats)


if __name__ == "__main__":
    main()
