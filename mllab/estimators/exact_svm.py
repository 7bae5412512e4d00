"""libsvm's support vector machines, with their kernel worked out once for every fit of a search."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import gen_batches

from mllab.estimators.distances import kernel_matrix, usual_gamma
from mllab.estimators.inner import fit_on, output
from mllab.estimators.wrappers import DenseComposite

MOST_SHARED_ROWS = 3200  # the matrix and its parts then take as much memory as libsvm's own cache


class SharedKernel(DenseComposite):
    """Fits a `BestOf` machines that differ in C alone. A regression's target is standardised for them."""

    def __init__(self, search: Any):
        self.search = search

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        search, gamma = clone(self.search), self._part().gamma
        self.gamma_ = usual_gamma(X) if gamma == "scale" else gamma
        self.rows_ = X if len(X) <= MOST_SHARED_ROWS else None
        if self.rows_ is not None:
            for machine in search.candidates:
                machine.kernel = "precomputed"
        if self.classes_ is None:
            self.centre_, self.spread_ = float(np.mean(y)), float(np.std(y)) or 1.0
            y = (y - self.centre_) / self.spread_
        self.estimator_ = fit_on(search, self.machine_input(X), y, folds)
        self.held_out_ = None if search.held_out_ is None else self._restored(search.held_out_)
        return self

    def machine_input(self, X: np.ndarray) -> np.ndarray:
        if self.rows_ is None:
            return X
        return kernel_matrix(X, self.rows_, self._part().kernel, self.gamma_, self._part().degree)

    def _restored(self, found: np.ndarray) -> np.ndarray:
        return found * self.spread_ + self.centre_ if self.classes_ is None else found

    def _part(self) -> Any:
        return self.search.candidates[0]

    def _output(self, X: np.ndarray) -> np.ndarray:
        batches = (self.machine_input(X[batch]) for batch in gen_batches(len(X), 2000))
        return self._restored(
            np.concatenate([output(self.estimator_, one, self.classes_) for one in batches])
        )
