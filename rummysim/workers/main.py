"""The main program of a worker process.

It is started as a module, so a user's script needs no `__main__` guard. It takes pickled calls on standard
input and answers on standard output, both moved out of the reach of strategies.
"""

import ctypes
import functools
import io
import logging
import os
import pdb
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any, BinaryIO

from rummysim.bots.program_process import GRACE_SECONDS
from rummysim.errors import RummysimError
from rummysim.plans.batch import BatchFailedError
from rummysim.process_tree import kill_tree
from rummysim.workers.shared_state import IDLE, forget_shared, open_shared
from rummysim.workers.worker import Worker

RETURNED, RAISED, LOGGED, PROMPTED, EXCHANGED = range(5)
_SET_PARENT_DEATH_SIGNAL = 1


def _die_with_parent(at_once: bool) -> None:
    """Linux can end even a worker that is stuck holding the GIL. But that would leave its programs running."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL if at_once else 0)


class _Connection(logging.Handler):
    """The worker's end of the pipes to its parent. It also forwards log messages."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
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
            self._worker.programs.close()
        finally:
            for pid in (*filter(None, self._worker.shared.programs), os.getpid()):
                kill_tree(pid)
            os._exit(1)

    def send(self, kind: int, content: Any) -> None:
        try:
            self._outgoing.write(pickle.dumps((kind, content)))
            self._outgoing.flush()
        except BrokenPipeError:  # The parent has gone, and the other thread is ending the programs.
            self._listener.join(2 * GRACE_SECONDS)
            raise

    def emit(self, record: logging.LogRecord) -> None:
        self.send(LOGGED, (record.levelno, record.getMessage()))

    def readline(self) -> str:
        """A line that the person at the parent's terminal types for the debugger."""
        with self._worker.shared.doing(IDLE):
            self.send(PROMPTED, None)
            return str(self.received.get())

    def breakpoint(self) -> None:
        if self._worker.job.interpret:
            pdb.Pdb(stdin=self, stdout=sys.stdout, nosigint=True).set_trace(sys._getframe(1))  # type: ignore[arg-type]


def main(shared_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker = Worker(open_shared(shared_name))
    forget_shared(shared_name)
    connection = _Connection(worker)
    sys.stdout = sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", False), "utf-8", "replace", write_through=True)
    worker.programs.send_log = functools.partial(connection.send, EXCHANGED)
    sys.breakpointhook = connection.breakpoint
    log = logging.getLogger("rummysim")
    log.handlers, log.level, log.propagate = [connection], logging.INFO, False
    while True:
        function, arguments, job = connection.received.get()
        try:
            if job:
                worker.take(job)
                _die_with_parent(not worker.programs and not any(s.command for s in job.plan.strategies))
            connection.send(RETURNED, function(worker, *arguments))
        except (BatchFailedError, RummysimError) as error:
            connection.send(RAISED, error)
        except Exception:
            connection.send(RAISED, RummysimError(f"A worker failed:\n{traceback.format_exc()}"))
