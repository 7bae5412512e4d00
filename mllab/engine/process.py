"""One worker process, as its parent sees it."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import replace

import cloudpickle
import psutil

from mllab.core.trial import Outcome
from mllab.engine.job import CRASHED, Job, log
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
        package_home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
        paths = os.pathsep.join(dict.fromkeys([*map(os.path.abspath, sys.path), package_home]))
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", "mllab.engine.worker", *PRELOAD],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **ONE_THREAD, "PYTHONPATH": paths},
            # Its own group keeps Ctrl-C away, and makes the system end it if it is orphaned while paused.
            process_group=0 if os.name == "posix" else None,
        )
        self.system = psutil.Process(self._popen.pid)
        self.ready = False
        self.problem_key = ""
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._report = report
        threading.Thread(target=self._converse, name="mllab-worker", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._popen.poll() is None

    def start(self, job: Job) -> None:
        self._jobs.put(job)

    def pause(self) -> None:
        with contextlib.suppress(psutil.Error):
            self.system.suspend()

    def resume(self) -> None:
        with contextlib.suppress(psutil.Error):
            self.system.resume()

    def kill(self) -> None:
        self._popen.kill()
        self._jobs.put(None)

    def _converse(self) -> None:
        with contextlib.suppress(OSError), self._popen:
            assert self._popen.stdout
            if receive(self._popen.stdout) == READY:
                self.ready = True
                self._report(self, None)
                while self._serve_one():
                    pass
            self._popen.kill()
        self._report(self, CRASHED)

    def _serve_one(self) -> bool:
        job, requests, answers = self._jobs.get(), self._popen.stdin, self._popen.stdout
        if job is None or not requests or not answers:
            return False
        try:
            trial = cloudpickle.dumps(job.trial)
            send(requests, pickle.dumps(None if job.problem.key == self.problem_key else job.problem))
            send(requests, trial)
            self.problem_key = job.problem.key
            if not (answer := receive(answers)):
                return False
            outcome = replace(pickle.loads(answer), size=len(answer))
        except OSError:
            return False
        except Exception:
            log.warning("a model could not travel between processes", exc_info=True)
            outcome = Outcome("failed", "It cannot be copied to or from a worker process.")
        self._report(self, outcome)
        return True
