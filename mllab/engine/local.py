"""A bounded pool of warm worker processes, shared fairly between owners."""

import math
import threading
import time
from collections import defaultdict, deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice

from mllab.core.trial import Outcome
from mllab.engine import budget
from mllab.engine.job import CANCELLED, CRASHED, OUT_OF_MEMORY, Job, timed_out
from mllab.engine.launching import launcher
from mllab.engine.memory import SAFE_SHARE, WORKER, memory_of
from mllab.engine.process import WorkerProcess

TICK = 0.05
HALF_LIFE = 30.0  # seconds over which an owner's past use of the cores fades
HEAD_START = 3.0  # core-seconds that an owner must be ahead by before their fit is paused for another's
SPARE_LIFE = 120.0  # seconds for which a spare or swollen worker is kept idle
LOOK_AHEAD = 10  # jobs: the folds of two models, so that results still come in about the order asked for
FREE_EVERY = 1.0  # seconds between attempts to free memory, each of which takes a collection
NO_WORKER = Outcome("failed", "No worker process could be started. The log has the cause.")


@dataclass(eq=False)
class _Ticket:
    job: Job
    future: Future[Outcome] = field(default_factory=Future)
    worker: WorkerProcess | None = None
    seconds: float = 0.0  # spent running, not waiting or paused


class LocalExecutor:
    """At most `cores` fits run at once; whoever has had the least of them lately goes next.
    Owners who are away go last.

    A long fit is paused, not lost, to let a newcomer in, which takes up to `spares` more processes.
    """

    def __init__(self, cores: int, spares: int, memory: float = math.inf) -> None:
        self.closed = False
        self._launcher = launcher()
        self._lock = threading.Condition()
        self._tickets: dict[Future[Outcome], _Ticket] = {}
        self._waiting: dict[str, deque[_Ticket]] = {}
        self._running: list[_Ticket] = []
        self._starting: list[WorkerProcess] = []
        self._idle: dict[WorkerProcess, float] = {}  # and since when
        self._busy: dict[WorkerProcess, _Ticket] = {}
        self._used: dict[str, float] = defaultdict(float)
        self._ended: deque[tuple[Future[Outcome], Outcome]] = deque()
        self._start_failed = False
        self._away: set[str] = set()  # owners who are not waiting for their jobs
        self._freed = self._measured = -math.inf  # when memory was last freed, and last looked at
        self._accounted = time.monotonic()
        self.resize(cores, spares, memory)
        threading.Thread(target=self._dispatch, name="mllab-pool", daemon=True).start()

    def resize(self, cores: int, spares: int, memory: float) -> None:
        """Fits that have begun go on; workers that are now too many leave as they come free."""
        with self._lock:
            self.cores, self._most_workers, self._memory = cores, cores + spares, memory
            self._replenish()
            self._lock.notify()

    def submit(self, job: Job) -> Future[Outcome]:
        ticket = _Ticket(job)
        with self._lock:
            if self.closed:
                ticket.future.set_result(CANCELLED)
            else:
                self._tickets[ticket.future] = ticket
                self._waiting.setdefault(job.owner, deque()).append(ticket)
                self._lock.notify()
        return ticket.future

    def stop(self, future: Future[Outcome]) -> None:
        with self._lock:
            if future in self._tickets:
                self._abort(self._tickets[future], CANCELLED)

    def expect(self, owner: str) -> None:
        """Someone may soon submit. If a fit would then have to make way, start the spares now."""
        with self._lock:
            if self._hog(owner) and not self._start_failed:
                missing = self._most_workers - len(self._workers)
                self._starting += [WorkerProcess(self._launcher, self._hear) for _ in range(missing)]

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for future in list(self._tickets):
                self.stop(future)
            for worker in (*self._starting, *self._idle):
                worker.kill()
            self._launcher.close()
            self._lock.notify()

    @property
    def _workers(self) -> list[WorkerProcess]:
        return [*self._starting, *self._idle, *self._busy]

    def _abort(self, ticket: _Ticket, outcome: Outcome) -> None:
        if ticket.worker:
            ticket.worker.kill()
        self._end(ticket, outcome)

    def _end(self, ticket: _Ticket, outcome: Outcome) -> None:
        if ticket in self._running:
            self._running.remove(ticket)
        else:
            self._unqueue(ticket)
        if ticket.worker:
            del self._busy[ticket.worker]
        del self._tickets[ticket.future]
        self._ended.append((ticket.future, outcome))
        self._lock.notify()

    def _unqueue(self, ticket: _Ticket) -> None:
        self._waiting[ticket.job.owner].remove(ticket)
        if not self._waiting[ticket.job.owner]:
            del self._waiting[ticket.job.owner]

    def _hear(self, worker: WorkerProcess, outcome: Outcome | None) -> None:
        with self._lock:
            if worker in self._starting:
                self._starting.remove(worker)
                self._start_failed = outcome is CRASHED
                if self._start_failed and not self._workers:
                    for ticket in list(self._tickets.values()):
                        self._end(ticket, NO_WORKER)
            elif outcome and worker in self._busy:
                if self._busy[worker] not in self._running:  # it was paused just as it answered
                    worker.resume()
                self._end(self._busy[worker], outcome)
            else:
                return  # the last words of a worker that was killed
            if outcome is not CRASHED:
                self._idle[worker] = time.monotonic()
                self._schedule()  # here, so that the worker need not wait for another thread to wake
            self._lock.notify()

    def _dispatch(self) -> None:
        while not self.closed or self._tickets or self._ended:
            self._watch_memory()
            with self._lock:
                self._retire(time.monotonic())
                self._schedule()
                if not self._ended and not self.closed:
                    self._lock.wait(TICK if self._tickets else SPARE_LIFE / 4)
            # Outside the lock, because callbacks submit and stop jobs.
            while self._ended:
                Future.set_result(*self._ended.popleft())

    def _schedule(self) -> None:
        now = time.monotonic()
        self._account(now - self._accounted)
        self._accounted = now
        while self._advance():
            pass
        self._replenish()

    def _account(self, elapsed: float) -> None:
        fade = 0.5 ** (elapsed / HALF_LIFE)
        owners = {*self._waiting, *(ticket.job.owner for ticket in self._running)}
        self._used = defaultdict(float, {owner: self._used[owner] * fade for owner in owners})
        jobs = [ticket.job for ticket in (*self._running, *(queue[0] for queue in self._waiting.values()))]
        self._away = {job.owner for job in jobs if not job.awaited()}
        for ticket in list(self._running):
            ticket.seconds += elapsed
            self._used[ticket.job.owner] += elapsed
            if ticket.seconds > ticket.job.time_limit:
                self._abort(ticket, timed_out(ticket.job.time_limit))

    def _retire(self, now: float) -> None:
        for worker, since in list(self._idle.items()):
            old = now - since > SPARE_LIFE
            most = self.cores if old else self._most_workers
            if not worker.alive or len(self._workers) > most or (old and worker.memory > WORKER):
                del self._idle[worker]
                worker.kill()

    def _memory_suffices(self) -> bool:
        if self._memory == math.inf:
            return True
        with self._lock:
            workers = self._workers
        held = memory_of() + self._launcher.memory + sum(worker.memory for worker in workers)
        return held <= SAFE_SHARE * self._memory

    def _watch_memory(self) -> None:
        """What nobody is using goes before any fit does. Outside the lock, since dropping it stops jobs."""
        if not self._busy or time.monotonic() - self._measured < TICK:
            return
        self._measured = time.monotonic()
        if self._memory_suffices():
            return
        if time.monotonic() - self._freed > FREE_EVERY:
            budget.free_until(self._memory_suffices)
            self._freed = time.monotonic()
        with self._lock:
            self._guard_memory()

    def _guard_memory(self) -> None:
        """Near the limit a needless worker goes, or else the largest fit, if it has outgrown its share."""
        if not self._busy or self._memory_suffices():
            return
        sizes = {worker: worker.memory for worker in (*self._idle, *self._busy)}
        spare = len(self._workers) > self.cores
        if needless := [worker for worker in self._idle if spare or sizes[worker] > WORKER]:
            largest = max(needless, key=sizes.__getitem__)
            del self._idle[largest]
            largest.kill()
        elif sizes[largest := max(self._busy, key=sizes.__getitem__)] > WORKER:
            self._abort(self._busy[largest], OUT_OF_MEMORY)

    def _standing(self, owner: str) -> tuple[bool, float]:
        """The lower, the sooner their turn."""
        return owner in self._away, self._used[owner]

    def _advance(self) -> bool:
        """Start or resume one job, if one may run now."""
        for owner in sorted(self._waiting, key=self._standing):
            ticket = self._waiting[owner][0]
            full = len(self._running) + len(self._starting) >= self.cores  # starting takes a core too
            hog = self._hog(owner) if full else None
            if full and not hog:
                return False
            if not ticket.worker and not self._idle:
                wanted = len(self._starting) < len(self._waiting[owner]) and not self._start_failed
                if hog and wanted and len(self._workers) < self._most_workers:
                    self._pause(hog)
                    self._starting.append(WorkerProcess(self._launcher, self._hear))
                    return True
                continue
            if hog:
                self._pause(hog)
            self._begin(ticket)
            return True
        return False

    def _hog(self, rival: str) -> _Ticket | None:
        """A fit that should make way for the rival; short fits make way by ending."""
        ahead = rival in self._away, self._used[rival] + HEAD_START
        hogs = [t for t in self._running if t.seconds > 4 * TICK and self._standing(t.job.owner) > ahead]
        return max(hogs, key=lambda ticket: self._standing(ticket.job.owner), default=None)

    def _pause(self, ticket: _Ticket) -> None:
        assert ticket.worker
        ticket.worker.pause()
        self._running.remove(ticket)
        self._waiting.setdefault(ticket.job.owner, deque()).appendleft(ticket)

    def _begin(self, ticket: _Ticket) -> None:
        worker = ticket.worker
        if not worker:
            # Best one that has the table already; failing that, one whose table no job is waiting for.
            needed = {tickets[0].job.problem.key for tickets in self._waiting.values()}
            worker = max(
                self._idle,
                key=lambda w: (w.problem_key == ticket.job.problem.key, w.problem_key not in needed),
            )
            ticket = self._suiting(worker, self._waiting[ticket.job.owner])
        self._unqueue(ticket)
        self._running.append(ticket)
        if ticket.worker:
            worker.resume()
            return
        ticket.worker = worker
        del self._idle[worker]
        self._busy[worker] = ticket
        ticket.future.set_running_or_notify_cancel()
        worker.start(ticket.job)

    def _suiting(self, worker: WorkerProcess, queue: deque[_Ticket]) -> _Ticket:
        """The first of the next few for which it need not prepare a fold that another worker has ready."""
        theirs = {rows for other in self._workers for rows in other.prepared} - worker.prepared
        soon = (ticket for ticket in islice(queue, LOOK_AHEAD) if not ticket.worker)
        return next((one for one in soon if one.job.rows[1] is None or one.job.rows not in theirs), queue[0])

    def _replenish(self) -> None:
        """After a failed start, another is tried only for work that waits, and one at a time."""
        missing = self.cores - len(self._workers)
        if self._start_failed:
            missing = min(missing, int(bool(self._waiting) and not self._starting))
        if not self.closed:
            self._starting += [WorkerProcess(self._launcher, self._hear) for _ in range(missing)]
