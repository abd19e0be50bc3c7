"""This module plans `sweep`, which plays the same boards at every point of a line or a grid of settings."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack

from rummysim.common import limits
from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.values import Range, canonical, read_number, show, unique_keys
from rummysim.engine.board_seatings import seatings
from rummysim.engine.state import MOST_SEATS
from rummysim.games.presets import RULE_NAMES
from rummysim.runs import defaults
from rummysim.runs.naming import tell_apart
from rummysim.runs.options import GAME_COUNT, PLAYERS, PlayOptions, read_options
from rummysim.runs.plans.plan import Entrant, Plan, Table
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.planning import name_lineup, new_manifest, rounds_for
from rummysim.studies.study import Study
from rummysim.studies.sweep.report import SweepReport
from rummysim.studies.sweep.results import Sweep, SweepSettings
from rummysim.studies.sweep.settings import parameter_keys

_MOST_POINTS_WITH_FINE_GROUPS = 500
STUDY = Study(Sweep, SweepReport, SweepSettings)


def sweep(
    strategies: Any, vary: Mapping[str, Any], games: int | str = defaults.GAMES, **options: Unpack[PlayOptions]
) -> Sweep:
    """Plays the same boards at each value in `vary`, which names one or two house rules, parameters or `players`.

    >>> run = rummysim.sweep(["heuristic", "greedy"], {"target": [50, 200]}, games=200, seed=1)
    >>> run.points["target"].tolist()
    [50, 200]
    """
    with WorkerPool(read_options(options)) as pool:
        return STUDY.start(pool, plan_sweep(pool, strategies, vary, games))


def _too_many(count: object) -> InputError:
    return InputError(
        f"That is {count} points, and the limit for a sweep is {limits.SWEEP_POINTS:,}. Take larger steps."
    )


def _listed(key: str, given: Any) -> list[Any]:
    """Returns the values that `given` lists as `V1,V2`, as `LOW:HIGH:STEP`, or as a collection."""
    if not isinstance(given, str):
        values = list(itertools.islice(given, limits.SWEEP_POINTS + 1)) if isinstance(given, Iterable) else [given]
    elif ":" not in given:
        values = [word.strip() for word in given.split(",") if word.strip()]
    else:
        numbers = [read_number(word) for word in given.split(":")]
        low, high, step = [*numbers, read_number(1)][:3]
        if len(numbers) > 3 or low is None or high is None or not step or (high - low) / step < 0:
            raise InputError(f"Cannot read {quoted(given)} for {key}. Write LOW:HIGH:STEP, as in 50:200:25.")
        if (count := int((high - low) / step) + 1) > limits.SWEEP_POINTS:
            raise _too_many(f"{count:,}" if count < 10**15 else "too many")
        values = [format((low + step * index).normalize(), "f") for index in range(count)]
    if not values:
        raise InputError(f"There are no values for {key}. Write them like {key}=1,2,3.")
    return values


def _axis(key: str, values: list[Any], ranges: Mapping[str, Range]) -> tuple[str, list[Any]]:
    name = {canonical(name): name for name in ranges}.get(key)
    if name is None:
        hint = suggestion(key, [name for name in ranges if "." in key or "." not in name])
        raise InputError(f"{quoted(key)} is not a house rule, players, or a parameter of these strategies. {hint}")
    read = [ranges[name].read(name, value) for value in values]
    if len(set(read)) < len(read):
        raise InputError(f"A value of {name} is given twice. A comma separates values, so write 1000, not 1,000.")
    return name, read


def plan_sweep(
    pool: WorkerPool, strategies: Any, vary: Mapping[str, Any] | Sequence[tuple[str, Any]], games: int | str
) -> Manifest:
    given, count = name_lineup(strategies), GAME_COUNT.read("games", games)
    listed = {key: _listed(key, values) for key, values in unique_keys(vary).items()}
    if not 1 <= len(listed) <= 2:
        raise InputError("A sweep varies one setting or two, as in --vary target=50,100,200.")
    if (size := math.prod(map(len, listed.values()))) > limits.SWEEP_POINTS:
        raise _too_many(f"{size:,}")
    if size * count > limits.GAMES:
        raise InputError(f"That is {size * count:,} games, and the limit for a run is {limits.GAMES:,}.")
    # With more players than strategies, the last strategy takes the other seats.
    last = dataclasses.replace(given[-1], label=given[-1].label.partition("#")[0], path=None)
    seated = pool.load(tell_apart([*given, *[last] * MOST_SEATS][:MOST_SEATS] if "players" in listed else given))
    declared = [pool.declared.get(entrant.label, {}) for entrant in seated[: len(given)]]
    rules = pool.options.rules.ranges()
    keys = parameter_keys([entrant.label for entrant in seated], declared, rules)
    if "game" in listed.keys() - keys.keys():
        raise InputError("A sweep is of one game, as each has bots of its own. Make a run for each, with --rules.")
    for key in listed.keys() & RULE_NAMES - keys.keys():
        pool.options.rules.range_of(key)  # It refuses a rule of another game.
    ranges = rules | {"players": PLAYERS} | {key: declared[place][name].range for key, (place, name) in keys.items()}
    axes = dict(_axis(key, values, ranges) for key, values in listed.items())
    if len({keys.get(key, key) for key in axes}) < len(listed):
        raise InputError(f"{' and '.join(listed)} are the same setting. Keep one.")
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    games_a_round = math.lcm(*(len(seatings(players)) for players in axes.get("players", [len(given)])))

    entrants: list[Entrant] = []
    variants, tables = [], []
    for number, point in enumerate(points):
        players = point.get("players", len(given))
        lineup = tuple(range(len(entrants), len(entrants) + players))
        for seat, entrant in enumerate(seated[:players]):
            place = min(seat, len(given) - 1)
            own = {keys[key][1]: value for key, value in point.items() if key in keys and keys[key][0] == place}
            entrants.append(dataclasses.replace(entrant, parameters=entrant.parameters | own) if own else entrant)
        variants.append(pool.options.rules.changed({key: value for key, value in point.items() if key in rules}))
        variants[-1].cards_dealt(players)
        # Smaller tables play several boards a round, so that every point has the same number of games.
        lanes = games_a_round // len(seatings(players))
        tables += [Table(lineup, number, lane, lanes) for lane in range(lanes)]
    groups = 64 if size <= _MOST_POINTS_WITH_FINE_GROUPS else 16
    rounds = rounds_for(count, games_a_round)
    plan = Plan(pool.options.seed, rounds, tuple(entrants), tuple(variants), tuple(tables), groups, copies_apart=True)
    words = [spec.text for spec in given]
    for (name, values), written in zip(axes.items(), unique_keys(vary).values(), strict=True):
        words += ["--vary", f"{name}={written if isinstance(written, str) else ','.join(map(show, values))}"]
    about = {key: declared[place][name].about for key, (place, name) in keys.items() if key in axes}
    return new_manifest(pool, "sweep", plan, [*words, "--games", rounds * games_a_round], SweepSettings(points, about))
