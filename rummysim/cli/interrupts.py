"""This module delays Ctrl-C during an import, where a library may swallow it or turn it into another error."""

import _thread
import signal
import sys
import threading
import time
from types import FrameType
from typing import Any

_LONGEST_WAIT_SECONDS = 3  # The longest wait for an import to end.
requested: list[float] = []  # The time of each interrupt.


def _in_an_import(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _interrupt() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:  # Only a real signal wakes a thread that is waiting for a lock.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _soon_again() -> None:
    timer = threading.Timer(0.05, _interrupt)
    timer.daemon = True
    timer.start()


def _handle(number: int, frame: FrameType | None) -> None:
    requested.append(time.monotonic())
    if not _in_an_import(frame) or time.monotonic() > requested[0] + _LONGEST_WAIT_SECONDS:
        raise KeyboardInterrupt
    _soon_again()


def _unraisable(details: Any) -> None:
    if isinstance(details.exc_value, KeyboardInterrupt):  # Ctrl-C came in a finaliser or a callback.
        _soon_again()
    else:
        sys.__unraisablehook__(details)


def take_interrupts() -> None:
    """Handles SIGINT, which a background job starts out ignoring, and a batch system's SIGTERM as Ctrl-C."""
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, _handle)
    sys.unraisablehook = _unraisable


def ignore_interrupts() -> None:
    """Ignores interrupts while the command ends. Handlers that a calling program installed stay in place."""
    for request in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(request) is _handle:
            signal.signal(request, signal.SIG_IGN)
