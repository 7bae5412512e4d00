"""One worker process, as its parent sees it."""

import contextlib
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import IO

import cloudpickle
import psutil

from mllab.core.trial import Outcome
from mllab.engine.job import CRASHED, UNCOPYABLE, Job, log
from mllab.engine.launching import Spawner, import_paths
from mllab.engine.memory import memory_of
from mllab.engine.messages import Parcel, receive, send
from mllab.engine.windows import bound_to_parent

Report = Callable[["WorkerProcess", Outcome | None], None]


class WorkerProcess:
    """Talks to the process on a thread of its own, and reports `(self, outcome)`; None says "ready"."""

    def __init__(self, launcher: Spawner, report: Report) -> None:
        self.problem_key = ""
        self.prepared: set[tuple[str, int | None]] = set()  # the `rows` of its jobs on that problem
        self._process: psutil.Process | None = None
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._report = report
        threading.Thread(target=self._converse, args=(launcher,), name="mllab-worker", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.is_running()

    @property
    def memory(self) -> int:
        return memory_of(self._process.pid) if self._process else 0

    def start(self, job: Job) -> None:
        self.prepared = {job.rows, *(rows for rows in self.prepared if rows[0] == job.problem.key)}
        self._jobs.put(job)

    def pause(self) -> None:
        self._signal(psutil.Process.suspend)

    def resume(self) -> None:
        self._signal(psutil.Process.resume)

    def kill(self) -> None:
        """With any processes that a user's estimator has started."""
        if sys.platform == "win32":  # they follow, as the conversation ends
            self._signal(psutil.Process.kill)
        else:
            self._signal(lambda process: os.killpg(process.pid, signal.SIGKILL))
        self._jobs.put(None)

    def _signal(self, act: Callable[[psutil.Process], None]) -> None:
        with contextlib.suppress(psutil.Error, OSError):
            if self._process and self.alive:
                act(self._process)

    def _converse(self, launcher: Spawner) -> None:
        try:
            with launcher.worker() as (requests, answers):
                # It names itself: on Windows, a virtual environment's Python only launches the real one.
                self._process = psutil.Process(int(receive(answers)))
                with bound_to_parent(self._process.pid):
                    self._report(self, None)
                    while self._serve_one(requests, answers):
                        pass
        except EOFError, ConnectionError, psutil.Error:
            pass
        except OSError:
            if not self._process:
                log.exception("a worker could not be started")
        self.kill()
        self._report(self, CRASHED)

    def _serve_one(self, requests: IO[bytes], answers: IO[bytes]) -> bool:
        if (job := self._jobs.get()) is None:
            return False
        try:
            trial = cloudpickle.dumps(job.trial)
            problem = None if job.problem.key == self.problem_key else Parcel(job.problem)
            send(requests, pickle.dumps((import_paths(), bool(problem), trial)))
            if problem:
                problem.send(requests, answers)
            self.problem_key = job.problem.key
            answer = receive(answers)
            outcome = replace(pickle.loads(answer), size=len(answer))
        except EOFError, OSError:
            return False
        except Exception:
            log.warning("a model could not travel between processes", exc_info=True)
            outcome = UNCOPYABLE
        self._report(self, outcome)
        return True
