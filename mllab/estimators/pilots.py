"""Small forests that stand in for a large one, and the rules by which they choose its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mllab.estimators.inner import clearly_lower

NODE_BYTES = 96  # in scikit-learn's trees, beside the node's values
SAMPLING_NOISE = 0.04  # what having few trees may add to the squared error: 2% of the RMSE
# Shares of the target's variance left unexplained. Below the first, the error lies in a few rare rows,
# on which a pilot cannot judge. Larger leaves blur more than they steady below the second, and seldom do
# above the third.
NO_NOISE, LITTLE_NOISE, MOSTLY_NOISE = 0.01, 0.1, 0.5


@dataclass(frozen=True)
class Pilot:
    """A few trees grown without inner fold 0, and how they do on it."""

    columns: int
    leaf_rows: int
    trees: list[Any]
    held_out: np.ndarray
    errors: np.ndarray  # for each row, the squared error that endlessly many such trees would have
    unexplained: float  # their mean, as a share of the target's variance
    variance: float  # between trees; a forest's error is higher by this over its number of trees

    @classmethod
    def judged(
        cls,
        columns: int,
        leaf_rows: int,
        trees: list[Any],
        votes: np.ndarray,
        truth: np.ndarray,
        spread: float,
    ) -> Self:
        mean, variance = votes.mean(axis=0), votes.var(axis=0, ddof=1).sum(axis=1)
        errors = np.sum((mean - truth) ** 2, axis=1) - variance / len(trees)
        return cls(columns, leaf_rows, trees, mean, errors, errors.mean() / spread, variance.mean())

    @property
    def tree_bytes(self) -> int:
        return int(self.trees[0].tree_.node_count * (NODE_BYTES + 8 * self.held_out.shape[1]))

    def trees_needed(self, regression: bool) -> float:
        # Log loss feels the sampling noise about twice as much as RMSE, which is a root.
        allowed = SAMPLING_NOISE if regression and self.unexplained > NO_NOISE else SAMPLING_NOISE / 2
        return self.variance / max(allowed * self.errors.mean(), 1e-12)


def best_leaves(pilot: Callable[[int], Pilot], leaves: list[int], can_judge: bool) -> Pilot:
    """Larger leaves for as long as they help. With too few rows to judge by, only amid much noise."""
    best = first = pilot(leaves[0])
    if first.unexplained <= (LITTLE_NOISE if can_judge else MOSTLY_NOISE):
        return first
    for leaf_rows in leaves[1:]:
        tried = pilot(leaf_rows)
        if first.unexplained <= MOSTLY_NOISE or (best is not first and not can_judge):
            better = clearly_lower(tried.errors, best.errors)
        elif best is first and can_judge:  # such leaves mostly hold noise, so the burden of proof is theirs
            better = not clearly_lower(best.errors, tried.errors)
        else:
            better = tried.unexplained < best.unexplained
        if not better:
            break
        best = tried
    return best


def best_columns(fewer: Pilot, more: Callable[[], Pilot], can_judge: bool, regression: bool) -> Pilot:
    """The fewer columns, which are quicker, unless more are clearly better.

    A regression with little noise needs them all, as in scikit-learn, unless the fewer are clearly better.
    """
    needs_all = regression and fewer.unexplained < (LITTLE_NOISE if can_judge else MOSTLY_NOISE)
    if needs_all and (not can_judge or fewer.unexplained < NO_NOISE):
        return more()
    if not can_judge and fewer.unexplained > MOSTLY_NOISE:
        return fewer
    kept, rival = (more(), fewer) if needs_all else (fewer, more())
    return rival if clearly_lower(rival.errors, kept.errors) else kept
