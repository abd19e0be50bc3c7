"""The `rummysim` command. Its modules import heavy libraries only once the input has been found sound."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import typer

from rummysim.cli import bot_commands, play_command, result_commands
from rummysim.cli.options import Command
from rummysim.cli.output import INTERRUPTED, complain, log_to_stderr
from rummysim.errors import RummysimError
from rummysim.kinds import KINDS, module_of
from rummysim.values import canonical
from rummysim.version import VERSION

app = typer.Typer(
    help="Plays Basic Rummy between bots, and says which is better, by how much, and why.\n\n"
    "Try: rummysim simulate heuristic greedy --games 1M",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": lambda token: canonical(token).replace("_", "-"),
        "max_content_width": 110,
    },
)

_COMMANDS: list[Any] = [getattr(module_of(kind, "cli"), kind) for kind in KINDS]
_COMMANDS += (*result_commands.COMMANDS, *bot_commands.COMMANDS, play_command.play)
for command in _COMMANDS:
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


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    try:
        app(arguments, prog_name="rummysim")
    except SystemExit as ending:
        return int(ending.code or 0)
    except RummysimError as error:
        complain(str(error))
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def main() -> NoReturn:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # SIGTERM, as a batch system sends it, acts like Ctrl-C. A background job starts with SIGINT ignored.
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, signal.default_int_handler)
    # The matrices here are small, and starting a thread for each core only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    sys.exit(status)
