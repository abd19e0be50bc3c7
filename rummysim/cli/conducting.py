"""Sees a run through for the command line, and shows its results however it ends."""

import dataclasses
import signal
from collections.abc import Callable
from pathlib import Path

import typer

from rummysim.cli.options import Shared
from rummysim.cli.output import INTERRUPTED, note, print_json
from rummysim.commands import command_line
from rummysim.errors import InputError, RummysimError, StrategyError
from rummysim.report import outline, terminal
from rummysim.report.digits import duration, size
from rummysim.results.loading import open_folder, results_of
from rummysim.results.run import Run
from rummysim.runs.folder import check_vacant, fresh_path
from rummysim.runs.manifest import MANIFEST, Manifest
from rummysim.studies import running
from rummysim.studies.options import Options
from rummysim.studies.studio import Studio
from rummysim.studies.tuning import TUNED
from rummysim.text import counted, printable


def _show_cost(shared: Shared, cost: running.Cost) -> None:
    if shared.as_json:
        print_json({"dry_run": True} | dataclasses.asdict(cost))
    else:
        games = f"{counted(cost.games, 'game')} at {counted(cost.tables, 'table')}"
        time = f"{duration(cost.seconds)} on {counted(cost.workers, 'worker')}"
        print(f"{games} would take about {time}, and {size(cost.bytes)} of disk.")


def _show(shared: Shared, run: Run, **extras: object) -> None:
    if shared.as_json:
        print_json(run.to_dict() | extras)
        return
    out = terminal.console()
    terminal.show_in_brief(out, outline.document_of(run))
    lines = [f"\n{outline.extent(run)}, {outline.rules_text(run)} rules. Saved in {run.path}"]
    if run.manifest.kind == "tune" and run.complete:
        lines.append(f"The tuned strategy is {run.manifest.settings['out'] or run.folder.path / TUNED}")
    if run.manifest.kind == "tournament" and run.complete:
        lines.append(f"The standings are in {run.folder.path / running.STANDINGS}")
    out.print(printable("\n".join(lines)), soft_wrap=True)


def _see_through(shared: Shared, studio: Studio, path: Path, play: Callable[[], Run]) -> None:
    again = command_line("resume", path, *(["--cluster", shared.cluster] if shared.cluster else []))
    try:
        run = play()
    except InputError:
        raise
    except (KeyboardInterrupt, RummysimError) as ending:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        studio.close(gently=False)
        if not (path / MANIFEST).exists():
            raise
        so_far = results_of(open_folder(path))
        if isinstance(ending, KeyboardInterrupt):
            _show(shared, so_far)
            note(f"Interrupted. To go on: {again}")
            raise typer.Exit(INTERRUPTED) from None
        if shared.as_json:
            _show(shared, so_far, error=str(ending))
        kept = f"{counted(so_far.contents.games, 'finished game')} kept in {path}."
        cure = "" if isinstance(ending, StrategyError) else f" To go on: {again}"
        raise type(ending)(f"{ending}\n{kept}{cure}") from None
    try:
        _show(shared, run)
    finally:  # A pipe that has closed, as `head` does, must not cost the report.
        if shared.report is not None:
            from rummysim.report.writing import write_report

            note(f"Wrote {write_report(run, shared.report)}")


def start(shared: Shared, studio: Studio, manifest: Manifest) -> None:
    if studio.options.out:
        check_vacant(studio.options.out)
    if shared.dry_run:
        _show_cost(shared, running.estimate(studio, manifest))
        return
    studio.connect()
    path = studio.options.out or fresh_path(manifest.kind)
    _see_through(shared, studio, path, lambda: running.start(studio, manifest, path))


def resume(shared: Shared, options: Options, name: str, games: str | None) -> None:
    folder = open_folder(name)
    with Studio(options) as studio:
        if shared.dry_run:
            _show_cost(shared, running.estimate_rest(studio, folder, games))
        else:
            _see_through(shared, studio, folder.path, lambda: running.go_on(studio, folder, games))
