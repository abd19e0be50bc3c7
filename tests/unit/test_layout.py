"""Imports run one way, and each kind of run, game and house rule has one home."""

import ast
import functools
import graphlib
import re
import tomllib

import pytest
from helpers import ROOT

from rummysim.bot_api.view import as_view
from rummysim.games import GAMES
from rummysim.games.presets import rules_for
from rummysim.records.referee import Referee
from rummysim.studies import KINDS

PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "rummysim").rglob("*.py")
}
# They are in the order of the table in docs/architecture.md. Each may import only those before it.
LAYERS = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text("utf-8").split("\n## ")[0], re.M)


@functools.cache
def nodes_of(module):
    return list(ast.walk(ast.parse(PATHS[module].read_text(encoding="utf-8"))))


def imports_of(module):
    """Imports within functions, and those that are only for types, count too."""
    found = {alias.name for node in nodes_of(module) if isinstance(node, ast.Import) for alias in node.names}
    for node in nodes_of(module):
        if isinstance(node, ast.ImportFrom):
            found |= {name if (name := f"{node.module}.{alias.name}") in PATHS else node.module for alias in node.names}
    return found & PATHS.keys()


def inside(module, package):
    return f"{module}.".startswith(f"rummysim.{package}.")


def test_every_package_is_a_layer_and_is_shipped():
    packages = {module for module, path in PATHS.items() if path.name == "__init__.py"}
    assert {name.split(".")[1] for name in packages - {"rummysim"}} == set(LAYERS)
    assert packages < set(tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"])


def test_there_is_no_circle_of_imports():
    graphlib.TopologicalSorter({module: imports_of(module) for module in PATHS}).prepare()


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_no_later_one(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    pairs = [(module, used) for module in PATHS if inside(module, layer) for used in imports_of(module)]
    assert pairs and not [pair for pair in pairs if any(inside(pair[1], other) for other in later)]


@pytest.mark.parametrize(("package", "names"), [("studies", KINDS), ("games", tuple(GAMES))])
def test_nothing_outside_a_folder_imports_from_it_or_asks_for_it_by_name(package, names):
    lists_them = {"rummysim", "rummysim.games", "rummysim.commands.help_pages"}
    for module in PATHS.keys() - lists_them:
        others = [name for name in names if not inside(module, f"{package}.{name}")]
        assert not [used for used in imports_of(module) for name in others if inside(used, f"{package}.{name}")], module
        tests = [node for node in nodes_of(module) if isinstance(node, ast.Compare | ast.MatchValue)]
        assert not {getattr(part, "value", None) for node in tests for part in ast.walk(node)} & set(others), module


@pytest.mark.parametrize("game", GAMES)
def test_check_and_the_view_know_every_house_rule(game):
    rules = GAMES[game].rules
    assert {name for change in rules.single_changes() for name in change} == rules.ranges().keys()
    shown = []
    for change in [{}, *(change for change in rules.single_changes() if change != {"hand_size": 10})]:
        seen = as_view(Referee(rules_for(game, **change), 2).hand).rules
        shown.append(tuple(getattr(seen, name) for name in rules.usual_numbers()))
    assert len(set(shown)) == len(shown) > len(rules.ranges())
