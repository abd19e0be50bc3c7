"""This module builds the seccomp filter of a confined process, which refuses what Landlock leaves open."""

import errno
import os
import struct
from collections.abc import Iterator

# Each machine has an architecture number for seccomp, and an index into the pairs of call numbers below.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

_REFUSED = {
    # The network, and Unix sockets with a name.
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200),
    # Calls that change a file which is not open for writing.
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "chown": (92, None), "fchown": (93, 55),
    "lchown": (94, None), "fchownat": (260, 54), "utime": (132, None), "utimes": (235, None), "futimesat": (261, None),
    "utimensat": (280, 88), "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "truncate": (76, 45),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    # Memory that outlives a process, or that its limit does not count.
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "semget": (64, 190), "semop": (65, 193),
    "semtimedop": (220, 192), "semctl": (66, 191), "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188),
    "msgctl": (71, 187), "mq_open": (240, 180), "mq_unlink": (241, 181), "add_key": (248, 217), "keyctl": (250, 219),
    "request_key": (249, 218), "memfd_create": (319, 279),
    # Other processes, and the kernel's own workings.
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271), "kcmp": (312, 272),
    "migrate_pages": (256, 238), "move_pages": (279, 239), "setpriority": (141, 140), "ioprio_set": (251, 30),
    "unshare": (272, 97), "setns": (308, 268), "inotify_add_watch": (254, 27), "fanotify_init": (300, 262),
    "bpf": (321, 280), "perf_event_open": (298, 241), "userfaultfd": (323, 282), "syslog": (103, 116),
}  # fmt: skip
# These calls pretend to succeed, so that `timeout` and shells work, yet one signal still ends the whole process group.
_IGNORED = {"setsid": (112, 157), "setpgid": (109, 154)}
_ONLY_ON_ITSELF = {
    "prlimit64": (302, 261), "sched_setaffinity": (203, 122), "sched_setscheduler": (144, 119),
    "sched_setparam": (142, 118), "sched_setattr": (314, 274),
}  # fmt: skip
_SIGNALS = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
}  # fmt: skip
_CLONE, _MMAP, _SOCKETPAIR, _IOCTL, _FCNTL = (56, 220), (9, 222), (53, 199), (16, 29), (72, 25)
_OPEN, _OPENAT = (2, None), (257, 56)
# From 424 on, all machines number calls alike. Libraries cope when such a call is missing, so only a few are allowed:
# close_range, faccessat2, epoll_pwait2, those of Landlock, and futex_waitv.
_FIRST_NEW, _NEW_AND_HARMLESS = 424, (436, 439, 441, 444, 445, 446, 449)

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _FAIL = 0x7FFF0000, 0x50000
_REFUSE, _WHOLE = _FAIL | errno.EPERM, 0xFFFFFFFF

Number = tuple[int, int | None]
Case = tuple[int, int, int, int]  # An argument's place, a mask, the value of those bits, and the verdict.


def _rules(signals_are_scoped: bool) -> Iterator[tuple[Number, list[Case], int]]:
    """Yields each system call's numbers, its cases, and the verdict where no case applies."""
    yield from ((number, [], _REFUSE) for number in _REFUSED.values())
    yield from ((number, [], _FAIL) for number in _IGNORED.values())
    yield from ((number, [(0, _WHOLE, 0, _ALLOW)], _REFUSE) for number in _ONLY_ON_ITSELF.values())
    new_user_or_sibling, shared_and_anonymous, grows_down, datagram, raw = 0x10008000, 0x21, 0x100, 2, 3
    yield _CLONE, [(0, new_user_or_sibling, 0, _ALLOW)], _REFUSE
    yield _MMAP, [(3, flags, flags, _REFUSE) for flags in (shared_and_anonymous, grows_down)], _ALLOW
    yield _SOCKETPAIR, [(1, 0xF, kind, _REFUSE) for kind in (datagram, raw)], _ALLOW  # These can send anywhere.
    # These are the ioctl requests of file systems, and those that name the receiver of a socket's signals.
    yield _IOCTL, [(1, 0xFF00, family << 8, _REFUSE) for family in (ord("f"), ord("X"), 0x94, 0x89)], _ALLOW
    for number, place in ((_OPEN, 1), (_OPENAT, 2)):  # Before Linux 6.2, Landlock lets O_TRUNC empty a file.
        yield number, [(place, os.O_TRUNC | 3, os.O_TRUNC | mode, _REFUSE) for mode in (0, 3)], _ALLOW
    if not signals_are_scoped:
        set_owner = (8, 15)
        yield _FCNTL, [(1, _WHOLE, request, _REFUSE) for request in set_owner], _ALLOW
        for number in _SIGNALS.values():
            yield number, [(0, _WHOLE, own, _ALLOW) for own in (0, os.getpid())], _REFUSE


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def filter_program(machine: str, signals_are_scoped: bool) -> bytes:
    """Returns the filter for this process, in classic BPF."""
    architecture, column = MACHINES[machine]
    missing = _step(_RETURN, _FAIL | errno.ENOSYS)
    steps = [_step(_LOAD, 4), _step(_IF_EQUAL, architecture, 1), missing, _step(_LOAD, 0)]
    for numbers, cases, otherwise in _rules(signals_are_scoped):
        if (number := numbers[column]) is not None:
            steps.append(_step(_IF_EQUAL, number, 0, 4 * len(cases) + 1))
            for place, mask, value, verdict in cases:
                steps += [_step(_LOAD, 16 + 8 * place), _step(_AND, mask), _step(_IF_EQUAL, value, 0, 1)]
                steps.append(_step(_RETURN, verdict))
            steps.append(_step(_RETURN, otherwise))
    for number in _NEW_AND_HARMLESS:
        steps += [_step(_IF_EQUAL, number, 0, 1), _step(_RETURN, _ALLOW)]
    return b"".join([*steps, _step(_IF_AT_LEAST, _FIRST_NEW, 0, 1), missing, _step(_RETURN, _ALLOW)])
