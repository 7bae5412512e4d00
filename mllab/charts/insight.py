"""Charts of what a model has learnt."""

import altair as alt
import pandas as pd

from mllab.charts.style import GREY, Chart, colour_scale, legend, panels, plain, title

FREE = alt.Scale(zero=False)


def _tips(**titles: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(field, title=plain(name)) for field, name in titles.items()]


def importance(frame: pd.DataFrame, measure: str, subtitle: str, colour: str) -> Chart:
    """`frame` has column and importance, largest first."""
    axis = f"Rise in {measure} when shuffled"
    return (
        alt.Chart(frame, title=title("Which columns matter", subtitle), height=alt.Step(22))
        .mark_bar(color=colour)
        .encode(
            alt.X("importance:Q", title=axis),
            alt.Y("column:N", title=None, sort=None, axis=alt.Axis(labelLimit=200)),
            tooltip=[
                alt.Tooltip("column:N", title="Column"),
                alt.Tooltip("importance:Q", title=axis, format=",.3~r"),
            ],
        )
    )


def lines(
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
    else:
        across = alt.X("x:T") if kind == "M" else alt.X("x:N", sort=None, axis=alt.Axis(labelAngle=-30))
    chart = alt.Chart(frame, title=heading, height=420)
    marks = (
        chart.mark_line(point=len(frame) <= 25 * len(names))
        if kind in "iufM"
        else chart.mark_circle(size=120)
    )
    return marks.encode(
        across.title(plain(x)),
        alt.Y("y:Q", title=plain(y), scale=FREE),
        alt.Color(
            "series:N", scale=colour_scale(names, colours), legend=legend() if len(names) > 1 else None
        ),
        tooltip=[*_tips(series="Line", x=x), alt.Tooltip("y:Q", title=plain(y), format=",.4~r")],
    )


def fitted_curves(
    points: pd.DataFrame, curves: pd.DataFrame, x: str, y: str, colours: dict[str, str]
) -> Chart:
    """`points` has x and y; `curves` also has model. Curves that run wild are cut off."""
    names, (low, high) = list(curves["model"].unique()), points["y"].agg(["min", "max"])
    upward = alt.Y("y:Q", title=plain(y)).scale(domain=[low - (high - low) / 5, high + (high - low) / 5])
    across = alt.X("x:T" if points["x"].dtype.kind == "M" else "x:Q", title=plain(x), scale=FREE)
    shared = {"x": across, "y": upward, "tooltip": _tips(x=x, y=y)}
    dots = alt.Chart(points).mark_circle(color=GREY, size=22, opacity=0.6).encode(**shared)
    colour = alt.Color("model:N", scale=colour_scale(names, colours), legend=None)
    drawn = alt.Chart().mark_line(clip=True).encode(color=colour, **shared)
    heading = title("Fitted curves", "Fitted on all rows; the dots are training rows")
    return panels(alt.layer(dots, drawn, data=curves), names, heading)


def regions(
    frame: pd.DataFrame, axes: tuple[str, str], target: str, labels: list[str], subtitle: str
) -> Chart:
    """`frame` has model, part, label, x and y. A "region" or "margin" is a strip that ends at x2 and y2."""

    def part(name: str) -> alt.Chart:
        tight = alt.Scale(zero=False, nice=False)
        place = (
            alt.X("x:Q", title=plain(axes[0]), scale=tight),
            alt.Y("y:Q", title=plain(axes[1]), scale=tight),
        )
        return alt.Chart().transform_filter(alt.datum.part == name).encode(*place)

    colour = alt.Color(
        "label:N",
        scale=colour_scale(labels),
        legend=alt.Legend(title=plain(target), orient="bottom", columns=5, symbolOpacity=1),
    )
    tips = _tips(label=target, x=axes[0], y=axes[1])
    layers = [
        part("region").mark_rect(opacity=0.3).encode(colour, x2="x2:Q", y2="y2:Q"),
        part("margin").mark_rect(color=GREY, opacity=0.35).encode(x2="x2:Q", y2="y2:Q"),
        part("support").mark_point(color=GREY, size=70, strokeWidth=1.2, opacity=1),
        part("row").mark_circle(size=22, opacity=0.9).encode(colour, tooltip=tips),
    ]
    return panels(
        alt.layer(*layers, data=frame), list(frame["model"].unique()), title("Decision regions", subtitle)
    )


def descents(frame: pd.DataFrame, least: float, ceiling: float) -> Chart:
    """`frame` has model (the scaling), rate, step and cost. A line that leaves by the top has diverged."""
    rates = list(frame["rate"].unique())
    cost = alt.Y("cost:Q", title="Cost (half the mean squared error)", axis=alt.Axis(format=",.3~r"))
    cost = cost.scale(type="log", domain=[least / 1.5, ceiling], nice=False)
    colour = alt.Color(
        "rate:N", scale=colour_scale(rates), legend=alt.Legend(title="Learning rate", orient="bottom")
    )
    tips = _tips(rate="Learning rate", step="Step", cost="Cost", fate="Outcome")
    drawn = alt.Chart().mark_line(clip=True).encode(alt.X("step:Q", title="Step"), cost, colour, tooltip=tips)
    floor = (
        alt.Chart().transform_sample(1).mark_rule(color=GREY, strokeDash=[4, 3]).encode(y=alt.datum(least))
    )
    heading = title(
        "Gradient descent", "Training rows. Dashed: the normal equation's answer. Off the top: diverged."
    )
    return panels(alt.layer(floor, drawn, data=frame), list(frame["model"].unique()), heading, side=340)
