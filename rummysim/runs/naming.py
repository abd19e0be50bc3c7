"""This module reads a strategy's name, file or object into a `StrategySpec`: its source, given parameters and label."""

import dataclasses
import functools
import logging
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from rummysim.bots.find_class import decisions_of, declared_games, games_named, strategy_classes
from rummysim.bots.parameters import Parameter, declare
from rummysim.bots.programs.process import find_program
from rummysim.bots.sources.folders import find_submissions
from rummysim.bots.sources.own_files import Bounds, is_file, real
from rummysim.bots.sources.source import (
    ALONE,
    BUNDLED,
    Source,
    checksum_of,
    object_source,
    program_source,
    python_source,
)
from rummysim.common import limits
from rummysim.common.errors import InputError, quoted, suggestion
from rummysim.common.text import is_printable, listed
from rummysim.common.tomlfiles import read_toml
from rummysim.common.values import canonical, split_setting, unique_keys
from rummysim.games import FIRST_GAME, GAMES, game_type

log = logging.getLogger("rummysim")

STRATEGY_FORMAT = 1
_FILE = re.compile(r"(.+?\.(?:py|toml))\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)
_LABELLED = re.compile(r"([^:=]*)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class StrategySpec:
    """A `StrategySpec` is a strategy as the user named it. None of its code has been run."""

    label: str
    source: Source
    parameters: dict[str, Any] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    folder: str = ""  # Where a program runs.
    path: Path | None = None  # The file that gave the label, if one did.
    text: str = ""  # How to name it on the command line.
    about: str = ""  # What a TOML file says of it.
    declared: dict[str, Parameter] = field(default_factory=dict)  # A program's parameters.
    games: tuple[str, ...] = tuple(GAMES)  # The games that its TOML files allow.
    bundled: str = ""  # The bundled name, if any. Each game has its own bot of that name.
    given: dict[str, Any] = field(default_factory=dict)  # The parameters that were set on top of the bundled name.
    edited: tuple[str, ...] = ()  # Its files that have changed since its parameters were tuned.
    stored: tuple[str, str] | None = None  # If it comes from a run: its label there, and the run's folder.


@functools.cache
def _bundled_files(game: str) -> dict[str, Path]:
    prefix = game_type(game).bundled_prefix
    others = tuple(other.bundled_prefix for other in GAMES.values() if other.bundled_prefix)
    paths = (path for path in BUNDLED.glob(f"{prefix}[a-z]*.*") if path.suffix in (".py", ".toml"))
    return {path.stem.removeprefix(prefix): path for path in paths if prefix or not path.name.startswith(others)}


def bundled_names(game: str | None = None) -> list[str]:
    """Returns the names of the bundled strategies of one game, or of all games."""
    return sorted({name for known in ([game] if game else GAMES) for name in _bundled_files(known)})


def _settings(text: str) -> dict[str, Any]:
    pairs = [split_setting(part, "risk=0.4") for part in text.split(",") if part.strip()]
    unique_keys(pairs)
    return dict(pairs)


def _with(named: StrategySpec, parameters: Mapping[str, Any]) -> StrategySpec:
    replaced = {canonical(name) for name in parameters}
    kept, given = (
        {k: v for k, v in old.items() if canonical(k) not in replaced} for old in (named.parameters, named.given)
    )
    return dataclasses.replace(named, parameters=kept | dict(parameters), given=given | dict(parameters))


def _games_in(table: Mapping[str, Any], path: Path) -> tuple[str, ...]:
    if "games" not in table:  # A file from `tune` that names no game is for the first game.
        return (FIRST_GAME,) if "tuning" in table else tuple(GAMES)
    names = table["games"] if isinstance(table["games"], list) and table["games"] else [table["games"]]
    for name in names:
        if not games_named(name):
            raise InputError(f"{path} names the game {quoted(name)}. {suggestion(name, GAMES)}")
    return games_named(names)


def _edited_since(tuning: object, named: StrategySpec, game: str) -> tuple[str, ...]:
    then = tuning.get("files") if isinstance(tuning, dict) else None
    if not isinstance(then, dict):
        return ()
    files = for_game(named, game).source.files
    return tuple(name for name in then if name not in files or checksum_of(files[name]) != then[name])


def _with_mistakes(named: StrategySpec, values: dict[str, Any], game: str) -> tuple[StrategySpec, dict[str, Any]]:
    """Drops `mistakes` if it is 0, or else picks the `heuristic` that has it. Version 1's `tune` always wrote it."""
    if values["mistakes"] == 0:
        return named, {name: value for name, value in values.items() if name != "mistakes"}
    return _from_file(BUNDLED / f"_{game_type(game).bundled_prefix}heuristic.py", 0), values


def _from_toml(path: Path, depth: int, bounds: Bounds) -> StrategySpec:
    if depth >= limits.NESTING:
        raise InputError(f"{path}: strategy files name each other past the nesting limit of {limits.NESTING}.")
    table = read_toml(path)
    known = ["strategy", "parameters", "folder", "format", "about", "tuning", "games"]
    if unknown := [key for key in table if key not in known]:
        hint = suggestion(unknown[0], known)
        raise InputError(f"{path} has an unknown key {quoted(unknown[0])}. {hint} Values go under [parameters].")
    if str(table.get("format", STRATEGY_FORMAT)) != str(STRATEGY_FORMAT):
        raise InputError(f"{path} has format {quoted(table['format'])}. Upgrade rummysim to read it.")
    strategy, parameters = table.get("strategy"), table.get("parameters", {})
    if not isinstance(strategy, str) or not isinstance(parameters, dict):
        raise InputError(f'{path} needs a line like strategy = "heuristic", then a [parameters] table.')
    unique_keys(parameters)
    folder = path.parent / str(table.get("folder", ""))
    if not os.path.isdir(folder):
        raise InputError(f"{path} names the folder {quoted(table['folder'])}, which is not there.")
    named, allowed = _from_text(strategy.strip(), folder, depth + 1, bounds), _games_in(table, path)
    if named.bundled == "heuristic" and "mistakes" in parameters:
        named, parameters = _with_mistakes(named, parameters, allowed[0])
    named = dataclasses.replace(named, games=tuple(game for game in named.games if game in allowed))
    named = dataclasses.replace(named, edited=named.edited or _edited_since(table.get("tuning"), named, allowed[0]))
    if not strategy.strip().lower().startswith("exec:"):
        return dataclasses.replace(_with(named, parameters), about=str(table.get("about", "")))
    try:
        declared = {name: declare(name, given) for name, given in parameters.items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return dataclasses.replace(named, declared=declared, about=str(table.get("about", "")))


def _from_file(path: Path, depth: int, bounds: Bounds = ALONE) -> StrategySpec:
    bounds.check(path)
    if not is_file(path):
        beside = [str(other) for other in path.parent.glob(f"*{path.suffix}")] if len(str(path)) < 250 else []
        cure = (
            "A .toml file names it, so move the two together." if depth else "`rummysim new FILE.py` writes a starter."
        )
        hint = suggestion(path, beside[:20]) if beside else cure
        raise InputError(f"There is no strategy file {quoted(str(path))}. {hint}")
    is_toml = path.suffix.lower() == ".toml"
    named = _from_toml(path, depth, bounds) if is_toml else StrategySpec("", python_source(path, bounds))
    return dataclasses.replace(named, label=path.stem, path=path.absolute(), text=str(path))


def _runnable(program: str, folder: Path) -> str:
    """Returns the program's name, or raises if it cannot be run. On Windows, a strategy's own file gains its suffix."""
    if found := find_program(program, folder):
        whole = program + Path(found).suffix
        return whole if found == os.path.abspath(folder / whole) else program
    path, cure = program if os.path.dirname(program) else f"./{program}", "Check its name and PATH."
    if find_program(path, folder):
        cure = f"For the one in this folder, write exec:{path}"
    elif is_file(folder / program):
        cure = "Put its interpreter in front, as in exec:node bot.js"
        cure += "." if os.name == "nt" else f", or make it executable and write exec:{path}"
    raise InputError(f"There is no program {quoted(program)} that can be run. {cure}")


def _from_command(text: str, folder: Path, bounds: Bounds, typed: bool) -> StrategySpec:
    try:
        command = tuple(word.strip('"') for word in shlex.split(text, posix=os.name != "nt"))
    except ValueError as error:
        raise InputError(f"Cannot read the command {quoted(text)}: {error}.") from None
    if not command or "\0" in text:
        raise InputError('exec: needs a command, as in "exec:node bot.js".')
    command = (_runnable(command[0], folder), *command[1:])
    source = program_source(command, folder, bounds, typed=typed)
    script = next((Path(source.origin, name) for name in list(source.files)[:1] if Path(name).name in text), None)
    return StrategySpec((script or Path(command[0])).stem, source, {}, command, str(folder.absolute()), script)


@functools.cache
def _from_bundled(name: str, game: str) -> StrategySpec:
    found = for_game(_from_file(_bundled_files(game)[name], 0), game)
    return dataclasses.replace(found, label=name, path=None, games=tuple(GAMES), bundled=name, given={})


def for_game(spec: StrategySpec, game: str) -> StrategySpec:
    """Returns the spec with its bundled name resolved to the game's own bot, if the game has one of that name."""
    if spec.bundled not in bundled_names(game):
        return spec
    own = _with(_from_bundled(spec.bundled, game), spec.given)
    return dataclasses.replace(
        spec, source=own.source, parameters=own.parameters, about=spec.about if spec.path else own.about
    )


def _in_a_run(text: str, folder: Path) -> tuple[str, Path, str] | None:
    """Splits LABEL@RUN:SETTINGS at the `@` that a folder follows. Labels and paths may hold `@` and `:` too."""
    for at in re.finditer("@", text):
        label, rest = text[: at.start()].strip(), text[at.end() :].strip()
        for run, settings in ((rest, ""), rest.rpartition(":")[::2]):
            if label and run and os.path.isdir(path := folder / os.path.expanduser(run)):
                return label, path, settings
    return None


def _from_run(label: str, path: Path, bounds: Bounds) -> StrategySpec:
    from rummysim.runs.store.stored_strategies import stored_strategy

    if bounds.submission:
        raise InputError(f"A submission cannot take {label} from the run {path}. Copy the strategy's files instead.")
    entrant, source = stored_strategy(path, label)
    values, run = entrant.parameters, Path(os.path.abspath(path))
    declared = {name: declare(name, value) for name, value in values.items() if entrant.command}
    return StrategySpec(
        f"{entrant.label.partition(':')[0]}@{run.name}", source, values, entrant.command, entrant.folder,
        declared=declared, stored=(entrant.label, str(run)),
    )  # fmt: skip


def _from_text(text: str, folder: Path, depth: int, bounds: Bounds) -> StrategySpec:
    if text.lower().startswith("exec:"):
        return _from_command(text[5:], folder, bounds, typed=not depth)
    if stored := _in_a_run(text, folder):
        named, settings = _from_run(*stored[:2], bounds), _settings(stored[2])
    elif file := _FILE.fullmatch(text):
        written = os.path.expanduser(file[1])
        path = folder / (written if is_file(folder / written) else written.replace("\\", "/"))
        named, settings = _from_file(path, depth, bounds), _settings(file[2] or "")
    elif "@" in text:
        run = quoted(text.rpartition("@")[2])
        cure = "A .toml file names it, so move the two together" if depth else "Write LABEL@RUN, as in mine@runs/monday"
        raise InputError(f"There is no run folder {run}. {cure}.")
    else:
        name, _, rest = text.partition(":")
        if canonical(name) not in bundled_names():
            files = [f"{name}{suffix}" for suffix in (".py", ".toml") if is_file(folder / f"{name}{suffix}")]
            hint = f"Did you mean {files[0]}?" if files else suggestion(name, bundled_names())
            raise InputError(f"There is no strategy {quoted(name)}. {hint} A file's name ends in .py or .toml.")
        game = next(game for game in GAMES if canonical(name) in bundled_names(game))
        named, settings = _from_bundled(canonical(name), game), _settings(rest)
    shown = ",".join(f"{key}={value}" for key, value in settings.items())
    return dataclasses.replace(_with(named, settings), label=named.label + (f":{shown}" if shown else ""))


def _from_argument(text: str, bounds: Bounds) -> StrategySpec:
    return dataclasses.replace(_from_text(text, Path(), 0, bounds), text=text)


def _labelled(label: str, named: StrategySpec) -> StrategySpec:
    label = label.strip()
    is_visible = all(map(is_printable, label)) and any(map(str.isprintable, label))
    if not is_visible or len(label) > limits.LABEL_LENGTH or set(label) & set(":="):
        raise InputError(
            f"{quoted(label)} cannot be a label. Use 1 to {limits.LABEL_LENGTH} visible characters, no : or =."
        )
    return dataclasses.replace(named, label=label, path=None, text=f"{label}={named.text}")


def name_strategy(given: Any, bounds: Bounds = ALONE) -> StrategySpec:
    """Returns the spec for text, a path, a module, a class, an instance, or a pair of a label and one of these."""
    if isinstance(given, StrategySpec):
        return given
    if isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], str):
        return _labelled(given[0], name_strategy(given[1], bounds))
    if isinstance(given, str | os.PathLike):
        text = os.fspath(given).strip()
        file, labelled = _FILE.fullmatch(text), _LABELLED.fullmatch(text)
        if labelled and not (file and is_file(Path(file[1]))):
            return _labelled(labelled[1], _from_argument(labelled[2].strip(), bounds))
        return _from_argument(text, bounds)
    decides = any(callable(getattr(given, name, None)) for name in decisions_of(declared_games(given)))
    if isinstance(given, ModuleType) and given.__name__ != "__main__":
        path = Path(getattr(given, "__file__", None) or "")
        if is_file(path) and path.name != "__init__.py" and (decides or strategy_classes(given, lambda name: False)):
            return _from_file(path, 0, bounds)
    if not decides and hasattr(type(given), "manifest"):
        raise InputError("That is a run's results, and not a strategy. Give a file, such as a training's `.strategy`.")
    if not decides:
        raise InputError(
            f"{quoted(given)} is not a strategy: it has none of {listed(decisions_of(declared_games(given)))}."
        )
    name = getattr(given, "__name__", type(given).__name__).strip("_")
    return StrategySpec(name, object_source(given), text=f"{name}.py")


def as_list(given: Any) -> list[Any]:
    """Returns a list of strategies from a single strategy, an iterable, or a dictionary by label."""
    if isinstance(given, Mapping):
        return list(given.items())
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


@dataclass(frozen=True)
class Field:
    """A `Field` holds the strategies that some names and folders stand for."""

    specs: list[StrategySpec]
    unreadable: dict[str, str]  # Why each of the other files in a folder could not be read.
    passed_over: dict[str, str]  # Why each submission that is not a strategy file was left out.
    words: list[str]  # How to name them all on the command line.


def _is_folder(item: Any) -> bool:
    return isinstance(item, str | os.PathLike) and str(item) not in bundled_names() and os.path.isdir(item)


def name_entrants(given: Any) -> Field:
    """Returns the field for the given strategies and folders. Entrants are rivals, so none gets another's files."""
    entrants, unreadable, passed_over, words = [], {}, dict[str, str](), []
    items = as_list(given)
    named = {place: name_strategy(item) for place, item in enumerate(items) if not _is_folder(item)}
    mains = {place: next(iter(spec.source.files), "") for place, spec in named.items() if not spec.source.is_bundled}
    mains_of = {place: real(named[place].source.home / name) for place, name in mains.items()}
    for place, item in enumerate(items):
        if place not in named:
            found = find_submissions(Path(item))
            passed_over |= found.passed_over
            if found.without_code:
                log.warning("In %s there is no bot in %s.", item, listed(found.without_code, limits.ENTRANTS))
            for path, bounds in found.strategies.items():
                try:
                    label = path.relative_to(item).with_suffix("").as_posix()
                    entrants.append(dataclasses.replace(_from_file(path, 0, bounds), label=label))
                except InputError as error:
                    unreadable[path.relative_to(item).as_posix()] = str(error)
        else:
            rivals = frozenset(mains_of.values()) - {mains_of.get(place)}
            is_near = place in mains_of and any(rival.is_relative_to(mains_of[place].parent) for rival in rivals)
            entrants.append(name_strategy(item, Bounds(rivals=rivals)) if is_near else named[place])
        words.append(os.fspath(item) if isinstance(item, str | os.PathLike) else entrants[-1].text)
        if len(entrants) > limits.ENTRANTS:
            raise InputError(f"There are more entrants than the limit of {limits.ENTRANTS}.")
    return Field(tell_apart(entrants), unreadable, passed_over, words)


def tell_apart(strategies: Sequence[StrategySpec]) -> list[StrategySpec]:
    """Makes the labels unique: files of the same name gain their folders, and labels that still clash are numbered."""
    labels = [strategy.label for strategy in strategies]
    for _ in range(limits.NESTING):
        pairs = {
            (label, strategy.path and strategy.path.parent) for label, strategy in zip(labels, strategies, strict=True)
        }
        homes = Counter(label for label, _ in pairs)
        for index, strategy in enumerate(strategies):
            depth = labels[index].partition(":")[0].count("/")
            if homes[labels[index]] > 1 and strategy.path and depth < len(strategy.path.parents) - 1:
                labels[index] = f"{strategy.path.parents[depth].name}/{labels[index]}"
    taken: list[str] = []
    for label in labels:
        visible = "".join(letter if is_printable(letter) else "?" for letter in label)
        candidates = (visible if copy == 1 else f"{visible}#{copy}" for copy in range(1, len(labels) + 2))
        taken.append(next(name for name in candidates if name not in taken))
    return [dataclasses.replace(s, label=label) for s, label in zip(strategies, taken, strict=True)]
