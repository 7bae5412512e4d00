"""One scale for percentages: 12% is 0.12, which is how a workbook stores it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

HALFWAY = 10  # the two scales are a factor of 100 apart


def as_fractions(values: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Beside 12%, a bare 15 and a bare 0.15 both mean 15%."""
    fractions = _hundredth(values)
    bare = _typical(values[~marked])
    could_be_points = bare > 1 or marked.sum() >= (~marked & ~np.isnan(values)).sum()
    if could_be_points and bare > HALFWAY * _typical(fractions[marked]):
        return fractions
    return np.where(marked, fractions, values)


def on_trained_scale(values: np.ndarray, marked: bool, trained: Mapping[str, Any]) -> tuple[np.ndarray, str]:
    """New values on the scale of a training column, and what to say if that is not how they were read.

    `marked` says that they had percent signs, and so are fractions now.
    """
    low, high = _magnitudes(*trained["range"]) if "range" in trained else (0, np.inf)
    if trained.get("percent"):
        if not marked and _typical(values) > max(1, HALFWAY * high):
            return _hundredth(values), "the numbers were read as percentages, as in training: 12 is 12%."
    elif marked and _trained_on_points(100 * _typical(values), low, high, "percent" in trained):
        return np.round(values * 100, 12), "12% was read as 12, the scale of the training values."
    return values, ""


def _trained_on_points(points: float, low: float, high: float, signs_known: bool) -> bool:
    """Whether training had 12 for 12%. Models of release 0.1 have that from text, and 0.12 from workbooks."""
    if high > 1:
        return points <= HALFWAY * high
    if signs_known or not points or not high:
        return False
    # 0.5 stood for 50% or, more rarely, for 0.5%. That takes new points in or just above the training range.
    return points / high <= np.clip(100 * low / points, 1, 2)


def _magnitudes(low: float, high: float) -> tuple[float, float]:
    return (0 if low <= 0 <= high else min(abs(low), abs(high))), max(abs(low), abs(high))


def _typical(values: np.ndarray) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.median(sizes)) if len(sizes) else 0


def _hundredth(values: np.ndarray) -> np.ndarray:
    return np.round(values / 100, 14)  # or 7.3% would differ from 0.073 in the last digit
