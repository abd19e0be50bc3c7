"""These sentences name twins, as evidence and not as a charge."""

from rummysim.common import limits
from rummysim.common.shell import command_line
from rummysim.common.text import listed
from rummysim.studies.tournament.results import Tournament
from rummysim.studies.tournament.twins import STARTER, Twins

_CAUTION = (
    "That is evidence of a common source, and not proof of copying: simple bots can agree by chance, and it does not "
    "show who had the code first. Read the files before you judge."
)


def _sentence(twins: Twins) -> str:
    names, several = listed(twins.labels, limits.ENTRANTS), len(twins.labels) > 1
    if twins.moves is None:
        return f"{names} have the same files and parameters."
    if twins.plays_as is None:
        return f"{names} made the same move in each of the {twins.moves:,} positions that they were shown."
    known = "the unchanged starter" if twins.plays_as == STARTER else f"the bundled {twins.plays_as}"
    return f"{names} play{'' if several else 's'} as {known}, in each of {twins.moves:,} positions."


def sentences(run: Tournament) -> list[str]:
    if (alike := run.alike) is None:
        again = command_line("resume", run.path)
        has_users = not all(source.bundled for source in run.manifest.sources.values())
        return [f"This run has not looked for twins. To do so: {again}"] if run.complete and has_users else []
    is_telling = any(len(twins.labels) > 1 and not twins.plays_as for twins in alike)
    return [*map(_sentence, alike), *[_CAUTION] * is_telling]
