"""A line for each series."""

import altair as alt
import pandas as pd

from mllab.charts.style import FREE, Chart, colour_scale, legend, plain, tooltips


def line_chart(
    frame: pd.DataFrame,
    heading: alt.Title,
    x: str,
    y: str,
    colours: dict[str, str] | None = None,
    log: bool = False,
) -> Chart:
    """`frame` has series, x and y. Values of x that are labels get dots and no line."""
    names, kind = list(frame["series"].unique()), frame["x"].dtype.kind
    if kind in "iuf":
        across = alt.X("x:Q", scale=alt.Scale(type="log") if log else FREE)
    elif kind == "M":
        years = frame["x"].max() - frame["x"].min() > pd.Timedelta(days=365)
        across = alt.X("x:T", axis=alt.Axis(format="%b %Y" if years else alt.Undefined))
    else:
        across = alt.X("x:N", sort=None, axis=alt.Axis(labelAngle=-30))
    chart = alt.Chart(frame, title=heading, height=420)
    marks = (
        chart.mark_line(point=len(frame) <= 25 * len(names))
        if kind in "iufM"
        else chart.mark_circle(size=160, opacity=1)
    )
    return marks.encode(
        across.title(plain(x)),
        alt.Y("y:Q", title=plain(y), scale=FREE),
        alt.Color(
            "series:N", scale=colour_scale(names, colours), legend=legend() if len(names) > 1 else None
        ),
        tooltip=tooltips(frame, series="Line", x=x, y=y),
    )
