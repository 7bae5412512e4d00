"""The scores, beside the chosen model's predictions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mllab.views.blocks import plot
from mllab.views.common.scores import scores_chart
from mllab.views.regression.predictions import predictions_chart
from mllab.views.view import OVERVIEW, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults


def _blocks(results: RegressionResults, chosen: Chosen) -> Blocks:
    yield plot(scores_chart(results), per_line=2)
    yield plot(predictions_chart(results, [results.entry().id]), per_line=2, reveals_rows=True)


REGRESSION_OVERVIEW = View("overview", "Overview", OVERVIEW, _blocks, reveals_rows=False, in_report=True)
