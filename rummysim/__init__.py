"""rummysim plays rummy between bots at compiled speed, and says which is better, by how much, and why.

This module, `rummysim.bot` and `rummysim.env` are the public interface. Names load on first use, so importing is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rummysim.common.errors import InputError, RecordError, RummysimError, StrategyError
from rummysim.common.version import VERSION

if TYPE_CHECKING:
    from rummysim.engine.cards import Card, Cards
    from rummysim.runs.results.run import Run
    from rummysim.studies.balance.study import balance
    from rummysim.studies.compare.study import compare
    from rummysim.studies.export import export
    from rummysim.studies.imported.study import import_records
    from rummysim.studies.load import load
    from rummysim.studies.resume import resume
    from rummysim.studies.simulate.study import simulate
    from rummysim.studies.sweep.study import sweep
    from rummysim.studies.tournament.study import tournament
    from rummysim.studies.train.study import train
    from rummysim.studies.tune.study import tune
    from rummysim.studies.write_report import figures, write_report
    from rummysim.tools.advise import advise
    from rummysim.tools.deadwood import deadwood
    from rummysim.tools.game import Game
    from rummysim.tools.position import ask, position
    from rummysim.tools.verify import verify

__version__ = VERSION
__all__ = [
    "Card", "Cards", "Game", "InputError", "RecordError", "RummysimError", "Run", "StrategyError", "advise", "ask",
    "balance", "compare", "deadwood", "export", "figures", "import_records", "load", "position", "resume", "simulate",
    "sweep", "tournament", "train", "tune", "verify", "write_report",
]  # fmt: skip

_HOMES = {
    "engine.cards": ("Card", "Cards"),
    "runs.results.run": ("Run",),
    "studies.balance.study": ("balance",),
    "studies.compare.study": ("compare",),
    "studies.export": ("export",),
    "studies.imported.study": ("import_records",),
    "studies.load": ("load",),
    "studies.resume": ("resume",),
    "studies.simulate.study": ("simulate",),
    "studies.sweep.study": ("sweep",),
    "studies.tournament.study": ("tournament",),
    "studies.train.study": ("train",),
    "studies.tune.study": ("tune",),
    "studies.write_report": ("figures", "write_report"),
    "tools.advise": ("advise",),
    "tools.deadwood": ("deadwood",),
    "tools.game": ("Game",),
    "tools.position": ("ask", "position"),
    "tools.verify": ("verify",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"rummysim.{home}"), name)
    raise AttributeError(f"module 'rummysim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
