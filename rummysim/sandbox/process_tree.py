"""This module starts a process so that it can later be ended together with all of its descendants.

It uses a process group, or on Windows a job object, which also ends the whole tree if this process dies.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    import ctypes
    import re
    from ctypes import wintypes

    _SUSPENDED, _EXTENDED_LIMITS, _KILL_ON_CLOSE = 0x4, 9, 0x2000
    _kernel, _ntdll = ctypes.WinDLL("kernel32"), ctypes.WinDLL("ntdll")
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _jobs: dict[int, wintypes.HANDLE] = {}

    class _JobLimits(ctypes.Structure):
        """This is JOBOBJECT_EXTENDED_LIMIT_INFORMATION, as on 64-bit Windows. Only its flags are set."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("rest", ctypes.c_byte * 124))

    def _command_line(command: Sequence[str]) -> str:
        if not command[0].lower().endswith((".cmd", ".bat")):
            return subprocess.list2cmdline(command)
        # cmd.exe runs batch files, and would take the & in a folder's name for the end of a command.
        words = (
            word if re.fullmatch(r"[\w.:/\\-]+", word) else '"' + word.replace('"', '""') + '"' for word in command
        )
        return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c "{" ".join(words)}"'

    def start_tree(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        # The child is suspended until it is in the job, so that no descendant escapes. A new group spares it Ctrl-C.
        flags = _SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        child = subprocess.Popen(_command_line(command), creationflags=flags, **options)
        handle, limits = wintypes.HANDLE(int(vars(child)["_handle"])), _JobLimits(flags=_KILL_ON_CLOSE)
        job = _jobs[child.pid] = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        _kernel.AssignProcessToJobObject(job, handle)
        _ntdll.NtResumeProcess(handle)
        return child

    def kill_tree(pid: int) -> None:
        """Kills a tree that this process started. A tree that another process started ends with that process."""
        if job := _jobs.pop(pid, None):
            _kernel.TerminateJobObject(job, 1)
            _kernel.CloseHandle(job)

    def may_be_a_kill(status: int | None) -> bool:
        """Returns whether the status may come from a kill. The killer chooses the status, so any but a crash's may."""
        return status is not None and not crash_name(status)

    def crash_name(status: int) -> str:
        """Returns the code of a system fault, such as an access violation, or "". A closed console is not a crash."""
        return f"0x{status:X}" if status >> 28 == 0xC and status != 0xC000013A else ""

else:

    def may_be_a_kill(status: int | None) -> bool:
        return status in (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP)

    def crash_name(status: int) -> str:
        with suppress(ValueError):
            return signal.Signals(-status).name
        return ""

    def start_tree(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, start_new_session=True, **options)

    def kill_tree(pid: int) -> None:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
