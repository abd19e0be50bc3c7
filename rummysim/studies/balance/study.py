"""This module plans `balance`. Each bot has a table among copies of another, and two also play themselves."""

import dataclasses
import math
from typing import Unpack

from rummysim.bots.definition import Description
from rummysim.bots.sources.source import BUNDLED
from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.values import Range
from rummysim.engine.game_type import game_for
from rummysim.engine.rules import Rules
from rummysim.runs.naming import name_strategy
from rummysim.runs.options import PLAYERS, PlayOptions, read_options
from rummysim.runs.plans.batch import Batch
from rummysim.runs.plans.plan import Plan, Table
from rummysim.runs.store.manifest import Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.balance.report import BalanceReport
from rummysim.studies.balance.results import GOOD, LADDER, MIDDLING, Balance, BalanceSettings
from rummysim.studies.planning import new_manifest, rounds_for
from rummysim.studies.study import Study

_GAMES = Range(int, 1, limits.BALANCE_GAMES)
_TRIAL_GAMES, _FEWEST_GAMES, _MOST_GAMES = 20, 60, 100_000


def balance(games: int | str | None = None, *, players: int = 2, **options: Unpack[PlayOptions]) -> Balance:
    """Says what the `rules` are like as a game. `games` is for each table, and by default takes about a minute.

    >>> run = rummysim.balance(200, rules={"target": 50}, seed=1)
    >>> run.restricted.loc["no_holding", "finding"]
    'essential'
    """
    with WorkerPool(read_options(options)) as pool:
        return STUDY.start(pool, plan_balance(pool, players, games))


def _deficits(rules: Rules) -> tuple[int, ...]:
    scale = rules.stake if rules.zero_sum else rules.target
    return tuple(sorted({math.ceil(scale * tenth / 10) for tenth in range(1, 10)})) if rules.most_hands > 1 else ()


def _usual_rounds(pool: WorkerPool, plan: Plan) -> int:
    """Returns the rounds for about a minute. That goes by turns and not by the clock, so that a seed repeats a run."""
    trial = dataclasses.replace(plan, seed=0, rounds=_TRIAL_GAMES, tables=plan.tables[-1:])
    rows = pool.local.submit(pool.job(trial), Batch(0, _TRIAL_GAMES, replaying=True)).result().rows
    games = plan.game.balance_turns / max(rows["turns"].mean(), 1) / len(plan.tables)
    return math.ceil(min(max(float(f"{games:.2g}"), _FEWEST_GAMES), _MOST_GAMES) / plan.tables[0].games)


def plan_balance(pool: WorkerPool, players: int | str, games: int | str | None) -> Manifest:
    seats, options, rules = PLAYERS.read("players", players), pool.options, pool.options.rules
    count = None if games is None else _GAMES.read("games", games)
    if options.tallies_only or options.deals == "independent":
        raise InputError("balance compares games on the same cards. Leave out tallies_only and deals.")
    rules.cards_dealt(seats)
    restricted = name_strategy(BUNDLED / f"_{game_for(rules).bundled_prefix}restricted.py")
    (described,) = pool.inspect([restricted], compile=False)
    assert isinstance(described, Description)
    moves = {name: one.about for name, one in described.parameters.items() if name.startswith("no_")}
    specs = [dataclasses.replace(restricted, label=name, parameters={name: True}) for name in moves]
    entrants = tuple(pool.load([*map(name_strategy, LADDER), *specs]))
    pool.about |= {name: f"It plays as {GOOD}, but may never {move}." for name, move in moves.items()}
    place = {entrant.label: number for number, entrant in enumerate(entrants)}
    tables = [Table((place[label], *[place[LADDER.get(label, GOOD)]] * (seats - 1)), 1) for label in place]
    # Figures about the game go by variant, so the good players' table has a variant to itself.
    tables += [Table((place[MIDDLING],) * seats, 1), Table((place[GOOD],) * seats, 0)]
    plan = Plan(options.seed, 0, entrants, (rules, rules), tuple(tables), copies_apart=True, deficits=_deficits(rules))
    rounds = rounds_for(count, tables[0].games) if count else _usual_rounds(pool, plan)
    words = ["--players", seats, "--games", rounds * tables[0].games]
    return new_manifest(pool, "balance", dataclasses.replace(plan, rounds=rounds), words, BalanceSettings(moves))


class _Balance(Study[Balance]):
    def size_step(self, manifest: Manifest) -> int:
        return manifest.plan.tables[0].games

    def extended(self, manifest: Manifest, games: int) -> Manifest:
        return super().extended(manifest, _GAMES.read("games", games))


STUDY = _Balance(Balance, BalanceReport, BalanceSettings)
