"""`check` tests that a strategy is legal under all rules, repeatable and the same when interpreted, and times it."""

import dataclasses
import math
import queue
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

import loky

from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.definition import Description
from rummysim.common.shell import command_line
from rummysim.common.text import counted
from rummysim.engine.rules import Rules
from rummysim.games import game_type
from rummysim.games.presets import PRESETS
from rummysim.runs.deals import with_deals
from rummysim.runs.naming import Field, StrategySpec, name_strategy, tell_apart
from rummysim.runs.options import Options
from rummysim.runs.plans.batch import Batch, Failure, Outcome
from rummysim.runs.plans.plan import Job, Plan, Table
from rummysim.runs.worker_pool import WorkerPool
from rummysim.runs.workers.worker import SLOWDOWN
from rummysim.runs.wrong_game import WrongGameError, check_game

_OPPONENTS = ["greedy", "random"]
_SECONDS = 1.5  # The time for each test, unless its minimum of games takes longer.
_MOST_BOARDS = 20
_PROGRAMS_CURE = "Seed it from the game message, and keep nothing from one game to the next."
_PYTHONS_CURE = "Do not go by the clock, or by the system's random numbers."


@dataclass(frozen=True)
class Finding:
    topic: str
    status: Literal["ok", "note", "FAILED"]
    summary: str
    details: str = ""


@dataclass(frozen=True)
class CheckResult:
    name: str
    findings: list[Finding]
    turns_per_second: float | None = None

    @property
    def passed(self) -> bool:
        return all(finding.status != "FAILED" for finding in self.findings)


class _FailedError(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def _house_rules(base: Rules) -> list[Mapping[str, object]]:
    """Returns the rules to test: the defaults, each single change, each preset, and the hardest combination.

    A bot for one plain deck need not know of jokers or a second deck.
    """
    game = base.game
    changes = [one for one in base.single_changes() if base.is_wide or one.keys().isdisjoint(base.for_wide_cards)]
    presets = [
        rules.unusual()
        for rules in PRESETS.values()
        if rules.game == game and len(rules.unusual().keys() - {"game"}) > 1
    ]
    return [{}, *changes, *presets, game_type(game).awkward_rules]


class _Checker:
    def __init__(self, pool: WorkerPool, spec: StrategySpec, info: Description) -> None:
        self._pool, self._info = pool, info
        self._specs = tell_apart([spec, *map(name_strategy, _OPPONENTS), spec, *map(name_strategy, _OPPONENTS)])
        self._strategies = tuple(pool.load(self._specs, notices=False))
        self._played: list[tuple[Job, int, bytes]] = []  # Each game's job, number and moves.

    def _job(self, rules: Rules, entrants: tuple[int, ...]) -> Job:
        """Returns a job with the same games as `simulate` plays, so that a failure can be reproduced there."""
        seed, tables = self._pool.options.seed, (Table(entrants),)
        return self._pool.job(
            with_deals(self._pool, Plan(seed, 10**8, self._strategies, (rules,), tables, copies_apart=True))[0]
        )

    def _play(self, topic: str, job: Job, batch: Batch) -> Outcome:
        outcome = self._pool.local.submit(job, batch).result()
        if failure := outcome.fatal:
            names = [self._specs[entrant].text for entrant in job.plan.tables[0].entrants]
            options = dataclasses.replace(self._pool.options, rules=job.plan.variants[0], on_error=None)
            games = job.plan.cut_after(failure.game or 0)
            flags = [*options.flags(), *["--interpret"] * bool(job.interpret)]
            again = command_line("simulate", *names, "--games", games, *flags)
            details = f"{failure.in_full()}\n\nTo see it again: {again}"
            raise _FailedError(Finding(topic, "FAILED", f"it {failure.reason}", details))
        return outcome

    def _moves(self, topic: str, job: Job, game: int) -> bytes:
        return self._play(topic, job, Batch(game, game + 1, replaying=True)).moves[game]

    def legality(self) -> Finding:
        base, deadline = self._pool.options.rules, math.inf
        sizes = base.players if base.is_wide or base.penalty_scoring else base.players[:3]
        # The first game under each set of rules has one hand, so that a slow bot finishes soon.
        for board in range(_MOST_BOARDS):
            for changes in _house_rules(base):
                for players in sizes:
                    if time.monotonic() > deadline:
                        break
                    rules = base.changed({**changes, "max_hands": 1 + 2 * bool(board)})
                    if rules.suits(players):
                        job = self._job(rules, (0, 1 + board % 2, 3, 2 - board % 2, 4, 5)[:players])
                        game = board * job.plan.round_games + board % job.plan.round_games
                        self._played.append((job, game, self._moves("legal", job, game)))
            deadline = min(deadline, time.monotonic() + _SECONDS)
        tables = f"with {sizes[0]} to {sizes[-1]} players and " * (len(sizes) > 1)
        covered = "every house rule" + " for one plain deck" * (bool(base.for_wide_cards) and not base.is_wide)
        return Finding("legal", "ok", f"{counted(len(self._played), 'short game')}, {tables}under {covered}")

    def repeatability(self) -> Finding:
        deadline, count = time.monotonic() + _SECONDS, 0
        for job, game, moves in reversed(self._played):
            if self._moves("repeatable", job, game) != moves:
                cure = _PROGRAMS_CURE if self._specs[0].command else _PYTHONS_CURE
                return Finding("repeatable", "FAILED", f"the same seed can give other moves. {cure}")
            count += 1
            if count >= 3 and time.monotonic() > deadline:
                break
        return Finding("repeatable", "ok", f"{counted(count, 'game')} played again, with the same moves")

    def modes(self) -> Finding:
        if self._specs[0].command:
            return Finding("compiled", "note", "a program runs as it is")
        if why := self._info.why_interpreted:
            return Finding("compiled", "note", f"no, so it runs {SLOWDOWN}", why)
        if self._specs[0].source.is_bundled:
            return Finding("compiled", "ok", "yes")
        deadline, decisions = time.monotonic() + _SECONDS, 0
        for job, game, _ in self._played:
            batch = Batch(game, game + 1, replaying=True, audit_seconds=_SECONDS)
            decisions += self._play("compiled", job, batch).audited
            if time.monotonic() > deadline:
                break
        if not decisions:
            return Finding("compiled", "note", "yes, but Python is too slow for its moves to be compared")
        return Finding("compiled", "ok", f"yes, with the same answers as Python in {counted(decisions, 'decision')}")

    def rates(self, entrant: int) -> tuple[float, float]:
        """Returns the entrant's turns a second and games a second against greedy."""
        outcome = self._play("speed", self._job(self._pool.options.rules, (entrant, 1)), Batch(0, 50_000, _SECONDS / 5))
        return float(outcome.rows["turns"].sum() / outcome.seconds), len(outcome.rows) / outcome.seconds


def _check(pool: WorkerPool, spec: StrategySpec) -> CheckResult:
    (info,) = pool.inspect([spec := pool.admit(spec)])
    if isinstance(info, Failure):
        return CheckResult(spec.label, [Finding("loads", "FAILED", f"it {info.reason}", info.trace.rstrip())])
    try:
        check_game(spec, info.games, pool.game)
    except WrongGameError as error:
        return CheckResult(spec.label, [Finding("loads", "FAILED", f"it {error.reason}")])
    if why := pool.miscompiled.get(spec.source.digest):
        info = dataclasses.replace(info, why_interpreted=why)
    checker, findings = _Checker(pool, spec, info), [Finding("names", "note", remark) for remark in info.near_misses]
    try:
        findings.append(checker.legality())
        findings.append(checker.repeatability())
        (turns, games), (baseline, _) = checker.rates(0), checker.rates(1)
        if findings[-1].status == "ok" or info.why_interpreted:
            findings.append(checker.modes())
    except MiscompiledError as error:
        pool.miscompiled[spec.source.digest] = error.reason
        return _check(pool, spec)
    except _FailedError as failed:
        return CheckResult(spec.label, [*findings, failed.finding])
    speed = f"{games:,.{int(games < 10)}f} games a second on one core against greedy"
    speed += f"; {turns / baseline:.2g} of greedy's turns a second"
    return CheckResult(spec.label, [*findings, Finding("speed", "ok", speed)], turns)


def check_all(options: Options, field: Field) -> Iterator[CheckResult]:
    for label, why in field.unreadable.items():
        yield CheckResult(label, [Finding("loads", "FAILED", why)])
    for label, why in field.passed_over.items():
        yield CheckResult(label, [Finding("loads", "FAILED", why)])
    count, idle = min(options.workers or loky.cpu_count(), len(field.specs)), queue.SimpleQueue[WorkerPool]()
    if any(spec.command or not spec.source.is_bundled for spec in field.specs):
        foreign = next((s.label for s in field.specs if s.source.foreign), "")
        options = dataclasses.replace(options, rights=options.rights.on_this_system(foreign))

    def check(spec: StrategySpec) -> CheckResult:
        """Checks one strategy on a single worker, so that the strategy is loaded only once."""
        try:
            return _check(pool := idle.get(), spec)
        finally:
            idle.put(pool)

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(max(count, 1))
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(count):
            idle.put(stack.enter_context(WorkerPool(dataclasses.replace(options, workers=1))))
        yield from threads.map(check, field.specs)
