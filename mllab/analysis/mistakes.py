"""Held-out predictions, and where they go wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis.rows import ROW_COUNT
from mllab.core.docstrings import documented

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


@documented
def held_out(results: SupervisedResults, model: str | None = None) -> pd.DataFrame:
    """Each row's prediction by the model that had not seen it.

    Parameters
    ----------
    {model}

    Returns
    -------
    DataFrame
        Indexed like the table: `row`, `fold`, `actual`, `predicted`, and `error` or each class's probability.

    Examples
    --------
    >>> list(regression.held_out())
    ['row', 'fold', 'actual', 'predicted', 'error']
    """
    folds, rows, truth = results.problem.folds, results.tested_rows, results.scores.truth
    columns: dict[str, Any] = {
        "row": results.table.row_numbers(rows),
        "fold": folds.test_fold[folds.tested] + 1,
    }
    output = results.output(model)
    if results.problem.labels:
        labels = pd.Index(results.problem.labels)
        columns |= {"actual": labels[truth], "predicted": labels[results.decided(model)]}
        columns |= {f"probability of {label}": output[:, code] for code, label in enumerate(labels)}
    else:
        columns |= {"actual": truth, "predicted": output, "error": truth - output}
    return pd.DataFrame(columns, results.table.frame.index[rows])


def worst_first(results: SupervisedResults, model: str | None = None, count: int = 50) -> np.ndarray:
    """Positions among the tested rows."""
    output, truth = results.output(model), results.scores.truth
    wrongness = 1 - output[np.arange(len(truth)), truth] if results.problem.labels else np.abs(truth - output)
    return np.argsort(-wrongness, kind="stable")[: ROW_COUNT.check(count, "Worst rows")]


@documented
def worst_rows(results: SupervisedResults, model: str | None = None, count: int = 50) -> pd.DataFrame:
    """The held-out rows with the largest errors, or the least probability for their true class.

    Parameters
    ----------
    {model}
    count : int, default 50
        How many.

    Returns
    -------
    DataFrame
        Worst first: the columns of `held_out`, then their own cells.

    Examples
    --------
    >>> worst = results.worst_rows(count=5)
    """
    order = worst_first(results, model, count)
    return results.with_columns(held_out(results, model).iloc[order], results.tested_rows[order], first=True)
