"""Gives any row a cluster, whichever method found the clusters."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.mixture import GaussianMixture


class FlooredMixture(GaussianMixture):
    """`reg_covar` has a value for each column, so no component collapses onto a level or a rounded value."""

    _parameter_constraints: ClassVar = {**GaussianMixture._parameter_constraints, "reg_covar": ["array-like"]}


class Clusterer(BaseEstimator):
    """`rule` is a fitted model. `numbers` renumbers its answers, and ends with the number for noise.

    A row that reaches `fences`, the lowest and highest prepared values of the first columns, is noise too.
    """

    def __init__(self, rule: Any, numbers: np.ndarray, fences: np.ndarray | None = None):
        self.rule = rule
        self.numbers = numbers
        self.fences = fences

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict(self, X: np.ndarray) -> np.ndarray:
        X = np.asarray(X, float)
        found = self.rule.predict(X)
        if self.fences is not None:
            first = X[:, : self.fences.shape[1]]
            found[((first <= self.fences[0]) | (first >= self.fences[1])).any(axis=1)] = -1
        return self.numbers[found]
