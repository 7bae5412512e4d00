"""How faithful a map is to its rows."""

from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import euclidean_distances

from mllab.core.catalogue import Metric, by_id

METRICS: dict[str, Metric] = by_id(
    Metric(
        "trustworthiness",
        "Trustworthiness",
        "Are rows that are close on the map close in the table? 1 is always, and 0.5 is chance.",
    ),
    Metric(
        "neighbours_kept",
        "Neighbours kept",
        "The share of each row's nearest neighbours that are still its nearest on the map.",
    ),
    Metric(
        "distance_correlation",
        "Shepard correlation",
        "Do distances on the map, long ones too, follow those in the table? 1 is exactly (Pearson).",
    ),
)


def neighbours_scored(wanted: int, rows: int) -> int:
    """Trustworthiness is defined only for fewer than half of the rows."""
    return min(wanted, (rows - 1) // 2)


def quality(X: np.ndarray, points: np.ndarray, neighbours: int) -> dict[str, Any]:
    """The `scores` of the whole map, and the `faithfulness` of each row: its own trustworthiness."""
    count, k = len(X), neighbours_scored(neighbours, len(X))
    real, drawn = _distances(X), pdist(points)
    correlation = np.corrcoef(real / real.max(), drawn)[0, 1] if np.ptp(real) and np.ptp(drawn) else np.nan
    real, drawn = squareform(real), squareform(drawn)
    np.fill_diagonal(real, np.inf)
    np.fill_diagonal(drawn, np.inf)
    nearest = np.argpartition(drawn, k - 1, axis=1)[:, :k]
    ranks = _ranks(real, nearest)
    faithfulness = 1 - 2 * (ranks - k).clip(0).sum(axis=1) / (k * (2 * count - 3 * k - 1))
    scores = (faithfulness.mean(), (ranks <= k).mean(), correlation)
    # Rounded, so that of two perfect maps the simpler wins.
    plain = [None if np.isnan(score) else round(float(score), 10) for score in scores]
    return {"scores": dict(zip(METRICS, plain, strict=True)), "faithfulness": faithfulness}


def _ranks(real: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Where each of a row's neighbours on the map stands among its true neighbours, from 1.

    Rows at the same distance share the mean of their ranks, so a random map scores a half however many
    ties there are. A row tied with one of the truly nearest is one of them, so copies cost a map nothing.
    """
    reaches, ordered = np.take_along_axis(real, nearest, axis=1), np.sort(real, axis=1)
    first, last = (
        np.array([row.searchsorted(own * slack, side) for row, own in zip(ordered, reaches, strict=True)])
        for slack, side in ((1 - 1e-9, "left"), (1 + 1e-9, "right"))
    )
    return np.where(first < nearest.shape[1], first + 1, (first + 1 + last) / 2)


def _distances(X: np.ndarray) -> np.ndarray:
    if X.shape[1] <= 100:
        return pdist(X)
    # A matrix product is far faster on wide rows, but leaves rounding errors where rows are equal.
    distinct, copies = np.unique(X - X.mean(axis=0), axis=0, return_inverse=True)
    return squareform(euclidean_distances(distinct)[np.ix_(copies, copies)], checks=False)
