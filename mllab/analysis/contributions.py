"""Why one row gets its prediction, and how that moves with one of its cells."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis import shapley
from mllab.analysis.dependence import at_each, typical_values
from mllab.analysis.importance import likeliest_features
from mllab.analysis.rows import typed_row
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.tasks.supervised.problem import SupervisedProblem

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

# Bounds on the work, so that a blend answers in about a second. Text is several times dearer to prepare.
CELLS, MOST_PREDICTIONS, MOST_WITH_TEXT = 400_000, 32_000, 4000
FEWEST_BACKGROUND, ENOUGH_BACKGROUND = 16, 100  # below the second, more rows help more than more coalitions
POOL = 4000  # rows from which the background is picked


@documented
def explain(
    results: SupervisedResults, row: Any, model: str | None = None, label: Any = None
) -> pd.DataFrame:
    """Each column's contribution to one row's prediction, by the model that is fitted on all rows.

    Contributions are interventional Shapley values against the table's rows. They are exact on small
    tables, and otherwise estimated from a balanced sample of rows. They always add up.

    Parameters
    ----------
    row : dict, Series, DataFrame, str or int
        The cells of one row; or a row of the table, by its id or name or by its label in the index.
    {model}
    label : optional
        The class whose probability is explained; by default the positive one, or else the likeliest.

    Returns
    -------
    DataFrame
        By feature, largest first: its `value` and `contribution`. The contributions and `attrs["base"]`,
        the average prediction, add up to `attrs["prediction"]`. `attrs["label"]` is the class, and
        `attrs["exact"]` says whether every row and coalition was used. Of more than 100 columns, those
        that follow the target least share one line.

    Examples
    --------
    >>> why = regression.explain(0)
    >>> round(why.attrs["base"] + why["contribution"].sum()) == round(why.attrs["prediction"])
    True
    """
    return contributions(results, typed_row(results, row, model), model, label)


def contributions(
    results: SupervisedResults, row: pd.DataFrame, model: str | None = None, label: Any = None
) -> pd.DataFrame:
    problem, cells = results.problem, results.problem.encoder.transform(row)[0]
    function, code = _function(results, cells, model, label)
    names = likeliest_features(results)
    values = [row[name].iloc[0] for name in names]
    players = pd.Index(names).get_indexer(problem.encoder.sources())
    if others := len(results.features) - len(names):
        players[players < 0] = len(names)
        names, values = [*names, f"({others:,} other columns)"], [*values, None]
    budget = min(CELLS // len(names), MOST_WITH_TEXT if problem.encoder.texts else MOST_PREDICTIONS)
    count = budget // 2 ** len(names)  # of background rows, if each is mixed with every coalition
    every_coalition = count >= min(len(problem.y), ENOUGH_BACKGROUND)
    if not every_coalition:
        count = max(budget // (2 * len(names)), FEWEST_BACKGROUND)
    background = problem.X[background_rows(problem, count)]
    if every_coalition:
        found = shapley.exact(function, cells, background, players)
    else:
        found = shapley.sampled(function, cells, background, players, count // len(background))
    table = pd.DataFrame(
        {"value": np.array(values, object), "contribution": found}, pd.Index(names, name="feature")
    ).sort_values("contribution", key=abs, ascending=False, kind="stable")
    ends = function(np.vstack([cells, background]))
    table.attrs = {
        "base": float(ends[1:].mean()),
        "prediction": float(ends[0]),
        "label": None if code is None else problem.labels[code],
        "exact": every_coalition and len(background) == len(problem.y),
    }
    return table


def what_if(results: SupervisedResults, row: pd.DataFrame, name: str, label: Any = None) -> pd.Series:
    """The row's prediction at the usual values of one column and at its own, the others staying put."""
    encoder, own = results.problem.encoder, row[name].dropna()
    grid = typical_values(results, name)
    grid = np.union1d(grid, own.to_numpy(object).astype(str) if grid.dtype == object else own.to_numpy())
    function = _function(results, encoder.transform(row)[0], None, label)[0]
    predictor = results.predictor()  # it makes again whatever steps made from this column
    varied = at_each(row[predictor.inputs], name, grid)
    return pd.Series(function(encoder.transform(predictor.read(varied).frame)), grid)


def _function(
    results: SupervisedResults, cells: np.ndarray, model: str | None, label: Any
) -> tuple[shapley.Function, int | None]:
    """From encoded rows to what is explained, and the position of the class that it is about."""
    fitted, problem = results.estimator(model)[1:], results.problem
    code = problem.positive(results.study.positive if label is None else str(label))
    if problem.labels and code is None:
        code = int(fitted.predict_proba(cells[None]).argmax())

    def function(X: np.ndarray) -> np.ndarray:
        found = fitted.predict(X) if code is None else fitted.predict_proba(X)[:, code]
        if not np.isfinite(found).all():
            raise InputError(f"This row lies too far outside the training rows for {results.name(model)}.")
        return np.asarray(found, float)

    return function, code


def background_rows(problem: SupervisedProblem, count: int) -> np.ndarray:
    """Rows that stand for the table: one from each band of the target, with the columns' means kept.

    The means of a few dozen random rows are off by a fifth of a standard deviation, and so would every
    contribution be. So each band in turn takes the row that best restores the balance.
    """
    if count >= len(problem.y):
        return np.arange(len(problem.y))
    pool = sample_rows(len(problem.y), max(POOL, 4 * count))
    pool = pool[np.argsort(problem.y[pool], kind="stable")]
    traits = _traits(problem, pool)
    bands = np.split(np.arange(len(pool)), np.arange(1, count) * len(pool) // count)
    picked = np.array([band[len(band) // 2] for band in bands])
    excess = traits[picked].sum(axis=0)
    for turn in [*range(count)] * 3:
        excess -= traits[picked[turn]]
        picked[turn] = bands[turn][((traits[bands[turn]] + excess) ** 2).sum(axis=1).argmin()]
        excess += traits[picked[turn]]
    return pool[picked]


def _traits(problem: SupervisedProblem, pool: np.ndarray) -> np.ndarray:
    """Centred columns whose means a sample should keep: numbers, their sizes, and common levels."""
    encoder = problem.encoder
    coded = problem.X[pool, : problem.X.shape[1] - len(encoder.texts)].astype(float)
    numbers, codes = np.split(coded, [coded.shape[1] - len(encoder.levels)], axis=1)
    frame = pd.DataFrame(numbers)
    standard = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()
    levels = [values[:, None] == pd.Series(values).value_counts().index[:8].to_numpy() for values in codes.T]
    # Without the sizes, rows near the middle would be favoured.
    traits = np.hstack([standard, np.abs(standard), *levels])
    return np.asarray(traits - traits.mean(axis=0))
