"""The lasso, with its penalty chosen on folds that keep groups whole and periods apart."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.linear_model import LassoCV

from mllab.estimators.base import Supervised


class AutoLasso(RegressorMixin, Supervised):
    """Chooses its penalty on the first `folds` inner folds."""

    def __init__(self, folds: int = 6):
        self.folds = folds

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, inner = self._training(X, y, inner_folds)
        splits = [
            (np.flatnonzero(inner != n), np.flatnonzero(inner == n)) for n in np.unique(inner)[: self.folds]
        ]
        # The path ends where glmnet's does, followed less closely: only the order of its errors matters.
        found = LassoCV(
            alphas=17,
            eps=1e-4 if len(X) > X.shape[1] else 0.01,
            cv=splits if len(splits) > 1 else 2,
            tol=1e-3,
            max_iter=300,
        ).fit(X, y)
        self.alpha_, self.coef_, self.intercept_ = found.alpha_, found.coef_, found.intercept_
        self.tol_, self.max_iter_ = found.tol, found.max_iter
        return self

    def _output(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
