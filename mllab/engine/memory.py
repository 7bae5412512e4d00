"""How much memory this program may use, and how many workers fit in it."""

import contextlib
import math
import os
from pathlib import Path

import psutil

MB = 2**20
SERVER, WORKER = 350 * MB, 200 * MB  # what each needs for an ordinary table


def memory_limit(root: Path = Path("/")) -> float:
    """Bytes: MLLAB_MEMORY, or the tightest control group around this process. Infinite if there is none."""
    if given := os.environ.get("MLLAB_MEMORY"):
        return float(given) * MB
    limits = [math.inf]
    for file in _limit_files(root):
        with contextlib.suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(file.read_text()))
    return min(limits) if min(limits) < psutil.virtual_memory().total else math.inf


def _limit_files(root: Path) -> list[Path]:
    files = []
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)
            if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
                group = Path(path.lstrip("/"))
                files += [root / "sys/fs/cgroup" / controller / up / name for up in (group, *group.parents)]
    return files


def room_for_workers(limit: float) -> int:
    return max(1, int((min(limit, psutil.virtual_memory().total) - SERVER) // WORKER))


def memory_of(pid: int | None = None) -> int:
    """What a process holds for itself alone, leaving out the libraries that it shares with the others."""
    try:
        info = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    return int(info.rss - getattr(info, "shared", 0))
