"""The density of whole rows: that of the numbers, times the chance of each category given them."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.cluster import KMeans

from mllab.estimators.density import Density, RowDensity, fill_gaps

MOST_REGIONS = 24
MOST_LINKED_LEVELS = 60  # a category with more depends on no other, nor any on it
MOST_PARENTS = 12  # that are tried


class JointDensity(RowDensity):
    """Takes encoded rows: `numeric` lists the columns of `model`, and the last columns are category codes.

    Each category depends on the region in which the numbers lie, and on the earlier category that tells most.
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
        X = self._training(X)
        self.model_ = model = clone(self.model).fit(self.numbers(X), units=units)
        self.parents_: list[int] = []
        self.chances_: list[np.ndarray] = []
        if not self.levels:
            return self
        rng = np.random.default_rng(model.seed)
        known = np.ma.masked_invalid(self.numbers(X))
        self.centre_, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        self.spread_ = np.where(spread > 0, spread, 1)
        few = (fill_gaps(rng.permutation(self.numbers(X))[:3000], rng) - self.centre_) / self.spread_
        count = min(MOST_REGIONS, int(np.sqrt(len(few)) / 2) + 1, len(np.unique(few, axis=0)))
        self.regions_ = KMeans(count, n_init=1, random_state=model.seed).fit(few).cluster_centers_
        region, codes, sizes = self._region(self.numbers(X)), self._codes(X), [1, *self.levels]
        linked = [n for n, size in enumerate(sizes) if size <= MOST_LINKED_LEVELS]
        for child in range(1, len(sizes)):
            parents = [n for n in linked if n < child][-MOST_PARENTS:] if child in linked else [0]
            tables = [
                _chances((codes[:, n], region, codes[:, child]), (sizes[n], count, sizes[child]))
                for n in parents
            ]
            best = int(np.argmax([score for _, score in tables]))
            self.parents_.append(parents[best])
            self.chances_.append(tables[best][0])
        return self

    def _codes(self, X: np.ndarray) -> np.ndarray:
        """A first column of zeros is the parent of those that have none."""
        return np.column_stack([np.zeros(len(X)), X[:, -len(self.levels) :]]).astype(int)

    def _region(self, numbers: np.ndarray) -> np.ndarray:
        seen = ~np.isnan(numbers)
        scaled = np.nan_to_num((numbers - self.centre_) / self.spread_)
        nearest = (seen @ self.regions_.T**2 - 2 * scaled @ self.regions_.T).argmin(axis=1)
        return np.where(seen.any(axis=1), nearest, -1)

    def score_samples(self, X: np.ndarray) -> np.ndarray:
        X = self._rows(X)
        numbers = self.numbers(X)
        found, some = np.zeros(len(X)), ~np.isnan(numbers).all(axis=1)
        if some.any():
            found[some] = self.model_.score_samples(numbers[some])
        if self.levels:
            region, codes = self._region(numbers), self._codes(X)
            for child, (parent, chances) in enumerate(zip(self.parents_, self.chances_, strict=True), 1):
                own = codes[:, child]  # -1 is missing; -2 was never seen, and has the last column
                chance = chances[np.maximum(codes[:, parent], -1), region, np.maximum(own, -1)]
                found += np.where(own == -1, 0, np.log(chance))
                some |= own != -1
        return np.where(some, found, np.nan)

    def with_categories(self, numbers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Drawn numbers, followed by category codes drawn to suit them."""
        if not self.levels:
            return numbers
        region, codes = self._region(numbers), [np.zeros(len(numbers), int)]
        for parent, chances in zip(self.parents_, self.chances_, strict=True):
            drawn, context = np.empty(len(numbers), int), codes[parent] * chances.shape[1] + region
            for one in np.unique(context):
                rows, seen = context == one, chances[divmod(one, chances.shape[1])][:-1]
                drawn[rows] = rng.choice(len(seen), rows.sum(), p=seen / seen.sum())
            codes.append(drawn)
        return np.column_stack([numbers, *codes[1:]])


def _chances(codes: tuple[np.ndarray, ...], sizes: tuple[int, ...]) -> tuple[np.ndarray, float]:
    """Chances by parent level, region and level, and their leave-one-out log-likelihood.

    The last parent and the last region stand for any. Thin counts lean on those of a wider context.
    """
    cell = tuple(own[codes[2] >= 0] for own in codes)
    counts = np.zeros(np.add(sizes, 1))
    np.add.at(counts, cell, 1)
    counts[-1] = counts.sum(axis=0)
    counts[:, -1] = counts.sum(axis=1)
    totals = counts.sum(axis=2, keepdims=True)
    overall = counts[-1, -1] + np.append(np.full(sizes[2], 0.5), 0.01)
    by_parent = counts[:, -1:] + overall / overall.sum()
    parent_totals = totals[:, -1:] + 1
    parent, region, level = cell
    wider = (by_parent[parent, 0, level] - 1) / (parent_totals[parent, 0, 0] - 1)
    weights = np.array([[1], [10], [1000]])
    left_out = (counts[cell] - 1 + weights * wider) / (totals[parent, region, 0] - 1 + weights)
    scores = np.log(left_out).sum(axis=1)
    weight = weights[scores.argmax()]
    return (counts + weight * by_parent / parent_totals) / (totals + weight), float(scores.max())
