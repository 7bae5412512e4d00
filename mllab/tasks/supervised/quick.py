"""A sample of a problem as small plain matrices, for checks that must not delay the first scores."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mllab.tasks.supervised.problem import SupervisedProblem

MOST_COLUMNS, MOST_CLASSES = 25, 10  # the cost of a check grows with each


def quick_target(problem: SupervisedProblem, rows: np.ndarray) -> np.ndarray:
    """Indicators of the commonest classes, or the standardised target with its extremes drawn in."""
    y = problem.y[rows]
    if problem.labels:
        return (y[:, None] == np.argsort(-np.bincount(y), kind="stable")[:MOST_CLASSES]).astype(float)
    y = np.clip(y, *np.quantile(y, [0.005, 0.995], method="nearest"))
    return ((y - y.mean()) / (np.ptp(y) or 1))[:, None]


def quick_columns(
    problem: SupervisedProblem, rows: np.ndarray, y: np.ndarray, hidden: Collection[str]
) -> np.ndarray:
    """Ranks, which units and outliers do not affect. Of a wide table, the columns that follow `y` best."""
    sources = problem.encoder.sources()
    kept = [n for n, name in enumerate(sources) if name not in hidden and name not in problem.encoder.texts]
    ranks = pd.DataFrame(problem.X[rows][:, kept].astype(float)).rank(pct=True).fillna(0).to_numpy()
    ranks = ranks[:, np.ptp(ranks, axis=0) > 0]
    closeness = np.linalg.norm((y - y.mean(axis=0)).T @ ranks, axis=0) / ranks.std(axis=0)
    return ranks[:, np.sort(np.argsort(-closeness, kind="stable")[:MOST_COLUMNS])].astype(np.float32)
