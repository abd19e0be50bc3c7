"""sources/: the run's own copy of each strategy's files."""

from contextlib import suppress
from pathlib import Path

from rummysim.bots.opened_files import checksum_of_bytes
from rummysim.bots.sources import BUNDLED, Opened, Source
from rummysim.bots.working_copy import holds
from rummysim.errors import InputError
from rummysim.files import write_atomically
from rummysim.store.manifest import SourceEntry, stored_name

SOURCES = "sources"


def write_source(run: Path, digest: str, source: Source) -> None:
    for name, content in (source.opened.copies | source.files).items():
        if not holds(path := run / SOURCES / digest / stored_name(name), content):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content, durable=True)


def _missing(run: Path, name: str) -> InputError:
    return InputError(
        f"The copy of {name} in {run / SOURCES} is missing or altered, and games from different sources are "
        "never mixed. Restore it, or start a new run."
    )


def _opened_file(run: Path, name: str, checksum: str | None, places: list[Path]) -> bytes:
    for path in places:
        with suppress(OSError, ValueError):
            if checksum_of_bytes(content := path.read_bytes()) == checksum:
                return content
    raise _missing(run, name)


def read_source(run: Path, digest: str, entry: SourceEntry) -> Source:
    """The strategy exactly as the run began with it: its own copy, or else unchanged originals."""
    own, origin = run / SOURCES / digest, BUNDLED if entry.bundled else Path(entry.origin)
    copies = {n: _opened_file(run, n, entry.opened.get(n), [own / stored_name(n), origin / n]) for n in entry.copied}
    opened = Opened(entry.opened, copies, frozenset(entry.written), entry.loaded)
    for folder in (own, origin):
        with suppress(OSError, ValueError):
            files = {name: (folder / name).read_bytes() for name in entry.files}
            if (source := Source(str(origin), entry.main, files, entry.twin, opened)).digest == digest:
                return source
    raise _missing(run, entry.main or "a program")
