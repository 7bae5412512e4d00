"""Gradient descent at several learning rates, with and without scaling."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.descent import MOST_STEPS, RATES, STEPS, Bowl, checked, descents
from mllab.analysis.lessons import complete_rows, telling_numbers
from mllab.charts.style import GREY, Chart, colour_scale, panels, sample_of, title, tooltips
from mllab.core.blocks import Grid
from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.core.wording import figure
from mllab.tasks.supervised.inspection import PATH_ROWS
from mllab.tasks.supervised.log_target import as_learnt
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults

SCALED = {False: "Without scaling", True: "With scaling"}
COST = "Cost (half the mean squared error)"
PATH_RATES = (0.01, 0.3, 1.8)  # on a scaled column: one that crawls, one that suits and one that overshoots
MOST_DRAWN = 250  # steps of one line
CONTOURS = (0.1, 0.25, 0.45, 0.7, 1.0, 1.35, 1.75)  # as shares of the way from the best line to the start


def descent_chart(results: RegressionResults, rates: Sequence[float] = RATES, steps: int = STEPS) -> Chart:
    frame, least = descents(results, rates, steps)
    start = frame["cost"].iloc[0]
    least = max(least, start * 1e-9)
    frame = frame[frame["step"].isin(_drawn_steps(steps))]
    frame = frame.assign(
        model=frame["scaled"].map(SCALED),
        rate=frame["rate"].map("{:g}".format),
        cost=frame["cost"].clip(start * 1e-9, start * 1e6),
    )
    cost = alt.Y("cost:Q", title=COST, axis=alt.Axis(format=",.3~r"))
    cost = cost.scale(type="log", domain=[least / 1.5, start * 30], nice=False)
    tips = tooltips(frame, rate="Learning rate", step="Step", cost="Cost", fate="Outcome")
    drawn = alt.Chart().mark_line(clip=True)
    drawn = drawn.encode(alt.X("step:Q", title="Step"), cost, _colour(frame), tooltip=tips)
    floor = (
        alt.Chart().transform_sample(1).mark_rule(color=GREY, strokeDash=[4, 3]).encode(y=alt.datum(least))
    )
    rows = sample_of(PATH_ROWS, len(results.problem.y), "rows")
    heading = title(
        "Gradient descent", f"On {rows}. Dashed: the normal equation's answer. Off the top: diverged."
    )
    return panels(alt.layer(floor, drawn, data=frame), list(SCALED.values()), heading, side=340)


def contour_chart(
    results: RegressionResults,
    by: str | None = None,
    rates: Sequence[float] = PATH_RATES,
    steps: int = STEPS,
    scaled: bool = True,
) -> Chart:
    columns = [by] if by else telling_numbers(results, results.problem.y)[:1]
    rows, points = complete_rows(results, columns, 1)
    x, y = points[:, 0], as_learnt(results.problem, results.problem.y[rows])
    bowl = Bowl.of((x - x.mean()) / x.std() if scaled else x, y)
    excess = bowl.cost(np.zeros(2)) - bowl.least or bowl.least or 1

    def traced(points: np.ndarray, **more: object) -> pd.DataFrame:
        traits = {"intercept": points[:, 0], "slope": points[:, 1], "cost": bowl.cost(points)}
        return pd.DataFrame({**traits, "step": range(len(points)), **more})

    rings = pd.concat(traced(bowl.contour(bowl.least + excess * size**2), size=size) for size in CONTOURS)
    paths = pd.concat(traced(bowl.path(rate, steps), rate=f"{rate:g}") for rate in checked(rates, steps))
    paths = paths[paths["step"].isin(_drawn_steps(steps))]
    seen = rings[rings["size"] <= 1]

    def scale(name: str) -> alt.Scale:
        low, high = seen[name].min(), seen[name].max()
        return alt.Scale(domain=[low - (high - low) / 10, high + (high - low) / 10], nice=False, zero=False)

    place = (
        alt.X(
            "intercept:Q", title="Intercept", scale=scale("intercept"), axis=alt.Axis(grid=False, tickCount=4)
        ),
        alt.Y("slope:Q", title="Slope", scale=scale("slope"), axis=alt.Axis(grid=False, tickCount=4)),
    )
    tips = tooltips(
        paths, rate="Learning rate", step="Step", intercept="Intercept", slope="Slope", cost="Cost"
    )
    walked = alt.Chart().encode(*place, _colour(paths).legend(None), order="step:Q", tooltip=tips)
    layers = [
        alt.Chart(rings)
        .mark_line(clip=True, color=GREY, strokeWidth=1, opacity=0.7)
        .encode(*place, detail="size:N", order="step:Q", tooltip=tips[-1:]),
        walked.mark_line(clip=True, strokeWidth=1.2, opacity=0.6),
        walked.mark_circle(clip=True, size=36, opacity=1),
        alt.Chart(traced(bowl.best[None]))
        .mark_point(shape="cross", filled=True, size=160, color=GREY, opacity=1)
        .encode(*place, tooltip=tips[2:]),
    ]
    shown = sample_of(len(rows), len(results.problem.y), "rows")
    subtitle = (
        f"A line through {columns[0]} alone, {SCALED[scaled].lower()}, on {shown}. "
        f"Cross: the least cost. Rates above {figure(bowl.steepest_rate)} diverge."
    )
    # A panel for each rate, since on a scaled column every path follows the same line.
    paths = paths.assign(model="Rate " + paths["rate"])
    heading = title("The path across the cost's contours", subtitle)
    return panels(alt.layer(*layers, data=paths), list(paths["model"].unique()), heading)


def _drawn_steps(steps: int) -> np.ndarray:
    """Each of the first, where a path moves most, and then ever fewer."""
    if steps <= MOST_DRAWN:
        return np.arange(steps + 1)
    return np.append(np.geomspace(1, steps, MOST_DRAWN).round(), [0, steps - 1])


def _colour(frame: pd.DataFrame) -> alt.Color:
    key = alt.Legend(title="Learning rate", orient="bottom")
    return alt.Color("rate:N", scale=colour_scale(list(frame["rate"].unique())), legend=key)


def _rates(text: str) -> list[float]:
    """A comma after a lone nought is decimal, as in much of Europe, since no rate is nought."""
    parts = re.findall(r"[^,;\s，、；]+", re.sub(r"(?<![\d.])0,(?=\d)", "0.", text))
    return [float(pd.to_numeric(part, errors="coerce")) for part in parts]


def _controls(results: RegressionResults, chosen: Chosen) -> Iterator[Control]:
    yield Control(
        "rates",
        "Learning rates",
        "text",
        "",
        placeholder="0.01, 0.03, 0.1, … 10",
        help="Up to eight, with commas between them.",
    )
    yield Control("steps", "Steps", "number", STEPS, low=1, high=MOST_STEPS, step=50)
    if numbers := telling_numbers(results, results.problem.y):
        yield choice("by", "Contours for a line through", numbers)
        yield Control("scaled", "Scale that column", "toggle", True)


def _blocks(results: RegressionResults, chosen: Chosen) -> Blocks:
    own, steps = _rates(chosen["rates"]), chosen["steps"]
    rates = own or RATES
    if "by" in chosen:
        contours = contour_chart(results, chosen["by"], own or PATH_RATES, steps, chosen["scaled"])
        yield plot(contours, reveals_rows=results.table.frame[chosen["by"]].count() < FEWEST_TO_SUMMARISE)
    yield plot(descent_chart(results, rates, steps))
    runs = descents(results, rates, steps)[0]
    fates = runs.pivot_table("fate", "rate", "scaled", aggfunc="last").rename(columns=SCALED)
    fates = fates.rename_axis(index="Learning rate", columns=None).reset_index()
    yield Grid(fates, "With every feature", exact=["Learning rate"])


DESCENT = View(
    "descent",
    "Gradient descent",
    "Explain",
    _blocks,
    _controls,
    reveals_rows=False,
    charts={"descent": descent_chart, "contours": contour_chart},
)
