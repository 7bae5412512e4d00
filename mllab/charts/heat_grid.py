"""A coloured and labelled cell for each cluster and each row."""

import altair as alt
import pandas as pd

from mllab.charts.style import Chart


def heat_grid(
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
