"""Ridge regression that tries all its penalties for the price of one."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.linear_model import Ridge, RidgeCV

from mllab.estimators.base import Supervised
from mllab.estimators.inner import clearly_lower, rows_to_judge

PENALTIES = np.logspace(-6, 5, 23)
USUAL = 12  # the position of 1, scikit-learn's penalty


def _choose(losses: np.ndarray, least: float) -> int:
    best = int(np.where(least <= PENALTIES, losses.sum(axis=0), np.inf).argmin())
    return best if clearly_lower(losses[:, best], losses[:, USUAL]) else USUAL


class AutoRidge(RegressorMixin, Supervised):
    """Chooses its penalty on inner fold 0, or by leave-one-out when that has too few rows to judge by.

    The penalty is scikit-learn's, or a clearly better one of at `least` this much.
    """

    def __init__(self, least: float = 0.0):
        self.least = least

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        check = folds == 0
        if check.sum() < rows_to_judge(y, None) or (~check).sum() < X.shape[1]:
            best = _choose(RidgeCV(alphas=PENALTIES, store_cv_results=True).fit(X, y).cv_results_, self.least)
            found = Ridge(PENALTIES[best]).fit(X, y)
            self.alpha_, self.held_out_ = PENALTIES[best], None
            self.coef_, self.intercept_ = found.coef_, found.intercept_
            if not check.all():
                self.held_out_ = found.fit(X[~check], y[~check]).predict(X[check])
            return self
        centre, mean = X[~check].mean(axis=0), y[~check].mean()
        learn, rest = X[~check] - centre, X[check] - centre
        gram, pull = learn.T @ learn, (y[~check] - mean) @ learn
        values, vectors = np.linalg.eigh(gram)
        tried = mean + rest @ (vectors @ ((pull @ vectors)[:, None] / (np.abs(values)[:, None] + PENALTIES)))
        best = _choose((tried - y[check, None]) ** 2, self.least)
        self.alpha_, self.held_out_ = PENALTIES[best], tried[:, best]
        # The sums for all rows are those of the two parts, moved to their common mean.
        shift = rest.sum(axis=0) / len(y)
        gram += rest.T @ rest - len(y) * np.outer(shift, shift) + self.alpha_ * np.eye(len(gram))
        pull += (y[check] - mean) @ rest - len(y) * shift * (y.mean() - mean)
        self.coef_ = np.linalg.solve(gram, pull)
        self.intercept_ = y.mean() - (centre + shift) @ self.coef_
        return self

    def _output(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
