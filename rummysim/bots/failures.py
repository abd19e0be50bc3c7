"""This module describes a strategy's failure in terms that its author can act on."""

import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from rummysim.bot_api.view import as_view
from rummysim.bots.definition import DefinitionError
from rummysim.bots.sources.source import BUNDLED
from rummysim.engine.game_type import game_of
from rummysim.engine.moves import move_text, names_on_table
from rummysim.engine.state import OVER, Hand
from rummysim.jit.compiler.inspecting import is_library_file
from rummysim.sandbox.process_tree import crash_name
from rummysim.sandbox.processes import Process

ILLEGAL, EXCEPTION, EXIT, HANG, CRASH, LOAD = "illegal move", "exception", "exit", "hang", "crash", "load"
NO_ANSWER = "gave no answer within"
NOT_ITS_OWN = (
    "A strategy has only its own files: keep that one beside it and name it in its code, or give it with --allow PATH"
)
_CONFINED = "A strategy is confined: it has no network and no power over files or processes. --trust lifts that"
_READ_ONLY = "It can write only new files, in its working folder, unless you give --trust"
TOO_LARGE = "--memory-limit allows more"
_PACKAGE = Path(__file__).parents[1]


class StrategyFailedError(Exception):
    """A strategy has just failed. The handler adds the strategy and the position, to make a `Failure`."""

    def __init__(self, kind: str, reason: str, trace: str = "") -> None:
        super().__init__(kind, reason, trace)
        self.kind, self.reason, self.trace = kind, reason, trace


def illegal(hand: Hand, move: int, fault: int) -> StrategyFailedError:
    return StrategyFailedError(ILLEGAL, f'played "{move_text(move)}", but {game_of(hand).faults[fault]}')


def is_ours(filename: str) -> bool:
    parents = Path(filename).parents
    return filename.startswith("<frozen") or (_PACKAGE in parents and BUNDLED not in parents)


def _cure_for(error: BaseException) -> str:
    if isinstance(error, AttributeError) and error.name == "_mask":
        return f"A Card or Cards is needed there, not {type(error.obj).__name__}: Cards(...) takes a list of cards"
    if isinstance(error, AttributeError | ImportError):
        name = error.name if isinstance(error, ImportError) else getattr(error.obj, "__name__", None)
        if name in sys.stdlib_module_names and os.path.isfile(f"{name}.py"):
            return f"Python's own {name} comes first; give {name}.py another name"
    if isinstance(error, PermissionError):
        return f"{NOT_ITS_OWN}. {_READ_ONLY}" if error.filename else _CONFINED
    if isinstance(error, KeyError) and "<frozen os>" in traceback.format_tb(error.__traceback__)[-1]:
        return "A strategy sees your environment variables only with --trust"
    if isinstance(error, FileNotFoundError):
        return NOT_ITS_OWN
    if isinstance(error, ModuleNotFoundError):
        return "Install it, or keep it beside the strategy, or give its folder with --allow PATH"
    if isinstance(cause := error.__cause__ or error.__context__, PermissionError) or "gaierror" in repr(error):
        return _cure_for(cause or PermissionError())
    return TOO_LARGE if isinstance(error, MemoryError) else ""


def how_it_ended(process: Process, status: int | None = None) -> str:
    """Returns a phrase that says how the process ended, or how its fork did if that fork's `status` is given."""
    if process.too_large:
        return f"was ended for using too much memory ({TOO_LARGE}) or too many processes"
    status = process.status or 0 if status is None else status
    return f"crashed ({name})" if (name := crash_name(status)) else f"exited with status {status}"


def _failure_from(error: BaseException) -> StrategyFailedError:
    if isinstance(error, DefinitionError):
        return StrategyFailedError(EXCEPTION, f"is not a strategy: {error}")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_ours(frame.filename)]
    ending = traceback.format_exception_only(error)
    trace = "".join(["Traceback (most recent call last):\n", *traceback.format_list(frames[-20:]), *ending])
    summary = next((line for line in ending if not line.startswith(" ")), "").split("\n")[0][:300]
    if isinstance(error, SyntaxError) and error.lineno:
        summary += f" ({Path(error.filename or '').name}, line {error.lineno})"
    elif frames:
        last = [frames[-1], *(frame for frame in frames if not is_library_file(Path(frame.filename)))][-1]
        summary += f" ({Path(last.filename).name}, line {last.lineno})"
    if cure := _cure_for(error):
        summary += f". {cure}"
    if isinstance(error, SystemExit):
        return StrategyFailedError(EXIT, f"called exit: {summary}", trace[:8000])
    return StrategyFailedError(EXCEPTION, f"raised {summary}", trace[:8000])


def raise_as_failure(error: BaseException) -> NoReturn:
    """Raises an error from a strategy's code as a StrategyFailedError. A real Ctrl-C is raised unchanged."""
    if isinstance(error, KeyboardInterrupt) and signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        raise error
    raise _failure_from(error) from None


@contextmanager
def users_code(*passed_on: type[Exception]) -> Iterator[None]:
    try:
        yield
    except passed_on:
        raise
    except BaseException as error:
        raise_as_failure(error)


def describe_position(hand: Hand) -> str:
    view, game = as_view(hand), game_of(hand)
    melds = "  ".join(f"[{' '.join(names_on_table(hand, number))}]" for number in range(len(view.table)))
    table = f"  table     {melds or 'empty'}\n" * game.has_table
    pile = " ".join(map(str, view.discards[-8:]))
    task = "hears that the hand is over" if hand.phase == OVER else f"is to {game.task(hand)}"
    remarks = "".join(f"\n  {heading:<8}  {text}" for heading, text in game.remarks(hand))
    return (
        f"Hand {view.hand_number + 1}, turn {view.turn + 1}: seat {view.seat} {task}. Scores {view.scores}.\n"
        f"  hand      {' '.join(map(str, sorted(view.hand)))}\n"
        f"{table}"
        f"  discards  {'... ' * (len(view.discards) > 8)}{pile or 'none'}\n"
        f"  stock     {view.stock} cards; hand sizes {view.hand_sizes}{remarks}"
    )
