"""Each model's curve through the rows, when there is a single feature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.basics import MOST_POINTS
from mllab.charts.style import COLOURS, FREE, GREY, Chart, panels, plain, sample_of, title, tooltips
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.tasks.supervised import inspection
from mllab.views.blocks import plot
from mllab.views.controls import some_models
from mllab.views.view import View

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults

MOST_DOTS, STEPS = 400, 200


def _only_feature(results: RegressionResults) -> str | None:
    first, *others = results.features
    return first if not others and results.table.frame[first].dtype.kind in "iufM" else None


def curves_chart(results: RegressionResults, models: Sequence[str] | None = None) -> Chart:
    if not (name := _only_feature(results)):
        raise InputError("Fitted curves need a single feature that is a number or a date.")
    x, y = results.table.frame[name].iloc[results.problem.rows], results.problem.y
    ids = results.leading(models, len(results.finished))
    grid = pd.Series([x.min(), x.max()]).quantile(np.linspace(0, 1, min(STEPS, MOST_POINTS // len(ids))))
    question = {"fold": None, "X": results.problem.encoder.transform(grid.to_frame(name))}
    curves = pd.concat(
        pd.DataFrame(
            {"model": results.labels[id], "x": grid, "y": results.ask(id, inspection.probe, [question])[0]}
        )
        for id in ids
    )
    points, margin = pd.DataFrame({"x": x, "y": y}).iloc[sample_rows(len(x), MOST_DOTS)], np.ptp(y) / 5
    shared = {
        "x": alt.X("x:T" if x.dtype.kind == "M" else "x:Q", title=plain(name), scale=FREE),
        # Curves that run wild are cut off.
        "y": alt.Y("y:Q", title=plain(results.target)).scale(domain=[y.min() - margin, y.max() + margin]),
        "tooltip": tooltips(points, x=name, y=results.target),
    }
    dots = alt.Chart(points).mark_circle(color=GREY, size=22, opacity=0.6, aria=False).encode(**shared)
    drawn = alt.Chart().mark_line(clip=True, color=COLOURS[0]).encode(**shared)
    heading = title(
        "Fitted curves", f"Fitted on all rows; the dots are {sample_of(len(points), len(x), 'rows')}"
    )
    return panels(alt.layer(dots, drawn, data=curves), [results.labels[id] for id in ids], heading)


FITTED_CURVES = View(
    "fitted_curves",
    "Fitted curves",
    "Explain",
    lambda results, chosen: [plot(curves_chart(results, chosen["models"]))],
    lambda results, chosen: [some_models(results, results.finished)],
    _only_feature,
    charts={"curves": curves_chart},
)
