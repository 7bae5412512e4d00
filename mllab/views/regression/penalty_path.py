"""How the coefficients of a penalised regression shrink as the penalty grows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from mllab.charts.lines import line_chart
from mllab.charts.style import Chart, sample_of, title
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.tasks.supervised import inspection
from mllab.views.blocks import plot
from mllab.views.controls import one_model
from mllab.views.view import View

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults


def path_chart(results: RegressionResults, model: str = "lasso") -> Chart:
    able = [id for id, one in results.task.models.items() if "penalty_path" in one.can]
    if model not in able:
        raise InputError(f"Only these models have a path: {', '.join(able) or 'none'}.")
    [found] = results.compute([Trial(inspection.penalty_path, Entry(model, model))])
    frame = pd.concat(
        pd.DataFrame({"series": name, "x": found["alphas"], "y": path})
        for name, path in zip(found["names"], found["path"], strict=True)
    )
    count = len(results.problem.y)
    subtitle = f"The largest coefficients, fitted on {sample_of(inspection.PATH_ROWS, count, 'rows')}"
    heading = title(f"{results.task.models[model].label} path", subtitle)
    return line_chart(frame, heading, "Penalty (alpha)", f"{results.target} per standard deviation", log=True)


PENALTY_PATH: View[RegressionResults] = View(
    "path",
    "Penalty path",
    "Improve",
    lambda results, chosen: [plot(path_chart(results, results.entry(chosen["model"]).model))],
    lambda results, chosen: [one_model(results, results.able_to("penalty_path"))],
    lambda results: results.able_to("penalty_path"),
    charts={"path": path_chart},
)
