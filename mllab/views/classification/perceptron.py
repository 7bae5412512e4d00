"""The perceptron, one correction at a time."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.lessons import complete_rows, perceptron_steps
from mllab.charts.basics import ACCENT
from mllab.charts.style import COLOURS, GREY, Chart, colour_scale, legend, plain, sample_of, title, tooltips
from mllab.core.blocks import Text
from mllab.core.errors import InputError
from mllab.core.wording import counted
from mllab.views.blocks import plot
from mllab.views.classification.sigmoid import numbers_for_class
from mllab.views.controls import Control, several
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

ROWS, HEIGHT = 200, 460  # few enough rows to follow one


class _Walk:
    def __init__(self, results: ClassificationResults, columns: Sequence[str] | None) -> None:
        self.columns = list(columns or numbers_for_class(results)[:2])
        self.rows, self.points = complete_rows(results, self.columns, 2, ROWS)
        self.member = results.problem.y[self.rows] == results.focus
        self.steps = perceptron_steps(self.points, self.member)


def perceptron_chart(
    results: ClassificationResults, columns: Sequence[str] | None = None, step: int | None = None
) -> Chart:
    walk = _Walk(results, columns)
    step = len(walk.steps) if step is None else int(np.clip(step, 1, len(walk.steps)))
    names = [str(label) for label in results.classes]
    label = names.pop(results.focus)
    other = names[0] if len(names) == 1 else f"not {label}"
    dots = pd.DataFrame(walk.points, columns=["x", "y"]).assign(label=np.where(walk.member, label, other))
    pad = np.ptp(walk.points, axis=0) / 20
    low, high = walk.points.min(axis=0) - pad, walk.points.max(axis=0) + pad
    x, y = (
        channel(f"{field}:Q", title=plain(name)).scale(domain=[start, end], nice=False, zero=False)
        for channel, field, name, start, end in zip(
            (alt.X, alt.Y), "xy", walk.columns, low, high, strict=True
        )
    )
    colour = alt.Color("label:N", scale=colour_scale([other, label]), legend=legend(results.target))
    tips = tooltips(dots, label=results.target, x=walk.columns[0], y=walk.columns[1])
    side = _side(walk.steps.loc[step], low, high)
    layers = [
        alt.Chart(side)
        .mark_line(interpolate="linear-closed", fill=COLOURS[1], fillOpacity=0.15, strokeWidth=0)
        .encode(x, y, order="corner:Q"),
        alt.Chart(dots).mark_circle(size=36, opacity=0.9).encode(x, y, colour, tooltip=tips),
        alt.Chart(side[side["edge"]]).mark_line(color=ACCENT, strokeWidth=2.5).encode(x, y),
        alt.Chart(dots.iloc[[walk.steps.at[step, "row"]]])
        .mark_point(color=ACCENT, size=280, strokeWidth=2.5, opacity=1)
        .encode(x, y, tooltip=tips),
    ]
    if step > 1:
        before = _side(walk.steps.loc[step - 1], low, high)
        layers.insert(
            1, alt.Chart(before[before["edge"]]).mark_line(color=GREY, strokeDash=[4, 3]).encode(x, y)
        )
    subtitle = f"On {sample_of(len(dots), len(results.problem.y), 'rows')}. Shaded: called {label}"
    return alt.layer(*layers, title=title(f"The perceptron after step {step}", subtitle), height=HEIGHT)


def _side(step: pd.Series, low: np.ndarray, high: np.ndarray) -> pd.DataFrame:
    """The corners of the part of a box that is called the class; those on the boundary are its `edge`."""
    box = np.array([low, [high[0], low[1]], high, [low[0], high[1]]])
    scores, corners = step["intercept"] + box @ step[["across", "up"]].to_numpy(float), []
    for one, following in zip(range(4), (1, 2, 3, 0), strict=True):
        if scores[one] > 0:
            corners.append((*box[one], False))
        if (scores[one] > 0) != (scores[following] > 0):
            part = scores[one] / (scores[one] - scores[following])
            corners.append((*(box[one] + part * (box[following] - box[one])), True))
    frame = pd.DataFrame(corners, columns=["x", "y", "edge"]).astype({"x": float, "y": float, "edge": bool})
    return frame.rename_axis("corner").reset_index()


def _progress_chart(walk: _Walk, step: int) -> Chart:
    frame = walk.steps["wrong"].reset_index()
    chart = alt.Chart(frame).encode(
        alt.X("step:Q", title="Step", axis=alt.Axis(tickMinStep=1)),
        alt.Y("wrong:Q", title="Rows on the wrong side", axis=alt.Axis(tickMinStep=1)),
        tooltip=tooltips(frame, step="Step", wrong="Rows wrong"),
    )
    now = chart.transform_filter(alt.datum.step == step).mark_circle(color=ACCENT, size=130, opacity=1)
    heading = title("Mistakes after each step", f"Of the {len(walk.rows):,} rows that it learns from")
    return alt.layer(chart.mark_line(color=COLOURS[0]), now, title=heading, height=HEIGHT)


def _controls(results: ClassificationResults, chosen: Chosen) -> Iterator[Control]:
    numbers = numbers_for_class(results)
    yield several(
        "columns", "Two columns", numbers, numbers[:2], most=2, placeholder="The two that tell most"
    )
    with contextlib.suppress(InputError):  # the view says so
        if (count := len(_Walk(results, chosen["columns"]).steps)) > 1:
            yield Control("step", "Step", "slider", 1, low=1, high=count)


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    walk, step = _Walk(results, chosen["columns"]), chosen.get("step", 1)
    number = results.table.row_numbers(results.problem.rows[walk.rows[walk.steps.at[step, "row"]]])
    said = f"Row {number:,} (ringed) was on the wrong side of the dashed line, so it pulled the line its way."
    if step == 1:
        said = f"With no line yet, row {number:,} (ringed) counts as wrong, and sets the first one."
    yield Text(f"{said} That leaves {counted(walk.steps.at[step, 'wrong'], 'row')} wrong.")
    yield plot(perceptron_chart(results, walk.columns, step), per_line=2)
    yield plot(_progress_chart(walk, step), per_line=2)
    ending = f"After {counted(len(walk.steps), 'step')} no row is wrong, so it stops."
    if walk.steps["wrong"].iloc[-1]:
        ending = (
            f"It has not settled after {len(walk.steps)} steps. If no line parts the classes, it never will."
        )
    yield Text(
        f"A step adds a wrong row's standardised values to the weights, or takes them off. {ending}",
        "caption",
    )


PERCEPTRON = View(
    "perceptron",
    "Perceptron",
    "Explain",
    _blocks,
    _controls,
    lambda results: len(numbers_for_class(results)) >= 2,
    charts={"perceptron": perceptron_chart},
)
