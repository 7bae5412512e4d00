"""Charts of principal components."""

from functools import partial

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.maps import colouring, point_size
from mllab.charts.style import COLOURS, GREY, Chart, plain, title

CHOSEN = COLOURS[5]
INK = "#1A1A1A"


def _count_axis(frame: pd.DataFrame, name: str, field: str = "count") -> alt.X:
    scale = alt.Scale(domain=[0.5, len(frame) + 0.5], nice=False)
    axis = alt.Axis(format="d", tickMinStep=1, tickCount=min(len(frame), 10), grid=False)
    return alt.X(f"{field}:Q", title=name, scale=scale, axis=axis)


def scree(frame: pd.DataFrame, kept: int) -> Chart:
    """`frame` has count and share."""
    bars = alt.Chart(frame.assign(start=frame["count"] - 0.4, end=frame["count"] + 0.4, zero=0.0))
    return (
        bars.mark_rect()
        .encode(
            _count_axis(frame, "Component", "start"),
            alt.Y("share:Q", title="Share of the variance", axis=alt.Axis(format="%")),
            x2="end:Q",
            y2="zero:Q",
            color=alt.when(alt.datum["count"] <= kept).then(alt.value(COLOURS[0])).otherwise(alt.value(GREY)),
            tooltip=[
                alt.Tooltip("count:Q", title="Component"),
                alt.Tooltip("share:Q", title="Share", format=".2%"),
            ],
        )
        .properties(title=title("Variance of each component", "The scree plot. Those kept are blue."))
    )


def by_count(frame: pd.DataFrame, kept: int, measure: str, number_format: str, heading: alt.Title) -> Chart:
    """`frame` has count and value. The count that is kept is marked."""
    base = alt.Chart(frame).encode(
        _count_axis(frame, "Components kept"),
        alt.Y("value:Q", title=measure, axis=alt.Axis(format="%" if "%" in number_format else "~r")),
        tooltip=[
            alt.Tooltip("count:Q", title="Components"),
            alt.Tooltip("value:Q", title=measure, format=number_format),
        ],
    )
    line = base.mark_line(color=COLOURS[0], point=alt.OverlayMarkDef(size=18, color=COLOURS[0]))
    mark = base.transform_filter(alt.datum["count"] == kept).mark_circle(size=160, opacity=1, color=CHOSEN)
    return (line + mark).properties(title=heading)


def loadings(weights: pd.DataFrame, subtitle: str) -> Chart:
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


def biplot(points: pd.DataFrame, weights: pd.DataFrame, colour: pd.Series | None, subtitle: str) -> Chart:
    """Rows as points, indexed by their number, and columns as rays. The two columns name the axes."""
    across, up = map(plain, points.columns)
    frame = points.set_axis(["x", "y"], axis=1).reset_index(names="row")
    place = alt.X("x:Q", title=across).axis(tickCount=8), alt.Y("y:Q", title=up).axis(tickCount=8)
    tips, looks = [alt.Tooltip("row:Q", title="Row")], []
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
