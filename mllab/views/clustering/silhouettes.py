"""How well each row sits in its cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.colouring import colouring
from mllab.charts.style import GREY, Chart, row_tooltips, sample_of, title
from mllab.core.errors import InputError
from mllab.views.blocks import identities, listing, numbered_rows, plot
from mllab.views.clustering.choices import model_and_k, other_k
from mllab.views.clustering.maps import cluster_colours
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

MOST_LISTED = 20


def _widths(results: ClusteringResults, model: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the rows that have a silhouette, and each one's."""
    rows, widths = results.problem.sample[results.problem.shown], results.silhouettes(model).to_numpy()
    if np.isnan(widths).all():
        raise InputError("A silhouette needs at least two clusters, and one with several rows.")
    return rows[~np.isnan(widths)], widths[~np.isnan(widths)]


def silhouettes_chart(results: ClusteringResults, model: str | None = None) -> Chart:
    rows, widths = _widths(results, model)
    clusters = results.values(model)["labels"][rows]
    order = np.lexsort([-widths, clusters])
    rows, gap = rows[order], max(len(rows) / 100, 1)
    shown, colour = colouring(cluster_colours(results, model, rows), "cluster")
    start = np.arange(len(rows)) + gap * clusters[order]
    frame = pd.DataFrame(identities(results.table, rows))
    frame = frame.assign(width=widths[order], start=start, end=start + 1.3, zero=0, cluster=shown.to_numpy())
    tips = [
        *row_tooltips(frame),
        alt.Tooltip("cluster:N", title="Cluster"),
        alt.Tooltip("width:Q", title="Silhouette", format=".2f"),
    ]
    x = alt.X("width:Q", title="Silhouette", scale=alt.Scale(domain=[min(-0.1, float(widths.min())), 1]))
    y = alt.Y("start:Q", axis=None, scale=alt.Scale(reverse=True, nice=False))
    bars = alt.Chart(frame).mark_rect(aria=False).encode(x, y, colour, x2="zero:Q", y2="end:Q", tooltip=tips)
    mean = (
        alt.Chart(pd.DataFrame({"width": [widths.mean()]})).mark_rule(color=GREY, strokeDash=[4, 3]).encode(x)
    )
    subtitle = (
        f"{sample_of(len(rows), len(results.problem.X), 'rows').capitalize()}. The dashed line is the mean, "
        f"{widths.mean():.2f}. A row below 0 is nearer to another cluster."
    )
    heading = title(f"Silhouette of each row: {results.name(model)}", subtitle)
    return alt.layer(bars, mean).properties(title=heading, height=480)


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    yield from other_k(results)
    yield plot(silhouettes_chart(results))
    rows, widths = _widths(results, None)
    worst = widths.argsort(kind="stable")[:MOST_LISTED]
    clusters = cluster_colours(results, None, rows[worst]).astype(str)
    misfits = numbered_rows(results, rows[worst], silhouette=widths[worst], cluster=clusters)
    yield listing(results, misfits, "The rows that fit least")


SILHOUETTES = View(
    "silhouettes",
    "Silhouette by row",
    "Performance",
    _blocks,
    model_and_k,
    charts={"silhouettes": silhouettes_chart},
)
