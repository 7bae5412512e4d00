"""Models that can be read: a linear model's terms, and a tree's rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.core.catalogue import Capability
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.tasks.supervised import as_fitted, interpretation
from mllab.tasks.supervised.fitting import fitted_pipeline
from mllab.tasks.supervised.rules import tree_rules

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

TERMS_WRITTEN = 12


def coefficients(results: SupervisedResults, model: str | None = None) -> pd.DataFrame:
    """A linear model's intercept and coefficients in the data's own units, from all rows."""
    problem, pipeline = results.problem, _fitted(results, _readable(results, model, "coefficients"))
    positive = problem.positive(results.study.positive)
    return interpretation.coefficients(problem.encoder, pipeline, problem.labels, positive)


@documented
def equation(results: SupervisedResults, model: str | None = None) -> str:
    """A linear model as an equation in the table's own units. Of many terms, the first few are written.

    Parameters
    ----------
    {model}

    Returns
    -------
    str
        A line for the target, or for each class.

    Examples
    --------
    >>> line = results.equation()
    """
    id, labels = _readable(results, model, "coefficients").id, results.problem.labels
    if len(labels) == 2:
        positive = labels[results.problem.positive(results.study.positive) or 0]
        sides = [f"{'log-odds' if results.can('log_odds', id) else 'score'} of {positive}"]
    elif labels:
        sides = [f"score of {label}" for label in labels]
    else:
        sides = [f"log({results.target})" if results.can("log_link", id) else results.target]
    table = coefficients(results, id)
    return "\n".join(
        f"{side} = {_sum(values)}" for side, (_, values) in zip(sides, table.items(), strict=True)
    )


@documented
def rules(results: SupervisedResults, model: str | None = None, depth: int = 100) -> pd.DataFrame:
    """A decision tree's rules, from all rows.

    Parameters
    ----------
    {model}
    depth : int, default 100
        The most questions in a rule.

    Returns
    -------
    DataFrame
        A row for each rule.

    Examples
    --------
    >>> rules = results.rules("decision_tree", depth=2)
    """
    pipeline = _fitted(results, _readable(results, model, "rules"))
    return tree_rules(results.problem.encoder, pipeline, results.problem.labels, depth)


@documented
def fitted_parameters(results: SupervisedResults, model: str | None = None) -> pd.DataFrame:
    """The estimators that ran, in scikit-learn's terms, with whatever was chosen automatically.

    Parameters
    ----------
    {model}

    Returns
    -------
    DataFrame
        `model`, `fit` and `estimator`: for each fold, and for the final fit on all rows.

    Examples
    --------
    >>> ran = results.fitted_parameters()
    """
    members = [entry for entry, _ in results.members(model)]
    finals, rows = results.compute([Trial(fitted_pipeline, entry) for entry in members]), []
    for entry, final in zip(members, finals, strict=True):
        fits = {f"fold {n}": one.values for n, one in enumerate(results.outcomes[entry.id], 1)}
        for fit, values in ({"final": final} | fits).items():
            if "ran" in values:  # results that an earlier release stored have none
                rows.append((results.labels[entry.id], fit, as_fitted.written(values["ran"])))
    return pd.DataFrame(rows, columns=["model", "fit", "estimator"])


def _sum(values: pd.Series) -> str:
    terms = [
        f"{'+−'[value < 0]} {abs(value):.6g} × [{name}]" for name, value in values.iloc[1:].items() if value
    ]
    if len(terms) > TERMS_WRITTEN:
        terms[TERMS_WRITTEN:] = [f"+ {len(terms) - TERMS_WRITTEN:,} more terms"]
    return " ".join([f"{values.iloc[0]:.6g}", *terms])


def _readable(results: SupervisedResults, model: str | None, what: Capability) -> Entry:
    entry = results.entry(model or results.preferred(results.able_to(what)))
    if not results.can(what, entry.id):
        known = ", ".join(id for id, other in results.task.models.items() if what in other.can)
        raise InputError(f"{results.name(entry.id)} has no {what}. These models do: {known}.")
    return entry


def _fitted(results: SupervisedResults, entry: Entry) -> Pipeline:
    return results.compute([Trial(fitted_pipeline, entry)])[0]["pipeline"]
