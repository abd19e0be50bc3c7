"""The `ship` command writes a bot as WebAssembly, for an app."""

from pathlib import Path
from typing import Annotated

from rummysim.cli.options import Allow, MemoryLimit, RuleList, RulesName, Trust, argument, chosen_options, option
from rummysim.common.text import printable


def ship(
    strategy: Annotated[str, argument("BOT", "A bundled name, FILE.py or FILE.toml; add :key=value for parameters.")],
    out: Annotated[str, option("--out", metavar="FOLDER", help="Where to write bot.wasm, bot.mjs and its types.")],
    rules: RulesName = None,
    rule: RuleList = None,
    players: Annotated[str, option("--players", metavar="N", help="Seats at the table at which it is tried.")] = "2",
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write a bot as WebAssembly, to play in an app."""
    from rummysim.runs.naming import name_strategy
    from rummysim.runs.options import PLAYERS

    options = chosen_options(rules, rule, workers=1, trust=trust, allow=allow, memory_limit=memory_limit)
    spec, folder, seats = name_strategy(strategy), Path(out).expanduser(), PLAYERS.read("players", players)
    from rummysim.tools.ship import ship

    done = ship(options, spec, folder, seats)
    print(printable(f"Wrote {folder}: {done.label} for {options.rules.title}, in {done.size / 1000:,.0f} KB."))
    print(f"It made the same {done.moves_compared:,} moves as the original.")
