"""Units of work and what becomes of them."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from mllab.core.notes import Note
from mllab.core.study import Entry, Study

if TYPE_CHECKING:  # the workers are started before anything heavy is imported
    import numpy as np

# "running" appears only while a comparison is under way.
Status = Literal["ok", "failed", "skipped", "timed_out", "cancelled", "running"]


class Unsuitable(Exception):
    """Raised in a trial when a model does not apply to this table; the message is shown as the reason."""


def fingerprint(*parts: Any) -> str:
    def opaque(part: Any) -> str:
        import cloudpickle
        import joblib

        # By value, so that an estimator whose class was edited in a notebook is a new one.
        return str(joblib.hash(cloudpickle.dumps(part) if hasattr(part, "fit") else part))

    text = json.dumps(parts, sort_keys=True, default=opaque)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows of a table made ready for one task. Each worker receives it once."""

    key: str
    study: Study  # without its entries, ranking or positive class, which change no fit
    rows: np.ndarray  # positions in the table of the rows that are used
    notes: Sequence[Note]

    @property
    def outputs_per_row(self) -> int:
        """How many numbers a model gives for each row, by which the memory of a study is reckoned."""
        return 1


@dataclass(frozen=True, eq=False)
class Trial:
    """A worker calls `function(problem, entry, **arguments)`, which returns a dict of values."""

    function: Callable[..., dict[str, Any]]
    entry: Entry
    arguments: dict[str, Any] = field(default_factory=dict)

    def key(self, problem: Problem) -> str:
        entry, name = self.entry, f"{self.function.__module__}.{self.function.__name__}"
        return fingerprint(
            problem.key, name, entry.model, entry.params, entry.search, entry.estimator, self.arguments
        )


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a trial gave. The values of planned trials are arrays and JSON data, so they can be stored."""

    status: Status
    reason: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    size: int = 0  # bytes, for bounding caches


FollowUp = Callable[[Mapping[str, Sequence[Outcome]]], Sequence[Trial]]  # given the outcomes by entry id

RUNNING = Outcome("running", "Not finished yet.")


def overall(outcomes: Sequence[Outcome]) -> Outcome:
    """One status for all of a model's trials: a model is scored on every one of them or not at all."""
    seconds = sum(outcome.seconds for outcome in outcomes)
    for status in ("skipped", "failed", "timed_out", "cancelled", "running"):
        for outcome in outcomes:
            if outcome.status == status:
                return Outcome(outcome.status, outcome.reason, seconds=seconds)
    return Outcome("ok", seconds=seconds)
