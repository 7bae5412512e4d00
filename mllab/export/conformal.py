"""Prediction intervals from held-out errors (cross-conformal, scaled by the size of the prediction)."""

import math
from numbers import Real

import numpy as np
from scipy.stats import rankdata

from mllab.core.errors import InputError
from mllab.tasks.folds import Folds
from mllab.tasks.supervised.uncertainty import BLOCKS_IN_TIME

ROWS_PER_BAND = 300  # they give a band's mean error to about 5%
MOST_BANDS = 8  # the usual error changes smoothly, so more would add only noise
MOST_KEPT = 1000  # errors in a saved model: levels to a tenth of a percent
Spread = dict[str, list[float]]


def error_spread(y: np.ndarray, predicted: np.ndarray, folds: Folds) -> Spread:
    """The usual error at each size of prediction, and the sorted errors relative to that."""
    errors = np.abs(y[folds.tested] - predicted)
    bands = np.array_split(np.argsort(predicted), np.clip(len(errors) // ROWS_PER_BAND, 1, MOST_BANDS))
    least = errors.mean() / 20 or 1.0  # a band with no error at all would make the others' infinite
    centres = [float(np.median(predicted[band])) for band in bands]
    usual = [max(float(errors[band].mean()), least) for band in bands]
    relative = _as_exchangeable(errors / np.interp(predicted, centres, usual), folds)
    kept = np.linspace(0, len(errors) - 1, min(len(errors), MOST_KEPT)).round().astype(int)
    spread = {"centres": centres, "usual": usual, "relative": relative[kept].tolist()}
    return spread | {"floor": [0.0]} if y.min() >= 0 else spread


def _as_exchangeable(errors: np.ndarray, folds: Folds) -> np.ndarray:
    """As many sorted errors, which can be read as if their rows were independent."""
    units, levels = folds.units[folds.tested], np.arange(1, len(errors) + 1) / (len(errors) + 1)
    if folds.group:
        return _bounds(errors, 1 / np.bincount(units)[units], levels)
    if not folds.ordered:
        return np.sort(errors)
    # Errors drift, so each level must hold both for all folds and for the latest alone.
    in_time = errors[np.argsort(units, kind="stable")]
    latest = in_time[-len(folds.test(folds.count - 1)) :]
    bounds = [_bounds(own, np.full(len(own), _periods(own) / len(own)), levels) for own in (in_time, latest)]
    return np.maximum(*bounds)


def _bounds(errors: np.ndarray, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Hierarchical conformal prediction: the rows of one subject or period share a weight of 1.

    The one still to come weighs as much. Where a bound would then have no end, it is the largest error.
    """
    order = np.argsort(errors)
    reached = np.cumsum(weights[order]) / (weights.sum() + 1)
    return errors[order][np.searchsorted(reached, levels - 1e-9).clip(max=len(errors) - 1)]


def _periods(errors: np.ndarray) -> float:
    """How many independent periods these errors in time are worth, by the method of batch means."""
    if len(errors) <= BLOCKS_IN_TIME or not np.ptp(errors):
        return len(errors)
    ranks = rankdata(errors)
    means = [block.mean() for block in np.array_split(ranks, BLOCKS_IN_TIME)]
    return float(np.clip(BLOCKS_IN_TIME * ranks.var() / (np.var(means) + 1e-12), BLOCKS_IN_TIME, len(errors)))


def _rank(spread: Spread, level: float) -> int:
    return math.ceil(level * (len(spread["relative"]) + 1) - 1e-9)


def enough(spread: Spread, level: float) -> bool:
    return _rank(spread, level) <= len(spread["relative"])


def interval(spread: Spread, predicted: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each prediction's interval. They stop at zero if the target never went below it."""
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError("The level of an interval lies between 0 and 1, such as 0.9.")
    count = len(spread["relative"])
    if not enough(spread, level):
        raise InputError(
            f"{count} held-out errors are too few for a {level * 100:g}% interval. Ask for a lower level."
        )
    reach = spread["relative"][_rank(spread, level) - 1] * np.interp(
        predicted, spread["centres"], spread["usual"]
    )
    floor = max(spread.get("floor", ()), default=-np.inf)
    return np.maximum(predicted - reach, floor), np.maximum(predicted + reach, floor)
