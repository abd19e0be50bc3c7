"""The `serve` command answers the protocol's messages on standard input with a bot's moves."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from rummysim.cli.options import Allow, Interpret, MemoryLimit, RuleList, Trust, argument, chosen_options, option
from rummysim.common import limits

_RULES = "The rules where a game message does not give them."
_SEED = "Decides the bot's random numbers in games without a seed.  [default: a fresh one]"


def serve(
    strategy: Annotated[str, argument("BOT", "A bundled name, FILE.py or FILE.toml; add :key=value for parameters.")],
    seed: Annotated[str | None, option("--seed", metavar="N", help=_SEED)] = None,
    rules: Annotated[str | None, option("--rules", metavar="PRESET|FILE.toml", help=_RULES)] = None,
    rule: RuleList = None,
    interpret: Interpret = False,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Answer an app's messages with a bot's moves."""
    from rummysim.runs.naming import name_strategy

    options = chosen_options(
        rules, rule, seed=seed, workers=1, interpret=interpret, trust=trust, allow=allow, memory_limit=memory_limit
    )
    spec, answers, number = name_strategy(strategy), sys.stdout, 0
    from rummysim.tools.serve import Server

    with redirect_stdout(sys.stderr):  # What a bot prints must not be taken for an answer.
        server = Server(options, spec)
        while line := sys.stdin.readline(limits.RECORD_MB * 2**20):
            number, line = number + 1, line.lstrip("\ufeff")
            if line.strip() and (answer := server.answer(line, number)):
                print(answer, file=answers, flush=True)
    raise typer.Exit(1 if server.failures else 0)
