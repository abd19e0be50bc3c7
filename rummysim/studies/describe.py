"""What strategies say of themselves."""

from collections.abc import Sequence
from dataclasses import dataclass

from rummysim.bots.naming import bundled_names, name_entrants
from rummysim.bots.parameters import Parameter, settle
from rummysim.errors import StrategyError
from rummysim.plans.batch import Failure
from rummysim.studies.options import Options
from rummysim.studies.worker_pool import WorkerPool
from rummysim.values import Setting
from rummysim.workers.worker import Profile


@dataclass(frozen=True)
class Entry:
    name: str
    about: str
    parameters: dict[str, Parameter]
    values: dict[str, Setting]
    preset: bool  # It is another strategy with some parameters set.


def describe(options: Options, names: Sequence[str] | None) -> list[Entry]:
    named, _ = name_entrants(names or bundled_names())
    with WorkerPool(options) as pool:
        profiles = pool.inspect(named, compile=False)
    entries = []
    for one in named:
        profile = profiles.get(one.source.digest, Profile("A program."))
        if isinstance(profile, Failure):
            raise StrategyError(profile.in_full())
        values = settle(one.label, profile.parameters, one.parameters)
        entries.append(Entry(one.label, one.about or profile.about, profile.parameters, values, bool(one.parameters)))
    return entries
