"""One model's outputs beside the truth, ready to be totalled under many weightings of the rows at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Tally:
    """Every total has a row for each weighting, and for classes a column for each class.

    The first weighting counts every row once. Rows are weighted by block, so a thousand resamples
    cost one small matrix product.
    """

    truth: np.ndarray
    output: np.ndarray  # numbers, or a probability for each class
    block: np.ndarray
    weights: np.ndarray  # weightings by blocks
    positive: int | None = None  # the class that precision and the like are about; otherwise all are
    orders_rows: bool = True  # a baseline's guesses differ between folds only, which is no ordering

    @classmethod
    def plain(cls, truth: np.ndarray, output: np.ndarray, positive: int | None = None) -> Tally:
        return cls(truth, output, np.zeros(len(truth), int), np.ones((1, 1)), positive)

    def total(self, terms: np.ndarray | None) -> np.ndarray:
        return self.weights @ self._by_block(terms)

    def mean(self, terms: np.ndarray) -> np.ndarray:
        return self.total(terms) / self.rows

    def root_mean_square(self, terms: np.ndarray) -> np.ndarray:
        scale = np.abs(terms).max() or 1.0  # squares of very large or small units would not fit a float
        return scale * np.sqrt(self.mean((terms / scale) ** 2))

    def median(self, terms: np.ndarray) -> np.ndarray:
        """By Woodruff's method: a weighting with more rows below the median moves it down by that share."""
        ordered = np.sort(terms)
        below = self.mean((np.sign(np.median(ordered) - terms) + 1) / 2)
        return np.interp((0.5 + below[0] - below) * (len(terms) - 1), np.arange(len(terms)), ordered)

    @cached_property
    def rows(self) -> np.ndarray:
        return self.total(None)

    @cached_property
    def error(self) -> np.ndarray:
        return np.abs(self.truth - self.output)

    @cached_property
    def guess(self) -> np.ndarray:
        return self.output.argmax(axis=1)

    @cached_property
    def actual(self) -> np.ndarray:
        return self._by_class(self.truth)

    @cached_property
    def guessed(self) -> np.ndarray:
        return self._by_class(self.guess)

    @cached_property
    def right(self) -> np.ndarray:
        return self._by_class(self.truth, self.guess == self.truth)

    @property
    def focus(self) -> list[int]:
        return list(range(self.output.shape[1])) if self.positive is None else [self.positive]

    @cached_property
    def ranking(self) -> dict[str, np.ndarray]:
        """Totals of `_ranking_terms`, for each class in focus."""
        found = []
        for code in self.focus:
            scores = self.output[:, code] if self.orders_rows else np.zeros(len(self.truth))
            terms = _ranking_terms(self.truth == code, scores)
            found.append({name: self._by_block(values) for name, values in terms.items()})
        return {name: self.weights @ np.column_stack([one[name] for one in found]) for name in found[0]}

    def _by_block(self, terms: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.block, terms, self.weights.shape[1])

    def _by_class(self, codes: np.ndarray, terms: np.ndarray | None = None) -> np.ndarray:
        blocks, classes = self.weights.shape[1], self.output.shape[1]
        counts = np.bincount(self.block * classes + codes, terms, blocks * classes)
        return self.weights @ counts.reshape(blocks, classes)


def _ranking_terms(member: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
    """Each row's influence on the areas under the ROC and the precision-recall curve.

    Totalled over all rows they give the exact areas, and over a resample the areas to first order.
    For the ROC curve these are DeLong's placements.
    """
    level = np.unique(scores, return_inverse=True)[1]
    inside, outside = np.bincount(level, member), np.bincount(level, ~member)
    beats = (np.cumsum(outside) - outside / 2) / max(outside.sum(), 1)
    beaten = 1 - (np.cumsum(inside) - inside / 2) / max(inside.sum(), 1)
    area = inside @ beats / max(inside.sum(), 1)
    flagged = np.cumsum((inside + outside)[::-1])[::-1]
    precision = np.cumsum(inside[::-1])[::-1] / flagged
    # A row raises or lowers the precision at every member that scores no higher.
    raises, lowers = (np.cumsum(inside * part / flagged) for part in (1 - precision, precision))
    return {
        "beats": beats[level] * member,
        "beaten": (beaten - area)[level] * ~member,
        "precision": np.where(member, (precision + raises)[level], -lowers[level]),
    }
