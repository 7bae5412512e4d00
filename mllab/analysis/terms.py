"""Models that can be read: a linear model's terms, and a tree's rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.pipeline import Pipeline

from mllab.core.catalogue import Capability, Param
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.core.wording import counted, listed, quoted
from mllab.tasks.supervised import as_fitted
from mllab.tasks.supervised.fitting import fitted_pipeline
from mllab.tasks.supervised.inference import read_terms
from mllab.tasks.supervised.log_target import log_shift, logarithm_of
from mllab.tasks.supervised.rules import tree_nodes, tree_rules

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

TERMS_WRITTEN = 12
LEVEL = 0.95  # of the intervals
ENDLESS = 10  # a standard error in log-odds, for one standard deviation; real ones are well below 1
LINEAR: tuple[Capability, ...] = ("coefficients", "powers")
DEPTH = Param("depth", "Questions in a rule", 100, 0, 1_000_000)
STATISTICS = ["std_error", "p_value", "low", "high"]


@documented
def coefficients(results: SupervisedResults, model: str | None = None, label: Any = None) -> pd.DataFrame:
    """A linear or polynomial model's intercept and coefficients in the data's own units, from all rows.

    Parameters
    ----------
    {model}
    label : optional
        With more than two classes, the one whose coefficients and statistics to give.

    Returns
    -------
    DataFrame
        By term, in the table's order: its `coefficient`, or with more than two classes a column for each.
        A model with no penalty also has the classical `std_error`, `p_value`, and the `low` and `high` ends
        of a 95% interval. They are NaN for a term that repeats others; `attrs["notes"]` says why any
        are missing. A category's levels are measured from its first.

    Examples
    --------
    >>> fit = mllab.compare_regressors(penguins, "body_mass_g", models=["linear"])
    >>> list(fit.coefficients())
    ['coefficient', 'std_error', 'p_value', 'low', 'high']
    """
    if len(results.problem.labels) > 2 and label is None:
        found = _read(results, model)
        index = pd.Index(found["names"], name="term")
        return pd.DataFrame(found["coefficients"].T, index, results.problem.labels)
    table = _line(results, model, label)
    return table[[name for name in table if name in ("coefficient", *STATISTICS)]]


@documented
def terms(results: SupervisedResults, model: str | None = None, label: Any = None) -> pd.DataFrame:
    """The same as `coefficients`, in order of importance and with odds ratios.

    Parameters
    ----------
    {model}
    label : optional
        The class to describe. By default the positive one, or else the last.

    Returns
    -------
    DataFrame
        The intercept comes last. `importance` is how far one standard deviation of a term moves the
        equation. Logistic regression adds the `odds_ratio`, and an equation for a logarithm adds the
        `ratio` by which one unit of a term multiplies the prediction; each with `_low` and `_high` ends
        where there is an interval.

    Examples
    --------
    >>> fit = mllab.compare_classifiers(penguins, "sex", models=[("logistic", {"penalty": "none"})])
    >>> bool(fit.terms().loc["bill_depth_mm", "odds_ratio_high"] < 1)  # "female" is the positive class
    True
    """
    id, table = readable(results, model, *LINEAR).id, _line(results, model, label)
    odds = results.can("log_odds", id) and (len(results.problem.labels) == 2 or "std_error" in table)
    if odds or results.can("log_link", id) or log_shift(results.problem) == 0:
        ratio = "odds_ratio" if odds else "ratio"
        for name, source in {ratio: "coefficient", f"{ratio}_low": "low", f"{ratio}_high": "high"}.items():
            if source in table:
                table[name] = np.exp(table[source].where(table[source].abs() < 700))  # or it overflows
    table["importance"] = table.pop("importance")
    table = table.iloc[np.roll(range(len(table)), -1)]
    return table.sort_values("importance", ascending=False, kind="stable")


@documented
def equation(results: SupervisedResults, model: str | None = None) -> str:
    """A linear model as an equation in the table's own units. Of many terms, the most important are written.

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
    id, labels = readable(results, model, *LINEAR).id, results.problem.labels
    found = _read(results, id)
    lines = found["coefficients"]
    if len(labels) == 2:
        code = results.problem.positive(results.study.positive) or 0
        sides = [f"{'log-odds' if results.can('log_odds', id) else 'score'} of {labels[code]}"]
        lines = lines if code else -lines
    elif labels:
        sides = [f"score of {label}" for label in labels]
    elif "logarithm" in found:
        shift, factor = found["logarithm"]
        side, back = logarithm_of(results.target, shift), f" − {shift:g}" if shift else ""
        return f"{side} = {_sum(lines[0], found)}\nprediction = {factor:.6g} × exp({side}){back}"
    else:
        sides = [f"log({results.target})" if results.can("log_link", id) else results.target]
    return "\n".join(f"{side} = {_sum(line, found)}" for side, line in zip(sides, lines, strict=True))


def _read(results: SupervisedResults, model: str | None) -> dict[str, Any]:
    return results.compute([Trial(read_terms, readable(results, model, *LINEAR))])[0]


def _line(results: SupervisedResults, model: str | None, label: Any) -> pd.DataFrame:
    """The terms for the target or for one class, with their importance and any statistics."""
    found, problem, notes = _read(results, model), results.problem, []
    code = problem.positive(results.study.positive if label is None else str(label))
    line = (-1 if code is None else code) if len(problem.labels) > 2 else 0
    values, uncertainty = found["coefficients"][line], found["uncertainty"]
    if len(problem.labels) == 2 and code == 0:
        values = -values
    table = pd.DataFrame({"coefficient": values}, pd.Index(found["names"], name="term"))
    spread = found["spread"]
    if isinstance(uncertainty, str):
        table[STATISTICS] = np.nan
        notes.append(f"There are no standard errors, because {uncertainty}.")
    elif uncertainty:
        errors, student = uncertainty.errors[line], stats.t(uncertainty.freedom)
        if uncertainty.contrasts:
            values = table["coefficient"] = values - found["coefficients"][0]
            notes.append(f"Each class is measured against {quoted(problem.labels[0])}.")
        with np.errstate(all="ignore"):  # an exact fit has no error
            chance = 2 * student.sf(np.abs(values / errors))
        reach = student.ppf((1 + LEVEL) / 2) * errors
        table[STATISTICS] = np.column_stack([errors, chance, values - reach, values + reach])
        if repeats := list(table.index[np.isnan(errors) & (values != 0)]):
            notes.append(
                f"The rows cannot tell these terms from others, so their coefficients are arbitrary and "
                f"have no standard error: {listed(repeats, 5)}."
            )
        if problem.labels and (endless := errors * spread > ENDLESS).any():
            spread = np.where(endless, np.nan, spread)
            notes.append(
                "A class is absent from the rows that have these terms, so their coefficients have no "
                f"finite best value, and are not ranked: {listed(list(table.index[endless]), 5)}."
            )
        if by := problem.folds.time or problem.folds.group:
            notes.append(
                f"The standard errors take the rows to be independent. These are split by {quoted(by)} "
                "since they are not, so the true errors may be larger."
            )
    table["importance"] = np.append(np.nan, np.abs(values * spread)[1:])
    table.attrs["notes"] = notes
    return table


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
    problem = results.problem
    return tree_rules(problem.encoder, _tree(results, model), problem.labels, DEPTH.check(depth, "Rules"))


def nodes(results: SupervisedResults, model: str | None, depth: int) -> pd.DataFrame:
    return tree_nodes(results.problem.encoder, _tree(results, model), results.problem.labels, depth)


def _tree(results: SupervisedResults, model: str | None) -> Pipeline:
    return results.compute([Trial(fitted_pipeline, readable(results, model, "rules"))])[0]["pipeline"]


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


def _sum(values: np.ndarray, found: dict[str, Any]) -> str:
    sizes = np.abs(values * np.hypot(found["mean"], found["spread"]))
    values = np.where(sizes > 1e-13 * sizes.max(), values, 0)  # less is rounding
    importance, shown = np.abs(values * found["spread"]), np.flatnonzero(values[1:]) + 1
    more = len(shown) - TERMS_WRITTEN
    if more > 0:
        shown = shown[np.argsort(-importance[shown], kind="stable")[:TERMS_WRITTEN]]
    # Powers of a number far from nought, such as a year, nearly cancel, and then need more digits.
    digits = int(np.clip(np.ceil(np.log10(1 + sizes.max() / found["typical"])) + 3, 6, 15))
    written = [
        f"{'−' if values[n] < 0 else '+'} {abs(values[n]):.{digits}g} × [{found['names'][n]}]" for n in shown
    ]
    if more > 0:
        written.append(f"+ {counted(more, 'more term')}")
    return " ".join([f"{values[0]:.{digits}g}", *written])


def readable(results: SupervisedResults, model: str | None, *kinds: Capability) -> Entry:
    """The model asked for or chosen, or else the best of the first of these kinds that there is."""
    if model is None and results.picked not in results.able_to(*kinds):
        model = results.preferred(next(filter(None, map(results.able_to, kinds)), []))
    entry = results.entry(model)
    if entry.id not in results.able_to(*kinds):
        known = ", ".join(id for id, other in results.task.models.items() if set(kinds) & set(other.can))
        raise InputError(f"{results.name(entry.id)} has no {kinds[0]}. These models do: {known}.")
    return entry
