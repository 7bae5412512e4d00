"""What the densities of numeric columns share."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import ndtr, ndtri
from sklearn.base import DensityMixin, clone

from mllab.estimators.base import TakesGaps
from mllab.estimators.margins import Margins
from mllab.estimators.rounding import on_grid, resolution

NARROWEST = 0.5  # of a column's resolution: a narrower Gaussian would put a spike on every rounded value
TAIL = 3  # degrees of freedom of the background, which is Student's t
TAIL_PEAK = float(stats.t.logpdf(0, TAIL))
GIBBS_ROUNDS = 8  # each round closes most of what is left between the draws and the correlations
FEWEST_DRAWN = 500  # heaps are dealt out by rank, which needs many rows
ALL = slice(None)


class RowDensity(DensityMixin, TakesGaps):
    def score_samples(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def score(self, X: np.ndarray, y: Any = None) -> float:
        """The mean log density."""
        return float(np.nanmean(self.score_samples(X)))


class Density(RowDensity):
    """A missing cell is integrated out, so a row's density is that of the cells it has.

    After `fit`, `used_` is the setting in force and `search_` has the settings tried, with their scores.
    """

    seed: int
    margins: Margins | None  # None takes the columns for smooth and unbounded
    margins_: Margins | None = None
    most_rows = 20_000
    used_: float
    search_: dict[str, list[float]]

    def fit(self, X: np.ndarray, y: Any = None, units: np.ndarray | None = None) -> Self:
        """Rows that share one of `units` never vouch for each other when a setting is chosen."""
        X, rng = self._training(X), np.random.default_rng(self.seed)
        rows = rng.permutation(np.flatnonzero(~np.isnan(X).all(axis=1)))[: self.most_rows]
        if self.margins is not None:
            self.margins_ = clone(self.margins).fit(X[rows])
            X, units = self.margins_.smooth(X[rows], rng), None if units is None else units[rows]
            rows = np.flatnonzero(~np.isnan(X).all(axis=1))
        self.steps_ = resolution(X[rows])
        if self.margins_ is not None:
            self.steps_ = np.maximum(self.steps_, self.margins_.widest_steps())
        units = np.arange(len(rows)) if units is None else pd.factorize(units[rows])[0]
        if not on_grid(X[rows]):  # ties are then repeats, and would vote for ever finer detail
            _, first, equal = np.unique(X[rows], axis=0, return_index=True, return_inverse=True)
            units = units[first[equal]]
        X = fill_gaps(X[rows], rng)
        self.count_, self.centre_ = len(X), np.median(X, axis=0)
        self.spread_ = np.maximum(X.std(axis=0), self.steps_ * NARROWEST)
        self.search_ = {}
        self._fit(X, units, rng)
        return self

    def _fit(self, X: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> None:
        """The rows come complete, and in random order."""
        raise NotImplementedError

    def _score(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def score_samples(self, X: np.ndarray, heaps: bool = True) -> np.ndarray:
        """Log densities. Without `heaps`, only of the smooth part that lies between them."""
        X = self._rows(X)
        if self.margins_ is None:
            return self._score(X)
        found, beyond = self.margins_.log_density(X, self._score, heaps)
        # A bound is only inferred, so one row's worth of probability lies beyond it.
        stray = _background(X, self.margins_.centre_, self.margins_.spread_)
        return found + np.where(beyond, stray - np.log(self.margins_.count_ + 1), 0).sum(axis=1)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if self.margins_ is None:
            return self._draw(count, rng)
        return self.margins_.rows(self._draw(max(count, FEWEST_DRAWN), rng), rng)[:count]

    def _backed(self, log_density: np.ndarray, X: np.ndarray, columns: Any = ALL) -> np.ndarray:
        """One row's worth of probability is spread widely, so that no row is ever impossible."""
        share = 1 / (self.count_ + 1)
        background = np.nansum(
            _background(X[:, columns], self.centre_[columns], self.spread_[columns]), axis=1
        )
        return np.logaddexp(log_density + np.log1p(-share), background + np.log(share))

    def _add_strays(self, drawn: np.ndarray, rng: np.random.Generator, columns: Any = ALL) -> None:
        for row in np.flatnonzero(rng.random(len(drawn)) < 1 / (self.count_ + 1)):
            stray = self.centre_ + self.spread_ * rng.standard_t(TAIL, drawn.shape[1])
            drawn[row, columns] = stray[columns]


def _background(X: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return TAIL_PEAK - (TAIL + 1) / 2 * np.log1p(((X - centre) / spread) ** 2 / TAIL) - np.log(spread)


def fill_gaps(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each missing cell is drawn given the rest of its row. The mean would pile them into a false peak.

    The draws come from a Gaussian copula, so each column keeps its own shape.
    """
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    ranks = pd.DataFrame(X).rank().to_numpy() / ((~gaps).sum(axis=0) + 1)
    Z = np.where(gaps, rng.normal(size=X.shape), ndtri(ranks))
    for _ in range(GIBBS_ROUNDS):
        precision = np.linalg.inv((Z.T @ Z + np.eye(Z.shape[1])) / len(Z))
        for column in np.flatnonzero(gaps.any(axis=0)):
            rows, own = gaps[:, column], precision[column, column]
            Z[rows, column] += rng.normal(size=rows.sum()) / np.sqrt(own) - Z[rows] @ precision[column] / own
    filled = np.where(gaps, 0, X)
    for column in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
        rows, known = gaps[:, column], np.sort(X[~gaps[:, column], column])
        filled[rows, column] = np.interp(ndtr(Z[rows, column]), np.linspace(0, 1, len(known)), known)
    return filled
