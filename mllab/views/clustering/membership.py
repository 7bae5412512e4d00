"""A mixture's components, and how sure it is of each row."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.colouring import colouring
from mllab.charts.maps import point_size
from mllab.charts.style import Chart, plain, row_tooltips, title
from mllab.tasks.clustering.on_map import as_drawn
from mllab.views.blocks import csv_download, identities, listing, plot
from mllab.views.clustering.maps import cluster_colours
from mllab.views.controls import Control, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

ELLIPSE_POINTS, MOST_ELLIPSES = 48, 20


def membership_chart(results: ClusteringResults, model: str | None = None) -> Chart:
    id, problem = results.mixture(model), results.problem
    values, rows = results.values(id), problem.sample[problem.shown]
    angles = np.linspace(0, 2 * np.pi, ELLIPSE_POINTS)
    lengths, axes = np.linalg.eigh(values["shapes"][:MOST_ELLIPSES])
    circle = 2 * np.sqrt(lengths.clip(0))[..., None] * [np.cos(angles), np.sin(angles)]
    rims = np.vstack((axes @ circle).swapaxes(1, 2) + values["means"][:MOST_ELLIPSES, None])
    if "map" in values:
        points, names = np.vstack([values["map"], rims]), ("t-SNE 1", "t-SNE 2")
    else:
        points, names = as_drawn(problem, np.vstack([problem.X[rows] @ problem.plane.axes.T, rims]))
    frame = pd.DataFrame(points[: len(rows)], columns=["x", "y"])
    frame = frame.assign(**identities(results.table, rows), sure=values["sure"])
    clusters = cluster_colours(results, id, rows)
    outlines = pd.DataFrame(points[len(rows) :], columns=["x", "y"]).assign(step=np.tile(angles, len(axes)))
    outlines["cluster"] = np.resize(clusters.cat.categories, len(axes)).repeat(ELLIPSE_POINTS)
    return _drawn(frame, clusters, outlines, names, results.name(id))


def _drawn(
    frame: pd.DataFrame, clusters: pd.Series, outlines: pd.DataFrame, names: tuple[str, str], model: str
) -> Chart:
    """`frame` has row, x, y, sure and any name. `outlines` has the ellipses' cluster, x, y and step."""
    shown, colour = colouring(clusters, "cluster")
    x, y = (
        channel(f"{field}:Q", title=plain(name), scale=alt.Scale(zero=False))
        for channel, field, name in zip((alt.X, alt.Y), "xy", names, strict=True)
    )
    size = point_size(len(frame))
    points = alt.Chart(frame.assign(cluster=shown.to_numpy())).mark_circle(opacity=0.8)
    doubt = alt.Size(
        "sure:Q", scale=alt.Scale(domain=[0.5, 1], range=[4 * size + 40, size], clamp=True), legend=None
    )
    tips = [
        *row_tooltips(frame),
        alt.Tooltip("cluster:N", title="Cluster"),
        alt.Tooltip("sure:Q", title="Probability", format=".1%"),
    ]
    ellipses = alt.Chart(outlines).mark_line(strokeWidth=1.5).encode(x, y, colour, order="step:Q")
    subtitle = "Ellipses reach two standard deviations. Larger points are less certain."
    chart = alt.layer(points.encode(x, y, colour, doubt, tooltip=tips), ellipses)
    return chart.properties(title=title(f"{model}: membership", subtitle), height=460)


def _controls(results: ClusteringResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results, results.mixtures)
    yield Control("list", "List each row's probabilities, the least certain first", "toggle", False)


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    yield plot(membership_chart(results, chosen["model"]))
    if chosen["list"]:
        chances = results.probabilities(chosen["model"]).rename(
            columns=lambda n: f"probability of {results.cluster_name(n, chosen['model'])}"
        )
        order = chances.max(axis=1).to_numpy().argsort(kind="stable")
        yield listing(results, results.with_columns(chances.iloc[order], order, first=True))
        whole = partial(results.with_columns, chances, results.problem.rows)
        yield csv_download("Download the probabilities", whole, "membership")


MEMBERSHIP = View(
    "membership",
    "Membership",
    "Clusters",
    _blocks,
    _controls,
    lambda results: results.mixtures,
    charts={"membership": membership_chart},
)
