"""Charts of one clustering."""

import altair as alt
import numpy as np
import pandas as pd

from mllab.charts.maps import colouring, point_size
from mllab.charts.style import GREY, Chart, plain, title

ELLIPSE_POINTS = 48


def _grid(
    frame: pd.DataFrame, rows: str, name: str | None, shade: alt.Color, dark: str, text: alt.Text
) -> Chart:
    """A coloured and labelled cell for each cluster and each of `rows`."""
    clusters = list(frame["cluster"].unique())
    axis = alt.Axis(labelAngle=0 if len(clusters) < 9 else -45, orient="top")
    base = alt.Chart(frame).encode(
        alt.X("cluster:N", title=None, sort=clusters, axis=axis),
        alt.Y(f"{rows}:N", title=name, sort=list(frame[rows].unique()), axis=alt.Axis(labelLimit=180)),
        tooltip=[
            alt.Tooltip("cluster:N", title="Cluster"),
            alt.Tooltip(f"{rows}:N", title=name or "Column"),
            alt.Tooltip(text.shorthand, title=text["title"], format=text["format"]),
        ],
    )
    ink = alt.when(dark).then(alt.value("white")).otherwise(alt.value("#222"))
    layers = [base.mark_rect(stroke="white").encode(shade), base.mark_text().encode(text, color=ink)]
    return alt.layer(*layers[: 2 if len(clusters) <= 20 else 1]).properties(height=alt.Step(28))


def against_labels(counts: pd.DataFrame, labels: str, model: str) -> Chart:
    frame = counts.rename_axis("label").reset_index().melt("label", var_name="cluster", value_name="rows")
    frame["share"] = frame["rows"] / frame.groupby("label")["rows"].transform("sum")
    shade = alt.Color("share:Q", scale=alt.Scale(domain=[0, 1], range=["#EEF4FA", "#08519C"]), legend=None)
    chart = _grid(
        frame,
        "label",
        plain(labels),
        shade,
        "datum.share > 0.5",
        alt.Text("rows:Q", title="Rows", format=","),
    )
    return chart.properties(
        title=title(f"Clusters against {labels}", f"{model}. Matched pairs lie on the diagonal.")
    )


def profile(frame: pd.DataFrame, model: str) -> Chart:
    """`frame` has cluster, trait and shift."""
    scale = alt.Scale(
        domain=[-2, 0, 2], range=["#0072B2", "#F7F7F7", "#D55E00"], clamp=True, interpolate="rgb"
    )
    text = alt.Text("shift:Q", title="Standard deviations", format="+.1f")
    chart = _grid(
        frame, "trait", None, alt.Color("shift:Q", scale=scale, legend=None), "abs(datum.shift) > 1.4", text
    )
    subtitle = f"{model}. Standard deviations above or below the whole table's mean."
    return chart.properties(title=title("What sets each cluster apart", subtitle))


def membership(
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


def palette(frame: pd.DataFrame) -> Chart:
    """`frame` has colour and share."""
    chart = alt.Chart(frame, title=title("The palette"), height=320).mark_bar(stroke=GREY, strokeWidth=0.5)
    return chart.encode(
        alt.X("colour:N", sort=None, title="Colour"),
        alt.Y("share:Q", title="Share of pixels", axis=alt.Axis(format="%")),
        alt.Color("colour:N", scale=None),
        tooltip=[
            alt.Tooltip("colour:N", title="Colour"),
            alt.Tooltip("share:Q", title="Share", format=".1%"),
        ],
    )
