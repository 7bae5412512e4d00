"""A sample of a problem as small plain matrices, for checks that must not delay the first scores."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mllab.tasks.supervised.problem import SupervisedProblem

# These keep a check to about a quarter of a second.
MOST_ROWS, MOST_COLUMNS, MOST_CLASSES, TREES = 2000, 25, 10, 12


def quick_target(problem: SupervisedProblem, rows: np.ndarray) -> np.ndarray:
    """Indicators of the commonest classes, or the standardised target with its extremes drawn in."""
    y = problem.y[rows]
    if problem.labels:
        return (y[:, None] == np.argsort(-np.bincount(y), kind="stable")[:MOST_CLASSES]).astype(float)
    y = np.clip(y, *np.quantile(y, [0.005, 0.995], method="nearest"))
    return ((y - y.mean()) / (np.ptp(y) or 1))[:, None]


def quick_columns(
    problem: SupervisedProblem, rows: np.ndarray, y: np.ndarray, hidden: Collection[str] = ()
) -> tuple[np.ndarray, list[str]]:
    """Ranks, which units and outliers do not affect, and the table's column behind each.

    Of a wide table, only those that follow `y` best.
    """
    sources = problem.encoder.sources()
    kept = [n for n, name in enumerate(sources) if name not in hidden and name not in problem.encoder.texts]
    ranks = pd.DataFrame(problem.X[rows][:, kept].astype(float), columns=kept).rank(pct=True).fillna(0)
    ranks = ranks.loc[:, ranks.max() > ranks.min()]
    closeness = np.linalg.norm((y - y.mean(axis=0)).T @ ranks.to_numpy(), axis=0) / ranks.std()
    best = closeness.nlargest(MOST_COLUMNS).index.sort_values()
    return ranks[best].to_numpy(np.float32), [sources[n] for n in best]
