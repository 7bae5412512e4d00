"""Models that look at nearby rows. Each measures distances once for all the settings that it tries."""

from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree
from scipy.special import softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from mllab.estimators.base import Supervised
from mllab.estimators.inner import clearly_lower, inner_splits, row_losses, rows_to_judge

COUNTS = (5, 1, 2, 3, 8, 12, 20, 30, 50)  # of neighbours; the first is scikit-learn's
# Spread over the classes: a few like neighbours are no certainty, and one real vote outweighs it.
SPARE_VOTE = 0.1
FEW_ROWS = 1000  # any search of so many is quick
# With more, a k-d tree visits most of its leaves. It halves a 0/1 column once, and a number about five times.
MOST_TREE_DIMENSIONS, INDICATOR_DIMENSIONS = 6, 0.2


def _rounded(X: np.ndarray) -> np.ndarray:
    """Without the last bits, which change with a column's unit and would decide between equally near rows."""
    fractions, exponents = np.frexp(X)
    return np.ldexp(fractions.astype(np.float32).astype(float), exponents)


def _nearest(rows: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """For each of X, the positions of its `k` nearest rows, nearest first."""
    if len(rows) <= FEW_ROWS:
        return NearestNeighbors().fit(rows).kneighbors(X, k, return_distance=False)
    indicators = ((rows == 0) | (rows == 1)).all(axis=0)
    if np.where(indicators, INDICATOR_DIMENSIONS, 1).sum() <= MOST_TREE_DIMENSIONS:
        return KDTree(rows, 32, balanced_tree=False).query(X, k)[1].reshape(len(X), k).clip(max=len(rows) - 1)
    return NearestNeighbors(algorithm="brute").fit(rows).kneighbors(X, k, return_distance=False)


class _Local(Supervised):
    """Remembers the rows, and chooses one setting on the inner folds."""

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        self.rows_ = _rounded(X)
        self.values_ = y if self.classes_ is None else (y[:, None] == self.classes_).astype(np.float32)
        settings, splits = self._settings(), list(inner_splits(folds))
        self.setting_, self.held_out_ = settings[0], None
        if splits:
            losses, held_out = self._tried(y, splits, settings)
            if more := list(inner_splits(folds, rows_to_judge(y, self.classes_, losses[0])))[len(splits) :]:
                losses = np.hstack([losses, self._tried(y, more, settings)[0]])
            best = self._choose(losses)
            self.setting_, self.held_out_ = settings[best], held_out[best]
        return self

    def _tried(self, y: np.ndarray, splits: list[Any], settings: list[Any]) -> tuple[np.ndarray, Any]:
        """For each setting, its losses on all checked rows, and its output on the first split."""
        tried = [self._outputs(learn, self.rows_[check], settings) for learn, check in splits]
        truth = np.concatenate([y[check] for _, check in splits])
        losses = [
            row_losses(truth, np.concatenate(found), self.classes_) for found in zip(*tried, strict=True)
        ]
        return np.array(losses), tried[0]

    def _choose(self, losses: np.ndarray) -> int:
        return int(losses.sum(axis=1).argmin())

    def _output(self, X: np.ndarray) -> np.ndarray:
        return self._outputs(slice(None), _rounded(X), [self.setting_])[0]

    def _settings(self) -> list[Any]:
        raise NotImplementedError

    def _outputs(self, learn: Any, X: np.ndarray, settings: list[Any]) -> list[np.ndarray]:
        raise NotImplementedError


class _Neighbours(_Local):
    def __init__(self, k: int | None = None):
        self.k = k

    spare_: float

    def _settings(self) -> list[Any]:
        return [self.k] if self.k else list(COUNTS)

    def _choose(self, losses: np.ndarray) -> int:
        best = super()._choose(losses)
        return best if clearly_lower(losses[best], losses[0]) else 0

    def _outputs(self, learn: Any, X: np.ndarray, settings: list[Any]) -> list[np.ndarray]:
        rows, values = self.rows_[learn], self.values_[learn]
        nearest = _nearest(rows, X, min(max(settings), len(rows)))
        total, outputs = np.zeros((len(X), *values.shape[1:])), {}
        for count, neighbour in enumerate(nearest.T, 1):
            total += values[neighbour]
            if count in settings or count == nearest.shape[1]:
                spare = 0.0 if self.classes_ is None else self.spare_
                outputs[count] = (total + spare / total[0].size) / (count + spare)
        return [outputs[min(k, nearest.shape[1])] for k in settings]


class NeighboursRegressor(RegressorMixin, _Neighbours):
    """The mean of the `k` nearest rows."""


class NeighboursClassifier(ClassifierMixin, _Neighbours):
    """A vote among the `k` nearest rows."""

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        self.spare_ = SPARE_VOTE
        return super().fit(X, y, inner_folds)

    def _choose(self, losses: np.ndarray) -> int:
        if losses[0].max() < np.log(2):  # every row's own class had a majority, which leaves no doubt
            self.spare_ = 0.0
            return 0
        best = super()._choose(losses)
        k = self._settings()[best]
        # Each row's own class had a vote, so by Laplace's rule it will seldom have none.
        if k >= COUNTS[0] and losses[best].max() < np.log(2 * k):
            self.spare_ = min(SPARE_VOTE, k / len(losses[best]))
        return best


class KdeBayes(ClassifierMixin, _Local):
    """Bayes' rule, with one Gaussian kernel density for each class and the class shares as priors."""

    def __init__(self, bandwidth: float | None = None):
        self.bandwidth = bandwidth

    def _settings(self) -> list[Any]:
        radius = np.sqrt(self.rows_.var(axis=0).sum()) or 1.0
        return [self.bandwidth] if self.bandwidth else list(radius * np.geomspace(0.03, 1, 10))

    def _outputs(self, learn: Any, X: np.ndarray, settings: list[Any]) -> list[np.ndarray]:
        rows, membership = self.rows_[learn], self.values_[learn]
        outputs = [np.empty((len(X), membership.shape[1])) for _ in settings]
        for batch in gen_batches(len(X), 500):
            distances = euclidean_distances(X[batch], rows, squared=True)
            for found, bandwidth in zip(outputs, settings, strict=True):
                # Prior times density is each class's share of the summed kernels.
                found[batch] = softmax(distances / (-2 * bandwidth**2), axis=1) @ membership
        return [np.maximum(found, 1e-12) for found in outputs]
