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

    The mean is over up to 200 held-out rows of the first fold.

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
    name, [fold, *_] = column(results.table, by), results.first_folds(1)
    if name not in results.features or results.table.kinds[name] == "text":
        raise InputError(f"{quoted(name)} is text or no feature, so it has no such curve. Choose another.")
    grid, test = (
        typical_values(results.table.frame[name].iloc[results.problem.rows].dropna()),
        results.problem.folds.test(fold),
    )
    rows = results.table.frame.iloc[results.problem.rows[test[sample_rows(len(test), 200)]]]
    varied = pd.concat([rows] * len(grid)).assign(**{name: np.repeat(grid, len(rows))})
    found = results.ask(
        model, inspection.probe, [{"fold": fold, "X": results.problem.encoder.transform(varied)}]
    )[0]
    means = found.reshape(len(grid), len(rows), -1).mean(axis=1)
    return pd.DataFrame(means, pd.Index(grid, name=name), results.problem.labels or [results.target])


def typical_values(values: pd.Series) -> np.ndarray:
    if values.dtype.kind not in "iufM":
        return np.array(sorted(map(str, values.value_counts().head(20).index)), object)
    return np.unique(values.quantile(np.linspace(0.02, 0.98, 25), interpolation="nearest").to_numpy())
