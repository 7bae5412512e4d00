"""Heaps: single values, such as zero, that far more rows have than a smooth density could explain."""

from typing import Self

import numpy as np
from scipy.stats import rankdata

LEAST_SHARE, MOST_HEAPS = 0.01, 20  # of the rows; in one column
TALLER = 3  # times its neighbours' count. No peak of a smooth density is so much above the next values
SURE = 4  # standard errors, which allows for the thousands of values that are looked at
NEIGHBOURS = 3  # on each side
MOST_BANDS = 12


def heaped_values(values: np.ndarray, grid: float) -> np.ndarray:
    """Values far commoner than the values next to them. If that leaves a single other value, it too."""
    cells = np.round((values - values.min()) / grid) if grid else values
    order = np.argsort(values)
    _, first, counts = np.unique(cells[order], return_index=True, return_counts=True)
    distinct, heaped = values[order][first], np.zeros(len(counts), bool)
    if len(counts) < 3:  # a single value is no heap, and of two both are
        return distinct if len(counts) == 2 else distinct[:0]
    for n in np.flatnonzero(counts >= max(LEAST_SHARE * len(values), SURE)):
        usual = np.median(np.append(counts[max(n - NEIGHBOURS, 0) : n], counts[n + 1 : n + 1 + NEIGHBOURS]))
        # The standard error of the root of a count is a half.
        heaped[n] = counts[n] > TALLER * usual and 2 * (np.sqrt(counts[n]) - np.sqrt(usual)) > SURE
    if (~heaped).sum() == 1:
        return distinct
    tallest = np.argsort(-counts * heaped, kind="stable")[: min(heaped.sum(), MOST_HEAPS)]
    return distinct[np.sort(tallest)]


class Heaps:
    """The chance that a cell lies on each of its column's heaps, given the columns before it.

    The least heaped come first. A ridge regression on them gives each row an index, and the chances are
    counted in bands of that index, so they match the table's shares whatever its shape.
    """

    def __init__(self, values: list[np.ndarray], widths: np.ndarray):
        self.values = values  # for each column, sorted
        self.widths = widths

    def states(self, X: np.ndarray) -> np.ndarray:
        """For each cell: -1 if it is missing, 0 if it is on no heap, or else its heap's number from 1."""
        states = np.where(np.isnan(X), -1, 0)
        for column, heaps in enumerate(self.values):
            for number, value in enumerate(heaps, 1):
                states[np.abs(X[:, column] - value) < self.widths[column] / 2, column] = number
        return states

    def fit(self, X: np.ndarray, smooth: np.ndarray) -> Self:
        """`smooth` has the cells that are on no heap, as the model sees them."""
        states, known = self.states(X), np.ma.masked_invalid(smooth)
        shares = (states > 0).mean(axis=0)
        self.columns_ = [int(column) for column in shares.argsort(kind="stable") if shares[column]]
        self.centre_, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        self.spread_ = np.where(spread > 0, spread, 1)
        self.ranks_: list[np.ndarray] = []
        self.weights_: list[np.ndarray] = []
        self.edges_: list[np.ndarray] = []
        self.band_ends_: list[np.ndarray] = []
        self.chances_: list[np.ndarray] = []
        for column in self.columns_:
            seen, size = states[:, column] >= 0, len(self.values[column]) + 1
            own, ranks = states[seen, column], rankdata(X[seen, column])
            counts = np.bincount(own, minlength=size)
            ranks = np.bincount(own, (ranks - ranks.mean()) / ranks.std(), size) / counts.clip(1)
            clues = self._clues(states[seen], smooth[seen], len(self.ranks_))
            # This penalty is the prior that the clues explain half of the variance.
            penalty = clues.shape[1] * np.eye(clues.shape[1])
            weights = np.linalg.solve(clues.T @ clues + penalty, clues.T @ ranks[own])
            index = clues @ weights
            bands = int(np.clip(np.sqrt(len(own) / size) / 2, 1, MOST_BANDS)) if clues.any() else 1
            edges = np.quantile(index, np.arange(1, bands) / bands) + 1e-9  # so that ties stay together
            table = np.zeros((bands + 1, size))  # the last band, left empty, is for rows with no clue
            np.add.at(table, (edges.searchsorted(index), own), 1)
            self.band_ends_.append(table[:-1].sum(axis=1).cumsum() / len(own))
            table += counts / len(own) * size / 2  # Jeffreys' weight, on the column's overall shares
            self.ranks_.append(ranks)
            self.weights_.append(weights)
            self.edges_.append(edges)
            self.chances_.append(table / table.sum(axis=1, keepdims=True))
        return self

    def shares(self, column: int) -> dict[float, float]:
        """Each heap of a column, with its share of the rows."""
        if column not in self.columns_:
            return {}
        shares = self.chances_[self.columns_.index(column)][-1, 1:]
        return dict(zip(self.values[column].tolist(), shares.tolist(), strict=True))

    def _clues(self, states: np.ndarray, smooth: np.ndarray, turn: int) -> np.ndarray:
        """What is known of each row when the heaped column at this turn is drawn. Unknown cells are 0."""
        earlier = self.columns_[:turn]
        columns = np.setdiff1d(np.arange(len(self.values)), self.columns_[turn:])
        values = np.where(states == 0, (smooth - self.centre_) / self.spread_, 0)[:, columns]
        ranks = [np.append(self.ranks_[n], 0)[states[:, column]] for n, column in enumerate(earlier)]
        return np.column_stack([values, *ranks])

    def log_density(self, states: np.ndarray, smooth: np.ndarray) -> np.ndarray:
        """The log chance of each row's states, with that of a heap spread over its cell."""
        total = np.zeros(len(states))
        for turn, column in enumerate(self.columns_):
            own, clues = states[:, column], self._clues(states, smooth, turn)
            band = self.edges_[turn].searchsorted(clues @ self.weights_[turn])
            chance = self.chances_[turn][np.where(clues.any(axis=1), band, -1), own]
            total += np.log(np.where(own < 0, 1, chance / np.where(own > 0, self.widths[column], 1)))
        return total

    def drawn_onto(self, drawn: np.ndarray, smooth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Moves cells of drawn rows onto the heaps, each by its chance.

        Rows take their bands by rank, so that a model that blurs the other columns still gives each heap
        its share. There must be some hundreds of them.
        """
        states = np.zeros(drawn.shape, int)
        for turn, column in enumerate(self.columns_):
            index = self._clues(states, smooth, turn) @ self.weights_[turn]
            ranks = (rankdata(index, "ordinal") - 0.5) / len(index)
            steps = self.chances_[turn][self.band_ends_[turn].searchsorted(ranks)].cumsum(axis=1)[:, :-1]
            states[:, column] = own = (rng.random((len(drawn), 1)) >= steps).sum(axis=1)
            drawn[own > 0, column] = self.values[column][own[own > 0] - 1]
        return drawn
