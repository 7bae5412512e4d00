"""Two models of different studies, compared on the held-out rows that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mllab.core.errors import InputError
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.uncertainty import Bootstrap, Resampled

HeldOut = tuple[SupervisedProblem, np.ndarray]  # a model's outputs for the rows `problem.folds.tested`


@dataclass(frozen=True)
class Difference:
    """Two scores on the same rows, and the 95% interval of the second less the first."""

    rows: int
    first: float
    second: float
    low: float
    high: float
    significant: bool

    @property
    def value(self) -> float:
        return self.second - self.first


def paired_difference(
    metric: HeldOutMetric,
    first: HeldOut,
    second: HeldOut,
    positive: str | None = None,
    numbers: Sequence[np.ndarray] = (),
) -> Difference:
    """Tested rows are matched by `numbers`, or else by position. Raises InputError if they cannot be."""
    problems = first[0], second[0]
    tested = numbers or [p.rows[p.folds.tested] for p in problems]
    shared = np.intersect1d(tested[0], tested[1], return_indices=True)[1:]
    truth, other = (p.y[p.folds.tested][some] for p, some in zip(problems, shared, strict=True))
    if not len(truth):
        raise InputError("These runs have no held-out row in common.")
    if problems[0].labels != problems[1].labels or not np.array_equal(truth, other):
        raise InputError(
            "These runs differ in their target or their rows, so their scores are not comparable."
        )
    code = problems[0].positive(positive)
    if why := metric.withheld(truth, code):
        raise InputError(f"{metric.label} is withheld: {why}.")
    # If either run found that rows depend on each other, they do so for both.
    stricter = max((0, 1), key=lambda n: (problems[n].folds.ordered, -problems[n].folds.units.max()))
    bootstrap = Bootstrap(problems[stricter].folds, problems[0].study.seed, shared[stricter])
    before, after = (
        Resampled.of(bootstrap.tally(truth, output[some], code), metric)
        for (_, output), some in zip((first, second), shared, strict=True)
    )
    low, high = bootstrap.difference(after, before)
    return Difference(len(truth), before.value, after.value, low, high, not bootstrap.tied(after, before))
