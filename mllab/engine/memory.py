"""How much memory this program may use, and how many workers fit in it."""

import contextlib
import ctypes
import math
import os
import re
import sys
from functools import cache
from pathlib import Path

import psutil

from mllab.core.errors import InputError

MB = 2**20
SERVER, WORKER = 350 * MB, 200 * MB  # what each needs for an ordinary table
IDLE_WORKER = 110 * MB  # with its libraries loaded and nothing to do
SAFE_SHARE = 0.9  # of the memory limit; at the limit itself the system may end the whole container
MOST_CORES = 8


def memory_limit(root: Path = Path("/")) -> float:
    """Bytes: MLLAB_MEMORY, or the tightest control group around this process. Infinite if there is none."""
    return _setting("MLLAB_MEMORY") * MB or _container_limit(root)


def ceiling() -> float:
    """The limit, or all of this computer's memory."""
    return min(memory_limit(), psutil.virtual_memory().total)


def worker_count() -> int:
    """MLLAB_WORKERS, or one for each core that there is memory for."""
    return _setting("MLLAB_WORKERS") or min(_cores(), room_for_workers(memory_limit()), MOST_CORES)


def _setting(name: str) -> int:
    """0 if it is not set."""
    try:
        return max(1, int(float(given))) if (given := os.environ.get(name)) else 0
    except ValueError, OverflowError:
        raise InputError(f"{name} must be a whole number. Mend or unset it.") from None


@cache
def _cores() -> int:
    from joblib import cpu_count  # it knows of affinity and of a container's quota

    return int(cpu_count())


@cache
def _container_limit(root: Path) -> float:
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
    """What a process holds, leaving out libraries. Workers divide the pages that they share."""
    if sys.platform == "linux" and (held := _linux_pages(pid)):
        return held
    if sys.platform == "darwin" and (held := _footprint(pid or os.getpid())):
        return held
    try:
        info = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    return int(info.rss - getattr(info, "shared", 0))


def _linux_pages(pid: int | None) -> int:
    """Those that no file on disk holds; 0 if this Linux does not say. Our own are read the quicker way."""
    file, measure = (f"/proc/{pid}/smaps_rollup", "Pss_") if pid else ("/proc/self/status", "Rss")
    with contextlib.suppress(OSError):
        found = re.findall(rf"{measure}(?:Anon|Shmem):\s+(\d+) kB", Path(file).read_text(errors="replace"))
        return 1024 * sum(map(int, found))
    return 0


def _footprint(pid: int) -> int:
    """What Activity Monitor shows. The resident size on macOS counts every library in every worker."""
    usage = (ctypes.c_uint64 * 12)()  # struct rusage_info_v0, whose tenth word is ri_phys_footprint
    failed = ctypes.CDLL(None).proc_pid_rusage(pid, 0, usage)
    return 0 if failed else int(usage[9])
