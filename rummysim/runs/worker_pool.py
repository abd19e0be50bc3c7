"""A `WorkerPool` holds the workers of one command, and the strategies that have been loaded in them."""

import dataclasses
import importlib
import logging
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, as_completed
from typing import Any

import loky

from rummysim.bot_api.endings import HOOKS
from rummysim.bots.compiled.differences import MiscompiledError
from rummysim.bots.definition import Description
from rummysim.bots.failures import LOAD
from rummysim.bots.parameters import Parameter, checked_values
from rummysim.bots.sources.source import PICKLE, Source
from rummysim.common.errors import StrategyError
from rummysim.common.shell import command_line
from rummysim.common.text import listed
from rummysim.common.values import show, show_settings
from rummysim.games.presets import rules_for
from rummysim.runs import defaults
from rummysim.runs.naming import StrategySpec, for_game
from rummysim.runs.options import Options, PathName
from rummysim.runs.plans.batch import BatchFailedError, Failure
from rummysim.runs.plans.plan import Entrant, Job, OnError, Plan
from rummysim.runs.progress import showing_progress
from rummysim.runs.store.folder import RunFolder, check_vacant, temporary_path
from rummysim.runs.workers.local_executor import Executor, LocalExecutor
from rummysim.runs.workers.retry import Call
from rummysim.runs.workers.scheduler import Scheduler
from rummysim.runs.workers.worker import Worker, interpreted_notice
from rummysim.runs.wrong_game import WrongGameError, check_game
from rummysim.sandbox.linux import landlock_version

log = logging.getLogger("rummysim")
_FEW = 3  # Up to this many strategies load without showing progress.
_COPIED = (
    "is copied for every game, so what it collects does not come back. "
    "For data, use the result's `hands` and `moves`, or step a `rummysim.Game` or an environment yourself."
)


def _inspect(call: Call, job: Job, compile: bool) -> Description | Failure:
    try:
        info: Description = call(job, Worker.inspect, 0, compile)
    except BatchFailedError as broken:
        return broken.failure
    except MiscompiledError as error:
        plain = _inspect(call, job, False)
        return plain if isinstance(plain, Failure) else dataclasses.replace(plain, why_interpreted=error.reason)
    return info


def _edited(spec: StrategySpec) -> str:
    return f"Its values were tuned on other code: {listed(spec.edited)} changed since. Tune it again."


def _described(spec: StrategySpec, info: Description) -> str:
    """Returns a strategy's description, followed by the values set on top of it, which may make it untrue."""
    text = spec.about or (f"A program: {' '.join(spec.command)}" if spec.command else info.about)
    if spec.given and not (spec.about and spec.path and ":" not in spec.label):  # A TOML's `about` covers its values.
        changes = show_settings(spec.given) if len(spec.given) <= 3 else f"{len(spec.given)} of its parameters set"
        text += f" Here with {changes}."
    text += f" {_edited(spec)}" * bool(spec.edited)
    return " ".join([text, *(f"Warning: {remark}" for remark in info.near_misses)]).strip()


class WorkerPool:
    """A `WorkerPool` loads strategies and makes jobs of plans. Leaving its `with` block ends every worker."""

    def __init__(self, options: Options) -> None:
        if options.out:
            check_vacant(options.out)  # This fails before any time is spent on compiling.
        self.options, self.game = options, options.rules.game
        self.on_error: OnError = options.on_error or "stop"
        self.move_timeout = options.move_timeout or defaults.MOVE_TIMEOUT
        self.load_timeout = options.load_timeout or max(defaults.LOAD_TIMEOUT, self.move_timeout)
        self.restart_programs, self.log_protocol = options.restart_programs, options.log_protocol
        self.rights = options.rights
        self.temporary_run = temporary_path()  # The folder is named before any strategy starts, to be hidden.
        self.hide(options.out, "runs", self.temporary_run)
        self.workers = options.workers or (1 if options.interpret else loky.cpu_count())
        self.local = LocalExecutor(self.workers, echo=options.interpret)
        self.sources: dict[str, Source] = {}
        self.infos: dict[str, Description] = {}
        self.declared: dict[str, dict[str, Parameter]] = {}  # By label.
        self.about: dict[str, str] = {}  # By label.
        self.unloadable: dict[str, Failure] = {}  # By label.
        self.unloaded: dict[str, Entrant] = {}  # The unloadable entrants that `resume` can try again.
        self.miscompiled: dict[str, str] = {}  # By digest.
        self._asked: dict[tuple[str, bool], Future[Description | Failure]] = {}
        self._executors: list[Executor] = [self.local]
        self._scheduler: Scheduler | None = None

    def __enter__(self) -> "WorkerPool":
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.close(gently=kind is None)

    def close(self, gently: bool = True) -> None:
        while self._executors:
            self._executors.pop().close(gently)

    def hide(self, *folders: PathName | None) -> None:
        """Hides run folders from the strategies that are loaded from now on, whatever `allow` says."""
        hidden = (*self.rights.hidden, *map(os.path.realpath, filter(None, folders)))
        self.rights = dataclasses.replace(self.rights, hidden=hidden)

    def adopt(self, folder: RunFolder) -> None:
        """Takes on a run's strategies, and its settings where no option overrides them."""
        self.sources |= folder.sources()
        self.hide(folder.path)
        self.game = folder.manifest.plan.game.name
        self.miscompiled |= folder.manifest.miscompiled
        self.on_error = self.options.on_error or folder.manifest.on_error
        self.move_timeout = self.options.move_timeout or folder.manifest.move_timeout
        usual = max(folder.manifest.load_timeout or defaults.LOAD_TIMEOUT, self.options.move_timeout or 0)
        self.load_timeout = self.options.load_timeout or usual
        self.restart_programs |= folder.manifest.restart_programs
        self.log_protocol |= folder.manifest.log_protocol
        if folder.manifest.is_own and folder.manifest.memory_limit and not self.rights.memory:
            self.rights = dataclasses.replace(self.rights, memory=folder.manifest.memory_limit)

    @property
    def settings(self) -> dict[str, Any]:
        """Returns the settings that a manifest and a job both hold."""
        names = ("on_error", "move_timeout", "load_timeout", "restart_programs", "log_protocol")
        return {name: getattr(self, name) for name in names}

    def connect(self) -> Scheduler:
        if not self._scheduler:
            if self.options.cluster:
                from rummysim.runs.workers.cluster_executor import ClusterExecutor

                self._executors.append(ClusterExecutor(self.options.cluster))
            self._scheduler = Scheduler(self._executors[-1])
        return self._scheduler

    def confines(self, plan: Plan) -> bool:
        """Returns whether all users' strategies will be confined. Raises InputError if they may not run here at all."""
        users = [s for s in plan.strategies if s.command or not self.sources[s.source].is_bundled]
        theirs = (s.label for s in users if self.sources[s.source].foreign and not self.sources[s.source].was_bundled)
        if foreign := next(theirs, ""):
            self.options.rights.on_this_system(foreign)
        self.rights = self.rights.on_this_system() if users else self.rights
        return not (users and self.rights.trusted)

    def job(self, plan: Plan) -> Job:
        """Returns the job for a plan. The option `interpret` applies to users' bots; bundled bots stay compiled."""
        own = (s.label for s in plan.strategies if not self.sources[s.source].is_bundled)
        sources = {strategy.source: self.sources[strategy.source] for strategy in plan.strategies}
        uncompiled = frozenset(digest for digest, info in self.infos.items() if info.why_interpreted)
        interpret = frozenset(own if self.options.interpret else ())
        self.confines(plan)
        uncompiled = uncompiled.union(self.miscompiled)
        return Job(plan, sources, interpret=interpret, uncompiled=uncompiled, rights=self.rights, **self.settings)

    def interpret_instead(self, error: MiscompiledError, plan: Plan) -> None:
        """Stops using the machine code that has failed an audit, and says so."""
        if error.source in self.miscompiled:
            raise error
        self.miscompiled[error.source] = error.reason
        label = next(entrant.label for entrant in plan.strategies if entrant.source == error.source)
        log.warning("%s", interpreted_notice(label, error.reason))

    def admit(self, spec: StrategySpec) -> StrategySpec:
        """Returns the spec with its source registered. Specs with equal files share a source, foreign if any is."""
        source = (spec := for_game(spec, self.game)).source
        # The folder matters to a program, which runs in it, and to a bot with more rights, which may read it.
        by_place = spec.command or self.rights.trusted or self.rights.allowed or not landlock_version()
        while by_place and not source.is_bundled and self.sources.get(source.digest, source).home != source.home:
            source = dataclasses.replace(source, stored_as="", twin=source.twin + 1)
        if source.foreign or source.digest not in self.sources:
            self.sources[source.digest] = source
        return dataclasses.replace(spec, source=source)

    def inspect(self, specs: Sequence[StrategySpec], *, compile: bool = True) -> list[Description | Failure]:
        """Loads each source, in a worker unless it is bundled, and returns its cached description or failure."""
        specs = list(map(self.admit, specs))
        has_own = any(spec.source.needs_watching for spec in specs)
        # Users' files go first: they load in workers while bundled ones load here.
        for spec in sorted(specs, key=lambda spec: spec.source.is_bundled):
            if not spec.command and (digest := spec.source.digest, compile) not in self._asked:
                in_workers = has_own and spec.source.is_bundled  # This process then needs no machine code.
                plan = Plan(0, 0, (Entrant(spec.label, digest),), (rules_for(self.game),), ())
                self._asked[digest, compile] = self.local.run(self.job(plan), _inspect, compile and not in_workers)
        own = {self._asked[s.source.digest, compile] for s in specs if not (s.command or s.source.is_bundled)}
        if own:  # Every result needs SciPy, and until the workers answer there is time to spare.
            importlib.import_module("scipy.special")
        if len(waiting := [future for future in own if not future.done()]) > _FEW:
            with showing_progress(self.options.progress, 0, len(waiting), "strategies loaded") as show:
                for done, _ in enumerate(as_completed(waiting), 1):
                    show(done, "")
        return [
            Description("A program.", spec.declared)
            if spec.command
            else self._asked[spec.source.digest, compile].result()
            for spec in specs
        ]

    def learn_modes(self, entrants: Iterable[Entrant]) -> None:
        """Finds out which of a stored run's strategies must be interpreted."""
        specs = (StrategySpec(one.label, self.sources[one.source]) for one in entrants if not one.command)
        own = [spec for spec in specs if not spec.source.is_bundled]
        answers = zip(own, self.inspect(own), strict=True)
        self.infos |= {spec.source.digest: answer for spec, answer in answers if isinstance(answer, Description)}

    def load(self, specs: Sequence[StrategySpec], *, compile: bool = True, notices: bool = True) -> list[Entrant]:
        """Loads the strategies and returns them as entrants. Under `forfeit`, failures go in `unloadable`."""
        specs = list(map(self.admit, specs))
        bundled = [spec for spec in specs if spec.source.is_bundled and spec.parameters]
        for spec, early in zip(bundled, self.inspect(bundled, compile=False), strict=True):
            if isinstance(early, Description):  # A typo should not wait for a compile.
                check_game(spec, early.games, self.game)
                checked_values(spec.label.partition(":")[0], early.parameters, spec.parameters)
        answers = zip(specs, self.inspect(specs, compile=compile), strict=True)
        return [self._entrant(spec, answer, notices) for spec, answer in answers]

    def _entrant(self, spec: StrategySpec, answer: Description | Failure, notices: bool) -> Entrant:
        digest = spec.source.digest
        if isinstance(answer, Failure):
            failure = Failure(spec.label, answer.kind, answer.reason, answer.trace)
            if self.on_error == "stop":
                again = command_line("check", spec.text)
                raise StrategyError(f"{failure.in_full()}\n\nTo see it again: {again}")
            log.warning("%s. It is disqualified.", failure.headline())
            self.unloadable[spec.label] = failure
            self.unloaded[spec.label] = Entrant(spec.label, digest, {k: show(v) for k, v in spec.parameters.items()})
            return Entrant(spec.label, digest)
        try:
            check_game(spec, answer.games, self.game)
        except WrongGameError as error:
            if self.on_error == "stop" or spec.source.is_bundled:
                raise
            log.warning("%s It is disqualified.", error)
            self.unloadable[spec.label] = Failure(spec.label, LOAD, error.reason.partition(". ")[0])
            return Entrant(spec.label, digest)
        if digest not in self.infos and notices:
            if answer.why_interpreted:
                log.warning("%s", interpreted_notice(spec.label, answer.why_interpreted))
            if HOOKS.keys() & answer.decisions and spec.source.main == PICKLE:
                log.warning("%s %s", spec.label, _COPIED)
            for remark in answer.near_misses:
                log.warning("In %s, %s", spec.label, remark)
        if spec.edited and notices:
            log.warning("%s: %s", spec.label, _edited(spec))
        self.infos[digest], self.declared[spec.label] = answer, answer.parameters
        self.about[spec.label] = _described(spec, answer)
        values = checked_values(spec.label.partition(":")[0], answer.parameters, spec.parameters)
        return Entrant(
            spec.label, digest, values, spec.command, spec.folder, bool(spec.command) or not spec.source.is_bundled
        )
