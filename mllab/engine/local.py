"""A bounded pool of warm worker processes, shared fairly between owners."""

import threading
import time
from collections import defaultdict, deque
from concurrent.futures import Future
from dataclasses import dataclass, field

from mllab.core.trial import Outcome
from mllab.engine.job import CANCELLED, CRASHED, Job, timed_out
from mllab.engine.process import WorkerProcess

TICK = 0.05
HALF_LIFE = 30.0  # seconds over which an owner's past use of the cores fades
HEAD_START = 3.0  # core-seconds that an owner must be ahead by before their fit is paused for another's
SPARE_LIFE = 120.0  # seconds for which a worker beyond one per core is kept idle


@dataclass(eq=False)
class _Ticket:
    job: Job
    future: Future[Outcome] = field(default_factory=Future)
    worker: WorkerProcess | None = None
    seconds: float = 0.0  # spent running, not waiting or paused


class LocalExecutor:
    """At most `cores` fits run at once; whoever has had the least of them lately goes next.

    A long fit is paused, not lost, to let a newcomer in, which takes up to `spares` more processes.
    """

    def __init__(self, cores: int, spares: int) -> None:
        self.cores, self._most_workers = cores, cores + spares
        self._lock = threading.Condition()
        self._waiting: dict[str, deque[_Ticket]] = {}
        self._running: list[_Ticket] = []
        self._starting: list[WorkerProcess] = []
        self._idle: dict[WorkerProcess, float] = {}  # and since when
        self._busy: dict[WorkerProcess, _Ticket] = {}
        self._used: dict[str, float] = defaultdict(float)
        self._ended: list[tuple[Future[Outcome], Outcome]] = []
        self._closed = False
        with self._lock:
            self._starting = [WorkerProcess(self._hear) for _ in range(cores)]
        threading.Thread(target=self._dispatch, name="mllab-pool", daemon=True).start()

    def submit(self, job: Job) -> Future[Outcome]:
        ticket = _Ticket(job)
        with self._lock:
            self._waiting.setdefault(job.owner, deque()).append(ticket)
            self._lock.notify()
        return ticket.future

    def stop(self, future: Future[Outcome]) -> None:
        with self._lock:
            queued = (ticket for tickets in self._waiting.values() for ticket in tickets)
            if ticket := next((t for t in (*self._running, *queued) if t.future is future), None):
                self._abort(ticket, CANCELLED)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in (*self._starting, *self._idle, *self._busy):
                worker.kill()
            self._lock.notify()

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
        self._ended.append((ticket.future, outcome))
        self._lock.notify()

    def _unqueue(self, ticket: _Ticket) -> None:
        self._waiting[ticket.job.owner].remove(ticket)
        if not self._waiting[ticket.job.owner]:
            del self._waiting[ticket.job.owner]

    def _hear(self, worker: WorkerProcess, outcome: Outcome | None) -> None:
        with self._lock:
            known = worker in self._starting or worker in self._busy
            if worker in self._starting:
                self._starting.remove(worker)
                if outcome and self._waiting:  # or workers that cannot start would be started for ever
                    self._end(next(iter(self._waiting.values()))[0], outcome)
            elif outcome and worker in self._busy:
                worker.resume()  # it may have been paused just as it answered
                self._end(self._busy[worker], outcome)
            if outcome is CRASHED:
                self._idle.pop(worker, None)
            elif known:
                self._idle[worker] = time.monotonic()
            self._lock.notify()

    def _dispatch(self) -> None:
        then = time.monotonic()
        while not self._closed:
            with self._lock:
                now = time.monotonic()
                self._account(now - then)
                then = now
                self._retire(now)
                while self._advance():
                    pass
                self._replenish()
                ended, self._ended = self._ended, []
                if not ended:
                    self._lock.wait(TICK if self._running or self._waiting else SPARE_LIFE / 4)
                    then = then if self._running else time.monotonic()
            # Outside the lock, because callbacks submit and stop jobs.
            while ended:
                future, outcome = ended.pop(0)
                future.set_result(outcome)
                del future, outcome

    def _account(self, elapsed: float) -> None:
        fade = 0.5 ** (elapsed / HALF_LIFE)
        owners = {*self._waiting, *(ticket.job.owner for ticket in self._running)}
        self._used = defaultdict(float, {owner: self._used[owner] * fade for owner in owners})
        for ticket in list(self._running):
            ticket.seconds += elapsed
            self._used[ticket.job.owner] += elapsed
            if ticket.seconds > ticket.job.time_limit:
                self._abort(ticket, timed_out(ticket.job.time_limit))

    def _retire(self, now: float) -> None:
        for worker, since in list(self._idle.items()):
            surplus = len(self._idle) + len(self._busy) > self.cores and now - since > SPARE_LIFE
            if surplus or not worker.alive:
                del self._idle[worker]
                worker.kill()

    def _advance(self) -> bool:
        """Start or resume one job, if one may run now."""
        for owner in sorted(self._waiting, key=self._used.__getitem__):
            ticket = self._waiting[owner][0]
            full = len(self._running) >= self.cores
            hog = self._hog(owner) if full else None
            if full and not hog:
                return False
            if not ticket.worker and not self._idle:
                if hog and not self._starting and len(self._busy) < self._most_workers:
                    self._starting.append(WorkerProcess(self._hear))
                continue
            if hog and hog.worker:
                hog.worker.pause()
                self._running.remove(hog)
                self._waiting.setdefault(hog.job.owner, deque()).appendleft(hog)
            self._begin(ticket)
            return True
        return False

    def _hog(self, rival: str) -> _Ticket | None:
        """A fit that should make way for the rival; short fits make way by ending."""
        ahead = self._used[rival] + HEAD_START
        hogs = [t for t in self._running if t.seconds > 4 * TICK and self._used[t.job.owner] > ahead]
        return max(hogs, key=lambda ticket: self._used[ticket.job.owner], default=None)

    def _begin(self, ticket: _Ticket) -> None:
        self._unqueue(ticket)
        self._running.append(ticket)
        if ticket.worker:
            ticket.worker.resume()
            return
        ticket.worker = max(self._idle, key=lambda worker: worker.problem_key == ticket.job.problem.key)
        del self._idle[ticket.worker]
        self._busy[ticket.worker] = ticket
        ticket.future.set_running_or_notify_cancel()
        ticket.worker.start(ticket.job)

    def _replenish(self) -> None:
        missing = self.cores - len(self._starting) - len(self._idle) - len(self._busy)
        if self._waiting and not self._closed:
            self._starting += [WorkerProcess(self._hear) for _ in range(missing)]
