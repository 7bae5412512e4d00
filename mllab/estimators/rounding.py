"""How finely each column was measured. Nothing finer than that is real structure."""

import numpy as np

MOST_DECIMALS = 6
SINGLE_PRECISION = 2e-7


def resolution(X: np.ndarray) -> np.ndarray:
    """For each column, the usual step between its values; wider where rows heap up on one value."""
    return np.array([_step(column[~np.isnan(column)]) for column in X.T])


def _step(column: np.ndarray) -> float:
    values, counts = np.unique(column, return_counts=True)
    if len(values) < 2:
        return 1.0
    gap = cell_width(values)
    # Wide enough that the commonest value's density is at most five times that of the middle half.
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


def grid_step(values: np.ndarray) -> float:
    """The step of which all differences are multiples, such as 1, 0.1 or 25; or 0 if there is none."""
    values = np.unique(values)
    if (decimals := _decimals(values)) is None:
        return 0.0
    return float(np.gcd.reduce(np.diff(np.round(values * 10**decimals)).astype(np.int64)) / 10**decimals)


def _decimals(values: np.ndarray) -> int | None:
    for decimals in range(MOST_DECIMALS + 1):
        scaled = values * 10.0**decimals
        whole, size = np.round(scaled), np.abs(scaled).max()
        # Numbers that once passed through single precision are off in their eighth digit.
        slack = min(SINGLE_PRECISION * size, 0.01)
        if size < 2**53 and np.abs(scaled - whole).max() <= slack:
            return decimals
    return None


def cell_width(values: np.ndarray) -> float:
    """The usual gap between values."""
    gaps = np.diff(np.unique(values))
    return float(np.quantile(gaps, 0.5, method="lower")) if len(gaps) else 1.0


def onto_grid(values: np.ndarray, step: float, origin: float) -> np.ndarray:
    if not step:
        return values
    decimals = _decimals(np.array([origin, origin + step]))
    found = origin + np.round((values - origin) / step) * step
    return np.round(found, MOST_DECIMALS if decimals is None else decimals) + 0.0  # never -0
