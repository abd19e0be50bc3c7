"""This module finds the strategies in a folder of submissions, and explains why other entries are left out."""

import ast
import difflib
import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rummysim.bots.find_class import decisions_in_text, looks_like_a_strategy
from rummysim.bots.sources.mentioned_files import SCRIPT_SUFFIXES, syntax_tree
from rummysim.bots.sources.own_files import Bounds, OwnFiles, is_file, real
from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.files import read_bytes
from rummysim.common.tomlfiles import read_toml

_MARKS = {"manifest.json", "pyvenv.cfg", "conda-meta"}  # These mark a run folder or a virtual environment.
_LIBRARIES, _BUILD_FOLDERS = {"node_modules", "site-packages"}, {"build", "dist", "target", "tests", "test"}
_OF_TOOLS = re.compile(r"_.*|test_.*|.*_test\.py|setup\.py|conftest\.py|noxfile\.py")
_CURES = {
    ".ipynb": "is a notebook. Save its code as a .py file",
    **dict.fromkeys((".zip", ".tar", ".gz", ".tgz", ".rar", ".7z"), "is an archive. Unpack it"),
    **dict.fromkeys(
        (SCRIPT_SUFFIXES | {".c", ".cpp", ".cc", ".cs", ".rs", ".kt", ".class"}) - {".py"},
        'may be a program. Enter it with a .toml file beside it that says strategy = "exec:COMMAND"',
    ),
}


@dataclass(frozen=True)
class Submissions:
    strategies: dict[Path, Bounds]  # Includes broken strategies, but not helpers and tests.
    passed_over: dict[str, str]  # By name, what looks like a submission but cannot be entered, and why.
    without_code: list[str]  # The remaining subfolders that have no strategy.


def _files_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        skipped = _MARKS & {*names, *folders}
        others = _LIBRARIES if Path(parent) == folder else _LIBRARIES | _BUILD_FOLDERS  # A team may be called dist.
        folders[:] = [] if skipped else sorted(name for name in folders if name[0] not in "._" and name not in others)
        paths = (Path(parent, name) for name in ([] if skipped else sorted(names)) if not name.startswith("."))
        found += [path for path in paths if path.suffix.lower() in (*_CURES, ".py", ".toml") and is_file(path)]
        if sum(path.suffix.lower() in (".py", ".toml") for path in found) > 10 * limits.ENTRANTS:
            raise InputError(f"{folder} holds more bots than the limit of {limits.ENTRANTS} entrants.")
    return found


def _strategy_line(path: Path) -> str | None:
    """Returns a TOML file's `strategy` value, "" if the file is broken, or None if it is not a strategy file."""
    try:
        if "strategy" in (table := read_toml(path)):
            return str(table["strategy"]).strip()
        return "" if difflib.get_close_matches("strategy", table, cutoff=0.8) else None
    except InputError:
        return ""


def _statements(path: Path) -> list[ast.stmt]:
    with suppress(InputError):
        return list((syntax_tree(read_bytes(path, limits.STRATEGY_FILE_MB)) or ast.Module([], [])).body)
    return []


def _defines_a_decision(path: Path) -> bool:
    decisions = decisions_in_text(statements := _statements(path))
    return any(
        (isinstance(node, ast.FunctionDef) and node.name in decisions)
        or (isinstance(node, ast.ClassDef) and looks_like_a_strategy(node, decisions))
        for node in statements
    )


def _imported_names(path: Path) -> set[str]:
    nodes = [
        node for top in _statements(path) for node in ast.walk(top) if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    dotted = [f"{getattr(node, 'module', '')}.{alias.name}" for node in nodes for alias in node.names]
    return {part for name in dotted for part in name.split(".")}


def _named_by(path: Path, line: str) -> list[Path]:
    """Returns the files that the strategy line of a TOML file names."""
    with suppress(ValueError):
        words = shlex.split(line[5:]) if line.lower().startswith("exec:") else [line.partition(":")[0]]
        return [Path(os.path.normpath(path.parent / word)) for word in words if is_file(path.parent / word)]
    return []


def _with_helpers(path: Path) -> set[Path]:
    with suppress(InputError):
        own = OwnFiles(real(path.parent) / path.name, Bounds())
        own.follow(own.add(own.folder / path.name, is_code=True))
        return {path, *(Path(os.path.normpath(path.parent / name)) for name in own.files)}
    return {path}


def _parts_of_programs(lines: dict[Path, str]) -> set[Path]:
    """Returns the files that the programs use, leaving out Python bots, so that no program can claim a rival."""
    parts = {part for path, line in lines.items() for named in _named_by(path, line) for part in _with_helpers(named)}
    return {part for part in parts if part.suffix != ".py" or not _defines_a_decision(part)}


def _bounds(folder: Path, strategies: list[Path], lines: dict[Path, str]) -> dict[Path, Bounds]:
    """Returns each strategy's bounds: the largest folder that holds no rival, or else only the files that it names."""
    top, places = real(folder), {path: real(path.parent) / path.name for path in strategies}
    named = {path: {real(file) for file in _named_by(path, lines.get(path, ""))} for path in strategies}
    # A file that only sets parameters, and a script that is not a bot, are nobody's rivals.
    bots = [p for p in strategies if lines.get(p, "").lower().startswith("exec:") or _defines_a_decision(p)]
    homes = {}
    for path, place in places.items():
        others = [places[bot] for bot in bots if bot != path and (path in bots or places[bot] not in named[path])]
        levels = [level for level in place.parents if top in level.parents]
        homes[path] = [level for level in levels if not any(other.is_relative_to(level) for other in others)][-1:]
    bounds = {}
    for path, place in places.items():
        theirs = {file for bot in bots if bot != path for file in (places[bot], *homes[bot])}
        team = top.joinpath(*place.relative_to(top).parts[:-1][:1])
        whole = homes[path][0] if homes[path] else None
        bounds[path] = Bounds(whole, True) if whole else Bounds(team, False, frozenset(theirs))
    return bounds


def _helpers(folder: Path, modules: list[Path]) -> set[Path]:
    """Returns the modules that are not strategies and that another file of the same submission uses."""
    used, imported = set[Path](), dict[str, set[str]]()
    team = {path: "" if path.parent == folder else path.relative_to(folder).parts[0] for path in modules}
    for path in modules:
        used |= _with_helpers(path) - {Path(os.path.normpath(path))}
        imported.setdefault(team[path], set()).update(_imported_names(path) - {path.stem})
    elsewhere = {
        p for p in modules if p.parent != folder and p.stem in imported.get(team[p], set()) | imported.get("", set())
    }
    return {path for path in (used | elsewhere).intersection(modules) if not _defines_a_decision(path)}


def find_submissions(folder: Path) -> Submissions:
    files = _files_in(folder)
    entered = [path for path in files if not _OF_TOOLS.fullmatch(path.name)]
    lines = {p: line for p in entered if p.suffix.lower() == ".toml" and (line := _strategy_line(p)) is not None}
    programs = {path: line for path, line in lines.items() if line.lower().startswith("exec:")}
    modules, parts = [path for path in entered if path.suffix.lower() == ".py"], _parts_of_programs(programs)
    used = _helpers(folder, modules) | {path for path in files if Path(os.path.normpath(path)) in parts}
    strategies = [path for path in entered if path in lines or (path in modules and path not in used)]
    passed_over = {}
    if not any(path.parent == folder for path in programs):
        stems = {path.stem for path in strategies if path.parent == folder}
        loose = [p for p in entered if p.parent == folder and p.suffix.lower() in _CURES and p.stem not in stems]
        passed_over = {path.name: f"{path.name} {_CURES[path.suffix.lower()]}." for path in loose if path not in used}
    without_code = []
    for team in sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] not in "._"):
        if not any(team in path.parents for path in (*strategies, *used)):
            own = [path for path in files if team in path.parents and path.suffix.lower() != ".toml"]
            if own:
                cure = _CURES.get(
                    own[0].suffix.lower(), "is not entered, since its name is that of a helper, a test or a tool"
                )
                passed_over[team.name] = f"{own[0].relative_to(folder).as_posix()} {cure}."
            elif not any(team.glob("*/manifest.json")) and not any((team / mark).exists() for mark in _MARKS):
                without_code.append(team.name)
    if not strategies:
        raise InputError(
            " ".join([f"There are no .py or .toml strategies in {folder}.", *list(passed_over.values())[:3]])
        )
    return Submissions(_bounds(folder, strategies, lines), passed_over, without_code)
