"""Distances on a map against those in the table."""

import altair as alt
import pandas as pd

from mllab.charts.style import Chart, colour_scale, panels, title


def shepard(frame: pd.DataFrame, colours: dict[str, str]) -> Chart:
    """`frame` has model, real and drawn: the distances of some pairs of rows."""
    names = list(frame["model"].unique())
    dots = alt.Chart(frame).mark_circle(size=14, opacity=0.5, aria=False)
    dots = dots.encode(
        alt.X("real:Q", title="Distance in the table"),
        alt.Y("drawn:Q", title="Distance on the map", axis=alt.Axis(format="%")),
        alt.Color("model:N", scale=colour_scale(names, colours), legend=None),
        tooltip=[
            alt.Tooltip("real:Q", title="In the table", format=".3~r"),
            alt.Tooltip("drawn:Q", title="On the map, of its longest", format=".0%"),
        ],
    )
    subtitle = "Each dot is a pair of rows. The closer to a rising line, the better."
    return panels(dots, names, title("Distances before and after", subtitle))
