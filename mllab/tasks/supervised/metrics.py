"""Metrics as functions of sums over rows, so that any resample of the rows is one matrix product away."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mllab.core.catalogue import Metric, by_id

Sums = dict[str, np.ndarray]  # each has a row per resample, and for classes a column per class


@dataclass(frozen=True)
class SummedMetric(Metric):
    value: Callable[[Sums], np.ndarray] = lambda sums: np.empty(0)
    bounds: tuple[float, float] = (0, 1)
    evidence: Callable[[Sums], np.ndarray] = lambda sums: sums["rows"]  # how many rows it really rests on
    slack: float = 1  # widens its interval, where refitting moves it by more than the rows do


def regression_sums(truth: np.ndarray, predicted: np.ndarray, block: np.ndarray) -> Sums:
    error, centred = np.abs(truth - predicted), truth - truth.mean()
    terms = {
        "rows": np.ones(len(truth)),
        "squared": error**2,
        "absolute": error,
        "y": centred,
        "yy": centred**2,
    }
    terms["relative"] = np.full(len(truth), np.nan) if near_zero(truth) else error / np.abs(truth)
    return {name: np.bincount(block, term) for name, term in terms.items()}


def near_zero(truth: np.ndarray) -> bool:
    """Whether some targets are so small that errors relative to them would swamp all the others."""
    return bool(np.abs(truth).min() <= 0.01 * np.median(np.abs(truth)))


def classification_sums(
    truth: np.ndarray, probabilities: np.ndarray, block: np.ndarray, positive: int | None
) -> Sums:
    """With a `positive` class, precision, recall and F1 are its own; otherwise means over the classes."""
    blocks, classes, guess = block.max() + 1, probabilities.shape[1], probabilities.argmax(axis=1)

    def by_class(codes: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(block * classes + codes, weights, blocks * classes).reshape(blocks, classes)

    sums = {
        "rows": np.bincount(block),
        "surprise": np.bincount(block, -np.log(probabilities[np.arange(len(truth)), truth].astype(float))),
        "actual": by_class(truth),
        "guessed": by_class(guess),
        "right": by_class(truth, guess == truth),
    }
    focus = list(range(classes)) if positive is None else [positive]
    sums |= {f"focus_{name}": sums[name][:, focus] for name in ("actual", "guessed", "right")}
    placed = [_placements(truth == code, probabilities[:, code], block) for code in focus]
    return sums | {name: np.column_stack([found[name] for found in placed]) for name in placed[0]}


def _placements(member: np.ndarray, scores: np.ndarray, block: np.ndarray) -> Sums:
    """DeLong's placements: the share of the other side that each row is rightly ordered against."""
    level = np.unique(scores, return_inverse=True)[1]
    inside, outside = np.bincount(level, member), np.bincount(level, ~member)
    beats = (np.cumsum(outside) - outside / 2)[level] / max(outside.sum(), 1)
    beaten = 1 - (np.cumsum(inside) - inside / 2)[level] / max(inside.sum(), 1)
    area = beats[member].mean() if member.any() else 0.5
    # Centring the second term makes the two add up to the area itself on all rows.
    return {
        "beats": np.bincount(block, beats * member),
        "beaten": np.bincount(block, (beaten - area) * ~member),
    }


def _mean_over_classes(top: np.ndarray, bottom: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Over the classes that occur; a class that is never guessed counts as nought."""
    return np.where((actual > 0) & (bottom > 0), top / bottom, 0).sum(axis=1) / (actual > 0).sum(axis=1)


def _as_many_as(counts: np.ndarray) -> np.ndarray:
    """A mean of shares out of these counts is as sure as one share out of so many."""
    return counts.shape[1] ** 2 / (1 / np.maximum(counts, 0.5)).sum(axis=1)


def _roc_auc(s: Sums) -> np.ndarray:
    actual = s["focus_actual"]
    areas = s["beats"] / actual + s["beaten"] / (s["rows"][:, None] - actual)
    return _mean_over_classes(areas, np.ones(1), actual)


REGRESSION_METRICS = by_id(
    SummedMetric(
        "rmse",
        "RMSE",
        "The typical error, with large errors counting extra, in the target's units.",
        False,
        lambda s: np.sqrt(s["squared"] / s["rows"]),
        (0, np.inf),
    ),
    SummedMetric(
        "mae",
        "MAE",
        "The average error, in the target's units.",
        False,
        lambda s: s["absolute"] / s["rows"],
        (0, np.inf),
    ),
    SummedMetric(
        "r2",
        "R²",
        "The share of the target's variation that is explained: 1 is perfect, 0 is the average's.",
        True,
        lambda s: 1 - s["squared"] / (s["yy"] - s["y"] ** 2 / s["rows"]),
        (-np.inf, 1),
    ),
    SummedMetric(
        "mape",
        "MAPE",
        "The average error as a share of the true value: 0.1 is 10%.",
        False,
        lambda s: s["relative"] / s["rows"],
        (0, np.inf),
    ),
)
CLASSIFICATION_METRICS = by_id(
    SummedMetric(
        "log_loss",
        "Log loss",
        "How surprised the model is by the true classes. Guessing the commonest class cannot win it.",
        False,
        lambda s: s["surprise"] / s["rows"],
        (0, np.inf),
    ),
    SummedMetric(
        "accuracy",
        "Accuracy",
        "The share of rows that it gets right.",
        True,
        lambda s: s["right"].sum(1) / s["rows"],
    ),
    SummedMetric(
        "balanced_accuracy",
        "Balanced accuracy",
        "Accuracy with every class counting the same, however rare.",
        True,
        lambda s: _mean_over_classes(s["right"], s["actual"], s["actual"]),
        evidence=lambda s: _as_many_as(s["actual"]),
    ),
    SummedMetric(
        "roc_auc",
        "ROC AUC",
        "How well it orders rows by likelihood: 1 is perfect, 0.5 is chance.",
        True,
        _roc_auc,
        evidence=lambda s: _as_many_as(s["actual"]),
    ),
    SummedMetric(
        "f1",
        "F1",
        "A balance of precision and recall.",
        True,
        lambda s: _mean_over_classes(
            2 * s["focus_right"], s["focus_actual"] + s["focus_guessed"], s["focus_actual"]
        ),
        evidence=lambda s: _as_many_as(s["focus_actual"]),
    ),
    SummedMetric(
        "precision",
        "Precision",
        "Of the rows that it gives a class, the share that have it.",
        True,
        lambda s: _mean_over_classes(s["focus_right"], s["focus_guessed"], s["focus_actual"]),
        evidence=lambda s: _as_many_as(s["focus_guessed"]),
        slack=1.5,
    ),
    SummedMetric(
        "recall",
        "Recall",
        "Of the rows that have a class, the share that it finds.",
        True,
        lambda s: _mean_over_classes(s["focus_right"], s["focus_actual"], s["focus_actual"]),
        evidence=lambda s: _as_many_as(s["focus_actual"]),
        slack=1.5,
    ),
)
