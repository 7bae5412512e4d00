"""Comparing regressors."""

from typing import Any

import pandas as pd

from mllab.results.supervised import SupervisedResults
from mllab.tasks.regression import TASK
from mllab.views.regression import VIEWS


class RegressionResults(SupervisedResults):
    task = TASK
    views = VIEWS

    def predict_interval(self, rows: Any, level: float = 0.9, model: str | None = None) -> pd.DataFrame:
        """Each row's prediction, and a conformal interval that holds the true value this often."""
        return self.predictor(model).predict_interval(rows, level)
