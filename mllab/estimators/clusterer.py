"""Gives any row a cluster, whichever method found the clusters."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator


class Clusterer(BaseEstimator):
    """`rule` is a fitted model. `numbers` renumbers its answers, and ends with the number for noise."""

    def __init__(self, rule: Any, numbers: np.ndarray):
        self.rule = rule
        self.numbers = numbers

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.numbers[self.rule.predict(np.asarray(X, float))]
