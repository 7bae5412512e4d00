"""Where workers come from: a fork server on Linux, and a new Python for each elsewhere."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import IO, Any

from mllab.engine.memory import memory_of

FORKS = sys.platform == "linux"  # Windows cannot fork, and macOS's own libraries do not survive it
PRELOAD = ["mllab.tasks.supervised.fitting"]
# One thread each: the pool already runs one worker per core, and a process with threads is unsafe to fork.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}

Pipes = tuple[IO[bytes], IO[bytes]]  # for requests, and for answers


class Spawner:
    """Each worker loads the libraries for itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._started: list[subprocess.Popen[bytes]] = []
        self._closed = False

    @property
    def memory(self) -> int:
        """What it holds beside the workers."""
        return 0

    @contextlib.contextmanager
    def worker(self) -> Iterator[Pipes]:
        with self._lock:
            popen = self._start("worker", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert popen.stdin and popen.stdout
        with popen.stdin, popen.stdout:
            yield popen.stdin, popen.stdout

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for popen in self._started:
                popen.kill()

    def _start(self, role: str, **streams: Any) -> subprocess.Popen[bytes]:
        if self._closed:
            raise EOFError
        launched: Future[subprocess.Popen[bytes]] = Future()

        def keep() -> None:  # Linux ends the process with the thread that started it
            try:
                launched.set_result(_python(role, **streams))
            except OSError as error:
                launched.set_exception(error)
            else:
                launched.result().wait()

        threading.Thread(target=keep, name=f"mllab-{role}-keeper", daemon=True).start()
        self._started = [*(popen for popen in self._started if popen.returncode is None), launched.result()]
        return launched.result()


class ForkServer(Spawner):
    """One process loads the libraries. Workers are forked from it in milliseconds, and share its memory."""

    _orders: socket.socket | None = None

    @property
    def memory(self) -> int:
        return sum(memory_of(popen.pid) for popen in self._started if popen.returncode is None)

    @contextlib.contextmanager
    def worker(self) -> Iterator[Pipes]:
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("wb") as requests, ours.makefile("rb") as answers:
            with theirs, self._lock:
                if not self._hand_over(theirs):
                    self._start_server()
                    self._hand_over(theirs)
            yield requests, answers

    def close(self) -> None:
        super().close()
        if self._orders:
            self._orders.close()

    def _hand_over(self, connection: socket.socket) -> bool:
        """False if there is no server, or no longer one."""
        with contextlib.suppress(OSError):
            return bool(self._orders and socket.send_fds(self._orders, [b"+"], [connection.fileno()]))
        return False

    def _start_server(self) -> None:
        if self._orders:
            self._orders.close()
        self._orders, theirs = socket.socketpair()
        with theirs:
            self._start("server", stdin=theirs, stdout=subprocess.DEVNULL)


def launcher() -> Spawner:
    return ForkServer() if FORKS else Spawner()


def import_paths() -> list[str]:
    package_home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return list(dict.fromkeys([*map(os.path.abspath, sys.path), package_home]))


def _python(role: str, **streams: Any) -> subprocess.Popen[bytes]:
    # A group of its own keeps Ctrl-C away, and makes a Unix end it if it is orphaned while paused.
    if sys.platform == "win32":
        streams["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        streams["process_group"] = 0
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "mllab.engine.worker", role, *PRELOAD],
        env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(import_paths())},
        **streams,
    )
