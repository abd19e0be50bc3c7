"""The file search.json holds the finished steps of a search for parameters."""

import dataclasses
import json
import logging
from dataclasses import dataclass, field
from pathlib import Path

from rummysim.common.files import write_atomically
from rummysim.common.values import Setting
from rummysim.jit.object_cache import digest
from rummysim.runs.store.manifest import RUN_FORMAT

log = logging.getLogger("rummysim")
SEARCH = "search.json"


@dataclass(frozen=True)
class Generation:
    rounds: int
    games: int
    candidates: list[dict[str, Setting]]
    rates: list[float]  # Each candidate's judged figure: its win rate, or its points.
    losses: list[float]  # What CMA-ES was told.
    noise: float  # The share of the spread of the rates that luck explains.
    centre: dict[str, Setting]


@dataclass(frozen=True)
class Probe:
    value: Setting
    change: float
    low: float | None
    high: float | None
    rate: list[float] | None = None  # The judged figure at `value`, with its bounds. Older logs lack it.


@dataclass
class SearchLog:
    generations: list[Generation] = field(default_factory=list)
    probes: dict[str, Probe] = field(default_factory=dict)
    probe_games: int = 0
    gains: dict[str, list[float]] = field(default_factory=dict)  # Each parameter's part of the gain, with bounds.

    @property
    def games(self) -> int:
        return self.probe_games + sum(generation.games for generation in self.generations)


def _checksum(content: object) -> str:
    return digest([json.dumps(content).encode()])


def write_search(folder: Path, search: SearchLog) -> None:
    content = dataclasses.asdict(search)
    text = json.dumps({"format": RUN_FORMAT, "checksum": _checksum(content), "search": content})
    write_atomically(folder / SEARCH, text.encode(), durable=True)


def read_search(folder: Path) -> SearchLog:
    """Returns the search log, or an empty log if it is missing or damaged. A new search gives the same results."""
    try:
        stored = json.loads((folder / SEARCH).read_bytes())
        content = stored["search"]
        if stored["format"] == RUN_FORMAT and stored["checksum"] == _checksum(content):
            generations = [Generation(**generation) for generation in content["generations"]]
            probes = {name: Probe(**probe) for name, probe in content["probes"].items()}
            return SearchLog(generations, probes, content["probe_games"], content.get("gains", {}))
    except FileNotFoundError:
        return SearchLog()
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        pass
    log.warning("%s is damaged, and is left out.", folder / SEARCH)
    return SearchLog()
