"""Rows and columns on any two principal components, and the loadings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.pca import centred, component_weights
from mllab.charts.basics import INK, MOST_POINTS
from mllab.charts.colouring import colouring
from mllab.charts.maps import point_size
from mllab.charts.style import COLOURS, GREY, Chart, plain, row_tooltips, sample_of, title
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.views.blocks import csv_download, identities, plot
from mllab.views.controls import Control, choice
from mllab.views.reduction.drawing import colour_control, colour_values
from mllab.views.reduction.variance import component_options
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

MOST_LOADINGS, MOST_RAYS = 25, 8


def loadings_chart(results: ReductionResults, components: Sequence[int] = range(1, 6)) -> Chart:
    weights = component_weights(results, [n for n in components if n <= len(results.variance)])
    subtitle = "How much each column counts in each component."
    if len(weights) > MOST_LOADINGS:
        subtitle += f" The {MOST_LOADINGS} strongest of {len(weights):,}."
    return _loadings(_strongest(weights, MOST_LOADINGS), subtitle)


def biplot_chart(results: ReductionResults, across: int = 1, up: int = 2, colour: str | None = None) -> Chart:
    if across == up:
        raise InputError("Choose two different components.")
    weights, rows = component_weights(results, [across, up]), sample_rows(len(results.problem.X), MOST_POINTS)
    names = [f"PC{n} ({results.variance.at[n, 'share']:.1%} of the variance)" for n in (across, up)]
    points = pd.DataFrame(centred(results, rows) @ weights.to_numpy(), columns=names)
    subtitle = (
        f"{sample_of(len(rows), len(results.problem.X), 'rows').capitalize()}. A column grows along its ray."
    )
    if len(weights) > MOST_RAYS:
        subtitle += f" The {MOST_RAYS} longest rays are drawn."
    shade, named = colour_values(results, colour, rows), identities(results.table, rows)
    return _biplot(points, _strongest(weights, MOST_RAYS), shade, named, subtitle)


def _strongest(weights: pd.DataFrame, most: int) -> pd.DataFrame:
    return weights.iloc[np.sort(np.argsort(-(weights**2).sum(axis=1).to_numpy())[:most])]


def _loadings(weights: pd.DataFrame, subtitle: str) -> Chart:
    """`weights` has a row for each of the table's columns and a column for each component."""
    frame = weights.rename_axis(index="column", columns="component").stack().rename("weight").reset_index()
    base = alt.Chart(frame).encode(
        alt.X("component:N", sort=None, title=None, axis=alt.Axis(orient="top", labelAngle=0)),
        alt.Y("column:N", sort=None, title=None, axis=alt.Axis(labelLimit=180, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("column:N", title="Column"),
            alt.Tooltip("component:N", title="Component"),
            alt.Tooltip("weight:Q", title="Loading", format=".3f"),
        ],
    )
    scale = alt.Scale(domain=[-1, 0, 1], range=["#2B8CCB", "#F2F2F2", "#E8772E"], interpolate="rgb")
    cells = base.mark_rect().encode(alt.Color("weight:Q", scale=scale, legend=None))
    numbers = base.mark_text(color=INK).encode(alt.Text("weight:Q", format=".2f"))
    return (cells + numbers).properties(title=title("Loadings", subtitle), height=alt.Step(24))


def _biplot(
    points: pd.DataFrame,
    weights: pd.DataFrame,
    colour: pd.Series | None,
    named: dict[str, Any],
    subtitle: str,
) -> Chart:
    """Rows as points, and columns as rays. The two columns of `points` name the axes."""
    across, up = map(plain, points.columns)
    frame = points.set_axis(["x", "y"], axis=1).assign(**named)
    place = alt.X("x:Q", title=across).axis(tickCount=8), alt.Y("y:Q", title=up).axis(tickCount=8)
    tips, looks = row_tooltips(frame), []
    if colour is not None:
        shown, encoding = colouring(colour)
        frame["colour"], looks = shown.to_numpy(), [encoding]
        tips.append(alt.Tooltip(encoding.shorthand, title=plain(colour.name)))
    dots = alt.Chart(frame).mark_circle(
        size=1.5 * point_size(len(frame)), opacity=0.6, color=COLOURS[0], aria=False
    )
    # One factor for both axes, so that the rays keep their directions and end among the points.
    stretch = 0.9 * np.abs(points).quantile(0.99).max() / (np.abs(weights.to_numpy()).max() or 1)
    ends = (weights * stretch).set_axis(["x", "y"], axis=1).reset_index(names="column").assign(zero=0.0)
    ends["label"] = _apart(ends, gap=0.042 * np.ptp(frame["y"]))
    rays = alt.Chart(ends).encode(*place, tooltip=alt.Tooltip("column:N", title="Column"))
    lettering = partial(
        rays.encode(alt.Y("label:Q", title=up), text="column:N").mark_text,
        fontWeight="bold",
        fontSize=12,
        limit=alt.expr("max(width / 4, 80)"),
        align=alt.expr("datum.x < 0 ? 'right' : 'left'"),
        dx=alt.expr("datum.x < 0 ? -4 : 4"),
    )
    return alt.layer(
        dots.encode(*place, *looks, tooltip=tips),
        rays.mark_rule(color=GREY, strokeWidth=1.5).encode(x2="zero:Q", y2="zero:Q"),
        lettering(stroke="white", strokeWidth=4, strokeJoin="round"),  # a halo, for points and dark themes
        lettering(color=INK),
    ).properties(title=title("Rows and columns together (biplot)", subtitle), height=560)


def _apart(ends: pd.DataFrame, gap: float) -> pd.Series:
    """Heights for the rays' names: on each side, at least `gap` above the name below."""

    def spread(heights: pd.Series) -> pd.Series:
        steps = gap * np.arange(len(heights))
        return (heights - steps).cummax() + steps

    return ends["y"].sort_values().groupby(ends["x"] < 0).transform(spread)


def _controls(results: ReductionResults, chosen: Chosen) -> Iterator[Control]:
    components = component_options(results)
    yield choice("across", "Across", components, 1)
    yield choice("up", "Up", components, 2)
    yield colour_control(results)


def _blocks(results: ReductionResults, chosen: Chosen) -> Blocks:
    yield plot(biplot_chart(results, chosen["across"], chosen["up"], chosen["colour"]))
    yield plot(loadings_chart(results, sorted({1, 2, 3, 4, 5, chosen["across"], chosen["up"]})))
    yield csv_download(
        "Download the loadings", lambda: results.loadings.reset_index(names="column"), "loadings"
    )


BIPLOT = View(
    "biplot",
    "Biplot",
    "PCA",
    _blocks,
    _controls,
    lambda results: results.has_pca,
    in_report=True,
    charts={"biplot": biplot_chart, "loadings": loadings_chart},
)
