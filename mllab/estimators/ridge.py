"""Ridge regression that tries all its penalties for the price of one."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import RidgeCV

from mllab.estimators.inner import ENOUGH_TO_JUDGE, folds_or_default

PENALTIES = np.logspace(-6, 5, 23)


class AutoRidge(RegressorMixin, BaseEstimator):
    """Chooses its penalty on inner fold 0, or by leave-one-out when rows are few."""

    def fit(self, X: np.ndarray, y: np.ndarray, inner_folds: np.ndarray | None = None) -> Self:
        check = folds_or_default(inner_folds, y, classify=False) == 0
        if check.sum() < ENOUGH_TO_JUDGE or (~check).sum() < X.shape[1]:
            found = RidgeCV(alphas=PENALTIES).fit(X, y)
            self.alpha_, self.coef_, self.intercept_, self.held_out_ = (
                found.alpha_,
                found.coef_,
                found.intercept_,
                None,
            )
            return self
        centre, mean = X[~check].mean(axis=0), y[~check].mean()
        learn, rest = X[~check] - centre, X[check] - centre
        gram, pull = learn.T @ learn, (y[~check] - mean) @ learn
        values, vectors = np.linalg.eigh(gram)
        tried = mean + rest @ (vectors @ ((pull @ vectors)[:, None] / (np.abs(values)[:, None] + PENALTIES)))
        best = np.mean((tried - y[check, None]) ** 2, axis=0).argmin()
        self.alpha_, self.held_out_ = PENALTIES[best], tried[:, best]
        # The sums for all rows are those of the two parts, moved to their common mean.
        shift = rest.sum(axis=0) / len(y)
        gram += rest.T @ rest - len(y) * np.outer(shift, shift) + self.alpha_ * np.eye(len(gram))
        pull += (y[check] - mean) @ rest - len(y) * shift * (y.mean() - mean)
        self.coef_ = np.linalg.solve(gram, pull)
        self.intercept_ = y.mean() - (centre + shift) @ self.coef_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
