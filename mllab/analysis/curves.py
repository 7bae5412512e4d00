"""Learning and validation curves: the score by the number of rows, or by one parameter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.tasks.supervised import fitting
from mllab.tasks.supervised.scoring import plain_score
from mllab.tasks.task import as_list

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

SHARES = (0.1, 0.2, 0.4, 0.7, 1.0)


@documented
def learning_curve(results: SupervisedResults, model: str | None = None) -> pd.DataFrame:
    """Whether more rows would help: the score when a model learns from only some of them.

    Parameters
    ----------
    {model}

    Returns
    -------
    DataFrame
        The training and held-out score, by the folds' mean number of training rows.

    Examples
    --------
    >>> curve = results.learning_curve()
    """
    entry, fewest = single_entry(results, model), 4 + 5 * len(results.problem.labels)
    sizes = [len(results.problem.folds.train(fold)) for fold in _folds(results)]
    shares = [share for share in SHARES if share == 1 or share * min(sizes) >= fewest]
    points = {round(share * float(np.mean(sizes))): (entry, share) for share in shares}
    return _sweep(results, points).rename_axis("training rows")


@documented
def parameter_curve(
    results: SupervisedResults, parameter: str, model: str | None = None, values: Sequence[Any] | None = None
) -> pd.DataFrame:
    """How one parameter moves the score, with the others as they are.

    Parameters
    ----------
    parameter : str
        Its name, as `mllab models TASK` lists it.
    {model}
    values : list, optional
        Those to try. By default the ones that tuning draws from.

    Returns
    -------
    DataFrame
        The training and held-out score, by value.

    Examples
    --------
    >>> curve = regression.parameter_curve("alpha", "ridge", values=[0.1, 100])
    """
    entry = single_entry(results, model)
    params = {param.name: param for param in results.task.model(entry).params}
    if parameter not in params or (values is None and not params[parameter].search):
        known = ", ".join(results.sweepable(entry.id)) or "none"
        raise InputError(
            f"{results.labels[entry.id]} has no usual values for {parameter!r}. It has them for: {known}."
        )
    param, tried = params[parameter], {}
    for given in param.search if values is None else as_list(values):
        value = param.check(given, results.labels[entry.id])
        tried[value] = replace(entry, params=entry.params | {parameter: value}, search=0), 1.0
    return _sweep(results, tried).rename_axis(parameter)


def single_entry(results: SupervisedResults, model: str | None) -> Entry:
    entry = results.entry(model or results.preferred(results.single_models))
    if results.can("blend", entry.id):
        raise InputError("A blend has no curve of its own. Choose one of its members.")
    return entry


def _folds(results: SupervisedResults) -> list[int]:
    return results.few_folds(1000, most=10)


def _sweep(results: SupervisedResults, points: dict[Any, tuple[Entry, float]]) -> pd.DataFrame:
    folds, metric = _folds(results), results.task.metrics[str(results.study.rank_by)]
    trials = [
        Trial(fitting.sweep, entry, {"fold": fold, "share": share})
        for entry, share in points.values()
        for fold in folds
    ]
    found, rows = iter(results.compute(trials)), []
    truth = results.problem.y[np.concatenate([results.problem.folds.test(fold) for fold in folds])]
    score = partial(plain_score, results.problem, results.study, metric)
    for _ in points:
        some = [next(found) for _ in folds]
        if not all(some):  # such as a learning rate at which it diverges
            rows.append([np.nan, np.nan])
            continue
        train_truth, train, test = (
            np.concatenate([one[name] for one in some]) for name in ("train_truth", "train", "test")
        )
        rows.append([score(train_truth, train), score(truth, test)])
    return pd.DataFrame(rows, list(points), ["training", "held_out"])
