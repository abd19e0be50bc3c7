"""Ctrl-C, which a library may swallow or turn into another error if it comes in the middle of an import."""

import _thread
import signal
import sys
import threading
import time
from types import FrameType
from typing import Any

_LONGEST_WAIT_SECONDS = 3  # For an import to end.
requested: list[float] = []  # When.


def _in_an_import(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _soon_again() -> None:
    timer = threading.Timer(0.05, _thread.interrupt_main)
    timer.daemon = True
    timer.start()


def _handle(number: int, frame: FrameType | None) -> None:
    requested.append(time.monotonic())
    if not _in_an_import(frame) or time.monotonic() > requested[0] + _LONGEST_WAIT_SECONDS:
        raise KeyboardInterrupt
    _soon_again()


def _unraisable(details: Any) -> None:
    if isinstance(details.exc_value, KeyboardInterrupt):  # It came in a finaliser or a callback.
        _soon_again()
    else:
        sys.__unraisablehook__(details)


def take_interrupts() -> None:
    """SIGTERM, as a batch system sends it, acts like Ctrl-C. A background job starts with SIGINT ignored."""
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, _handle)
    sys.unraisablehook = _unraisable


def ignore_interrupts() -> None:
    """While the command ends. A program that has called it keeps its own handlers."""
    for request in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(request) is _handle:
            signal.signal(request, signal.SIG_IGN)
