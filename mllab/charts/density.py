"""Densities as curves and heat maps."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.style import GREY, Chart, colour_scale, legend, plain

DAY = 86_400_000  # in milliseconds, which is how a chart counts time


class Axis:
    """Evenly spaced values of one column. Those of a date are days."""

    def __init__(self, name: str, values: np.ndarray, date: bool) -> None:
        self.name, self.date, self.unit = plain(name), date, DAY if date else 1
        self.values = values * self.unit

    def encode(self, channel: type, field: str) -> Chart:
        domain = [float(self.values[0]), float(self.values[-1])]
        scale = alt.Scale(domain=domain, nice=False, **({"type": "utc"} if self.date else {"zero": False}))
        return channel(
            f"{field}:{'T' if self.date else 'Q'}", title=self.name, scale=scale, axis=alt.Axis(tickCount=8)
        )

    def tooltip(self, field: str) -> alt.Tooltip:
        if self.date:
            return alt.Tooltip(f"{field}:T", title=self.name)
        return alt.Tooltip(f"{field}:Q", title=self.name, format=",.5~r")


def curves(
    heights: Mapping[str, np.ndarray],
    axis: Axis,
    rug: np.ndarray,
    heading: alt.Title,
    colours: dict[str, str] | None,
    legend_title: str | None = None,
) -> Chart:
    x, y = axis.encode(alt.X, "x"), alt.Y("density:Q", title="Density", axis=alt.Axis(format="~g"))
    colour = alt.Color("name:N", scale=colour_scale(list(heights), colours), legend=legend(legend_title))
    tips = [
        alt.Tooltip("name:N", title=plain(legend_title or "Model")),
        axis.tooltip("x"),
        alt.Tooltip("density:Q", title="Density", format=".3~g"),
    ]
    lines = [
        alt.Chart(pd.DataFrame({"name": name, "x": axis.values, "density": height}))
        .mark_line(strokeWidth=2)
        .encode(x, y, colour, tooltip=tips)
        for name, height in heights.items()
    ]
    ticks = alt.Chart(pd.DataFrame({"x": rug * axis.unit})).mark_rule(color=GREY, opacity=0.45, clip=True)
    ticks = ticks.encode(
        x, y=alt.value("height"), y2=alt.value(alt.expr("height - 10")), tooltip=axis.tooltip("x")
    )
    return alt.layer(ticks, *reversed(lines)).properties(title=heading, height=420)


def heat_maps(
    heights: Mapping[str, np.ndarray],
    across: Axis,
    up: Axis,
    points: Mapping[str, np.ndarray],
    heading: alt.Title,
) -> Chart:
    """A panel for each of `heights`, whose first index runs across. All share one scale of colour."""
    x, y = (values.ravel() for values in np.meshgrid(across.values, up.values, indexing="ij"))
    wide, tall = (
        0.56 * (axis.values[1] - axis.values[0]) for axis in (across, up)
    )  # overlapping, or seams show
    cells = pd.DataFrame({"x": x - wide, "x2": x + wide, "y": y - tall, "y2": y + tall, "cx": x, "cy": y})
    top = max(float(height.max()) for height in heights.values())
    shade = alt.Color(
        "density:Q",
        scale=alt.Scale(scheme="viridis", type="sqrt", domain=[0, top]),
        legend=alt.Legend(title="Density", orient="bottom", format=".2~g", gradientLength=240, tickCount=3),
    )
    position = across.encode(alt.X, "x"), up.encode(alt.Y, "y")
    tips = [across.tooltip("cx"), up.tooltip("cy"), alt.Tooltip("density:Q", title="Density", format=".3~g")]
    panels = []
    for name, height in heights.items():
        heat = alt.Chart(cells.assign(density=height.ravel())).mark_rect(clip=True)
        rows = alt.Chart(pd.DataFrame(points[name] * [across.unit, up.unit], columns=["x", "y"]))
        dots = rows.mark_circle(size=6, color="white", opacity=0.55, clip=True).encode(*position)
        panel = heat.encode(*position, shade, x2="x2", y2="y2", tooltip=tips) + dots
        panels.append(
            panel.properties(width=250, height=250, title=alt.Title(plain(name), fontSize=13, limit=250))
        )
    return alt.concat(*panels, columns=3, title=heading)
