"""ROC, precision-recall and calibration curves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.calibration import calibration_curve

from mllab.charts.style import GREY, Chart, colour_scale, title
from mllab.core.errors import InputError
from mllab.core.wording import quoted
from mllab.views.blocks import plot
from mllab.views.controls import some_models
from mllab.views.view import View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

CURVE_POINTS = 200


def roc_chart(results: ClassificationResults, models: Sequence[str] | None = None) -> Chart:
    axes = ("False positive rate", "True positive rate")
    return _curves(results, "ROC curve", models, lambda *found: metrics.roc_curve(*found)[:2], axes, (0, 1))


def precision_recall_chart(results: ClassificationResults, models: Sequence[str] | None = None) -> Chart:
    share = float(np.mean(results.scores.truth == results.focus))
    return _curves(
        results,
        "Precision and recall",
        models,
        lambda *found: metrics.precision_recall_curve(*found)[1::-1],
        ("Recall", "Precision"),
        (share, share),
    )


def calibration_chart(results: ClassificationResults, models: Sequence[str] | None = None) -> Chart:
    bins = int(np.clip(len(results.scores.truth) // 30, 3, 10))
    return _curves(
        results,
        "Calibration",
        models,
        lambda *found: calibration_curve(*found, n_bins=bins, strategy="quantile")[::-1],
        ("Predicted probability", "Share that had the class"),
        (0, 1),
    )


def _curves(
    results: ClassificationResults,
    name: str,
    models: Sequence[str] | None,
    trace: Callable[[np.ndarray, np.ndarray], Any],
    axes: tuple[str, str],
    guide: tuple[float, float],
) -> Chart:
    """Overlaid curves in the unit square. The `guide` joins two heights."""
    code, ids, frames = results.focus, results.leading(models), []
    member, label = results.scores.truth == code, quoted(results.classes[code])
    if member.all() or not member.any():
        raise InputError(f"The held-out rows need both {label} and another class.")
    for id in ids:
        across, up = trace(member, np.clip(results.output(id)[:, code], 0, 1))
        kept = np.unique(np.linspace(0, len(across) - 1, CURVE_POINTS).astype(int))
        frames.append(
            pd.DataFrame({"model": results.labels[id], "x": across[kept], "y": up[kept], "step": kept})
        )
    looks: dict[str, Any] = {"scale": alt.Scale(domain=[0, 1]), "axis": alt.Axis(format="%", tickCount=5)}
    x = alt.X("x:Q", title=axes[0], **looks)
    y = alt.Y("y:Q", title=axes[1], **looks)
    colours = results.colours(ids)
    key = alt.Legend(title=None, orient="bottom", columns=1, labelLimit=260)
    drawn = alt.Chart(pd.concat(frames)).mark_line(point=name == "Calibration")
    drawn = drawn.encode(
        x,
        y,
        alt.Color("model:N", scale=colour_scale(list(colours), colours), legend=key),
        order="step:Q",
        tooltip=[
            alt.Tooltip("model:N", title="Model"),
            alt.Tooltip("x:Q", title=axes[0], format=".1%"),
            alt.Tooltip("y:Q", title=axes[1], format=".1%"),
        ],
    )
    dashes = alt.Chart(pd.DataFrame({"x": [0, 1], "y": guide})).mark_line(color=GREY, strokeDash=[4, 3])
    heading = title(name, f"Held-out rows: {label} against the rest")
    return alt.layer(dashes.encode(x, y), drawn, title=heading, height=430)


CHARTS = {"roc": roc_chart, "precision_recall": precision_recall_chart, "calibration": calibration_chart}
CURVES: View[ClassificationResults] = View(
    "curves",
    "ROC curves",
    "Performance",
    lambda results, chosen: (plot(chart(results, chosen["models"]), per_line=3) for chart in CHARTS.values()),
    lambda results, chosen: [some_models(results, results.leading(None))],
    reveals_rows=False,
    in_report=True,
    charts=CHARTS,
)
