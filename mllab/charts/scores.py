"""The leaderboard as a chart."""

from typing import Any

import altair as alt
import pandas as pd

from mllab.charts.style import Chart, colour_scale, plain, title


def scores(frame: pd.DataFrame, metric: str, subtitle: str, colours: dict[str, str]) -> Chart:
    """`frame` has model, score, low and high, best first. The interval may be missing."""
    names = list(frame["model"])
    # One hopeless model would squeeze all the others into a dot.
    first, third = frame["score"].quantile([0.25, 0.75])
    reach = 10 * max(third - first, abs(frame["score"].iloc[0]) / 2)
    near = frame[(frame["score"] - frame["score"].iloc[0]).abs() <= (reach or float("inf"))]
    if len(near) < len(frame):
        subtitle += f" Off the scale: {', '.join(frame['model'].drop(near.index))}."
    base = alt.Chart(near).encode(
        y=alt.Y("model:N", sort=names, title=None, axis=alt.Axis(labelLimit=190, labelOverlap=False)),
        color=alt.Color("model:N", scale=colour_scale(names, colours), legend=None),
        tooltip=[
            alt.Tooltip("model:N", title="Model"),
            alt.Tooltip("score:Q", title=plain(metric), format=",.4~r"),
            alt.Tooltip("low:Q", title="From", format=",.4~r"),
            alt.Tooltip("high:Q", title="To", format=",.4~r"),
        ],
    )
    axis: dict[str, Any] = {"title": plain(metric), "scale": alt.Scale(zero=False)}
    bars = base.mark_rule(strokeWidth=2.5).encode(alt.X("low:Q", **axis), x2="high:Q")
    dots = base.mark_circle(size=90, opacity=1).encode(alt.X("score:Q", **axis))
    layers = [bars, dots] if near["low"].notna().any() else [dots]
    return alt.layer(*layers).properties(title=title(f"{metric} by model", subtitle), height=alt.Step(24))
