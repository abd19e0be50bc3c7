"""The package's layers, and the one home of each kind of run and each house rule."""

import ast
import re
import tomllib

import pytest
from helpers import ROOT

from rummysim.bot_api.view import as_view
from rummysim.engine.rules import ranges_of, single_changes
from rummysim.games import GAMES
from rummysim.games.presets import rules_for
from rummysim.kinds import IMPORTED, KINDS
from rummysim.records.referee import Referee

PACKAGE = ROOT / "rummysim"
# In the order of the table in docs/architecture.md. Each may import only those before it.
LAYERS = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text("utf-8").split("\n## ")[0], re.M)


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports_of(path):
    statements = (node for node in nodes_of(path) if isinstance(node, ast.Import | ast.ImportFrom))
    return {f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for node in statements for alias in node.names}


def test_every_package_is_a_layer_and_is_shipped():
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in PACKAGE.rglob("__init__.py")}
    assert {name.split(".")[1] for name in packages - {"rummysim"}} == set(LAYERS)
    assert packages < set(tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"])


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    imported = {name for path in (PACKAGE / layer).rglob("*.py") for name in imports_of(path)}
    used = {name.split(".")[1] for name in imported if name.startswith("rummysim.")} & set(LAYERS)
    assert layer in used and used <= ({"stats"} if layer == "stats" else set(LAYERS[: LAYERS.index(layer) + 1]))


@pytest.mark.parametrize("layer", ["results", "studies", "report", "cli"])
def test_each_kind_of_run_has_one_module_and_no_branch_elsewhere(layer):
    assert {path.stem for path in (PACKAGE / layer / "kinds").glob("[a-z]*.py")} == {*KINDS, IMPORTED}
    for path in set((PACKAGE / layer).glob("*.py")) - {PACKAGE / "cli/help_pages.py"}:  # That lists every command.
        tests = [node for node in nodes_of(path) if isinstance(node, ast.Compare | ast.Dict | ast.MatchValue)]
        assert not {getattr(part, "value", None) for node in tests for part in ast.walk(node)} & set(KINDS), path
        assert path.name in ("parameter_search.py", "main.py") or not any(
            f"{layer}.kinds." in name for name in imports_of(path)
        )


@pytest.mark.parametrize("game", GAMES)
def test_check_and_the_view_know_every_house_rule(game):
    assert {name for change in single_changes(game) for name in change} == ranges_of(game).keys() - {"game"}
    shown = []
    for change in [{}, *(change for change in single_changes(game) if change != {"hand_size": 10})]:
        rules = as_view(Referee(rules_for(game, **change), 2).hand).rules
        shown.append(tuple(getattr(rules, name) for name in rules_for().as_numbers(2)))
    assert len(set(shown)) == len(shown) >= len(ranges_of(game))
