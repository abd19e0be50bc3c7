"""This module is the main program of a worker process.

A worker is a fork of a launcher, so a user's script needs no `__main__` guard. The worker takes pickled calls on
standard input and answers on standard output.
"""

import functools
import io
import logging
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from rummysim.bots.compiled import stand_ins  # noqa: F401
from rummysim.bots.compiled.machine_code import compiler_digest
from rummysim.bots.hosts import host  # noqa: F401  # The hosts' launcher then need not import this module.
from rummysim.common.errors import RummysimError
from rummysim.runs.plans.batch import BatchFailedError
from rummysim.runs.workers.shared_state import (
    EXCHANGED,
    LOGGED,
    PROMPTED,
    RAISED,
    RETURNED,
    SharedState,
    forget_shared,
    open_shared,
)
from rummysim.runs.workers.supervision import WatchedSupervisor
from rummysim.runs.workers.worker import Worker
from rummysim.sandbox import processes


class _Connection(logging.Handler):
    """A `_Connection` is the worker's end of the pipes to its parent. It also forwards log messages."""

    def __init__(self, shared: SharedState) -> None:
        super().__init__()
        self.worker = Worker(shared, WatchedSupervisor(shared, self._prompt, lambda lines: self.send(EXCHANGED, lines)))
        self._incoming: BinaryIO = os.fdopen(os.dup(0), "rb")
        self._outgoing: BinaryIO = os.fdopen(os.dup(1), "wb")
        self.received: queue.SimpleQueue[Any] = queue.SimpleQueue()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self.received.put(pickle.load(self._incoming))
            self.worker.programs.close()
            processes.close_launcher()
        finally:
            os._exit(1)

    def send(self, kind: int, content: Any) -> None:
        try:
            self._outgoing.write(pickle.dumps((kind, content)))
            self._outgoing.flush()
        except BrokenPipeError:  # The parent has gone, and the other thread is ending the programs.
            self._listener.join()
            raise

    def emit(self, record: logging.LogRecord) -> None:
        self.send(LOGGED, (record.levelno, record.getMessage()))

    def _prompt(self) -> str:
        self.send(PROMPTED, None)
        return str(self.received.get())


def main(shared_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if processes.CAN_FORK:
        processes.launcher(forked=True)  # The launcher forks before the worker gets the user's environment.
    connection = _Connection(open_shared(shared_name))
    forget_shared(shared_name)
    sys.stdout = sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", False), "utf-8", "replace", write_through=True)
    log = logging.getLogger("rummysim")
    log.handlers, log.level, log.propagate = [connection], logging.INFO, False
    environment, search_path = connection.received.get()
    os.environ.clear()
    os.environ.update(environment)
    sys.path += search_path  # The parent's path goes last, so that a user's file cannot shadow a library.
    while True:
        function, arguments, job = connection.received.get()
        try:
            if job:
                connection.worker.take(job)
            connection.send(RETURNED, function(connection.worker, *arguments))
        except processes.LauncherLostError:  # A lost launcher is no strategy's fault, and a new worker mends it.
            signal.raise_signal(signal.SIGTERM)
        except (BatchFailedError, RummysimError) as error:
            connection.send(RAISED, error)
        except Exception:
            connection.send(RAISED, RummysimError(f"A worker failed:\n{traceback.format_exc()}"))


def prepare(shared_name: str) -> Callable[[], None]:
    """Returns a worker's main function. A launcher calls this, and so imports what workers need just once."""
    compiler_digest()
    return functools.partial(main, shared_name)
