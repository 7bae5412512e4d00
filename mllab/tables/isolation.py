"""Decoding in a process of its own, which is stopped if it takes too much memory or time.

A few kilobytes of a packed format can stand for gigabytes, and native decoders can crash.
"""

import contextlib
import faulthandler
import os
import pickle
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from mllab.core.errors import InputError
from mllab.tables import limits

MOST_MEMORY = 4 * limits.MAX_BYTES  # what the largest workbook that is allowed takes to decode
MOST_SECONDS = 180
LIBRARIES = 200 * limits.MB  # Python with pandas loaded, the most that a decoder imports
WATCH_EVERY = 0.01  # seconds, in which a process can fill some tens of megabytes
# Thread pools and Arrow's own allocator reserve memory that they never fill, which would count.
FRUGAL = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
START = "from mllab.tables.isolation import serve; serve()"


def isolated(decoder: str, *args: Any, damaged: str, memory: float = MOST_MEMORY) -> Any:
    """Run a module of `decoders`, within `memory` and the read's allowance. Other failures say `damaged`."""
    allowed = min(memory, MOST_MEMORY, limits.allowance())
    paths = [str(Path(__file__).parents[2]), *map(os.path.abspath, sys.path)]
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as reply:
        pickle.dump((decoder, args, allowed, limits.allowance()), request, pickle.HIGHEST_PROTOCOL)
        request.seek(0)
        with tempfile.TemporaryFile() as complaints:
            child = subprocess.Popen(
                [sys.executable, "-P", "-c", START],
                stdin=request,
                stdout=reply,
                stderr=complaints,
                env={**os.environ, **FRUGAL, "PYTHONPATH": os.pathsep.join(paths)},
            )
            try:
                _watch(child, allowed)
            finally:
                child.kill()
                child.wait()
            complaints.seek(0)
            complaint = complaints.read(10_000).decode(errors="replace")
        if child.returncode == 0:
            reply.seek(0)
            result = pickle.load(reply)
            if isinstance(result, InputError):
                raise result
            return result
    # Python, Rust and C++ each have their own words for it.
    if any(words in complaint for words in ("MemoryError", "memory allocation", "bad_alloc")):
        raise limits.TooLarge.beyond(allowed)
    raise InputError(damaged) from RuntimeError(complaint)


def _watch(child: subprocess.Popen[bytes], allowed: float) -> None:
    import psutil

    deadline = time.monotonic() + MOST_SECONDS
    while child.poll() is None:
        if time.monotonic() > deadline:
            raise InputError(f"Reading the file took over {MOST_SECONDS} seconds. Use a part of it.")
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(child.pid)
            # On Windows, a virtual environment's Python only launches the real one.
            family = [process, *process.children()] if os.name == "nt" else [process]
            if sum(member.memory_info().rss for member in family) > allowed + LIBRARIES:
                raise limits.TooLarge.beyond(allowed)
        time.sleep(WATCH_EVERY)


def serve() -> None:
    """The process's side."""
    faulthandler.dump_traceback_later(MOST_SECONDS + 5, exit=True)  # in case its parent has gone
    reply, sys.stdout = sys.stdout.buffer, sys.stderr
    decoder, args, allowed, allowance = pickle.load(sys.stdin.buffer)
    decode = import_module(f"mllab.tables.decoders.{decoder}").decode
    _confine(allowed)
    try:
        with limits.memory(allowance):
            result = decode(*args)
    except InputError as error:
        result = error
    pickle.dump(result, reply, pickle.HIGHEST_PROTOCOL)
    reply.flush()
    os._exit(0)  # freeing everything piece by piece would only take time


def _confine(allowed: float) -> None:
    """From here on, the process may grow by `allowed` bytes. Only Linux refuses the allocation itself."""
    if sys.platform == "linux":
        import resource

        held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # the system's own limit is lower still
            resource.setrlimit(resource.RLIMIT_DATA, (held + int(allowed),) * 2)
