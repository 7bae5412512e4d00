"""Models that look at nearby rows. Each measures distances once for all the settings that it tries."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from mllab.estimators.inner import classes_of, folds_or_default, inner_splits, total_loss


class _Local(BaseEstimator):
    """Remembers the rows, and chooses one setting on the inner folds."""

    def fit(self, X: np.ndarray, y: np.ndarray, inner_folds: np.ndarray | None = None) -> Self:
        self.classes_ = classes_of(self, y)
        self.rows_ = np.asarray(X, float)
        self.values_ = y if self.classes_ is None else (y[:, None] == self.classes_).astype(np.float32)
        settings = self._settings()
        splits = list(inner_splits(folds_or_default(inner_folds, y, self.classes_ is not None)))
        tried = [self._outputs(learn, self.rows_[check], settings) for learn, check in splits]
        losses = np.zeros(len(settings))
        for (_, check), outputs in zip(splits, tried, strict=True):
            losses += [total_loss(y[check], found, self.classes_) for found in outputs]
        self.setting_ = settings[losses.argmin()]
        self.held_out_ = tried[0][losses.argmin()] if tried else None
        return self

    def _output(self, X: np.ndarray) -> np.ndarray:
        return self._outputs(slice(None), np.asarray(X, float), [self.setting_])[0]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._output(X) if self.classes_ is None else self.classes_[self._output(X).argmax(axis=1)]

    def _settings(self) -> list[Any]:
        raise NotImplementedError

    def _outputs(self, learn: Any, X: np.ndarray, settings: list[Any]) -> list[np.ndarray]:
        raise NotImplementedError


class _Neighbours(_Local):
    def __init__(self, k: int | None = None):
        self.k = k

    def _settings(self) -> list[Any]:
        return [self.k] if self.k else [1, 2, 3, 5, 8, 12, 20, 30, 50]

    def _outputs(self, learn: Any, X: np.ndarray, settings: list[Any]) -> list[np.ndarray]:
        rows, values = self.rows_[learn], self.values_[learn]
        search = NearestNeighbors(algorithm="kd_tree" if X.shape[1] <= 5 else "brute").fit(rows)
        nearest = search.kneighbors(X, min(max(settings), len(rows)), return_distance=False)
        total, outputs = np.zeros((len(X), *values.shape[1:])), {}
        for count, neighbour in enumerate(nearest.T, 1):
            total += values[neighbour]
            if count in settings or count == nearest.shape[1]:
                # A tenth of a vote is spread evenly: a few like neighbours are no certainty.
                spare = 0.0 if self.classes_ is None else 0.1
                outputs[count] = (total + spare / total[0].size) / (count + spare)
        return [outputs[min(k, nearest.shape[1])] for k in settings]


class NeighboursRegressor(RegressorMixin, _Neighbours):
    """The mean of the `k` nearest rows."""


class NeighboursClassifier(ClassifierMixin, _Neighbours):
    """A vote among the `k` nearest rows."""

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._output(X)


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

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._output(X)
