"""A run folder. Opening one reads data only: nothing in it is ever run by doing so."""

import dataclasses
import itertools
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock

from rummysim import limits
from rummysim.bots.sources import BUNDLED, Source
from rummysim.errors import InputError, RummysimError
from rummysim.files import PARTIAL_SUFFIX, explaining
from rummysim.plans.batch import Failure, Outcome, Span
from rummysim.store import batch_files
from rummysim.store.batch_files import GAMES, TALLIES, DamagedError, StoredBatch
from rummysim.store.manifest import MANIFEST, RUN_FORMAT, Manifest, read_manifest, write_manifest
from rummysim.tallies.total import Tallies

log = logging.getLogger("rummysim")

LOCK, OUTPUT_LOG, FAILURES_LOG = ".lock", "output.log", "failures.log"
_FAILURES_KEPT = 5  # For each strategy.


@dataclass
class Contents:
    """The sound batches of a run, in the order of their games."""

    batches: list[StoredBatch] = field(default_factory=list)
    tallies: Tallies = field(default_factory=Tallies)
    failures: list[Failure] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    unsound: list[Path] = field(default_factory=list)

    @property
    def games(self) -> int:
        return sum(batch.stop - batch.start for batch in self.batches)

    @property
    def disqualified(self) -> dict[str, int]:
        """From which game on, by label."""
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


def check_vacant(path: Path) -> None:
    with explaining("use", path):
        if path.exists() and (not path.is_dir() or any(_is_content(entry) for entry in path.iterdir())):
            is_run = (path / MANIFEST).exists()
            cure = f", or go on with `rummysim resume {path}`" if is_run else ""
            raise InputError(f"{path} already {'holds a run' if is_run else 'exists'}. Choose another --out{cure}.")


def _is_content(entry: Path) -> bool:
    return entry.name != LOCK and not entry.name.endswith(PARTIAL_SUFFIX)


def fresh_path(kind: str) -> Path:
    """A new, empty folder under runs/."""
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
    lock = filelock.FileLock(path / LOCK, timeout=0)
    try:
        with explaining("write to", path), suppress(filelock.Timeout):
            path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        if not lock.is_locked:
            raise InputError(f"{path} is in use by another rummysim process. Wait for it, or stop it.")
        yield
    finally:
        lock.release()


class RunFolder:
    def __init__(self, path: Path, manifest: Manifest | None = None) -> None:
        self.path = path
        self.manifest = manifest or read_manifest(path)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RummysimError(f"Cannot write to {self.path}: {error.strerror or error}. Free some space.") from None

    def create(self) -> None:
        if (self.path / MANIFEST).exists():  # Another process has taken the folder since it was checked.
            check_vacant(self.path)
        self.update()

    def update(self, **changes: Any) -> None:
        self.manifest = dataclasses.replace(self.manifest, **changes)
        with self.writing():
            write_manifest(self.path, self.manifest)

    def keep_sources(self, sources: dict[str, Source]) -> None:
        with self.writing():
            for digest, source in sources.items():
                if not source.found_in(self.path / "sources" / digest):
                    source.write_to(self.path / "sources" / digest)

    def sources(self) -> dict[str, Source]:
        """The strategies exactly as the run began with them: its own copy, or else unchanged originals."""
        found = {}
        for digest, entry in self.manifest.sources.items():
            origin = BUNDLED if entry.bundled else Path(entry.origin)
            for folder in (self.path / "sources" / digest, origin):
                with suppress(OSError):
                    source = Source(str(origin), entry.main, {n: (folder / n).read_bytes() for n in entry.files})
                    if source.digest == digest:
                        found[digest] = source
                        break
            else:
                raise InputError(
                    f"The copy of {entry.main or 'a program'} in {self.path / 'sources'} is missing or altered, and "
                    "games from different sources are never mixed. Restore it, or start a new run."
                )
        return found

    def store(self, outcome: Outcome, seconds: float) -> None:
        with self.writing():
            batch_files.write_batch(self.path, self.manifest.plan, outcome, seconds, self.manifest.keep_games)

    def append(self, name: str, text: bytes) -> None:
        """Logs are capped, and not worth ending a run for."""
        if text:
            with suppress(OSError), (self.path / name).open("ab") as file:
                if file.tell() < 2 * limits.LOG_MB * 2**20:
                    file.write(text)

    def _admit(self, path: Path, contents: Contents, thorough: bool) -> None:
        about, tallies = batch_files.read_tallies(path)
        if about.get("format") != RUN_FORMAT or about.get("plan") not in self.manifest.plan.fingerprints:
            raise InputError(
                f"{path} comes from a run with another seed, rules, strategy source or format, "
                "and batches are never mixed. Move it out of this run."
            )
        stored = StoredBatch(**about)
        if stored.stop > self.manifest.plan.games or (contents.batches and stored.start < contents.batches[-1].stop):
            raise DamagedError(f"{TALLIES}/{path.name} repeats other games or is beyond the plan")
        if stored.games_checksum and thorough:
            batch_files.games_content(self.path, stored)
        for failure in stored.all_failures():
            if sum(known.strategy == failure.strategy for known in contents.failures) < _FAILURES_KEPT:
                contents.failures.append(failure)
        contents.batches.append(dataclasses.replace(stored, failures=[]))
        contents.tallies.add_stored(tallies)

    def read(self, *, thorough: bool = True) -> Contents:
        """Without `thorough`, the checksums of the games' files are not checked."""
        contents = Contents()
        for path in sorted((self.path / TALLIES).glob("[!.]*.parquet")):
            try:
                self._admit(path, contents, thorough)
            except DamagedError as damage:
                contents.damage.append(str(damage))
                contents.unsound.append(path)
        return contents

    def repair(self, contents: Contents) -> None:
        """Deletes damaged and unfinished files, so that those games are played again."""
        for damage in contents.damage:
            log.warning("%s. It is left out, and missing games are played again.", damage)
        vouched = {batch.games_path(self.path) for batch in contents.batches}
        orphans = [path for path in (self.path / GAMES).glob("[0-9]*-[0-9]*.parquet") if path not in vouched]
        if orphans and not contents.damage:
            log.warning("The tallies of %s/%s are missing. Those games are played again.", GAMES, orphans[0].name)
        with self.writing():
            for path in [*contents.unsound, *orphans, *self.path.rglob(f".*{PARTIAL_SUFFIX}")]:
                path.unlink(missing_ok=True)

    def drop_batches(self, batches: Iterable[StoredBatch]) -> None:
        with self.writing():
            for batch in batches:
                for path in (*(self.path / TALLIES).glob(f"{batch.name}-*"), batch.games_path(self.path)):
                    path.unlink(missing_ok=True)

    def drop_batches_of(self, source: str | None) -> None:
        """Deletes the batches in which a strategy of this source plays, or all."""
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
