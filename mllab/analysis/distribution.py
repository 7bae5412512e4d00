"""A column as the table has it: its histogram and heaps, and the rows that lie far out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mllab.estimators.heaps import heaped_values
from mllab.estimators.rounding import grid_step
from mllab.estimators.scaling import FENCE, bulk_range, long_tailed

FEWEST_BARS, MOST_BARS = 10, 60
LONG_TAIL_FENCE = 3 * FENCE  # in a long tail, values beyond the usual fence are to be expected


@dataclass(frozen=True, eq=False)
class Distribution:
    bars: pd.DataFrame  # left, right, rows and density, of the rows on no heap
    heaps: pd.DataFrame  # value and share


def distribution(values: np.ndarray, low: float, high: float) -> Distribution:
    """Bars from `low` to `high`, on the scale of a density over all the values."""
    values = values[~np.isnan(values)]
    if not len(values):
        return Distribution(
            pd.DataFrame(columns=["left", "right", "rows", "density"]), _heaps(values, values)
        )
    grid, every = grid_step(values), len(values)
    heaps = _heaps(values, heaped_values(values, grid), grid)
    for value in heaps["value"]:
        values = values[np.abs(values - value) > grid / 2]
    values = values[(low <= values) & (values <= high)]
    counts, edges, width = np.zeros(0, int), np.zeros(1), 1.0
    if len(values):
        span = np.ptp(values) or high - low
        # Freedman and Diaconis's width, in whole steps, or some bars would hold one more value than others.
        width = 2 * np.ptp(np.quantile(values, [0.25, 0.75])) / len(values) ** (1 / 3)
        width = float(np.clip(width, span / MOST_BARS, span / FEWEST_BARS))
        width = max(round(width / grid), 1) * grid if grid else width
        counts = np.bincount(((values - values.min() + grid / 2) // width).astype(int))
        edges = values.min() - grid / 2 + width * np.arange(len(counts) + 1)
    bars = pd.DataFrame(
        {"left": edges[:-1], "right": edges[1:], "rows": counts, "density": counts / every / width}
    )
    return Distribution(bars[bars["rows"] > 0], heaps)


def _heaps(values: np.ndarray, heaps: np.ndarray, grid: float = 0) -> pd.DataFrame:
    shares = [np.mean(np.abs(values - value) <= grid / 2) for value in heaps]
    return pd.DataFrame({"value": heaps, "share": shares}, dtype=float)


def wildness(numbers: np.ndarray) -> np.ndarray:
    """How far each cell lies beyond the bulk of its column, where 1 is at the fence and more is wild."""
    found = np.zeros(numbers.shape)
    for n, column in enumerate(numbers.T):
        known = column[~np.isnan(column)]
        low, high = bulk_range(known) if len(known) else (0, 0)
        if high > low:
            reach = (high - low) * (LONG_TAIL_FENCE if long_tailed(known) else FENCE)
            found[:, n] = np.nan_to_num(np.maximum(column - high, low - column) / reach).clip(0)
    return found
