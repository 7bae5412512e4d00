"""How finely each column was measured. Nothing finer than that is real structure."""

import numpy as np


def resolution(X: np.ndarray) -> np.ndarray:
    """For each column, the usual step between its values; wider where rows heap up on one value."""
    return np.array([_step(column[~np.isnan(column)]) for column in X.T])


def _step(column: np.ndarray) -> float:
    values, counts = np.unique(column, return_counts=True)
    if len(values) < 2:
        return 1.0
    gap = float(np.quantile(np.diff(values), 0.5, method="lower"))
    heaped = max((counts.max() - 1) / len(column), 1e-5)
    return gap * max(1, np.ceil(heaped * np.ptp(np.quantile(values, [0.25, 0.75])) / 5 / gap))


def on_grid(X: np.ndarray) -> bool:
    """Whether every column's values mostly lie one step apart, so that ties come from rounding."""
    gaps = (np.diff(np.unique(column[~np.isnan(column)])) for column in X.T)
    return all(np.quantile(own, 0.5, method="lower") < 1.01 * own.min() for own in gaps if len(own))


def unrounded(X: np.ndarray, steps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Values that recur are spread over the interval from which they were rounded."""
    recurs = np.array([len(np.unique(column)) < len(column) for column in X.T], bool)
    return X + rng.uniform(-0.5, 0.5, X.shape) * steps * recurs
