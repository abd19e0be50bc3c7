"""Tests a strategy: legal under all rules, repeatable, the same when interpreted, and how fast."""

import dataclasses
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rummysim.bots.differences import MiscompiledError
from rummysim.bots.naming import StrategySpec, name_strategy, tell_apart
from rummysim.commands import command_line
from rummysim.engine.rules import Rules
from rummysim.plans.batch import Batch, Failure, Outcome
from rummysim.plans.plan import Job, Plan, Table
from rummysim.studies.options import Options
from rummysim.studies.worker_pool import WorkerPool
from rummysim.text import counted
from rummysim.workers.worker import SLOWDOWN, Profile

# Every house rule away from its default, alone, and then the awkward ones together.
_HOUSE_RULES: list[Mapping[str, object]] = [
    {},
    *({"hand_size": size} for size in (3, 12)),
    *({"ace": ace} for ace in ("either", "around")),
    *({switch: True} for switch in ("one_meld_per_turn", "layoff_needs_meld", "must_discard", "rediscard")),
    {"target": 1, "ace_points": 25, "rummy_multiplier": 1},
    {"restock": "turn_over"},
    {"max_restocks": 0, "stalemate": "lowest"},
    {"max_turns": 5},
    {"hand_size": 4, "ace": "around", "one_meld_per_turn": True, "layoff_needs_meld": True, "must_discard": True},
]
_OPPONENTS = ["greedy", "random"]
_SECONDS = 1.5  # For each test, unless the least that it must play takes longer.
_MOST_BOARDS = 20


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


def _interpreted(why: str) -> Finding:
    return Finding("compiled", "note", f"no, so it runs {SLOWDOWN}", why)


class _Checker:
    def __init__(self, pool: WorkerPool, named: StrategySpec, profile: Profile) -> None:
        self._pool, self._profile = pool, profile
        self._named = tell_apart([named, *map(name_strategy, _OPPONENTS), named])
        self._strategies = tuple(pool.load(self._named))
        self._played: list[tuple[Job, int, bytes]] = []  # With each game's number and moves.

    def _job(self, rules: Rules, entrants: tuple[int, ...]) -> Job:
        return self._pool.job(Plan(self._pool.options.seed, 10**8, self._strategies, (rules,), (Table(entrants),)))

    def _play(self, topic: str, job: Job, batch: Batch) -> Outcome:
        outcome = self._pool.local.submit(job, batch).result()
        if failure := outcome.fatal:
            names = [self._named[entrant].text for entrant in job.plan.tables[0].entrants]
            options = dataclasses.replace(self._pool.options, rules=job.plan.variants[0], on_error=None)
            games = job.plan.cut_after(failure.game or 0)
            again = command_line(
                "simulate", *names, "--games", games, *options.flags(), *["--interpret"] * bool(job.interpret)
            )
            raise _FailedError(
                Finding(topic, "FAILED", f"it {failure.reason}", f"{failure.in_full()}\n\nTo see it again: {again}")
            )
        return outcome

    def _moves(self, topic: str, job: Job, game: int) -> bytes:
        return self._play(topic, job, Batch(game, game + 1, replaying=True)).moves[game]

    def legality(self) -> Finding:
        base, deadline = self._pool.options.rules, math.inf
        # The first game everywhere is one hand long, so that a slow bot is soon through.
        for board in range(_MOST_BOARDS):
            for changes in _HOUSE_RULES:
                for players in (2, 3, 4):
                    if time.monotonic() > deadline:
                        break
                    rules = base.changed({**changes, "max_hands": 1 + 2 * bool(board)})
                    if players < 4 or rules.hand_size != 13:
                        job = self._job(rules, (0, 1 + board % 2, 3, 2 - board % 2)[:players])
                        game = board * job.plan.round_games + board % job.plan.round_games
                        self._played.append((job, game, self._moves("legal", job, game)))
            deadline = min(deadline, time.monotonic() + _SECONDS)
        return Finding(
            "legal", "ok", f"{counted(len(self._played), 'short game')}, with 2 to 4 players and under every house rule"
        )

    def repeatability(self) -> Finding:
        deadline, count = time.monotonic() + _SECONDS, 0
        for job, game, moves in reversed(self._played):
            if self._moves("repeatable", job, game) != moves or self._profile.unseeded:
                cure = (
                    "Draw random numbers from view.random(), and keep state in Me."
                    if not self._named[0].command
                    else "Seed it from the game message."
                )
                return Finding("repeatable", "FAILED", f"the same seed can give other moves. {cure}")
            count += 1
            if count >= 3 and time.monotonic() > deadline:
                break
        return Finding("repeatable", "ok", f"{counted(count, 'game')} played again, with the same moves")

    def modes(self) -> Finding:
        if self._named[0].command:
            return Finding("compiled", "note", "a program runs as it is")
        if why := self._profile.why_interpreted:
            return _interpreted(why)
        if self._named[0].source.is_bundled:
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
        """Turns and games a second, against greedy."""
        outcome = self._play("speed", self._job(self._pool.options.rules, (entrant, 1)), Batch(0, 50_000, _SECONDS / 5))
        return float(outcome.rows["turns"].sum() / outcome.seconds), len(outcome.rows) / outcome.seconds


def _check(pool: WorkerPool, named: StrategySpec) -> CheckResult:
    profile = pool.inspect([named]).get(named.source.digest, Profile())
    try:
        return _examine(pool, named, profile)
    except MiscompiledError as error:
        assert isinstance(profile, Profile)
        return _examine(pool, named, dataclasses.replace(profile, why_interpreted=error.reason))


def _examine(pool: WorkerPool, named: StrategySpec, profile: Profile | Failure) -> CheckResult:
    if isinstance(profile, Failure):
        return CheckResult(named.label, [Finding("loads", "FAILED", f"it {profile.reason}", profile.trace.rstrip())])
    pool.profiles[named.source.digest] = profile  # Its notices are findings here, and not warnings.
    checker, findings = _Checker(pool, named, profile), []
    try:
        findings.append(checker.legality())
        findings.append(checker.repeatability())
        (turns, games), (baseline, _) = checker.rates(0), checker.rates(1)
        if findings[-1].status == "ok" or profile.why_interpreted:
            findings.append(checker.modes())
    except _FailedError as failed:
        return CheckResult(named.label, [*findings, failed.finding])
    speed = f"{games:,.{int(games < 10)}f} games a second on one core against greedy"
    speed += f"; {turns / baseline:.2g} of greedy's turns a second"
    return CheckResult(named.label, [*findings, Finding("speed", "ok", speed)], turns)


def check_all(options: Options, named: Sequence[StrategySpec], unreadable: dict[str, str]) -> Iterator[CheckResult]:
    for label, why in unreadable.items():
        yield CheckResult(label, [Finding("loads", "FAILED", why)])
    with WorkerPool(options) as pool:
        for one in named:
            yield _check(pool, one)
