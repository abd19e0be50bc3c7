"""The commands `resume`, `report`, `export`, `review` and `verify` work on stored runs and records."""

from typing import Annotated

import rummysim
from rummysim.cli.options import (
    GAME_NUMBERS,
    NAMING,
    Allow,
    Anchor,
    AsJson,
    CommonOptions,
    Judge,
    KeepGoing,
    LoadTimeout,
    MemoryLimit,
    Note,
    RecordRules,
    RuleList,
    RunName,
    Timeout,
    Trust,
    argument,
    chosen_options,
    option,
    with_common_options,
)
from rummysim.cli.output import print_json
from rummysim.common.errors import InputError, RecordError
from rummysim.common.files import check_writable
from rummysim.common.text import counted, printable
from rummysim.common.values import Range
from rummysim.report.document import REPORT_SUFFIXES
from rummysim.runs import defaults
from rummysim.runs.options import GAME_COUNT, REPLAYS

_WITH = "Show where this strategy would have played otherwise, in place of costs."
_EXAMPLES = "The worst moves to show.  [default: 5; with --with, 1 of each kind]"
_REPLAYS = "How many of the heaviest losses can be watched in it."
_PER_ENTRANT = "Write a page for each entrant of a tournament, to the folder --out. It plays some games again."
_ADD = "A new entrant for a tournament, or a folder of them; may be repeated. Only its tables are played."


@with_common_options("seed", "rules", "rule", "objective", "out", "deals", "tallies_only")
def resume(
    common: CommonOptions,
    run: RunName,
    games: Annotated[str | None, option("--games", metavar="N", help="Extend the run to this many games.")] = None,
    add: Annotated[list[str] | None, option("--add", metavar="A", help=_ADD)] = None,
) -> None:
    """Finish an interrupted run, or extend a finished one."""
    from rummysim.studies.run_study import resume_study

    resume_study(common, run, games, add or [])


def report(
    runs: Annotated[list[str], argument("RUN...", "Run folders. Several are shown side by side.")],
    out: Annotated[
        str, option("--out", metavar="FILE", help="FILE.html, or FILE.md with figures beside it.")
    ] = "report.html",
    title: Annotated[str | None, option("--title", metavar="TEXT", help="A heading of your own.")] = None,
    note: Note = None,
    anchor: Anchor = None,
    replays: Annotated[str, option("--replays", metavar="N", help=_REPLAYS)] = str(defaults.REPLAYS),
    tables: Annotated[
        str | None, option("--tables", metavar="FOLDER", help="Also write each table there, as CSV and LaTeX.")
    ] = None,
    per_entrant: Annotated[bool, option("--per-entrant", help=_PER_ENTRANT)] = False,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write a report that is fit to send to someone."""
    if not per_entrant:
        check_writable(out, REPORT_SUFFIXES)
    count = REPLAYS.read("replays", replays)
    from rummysim.studies.load import load
    from rummysim.studies.write_report import write_report

    loaded = [load(run, trust=trust, allow=allow, memory_limit=memory_limit) for run in runs]
    path = write_report(
        loaded, out, title=title, anchor=anchor, note=note, replays=count, tables=tables, per_entrant=per_entrant
    )
    print(
        printable(
            f"Wrote {'a page for each entrant to ' * per_entrant}{path}"
            + f", and its tables to {tables}" * (tables is not None)
        )
    )


def export(
    run: RunName,
    out: Annotated[str, option("--out", metavar="FILE", help="FILE.csv or FILE.parquet.")],
    per: Annotated[str, option("--per", metavar="game|hand|move", help="What a row stands for.")] = "game",
    game: Annotated[str | None, option("--game", metavar="N|A:B", help=f"{GAME_NUMBERS}  [default: all]")] = None,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write one row for each game, hand or move."""
    from rummysim.runs.results.tables import PER
    from rummysim.studies import export, load

    path, count = export.write_rows(load.load(run, trust=trust, allow=allow, memory_limit=memory_limit), out, per, game)
    print(printable(f"Wrote {counted(count, PER.read('per', per))} to {path}"))


def review(
    run: Annotated[str, argument("RUN", "A run folder, or a file of game records.")],
    strategy: Annotated[str, argument("A", "A strategy or a player of those games, by name.")],
    critic: Annotated[str | None, option("--with", metavar="B", help=f"{_WITH} {NAMING}")] = None,
    judge: Judge = None,
    games: Annotated[
        str, option("--games", metavar="N", help="How many of A's games to go through, spread over the run.")
    ] = "50",
    examples: Annotated[str | None, option("--examples", metavar="N", help=_EXAMPLES)] = None,
    move_timeout: Timeout = None,
    load_timeout: LoadTimeout = None,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
    as_json: AsJson = False,
) -> None:
    """Show what a player's decisions cost, or where a bot differs."""
    if critic is not None and judge is not None:
        raise InputError("--judge is for costs, and --with for differences. Give only one.")
    count, shown = (
        GAME_COUNT.read("games", games),
        None if examples is None else Range(int, 0, 100).read("examples", examples),
    )
    from rummysim.report import costs, review, terminal
    from rummysim.runs.naming import name_strategy
    from rummysim.runs.worker_pool import WorkerPool
    from rummysim.studies.load import folder_path, load
    from rummysim.tools.review import Reviewer

    limits = {"move_timeout": move_timeout, "load_timeout": load_timeout, "memory_limit": memory_limit}
    with WorkerPool(chosen_options(None, None, workers=1, trust=trust, allow=allow, **limits)) as pool:
        asked = name_strategy(critic or judge or "champion")
        results = rummysim.import_records(run) if folder_path(run).is_file() else load(run)
        reviewer = Reviewer(pool, results, strategy, count)
        who = results.plan.game, reviewer.label, asked.label
        judged = None if critic else reviewer.costs(asked, 5 if shown is None else shown)
        if judged and not as_json:
            return terminal.show_in_brief(terminal.console(), costs.document_of(*who, judged))
        found = reviewer.differences(asked, 1 if shown is None else shown)
    if as_json:
        print_json(review.as_dict(*who, found) | (costs.as_dict(results.plan.game, judged) if judged else {}))
    else:
        terminal.show_in_brief(terminal.console(), review.document_of(*who, found))


def verify(
    file: Annotated[str, argument("FILE", "Game records as JSON, or - for standard input.")],
    keep_going: KeepGoing = False,
    partial: Annotated[bool, option("--partial", help="Accept records that list only the cards seen.")] = False,
    rules: RecordRules = None,
    rule: RuleList = None,
    as_json: AsJson = False,
) -> None:
    """Check game records against the rules, and score them."""
    from rummysim.tools.verify import check_records

    count = bad = 0
    for found in check_records(file, partial=partial, usual=chosen_options(rules, rule).rules):
        count, bad, start = count + 1, bad + (not found.checker), f"{found.file}: " * (found.file != file)
        if not keep_going:
            found.raise_error()
        result = found.checker.result() if found.checker else {"error": str(found.error)}
        if as_json:
            print_json(({"file": found.file, "line": found.line} if keep_going else {}) | result, one_line=True)
        elif found.checker:
            winner = "no winner" if result["winner"] is None else f"seat {result['winner']} wins"
            print(printable(f"{start}{found.place}: legal; scores {', '.join(map(str, result['scores']))}; {winner}"))
        else:
            print(printable(f"{start}{found.error}"))
    if bad:
        raise RecordError(f"{bad:,} of {counted(count, 'record')} {'is' if bad == 1 else 'are'} bad.")


COMMANDS = [resume, report, export, review, verify]
