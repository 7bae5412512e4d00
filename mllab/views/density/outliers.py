"""The rows with wild values, and the least likely rows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from mllab.analysis.distribution import wildness
from mllab.charts.basics import ACCENT
from mllab.charts.density import Axis
from mllab.charts.style import GREY, Chart, row_tooltips, title
from mllab.core.blocks import Button
from mllab.core.sampling import sample_rows
from mllab.core.wording import counted
from mllab.steps import leaving_out
from mllab.tasks.density import fitting
from mllab.tasks.density.task import held_out
from mllab.views.blocks import csv_download, identities, listing, plot
from mllab.views.controls import one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.density import DensityResults

MARKED, MOST_OTHERS = 10, 2000


def outliers_chart(results: DensityResults, model: str | None = None) -> Chart:
    """Each row's held-out log density, along the column in which the first outlier lies furthest out."""
    problem, worst = results.problem, results.outlying(model)[:MARKED]
    numbers = problem.X[problem.folds.tested][:, problem.numeric]
    far = wildness(numbers)[worst[0]]
    column = int(far.argmax()) if far.any() else fitting.first_columns(problem)[0]
    shown = np.concatenate([np.setdiff1d(sample_rows(len(numbers), MOST_OTHERS), worst), worst])
    shown = shown[~np.isnan(numbers[shown, column])]
    name, rows = problem.columns[column], problem.rows[problem.folds.tested][shown]
    axis = Axis(name, fitting.axis(problem, column, 2), name in problem.encoder.dates, numbers[shown, column])
    frame = pd.DataFrame(identities(results.table, rows))
    frame = frame.assign(x=numbers[shown, column] * axis.unit, marked=np.isin(shown, worst))
    frame["density"] = held_out(problem, results.outcomes[results.entry(model).id])[shown]
    tips = [
        *row_tooltips(frame),
        axis.tooltip("x"),
        alt.Tooltip("density:Q", title="Log density", format=".4~r"),
    ]
    bulk = frame.loc[~frame["marked"], "density"]
    scale = alt.Scale(zero=False)
    if len(bulk) and np.ptp(frame["density"]) > 10 * np.ptp(bulk):  # one wild row would flatten all others
        scale = alt.Scale(type="symlog", zero=False, nice=False, padding=10)
    dots = (
        alt.Chart(frame)
        .mark_circle(aria=False)
        .encode(
            axis.broken("x"),
            alt.Y(
                "density:Q",
                title="Held-out log density",
                scale=scale,
                axis=alt.Axis(labelOverlap=True, format="~s"),
            ),
            color=alt.when("datum.marked").then(alt.value(ACCENT)).otherwise(alt.value(GREY)),
            size=alt.when("datum.marked").then(alt.value(90)).otherwise(alt.value(20)),
            tooltip=tips,
        )
    )
    subtitle = f"{results.name(model)}. The first {len(worst)} of the list are marked. {axis.about}"
    return dots.properties(title=title("How likely each row is", subtitle), height=340)


def _wild_rows(results: DensityResults) -> np.ndarray:
    problem = results.problem
    return problem.rows[wildness(problem.X[:, problem.numeric]).max(axis=1) > 1]


def _blocks(results: DensityResults, chosen: Chosen) -> Blocks:
    yield plot(outliers_chart(results))
    about = "Rows with a wild value, then the least likely, each judged by a model that had not seen it"
    yield listing(results, results.outliers(), about)
    if len(wild := _wild_rows(results)):
        step = partial(leaving_out, results.table, wild, "outliers")
        label = f"Leave out the {counted(len(wild), 'row')} with a wild value"
        yield Button(label, lambda page: page.add_step(step(), again=True))
    yield csv_download("Download every row with its log density", results.row_table, "log_density")


OUTLIERS = View(
    "outliers",
    "Outliers",
    "Explore",
    _blocks,
    lambda results, chosen: [one_model(results)],
    in_report=True,
    charts={"outliers": outliers_chart},
)
