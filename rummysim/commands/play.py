"""The `play` command lets a person play against bots, at the terminal or on a page."""

from typing import Annotated

import rummysim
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
from rummysim.common.files import check_writable, explaining, write_atomically
from rummysim.common.text import printable
from rummysim.engine.state import MOST_SEATS

_BOARDS = 5
_PAGE = "Write a page on which to play in a browser, with no server."


def play(
    opponents: Annotated[
        list[str] | None, argument("[B]...", f"One to five opponents. {NAMING}  [default: medium]")
    ] = None,
    hint: Annotated[
        str | None,
        option("--hint", metavar="BOT", help="Who gives the hints.  [default: champion]"),
    ] = None,
    out: Annotated[str | None, option("--out", metavar="FILE.html", help=_PAGE)] = None,
    seed: Seed = None,
    rules: RulesName = None,
    rule: RuleList = None,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Play against bots yourself, here or in a browser."""
    from rummysim.runs.naming import name_strategy, tell_apart

    options = chosen_options(rules, rule, seed=seed, workers=1, trust=trust, allow=allow, memory_limit=memory_limit)
    names, hint = opponents or ["medium"], hint or "champion"
    if len(names) >= MOST_SEATS:
        raise InputError(f"A table seats you and 1 to {MOST_SEATS - 1} opponents, not {len(names)}.")
    options.rules.cards_dealt(len(names) + 1)
    named, adviser = tell_apart([name_strategy(name) for name in names]), name_strategy(hint)
    if out is None:
        from rummysim.commands.human_player import play_game

        return play_game(options, named, adviser)
    path = check_writable(out, (".html",))
    from rummysim.report.play_page import play_page
    from rummysim.runs.plans.plan import Table

    page = play_page(options, named, adviser, None if seed is None else options.seed)
    if not all(spec.source.is_bundled for spec in named):  # No page is handed out on which a bot is seen to fail.
        rummysim.simulate(
            ["greedy", *named], _BOARDS * Table(tuple(range(len(named) + 1))).games, rules=options.rules,
            seed=options.seed, workers=1, progress=False, trust=trust, allow=allow or (), memory_limit=memory_limit,
        )  # fmt: skip
    with explaining("write", path):
        write_atomically(path, page.encode(errors="replace"))
    print(printable(f"Wrote {path}. Open it in a browser."))
