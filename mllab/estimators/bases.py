"""Basis functions, which let a linear model bend."""

from typing import Any, Self

import numpy as np
from scipy.interpolate import BSpline
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import euclidean_distances

from mllab.estimators.base import Transformer

CLUSTERED_ROWS = 5000  # over 30 for each of the usual 150 centres, which need only cover the rows


class Expanded(Transformer):
    """Replaces columns by a basis of them: the `most` that follow the target best, and no 0/1 column."""

    def __init__(self, basis: Any, most: int = 40):
        self.basis = basis
        self.most = most

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._training(X), np.asarray(y, float)
        varied = np.flatnonzero(((X.min(axis=0) < X) & (X.max(axis=0) > X)).any(axis=0))
        centre, spread = X[:, varied].mean(axis=0), X[:, varied].std(axis=0)
        standard = (X[:, varied] - centre) / spread
        kept = np.sort(np.argsort(-np.abs((y - np.mean(y)) @ standard), kind="stable")[: self.most])
        self.columns_, self.centre_, self.spread_ = varied[kept], centre[kept], spread[kept]
        self.basis_ = clone(self.basis).fit(standard[:, kept]) if len(kept) else None
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = self._rows(X)
        if self.basis_ is None:
            return X
        expanded = self.basis_.transform((X[:, self.columns_] - self.centre_) / self.spread_)
        return np.hstack([expanded, np.delete(X, self.columns_, axis=1)])


class Splines(Transformer):
    """Cubic B-splines with knots at each column's quantiles, level beyond its ends.

    Unlike scikit-learn's, it keeps only numbers, so it can be saved safely; and tied knots are merged.
    """

    def __init__(self, knots: int = 5):
        self.knots = knots

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._training(X)
        quantiles = np.quantile(X, np.linspace(0, 1, self.knots), axis=0).T
        self.knots_ = [np.pad(np.unique(places), 3, "edge") for places in quantiles]
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = self._rows(X)
        splines = [BSpline(knots, np.eye(len(knots) - 4), 3) for knots in self.knots_]
        return np.hstack(
            [spline(np.clip(x, *spline.t[[0, -1]])) for spline, x in zip(splines, X.T, strict=True)]
        )


class GaussianBumps(Transformer):
    """Evenly spaced Gaussian curves along each column; `width` is in units of their spacing."""

    def __init__(self, count: int = 10, width: float = 1.0):
        self.count = count
        self.width = width

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._training(X)
        self.centres_ = np.linspace(X.min(axis=0), X.max(axis=0), self.count, axis=1)
        self.widths_ = (
            self.width * np.where(np.ptp(X, axis=0), np.ptp(X, axis=0), 1)[:, None] / (self.count - 1)
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = self._rows(X)
        return np.exp(-0.5 * ((X[:, :, None] - self.centres_) / self.widths_) ** 2).reshape(len(X), -1)


class RadialUnits(Transformer):
    """The hidden layer of an RBF network: a Gaussian curve around each k-means centre."""

    def __init__(self, count: int = 100, width: float = 1.0, seed: int = 0):
        self.count = count
        self.width = width
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._training(X)
        sample = np.unique(np.random.default_rng(self.seed).permutation(X)[:CLUSTERED_ROWS], axis=0)
        means = KMeans(
            min(self.count, len(sample)), init="random", n_init=1, max_iter=10, random_state=self.seed
        )
        self.centres_ = means.fit(sample).cluster_centers_
        # Units must overlap: as wide as the gaps between them, and in many dimensions as wide as the data.
        gaps = np.sort(euclidean_distances(self.centres_), axis=1)[:, :4].max(axis=1).mean()
        self.width_ = self.width * 2 * gaps or 1.0
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = self._rows(X)
        return np.exp(-0.5 * euclidean_distances(X, self.centres_, squared=True) / self.width_**2)
