"""The contract between a run and an executor."""

import logging
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from mllab.core.errors import InputError
from mllab.core.trial import Outcome, Problem, Trial, Unsuitable

log = logging.getLogger("mllab")

CANCELLED = Outcome("cancelled", "Cancelled before it finished.")
CRASHED = Outcome("failed", "Its worker process stopped, most likely for lack of memory.")
OUT_OF_MEMORY = Outcome("failed", "It ran out of memory.")
UNCOPYABLE = Outcome("failed", "It cannot be copied to or from a worker process.")


def timed_out(limit: float) -> Outcome:
    return Outcome("timed_out", f"Stopped at the time limit of {limit:g} s.", seconds=limit)


@dataclass(frozen=True, eq=False)
class Job:
    problem: Problem
    trial: Trial
    owner: str  # the cores are shared fairly between owners
    time_limit: float
    awaited: Callable[[], bool] = lambda: True  # if not, it makes way for the jobs that are

    @property
    def rows(self) -> tuple[str, int | None]:
        """Which rows it prepares. A worker keeps those for the jobs that follow."""
        return self.problem.key, self.trial.arguments.get("fold")


class Executor(Protocol):
    @property
    def closed(self) -> bool:
        """Whether it can take no more jobs."""

    def submit(self, job: Job) -> Future[Outcome]:
        """Queue a job. The future always ends with an outcome, and is `running()` once the job has begun."""

    def stop(self, future: Future[Outcome]) -> None:
        """End a job now, whether it waits or runs, and disturb no other."""

    def close(self) -> None:
        """Cancel every job, and let the workers go."""


def perform(problem: Problem, trial: Trial) -> Outcome:
    """Run one trial here. Failure is a value."""
    start = time.perf_counter()
    try:
        with warnings.catch_warnings(action="ignore"):
            values = trial.function(problem, trial.entry, **trial.arguments)
    except (Unsuitable, InputError) as reason:
        return Outcome("skipped", str(reason))
    except MemoryError:
        return OUT_OF_MEMORY
    except Exception as error:
        log.info("%s failed", trial.entry.model, exc_info=True)
        # Messages of system and import errors hold paths, which belong in the log alone.
        private = isinstance(error, OSError | ImportError)
        return Outcome("failed", type(error).__name__ + ("" if private else f": {_first_line(error)}"))
    return Outcome("ok", values=values, seconds=time.perf_counter() - start)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
