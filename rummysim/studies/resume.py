"""`resume` finishes a stored run, makes it longer, or adds entrants to it."""

import dataclasses
import logging
from typing import Any, Unpack

from rummysim.bots.failures import NO_ANSWER
from rummysim.bots.parameters import checked_values
from rummysim.common.errors import InputError, StrategyError
from rummysim.common.text import listed
from rummysim.runs.deals import on_boards
from rummysim.runs.naming import StrategySpec, for_game, name_entrants, tell_apart
from rummysim.runs.options import GAME_COUNT, PathName, PlayOptions, read_options
from rummysim.runs.plans.batch import Failure
from rummysim.runs.plans.plan import Entrant
from rummysim.runs.replay import Replayer
from rummysim.runs.results.run import Run
from rummysim.runs.runner import Runner
from rummysim.runs.store.folder import Contents, RunFolder, locked
from rummysim.runs.store.manifest import Manifest, SourceEntry, was_confined
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.drift import refuse_drift
from rummysim.studies.load import folder_path, open_folder, study_of
from rummysim.studies.study import with_resume_note

log = logging.getLogger("rummysim")
_FIRST_LOAD_TIMEOUT = 5.0  # The shortest load timeout of runs whose manifest does not state one.


def _extended(folder: RunFolder, manifest: Manifest, games: int | str | None) -> Manifest:
    """Returns the manifest extended to `games`, which counts all games, each table's or point's, or a budget."""
    if games is None:
        return manifest
    study, wanted = study_of(manifest), GAME_COUNT.read("games", games)
    if wanted <= (planned := study.size(manifest)) - study.size_step(manifest):
        raise InputError(f"{folder.path} already plans {planned:,} games. --games is the new total, so give more.")
    return manifest if wanted <= planned else study.extended(manifest, wanted)


def _with(pool: WorkerPool, manifest: Manifest, specs: list[StrategySpec]) -> Manifest:
    entrants = pool.load(specs)
    entrants = [entrant for entrant in entrants if entrant.label not in pool.unloadable]
    labels, sources = {s.label for s in entrants}, {s.source: SourceEntry.of(pool.sources[s.source]) for s in entrants}
    return dataclasses.replace(
        study_of(manifest).with_entrants(manifest, entrants),
        sources=sources | manifest.sources,
        about=manifest.about and manifest.about | {label: pool.about[label] for label in labels},
        excluded={label: why for label, why in manifest.excluded.items() if label not in labels},
        unloaded={label: entrant for label, entrant in manifest.unloaded.items() if label not in labels},
    )


def _newcomers(pool: WorkerPool, manifest: Manifest, given: Any) -> tuple[list[StrategySpec], list[str]]:
    """Returns the given entrants that the run lacks, labelled to fit the run, and their command-line names."""
    field, playing = name_entrants(given), {entrant.label: entrant for entrant in manifest.plan.strategies}
    for label, why in (field.unreadable | field.passed_over).items():
        log.warning("%s is not added. %s", label, why)
    old, fresh = [StrategySpec(label, pool.sources[entrant.source]) for label, entrant in playing.items()], []
    for spec in (for_game(named, pool.game) for named in field.specs):
        if any(_is_entered_as(pool, spec, entrant) for entrant in playing.values()):
            log.warning("%s is in the run already.", spec.text)
        else:
            fresh.append(spec)
    labels = [*playing, *manifest.excluded]
    return tell_apart([*old, *(_with_folder(spec, labels) for spec in fresh)])[len(old) :], field.words


def _is_entered_as(pool: WorkerPool, spec: StrategySpec, entrant: Entrant) -> bool:
    known, source = pool.sources[entrant.source], spec.source
    (_, _, name), (team, _, entered) = (s.label.partition("#")[0].rpartition("/") for s in (spec, entrant))
    # Teams with the same files share one source, so only the label tells them apart.
    is_there = (
        (spec.path.parent if spec.path else source.home).as_posix().endswith(f"/{team}")
        if team
        else known.home == source.home
    )
    if not is_there or (known.files, entrant.command, entered) != (source.files, spec.command, name):
        return False
    (loaded,) = pool.inspect([spec], compile=False)
    return isinstance(loaded, Failure) or checked_values(name, loaded.parameters, spec.parameters) == entrant.parameters


def _with_folder(spec: StrategySpec, labels: list[str]) -> StrategySpec:
    """Returns the spec with its folder's name before its label, if the run has labels such as team1/bot."""
    if spec.path and "/" not in spec.label and any("/" in label for label in labels):
        return dataclasses.replace(spec, label=f"{spec.path.parent.name}/{spec.label}", path=None)
    return dataclasses.replace(spec, path=None)


def _with_added(pool: WorkerPool, manifest: Manifest, given: Any) -> Manifest:
    if given is None or given == []:
        return manifest
    if not study_of(manifest).takes_newcomers:
        raise InputError(f"Only a tournament takes new entrants, and this is a run of `{manifest.kind}`.")
    specs, words = _newcomers(pool, manifest, given)
    larger = _with(pool, manifest, specs)
    if specs and all(spec.label in pool.unloadable for spec in specs):
        raise StrategyError(f"Nothing was added. {pool.unloadable[specs[0].label].in_full()}")
    note = with_resume_note(manifest.command, *(part for word in words for part in ("--add", word)))
    named = larger.settings.get("entered_as", {}) | {spec.label: spec.text for spec in specs}
    return (
        dataclasses.replace(larger, command=note, settings=larger.settings | {"entered_as": named})
        if specs
        else manifest
    )


def _with_second_tries(pool: WorkerPool, manifest: Manifest) -> Manifest:
    """Returns the manifest with the entrants that failed to load but load now, given more time or a library."""
    specs = [StrategySpec(label, pool.sources[e.source], dict(e.parameters)) for label, e in manifest.unloaded.items()]
    cured = [spec for spec, answer in zip(specs, pool.inspect(specs), strict=True) if not isinstance(answer, Failure)]
    for spec in cured:
        log.warning("%s loads now, so it plays.", spec.label)
    return _with(pool, manifest, cured) if cured else manifest


def revised(pool: WorkerPool, folder: RunFolder, games: int | str | None, add: Any, finished: bool) -> Manifest:
    """Returns the manifest with which the run is resumed. `pool` must have adopted the folder."""
    study_of(folder.manifest).check_resumable(folder)
    manifest = _with_second_tries(pool, _with_added(pool, folder.manifest, add))
    manifest = _extended(folder, manifest, games)
    if manifest != folder.manifest or not finished:
        why = manifest.deals_reason if manifest.plan.independent else on_boards(pool, manifest.plan)
        confined = pool.confines(manifest.plan) and was_confined(folder.manifest)
        memory = pool.rights.memory
        manifest = dataclasses.replace(manifest, confined=confined, deals_reason=why, memory_limit=memory)
    return dataclasses.replace(manifest, **pool.settings)


def _note_edits(pool: WorkerPool, manifest: Manifest) -> None:
    for entrant in {s.source: s for s in reversed(manifest.plan.strategies)}.values():
        source = pool.sources[entrant.source]
        if not manifest.sources[entrant.source].bundled and manifest.is_own and (names := source.changed()):
            log.warning("%s goes on with the run's own copy. Changed or gone since: %s.", entrant.label, listed(names))


def _in_time_now(pool: WorkerPool, folder: RunFolder, contents: Contents) -> set[str]:
    """Returns the labels of the entrants that timed out, but answer within the longer limit given now."""
    manifest, found = folder.manifest, set()
    load_timeout = manifest.load_timeout or max(manifest.move_timeout, _FIRST_LOAD_TIMEOUT)
    if pool.move_timeout > manifest.move_timeout or pool.load_timeout > load_timeout:
        replayer = Replayer(pool, Run(folder, contents))
        for label, late in {f.strategy: f for f in reversed(contents.failures) if NO_ANSWER in f.reason}.items():
            again = [] if late.game is None else replayer.play_again(late.game)[2]
            if not any(failure.strategy == label and NO_ANSWER in failure.reason for failure in again):
                log.warning("%s answers in time now, so the games that it forfeited are played again.", label)
                found.add(label)
    return found


def resume_run(pool: WorkerPool, path: PathName, games: int | str | None, add: Any = None) -> Run:
    open_folder(path := folder_path(path))  # Nothing, not even the lock, is written to a damaged folder.
    with locked(path):
        folder = open_folder(path)
        manifest, study = folder.manifest, study_of(folder.manifest)
        study.check_resumable(folder)
        pool.adopt(folder)
        contents = folder.read()  # A folder with foreign batches is refused before anything in it changes.
        _note_edits(pool, manifest)
        finished = 0 < manifest.plan.games <= contents.games
        if games is not None or add or not finished:
            barred = Run(folder, contents).disqualified
            pool.learn_modes(entrant for entrant in manifest.plan.strategies if entrant.label not in barred)
            refuse_drift(pool, folder, contents)
        punctual = _in_time_now(pool, folder, contents)
        latest = revised(pool, folder, games, add, finished and not punctual)
        void = [batch for batch in contents.batches if not punctual.isdisjoint([*batch.strikes, *batch.barred])]
        if manifest.plan.fingerprint not in latest.plan.fingerprints:
            study.prepare_extension(folder)
            void = contents.batches
        folder.drop_batches(void)
        folder.manifest = latest
        folder.keep_sources(pool.sources)
        folder.update()
        run: Run = study.complete(Runner(pool, folder), folder.read() if void else contents)
        return run


def resume(path: PathName, games: int | str | None = None, *, add: Any = None, **options: Unpack[PlayOptions]) -> Run:
    """Finishes a stored run, extends it to `games`, or adds entrants to a tournament. This runs its strategies' code.

    >>> first = rummysim.simulate(["heuristic", "greedy"], 100, out="short")
    >>> len(rummysim.resume("short", games=300).games)
    300
    """
    given = options | {"seed": options.get("seed") is not None}  # 0 is a seed too.
    if fixed := [key for key in ("seed", "rules", "objective", "out", "deals", "tallies_only") if given.get(key)]:
        raise InputError(f"A run keeps its {fixed[0]}: games played otherwise would not be part of it.")
    with WorkerPool(read_options(options)) as pool:
        return resume_run(pool, path, games, add)
