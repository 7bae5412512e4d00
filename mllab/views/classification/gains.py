"""Gain and lift: how much of a class is found by taking the likeliest rows first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import altair as alt
import pandas as pd

from mllab.charts.style import GREY, Chart, colour_scale, legend, plain, title
from mllab.core.blocks import Text
from mllab.core.wording import figure, percentage, quoted
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults


def gain_chart(
    results: ClassificationResults, models: Sequence[str] | None = None, percent: int | None = None
) -> Chart:
    found = plain(f"Share of {quoted(results.classes[results.focus])} found")
    y = alt.Y("gain:Q", title=found, axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1]))
    return _chart(results, models, "Gain", y, {"gain": [0, 1]}, percent)


def lift_chart(
    results: ClassificationResults, models: Sequence[str] | None = None, percent: int | None = None
) -> Chart:
    y = alt.Y("lift:Q", title="Times as many as by chance")
    return _chart(results, models, "Lift", y, {"lift": [1, 1]}, percent)


def _chart(
    results: ClassificationResults,
    models: Sequence[str] | None,
    name: str,
    y: alt.Y,
    chance: dict[str, list[int]],
    percent: int | None,
) -> Chart:
    ids = results.leading(models)
    frame = pd.concat(results.gains(id).reset_index().assign(model=results.labels[id]) for id in ids[::-1])
    frame["taken"], colours = frame["percent"] / 100, results.colours(ids)
    x = alt.X("taken:Q", title="Share of rows taken, likeliest first", axis=alt.Axis(format="%", tickCount=5))
    drawn = alt.Chart(frame).encode(
        x,
        y,
        alt.Color("model:N", scale=colour_scale(list(colours), colours), legend=legend()),
        tooltip=[
            alt.Tooltip("model:N", title="Model"),
            alt.Tooltip("taken:Q", title="Rows taken", format=".0%"),
            alt.Tooltip("gain:Q", title="Found", format=".1%"),
            alt.Tooltip("lift:Q", title="Lift", format=".3~r"),
        ],
    )
    guide = alt.Chart(pd.DataFrame({"taken": [0, 1], **chance})).mark_line(color=GREY, strokeDash=[4, 3])
    layers = [guide.encode(x, y), drawn.mark_line()]
    if percent:
        layers.append(drawn.transform_filter(alt.datum.percent == percent).mark_circle(size=90, opacity=1))
    about = f"Held-out rows, by their probability of {quoted(results.classes[results.focus])}. Dashed: chance"
    return alt.layer(*layers, title=title(name, about), height=420)


def class_hint(results: ClassificationResults) -> Blocks:
    if results.positive is None:
        yield Text(
            "This is about the commonest class. For another, set the positive class in the Overview.", "hint"
        )


def _controls(results: ClassificationResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield Control("percent", "Percentage of rows that you can act on", "slider", 20, low=1, high=100)


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    table, percent = results.gains(), chosen["percent"]
    at, label = table.loc[percent], quoted(results.classes[results.focus])
    yield Text(
        f"The likeliest {percent}% of held-out rows ({at['rows']:,.0f}) hold {percentage(at['gain'])} of "
        f"those that are {label} ({at['found']:,.0f} of {table['found'].iloc[-1]:,.0f}): "
        f"{figure(at['lift'])} times as many as rows taken at random."
    )
    yield plot(gain_chart(results, percent=percent), per_line=2)
    yield plot(lift_chart(results, percent=percent), per_line=2)
    yield csv_download("Download these figures", table.reset_index, "gains")
    yield from class_hint(results)


GAINS = View(
    "gains",
    "Gain and lift",
    "Decide",
    _blocks,
    _controls,
    reveals_rows=False,
    charts={"gain": gain_chart, "lift": lift_chart},
)
