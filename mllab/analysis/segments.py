"""Held-out scores for each part of the rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis.columns import grouped
from mllab.core.docstrings import documented
from mllab.tasks.task import column

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

MOST_SEGMENTS = 12
RANGES = 8  # of a number or a date


@documented
def segment_scores(results: SupervisedResults, by: str, model: str | None = None) -> pd.DataFrame:
    """Held-out scores, with their counts, for each value or range of one column.

    Parameters
    ----------
    by : str
        Any column of the table. Numbers and dates are cut into eight ranges of about equal size.
    {model}

    Returns
    -------
    DataFrame
        By segment. A regressor has `rows`, the mean `actual` and `predicted`, `mae` and `rmse`. A
        classifier has `rows`, how many are `wrong` and their `share_wrong`; and if there is a positive
        class, how many are `positive`, how many of those are `found`, the `false_alarms`, `recall` and
        `precision`.

    Examples
    --------
    >>> int(classification.segment_scores("species").loc["Chinstrap", "rows"])
    68
    """
    parts = grouped(
        results.table.frame[column(results.table, by)].iloc[results.tested_rows], MOST_SEGMENTS, RANGES
    )
    decided, truth = results.decided(model), results.scores.truth

    def by_part(**columns: Any) -> Any:
        return pd.DataFrame({"segment": parts, "rows": 1, **columns}).groupby("segment", observed=True)

    if not results.problem.labels:
        errors = np.abs(truth - decided)
        rows = by_part(actual=truth, predicted=decided, mae=errors, rmse=errors**2)
        return rows.mean().assign(rows=rows.size(), rmse=lambda means: np.sqrt(means["rmse"]))
    scores = by_part(wrong=decided != truth).sum()
    scores["share_wrong"] = scores["wrong"] / scores["rows"]
    if (code := results.problem.positive(results.study.positive)) is None:
        return scores
    member, called = truth == code, decided == code
    counts = by_part(positive=member, found=member & called, false_alarms=~member & called).sum()
    return scores.join(counts.drop(columns="rows")).assign(
        recall=counts["found"] / counts["positive"],
        precision=counts["found"] / (counts["found"] + counts["false_alarms"]),
    )
