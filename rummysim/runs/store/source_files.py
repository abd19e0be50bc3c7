"""The folder sources/ holds a run's own copy of each strategy's files."""

import hashlib
from contextlib import suppress
from pathlib import Path

from rummysim.bots.sources.own_files import is_file
from rummysim.bots.sources.source import BUNDLED, Source, digest_of, holds
from rummysim.common.errors import InputError
from rummysim.common.files import write_atomically
from rummysim.runs.store.manifest import SourceEntry, stored_name

SOURCES = "sources"


def write_source(run: Path, digest: str, source: Source) -> None:
    for name, content in source.files.items():
        if not holds(path := run / SOURCES / digest / stored_name(name), content):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content, durable=True)


def _is_sound(files: dict[str, bytes], digest: str, entry: SourceEntry) -> bool:
    found = digest_of(entry.main, {name: files[name] for name in entry.files}, entry.twin)
    others = (hashlib.sha256(files[name]).hexdigest()[:32] == entry.opened.get(name) for name in entry.copied)
    return found == digest and all(others)


def read_source(run: Path, digest: str, entry: SourceEntry, is_own: bool) -> Source:
    """Returns a strategy's source as the run began with it, from the run's copy or else from unchanged originals."""
    origin = BUNDLED if entry.bundled else Path(entry.origin)
    with suppress(OSError, ValueError):
        files = {}
        for name in (*entry.copied, *entry.files):
            copy = run / SOURCES / digest / stored_name(name)
            files[name] = (copy if is_file(copy) or not is_file(origin / name) else origin / name).read_bytes()
        if _is_sound(files, digest, entry):
            return Source(str(origin), entry.main, files, entry.foreign or not is_own, digest, entry.twin)
    raise InputError(
        f"The copy of {entry.main or 'a program'} in {run / SOURCES} is missing or altered, and games from different "
        "sources are never mixed. Restore it, or start a new run."
    )
