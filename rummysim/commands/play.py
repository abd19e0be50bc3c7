"""The `play` command lets a person play against bots."""

from typing import Annotated

from rummysim.cli.options import (
    NAMING,
    Allow,
    MemoryLimit,
    RuleList,
    RulesName,
    Seed,
    Trust,
    argument,
    chosen_options,
    option,
)
from rummysim.common.errors import InputError
from rummysim.engine.state import MOST_SEATS


def play(
    opponents: Annotated[
        list[str] | None, argument("[B]...", f"One to five opponents. {NAMING}  [default: medium]")
    ] = None,
    hint: Annotated[
        str | None,
        option("--hint", metavar="BOT", help="Who answers when you type hint.  [default: champion]"),
    ] = None,
    seed: Seed = None,
    rules: RulesName = None,
    rule: RuleList = None,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Play against bots yourself."""
    from rummysim.runs.naming import name_strategy, tell_apart

    options = chosen_options(rules, rule, seed=seed, workers=1, trust=trust, allow=allow, memory_limit=memory_limit)
    names, hint = opponents or ["medium"], hint or "champion"
    if len(names) >= MOST_SEATS:
        raise InputError(f"A table seats you and 1 to {MOST_SEATS - 1} opponents, not {len(names)}.")
    options.rules.cards_dealt(len(names) + 1)
    named, adviser = tell_apart([name_strategy(name) for name in names]), name_strategy(hint)
    from rummysim.commands.human_player import play_game

    play_game(options, named, adviser)
