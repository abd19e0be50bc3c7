"""A `RunFolder` stores one run. Opening a folder only reads data, and never runs code from it."""

import dataclasses
import itertools
import logging
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock

from rummysim.bots.sources.source import Source
from rummysim.common import limits
from rummysim.common.errors import InputError, RummysimError
from rummysim.common.files import PARTIAL_SUFFIX, cure_for_no_room, explaining, lock_for
from rummysim.common.text import for_log
from rummysim.runs.plans.batch import Failure, MoveTimes, Outcome, Span, add_times, joined
from rummysim.runs.store import batch_files
from rummysim.runs.store.batch_files import GAMES, TALLIES, DamagedError, StoredBatch
from rummysim.runs.store.manifest import (
    MANIFEST,
    RUN_FORMAT,
    Manifest,
    damaged,
    existing_run,
    read_manifest,
    write_manifest,
)
from rummysim.runs.store.source_files import read_source, write_source
from rummysim.runs.tallies.total import Tallies
from rummysim.sandbox.rights import Rights

log = logging.getLogger("rummysim")

LOCK, OUTPUT_LOG, FAILURES_LOG, PROTOCOL_LOG = ".lock", "output.log", "failures.log", "protocol.log"
_FAILURES_KEPT = 3  # How many failures of each kind are kept for each strategy.
_FEWEST_GAMES_IN_A_FILE = 200


@dataclass
class Contents:
    """`Contents` holds the undamaged batches of a run, in the order of their games, and their totals."""

    batches: list[StoredBatch] = field(default_factory=list)
    tallies: Tallies = field(default_factory=Tallies)
    failures: list[Failure] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    unsound: list[Path] = field(default_factory=list)
    move_times: dict[int, MoveTimes] = field(default_factory=dict)
    unrepeatable: dict[str, str] = field(default_factory=dict)

    def add(self, stored: StoredBatch, tallies: Any) -> None:
        for failure in stored.all_failures():
            alike = (f for f in self.failures if (f.strategy, f.kind) == (failure.strategy, failure.kind))
            if sum(1 for _ in alike) < _FAILURES_KEPT:
                self.failures.append(failure)
        times = {int(entrant): (int(t[0]), t[1], t[2]) for entrant, t in (stored.move_times or {}).items()}
        add_times(self.move_times, times)
        self.unrepeatable = stored.unrepeatable | self.unrepeatable
        self.batches.append(dataclasses.replace(stored, failures=[], move_times=stored.move_times and {}))
        self.tallies.add_stored(tallies)

    @property
    def games(self) -> int:
        return sum(batch.stop - batch.start for batch in self.batches)

    @property
    def disqualified(self) -> dict[str, int]:
        """Returns the game from which each disqualified strategy forfeits, by label."""
        return {
            label: max(game, batch.start) for batch in reversed(self.batches) for label, game in batch.barred.items()
        }

    def gaps(self, games: int) -> list[Span]:
        edges = [0, *(edge for batch in self.batches for edge in (batch.start, batch.stop)), games]
        return [
            (start, min(stop, games))
            for start, stop in zip(edges[::2], edges[1::2], strict=True)
            if start < min(stop, games)
        ]


@dataclass(frozen=True)
class _SmallBatch:
    outcome: Outcome
    stored: StoredBatch


def check_vacant(path: Path) -> None:
    with explaining("use", path):
        if path.exists() and (not path.is_dir() or any(_is_content(entry) for entry in path.iterdir())):
            is_run = (path / MANIFEST).exists()
            cure = f", or go on with `rummysim resume {path}`" if is_run else ""
            raise InputError(f"{path} already {'holds a run' if is_run else 'exists'}. Choose another folder{cure}.")


def _is_content(entry: Path) -> bool:
    return entry.name != LOCK and not entry.name.endswith(PARTIAL_SUFFIX)


def temporary_path() -> Path:
    return Path(tempfile.gettempdir(), f"rummysim-run-{secrets.token_hex(8)}")


def fresh_path(kind: str) -> Path:
    """Creates a new, empty folder under runs/, and returns its path."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{kind}"
    for copy in itertools.count(1):
        path = Path("runs", stem if copy == 1 else f"{stem}-{copy}")
        with explaining("create", path):
            path.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                path.mkdir()
                return path
    raise AssertionError


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with ExitStack() as held:
        with explaining("write to", path):
            path.mkdir(parents=True, exist_ok=True)
            if lock := lock_for(path / LOCK, timeout=0):
                with suppress(filelock.Timeout):
                    held.enter_context(lock)
        if not lock:
            log.warning("%s cannot be locked on this file system. Let no other process write to it.", path)
        elif not lock.is_locked:
            raise InputError(f"{path} is in use by another rummysim process. Wait for it, or stop it.")
        yield


def _without_links(path: Path) -> Path:
    """Returns the path, or raises if the run holds a link, which could make rummysim read or write elsewhere."""
    waiting = [os.fspath(existing_run(path))]
    while waiting:
        with explaining("read", path), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                elif not entry.is_file(follow_symlinks=False):
                    raise InputError(
                        f"{entry.path} is a link or a device, and a run holds neither. Copy it or remove it."
                    )
    return path


class RunFolder:
    def __init__(self, path: Path, manifest: Manifest | None = None) -> None:
        self.path = path
        self.manifest = manifest or read_manifest(_without_links(path))
        self.rights = Rights()  # The strategies' rights, if games have to be played again.
        self._small: list[_SmallBatch] = []

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cure = cure_for_no_room(error) or "Check the folder."
            raise RummysimError(f"Cannot write to {self.path}: {error.strerror or error}. {cure}") from None

    def create(self) -> None:
        if (self.path / MANIFEST).exists():  # Another process has taken the folder since it was checked.
            check_vacant(self.path)
        self.update()

    def update(self, **changes: Any) -> None:
        self.manifest = dataclasses.replace(self.manifest, **changes)
        with self.writing():
            write_manifest(self.path, self.manifest)

    def keep_sources(self, sources: Mapping[str, Source]) -> None:
        with self.writing():
            for digest in self.manifest.sources:
                write_source(self.path, digest, sources[digest])

    def sources(self) -> dict[str, Source]:
        entries, is_own = self.manifest.sources, self.manifest.is_own
        return {digest: read_source(self.path, digest, entry, is_own) for digest, entry in entries.items()}

    def store(self, outcome: Outcome, seconds: float) -> None:
        """Stores an outcome, joined with any small neighbouring batches, whose own files are then deleted."""
        merged, stage = [], self.manifest.plan.stage
        for small in sorted(self._small, key=lambda small: small.outcome.start):
            together = stage(outcome.start) == stage(small.outcome.start)
            if together and (outcome.start == small.outcome.stop or outcome.stop == small.outcome.start):
                outcome = joined(*sorted((small.outcome, outcome), key=lambda part: part.start))
                seconds += small.stored.seconds
                merged.append(small.stored)
        with self.writing():
            encoded = batch_files.encode_batch(self.manifest.plan, outcome, seconds, self.manifest.keep_games)
            stored = batch_files.write_batch(self.path, encoded)
        self.drop_batches(merged)
        if len(outcome.rows) < _FEWEST_GAMES_IN_A_FILE:
            self._small.append(_SmallBatch(outcome, stored))

    def append(self, name: str, text: bytes, *, capped: bool = True) -> None:
        """Appends text to a log. Errors are ignored, since a log is not worth ending a run for."""
        if text:
            with suppress(OSError), (self.path / name).open("ab") as file:
                if not capped or file.tell() < 2 * limits.LOG_MB * 2**20:
                    file.write(for_log(text))

    def _admit(self, path: Path, contents: Contents, thorough: bool) -> None:
        about, tallies = batch_files.read_tallies(path)
        if about.get("format") != RUN_FORMAT or about.get("plan") not in self.manifest.plan.fingerprints:
            raise InputError(
                f"{path} comes from a run with another seed, rules, strategy source or format, "
                "and batches are never mixed. Move it out of this run."
            )
        stored, latest = StoredBatch(**about), contents.batches[-1] if contents.batches else None
        if stored.stop > self.manifest.plan.games:
            raise damaged(
                self.path, f"it plans {self.manifest.plan.games:,} games, but game {stored.stop - 1} is stored"
            )
        if latest and stored.stop <= latest.stop and stored.name != latest.name:
            contents.unsound.append(path)  # The run was killed just after joining this batch to its neighbour.
            return
        if latest and stored.start < latest.stop:
            raise DamagedError(f"{TALLIES}/{path.name} repeats other games")
        if stored.games_checksum and thorough:
            batch_files.games_content(self.path, stored)
        labels = self.manifest.plan.fingerprints[stored.plan]  # An absent entrant may have been added since.
        barred = {label: game for label, game in stored.barred.items() if label in labels}
        contents.add(dataclasses.replace(stored, barred=barred), tallies)

    def _read(self, thorough: bool) -> Contents:
        contents = Contents()
        # Of batches that start at the same game, the longest comes first.
        paths = sorted((self.path / TALLIES).glob("[!.]*.parquet"), reverse=True)
        for path in sorted(paths, key=lambda path: path.name.partition("-")[0].zfill(20)):
            try:
                self._admit(path, contents, thorough)
            except DamagedError as damage:
                contents.damage.append(str(damage))
                contents.unsound.append(path)
        return contents

    def read(self, *, thorough: bool = True) -> Contents:
        """Reads all stored batches. Without `thorough`, the checksums of the games' files are not checked."""
        while True:
            with suppress(FileNotFoundError):  # The run is in play, and has just joined two batches.
                return self._read(thorough)

    def repair(self, contents: Contents) -> None:
        """Deletes damaged and unfinished files, so that their games are played again."""
        for damage in contents.damage:
            log.warning("%s. It is left out, and missing games are played again.", damage)
        vouched = {batch.games_path(self.path) for batch in contents.batches}
        orphans = [path for path in (self.path / GAMES).glob("[0-9]*-[0-9]*.parquet") if path not in vouched]
        if orphans and not contents.unsound:
            log.warning("The tallies of %s/%s are missing. Those games are played again.", GAMES, orphans[0].name)
        with self.writing():
            for path in [*contents.unsound, *orphans, *self.path.rglob(f".*{PARTIAL_SUFFIX}")]:
                path.unlink(missing_ok=True)

    def drop_batches(self, batches: Iterable[StoredBatch]) -> None:
        with self.writing():
            for batch in batches:
                self._small = [small for small in self._small if small.stored.name != batch.name]
                for path in (*(self.path / TALLIES).glob(f"{batch.name}-*"), batch.games_path(self.path)):
                    path.unlink(missing_ok=True)

    def drop_batches_of(self, source: str | None) -> None:
        """Deletes the batches in which a strategy of this source plays, or all batches if `source` is None."""
        plan, batches = self.manifest.plan, self.read(thorough=False).batches
        entrants = {number for number, entrant in enumerate(plan.strategies) if source in (None, entrant.source)}
        self.drop_batches(batch for batch in batches if entrants & plan.entrants_in(batch.start, batch.stop))

    def games(self, stored: StoredBatch) -> Any:
        if not stored.games_checksum:
            raise InputError(f"{self.path} keeps only tallies. Play it without --tallies-only to get its games.")
        try:
            return batch_files.read_games(self.path, stored)
        except DamagedError as damage:
            raise InputError(f"{damage}. `rummysim resume {self.path}` plays it again.") from None
