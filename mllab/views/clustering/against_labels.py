"""Clusters against groups that are already known."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt

from mllab.charts.heat_grid import heat_grid
from mllab.charts.style import BLUES, Chart, plain, title
from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.views.blocks import plot
from mllab.views.clustering.choices import model_and_k, other_k
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

MOST_DRAWN = 60


def confusion_chart(results: ClusteringResults, model: str | None = None) -> Chart:
    counts, labels = results.confusion(model).iloc[:, :MOST_DRAWN], results.study.target
    counts = counts.rename(columns=lambda n: results.cluster_name(n, model))
    frame = counts.rename_axis("label").reset_index().melt("label", var_name="cluster", value_name="rows")
    frame["share"] = frame["rows"] / frame.groupby("label")["rows"].transform("sum")
    shade = alt.Color("share:Q", scale=BLUES, legend=None)
    text = alt.Text("rows:Q", title="Rows", format=",")
    heading = title(
        f"Clusters against {labels}", f"{results.name(model)}. Matched pairs lie on the diagonal."
    )
    return heat_grid(frame, "label", plain(labels), shade, "datum.share > 0.5", text).properties(
        title=heading
    )


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    yield from other_k(results)
    names_a_row = results.confusion().sum(axis=1).min() < FEWEST_TO_SUMMARISE
    yield plot(confusion_chart(results), reveals_rows=bool(names_a_row))


AGAINST_LABELS = View(
    "labels",
    "Against labels",
    "Clusters",
    _blocks,
    model_and_k,
    lambda results: results.study.target is not None,
    reveals_rows=False,
    in_report=True,
    charts={"confusion": confusion_chart},
)
