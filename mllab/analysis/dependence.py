"""Partial dependence (Friedman 2001), on held-out rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.wording import quoted
from mllab.tasks.supervised import inspection
from mllab.tasks.task import column

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


@documented
def dependence(results: SupervisedResults, by: str, model: str | None = None) -> pd.DataFrame:
    """Partial dependence: the mean prediction when a column is set to each of its typical values.

    The mean is over up to 200 held-out rows of one fold: the first, or in a split by time the latest.

    Parameters
    ----------
    by : str
        A feature, but not one of free text.
    {model}

    Returns
    -------
    DataFrame
        By value: the prediction, or each class's probability.

    Examples
    --------
    >>> curve = results.dependence("flipper_length_mm")
    """
    name, problem, [fold] = column(results.table, by), results.problem, results.few_folds(1)
    if name not in results.features or results.table.kinds[name] == "text":
        raise InputError(f"{quoted(name)} is text or no feature, so it has no such curve. Choose another.")
    grid, test = typical_values(results, name), problem.folds.test(fold)
    rows = results.table.frame.iloc[problem.rows[test[sample_rows(len(test), 200)]]]
    X = problem.encoder.transform(at_each(rows, name, grid))
    [found] = results.ask(model, inspection.probe, [{"fold": fold, "X": X}])
    means = found.reshape(len(grid), len(rows), -1).mean(axis=1)
    return pd.DataFrame(means, pd.Index(grid, name=name), problem.labels or [results.target])


def at_each(rows: pd.DataFrame, name: str, grid: np.ndarray) -> pd.DataFrame:
    """All the rows once for each value of one column."""
    varied = pd.concat([rows] * len(grid))
    varied[name] = np.repeat(grid, len(rows))
    return varied


def typical_values(results: SupervisedResults, name: str) -> np.ndarray:
    values = results.table.frame[name].iloc[results.problem.rows].dropna()
    if values.empty:
        raise InputError(f"{quoted(name)} has no values, so it has no such curve. Choose another.")
    if values.dtype.kind not in "iufM":
        return np.array(sorted(map(str, values.value_counts().head(20).index)), object)
    return np.unique(values.quantile(np.linspace(0.02, 0.98, 25), interpolation="nearest").to_numpy())
