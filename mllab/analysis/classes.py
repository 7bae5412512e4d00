"""A classifier's held-out decisions, class by class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn import metrics

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults


def confusion_matrix(results: ClassificationResults, model: str | None = None) -> np.ndarray:
    """Rows by actual class, and columns by predicted class."""
    count = len(results.classes)
    cells = results.scores.truth.astype(int) * count + results.decided(model)
    return np.bincount(cells, minlength=count**2).reshape(count, count)


def class_report(results: ClassificationResults, model: str | None = None) -> pd.DataFrame:
    """Held-out precision, recall and F1 for each class."""
    found = metrics.precision_recall_fscore_support(
        results.scores.truth, results.decided(model), labels=results.problem.classes, zero_division=0
    )
    columns = dict(zip(("precision", "recall", "f1", "rows"), found, strict=True))
    return pd.DataFrame(columns, pd.Index(results.classes, name="class"))


def confused_rows(
    results: ClassificationResults, actual: Any, predicted: Any, model: str | None = None
) -> pd.DataFrame:
    """The rows in one cell of the confusion matrix."""
    wanted, guess = (results.problem.positive(str(label)) for label in (actual, predicted))
    cell = (results.scores.truth == wanted) & (results.decided(model) == guess)
    return results.with_columns(results.held_out(model)[cell], results.tested_rows[cell], first=True)


def at_threshold(
    results: ClassificationResults, threshold: float, model: str | None = None, positive: Any = None
) -> dict[str, float]:
    """Held-out scores if rows are called positive from this probability up."""
    code = results.focus if positive is None else results.problem.positive(str(positive))
    member, called = results.scores.truth == code, results.output(model)[:, code] >= threshold
    hits = int((member & called).sum())
    return {
        "precision": hits / called.sum() if called.any() else np.nan,
        "recall": hits / max(member.sum(), 1),
        "accuracy": float(np.mean(member == called)),
        "called_positive": float(called.mean()),
    }
