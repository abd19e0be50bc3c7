"""Progress on standard error: a bar at a terminal, and a line a minute anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with the games done so far and a note, such as the LLR.
Update = Callable[[int, str], None]

_LINE_SECONDS = 60


def _of(total: int | None) -> str:
    return " games" if total is None else f" of {total:,} games"


@contextmanager
def _bar(done: int, total: int | None) -> Iterator[Update]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(bar_width=24),
        progress.TextColumn("{task.completed:,.0f}" + _of(total)),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda games, note: bar.update(task, completed=games, description=note)


@contextmanager
def showing_progress(wanted: bool | None, done: int, total: int | None) -> Iterator[Update]:
    """With `wanted` None, progress shows at a terminal only."""
    at_terminal = sys.stderr is not None and sys.stderr.isatty()
    if at_terminal and wanted is not False:
        with _bar(done, total) as update:
            yield update
        return
    due = time.monotonic() + _LINE_SECONDS

    def now_and_then(games: int, note: str) -> None:
        nonlocal due
        if wanted and time.monotonic() > due:
            due = time.monotonic() + _LINE_SECONDS
            print(f"{games:,}{_of(total)}  {note}".rstrip(), file=sys.stderr)

    yield now_and_then
