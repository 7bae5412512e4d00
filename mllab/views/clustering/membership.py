"""A mixture's components, and how sure it is of each row."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.maps import colouring, point_size
from mllab.charts.style import Chart, plain, title
from mllab.tasks.clustering.describing import cluster_name
from mllab.tasks.clustering.views import plane
from mllab.views.blocks import csv_download, listing, plot
from mllab.views.clustering.maps import cluster_colours
from mllab.views.controls import Control, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

ELLIPSE_POINTS = 48


def membership_chart(results: ClusteringResults, model: str | None = None) -> Chart:
    id, problem = results.mixture(model), results.problem
    values, rows = results.values(id), problem.sample[problem.judged]
    means, shapes = values["means"], values["shapes"]
    if "map" in values:
        points, names = values["map"], ("t-SNE 1", "t-SNE 2")
    else:
        flat = plane(problem)
        points, means = (own * flat.scale + flat.shift for own in (problem.X[rows] @ flat.axes.T, means))
        shapes, names = shapes * np.outer(flat.scale, flat.scale), flat.names
    frame = pd.DataFrame({"row": rows + 1, "x": points[:, 0], "y": points[:, 1], "sure": values["sure"]})
    return _drawn(frame, cluster_colours(results, id, rows), means, shapes, names, results.name(id))


def _drawn(
    frame: pd.DataFrame,
    clusters: pd.Series,
    means: np.ndarray,
    shapes: np.ndarray,
    names: tuple[str, str],
    model: str,
) -> Chart:
    """`frame` has row, x, y and sure. `means` and `shapes` (covariances) are in the order of the clusters."""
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
        alt.Tooltip("row:Q", title="Row"),
        alt.Tooltip("cluster:N", title="Cluster"),
        alt.Tooltip("sure:Q", title="Probability", format=".1%"),
    ]
    angles, outlines = np.linspace(0, 2 * np.pi, ELLIPSE_POINTS), []
    for cluster, (mean, shape) in enumerate(zip(means[:20], shapes, strict=False)):
        lengths, axes = np.linalg.eigh(shape)
        across, up = mean[:, None] + 2 * axes * np.sqrt(lengths.clip(0)) @ [np.cos(angles), np.sin(angles)]
        outlines.append(pd.DataFrame({"cluster": str(cluster), "x": across, "y": up, "step": angles}))
    ellipses = alt.Chart(pd.concat(outlines)).mark_line(strokeWidth=1.5).encode(x, y, colour, order="step:Q")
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
            columns=lambda n: f"probability of {cluster_name(n)}"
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
