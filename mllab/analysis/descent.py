"""Gradient descent's cost, step by step, and its path across the cost of a line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.tasks.supervised import inspection

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults

RATES, STEPS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0), 200
MOST_RATES, MOST_STEPS, RATE_RANGE = 8, 5000, (1e-15, 1000)
RUNAWAY = 1e6  # times the first cost, where a path that diverges is left


def checked(rates: Sequence[float], steps: int) -> list[float]:
    low, high = RATE_RANGE
    if not (1 <= len(rates) <= MOST_RATES and all(isinstance(r, Real) and low <= r <= high for r in rates)):
        raise InputError(
            f"Give 1 to {MOST_RATES} learning rates from {low:g} to {high:,}, such as: 0.01, 0.1, 1."
        )
    if not (isinstance(steps, int) and 1 <= steps <= MOST_STEPS):
        raise InputError(f"Take from 1 to {MOST_STEPS:,} steps.")
    return sorted(set(map(float, rates)))


def descents(
    results: RegressionResults, rates: Sequence[float] = RATES, steps: int = STEPS
) -> tuple[pd.DataFrame, float]:
    """Gradient descent's cost by step, rate and scaling; and the cost of the normal equation's answer."""
    asked = {"rates": checked(rates, steps), "steps": steps}
    [found] = results.compute([Trial(inspection.descents, Entry("descent", "gradient_descent"), asked)])
    frames = []
    for (scaling, rate), costs in found["costs"].items():
        settled = costs[-1] - found["least"] <= 0.001 * found["least"] + 1e-9 * costs[0]
        fate = "diverged" if costs[-1] > costs[0] else "converged" if settled else "still descending"
        run = {
            "scaled": scaling != "none",
            "rate": rate,
            "step": range(len(costs)),
            "cost": costs,
            "fate": fate,
        }
        frames.append(pd.DataFrame(run))
    return pd.concat(frames), found["least"]


@dataclass(frozen=True, eq=False)
class Bowl:
    """Half the mean squared error of a line through one column, by its intercept and slope."""

    curvature: np.ndarray
    best: np.ndarray
    least: float

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> Bowl:
        slope = np.mean((x - x.mean()) * y) / x.var()
        best = np.array([y.mean() - slope * x.mean(), slope])
        curvature = np.array([[1, x.mean()], [x.mean(), np.mean(x**2)]])
        return cls(curvature, best, float(np.mean((best[0] + slope * x - y) ** 2) / 2))

    @property
    def steepest_rate(self) -> float:
        """Above this, gradient descent diverges."""
        return float(2 / np.linalg.eigvalsh(self.curvature)[-1])

    def cost(self, points: np.ndarray) -> np.ndarray:
        away = points - self.best
        return np.asarray(self.least + (away @ self.curvature * away).sum(axis=-1) / 2)

    def contour(self, cost: float, count: int = 121) -> np.ndarray:
        angles, mean = np.linspace(0, 2 * np.pi, count), self.curvature[0, 1]
        spread = np.sqrt(max(self.curvature[1, 1] - mean**2, 1e-16 * mean**2))
        reach = np.sqrt(2 * max(cost - self.least, 0))
        slopes = reach * np.sin(angles) / spread
        return np.asarray(self.best + np.column_stack([reach * np.cos(angles) - mean * slopes, slopes]))

    def path(self, rate: float, steps: int) -> np.ndarray:
        """The intercept and slope after each step, from nought."""
        points = [np.zeros(2)]
        limit = RUNAWAY * self.cost(points[0])
        while len(points) <= steps and self.cost(points[-1]) <= limit:
            points.append(points[-1] - rate * self.curvature @ (points[-1] - self.best))
        return np.array(points)
