"""This module collects the descriptions and parameters that the `strategies` command lists."""

from collections.abc import Sequence
from dataclasses import dataclass

from rummysim.bots.parameters import Parameter, checked_values
from rummysim.common.errors import StrategyError
from rummysim.common.values import Setting
from rummysim.runs.naming import bundled_names, for_game, name_entrants
from rummysim.runs.options import Options
from rummysim.runs.plans.batch import Failure
from rummysim.runs.worker_pool import WorkerPool


@dataclass(frozen=True)
class Entry:
    name: str
    about: str
    parameters: dict[str, Parameter]
    values: dict[str, Setting]
    preset: bool  # The entry is another strategy with some parameters set.
    games: list[str]


def describe(options: Options, names: Sequence[str] | None) -> list[Entry]:
    game = options.rules.game
    specs = [for_game(spec, game) for spec in name_entrants(names or bundled_names(game)).specs]
    with WorkerPool(options) as pool:
        infos = pool.inspect(specs, compile=False)
    entries = []
    for spec, info in zip(specs, infos, strict=True):
        if isinstance(info, Failure):
            raise StrategyError(info.in_full())
        values = checked_values(spec.label, info.parameters, spec.parameters)
        games = [game for game in info.games if game in spec.games]
        entries.append(
            Entry(spec.label, spec.about or info.about, info.parameters, values, bool(spec.parameters), games)
        )
    return entries
