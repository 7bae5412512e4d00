"""The density of whole rows: that of the numbers, times the chance of each category given them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, DensityMixin, clone
from sklearn.cluster import KMeans

from mllab.estimators.density.base import Density, fill_gaps

MOST_REGIONS = 24
MOST_PARENT_LEVELS = 40


class JointDensity(DensityMixin, BaseEstimator):
    """Takes encoded rows: `numeric` lists the columns of `model`, and the last columns are category codes.

    Each category depends on whichever tells most about it: an earlier one, or the numbers' region.
    """

    def __init__(self, model: Density, numeric: list[int], levels: list[int], places: bool = False):
        self.model = model
        self.numeric = numeric
        self.levels = levels  # how many each category has
        self.places = places  # the numbers are a latitude and a longitude, of no use alone

    def numbers(self, X: np.ndarray) -> np.ndarray:
        numbers = X[:, self.numeric]
        return np.where(np.isnan(numbers).any(axis=1)[:, None], np.nan, numbers) if self.places else numbers

    def fit(self, X: np.ndarray, y: Any = None, units: np.ndarray | None = None) -> Self:
        self.model_ = model = clone(self.model).fit(self.numbers(X), units=units)
        self.parents_: list[int] = []
        self.chances_: list[np.ndarray] = []
        if not self.levels:
            return self
        rng = np.random.default_rng(model.seed)
        few = (fill_gaps(rng.permutation(self.numbers(X))[:3000], rng) - model.centre_) / model.spread_
        count = min(MOST_REGIONS, int(np.sqrt(len(few)) / 2) + 1, len(np.unique(few, axis=0)))
        self.regions_ = KMeans(count, n_init=1, random_state=model.seed).fit(few).cluster_centers_
        codes, sizes = self._codes(X), [count, *self.levels]
        for child in range(1, len(sizes)):
            parents = [parent for parent in range(child) if sizes[parent] <= MOST_PARENT_LEVELS]
            tables = [_chances(codes[:, p], codes[:, child], sizes[p], sizes[child]) for p in parents]
            best = int(np.argmax([score for _, score in tables]))
            self.parents_.append(parents[best])
            self.chances_.append(tables[best][0])
        return self

    def _codes(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([self._region(self.numbers(X)), X[:, -len(self.levels) :]]).astype(int)

    def _region(self, numbers: np.ndarray) -> np.ndarray:
        seen = ~np.isnan(numbers)
        scaled = np.nan_to_num((numbers - self.model_.centre_) / self.model_.spread_)
        nearest = (seen @ self.regions_.T**2 - 2 * scaled @ self.regions_.T).argmin(axis=1)
        return np.where(seen.any(axis=1), nearest, -1)

    def score_samples(self, X: np.ndarray) -> np.ndarray:
        numbers = self.numbers(X)
        found, some = np.zeros(len(X)), ~np.isnan(numbers).all(axis=1)
        if some.any():
            found[some] = self.model_.score_samples(numbers[some])
        if self.levels:
            codes = self._codes(X)
            for child, (parent, chances) in enumerate(zip(self.parents_, self.chances_, strict=True), 1):
                own = codes[:, child]  # -1 is missing; -2 was never seen, and has the last column
                chance = chances[np.maximum(codes[:, parent], -1), np.maximum(own, -1)]
                found += np.where(own == -1, 0, np.log(chance))
                some |= own != -1
        return np.where(some, found, np.nan)

    def with_categories(self, numbers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Drawn numbers, followed by category codes drawn to suit them."""
        codes = [self._region(numbers)] if self.levels else []
        for parent, chances in zip(self.parents_, self.chances_, strict=True):
            drawn = np.empty(len(numbers), int)
            for level in np.unique(codes[parent]):
                rows, seen = codes[parent] == level, chances[level, :-1]
                drawn[rows] = rng.choice(len(seen), rows.sum(), p=seen / seen.sum())
            codes.append(drawn)
        return np.column_stack([numbers, *codes[1:]])


def _chances(parent: np.ndarray, child: np.ndarray, parents: int, levels: int) -> tuple[np.ndarray, float]:
    """A row of chances for each parent level and one for none, and their leave-one-out log-likelihood."""
    parent, child = parent[child >= 0], child[child >= 0]
    counts = np.zeros((parents + 1, levels + 1))
    np.add.at(counts, (parent, child), 1)
    counts[-1] = counts.sum(axis=0)
    prior = counts[-1] + np.append(np.full(levels, 0.5), 0.01)
    counts += prior / prior.sum()
    totals = counts.sum(axis=1, keepdims=True)
    return counts / totals, float(np.log((counts[parent, child] - 1) / (totals[parent, 0] - 1)).sum())
