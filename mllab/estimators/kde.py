"""Kernel densities. Distances are measured once for all the bandwidths that are tried."""

import numpy as np
from scipy.special import gammaln
from sklearn.utils import gen_batches

from mllab.estimators.density import NARROWEST, Density
from mllab.estimators.margins import Margins
from mllab.estimators.rounding import unrounded
from mllab.estimators.scaling import fences

POWERS = {"tophat": 0.0, "epanechnikov": 1.0}  # of 1 - distance², within one bandwidth
CHECKED_ROWS = 1000
FAR = 1e30


class Kde(Density):
    """`scaling` gives the unit of `bandwidth`.

    auto: that of the first column that varies (`reference_`), with the others in proportion to their spread.
    standard, minmax, none: each column's standard deviation, its range, or its own unit.
    """

    most_rows = 5000

    def __init__(
        self,
        kernel: str = "gaussian",
        bandwidth: float | None = None,
        scaling: str = "none",
        seed: int = 0,
        margins: Margins | None = None,
    ):
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.scaling = scaling
        self.seed = seed
        self.margins = margins

    def _fit(self, X: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> None:
        scales = {"standard": self.spread_, "minmax": np.maximum(np.ptp(X, axis=0), self.steps_)}
        self.reference_ = int(np.argmax(np.ptp(X, axis=0) > 0))
        # One mistyped value would make its column look wide, and the kernel a streak along it.
        low, high = np.transpose([fences(column) for column in X.T])
        tame = np.maximum(X.std(axis=0, where=(low <= X) & (high >= X)), self.steps_ * NARROWEST)
        scales["auto"] = tame / tame[self.reference_]
        if self.bandwidth and self.margins_ is not None:  # a given one refers to whole columns, heaps and all
            scales |= {"standard": self.margins_.spread_, "minmax": self.margins_.ranges_}
        self.scale_ = scales.get(self.scaling, np.ones(X.shape[1]))
        compact = self.kernel in POWERS
        # A kernel's edge that just takes in one more rounded value would look better than it is.
        self.rows_ = unrounded(X, self.steps_, rng) if compact else X
        reach = np.sqrt(X.shape[1] + 2 + 2 * POWERS[self.kernel]) if compact else 1.0  # in its own spreads
        self.floor_ = self.steps_ * NARROWEST * reach
        least = float((self.floor_ / self.scale_).min())
        self.used_ = max(self.bandwidth, least) if self.bandwidth else self._search(X, units, least, reach)

    def widths(self, bandwidth: float) -> np.ndarray:
        """The bandwidth in each column's own units."""
        return np.maximum(bandwidth * self.scale_, self.floor_)

    def _search(self, X: np.ndarray, units: np.ndarray, least: float, reach: float) -> float:
        """By the likelihood of each row given the others. Its unit is left out with it."""
        checked = slice(CHECKED_ROWS)
        hidden = units[checked, None] == units
        ends = np.quantile(X, [0.01, 0.25, 0.75, 0.99], axis=0) / self.scale_
        # From a few rows' spacing to the whole range, then finely about the best.
        low = max(least, 0.003 * reach * np.median(ends[2] - ends[1]))
        high = max(4 * low, 0.7 * reach * (ends[3] - ends[0]).max())
        coarse = np.geomspace(low, high, 10)
        scores = self._log_densities(X[checked], coarse, hidden).mean(axis=1)
        fine = coarse[scores.argmax()] * (coarse[1] / coarse[0]) ** (np.array([-3, -2, -1, 1, 2, 3]) / 4)
        fine = fine[fine > low]
        tried = np.append(coarse, fine)
        scores = np.append(scores, self._log_densities(X[checked], fine, hidden).mean(axis=1))
        order = tried.argsort()
        self.search_ = {"tried": tried[order].tolist(), "Log-likelihood": scores[order].tolist()}
        return float(tried[scores.argmax()])

    def _score(self, X: np.ndarray) -> np.ndarray:
        return self._log_densities(X, np.array([self.used_]))[0]

    def _log_densities(
        self, X: np.ndarray, bandwidths: np.ndarray, hidden: np.ndarray | None = None
    ) -> np.ndarray:
        found, missing = np.empty((len(bandwidths), len(X))), np.isnan(X).sum(axis=1)
        widths = np.array([self.widths(bandwidth) for bandwidth in bandwidths])
        # Bandwidths share their distances unless a column's floor changes the kernel's proportions.
        proportions = (widths / widths[:, :1]).astype(np.float32)
        shapes = np.unique(proportions, axis=0, return_inverse=True)[1].ravel()
        for shape in np.unique(shapes):
            alike = np.flatnonzero(shapes == shape)
            unit = widths[alike[0]]
            centres = self._placed(unit)
            for batch in gen_batches(len(X), 64):
                squared = self._squared(X[batch], centres, unit).clip(0, FAR).astype(np.float32)
                if hidden is not None:
                    squared[hidden[batch]] = FAR
                factors = (unit[0] / widths[alike, 0]) ** 2
                found[alike, batch] = self._log_sums(squared, factors, missing[batch])
        others = len(self.rows_) if hidden is None else np.maximum((~hidden).sum(axis=1), 1)
        found -= np.log(others) + np.array([self._log_volume(X, own) for own in widths])
        return self._backed(found, X)

    def _placed(self, widths: np.ndarray) -> np.ndarray:
        """The centres, laid out so that squared distances over any of the columns are one matrix product."""
        rows = (self.rows_ - self.centre_) / widths
        return np.vstack([-2 * rows.T, rows.T**2, np.ones(len(rows))])

    def _squared(self, X: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
        rows = np.nan_to_num((X - self.centre_) / widths).clip(-FAR, FAR)
        return np.column_stack([rows, ~np.isnan(X), (rows**2).sum(axis=1)]) @ centres

    def _log_sums(self, squared: np.ndarray, factors: np.ndarray, missing: np.ndarray) -> list[np.ndarray]:
        if self.kernel not in POWERS:
            nearest = squared.min(axis=1)
            squared -= nearest[:, None]
            halves = (-factors / 2).astype(np.float32)
            # The bound spares the processor its slow arithmetic on numbers next to zero.
            return [np.log(np.exp(np.maximum(squared * h, -60)).sum(axis=1)) + nearest * h for h in halves]
        # Integrating a column out of such a kernel raises its power by a half.
        power, sums = (POWERS[self.kernel] + missing[:, None] / 2).astype(np.float32), []
        for factor in factors.astype(np.float32):
            height = np.maximum(1 - squared * factor, 0)
            if missing.any():
                height = np.power(height, power, where=height > 0, out=height)
            sums.append((height > 0 if not power.any() else height).sum(axis=1))
        with np.errstate(divide="ignore"):
            return list(np.log(sums))

    def _log_volume(self, X: np.ndarray, widths: np.ndarray) -> np.ndarray:
        seen = ~np.isnan(X)
        half, box = seen.sum(axis=1) / 2, seen @ np.log(widths)
        if self.kernel not in POWERS:
            return box + half * np.log(2 * np.pi)
        whole = POWERS[self.kernel] + len(widths) / 2 + 1
        return box + half * np.log(np.pi) + gammaln(whole - half) - gammaln(whole)

    def _draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        drawn = self._moved(self.rows_[rng.integers(len(self.rows_), size=count)], rng)
        self._add_strays(drawn, rng)
        return drawn

    def _moved(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        moves = rng.normal(size=rows.shape)
        if self.kernel in POWERS:
            radius = np.sqrt(rng.beta(rows.shape[1] / 2, POWERS[self.kernel] + 1, (len(rows), 1)))
            moves *= radius / np.linalg.norm(moves, axis=1, keepdims=True)
        return rows + moves * self.widths(self.used_)
