"""Plays Basic Rummy between bots at compiled speed, and says which is better, by how much, and why.

This module and `rummysim.bot` are the public interface. Names load on first use, so importing is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rummysim.errors import InputError, RecordError, RummysimError, StrategyError
from rummysim.version import VERSION

if TYPE_CHECKING:
    from rummysim.engine.cards import Card, Cards
    from rummysim.report.write import figures, write_report
    from rummysim.results.export import export
    from rummysim.results.load import load
    from rummysim.results.run import Run
    from rummysim.studies.api import compare, resume, simulate, sweep, tournament, tune
    from rummysim.studies.deadwood import deadwood

__version__ = VERSION
__all__ = [
    "Card", "Cards", "InputError", "RecordError", "RummysimError", "Run", "StrategyError", "compare", "deadwood",
    "export", "figures", "load", "resume", "simulate", "sweep", "tournament", "tune", "write_report",
]  # fmt: skip

_HOMES = {
    "engine.cards": ("Card", "Cards"),
    "report.writing": ("figures", "write_report"),
    "results.exporting": ("export",),
    "results.loading": ("load",),
    "results.run": ("Run",),
    "studies.api": ("compare", "resume", "simulate", "sweep", "tournament", "tune"),
    "studies.hands": ("deadwood",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"rummysim.{home}"), name)
    raise AttributeError(f"module 'rummysim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
