"""This module runs a study for the command line, and shows the results however the run ends."""

import dataclasses
import errno
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from rummysim.cli.interrupts import ignore_interrupts
from rummysim.cli.options import CommonOptions
from rummysim.cli.output import INTERRUPTED, note, print_json
from rummysim.common.errors import InputError, RummysimError, StrategyError
from rummysim.common.shell import command_line
from rummysim.common.text import counted, printable
from rummysim.report import terminal
from rummysim.report.number_format import duration, size
from rummysim.report.one_run import report_of
from rummysim.runs.results.run import Run
from rummysim.runs.store.folder import RunFolder, fresh_path
from rummysim.runs.store.manifest import MANIFEST, Manifest
from rummysim.runs.worker_pool import WorkerPool
from rummysim.studies.estimate import Cost, estimate
from rummysim.studies.load import folder_path, open_folder, study_of
from rummysim.studies.resume import resume_run, revised
from rummysim.studies.study import Study


def _show_cost(common: CommonOptions, cost: Cost) -> None:
    if common.as_json:
        print_json({"dry_run": True} | dataclasses.asdict(cost))
    elif not cost.games:
        print("The run is finished, so nothing is left to play.")
    else:
        games = f"{counted(cost.games, 'game')} at {counted(cost.tables, 'table')}"
        time = f"{duration(cost.seconds)} of play on {counted(cost.workers, 'worker')}"
        print(f"{games} would take about {time}, and {size(cost.bytes)} of disk.")


def _show(common: CommonOptions, run: Run, **extras: object) -> None:
    if common.as_json:
        print_json(run.to_dict() | extras)
        return
    out, report = terminal.console(), report_of(run)
    terminal.show_in_brief(out, report.document())
    saved = f"\n{report.deals()}{report.in_short()} Saved in {run.path}"
    out.print(printable("\n".join([saved, *(report.other_files() if run.complete else ())])), soft_wrap=True)


def show_and_report(common: CommonOptions, run: Run) -> None:
    try:
        _show(common, run)
        sys.stdout.flush()
    except OSError as error:
        if error.errno != errno.EPIPE:
            note(f"The results are safe in {run.path}.")
        raise
    finally:  # The report is written even if the output's pipe has closed, as with `head`.
        if common.report is not None:
            from rummysim.studies.write_report import write_report

            note(f"Wrote {write_report(run, common.report, note=common.note)}")


@contextmanager
def _showing_partial_results(common: CommonOptions, pool: WorkerPool, path: Path) -> Iterator[None]:
    again = command_line(
        "resume", path, *(["--cluster", common.cluster] if common.cluster else []), *pool.options.rights.flags()
    )
    try:
        yield
    except InputError:
        raise
    except (KeyboardInterrupt, RummysimError) as ending:
        ignore_interrupts()
        pool.close(gently=False)
        if not (path / MANIFEST).exists():
            raise
        folder = RunFolder(path)
        so_far = study_of(folder.manifest).results_of(folder)
        if isinstance(ending, KeyboardInterrupt):
            _show(common, so_far)
            note(f"Interrupted. To go on: {again}")
            raise typer.Exit(INTERRUPTED) from None
        if common.as_json:
            _show(common, so_far, error=str(ending))
        kept = f"{counted(so_far.contents.games, 'finished game')} kept in {path}."
        cure = "" if isinstance(ending, StrategyError) else f" To go on: {again}"
        raise type(ending)(f"{ending}\n{kept}{cure}") from None


def run_study(study: Study[Any], common: CommonOptions, plan: Callable[[WorkerPool], Manifest]) -> None:
    with WorkerPool(common.options) as pool:
        try:
            manifest = plan(pool)
        except StrategyError as error:
            if common.as_json:
                print_json({"error": str(error), "complete": False, "games": 0})
            raise
        if common.dry_run:
            return _show_cost(common, estimate(study, pool, manifest))
        pool.connect()  # A cluster that cannot be reached should leave no empty folder.
        path = pool.options.out or fresh_path(manifest.kind)
        with _showing_partial_results(common, pool, path):
            run = study.start(pool, manifest, path)
        show_and_report(common, run)


def resume_study(common: CommonOptions, name: str, games: str | None, add: list[str]) -> None:
    with WorkerPool(common.options) as pool:
        if common.dry_run:
            pool.adopt(folder := open_folder(folder_path(name)))
            study, manifest = study_of(folder.manifest), revised(pool, folder, games, add, finished=False)
            return _show_cost(common, estimate(study, pool, manifest, study.results_of(folder, thorough=True)))
        with _showing_partial_results(common, pool, folder_path(name)):
            run = resume_run(pool, name, games, add)
        show_and_report(common, run)
