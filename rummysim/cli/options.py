"""This module declares the options that commands share. Values arrive as text, and are read as by the Python API."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from rummysim.cli.completion import completer_for
from rummysim.common.errors import InputError
from rummysim.common.files import check_writable
from rummysim.common.values import split_setting, unique_keys
from rummysim.games.presets import PRESETS
from rummysim.report.document import REPORT_SUFFIXES
from rummysim.runs.options import Options, read_options, read_rules


def option(*names: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, autocompletion=completer_for(metavar or ""))


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False, autocompletion=completer_for(metavar))


def games_option(help: str) -> Any:
    return option("--games", metavar="N", help=f"{help} Write it as 10000, 1e6, 250k or 1M.")


def read_strategies(names: list[str]) -> list[Any]:
    """Reads the strategies' files before the heavy libraries load, so that a wrong name is reported at once."""
    from rummysim.runs.naming import name_strategy

    specs = list(map(name_strategy, names))
    if any(spec.source.needs_watching for spec in specs):
        _start_launcher()
    return specs


@functools.cache
def _start_launcher() -> object:
    """Starts the workers' launcher early, so that it imports in parallel. `functools.cache` keeps it alive."""
    from rummysim.sandbox.processes import CAN_FORK, launcher_of_workers

    return CAN_FORK and launcher_of_workers()


GAME_NUMBERS = "Games count from 0; A:B is A to B-1."
RUN_FOLDER = "The run folder.  [default: a new one under runs/]"
_ON_ERROR = "When a strategy fails.  [default: stop; forfeit in a tournament]"
_OBJECTIVE = "What verdicts go by: games won, or points a game.  [default: wins, unless the rules play for points]"
ObjectiveName = Annotated[str | None, option("--objective", metavar="wins|points", help=_OBJECTIVE)]
NAMING = (
    "A bundled name, FILE.py, FILE.toml, LABEL@RUN or exec:COMMAND; add :key=value for parameters, and LABEL= in front "
    "for a label."
)
Lineup = Annotated[list[str], argument("A B [C [D]]", NAMING)]
RunName = Annotated[str, argument("RUN", "A run folder.")]
Players = Annotated[str, option("--players", metavar="2..6", help="Seats at each table.")]
Workers = Annotated[str | None, option("--workers", metavar="N", help="Processes.  [default: the usable cores]")]
Seed = Annotated[str | None, option("--seed", metavar="N", help="Decides every deal.  [default: a fresh one]")]
RulesName = Annotated[
    str | None,
    option("--rules", metavar="PRESET|FILE.toml", help=f"{', '.join(PRESETS)}, or a file of house rules."),
]
_FOR_RECORDS = "The rules where a record does not give them."
RecordRules = Annotated[str | None, option("--rules", metavar="PRESET|FILE.toml", help=_FOR_RECORDS)]
RuleList = Annotated[list[str] | None, option("--rule", metavar="KEY=VALUE", help="One house rule; may be repeated.")]
Timeout = Annotated[
    str | None, option("--move-timeout", metavar="SECONDS", help="When a move counts as a hang.  [default: 10]")
]
_LOADING = "The time to load or start.  [default: 30, or the move timeout if that is longer]"
LoadTimeout = Annotated[str | None, option("--load-timeout", metavar="SECONDS", help=_LOADING)]
RestartPrograms = Annotated[bool, option("--restart-programs", help="Start each program anew for every game.")]
_DEALS = "With independent, no deck is played twice.  [default: boards, unless a strategy could remember a deck]"
Trust = Annotated[bool, option("--trust", help="Do not confine strategies. They then have all your rights.")]
Allow = Annotated[
    list[str] | None, option("--allow", metavar="PATH", help="Strategies may also read this; may be repeated.")
]
MemoryLimit = Annotated[
    str | None, option("--memory-limit", metavar="SIZE", help="For each strategy, as in 500MB.  [default: 2GB]")
]
Interpret = Annotated[
    bool, option("--interpret", help="Do not compile your bots, so that print and breakpoint() work.")
]
Anchor = Annotated[
    str | None, option("--anchor", metavar="A", help="Whose rating is 0.  [default: greedy, or else the median]")
]
Judge = Annotated[
    str | None, option("--judge", metavar="BOT", help="A bot that train wrote, to rate the moves.  [default: champion]")
]
ReportFile = Annotated[str | None, option("--report", metavar="FILE", help="Also write a report, .html or .md.")]
Note = Annotated[str | None, option("--note", metavar="TEXT", help="Your own words, for the top of the report.")]
KeepGoing = Annotated[bool, option("--keep-going", help="Go on past bad records, and list each with its reason.")]
AsJson = Annotated[bool, option("--json", help="Print JSON.")]


def chosen_options(rules: str | None = None, rule: list[str] | None = None, **others: Any) -> Options:
    changes = unique_keys(split_setting(text, "target=50") for text in rule or [])
    return read_options(others | {"rules": read_rules(rules).changed(changes), "progress": True})


@dataclass(frozen=True)
class CommonOptions:
    """`CommonOptions` holds the options of every command that plays games."""

    seed: Seed = None
    workers: Workers = None
    rules: RulesName = None
    rule: RuleList = None
    objective: ObjectiveName = None
    out: Annotated[str | None, option("--out", metavar="DIR", help=RUN_FOLDER)] = None
    report: ReportFile = None
    note: Note = None
    cluster: Annotated[str | None, option("--cluster", metavar="ADDRESS", help="Play on this dask scheduler.")] = None
    on_error: Annotated[str | None, option("--on-error", metavar="stop|forfeit", help=_ON_ERROR)] = None
    move_timeout: Timeout = None
    load_timeout: LoadTimeout = None
    deals: Annotated[str | None, option("--deals", metavar="boards|independent", help=_DEALS)] = None
    restart_programs: RestartPrograms = False
    log_protocol: Annotated[bool, option("--log-protocol", help="Keep every line to and from programs.")] = False
    interpret: Interpret = False
    trust: Trust = False
    allow: Allow = None
    memory_limit: MemoryLimit = None
    tallies_only: Annotated[bool, option("--tallies-only", help="Keep no row for each game, to save disk.")] = False
    dry_run: Annotated[bool, option("--dry-run", help="Only say what games, time and disk it would take.")] = False
    as_json: AsJson = False

    @functools.cached_property
    def options(self) -> Options:
        if self.report is not None:
            check_writable(self.report, REPORT_SUFFIXES)
        elif self.note is not None:
            raise InputError("A note goes into a report. Add --report report.html, or leave --note out.")
        own = ("report", "note", "dry_run", "as_json")
        return chosen_options(**{name: value for name, value in vars(self).items() if name not in own})


def with_common_options(*left_out: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Returns a decorator that gives a command the fields of `CommonOptions` as options, in its first argument."""
    fields = [field for field in dataclasses.fields(CommonOptions) if field.name not in left_out]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def gathered(**given: Any) -> None:
            command(CommonOptions(**{field.name: given.pop(field.name) for field in fields}), **given)

        own = list(inspect.signature(command).parameters.values())[1:]
        common = [
            inspect.Parameter(f.name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=f.type)
            for f in fields
        ]
        gathered.__signature__ = inspect.Signature(own + common)  # type: ignore[attr-defined]
        gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in own + common}
        return gathered

    return decorate
