"""Plays Basic Rummy or gin between bots at compiled speed, and says which is better, by how much, and why.

This module, `rummysim.bot` and `rummysim.env` are the public interface. Names load on first use, so importing is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rummysim.errors import InputError, RecordError, RummysimError, StrategyError
from rummysim.kinds import KINDS
from rummysim.version import VERSION

if TYPE_CHECKING:
    from rummysim.engine.cards import Card, Cards
    from rummysim.report.write import figures, write_report
    from rummysim.results.export import export
    from rummysim.results.load import load
    from rummysim.results.run import Run
    from rummysim.studies.advise import advise
    from rummysim.studies.deadwood import deadwood
    from rummysim.studies.game import Game
    from rummysim.studies.kinds.compare import compare
    from rummysim.studies.kinds.imported import import_records
    from rummysim.studies.kinds.simulate import simulate
    from rummysim.studies.kinds.sweep import sweep
    from rummysim.studies.kinds.tournament import tournament
    from rummysim.studies.kinds.train import train
    from rummysim.studies.kinds.tune import tune
    from rummysim.studies.position import ask, position
    from rummysim.studies.resume import resume
    from rummysim.studies.verify import verify

__version__ = VERSION
__all__ = [
    "Card", "Cards", "Game", "InputError", "RecordError", "RummysimError", "Run", "StrategyError", "advise", "ask",
    "compare", "deadwood", "export", "figures", "import_records", "load", "position", "resume", "simulate", "sweep",
    "tournament", "train", "tune", "verify", "write_report",
]  # fmt: skip

_HOMES = {
    "engine.cards": ("Card", "Cards"),
    "report.write": ("figures", "write_report"),
    "results.export": ("export",),
    "results.load": ("load",),
    "results.run": ("Run",),
    "studies.resume": ("resume",),
    **{f"studies.kinds.{kind}": (kind,) for kind in KINDS},
    "studies.advise": ("advise",),
    "studies.deadwood": ("deadwood",),
    "studies.game": ("Game",),
    "studies.kinds.imported": ("import_records",),
    "studies.position": ("ask", "position"),
    "studies.verify": ("verify",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"rummysim.{home}"), name)
    raise AttributeError(f"module 'rummysim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
