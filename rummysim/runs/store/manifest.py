"""manifest.json holds everything about a run apart from its results."""

import dataclasses
import functools
import hmac
import importlib.metadata
import json
import math
import platform
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from rummysim.bots.sources.source import Source
from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.files import read_text, write_atomically
from rummysim.common.version import VERSION
from rummysim.engine.rules import Rules
from rummysim.games.presets import rules_from
from rummysim.jit.object_cache import cached, digest
from rummysim.runs.options import Objective
from rummysim.runs.plans.plan import Entrant, OnError, Plan

RUN_FORMAT = 1
MANIFEST = "manifest.json"
_MANIFEST_MB = 64


def current_versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "pandas", "pyarrow")}
    return {"rummysim": VERSION, "python": platform.python_version(), **libraries}


@dataclass(frozen=True)
class SourceEntry:
    """A `SourceEntry` lists a strategy's files, which are under sources/DIGEST/ in the run folder."""

    origin: str
    main: str
    files: tuple[str, ...]
    bundled: bool
    foreign: bool = False  # The strategy is someone else's submission.
    twin: int = 0
    # Only version 1.1.0 wrote the next two fields: it kept the files that a strategy opened apart from named files.
    opened: dict[str, str] = field(default_factory=dict)  # The checksum of each opened file.
    copied: tuple[str, ...] = ()  # The opened files that the run folder holds.

    @classmethod
    def of(cls, source: Source) -> "SourceEntry":
        origin = "" if source.is_bundled else source.origin
        return cls(origin, source.main, tuple(source.files), source.is_bundled, source.foreign, source.twin)


@dataclass(frozen=True)
class Manifest:
    kind: str
    plan: Plan
    sources: dict[str, SourceEntry]
    command: str
    settings: dict[str, Any] = field(default_factory=dict)  # The fields of the kind's own settings class.
    objective: Objective = "wins"
    on_error: OnError = "stop"
    move_timeout: float = 10.0
    keep_games: bool = True
    excluded: dict[str, str] = field(default_factory=dict)  # Entrants that could not load, and why.
    unloaded: dict[str, Entrant] = field(default_factory=dict)  # Entrants to retry, with parameters as given.
    load_timeout: float | None = None
    restart_programs: bool = False
    log_protocol: bool = False
    seconds: float = 0.0
    miscompiled: dict[str, str] = field(default_factory=dict)  # Sources whose machine code failed a test, and how.
    about: dict[str, str] = field(default_factory=dict)  # A sentence about each entrant, by label.
    confined: bool = False  # No user's strategy has played unconfined in this run.
    deals_reason: str = ""
    memory_limit: int | None = None
    is_own: bool = False  # This user made the run on this machine. The file stores this as a signature.
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    versions: dict[str, str] = field(default_factory=current_versions)
    format: int = RUN_FORMAT


def was_confined(manifest: Manifest) -> bool:
    """Returns whether no user's strategy played unconfined. Runs that predate confinement pass only if all bundled."""
    entrants = manifest.plan.strategies
    return manifest.confined or all(not s.command and manifest.sources[s.source].bundled for s in entrants)


def _checksum(content: dict[str, Any]) -> str:
    """Returns a digest of the fields that say how to read the games but are not in the plan's fingerprint."""
    facts = [content[key] for key in ("kind", "settings", "keep_games", "excluded")]
    facts += [content["objective"]] if content.get("objective", "wins") != "wins" else []
    return digest([json.dumps(facts, sort_keys=True).encode()])


def _signature(content: dict[str, Any]) -> str:
    """Signs a manifest with a key from the cache. If the key is lost, one's own runs are just treated as foreign."""
    signed = json.dumps({key: value for key, value in content.items() if key != "signature"}, sort_keys=True)
    return hmac.digest(cached("owner", secrets.token_bytes), signed.encode(), "sha256").hex()


def write_manifest(folder: Path, manifest: Manifest) -> None:
    def plain(value: Any) -> dict[str, Any]:
        if isinstance(value, Rules):
            return value.values()
        return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}

    content = plain(manifest) | {"fingerprint": manifest.plan.fingerprint}
    content["checksum"] = _checksum(content)
    content = json.loads(json.dumps(content, default=plain))
    if content.pop("is_own"):
        content["signature"] = _signature(content)
    text = json.dumps(content, indent=1 if len(manifest.plan.tables) < 1000 else None)
    write_atomically(folder / MANIFEST, text.encode() + b"\n", durable=True)


def stored_name(name: str) -> str:
    """Returns the path at which a file's copy is kept, within its strategy's folder."""
    return re.sub(r"^(\.\./)+", lambda found: found[0].replace("..", "_up"), name)


def _stays_inside(name: str) -> bool:
    return all(not path.anchor and ".." not in path.parts for path in (PurePosixPath(name), PureWindowsPath(name)))


def _check(manifest: Manifest, fingerprint: object) -> None:
    plan = manifest.plan
    if plan.fingerprint != fingerprint:
        raise ValueError("its seed, rules or strategies were edited, so they no longer match its games")
    for table in plan.tables:
        if not set(table.entrants) <= set(range(len(plan.strategies))) or table.variant >= len(plan.variants):
            raise ValueError("a table names a strategy or rules that are not there")
    names = [
        n for key, entry in manifest.sources.items() for n in (key, *map(stored_name, (*entry.files, *entry.copied)))
    ]
    entrants = (*plan.strategies, *manifest.unloaded.values())
    if not all(map(_stays_inside, names)) or {entrant.source for entrant in entrants} - set(manifest.sources):
        raise ValueError("its list of sources is not sound")
    if not plan.tables or plan.rounds < max((size.rounds for size in plan.additions), default=0):
        raise ValueError("it plans no games")
    if plan.games > 2 * limits.GAMES:
        raise ValueError(f"it plans more games than the limit of {limits.GAMES:,}")
    if not all(0 < seconds < math.inf for seconds in (manifest.move_timeout, manifest.load_timeout or 1)):
        raise ValueError("a timeout is not a positive number")
    if not 0 <= manifest.seconds < 10**12:
        raise ValueError("its seconds are not a time")


def existing_run(folder: Path) -> Path:
    if not (folder / MANIFEST).is_file():
        what = f"has no {MANIFEST}" if folder.exists() else "does not exist"
        raise InputError(f"{folder} is not a run folder: it {what}. Give the folder that a run printed.")
    return folder


def damaged(folder: Path, problem: object) -> InputError:
    return InputError(f"{folder / MANIFEST} is damaged: {problem}. Undo the edit, or restore it from a copy.")


@functools.cache
def validator_of(kind: Any) -> Callable[[Any], Any]:
    """Returns the function that checks plain data against a type, and makes that type of it."""
    import pydantic

    return pydantic.TypeAdapter(kind).validate_python


def read_manifest(folder: Path) -> Manifest:
    import pydantic

    text = read_text(existing_run(folder) / MANIFEST, _MANIFEST_MB)
    try:
        content = json.loads(text)
        if content["format"] != RUN_FORMAT:
            raise InputError(f"{folder} has format {content['format']!r}. Upgrade rummysim to read it.")
        plan = content["plan"] | {"variants": [rules_from(dict(rules)) for rules in content["plan"]["variants"]]}
        manifest: Manifest = validator_of(Manifest)(
            content | {"plan": plan, "is_own": content.get("signature") == _signature(content)}
        )
        _check(manifest, content["fingerprint"])
        if "checksum" in content and content["checksum"] != _checksum(content):
            raise ValueError("its kind or its settings were edited, so they no longer match its games")
    except InputError:
        raise
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise damaged(folder, problem) from None
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
        raise damaged(folder, error) from None
    return manifest
