"""A launcher is a process that forks, confines and ends other processes for its owner. A command has one for its
workers, and each worker has one for its strategies.

A launcher is never told a seed or a card, so its forks hold no secret. It runs in a session of its own. When its owner
ends, for whatever reason, the launcher ends all the processes that it has started and deletes their files.
"""

import gc
import glob
import os
import pickle
import pkgutil
import select
import signal
import socket
import sys
import tempfile
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from rummysim.common import limits
from rummysim.sandbox import linux
from rummysim.sandbox.process_tree import kill_tree

CANNOT_START = 126
_WATCH_SECONDS = 0.2


@dataclass(frozen=True)
class Launch:
    """A `Launch` says what to run: `command`, or else the function that `prepare(argument)` returns in the launcher."""

    folder: str
    environment: dict[str, str]
    command: tuple[str, ...] = ()
    confinement: linux.Confinement | None = None
    prepare: str = ""
    argument: str = ""
    is_a_strategy: bool = True


def _become(launch: Launch, function: Any, streams: list[int]) -> NoReturn:
    try:
        os.setsid()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        os.closerange(len(streams), 1024)
        for request in (signal.SIGTERM, signal.SIGHUP, *[signal.SIGPIPE, signal.SIGXFSZ] * bool(launch.command)):
            signal.signal(request, signal.SIG_DFL)
        linux.prctl(linux.DEATH_SIGNAL, signal.SIGKILL)
        os.chdir(launch.folder)
        os.environ.clear()
        os.environ.update(launch.environment)
        tempfile.tempdir = None
        if launch.confinement:
            linux.confine(launch.confinement)
        if function:
            function()
        os.execvp(launch.command[0], launch.command)
    except OSError as error:
        print(f"Cannot start {' '.join(launch.command[:1])}: {error}", file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(CANNOT_START)


def _kilobytes(pid: str) -> int:
    """Returns a process's proportional share of anonymous memory, in kilobytes."""
    with suppress(OSError, IndexError):
        return int(Path("/proc", pid, "smaps_rollup").read_text().partition("Pss_Anon:")[2].split()[0])
    return 0


class _Children:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._memory: dict[int, int] = {}  # By process group: its limit, or 0.
        self._too_large: set[int] = set()

    def start(self, launch: Launch, streams: list[int]) -> int:
        linux.prctl(linux.ADOPT_ORPHANS, launch.is_a_strategy)  # A worker's launcher must outlast the worker.
        function = launch.prepare and pkgutil.resolve_name(launch.prepare)(launch.argument)
        gc.freeze()  # A collection in the child would copy every page.
        if not (pid := os.fork()):
            _become(launch, function, streams)
        self._too_large.discard(pid)  # The number may have been another's.
        self._memory[pid] = launch.confinement.memory if launch.confinement else 0
        return pid

    def folder(self, _: None) -> str:
        return self._folder

    def has_ended(self, pid: int) -> bool:
        """Returns whether a child has ended. The child is not reaped, so its pid cannot go to another process."""
        return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def end(self, pid: int) -> tuple[int, bool]:
        """Kills a child and its process group. Returns its exit status, and whether it had been killed for its size."""
        os.kill(pid, signal.SIGKILL)  # It may not have made its group yet.
        kill_tree(pid)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(ChildProcessError):
            while os.waitpid(-pid, 0):
                pass
        del self._memory[pid]
        return status, pid in self._too_large

    def hold_to_limits(self) -> None:
        """Kills each strategy with too many processes or too much memory in all. The kernel limits only single ones."""
        groups = defaultdict(list)
        for pid in glob.glob("[0-9]*", root_dir="/proc") if any(self._memory.values()) else ():
            with suppress(OSError):
                groups[os.getpgid(int(pid))].append(pid)
        for group, memory in self._memory.items():
            for pid in set(groups[group]) - {str(group)}:
                with suppress(ChildProcessError):
                    os.waitpid(int(pid), os.WNOHANG)  # An orphan that has ended.
            count = len(groups[group]) * bool(memory)
            if count > limits.PROCESSES or (count > 1 and 1024 * sum(map(_kilobytes, groups[group])) > memory):
                self._too_large.add(group)
                kill_tree(group)

    def end_all(self) -> None:
        for pid in list(self._memory):
            self.end(pid)


def _serve(owner: socket.socket, children: _Children) -> None:
    due = 0.0
    with owner.makefile("rb") as requests:
        while True:
            if time.monotonic() > due:
                children.hold_to_limits()
                due = time.monotonic() + _WATCH_SECONDS
            if not select.select([owner], [], [], _WATCH_SECONDS)[0]:
                continue
            streams = socket.recv_fds(owner, 1, 3)[1]
            name, argument = pickle.load(requests)
            try:
                answer = getattr(children, name)(argument, *[streams] * bool(streams))
            except OSError as error:
                answer = error
            for stream in streams:
                os.close(stream)
            owner.sendall(pickle.dumps(answer))


def main() -> NoReturn:
    """Serves the owner's requests on standard input, which is a socket, and cleans up when the socket closes."""
    for request in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(request, signal.SIG_IGN)  # A launcher must outlive its owner to clean up.
    with tempfile.TemporaryDirectory(prefix="rummysim-bots-", ignore_cleanup_errors=True) as folder:
        owner, children = socket.socket(fileno=0), _Children(folder)
        try:
            with suppress(EOFError, ConnectionError, pickle.UnpicklingError):
                _serve(owner, children)
        finally:
            children.end_all()
    os._exit(0)


def prepare(preload: str) -> Callable[[], NoReturn]:
    if preload:
        gc.disable()  # Imports make many objects and little garbage.
        pkgutil.resolve_name(preload)("")
        gc.freeze()
        gc.enable()
    return main
