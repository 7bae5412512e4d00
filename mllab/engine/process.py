"""One worker process, as its parent sees it."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import replace

import cloudpickle
import psutil

from mllab.core.trial import Outcome
from mllab.engine.job import CRASHED, UNCOPYABLE, Job, log
from mllab.engine.memory import memory_of
from mllab.engine.worker import READY, receive, send

PRELOAD = ["mllab.tasks.supervised.fitting"]
# One thread each: the pool already runs one worker per core.
ONE_THREAD = dict.fromkeys(
    [
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
    ],
    "1",
)


class WorkerProcess:
    """Talks to the process on a thread of its own, and reports `(self, outcome)`; None says "ready"."""

    def __init__(self, report: Callable[["WorkerProcess", Outcome | None], None]) -> None:
        self.problem_key = ""
        self._popen: subprocess.Popen[bytes] | None = None
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._report = report
        launched = threading.Event()
        threading.Thread(target=self._converse, args=(launched,), name="mllab-worker", daemon=True).start()
        launched.wait()

    @property
    def alive(self) -> bool:
        return self._popen is not None and self._popen.poll() is None

    @property
    def memory(self) -> int:
        return memory_of(self._popen.pid) if self._popen else 0

    def start(self, job: Job) -> None:
        self._jobs.put(job)

    def pause(self) -> None:
        self._signal(psutil.Process.suspend)

    def resume(self) -> None:
        self._signal(psutil.Process.resume)

    def kill(self) -> None:
        if os.name == "posix":  # its whole group, since a user's estimator may have started processes
            self._signal(lambda process: os.killpg(process.pid, signal.SIGKILL))
        else:
            self._signal(psutil.Process.kill)
        self._jobs.put(None)

    def _signal(self, act: Callable[[psutil.Process], None]) -> None:
        with contextlib.suppress(psutil.Error, OSError):
            if self._popen and self.alive:
                act(psutil.Process(self._popen.pid))

    def _converse(self, launched: threading.Event) -> None:
        # Launched here, because Linux ends the worker with the thread that started it.
        try:
            self._popen = _launch()
        except OSError:
            log.exception("a worker could not be started")
        finally:
            launched.set()
        if self._popen:
            with contextlib.suppress(OSError), self._popen:
                if self._popen.stdout and receive(self._popen.stdout) == READY:
                    self._report(self, None)
                    while self._serve_one(self._popen):
                        pass
                self.kill()
        self._report(self, CRASHED)

    def _serve_one(self, popen: "subprocess.Popen[bytes]") -> bool:
        job, requests, answers = self._jobs.get(), popen.stdin, popen.stdout
        if job is None or not requests or not answers:
            return False
        try:
            trial = cloudpickle.dumps(job.trial)
            problem = None if job.problem.key == self.problem_key else job.problem
            send(requests, pickle.dumps((_import_paths(), problem)))
            send(requests, trial)
            self.problem_key = job.problem.key
            if not (answer := receive(answers)):
                return False
            outcome = replace(pickle.loads(answer), size=len(answer))
        except OSError:
            return False
        except Exception:
            log.warning("a model could not travel between processes", exc_info=True)
            outcome = UNCOPYABLE
        self._report(self, outcome)
        return True


def _import_paths() -> list[str]:
    package_home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return list(dict.fromkeys([*map(os.path.abspath, sys.path), package_home]))


def _launch() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "mllab.engine.worker", *PRELOAD],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(_import_paths())},
        # Its own group keeps Ctrl-C away, and makes the system end it if it is orphaned while paused.
        process_group=0 if os.name == "posix" else None,
    )
