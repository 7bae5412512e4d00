"""Prediction intervals from held-out errors (cross-conformal, scaled by the size of the prediction)."""

import math

import numpy as np

from mllab.core.errors import InputError

ROWS_PER_BAND, MOST_BANDS, MOST_KEPT = 300, 8, 1000
Spread = dict[str, list[float]]


def error_spread(truth: np.ndarray, predicted: np.ndarray) -> Spread:
    """The usual error at each size of prediction, and the sorted errors relative to that."""
    errors = np.abs(truth - predicted)
    bands = np.array_split(np.argsort(predicted), np.clip(len(errors) // ROWS_PER_BAND, 1, MOST_BANDS))
    floor = errors.mean() / 20 or 1.0
    centres, usual = (
        [float(np.median(predicted[b])) for b in bands],
        [max(float(errors[b].mean()), floor) for b in bands],
    )
    relative = np.sort(errors / np.interp(predicted, centres, usual))
    kept = np.linspace(0, len(errors) - 1, min(len(errors), MOST_KEPT)).round().astype(int)
    return {"centres": centres, "usual": usual, "relative": relative[kept].tolist()}


def reach(spread: Spread, predicted: np.ndarray, level: float) -> np.ndarray:
    """How far to each side of a prediction its interval goes."""
    if not 0 < level < 1:
        raise InputError("The level of an interval lies between 0 and 1, such as 0.9.")
    count = len(spread["relative"])
    if (rank := math.ceil(level * (count + 1) - 1e-9)) > count:
        raise InputError(
            f"{count} held-out errors are too few for a {level * 100:g}% interval. Ask for a lower level."
        )
    return spread["relative"][rank - 1] * np.interp(predicted, spread["centres"], spread["usual"])
