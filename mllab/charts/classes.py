"""Charts of a classifier's held-out answers."""

import altair as alt
import pandas as pd

from mllab.charts.style import GREY, Chart, colour_scale, plain, title


def confusion(frame: pd.DataFrame, target: str, subtitle: str) -> Chart:
    """`frame` has actual, predicted, rows and share (of the actual class). A click selects "cell"."""
    labels = list(frame["actual"].unique())
    cell = alt.selection_point("cell", fields=["actual", "predicted"])
    base = alt.Chart(frame).encode(
        alt.X(
            "predicted:N",
            title=f"Predicted {plain(target)}",
            sort=labels,
            axis=alt.Axis(labelAngle=0 if len(labels) < 7 else -45),
        ),
        alt.Y("actual:N", title=f"Actual {plain(target)}", sort=labels),
        tooltip=[
            alt.Tooltip("actual:N", title="Actual"),
            alt.Tooltip("predicted:N", title="Predicted"),
            alt.Tooltip("rows:Q", title="Rows", format=","),
            alt.Tooltip("share:Q", title="Of the actual class", format=".1%"),
        ],
    )
    shade = alt.Color("share:Q", scale=alt.Scale(domain=[0, 1], range=["#EEF4FA", "#08519C"]), legend=None)
    squares = base.mark_rect(stroke="white").encode(
        shade, opacity=alt.when(cell).then(alt.value(1)).otherwise(alt.value(0.45))
    )
    ink = alt.when(alt.datum.share > 0.5).then(alt.value("white")).otherwise(alt.value("#222"))
    counts = base.mark_text().encode(text=alt.Text("rows:Q", format=","), color=ink)
    layers = [squares.add_params(cell), counts] if len(labels) <= 20 else [squares.add_params(cell)]
    step = max(8, min(70, 420 // len(labels)))
    return alt.layer(*layers).properties(title=title("Confusion matrix", subtitle), height=alt.Step(step))


def curves(
    frame: pd.DataFrame,
    heading: alt.Title,
    axes: tuple[str, str],
    guide: tuple[float, float],
    colours: dict[str, str],
    points: bool = False,
) -> Chart:
    """Overlaid curves in the unit square. `frame` has model, x and y; the `guide` joins two heights."""
    unit = alt.Scale(domain=[0, 1])
    x, y = alt.X("x:Q", title=axes[0], scale=unit), alt.Y("y:Q", title=axes[1], scale=unit)
    lines = (
        alt.Chart(frame.assign(step=range(len(frame))))
        .mark_line(point=points)
        .encode(
            x,
            y,
            alt.Color(
                "model:N",
                scale=colour_scale(list(frame["model"].unique()), colours),
                legend=alt.Legend(title=None, orient="bottom", columns=1, labelLimit=260),
            ),
            order="step:Q",
            tooltip=[
                alt.Tooltip("model:N", title="Model"),
                alt.Tooltip("x:Q", title=axes[0], format=".3f"),
                alt.Tooltip("y:Q", title=axes[1], format=".3f"),
            ],
        )
    )
    dashes = (
        alt.Chart(pd.DataFrame({"x": [0, 1], "y": guide}))
        .mark_line(color=GREY, strokeDash=[4, 3])
        .encode(x, y)
    )
    return alt.layer(dashes, lines).properties(title=heading, height=430)
