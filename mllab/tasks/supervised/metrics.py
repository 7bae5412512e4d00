"""The metrics of regression and classification. Each scores all the weightings of a tally at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mllab.core.catalogue import Metric, by_id
from mllab.tasks.supervised.tally import Tally

NEAR_ZERO = 0.01  # of the median size: one such row's percentage error weighs as much as a hundred others


@dataclass(frozen=True)
class HeldOutMetric(Metric):
    value: Callable[[Tally], np.ndarray] = lambda tally: np.empty(0)
    bounds: tuple[float, float] = (0, 1)
    evidence: Callable[[Tally], float] = lambda tally: len(tally.truth)  # the rows it really rests on
    # Given the held-out truth and the positive class: why it means nothing here, if so.
    withheld: Callable[[np.ndarray, int | None], str | None] = lambda truth, positive: None
    refit_variance: Callable[[Tally], float] = lambda tally: 0.0  # beyond what resampled rows show


def _near_zero(truth: np.ndarray, positive: int | None) -> str | None:
    if np.abs(truth).min() <= NEAR_ZERO * np.median(np.abs(truth)):
        return "some targets are at or near zero, where a percentage means nothing"
    return None


def _negative(truth: np.ndarray, positive: int | None) -> str | None:
    return "some targets are below zero, where there is no logarithm" if truth.min() < 0 else None


def _constant(truth: np.ndarray, positive: int | None) -> str | None:
    return "every held-out row has the same target" if truth.min() == truth.max() else None


def _no_positive(truth: np.ndarray, positive: int | None) -> str | None:
    return (
        "no held-out row has the positive class" if positive is not None and positive not in truth else None
    )


def _nothing_to_order(truth: np.ndarray, positive: int | None) -> str | None:
    return _constant(truth, positive) or _no_positive(truth, positive)


def _r2(t: Tally) -> np.ndarray:
    scale = np.ptp(t.truth)
    centred = (t.truth - t.truth.mean()) / scale
    variance = t.mean(centred**2) - t.mean(centred) ** 2
    # A resample of equal targets has no variance, but for rounding.
    return 1 - t.mean((t.error / scale) ** 2) / np.where(variance > 1e-12 * variance[0], variance, np.nan)


def _rmsle(t: Tally) -> np.ndarray:
    return t.root_mean_square(np.log1p(np.maximum(t.output, 0)) - np.log1p(t.truth))


def _log_loss(t: Tally) -> np.ndarray:
    return t.mean(-np.log(t.output[np.arange(len(t.truth)), t.truth].astype(float)))


def _mean_over_classes(top: np.ndarray, bottom: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Over the classes that occur; a class that is never guessed counts as nought."""
    return np.where((actual > 0) & (bottom > 0), top / bottom, 0).sum(axis=1) / (actual > 0).sum(axis=1)


def _share_right(t: Tally, out_of: np.ndarray) -> np.ndarray:
    return _mean_over_classes(t.right[:, t.focus], out_of[:, t.focus], t.actual[:, t.focus])


def _borderline_variance(t: Tally, worth: np.ndarray | float, out_of: np.ndarray) -> float:
    """Each refit trades precision for recall a little differently, by giving a class to more rows or fewer.

    That count is off by the false positives less the false negatives, so its variance is about their sum.
    The rows that come and go are borderline, right half of the time; each moves a share by `worth` rows.
    """
    mistakes = (t.actual[0] + t.guessed[0] - 2 * t.right[0])[t.focus]
    return float(np.mean(mistakes * (worth / np.maximum(out_of[0, t.focus], 1)) ** 2) / len(t.focus))


def _precision_variance(t: Tally) -> float:
    return _borderline_variance(t, 0.5 - (t.right[0] / np.maximum(t.guessed[0], 1))[t.focus], t.guessed)


def _as_many_as(counts: np.ndarray) -> float:
    """A mean of shares out of these counts is as sure as one share out of so many."""
    return len(counts) ** 2 / (1 / np.maximum(counts, 0.5)).sum()


def _roc_auc(t: Tally) -> np.ndarray:
    actual = t.actual[:, t.focus]
    areas = t.ranking["beats"] / actual + t.ranking["beaten"] / (t.rows[:, None] - actual)
    return _mean_over_classes(areas, np.ones(1), actual)


def _average_precision(t: Tally) -> np.ndarray:
    actual = t.actual[:, t.focus]
    return _mean_over_classes(t.ranking["precision"], actual, actual)


def _mcc(t: Tally) -> np.ndarray:
    """Gorodkin's form, for any number of classes. Always guessing one class scores nought."""
    covariance = t.right.sum(axis=1) * t.rows - (t.actual * t.guessed).sum(axis=1)
    variances = (t.rows**2 - (t.actual**2).sum(axis=1)) * (t.rows**2 - (t.guessed**2).sum(axis=1))
    return np.where(variances > 0, covariance / np.sqrt(variances), 0)


REGRESSION_METRICS = by_id(
    HeldOutMetric(
        "rmse",
        "RMSE",
        "The typical error, with large errors counting extra, in the target's units.",
        False,
        lambda t: t.root_mean_square(t.error),
        (0, np.inf),
    ),
    HeldOutMetric(
        "mae",
        "MAE",
        "The average error, in the target's units.",
        False,
        lambda t: t.mean(t.error),
        (0, np.inf),
    ),
    HeldOutMetric(
        "r2",
        "R²",
        "The share of the target's variance that is explained: all of it is perfect, none is the mean's.",
        True,
        _r2,
        (-np.inf, 1),
        withheld=_constant,
        is_share=True,
    ),
    HeldOutMetric(
        "mape",
        "MAPE",
        "The average error as a share of the true value.",
        False,
        lambda t: t.mean(t.error / np.abs(t.truth)),
        (0, np.inf),
        withheld=_near_zero,
        is_share=True,
    ),
    HeldOutMetric(
        "median_ae",
        "Median absolute error",
        "Half of the rows are off by less than this, in the target's units. Outliers do not move it.",
        False,
        lambda t: t.median(t.error),
        (0, np.inf),
    ),
    HeldOutMetric(
        "rmsle",
        "RMSLE",
        "The RMSE of log(1 + target), which judges errors by their ratio: 0.1 is about 10% off.",
        False,
        _rmsle,
        (0, np.inf),
        withheld=_negative,
    ),
)
CLASSIFICATION_METRICS = by_id(
    HeldOutMetric(
        "log_loss",
        "Log loss",
        "How surprised the model is by the true classes. Guessing the commonest class cannot win it.",
        False,
        _log_loss,
        (0, np.inf),
    ),
    HeldOutMetric(
        "accuracy",
        "Accuracy",
        "The share of rows that it gets right.",
        True,
        lambda t: t.right.sum(axis=1) / t.rows,
        is_share=True,
    ),
    HeldOutMetric(
        "balanced_accuracy",
        "Balanced accuracy",
        "Accuracy with every class counting the same, however rare.",
        True,
        lambda t: _mean_over_classes(t.right, t.actual, t.actual),
        evidence=lambda t: _as_many_as(t.actual[0]),
        is_share=True,
    ),
    HeldOutMetric(
        "roc_auc",
        "ROC AUC",
        "How well it orders rows by likelihood: 1 is perfect, 0.5 is chance.",
        True,
        _roc_auc,
        evidence=lambda t: _as_many_as(t.actual[0]),
        withheld=_nothing_to_order,
    ),
    HeldOutMetric(
        "f1",
        "F1",
        "The harmonic mean of precision and recall.",
        True,
        lambda t: _share_right(t, (t.actual + t.guessed) / 2),
        evidence=lambda t: _as_many_as(t.actual[0, t.focus]),
        withheld=_no_positive,
    ),
    HeldOutMetric(
        "precision",
        "Precision",
        "Of the rows that it gives a class, the share that have it.",
        True,
        lambda t: _share_right(t, t.guessed),
        evidence=lambda t: _as_many_as(t.guessed[0, t.focus]),
        withheld=_no_positive,
        refit_variance=_precision_variance,
        is_share=True,
    ),
    HeldOutMetric(
        "recall",
        "Recall",
        "Of the rows that have a class, the share that it finds.",
        True,
        lambda t: _share_right(t, t.actual),
        evidence=lambda t: _as_many_as(t.actual[0, t.focus]),
        withheld=_no_positive,
        refit_variance=lambda t: _borderline_variance(t, 0.5, t.actual),
        is_share=True,
    ),
    HeldOutMetric(
        "average_precision",
        "Average precision",
        "The area under the precision-recall curve: 1 is perfect, and chance is the class's share of rows.",
        True,
        _average_precision,
        evidence=lambda t: _as_many_as(t.actual[0, t.focus]),
        withheld=_nothing_to_order,
    ),
    HeldOutMetric(
        "mcc",
        "MCC",
        "Matthews correlation between the guessed and the true classes: 1 is perfect, 0 is chance.",
        True,
        _mcc,
        (-1, 1),
        evidence=lambda t: _as_many_as(t.actual[0]),
    ),
)
