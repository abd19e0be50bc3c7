"""Lists the public surface: names, arguments, flags, the results' attributes and the keys of all JSON.

`python tests/surface.py` prints it, to be kept in tests/data/surface/ under the version's number.
"""

import contextlib
import inspect
import io
import json
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

import typer

import rummysim
from rummysim import bot, env
from rummysim.cli import main
from rummysim.engine.view import RulesInPlay
from rummysim.studies.options import PlayOptions

RECORD = Path(__file__).absolute().parent / "data" / "format-1" / "record.jsonl"
# Each study stores its run in a folder of its own name, for those that follow.
COMMANDS = {
    "simulate": "greedy random --games 4 --seed 1 --out simulate",
    "tournament": "greedy random miser --games 4 --seed 1 --out tournament",
    "compare": "greedy random --seed 1 --out compare",
    "sweep": "greedy random --vary target=5,9 --games 4 --seed 1 --out sweep",
    "tune": "miser --games 4000 --rule target=1 --seed 1 --folder tune",
    "train": "--from champion --games 200 --rule target=1 --seed 1 --folder train",
    "resume": "simulate --dry-run",
    "replay": "simulate",
    "review": "simulate random --games 1",
    "advise": "--hand 7h,8h,Kd --discards 2s",
    "import": f"{shlex.quote(str(RECORD))} --out import",
    "check": "greedy",
    "strategies": "heuristic",
    "rules": "",
}
# The keys under these are the user's own words.
OPEN_TABLES = ("nash", "disqualified", "values")


def _key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in _key_paths(item, path)}
    if not isinstance(value, dict) or path.rpartition(".")[2] in OPEN_TABLES:
        return set()
    paths = {key: f"{path}.{key}".lstrip(".") for key in value}
    return {*paths.values(), *(found for key in value for found in _key_paths(value[key], paths[key]))}


def _names():
    found = {"options": list(PlayOptions.__annotations__)}
    for module in (rummysim, bot, env):
        found[module.__name__] = module.__all__
        for name in module.__all__:
            if inspect.isfunction(member := getattr(module, name)):
                found[f"{module.__name__}.{name}"] = [
                    f"{place}:{p}" for place, p in enumerate(inspect.signature(member).parameters)
                ]
    for cls in (
        bot.Card,
        bot.Cards,
        bot.Move,
        bot.View,
        bot.World,
        RulesInPlay,
        bot.HandEnd,
        bot.GameEnd,
        rummysim.Game,
    ):
        found[cls.__name__] = sorted(name for name in vars(cls) if not name.startswith("_"))
    for name, command in typer.main.get_command(main.app).commands.items():
        found[f"rummysim {name}"] = [flag for option in command.params for flag in option.opts if flag.startswith("-")]
    return found


def surface(docs):
    """It plays small runs in the current folder. A result's attribute is public if docs/python.md names it."""
    found, documented = _names(), set(re.findall(r"`(\w+)(?:\(\))?`", (docs / "python.md").read_text(encoding="utf-8")))
    for command, arguments in COMMANDS.items():
        with contextlib.redirect_stdout(io.StringIO()) as output:
            assert main.run([command, *shlex.split(arguments), "--json"]) == 0
        found[f"{command} --json"] = sorted(_key_paths(json.loads(output.getvalue())))
        if Path(command).is_dir():
            run = rummysim.load(command)
            found[f"{command} result"] = sorted(documented & set(dir(run)))
            for name in found[f"{command} result"]:
                if hasattr(frame := getattr(run, name), "columns"):
                    found[f"{command} result.{name}"] = list(frame.columns)
    gin = rummysim.simulate(["greedy", "random"], 4, rules="gin", seed=1)
    found["gin JSON"] = sorted(_key_paths(gin.to_dict()))
    found |= {f"gin result.{name}": list(getattr(gin, name).columns) for name in ("hands", "moves")}
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        json.dump(surface(Path(rummysim.__file__).parents[1] / "docs"), sys.stdout, indent=1)
