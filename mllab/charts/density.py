"""Densities as curves and heat maps."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.basics import ACCENT, DAY
from mllab.charts.style import GREY, Chart, colour_scale, legend, plain

MARGIN = 0.1  # of the width, for the rows that lie far out
LEAST_LETTERED = 0.05  # the shares of smaller heaps would crowd the axis, and show on hover


class Axis:
    """Evenly spaced values of one column; those of a date are days. Some `rows` may lie beyond them."""

    def __init__(self, name: str, values: np.ndarray, date: bool, rows: np.ndarray) -> None:
        self.name, self.date, self.unit = plain(name), date, DAY if date else 1
        self.values = values * self.unit
        self.least, self.most = float(np.nanmin(rows) * self.unit), float(np.nanmax(rows) * self.unit)

    def beyond(self, rows: np.ndarray) -> np.ndarray:
        return (rows * self.unit < self.values[0]) | (rows * self.unit > self.values[-1])

    @property
    def about(self) -> str:
        squeezed = self.least < self.values[0] or self.most > self.values[-1]
        return "The axis is squeezed at its end, to reach the furthest rows." if squeezed else ""

    def broken(self, field: str) -> Chart:
        """An x axis that takes in every row: what lies beyond its values is squeezed into a margin."""
        if not self.about:
            return self.encode(alt.X, field)
        low, high = float(self.values[0]), float(self.values[-1])
        stops, ticks = [(low, 0.0), (high, 1.0)], _round_values(low, high, self.unit)
        if self.least < low:
            stops, ticks = [(self.least, 0.01), (low, MARGIN), stops[1]], [self.least, *ticks]
        if self.most > high:
            stops, ticks = [*stops[:-1], (high, 1 - MARGIN), (self.most, 0.99)], [*ticks, self.most]
        scale = alt.Scale(
            type="utc" if self.date else "linear",
            domain=[value for value, _ in stops],
            range=[alt.ExprRef(f"{share} * width") for _, share in stops],
            nice=False,
            zero=alt.Undefined if self.date else False,
        )
        axis = alt.Axis(values=ticks, format="%Y-%m-%d" if self.date else ",.6~r", labelOverlap=True)
        return alt.X(f"{field}:{'T' if self.date else 'Q'}", title=self.name, scale=scale, axis=axis)

    def encode(self, channel: type, field: str) -> Chart:
        domain = [float(self.values[0]), float(self.values[-1])]
        scale = alt.Scale(domain=domain, nice=False, **({"type": "utc"} if self.date else {"zero": False}))
        return channel(
            f"{field}:{'T' if self.date else 'Q'}", title=self.name, scale=scale, axis=alt.Axis(tickCount=8)
        )

    def tooltip(self, field: str, name: str | None = None) -> alt.Tooltip:
        if self.date:
            return alt.Tooltip(f"{field}:T", title=name or self.name)
        return alt.Tooltip(f"{field}:Q", title=name or self.name, format=",.5~r")


def _round_values(low: float, high: float, unit: float) -> list[float]:
    """From five to twelve of them."""
    steps = 10 ** np.floor(np.log10((high - low) / unit / 12)) * np.array([1, 2, 5, 10]) * unit
    step = steps[(high - low) / steps <= 12][0]
    return (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).tolist()


def curves(
    heights: Mapping[str, np.ndarray],
    axis: Axis,
    rug: np.ndarray,
    bars: pd.DataFrame,
    heaps: pd.DataFrame,
    heading: alt.Title,
    legend_title: str | None = None,
) -> Chart:
    """`bars` and `heaps` are the rows' own. With a `legend_title`, each has the name of its curve."""
    x, y = axis.broken("x"), alt.Y("density:Q", title="Density", axis=alt.Axis(format="~g"))
    key = legend(legend_title)
    key.symbolOpacity = 1
    colour = alt.Color("name:N", scale=colour_scale(list(heights)), legend=key)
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
    shade = colour if legend_title else alt.ColorValue(GREY)
    bars = bars.assign(x=bars["left"] * axis.unit, x2=bars["right"] * axis.unit, zero=0.0)
    histogram = alt.Chart(bars).mark_rect(opacity=0.2 if legend_title else 0.35, clip=True, aria=False)
    counts = [
        axis.tooltip("x", "From"),
        axis.tooltip("x2", "To"),
        alt.Tooltip("rows:Q", title="Rows", format=","),
    ]
    rows = alt.Chart(pd.DataFrame({"x": rug * axis.unit, "far": axis.beyond(rug)})).encode(
        x, tooltip=axis.tooltip("x")
    )
    ticks = rows.mark_rule(color=GREY, opacity=0.45, aria=False)
    ticks = ticks.encode(y=alt.value("height"), y2=alt.value(alt.expr("height - 8")))
    far = rows.transform_filter("datum.far").mark_point(shape="triangle", filled=True, size=70, color=ACCENT)
    layers = [
        histogram.encode(x, y, shade, x2="x2:Q", y2="zero:Q", tooltip=counts),
        ticks,
        far.encode(y=alt.value(alt.expr("height - 6"))),
        *_stems(heaps, axis, shade),
    ]
    return alt.layer(*layers, *reversed(lines)).properties(title=heading, height=500)


def _stems(heaps: pd.DataFrame, axis: Axis, shade: Chart) -> list[Chart]:
    """A heap has no width, so its height is its share of the rows, on a scale of its own."""
    if heaps.empty:
        return []
    frame = heaps.assign(x=heaps["value"] * axis.unit, up=heaps["share"] / max(heaps["share"].max(), 0.5))
    tips = [axis.tooltip("x"), alt.Tooltip("share:Q", title="Share of the rows", format=".1%")]
    top = alt.YValue(alt.expr("height * (1 - 0.92 * datum.up)"))
    base = alt.Chart(frame).encode(axis.broken("x"), top, shade, tooltip=tips)
    return [
        base.mark_rule(strokeWidth=2).encode(y2=alt.value("height")),
        base.mark_circle(size=50, opacity=1),
        base.transform_filter(f"datum.share >= {LEAST_LETTERED}")
        .mark_text(dy=-11, fontSize=11)
        .encode(alt.Text("share:Q", format=".0%")),
    ]


def heat_maps(
    heights: Mapping[str, np.ndarray],
    across: Axis,
    up: Axis,
    points: Mapping[str, np.ndarray],
    heading: alt.Title,
) -> Chart:
    """A panel for each of `heights`, whose first index runs across. All share one scale of colour."""
    x, y = (values.ravel() for values in np.meshgrid(across.values, up.values, indexing="ij"))
    # The cells overlap a little, or seams would show.
    wide, tall = (0.56 * (axis.values[1] - axis.values[0]) for axis in (across, up))
    cells = pd.DataFrame({"x": x - wide, "x2": x + wide, "y": y - tall, "y2": y + tall, "cx": x, "cy": y})
    top = max(float(height.max()) for height in heights.values()) or 1.0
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
        rows = pd.DataFrame(points[name] * [across.unit, up.unit], columns=["cx", "cy"]).dropna()
        rows["x"], rows["y"] = rows["cx"].clip(*across.values[[0, -1]]), rows["cy"].clip(*up.values[[0, -1]])
        far = (rows["x"] != rows["cx"]) | (rows["y"] != rows["cy"])
        dots = (
            alt.Chart(rows[~far])
            .mark_circle(size=6, color="white", opacity=0.55, clip=True)
            .encode(*position)
        )
        edge = alt.Chart(rows[far]).mark_point(
            shape="triangle", filled=True, size=70, color=ACCENT, opacity=1
        )
        panel = heat.encode(*position, shade, x2="x2", y2="y2", tooltip=tips) + dots
        panel += edge.encode(*position, tooltip=tips[:2])
        panels.append(
            panel.properties(width=250, height=250, title=alt.Title(plain(name), fontSize=13, limit=250))
        )
    return alt.concat(*panels, columns=3, title=heading)
