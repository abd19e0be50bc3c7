"""Sees a run through for the command line, and shows its results however it ends."""

import dataclasses
import signal
from collections.abc import Callable
from pathlib import Path

import typer

from rummysim.cli.options import CommonOptions
from rummysim.cli.output import INTERRUPTED, note, print_json
from rummysim.commands import command_line
from rummysim.errors import InputError, RummysimError, StrategyError
from rummysim.report import one_run, terminal
from rummysim.report.number_format import duration, size
from rummysim.results.load import open_folder, results_of
from rummysim.results.run import Run
from rummysim.store.folder import check_vacant, fresh_path
from rummysim.store.manifest import MANIFEST, Manifest
from rummysim.studies import runner
from rummysim.studies.kinds.tune import TUNED
from rummysim.studies.options import Options
from rummysim.studies.worker_pool import WorkerPool
from rummysim.text import counted, printable


def _show_cost(common: CommonOptions, cost: runner.Cost) -> None:
    if common.as_json:
        print_json({"dry_run": True} | dataclasses.asdict(cost))
    else:
        games = f"{counted(cost.games, 'game')} at {counted(cost.tables, 'table')}"
        time = f"{duration(cost.seconds)} on {counted(cost.workers, 'worker')}"
        print(f"{games} would take about {time}, and {size(cost.bytes)} of disk.")


def _show(common: CommonOptions, run: Run, **extras: object) -> None:
    if common.as_json:
        print_json(run.to_dict() | extras)
        return
    out = terminal.console()
    terminal.show_in_brief(out, one_run.document_of(run))
    lines = [f"\n{one_run.extent(run)}, {one_run.rules_text(run)} rules. Saved in {run.path}"]
    if run.manifest.kind == "tune" and run.complete:
        lines.append(f"The tuned strategy is {run.manifest.settings['out'] or run.folder.path / TUNED}")
    if run.manifest.kind == "tournament" and run.complete:
        lines.append(f"The standings are in {run.folder.path / runner.STANDINGS}")
    out.print(printable("\n".join(lines)), soft_wrap=True)


def _see_through(common: CommonOptions, pool: WorkerPool, path: Path, play: Callable[[], Run]) -> None:
    again = command_line("resume", path, *(["--cluster", common.cluster] if common.cluster else []))
    try:
        run = play()
    except InputError:
        raise
    except (KeyboardInterrupt, RummysimError) as ending:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        pool.close(gently=False)
        if not (path / MANIFEST).exists():
            raise
        so_far = results_of(open_folder(path))
        if isinstance(ending, KeyboardInterrupt):
            _show(common, so_far)
            note(f"Interrupted. To go on: {again}")
            raise typer.Exit(INTERRUPTED) from None
        if common.as_json:
            _show(common, so_far, error=str(ending))
        kept = f"{counted(so_far.contents.games, 'finished game')} kept in {path}."
        cure = "" if isinstance(ending, StrategyError) else f" To go on: {again}"
        raise type(ending)(f"{ending}\n{kept}{cure}") from None
    try:
        _show(common, run)
    finally:  # A pipe that has closed, as `head` does, must not cost the report.
        if common.report is not None:
            from rummysim.report.write import write_report

            note(f"Wrote {write_report(run, common.report)}")


def start(common: CommonOptions, pool: WorkerPool, manifest: Manifest) -> None:
    if pool.options.out:
        check_vacant(pool.options.out)
    if common.dry_run:
        _show_cost(common, runner.estimate(pool, manifest))
        return
    pool.connect()
    path = pool.options.out or fresh_path(manifest.kind)
    _see_through(common, pool, path, lambda: runner.start(pool, manifest, path))


def resume(common: CommonOptions, options: Options, name: str, games: str | None) -> None:
    folder = open_folder(name)
    with WorkerPool(options) as pool:
        if common.dry_run:
            _show_cost(common, runner.estimate_rest(pool, folder, games))
        else:
            _see_through(common, pool, folder.path, lambda: runner.go_on(pool, folder, games))
