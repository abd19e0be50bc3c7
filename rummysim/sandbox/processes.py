"""A strategy's process, as the worker that asked for it sees it."""

import atexit
import io
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummysim.errors import RummysimError
from rummysim.native.cache_files import cache_folder
from rummysim.sandbox import runtimes
from rummysim.sandbox.launcher import Launch
from rummysim.sandbox.process_tree import kill_tree, start_tree

# Only on Linux is it safe to fork a process that has loaded libraries.
CAN_FORK = sys.platform == "linux"
_KEPT_BYTES = 2000
_CALL = "import pkgutil, sys; sys.path += sys.argv[3:]; pkgutil.resolve_name(sys.argv[1])({})"


def _python(function: str, argument: str = "") -> tuple[str, ...]:
    """Its search path has the libraries and rummysim, but nothing else of the user's."""
    libraries = [entry for entry in sys.path if entry and runtimes.is_runtime(Path(entry))]
    code = _CALL.format("sys.argv[2])(" if argument else "")
    return sys.executable, "-P", "-c", code, function, argument, *libraries, str(Path(__file__).parents[2])


class _Launcher:
    """The worker's end of it. Windows needs none, since its job objects end with their owner."""

    def __init__(self) -> None:
        self._lock, self.closed = threading.RLock(), False
        self._children: dict[int, Any] = {}
        if sys.platform == "win32":
            self._folder = tempfile.TemporaryDirectory(prefix="rummysim-bots-", ignore_cleanup_errors=True)
            self.folder = Path(self._folder.name)
            return
        self._socket, theirs = socket.socketpair()
        # A fork inherits the launcher's memory, and with it the variables that the launcher was started with.
        variables = runtimes.environment(Path(tempfile.gettempdir())) | {"RUMMYSIM_CACHE": str(cache_folder())}
        with theirs:
            command = _python("rummysim.sandbox.launcher:main")
            self._process = start_tree(command, stdin=theirs, stdout=subprocess.DEVNULL, env=variables)
        self._answers = self._socket.makefile("rb")
        self.folder = Path(self._answer()).resolve()

    def close(self) -> None:
        """Returns once it has ended all that it started."""
        self.closed = True
        if sys.platform != "win32":
            with suppress(OSError, subprocess.TimeoutExpired):
                self._socket.shutdown(socket.SHUT_RDWR)
                self._process.wait(5)
            self._socket.close()

    def _answer(self) -> Any:
        try:
            answer = pickle.load(self._answers)
        except BaseException as error:  # Its answers would be out of step from now on.
            self.close()
            if isinstance(error, Exception):
                raise RummysimError("The process that starts strategies has ended. Was it killed?") from None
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


_launchers: dict[int, _Launcher] = {}  # By process, since a user's script may fork.
_starting = threading.Lock()


def launcher() -> _Launcher:
    with _starting:
        if os.getpid() not in _launchers or _launchers[os.getpid()].closed:
            _launchers[os.getpid()] = _Launcher()
        return _launchers[os.getpid()]


@atexit.register
def close_launcher() -> None:
    if own := _launchers.pop(os.getpid(), None):
        own.close()


class Process:
    """Each has pipes of its own, so that none can read what another prints. Reads and writes block."""

    def __init__(self, launch: Launch, show: Callable[[bytes], None]) -> None:
        """`show` is given what it prints to standard error."""
        if launch.prepare and not CAN_FORK:
            launch = Launch(launch.folder, launch.environment, _python(launch.prepare, launch.argument))
        (its_input, ours), (answers, its_output), (printed, its_errors) = os.pipe(), os.pipe(), os.pipe()
        self.input, self.output, errors = io.FileIO(ours, "w"), io.FileIO(answers), io.FileIO(printed)
        self._launcher, self.last_printed = launcher(), b""
        self.pipes = {os.fstat(end).st_ino for end in (ours, answers, printed)}
        self.status: int | None = None  # Once it has been ended.
        self.too_large = False
        try:
            self.pid: int = self._launcher.ask("start", launch, its_input, its_output, its_errors)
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
        """False if it has gone."""
        try:
            while (sent := self.input.write(text)) < len(text):
                text = text[sent:]
        except OSError:
            return False
        return True

    def end(self, deadline: float = 0) -> bool:
        """Closes its input, and kills what is left by `deadline` on the monotonic clock. True if it ended of itself."""
        self.input.close()
        ended = True
        if self.status is None:
            self.status = -1
            try:
                while not (ended := self._launcher.ask("has_ended", self.pid)) and time.monotonic() < deadline:
                    time.sleep(0.002)
                self.status, self.too_large = self._launcher.ask("end", self.pid)
            except RummysimError:
                kill_tree(self.pid)
                raise
            self._relay.join(1)
            self.output.close()
        return ended
