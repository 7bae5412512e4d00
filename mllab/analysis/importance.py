"""Permutation importance (Breiman 2001), on held-out rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.tasks.supervised import inspection
from mllab.tasks.supervised.scoring import plain_score

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

# Bounds on the work, so that the answer comes in about a second.
MOST_SHUFFLED, PREDICTIONS, CELLS = 100, 20_000, 2e7


@documented
def importance(results: SupervisedResults, model: str | None = None) -> pd.Series:
    """Permutation importance: how much RMSE or log loss rises on held-out rows when a column is shuffled.

    Of more than 100 columns, those that follow the target least are not measured, and are NaN.

    Parameters
    ----------
    {model}

    Returns
    -------
    Series
        By column, largest first.

    Examples
    --------
    >>> top_three = results.importance().head(3)
    """
    problem, questions = results.problem, shuffles(results)
    names, repeats = questions[0]["columns"], questions[0]["repeats"]
    rows = [one["rows"] for one in questions]
    found = results.ask(model, inspection.shuffle_columns, questions)
    copies = np.concatenate([np.stack(np.split(one, 1 + len(names) * repeats)) for one in found], axis=1)
    metric, truth = next(iter(results.task.metrics.values())), problem.y[np.concatenate(rows)]
    losses = np.array([plain_score(problem, results.study, metric, truth, copy) for copy in copies])
    rises = pd.Series(losses[1:].reshape(-1, repeats).mean(axis=1) - losses[0], names, name="importance")
    return rises.reindex(results.features).sort_values(ascending=False).rename_axis("column")


def shuffles(results: SupervisedResults) -> list[dict[str, Any]]:
    """For each of a few folds, the held-out rows in which to shuffle the columns, and how often."""
    problem, names, folds = results.problem, likeliest_features(results), results.few_folds(400)
    if np.bincount(problem.folds.test_fold[problem.folds.tested]).max() < 2:
        raise InputError("A single held-out row cannot be shuffled. Compare again with folds.")
    budget = min(PREDICTIONS, CELLS / problem.X.shape[1]) / len(names) / len(folds)
    rows = [test[sample_rows(len(test), max(40, int(budget)))] for test in map(problem.folds.test, folds)]
    repeats = int(np.clip(budget / len(rows[0]), 1, 5))
    return [
        {"fold": fold, "rows": own, "columns": names, "repeats": repeats}
        for fold, own in zip(folds, rows, strict=True)
    ]


def likeliest_features(results: SupervisedResults) -> list[str]:
    if len(results.features) <= MOST_SHUFFLED:
        return list(results.features)
    encoder, train = results.problem.encoder, results.problem.folds.train(0)[:2000]
    numbers = pd.DataFrame(
        results.problem.X[train, : len(encoder.numbers)].astype(float), columns=encoder.numbers
    )
    with np.errstate(all="ignore"):
        closeness = numbers.corrwith(pd.Series(results.problem.y[train])).abs().fillna(0)
    return list(closeness.reindex(results.features, fill_value=1).nlargest(MOST_SHUFFLED).index)
