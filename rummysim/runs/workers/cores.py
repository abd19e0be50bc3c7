"""How many cores this process may use, also inside a container."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def _nested(mount: Path, group: str) -> list[Path]:
    """A cgroup's folder and those around it. A container's mount may begin part of the way down the path."""
    parts = Path(group).parts[1:]
    own = next(parts[start:] for start in range(len(parts) + 1) if os.path.isdir(mount.joinpath(*parts[start:])))
    return [mount.joinpath(*own[:depth]) for depth in range(len(own) + 1)]


def _quotas(cgroups: Path, membership: Path) -> Iterator[float]:
    """In cores, from versions 2 and 1 of cgroups. No limit is `max` in the one and -1 in the other."""
    groups = {"": "/", "cpu": "/"}
    with suppress(OSError, ValueError):
        for _, controllers, group in (line.split(":", 2) for line in membership.read_text().splitlines()):
            groups |= dict.fromkeys(controllers.split(","), group)
    for mount, controller, names in (
        (cgroups, "", ["cpu.max"]),
        (cgroups / "cpu", "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]),
        (cgroups / "cpu,cpuacct", "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]),
    ):
        for folder in _nested(mount, groups[controller]) if os.path.isdir(mount) else ():
            with suppress(OSError, ValueError):
                allowed, period = (int(word) for name in names for word in (folder / name).read_text().split())
                yield allowed / period if allowed > 0 else math.inf


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min([cores, *_quotas(cgroups, membership)]))
