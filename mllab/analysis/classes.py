"""A classifier's held-out decisions, class by class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn import metrics

from mllab.core.catalogue import Param
from mllab.core.docstrings import documented

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

THRESHOLD = Param("threshold", "Threshold", 0.5, 0.0, 1.0)


def confusion_matrix(results: ClassificationResults, model: str | None = None) -> np.ndarray:
    """Rows by actual class, and columns by predicted class."""
    count = len(results.classes)
    cells = results.scores.truth.astype(int) * count + results.decided(model)
    return np.bincount(cells, minlength=count**2).reshape(count, count)


@documented
def class_report(results: ClassificationResults, model: str | None = None) -> pd.DataFrame:
    """Held-out scores for each class.

    Parameters
    ----------
    {model}

    Returns
    -------
    DataFrame
        By class: `precision`, `recall`, `f1` and `rows`.

    Examples
    --------
    >>> list(classification.class_report().index)
    ['female', 'male']
    """
    found = metrics.precision_recall_fscore_support(
        results.scores.truth,
        results.decided(model),
        labels=results.problem.classes,
        average=None,
        zero_division=0,
    )
    columns = dict(zip(("precision", "recall", "f1", "rows"), found, strict=True))
    return pd.DataFrame(columns, pd.Index(results.classes, name="class"))


@documented
def confused_rows(
    results: ClassificationResults, actual: Any, predicted: Any, model: str | None = None
) -> pd.DataFrame:
    """The rows in one cell of the confusion matrix.

    Parameters
    ----------
    actual : label
        Their true class.
    predicted : label
        The class that the model gave them.
    {model}

    Returns
    -------
    DataFrame
        Their held-out predictions, then their own cells.

    Examples
    --------
    >>> missed = classification.confused_rows("female", "male")
    """
    wanted, guess = (results.problem.positive(str(label)) for label in (actual, predicted))
    cell = (results.scores.truth == wanted) & (results.decided(model) == guess)
    return results.with_columns(results.held_out(model)[cell], results.tested_rows[cell], first=True)


@documented
def at_threshold(
    results: ClassificationResults, threshold: float, model: str | None = None, positive: Any = None
) -> dict[str, float]:
    """Held-out scores if rows are called positive from some probability up.

    Parameters
    ----------
    threshold : float
        That probability, from 0 to 1.
    {model}
    positive : label, optional
        By default the comparison's positive class, or if it has none the commonest.

    Returns
    -------
    dict
        `precision`, `recall`, `accuracy`, and `called_positive`, a share of the rows.

    Examples
    --------
    >>> float(classification.at_threshold(0.0)["recall"])
    1.0
    """
    threshold = THRESHOLD.check(threshold, results.name(model))
    code = results.focus if positive is None else results.problem.positive(str(positive))
    member, called = results.scores.truth == code, results.output(model)[:, code] >= threshold
    hits = int((member & called).sum())
    return {
        "precision": hits / called.sum() if called.any() else np.nan,
        "recall": hits / max(member.sum(), 1),
        "accuracy": float(np.mean(member == called)),
        "called_positive": float(called.mean()),
    }
