"""manifest.json: all that a run is, apart from its results."""

import dataclasses
import importlib.metadata
import json
import platform
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from rummysim.engine.rules import Rules
from rummysim.errors import InputError, quoted
from rummysim.files import decode, read_bytes, write_atomically
from rummysim.kinds import KINDS
from rummysim.plans.plan import OnError, Plan
from rummysim.version import VERSION

RUN_FORMAT = 1
MANIFEST = "manifest.json"
_MANIFEST_MB = 64


def current_versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "pandas", "pyarrow")}
    return {"rummysim": VERSION, "python": platform.python_version(), **libraries}


@dataclass(frozen=True)
class SourceEntry:
    """The files are under sources/DIGEST/ in the run folder."""

    origin: str
    main: str
    files: tuple[str, ...]
    bundled: bool


@dataclass(frozen=True)
class Manifest:
    kind: str
    plan: Plan
    sources: dict[str, SourceEntry]
    command: str
    settings: dict[str, Any] = field(default_factory=dict)  # The fields of the kind's own settings class.
    on_error: OnError = "stop"
    move_timeout: float = 10.0
    keep_games: bool = True
    excluded: dict[str, str] = field(default_factory=dict)  # Entrants that could not load, and why.
    seconds: float = 0.0
    miscompiled: dict[str, str] = field(default_factory=dict)  # Sources whose machine code failed a test, and how.
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    versions: dict[str, str] = field(default_factory=current_versions)
    format: int = RUN_FORMAT


def write_manifest(folder: Path, manifest: Manifest) -> None:
    def plain(value: Any) -> dict[str, Any]:
        return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}

    content = plain(manifest) | {"fingerprint": manifest.plan.fingerprint}
    text = json.dumps(content, default=plain, indent=1 if len(manifest.plan.tables) < 1000 else None)
    write_atomically(folder / MANIFEST, text.encode() + b"\n", durable=True)


def _stays_inside(name: str) -> bool:
    return all(not path.anchor and ".." not in path.parts for path in (PurePosixPath(name), PureWindowsPath(name)))


def _check(manifest: Manifest, fingerprint: object) -> None:
    plan = manifest.plan
    if manifest.kind not in KINDS:
        raise InputError(f"This run is of the kind {quoted(manifest.kind)}. Upgrade rummysim to read it.")
    if plan.fingerprint != fingerprint:
        raise ValueError("its seed, rules or strategies were edited, so they no longer match its games")
    for table in plan.tables:
        if not set(table.entrants) <= set(range(len(plan.strategies))) or table.variant >= len(plan.variants):
            raise ValueError("a table names a strategy or rules that are not there")
    for rules in plan.variants:
        Rules().changed(vars(rules))
    names = [name for digest, entry in manifest.sources.items() for name in (digest, *entry.files)]
    if not all(map(_stays_inside, names)) or {s.source for s in plan.strategies} - set(manifest.sources):
        raise ValueError("its list of sources is not sound")
    if not plan.tables or plan.rounds < 0:
        raise ValueError("it plans no games")


def existing_run(folder: Path) -> Path:
    if not (folder / MANIFEST).is_file():
        what = f"has no {MANIFEST}" if folder.exists() else "does not exist"
        raise InputError(f"{folder} is not a run folder: it {what}. Give the folder that a run printed.")
    return folder


def read_manifest(folder: Path) -> Manifest:
    import pydantic

    text = decode(read_bytes(path := existing_run(folder) / MANIFEST, _MANIFEST_MB))
    try:
        content = json.loads(text)
        if content["format"] != RUN_FORMAT:
            raise InputError(f"{folder} has format {content['format']!r}. Upgrade rummysim to read it.")
        manifest = pydantic.TypeAdapter(Manifest).validate_python(content)
        _check(manifest, content["fingerprint"])
    except InputError:
        raise
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise InputError(f"{path} is damaged: {problem}. Restore it from a copy.") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}. Restore it from a copy.") from None
    return manifest
