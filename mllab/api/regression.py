"""Comparing regressors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mllab.api.comparison import compare
from mllab.api.supervised import SupervisedResults
from mllab.charts import errors
from mllab.charts.style import MOST_POINTS, Chart, thinned
from mllab.tasks.regression import TASK


class RegressionResults(SupervisedResults):
    task = TASK
    row_charts = ("predictions", "residuals")
    error_name = "Average error"

    def predictions_chart(self, models: Sequence[str] | None = None) -> Chart:
        return self._points(models, residuals=False)

    def residuals_chart(self, models: Sequence[str] | None = None) -> Chart:
        return self._points(models, residuals=True)

    def _points(self, models: Sequence[str] | None, residuals: bool) -> Chart:
        ids, truth = self.leading(models), self.scores.truth
        shown = thinned(len(truth), min(1000, MOST_POINTS // len(ids)))
        known = {"row": self.tested_rows[shown] + 1, "actual": truth[shown]}
        frames = [
            pd.DataFrame({"model": self.labels[id], **known, "predicted": self.output(id)[shown]})
            for id in ids
        ]
        subtitle = "Held-out rows" + f", a sample of {len(shown):,}" * (len(shown) < len(truth))
        return errors.predictions(pd.concat(frames), self.target, residuals, subtitle, self.colours)

    def _answers(self, output: np.ndarray) -> dict[str, Any]:
        return {"actual": self.scores.truth, "predicted": output, "error": self.scores.truth - output}

    def _row_errors(self, output: np.ndarray) -> np.ndarray:
        return np.abs(self.scores.truth - output)


def compare_regressors(
    data: Any,
    target: Any = None,
    *,
    features: Sequence[Any] | None = None,
    models: Sequence[Any] | None = None,
    scaling: str = "standard",
    rank_by: str | None = None,
    seed: int = 0,
    folds: int = 5,
    group: Any = None,
    time: Any = None,
    **more: Any,
) -> RegressionResults:
    """Score models that predict the number `target`, on the same held-out rows.

    `data` is a path, a DataFrame or a table. Each of `models` is an id, (id, parameters) or a
    scikit-learn estimator. `more` takes `split`, `holdout`, `time_limit` and `progress`.
    """
    columns = {"target": target, "features": features, "group": group, "time": time}
    return compare(
        "regression",
        data,
        models=models,
        scaling=scaling,
        rank_by=rank_by,
        seed=seed,
        folds=folds,
        **columns,
        **more,
    )
