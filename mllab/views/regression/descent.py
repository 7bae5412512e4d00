"""Gradient descent at several learning rates, with and without scaling."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt

from mllab.analysis.descent import descents
from mllab.charts.style import GREY, Chart, colour_scale, panels, sample_of, title, tooltips
from mllab.core.blocks import Grid
from mllab.tasks.supervised.inspection import PATH_ROWS
from mllab.views.blocks import plot
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults

SCALED = {False: "Without scaling", True: "With scaling"}


def descent_chart(results: RegressionResults) -> Chart:
    frame, least = descents(results)
    start = frame["cost"].iloc[0]
    least = max(least, start * 1e-9)
    frame = frame.assign(
        model=frame["scaled"].map(SCALED),
        rate=frame["rate"].map("{:g}".format),
        cost=frame["cost"].clip(start * 1e-9, start * 1e6),
    )
    cost = alt.Y("cost:Q", title="Cost (half the mean squared error)", axis=alt.Axis(format=",.3~r"))
    cost = cost.scale(type="log", domain=[least / 1.5, start * 30], nice=False)
    rates = colour_scale(list(frame["rate"].unique()))
    colour = alt.Color("rate:N", scale=rates, legend=alt.Legend(title="Learning rate", orient="bottom"))
    tips = tooltips(frame, rate="Learning rate", step="Step", cost="Cost", fate="Outcome")
    drawn = alt.Chart().mark_line(clip=True).encode(alt.X("step:Q", title="Step"), cost, colour, tooltip=tips)
    floor = (
        alt.Chart().transform_sample(1).mark_rule(color=GREY, strokeDash=[4, 3]).encode(y=alt.datum(least))
    )
    rows = sample_of(PATH_ROWS, len(results.problem.y), "rows")
    heading = title(
        "Gradient descent", f"On {rows}. Dashed: the normal equation's answer. Off the top: diverged."
    )
    return panels(alt.layer(floor, drawn, data=frame), list(SCALED.values()), heading, side=340)


def _blocks(results: RegressionResults, chosen: Chosen) -> Blocks:
    yield plot(descent_chart(results))
    fates = descents(results)[0].pivot_table("fate", "rate", "scaled", aggfunc="last").rename(columns=SCALED)
    yield Grid(fates.rename_axis(index="Learning rate", columns=None).reset_index(), exact=["Learning rate"])


DESCENT = View(
    "descent", "Gradient descent", "Explain", _blocks, reveals_rows=False, charts={"descent": descent_chart}
)
