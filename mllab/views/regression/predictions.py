"""Held-out predictions against the true values, and their residuals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.basics import MOST_POINTS
from mllab.charts.style import FREE, GREY, Chart, colour_scale, panels, plain, sample_of, title
from mllab.core.sampling import sample_rows
from mllab.views.blocks import plot
from mllab.views.controls import some_models
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults

MOST_DOTS = 1000  # for one model
WORST_KEPT = 30  # of each model's misses, which a sample would lose


def predictions_chart(results: RegressionResults, models: Sequence[str] | None = None) -> Chart:
    target = plain(results.target)
    x = alt.X("actual:Q", title=f"Actual {target}", scale=FREE)
    dots, guide = (
        alt.Y(field, title=f"Predicted {target}", scale=FREE) for field in ("predicted:Q", "actual:Q")
    )
    return _drawn(results, models, "Predicted against actual", x, dots, guide)


def residuals_chart(results: RegressionResults, models: Sequence[str] | None = None) -> Chart:
    x = alt.X("predicted:Q", title=f"Predicted {plain(results.target)}", scale=FREE)
    return _drawn(
        results, models, "Residuals", x, alt.Y("error:Q", title="Actual minus predicted"), alt.datum(0)
    )


def _drawn(
    results: RegressionResults, models: Sequence[str] | None, name: str, x: alt.X, y: alt.Y, guide: Any
) -> Chart:
    ids, truth, frames = results.leading(models), results.scores.truth, []
    sample = sample_rows(len(truth), min(MOST_DOTS, MOST_POINTS // len(ids)) - WORST_KEPT)
    for id in ids:
        errors = truth - results.output(id)
        shown = np.union1d(sample, np.argsort(-np.abs(errors))[:WORST_KEPT])
        cells = {
            "row": results.table.row_numbers(results.tested_rows[shown]),
            "actual": truth[shown],
            "error": errors[shown],
        }
        frames.append(
            pd.DataFrame({"model": results.labels[id], "predicted": results.output(id)[shown], **cells})
        )
    frame, colours = pd.concat(frames), results.colours(ids)
    dots = alt.Chart().mark_circle(size=28 if len(sample) < 500 else 16, opacity=0.55, aria=False)
    dots = dots.encode(
        x,
        y,
        color=alt.Color("model:N", scale=colour_scale(list(colours), colours), legend=None),
        tooltip=[
            alt.Tooltip("row:Q", title="Row"),
            alt.Tooltip("actual:Q", title="Actual", format=",.5~r"),
            alt.Tooltip("predicted:Q", title="Predicted", format=",.4~r"),
        ],
    )
    line = alt.Chart().mark_line(color=GREY, strokeDash=[4, 3], strokeWidth=1.5).encode(x, y=guide)
    rows = sample_of(len(sample), len(truth))
    if len(sample) < len(truth):
        rows += ", and the worst misses"
    if len(ids) == 1:
        return alt.layer(
            dots, line, data=frame, title=title(name, f"{results.name(ids[0])}, {rows}"), height=390
        )
    return panels(alt.layer(dots, line, data=frame), list(colours), title(name, rows.capitalize()))


def _blocks(results: RegressionResults, chosen: Chosen) -> Blocks:
    yield plot(predictions_chart(results, chosen["models"]))
    yield plot(residuals_chart(results, chosen["models"]))


PREDICTIONS = View(
    "predictions",
    "Predicted vs actual",
    "Performance",
    _blocks,
    lambda results, chosen: [some_models(results, results.leading(None))],
    charts={"predictions": predictions_chart, "residuals": residuals_chart},
)
