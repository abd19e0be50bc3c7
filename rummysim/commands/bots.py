"""The commands `new`, `check`, `strategies` and `rules` are for people who write bots."""

import dataclasses
from typing import Annotated, Any

import typer

from rummysim.cli.options import (
    NAMING,
    Allow,
    AsJson,
    LoadTimeout,
    MemoryLimit,
    RestartPrograms,
    RuleList,
    RulesName,
    Timeout,
    Trust,
    Workers,
    argument,
    chosen_options,
    option,
)
from rummysim.cli.output import note, print_json
from rummysim.common.files import check_writable, explaining, write_atomically
from rummysim.common.shell import command_line
from rummysim.common.text import printable
from rummysim.common.values import Range, show, show_settings
from rummysim.engine.rules import game_range
from rummysim.games import FIRST_GAME
from rummysim.games.presets import PRESETS, rules_for
from rummysim.report.document import Block, Grid, Listing, Paragraph
from rummysim.runs.options import rule_flags

_SHOWN = "Show the values of these rules."
_ShownRules = Annotated[str | None, option("--rules", metavar="PRESET|FILE.toml", help=_SHOWN)]


def _show(*blocks: Block) -> None:
    from rummysim.report import terminal

    out = terminal.console()
    for block in blocks:
        terminal.show_block(out, block)
    out.print()


def _range_dict(allowed: Range) -> dict[str, Any]:
    limits = {"low": allowed.low, "high": allowed.high} if allowed.kind in (int, float) and not allowed.choices else {}
    return {"type": allowed.kind.__name__, **limits, **({"choices": allowed.choices} if allowed.choices else {})}


def new(
    file: Annotated[str, argument("FILE.py", "Where to write it.")], rules: RulesName = None, rule: RuleList = None
) -> None:
    """Write a starter strategy that already beats greedy."""
    chosen, path = chosen_options(rules, rule).rules, check_writable(file, (".py",), replace=False)
    from rummysim.bots.sources.source import starter_source

    starter = starter_source(chosen.game)
    with explaining("write", path):
        write_atomically(path, starter.files[starter.main])
    steps = [command_line(*words, *rule_flags(chosen)) for words in (("simulate", path, "greedy"), ("check", path))]
    print(printable("\n  ".join([f"Wrote {path}. Edit it, and then:", *steps])))


def check(
    strategies: Annotated[list[str], argument("A...", f"{NAMING} A folder checks all its bots.")],
    seed: Annotated[str, option("--seed", metavar="N", help="Decides every deal.")] = "0",
    rules: RulesName = None,
    rule: RuleList = None,
    move_timeout: Timeout = None,
    load_timeout: LoadTimeout = None,
    restart_programs: RestartPrograms = False,
    workers: Workers = None,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
    as_json: AsJson = False,
) -> None:
    """Test a strategy for legality, repeatability and speed."""
    from rummysim.runs.naming import name_entrants

    limits = {"move_timeout": move_timeout, "load_timeout": load_timeout, "restart_programs": restart_programs}
    options = chosen_options(
        rules, rule, seed=seed, workers=workers, trust=trust, allow=allow, memory_limit=memory_limit, **limits
    )
    field = name_entrants(strategies)
    from rummysim.tools.check import check_all

    results = []
    if len(field.specs) > 1:
        note(f"Checking {len(field.specs)} strategies.")
    for result in check_all(options, field):
        results.append(result)
        if not as_json:
            lines = [f"  {finding.status:<6}  {finding.topic:<11}  {finding.summary}" for finding in result.findings]
            details = [f"\n{finding.details}" for finding in result.findings if finding.details]
            _show(Listing("\n".join([f"{result.name}: {'passed' if result.passed else 'FAILED'}", *lines, *details])))
    failed = [result.name for result in results if not result.passed]
    if as_json:
        listed = [dataclasses.asdict(result) | {"passed": result.passed} for result in results]
        print_json({"passed": not failed, "strategies": listed})
    elif len(results) > 1:
        names = f" Failed: {', '.join(failed)}." if failed else ""
        print(printable(f"{len(results) - len(failed)} of {len(results)} passed.{names}"))
    raise typer.Exit(1 if failed else 0)


def strategies(
    names: Annotated[list[str] | None, argument("[A]...", "Show only these, which may be your own.")] = None,
    rules: RulesName = None,
    rule: RuleList = None,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
    as_json: AsJson = False,
) -> None:
    """List the bundled strategies, with their parameters."""
    from rummysim.tools.describe import describe

    entries = describe(
        chosen_options(rules, rule, workers=1, trust=trust, allow=allow, memory_limit=memory_limit), names
    )
    if as_json:
        listed = []
        for entry in entries:
            parameters = {
                name: {"default": entry.values[name], **_range_dict(declared.range), "about": declared.about}
                | ({"log": True} if declared.log else {})
                for name, declared in entry.parameters.items()
            }
            listed.append({"name": entry.name, "about": entry.about, "games": entry.games, "parameters": parameters})
        print_json({"strategies": listed})
        return
    _show(Grid(["strategy", "how it plays"], [[entry.name, entry.about] for entry in entries], (0, 1)))
    for entry in entries:
        rows = [
            [name, show(entry.values[name]), str(p.range) + ", log scale" * p.log, p.about]
            for name, p in entry.parameters.items()
        ]
        if rows and (names or not entry.preset):
            _show(Grid([f"{entry.name}:", "default", "range", "meaning"], rows, (0, 2, 3)))


def rules(chosen: _ShownRules = None, rule: RuleList = None, as_json: AsJson = False) -> None:
    """List the house rules and their presets."""
    shown = chosen_options(chosen, rule).rules
    values, ranges = shown.values(), {"game": game_range()} | shown.ranges()
    about = {"game": "Which game is played"} | {rule.name: rule.metadata["about"] for rule in dataclasses.fields(shown)}
    defaults, presets = rules_for(shown.game).values(), {name: preset.unusual() for name, preset in PRESETS.items()}
    if as_json:
        table = {
            key: {
                "value": values[key],
                "default": FIRST_GAME if key == "game" else defaults[key],
                **_range_dict(allowed),
                "about": about[key],
            }
            for key, allowed in ranges.items()
        }
        print_json({"rules": table, "presets": presets})
        return
    given = {key: value for key, value in values.items() if value is not None}
    tables = [shown.for_players(count) | given for count in shown.players if shown.suits(count)]
    cells = {key: " or ".join(dict.fromkeys(show(table[key]) for table in tables or [values])) for key in ranges}
    rows = [[key, cells[key], str(ranges[key]), about[key]] for key in ranges]
    _show(Grid(["rule", "default" if values == defaults else "value", "range", "meaning"], rows, (0, 1, 2, 3)))
    texts = [f"{name} ({show_settings(changes) or 'the defaults'})" for name, changes in presets.items()]
    how = "Set one rule with --rule KEY=VALUE. To list the rules of another game, give one of its presets."
    _show(Paragraph(f"Presets for --rules: {'; '.join(texts)}. {how}"))


COMMANDS = [new, check, strategies, rules]
