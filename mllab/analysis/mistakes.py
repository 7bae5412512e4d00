"""Held-out predictions, and where they go wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.core.wording import figure
from mllab.tasks.task import column

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

MOST_SEGMENTS = 12
RANGES = 8  # of a number or a date


def held_out(results: SupervisedResults, model: str | None = None) -> pd.DataFrame:
    """Each tested row's number, fold, true value and prediction, indexed like the table."""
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


def worst_rows(results: SupervisedResults, model: str | None = None, count: int = 50) -> pd.DataFrame:
    """The held-out rows that a model got most wrong."""
    output, truth = results.output(model), results.scores.truth
    wrongness = 1 - output[np.arange(len(truth)), truth] if results.problem.labels else np.abs(truth - output)
    order = np.argsort(-wrongness, kind="stable")[:count]
    return results.with_columns(held_out(results, model).iloc[order], results.tested_rows[order], first=True)


def error_by_segment(results: SupervisedResults, by: str, model: str | None = None) -> pd.DataFrame:
    """For each part of a column: its rows, and their average error or the share of them that is wrong."""
    values = results.table.frame[column(results.table, by)].iloc[results.tested_rows]
    decided, truth = results.decided(model), results.scores.truth
    errors = decided != truth if results.problem.labels else np.abs(truth - decided)
    rows = pd.DataFrame({"segment": segments(values), "error": errors})
    return rows.groupby("segment", observed=True)["error"].agg(error="mean", rows="size")


def segments(values: pd.Series) -> pd.Categorical:
    """Ranges of about equal size for numbers and dates; otherwise the commonest values."""
    if values.dtype.kind in "iufM" and values.nunique() > MOST_SEGMENTS:
        ranges = pd.qcut(values, RANGES, labels=False, duplicates="drop")
        ends = values.groupby(ranges.to_numpy()).agg(["min", "max"])
        names = {part: f"{_end(low)} to {_end(high)}" for part, low, high in ends.itertuples()}
        parts, order = ranges.map(names), list(names.values())
    else:
        order = [str(value) for value in values.value_counts().head(MOST_SEGMENTS).sort_index().index]
        parts = values.astype("str").where(values.astype("str").isin(order) | values.isna(), "(others)")
    return pd.Categorical(parts.fillna("(missing)"), list(dict.fromkeys([*order, "(others)", "(missing)"])))


def _end(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return f"{value:,.0f}" if value % 1 == 0 and abs(value) < 1e15 else figure(value, 4)
