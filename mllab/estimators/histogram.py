"""Counts in bins of equal width."""

import numpy as np
import pandas as pd

from mllab.estimators.density import Density
from mllab.estimators.margins import Margins

MOST_BINS = 200


class Histogram(Density):
    """A grid over one or two columns. With more, nearly every cell would be empty, so each has its own."""

    def __init__(self, bins: int | None = None, seed: int = 0, margins: Margins | None = None):
        self.bins = bins
        self.seed = seed
        self.margins = margins

    def _fit(self, X: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> None:
        low, high = np.quantile(X, [0.01, 0.99], axis=0, method="nearest")
        # A few wild values are left to the background, rather than stretch every bin.
        self.start_ = np.maximum(X.min(axis=0), 2 * low - high) - 0.499 * self.steps_
        self.span_ = np.minimum(X.max(axis=0), 2 * high - low) - self.start_
        self.grids_ = [[0, 1]] if X.shape[1] == 2 else [[column] for column in range(X.shape[1])]
        self.widths_ = self._widths(self.bins or self._search(X[:5000], units[:5000]))
        self.used_ = self._count(self.widths_)
        self.shares_ = []
        for grid in self.grids_:
            ends = [np.arange(self.span_[c] // self.widths_[c] + 2) for c in grid]
            counts = np.histogramdd(self._cells(X, self.widths_)[:, grid] + 0.5, ends)[0]
            self.shares_.append(counts / counts.sum())

    def _widths(self, bins: float) -> np.ndarray:
        """Whole steps, or some bins would hold one more rounded value than their neighbours."""
        return (self.span_ // (bins * self.steps_) + 1) * self.steps_

    def _count(self, widths: np.ndarray) -> int:
        return int((self.span_ // widths).max()) + 1

    def _cells(self, X: np.ndarray, widths: np.ndarray) -> np.ndarray:
        return np.floor((X - self.start_) / widths).clip(-1, MOST_BINS + 1)

    def _search(self, X: np.ndarray, units: np.ndarray) -> int:
        """By the likelihood of each row under the counts of the others."""
        others = np.maximum(len(X) - np.bincount(units)[units], 1)
        candidates = np.unique(np.geomspace(1, MOST_BINS, 28).round().astype(int))
        tried: list[int] = []
        scores = []
        for bins in candidates:
            widths, total = self._widths(bins), np.zeros(len(X))
            if tried and (widths == self._widths(tried[-1])).all():
                continue
            cells = self._cells(X, widths).astype(int) + 1
            for grid in self.grids_:
                cell = np.ravel_multi_index(tuple(cells[:, grid].T), [MOST_BINS + 3] * len(grid))
                own = pd.factorize(cell * len(X) + units)[0]
                with np.errstate(divide="ignore"):
                    found = np.log((np.bincount(cell)[cell] - np.bincount(own)[own]) / others)
                total += self._backed(found - np.log(widths[grid]).sum(), X, grid)
            tried.append(int(bins))
            scores.append(float(total.mean()))
        self.search_ = {
            "tried": [self._count(self._widths(bins)) for bins in tried],
            "Log-likelihood": scores,
        }
        return tried[np.argmax(scores)]

    def _score(self, X: np.ndarray) -> np.ndarray:
        cells, seen, total = self._cells(X, self.widths_), ~np.isnan(X), np.zeros(len(X))
        for grid, shares in zip(self.grids_, self.shares_, strict=True):
            # Each axis has the bins, then zeros for values beyond them, then the sum for missing cells.
            table, places = shares, []
            for axis, column in enumerate(grid):
                size, whole = shares.shape[axis], table.sum(axis, keepdims=True)
                table = np.concatenate([table, 0 * whole, whole], axis)
                cell = np.where(cells[:, column] < 0, size, np.minimum(cells[:, column], size))
                places.append(np.nan_to_num(cell, nan=size + 1).astype(int))
            with np.errstate(divide="ignore"):
                found = np.log(table[tuple(places)]) - seen[:, grid] @ np.log(self.widths_[grid])
            total += self._backed(found, X, grid)
        return total

    def _draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        cells = [
            np.unravel_index(rng.choice(shares.size, count, p=shares.ravel()), shares.shape)
            for shares in self.shares_
        ]
        drawn = self.start_ + self.widths_ * (np.vstack(cells).T + rng.random((count, len(self.start_))))
        for grid in self.grids_:
            self._add_strays(drawn, rng, grid)
        return drawn
