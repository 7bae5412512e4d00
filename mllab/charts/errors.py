"""Charts of a regressor's held-out errors."""

import altair as alt
import pandas as pd

from mllab.charts.style import GREY, Chart, colour_scale, panels, plain, title


def predictions(
    frame: pd.DataFrame, target: str, residuals: bool, subtitle: str, colours: dict[str, str]
) -> Chart:
    """`frame` has model, row, actual and predicted. One panel for each model."""
    names, free = list(frame["model"].unique()), alt.Scale(zero=False)
    actual, predicted = f"Actual {plain(target)}", f"Predicted {plain(target)}"
    points = alt.Chart().mark_circle(size=28 if len(frame) < 1500 else 12, opacity=0.55)
    points = points.encode(
        color=alt.Color("model:N", scale=colour_scale(names, colours), legend=None),
        tooltip=[
            alt.Tooltip("row:Q", title="Row"),
            alt.Tooltip("actual:Q", title="Actual", format=",.5~r"),
            alt.Tooltip("predicted:Q", title="Predicted", format=",.5~r"),
        ],
    )
    guide = alt.Chart().mark_line(color=GREY, strokeDash=[4, 3], strokeWidth=1.5)
    if residuals:
        frame, x = (
            frame.assign(error=frame["actual"] - frame["predicted"]),
            alt.X("predicted:Q", title=predicted, scale=free),
        )
        layers = (
            points.encode(x, alt.Y("error:Q", title="Actual minus predicted")),
            guide.encode(x, y=alt.datum(0)),
        )
    else:
        x = alt.X("actual:Q", title=actual, scale=free)
        layers = tuple(
            mark.encode(x, alt.Y(field, title=predicted, scale=free))
            for mark, field in ((points, "predicted:Q"), (guide, "actual:Q"))
        )
    return panels(
        alt.layer(*layers, data=frame),
        names,
        title("Residuals" if residuals else "Predicted against actual", subtitle),
    )


def by_column(frame: pd.DataFrame, column: str, measure: str, colour: str, model: str) -> Chart:
    """`frame` has part, error and rows, in the order to draw."""
    return (
        alt.Chart(
            frame, title=title(f"{measure} by {column}", f"{model}, held-out rows"), height=alt.Step(22)
        )
        .mark_bar(color=colour)
        .encode(
            alt.X("error:Q", title=measure),
            alt.Y("part:N", title=plain(column), sort=None),
            tooltip=[
                alt.Tooltip("part:N", title="Value"),
                alt.Tooltip("error:Q", title=measure, format=",.4~r"),
                alt.Tooltip("rows:Q", title="Rows", format=","),
            ],
        )
    )
