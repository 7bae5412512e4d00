"""The lasso and the elastic net, with their penalty chosen on the inner folds."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.linear_model import enet_path

from mllab.estimators.base import Supervised
from mllab.estimators.inner import MOST_TO_JUDGE, inner_splits

PATH_STEPS = 17
# The path is followed less closely than the last fit, as only the order of its errors matters.
PATH_TOLERANCE, PATH_PASSES = 1e-3, 300
# A tolerance is a share of the target's variance. Where little more than that is left, it must be finer.
LITTLE_LEFT, FINE_TOLERANCE = 20 * PATH_TOLERANCE, 1e-8


class AutoElasticNet(RegressorMixin, Supervised):
    """With an `l1_ratio` of 1 it is the lasso.

    As in glmnet the target is standardised, or its unit would tip the balance of the two penalties.
    """

    def __init__(self, l1_ratio: float = 0.5):
        self.l1_ratio = l1_ratio

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        self.spread_ = float(np.std(y)) or 1.0
        y = y / self.spread_
        strongest = np.abs((y - y.mean()) @ (X - X.mean(axis=0))).max() / len(y) / self.l1_ratio or 1.0
        # The path ends where glmnet's does.
        alphas = strongest * np.geomspace(1, 1e-4 if len(X) > X.shape[1] else 0.01, PATH_STEPS)
        best, self.held_out_, stopping = PATH_STEPS // 2, None, {}
        if splits := list(inner_splits(folds, MOST_TO_JUDGE / 2)):
            losses, held_out = self._tried(X, y, alphas, splits, PATH_TOLERANCE)
            if losses.min() < LITTLE_LEFT:
                stopping = {"tol": FINE_TOLERANCE}
                losses, held_out = self._tried(X, y, alphas, splits, FINE_TOLERANCE)
            best = int(losses.argmin())
            self.held_out_ = held_out[:, best] * self.spread_
        slopes, intercepts = self._path(X, y, alphas[: best + 1], **stopping)
        self.alpha_ = alphas[best]
        self.coef_, self.intercept_ = slopes[:, -1] * self.spread_, intercepts[-1] * self.spread_
        return self

    def _tried(
        self, X: np.ndarray, y: np.ndarray, alphas: np.ndarray, splits: list[Any], tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each penalty, its mean squared error on all checked rows, and its output on the first split."""
        tried = []
        for learn, check in splits:
            slopes, intercepts = self._path(X[learn], y[learn], alphas, tol=tolerance, max_iter=PATH_PASSES)
            tried.append(X[check] @ slopes + intercepts)
        truth = np.concatenate([y[check] for _, check in splits])
        return np.mean((np.vstack(tried) - truth[:, None]) ** 2, axis=0), tried[0]

    def _path(self, X: np.ndarray, y: np.ndarray, alphas: np.ndarray, **stopping: Any) -> tuple[Any, Any]:
        """Slopes and an intercept for each penalty."""
        centre, mean = X.mean(axis=0), y.mean()
        X, y = np.asfortranarray(X - centre), y - mean
        sums = {"precompute": X.T @ X, "Xy": y @ X} if len(X) > X.shape[1] else {"precompute": False}
        slopes = enet_path(
            X, y, l1_ratio=self.l1_ratio, alphas=alphas, check_input=False, **sums, **stopping
        )[1]
        return slopes, mean - centre @ slopes

    def described(self) -> tuple[str, str, dict[str, Any]]:
        note = "Its penalty was chosen inside the training rows."
        if self.l1_ratio == 1:
            return "Lasso", note, {"alpha": self.alpha_ * self.spread_}
        note += " The target is standardised for it, and back."
        return "ElasticNet", note, {"alpha": self.alpha_, "l1_ratio": self.l1_ratio}

    def _output(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
