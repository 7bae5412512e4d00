"""The regression page."""

from mllab.api.regression import RegressionResults
from mllab.ui import supervised
from mllab.ui.task_page import TaskPage
from mllab.ui.views import SCORES, View, draw, pick_models


def _predictions(results: RegressionResults) -> None:
    models = pick_models(results, "predictions")
    draw(results.predictions_chart(models))
    draw(results.residuals_chart(models))


show = TaskPage(
    "regression",
    "Predict a number from the other columns, and see which model does it best.",
    "Predict this column (the target)",
    [SCORES, View("Predictions", _predictions), View("Mistakes", supervised.mistakes)],
    under_answer=supervised.leaks,
).show
