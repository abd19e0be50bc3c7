"""The `play` command."""

from typing import Annotated

from rummysim.cli.options import NAMING, RuleList, RulesName, Seed, argument, chosen_options, option
from rummysim.errors import InputError


def play(
    opponents: Annotated[
        list[str] | None, argument("[B]...", f"One to three opponents. {NAMING}  [default: medium; in gin, greedy]")
    ] = None,
    hint: Annotated[
        str | None,
        option("--hint", metavar="BOT", help="Who answers when you type hint.  [default: champion; in gin, heuristic]"),
    ] = None,
    seed: Seed = None,
    rules: RulesName = None,
    rule: RuleList = None,
) -> None:
    """Play against bots yourself."""
    from rummysim.bots.naming import first_bundled, name_strategy, tell_apart

    options = chosen_options(rules, rule, seed=seed, workers=1)
    names, hint = (
        opponents or [first_bundled(options.rules.game, "medium", "greedy")],
        hint or first_bundled(options.rules.game, "champion", "heuristic"),
    )
    if len(names) > 3:
        raise InputError(f"A table seats you and 1 to 3 opponents, not {len(names)}.")
    options.rules.cards_dealt(len(names) + 1)
    named, adviser = tell_apart([name_strategy(name) for name in names]), name_strategy(hint)
    from rummysim.cli.human_player import play_game

    play_game(options, named, adviser)
