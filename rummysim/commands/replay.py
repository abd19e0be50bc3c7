"""The `replay` command shows a run's games as text, as records or as a page."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rummysim.cli.options import (
    GAME_NUMBERS,
    Allow,
    AsJson,
    Interpret,
    Judge,
    LoadTimeout,
    MemoryLimit,
    RunName,
    Timeout,
    Trust,
    chosen_options,
    option,
)
from rummysim.cli.output import note, print_json
from rummysim.common import limits
from rummysim.common.errors import InputError
from rummysim.common.files import check_writable, explaining, write_atomically
from rummysim.common.text import printable
from rummysim.common.values import Range

if TYPE_CHECKING:
    from rummysim.runs.heaviest_losses import Loss
    from rummysim.runs.replay import Replay

_PAGE = "Write a page on which to watch the game, with each move's chance of winning."


def _print(replays: Iterable["Replay"], as_json: bool) -> None:
    from rummysim.report import terminal, transcript

    out = terminal.console()
    for shown in replays:
        if as_json:
            print_json(shown.record, one_line=True)
        else:
            transcript.show_game(out, shown.record)
        for remark in shown.remarks():
            note(remark)


def _write_page(replays: list["Replay"], losses: list["Loss"], path: Path, judge: Any) -> None:
    from rummysim.report.html import page_of_games
    from rummysim.report.losses import heading_of
    from rummysim.report.viewer_data import games_of

    games = games_of(replays, judge)
    for game, shown, loss in zip(games, replays, losses, strict=False):
        game["title"] = printable(heading_of(loss, shown.record))
    page = page_of_games(games)
    with explaining("write", path):
        write_atomically(path, page.encode(errors="replace"))
    for shown in replays:
        for remark in shown.remarks():
            note(remark)
    print(printable(f"Wrote {path}"))


def replay(
    run: RunName,
    game: Annotated[str | None, option("--game", metavar="N|A:B", help=f"{GAME_NUMBERS}  [default: 0]")] = None,
    worst: Annotated[str | None, option("--worst", metavar="A", help="Show this strategy's heaviest losses.")] = None,
    count: Annotated[str, option("--count", metavar="N", help="How many of those losses, up to 10.")] = "3",
    out: Annotated[str | None, option("--out", metavar="FILE.html", help=_PAGE)] = None,
    judge: Judge = None,
    interpret: Interpret = False,
    move_timeout: Timeout = None,
    load_timeout: LoadTimeout = None,
    trust: Trust = False,
    allow: Allow = None,
    memory_limit: MemoryLimit = None,
    as_json: AsJson = False,
) -> None:
    """Show a game move by move, as text or as a page."""
    if game is not None and worst is not None:
        raise InputError("--game and --worst both choose games. Give only one.")
    if out is not None and as_json:
        raise InputError("--out writes a page, and --json prints records. Give only one.")
    if out is None and judge is not None:
        raise InputError("Only a page shows what the judge thinks. Add --out game.html, or leave --judge out.")
    path = None if out is None else check_writable(out, (".html",))
    options = chosen_options(
        workers=1,
        interpret=interpret,
        move_timeout=move_timeout,
        load_timeout=load_timeout,
        trust=trust,
        allow=allow,
        memory_limit=memory_limit,
    )
    most = Range(int, 1, 10).read("count", count)
    from rummysim.runs.heaviest_losses import heaviest_of
    from rummysim.runs.worker_pool import WorkerPool
    from rummysim.studies.load import load

    results = load(run)
    losses = [] if worst is None else heaviest_of(results, worst)[:most]
    numbers = results.span(game or "0") if worst is None else [loss.game for loss in losses]
    if not numbers:
        return note(f"{worst} was not outscored in any game of this run.")
    if path and len(numbers) > limits.PAGE_GAMES:
        raise InputError(
            f"That is {len(numbers):,} games, and a page holds up to {limits.PAGE_GAMES}. Choose fewer with --game."
        )
    with WorkerPool(options) as pool:
        replays = map(results.study.replayer(pool, results).replay, numbers)
        if path:
            _write_page(list(replays), losses, path, judge)
        else:
            _print(replays, as_json)
