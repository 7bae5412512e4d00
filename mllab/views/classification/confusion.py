"""Which classes are mistaken for which."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.classes import confusion_matrix
from mllab.charts.style import BLUES, Chart, plain, title
from mllab.core.blocks import Grid, Text
from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.core.wording import quoted
from mllab.views.blocks import csv_download, listing, plot
from mllab.views.controls import Control, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

MOST_CLASSES_DRAWN, MOST_LABELLED = 60, 20
CELL = "cell"


def has_rare_class(results: ClassificationResults) -> bool:
    return bool(np.bincount(results.problem.y).min() < FEWEST_TO_SUMMARISE)


def confusion_chart(results: ClassificationResults, model: str | None = None) -> Chart:
    """A click selects a cell."""
    counts = confusion_matrix(results, model)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_CLASSES_DRAWN])
    names, cells = [str(results.classes[code]) for code in shown], np.ix_(shown, shown)
    index = pd.MultiIndex.from_product([names, names], names=["actual", "predicted"])
    frame = pd.DataFrame({"rows": counts[cells].ravel(), "share": shares[cells].ravel()}, index).reset_index()
    subtitle, target = f"{results.name(model)}, held-out rows", plain(results.target)
    if len(shown) < len(counts):
        subtitle += f", the {len(shown)} commonest classes"
    if threshold := results.thresholds.get(results.entry(model).id):
        subtitle += f"; {quoted(threshold.label)} from {threshold.percent} up"
    cell = alt.selection_point(CELL, fields=["actual", "predicted"])
    base = alt.Chart(frame).encode(
        alt.X("predicted:N", title=f"Predicted {target}", sort=names).axis(
            labelAngle=0 if len(names) < 7 else -45
        ),
        alt.Y("actual:N", title=f"Actual {target}", sort=names),
        tooltip=[
            alt.Tooltip("actual:N", title="Actual"),
            alt.Tooltip("predicted:N", title="Predicted"),
            alt.Tooltip("rows:Q", title="Rows", format=","),
            alt.Tooltip("share:Q", title="Of the actual class", format=".1%"),
        ],
    )
    shade = alt.Color("share:Q", scale=BLUES, legend=None)
    opacity = alt.when(cell).then(alt.value(1)).otherwise(alt.value(0.45))
    layers = [base.mark_rect(stroke="white").encode(shade, opacity=opacity).add_params(cell)]
    if len(names) <= MOST_LABELLED:
        ink = alt.when(alt.datum.share > 0.5).then(alt.value("white")).otherwise(alt.value("#222"))
        size = 15 if len(names) < 7 else 11
        layers.append(base.mark_text(fontSize=size).encode(text=alt.Text("rows:Q", format=","), color=ink))
    return alt.layer(
        *layers, title=title("Confusion matrix", subtitle), height=max(390, 150 + 10 * len(names))
    )


def _controls(results: ClassificationResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield Control(CELL, "", "selection", {})


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    shared: dict[str, Any] = {"per_line": 2, "reveals_rows": has_rare_class(results)}
    yield plot(confusion_chart(results), selection=CELL, **shared)
    report = results.class_report().rename(index=str).reset_index().rename(columns=str.capitalize)
    yield Grid(report, "Class by class", ["Precision", "Recall", "F1"], **shared)
    actual, predicted = (chosen[CELL].get(side) for side in ("actual", "predicted"))
    if all(label in map(str, results.classes) for label in (actual, predicted)):
        rows = results.confused_rows(actual, predicted)
        yield listing(
            results, rows, f"Held-out rows that are {quoted(actual)} and were called {quoted(predicted)}"
        )
        yield csv_download("Download these rows", lambda: rows, "confused_rows")
    else:
        yield Text("Click a cell to list its rows.", "hint")


CONFUSION = View(
    "confusion",
    "Confusion",
    "Performance",
    _blocks,
    _controls,
    reveals_rows=False,
    charts={"confusion": confusion_chart},
)
