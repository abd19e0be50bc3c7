"""This module is the owner's side of launchers and of the processes that they start."""

import dataclasses
import functools
import io
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim.common.errors import RummysimError
from rummysim.jit.cache_files import cache_folder
from rummysim.sandbox import runtimes
from rummysim.sandbox.launcher import Launch, main
from rummysim.sandbox.process_tree import kill_tree, start_tree

# Only on Linux is it safe to fork a process that has loaded libraries.
CAN_FORK = sys.platform == "linux"
WORKERS_MAIN = "rummysim.runs.workers.main:prepare"
_KEPT_BYTES, _KILLED = 2000, -9
# The first argument is the folder that holds this very rummysim.
_CALL = (
    "import pkgutil, sys; sys.path.insert(0, sys.argv[1]); import rummysim; del sys.path[0]; "
    "sys.path += sys.argv[4:]; pkgutil.resolve_name(sys.argv[2])(sys.argv[3])()"
)


def _python(function: str, argument: str) -> tuple[str, ...]:
    """Returns a command that runs `function(argument)()` in a new Python, with only libraries on its search path."""
    libraries = [entry for entry in sys.path if entry and runtimes.is_runtime(Path(entry))]
    return sys.executable, "-P", "-c", _CALL, str(Path(__file__).parents[2]), function, argument, *libraries


def bare_environment() -> dict[str, str]:
    """Returns a launcher's environment, without the user's variables, which its forks could read from its memory."""
    return runtimes.environment(Path(tempfile.gettempdir())) | {"RUMMYSIM_CACHE": os.path.abspath(cache_folder())}


def _start_launcher(stdin: socket.socket, preload: str) -> Callable[[], object]:
    command = _python("rummysim.sandbox.launcher:prepare", preload)
    return start_tree(command, stdin=stdin, stdout=subprocess.DEVNULL, env=bare_environment()).wait


def _fork_launcher(stdin: socket.socket) -> Callable[[], object]:
    if not (pid := os.fork()):
        try:
            os.setsid()
            os.dup2(stdin.fileno(), 0)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.closerange(3, 1024)
            main()
        finally:
            os._exit(1)
    return functools.partial(os.waitpid, pid, 0)


def _hang_up(connection: socket.socket, answers: io.BufferedReader, wait: Callable[[], object], owner: int) -> None:
    with connection, suppress(OSError):
        if os.getpid() == owner:
            connection.shutdown(socket.SHUT_WR)
            connection.settimeout(5)
            while connection.recv(1 << 16):
                pass
            wait()
            answers.close()


class LauncherLostError(RummysimError):
    def __init__(
        self, message: str = "The process that starts workers or strategies has ended. Was it killed?"
    ) -> None:
        super().__init__(message)


class Launcher:
    """A `Launcher` is the owner's handle on a launcher. Windows needs no launcher: job objects end with the owner."""

    def __init__(self, *, forked: bool = False, preload: str = "") -> None:
        """Starts the launcher, which calls `preload`. Only a process with no thread or secret yet may use `forked`."""
        self._lock = threading.RLock()
        self._children: dict[int, Any] = {}
        if sys.platform == "win32":
            folder = tempfile.TemporaryDirectory(prefix="rummysim-bots-", ignore_cleanup_errors=True)
            self.folder, self.close = Path(folder.name), weakref.finalize(self, folder.cleanup)
            return
        self._socket, theirs = socket.socketpair()
        with theirs:
            wait = _fork_launcher(theirs) if forked else _start_launcher(theirs, preload)
        self._answers = self._socket.makefile("rb")
        # `close` returns once all the launcher's children have ended. It also runs when this object is collected.
        self.close = weakref.finalize(self, _hang_up, self._socket, self._answers, wait, os.getpid())

    @functools.cached_property
    def folder(self) -> Path:
        """Returns the temporary folder to which strategies' files are copied."""
        return Path(self.ask("folder", None)).resolve()

    def _answer(self) -> Any:
        try:
            answer = pickle.load(self._answers)
        except BaseException as error:  # The launcher's answers would be out of step from now on.
            self.close()
            if isinstance(error, Exception):
                raise LauncherLostError from None
            raise
        if isinstance(answer, OSError):
            raise answer
        return answer

    def ask(self, name: str, argument: Any, *streams: int) -> Any:
        if sys.platform == "win32":
            return self._do_here(name, argument, streams)
        with self._lock:
            with suppress(OSError):
                socket.send_fds(self._socket, [b"?"], streams)
                self._socket.sendall(pickle.dumps((name, argument)))
            return self._answer()

    def _do_here(self, name: str, given: Any, streams: tuple[int, ...]) -> Any:
        if name == "start":
            pipes = dict(zip(("stdin", "stdout", "stderr"), streams, strict=True))
            child = start_tree(given.command, cwd=given.folder, env=given.environment, **pipes)
            self._children[child.pid] = child
            return child.pid
        if name == "has_ended":
            return self._children[given].poll() is not None
        kill_tree(given)
        return self._children.pop(given).wait(), False


# The launchers are keyed by pid, since a user's script may fork.
_for_strategies: dict[int, Launcher] = {}
_for_workers: weakref.WeakValueDictionary[tuple[Any, ...], Launcher] = weakref.WeakValueDictionary()
_starting = threading.Lock()


def _running(launchers: Any, key: object, **options: Any) -> Launcher:
    with _starting:
        found: Launcher | None = launchers.get(key)
        if not (found and found.close.alive):
            found = launchers[key] = Launcher(**options)
        return found


def launcher(*, forked: bool = False) -> Launcher:
    """Returns the launcher of this process's strategies, starting it if necessary."""
    return _running(_for_strategies, os.getpid(), forked=forked)


def launcher_of_workers() -> Launcher:
    """Returns the launcher of this process's workers, which runs for as long as something refers to it."""
    return _running(_for_workers, (os.getpid(), *bare_environment().items()), preload=WORKERS_MAIN)


def close_launcher() -> None:
    if own := _for_strategies.pop(os.getpid(), None):
        own.close()


class Process:
    """A `Process` is a launcher's child, with its own pipes so that no other reads its output. All I/O blocks."""

    def __init__(self, launch: Launch, show: Callable[[bytes], None]) -> None:
        """Starts the process. `show` is called with whatever the process prints to standard error."""
        if launch.prepare and not CAN_FORK:
            launch = dataclasses.replace(launch, command=_python(launch.prepare, launch.argument), prepare="")
        starter = launcher() if launch.is_a_strategy else launcher_of_workers()
        (its_input, ours), (answers, its_output), (printed, its_errors) = os.pipe(), os.pipe(), os.pipe()
        self.input, self.output, errors = io.FileIO(ours, "w"), io.FileIO(answers), io.FileIO(printed)
        self._launcher: Launcher | None = starter
        self._lock, self.last_printed = threading.Lock(), b""
        self.pipes = {os.fstat(end).st_ino for end in (ours, answers, printed)}
        self.status: int | None = None  # Set by `end`.
        self.too_large = False
        try:
            self.pid: int = starter.ask("start", launch, its_input, its_output, its_errors)
        finally:
            for end in (its_input, its_output, its_errors):
                os.close(end)
        self._relay = threading.Thread(target=self._pass_on, args=[errors, show], daemon=True)
        self._relay.start()

    def _pass_on(self, errors: io.FileIO, show: Callable[[bytes], None]) -> None:
        with errors:
            while text := errors.read(1 << 16):
                self.last_printed = (self.last_printed + text)[-_KEPT_BYTES:]
                with suppress(OSError, ValueError):
                    show(text)

    def write(self, text: bytes | memoryview) -> bool:
        """Writes all of the text to the process's input. Returns False if the pipe is closed."""
        try:
            while (sent := self.input.write(text)) < len(text):
                text = text[sent:]
        except (OSError, ValueError):
            return False
        return True

    def has_ended(self) -> bool:
        with self._lock, suppress(LauncherLostError):
            return not self._launcher or self._launcher.ask("has_ended", self.pid)
        return True

    def end(self, deadline: float = 0, output_seconds: float = 1) -> bool:
        """Closes the process's input, and kills its tree at `deadline` on the monotonic clock.

        Returns whether it had ended by itself. Raises LauncherLostError if the launcher has died, which kills it too.
        """
        self.input.close()
        while not (ended := self.has_ended()) and time.monotonic() < deadline:
            time.sleep(0.002)
        with self._lock:
            if starter := self._launcher:
                self._launcher, self.status = None, _KILLED
                try:
                    self.status, self.too_large = starter.ask("end", self.pid)
                except LauncherLostError:
                    kill_tree(self.pid)
                    raise
                finally:
                    self._relay.join(output_seconds)
                    self.output.close()
        return ended
