"""What acting on a classifier is worth: the cost of its mistakes, its gains, and whom to take first."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis.rows import ROW_COUNT, id_among
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.wording import quoted
from mllab.export.predictions import own_and_answers
from mllab.export.spreadsheet import beside

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

MOST_COST = 1e12
MOST_PARTS = 10  # in which a saving is cross-fitted


@documented
def cheapest_threshold(
    results: ClassificationResults,
    false_positive: float = 1,
    false_negative: float = 1,
    model: str | None = None,
) -> float:
    """The probability of the positive class from which to act, for the least held-out cost.

    Parameters
    ----------
    false_positive : float, default 1
        The cost of calling a row positive when it is not.
    false_negative : float, default 1
        The cost of missing a positive row.
    {model}

    Returns
    -------
    float
        A `threshold` for `predict`, `save` and `at_threshold`. It is the roundest of those that cost least.

    Examples
    --------
    >>> classification.cheapest_threshold(false_positive=20, false_negative=100) < 0.5
    True
    """
    return _costed(results, false_positive, false_negative, model).cheapest()


@documented
def costs(
    results: ClassificationResults,
    false_positive: float = 1,
    false_negative: float = 1,
    model: str | None = None,
) -> pd.DataFrame:
    """What the mistakes on held-out rows cost, under several ways to decide.

    Parameters
    ----------
    false_positive, false_negative : float, default 1
        As for `cheapest_threshold`.
    {model}

    Returns
    -------
    DataFrame
        The `threshold`, `false_positives`, `false_negatives` and `cost` of each rule: calling "nobody" or
        "everybody" positive, the "usual" threshold of 0.5, and the "cheapest". That one was chosen on the
        rows that it is scored on, so expect what "cross_fitted" costs, where each fold takes the threshold
        that is cheapest on the others.

    Examples
    --------
    >>> cost = classification.costs(20, 100)["cost"]
    >>> bool(cost["cheapest"] <= cost["usual"])
    True
    """
    costed, folds = _costed(results, false_positive, false_negative, model), results.problem.folds
    thresholds = {"nobody": np.inf, "everybody": 0.0, "usual": 0.5, "cheapest": costed.cheapest()}
    table = costed.at(np.array(list(thresholds.values()))).set_axis(list(thresholds))
    parts = folds.test_fold if folds.count > 1 else pd.factorize(folds.units)[0]
    parts = parts[folds.tested] % MOST_PARTS
    if len(np.unique(parts)) > 1:
        each = [
            costed.of(parts == part).at(np.array([costed.of(parts != part).cheapest()]))
            for part in np.unique(parts)
        ]
        summed = pd.concat(each).set_axis(["cross_fitted"] * len(each)).groupby(level=0).sum()
        table = pd.concat([table, summed])
    table.loc[~table.index.isin(["usual", "cheapest"]), "threshold"] = np.nan
    return table.rename_axis("rule")


def cost_curve(
    results: ClassificationResults,
    thresholds: np.ndarray,
    false_positive: float,
    false_negative: float,
    model: str | None = None,
) -> pd.DataFrame:
    return _costed(results, false_positive, false_negative, model).at(thresholds)


@dataclass(frozen=True, eq=False)
class _Costed:
    chances: np.ndarray  # of the positive class
    member: np.ndarray
    false_positive: float
    false_negative: float

    def of(self, rows: np.ndarray) -> _Costed:
        return _Costed(self.chances[rows], self.member[rows], self.false_positive, self.false_negative)

    def at(self, thresholds: np.ndarray) -> pd.DataFrame:
        cuts = thresholds.astype(self.chances.dtype)  # as a comparison with one number does
        missed = np.searchsorted(np.sort(self.chances[self.member]), cuts)
        wasted = (~self.member).sum() - np.searchsorted(np.sort(self.chances[~self.member]), cuts)
        cost = float(self.false_positive) * wasted + float(self.false_negative) * missed
        return pd.DataFrame(
            {"threshold": thresholds, "false_positives": wasted, "false_negatives": missed, "cost": cost}
        )

    def cheapest(self) -> float:
        highs = np.union1d(self.chances, np.ones(1, self.chances.dtype))
        cost = self.at(highs)["cost"].to_numpy()
        # Of equals, the nearest to where calibrated probabilities would break even (Elkan 2001).
        even = self.false_positive / (self.false_positive + self.false_negative)
        best = int(np.lexsort((np.abs(highs - even), cost))[0])
        if best == 0:
            return 0.0
        low, high = highs[best - 1], highs[best]
        if low < round(even, 2) <= high:
            return round(even, 2)
        middle = (float(low) + float(high)) / 2
        rounded = (round(middle, places) for places in range(1, 12))
        return next((threshold for threshold in rounded if low < threshold <= high), float(high))


def _costed(
    results: ClassificationResults, false_positive: float, false_negative: float, model: str | None
) -> _Costed:
    if len(results.classes) != 2:
        raise InputError("Costs and thresholds are for a target with two classes.")
    given = (false_positive, false_negative)
    if not all(isinstance(cost, Real) and 0 <= cost <= MOST_COST for cost in given) or not any(given):
        raise InputError(f"Each cost is a number from 0 to {MOST_COST:,.0f}, and one must be above 0.")
    return _Costed(results.output(model)[:, results.focus], results.scores.truth == results.focus, *given)


@documented
def gains(results: ClassificationResults, model: str | None = None) -> pd.DataFrame:
    """How much of the positive class is found by taking held-out rows from the likeliest down.

    With more than two classes and no positive one, it is about the commonest.

    Parameters
    ----------
    {model}

    Returns
    -------
    DataFrame
        By the percentage of rows taken, from 1 to 100: those `rows`, how many of the class are `found`
        among them, their `gain` (the share of the class), `precision`, and `lift` (how many times more
        than by chance). Rows of equal probability share their finds evenly.

    Examples
    --------
    >>> float(classification.gains().loc[100, "gain"])
    1.0
    """
    member = results.scores.truth == results.focus
    if not member.any():
        raise InputError(f"No held-out row has the class {quoted(results.classes[results.focus])}.")
    _, places, sizes = np.unique(
        -results.output(model)[:, results.focus], return_inverse=True, return_counts=True
    )
    percent = pd.RangeIndex(1, 101, name="percent")
    rows = np.maximum(np.round(percent.to_numpy() * len(member) / 100), 1).astype(int)
    found = np.interp(rows, np.cumsum([0, *sizes]), np.cumsum([0, *np.bincount(places, member)]))
    table = {"rows": rows, "found": found, "gain": found / member.sum(), "precision": found / rows}
    return pd.DataFrame(table | {"lift": found / rows / member.mean()}, percent)


@documented
def shortlist(
    results: ClassificationResults, rows: Any = None, count: int | None = None, model: str | None = None
) -> pd.DataFrame:
    """Rows from the likeliest to have the positive class down: whom to call first.

    Parameters
    ----------
    rows : DataFrame, path or bytes, optional
        New rows. By default the table's own, each by a model that had not seen it.
    count : int, optional
        How many to give. By default all.
    {model}

    Returns
    -------
    DataFrame
        Each row's `rank`, its number, its id if it has one, its probability, and then its other columns.

    Examples
    --------
    >>> list(classification.shortlist(count=3)["rank"])
    [1, 2, 3]
    """
    if rows is None:
        own = results.table.frame.iloc[results.tested_rows]
        numbers = results.table.row_numbers(results.tested_rows)
        return ranked_rows(results, own, numbers, results.output(model)[:, results.focus], count)
    own, answers = own_and_answers(results.predictor(model).annotate(rows)[0])
    chances = answers.iloc[:, 1 + results.focus].to_numpy()
    return ranked_rows(results, own, np.arange(len(own)) + 1, chances, count)


def ranked_rows(
    results: ClassificationResults,
    own: pd.DataFrame,
    numbers: np.ndarray,
    chances: np.ndarray,
    count: int | None = None,
) -> pd.DataFrame:
    order = np.argsort(-chances, kind="stable")[: ROW_COUNT.check(count, "Shortlist")]
    ours = {"rank": np.arange(len(order)) + 1, "row": numbers[order]}
    ours[f"probability of {results.classes[results.focus]}"] = chances[order].astype(float)
    table = beside(own.iloc[order], pd.DataFrame(ours), first=True)
    ahead = [*table.columns[:2], id_among(results, own), table.columns[2], results.target]
    return table[list(dict.fromkeys([*(name for name in ahead if name in table), *table.columns]))]
