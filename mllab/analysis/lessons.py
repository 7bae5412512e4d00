"""Simple models fitted on one or two columns, where what they do can be seen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.wording import listed
from mllab.tasks.task import column

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

MOST_ROWS = 20_000
MOST_UPDATES = 200


def telling_numbers(results: SupervisedResults, target: np.ndarray) -> list[str]:
    """The numeric features that vary, those that follow `target` best first."""
    problem, rows = results.problem, sample_rows(len(target), 2000)
    names = problem.encoder.numbers
    numbers = pd.DataFrame(problem.X[rows, : len(names)].astype(float), columns=names)
    with np.errstate(all="ignore"):
        closeness = numbers.corrwith(pd.Series(target[rows], dtype=float)).abs().fillna(0)
    return list(closeness[numbers.max() > numbers.min()].sort_values(ascending=False, kind="stable").index)


def complete_rows(
    results: SupervisedResults, columns: Sequence[str], count: int, most: int = MOST_ROWS
) -> tuple[np.ndarray, np.ndarray]:
    """A sample of the rows that have all of `count` numeric features, and their values."""
    names, numbers = [column(results.table, name) for name in columns], results.problem.encoder.numbers
    if len(set(names)) != count or not set(names) <= set(numbers):
        wanted = "one feature that is a number" if count == 1 else "two features that are numbers"
        raise InputError(f"Choose {wanted}.")
    points = results.problem.X[:, [numbers.index(name) for name in names]].astype(float)
    rows = np.flatnonzero(~np.isnan(points).any(axis=1))
    rows = rows[sample_rows(len(rows), most)]
    if len(rows) < 2 or not np.ptp(points[rows], axis=0).all():
        raise InputError(f"Too few rows differ in {listed(names)}. Choose another column.")
    return rows, points[rows]


def perceptron_steps(points: np.ndarray, member: np.ndarray, most: int = MOST_UPDATES) -> pd.DataFrame:
    """Rosenblatt's rule, from weights of nought, going round the rows in a seeded order.

    Each line has the `row` that was wrong, the weights after learning from it, and how many rows those
    leave `wrong`. The columns are standardised for it, and the weights are given in their own units.
    """
    centre, spread = points.mean(axis=0), points.std(axis=0)
    pulls = np.insert((points - centre) / spread, 0, 1, axis=1) * np.where(member, 1, -1)[:, None]
    queue, weights = np.random.default_rng(0).permutation(len(points)), np.zeros(3)
    steps: list[tuple[float, ...]] = []
    while len(steps) < most and (wrong := pulls[queue] @ weights <= 0).any():
        row, queue = queue[wrong.argmax()], np.roll(queue, -1 - wrong.argmax())
        weights = weights + pulls[row]
        slopes = weights[1:] / spread
        steps.append((row, weights[0] - slopes @ centre, *slopes, int((pulls @ weights <= 0).sum())))
    index = pd.RangeIndex(1, len(steps) + 1, name="step")
    return pd.DataFrame(steps, index, ["row", "intercept", "across", "up", "wrong"])
