"""This module is the `rummysim` command. Subcommands import heavy libraries only after checking their input."""

import errno
import functools
import gc
import importlib
import io
import os
import sys
from typing import Annotated, Any, NoReturn

import typer

from rummysim.cli import interrupts
from rummysim.cli.output import INTERRUPTED, complain, log_to_stderr, silence_dask
from rummysim.commands import advise, bots, play, replay, results, serve, ship
from rummysim.commands.help_pages import Command, Group
from rummysim.common.errors import RummysimError
from rummysim.common.files import cure_for_no_room
from rummysim.common.values import canonical
from rummysim.common.version import VERSION
from rummysim.studies import KINDS

app = typer.Typer(
    help="Plays Basic Rummy or gin rummy between bots, and says which is better, by how much, and why.\n\n"
    "Try: rummysim simulate heuristic greedy --games 1M",
    epilog="For a command's options: rummysim COMMAND --help",
    cls=Group,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": lambda token: canonical(token).replace("_", "-"),
        "max_content_width": 110,
    },
)

for name, command in (importlib.import_module(f"rummysim.studies.{kind}.command").COMMAND for kind in KINDS):
    app.command(name, cls=Command)(command)
_OTHERS: list[Any] = [
    *results.COMMANDS,
    *bots.COMMANDS,
    serve.serve,
    ship.ship,
    replay.replay,
    advise.advise,
    play.play,
]
for command in _OTHERS:
    app.command(cls=Command)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rummysim {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    log_to_stderr()


def _cannot_go_on(error: OSError) -> int:
    cure = cure_for_no_room(error)
    what = f"Cannot use {error.filename}" if error.filename else "Cannot write the output" if cure else "Stopped"
    if error.errno != errno.EPIPE:
        complain(f"{what}: {error.strerror or error}. {cure}".rstrip())
    return 1


@functools.cache
def _parser() -> Any:
    return typer.main.get_command(app)


def run(arguments: list[str] | None) -> int:
    """Runs a command and returns its exit status. With None, Typer reads `sys.argv`, expanding globs on Windows."""
    try:
        try:
            _parser()(arguments, prog_name="rummysim")
        finally:
            sys.stdout.flush()
    except SystemExit as ending:
        return int(ending.code or 0)
    except RummysimError as error:
        complain(str(error))
        return error.exit_status
    except OSError as error:
        return _cannot_go_on(error)
    except BaseException as error:
        if not (isinstance(error, KeyboardInterrupt) or interrupts.requested):
            raise
        return INTERRUPTED
    return 0


def main() -> NoReturn:
    for name in ("stdout", "stderr"):  # Either may have been closed.
        setattr(sys, name, getattr(sys, name) or io.StringIO())
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # The matrices here are small, and starting a thread for each core only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    silence_dask()
    try:
        interrupts.take_interrupts()
        status = run(None)
        interrupts.ignore_interrupts()
    except KeyboardInterrupt:
        interrupts.ignore_interrupts()
        status = INTERRUPTED
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would flush again at exit, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # Otherwise the collector would visit every object at exit.
    sys.exit(status)
