"""This module shows progress: as a bar at a terminal or in a notebook, and elsewhere as a line a minute on stderr."""

import html
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

# An `Update` is called with the games done so far and a note, such as the LLR.
Update = Callable[[int, str], None]

_LINE_SECONDS, _NOTEBOOK_SECONDS = 60, 0.5
_GAMES = "games"


def _of(total: int | None, unit: str) -> str:
    return f" {unit}" if total is None else f" of {total:,} {unit}"


@contextmanager
def _bar(done: int, total: int | None, unit: str) -> Iterator[Update]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(bar_width=24),
        progress.TextColumn("{task.completed:,.0f}" + _of(total, unit)),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda games, note: bar.update(task, completed=games, description=note)


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


@contextmanager
def _notebook_bar(done: int, total: int | None, unit: str) -> Iterator[Update]:
    """Shows a notebook's progress bar in plain HTML, which needs no widgets. A short run shows no bar."""
    began, place = time.monotonic(), None
    due = began + _NOTEBOOK_SECONDS

    def update(games: int, note: str) -> None:
        nonlocal due, place
        if (now := time.monotonic()) < due:
            return
        due, text, filled = now + _NOTEBOOK_SECONDS, f"{games:,}{_of(total, unit)}", ""
        if total and games > done:
            left = timedelta(seconds=round((now - began) * max(total - games, 0) / (games - done)))
            text, filled = f"{text}, {left} left", f' value="{games}" max="{total}"'
        text = f"{text}  {note}".rstrip()
        shown = {"text/plain": text, "text/html": f"<progress{filled}></progress> {html.escape(text)}"}
        if place:
            place.update(shown, raw=True)
        else:
            place = importlib.import_module("IPython.display").display(shown, raw=True, display_id=True)

    try:
        yield update
    finally:
        if place:
            place.update({"text/plain": "", "text/html": ""}, raw=True)


@contextmanager
def showing_progress(wanted: bool | None, done: int, total: int | None, unit: str = _GAMES) -> Iterator[Update]:
    """Yields a function that shows progress. If `wanted` is None, progress shows only where it can be a bar."""
    at_terminal = sys.stderr is not None and sys.stderr.isatty()
    if wanted is not False and (_in_notebook() or at_terminal):
        with (_notebook_bar if _in_notebook() else _bar)(done, total, unit) as update:
            yield update
        return
    due = time.monotonic() + _LINE_SECONDS if unit == _GAMES else 0  # Loading is slow, so its line shows at once.

    def now_and_then(games: int, note: str) -> None:
        nonlocal due
        if wanted and time.monotonic() > due:
            due = time.monotonic() + _LINE_SECONDS
            print(f"{games:,}{_of(total, unit)}  {note}".rstrip(), file=sys.stderr)

    now_and_then(done, "")
    yield now_and_then
