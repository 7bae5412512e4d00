"""Approximate kernel features, for tables too large for an exact support vector machine."""

from typing import Any, Self

import numpy as np
from sklearn.kernel_approximation import Nystroem

from mllab.estimators.base import Transformer
from mllab.estimators.distances import usual_gamma


class Landmarks(Transformer):
    """Nyström features whose `gamma` defaults to that of scikit-learn's SVMs."""

    def __init__(
        self,
        kernel: str = "rbf",
        gamma: float | None = None,
        degree: int = 3,
        count: int = 250,
        seed: int = 0,
    ):
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.count = count
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._training(X)
        gamma = self.gamma or usual_gamma(X)
        self.map_ = Nystroem(
            self.kernel,
            gamma=gamma,
            coef0=1,
            degree=self.degree,
            n_components=min(self.count, len(X)),
            random_state=self.seed,
        ).fit(X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = self._rows(X)
        return self.map_.transform(X)
