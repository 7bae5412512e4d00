"""Least squares by batch gradient descent."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from mllab.estimators.base import Supervised


def descend(X: np.ndarray, y: np.ndarray, rate: float, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """The intercept and coefficients, and the cost (half the mean squared error) before each step.

    It ends early once it has settled, or with an infinite cost once it has clearly run away.
    """
    design = np.column_stack([np.ones(len(X)), X]) / np.sqrt(len(X))
    goal, unreachable = y / np.sqrt(len(X)), 0.0
    if len(design) > design.shape[1] + 1:
        # A rotation leaves every step the same, and makes its price independent of the number of rows.
        triangle = np.asarray(np.linalg.qr(np.column_stack([design, goal]), mode="r"))
        design, goal, unreachable = triangle[:-1, :-1], triangle[:-1, -1], triangle[-1, -1] ** 2
    weights, costs = np.zeros(design.shape[1]), []
    for _ in range(steps):
        errors = design @ weights - goal
        costs.append((errors @ errors + unreachable) / 2)
        if costs[-1] > 1e12 * costs[0]:
            return weights, np.array([*costs, np.inf])
        step = rate * (errors @ design)
        weights -= step
        if step @ step <= 1e-22 * (weights @ weights):
            break
    return weights, np.array(costs)


class GradientDescentRegressor(RegressorMixin, Supervised):
    """With no `learning_rate` it takes one that cannot overshoot."""

    def __init__(self, learning_rate: float | None = None, steps: int = 5000):
        self.learning_rate = learning_rate
        self.steps = steps

    def fit(self, X: Any, y: Any) -> Self:
        X, y, _ = self._training(X, y, None)
        design = np.column_stack([np.ones(len(X)), X])
        self.rate_ = self.learning_rate or len(X) / np.linalg.eigvalsh(design.T @ design)[-1]
        weights, costs = descend(X, y, self.rate_, self.steps)
        self.steps_ = len(costs)
        if costs[-1] > costs[0]:
            raise ValueError(
                f"Gradient descent diverged at the learning rate {self.learning_rate:g}. Lower it."
            )
        self.intercept_, self.coef_ = weights[0], weights[1:]
        return self

    def _output(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
