"""The regression page."""

import streamlit as st

from mllab.api.regression import RegressionResults
from mllab.ui import supervised
from mllab.ui.predict import PREDICT
from mllab.ui.task_page import TaskPage
from mllab.ui.views import SCORES, View, draw, pick_models


def _predictions(results: RegressionResults) -> None:
    models = pick_models(results, "predictions")
    draw(results.predictions_chart(models))
    draw(results.residuals_chart(models))


def _curves(results: RegressionResults) -> None:
    draw(results.curves_chart(pick_models(results, "curves", len(results.finished))))


def _descent(results: RegressionResults) -> None:
    draw(results.descent_chart())
    runs, _ = results.descents()
    fates = runs.pivot_table("fate", "rate", "scaled", aggfunc="last").rename_axis("Learning rate")
    st.dataframe(fates.rename(columns={False: "Without scaling", True: "With scaling"}), width=520)


show = TaskPage(
    "regression",
    "Predict a number from the other columns, and see which model does it best.",
    "Predict this column (the target)",
    [
        SCORES,
        View("Fitted curves", _curves, lambda results: bool(results.only_feature)),
        View("Predicted vs actual", _predictions),
        supervised.MISTAKES,
        *supervised.UNDERSTANDING,
        View("Gradient descent", _descent),
        supervised.IMPROVE,
        PREDICT,
    ],
    under_answer=supervised.leaks,
).show
