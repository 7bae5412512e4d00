"""The same jobs on a Dask cluster.

Dask cannot stop a thread, so each of its workers keeps a local pool and only passes jobs through. Cancelling,
time limits, crashes and the numbers are therefore just as they are on one machine.
"""

import contextlib
import functools
import math
import pickle
import threading
import uuid
from collections import Counter
from concurrent.futures import Future
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle
import dask
import distributed

from mllab.core.errors import InputError
from mllab.core.trial import Outcome, Problem
from mllab.engine.job import CANCELLED, CRASHED, UNCOPYABLE, Job, log
from mllab.engine.local import LocalExecutor
from mllab.engine.memory import memory_limit

CONNECT_SECONDS = 5
LOST = Outcome("failed", "The Dask cluster lost it. Check that the scheduler and its workers are running.")


class DaskExecutor:
    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"The Dask scheduler at {address} cannot be reached. Start it, or unset MLLAB_SCHEDULER."
            ) from error
        if not self._client.nthreads():
            log.warning("the Dask scheduler has no workers yet; comparisons will wait for one")
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"})  # tables are large
        self._lock = threading.RLock()
        self._problems: WeakKeyDictionary[Problem, Any] = WeakKeyDictionary()
        self._keys: dict[Future[Outcome], str] = {}
        self._open: dict[str, tuple[Future[Outcome], Any, str]] = {}  # our future, Dask's, and the owner
        self._queued: Counter[str] = Counter()
        self._topic = f"mllab-{uuid.uuid4().hex}"
        self._client.subscribe_topic(self._topic, self._began)

    @property
    def closed(self) -> bool:
        return bool(self._client.status != "running")

    def submit(self, job: Job) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        try:
            trial = cloudpickle.dumps(job.trial)
        except Exception:
            log.warning("a model could not travel to the cluster", exc_info=True)
            future.set_result(UNCOPYABLE)
            return future
        if self.closed:
            future.set_result(LOST)
            return future
        with self._lock:
            if job.problem not in self._problems:
                # A task rather than scattered data, so that it outlives the workers that hold it.
                self._problems[job.problem] = self._send(
                    pickle.loads, pickle.dumps(job.problem), name="table"
                )
            arguments = self._problems[job.problem], trial, job.time_limit, self._topic
            # A newcomer's first jobs go before the rest of a long queue.
            remote = self._send(_perform, *arguments, name="trial", priority=-self._queued[job.owner])
            self._queued[job.owner] += 1
            self._keys[future], self._open[remote.key] = remote.key, (future, remote, job.owner)
        remote.add_done_callback(self._collect)
        return future

    def stop(self, future: Future[Outcome]) -> None:
        self._end(self._keys.get(future, ""), CANCELLED)

    def close(self) -> None:
        for future in list(self._keys):
            self.stop(future)
        self._client.close()

    def _send(self, function: Any, *arguments: Any, name: str, priority: int = 0) -> Any:
        key = f"mllab_{name}-{uuid.uuid4().hex}"
        return self._client.submit(function, *arguments, key=key, priority=priority)

    def _began(self, event: tuple[float, str]) -> None:
        # This is Dask's own loop, which must not wait for our lock. A job may begin twice, or have ended.
        if (found := self._open.get(event[1])) and not (found[0].running() or found[0].done()):
            with contextlib.suppress(RuntimeError):
                found[0].set_running_or_notify_cancel()

    def _collect(self, remote: Any) -> None:
        if remote.key not in self._open:
            return
        try:
            answer = remote.result()
            outcome = replace(pickle.loads(answer), size=len(answer))
        except distributed.KilledWorker:
            outcome = CRASHED
        except Exception:
            log.warning("a job was lost on the cluster", exc_info=True)
            outcome = LOST
        self._end(remote.key, outcome)

    def _end(self, key: str, outcome: Outcome) -> None:
        with self._lock:
            if key not in self._open:
                return
            future, remote, owner = self._open.pop(key)
            del self._keys[future]
            self._queued -= Counter([owner])
        remote.release()  # Dask cancels what nobody wants
        future.set_result(outcome)


_pool_lock = threading.Lock()


@functools.cache
def _pool(threads: int, memory: int | None) -> LocalExecutor:
    """Dask watches only its own process, so the pool holds the fits to that worker's limit."""
    return LocalExecutor(threads, spares=0, memory=min(memory or math.inf, memory_limit()))


def _perform(problem: Problem, trial: bytes, time_limit: float, topic: str) -> bytes:
    """Runs on a Dask worker."""
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    try:
        job = Job(problem, pickle.loads(trial), "cluster", time_limit)
    except Exception:
        log.warning("a model could not travel to the cluster", exc_info=True)
        return pickle.dumps(UNCOPYABLE)
    with _pool_lock:
        pool = _pool(worker.state.nthreads, worker.memory_manager.memory_limit)
    future = pool.submit(job)
    worker.log_event(topic, task.key)
    while True:
        with contextlib.suppress(TimeoutError):
            return bytes(cloudpickle.dumps(future.result(0.1)))
        if task.state == "cancelled":  # by its client, or because the client has gone
            pool.stop(future)
